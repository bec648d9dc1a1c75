"""A command's docstring, taken apart: a summary, more paragraphs, `Args:` and `Example:`."""

import re
from inspect import cleandoc
from textwrap import dedent
from typing import NamedTuple


class Doc(NamedTuple):
    summary: str
    details: list[str]
    parameters: dict[str, str]
    examples: list[str]


def doc_of(documented: object) -> Doc:
    prose, *rest = re.split(r"^(Args|Example):\n", cleandoc(documented.__doc__ or ""), flags=re.MULTILINE)
    sections = {title: dedent(body).strip() for title, body in zip(rest[::2], rest[1::2], strict=True)}
    summary, *details = (_one_line(paragraph) for paragraph in prose.strip().split("\n\n"))
    entries = re.findall(r"^(\w+): (.*(?:\n .*)*)", sections.get("Args", ""), flags=re.MULTILINE)
    parameters = {name.rstrip("_"): _one_line(text) for name, text in entries}
    return Doc(summary, details, parameters, sections.get("Example", "").splitlines())


def _one_line(text: str) -> str:
    return " ".join(text.split())
