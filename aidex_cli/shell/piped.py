"""`-` in place of an argument: bare lines, or the records of another aidex command."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from aidex_cli.core import nesting
from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Piped, Prose
from aidex_cli.shell.signatures import Parameter

MAX_LINES = 1_000_000
MAX_LINE_CHARACTERS = 1_000_000

_GIT_QUOTED = r'(?![A-Za-z]:\\)(?:[^\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*+'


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
            read = [call.stdin_text().rstrip()]
        else:
            continue
        at = items.index("-")
        items[at : at + 1] = read
        given[parameter.name] = items
        if not items:
            return False
    return True


def _values(call: Call, piped: Piped) -> Iterator[str]:
    for number, line in _lines(call.stdin_text()):
        if re.match(r'\{\s*"', line):
            record = _record(line, number)
            if "more" not in record:
                yield _fill(piped, _located(call, record), number)
        elif number == 1 and re.match(r'[\[{]$|\[\s*\{\s*"', line):
            raise BadInput("Standard input is one JSON document. Send a record a line, as `jq -c` prints.")
        elif len(line) > 1 and line[0] == line[-1] == '"':
            yield _unquote(line)
        elif line:
            yield line


def _lines(text: str) -> Iterator[tuple[int, str]]:
    if text.count("\n", 0, -1) >= MAX_LINES:
        raise BadInput(f"Standard input has over {MAX_LINES:,} lines. Send fewer at a time.")
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise BadInput(
                f"Line {number} of standard input is over {MAX_LINE_CHARACTERS:,} characters. "
                "Send one value or record a line."
            )
        yield number, line.strip()


def _record(line: str, number: int) -> Record:
    try:
        record: Record = nesting.loads(line)
    except nesting.TooDeep as error:
        raise BadInput(f"Line {number} of standard input is refused: {error}. Send flat records.") from None
    except ValueError:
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
    """git prints an unusual path in quotes, with C escapes for its bytes. Windows only adds the quotes."""
    text = line[1:-1]
    if re.fullmatch(_GIT_QUOTED, text):
        with suppress(UnicodeError):
            return text.encode().decode("unicode_escape").encode("latin-1").decode()
    return text
