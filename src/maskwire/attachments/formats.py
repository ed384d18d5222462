"""Choosing a file's reader by its content."""

from collections.abc import Callable
from functools import partial

from maskwire.attachments import images
from maskwire.attachments.collector import Collector
from maskwire.attachments.content import Part, UnreadableError
from maskwire.attachments.limits import MOST_NESTED_MAILS
from maskwire.attachments.mail import MailReader
from maskwire.attachments.pictures import check_engine, read_picture
from maskwire.attachments.text import NOT_READABLE, is_mail, text_in
from maskwire.detect import files


def read_file(data: bytes, is_called_mail: bool, report: Callable[[str], None] = lambda _: None) -> list[Part]:
    kind, collector = files.type_of_file(data), Collector(report)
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
        if depth > MOST_NESTED_MAILS:
            raise UnreadableError(f"it holds mails more than {MOST_NESTED_MAILS} deep")
        MailReader(collector, lambda attached: _collect(attached, collector, False, depth + 1)).read(data)
    else:
        collector.add_text(text_in(data))
