"""The endpoints that show what was sent."""

from collections.abc import Awaitable, Callable
from typing import Annotated

import msgspec
from fastapi import Query, Response

from maskwire.admin.activity import RECENT, Activity
from maskwire.admin.bodies import Reply
from maskwire.admin.request_view import view_of, view_without_body
from maskwire.dialects.codec import dumps
from maskwire.errors import RefusedError
from maskwire.proxy.work import Work


class RequestRoutes:
    def __init__(self, activity: Activity, work: Work) -> None:
        self._activity, self._work = activity, work
        # Asks the other workers, if there are any.
        self.view_elsewhere: Callable[[str], Awaitable[bytes]] | None = None

    async def requests(self, limit: Annotated[int, Query(ge=1, le=RECENT)] = 100) -> Reply:
        """Recent receipts, the latest first. One whose `status` is 0 still waits for the provider."""
        return {"requests": [msgspec.structs.asdict(receipt) for receipt in self._activity.receipts()[:limit]]}

    async def request(self, request: str) -> Response:
        """A request as the provider got it, the rule behind each placeholder, and which tool got which."""
        view = await self.view_here(request) or (self.view_elsewhere and await self.view_elsewhere(request))
        if not view:
            receipt = next((receipt for receipt in self._activity.receipts() if receipt.id == request), None)
            if not receipt:
                raise RefusedError("no such request: a proxy knows only its own latest ones", 404)
            view = dumps(view_without_body(receipt))
        return Response(view, media_type="application/json", headers={"cache-control": "no-store"})

    async def view_here(self, request: str) -> bytes:
        snapshot = self._activity.inspector.get(request)
        return await self._work.finish(True, lambda: dumps(view_of(snapshot))) if snapshot else b""
