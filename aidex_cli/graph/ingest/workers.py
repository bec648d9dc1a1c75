"""Reading in other processes while this one writes. As a module it is such a process."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from queue import Queue
from typing import IO, Any, TypeVar

from aidex_cli.core.errors import AidexError, explain
from aidex_cli.core.program import command_line

_Made = TypeVar("_Made")

_END = None


@contextmanager
def streamed(
    work: Callable[..., Iterator[_Made]], jobs: Sequence[Sequence[Any]], ahead: int
) -> Iterator[Iterator[_Made]]:
    """Start a process for each job's arguments. Gives all that `work` yields, at most `ahead` in advance."""
    results: Queue[Any] = Queue(ahead)
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    running = 0

    def arriving() -> Iterator[_Made]:
        nonlocal running
        while running:
            result = results.get()
            if result is _END:
                running -= 1
            elif isinstance(result, AidexError):
                raise result
            else:
                yield result

    with ExitStack() as started:
        processes = [
            started.enter_context(subprocess.Popen(command_line(module=__name__), **pipes)) for _ in jobs
        ]
        try:
            for process, arguments in zip(processes, jobs, strict=True):
                threading.Thread(
                    target=_relay, args=(process, (work, arguments), results), daemon=True
                ).start()
                running += 1
            yield arriving()
        finally:
            for process in processes:
                process.kill()
            while running:
                running -= results.get() is _END


def _relay(process: Any, job: object, results: "Queue[Any]") -> None:
    try:
        with process.stdin:
            pickle.dump(job, process.stdin)
        while (result := pickle.load(process.stdout)) is not _END:
            results.put(result)
    except (OSError, EOFError, pickle.UnpicklingError):
        results.put(AidexError("A reading process was ended. Run the command again to go on from there."))
    finally:
        results.put(_END)


def _serve(output: IO[bytes]) -> None:
    work, arguments = pickle.load(sys.stdin.buffer)
    try:
        for result in work(*arguments):
            pickle.dump(result, output)
            output.flush()
    except Exception as error:
        pickle.dump(explain(error), output)
    pickle.dump(_END, output)


if __name__ == "__main__":
    # Without its parent, or on Ctrl-C, it has nothing to add to what the parent says.
    with suppress(BrokenPipeError, EOFError, KeyboardInterrupt), open(1, "wb", closefd=False) as pipe:
        _serve(pipe)
