"""The judge of birth dates."""

import re
from functools import cache

from maskwire.detect.judges.verdicts import NO_VALUE, Case, Verdict
from maskwire.detect.labels.vocabulary import phrases, without_accents, word_set, words_of
from maskwire.detect.layouts.slots import Setting
from maskwire.detect.number_words import SPELLED_NUMBER
from maskwire.detect.patterns import regex

_YEAR = r"(?:18|19|20)\d\d"
_DAY = r"[0-3]?\d"
_NUMERIC = (
    rf"{_YEAR}(?P<a>[-/. ]) ?[01]?\d(?P=a) ?{_DAY}|{_DAY}(?P<b>[-/. ]) ?{_DAY}(?P=b) ?(?:{_YEAR}|(?<! )\d\d)"
    rf"|{_DAY} (?P<c>[-/.]) {_DAY} (?P=c) (?:{_YEAR}|\d\d)"
    rf"|{_DAY}(?P<d>[-/. ]) ?(?:I[VX]|[VX]I{{0,3}}|I{{1,3}})(?P=d) ?{_YEAR}"
    rf"|(?<=[ef]\(){_YEAR}, ?(?:[01]?\d|\w+\.[A-Za-z]{{3,9}}), ?{_DAY}"  # `date(1984, 3, 14)`, `LocalDate.of(…)`
    rf"|{_YEAR}[01]\d[0-3]\d|[0-3]\d[0-3]\d{_YEAR}|(?:1[01]|0[1-9])\d/[01]\d/[0-3]\d"
)
_LIVING = r"(?:19[1-9]|20[0-2])\d"
PLAIN_DATE = regex(rf"{_LIVING}-[01]\d-[0-3]\d|[0-3]\d([./-])[0-3]\d\1{_LIVING}")
_COUNT = r"[\d〇零一二三四五六七八九十元]"
_ERA = r"(?:明治|大正|昭和|平成|令和|民[國国]|西[暦元])"
_LUNAR = r"(?:[农農][历曆]|[阴陰][历曆])?"
UNSPACED_DATE = (
    rf"{_LUNAR}(?:{_ERA} ?)?{_COUNT}{{1,4}} ?[年년](?:[(（][^()（）]{{2,8}}[)）]|の)?{_LUNAR} ?"
    rf"(?:{_COUNT}{{1,2}}|[正腊臘]) ?[月월]"
    rf"(?: ?[初廿]?{_COUNT}{{1,3}}(?: ?[日号號일])?)?"
    rf"|(?:{_ERA} ?|[STHR]\.?|[昭平令])\d{{1,3}}[./]\d\d?[./]\d\d?"
)
_MONTH_AND_DAY = rf"{_COUNT}{{1,2}}月{_COUNT}{{1,3}}[日号號]"
_ORDINAL = r"(?:st|nd|rd|th|er|[.º°])?"
_SPELLED_DAY = (
    r"(?:(?:[a-z]+-|twenty |thirty )?[a-z]{2,9}(?:st|nd|rd|th)|[a-zäöü]{3,18}te[rn]?|primero|primeiro|primo|premier"
    rf"|{SPELLED_NUMBER})"
)
_SPELLED_YEAR = rf"(?:,| del?)? {SPELLED_NUMBER}"
_SHORT_YEAR = r" del? '?\d\d\b|[/-]\d\d|,? '\d\d|(?<=[a-z]{3}) [4-9]\d(?![\d.,]\d)|(?<=\d\D{3})\d\d"
_OF = r"(?: de| of| del| di)?"
_EARLY_YEAR = regex(rf"{_OF},? 1[0-7]\d\d\b")
_COMPARES = regex(r" (?:[<>]=?|BETWEEN) ")
_MOST_WORDS_BETWEEN = 8


@cache
def date_pattern() -> re.Pattern[str]:
    names = {spelling for name in phrases("words", "months") for spelling in (name, without_accents(name))}
    spellings = sorted({*names, *(name[:3] for name in names), *(name[:4] for name in names)}, key=len, reverse=True)
    month = rf"(?:{'|'.join(spellings)})(?![^\W\d])\.?"
    year = rf"(?:{_OF},?[ /-]?{_YEAR}|{_SPELLED_YEAR}|{_SHORT_YEAR})"
    named = (
        rf"(?:{_DAY}{_ORDINAL}|{_SPELLED_DAY}){_OF}[ /-]?{month}{year}?"
        rf"|{_YEAR}[-/ ]{month}[-/ ]{_DAY}|\b{month} (?:the )?(?:{_DAY}(?!\d){_ORDINAL}|{_SPELLED_DAY}){year}?"
    )
    return re.compile(rf"(?<![\d.])(?:{_NUMERIC}|(?i:{named})|{UNSPACED_DATE}|{_MONTH_AND_DAY})(?!\d)")


def is_beyond_a_lifetime(date: str) -> bool:
    return bool(re.search(r"(?<!\d)18\d\d(?!\d)|(?<!\d)190\d(?!\d)|(?<!\d)1[0-7]\d\d ?年", date))


def birth_date(case: Case) -> Verdict:
    text, slot = case.text, case.slot
    found = date_pattern().search(text, slot.start, max(slot.end, slot.limit))
    if not found:
        return NO_VALUE
    between = words_of(text[slot.start : found.start()])
    if slot.setting is not Setting.ANSWER and len(between) > _MOST_WORDS_BETWEEN:
        return "too many words stand between it and the label"
    if any(word.isdigit() for word in between) or not word_set("words", "about").isdisjoint(
        set(between) - {"at", "ort"}
    ):
        return "it belongs to another field"
    if _COMPARES.match(text, case.mention.end):
        return "it is the bound of a range"
    if re.match(r"[ T]\d\d:\d\d:\d\d\.\d{4}", text[found.end() : found.end() + 14]):
        return "it is the time at which a file was made"
    if is_beyond_a_lifetime(found[0]) or _EARLY_YEAR.match(text, found.end()):
        return "nobody who was born then is alive"
    return [found.span()]
