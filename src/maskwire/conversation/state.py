"""A conversation: the sum of the records in its log."""

from collections import deque
from threading import Lock

from maskwire.conversation.format1 import Format1Record, Format1State
from maskwire.conversation.links import Links
from maskwire.conversation.records import Caption, Record, ReplyRecord, RequestRecord, Sent, Tip, Wording
from maskwire.masking.table import Table
from maskwire.masking.watchlist import Known, Watchlist


class Conversation:
    def __init__(self, id: str) -> None:
        self.id = id
        self.table = Table()
        self._watchlist = Watchlist()
        # The records whose values it lacks. Many conversations end before it is needed.
        self._unwatched: deque[RequestRecord | ReplyRecord] = deque()
        self._watching = Lock()
        # What the watchlist holds beyond the table's values.
        self.known: list[Known] = []
        # How each section went, by its place.
        self.sent: dict[bytes, Sent] = {}
        self.wordings: dict[bytes, Wording] = {}
        self.hosts: set[str] = set()
        self.files: set[str] = set()
        self.invented: set[str] = set()
        self.links = Links(self.table)
        self.tip = Tip()
        self.tip_is_answered = False
        # None until a request has claimed the conversation.
        self.end_user: str | None = None
        self.caller = ""
        self.caption: Caption | None = None
        self.withheld_topics: list[str] = []
        # The guardian caught the assistant asking for a private detail, so masking cannot be switched off.
        self.is_locked = False
        self.format1: Format1State | None = None
        # How many records it has, and how many of them could change a plan.
        self.records = self.revision = 0

    @property
    def watchlist(self) -> Watchlist:
        with self._watching:  # large requests are planned on threads
            while self._unwatched:
                record = self._unwatched.popleft()
                if isinstance(record, RequestRecord):
                    self._watchlist.add_values(record.table.entries.values())
                self._watchlist.add(record.known)
        return self._watchlist

    def apply(self, record: Record | Format1Record) -> None:
        if isinstance(record, Format1Record):
            self.format1 = self.format1 or Format1State(self.table, self.links)
            record = self.format1.upgrade(record)
        if isinstance(record, ReplyRecord):
            self.table.reserved.update(record.reserved)
            self.invented.update(record.invented)
            self.tip_is_answered |= record.history == self.tip.history
        else:
            self._apply_request(record)
        self.known += record.known
        self._unwatched.append(record)
        self.wordings.update(record.wordings)
        self.links.add(record.links)
        self.records += 1

    def _apply_request(self, record: RequestRecord) -> None:
        self.revision += 1
        self.hosts.update(record.hosts)
        self.files.update(record.files)
        self.table.add(record.table)
        self.sent.update(record.sent)
        if record.tip:
            self.tip, self.tip_is_answered = record.tip, False
        if record.end_user is not None:
            self.end_user = record.end_user
        self.caller = record.caller or self.caller
        self.caption = self.caption or record.caption
        self.withheld_topics += record.withheld_topics
        self.is_locked |= record.is_locked
