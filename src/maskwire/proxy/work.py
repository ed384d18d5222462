"""Heavy work goes to a thread, so that other clients' streams keep flowing."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from maskwire.errors import RefusedError

T = TypeVar("T")
MOST_WAITING = 32


class Work:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(2, "mask")
        self._waiting = 0

    async def begin(self, is_heavy: bool, work: Callable[[], T]) -> T:
        """For a request that has not left yet, and may still be refused."""
        if not is_heavy:
            return work()
        if self._waiting >= MOST_WAITING:
            raise RefusedError("too many requests are waiting to be scanned; nothing was sent", 503)
        self._waiting += 1
        try:
            return await self.finish(True, work)
        finally:
            self._waiting -= 1

    async def finish(self, is_heavy: bool, work: Callable[[], T]) -> T:
        """For a reply. The provider has been paid for it, so it waits however long the queue is."""
        return await asyncio.get_running_loop().run_in_executor(self._threads, work) if is_heavy else work()
