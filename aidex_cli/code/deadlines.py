"""Ending this process on time, whatever a parser is doing."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import faulthandler

    # The exit status of a process that ran out of time.
    TIMED_OUT = 1

    @contextmanager
    def deadline(seconds: float) -> Iterator[None]:
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()

else:
    TIMED_OUT = -signal.SIGPROF

    @contextmanager
    def deadline(seconds: float) -> Iterator[None]:
        """Counts processor time, so that a busy machine gives the same index as an idle one."""
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
