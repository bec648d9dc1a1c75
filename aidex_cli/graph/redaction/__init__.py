"""Taking credentials and personal details out of text. What to take is data, in `rules.toml`."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from string import ascii_letters, digits
from typing import Literal

from aidex_cli.core.records import Record
from aidex_cli.graph.redaction.rules import Form, Rule, rulebook

Level = Literal["standard", "strict"]

_CHINESE = re.compile("[\u4e00-\u9fff]")
_HAS_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ]")
_FULL_WIDTH = {ord(plain) + 0xFEE0: plain for plain in ascii_letters + digits + "@._-"}
# A name or a label that says that a credential follows, and the words that may lead up to it.
_ANNOUNCES = re.compile(
    r"(?i)(?:pass(?:word|wd|phrase|code)|pwd|secret|token|key|credentials?|creds|login|\bpin|密码|口令|密钥|令牌)"
    r"(?=(?: is|[是为])?$| (?:for|of) )"
)
_LEAD_IN = re.compile(r"(?i)(?:it(?: i|')s |(?:the )?(?:current )?value(?: is|:) |is |(?:现在|值)?[是为] ?)?")
# No word, so that it is safe to remove wherever else it turns up.
_DISTINCTIVE = re.compile(r"(?=.*[A-Za-z])(?=.*\d)\S{7,200}")


class Redactor:
    """Redacts strings one at a time and counts what it replaced. A second pass changes nothing."""

    def __init__(self, level: Level | Literal["credentials"], terms: Iterable[str] = ()) -> None:
        self._book = rulebook(level, tuple(terms), os.path.expanduser("~"))
        self.counts: Counter[str] = Counter()
        self.credentials: set[str] = set()

    def __call__(self, text: str) -> str:
        # What is typed in full-width letters or digits is judged as the plain ones.
        plain = text.translate(_FULL_WIDTH) if _HAS_FULL_WIDTH.search(text) else text
        redacted = self._redacted(plain)
        return text if redacted == plain else redacted

    def _redacted(self, text: str) -> str:
        cued = self._book.cued(text)
        if not cued:
            return text
        chinese = not text.isascii() and bool(_CHINESE.search(text))
        for rule, form in cued:
            text = self._replace(text, rule, form, rule.placeholder[chinese])
        return text

    def under(self, headings: Iterable[str], text: str) -> str:
        """`text` as it reads after a heading: under "Staging password", a lone word is that password."""
        if not (announced := next(filter(None, map(_ANNOUNCES.search, headings)), None)):
            return self(text)
        rest = _LEAD_IN.sub("", text, count=1)
        field = f"{announced.string[: announced.end()]}: "
        after = self(field + rest)
        return text.removesuffix(rest) + after.removeprefix(field) if after.startswith(field) else self(text)

    def summary(self) -> list[Record]:
        """The rules that replaced something, as a pack lists them."""
        return [
            {"rule": rule.name, "description": rule.description, "count": self.counts[rule.name]}
            for rule in self._book.rules
            if self.counts[rule.name]
        ]

    def _replace(self, text: str, rule: Rule, form: Form, placeholder: str) -> str:
        pieces: list[str] = []
        copied = 0
        for position, stop in form.stretches(text):
            while match := form.pattern.search(text, position, stop):
                start, end = match.span(match.lastgroup or 0)
                if self._inside_placeholder(text, start) or not form.judge(match):
                    # What was passed over may hold a match of its own, as in `auth: password=...`.
                    position = start if start > match.start() else match.end()
                    continue
                pieces += text[copied:start], placeholder
                copied, position = end, match.end()
                self.counts[rule.name] += 1
                if rule.is_credential and _DISTINCTIVE.fullmatch(text, start, end):
                    self.credentials.add(text[start:end])
        return "".join(pieces) + text[copied:]

    def _inside_placeholder(self, text: str, position: int) -> bool:
        opening = text.rfind("<", max(0, position - 20), position + 1)
        return (
            opening >= 0
            and text.startswith(self._book.placeholders, opening)
            and ">" not in text[opening:position]
        )
