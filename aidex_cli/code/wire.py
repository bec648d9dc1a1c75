"""Messages between the indexer and its workers."""

import marshal
from typing import IO, Any


def send(pipe: IO[bytes], message: Any) -> None:
    data = marshal.dumps(message)
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """The next message, or None if the other end has gone."""
    size = int.from_bytes(pipe.read(4))
    data = pipe.read(size)
    return marshal.loads(data) if size and len(data) == size else None
