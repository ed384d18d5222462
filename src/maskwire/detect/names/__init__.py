"""People's names and street addresses."""

from collections.abc import Iterator

from maskwire.detect.names.addresses import find_addresses
from maskwire.detect.names.chinese_addresses import find_chinese_addresses
from maskwire.detect.names.chinese_people import HAN, find_chinese_names
from maskwire.detect.names.people import find_people
from maskwire.detect.names.words import Tagger, is_common
from maskwire.detect.rule import Range
from maskwire.detect.scanner import SOFT_BREAK, SOFT_TAB, soften
from maskwire.detect.spans import DISTINCTIVE_NAME, Span


def _blank(text: str, ranges: list[Range]) -> str:
    parts: list[str] = []
    position = 0
    for start, end in sorted(ranges):
        parts += text[position:start], "\n" * (end - max(start, position))
        position = max(end, position)
    return "".join(parts) + text[position:]


class NameRecogniser:
    """`tagger` is None when only addresses are wanted."""

    def __init__(self, tagger: Tagger | None, addresses: bool) -> None:
        self._tagger, self._addresses = tagger, addresses

    def __call__(self, text: str) -> Iterator[Span]:
        text = soften(text).replace(SOFT_BREAK, "\n").replace(SOFT_TAB, " ")
        chinese = not text.isascii() and HAN.search(text)
        places = [*find_addresses(text), *(find_chinese_addresses(text) if chinese else ())]
        if self._addresses:
            yield from (Span(start, end, "ADDRESS", "address") for start, end in places)
        if self._tagger:
            # Streets are named after people.
            text = _blank(text, places)
            for start, end in find_people(text, self._tagger):
                ordinary = any(len(part) > 2 and is_common(part, self._tagger) for part in text[start:end].split())
                yield Span(start, end, "PERSON", "name" if ordinary else DISTINCTIVE_NAME)
            if chinese:
                yield from (Span(start, end, "PERSON", "name-zh") for start, end in find_chinese_names(text))
