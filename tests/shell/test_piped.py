"""Standard input and argument values: their limits, and whatever is thrown at them."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidex_cli.core import nesting
from aidex_cli.core.errors import BadInput
from aidex_cli.core.project import Project
from aidex_cli.core.text import text_of
from aidex_cli.shell import piped, values
from aidex_cli.shell.call import Call
from aidex_cli.shell.signatures import load
from tests.caps import MIB, capped

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "path", "line", "project", "symbol", "more"]), inner)
    ),
    max_leaves=6,
)
QUOTED = st.text('\\01378xuUN{}"é', max_size=8).map('"{}"'.format)
LINES = st.lists(JSON.map(json.dumps) | QUOTED | st.text(), max_size=3).map("\n".join).map(str.encode)
ACTIONS = st.sampled_from(
    [("task", "done"), ("task", "update"), ("note", "write"), ("sig", ""), ("show", "")]
)


@pytest.mark.parametrize(
    ("piece", "times", "said"),
    [
        (b"x", 65 * MIB, "over 64 MiB"),
        (b"11\n", 20 * MIB, "over 1,000,000 lines"),
        (b'{"id":[],', 6 * MIB, "Line 1 of standard input is over 1,000,000 characters"),
        (b'{"id":', 100_000, "nested more than 100 deep"),
        (b"x", 1_000_000, "must be a whole number"),
    ],
)
def test_input_past_a_limit_gets_a_short_refusal(aidex, piece, times, said):
    error = capped(aidex, "task", "done", "-", stdin=piece * times).error
    assert said in error
    assert len(error) < 2100


def test_input_at_the_limits_is_taken(aidex):
    aidex("task", "add", "Only")
    record = b'{"id":1,"data":%s%s}' % (b"[" * 99, b"]" * 99)
    lines = b"1\n" * 999_999 + record.ljust(1_000_000) + b"\n"
    assert capped(aidex, "task", "done", "-", stdin=lines, status=0).record["status"] == "done"


def test_a_huge_note_is_refused_and_the_old_one_stays(aidex):
    aidex("note", "write", "Old")
    assert "limit is 100,000" in capped(aidex, "note", "write", "-", stdin="é x\n".encode() * 12 * MIB).error
    assert aidex("note").record["text"] == "Old"


@pytest.mark.parametrize(
    ("said", "words"),
    [
        ("limit is 500", ("task", "add", "-")),
        ("limit is 100,000", ("task", "add", "Title", "--description", "-")),
        ("limit is 100,000", ("guide", "set", "key", "-")),
    ],
)
def test_other_huge_texts_are_refused(aidex, said, words):
    assert said in capped(aidex, *words, stdin=b"x " * 30 * MIB).error


@pytest.mark.parametrize("piece", [",", "{,", "{"])
def test_a_long_list_is_split_in_linear_time(aidex, piece):
    assert capped(aidex, "task", "list", *["--tag", piece * 60_000] * 8, status=1).records == []


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_document_is_not_taken_for_names(aidex, indent):
    assert "jq -c" in aidex("sig", "-", stdin=json.dumps([{"path": "a.py"}], indent=indent), status=2).error


def test_a_record_may_be_spaced_as_other_programs_write_it(aidex):
    aidex("task", "add", "Only")
    assert aidex("task", "done", "-", stdin='{ "id": 1 }\r\n').record["status"] == "done"


@pytest.mark.parametrize(
    ("line", "meant"), [(r'"caf\303\251 \"a\".py"', 'café "a".py'), (r'"C:\new\b.py"', r"C:\new\b.py")]
)
def test_quoted_paths_are_read_as_git_and_windows_write_them(aidex, line, meant):
    assert repr(meant) in aidex("task", "done", "-", stdin=line, status=2).error


@given(st.integers(0, 1500), st.sampled_from([("[", "]"), ('{"a":', "}"), ('[[],"[",', "]")]))
def test_the_depth_limit_is_exact(depth, brackets):
    text = brackets[0] * depth + "[]" + brackets[1] * depth
    if depth < nesting.MAX_DEPTH:
        assert nesting.loads(text) == json.loads(text)
    else:
        with pytest.raises(nesting.TooDeep):
            nesting.loads(text)


@given(ACTIONS, LINES | st.binary())
def test_any_input_gives_storable_values_or_a_refusal(project, name, data):
    action, call = load(*name, "shell"), Call("shell")
    call.project, call.stdin_text = Project(str(project)), lambda: text_of(data) or ""
    arguments = {action.parameters[0].name: "-"}
    with suppress(BadInput):
        if piped.expand(call, action.parameters, arguments):
            bound = values.bind(action.parameters, arguments, shell=True)
            assert b"\\u0000" not in json.dumps(bound, ensure_ascii=False).replace("\\\\", "").encode()


@given(st.data(), JSON | JSON.map(json.dumps))
def test_any_argument_gives_its_type_or_a_refusal(data, value):
    actions = load("task", "update", "mcp"), load("shot", "", "mcp")
    parameter = data.draw(st.sampled_from([each for action in actions for each in action.parameters]))
    with suppress(BadInput):
        for bound in values.bind([parameter], {parameter.name: value}, shell=False).values():
            assert all(type(each) is parameter.type for each in (bound if parameter.many else [bound]))
