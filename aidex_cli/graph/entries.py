"""What `remember` and `relate` are given, checked whole before anything is written."""

import json
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from aidex_cli.core import durations
from aidex_cli.core.errors import BadInput
from aidex_cli.graph.fields import Fields
from aidex_cli.graph.model import CONFIDENCE, MAX_NAME, Entity, Fact, Relation

_CLAIM = ("state", "confidence", "evidence", "expires", "observed", "inferred")
_ENTITY = ("name", "type", "aliases", "facts", "observations", "about", *_CLAIM)
_FACT = ("text", "about", *_CLAIM)
_RELATION = ("from", "label", "to", "type", *_CLAIM)
_NOT_SPACE = re.compile(r"\S")

# Entities, facts and relations that are written in one transaction, for which other writers wait.
BATCH = 5000
# Pieces of code that a fact can be pinned to.
MAX_ABOUT = 100

_Claim = tuple[str, float | None, str, str, float | None, float | None]
_Item = TypeVar("_Item")


class Batch(NamedTuple):
    entities: list[Entity]
    # Each with the code that it is about.
    facts: list[tuple[Fact, list[str]]]
    relations: list[Relation]


class _Pile(Generic[_Item]):
    """Items in order. Full batches are kept compressed, at a tenth of their size as objects."""

    def __init__(self) -> None:
        self._full: list[bytes] = []
        self._last: list[_Item] = []

    def add(self, item: _Item) -> None:
        self._last.append(item)
        if len(self._last) == BATCH:
            import pickle

            self._full.append(zlib.compress(pickle.dumps(self._last), 1))
            self._last = []

    def __iter__(self) -> Iterator[list[_Item]]:
        for packed in self._full:
            import pickle

            yield pickle.loads(zlib.decompress(packed))
        yield self._last


class Entries:
    """`defaults` are fields that hold for each entry that does not give them itself."""

    def __init__(self, defaults: Mapping[str, object]) -> None:
        self.targets: set[str] = set()
        self.aliased: list[Entity] = []
        self._described = _Pile[Entity | tuple[Fact, list[str]]]()
        self._relations = _Pile[Relation]()
        self._defaults = {key: value for key, value in defaults.items() if value or value == 0}

    def batches(self) -> Iterator[Batch]:
        """Relations come after all entities, whose aliases they may use. A small input is one batch."""
        relations = iter(self._relations)
        for items in self._described:
            yield Batch(
                [each for each in items if isinstance(each, Entity)],
                [each for each in items if not isinstance(each, Entity)],
                next(relations) if len(items) < BATCH else [],
            )
        yield from (Batch([], [], each) for each in relations)

    def add_lines(self, text: str, origin: str) -> None:
        """A record may also run over several lines, as jq prints it, or be one of a list."""
        decoder, line, counted, end = json.JSONDecoder(), 1, 0, 0
        while found := _NOT_SPACE.search(text, end):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            place = f"Line {line} of {origin}"
            try:
                value, end = decoder.raw_decode(text, found.start())
            except RecursionError:
                raise BadInput(f"{place} is nested too deeply. Nothing was stored.") from None
            except ValueError:
                raise BadInput(
                    f"{place} is not valid JSON. Send one entity or relation a line. Nothing was stored."
                ) from None
            if not isinstance(value, list):
                self.add(value, place)
                continue
            for number, each in enumerate(value, 1):
                self.add(each, f"{place}, item {number}")

    def add(self, value: object, origin: str) -> None:
        fields = Fields(value, origin)
        is_relation = "name" not in fields and any(key in fields for key in ("from", "label", "to"))
        fields.only(_RELATION if is_relation else _ENTITY)
        fields.values = self._defaults | fields.values
        if is_relation:
            subject, label, object = (fields.required(key, MAX_NAME) for key in ("from", "label", "to"))
            self._relations.add(Relation(subject, label, object, *_claim(fields)))
        else:
            self._add_entity(fields)

    def _add_entity(self, fields: Fields) -> None:
        name = fields.required("name", MAX_NAME)
        aliases = [" ".join(alias.split()) for alias in fields.texts("aliases", MAX_NAME) if alias.strip()]
        entity = Entity(name, fields.text("type", MAX_NAME).strip().lower(), aliases)
        self._described.add(entity)
        self.aliased += [entity] * bool(aliases)
        claim, about = _claim(fields), self._about(fields)
        for key in ("facts", "observations"):
            for at, each in enumerate(fields.array(key)):
                if not isinstance(each, dict):
                    self._described.add((Fact(name, _fact(fields, f"{key}[{at}]", each), *claim), about))
                    continue
                own = fields.inner(f"{key}[{at}]", each)
                own.only(_FACT)
                own.values = fields.values | each
                fact = Fact(name, _fact(own, "text", each.get("text")), *_claim(own))
                self._described.add((fact, self._about(own)))

    def _about(self, fields: Fields) -> list[str]:
        targets = _one_or_more(fields, "about")
        if len(targets) > MAX_ABOUT:
            fields.refuse("about", f"names more than {MAX_ABOUT} pieces of code. Name their folder")
        self.targets.update(targets)
        return targets


def _fact(fields: Fields, key: str, value: object) -> str:
    return fields.checked(key, value).strip() or fields.refuse(key, "is empty")


def _claim(fields: Fields) -> _Claim:
    state = fields.text("state").strip().lower() or "asserted"
    if fields.flag("inferred") and state == "asserted":
        state = "candidate"
    if state not in CONFIDENCE:
        fields.refuse("state", f"must be one of {', '.join(CONFIDENCE)}")
    evidence = fields.checked("evidence", "\n".join(_one_or_more(fields, "evidence")))
    times = _moment(fields, "observed", durations.past), _moment(fields, "expires", durations.future)
    confidence = fields.number("confidence")
    if "confidence" in fields and not 0 < confidence <= 1:  # In a pack, 0 stands for the state's default.
        fields.refuse("confidence", "must be above 0 and at most 1")
    return state, confidence, evidence, "", *times


def _one_or_more(fields: Fields, key: str) -> list[str]:
    texts = [fields.text(key)] if isinstance(fields.values.get(key), str) else fields.texts(key)
    return [text.strip() for text in texts if text.strip()]


def _moment(fields: Fields, key: str, read: Callable[[str], float]) -> float | None:
    value: Any = fields.values.get(key)
    try:
        return read(str(value)) if value else None
    except BadInput as error:
        fields.refuse(key, f"is wrong: {str(error).rstrip('.')}")
