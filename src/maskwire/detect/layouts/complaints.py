"""An error message that quotes a value and then names its field."""

from collections.abc import Iterator

from maskwire.detect.layouts.slots import QUOTE, Mention, Page, Setting, Slot
from maskwire.detect.patterns import regex

_FOR_FIELD = r" for (?:key|column|field|property|parameter|attribute) "
_VALUE_AND_FIELD = regex(rf"(?P<quote>{QUOTE})(?P<value>[^\"'`\n]{{1,80}})(?P=quote){_FOR_FIELD}[\\\"'`\w.]{{0,60}}\Z")


def value_for_field(page: Page, mention: Mention) -> Iterator[Slot]:
    """`Duplicate entry 'x' for key 'users.phone'`."""
    if " for " in mention.lead and (found := _VALUE_AND_FIELD.search(mention.lead)):
        shift = mention.start - len(mention.lead)
        yield Slot(shift + found.start("value"), shift + found.end("value"), Setting.QUOTED)
