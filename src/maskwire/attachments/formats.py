"""Choosing a file's reader by its content. Mail is read here too, since it holds files of any kind."""

import email
import email.policy
from email.message import EmailMessage
from functools import partial
from typing import cast

from maskwire.attachments import images
from maskwire.attachments.collector import Collector
from maskwire.attachments.content import Part, UnreadableError
from maskwire.attachments.limits import MOST_NESTED_MAILS
from maskwire.attachments.pictures import check_engine, read_picture
from maskwire.attachments.text import NOT_READABLE, is_mail, text_in
from maskwire.detect import files

_MAIL_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read_file(data: bytes, is_called_mail: bool) -> list[Part]:
    kind, collector = files.type_of_file(data), Collector()
    if kind.startswith("image/"):
        check_engine()
        return [read_picture(images.decode(data), kind)]
    _collect(data, collector, is_called_mail, 0)
    return collector.parts or [Part("[The file is empty.]")]


def _collect(data: bytes, collector: Collector, is_called_mail: bool, depth: int) -> None:
    kind = files.type_of_file(data)
    if kind.startswith("image/"):
        collector.add_picture(partial(images.decode, data))
    elif kind == files.PDF:
        from maskwire.attachments.pdf import read_pdf

        read_pdf(data, collector)
    elif kind == files.ZIP:
        from maskwire.attachments.office import read_office

        read_office(data, collector)
    elif kind == files.OLD_OFFICE:
        raise UnreadableError("it is a locked Office file, or one in a format from before 2007")
    elif kind:
        raise UnreadableError(NOT_READABLE)
    elif is_called_mail or is_mail(data):
        _read_mail(email.message_from_bytes(data, policy=email.policy.default), collector, depth)
    else:
        collector.add_text(text_in(data))


def _read_mail(mail: EmailMessage, collector: Collector, depth: int) -> None:
    if depth > MOST_NESTED_MAILS:
        raise UnreadableError(f"it holds mails more than {MOST_NESTED_MAILS} deep")
    collector.add_text("\n".join(f"{name}: {mail[name]}" for name in _MAIL_HEADERS if name in mail))
    _read_mail_part(mail, collector, depth)


def _read_mail_part(part: EmailMessage, collector: Collector, depth: int) -> None:
    kind = part.get_content_type()
    if name := part.get_filename():
        collector.add_text(f"[Attached: {name}]")
    if kind == "message/rfc822":
        _read_mail(part.get_content(), collector, depth + 1)
    elif part.is_multipart():
        inner = cast(list[EmailMessage], part.get_payload())
        for each in inner[:1] if kind == "multipart/alternative" else inner:
            _read_mail_part(each, collector, depth)
    elif kind == "text/html":
        from bs4 import BeautifulSoup

        collector.add_text(BeautifulSoup(part.get_content(), "html.parser").get_text(" "))
    elif kind.startswith("text/") and part.get_content_charset():
        collector.add_text(part.get_content())
    else:
        try:
            _collect(cast(bytes, part.get_payload(decode=True)), collector, False, depth + 1)
        except UnreadableError as cause:
            collector.withhold("A file in this mail", cause)
