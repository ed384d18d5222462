"""Mail and mailboxes: the main headers, the body, and the files that are attached."""

import email
import email.policy
import re
from collections.abc import Callable
from email.message import EmailMessage
from typing import cast

from bs4 import BeautifulSoup, UnicodeDammit

from maskwire.attachments.collector import Collector
from maskwire.attachments.content import UnreadableError

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_NEXT_IN_MAILBOX = re.compile(rb"(?m)^From \S+ .*\d{4}\r?\n")
_BLOCKS = "p div br tr li table blockquote pre dt dd hr h1 h2 h3 h4 h5 h6".split()


class MailReader:
    def __init__(self, collector: Collector, read_attached: Callable[[bytes], None]) -> None:
        self._collector, self._read_attached = collector, read_attached

    def read(self, data: bytes) -> None:
        for one in filter(None, _NEXT_IN_MAILBOX.split(data)) if data.startswith(b"From ") else [data]:
            self._mail(email.message_from_bytes(one, policy=email.policy.default))

    def _mail(self, mail: EmailMessage) -> None:
        self._collector.add_text("\n".join(f"{name}: {mail[name]}" for name in _HEADERS if name in mail))
        self._part(mail)

    def _part(self, part: EmailMessage) -> None:
        kind = part.get_content_type()
        if name := part.get_filename():
            self._collector.add_text(f"[Attached: {name}]")
        if kind == "message/rfc822":
            self._mail(part.get_content())
        elif part.is_multipart():
            inner = cast(list[EmailMessage], part.get_payload())
            # Of several forms of one body, the last is the richest.
            for each in inner[-1:] if kind == "multipart/alternative" else inner:
                self._part(each)
        elif kind == "text/html":
            self._collector.add_text(_shown(_text_of(part)))
        elif kind.startswith("text/") and not name:
            self._collector.add_text(_text_of(part))
        else:
            try:
                self._read_attached(cast(bytes, part.get_payload(decode=True)))
            except UnreadableError as cause:
                self._collector.withhold("A file in this mail", cause)


def _text_of(part: EmailMessage) -> str:
    declared = [part.get_content_charset() or "utf-8"]
    return UnicodeDammit(cast(bytes, part.get_payload(decode=True)), declared, is_html=True).unicode_markup or ""


def _shown(html: str) -> str:
    """As a browser lays it out: inline tags divide nothing, and a table keeps its rows and cells."""
    page = BeautifulSoup(re.sub(r"\s+", " ", html), "html.parser")
    for block in page.find_all(_BLOCKS):
        block.append("\n")
    for cell in page.find_all(["td", "th"]):
        if not cell.find("table"):  # one that holds a table is there for the layout
            cell.string = " ".join(cell.get_text().split()) + "\t"
    return "\n".join(line.strip(" ").rstrip("\t") for line in page.get_text().split("\n") if line.strip())
