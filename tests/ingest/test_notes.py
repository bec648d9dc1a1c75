import pytest

from aidex_cli.graph.ingest import markdown
from tests.driver import write

NOTES = {
    "services/Orders.md": "---\naliases: [订单服务, checkout]\ntags:\n  - backend\n---\n# Orders\n\n"
    "Calls [[payments#Refunds|the payer]] and [[Someday]]. #team/core\n\n## Limits\n\nAt most ninety items.",
    "Payments.md": "Settles nightly for [[订单服务]]. ![[chart.png]]\n",
    ".obsidian/hidden.md": "ninety",
}


@pytest.fixture
def vault(tmp_path):
    write(tmp_path / "vault", NOTES)
    return tmp_path / "vault"


def ingest(aidex, vault, *words):
    return aidex("graph", "ingest", "notes", vault, *words)


def edges(aidex):
    records = aidex("graph", "map", status=None).records
    return {(each["from"], each["label"], each["to"]) for each in records if each["type"] == "relation"}


def passages(aidex, query):
    return aidex("graph", "recall", query, "--only", "passage", status=None).records


def test_links_aliases_tags_and_text(aidex, vault):
    assert ingest(aidex, vault, "--dry-run").record["notes"] == 2
    assert edges(aidex) == set()
    ingest(aidex, vault)
    assert edges(aidex) == {
        ("Orders", "links to", "Payments"),
        ("Orders", "links to", "Someday"),
        ("Orders", "tagged", "#backend"),
        ("Orders", "tagged", "#team/core"),
        ("Payments", "links to", "Orders"),
    }
    for name in ("订单服务", "services/Orders.md"):
        assert aidex("graph", "get", name).records[0]["name"] == "Orders"
    [found] = passages(aidex, "ninety items")
    assert (found["source"], found["line"]) == (f"note:{vault}/services/Orders.md", 10)
    assert found["title"] == "Orders > Limits"


def test_edits_deletions_and_namesakes_are_followed(aidex, vault):
    ingest(aidex, vault)
    aidex("graph", "remember", "Orders", "Owned by the core team")
    assert ingest(aidex, vault).records[1]["notes"] == 0
    write(
        vault,
        {"Payments.md": "Settles hourly, see [[Orders]] and [old](old/Orders.md).", "old/Orders.md": ""},
    )
    assert ingest(aidex, vault).records[1]["notes"] == 2
    assert {edge for edge in edges(aidex) if edge[0] == "Payments"} == {
        ("Payments", "links to", "old/Orders")
    }
    assert ("services/Orders", "links to", "Payments") in edges(aidex)
    assert (len(passages(aidex, "nightly")), len(passages(aidex, "hourly"))) == (0, 1)
    (vault / "services/Orders.md").unlink()
    assert ingest(aidex, vault).records[1]["removed"] == 1
    assert edges(aidex) == {("Payments", "links to", "Orders")}
    assert passages(aidex, "ninety") == []
    assert aidex("graph", "recall", "core team").records[0]["entity"] == "Orders"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_note_reads_the_same_however_it_was_saved(aidex, vault, encoding):
    text = NOTES["services/Orders.md"] + "\n订单服务不能重复扣款，退款必须经过人工审核之后才能执行。\n"
    write(vault, {"services/Orders.md": text.replace("\n", "\r\n").encode(encoding)})
    ingest(aidex, vault)
    assert len(edges(aidex)) == 5
    assert "不能重复扣款" in passages(aidex, "重复扣款")[0]["text"]


def test_bad_notes_are_named_and_the_rest_goes_on(aidex, vault, tmp_path):
    write(tmp_path, {"outside.md": "walrus"})
    (vault / "link.md").symlink_to(tmp_path / "outside.md")
    write(
        vault,
        {"binary.md": bytes(range(256)) * 9, "huge.md": "x " * (5 << 20), "odd.md": "---\na: [\n---\nheron"},
    )
    result = ingest(aidex, vault)
    assert sorted(warning.partition("vault/")[2].split(":")[0] for warning in result.warnings) == [
        "binary.md",
        "huge.md",
        "odd.md",
    ]
    assert (len(passages(aidex, "heron")), len(passages(aidex, "walrus"))) == (1, 0)


def test_a_vault_that_is_not_there_loses_nothing(aidex, vault, home):
    ingest(aidex, vault)
    vault.rename(vault.with_name("unmounted"))
    assert "not a folder" in aidex("graph", "ingest", "notes", vault, status=2).error
    assert "will not read" in aidex("graph", "ingest", "notes", home, status=2).error
    assert passages(aidex, "ninety")


def test_a_renamed_note_and_a_moved_vault_keep_exclusions(aidex, vault):
    write(vault, {"Private.md": "An ocelot", "Old.md": "A heron"})
    ingest(aidex, vault)
    aidex("curate", "exclude", f"note:{vault}/Private.md")
    write(vault, {"Private.md": "An ocelot, edited"})
    ingest(aidex, vault)
    (vault / "Private.md").rename(vault / "Diary.md")
    assert ingest(aidex, vault).records[1]["moved"] == 1
    before, moved = edges(aidex), vault.rename(vault.with_name("moved"))
    write(moved, {"Diary.md": "An ocelot, edited again"})
    (moved / "Old.md").unlink()
    ingest(aidex, moved)
    assert (passages(aidex, "ocelot heron"), edges(aidex)) == ([], before)
    assert [each["source"] for each in passages(aidex, "ninety")] == [f"note:{moved}/services/Orders.md"]
    assert f"{vault}/" not in str(aidex("graph", "sources").records)


def test_another_vault_takes_nothing_from_one_that_is_unmounted(aidex, vault, tmp_path):
    write(vault, {"Template.md": "Fill me in"})
    ingest(aidex, vault)
    vault.rename(vault.with_name("unmounted"))
    write(tmp_path / "other", {"Template.md": "Fill me in"})
    assert "moved" not in ingest(aidex, tmp_path / "other").records[1]
    assert passages(aidex, "ninety")


def test_pictures_and_packages_are_left_out_and_a_bad_property_costs_only_itself(aidex, tmp_path):
    text = "---\ntitle: Refunds: a guide\ntags:\n  - billing\n---\n[see][r]\n\n[r]: Other.md#top\n\n"
    text += f"![](data:image/png;base64,{'iVBORw0K' * 300})\n\n## Drawing\n```json\n{'[1] ' * 300}\n```\n"
    write(tmp_path / "notes", {"Guide.md": text, "node_modules/x/README.md": "walrus"})
    assert ingest(aidex, tmp_path / "notes").records[1]["passages"] == 1
    assert edges(aidex) == {("Guide", "tagged", "#billing"), ("Guide", "links to", "Other")}


def test_one_vault_in_two_namespaces_and_no_credential(aidex, vault):
    write(vault, {"2025-03-10.md": "The staging password is Walnut#4821"})
    ingest(aidex, vault)
    ingest(aidex, vault, "--namespace", "other")
    for namespace in ("shop", "other"):
        found = aidex("graph", "recall", "staging", "--namespace", namespace).record
        assert (found["text"], found["time"][:10]) == ("The staging password is <redacted>", "2025-03-10")


def test_code_colours_and_numbers_are_neither_links_nor_tags():
    text = "```sh\n# note\n[[ -f x ]] #fenced\n```\n\n"
    text += '`[[code]]` issue #12, a#b, http://x/#y <a b="c #fff">\n\n| [[Real\\|x]] | #真 |'
    note = markdown.parse(text)
    assert (note.links, note.tags, {block.heading for block in note.blocks}) == (["Real"], ["真"], {""})
