"""Source and Markdown as plain data, from which the page builds elements. No HTML is ever made."""

from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

# Longer texts are shown plain.
MOST_COLOURED = 1 << 20
MOST_MARKDOWN = 100_000

# The page's class for a kind of token. A kind that is not here takes its parent's.
_CLASSES = {
    "Comment": "comment",
    "Comment.Preproc": "keyword",
    "Generic.Heading": "function",
    "Generic.Subheading": "function",
    "Keyword": "keyword",
    "Keyword.Type": "type",
    "Literal.Number": "number",
    "Literal.String": "string",
    "Name.Attribute": "function",
    "Name.Builtin": "type",
    "Name.Class": "type",
    "Name.Decorator": "function",
    "Name.Exception": "type",
    "Name.Function": "function",
    "Name.Tag": "function",
    "Operator.Word": "keyword",
}


def coloured(path: str, text: str) -> list[list[str]]:
    """For each line its runs, as class, text, class, text. Nothing if the language is unknown."""
    from pygments.lexers import get_lexer_for_filename
    from pygments.util import ClassNotFound

    if len(text) > MOST_COLOURED:
        return []
    try:
        lexer = get_lexer_for_filename(path, text[:2000])
    except ClassNotFound:
        return []
    lines: list[list[str]] = [[]]
    # Unprocessed, since Pygments would otherwise move the lines of a file that has a stray CR.
    for _, kind, value in lexer.get_tokens_unprocessed(text + "\n"):
        name = _class_of(kind)
        for at, piece in enumerate(value.split("\n")):
            if at:
                lines.append([])
            if lines[-1][-2:-1] == [name]:
                lines[-1][-1] += piece
            elif piece:
                lines[-1] += name, piece
    return lines[:-1]


@cache
def _class_of(kind: Any) -> str:
    return _CLASSES.get(".".join(kind)) or _class_of(kind.parent) if kind else ""


def markdown(text: str) -> list[Any]:
    """Nodes, each a string or [tag, attributes, *children]. HTML in the text stays text."""
    from markdown_it.tree import SyntaxTreeNode

    if len(text) > MOST_MARKDOWN:
        return [["pre", {}, text]]
    return [_node(each) for each in SyntaxTreeNode(_parser().parse(text)).children]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"maxNesting": 20}).disable("image")


def _node(node: "SyntaxTreeNode") -> Any:
    if node.type == "text":
        return node.content
    if node.type in ("fence", "code_block"):
        return ["pre", {}, node.content]
    if node.type == "code_inline":
        return ["code", {}, node.content]
    attributes = {name: value for name, value in node.attrs.items() if name in ("href", "start")}
    return [node.tag if node.tag and not node.hidden else "span", attributes, *map(_node, node.children)]
