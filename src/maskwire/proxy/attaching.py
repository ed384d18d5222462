"""The steps that a request's files add: reading them before it is planned, and masking them afterwards."""

import asyncio
from collections.abc import Sequence

import msgspec

from maskwire.attachments.content import UnreadableError
from maskwire.attachments.service import Attachments, File
from maskwire.conversation.plan import Change
from maskwire.dialects.attachments import Attachment, refusal
from maskwire.settings import Settings
from maskwire.stores.read_files import ReadFiles


class RequestFiles:
    def __init__(
        self, found: Sequence[Attachment], service: Attachments, settings: Settings, stored: ReadFiles
    ) -> None:
        self._stored = None if settings.restore == "never" else stored
        self._service, self._settings = service, settings
        self._files = {each: File(each.site.text, each.load, each.is_called_mail) for each in found}

    async def read(self) -> None:
        """One at a time, so that a request with many files leaves workers for the others."""
        for attachment, file in self._files.items():
            try:
                attachment.take(await self._service.read(file, self._stored.load if self._stored else None))
            except UnreadableError as cause:
                attachment.failure = str(cause)
            await asyncio.sleep(0)

    @property
    def logs(self) -> list[str]:
        """Where what was read may be stored."""
        read = (file for each, file in self._files.items() if each.document and not each.document.is_plain_text)
        return list(dict.fromkeys(self._stored.log_of(file.key) for file in read)) if self._stored else []

    async def store(self) -> None:
        """Only once a conversation has recorded the `logs`, so that forgetting it finds them."""
        for attachment, file in self._files.items():
            if self._stored and (document := attachment.document) and document.is_worth_storing:
                await self._stored.save(file.key, msgspec.msgpack.encode(document.parts))
                document.is_stored = True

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
