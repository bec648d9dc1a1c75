from collections.abc import Iterator
from typing import Annotated

from aidex_cli.code.calls import walks
from aidex_cli.code.index import open_index
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between

from ._options import Targets


def callees(
    call: Call, symbol: Targets, *, depth: Annotated[int, Between(1)] = 1, no_refresh: bool = False
) -> Iterator[Record]:
    """List the definitions that a function calls; certain ones come first.

    A call that cannot be resolved lists each definition of that name, with `"certain": false`.

    Args:
        symbol: What to ask about (Name, Class.method, PATH:Name or PATH:LINE).
        depth: Also list what those call, this many levels down.
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex callees OrderService.charge --depth 2 --format text
    """
    index = open_index(call.project, refresh=not no_refresh)
    return walks.callees(index, *symbol, depth=depth)
