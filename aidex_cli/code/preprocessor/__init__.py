"""Hides from a grammar what it cannot read, such as directives and macros, and captures the names in it.

Nothing is expanded and no header is read, so a file's result depends on that file alone.
"""

import re

from aidex_cli.code.languages import Language
from aidex_cli.code.preprocessor.directives import hide_conditions, hide_directives
from aidex_cli.code.preprocessor.draft import Draft, Span
from aidex_cli.code.preprocessor.idioms import rewrite_idioms
from aidex_cli.code.preprocessor.macros import hide_macros


def preprocess(source: bytes, language: Language) -> tuple[bytes, dict[str, list[Span]]]:
    """The text to parse, at the same offsets, and the captures of what was taken out of it."""
    if language.preprocessor == "macros":
        draft = Draft(source)
        hide_directives(draft)
        hide_conditions(draft, semicolons=True)
        rewrite_idioms(draft)
        hide_macros(draft)
    elif language.preprocessor == "conditions" and b"#if" in source:
        draft = Draft(source)
        hide_conditions(draft, semicolons=False)
    elif language.attached and re.search(language.attached.encode(), source):
        draft = Draft(source)
        for match in re.finditer(language.attached.encode(), bytes(draft.code)):
            draft.hide(*match.span(1))
            draft.capture("attached", *match.span(1))
    else:
        return source, {}
    return bytes(draft.parsed), draft.captures
