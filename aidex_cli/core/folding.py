"""Finding a text in SQLite columns, in any case and in any script."""

from collections.abc import Sequence
from typing import Any

import apsw

# SQLite refuses a LIKE pattern of 50,000 bytes.
_LONGEST_PATTERN = 10_000


def holds(db: apsw.Connection, columns: Sequence[str], text: str) -> tuple[str, list[str]]:
    """A condition that one of the columns holds `text`, and its values.

    LIKE is many times faster than calling Python, but folds only ASCII.
    """
    if not db.execute("SELECT 1 FROM pragma_function_list WHERE name = 'casefold'").fetchall():
        db.create_scalar_function("casefold", _casefold, 1, deterministic=True)
    text = text.casefold()
    tests = {"octet_length({0}) > length({0}) AND instr(casefold({0}), ?)": text}
    if len(text) > _LONGEST_PATTERN:
        tests = {"instr(casefold({0}), ?)": text}
    elif text.isascii():
        plain = text.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
        tests = {"{0} LIKE ? ESCAPE '\\'": f"%{plain}%", **tests}
    condition = " OR ".join(test.format(column) for column in columns for test in tests)
    return f"({condition})", [*tests.values()] * len(columns)


def _casefold(*values: Any) -> Any:
    return values[0] and values[0].casefold()
