"""Addresses that lead with a flat, a house or a block, as in South Asia and Singapore. They may name no street."""

import re
from collections.abc import Iterator

from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

_UNIT = r"(?:Flat|House|Plot|Door|Blk|Block|H\.? ?No)\.? ?(?:No\.? ?|#)?[A-Z]?-?\d[\w/-]*"
_WORD = r"(?:[A-Z0-9#][\w#/.'-]*|near|opp\.?|of|-)"
_PART = rf"{_WORD}(?: {_WORD}){{0,6}}"
_ADDRESS = regex(rf"\b{_UNIT}(?:,? {_PART})(?:,\s{_PART}){{1,7}}")
# Without one of these it may be a row of a table, or a place in a document.
_IS_A_PLACE = regex(r"[a-z][ -]+\d{3} ?\d{3}\b|\b(?:Street|Road|Sector)(?: (?:No\.? ?)?\d|,)|Nagar\b|Colony\b")
OPENS = r"(?:Flat|House|Plot|Blk) (?:No\.? ?)?[A-Z]?-?\d"
_MAY_OPEN = regex(r"(?:Flat|House|Plot|Door|Blk|Block|No)\b")


def find(text: str) -> Iterator[Range]:
    for found in _ADDRESS.finditer(text) if _MAY_OPEN.search(text) else ():
        address = re.split(r"(?<=[\w]{4})\. ", found[0])[0].rstrip(".")
        if _IS_A_PLACE.search(address):
            yield found.start(), found.start() + len(address)
