"""What detectors return, and the one place that settles overlaps."""

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """A finding, in code points. `rule` names what found it."""

    start: int
    end: int
    type: str
    rule: str = "custom"


Recogniser = Callable[[str], Iterable[Span]]

DEFAULT_TYPES = ("EMAIL", "PHONE", "ID_CARD", "SSN", "BANK_CARD", "IBAN", "SECRET", "IP")
OPTIONAL_TYPES = ("PRIVATE_IP", "URL", "PERSON", "ADDRESS")
DISTINCTIVE_NAME = "distinctive-name"  # the rule of a name whose parts give the person away on their own
WITHHELD = "WITHHELD:"  # begins the type of a disclosure that the guardian found
CHECKSUMMED = {"ID_CARD": 4, "IBAN": 3, "BANK_CARD": 2, "SSN": 1}


def _claim(span: Span) -> tuple[bool, bool, int, int]:
    return (
        span.type.startswith(WITHHELD),
        span.type in CHECKSUMMED,
        span.end - span.start,
        CHECKSUMMED.get(span.type, 0),
    )


def merge(spans: Iterable[Span]) -> list[Span]:
    """Cover the union of overlapping spans. A checksummed type names it, or else the longest finding."""
    merged: list[Span] = []
    end = -1
    for span in sorted(spans):
        if span.start >= end:
            merged.append(span)
            end, strongest = span.end, span
        else:
            end, strongest = max(end, span.end), max(strongest, span, key=_claim)
            merged[-1] = Span(merged[-1].start, end, strongest.type, strongest.rule)
    return merged


def type_name(setting: str) -> str:
    """`bank-card` as placeholders spell it."""
    return setting.strip().upper().replace("-", "_")
