import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidex_cli.integrate import jsonc
from tests.caps import MIB, capped
from tests.driver import write

GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", ' // c1, "}\n', "/* c2 ], */"])
KEYS = st.sampled_from(["servers", "aidex", "a//b", '",}', "é"])
VALUES = st.recursive(
    st.none() | st.floats(allow_nan=False, allow_infinity=False) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
OBJECTS = st.dictionaries(KEYS, VALUES, max_size=3)


def spelled(draw, value):
    if isinstance(value, dict):
        members = [f"{spelled(draw, key)}:{spelled(draw, each)}" for key, each in value.items()]
    elif isinstance(value, list):
        members = [spelled(draw, each) for each in value]
    else:
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    last_comma = "," if members and draw(st.booleans()) else ""
    return draw(GAPS) + opening + ",".join(members) + last_comma + draw(GAPS) + closing + draw(GAPS)


@given(st.data(), OBJECTS, OBJECTS)
def test_only_the_named_value_changes_and_comments_stay(data, top, servers):
    top["servers"] = servers
    text = spelled(data.draw, top)
    added = jsonc.put(text, ("servers", "new"), {"args": ["x"]})
    assert jsonc.loads(added) == {**top, "servers": {**servers, "new": {"args": ["x"]}}}
    removed = jsonc.remove(added, ("servers", "new"))
    assert {"servers": {}, **jsonc.loads(removed)} == top
    if servers:
        assert re.findall(r"c[12]", removed) == re.findall(r"c[12]", text)
    for key in servers:
        rest = {name: value for name, value in servers.items() if name != key}
        assert {"servers": {}, **jsonc.loads(jsonc.remove(text, ("servers", key)))} == {
            **top,
            "servers": rest,
        }


@pytest.mark.parametrize("text", ["{,}", '{"a": [ /* none */ , ]}', '{"a": 1 /* open }'])
def test_what_no_client_reads_is_refused(text):
    with pytest.raises(ValueError, match="line 1"):
        jsonc.loads(text)


def test_an_addition_follows_the_files_own_style():
    text = '{\r\n\t"servers": {\r\n\t\t"a": 1 // about a\r\n\t}\r\n}'
    added = jsonc.put(text, ("servers", "b"), [2])
    assert added == text.replace("1 // about a", '1, // about a\r\n\t\t"b": [\r\n\t\t\t2\r\n\t\t]')
    assert jsonc.remove(added, ("servers", "b")) == text


@given(st.data(), OBJECTS, st.text('{}[]",:/*\\\n\r\x0c\xa0 1', max_size=3))
def test_a_damaged_text_is_refused_or_edited_rightly(data, top, damage):
    text = spelled(data.draw, top)
    at = data.draw(st.integers(0, len(text)))
    text = text[:at] + damage + text[at + data.draw(st.integers(0, 2)) :]
    try:
        jsonc.get(text, ("servers", "new"))
    except ValueError:
        return
    before, added = jsonc.loads(text), jsonc.put(text, ("servers", "new"), 1)
    assert jsonc.loads(added) == {**before, "servers": {**(before.get("servers") or {}), "new": 1}}


@pytest.mark.parametrize(
    ("piece", "times", "said"),
    [
        (b" ", 129 * MIB, "at most 128 MiB"),
        (b'{"a":', MIB, "nested more than 100 deep"),
        (b"/* ", MIB, "line 1"),
        (b'\\"', MIB, "line 1"),
    ],
)
def test_a_hopeless_file_is_refused_quickly(aidex, home, piece, times, said):
    write(home, {".cursor/mcp.json": piece * times})
    assert said in capped(aidex, "setup").error
