"""Starting aidex's own code in another process."""

import os
import sys


def command_line(*arguments: str, module: str = "aidex_cli") -> list[str]:
    """A command that works with a bare PATH and from any folder.

    `-P` keeps the working directory off the import path, where a clone could shadow a module.
    """
    return [sys.executable, "-P", "-m", module, *arguments]


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
