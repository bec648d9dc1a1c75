"""Extraction in child processes: on every core, and out of reach of a parser that hangs or crashes."""

import marshal
import os
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Queue
from typing import IO, Any

from aidex_cli.code.extracted import Extracted
from aidex_cli.core.errors import AidexError
from aidex_cli.core.program import command_line

# Files are handed out this many at a time, and a new worker is worth starting for this many.
_BATCH = 16
_FILES_PER_WORKER = 48
# One process stores what the workers extract, and cannot keep up with more.
_MOST_WORKERS = 8

# The exit status of faulthandler's watchdog. A crash ends in a signal instead.
_TIMED_OUT = 1

# A server keeps one worker between edits. It ends when its input closes, so it never outlives us.
_idle: deque["_Worker"] = deque()


def send(pipe: IO[bytes], message: Any) -> None:
    data = marshal.dumps(message)
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """The next message, or None if the other end has gone."""
    size = int.from_bytes(pipe.read(4))
    data = pipe.read(size)
    return marshal.loads(data) if size and len(data) == size else None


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


def extract_all(
    root: str, files: Sequence[tuple[str, str]], seconds: float
) -> Iterator[tuple[str, Extracted]]:
    """Extract each (path, language) under `root`, in no order, giving none more than `seconds`."""
    batches = deque(files[at : at + _BATCH] for at in range(0, len(files), _BATCH))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, _MOST_WORKERS, -(-len(files) // _FILES_PER_WORKER))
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
            slow = worker.process.wait() == _TIMED_OUT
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
