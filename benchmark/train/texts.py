"""The texts to learn from. Python's standard library serves as text that names no private person."""

import random
import re
import sysconfig
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mimesis import Person

from benchmark import documents
from benchmark.train.fitting import FOLDS
from maskwire.detect.names.lexicon import facts_of, is_ordinary_word, names_of
from maskwire.detect.names.unspaced.characters import CLEAR_SURNAMES, EVERYDAY_SURNAMES, GIVEN, RARE_SURNAMES

CREDIT = re.compile(r"(?i)author|copyright|maintainer|contribut|\bby\b|thanks|\w@\w|\bdue to\b")
VARIANTS = 3
SURNAMES = 3 * CLEAR_SURNAMES + 2 * EVERYDAY_SURNAMES + RARE_SURNAMES
FULL_NAME = re.compile(r"\b(?P<given>[A-Z][a-zà-ÿ]+) (?P<family>[A-Z][a-zà-ÿ]+)\b(?! [A-Z])")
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


def _is_full_name(name):
    return facts_of(name["given"]).given > 2 and not is_ordinary_word(name["family"])


def _with_strangers(document, people, rng):
    """A harmless text about people whom nobody knows, in the place of the famous ones."""
    famous = [name for name in FULL_NAME.finditer(document.text) if _is_full_name(name)]
    swaps = {}
    for name in famous:
        given, family = (person := rng.choice(people)).first_name(), person.last_name()
        whole = rng.choice([f"{given} {family}"] * 4 + [f"{given} {person.first_name()[0]}. {family}", family, given])
        swaps |= {name[0]: whole, name["family"]: family}
    parts = re.split(rf"\b({'|'.join(map(re.escape, swaps))})\b", document.text) if swaps else []
    text, values = "", []
    for place, part in enumerate(parts):
        if place % 2:
            values.append(documents.Marked(len(text), len(text) + len(part := swaps[part]), "PERSON"))
        text += part
    is_careless = rng.random() < 0.1 and len(text.lower()) == len(text)
    return document._replace(kind="public-swapped", text=text.lower() if is_careless else text, values=values)


@cache
def for_the_model():
    """With the model, anybody who is not famous is masked, whatever the text is about."""
    rng, people = random.Random(1), [Person(locale, seed=1) for locale in STRANGERS_LOCALES]
    harmless = [text for text in originals() if not text.document.values and text.document.kind != "harmless-source"]
    swapped = [Text(_with_strangers(document, people, rng), fold) for document, fold in harmless for _ in range(2)]
    return [*_read(), *(text for text in swapped if text.document.values)]


def type_at(document, start, end):
    """The type of the marked value that this stretch touches, if any."""
    return next((value.type for value in document.values if value.start < end and start < value.end), "")
