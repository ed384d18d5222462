"""Judges of phones, personal numbers, accounts, cards and short codes."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from maskwire.detect.judges.verdicts import NO_VALUE, Case, Verdict
from maskwire.detect.labels.triggers import any_of
from maskwire.detect.labels.vocabulary import phrases, word_set, words_of
from maskwire.detect.layouts.slots import Setting
from maskwire.detect.number_words import NUMBER_WORD, UNSPACED_DIGIT
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range
from maskwire.detect.rules.numbers import DATE, PHONE_EXTENSION, PHONE_GROUPS, digits_of, has_machine_label

_ENDS = r"(?![0-9A-Za-z%]|[:,.][0-9]|_[0-9A-Z]|(?:(?<= \d\d)|(?<= \d))[時时点])"
# A dataframe writes a column of numbers that has gaps as decimals.
_PHONE = regex(rf"\d{{7,15}}(?=\.0\b)|(?:\+ ?)?{PHONE_GROUPS}{PHONE_EXTENSION}{_ENDS}")
# Groups of capitals and digits. A group of letters alone may come first, last or between two others.
_WITH_DIGIT = r"[A-Z]{0,10}\d[0-9A-Z]{0,24}"
_JOIN = r"(?:[ ./+~ー-]| [-/] )"
_LETTERS_FIRST = r"(?:(?!(?:NO|NR|ID|IS)\b)[A-Z]{1,6}[ /-]){0,2}"
_NEXT_LABEL = r" [A-Z]{2,3}[- ]?\d{1,2}: "  # such as `ICD-10:`
_CODE_NUMBER = regex(
    rf"(?<![0-9A-Za-z]){_LETTERS_FIRST}{_WITH_DIGIT}"
    rf"(?:(?!{_NEXT_LABEL}){_JOIN}(?:[A-Z]{{1,3}}{_JOIN})?{_WITH_DIGIT}){{0,7}}"
    rf"(?: [A-Z](?![\w.:])|-[A-Z]{{1,2}}\b|-?x|-k|\([0-9A]\))?{_ENDS}"
    rf"|(?<![0-9A-Za-z])[a-z]{{1,6}}\d{{5,12}}[a-z0-9]{{0,6}}\b"
    rf"|\d{{6,12}}[a-z]\b"
    r"|(?<![0-9A-Za-z])[a-z]{6}\d\d[a-z]\d\d[a-z]\d{3}[a-z]\b"
)
PLAIN_PHONE = regex(r"(?!(\d)\1*\Z)\d{9,12}")
_CARD = regex(rf"(?:\d{{12,19}}|\d{{4}}(?:[ .-]\d{{4,6}}){{2,3}}(?:[ -]\d{{3}}(?!/))?){_ENDS}")
_SHORT_CODE = regex(
    rf"(?<![\w.])[#*]?[A-Z]{{0,2}}(?:\d\d?-)?\d[0-9A-Z]{{2,9}}(?:[ -]\d{{3,5}}(?!/)){{0,3}}#?{_ENDS}"
    rf"|(?<=[^\x00-\u2e7f])\d{{3,8}}#?{_ENDS}|(?<!\d )\b\d(?: \d){{3,7}}{_ENDS}"
    rf"|(?<![\w.-])\d\d?(?:-\d\d?){{2,3}}(?!-){_ENDS}"  # a dial's combination
)
_STARTS_VALUE = regex(r"第? ?[+(#*]?[A-Za-z]{0,9}(?:[ /-][A-Z]{1,6})?[ /-]?\(?\d")
_NOT_A_PHONE = regex(
    r"\d+\.\d+|\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?|\d{1,2}(?:\.\d{1,2}){2}"  # a decimal, a network or a version
    r"|1[5-9]\d{11}|20\d\d[01]\d[0-3]\d-\d+|(?:19|20)\d\d.\d{4}"  # a time, or a span of years
)
_COUNTED = regex(
    r" ?(?:(?:times|users|people|bytes|ms|items|records|rows|calls|messages|units|digits|char\w*|bits?|EUR|USD|GBP"
    r"|euros?)\b"
    r"|[元円台部次件位€$£年秒分]|字节|バイト)"
)
_NEXT_NUMBER = regex(r" ?(?:\(\w+\) ?)?(?:[,;、/|]|,? (?:or|and|oder|und|ou|et|o|y|e)|或者?) ?(?=\+?\(?[0-9])")
_HOLDS_A_VALUE = regex(
    r"(?:(?i:value|text|\]|\b[A-Z]\d)\"?(?:: ?|=)\"?|\w>|\d\) \"|\\tab |[&|] |\n\w{1,12}> |[a-z]_)\Z"
)
_CLASS_OF_LICENCE = regex(r"\b(?i:tipo|type?) [A-D]\b")
_FOUR_DIGITS = regex(r"(?<![\w.])\d{4}(?![\w-]|\.\d)")
_ONLY_THE_END = regex(r"(?i)last[ _-]?(?:4|four)|(?:end(?:s|ing)(?: in| with)?:? |[x*]{2}[ -]?)\Z")
_IN_A_KEY = regex(r"(?::[a-z_]+)+:\Z")
_CURRENCY = ("$", "€", "£", "¥", "￥", "$ ", "€ ")
_MOST_WORDS_BETWEEN, _MOST_IF_DOUBTFUL = 8, 5
_MAY_STAND_BETWEEN = frozenset(
    {"at", "id", "name", "message", "msg", "file", "ref", "issued", "changed", "reset", "help", "re"}
)


def _first_number(case: Case, shape: re.Pattern[str]) -> re.Match[str] | str:
    """The value in the slot, or the reason why none of this shape belongs to the label."""
    text, slot = case.text, case.slot
    end = max(slot.end, slot.limit)
    if slot.setting is Setting.NEARBY:
        return _long_number_nearby(case, shape)
    if slot.setting not in (Setting.SPOKEN, Setting.ANSWER):
        found = shape.search(text, slot.start, end) if _STARTS_VALUE.match(text, slot.start, end) else None
        return found if found and not any(map(str.isdigit, text[slot.start : found.start()])) else NO_VALUE
    found = shape.search(text, slot.start, end)
    if not found:
        return NO_VALUE
    return (_why_unrelated(case, text[slot.start : found.start()]) if slot.setting is Setting.SPOKEN else "") or found


def _long_number_nearby(case: Case, shape: re.Pattern[str]) -> re.Match[str] | str:
    """The first long number, if it stands as the value of something that has no meaning of its own."""
    text, slot = case.text, case.slot
    found = next(
        (number for number in shape.finditer(text, slot.start, slot.end) if len(digits_of(number[0])) >= 7), None
    )
    if not found or not _HOLDS_A_VALUE.search(text, max(found.start() - 16, slot.start), found.start()):
        return NO_VALUE
    return "it is introduced as an amount, an order or the like" if has_machine_label(text, found.start()) else found


def _why_unrelated(case: Case, between: str) -> str:
    words = words_of(_CLASS_OF_LICENCE.sub("", between))
    length = sum(len(word) / 2 if word[0] >= "\u2e80" else 1 for word in words)
    is_acronym = len(case.mention.name) <= 3 and case.mention.name.isascii() and not case.mention.name.isupper()
    if length > (2 if is_acronym else _MOST_IF_DOUBTFUL if case.label.is_weak else _MOST_WORDS_BETWEEN):
        return "too many words stand between it and the label"
    if len(digits_of(between)) > 1 or re.search(r"[=<>{}]|[\"'], ?[\"']", between):
        return "it belongs to another field"
    if between.endswith("(#") and between.count(" ") > 3:
        return "it is the number of an issue, at the end of a line of a changelog"
    if between.endswith(_CURRENCY) or (
        has_machine_label(between, len(between)) and not between.rstrip(" :#").endswith("ID")
    ):
        return "it is introduced as an amount, an order or the like"
    if not word_set("words", "about").isdisjoint(set(words) - _MAY_STAND_BETWEEN):
        return "the words before it speak about the label"
    return ""


def _why_no_identifier(found: re.Match[str]) -> str:
    if len(set(digits_of(found[0]))) == 1:
        return "all of its digits are the same"
    if found[0].startswith(("RFC", "ISO", "PEP")):
        return "it is a standard"
    if DATE.match(found[0]):
        return "it is a date"
    return "it counts something" if _COUNTED.match(found.string, found.end()) else ""


def _judged(case: Case, shape: re.Pattern[str], why_not: Callable[[Case, str], str]) -> Verdict:
    found = _first_number(case, shape)
    if isinstance(found, str):
        return found
    return why_not(case, found[0]) or _why_no_identifier(found) or [found.span()]


def _why_no_phone(case: Case, value: str) -> str:
    digits = len(digits_of(value.partition("x")[0]))
    is_bare_run = value.isdigit() and value[0] != "0"
    if not (7 if case.is_doubtful else 6) <= digits <= 15:
        return "it has too few or too many digits"
    if _NOT_A_PHONE.fullmatch(value):
        return "it is a decimal, a version or a time"
    if case.label.is_weak and is_bare_run and not _dials(case, digits):
        return "a bare number after such a word is more often an id or an address in memory"
    return ""


def _dials(case: Case, digits: int) -> bool:
    """Whether a weak label is used as in `call them on …`, or heads a column."""
    between = re.split(r"\d", case.value, maxsplit=1)[0]
    is_spoken = case.slot.setting is Setting.SPOKEN and re.search(r"(?<![A-Za-z])[a-z]{1,5} \Z|[^\x00-\x7f]", between)
    is_noun = case.mention.name.lower() in ("cell", "ph", "desk", "office", "portable", "mobil", "fijo", "fixe")
    return bool(is_noun or ((is_spoken or case.slot.setting is Setting.CELL) and 9 <= digits <= 12))


def phone(case: Case) -> Verdict:
    verdict = _judged(case, _PHONE, _why_no_phone)
    if isinstance(verdict, str):
        return spoken_digits(case, 7) or verdict
    return [*verdict, *_further_phones(case.text, verdict[0])]


def _further_phones(text: str, first: Range) -> Iterator[Range]:
    fewest, end = max(len(digits_of(text[slice(*first)])) - 1, 7), first[1]
    while (more := _NEXT_NUMBER.match(text, end)) and (number := _PHONE.match(text, more.end())):
        is_next_cell = more[0] in (",", ";", "|")
        if is_next_cell or not fewest <= len(digits_of(number[0])) <= 15 or _why_no_identifier(number):
            return
        yield number.span()
        end = number.end()


@cache
def _digit_words() -> re.Pattern[str]:
    digit = any_of(word for word in phrases("words", "digits") if word < "⺀")
    word = rf"(?:\b{digit}\b|{NUMBER_WORD}|\d)"
    between = r"(?: (?:et|y|e|ponto|traço|punto|guion|dash) |[ ,.-]{1,3})"
    return re.compile(rf"{word}(?:{between}{word}){{2,}}+|{UNSPACED_DIGIT}(?:[ ，、ーの（）-]?{UNSPACED_DIGIT}){{2,}}")


_ONE_DIGIT = regex(rf"{UNSPACED_DIGIT}|[^\W\d\u2e80-\uffff]+|\d")


def spoken_numbers(text: str, start: int, end: int) -> Iterator[Range]:
    """So many digits in words, other than counting, are a phone or a card whatever stands around them."""
    listed = phrases("words", "digits")
    for found in _digit_words().finditer(text, start, end):
        words = [word for word in _ONE_DIGIT.findall(found[0].lower()) if not word.isdigit()]
        places = [listed.index(word) for word in words if word in listed]
        is_counting = places in (sorted(places), sorted(places, reverse=True))
        if len(words) >= 7 and len(places) >= 4 and not is_counting:
            yield found.span()


def spoken_digits(case: Case, fewest: int) -> list[Range]:
    """`four one five, five five five …`, as a transcript has it."""
    slot = case.slot
    if slot.setting in (Setting.CELL, Setting.NEARBY):
        return []
    found = _digit_words().search(case.text, slot.start, max(slot.end, slot.limit))
    count = len(_ONE_DIGIT.findall(found[0])) if found else 0
    is_spelled = found and count >= fewest and len(digits_of(found[0])) < count / 2 and found.start() - slot.start < 60
    return [found.span()] if found and is_spelled else []


def _why_no_personal_number(case: Case, value: str) -> str:
    digits, length = len(digits_of(value)), sum(map(str.isalnum, value))
    if case.is_doubtful and not (digits >= 7 or (digits >= 4 and length >= 9)):
        return "it is too short for a label that may mean something else"
    is_short_word = not case.mention.name.isupper() and len(case.mention.name) <= 3
    if case.label.is_weak and is_short_word and (case.slot.setting is not Setting.QUOTED or value.isdigit()):
        return "in lower case this label is more often another word"
    return (
        "" if digits >= 5 or (digits >= 3 and length >= 7) or (digits >= 2 and length >= 9) else "it has too few digits"
    )


def personal_number(case: Case) -> Verdict:
    verdict = _judged(case, _CODE_NUMBER, _why_no_personal_number)
    return (spoken_digits(case, 7) or verdict) if isinstance(verdict, str) else verdict


def _last_digits(case: Case) -> list[Range]:
    """Banks and clinics ask for the last four of a number as they would for a password."""
    text, slot = case.text, case.slot
    if slot.setting is Setting.NEARBY or not (
        found := _FOUR_DIGITS.search(text, slot.start, max(slot.end, slot.limit))
    ):
        return []
    is_own = slot.labels is None and slot.setting is not Setting.ANSWER
    said = case.mention.lead[-24:] + case.mention.name + text[case.mention.end : found.start()][:40] * is_own
    is_whole_value = found.span() == (slot.start, slot.end) and not slot.is_loose
    return [found.span()] if (is_whole_value and not case.label.is_weak) or _ONLY_THE_END.search(said) else []


def ssn(case: Case) -> Verdict:
    verdict = _judged(
        case, _CODE_NUMBER, lambda _, value: "" if len(digits_of(value)) >= 7 else "it has too few digits"
    )
    return (spoken_digits(case, 9) or _last_digits(case) or verdict) if isinstance(verdict, str) else verdict


@cache
def _banking() -> re.Pattern[str]:
    return re.compile(any_of(phrases("words", "banking")))


def _why_no_account(case: Case, value: str) -> str:
    digits, start = len(digits_of(value)), case.mention.start
    if case.label.is_weak and not _banking().search(case.text, max(start - 200, 0), start + 200):
        return "nothing near it shows the account to be a bank's"
    is_branch_code = case.slot.setting is not Setting.SPOKEN or len(re.split(r"\d", case.value, maxsplit=1)[0]) <= 4
    return "" if digits >= (3 if is_branch_code and not case.slot.is_loose else 6) else "it has too few digits"


def bank_account(case: Case) -> Verdict:
    return _judged(case, _CODE_NUMBER, _why_no_account)


def bank_card(case: Case) -> Verdict:
    verdict = _judged(case, _CARD, lambda _, value: "it is a time" if _NOT_A_PHONE.fullmatch(value) else "")
    return (spoken_digits(case, 12) or verdict) if isinstance(verdict, str) else verdict


def _why_no_code(case: Case, value: str) -> str:
    name, digits = case.mention.name, len(digits_of(value))
    if not case.label.is_weak:
        return "" if digits >= 3 else "it has too few digits"
    is_stated = (
        name.isupper() or case.slot.setting in (Setting.CELL, Setting.QUOTED) or name.lower() != "pin" or digits > 3
    )
    if not is_stated and not re.match(
        r" (?:is|was|ist|es|est|é|è) |: ", case.text[case.mention.end : case.mention.end + 6]
    ):
        return "it may be the number of a pin on a board"
    return "" if 4 <= digits <= 8 else "it has too few or too many digits"


def code(case: Case) -> Verdict:
    found = _first_number(case, _SHORT_CODE)
    if isinstance(found, str):
        return spoken_digits(case, 3) or found
    if _IN_A_KEY.match(case.text, case.mention.end, found.start()):
        return "it is a part of a key's name"
    is_counted = _COUNTED.match(case.text, found.end()) or DATE.match(case.text, found.start())
    return "it is a date, or counts something" if is_counted else _why_no_code(case, found[0]) or [found.span()]
