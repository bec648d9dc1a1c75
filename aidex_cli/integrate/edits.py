"""Filling and emptying slots so that emptying leaves a file as it was.

A receipt keeps what a slot held before, and the few bytes (spacing, an empty container) by which the
emptied file differs from the original. Those are put back only if the rest has not changed since.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from aidex_cli.core.errors import BadInput
from aidex_cli.core.memory import home, private_folder
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import locked
from aidex_cli.core.text import encoding_of
from aidex_cli.integrate.clients import folder_from
from aidex_cli.integrate.places import File
from aidex_cli.integrate.slots import Block, Slot

# What makes one file unusable. The others are still done.
UNUSABLE = (ValueError, OSError, RecursionError)


class Edit(NamedTuple):
    part: str
    place: File
    slot: Slot
    client: str | None = None

    def read(self) -> tuple[bytes | None, str, str]:
        """The file's bytes, its text and its encoding."""
        data = self.place.read()
        encoding = self.slot.encoding or (encoding_of(data) if data else "utf-8")
        if encoding is None:
            raise ValueError("it is not text")
        text = (data or b"").decode(encoding, "surrogateescape")
        if data and text.encode(encoding, "surrogateescape") != data:
            raise ValueError(f"it cannot be written back as {encoding}; save it as UTF-8")
        return data, text, encoding

    def present(self) -> Any:
        return self.slot.get(self.read()[1])


class Receipts:
    def __init__(self) -> None:
        # Not in AIDEX_HOME: they describe this user's files, whichever memory the clients are given.
        self._file = File(os.path.join(folder_from("XDG_STATE_HOME", "~/.local/state"), "aidex-setup.json"))
        self._data = self._file.read()
        try:
            kept = json.loads(self._data or "{}")
        except ValueError:
            raise BadInput(f"{self._file.name} is damaged. Delete it, and run setup again.") from None
        self.parts: dict[str, dict[str, Any]] = kept.get("parts", {})
        self.folders: list[str] = kept.get("folders", [])

    def of(self, part: str) -> dict[str, Any]:
        """By place."""
        return self.parts.setdefault(part, {})

    def save(self) -> None:
        if any(self.parts.values()):
            self.folders += self._file.missing_folders()
        data = json.dumps({"parts": self.parts, "folders": self.folders}, indent=1).encode()
        kept = data if any(self.parts.values()) else None
        if kept != self._data:
            self._file.write(kept, self._data)
            self._data = kept

    def drop(self, part: str, place: str) -> None:
        """Forget a slot, and remove the folders that setup created and that are now empty."""
        del self.of(part)[place]
        self.save()
        for folder in sorted(set(self.folders), reverse=True):
            with suppress(OSError):
                os.rmdir(folder)
        self.folders = list(filter(os.path.isdir, self.folders))
        self.save()


def apply(edits: Iterable[Edit], *, remove: bool, dry_run: bool, strict: bool = True) -> Iterator[Record]:
    """One record for each file. If `strict`, ends in an error if any had to be left alone."""
    records = []
    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(locked(os.path.join(private_folder("locks"), "setup")))
        receipts = Receipts()
        for edit in edits:
            reason = None
            try:
                state = (_empty if remove or edit.slot.value is None else _fill)(edit, receipts, dry_run)
            except UNUSABLE as error:
                state, reason = "skipped", why(error)
            if state:
                about = {"client": edit.client, "part": edit.part, "state": state, "file": edit.place.name}
                records.append({**about, "reason": reason, "dry_run": dry_run or None})
    yield from records
    left = [f"{record['file']} ({record['reason']})" for record in records if record["reason"]]
    if left and strict:
        raise BadInput(f"Left alone: {'; '.join(left)}. Mend that and run setup again.")


def why(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def _fill(edit: Edit, receipts: Receipts, dry_run: bool) -> str:
    data, text, encoding = edit.read()
    slot, present = edit.slot, edit.slot.get(text)
    wanted = slot.wanted(present)
    if wanted == present:
        return "unchanged"
    ours = present is not None and slot.is_ours(present)
    receipt = receipts.of(edit.part).get(edit.place.key, {})
    changed = slot.put(slot.rescue(text, receipt.get("written")) if ours else text, wanted)
    if slot.get(changed) != wanted:
        raise ValueError("its layout is not understood")
    if (former_home := slot.home_in(present)) != slot.home_in(wanted) and ours and not dry_run:
        warn(
            f"{edit.client} now gets the memory in {home()}. What it stored before stays in "
            f"{former_home or '~/.aidex'}; `aidex backup` and `--restore` copy it."
        )
    if not dry_run:
        if not ours:
            emptied = slot.put(changed, present)
            receipt = {"former": present, "digest": _digest(emptied), "created": data is None}
            receipt["splice"] = _splice(emptied, text)
            receipts.folders += edit.place.missing_folders()
        written = {"written": wanted} if isinstance(slot, Block) else {}
        receipts.of(edit.part)[edit.place.key] = {**receipt, **written}
        receipts.save()
        edit.place.write(changed.encode(encoding, "surrogateescape"), data)
    return "updated" if ours else "added" if present is None else "replaced"


def _empty(edit: Edit, receipts: Receipts, dry_run: bool) -> str | None:
    data, text, encoding = edit.read()
    receipt = receipts.of(edit.part).get(edit.place.key, {})
    present, state = edit.slot.get(text), None
    if present is not None and edit.slot.is_ours(present):
        state = "removed" if receipt.get("former") is None else "restored"
        text = edit.slot.put(edit.slot.rescue(text, receipt.get("written")), receipt.get("former"))
        edit.slot.get(text)  # Nothing is written that cannot be read.
        if _digest(text) == receipt.get("digest"):
            start, end, original = receipt["splice"]
            text = text[:start] + original + text[end:]
        if not dry_run:
            gone = not text and receipt.get("created", True)
            edit.place.write(None if gone else text.encode(encoding, "surrogateescape"), data)
    if edit.place.key in receipts.of(edit.part) and not dry_run:
        receipts.drop(edit.part, edit.place.key)
    return state


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()


def _splice(text: str, original: str) -> tuple[int, int, str]:
    """The range of `text` to replace, and with what, to make it `original`."""
    start = _shared_start(text, original)
    tail = _shared_start(text[start:][::-1], original[start:][::-1])
    return start, len(text) - tail, original[start : len(original) - tail]


def _shared_start(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 - these are texts, not paths
