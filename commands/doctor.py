from collections.abc import Iterable

from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call


def doctor(call: Call) -> Iterable[Record]:
    """Check the stores, the model, clients, hooks, cron and agents' instructions, and name each fix.

    A finding's status is ok, warning or error. Any error makes the exit status 2. Nothing is repaired.

    Example:
        aidex doctor --format text
    """
    from aidex_cli.integrate.doctor import examine

    return examine(call.project)
