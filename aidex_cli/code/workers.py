"""Extraction in child processes: on every core, and out of reach of a parser that hangs or crashes."""

import os
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Queue
from typing import Any

from aidex_cli.code.deadlines import TIMED_OUT
from aidex_cli.code.extracted import Extracted
from aidex_cli.code.wire import receive, send
from aidex_cli.core.errors import AidexError
from aidex_cli.core.program import command_line, cores

# Files are handed out this many at a time, and a new worker is worth starting for this many.
_BATCH = 16
_FILES_PER_WORKER = 48
# One process stores what the workers extract, and cannot keep up with more.
_MOST_WORKERS = 8
# How many are started before it is known whether a new project needs them.
_PREPARED = 2

# A server keeps one worker between edits. It ends when its input closes, so it never outlives us.
_idle: deque["_Worker"] = deque()


class _Worker:
    def __init__(self) -> None:
        self.process: Any = subprocess.Popen(
            command_line(module="aidex_cli.code.extract"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=os.path.abspath(os.sep),
            process_group=0,  # Ctrl-C must not look like a crash on the file in hand.
        )
        self.ready = False

    def ask(self, files: Sequence[tuple[str, str]], seconds: float) -> None:
        with suppress(BrokenPipeError):  # `answer` finds out.
            send(self.process.stdin, (files, seconds))
        if not self.ready and not receive(self.process.stdout):
            self.stop()
            raise AidexError("The parser process did not start. Reinstall aidex.")
        self.ready = True

    def answer(self) -> Extracted | None:
        reply = receive(self.process.stdout)
        return reply and Extracted(*reply)

    def stop(self) -> None:
        self.process.kill()
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.stdout.close()
        self.process.wait()


def prepare(*, many: bool) -> None:
    """Start workers now, so that they load their libraries while the files to read are being found."""
    if not _idle:  # One that is warm does a small project before another could start.
        _idle.extend(_Worker() for _ in range(min(cores(), _PREPARED) if many else 1))


def extract_all(
    root: str, files: Sequence[tuple[str, str]], seconds: float
) -> Iterator[tuple[str, Extracted]]:
    """Extract each (path, language) under `root`, in no order, giving none more than `seconds`."""
    batches = deque(files[at : at + _BATCH] for at in range(0, len(files), _BATCH))
    count = min(cores(), _MOST_WORKERS, -(-len(files) // _FILES_PER_WORKER))
    while len(_idle) > max(count, 1) and (spare := _take(_idle)):
        spare.stop()
    # Bounded, so that memory stays flat when storing is the slower side.
    results: Queue[list[tuple[str, Extracted]] | Exception | None] = Queue(maxsize=4 * _MOST_WORKERS)

    def drive() -> None:
        try:
            for done in _work(root, batches, seconds):
                results.put(done)
        except Exception as error:
            results.put(error)
        finally:
            results.put(None)

    for _ in range(count):
        threading.Thread(target=drive, daemon=True).start()
    try:
        while count:
            done = results.get()
            if isinstance(done, Exception):
                raise done
            count -= done is None
            yield from done or ()
    finally:
        batches.clear()


def _work(
    root: str, batches: deque[Sequence[tuple[str, str]]], seconds: float
) -> Iterator[list[tuple[str, Extracted]]]:
    worker = _take(_idle)
    while batch := _take(batches):
        if worker is None or worker.process.poll() is not None:
            worker = _Worker()
        worker.ask([(os.path.join(root, path), language) for path, language in batch], seconds)
        done = []
        for at, (path, _) in enumerate(batch):
            if extracted := worker.answer():
                done.append((path, extracted))
                continue
            slow = worker.process.wait() == TIMED_OUT
            worker.stop()
            done.append((path, Extracted("parser timed out" if slow else "parser crashed")))
            if batch[at + 1 :]:
                batches.append(batch[at + 1 :])
            break
        yield done
    if worker and _idle:
        worker.stop()
    elif worker:
        _idle.append(worker)


def _take(queue: deque[Any]) -> Any:
    try:
        return queue.popleft()
    except IndexError:
        return None
