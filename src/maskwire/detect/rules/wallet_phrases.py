"""Wallet phrases that no label marks."""

from collections.abc import Iterator
from functools import cache

from mnemonic import Mnemonic

from maskwire.detect.labels.vocabulary import word_set
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range, Rule

_FEWEST_SEED_WORDS = 12
_SEED_REACH = 200
# Three to eight letters, but not "and" or "the". Without that exception, most prose would stop the scan.
_COULD_BE_LISTED = r"(?:[a-z]{4,8}|[b-su-z][a-z]{2}|a[a-mo-z][a-z]|any|t[a-gi-z][a-z])"
_ENDS_PHRASE = r"(?:[a-z]{1,2}\b|[a-z]{9}|[^a-z]|and|the)"
_LISTED, _MISSPELLED = "w", "?"
_LENGTHS = (12, 15, 18, 21, 24)
# Listed words, then perhaps one that is not, then more. People ask about a phrase when it fails.
_WITH_ONE_MISTAKE = regex(r"(?<!w)(?=(?P<before>w*)(?:\?(?P<after>w*))?)")
_SEED_WORD = regex(r"(?P<gap>[\s\x0b,\"'|]*+(?:\d{1,2}[.):] ?)?)(?P<word>[^\s\x0b,.\"'|]++|\.)")


@cache
def seed_words() -> list[str]:
    """BIP 39's list: short, common and distinct words, which never change."""
    return Mnemonic("english").wordlist


@cache
def _seed_words() -> frozenset[str]:
    return frozenset(seed_words())


def _wallet_phrase(text: str, at: int) -> Iterator[Range]:
    start, is_numbered = max(at - _SEED_REACH, 0), text[at - 4 : at - 2].endswith((".", ")"))
    last_words = text[start:at].replace(",", " ").split()[-_FEWEST_SEED_WORDS - 2 :]
    if not is_numbered and sum(map(_seed_words().__contains__, last_words)) < _FEWEST_SEED_WORDS - 2:
        return
    words = list(_SEED_WORD.finditer(text, start, at + 400))
    outline = "".join(_LISTED if word["word"] in _seed_words() else _other(word["word"]) for word in words)
    for first, end in _phrases_in(outline):
        spelled = [word["word"] for word in words[first:end]]
        # The list itself, or a part of it, is in alphabetical order.
        if len(set(spelled)) >= len(spelled) - 2 and spelled != sorted(spelled):
            yield words[first].start("word"), words[end - 1].end()


def _phrases_in(outline: str) -> Iterator[Range]:
    """A word that is not listed counts if it brings the phrase to a proper length, or joins its two halves."""
    for run in _WITH_ONE_MISTAKE.finditer(outline):
        before, after = len(run["before"]), len(run["after"] or "")
        is_proper = run["after"] is not None and before + 1 + after in _LENGTHS
        is_in_the_middle = 1 < min(before, after) <= max(before, after) < _FEWEST_SEED_WORDS <= before + after
        if is_proper or is_in_the_middle:
            yield run.start(), run.end("after")
        elif before >= _FEWEST_SEED_WORDS:
            yield run.span("before")


def _other(word: str) -> str:
    return _MISSPELLED if word.isalpha() and word.islower() and word not in word_set("words", "common") else " "


RULES = [
    Rule(
        "wallet-phrase",
        "SECRET",
        rf"(?:\b{_COULD_BE_LISTED},? ){{11}}[a-z]{{3,8}}(?:[^a-z ,]|$|,? {_ENDS_PHRASE})",
        _wallet_phrase,
        clue=r"(?:[a-z]{3,8},? ){11}",
        summary="Twelve words or more from the BIP 39 list",
        matches=(
            "it says «{seed:12}».",
            "is «{seed:5} herron {seed:6}» valid?",
            "they are «{seed:12}» but the balance is gone",
        ),
        rejects=("abandon ability able about above absent absorb abstract absurd abuse access accident",),
    ),
    Rule(
        "numbered-wallet-phrase",
        "SECRET",
        r"10[.)] [a-z]{3,8}\s+11[.)] [a-z]",
        _wallet_phrase,
        summary="The same as a numbered list",
        matches=("1. «{seed:1} " + " ".join(f"{number}. {{seed:1}}" for number in range(2, 13)) + "»",),
        rejects=(" ".join(f"{number}. step" for number in range(1, 13)),),
    ),
]
