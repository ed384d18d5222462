"""What both languages share: their scripts, their lists of names, and the cues beside a name."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

from maskwire.detect.names.cues import unspaced_cues
from maskwire.detect.names.lexicon import names_of
from maskwire.detect.names.unspaced.characters import (
    GIVEN,
)
from maskwire.detect.patterns import regex

HAN, KATAKANA, HIRAGANA = r"\u3400-\u9fff\uf900-\ufaff々", r"ァ-ヺーｦ-ﾟ", r"ぁ-ゖ"
HAN_OR_KANA = regex(f"[{HAN}{KATAKANA}{HIRAGANA}]")
_KANA = regex(f"[{KATAKANA}{HIRAGANA}]")
HAN_RUN = regex(f"[{HAN}]+")

_LONGEST_CUE = 6
_LINKING = "のは是为叫"
_SEPARATORS = " 　:：、，,（(「【=\n"


class Lists(NamedTuple):
    surnames: frozenset[str]
    given: frozenset[str]
    surname_characters: Counter[str]
    given_characters: Counter[str]


@cache
def lists_of(language: str) -> Lists:
    names = names_of(language)
    given = Counter("".join(names.given) + "".join(GIVEN) * (1 if language == "ja" else 3))
    return Lists(frozenset(names.family), frozenset(names.given), Counter("".join(names.family)), given)


class Name(NamedTuple):
    """A candidate. Its surname ends at `middle`."""

    start: int
    middle: int
    end: int
    sort: str


@lru_cache(maxsize=8192)
def script_of(character: str) -> str:
    if not character or character in "\n\x0b":
        return "line"
    if "ぁ" <= character <= "ゖ":
        return "hiragana"
    if "ァ" <= character <= "ヺ" or character == "ー":
        return "katakana"
    if HAN_RUN.match(character):
        return "han"
    if character.isalnum():
        return "digit" if character.isdigit() else "letter"
    return "space" if character.isspace() else "mark"


def cue_before(text: str, end: int) -> str:
    return cue_at_end(text[max(end - _LONGEST_CUE - 2, 0) : end])


def cue_after(text: str, start: int) -> str:
    return cue_at_start(text[start : start + _LONGEST_CUE + 1])


@lru_cache(maxsize=4096)
def cue_at_end(before: str) -> str:
    backwards, cues = before.rstrip(_SEPARATORS)[::-1], _cues(-1)
    # A linking word may be the end of the cue itself, as in 我叫.
    found = cues.match(backwards) or cues.match(backwards.lstrip(_SEPARATORS + _LINKING))
    return unspaced_cues()[found[0][::-1]] if found else ""


@lru_cache(maxsize=4096)
def cue_at_start(after: str) -> str:
    found = _cues(1).match(after.lstrip(" 　（("))
    return unspaced_cues()[found[0]] if found else ""


@cache
def _cues(direction: int) -> re.Pattern[str]:
    return re.compile("|".join(re.escape(cue[::direction]) for cue in sorted(unspaced_cues(), key=len, reverse=True)))


def language_of(text: str) -> str:
    """Chinese or Japanese. A short Japanese text may have no kana, but then has marks of its own."""
    return "ja" if _KANA.search(text) or re.search("[様〒々込]|氏名|番号|担当|連絡先|丁目", text) else "zh"
