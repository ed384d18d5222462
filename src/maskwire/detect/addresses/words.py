"""The words of a scene, as the classifiers for addresses see them. In Chinese and Japanese each character is one."""

from functools import cache, lru_cache
from typing import NamedTuple

from maskwire.detect.labels.vocabulary import is_unspaced, keys_of, phrases, without_accents, word_set, words_of
from maskwire.detect.names.lexicon import EVERYDAY, commonness_anywhere, latin_names
from maskwire.detect.number_words import NUMBER_WORD
from maskwire.detect.patterns import regex

WORD = regex(r"[^\W_\u2e80-\uffff]+|[^\W_]")
_RUN = regex(r"\d+|[^\W\d]+")
_SPELLED = regex(NUMBER_WORD)
# Text recognition reads a zero or a one as a letter.
_MISREAD = regex(r"[\dOIl]*\d[\dOIl]*")
_UNSPACED_SORTS = {
    "numeral": "〇零一二三四五六七八九十百千",
    "area": "省市区區县縣镇鎮乡鄉村町郡都府県里",
    "way": "路街道巷弄段丁目番条",
    "unit": "号號栋棟幢座楼樓室层層房户梯階元期",
}


class Word(NamedTuple):
    plain: str
    # What the lists say of it: its part in an address, or else how usual a word it is.
    sort: str
    # Its capitals and its number of digits.
    shape: str

    @property
    def is_unspaced(self) -> bool:
        return bool(self.plain) and is_unspaced(self.plain)


NO_WORD = Word("", "none", "none")
NUMBERS = ("number", "spelled", "numeral")


@cache
def _street_words() -> dict[str, str]:
    """Under which key of `[streets]` each word is."""
    keys = [key for key in keys_of("streets") if key != "numbers"]
    return {"".join(words_of(phrase)): key for key in reversed(keys) for phrase in phrases("streets", key)}


@cache
def _street_endings() -> tuple[str, ...]:
    return tuple("".join(words_of(phrase)) for key in ("ending", "weak-ending") for phrase in phrases("streets", key))


def _ends_as_a_street(plain: str) -> bool:
    """As `Gartenring` does, and unlike `during`."""
    return plain.endswith(_street_endings()) and commonness_anywhere(plain) < EVERYDAY


@lru_cache(maxsize=20_000)
def is_street_word(written: str) -> bool:
    """Other than the little words that join the parts of an address."""
    plain = without_accents(written).lower()
    return _street_words().get(plain, "in") not in ("link", "in", "preposition") or _ends_as_a_street(plain)


def _sort_of(word: str, plain: str) -> str:
    if word >= "\u2e80":
        script = "hiragana" if "ぁ" <= word <= "ん" else "katakana" if word <= "ー" else "han"
        return next((sort for sort, characters in _UNSPACED_SORTS.items() if word in characters), script)
    if not plain.isalpha():
        return "number"
    if sort := _street_words().get(plain):
        return sort
    if _SPELLED.fullmatch(plain):
        return "spelled"
    if _ends_as_a_street(plain):
        return "ends as a street"
    if plain in word_set("words", "common"):
        return "little"
    if plain in word_set("words", "months") or plain in word_set("words", "weekdays"):
        return "time"
    if plain in word_set("labels", "phone") or plain in word_set("cues", "title"):
        return "label"
    lists = latin_names()
    listed = "place" if plain in lists.places else "name" if plain in lists.given or plain in lists.family else "word"
    return f"{listed} {(commonness_anywhere(word.lower()) + 1) // 2}"


def _outline(run: str) -> str:
    if run.isdigit():
        return str(min(len(run), 7))
    return "a" if run.islower() else "X" if len(run) == 1 else "AA" if run.isupper() else "Aa"


@lru_cache(maxsize=20_000)
def word_of(written: str) -> Word:
    if _MISREAD.fullmatch(written):
        return Word("0", "number", _outline("0" * len(written)))
    plain = without_accents(written).lower()
    return Word(plain, _sort_of(written, plain), "".join(map(_outline, _RUN.findall(written)[:4])))
