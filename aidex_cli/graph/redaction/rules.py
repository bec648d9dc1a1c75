"""`rules.toml`, compiled for one level."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

import re2

from aidex_cli.graph.redaction import judges, secrets, surroundings

# Each level has the rules of those before it.
LEVELS = ("credentials", "standard", "strict")

# A shorter term is removed only as a word: it would be part of too many others.
_TERM_ANYWHERE = 5
_CUE_MEMORY = 32 << 20

_JUDGES: dict[str, Callable[[re.Match[str]], bool]] = {
    **secrets.JUDGES,
    **surroundings.JUDGES,
    **judges.JUDGES,
}


class Form:
    """One way of writing what a rule removes: the pattern's last named group, or else all of it."""

    def __init__(self, source: str, judge: str = "", cue: str = "", *, one_line: bool = False) -> None:
        self.source = source
        self.judge = _JUDGES[judge] if judge else bool
        self.cue = cue
        self._one_line = one_line

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source, re.ASCII)

    def stretches(self, text: str) -> Iterator[tuple[int, int]]:
        """Where the pattern is worth trying: it is a hundred times slower than its cue."""
        if not self._one_line or "\n" not in text:
            yield 0, len(text)
            return
        end = 0
        for cue in self._cue.finditer(text.encode(errors="replace").decode()):
            if cue.end() > end:
                start = max(end, text.rfind("\n", 0, cue.start()) + 1)
                end = text.find("\n", cue.end()) + 1 or len(text)
                yield start, end

    @cached_property
    def _cue(self) -> Any:
        return re2.compile(self.cue)


class Rule(NamedTuple):
    name: str
    description: str
    # For other text, and for Chinese.
    placeholder: Sequence[str]
    forms: list[Form]
    is_credential: bool


class Rulebook:
    """Rules, with automata over their cues: most text is passed without trying any pattern."""

    def __init__(self, rules: list[Rule], placeholders: tuple[str, ...]) -> None:
        self.rules = rules
        self.placeholders = placeholders
        self._forms = [(rule, form) for rule in rules for form in rule.forms]
        options = re2.Options()
        options.max_mem = _CUE_MEMORY
        # In one automaton, cues that count and cues that have a gap would multiply each other's states.
        groups: dict[tuple[bool, bool], list[int]] = {}
        for index, (_, form) in enumerate(self._forms):
            groups.setdefault((bool(re.search(r"\{\d\d\}$", form.cue)), r"[^\n" in form.cue), []).append(
                index
            )
        self._automata = [(re2.Set.SearchSet(options), group) for group in groups.values()]
        for automaton, group in self._automata:
            for index in group:
                automaton.Add(self._forms[index][1].cue)
            automaton.Compile()

    def cued(self, text: str) -> list[tuple[Rule, Form]]:
        """The forms that might match, in order."""
        data = text.encode(errors="replace")
        found = [group[at] for automaton, group in self._automata for at in automaton.Match(data) or ()]
        return [self._forms[index] for index in sorted(found)]


@lru_cache(maxsize=8)
def rulebook(level: str, terms: tuple[str, ...], home: str) -> Rulebook:
    with open(os.path.join(os.path.dirname(__file__), "rules.toml"), "rb") as file:
        data = tomllib.load(file)
    given = {"home-name": _home_name(home, data["shared_accounts"]), "terms": terms}
    rules = [
        Rule(
            row["name"],
            row["description"],
            row["placeholder"],
            list(_forms(row, data["parts"], given)),
            row["level"] == LEVELS[0],
        )
        for row in data["rule"]
        if LEVELS.index(row["level"]) <= LEVELS.index(level)
    ]
    return Rulebook(rules, tuple({each for row in data["rule"] for each in row["placeholder"]}))


def _forms(row: dict[str, Any], parts: dict[str, str], given: dict[str, Sequence[str]]) -> Iterator[Form]:
    def expand(source: str) -> str:
        return re.sub(r"<<(\w+)>>", lambda part: f"(?:{expand(parts[part[1]])})", source)

    for form in row.get("form", ()):
        pattern, cue = expand(form["pattern"]), expand(form.get("cue", ""))
        yield Form(pattern, form.get("judge", ""), cue, one_line=form.get("one_line", False))
    for name in row.get("detectors", ()):
        module, detector = name.split(".")
        for pattern in getattr(import_module(f"detect_secrets.plugins.{module}"), detector).denylist:
            yield Form(rf"\b(?:{pattern.pattern})[\w-]*", cue=row["cue"])
    if "words" in row:
        for term in sorted(filter(str.strip, given[row["words"]]), key=len, reverse=True):
            yield Form(_spellings(term.strip(), row.get("whole", False)))


def _spellings(term: str, whole: bool) -> str:
    """A pattern for a term in any case, however its words are joined."""
    words = re.split(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", term.strip("_-") or term)
    pattern = "(?iu:" + r"[\s_-]?".join(map(re.escape, words)) + ")"
    if (len(term) >= _TERM_ANYWHERE and not whole) or not term.isascii():
        return pattern
    return rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z])){pattern}(?![a-z])(?!(?<=[A-Z])[A-Z]{{2}})"


def _home_name(home: str, shared: list[str]) -> list[str]:
    name = os.path.basename(home.rstrip("/\\"))
    return [name] if len(name) >= 3 and name.lower() not in shared else []
