"""How long stored text may be, and how it is shortened for a list."""

from aidex_cli.core.errors import BadInput

# A title or key is read in lists. Longer text is a document, which belongs in a file.
LINE = 500
PAGE = 100_000

PREVIEW = 200


def within(text: str, name: str, limit: int = PAGE) -> str:
    if len(text) > limit:
        raise BadInput(f"The {name} has {len(text):,} characters, and the limit is {limit:,}. Shorten it.")
    return text


def filled(text: str, name: str, limit: int = PAGE) -> str:
    if not text.strip():
        raise BadInput(f"The {name} is empty. Give some text.")
    return within(text, name, limit)


def preview(text: str, length: int = PREVIEW) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
