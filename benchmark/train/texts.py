"""The texts to learn from. Python's standard library serves as text that names no private person."""

import random
import re
import sysconfig
from functools import cache
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from faker import Faker
from mimesis import Address, Person

from benchmark import documents
from benchmark.train.fitting import FOLDS
from maskwire.detect.names.lexicon import PARTICLES, facts_of, names_of
from maskwire.detect.names.unspaced.characters import CLEAR_SURNAMES, EVERYDAY_SURNAMES, GIVEN, RARE_SURNAMES

CREDIT = re.compile(r"(?i)author|copyright|maintainer|contribut|\bby\b|thanks|\w@\w|\bdue to\b")
# Each Chinese or Japanese text gets this many variants. Of the others, the short ones and some of the rest get one.
VARIANTS, SHORT, SHARE_OF_LONG_TEXTS = 3, 200, 0.15
PLACES = 80  # in each language
SURNAMES = 3 * CLEAR_SURNAMES + 2 * EVERYDAY_SURNAMES + RARE_SURNAMES
STRANGERS_LOCALES = "cs da de en en en es et fi fr hr hu is it nl no pl pt sk sv tr".split()
LOCALES = {"en": "en_US", "de": "de_DE", "es": "es_ES", "fr": "fr_FR", "it": "it_IT", "pt": "pt_BR"}
SHAPES = {"zh": r"[\u4e00-\u9fff]{2,3}", "ja": r"[\u4e00-\u9fff]{2} ?[\u4e00-\u9fff]{0,3}"}


class Text(NamedTuple):
    document: documents.Document
    fold: int


def _code_samples():
    rng = random.Random(1)
    for file in sorted(Path(sysconfig.get_paths()["stdlib"]).glob("*.py")):
        text = file.read_text(errors="ignore")
        for _ in range(3):
            start = text.find("\n", rng.randrange(len(text) + 1)) + 1
            if not CREDIT.search(sample := text[start : start + 900]):
                yield documents.Document("en", "harmless-source", sample, [])


def _place_samples():
    """A tool's argument is often just a town, and many towns sound like people."""
    rng = random.Random(1)
    for language in LOCALES:
        for _ in range(PLACES):
            places = Address(language, seed=rng.random())
            town = places.city()
            written = rng.choice([town, town, f"{town}, {places.state()}", f"{town}, {places.country()}"])
            yield documents.Document(language, "harmless-place", written, [])


@cache
def _read():
    written = [text for file in sorted(documents.FOLDER.glob("*.txt")) for text in documents.read(file)]
    return [
        Text(document, number % FOLDS)
        for number, document in enumerate([*written, *_code_samples(), *_place_samples()])
    ]


@cache
def originals():
    """Without the texts about strangers in public life. By default those may be masked or not."""
    return [text for text in _read() if not text.document.kind.startswith("public-")]


@cache
def about_passwords():
    """These would teach the other classifiers that whatever is technical or chatty is private."""
    written = [text for file in sorted(documents.FOLDER.glob("passwords/*.txt")) for text in documents.read(file)]
    return [Text(document, number % FOLDS) for number, document in enumerate(written)]


@cache
def _japanese_names():
    return sorted(names_of("ja").family), sorted(names_of("ja").given)


def _other_name(name, language, rng):
    if language == "ja":
        surnames, given = _japanese_names()
        return rng.choice(surnames) + " " * (" " in name) + rng.choice(given) * (len(name) > 2)
    if name[0] not in SURNAMES:
        return name
    given = rng.choices(sorted(GIVEN), k=rng.choice([1, 2, 2]))
    return rng.choice(SURNAMES) + "".join(given)


@cache
def _people(language):
    people = Faker(LOCALES[language])
    people.seed_instance(1)
    return people


def _with_ordinary_words(name, language, swaps):
    """Each word of a name in Latin letters becomes a frequent given name or surname, the same one throughout."""

    def ordinary(word):
        if word[0].lower() in PARTICLES:
            return word[0]
        facts, people = facts_of(word[0]), _people(language)
        is_given = facts.given > facts.family if facts.is_listed else not word.start() and word.end() < len(name)
        other = swaps.setdefault(word[0].lower(), (people.first_name() if is_given else people.last_name()).split()[0])
        return other.upper() if word[0].isupper() else other.lower() if word[0].islower() else other

    return re.sub(r"[^\W\d_]{3,}", ordinary, name)


def _with_other_names(document, rng):
    """The same text about other people, so that a name is learned by its place and its kind.

    The texts' own private people have rarer names than most, which would teach that a Mary Johnson is famous.
    """
    text, values, position, swaps = "", [], 0, {}
    for start, end, kind in document.values:
        value = document.text[start:end]
        if kind == "PERSON" and document.language in LOCALES:
            value = _with_ordinary_words(value, document.language, swaps)
        elif kind == "PERSON" and re.fullmatch(SHAPES[document.language], value):
            value = swaps.setdefault(value, _other_name(value, document.language, rng))
        text += document.text[position:start]
        values.append(documents.Marked(len(text), len(text) + len(value), kind))
        text, position = text + value, end
    return document._replace(text=text + document.text[position:], values=values)


def _number_of_variants(document, rng):
    if not any(value.type == "PERSON" for value in document.values):
        return 0
    if document.language in SHAPES:
        return VARIANTS
    return int(document.language in LOCALES and (len(document.text) < SHORT or rng.random() < SHARE_OF_LONG_TEXTS))


@cache
def variants():
    """Each is in the fold of its original."""
    rng = random.Random(1)
    return [
        Text(_with_other_names(document, rng), fold)
        for document, fold in originals()
        for _ in range(_number_of_variants(document, rng))
    ]


def _with_strangers(document, people, rng):
    """A harmless text about people whom nobody knows, in the place of the famous ones."""
    text, values, position, swaps = "", [], 0, {}
    for start, end, _ in document.public:
        name, person = document.text[start:end], rng.choice(people)
        given, family = person.first_name(), person.last_name()
        forms = [f"{given} {family}"] * 3 + [f"{given} {rng.choice(ascii_uppercase)}. {family}"]
        other = swaps.setdefault(name, rng.choice(forms if " " in name else [given, family]))
        text += document.text[position:start]
        values.append(documents.Marked(len(text), len(text) + len(other), "PERSON"))
        text, position = text + (other.lower() if name.islower() and other.isascii() else other), end
    text += document.text[position:]
    is_careless = rng.random() < 0.1 and len(text.lower()) == len(text)
    return documents.Document(document.language, "public-swapped", text.lower() if is_careless else text, values)


@cache
def for_the_model():
    """With the model, anybody who is not famous is masked, whatever the text is about."""
    rng, people = random.Random(1), [Person(locale, seed=1) for locale in STRANGERS_LOCALES]
    famous = [text for text in originals() if text.document.public and text.document.language not in SHAPES]
    return [*_read(), *(Text(_with_strangers(document, people, rng), fold) for document, fold in famous)]


def type_at(document, start, end):
    """The type of the marked value that this stretch touches, if any."""
    return next((value.type for value in document.values if value.start < end and start < value.end), "")
