"""Everything that a running hub holds."""

import asyncio
import time
from collections.abc import Sequence

from aidex_cli.core.service import Running
from aidex_cli.hub.addresses import Network
from aidex_cli.hub.board import Board
from aidex_cli.hub.logs import Logs
from aidex_cli.hub.push import Subscribers


class Hub:
    def __init__(self, running: Running, logs: Logs, allowed: Sequence[Network]) -> None:
        self.running = running
        self.logs = logs
        self.allowed = allowed
        self.subscribers = Subscribers(running.port, allowed, self._say)
        self.board = Board(self.subscribers.push)
        self.started = time.time()
        self.stopping = asyncio.Event()
        self.demo: asyncio.Task[None] | None = None

    def _say(self, level: str, message: str) -> None:
        self.logs.add([{"level": level, "source": "loghub", "message": message}])
