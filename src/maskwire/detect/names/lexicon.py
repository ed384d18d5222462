"""What is known about a word on its own: the name lists of Mimesis and Faker, and the dictionaries of pyspellchecker.

Each is read at first use, and from its data files where it has any, since importing costs more than the reading.
"""

import gzip
import json
import re
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from typing import Any, NamedTuple
from zlib import adler32, crc32

import msgspec

from maskwire.detect.labels.vocabulary import by_language, keys_of, phrases, without_accents
from maskwire.detect.precomputed import precomputed

_LATIN_LOCALES = "cs da de de-at de-ch en es es-mx et fi fr hr hu is it nl nl-be no pl pt pt-br sk sv tr az".split()
_FAKER_LOCALES = """
    en en_GB en_IE en_IN en_KE en_NZ en_PK en_US de_AT de_DE es_CO es_ES es_MX fr_BE fr_DZ fr_FR id_ID it_IT pt_BR pt_PT
    ro_RO sw tw_GH yo_NG
""".split()
# A word's count in its dictionary falls into one of these bands. The first is that of words which are merely listed.
_BANDS = (51, 500, 5000, 50_000)
_BAND_BITS = 3
EVERYDAY = 4
_WORD = re.compile(r"[a-zà-ÿ']+")
_SAMPLE = 1500
_OWN_LETTERS = {"de": "äöüß", "es": "ñ¿¡óí", "fr": "èêçœéô", "pt": "ãõçê", "it": "ìòùè"}


def _data_of(package: str, path: str) -> bytes:
    spec = find_spec(package)
    assert spec and spec.origin and isinstance(spec.loader, SourceFileLoader)
    return spec.loader.get_data(spec.origin.removesuffix("__init__.py") + path)


def _flat(node: Any) -> Iterator[str]:
    for item in node.values() if isinstance(node, dict) else node:
        yield from [item] if isinstance(item, str) else _flat(item)


class Names(NamedTuple):
    """For each name, how many countries' lists have it."""

    given: Counter[str]
    family: Counter[str]


def _plain_words(names: Iterable[str]) -> set[str]:
    return set(without_accents("\n".join(names)).lower().split())


def _mimesis_file(locale: str) -> bytes:
    return _data_of("mimesis", f"datasets/{locale}/person.json")


def _mimesis_names(locales: Iterable[str]) -> Names:
    found = Names(Counter(), Counter())
    for lists in map(json.loads, map(_mimesis_file, locales)):
        for counts, key in ((found.given, "names"), (found.family, "surnames")):
            counts.update(_plain_words(_flat(lists.get(key, ()))))
    return found


@cache
def names_of(locale: str) -> Names:
    return _mimesis_names([locale])


@cache
def latin_names() -> Names:
    def build() -> bytes:
        found = _mimesis_names(_LATIN_LOCALES)
        for locale in _FAKER_LOCALES:
            lists = import_module(f"faker.providers.person.{locale}").Provider
            found.given.update(_plain_words(lists.first_names))
            found.family.update(_plain_words(lists.last_names))
        return msgspec.msgpack.encode(found)

    files = [_data_of("faker", f"providers/person/{locale}/__init__.py") for locale in _FAKER_LOCALES]
    files += map(_mimesis_file, _LATIN_LOCALES)
    return Names(*map(Counter, msgspec.msgpack.decode(precomputed(b"".join(files), build))))


def _dictionary_file(language: str) -> bytes:
    return _data_of("spellchecker", f"resources/{language}.json.gz")


def dictionary_counts(language: str) -> dict[str, int]:
    return msgspec.json.decode(gzip.decompress(_dictionary_file(language)), type=dict[str, int])


def _key(word: str) -> int:
    """Two checksums, which leave the last bits free."""
    spelled = word.encode(errors="surrogatepass")
    return (crc32(spelled) << 16 | adler32(spelled) >> 16) << _BAND_BITS


@cache
def _dictionary(language: str) -> "array[int]":
    """Each word's key with its band in the last bits. A set of the words would take ten times the memory."""

    def build() -> bytes:
        entries = (_key(word) | 1 + bisect_right(_BANDS, count) for word, count in dictionary_counts(language).items())
        return array("q", sorted(entries)).tobytes()

    return array("q", precomputed(_dictionary_file(language), build))


def load_dictionaries() -> None:
    """Building one takes half a second, which the first request in its language should not have to wait for."""
    for language in _common_words():
        _dictionary(language)


@lru_cache(maxsize=20_000)
def commonness(word: str, language: str = "en") -> int:
    """From 0, for a lower-case word that the language's dictionary lacks, to 5."""
    entries, key = _dictionary(language), _key(word)
    place = bisect_left(entries, key)
    band = entries[place] - key if place < len(entries) else 0
    return band if band < 1 << _BAND_BITS else 0


@cache
def _common_words() -> dict[str, frozenset[str]]:
    """The little words of each language, and the labels that only it has, since a form has no sentences."""
    tables = [("words", "about"), ("words", "banking"), ("words", "weekdays"), ("cues", "role"), ("cues", "title")]
    tables += [("labels", key) for key in keys_of("labels")]
    common = by_language("words", "common")
    own = {
        language: {word for table in tables for word in by_language(*table).get(language, ())} for language in common
    }
    counts = Counter(word for words in own.values() for word in words)
    return {
        language: frozenset({*common[language], *(word for word in own[language] if counts[word] == 1)})
        for language in common
    }


def language_of(text: str) -> str:
    """One of those with a dictionary. English unless the little words say otherwise."""
    sample = text[:_SAMPLE].lower()
    words = set(_WORD.findall(sample))
    votes = {language: len(words & common) for language, common in _common_words().items()}
    for language, letters in () if sample.isascii() else _OWN_LETTERS.items():
        votes[language] += sum(letter in sample for letter in letters)
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] > max(votes["en"], 1 if text.isascii() else 0) else "en"


@cache
def not_people() -> frozenset[str]:
    return frozenset(phrases("people", "not-people"))


class Facts(NamedTuple):
    given: int
    family: int
    commonness: int
    is_a_thing: bool

    @property
    def is_listed(self) -> bool:
        return bool(self.given or self.family)


@lru_cache(maxsize=20_000)
def facts_of(word: str) -> Facts:
    """A double name counts as its best-known part."""
    lower, names = word.lower(), latin_names()
    plain = without_accents(lower)
    parts = [plain, *re.split(r"[-'’]", plain)]
    return Facts(
        max(names.given[part] for part in parts if len(part) > 1 or part is plain),
        max(names.family[part] for part in parts if len(part) > 1 or part is plain),
        min(commonness(part) for part in lower.split("-")),
        lower in not_people(),
    )


def is_ordinary_word(word: str) -> bool:
    """Whether it would turn up in texts that are not about a person of that name."""
    facts = facts_of(word)
    return facts.is_a_thing or facts.commonness >= EVERYDAY or (facts.commonness >= 2 and not facts.is_listed)


PARTICLES = frozenset(
    """
    van von der den de del della di da do dos das du la las los le lo dal bin binti bint ibn al el ben ter ten y e af zu
    """.split()
)


_BETWEEN_PARTS = re.compile(r"[\s,・·]+")


@lru_cache(maxsize=20_000)
def _is_telling(part: str) -> bool:
    return len(part) > 2 and part[-1].isalpha() and part not in PARTICLES and not is_ordinary_word(part)


def telling_parts(name: str) -> list[str]:
    """The parts of a name that give the person away on their own."""
    parts = _BETWEEN_PARTS.split(name)
    if len(parts) < 2:
        return []
    if name[0] >= "\u2e80":
        return [part for part in parts if len(part) > 1]
    return list(filter(_is_telling, parts))
