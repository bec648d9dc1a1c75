"""However a file was saved or left half-edited, its definitions are on the lines that an editor shows."""

import pytest

from aidex_cli.code.extract.definitions import Definition
from aidex_cli.code.extract.file import extract_file
from aidex_cli.code.languages import language_of

SCRIPT = "// 订单 é\nfunction café() {}\nBROKEN\nfunction last() {}\n"

# Each defines `café` on line 2 and `last` on line 4. The second text is a half-written line 3.
SAMPLES = {
    "a.js": (SCRIPT, "function broken( {"),
    "a.ts": (SCRIPT, "class Broken { m(a: {"),
    "a.tsx": (SCRIPT, "const broken = (<div"),
    "a.vue": (f"<script>{SCRIPT}</script>\n", "function broken( {"),
    "a.svelte": (f"<script>{SCRIPT}</script>\n", "function broken( {"),
    "a.astro": (
        "---\n/* 订单 */ function café() {}\nBROKEN\nfunction last() {}\n---\n",
        "function broken( {",
    ),
    "a.rs": ("// 订单 é\nfn café() {}\nBROKEN\nfn last() {}\n", "impl Broken { fn f("),
    "a.go": ("package a // 订单 é\nfunc café() {}\nBROKEN\nfunc last() {}\n", "func broken( {"),
    "a.php": (f"<?php {SCRIPT}", "class Broken { function f( {"),
    "a.rb": ("# 订单 é\ndef café; end\nBROKEN\ndef last; end\n", "class Broken"),
    "a.tf": ("# 订单 é\ncafé {}\nBROKEN\nlast {}\n", 'output "broken" {'),
    "a.lua": ("-- 订单 é\nfunction café() end\nBROKEN\nfunction last() end\n", "function broken("),
    "a.sh": ("# 订单 é\ncafé() { :; }\nBROKEN\nlast() { :; }\n", "broken() {"),
    "a.ex": ("# 订单 é\ndef café, do: 1\nBROKEN\ndef last, do: 1\n", "def broken( do"),
    "a.hs": ("-- 订单 é\ncafé = 1\nBROKEN\nlast = 1\n", "broken = (1 +"),
    "a.sql": (
        "-- 订单 é\ncreate view café as select 1;\nBROKEN\ncreate view last as select 1;\n",
        "create table b (c",
    ),
}


def lines_of(folder, name, data):
    (folder / name).write_bytes(data)
    found = (Definition(*row) for row in extract_file(str(folder / name), language_of(name)).symbols)
    return {(each.symbol, each.line) for each in found}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_encodings_and_line_endings(tmp_path, name, encoding, newline):
    text = SAMPLES[name][0].replace("BROKEN", "").replace("订单", "订\u2028单\f").replace("\n", newline)
    assert {("café", 2), ("last", 4)} <= lines_of(tmp_path, name, text.encode(encoding))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_half_written_line(tmp_path, name):
    text, broken = SAMPLES[name]
    assert {("café", 2), ("last", 4)} <= lines_of(tmp_path, name, text.replace("BROKEN", broken).encode())
