"""Looks for patterns in the source that a short text makes hang. Exits 1 if there is one.

For each pattern it writes texts that nearly match, with long repeats of a few characters and a wrong ending.
"""

import importlib
import pkgutil
import random
import re
import signal
import sys
from functools import cache
from re import _compiler, _parser
from unittest.mock import patch

TRIALS, LONG_REPEAT, LONGEST_TEXT, SECONDS = 1500, 40, 400, 0.3
ALPHABET = "aAz09 _-./\\:=\"'(),;@\n\té中あア"
REPEATS = (_parser.MAX_REPEAT, _parser.MIN_REPEAT, _parser.POSSESSIVE_REPEAT)
CHARACTERS = (_parser.IN, _parser.ANY, _parser.NOT_LITERAL)


def patterns():
    """Every one that maskwire compiles, whether on import or at work on the examples and the held-out texts."""
    compiled, compile_pattern = {}, re._compile

    def noting(pattern, flags):
        result = compile_pattern(pattern, flags)
        if sys._getframe(2).f_globals["__name__"].startswith("maskwire") and isinstance(pattern, str):
            compiled[pattern] = result
        return result

    with patch("re._compile", noting):
        import maskwire
        from benchmark import documents
        from maskwire.detect.patterns import pattern_compilers
        from maskwire.detect.rules import RULES
        from tests.support.invented import invent, marked

        for found in pkgutil.walk_packages(maskwire.__path__, "maskwire."):
            if not found.name.endswith("__main__"):
                importlib.import_module(found.name)
        for compile_one in pattern_compilers():
            compile_one()
        texts = [each.text for file in documents.FOLDER.glob("held-out/*.txt") for each in documents.read(file)]
        texts += (marked(invent(example))[0] for rule in RULES for example in rule.matches)
        masker = maskwire.Masker()
        for text in texts:
            masker.detect(text)
    return list(compiled.values())


@cache
def _members(operation, argument):
    node = (operation, list(argument) if operation is _parser.IN else argument)
    one = _compiler.compile(_parser.SubPattern(_parser.State(), [node]))
    return frozenset(filter(one.match, ALPHABET))


def _written(tree, rng, favourites):
    """A text that the parsed pattern matches, but for what it looks ahead or behind at."""
    text = ""
    for operation, argument in tree:
        if operation is _parser.LITERAL:
            text += chr(argument)
        elif operation in CHARACTERS:
            members = _members(operation, tuple(argument) if operation is _parser.IN else argument)
            text += next((character for character in favourites if character in members), "")
        elif operation is _parser.BRANCH:
            text += _written(rng.choice(argument[1]), rng, favourites)
        elif operation is _parser.SUBPATTERN:
            text += _written(argument[-1], rng, favourites)
        elif operation in REPEATS:
            fewest, most, repeated = argument
            text += _written(repeated, rng, favourites) * min(rng.choice([fewest, fewest + 1, LONG_REPEAT]), most)
    return text[:LONGEST_TEXT]


def _give_up(_signal, _frame):
    raise TimeoutError


def text_that_hangs(pattern):
    rng, tree = random.Random(1), _parser.parse(pattern.pattern, pattern.flags & ~re.UNICODE)
    signal.signal(signal.SIGVTALRM, _give_up)
    for _ in range(TRIALS):
        text = _written(tree, rng, rng.sample(ALPHABET, len(ALPHABET)))
        text = text[: rng.choice([None, rng.randrange(len(text) + 1)])] + rng.choice("\0!")
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
            pattern.fullmatch(text)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except TimeoutError:
            return text
    return None


def main():
    tried = patterns()
    hanging = [f"{each.pattern[:80]}\n    on {text[:100]!r}" for each in tried if (text := text_that_hangs(each))]
    print(f"{len(tried)} patterns, {len(hanging)} hang", *hanging, sep="\n")
    sys.exit(bool(hanging))


if __name__ == "__main__":
    main()
