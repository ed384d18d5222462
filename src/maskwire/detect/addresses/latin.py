"""Street addresses in alphabetic scripts: a street such as `12 Elm Road`, grown to its unit, town and postcode."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from itertools import chain
from typing import NamedTuple

from maskwire.detect.addresses import extent
from maskwire.detect.addresses.pieces import (
    BEGINS,
    BOX,
    CAPITALISED,
    HOUSE,
    LETTER,
    LINK,
    NAME_WORD,
    NUMBER_SIGN,
    SPELLED_HOUSE,
    WORD,
    listed,
)
from maskwire.detect.labels.triggers import any_of
from maskwire.detect.labels.vocabulary import by_language, phrases, word_set, words_of
from maskwire.detect.names.lexicon import is_ordinary_word, not_people
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range, Rule
from maskwire.detect.scanner import Scanner

_REACH = 90


class Needs(Enum):
    """What it takes for a match to be an address."""

    NOTHING = auto()
    # `via Roma 9` is an address in Italian, and `via Route 53` is none in English.
    OTHER_LANGUAGE = auto()
    # German gives a preposition a capital inside a sentence only where it begins a name.
    INSIDE_SENTENCE = auto()
    # A unit or a postcode after it, or words such as `lives at` before it.
    CONFIRMATION = auto()


class _Form(NamedTuple):
    pattern: re.Pattern[str]
    needs: Needs


_LITTLE_WORD = rf"(?:{'|'.join(phrases('words', 'common'))}|a|an|or|per|either|which|hard|disk)\b"
_ANY_WORD = rf"(?:{LINK}|(?!{_LITTLE_WORD}){WORD}(?:(?<!\w{{5}})\.)?|\d+(?:st|nd|rd|th))"
_DIRECTION = r"(?: (?:[NS][EW]?|[EW]|North|South|East|West)\b| \d{1,3}(?=,|\r?\n))?"
_HOUSE_FIRST = rf"(?:[NSEW]?{HOUSE}|{SPELLED_HOUSE})"
_HOUSE_LAST = (
    rf" ?,? ?(?:{NUMBER_SIGN}|(?=[a-z]){listed('unit')} )?(?:{HOUSE}|snc\b|s/n\b|(?<= )(?=[a-z]){SPELLED_HOUSE})"
)
_NAME = rf"(?: {LINK}){{0,3}} (?!{LINK})(?:\d+(?= de)|{NAME_WORD})(?: {NAME_WORD}){{0,5}}(?<=\w)"
_LOWER_CASE_NAME = rf"(?: {LINK}){{0,2}}(?: {_ANY_WORD}){{1,3}}"
_MILITARY = (
    rf"(?i:(?:psc|unit|cmr) \d{{3,4}},? box \d{{1,4}}|us(?:s|ns|nv|cgc) {WORD})[,\s]{{1,3}}(?i:[afd]po a[aep]) \d{{5}}"
)
_CORNER = rf"(?i:the corner of) (?:[\w./'’-]+ ){{1,7}}?and (?:{NAME_WORD} ){{0,3}}{CAPITALISED}"


def _word_first(kinds: str) -> str:
    """`14 rue Ampère`, `Via Roma 9`, `calle mayor, n.º 3` and `Calle 10 # 32-14`."""
    name = (
        rf"(?:{_NAME}(?: \d{{1,2}}(?=,))?|(?: {LINK}){{0,2}}(?: {_ANY_WORD}){{1,3}}(?=,| \d{{5}}| [aà] )"
        rf"|(?: {LINK}){{0,2}} {_ANY_WORD})"
    )
    number_first = rf"{HOUSE}(?: ?(?:bis|ter))?,? (?:\d{{1,2}}e {kinds}|{kinds}{name})"
    return (
        rf"{number_first}|{kinds}(?:(?:{_NAME}|{_LOWER_CASE_NAME}){_HOUSE_LAST}"
        rf"| {HOUSE}(?: \w+)?(?= ?#| {listed('unit')}))"
    )


def _word_joined(kinds: str) -> str:
    """`Goethestraße 60` and `Wandsbeker Chaussee 73`."""
    name = rf"{CAPITALISED}(?: {WORD})? {kinds}|{LETTER}[\w.-]{{2,}}?(?!u\.){kinds}"
    return rf"(?:(?=\w+(?:er|e) ){CAPITALISED} )?(?:{name})(?:(?<=\.)|(?= )){_HOUSE_LAST}(?:-gil)?"


@cache
def _forms() -> list[_Form]:
    any_after = listed("after", "weak-after")
    sure = [
        BOX,
        _MILITARY,
        _CORNER,
        rf"{_HOUSE_FIRST} (?!{LINK})(?:{NAME_WORD} ){{1,4}}(?<! von )(?<! de )(?<! of )"
        rf"(?=[A-Z]){any_after}\b(?:\.(?=,| [A-Z#])| [A-Z]\b(?=,))?{_DIRECTION}",
        rf"{_HOUSE_FIRST},? (?:{_ANY_WORD} ){{1,3}}{listed('after')}\b",
        _word_first(listed("before")),
        rf"(?i:lieu-dit){_NAME}|{HOUSE} Grande Rue",
        _word_joined(listed("ending")),
        rf"(?=[A-ZÀ-Þ]){_word_joined(listed('weak-ending'))}",
    ]
    unsure = [
        rf"{_HOUSE_FIRST},? (?:{_ANY_WORD} ){{1,3}}{any_after}\b",
        rf"(?:{HOUSE} ){{1,2}}(?:{WORD}[./]? ){{0,5}}{WORD}(?:\.? {HOUSE}\.?){{0,2}}",
        rf"(?:{CAPITALISED}\.? ){{1,3}}(?:{HOUSE}\.?|(?=[A-Z]){any_after}(?=[,\n]))",
    ]
    patterns = {
        Needs.NOTHING: "|".join(sure),
        Needs.OTHER_LANGUAGE: f"{_word_first(listed('weak-before'))}|{_word_joined(listed('weak-ending'))}",
        Needs.INSIDE_SENTENCE: rf"(?=[A-Z]){listed('preposition')}(?: {CAPITALISED}){{1,2}} (?=\d{{1,3}}(?!\d)){HOUSE}",
        Needs.CONFIRMATION: "|".join(unsure),
    }
    return [_Form(re.compile(f"{BEGINS}(?:{pattern})"), needs) for needs, pattern in patterns.items()]


_INTRODUCED = regex(
    r"(?i)(?:(?P<home>address(?:es)?(?: is| to|:)?|\b(?:liv|resid|locat)\w+ (?:at|on|in))|\b(?:is|are) (?:at|on)"
    r"|\b(?:sen[dt]|ship|deliver|mail|return|mov)\w*(?: \w+){0,3} to"
    r"|\b(?:meet|arriv|drop|pick)\w*(?: \w+){0,2} at)[\s:?]{1,8}\Z"
)
# After words such as `vivo en`, any name with a house number is a street.
_HOME = rf"\b{any_of(phrases('words', 'home'))}:? "
_NO_YEAR, _COUNTS_NOTHING = r"(?!(?:19|20)\d\d)", r"(?! [a-zà-ÿ]+(?: [a-z]|\.|\Z))"
_AT_HOME = regex(rf"{_HOME}(?P<street>{CAPITALISED}\.?{_NAME},? {NUMBER_SIGN}?{_NO_YEAR}{HOUSE}){_COUNTS_NOTHING}")
_POSTAL_LINE = regex(
    rf"[,\n ] ?(?:\d{{4,5}}|\d{{3}} \d\d|\d\d-\d{{3}}|\d{{4,5}}-\d{{3}}|\d{{4}} [A-Z]{{2}}) {CAPITALISED}"
    r"|[A-Z]\d\w? \d[A-Z]\w|[A-Z]{2,3} \d{4}"
)
# An address with no street that we know, told by its postcode.
_BY_POSTCODE = regex(
    rf"(?<![\w-])(?:(?=[A-Z0-9]){extent.SHORT_PART}, ){{0,5}}{CAPITALISED}(?: {CAPITALISED}){{0,2}}"
    r"(?:,? [A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|,? [A-Z]\d[A-Z] \d[A-Z]\d|, [A-Z]{2} \d{5}(?:-\d{4})?)\b"
    rf"|(?<![\w-])(?:{CAPITALISED} ){{1,3}}{HOUSE}(?:, |\r?\n)(?:\d{{4,5}}|\d{{3}} \d\d) {CAPITALISED}"
)
# In rural Ireland a house has a name, a townland and a county.
_BY_COUNTY = regex(rf"(?<![\w-])(?:(?=[A-Z]){extent.SHORT_PART}, ){{2,5}}Co\.? {CAPITALISED}")
_NOT_A_STREET = regex(
    r"\A[\d-]+ (?:the|[KMGT]B)\b|\AAbout |(?i:hard|disk|flash|google) [Dd]rive|\A[A-Z]?[a-z]{0,6}(?:ring|tie|gate) |_"
    r"|\A(?:Chapter|Section|Page|Line|Zeile|Table|Figure|Version) | Dr\Z(?<=Frau Dr|Herr Dr)"
)
_YEAR_FIRST, _YEAR_BEGINS_LINE = regex(r"(?:1\d|20)\d\d "), regex(r"\n(?:1\d|20)\d\d ")
_PREPOSITION = regex(rf"\b(?:(?=[A-Z]){listed('preposition')}|via) \Z")
_IS_CODE = regex(r"[={}_]|\w\(|opyright")


def _is_english(text: str) -> bool:
    words = set(text.lower().split())
    votes = {language: len(words.intersection(common)) for language, common in by_language("words", "common").items()}
    return votes.pop("en") > max(votes.values())


def _is_figure_of_speech(words: list[str]) -> bool:
    """`2 more drive` against `42 cowper street`, where no capitals help."""
    return words[-1] in ("drive", "lane", "highway") or not words[0].isdigit()


class _Street:
    """A match of one of the forms, with what stands around it."""

    def __init__(self, text: str, found: re.Match[str], is_caseless: bool) -> None:
        self._text, self._found, self._is_caseless = text, found, is_caseless
        self.after = extent.after(text, found.end(), is_caseless)
        self._lead = text[max(found.start() - 48, 0) : found.start()]

    def is_address(self, needs: Needs) -> bool:
        written, line = self._found[0], self._lead.rpartition("\n")[2]
        words = words_of(written)
        if re.search(r" (?:on|of|the|in) [a-z]+\Z", written):
            return False  # `the Avenue on one day`
        is_date = words[0].isdigit() and words[1:2] and words[1] in word_set("words", "months")
        if "opyright" in line + written or is_date or (_NOT_A_STREET.search(written) and not self.after.has_postcode):
            return False
        if needs is Needs.NOTHING and (
            not written.islower() or not _is_figure_of_speech(words) or not _is_english(line + written)
        ):
            return True
        is_compound = (
            written.islower() and not set(words) & word_set("streets", "weak-before") and not self.after.has_postcode
        )
        if (
            needs is Needs.OTHER_LANGUAGE
            and not is_compound
            and not _IS_CODE.search(line)
            and not_people().isdisjoint(words)
        ):
            has_acronym = re.search(r"\b[A-Z]{3,}\b", written) and not written.isupper()
            return (
                not (has_acronym or _is_english(self._lead + self._text[self._found.start() : self.after.end + 40]))
                or self._is_confirmed()
            )
        if needs is Needs.INSIDE_SENTENCE and re.search(r"[\w,(:·|>-] ?\Z", line):
            return True
        return self._is_confirmed(is_street=needs is Needs.NOTHING)

    def _is_confirmed(self, is_street: bool = False) -> bool:
        text, found, after = self._text, self._found, self.after
        is_named = re.search(CAPITALISED, found[0]) and not extent.is_no_place(
            found[0].lstrip("0123456789 ").partition(" ")[0]
        )
        rest = text[found.end() : after.end]
        has_town = re.search(LETTER, rest) and (re.search(r"[,\n]", rest) or after.has_postcode)
        has_unit = after.has_unit or extent.UNIT_PART.search(text, max(found.start() - 16, 0), found.start())
        if introduced := _INTRODUCED.search(self._lead):
            # `The docs are live at Port 8080`.
            first = found[0].partition(" ")[0]
            is_acronym = first.isupper() and not self._lead.isupper()
            is_home = is_named and introduced["home"] and not is_ordinary_word(first) and not is_acronym
            return bool(is_street or has_unit or after.has_postcode or has_town or is_home)
        if is_street:
            return bool(has_unit or after.has_postcode)
        if _YEAR_FIRST.match(found[0]) and _YEAR_BEGINS_LINE.search(rest):
            return False  # a list of events
        is_postal = after.has_postcode and is_named and (found[0][0].isdigit() or _POSTAL_LINE.search(rest))
        return bool((is_named or self._is_caseless) and has_town and (has_unit or is_postal))


def _without_unit(pattern: re.Pattern[str], found: re.Match[str]) -> re.Match[str] | None:
    """A name of any words must not swallow the unit that follows it."""
    text = found.string
    unit = extent.UNIT_PART.search(text, found.start(), found.end() + 8)
    if unit and unit.start() == found.start():
        return None
    return (unit and pattern.match(text, found.start(), unit.start() - 1)) or found


def _end_of_unit(found: re.Match[str]) -> int:
    """The street's name may have taken in the word for a unit, as in `58 BD NATIONAL APPT 31`."""
    unit = extent.UNIT_PART.match(found.string, found.string.rfind(" ", 0, found.end()) + 1)
    return extent.after(found.string, unit.end()).end if unit else 0


def _with_preposition(text: str, start: int) -> int:
    """`Am Mühlgraben 4` is an address even without its first word, which still belongs to it."""
    preposition = _PREPOSITION.search(text, max(start - 12, 0), start)
    return preposition.start() if preposition else start


def _addresses_near(text: str, at: int) -> Iterator[Range]:
    window = max(at - _REACH, 0)
    is_caseless = text[window : at + _REACH].islower()
    for home in _AT_HOME.finditer(text, window, at + _REACH):
        if home.start() < at <= home.end():
            yield home.start("street"), max(extent.after(text, home.end()).end, extent.up_to_postcode(text, home.end()))
    for pattern, needs in _forms():
        for match in pattern.finditer(text, window, at + _REACH):
            if match.start() >= at:
                break
            found = _without_unit(pattern, match) if needs is Needs.CONFIRMATION else match
            street = found and _Street(text, found, is_caseless)
            if found and street and street.after.end >= at - 12 and street.is_address(needs):
                yield (
                    extent.start_before(text, _with_preposition(text, found.start())),
                    max(street.after.end, extent.up_to_postcode(text, found.end()), _end_of_unit(found)),
                )
                return
    for town in chain(_BY_POSTCODE.finditer(text, window, at + 24), _BY_COUNTY.finditer(text, window, at + 24)):
        if town.start() < at <= town.end() + 1:
            yield town.start(), extent.after(text, town.end()).end


@cache
def _scanner() -> Scanner:
    letter, capital, number = r"[A-Za-z\x80-\xff.'-]", r"[A-Z\xc3-\xd0]", rf"(?:\d[A-Za-z]?,?|\b{listed('numbers')})"
    triggers = [
        rf"{number} (?:(?:{letter}|\d)+ ){{1,4}}{listed('after', 'weak-after')}\b",
        rf"(?:^|[^A-Za-z]){listed('before')} |{number} {listed('before', 'weak-before')}\b",
        rf"(?:^|[^A-Za-z]){listed('weak-before')}(?: {letter}+)*,? (?:(?:n\S* ?)?\d|s/n|snc\b)",
        rf"\b{listed('preposition')} {capital}{letter}+(?: {letter}+)? \d",
        rf"{listed('ending', 'weak-ending')} ?(?:(?i:no):? ?)?(?:\d|{listed('numbers')}\b)",
        rf"{_HOME}{capital}(?:{letter}|[ ,])+ \d",
        rf"{listed('box')} \d|(?i:[afd]po a[aep] \d|the corner of)|, [A-Z]{{2}} \d{{5}}|[a-z] (?:Road|Street),\s",
        rf"\b{listed('unit')}\.? #?\d|\d\.?\xc2[\xba\xb0\xaa]",
        rf"(?i:address(?:es)?(?: is|:)|\b(?:at|to|on|in))\s+(?:\d+ (?:\d+ )?{capital}|[A-Z]{letter}+ \d)",
        rf"\d (?:{letter}| )+ ?\d*\.?[,\n][ >,]*{capital}(?:{letter}|[ ,\n])* ?\d{{3}}[\d-]",
        rf"{letter} \d[0-9a-zA-Z/]*[,\n ] ?\d[\d -]{{3,8}} {capital}",
        r"[a-z,\n] ?[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|[A-Z]\d[A-Z] \d[A-Z]\d|Co\.? [A-Z]",
    ]
    trigger = "|".join(f"(?:{trigger})" for trigger in triggers)
    return Scanner([Rule("address", "ADDRESS", trigger, _addresses_near, (), ())])


def find(text: str) -> list[Range]:
    return [(span.start, span.end) for span in _scanner().scan(text).spans]
