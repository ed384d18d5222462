"""What is known about a word on its own: the name lists of Mimesis and Faker, and the dictionaries of pyspellchecker.

Each is read at first use.
"""

import gzip
import json
import re
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from importlib import import_module
from itertools import pairwise
from typing import Any, NamedTuple
from zlib import adler32, crc32

import msgspec

from maskwire.detect.labels.vocabulary import by_language, keys_of, phrases, without_accents
from maskwire.detect.patterns import regex
from maskwire.detect.precomputed import installed_file, precomputed

_LATIN_LOCALES = "cs da de de-at de-ch en es es-mx et fi fr hr hu is it nl nl-be no pl pt pt-br sk sv tr az".split()
_LOCALES_OF_PLACES = "de de-at de-ch en en-au en-ca en-gb es es-mx fr it pt pt-br".split()
_FAKER_LOCALES = """
    en en_GB en_IE en_IN en_KE en_NZ en_PK en_US de_AT de_DE es_CO es_ES es_MX fr_BE fr_DZ fr_FR id_ID it_IT pt_BR pt_PT
    ro_RO sw tw_GH yo_NG
""".split()
# A word's count in its dictionary falls into one of these bands. The first is that of words which are merely listed.
_BANDS = (51, 500, 5000, 50_000)
_BAND_BITS = 3
EVERYDAY = 4
_PUNCTUATION = b",.;:!?()\"'@[]<>*|=/"
_WITHOUT_PUNCTUATION = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_SAMPLE, _FEW_WORDS = 1000, 40
_OWN_LETTERS = {"de": "äöüß", "es": "ñ¿¡óí", "fr": "èêçœéô", "pt": "ãõçê", "it": "ìòùè"}


def _flat(node: Any) -> Iterator[str]:
    for item in node.values() if isinstance(node, dict) else node:
        yield from [item] if isinstance(item, str) else _flat(item)


class Names(NamedTuple):
    """For each word, how many countries' lists have it."""

    given: Counter[str]
    family: Counter[str]
    places: Counter[str]
    companies: Counter[str]


def _plain_words(names: Iterable[str]) -> set[str]:
    return set(without_accents("\n".join(names)).lower().split())


def _place_keys(places: Iterable[str]) -> set[str]:
    """A name of one word, and each two words in a row of a longer one."""
    names = [place.split() for place in without_accents("\n".join(places)).lower().splitlines()]
    return {words[0] for words in names if len(words) == 1} | {
        " ".join(two) for words in names for two in pairwise(words)
    }


def _mimesis_file(locale: str, topic: str) -> bytes:
    return installed_file("mimesis", f"datasets/{locale}/{topic}.json")


def _mimesis_lists(locale: str, topic: str, *keys: str) -> Iterator[str]:
    lists = json.loads(_mimesis_file(locale, topic))
    return _flat([lists.get(key, ()) for key in keys])


def _mimesis_names(locales: Iterable[str]) -> Names:
    found = Names(Counter(), Counter(), Counter(), Counter())
    for locale in locales:
        found.given.update(_plain_words(_mimesis_lists(locale, "person", "names")))
        found.family.update(_plain_words(_mimesis_lists(locale, "person", "surnames")))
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
        for locale in _LOCALES_OF_PLACES:
            found.places.update(_place_keys(_mimesis_lists(locale, "address", "city", "state", "country")))
            companies = _mimesis_lists(locale, "finance", "company", "banks")
            found.companies.update(_plain_words(company.partition(" ")[0] for company in companies))
        world = import_module("faker.providers.geo").Provider.land_coords
        found.places.update(_place_keys(city for _, _, city, *_ in world))
        return msgspec.msgpack.encode(found)

    files = [installed_file("faker", f"providers/person/{locale}/__init__.py") for locale in _FAKER_LOCALES]
    files.append(installed_file("faker", "providers/geo/__init__.py"))
    files += [installed_file("mimesis", "__init__.py"), *(_mimesis_file(locale, "person") for locale in _LATIN_LOCALES)]
    return Names(*map(Counter, msgspec.msgpack.decode(precomputed("names", b"".join(files), build))))


def _dictionary_file(language: str) -> bytes:
    return installed_file("spellchecker", f"resources/{language}.json.gz")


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

    return array("q", precomputed(f"words-{language}", _dictionary_file(language), build))


def dictionary_loaders() -> list[Callable[[], object]]:
    """Building one takes half a second, which the first request in its language should not have to wait for."""
    return [partial(_dictionary, language) for language in _common_words()]


@lru_cache(maxsize=20_000)
def commonness(word: str, language: str = "en") -> int:
    """From 0, for a lower-case word that the language's dictionary lacks, to 5."""
    entries, key = _dictionary(language), _key(word)
    place = bisect_left(entries, key)
    band = entries[place] - key if place < len(entries) else 0
    return band if band < 1 << _BAND_BITS else 0


def commonness_anywhere(word: str) -> int:
    return max(commonness(word, language) for language in _common_words())


def is_compound(word: str, language: str) -> bool:
    """Whether it is long and ends in a usual word, as German nouns do."""
    return any(commonness(word[start:], language) >= 3 for start in range(4, min(len(word) - 4, 20)))


@cache
def _common_words() -> dict[str, frozenset[str]]:
    """The little words of each language, and the labels that only it has, since a form has no sentences."""
    tables = [("words", key) for key in ("about", "banking", "weekdays")]
    tables += [("cues", key) for key in ("role", "title", "greeting", "signoff")]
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


@cache
def _languages_by_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language, words in _common_words().items():
        for word in words:
            languages.setdefault(word, []).append(language)
    return languages


def language_of(text: str) -> str:
    """One of those with a dictionary. English unless the little words say otherwise."""
    sample, languages = text[:_SAMPLE].lower(), _languages_by_word()
    votes = dict.fromkeys(_common_words(), 0)
    for word in languages.keys() & words_in(sample):
        for language in languages[word]:
            votes[language] += 1
    for language, letters in () if sample.isascii() else _OWN_LETTERS.items():
        votes[language] += sum(letter in sample for letter in letters)
    best = max(votes, key=votes.__getitem__)
    by_chance = 1 if sample.isascii() and len(sample) > _FEW_WORDS else 0
    return best if votes[best] > max(votes["en"], by_chance) else "en"


def words_in(text: str) -> list[str]:
    # Bytes are translated many times faster than text that has accents.
    return text.encode(errors="replace").translate(_WITHOUT_PUNCTUATION).decode().replace("’", " ").split()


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


_BETWEEN_PARTS = regex(r"[\s,・·]+")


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
