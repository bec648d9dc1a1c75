from tests.driver import repository


def test_a_projects_guideline_hides_the_global_one(aidex, tmp_path):
    elsewhere = repository(tmp_path / "elsewhere")
    aidex("guide", "set", "review", "Read the tests", "--global")
    aidex("guide", "set", "Review", "Read the SQL\nand its plan")
    assert aidex("guide", "get", "REVIEW").record["value"] == "Read the SQL\nand its plan"
    assert aidex("guide", "get", "review", cwd=elsewhere).record["value"] == "Read the tests"
    assert aidex("guide", "list").column("value") == ["Read the tests", "Read the SQL"]
    aidex("guide", "list", "deploy", status=1)
    aidex("guide", "get", "deploy", status=1)

    assert "--global" in aidex("guide", "delete", "review", cwd=elsewhere, status=2).error
    aidex("guide", "delete", "review")
    assert aidex("guide", "get", "review").record["scope"] == "global"
    assert "Did you mean review" in aidex("guide", "delete", "reveiw", status=2).error


def test_always_stays_as_it_is_unless_given(aidex):
    aidex("guide", "set", "tests", "Run them", "--always")
    assert aidex("guide", "set", "tests", "Run them twice").record["always"]
    assert "always" not in aidex("guide", "set", "tests", "--no-always").record
    assert aidex("guide", "get", "tests").record["value"] == "Run them twice"
    aidex("guide", "set", "unknown", "--always", status=2)


def test_replaced_and_deleted_texts_are_kept(aidex):
    aidex("guide", "set", "style", "Tabs")
    aidex("guide", "set", "style", "Spaces")
    aidex("guide", "delete", "style")
    assert aidex("guide", "get", "style", "--history").column("value") == ["Spaces", "Tabs"]


def test_a_nested_project_inherits_but_a_namesake_beside_it_does_not(aidex, project, tmp_path):
    aidex("guide", "set", "main", "Outer rule")
    inherited = aidex("guide", "get", "main", cwd=repository(project / "vendor/inner")).record
    assert inherited["project"] == str(project)
    aidex("guide", "get", "main", cwd=repository(tmp_path / "shop2"), status=1)


def test_long_standing_guidelines_earn_a_warning(aidex):
    assert "6,000" in aidex("guide", "set", "big", "x" * 6001, "--always").warnings[0]
