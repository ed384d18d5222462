"""Reading the files in `languages/`. Each value in them is a list of phrases, separated by commas.

Letter case, accents and what stands between the words of a phrase never matter, so `date of birth` also covers
`DateOfBirth` and `date_of_birth`.

- `[labels]`: by kind, what says for certain what its value is. `nothing` lists longer phrases that cancel a label.
- `[weak-labels]`: words that often mean something else. Their values are judged more strictly.
- `[words]`: `about` makes a label speak about a value (`password length`); `things` own a name that is no person's;
  `goods` are the fields of a product; `banking` shows an account to be a bank's; `months`; `weekdays`;
  `digits` as spoken, and `counting`, of which larger numbers are made; `access` speaks of signing in; `surname` has
  the weak labels under which one word is a name; `requests` ask for something; `refusals`
  answer without giving it; `linking` and `changing` lead from a label to its value; `common` tells the language;
  `own` is the first person; `home` leads to where someone lives;
  `business` leads to a number that agents work with, such as an order's.
- `[cues]`: what stands beside a person's name.
"""

import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

from maskwire.detect.patterns import regex

_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[#°]|[^\x00-\x7f\W]+(?:[\u0900-\u0e7f]+[^\x00-\x7f\W]*)*")
_ACCENT = regex("[\u0300-\u036f]")
_UNDECOMPOSED = str.maketrans(
    {"ß": "ss", "ł": "l", "Ł": "L", "ø": "o", "Ø": "O", "đ": "d", "Đ": "D", "œ": "oe", "ı": "i", "º": "°"}
)


@cache
def _languages() -> dict[str, dict[str, dict[str, str]]]:
    found = sorted(files(__package__).joinpath("languages").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8")) for file in found}


@cache
def by_language(table: str, key: str) -> dict[str, tuple[str, ...]]:
    lists = {language: tables.get(table, {}).get(key) for language, tables in _languages().items()}
    return {language: tuple(map(str.strip, text.split(","))) for language, text in lists.items() if text}


@cache
def phrases(table: str, key: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(phrase for found in by_language(table, key).values() for phrase in found))


def keys_of(table: str) -> list[str]:
    return sorted({key for tables in _languages().values() for key in tables.get(table, ())})


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.translate(_UNDECOMPOSED))))


def words_of(name: str) -> list[str]:
    """The words of a label or an identifier, in lower case and without accents."""
    return [word.lower() for word in _WORD.findall(without_accents(name))]


@cache
def word_set(table: str, key: str) -> frozenset[str]:
    return frozenset("".join(words_of(phrase)) for phrase in phrases(table, key))


def is_unspaced(phrase: str) -> bool:
    """Whether it is in a script that puts no spaces between words, or joins its particles to them."""
    return phrase[-1] >= "\u2e80" or "\u0e00" <= phrase[-1] <= "\u0e7f"
