"""Lines that start with `#`. They may stand anywhere, and the grammars expect them in few places."""

import re

from aidex_cli.code.preprocessor.draft import Draft

_REST = rb"((?:[^\\\n]++|\\\r?\n?)*+)"
_CONDITIONAL = rb"if|ifn?def|else|elif|elseif|elifn?def|endif"
_CONDITION = re.compile(rb"^[ \t]*+#[ \t]*+(%b)\b%b" % (_CONDITIONAL, _REST), re.MULTILINE)
_OTHER = re.compile(rb"^[ \t]*+(#)[ \t]*+(?!(?:%b)\b)(\w*)%b" % (_CONDITIONAL, _REST), re.MULTILINE)
_MACRO = re.compile(rb"[\s\\]*+([\w$\x80-\xff]+)(\([^()]*\))?")
_GUARD = re.compile(rb"#\s*if(?:ndef\s+|\s*!\s*defined[\s(]*)(\w+)[\s)]*$")
_HEADER = re.compile(rb'<[^>\n]+>|"[^"\n]+"')
_PUNCTUATION = re.compile(rb"[(){};]")

# Deeper conditions are left whole, so that time stays linear in the size of the file.
_DEEPEST = 32


def hide_directives(draft: Draft) -> None:
    """All but the conditions. A `#define` is a definition, and an `#include` an import."""
    for line in _OTHER.finditer(bytes(draft.code)):
        start, rest = line.start(1), line.start(3)
        end = rest + len(line[3].rstrip())
        if line[2] == b"define" and (macro := _MACRO.match(draft.code, rest, end)):
            guard = macro.end() == end and _GUARD.search(draft.code[max(start - 200, 0) : start])
            if not guard or guard[1] != macro[1]:
                draft.capture("extent", start, end)
                draft.capture("def.macro", *macro.span(1))
                draft.capture("free", *macro.span(1))
                if macro[2] or b"\n" in line[3]:
                    draft.capture("body", macro.end(), end)
                rest = macro.end(1)
            draft.hide(rest, end)
        elif line[2] in (b"include", b"include_next", b"import"):
            if header := _HEADER.match(draft.source, draft.next(rest)):
                draft.capture("import.statement", start, header.end())
                draft.capture("import.module", *header.span())
            else:
                draft.hide(rest, end)
        elif line[2] == b"undef":
            draft.hide(rest, end)
        draft.blank(start, end)


def hide_conditions(draft: Draft, *, semicolons: bool) -> None:
    """Leave every branch to be parsed, one after another, except `#if 0` and a second opening."""
    # For each open `#if`: where its branch starts, whether that is dead, and its live branches so far.
    unclosed: list[tuple[int, bool, list[tuple[int, int]]]] = []
    for line in _CONDITION.finditer(bytes(draft.code)):
        draft.hide(*line.span(2))
        draft.blank(*line.span())
        branches: list[tuple[int, int]] = []
        if not line[1].startswith(b"if") and unclosed:
            start, dead, branches = unclosed.pop()
            if len(unclosed) < _DEEPEST:
                if dead:
                    draft.hide(start, line.start())
                else:
                    branches.append((start, line.start()))
        if line[1] != b"endif":
            unclosed.append((line.end(), line[2].strip() == b"0", branches))
        elif len(branches) > 1:
            continues = semicolons or draft.code.startswith(b"{", draft.next(line.end()))
            first_is_open = _complete_until(draft, *branches[0], continues) < branches[0][1]
            for start, end in branches[1:] if first_is_open else ():
                draft.hide(_complete_until(draft, start, end, continues), end)


def _complete_until(draft: Draft, start: int, end: int, continues: bool) -> int:
    """The end of the whole statements with which a branch begins."""
    code = draft.code[start:end].rstrip()
    balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    if balanced and (not continues or code[-1:] in b";},"):
        return end
    depth, complete = 0, start
    for mark in _PUNCTUATION.finditer(code):
        depth += (mark[0] in b"({") - (mark[0] in b")}")
        if depth < 0:
            break
        if depth == 0 and mark[0] in b";}":
            complete = start + mark.end()
    return complete
