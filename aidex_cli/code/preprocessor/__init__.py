"""Hides from a grammar what only a preprocessor could read, and captures the names in it.

Nothing is expanded and no header is read, so a file's result depends on that file alone.
"""

from aidex_cli.code.preprocessor.directives import hide_conditions, hide_directives
from aidex_cli.code.preprocessor.draft import Draft, Span
from aidex_cli.code.preprocessor.idioms import rewrite_idioms
from aidex_cli.code.preprocessor.macros import hide_macros


def preprocess(source: bytes, level: str) -> tuple[bytes, dict[str, list[Span]]]:
    """The text to parse, at the same offsets, and the captures of what was taken out of it."""
    if not level or (level == "conditions" and b"#if" not in source):
        return source, {}
    draft = Draft(source)
    if level == "macros":
        hide_directives(draft)
    hide_conditions(draft, semicolons=level == "macros")
    if level == "macros":
        rewrite_idioms(draft)
        hide_macros(draft)
    return bytes(draft.parsed), draft.captures
