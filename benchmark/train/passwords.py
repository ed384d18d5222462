"""The two classifiers for passwords that no label stands over: one for a word's spelling, one for its place."""

import random
import string
import sysconfig
from importlib.metadata import distribution
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmark import documents
from benchmark.train import texts
from benchmark.train.fitting import FOLDS, Rows, report, write
from maskwire.detect.detector import Detector
from maskwire.detect.labels.vocabulary import by_language, without_accents
from maskwire.detect.names.lexicon import dictionary_counts, latin_names, not_people
from maskwire.detect.names.scene import Scene
from maskwire.detect.passwords import finder
from maskwire.detect.passwords.spelling import spelling_features
from maskwire.detect.passwords.words import is_something_else, words_between
from maskwire.detect.scanner import soften
from maskwire.detect.spans import DEFAULT_ENTITIES

# It takes up the surplus of true examples among the words that a rule has found already.
FOUND_BY_RULE = "found by a rule"
LIBRARIES = """
    aiohttp beautifulsoup4 cryptography fastapi httpx numpy onnx onnxruntime openpyxl pillow pydantic pypdfium2 redis
    rich scikit-learn scipy uvicorn
""".split()
PIECE, PIECES_OF_A_FILE = 450, 6
INVENTED = 1500
TO_LEET = str.maketrans("oiea", "013@")


class Example(NamedTuple):
    text: texts.Text
    scene: Scene
    place: tuple[int, int]
    is_found_by_rule: bool

    @property
    def word(self):
        return self.scene.text[slice(*self.place)]

    @property
    def truth(self):
        """A user name is `OTHER`, and is to stay readable."""
        kind = texts.type_at(self.text.document, *self.place)
        return kind == "SECRET" or (False if kind in ("", "OTHER") else None)


def _harmless_files():
    """Python's standard library and some of our dependencies, without the tests, which hold passwords."""
    library = Path(sysconfig.get_paths()["stdlib"])
    files = [*library.glob("*.py"), *library.glob("*/*.py")]
    for name in LIBRARIES:
        files += (file.locate() for file in distribution(name).files if file.suffix in (".py", "") and "/" in str(file))
    return sorted(file for file in files if "test" not in str(file) and (file.suffix or file.name == "METADATA"))


def _source_code():
    for number, file in enumerate(_harmless_files()):
        text = file.read_text(errors="ignore")
        pieces = (text[start : start + PIECE] for start in range(0, len(text), PIECE))
        for piece in islice((piece for piece in pieces if any(words_between(piece, 0, PIECE))), PIECES_OF_A_FILE):
            yield texts.Text(documents.Document("en", "harmless-source", piece, []), number % FOLDS)


def _candidates(scene):
    words = dict.fromkeys(words_between(scene.text, 0, len(scene.text)))
    return [place for place in words if not scene.is_taken(*place) and not is_something_else(scene.text, *place)]


def examples():
    detector = Detector(set(DEFAULT_ENTITIES), guesses=False)
    for text in [*texts.originals(), *texts.about_passwords(), *_source_code()]:
        written, found = soften(text.document.text), detector.scan(text.document.text).spans
        scene = Scene(written, 0, len(written), found)
        yield from (Example(text, scene, place, False) for place in _candidates(scene))
        for secret in (span for span in found if span.type == "SECRET" and text.document.values):
            scene = Scene(written, 0, len(written), [span for span in found if span != secret])
            if secret[:2] in _candidates(scene):
                yield Example(text, scene, secret[:2], True)


def _invented_passwords():
    """The texts have too few to show every way of making one."""
    rng, words = random.Random(1), sorted(latin_names().given)
    for language in by_language("words", "common"):
        words += sorted(word for word, count in dictionary_counts(language).items() if count > 2000)
    words = [without_accents(word) for word in words if word.isalpha() and 3 < len(word) < 10]
    for _ in range(INVENTED):
        first, second = (rng.choice([word, word.title()]) for word in rng.sample(words, 2))
        number = rng.choice([rng.randrange(10), rng.randrange(100), rng.randrange(10_000), rng.randrange(1950, 2030)])
        symbol, joint = rng.choice("!!!#$%&*@"), rng.choice("-_.!#&@")
        generated = "".join(rng.choices(string.ascii_letters + string.digits * 2 + "!#$%&*@", k=rng.randint(8, 16)))
        forms = [f"{first}{number}", f"{first}{number}{symbol}", f"{first}{joint}{number}", f"{first}{second}{number}"]
        forms += [f"{first}{joint}{second}{number}", f"{first}{number}{second}", f"{first}{second}{symbol}{number}"]
        forms.append(f"{first}{rng.choice('@@#!')}{rng.choice(['123', '123', '1234', '12345'])}")
        phrase = rng.choice(["-", "-", ".", "_", ""]).join(rng.sample(words, rng.choice([3, 4]))).lower()
        yield rng.choice([*forms, f"{first.translate(TO_LEET)}{number}", generated, phrase])


def _invented_products():
    """A tool or a device with its version, which is spelled much as a pet's name with a number is."""
    rng = random.Random(1)
    for name in sorted(name for name in not_people() if name.isalpha() and name.isascii()):
        version = rng.choice([rng.randrange(1, 20), rng.randrange(1, 100), rng.randrange(2000, 2030)])
        yield rng.choice([f"{name}{version}", f"{name.title()}{version}", f"{name}@{version}", f"{name}-{version}"])


def _train_spelling(met):
    """Returns each word's score by weights that have not seen it."""
    rows, words = Rows(), {example.word: example for example in met}
    for word, example in words.items():
        # `Budget2025` is spelled just as a password is. Only its place can tell.
        is_namesake = example.text.document.kind == "harmless-project-name"
        rows.add(spelling_features(word), None if is_namesake else example.truth, example.text.fold)
    for invented, is_password in ((_invented_passwords(), True), (_invented_products(), False)):
        for number, word in enumerate(invented):
            rows.add(spelling_features(word), is_password, number % FOLDS)
    weights, scores = rows.fit(0.3, smallest=0.06)
    write("password-spelling", weights)
    return dict(zip(words, scores, strict=False))


def train_passwords():
    met, rows = list(examples()), Rows()
    likeness = _train_spelling(met)
    met = [example for example in met if likeness[example.word] > finder.HOPELESS]
    for example in met:
        features = finder.features(example.scene, example.place, spelled := likeness[example.word])
        features += [FOUND_BY_RULE] * example.is_found_by_rule
        rows.add(features, example.truth, example.text.fold, spelling=spelled)
    weights, scores = rows.fit(0.3, smallest=0.05)
    del weights[FOUND_BY_RULE]
    write("passwords", weights)
    real = [(example, score) for example, score in zip(met, scores, strict=True) if not example.is_found_by_rule]
    report("passwords", [example.truth for example, _ in real], [score > finder.THRESHOLD for _, score in real])
