from collections.abc import Iterator

from aidex_cli.code import show as source
from aidex_cli.code.index import open_index
from aidex_cli.core.records import Record
from aidex_cli.graph import pins
from aidex_cli.shell.call import Call

from ._options import Targets


def show(call: Call, target: Targets, *, no_refresh: bool = False) -> Iterator[Record]:
    """Print the source of a symbol, with its decorators and doc comment.

    A line stands for the definition named on it, else the innermost one around it.
    Long source comes in consecutive pieces. Facts pinned to the code follow it.

    Args:
        target: What to print (Name, Class.method, PATH:Name, PATH:LINE, PATH:FROM-TO or PATH).
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex show OrderService.charge --format text
        aidex query OrderService --role def | aidex show -
    """
    index = open_index(call.project, refresh=not no_refresh)
    shown, symbols = set(), set()
    for argument in target:
        for piece in source.show(index, argument):
            if (place := (piece["path"], piece["line"], piece["end_line"])) not in shown:
                shown.add(place)
                symbols.add((piece["path"], piece.get("symbol")))
                yield piece
    yield from pins.about(index, symbols)
