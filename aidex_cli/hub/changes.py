"""Waiting, in the event loop, for something to be written."""

import asyncio
from contextlib import suppress


class Changes:
    def __init__(self) -> None:
        self._event = asyncio.Event()
        self._closed = False

    def announce(self) -> None:
        self._event.set()
        self._event.clear()

    def close(self) -> None:
        self._closed = True
        self.announce()

    async def before(self, deadline: float) -> bool:
        """Wait for the next change. False if the loop's clock reaches `deadline`, or the hub stops, first."""
        if not self._closed and asyncio.get_running_loop().time() < deadline:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    return await self._event.wait()
        return False
