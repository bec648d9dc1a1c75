"""Users' bytes as text."""

# Plain ASCII can be valid in these by accident, and nobody saves source or notes in them.
_ESCAPE_ENCODINGS = ("utf-7", "hz")


def encoding_of(data: bytes) -> str | None:
    """The name of the codec that reads `data`, or None if it is not text."""
    import chardet

    return chardet.detect(
        data,
        max_bytes=len(data) or 1,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=_ESCAPE_ENCODINGS,
    )["encoding"]


def decode(data: bytes, encoding: str) -> str:
    """Text in which every line ends in a line feed, so that line numbers are an editor's."""
    text = data.decode(encoding, "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def text_of(data: bytes) -> str | None:
    """`data` as text however it was saved, or None if it is not text."""
    encoding = encoding_of(data)
    return decode(data, encoding) if encoding else None
