"""Uses of macros that are not valid code as they stand. They are known by their spelling and neighbours."""

import re

from aidex_cli.code.preprocessor.draft import Draft
from aidex_cli.code.preprocessor.keywords import (
    KEYWORDS,
    OPENERS,
    PRIMITIVES,
    QUALIFIERS,
    SPECIFIERS,
    SUFFIXES,
    TAGS,
)

# `ENGINE_API`, `Py_DEPRECATED`, `__init`, `_In_opt_`.
_SPELLING = rb"(?:[A-Z][A-Z0-9_]{2,}+|[A-Z][A-Za-z]*+_[A-Z0-9_]{3,}+|OF|__\w++|_[A-Z]\w++)(?![\w\x80-\xff])"
_IS_MACRO = re.compile(_SPELLING)
# Most are plain operands, which the characters beside them rule out.
# The first letter is matched first, so that the search can skip ahead.
_CANDIDATE = re.compile(
    rb"[A-Z_](?<![\w\x80-\xff.@\[!~].)(?<![=|+?<] .)(?<!->.)(?<!::.)(?<!case .)(?<!return .)"
    rb"(?!(?:(?<=\(.)|(?<=, .))\w++[,)])"
    rb"(?:\w\w++|F(?=\(\())(?![\x80-\xff]| ?[|+.\]?<>/]|::| [=!]=)"
)
_ARGUMENTS = re.compile(rb"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)")
_CALL = re.compile(rb" ?%b;" % _ARGUMENTS.pattern)
_CLASS = re.compile(rb"(?:class|struct|union)\s+(?:%b\s+)?(\w++)\s*+(?:final\s*+)?[:{]" % _SPELLING)
_OPEN_CLASS = re.compile(rb"(?<!enum )(?:class|struct|union)\b[^;{}=()]*\{$")
_POINTER = re.compile(rb"\*\s*+\w++\s*+\)\s*+\(")
_TOKEN = re.compile(rb"\w+|::|->|\[\[|\S|")
_TYPE = rb"(?:const\s+)?(?:::)?\w++(?:\s*<[^;{}]{0,200}?>)?(?:::\w++(?:<[^;{}]{0,200}?>)?){0,4}"
_TYPE_AND_NAME = re.compile(
    rb"%b[\s*&]*+(?<!\w)(?:const\b[\s*&]*+)?(?:([A-Za-z_]\w*+)\s*+(\()?|\(\s*\*)" % _TYPE
)
_NAME = re.compile(rb"[\s*&]*+([A-Za-z_]\w*+)\s*+(\S?)")
_OPERATOR = re.compile(rb"operator\b[^\w;{}]*$")
_SUBJECT = re.compile(rb'\(\s*+("+|[A-Za-z_]\w*+)\s*+(?:,\s*+([A-Za-z_]\w*+|"+)\s*+[,)]|[,)])')
_ENUM = re.compile(rb"\([^(),]*,\s*(\w+)\s*\)")

_ENDS = frozenset({b";", b"{", b"}"})
_LEADS = PRIMITIVES | TAGS | SPECIFIERS | OPENERS | {b"[[", b"~"}
_SECTIONS = (b"public", b"protected", b"private")


def hide_macros(draft: Draft) -> None:
    code = bytes(draft.code)
    classes = set(_CLASS.findall(code))
    for candidate in _CANDIDATE.finditer(code):
        name, (start, end) = candidate[0], candidate.span()
        indented = code[start - 1] in b" \t"
        if indented and _CALL.match(code, end) and code[max(start - 80, 0) : start].rstrip()[-1:] in _ENDS:
            continue  # The commonest use, and valid code.
        if _IS_MACRO.match(name) and name not in classes and draft.code[start] != ord(" "):
            _Use(draft, candidate, classes).settle()


class _Use:
    """A word spelled like a macro, with its arguments and the tokens on either side."""

    def __init__(self, draft: Draft, match: re.Match[bytes], classes: set[bytes]) -> None:
        self.draft, self.name, self.classes = draft, match[0], classes
        self.start, self.end = match.span()
        self.before, self.before_at = draft.previous(self.start)
        if self.before_at and draft.code[self.before_at - 1] == ord("@"):  # `@end`
            self.before = b";"
        self.after_at = draft.next(self.end)
        # Where its arguments open, or 0. In `TYPE (*name)` there are none.
        self.arguments = 0
        code = draft.code
        if code.startswith(b"(", self.after_at) and not code.startswith((b"(*", b"(^"), self.after_at):
            self.arguments = self.after_at
            shallow = _ARGUMENTS.match(code, self.arguments)
            self.end = shallow.end() if shallow else draft.partners.get(self.arguments, self.arguments) + 1
            self.after_at = draft.next(self.end)
        token = _TOKEN.match(code, self.after_at)
        self.after = bytes(token[0]) if token else b""

    def settle(self) -> None:
        draft = self.draft
        if self.before == b"operator" or self.name in (
            b"__asm__",
            b"__asm",
            b"__try",
            b"__except",
            b"__finally",
        ):
            return
        if self.before == b"if" or (self.before == b"(" and _POINTER.match(draft.code, self.after_at)):
            draft.hide(self.start, self.start + len(self.name))  # `if CONSTEXPR (`, `(WINAPI *name)(`
        elif (
            self.arguments and self.after == b">" and self.before in b",<"
        ):  # `template <class T, REQUIRES(...)>`
            draft.hide(self.before_at if self.before == b"," else self.start, self.end)
        elif self._wraps_declaration():
            draft.hide(self.start, self.arguments + 1)
            draft.blank(self.end - 1, self.end)
            draft.capture("before", self.start, self.arguments + 1)
        elif self.arguments and self.after == b";" and self.before in _ENDS and self._starts_line():
            draft.hide(self.start, self.after_at + 1)
        elif (
            self.before == b"typedef"
            and (named := _ENUM.match(draft.code, self.arguments))
            and self.after == b"{"
        ):
            start, end = named.span(1)  # `typedef NS_ENUM(int, Name) {`
            draft.hide(self.before_at, start)
            draft.hide(end, self.end)
            draft.write(self.before_at, b"enum")
        elif self.arguments and self.after == b"{" and self.before in _ENDS:
            self._block()
        elif self._wraps_parameters():
            draft.hide(self.start, self.arguments + 1)
            draft.blank(self.end - 1, self.end)
        elif self._trails():
            draft.hide(self.start, self.end)
        elif self._is_return_type():
            draft.hide(self.arguments, self.end)
        elif self._leads():
            draft.hide(self.start, self.end)
            if draft.source.count(b"\n", self.end, self.after_at) == 0:
                draft.capture("before", self.start, self.after_at)
            else:
                draft.capture("attached", self.start, self.end)

    def _block(self) -> None:
        """`TEST(Suite, name) {` and `PHP_FUNCTION(name) {` define functions. `FOR_EACH(item) {` does not."""
        draft = self.draft
        is_test = b"TEST" in self.name or b"SCENARIO" in self.name
        defines = is_test or self._starts_line()
        subject = _SUBJECT.match(draft.code, self.arguments)
        if defines and subject and self.after_at in draft.partners:
            end = draft.partners[self.after_at] + 1
            second = is_test and subject[2] and not subject[1].startswith(b'"')
            draft.capture("extent", self.start, end)
            draft.capture("def.function", *subject.span(2 if second else 1))
            draft.capture("body", self.after_at, end)
            if second:
                draft.capture("owner", *subject.span(1))
        if (defines and subject) or b"_" in self.name or draft.code.startswith(b'("', self.arguments):
            draft.hide(self.start, self.end)

    def _wraps_declaration(self) -> bool:
        """`EXPORT(void name(int a));`"""
        code = self.draft.code
        if not (
            self.arguments and self.before in _ENDS and code[self.end - 2] == ord(")") and self._starts_line()
        ):
            return False
        declared = _TYPE_AND_NAME.match(code, self.arguments + 1, self.end)
        return bool(declared and declared[2] and _is_name(declared[1]))

    def _wraps_parameters(self) -> bool:
        """`int name OF((int a));`"""
        doubled = self.arguments and self.draft.code.startswith(b"((", self.arguments)
        return bool(doubled and self.name in (b"OF", b"__P", b"PARAMS", b"_ANSI_ARGS_"))

    def _trails(self) -> bool:
        """`void f() NOEXCEPT;`, `int count GUARDED_BY(lock);`, `namespace std VISIBLE {`"""
        draft, before, at = self.draft, self.before, self.before_at
        while before in SUFFIXES or (before == b"&" and self.after in (b"{", b"->")):
            before, at = draft.previous(at)
        if before == b")":
            opening = draft.partners.get(at, at)
            called, called_at = draft.previous(opening)
            if called == b")":  # `(*name)(int)`
                return draft.code.startswith(
                    (b"(*", b"(^"), draft.partners.get(called_at, 0)
                ) or self._is_operator(opening)
            if called == b"property":  # `@property (copy) TYPE name`
                return False
            return _is_name(called) or called in (b"noexcept", b"throw") or self._is_operator(opening)
        if at != self.before_at or (
            self.after not in b"; = , ) {".split() and not _IS_MACRO.match(self.after)
        ):
            return False
        if before == b"]":
            return self.after != b"{" and draft.code[at - 1] != ord("]")
        earlier = draft.previous(at)[0] if _is_name(before) else b""
        return (
            earlier in (b"*", b"namespace", b"using")
            or _is_type(earlier)
            or (earlier in (b">", b")", b"&", b".") and b"_" in self.name)
        )

    def _is_operator(self, opening: int) -> bool:
        return bool(_OPERATOR.search(self.draft.code, max(opening - 16, 0), opening))

    def _is_return_type(self) -> bool:
        """`EXPORT(int) name(void);`"""
        if not self.arguments or not (
            self.before in SPECIFIERS or (self.before in _ENDS and self._starts_line())
        ):
            return False
        name = _NAME.match(self.draft.code, self.end)
        return bool(name and _is_name(name[1]) and not _IS_MACRO.match(name[1]) and name[2] in b"(;[=")

    def _leads(self) -> bool:
        """`API void f();`, `int WINAPI f();`, `class API Name`, and a macro that is a whole statement."""
        code, before, after = self.draft.code, self.before, self.after
        if before in TAGS and after == b"[[":
            return True
        if before in TAGS:  # Not `struct TAG variable;`
            name = _NAME.match(code, self.after_at) if _is_name(after) else None
            return bool(
                name and (self.arguments or name[2] in b":{<" or name[2].isalpha() or before == b"class")
            )
        if before in KEYWORDS - SPECIFIERS - PRIMITIVES - QUALIFIERS:
            return False
        if after in _LEADS and (after != b"~" or not self.arguments):
            return not _is_name(before) or not self.arguments
        is_statement = before in _ENDS or (
            before == b":" and self.draft.previous(self.before_at)[0] in _SECTIONS
        )
        if after in (b"}", b"", b"@"):
            in_class = _OPEN_CLASS.search(code, max(self.before_at - 200, 0), self.before_at + 1)
            return is_statement and (before != b"{" or bool(in_class))
        if after == b"{":
            return is_statement and b"_" in self.name and (before != b"{" or b"TRY" in self.name)
        if not (_is_name(after) or after in (b"::", b"*", b"const", b"operator", b"decltype")):
            return False
        if before == b")":
            return bool(self.arguments)
        if self.arguments:
            return after != b"*" and (
                not _is_type(before) or (_is_name(after) and not _IS_MACRO.match(after))
            )
        if _is_type(before) or before in (b"*", b"&"):
            return after != b"*" or _is_type(before)
        if (
            is_statement
            and _IS_MACRO.match(after)
            and b"_" in self.name
            and b"\n" in code[self.end : self.after_at]
        ):
            return True
        if after in self.classes and code.startswith(b"(", self.after_at + len(after)):  # A constructor.
            return True
        declared = _TYPE_AND_NAME.match(code, self.after_at)
        if not declared or (
            after == b"const" and not _is_type(bytes(code[self.after_at + 5 : declared.end()].split()[0]))
        ):
            return False
        # In `DWORD count GUARDED_BY(lock)` it is the type.
        return not (declared[2] and _IS_MACRO.match(declared[1]) and b"_" in declared[1])

    def _starts_line(self) -> bool:
        return self.draft.source[self.start - 1 : self.start] in b"\n"


def _is_name(token: bytes | bytearray) -> bool:
    return (token[:1].isalpha() or token[:1] == b"_") and bytes(token) not in KEYWORDS


def _is_type(token: bytes) -> bool:
    return token in PRIMITIVES or _is_name(token)
