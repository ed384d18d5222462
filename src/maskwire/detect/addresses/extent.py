"""How far an address reaches on either side of its street: units, buildings, towns and a postcode."""

import re
from typing import NamedTuple

from maskwire.detect.addresses.pieces import BOX, CAPITALISED, HOUSE, LINK, MARGIN, POSTCODE, UNIT, WORD, listed
from maskwire.detect.labels.vocabulary import word_set, words_of
from maskwire.detect.patterns import regex

_MOST_PARTS, _MOST_PLACES = 10, 4
_NEW_LINE = rf"[,;]? ?(?:\r?\n{MARGIN}){{1,2}}(?:, )?"
_SEPARATOR = regex(
    rf"\.?(?:{_NEW_LINE}|,? (?P<leads_to_town>{listed('in')}) (?=[A-ZÀ-Þ])| ?\\?[,;];? {{0,2}}| [-–·•] | {{1,2}})"
)
UNIT_PART = regex(rf"{UNIT}|{BOX}")
_POSTCODE_PART = regex(POSTCODE)
_STATE = regex(r" [A-Z]{2,3}\Z")
_PLACE_ENDS = r"(?![\w@:(]|['’.]\w)"
_PLACE = regex(
    rf"(?:{listed('area')} |(?:St|Mt|Ft)\.? )?{CAPITALISED}(?: (?:{LINK} ){{0,2}}{CAPITALISED}){{0,3}}"
    rf"(?: \((?:{WORD}|\d{{4,5}})\)|(?:/| / )[A-Z]{{2}}\b| \d\d?(?:er|e|ème)\b)?{_PLACE_ENDS}"
)
_LOWER_CASE_PLACE = regex(rf"{WORD}(?: {WORD}){{0,2}}{_PLACE_ENDS}|\d{{1,2}}(?=\r?\n)")
_CLOSES_PART = regex(rf"[,.?!;)\"，。]|\r?\n|\Z| {{1,2}}(?:\d|[-–|(]|{POSTCODE})")
_DISTRICT = regex(r" (?:\d{1,2}|[A-Z])(?=[.,;)]|\r?\n|\Z)")
_SHORT_WORD = rf"\(?(?:\d[\w./º°-]*|{CAPITALISED}\.?|{LINK}|[a-z]{{1,4}}\.(?= \d))\)?"
SHORT_PART = rf"{_SHORT_WORD}(?: {_SHORT_WORD}){{0,3}}?"
_ANY_GAP = r"(?:, ?|,?\r?\n| )"
_UP_TO_POSTCODE = regex(
    rf"(?:-[A-Z]\b|(?: [A-Z]\b| \d{{1,3}}\b){{1,2}})?(?:{_ANY_GAP}{SHORT_PART}){{0,5}}?{_ANY_GAP}(?={POSTCODE})"
)
_UNIT_BEFORE = rf"{UNIT}(?:[, /]{{1,2}}(?:\n{MARGIN})?(?:(?:{CAPITALISED} ){{0,3}}{CAPITALISED},?[ \n])?|\r?\n{MARGIN})"
_BUILDING = (
    rf"(?:{CAPITALISED} ){{1,3}}(?=[A-Z]){listed('building')}|(?=[A-Z]){listed('area')}(?: {CAPITALISED}){{1,3}}"
)
_NUMBER_BEFORE = (
    rf"(?<![\w.:-])(?:\d{{1,6}} |\d/\d,? |RR \d, |#\d\d-\d+, )|(?i:no|blk|block|unit|flat|house)\.? ?(?:{HOUSE}/)?"
)
_BUILDING_BEFORE = rf"(?:{_BUILDING})(?:, ?\n?|\r?\n){MARGIN}"
# Deeds and official letters name the town first: `residente in Prato, via Roma 9`.
_TOWN_BEFORE = rf"(?:(?<= in )|(?<= à )){CAPITALISED}(?: \(\d{{5}}\))?, "
_BEFORE = regex(rf"(?:\b(?:{_UNIT_BEFORE}|{_BUILDING_BEFORE})|{_NUMBER_BEFORE}){{1,3}}\Z|{_TOWN_BEFORE}\Z")
_LOOKED_BACK = 80
_ARTICLES_OF_TOWNS = ("la", "le", "las", "los", "el", "o", "den")


class Extent(NamedTuple):
    end: int
    has_unit: bool
    has_postcode: bool


def is_no_place(word: str) -> bool:
    """Whether a word begins the next sentence or field. Two capitals are a state, whatever they spell."""
    key = "".join(words_of(word))
    lists = [("words", name) for name in ("common", "own", "months", "weekdays", "refusals")]
    lists += [
        ("labels", "phone"),
        ("labels", "birth-date"),
        ("weak-labels", "email"),
        ("cues", "signoff"),
        ("cues", "greeting"),
    ]
    is_listed = any(key in word_set(*where) for where in lists) or key in ("but", "so", "if", "call", "which", "where")
    return (
        is_listed and not (len(word) == 2 and word.isupper()) and not (word[0].isupper() and key in _ARTICLES_OF_TOWNS)
    )


class _Growth:
    """Reads part after part. A part that may be something else counts only once a sure one follows it."""

    def __init__(self, text: str, end: int, is_caseless: bool) -> None:
        self._text, self._is_caseless = text, is_caseless
        self.end = self._position = end
        self.has_unit = self.has_postcode = False
        self._places = 0
        self._town_follows = False

    def read_part(self) -> bool:
        gap = _SEPARATOR.match(self._text, self._position)
        if not gap:
            return False
        if unit := UNIT_PART.match(self._text, gap.end()):
            self.end = self._position = unit.end()
            self.has_unit = True
            return True
        ends_paragraph = gap[0].count("\n") > 1 and (self.has_postcode or not self._places)
        if gap[0].startswith(". ") or ends_paragraph:
            return False
        return self._read_postcode(gap) or self._read_place(gap)

    def _read_postcode(self, gap: re.Match[str]) -> bool:
        postcode = None if self.has_postcode else _POSTCODE_PART.match(self._text, gap.end())
        if not postcode:
            return False
        town = (_LOWER_CASE_PLACE if self._is_caseless else _PLACE).match(self._text, postcode.end() + 1)
        follows_state = _STATE.search(self._text, max(gap.start() - 4, 0), gap.start())
        if not (self._places or gap[0] != " " or town or follows_state or not postcode[0].isdigit()):
            return False
        self.end = self._position = postcode.end()
        self.has_postcode, self._town_follows = True, not self._places
        self._places = _MOST_PLACES - 1 if self._places else 0
        return True

    def _read_place(self, gap: re.Match[str]) -> bool:
        place = _PLACE.match(self._text, gap.end())
        word = place or _LOWER_CASE_PLACE.match(self._text, gap.end())
        if not word or self._places >= _MOST_PLACES or is_no_place(word[0].partition(" ")[0]):
            return False
        self._places, self._position = self._places + 1, word.end()
        may_go_on = self._take_place(gap, word) if place else self._take_lower_case_place(gap, word)
        self._town_follows = False
        return may_go_on

    def _take_place(self, gap: re.Match[str], place: re.Match[str]) -> bool:
        is_closed = _CLOSES_PART.match(self._text, place.end())
        if self._town_follows and (district := _DISTRICT.match(self._text, place.end())):
            self.end = district.end()
            return False
        if "\n" in gap[0] and (not is_closed or (self.has_postcode and self._text.startswith(" ", place.end()))):
            return False
        if is_closed or gap[0] != " " or self.has_unit or self.has_postcode or self._places > 1:
            self.end = place.end()
        return not gap["leads_to_town"] or bool(_POSTCODE_PART.match(self._text, place.end() + 2))

    def _take_lower_case_place(self, gap: re.Match[str], words: re.Match[str]) -> bool:
        """Without a capital, a word is a town only beside a postcode or in a text that has no capitals at all."""
        if self._is_caseless and self._town_follows:
            self.end = words.start() + len(words[0].split()[0])
        elif (
            self._is_caseless
            and gap[0] != " "
            and not self.has_postcode
            and _CLOSES_PART.match(self._text, words.end())
        ):
            self.end = words.end()
        return not self.has_postcode


def _grown(text: str, end: int, is_caseless: bool) -> Extent:
    growth = _Growth(text, end, is_caseless)
    for _ in range(_MOST_PARTS):
        if not growth.read_part():
            break
    return Extent(growth.end, growth.has_unit, growth.has_postcode)


def after(text: str, street_end: int, is_caseless: bool = False) -> Extent:
    return _grown(text, street_end, is_caseless)


def up_to_postcode(text: str, street_end: int) -> int:
    """Short parts of any kind belong to a sure address when a postcode follows them."""
    parts = _UP_TO_POSTCODE.match(text, street_end)
    return _grown(text, parts.end() - 1, False).end if parts else street_end


def start_before(text: str, street_start: int) -> int:
    before = _BEFORE.search(text, max(street_start - _LOOKED_BACK, 0), street_start)
    return before.start() if before else street_start
