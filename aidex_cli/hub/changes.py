"""Waiting, in the event loop, for something to be written."""

import asyncio
from contextlib import suppress


class Changes:
    def __init__(self) -> None:
        self._event = asyncio.Event()

    def announce(self) -> None:
        self._event.set()
        self._event.clear()

    async def before(self, deadline: float) -> bool:
        """Wait for the next change. False if the loop's clock reaches `deadline` first."""
        if asyncio.get_running_loop().time() < deadline:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    return await self._event.wait()
        return False
