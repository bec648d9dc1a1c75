import os
from collections.abc import Iterator, Sequence

from aidex_cli.code import show as source
from aidex_cli.code.index import Index, open_index
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.graph import pins
from aidex_cli.shell.call import Call

from ._options import Targets


def show(call: Call, target: Targets, *, no_refresh: bool = False) -> Iterator[Record]:
    """Read the source of a symbol, with its decorators and doc comment, instead of its whole file.

    A line stands for the definition named on it, else the innermost one around it.
    Long source comes in consecutive pieces. Facts pinned to the code follow it.

    Args:
        target: What to print (Name, Class.method, PATH:Name, PATH:LINE, PATH:FROM-TO or PATH).
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex show OrderService.charge --format text
        aidex query OrderService --role def | aidex show -
    """
    homes: dict[str, tuple[Project, list[str]]] = {}
    for argument in target:
        home = call.project
        if os.path.isabs(argument):
            from aidex_cli.code.projects.scope import home_of

            home = home_of(call.project, argument)
        homes.setdefault(home.root, (home, []))[1].append(argument)
    for home, arguments in homes.values():
        for record in _shown(open_index(home, refresh=not no_refresh), arguments):
            yield record if home is call.project else {**record, "project": home.root}


def _shown(index: Index, arguments: Sequence[str]) -> Iterator[Record]:
    shown, symbols = set(), set()
    for argument in arguments:
        for piece in source.show(index, argument):
            if (place := (piece["path"], piece["line"], piece["end_line"])) not in shown:
                shown.add(place)
                symbols.add((piece["path"], piece.get("symbol")))
                yield piece
    yield from pins.about(index, symbols)
