"""The places that aidex takes in other programs' files. Each reads and writes its own part of a text."""

import re
import tomllib
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

from aidex_cli.integrate import jsonc
from aidex_cli.integrate.jsonc import newline_of

NAME = "aidex"
HOME_VARIABLE = "AIDEX_HOME"
# Every command that aidex writes names its package, and AiDex's entries do not.
_SIGNATURE = "aidex_cli"


class Slot(ABC):
    """`get` and `put` raise ValueError for a text that they cannot safely handle."""

    # For a format that prescribes one.
    encoding: str | None = None

    def __init__(self, value: Any) -> None:
        self.value = value

    @abstractmethod
    def get(self, text: str) -> Any:
        """What is in the slot, or None."""

    @abstractmethod
    def put(self, text: str, value: Any) -> str:
        """Fill the slot, or with None empty it."""

    def is_ours(self, value: Any) -> bool:
        return _SIGNATURE in str(value)

    def wanted(self, present: Any) -> Any:
        return self.value

    def home_in(self, value: Any) -> str | None:
        """The memory folder that a value names, if any."""
        return None

    def rescue(self, text: str, written: Any) -> str:
        """Move out of the slot what the user has added to the value that setup had `written` there."""
        return text


class JsonServer(Slot):
    def __init__(self, key: str, value: dict[str, Any]) -> None:
        super().__init__(value)
        self.key = key

    def get(self, text: str) -> Any:
        return jsonc.get(text, (self.key, NAME))

    def put(self, text: str, value: Any) -> str:
        path = self.key, NAME
        return jsonc.remove(text, path) if value is None else jsonc.put(text, path, value)

    def wanted(self, present: Any) -> Any:
        """What the user added to an entry that runs `aidex mcp` stays: options, variables, other keys."""
        arguments = present.get("args") if isinstance(present, dict) else None
        if not isinstance(arguments, list) or "mcp" not in arguments:
            return self.value
        entry = {
            **present,
            **self.value,
            "args": self.value["args"] + arguments[arguments.index("mcp") + 1 :],
        }
        if isinstance(present.get("env"), dict):
            theirs = {name: value for name, value in present["env"].items() if name != HOME_VARIABLE}
            entry["env"] = {**theirs, **self.value.get("env", {})}
            if present["env"] and not entry["env"]:
                del entry["env"]
        return entry

    def home_in(self, value: Any) -> str | None:
        variables = value.get("env") if isinstance(value, dict) else None
        return variables.get(HOME_VARIABLE) if isinstance(variables, dict) else None


class TomlServer(JsonServer):
    encoding = "utf-8"

    def get(self, text: str) -> Any:
        servers = _toml(text).get(self.key, {})
        if not isinstance(servers, dict):
            raise ValueError(f"{self.key} is not a table")
        return servers.get(NAME)

    def put(self, text: str, value: Any) -> str:
        for rewrite in (self._by_lines, self._by_document):
            with suppress(ValueError):
                changed = rewrite(text, value)
                if self.get(changed) == value and self._others(changed) == self._others(text):
                    return changed
        raise ValueError(f"its {self.key} cannot be changed without disturbing the rest")

    def _others(self, text: str) -> dict[str, Any]:
        document = _toml(text)
        document.setdefault(self.key, {}).pop(NAME, None)
        return document

    def _by_lines(self, text: str, value: Any) -> str:
        """tomlkit counts the comments above the next table as part of this one, and would delete them."""
        import tomlkit

        header = rf"""[ \t]*\[{self.key}\.["']?{NAME}["']?[.\]].*"""
        body = r"(?:(?:\n[ \t]*(?:#.*|\r?))*\n[ \t]*(?:\"|'|[^\s\[#]).*)*"
        text = re.sub(rf"(?m)(?:^\r?\n)?^{header}{body}\n?", "", text)
        return text if value is None else _append(text, tomlkit.dumps({self.key: {NAME: value}}).strip())

    def _by_document(self, text: str, value: Any) -> str:
        """For servers that are written as inline tables or dotted keys."""
        import tomlkit

        document: Any = tomlkit.parse(text)
        if value is None:
            del document[self.key][NAME]
        else:
            document[self.key][NAME] = tomlkit.inline_table()
            document[self.key][NAME].update(value)
        return tomlkit.dumps(document)


class SessionHook(Slot):
    """One command among Claude Code's SessionStart hooks, which come in groups."""

    _PATH = ("hooks", "SessionStart")

    def get(self, text: str) -> Any:
        return self._find(text)[1]

    def put(self, text: str, value: Any) -> str:
        path = self._find(text)[0]
        return jsonc.remove(text, path) if value is None else jsonc.put(text, path, value)

    def wanted(self, present: Any) -> Any:
        return {**(present or {}), **self.value}

    def _find(self, text: str) -> tuple[jsonc.Path, Any]:
        groups = jsonc.get(text, self._PATH)
        if not isinstance(groups, list | None):
            raise ValueError("hooks.SessionStart is not a list")
        for number, group in enumerate(groups or ()):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for place, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if isinstance(hook, dict) and f"{_SIGNATURE} session" in str(hook.get("command")):
                    return (*self._PATH, number, "hooks", place), hook
        return (*self._PATH, len(groups or ()), "hooks", 0), None


class Block(Slot):
    """Lines between two markers. AiDex's block is taken over too, since it describes tools that are gone."""

    START, END = "<!-- aidex:start -->", "<!-- aidex:end -->"
    _MARKERS = ((START, END), ("<!-- AIDEX-START -->", "<!-- AIDEX-END -->"))

    def __init__(self, body: str, preamble: str = "") -> None:
        super().__init__(f"{self.START}\n{body}\n{self.END}")
        self.preamble = preamble

    def get(self, text: str) -> Any:
        span = self._find(text)
        return span and text[span[0] : span[1]].replace("\r\n", "\n")

    def put(self, text: str, value: Any) -> str:
        span = self._find(text)
        if span is None:
            return _append(text or self.preamble, value)
        before, after = text[: span[0]], text[span[1] :]
        if value is not None:
            return before + str(value).replace("\n", newline_of(text)) + after
        after = re.sub(r"\A[ \t]*\r?\n", "", after)
        # The blank line that set it apart goes too, unless it now separates the user's paragraphs.
        separates = after[:1] not in ("", "\r", "\n")
        return (before if separates else re.sub(r"(?<=\n)\r?\n\Z", "", before)) + after

    def is_ours(self, value: Any) -> bool:
        return str(value).startswith(self.START)

    def rescue(self, text: str, written: Any) -> str:
        present = self.get(text)
        own = {*self.value.split("\n"), *(written or "").split("\n")}
        added = "\n".join(line for line in present.split("\n") if line not in own).strip("\n")
        return self.put(text, f"{present}\n{added}") if added.strip() else text

    def _find(self, text: str) -> tuple[int, int] | None:
        for start, end in self._MARKERS:
            found = list(re.finditer(rf"(?m)^(?:{start}|{end})(?=[ \t]*\r?$)", text))
            if [marker[0] for marker in found] == [start, end]:
                return found[0].start(), found[1].end()
            if found and start == self.START:
                raise ValueError(f"it needs one {start} followed by one {end}, or neither")
        return None


class CronLine(Slot):
    encoding = "utf-8"
    MARK = "# aidex task run"
    _LINE = re.compile(rf"(?m)^(?![ \t]*#)(.* {MARK})$\n?")

    def get(self, text: str) -> Any:
        return found[1] if (found := self._LINE.search(text)) else None

    def put(self, text: str, value: Any) -> str:
        text = self._LINE.sub("", text)
        return text if value is None else text + "\n" * (text[-1:] not in ("", "\n")) + f"{value}\n"

    def wanted(self, present: Any) -> Any:
        """A schedule that the user has changed stays."""
        schedule = re.match(r"\s*(?:@\S+\s+|(?:\S+\s+){5})", present or "")
        return (schedule[0] if schedule else "* * * * * ") + f"{self.value} {self.MARK}"


class WholeFile(Slot):
    """A completion script or a man page."""

    encoding = "utf-8"

    def get(self, text: str) -> Any:
        return text or None

    def put(self, text: str, value: Any) -> str:
        return value or ""

    def is_ours(self, value: Any) -> bool:
        return "_AIDEX_COMPLETE" in value or value.startswith(".TH AIDEX")


def _toml(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))


def _append(text: str, lines: str) -> str:
    """Add a paragraph."""
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    return text + f"{gap}{lines}\n".replace("\n", newline_of(text))
