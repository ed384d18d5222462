"""A value some words after its label, as people write it."""

import re
from collections.abc import Iterator

from maskwire.detect.labels.kinds import Kind
from maskwire.detect.layouts.slots import Mention, Page, Setting, Slot

_LONGEST = 200
# A stop after a short word is more likely that of an abbreviation, such as `No.` or `geb.`.
_SENTENCE_ENDS = re.compile(r"[\r\n\x0b。！？]|[?;] |(?<=[^\W\d]{5})[.!] (?=[A-Z][a-z ])|\Z")
_CODE_FOLLOWS = re.compile(r"[(\[_]|[.][A-Za-z_]|\\*[\"'`][,)\]}]|[,)\]}] ?[\"'`\r\n]| ?=")


def rest_of_sentence(page: Page, mention: Mention) -> Iterator[Slot]:
    text, start = page.text, mention.end
    if not _CODE_FOLLOWS.match(text, start):
        ends = _SENTENCE_ENDS.search(text, start, start + _LONGEST)
        if ends and ends.start() > start:
            yield Slot(start, ends.start(), Setting.SPOKEN)


_LINES_AFTER = re.compile(r"[^\r\n\x0b]{0,100}(?:[\r\n\x0b]{1,4}[^\r\n\x0b]{0,80}){0,2}")
_SHAPED = (Kind.PASSWORD, Kind.SSN, Kind.PERSONAL_NUMBER, Kind.PHONE, Kind.BANK_CARD)


def nearby(page: Page, mention: Mention) -> Iterator[Slot]:
    """The last resort, in whatever syntax: the rest of the label's line, and the next two."""
    sure = (label for label in mention.labels if not label.is_weak or label.kind is Kind.PASSWORD)
    labels = tuple(label for label in sure if label.kind in _SHAPED)
    if mention.name == "secret" and page.text.startswith(("  ", "\t"), mention.end):  # it heads a column
        labels = mention.labels
    if labels and (lines := _LINES_AFTER.match(page.text, mention.end)):
        yield Slot(*lines.span(), Setting.NEARBY, labels)
