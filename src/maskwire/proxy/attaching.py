"""The two steps that a request's files add: reading them before it is planned, and masking them afterwards."""

import asyncio
from collections.abc import Sequence

from maskwire.attachments.content import UnreadableError
from maskwire.attachments.service import Attachments, File
from maskwire.conversation.plan import Change
from maskwire.dialects.attachments import Attachment, refusal
from maskwire.settings import Settings


class RequestFiles:
    def __init__(self, found: Sequence[Attachment], service: Attachments, settings: Settings) -> None:
        self._service, self._settings = service, settings
        self._files = {
            each: File(each.site.text.encode(errors="replace"), each.load, each.is_called_mail) for each in found
        }

    async def read(self) -> None:
        """One at a time, so that a request with many files leaves workers for the others."""
        for attachment, file in self._files.items():
            try:
                attachment.take(await self._service.read(file))
            except UnreadableError as cause:
                attachment.failure = str(cause)
            await asyncio.sleep(0)

    async def mask(self, changes: Sequence[Change]) -> None:
        edits = dict(changes)
        for attachment, file in self._files.items():
            try:
                if document := attachment.document:
                    attachment.copy = await self._service.masked(file, document, edits.get(attachment, ()))
            except UnreadableError as cause:
                attachment.failure = str(cause)
            if not attachment.copy and self._settings.attachments == "refuse":
                raise refusal(attachment.failure)
