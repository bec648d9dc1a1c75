from collections.abc import Iterator, Sequence
from typing import Annotated

from aidex_cli.code.calls import walks
from aidex_cli.code.globs import path_filter
from aidex_cli.code.index import open_index
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between

from ._options import Targets


def callers(
    call: Call,
    symbol: Targets,
    *,
    depth: Annotated[int, Between(1)] = 1,
    file: Sequence[str] = (),
    no_refresh: bool = False,
) -> Iterator[Record]:
    """List who calls a function, method or class, and where; certain calls come first.

    A call is resolved through scopes, imports, `self` and supertypes. One that matches by name alone has
    `"certain": false`. A bare name lists every call of that name.

    Args:
        symbol: What to ask about (Name, Class.method, PATH:Name or PATH:LINE).
        depth: Also list the callers of the callers, this many levels up.
        file: Only calls in these files or folders (globs; !glob excludes).
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex callers OrderService.charge --depth 2 --file '!tests' --format text
    """
    index = open_index(call.project, refresh=not no_refresh)
    return walks.callers(
        index, *symbol, depth=depth, needed=call.needed, wanted=path_filter(call.project, file)
    )
