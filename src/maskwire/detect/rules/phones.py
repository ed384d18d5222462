"""Phone numbers: those whose form gives them away: international, and national by region."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from phonenumbers import COUNTRY_CODE_TO_REGION_CODE, PhoneMetadata

from maskwire.detect.patterns import regex
from maskwire.detect.rule import LONG_NUMBER, NO_DIGIT_AFTER, NO_DIGIT_BEFORE, Around, Range, Rule
from maskwire.detect.rules.numbers import (
    ALONE_AFTER,
    ALONE_BEFORE,
    ALONE_OR_BEFORE_WORD,
    DATE,
    PHONE_EXTENSION,
    PHONE_GROUPS,
    among_numbers,
    digits_of,
    has_machine_label,
    is_file_size,
)


class _Plan(NamedTuple):
    """A calling code's numbering plan. Matching it directly is ten times faster than `phonenumbers.parse`."""

    valid: re.Pattern[str]
    lengths: frozenset[int]


@cache
def _plan(code: str) -> _Plan:
    regions = COUNTRY_CODE_TO_REGION_CODE[int(code)]
    found = (PhoneMetadata.metadata_for_region_or_calling_code(int(code), region) for region in regions)
    descriptions = [metadata.general_desc for metadata in found if metadata and metadata.general_desc]
    pattern = "|".join(f"(?:{description.national_number_pattern})" for description in descriptions)
    return _Plan(re.compile(pattern), frozenset(n for each in descriptions for n in each.possible_length))


_CALLING_CODES = frozenset(map(str, COUNTRY_CODE_TO_REGION_CODE))
_INTERNATIONAL = regex(rf"(?:\+ ?|00 ?)({PHONE_GROUPS})({PHONE_EXTENSION})")
_LAST_GROUP = regex(r"[^0-9]+[0-9]+\Z")
_DECIMAL = regex(r"[0-9]+\.[0-9]+")


def _international_end(number: str) -> int:
    """How much of `number` is a phone: the longest valid run of its groups, or else one of a possible length."""
    digits = digits_of(number)
    code = digits[:1] if digits[0] in "17" else digits[:2] if digits[:2] in _CALLING_CODES else digits[:3]
    if code not in _CALLING_CODES:
        return 0
    plan, possible = _plan(code), 0
    while len(digits) >= 7:
        national = digits[len(code) :]
        if plan.valid.fullmatch(national) or (national[0] == "0" and plan.valid.fullmatch(national[1:])):
            return max(len(number), possible)
        if not possible and len(national.lstrip("0")) in plan.lengths and not number.isdigit():
            possible = len(number)
        last = _LAST_GROUP.search(number)
        if not last:
            break
        number = number[: last.start()]
        digits = digits_of(number)
    return possible


def _find_international(text: str, at: int) -> Iterable[Range]:
    start = text.rfind("+", 0, at)
    match = _INTERNATIONAL.match(text, start)
    previous = text[start - 1 : start]
    if not match or (previous.isascii() and previous.isalnum() and text[start + 1 : match.end()].isdigit()):
        return ()
    number = match[1]
    if ("." in number and _DECIMAL.match(number) and number.count(".") == 1) or previous.isdigit():
        return ()
    if (text[start + 1] == " " and (number.isdigit() or number.count("(") > number.count(")"))) or (
        number[4] in "-/." and DATE.match(number)
    ):
        return ()
    if text[start + 1] == " " and previous in ("", "\n") and number.partition(" ")[0].lstrip("(")[3:] != "":
        return ()  # an added line in a diff
    length = _international_end(number)
    if not length:
        return ()
    end = match.end() if length == len(number) else match.start(1) + length
    if text[end : end + 1].isalpha() and text[end].isascii() and number.isdigit():
        return ()  # the start of a hash
    return ((start - (previous == "(" and number.count(")") > number.count("(")), end),)


def _dialled_abroad(match: re.Match[str]) -> bool:
    number = match[1]
    sizes = set(map(len, re.split(r"\D+", match[0])))
    grouped = len(digits_of(number)) >= 10 and max(sizes) >= 3 and sizes != {4}
    return grouped and not among_numbers(match.string, *match.span()) and _international_end(number) == len(number)


class _National(NamedTuple):
    region: str
    code: str
    shape: str
    example: str
    trunk: str = "0"


# Only groupings that are telling without a label. Shapes double as triggers, so they have no look-around.
_NATIONAL = [
    _National(
        "us", "1", r"(?:1[ .-]?)?\([2-9]\d\d\) ?\d{3}[ .-]?\d{4}|(?:1[.-])?[2-9]\d\d(?:-\d{3}-|\.\d{3}\.)\d{4}",
        "(415) 555-0132", "1",
    ),
    _National("cn", "86", r"0[1-9]\d{1,2}[ -][1-9]\d{2,3} ?\d{4}|\(0\d{2,3}\) ?[1-9]\d{2,3} ?\d{4}", "0571-87654321"),
    _National("gb", "44", r"0[127]\d{3} \d{3} ?\d{3}|02\d \d{4} \d{4}|01\d\d \d{3} \d{4}", "020 7946 0958"),
    _National("fr", "33", r"0[1-79](?: \d\d \d\d \d\d \d\d|\.\d\d\.\d\d\.\d\d\.\d\d)", "06 39 98 12 34"),
    _National("de", "49", r"01[5-7]\d{1,2}[ /-]\d{7,8}|0[2-9]\d{1,2}(?: | ?/ ?)[1-9]\d{6,7}", "0171 3920045"),
    _National("nl", "31", r"06[ -][1-5]\d{7}", "06-12345678"),
    _National("jp", "81", r"0[789]0-\d{4}-\d{4}|0[36]-[1-9]\d{3}-\d{4}", "090-1234-5678"),
    _National("kr", "82", r"010-\d{4}-\d{4}", "010-2345-6789"),
    _National("au", "61", r"04\d\d \d{3} \d{3}|\(0[2378]\) ?\d{4} \d{4}", "0491 570 156"),
    _National("br", "55", r"\([1-9]\d\) ?9?\d{4}-\d{4}", "(11) 96123-4567"),
    _National("ru", "7", r"8 ?\([3489]\d\d\) ?\d{3}-\d\d-\d\d", "8 (912) 345-67-89", "8"),
]  # fmt: skip


def _national_rule(form: _National) -> Rule:
    def check(match: re.Match[str]) -> bool:
        national = digits_of(match[1]).removeprefix(form.trunk)
        if has_machine_label(match.string, match.start()) or not _plan(form.code).valid.fullmatch(national):
            return False
        return " " not in match[1] or "(" in match[1] or not among_numbers(match.string, *match.span())

    return Rule(
        f"phone-{form.region}",
        "PHONE",
        rf"{NO_DIGIT_BEFORE}(?:{form.shape}){NO_DIGIT_AFTER}",
        Around(rf"{ALONE_BEFORE}({form.shape}){PHONE_EXTENSION}{ALONE_AFTER}", check, back=22, ahead=16),
        region=form.region,
        clue=LONG_NUMBER,
        summary="National form",
        matches=(f"It is «{form.example}».",),
        rejects=(f"build {form.example}", f"{form.example}123456", "da ff 50 4b 03 04 14 00 00"),
    )


def _is_chinese_mobile(match: re.Match[str]) -> bool:
    text, start = match.string, match.start()
    if has_machine_label(text, start):
        return False
    # In a path, an expression or a row of figures, eleven digits are far more often something else.
    before, after = text[max(start - 3, 0) : start].rstrip(" "), text[match.end() : match.end() + 8]
    in_code = before.endswith(("/", "*", "-", "%", "<", "_")) and before.isascii()
    return (
        not in_code
        and not re.match(r" ?(?:[*%]|bytes|字节|[nm]s\b|B\b)", after)
        and not is_file_size(text, start, match.end())
    )


def _is_phone_before_label(match: re.Match[str]) -> bool:
    digits = digits_of(match["value"])
    return 7 <= len(digits) <= 15 and len(set(digits)) > 1 and not DATE.match(match["value"])


_KINDS = r"office|fax|mobile|cell|home|work|phone"

RULES = [
    Rule(
        "phone-international",
        "PHONE",
        r"\+ ?\(?[1-9](?:[ ()./-]{0,3}\d){6}",
        _find_international,
        clue=LONG_NUMBER,
        summary="Every country, after `+`",
        matches=(
            "«+44 20 7946 0958» 2 times",
            "tel:«+14155550132»",
            "«+46 (0)8 123 456 78», «(+33) 6 39 98 12 34»",
            "«+1-415-555-0132x204»",
        ),
        rejects=("10:15:32 +0100 2026", "lat +40.7127753", "n = base+14155550132", "+1764547200000", "+2026-11-04 10"),
    ),
    Rule(
        "phone-exit-code",
        "PHONE",
        rf"{NO_DIGIT_BEFORE}00[1-9]\d{{0,2}}[ -](?:[ ()-]{{0,2}}\d){{7}}",
        Around(rf"{ALONE_BEFORE}00({PHONE_GROUPS}){PHONE_EXTENSION}{ALONE_AFTER}", _dialled_abroad, back=24),
        clue=LONG_NUMBER,
        summary="Every country, after `00`",
        matches=("«0044 20 7946 0958»", "«001-415-555-0132»"),
        rejects=("0044 20 79 46 09 58 00 12", "0010 0000 0000"),
    ),
    Rule(
        "phone-cn-mobile",
        "PHONE",
        rf"{NO_DIGIT_BEFORE}(?:86[ -]?)?1[3-9]\d[ -]?\d{{4}}[ -]?\d{{4}}{NO_DIGIT_AFTER}",
        Around(
            rf"(?:{ALONE_BEFORE}|(?<=[vwVW][xX]))(?:86[ -]?)?1[3-9]\d[ -]?\d{{4}}[ -]?\d{{4}}{ALONE_OR_BEFORE_WORD}",
            _is_chinese_mobile,
            18,
            4,
        ),
        region="cn",
        clue=LONG_NUMBER,
        summary="Mobiles",
        matches=("打«13912345678»找他", "«139 1234 5678»", "a,«18612345678»,b"),
        rejects=('"size": 17179869184', "17179869184 bytes", "0.13912345678", "runs/13912345678/job"),
    ),
    *map(_national_rule, _NATIONAL),
    Rule(
        "phone-whatsapp",
        "PHONE",
        r"wa\.me/\d|\d:\d+@s\.whatsapp",
        Around(r"(?:wa\.me/|(?<!\d)(?=\d+:\d+@s\.whatsapp))(?P<value>\d{8,15})(?::\d+@s\.whatsapp)?"),
        summary="WhatsApp's links and device ids",
        matches=("https://wa.me/«447700900123»?text=hi",),
        rejects=("wa.me/1",),
    ),
    Rule(
        "phone-label-after",
        "PHONE",
        rf"(?i)\d\d[ -]\(?(?:{_KINDS})\b",
        Around(
            rf"(?i){ALONE_BEFORE}(?P<value>{PHONE_GROUPS})[ -]\(?(?:{_KINDS})\b(?! [a-z])",
            _is_phone_before_label,
        ),
        clue=LONG_NUMBER,
        summary="Any country, before a word such as office or mobile",
        matches=("«612 345 678» (mobile)", "«(02) 123-456»-Fax"),
        rejects=("1200000 mobile users", "2026-11-04 office"),
    ),
]
