"""Ends a provider call when the client leaves or when nothing moves."""

import asyncio
from types import TracebackType

from starlette.types import Receive

from maskwire.errors import ProviderTimeoutError
from maskwire.proxy.asgi import ClientLeftError

# Most of the cost of watching is the task, so a call that ends sooner than this never gets one.
GRACE_SECONDS = 0.05


class Watchdog:
    def __init__(self, receive: Receive, timeout: float) -> None:
        self._receive, self._timeout = receive, timeout
        self._loop = asyncio.get_running_loop()
        self.note_progress()
        self._verdict: Exception | None = None
        self._listener: asyncio.Future[None] | None = None

    def note_progress(self) -> None:
        """Far cheaper than a timer for each chunk."""
        self._last_progress = self._loop.time()

    def __enter__(self) -> "Watchdog":
        self._task = asyncio.current_task()
        self._timer = self._loop.call_later(GRACE_SECONDS, self._check)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._timer.cancel()
        if self._listener:
            self._listener.cancel()
        if self._verdict and self._task and kind is asyncio.CancelledError:
            self._task.uncancel()
            raise self._verdict from None

    def _check(self) -> None:
        self._listener = self._listener or self._loop.create_task(self._listen())
        left = self._last_progress + self._timeout - self._loop.time()
        if left > 0:
            self._timer = self._loop.call_later(max(left, GRACE_SECONDS), self._check)
        else:
            self._end(
                ProviderTimeoutError(f"the provider sent nothing for {self._timeout:g} s (MASKWIRE_TIMEOUT_SECONDS)")
            )

    async def _listen(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass
        self._end(ClientLeftError())

    def _end(self, verdict: Exception) -> None:
        if self._task and not self._verdict:
            self._verdict = verdict
            self._task.cancel()
