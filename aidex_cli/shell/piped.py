"""`-` in place of an argument: bare lines, or the records of another aidex command."""

import json
import os
from collections.abc import Iterable, Iterator

from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Piped, Prose
from aidex_cli.shell.signatures import Parameter


def expand(call: Call, parameters: Iterable[Parameter], given: dict[str, object]) -> bool:
    """Replace each `-` in `given`. False if a list came out empty, which leaves nothing to do."""
    for parameter in parameters:
        value = given.get(parameter.name)
        items = list(value) if isinstance(value, list | tuple) else [value]
        if "-" not in items:
            continue
        if piped := parameter.marker(Piped):
            read = list(dict.fromkeys(_values(call, piped)))
        elif parameter.marker(Prose) and call.surface == "shell":
            read = [call.stdin_text().rstrip("\n")]
        else:
            continue
        at = items.index("-")
        items[at : at + 1] = read
        given[parameter.name] = items
        if not items:
            return False
    return True


def _values(call: Call, piped: Piped) -> Iterator[str]:
    for number, line in enumerate(call.stdin_text().split("\n"), 1):
        line = line.strip()
        if line.startswith('{"'):
            record = _record(line, number)
            if "more" not in record:
                yield _fill(piped, _located(call, record), number)
        elif len(line) > 1 and line[0] == line[-1] == '"':
            yield _unquote(line)
        elif line:
            yield line


def _record(line: str, number: int) -> Record:
    try:
        record: Record = json.loads(line)
    except (ValueError, RecursionError):
        raise BadInput(
            f"Line {number} of standard input is not valid JSON. Send one record a line."
        ) from None
    return record


def _located(call: Call, record: Record) -> Record:
    """A record's path starts at its project's root, even when a file of that name is nearer."""
    if not isinstance(record.get("path"), str):
        return record
    path = os.path.join(str(record.get("project") or call.project.root), record["path"])
    return {**record, "path": path} if os.path.lexists(path) else record


def _fill(piped: Piped, record: Record, number: int) -> str:
    if piped.unless in record:
        raise BadInput(f"Line {number} of standard input is a record of another kind. Filter it out first.")
    for template in piped.templates:
        try:
            return template.format_map(record)
        except KeyError:
            continue
    wanted = " or ".join(piped.templates).replace("{", "").replace("}", "")
    raise BadInput(f"Line {number} of standard input has no {wanted}. Pipe records that do, or bare lines.")


def _unquote(line: str) -> str:
    """git prints an unusual path in quotes, with C escapes for its bytes."""
    try:
        return line[1:-1].encode().decode("unicode_escape").encode("latin-1").decode()
    except UnicodeError:
        return line
