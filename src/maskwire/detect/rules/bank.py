"""Bank cards and IBANs."""

import re
from collections.abc import Iterable
from functools import cache

from stdnum import iban, luhn, numdb

from maskwire.detect.patterns import regex
from maskwire.detect.rule import LONG_NUMBER, NO_DIGIT_AFTER, Around, Range, Rule
from maskwire.detect.rules.numbers import (
    ALONE_BEFORE,
    ALONE_OR_BEFORE_WORD,
    digits_of,
    has_machine_label,
    in_hex_dump,
)

_ISSUED = regex(
    r"4\d{12}(?:\d{3}|\d{6})?"  # Visa
    r"|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}"  # Mastercard
    r"|3[47]\d{13}"  # American Express
    r"|3(?:0[0-59]|[689]\d)\d{11}(?:\d\d)?"  # Diners Club
    r"|35\d{14,17}|(?:2131|1800)\d{11}"  # JCB
    r"|6\d{15,18}|81\d{14}"  # Discover, UnionPay, RuPay
    r"|5[06-8]\d{14,17}|220[0-4]\d{12}|9792\d{12}"  # Maestro, Mir, Troy
)
_GAP = r"(?:[.-]| {1,2}| - )"
_CARD_START = regex(rf"{ALONE_BEFORE}[1-689]\d{{3}}", re.ASCII)
# Longest first: what follows a sixteen-digit card may be its expiry.
_GROUPINGS = [
    regex(rf"(?:{shape})(?!-[0-9a-f]{{4}})(?:(?=-)|{ALONE_OR_BEFORE_WORD})", re.ASCII)
    for shape in (
        r"\d{13,19}",
        rf"\d{{4}}({_GAP})\d{{4}}\1\d{{4}}\1\d{{4}}\1\d{{1,3}}",
        rf"\d{{4}}{_GAP}\d{{4}}{_GAP}\d{{4}}{_GAP}\d{{1,7}}",
        rf"\d{{4}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}|\d{{6}} \d{{10,13}}|\d{{8}}[ -]\d{{8}}",
    )
]
_FIGURES_AFTER = regex(r"(?:[ .-]{1,2}\d{4}(?!\d))*")


def _in_table_of_figures(text: str, start: int, end: int) -> bool:
    """Whether more groups of four stand in the row than a year, an expiry or further cards explain."""
    rows = (text[max(start - 100, 0) : start][::-1], text[end : end + 100])
    groups = [len(digits_of(_FIGURES_AFTER.match(row)[0])) // 4 for row in rows]  # type: ignore[index]
    return any(count > 1 and count % 4 for count in groups)


def _find_card(text: str, at: int) -> Iterable[Range]:
    for first in _CARD_START.finditer(text, max(at - 24, 0), at):
        start = first.start()
        for grouping in _GROUPINGS:
            match = grouping.match(text, start)
            if not match or not _ISSUED.fullmatch(digits := digits_of(match[0])) or not luhn.is_valid(digits):
                continue
            if match[0].isdigit():
                if has_machine_label(text, start) or text[start - 1 : start] in ("-", "_", "*", "."):
                    continue
            elif in_hex_dump(text, *match.span()) or _in_table_of_figures(text, *match.span()):
                continue
            return (match.span(),)
    return ()


_BETWEEN = r"[ ,;|/:-]{1,3}"
_EXPIRY = r"(?:(?i:exp[a-z]{0,7}|valid [a-z]{2,5}|bis|venc[a-z]{0,7})[.:]{0,2} ?)?[01]\d ?[/|] ?(?:20)?[2-4]\d"
_AFTER_CARD = rf"{_BETWEEN}{_EXPIRY}{_BETWEEN}"
_AMEX, _OTHER_CARD = r"3[47](?:[ -]?\d){13}", r"(?:2[2-7]|[3-6]\d)(?:[ -]?\d){14}"
_SECURITY_CODE = (
    rf"(?<![\w.])(?:(?P<amex>{_AMEX})|{_OTHER_CARD}){_AFTER_CARD}(?P<value>\d{{3}}(?(amex)\d?))(?!\w|[.,/:-]\d)"
)


@cache
def _iban_length(country: str) -> int:
    layout = numdb.get("iban").info(country)[0][1].get("bban", "")
    return 4 + sum(map(int, re.findall(r"\d+", layout))) if layout else 0


_IBAN_START = regex(r"(?:(?<![0-9A-Za-z])|(?<=IBAN))(?:[A-Za-z]{2}|[A-Z]{2} )\d\d", re.ASCII)
_MOSTLY_DIGITS = regex(r"[A-Z]{2}\d\d ?(?:[A-Z]{4} ?|[A-Z])?(?: ?\d){10,}")
_IBAN_LABEL = regex(r"(?i)iban\W{0,6}(?:(?:is|number|no|ist|est?|é|è|lautet)\W{1,4}){0,2}\Z")


def _find_iban(text: str, at: int) -> Iterable[Range]:
    for first in _IBAN_START.finditer(text, max(at - 20, 0), at):
        length = _iban_length(first[0][:2].upper())
        if not length:
            continue
        start = first.start()
        match = re.compile(rf"(?:(?:[ -]| ?\r?\n)?[0-9A-Za-z]){{{length}}}(?![0-9A-Za-z])").match(text, start)
        is_labelled = _IBAN_LABEL.search(text, max(start - 24, 0), start)  # then it is private even if mistyped
        is_wrapped_in_digits = match and match[0].rpartition("\n")[2].replace(" ", "").isdigit()
        is_vouched_for = is_labelled and match and ("\n" not in match[0] or is_wrapped_in_digits)
        is_mistyped = match and _MOSTLY_DIGITS.fullmatch(match[0])  # and as private as the right one
        if match and (is_vouched_for or is_mistyped or iban.is_valid("".join(match[0].split()), check_country=False)):
            return (match.span(),)
        if is_labelled:
            match = re.compile(r"[0-9A-Za-z]{12,34}|\w{4}(?: [0-9A-Z]{4}){2,7}(?: \d{1,10}){0,2}").match(text, start)
            return (match.span(),) if match else ()
    return ()


RULES = [
    Rule(
        "bank-card",
        "BANK_CARD",
        rf"(?:^|[^0-9A-Za-z.])(?:(?:[3-6]\d{{3}}|2[1-7]\d\d|1800|81\d\d|9792)(?:\d{{9,15}}{NO_DIGIT_AFTER}"
        rf"|{_GAP}\d{{4,6}}{_GAP}\d{{4}}|\d{{4}}[ -]\d{{8}})|6\d{{5}} \d{{10}})",
        _find_card,
        clue=LONG_NUMBER,
        summary="Issuer, length and Luhn check, in any usual grouping",
        matches=(
            "«4111111111111111»",
            "«5555 5555 5555 4444» 08/29",
            "«3782-822463-10005»",
            "刷«6200000000000005»吧",
            "in 2026 «4111 1111 1111 1111»",
        ),
        rejects=("4111111111111112", "0.4111111111111111", '"trace_id": 4111111111111111', "1767283709239"),
    ),
    Rule(
        "card-security-code",
        "SECRET",
        rf"\d{{3}}{_AFTER_CARD}\d{{3}}",
        Around(_SECURITY_CODE, back=64),
        clue=LONG_NUMBER,
        summary="The digits that follow a card, even a mistyped one, and its expiry",
        matches=("4111 1111 1111 1112 exp 04/27 «381»", "4111111111111112|04|2027|«381»"),
        rejects=("order 41111111 04/27 381", "4111111111111112 04/27 120.50"),
    ),
    Rule(
        "iban",
        "IBAN",
        r"(?:\b|IBAN)(?:[A-Z]{2}\d\d[ -]?[0-9A-Z]{4}[ -]?[0-9A-Z]{3}|[A-Z]{2} ?\d\d [A-Z] \d{5} \d"
        r"|[a-z]{2}\d\d[ -]?(?:[a-z]{4}|\d{4})[ -]?\d{4})",
        _find_iban,
        clue=LONG_NUMBER,
        summary="Country and length; with letters inside, also mod 97 or the word IBAN",
        matches=("to «DE89 3704 0044 0532 0130 00» NOW", "«gb82west12345698765432»", "«DE89370400440532013001»"),
        rejects=("DE8937040044053201300", "GB29NWBKA0B1C3D1E2F8G0", "AB12 3456 7890 1234"),
    ),
]
