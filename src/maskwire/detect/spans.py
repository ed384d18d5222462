"""What detectors return, and the one place that settles overlaps."""

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """A finding, in code points. `rule` names what found it."""

    start: int
    end: int
    type: str
    rule: str = "custom"


class NearMiss(NamedTuple):
    """What stood under a label and was not masked, with the judge's reason."""

    start: int
    end: int
    type: str
    rule: str
    reason: str


Recogniser = Callable[[str], Iterable[Span]]

DEFAULT_ENTITIES = (
    *("EMAIL", "PHONE", "ID_CARD", "SSN", "BANK_CARD", "IBAN", "SECRET", "IP"),
    *("PRIVATE_NAME", "ADDRESS", "BIRTH_DATE", "BANK_ACCOUNT"),
)
OPTIONAL_ENTITIES = ("PRIVATE_IP", "URL", "PERSON", "USERNAME", "PLATE", "LOCATION", "DEVICE", "CRYPTO_WALLET")
WITHHELD = "WITHHELD:"  # begins the type of a disclosure that the guardian found
# Begins the name of a rule from a project's file. It must not be able to give a secret another type.
FROM_PROJECT = "project's "
# The rule of a finding whose type is only a classifier's guess.
GUESS = "personal-detail"
CHECKSUMMED = {"ID_CARD": 4, "IBAN": 3, "BANK_CARD": 2, "SSN": 1}


class _Strength(NamedTuple):
    """Which of two findings names their union, field by field."""

    is_withheld: bool
    is_trusted: bool
    is_checksummed: bool
    length: int
    checksum_rank: int
    is_by_shape: bool


def _strength(span: Span) -> _Strength:
    kind = span.type
    return _Strength(
        kind.startswith(WITHHELD),
        not span.rule.startswith(FROM_PROJECT),
        kind in CHECKSUMMED,
        span.end - span.start,
        CHECKSUMMED.get(kind, 0),
        " " not in span.rule,
    )


def spans_at(places: Iterable[tuple[int, int]], kind: str, rule: str) -> list[Span]:
    """A named tuple's own constructor is written in Python, and takes three times as long."""
    return [tuple.__new__(Span, (start, end, kind, rule)) for start, end in places]


def merge(spans: Iterable[Span]) -> list[Span]:
    """Cover the union of overlapping spans. A checksummed type names it, or else the longest finding."""
    merged: list[Span] = []
    end = -1
    for span in sorted(spans):
        if span.start >= end:
            merged.append(span)
            end, strongest = span.end, span
        else:
            end, strongest = max(end, span.end), max(strongest, span, key=_strength)
            merged[-1] = Span(merged[-1].start, end, strongest.type, strongest.rule)
    return merged


def type_of_entity(entity: str) -> str:
    return "PERSON" if entity == "PRIVATE_NAME" else entity


def type_name(setting: str) -> str:
    """`bank-card` as placeholders spell it."""
    return setting.strip().upper().replace("-", "_")
