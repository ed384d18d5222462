"""Numbers and dates that say little on their own, and are private beside a person's name or details."""

import re
from collections.abc import Iterator, Sequence

from maskwire.detect.judges.dates import date_pattern
from maskwire.detect.patterns import regex
from maskwire.detect.rules.numbers import DATE, digits_of, has_machine_label
from maskwire.detect.spans import Span

_BEGINS = r"(?<![\w/#+-])(?<![\d.][.,])(?<!\d:)(?<!\d\d )(?<!\b\d )(?<!\w\.)"
_ENDS = r"(?![\w%]|[.:/ -]\d|,\d\d?\b| ?[€$£])"
_TRUNK_FIRST = r"\(?0[1-9]\d{0,3}\)? ?(?:[ ./-]{0,3}\(?\d{2,8}+\)?){1,4}(?<!\))"
_IN_GROUPS = (
    r"(?:\(\d{2,3}\) ?|[1-9]\d{1,2}[ .-])\d{2,5}(?:[ .-]\d{2,4}){1,2}|[2-9]\d\d[ -]\d{6,7}|[6-9]\d{4} \d{5}"
    r"|3\d\d\.\d{7}|[2-9]\d\d/\d{3}-\d{4}"
)
_HONG_KONG = r"(?<=[^\x00-\x7f])[569]\d{3} \d{4}|(?<=[^\x00-\x7f] )[569]\d{3} \d{4}"
_CHINESE_ID = r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]"
_CARD = r"[3-6]\d{3}(?:[ -]\d{4}){3}(?:[ -]\d{3})?"
_SORT_CODE_AND_ACCOUNT = r"\d\d-\d\d-\d\d,? {1,3}\d{8}"
_RUN_OF_DIGITS = regex(r"[0-9(][0-9() ./-]{7}")
_NUMBER = regex(
    rf"(?={_RUN_OF_DIGITS.pattern}){_BEGINS}"
    rf"(?:(?P<ID_CARD>{_CHINESE_ID})|(?P<BANK_CARD>{_CARD})|(?P<BANK_ACCOUNT>{_SORT_CODE_AND_ACCOUNT})"
    rf"|(?P<PHONE>{_TRUNK_FIRST}|{_IN_GROUPS}|{_HONG_KONG})){_ENDS}",
    re.ASCII,
)
_THOUSANDS_OR_IP = regex(r"\d{1,3}(?:\.\d{1,3}){3}|\d{1,3}(?:\.\d{3})+|\d{1,2}(?: \d{3})+")
_IN_PROSE = regex(r"[^\W\d_]{2}[:,]? \Z|[\u0e00-\u0e7f]\Z")
_BARE_PHONE = regex(rf"(?: |: | \(| - )([2-9]\d{{8,9}}){_ENDS}", re.ASCII)
_MARKS = r"[ \t　,，、;|｜/（(]{0,3}"
_LEADS_TO_BIRTH = regex(
    rf"(?: ?(?:様|殿|さん))?(?:\n(?=[男女]))?{_MARKS}"
    rf"(?:(?:[男女]性?|\d{{0,3}}[MFW]\b|\d{{1,3}}[歳岁歲]){_MARKS}){{0,2}}"
    r"(?P<born>\* ?|[bn]\. )?"
)
# A date beside a name is more often that of a letter or a visit, unless it is this long ago.
_LONG_AGO = regex(r"19\d\d|200\d|201[0-5]|昭|平|S\d|H\d|民[國国]")


def numbers(text: str, start: int, end: int) -> Iterator[Span]:
    """Numbers that are written as a phone, a card or an id is somewhere, whatever their check digits say."""
    if not (first := _RUN_OF_DIGITS.search(text, start, end)):  # many times faster than the full pattern
        return
    for number in _NUMBER.finditer(text, first.start(), end):
        kind, digits = number.lastgroup or "", len(digits_of(number[0]))
        is_phone = 9 <= digits <= 12 or (
            digits == 8 and not text[max(number.start() - 2, 0) : number.start()].isascii()
        )
        is_other = (
            _THOUSANDS_OR_IP.fullmatch(number[0]) or DATE.match(number[0]) or has_machine_label(text, number.start())
        )
        if (kind != "PHONE" or is_phone) and not is_other:
            yield Span(*number.span(), kind, "number-beside-person")


def dialled_numbers(text: str, start: int, end: int) -> Iterator[Span]:
    """In a short message, little but a phone is written with a leading zero and in uneven groups."""
    for span in numbers(text, start, end):
        number, before = text[span.start : span.end], text[max(span.start - 2, 0) : span.start]
        groups = re.findall(r"\d+", number)
        is_grouped = len(groups) > 1 and len(groups[0]) > 1 and max(map(len, groups)) > 2
        is_in_prose = _IN_PROSE.search(text, max(span.start - 24, 0), span.start)
        if span.type == "PHONE" and groups[0][0] == "0" and is_in_prose and (is_grouped or not before.isascii()):
            yield span._replace(rule="phone-in-a-message")


def after_names(text: str, names: Sequence[Span]) -> Iterator[Span]:
    """`Ines Okafor (14.03.1984)` and `Ines Okafor 612345678`."""
    for name in names:
        if (phone := _BARE_PHONE.match(text, name.end)) and not has_machine_label(text, phone.start(1)):
            yield Span(*phone.span(1), "PHONE", "number-beside-person")
        lead = _LEADS_TO_BIRTH.match(text, name.end)
        if lead and not text[lead.end() : lead.end() + 1].islower():
            date = date_pattern().match(text, lead.end())
            is_aside = date and lead[0].endswith(("(", "（")) and text.startswith((")", "）"), date.end())
            if date and (lead["born"] or _LONG_AGO.search(date[0]) or (is_aside and "201" in date[0])):
                yield Span(*date.span(), "BIRTH_DATE", "date-beside-name")
