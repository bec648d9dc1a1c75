import json
from hashlib import sha256

import pytest

from aidex_cli.core.memory import memory
from aidex_cli.graph import store
from aidex_cli.graph.model import Entity, Fact, Relation
from aidex_cli.graph.packs import format
from tests.driver import Aidex, repository, write
from tests.graph.knowledge import edge, everything, of_type, recall, recalled, remember, tell

# The digest is taken over exactly these bytes, as the format prescribes.
CANONICAL = (
    '{"entities":[{"name":"Cart","type":"service","observations":["Holds items",'
    '"Stock \\u003c 5 \\u0026 低"],'
    '"aliases":["购物车"],"assertions":[{"text":"Holds items","state":"verified","confidence":1,'
    '"observedAt":1700000000000,"validUntil":1700000000001}]},'
    '{"name":"Queue","type":"","observations":null,"assertions":[{"text":"Is FIFO","confidence":0.9},'
    '{"text":"Unsure","confidence":1e-7}]}],'
    '"relations":[{"from":"购物车","to":"Queue","label":"部署到"},'
    '{"from":"Queue","to":"Cart","label":"调用","inferred":true,"state":"new"}]}'
)
DIGEST = sha256(CANONICAL.encode()).hexdigest()[:16]
PACK = {"format": format.FORMAT, "version": 1, "title": "shop", **json.loads(CANONICAL), "digest": DIGEST}


def take(aidex, pack, *options, **more):
    content = pack if isinstance(pack, bytes) else json.dumps(pack, indent=2, ensure_ascii=False)
    write(aidex.cwd, {"in.json": content})
    return aidex("graph", "import", "in.json", *options, **more)


def exported(aidex, *options):
    with open(aidex("graph", "export", *options).record["output"], encoding="utf-8") as file:
        return json.load(file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_digest_ignores_how_a_pack_was_saved(aidex, encoding):
    pack = json.loads(json.dumps(PACK))
    pack["entities"][0]["assertions"][0] |= {"confidence": 1.0, "unknown": 3, "sources": []}
    del pack["entities"][1]["type"], pack["entities"][1]["observations"]
    data = (
        json.dumps(pack, indent=4, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    )
    result = take(aidex, data)
    assert (result.record["source"], result.record["digest_matches"]) == (f"import:{DIGEST}", True)
    assert result.warnings == []


def test_an_import_keeps_states_and_folds_labels(aidex):
    take(aidex, PACK)
    got = aidex("graph", "get", "Cart")
    facts = [(each["state"], each["confidence"], each.get("expired")) for each in of_type(got, "fact")]
    assert facts == [("asserted", 0.85, None), ("verified", 1, True)]
    relations = [(each["label"], each["state"]) for each in of_type(got, "relation")]
    assert relations == [("部署于", "asserted"), ("调用", "candidate")]
    assert recalled(aidex, "Queue") == ["Is FIFO"]


def test_importing_overwrites_nothing_and_removal_restores_all(aidex):
    tell(
        aidex, {"name": "购物车", "type": "module", "facts": ["holds items"]}, edge("Web", "calls", "购物车")
    )
    before = everything(aidex)
    preview = take(aidex, PACK, "--preview")
    assert (preview.records[0]["new_entities"], preview.records[0]["new_facts"]) == (1, 3)
    assert "Is FIFO" in preview.column("text")
    assert everything(aidex) == before
    take(aidex, PACK)
    imported = everything(aidex)
    assert (imported[0][0]["name"], imported[0][0]["kind"]) == ("购物车", "module")
    assert "holds items" in recalled(aidex, "Cart")
    assert take(aidex, PACK).record["already_imported"]
    assert everything(aidex) == imported
    assert aidex("graph", "packs").column("digest") == [DIGEST]
    aidex("graph", "packs", "--remove", DIGEST)
    assert everything(aidex) == before
    assert aidex("graph", "packs").records == []
    assert "No pack" in aidex("graph", "packs", "--remove", DIGEST, status=2).error


def test_a_changed_pack_is_called_out_and_redacted_again(aidex):
    pack = json.loads(json.dumps(PACK))
    pack["entities"][0]["observations"].append("Log in with password=hunter2abc")
    result = take(aidex, pack)
    assert result.record["digest_matches"] is False
    assert DIGEST in result.warnings[0]
    assert "hunter2abc" not in aidex("graph", "get", "Cart").stdout


def broken(path, value):
    pack = inner = json.loads(json.dumps(PACK))
    for step in path[:-1]:
        inner = inner[step]
    inner[path[-1]] = value
    return pack


@pytest.mark.parametrize(
    ("pack", "named"),
    [
        (json.dumps(PACK, indent=2).encode()[:-200], "cut short at line"),
        (b'{"format": oops}\n\n', "not valid JSON at line 1, column 12"),
        (b"", "cut short"),
        (b"[" * 100_000, "nesting"),
        (b"[]", "must be a JSON object"),
        (broken(["format"], "other"), "not a knowledge pack"),
        (broken(["version"], 2), "Upgrade"),
        (broken(["entities"], {}), "entities must be a list"),
        (broken(["entities", 1, "name"], " "), "entities[1].name is missing"),
        (broken(["entities", 0, "assertions", 0, "observedAt"], 1.5), "entities[0].assertions[0].observedAt"),
        (broken(["entities", 0, "assertions", 0, "validUntil"], 10**17), "milliseconds"),
        (broken(["relations", 1, "confidence"], "high"), "relations[1].confidence must be a number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_pack_is_refused_whole(aidex, pack, named):
    assert named in take(aidex, pack, status=2).error
    aidex("graph", "get", "Cart", status=1)


def test_a_pack_that_lands_outside_the_project_says_so(aidex):
    aidex("graph", "remember", "Pool", "Panics when it is reused", "--namespace", "caddy")
    aidex("graph", "export", "--namespace", "caddy", "--output", "pack.json")
    [warning] = aidex("graph", "import", "pack.json").warnings
    assert "--namespace shop" in warning
    assert not aidex("graph", "import", "pack.json", "--namespace", "shop").warnings


def test_an_export_has_the_format_and_makes_the_round_trip(aidex, tmp_path):
    tell(
        aidex,
        {
            "name": "Cart",
            "aliases": ["购物车"],
            "facts": ["Stock < 5 & falling", {"text": "Guess", "state": "candidate"}],
        },
        edge("Cart", "depends on", "Redis", state="verified", evidence="compose file"),
    )
    before = everything(aidex)
    path = aidex("graph", "export").record["output"]
    assert everything(aidex) == before
    assert path.endswith("/shop.axon-graph.json")
    with open(path, encoding="utf-8") as file:
        text = file.read()
    pack = json.loads(text)
    assert text == json.dumps(pack, indent=2, ensure_ascii=False) + "\n"
    assert (
        " ".join(pack) == "format version title exportedAt scrubLevel stats entities relations notes digest"
    )
    assert list(pack["entities"][0]) == ["name", "type", "observations", "aliases", "assertions"]
    standing = {"confidence": 1, "state": "verified", "evidence": ["compose file", "depends on"]}
    assert pack["relations"] == [{"from": "Cart", "to": "Redis", "label": "依赖", **standing}]

    friend = Aidex(repository(tmp_path / "friend"))
    elsewhere = {"env": {"AIDEX_HOME": str(tmp_path / "theirs")}}
    assert friend("graph", "import", path, **elsewhere).record["digest_matches"]
    found = recall(friend, "购物车", **elsewhere)
    assert found.column("namespace") == ["shop", "shop"]
    assert of_type(found, "relation", "via") == ["Cart -depends on-> Redis"]


@pytest.mark.parametrize("kind", ["pack", "mermaid", "dot"])
def test_every_string_is_redacted(aidex, kind):
    secret = "bob@corp-mail.com"
    tell(
        aidex,
        {"name": f"Box {secret}", "type": secret, "aliases": [secret], "facts": [f"Ask {secret} of Acme"]},
        edge(f"Box {secret}", f"mails {secret}", "Globex relay", evidence=f"See {secret}"),
    )
    aidex("config", "set", "graph.private_terms", "Globex")
    options = ("--as", kind, "--title", secret, "--redact", "acme", "--output", "-")
    content = aidex("graph", "export", *options).record["content"]
    assert not any(word in content.lower() for word in ("bob", "acme", "globex"))


@pytest.mark.parametrize("kind", ["pack", "mermaid", "dot"])
def test_a_credential_goes_when_only_its_place_says_what_it_is(aidex, kind):
    tell(
        aidex,
        {"name": "Staging password", "facts": ["It is swordfish", "Changes every month"]},
        {"name": "Bastion", "aliases": ["堡垒机密码"], "facts": ["是 qwer1234"]},
        edge("Grafana", "has password", "tulip4ever"),
        {"name": "VPN", "facts": ["Its password is zebra42x", "Bob reuses zebra42x for the wiki"]},
        edge("VPN", "uses", "zebra42x"),
    )
    content = aidex("graph", "export", "--as", kind, "--output", "-").record["content"]
    assert [each for each in ("swordfish", "qwer1234", "tulip4ever", "zebra42x") if each in content] == []
    assert kind != "pack" or "Changes every month" in content


def test_what_stays_at_home(aidex):
    private = Entity("Private diary", "note", exact=True)
    facts = [
        Fact("Cart", "Holds items", quotation="my own words"),
        Fact("Cart", "Wrong"),
        Fact("Cart", "Secret"),
    ]
    relations = [
        Relation("Private diary", "links to", "Cart"),
        Relation("Cart", "uses", "Db", quotation="my own words"),
    ]
    store.write(memory(), "shop", "claude:abc123", [private], facts, relations)
    aidex("curate", "review", "reject", "fact:2")
    aidex("curate", "exclude", "fact:3")
    remember(aidex, "Other", "Elsewhere", "--namespace", "_global_")
    text = json.dumps(exported(aidex))
    assert not any(word in text for word in ("own words", "abc123", "diary", "Wrong", "Secret", "Elsewhere"))
    assert "Holds items" in text


def test_the_preview_shows_every_change_and_loss_and_writes_nothing(aidex, project):
    tell(
        aidex,
        {"name": "10.0.0.1", "facts": ["See PAY-1234", "bob@corp-mail.com", "Uses SHA-256"]},
        {"name": "10.0.0.2", "facts": ["Is the replica"]},
        edge("10.0.0.2", "depends on", "10.0.0.1"),
    )
    preview = aidex("graph", "export", "--preview", "--level", "strict")
    assert sorted(of_type(preview, "rule", "count")) == [1, 1, 2]
    changes = {each["before"]: each["after"] for each in of_type(preview, "redacted")}
    assert (changes["See PAY-1234"], "Uses SHA-256" in changes) == ("See <ticket>", False)
    assert sorted(of_type(preview, "lost", "what")) == ["fact", "name", "relation"]
    assert not list(project.glob("*.json"))
    pack = exported(aidex)
    assert pack["entities"][0]["observations"] == ["See PAY-1234", "Uses SHA-256", "Is the replica"]
    assert (pack["stats"]["mergedAfterScrub"], pack["relations"]) == (1, [])


def test_names_stay_text_in_pictures(aidex):
    aidex("graph", "relate", 'a"] --> x["<b>\\', "calls", "订单", "--state", "candidate")
    mermaid, dot = (
        aidex("graph", "export", "--as", kind, "--format", "text").stdout for kind in ("mermaid", "dot")
    )
    assert 'n0["a#34;#93; --#62; x#91;#34;#60;b#62;#92;"]' in mermaid
    assert 'n0 -.->|"calls"| n1' in mermaid
    assert r'n0 [label="a\"] --> x[\"<b>\\"];' in dot


def test_an_agent_cannot_overwrite_other_files(aidex, mcp, project):
    remember(aidex, "Cart", "Holds items")
    write(project, {"package.json": "{}", ".bashrc.d/own": ""})
    assert "not an earlier export" in mcp.error("graph", action="export", output="package.json")
    assert "does not end in" in mcp.error("graph", action="export", output="~/.bash_aliases")
    assert "hidden" in mcp.error("graph", action="export", output=".bashrc.d/x.json")
    for _ in range(2):
        assert mcp("graph", action="export", output="out.json")[0]["facts"] == 1


@pytest.mark.parametrize(
    ("title", "name"), [("a/b:c?", "a-b_c_"), (" ..x. ", "x"), ("con", "_con"), ("..", "knowledge")]
)
def test_file_names_suit_every_system(title, name):
    assert format.file_name(title) == name + ".axon-graph.json"
