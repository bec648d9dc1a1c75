"""The `.axon-graph.json` format: its keys, its digest, and reading a file of it."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from hashlib import sha256
from typing import Any, BinaryIO

import orjson

from aidex_cli.core.errors import BadInput
from aidex_cli.core.report import warn
from aidex_cli.core.text import text_of
from aidex_cli.graph.fields import Fields
from aidex_cli.graph.model import MAX_NAME

FORMAT = "axon.knowledge.bundle"
VERSION = 1
SUFFIX = ".axon-graph.json"
MAX_BYTES = 64 << 20
# Entities, aliases, facts and relations. An import is one transaction, for which other writers wait.
MAX_ITEMS = 500_000

Json = dict[str, Any]

# These stay when they are empty. Every other key is then left out.
_MANDATORY = {"name", "type", "observations", "text", "from", "to", "label", "entities", "relations"}
# The start of the year 3000, in milliseconds.
_LATEST = 32_503_680_000_000
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?:\.|$)", re.IGNORECASE)


def compact(values: Mapping[str, object]) -> Json:
    return {key: value for key, value in values.items() if value or key in _MANDATORY}


def number(value: float) -> Decimal:
    """A number of a pack. The digest depends on how it is printed."""
    return Decimal(repr(value)).normalize()


def _printed(value: Decimal) -> orjson.Fragment:
    """As Go does: the shortest digits, with an exponent only far from 1."""
    return orjson.Fragment(format(value, "f" if -7 < value.adjusted() < 21 else "e"))


def digest_of(entities: list[Json] | None, relations: list[Json] | None) -> str:
    data = orjson.dumps({"entities": entities, "relations": relations}, _printed)
    for character in "<>&\u2028\u2029":
        data = data.replace(character.encode(), rb"\u%04x" % ord(character))
    return sha256(data).hexdigest()[:16]


def text(pack: Json) -> str:
    return orjson.dumps(pack, _printed, orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def file_name(title: str) -> str:
    """A name that every system accepts."""
    name = re.sub(r'[:<>|"?*\\]', "_", re.sub(r"[/\x00-\x1f\x7f]", "-", title)).strip(". ")
    name = name.encode()[:200].decode(errors="ignore")
    return ("_" * bool(_DEVICE.match(name)) + name or "knowledge") + SUFFIX


def read(file: BinaryIO, origin: str) -> Fields:
    """A pack of a version that can be read. `entities_of` and `relations_of` check the rest."""
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise BadInput(f"{origin} is over {MAX_BYTES >> 20} MiB. Export it as several smaller namespaces.")
    content = text_of(data)
    if content is None:
        raise BadInput(f"{origin} is not text. Give an {SUFFIX} file.")
    try:
        pack = Fields(json.loads(content), origin)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(content.rstrip()) or error.msg.startswith("Unterminated")
        raise BadInput(
            f"{origin} is {'cut short' if cut else 'not valid JSON'} at line {error.lineno}, "
            f"column {error.colno}. Get a whole copy of the pack. Nothing was stored."
        ) from None
    except (ValueError, RecursionError):
        raise BadInput(
            f"{origin} holds a number or a nesting too large for a pack. Nothing was stored."
        ) from None
    if pack.text("format") != FORMAT:
        pack.refuse("format", f"must be {FORMAT!r}, so this is not a knowledge pack")
    if pack.integer("version") > VERSION:
        pack.refuse("version", f"is {pack.integer('version')}, newer than this aidex reads. Upgrade aidex")
    _moment(pack, "exportedAt")
    pack.texts("notes")
    stats = pack.inner("stats", pack.values["stats"] if "stats" in pack else {})
    for key in ("entities", "relations", "observations"):
        stats.integer(key)
    for redaction in pack.objects("redactions"):
        redaction.integer("count")
    if is_too_full(pack):
        pack.refuse(
            "", f"holds over {MAX_ITEMS:,} entities, aliases, facts and relations. Export it in parts"
        )
    return pack


def is_too_full(pack: Fields) -> bool:
    count = len(pack.array("entities")) + len(pack.array("relations"))
    for entity in pack.objects("entities") if count <= MAX_ITEMS else ():
        facts = max(len(entity.array(key)) for key in ("observations", "assertions"))
        count += facts + len(entity.array("aliases"))
    return count > MAX_ITEMS


def warn_if_too_large(pack: Json, content: str) -> None:
    if len(content.encode()) > MAX_BYTES or is_too_full(Fields(pack, "The pack")):
        warn("The pack is too large to import. Move some entities to another namespace, and export each.")


def entities_of(pack: Fields) -> list[Json] | None:
    """With the keys, the order and the omissions that the digest is taken over."""
    return [_entity(each) for each in pack.objects("entities")] if "entities" in pack else None


def relations_of(pack: Fields) -> list[Json] | None:
    return [_relation(each) for each in pack.objects("relations")] if "relations" in pack else None


def _entity(entity: Fields) -> Json:
    entity.required("name", MAX_NAME)
    numbers = entity.array("embedding")
    if not all(type(each) in (int, float) and abs(each) < 1e39 for each in numbers):
        entity.refuse("embedding", "must be a list of numbers")
    return compact(
        {
            "name": entity.text("name"),
            "type": entity.text("type", MAX_NAME),
            "observations": entity.texts("observations") if "observations" in entity else None,
            "aliases": entity.texts("aliases", MAX_NAME),
            "obsSources": entity.texts("obsSources"),
            "assertions": [_assertion(each) for each in entity.objects("assertions")],
            "embedding": [number(each) for each in numbers],
        }
    )


def _assertion(assertion: Fields) -> Json:
    return compact(
        {
            "text": assertion.text("text"),
            "state": assertion.text("state"),
            "confidence": number(assertion.number("confidence")),
            "sources": assertion.texts("sources"),
            "observedAt": _moment(assertion, "observedAt"),
            "validUntil": _moment(assertion, "validUntil"),
        }
    )


def _relation(relation: Fields) -> Json:
    for key in ("from", "to"):
        relation.required(key, MAX_NAME)
    return compact(
        {
            **{key: relation.text(key, MAX_NAME) for key in ("from", "to", "label")},
            "inferred": relation.flag("inferred"),
            "confidence": number(relation.number("confidence")),
            "state": relation.text("state"),
            "sources": relation.texts("sources"),
            "evidence": relation.texts("evidence"),
        }
    )


def _moment(fields: Fields, key: str) -> int:
    value = fields.integer(key)
    return value if 0 <= value < _LATEST else fields.refuse(key, "must be milliseconds since 1970")
