"""A pack as a diagram. Names stay text in both languages, whatever they hold."""

import re
from collections.abc import Iterator

from aidex_cli.graph.packs.format import Json
from aidex_cli.graph.packs.imports import label_as_written


def mermaid(pack: Json) -> str:
    def quoted(text: str) -> str:
        return '"' + re.sub(r"[^\w .,/-]", lambda match: f"#{ord(match[0])};", text) + '"'

    lines = [f"n{number}[{quoted(entity['name'])}]" for number, entity in enumerate(pack["entities"])]
    lines += [
        f"n{one} {'-.->' if inferred else '-->'}|{quoted(label)}| n{other}"
        for one, other, label, inferred in _edges(pack)
    ]
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def dot(pack: Json) -> str:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("&", "&amp;") + '"'

    lines = ["rankdir=LR", "node [shape=box, style=rounded]"]
    lines += [f"n{number} [label={quoted(entity['name'])}]" for number, entity in enumerate(pack["entities"])]
    lines += [
        f"n{one} -> n{other} [label={quoted(label)}{', style=dashed' * inferred}]"
        for one, other, label, inferred in _edges(pack)
    ]
    return "digraph knowledge {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _edges(pack: Json) -> Iterator[tuple[int, int, str, bool]]:
    numbers = {entity["name"]: number for number, entity in enumerate(pack["entities"])}
    for each in pack["relations"]:
        yield numbers[each["from"]], numbers[each["to"]], label_as_written(each), "inferred" in each
