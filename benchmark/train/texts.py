"""The texts to learn from. Python's standard library serves as text that names no private person."""

import random
import re
import sysconfig
from functools import cache
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from mimesis import Person

from benchmark import documents
from benchmark.train.fitting import FOLDS
from maskwire.detect.names.lexicon import names_of
from maskwire.detect.names.unspaced.characters import CLEAR_SURNAMES, EVERYDAY_SURNAMES, GIVEN, RARE_SURNAMES

CREDIT = re.compile(r"(?i)author|copyright|maintainer|contribut|\bby\b|thanks|\w@\w|\bdue to\b")
VARIANTS = 3
SURNAMES = 3 * CLEAR_SURNAMES + 2 * EVERYDAY_SURNAMES + RARE_SURNAMES
STRANGERS_LOCALES = "cs da de en en en es et fi fr hr hu is it nl no pl pt sk sv tr".split()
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


@cache
def _read():
    written = [text for file in sorted(documents.FOLDER.glob("*.txt")) for text in documents.read(file)]
    return [Text(document, number % FOLDS) for number, document in enumerate([*written, *_code_samples()])]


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


def _with_other_names(document, rng):
    """The same Chinese or Japanese text about other people, so that a name is learned by its place and its kind."""
    text, values, position, swaps = "", [], 0, {}
    for start, end, kind in document.values:
        value = document.text[start:end]
        if kind == "PERSON" and re.fullmatch(SHAPES[document.language], value):
            value = swaps.setdefault(value, _other_name(value, document.language, rng))
        text += document.text[position:start]
        values.append(documents.Marked(len(text), len(text) + len(value), kind))
        text, position = text + value, end
    return document._replace(text=text + document.text[position:], values=values)


def variants():
    """Each is in the fold of its original."""
    rng = random.Random(1)
    unspaced = (text for text in originals() if text.document.language in SHAPES and text.document.values)
    return [Text(_with_other_names(document, rng), fold) for document, fold in unspaced for _ in range(VARIANTS)]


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
