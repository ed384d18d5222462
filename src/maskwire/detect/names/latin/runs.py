"""Finding the words of a scene that may be parts of names, and those of them that stand in a row."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from maskwire.detect.labels.vocabulary import without_accents, word_set
from maskwire.detect.names.cues import cue_ending
from maskwire.detect.names.latin.words import (
    CAPITAL,
    JOINS,
    LETTER,
    SMALL,
    TOKEN,
    is_foreign_namesake,
    may_be_name,
    plain_token,
    sort_of,
)
from maskwire.detect.names.lexicon import EVERYDAY, PARTICLES, commonness, facts_of, latin_names
from maskwire.detect.names.scene import Scene
from maskwire.detect.patterns import regex

_REST_OF_WORD = rf"{LETTER}*+(?:(?:-|['’](?!s\b|ll\b|re\b|ve\b)){LETTER}{{2,}}+)*+(?:(?<=c)['’]h)?"
# A part of an identifier, a path or a call is no name.
_STANDS_FREE = r"(?![0-9_(\[@=/\\]|\+\w|[.:-]\w\w|:[:/])"
_CAPITALISED = regex(
    rf"[{CAPITAL}](?<![{CAPITAL}{SMALL}0-9_$\\/].)(?:(?<!\w[.:].)|(?<=[A-Z]{{2}}:.)){_REST_OF_WORD}"
    rf"(?:{_STANDS_FREE}|(?=/[A-Z]|:mailto))"
)
# `Ana/Luis`, and `OKAFOR/INES` on a ticket.
_SLASH = r"/(?:(?<=[a-z]{3}/)|(?<=\b[A-Z][a-z]{2}/)|(?<= /))"
_AFTER_SLASH = regex(rf"{_SLASH}([{CAPITAL}][{SMALL}]++)(?![A-Z]){_STANDS_FREE}|/(?<=[A-Z]{{3}}/)([A-Z]{{3,}}+)\s")
_ELIDED = r"(?<=ll)['’]\w\w"  # as in the Italian `nell'esempio`
_SMALL_WORD = regex(rf"(?<![\w$\\/.'’-])[{SMALL}]{{3,}}+(?!{_ELIDED}){_STANDS_FREE}")
_OPENS_FIELD = regex(r"(?:[;|\t>=]|[:：|] ?|,|\", |  )\\?[\"']?\Z")
_CLOSES_FIELD = regex(r"\\?[\"']?(?:[,;]\S|,\n|, \"| ?[|}\]]|[\t\r\n\x0b<]|  |\Z)")
_GIVEN_NAME_FOLLOWS = regex(r", [A-Z][a-z]|/[A-Z]{3}")
_INSIDE_SENTENCE = regex(rf"(?<=[{SMALL}0-9,] )[{CAPITAL}][{SMALL}]")
# In a package's metadata, its version comes next.
PACKAGE_NAME = regex(r"[\w.-]+[\\\"',\s]+[Vv]ersion[\\\"' ]*[:=]")
# A system prompt gives the assistant a name.
_YOU_ARE = "You are "
_PERSONA = regex(rf"{_YOU_ARE}\w+(?:, (?:an?|the) |\. )")
_DAY_AND_TIME = regex(r" {1,2}\d\d?,? +(?:\d\d:\d\d|\d{4})")
_STATEMENT = regex(r" = |\w\(|\A\s*(?:class|def|import|return|raise|except) |__")
_CAPITAL_BEGINS_PROSE = regex(rf"\W*[{CAPITAL}][{SMALL}']* (?:[^\n:]{{20}}|[^\n:]*[.!?])")
_TECHNICAL = regex(r"[_(=:](?:(?<=[a-z]_)[a-z]|(?<=\w\()\w*\)|(?<= =) |(?<=[a-z]:)  )")
_LONGEST_CARELESS, _LONGEST_RUN = 3000, 7
_MANY_LISTS = 3
_ORDINARY = ("unlisted-common", "unlisted-known")


class Word(NamedTuple):
    start: int
    end: int
    text: str


class Run(NamedTuple):
    """Words in a row, with only particles and the stops of initials between them."""

    words: Sequence[Word]
    sorts: Sequence[str]


@lru_cache(maxsize=20_000)
def _is_small_given_name(word: str, language: str) -> bool:
    is_listed = word.islower() and without_accents(word) in latin_names().given
    # The dictionaries were made from subtitles, in which the best-known names are frequent words.
    usual = commonness(word, language) - (facts_of(word).given >= _MANY_LISTS)
    return is_listed and may_be_name(word) and usual < EVERYDAY


@lru_cache(maxsize=20_000)
def _is_in_no_dictionary(word: str, language: str) -> bool:
    return word.islower() and word.isalpha() and not commonness(word) and not commonness(word, language)


def _is_careless(scene: Scene) -> bool:
    """Whoever writes capitals elsewhere would give a name one too."""
    text, start, end = scene.text, scene.start, scene.end
    is_casual = end - start < _LONGEST_CARELESS and not _CAPITAL_BEGINS_PROSE.match(text, start)
    return is_casual and not _TECHNICAL.search(text, start, end)


def _careless_words(scene: Scene, known: set[str]) -> Iterator[Word]:
    """Words in lower case that are given names, found already, in no dictionary, or after a name or a title."""
    language, after_name = scene.language, -1
    names = known | {word for word in scene.words if _is_small_given_name(word, language)}
    strange = {word for word in scene.words if _is_in_no_dictionary(word, language)}
    before_names = names | (scene.words & word_set("cues", "title"))
    for word in _SMALL_WORD.finditer(scene.text, scene.start, scene.end) if before_names or strange else ():
        if word[0] in before_names or word[0] in strange or word.start() == after_name:
            after_name = word.end() + 1 if word[0] in before_names else after_name
            yield Word(*word.span(), word[0])


def _occurrences(words: set[str], scene: Scene) -> Iterator[Word]:
    for word in words:
        at = scene.start - 1
        while (at := scene.text.find(word, at + 1, scene.end)) >= 0:
            if (found := _SMALL_WORD.match(scene.text, at, scene.end)) and found[0] == word:
                yield Word(*found.span(), word)


def _small_words(scene: Scene) -> Iterator[Word]:
    found = set(re.findall(r"[^\W\d_]{3,}", scene.known_words))
    known = {word for word in found and found & scene.words if commonness(word, scene.language) < EVERYDAY}
    return _careless_words(scene, known) if _is_careless(scene) else _occurrences(known, scene)


def _words(scene: Scene) -> list[Word]:
    text, start, end = scene.text, scene.start, scene.end
    places = [word.span() for word in _CAPITALISED.finditer(text, start, end)]
    places += (word.span(word.lastindex or 0) for word in _AFTER_SLASH.finditer(text, start, end))
    words = [Word(start, end, text[start:end]) for start, end in places if text[start].isupper()]
    words += _small_words(scene)
    words = [word for word in words if may_be_name(word.text) or is_foreign_namesake(word.text, scene.language)]
    return sorted(word for word in words if not scene.is_taken(word.start, word.end))


def runs(scene: Scene) -> Iterator[Run]:
    """Those that the classifier is to be asked about."""
    text, rows = scene.text, list[list[Word]]()
    for word in _words(scene):
        if rows and len(rows[-1]) < _LONGEST_RUN and JOINS.fullmatch(text, rows[-1][-1].end, word.start):
            rows[-1].append(word)
        else:
            rows.append([word])
    for words in rows:
        run = Run(words, _sorts_in(words, scene.language))
        if not (_is_hopeless_word(scene, run) if len(words) == 1 else _is_no_name(text, run)):
            yield run


def _sorts_in(words: Sequence[Word], language: str) -> list[str]:
    sorts = [sort_of(word.text, language) for word in words]
    if len(words) > 1 and sorts[0] == "thing" and facts_of(words[0].text).given and sorts[1].endswith(("new", "rare")):
        sorts[0] = "given-known"  # Hugo is a tool, and Hugo Lefèvre is not
    return sorts


def fills_field(text: str, start: int, end: int) -> bool:
    """Whether it is all that a cell or a field holds."""
    return bool(_CLOSES_FIELD.match(text, end) and _OPENS_FIELD.search(text, max(start - 4, 0), start))


def _is_hopeless_word(scene: Scene, run: Run) -> bool:
    text, (start, end, word), sort = scene.text, run.words[0], run.sorts[0]
    if PACKAGE_NAME.match(text, start) or (start >= len(_YOU_ARE) and _PERSONA.match(text, start - len(_YOU_ARE))):
        return True
    if sort in _ORDINARY:
        # Only German gives a word a capital inside a sentence.
        stands_out = sort == "unlisted-known" and scene.language != "de" and _INSIDE_SENTENCE.match(text, start)
        return not stands_out and not _follows_title(text, start)
    if sort == "initial" or (word.lower() in PARTICLES and word != "Ben") or _DAY_AND_TIME.match(text, end):
        return True  # the last is `Jan 4 10:00`
    if fills_field(text, start, end) and sort.endswith("common") and text.count(word, scene.start, scene.end) > 2:
        return True  # `Silver` as a plan; under a label for names it has been found
    if word.isupper() and (sort.endswith("common") or (sort.startswith("unlisted") and len(word) < 7)):
        return not _follows_title(text, start) and not _GIVEN_NAME_FOLLOWS.match(text, end)
    return _is_no_name(text, run)


def _is_no_name(text: str, run: Run) -> bool:
    """Ordinary words, and the identifiers of a program."""
    start, end = run.words[0].start, run.words[-1].end
    if not all(sort.startswith(("unlisted", "thing")) for sort in run.sorts):
        return False
    ends_as_a_thing = run.sorts[-1] in _ORDINARY and run.sorts.count("unlisted-new") < 2
    if ends_as_a_thing or all(sort in (*_ORDINARY, "thing") for sort in run.sorts):
        return not _follows_title(text, start)  # `Codec Registry`
    is_quoted = text[start - 1 : start] in "\"'" and len(run.words) > 1
    line = text[max(start - 60, 0) : start].rpartition("\n")[2] + text[end : end + 3]
    return not is_quoted and bool(_STATEMENT.search(line))


def _follows_title(text: str, start: int) -> bool:
    return _ends_in_title(text[max(start - 16, 0) : start])


@lru_cache(maxsize=4096)
def _ends_in_title(before: str) -> bool:
    return cue_ending([plain_token(token) for token in TOKEN.findall(before) if token.isalpha()]) in (
        "title",
        "relation",
    )
