"""The pieces of an address in an alphabetic script, as patterns. Their words are under `[streets]` in the languages.

- `before`, `after`, `ending`: the word for a street, before its name, after it, or joined to it. The `weak-` ones
  are also everyday words. `preposition` begins a name such as `Am Markt`.
- `unit` comes before a number, and `floor` stands alone or after one. `building` ends a building's name, and `area`
  begins a district's. `link` joins the words of a name, and `in` leads to the town.
"""

import re

from maskwire.detect.labels.vocabulary import phrases, without_accents


def listed(*keys: str) -> str:
    """A pattern for the words under these keys, in any letter case, for Hyperscan and `re` alike."""
    words = {word for key in keys for word in phrases("streets", key)}
    words |= {*map(without_accents, words), *(word.capitalize() for word in words if word[0] > "z")}
    return f"(?i:{'|'.join(re.escape(word) for word in sorted(words, key=lambda word: (-len(word), word)))})"


# Latin, Greek and Cyrillic.
LETTER = r"[A-Za-zÀ-ÖØ-öø-\u02af\u0386-\u052f\u1e00-\u1eff]"
WORD = rf"{LETTER}(?:{LETTER}|(?:['’-]|\.-){LETTER})*+"
CAPITALISED = rf"(?![a-zß-ÿά-ώа-я]){WORD}"
LINK = rf"{listed('link')}(?= )"
NAME_WORD = rf"(?:{CAPITALISED}(?:(?<!\w{{5}})\.|')?|\d{{1,3}}(?i:st|nd|rd|th)|{LINK}|(?:[dl]|dell|all)['’]{WORD})"
BEGINS = r"(?<![A-Za-zÀ-ÿ0-9./$#=_-])(?<![^A-Z]:)(?<!\b\d,)(?<!\b\d\d,)"

NUMBER_SIGN = r"(?:(?i:n\.? ?[º°o]|n|nr|núm|número|km)\.?:? ?|# ?)"
HOUSE = (
    r"(?:\d\.\d{3}(?=,)|\d{1,6})[A-Za-z]?(?:[-/](?:\d{1,5}[A-Za-z]?|[A-Za-z]\b)){0,2}"
    r"(?![\w%°º]|[.:]\d|,\d\d?\b|(?<=\dh))"
)
SPELLED_HOUSE = rf"{listed('numbers')}(?:[ -]{listed('numbers')})?\b"

_DOOR = r"\"?[A-Z]\b\"?(?![.'’]?\w)"
_FLOOR_WORD = rf"{listed('floor')}\b"
_ORDINAL = r"\d{1,2}(?:\.?[ºª°]|(?:to|do|ro|er|mo|vo|no|e|ème)\b)"
_NUMBERED_UNIT = rf"{listed('unit')}\b\.? ?(?:{NUMBER_SIGN})?(?:(?:[A-Za-z]-?)?\d[\w/-]{{0,6}}|{_DOOR})"
_FLOOR = (
    rf"(?:{_ORDINAL}(?: ?(?:{_FLOOR_WORD}|{_DOOR}|{_ORDINAL}|(?i:piso)))?|\d{{1,2}}\.? ?{_FLOOR_WORD}"
    rf"|\d{{1,2}}(?:st|nd|rd|th) (?i:floor)|(?i:r/c|fundos|hinterhaus|vorderhaus|bajo|rdc)\b)(?:\.? {_FLOOR_WORD})?"
)
UNIT = rf"(?:{_NUMBERED_UNIT}|{_FLOOR}|# ?\d[\w-]{{0,6}}(?: (?:Sur|Este)-\d+)?)"
BOX = rf"{listed('box')} \d{{1,6}}"

_BRITISH_OR_CANADIAN = r"(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)"
_IRISH = r"[A-Z]\d[\dW] ?[A-Z\d]{4}"
_DUTCH = r"\d{4} ?(?:[A-Z]{2}(?= [A-Z])|(?<=\n.{5})[a-z]{2}(?= [a-z]))"
_IN_DIGITS = r"\(\d{4}\)|\d{5}-\d{3,4}|\d{3,4}-\d{3,4}|\d\d-\d{3}|\d{3} \d{2,3}|(?:[A-Z]{1,2}-?)?\d{4,7}"
_NO_LONGER_NUMBER = r"(?![A-Za-z0-9%]|[-.:/]\d| \d\d\b(?! [A-Z]))"
POSTCODE = rf"(?:{listed('postcode')}:? )?(?:{_BRITISH_OR_CANADIAN}|{_IRISH}|{_DUTCH}|{_IN_DIGITS}){_NO_LONGER_NUMBER}"

MARGIN = r"[ \t>?*|]{0,8}"
