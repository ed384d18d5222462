"""Choosing the stretches of a text that the model should see. Most of a source file is not worth its time."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from maskwire.detect.names.model.words import NOT_NAMES, Tagger, may_be_name
from maskwire.detect.rule import Range

_LETTER = r"[^\W\d_\u2e80-\uffff]"
# A word that stands free, as in prose, and is no part of an identifier, a path or a call.
_FREE_WORD = re.compile(
    rf"(?<![A-Za-z0-9_$@\\\u00c0-\u052f])(?<![\w)\]][./:-])(?<![./]/)(?<!::)(?<!->)(?<!^/)(?<! /){_LETTER}++"
    rf"(?:['’-]{_LETTER}{{2,}}+)*+"
    r"(?![0-9_(\[@=/\\]|[.:-]\w\w|::| = )"
)
# A line, or a sentence of a long one. The stop after an initial or a title ends nothing.
_SEGMENT = re.compile(
    r"(?:[^\n.!?]|[.!?](?! +[A-Z])|(?<=\b[A-Z])\.|(?<=\b[A-Z][a-z])\.|(?<=\b[A-Z][a-z]{2})\.|\?(?=.{0,30}$)){1,600}+"
    r"(?:(?<=\w)\w{1,30})?[.!?]?",
    re.MULTILINE,
)
_CODE = re.compile(
    r"\w\([^ s]|[={}]|;\s*$|[a-z]_[a-z]+\b(?![\w.]*@)|^\s*"
    r"(?:#(?!#| [A-Z][a-z]+$)|//|/\*|(?:def|class|import|return|raise|except) )|\"\"\"|->|::|^\s{4,}\S"
    r"|^\s*['\"].*['\"](?::|,\s*$)"
)
_PROSE_IN_CODE = re.compile(r"(?:#|//|/\*|^\s*\*|\"\"\"|--) *(.*)|\"([^\"]*)\"|'([^']*)'")
NEIGHBOURS = 12


class Stretch(NamedTuple):
    start: int
    text: str  # as the model reads it


def _worth_reading(words: list[str], technical: bool, tagger: Tagger) -> bool:
    capitals = [word[0].isupper() and not word.isupper() and word.lower() not in NOT_NAMES for word in words]
    for place, word in enumerate(words):
        if not capitals[place]:
            continue
        paired = any(capitals[place + 1 : place + 3])
        if not technical:
            if place or paired or may_be_name(word, tagger):
                return True
        # In code nearly every capitalised word is a class or begins a sentence.
        elif word.istitle() or word.startswith(("Mc", "Mac", "De")):
            telling = paired or any(capitals[place - 1 : place]) or len(words) == 1 or (place and tagger.rank(word))
            if telling and may_be_name(word, tagger):
                return True
    return False


def _recase(text: str, words: list[Range], caseless: bool, tagger: Tagger) -> str:
    """The model goes by capitals, so text that has none, or only those, gets them where a name may be."""
    letters = list(text)
    for start, end in words:
        word = text[start:end]
        if word.isupper() and len(word) > 3 and len(word.lower()) == len(word):
            letters[start:end] = word.title() if may_be_name(word, tagger) else word.lower()
        elif caseless and (
            may_be_name(word, tagger) if len(word) > 1 else text[start - 1 : start] == " " and word not in "ai"
        ):
            letters[start] = word[0].upper()[0]
    return "".join(letters)


def stretches(text: str, tagger: Tagger) -> Iterator[Stretch]:
    """In source code, only comments and strings can hold a name."""
    segments = list(_SEGMENT.finditer(text))
    marks = [len(_CODE.findall(segment[0])) for segment in segments]
    coded = [0, *accumulate(map(bool, marks))]
    for place, segment in enumerate(segments):
        first, last = max(place - NEIGHBOURS, 0), min(place + NEIGHBOURS + 1, len(segments))
        line = segment[0]
        technical = marks[place] > 1 or coded[last] - coded[first] >= max((last - first) // 3, 2)
        if technical and line.islower():
            continue
        parts = (
            [part.span(part.lastindex or 0) for part in _PROSE_IN_CODE.finditer(line)]
            if technical and marks[place]
            else []
        )
        if technical and not parts and marks[place] > 1:
            continue
        for start, end in parts or [(0, len(line))]:
            written = line[start:end]
            ranges = [word.span() for word in _FREE_WORD.finditer(written)]
            # Someone who capitalises nothing nearby would not capitalise a name either.
            caseless = not technical and text[max(segment.start() - 200, 0) : segment.end() + 200].islower()
            caseless = caseless or (not technical and len(segments) < 4 and written.replace("I", "").islower())
            read = written if technical else _recase(written, ranges, caseless, tagger)
            if _worth_reading([read[a:b] for a, b in ranges], technical, tagger):
                yield Stretch(segment.start() + start, read)
