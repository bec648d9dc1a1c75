import pytest

from aidex_cli.graph.fingerprints import fingerprints
from tests.driver import Aidex, commit, git, repository, write
from tests.graph.knowledge import of_type, recall, remember

ISSUE = "    def issue(self, amount):\n        return pay(amount, 'card', retries=3)\n"
OTHER = "    def other(self):\n        return 1\n"
REFUND = f"class Refund:\n{ISSUE}\n{OTHER}"


@pytest.fixture
def pinned(aidex, project):
    commit(project, {"pay/refund.py": REFUND, "deploy.yaml": "replicas: 3\n"})
    return lambda about: remember(aidex, "Refunds", "Must be idempotent", "--about", about)["id"]


def flag(aidex, **options):
    [fact] = of_type(recall(aidex, "idempotent", **options), "fact")
    return fact.get("code")


@pytest.mark.parametrize(
    ("language", "before", "after", "same"),
    [
        (
            "python",
            "def f(a,b): return g(a,'x')",
            'def f(\n  a,\n  b,\n):\n  # Why.\n  return g(a, "x",)',
            True,
        ),
        ("python", "def f():\n return a+b*c", "def f():\n\t'''Doc.'''\n\treturn (\n a + (b * c)\n)", True),
        ("python", "def f():\n x = 1 + \\\n  0XFF; y()", "def f():\n x = 1 + 0xff\n y()", True),
        ("python", "def f(): return 'it\\'s'", 'def f(): return "it\'s"', True),
        ("python", "class f(): pass", "class f:\n  pass", True),
        ("python", "def f(): return a + b * c", "def f(): return (a + b) * c", False),
        ("python", "def f():\n if a:\n  b()\n c()", "def f():\n if a:\n  b()\n  c()", False),
        ("python", "def f(): return g", "def f(): return g()", False),
        ("python", "def f(): return (a,)", "def f(): return (a)", False),
        ("python", "def f(): return a,", "def f(): return a", False),
        ("python", "def f(): return x[a,]", "def f(): return x[a + 1]", False),
        ("python", "def f(): return 'a b'", "def f(): return 'a  b'", False),
        ("python", "def f(): return '1'", "def f(): return 1", False),
        ("python", "def f(): pass", "@cache\ndef f(): pass", False),
        ("python", "def f(): return a < b", "def f(): return a <= b", False),
        ("javascript", "const f = x => { g('a') }", 'const f = (x) => {\n  /* Why. */ g("a");\n};', True),
        ("javascript", "function f() { return g }", "function f() { return g() }", False),
        ("typescript", "class f { m(a: T) {} }", "class f {\n  m(\n    a: T,\n  ) {}\n}", True),
        ("go", "package p\nfunc f() { g(1) }", "package p\n\n// Why.\nfunc f() {\n\tg(\n1,\n)\n}", True),
        ("rust", "fn f() { g(1,2); }", "/// Doc.\nfn f() {\n    g(1, 2,);\n}", True),
        ("rust", 'fn f() { g("a"); }', 'fn f() { g("b"); }', False),
        ("java", "class f { int m() { return 1; } }", "class f {\n int m()\n {\n return 1;\n }\n}", True),
        ("java", "class f { int m() { return 1; } }", "class f { int m() { return 2; } }", False),
        ("c", "int f(){return g(1);}", "int\nf ()\n{\n  return g (1);\n}", True),
        ("c", "#define f(a) (a+1)", "#define f(a)  \\\n  (a + 1)", True),
        ("c", "#define f(a) (a+1)", "#define f(a) (a+2)", False),
        (
            "c",
            "int f() {\n#if A\n g();\n#else\n h();\n#endif\n}",
            "int f() {\n#if A\n g();\n#else\n i();\n#endif\n}",
            False,
        ),
        ("python", "import b, c\nimport a\nf = .50", "import a\nimport c, b\nf = 0.5", True),
        ("python", "f = {'a': 1}", "f = {a: 1}", False),
        ("rust", "fn f() { g(|a| a + 1) }", "fn f() { g(|a| { a + 1 }) }", True),
        ("rust", "fn f() {}", "#[test]\nfn f() {}", False),
        ("typescript", "export type f = A | B", "// Why.\nexport type f =\n  | A\n  | B;", True),
        ("javascript", "const f = {'a': `${g('x')}`}", 'const f = { a: `${g("x")}` };', True),
        ("dart", "int f() {\n return 1;\n}", "int f() {\n return 2;\n}", False),
        ("ruby", "def f\n  g('a')\nend", 'def f()\n  g "a"\nend', True),
    ],
)
def test_what_counts_as_a_change(language, before, after, same):
    one, other = (fingerprints(f"{text}\n".encode(), language) for text in (before, after))
    assert (one["f"] == other["f"]) is same
    assert (one[""] == other[""]) is same


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        ("a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n", False),
        ("a:\n- x\n- 'y'\n", '# Why\r\na:\r\n    - x\r\n    - "y"\r\n', True),
        ("{{ if x }}\na:\n  b: 1\n", "{{ if x }}\na:\nb: 1\n", False),
    ],
)
def test_nesting_counts_in_yaml(before, after, same):
    one, other = (fingerprints(text.encode(), None, "deploy.yml") for text in (before, after))
    assert (one == other) is same


def test_a_change_is_flagged_everywhere_until_it_is_confirmed(aidex, project, pinned):
    id = pinned("Refund.issue")
    write(project, {"pay/refund.py": REFUND.replace("return 1", "return 2")})
    assert flag(aidex) is None
    write(project, {"pay/refund.py": REFUND.replace("3", "4")})
    assert flag(aidex) == "changed"
    assert of_type(aidex("show", "Refund.issue"), "fact", "code") == ["changed"]
    assert of_type(aidex("curate", "health"), "issue", "problem")[0] == "code_changed"
    assert id in aidex("session").column("id")
    aidex("curate", "review", "confirm", id)
    assert flag(aidex) is None
    aidex("curate", "undo")
    assert flag(aidex) == "changed"
    assert pinned("issue") == id
    assert flag(aidex) is None
    git(project, "checkout", ".")
    assert flag(aidex) is None


def test_reformatting_and_moving_are_no_change(aidex, project, pinned):
    pinned("pay/refund.py:3")
    reformatted = ISSUE.replace("'card', retries=3", '\n"card",  # Why.\n retries = 3,\n')
    moved = f"import os\r\n\r\nclass Refund:\n{reformatted}"
    write(project, {"pay/refund.py": f"class Rest:\n{OTHER}", "billing/back.py": moved.encode("utf-16")})
    [fact] = of_type(aidex("show", "Refund.issue"), "fact")
    assert (fact["path"], fact["symbol"], fact.get("code")) == ("billing/back.py", "Refund.issue", None)
    write(project, {"billing/back.py": moved.replace("3", "4")})
    assert flag(aidex) == "changed"


def test_code_that_disappears_is_flagged_although_a_namesake_remains(aidex, project, pinned):
    write(project, {"other.py": REFUND.replace("3", "9")})
    assert (
        "pay/refund.py:Refund.issue"
        in aidex("graph", "remember", "R", "x", "--about", "issue", status=2).error
    )
    id = pinned("pay/refund.py:Refund.issue")
    (project / "pay/refund.py").unlink()
    assert flag(aidex) == "gone"
    assert not of_type(aidex("show", "Refund.issue"), "fact")
    aidex("curate", "review", "verify", id)
    assert flag(aidex) is None


@pytest.mark.parametrize(
    ("about", "old", "new", "file"),
    [
        ("pay/refund.py", "pay/refund.py", "back.py", "back.py"),
        ("deploy.yaml", "deploy.yaml", "pay/cluster.yaml", "pay/cluster.yaml"),
        ("pay", "pay", "billing", "billing/refund.py"),
    ],
)
def test_files_and_folders_can_be_pinned_and_moved(aidex, project, pinned, about, old, new, file):
    pinned(about)
    git(project, "mv", old, new)
    text = (project / file).read_text()
    write(project, {file: f"\n{text}\n"})
    [fact] = of_type(aidex("show", file), "fact")
    assert (fact["path"], fact.get("code")) == (new, None)
    write(project, {file: text.replace("3", "4")})
    assert flag(aidex)


def test_show_brings_the_facts_of_members_and_of_what_holds_the_code(aidex, pinned):
    pinned("Refund.issue")
    remember(aidex, "Pay", "About the file", "--about", "pay/refund.py")
    remember(aidex, "Pay", "A guess", "--about", "Refund", "--state", "candidate")
    assert of_type(aidex("show", "Refund"), "fact", "text") == ["Must be idempotent", "About the file"]
    assert of_type(aidex("show", "Refund.other"), "fact", "text") == ["About the file"]
    assert "Refunds: Must be idempotent" in aidex("show", "issue", "--format", "text").stdout


def test_the_flag_belongs_to_one_checkout(aidex, project, pinned, tmp_path):
    pinned("Refund.issue")
    git(project, "worktree", "add", tmp_path / "branch")
    write(tmp_path / "branch", {"pay/refund.py": REFUND.replace("3", "4")})
    assert (flag(aidex), flag(aidex, cwd=tmp_path / "branch")) == (None, "changed")


def test_another_project_sees_the_flag_too(aidex, project, pinned, tmp_path):
    pinned("Refund.issue")
    write(project, {"pay/refund.py": REFUND.replace("3", "4")})
    [fact] = recall(Aidex(repository(tmp_path / "blog")), "idempotent").records
    assert (fact["code"], fact["project"]) == ("changed", str(project))


@pytest.mark.parametrize("earlier", [True, False])
def test_a_clone_that_is_adopted_brings_its_knowledge(aidex, project, pinned, tmp_path, earlier):
    remember(aidex, "Refunds", "Go to the card") if earlier else aidex("index")
    git(tmp_path, "clone", project, "copy")
    clone = Aidex(tmp_path / "copy")
    remember(clone, "Refunds", "Must be idempotent", "--about", "issue")
    clone("graph", "relate", "Refunds", "calls", "Bank")
    clone("project", "adopt", project)
    assert of_type(aidex("show", "issue"), "fact", "text") == ["Must be idempotent"]
    counts = aidex("graph", "overview").records[0]
    assert (counts["entities"], counts["facts"], counts["relations"]) == (2, 1 + earlier, 1)
    assert clone("graph", "overview").records[0] == counts


def test_pins_follow_an_edit_and_a_merge(aidex, project, pinned):
    aidex("curate", "edit", pinned("Refund.issue"), "Is idempotent")
    remember(aidex, "Payments", "Use cents")
    aidex("curate", "merge", "Refunds", "Payments")
    [fact] = of_type(aidex("show", "issue"), "fact")
    assert (fact["entity"], fact["text"]) == ("Payments", "Is idempotent")


@pytest.mark.parametrize(
    ("about", "named"), [("nope", "not defined"), ("a/b.py", "missing"), ("/etc/hosts", "outside")]
)
def test_unknown_code_stores_nothing(aidex, pinned, about, named):
    assert named in aidex("graph", "remember", "R", "x", "--about", about, status=2).error
    aidex("graph", "get", "R", status=1)
