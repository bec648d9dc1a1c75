from collections.abc import Iterator
from typing import Annotated

from aidex_cli.code.calls import impact as reach
from aidex_cli.code.index import open_index
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between

from ._options import Targets


def impact(
    call: Call,
    target: Targets = (),
    *,
    depth: Annotated[int | None, Between(1)] = None,
    tests: bool = False,
    no_refresh: bool = False,
) -> Iterator[Record]:
    """List the symbols and test files that a symbol, a path or the uncommitted change can affect.

    Calls, references and subtypes are followed. What is reached for certain comes first, nearest first.

    Args:
        target: What changes (symbols, files or folders; default: what differs from HEAD).
        depth: How many steps to follow (default 3); with --tests, all that are certain.
        tests: Only the test files (which tests to run).
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex impact OrderService.charge
        aidex impact --tests --fields path --format text | xargs pytest
    """
    index = open_index(call.project, refresh=not no_refresh)
    return (
        each
        for each in reach.impact(index, target, depth, call.needed, tests=tests)
        if not tests or each["type"] == "test"
    )
