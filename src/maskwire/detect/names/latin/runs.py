"""Candidates for names in Latin letters, one for each word, and what the classifier is told about them."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from maskwire.detect.labels.vocabulary import keys_of, phrases, without_accents, word_set
from maskwire.detect.names.classifier import Candidate
from maskwire.detect.names.cues import LONGEST_CUE, spaced_cues
from maskwire.detect.names.lexicon import PARTICLES, commonness, facts_of, language_of, latin_names
from maskwire.detect.names.scene import Scene
from maskwire.detect.names.spelling import namelike
from maskwire.detect.rule import Range

_CAPITAL, _SMALL = "A-ZÀ-ÖØ-ÞĀ-ſƠƯȘȚḀ-ỿ", "a-zß-öø-ÿĀ-ſơưșțḀ-ỿ\u0300-\u036f"
_LETTER = f"[{_CAPITAL}{_SMALL}]"
_REST_OF_WORD = rf"{_LETTER}*+(?:(?:-|['’](?!s\b|ll\b|re\b|ve\b)){_LETTER}{{2,}}+)*+"
# A part of an identifier, a path or a call is no name.
_STANDS_FREE = r"(?![0-9_(\[@=/\\]|[.:-]\w\w|::)"
_CAPITALISED = re.compile(
    rf"[{_CAPITAL}](?<![{_CAPITAL}{_SMALL}0-9_$\\/].)(?<!\w[.:].){_REST_OF_WORD}(?:{_STANDS_FREE}|(?=/[A-Z]))"
)
_AFTER_SLASH = re.compile(rf"(?<=[a-z]/)[{_CAPITAL}][{_SMALL}]++{_STANDS_FREE}|(?<=[A-Z]{{3}}/)[A-Z]{{3,}}+(?= M[RSI])")
_SMALL_WORD = re.compile(rf"(?<![\w$\\/.'’-])[{_SMALL}]{{3,}}+{_STANDS_FREE}")
_TOKEN = re.compile(rf"{_LETTER}+(?:['’]{_LETTER}+)?|\d+|[\n\x0b]+|[^\s\w]")
_JOINS = re.compile(
    rf"(?: {{1,2}}|(?<=\b[A-Z])\. ?)(?:(?:{'|'.join(sorted(PARTICLES - {'e', 'y'}))})[ -]){{0,2}}(?:d['’])?"
)
_CODE_LINE = re.compile(r"\w\(|[={}]|;\s*$|\w_\w|^\s*(?:#|//|/?\*|def |class |import )")
_OPENS_FIELD = re.compile(r"(?:[;|\t>=]|[:：|] ?|,|\", |  )\\?[\"']?\Z")
_CLOSES_FIELD = re.compile(r"\\?[\"']?(?:[,;]\S|,\n|, \"| ?[|}\]]|[\t\r\n\x0b<]|  |\Z)")
_GIVEN_NAME_FOLLOWS = re.compile(r", [A-Z][a-z]|/[A-Z]{3,} M")
_DAY_AND_TIME = re.compile(r" {1,2}\d\d?,? +(?:\d\d:\d\d|\d{4})")
_STATEMENT = re.compile(r" = |\w\(|\A\s*(?:class|def|import|return|raise|except) |__")
_IDENTIFIER = re.compile(r"[a-z]{3}[A-Z][a-z]{2}|[A-Z]{3}[a-z]{2}|\A[JCLDSN]['’][a-z]")
_CAPITAL_BEGINS_PROSE = re.compile(rf"\W*[{_CAPITAL}][{_SMALL}']* (?:[^\n:]{{20}}|[^\n:]*[.!?])")
_TECHNICAL = re.compile(r"[a-z]_[a-z]|\w\(\w*\)| = |(?m:^[a-z]+: {2,})")
_CONTEXT = 56
_DOUBTFUL, _SURE = -2.0, 1.2


class _Word(NamedTuple):
    start: int
    end: int
    text: str


def _band(count: int) -> int:
    return min(count, 2) if count < 4 else 3 if count < 9 else 4


@lru_cache(maxsize=20_000)
def _sort(word: str, language: str) -> str:
    """A rough class: a listed given name or surname, an ordinary word, or neither."""
    if len(word) == 1:
        return "initial"
    facts = facts_of(word)
    if facts.is_a_thing:
        return "thing"
    usual = max(facts.commonness, commonness(word.lower(), language))
    listed = "given" if facts.given > facts.family or facts.given > 3 else "family" if facts.family else "unlisted"
    return f"{listed}-{'common' if usual >= 4 else 'known' if usual >= 2 else 'rare' if usual else 'new'}"


@lru_cache(maxsize=20_000)
def _own_features(word: str, sort: str, language: str) -> tuple[str, ...]:
    facts, lower = facts_of(word), word.lower()
    local = commonness(lower, language)
    case = "small" if word.islower() else "capitals" if word.isupper() else "title" if word.istitle() else "mixed"
    return (
        "bias",
        f"sort:{sort}|{case}",
        f"case:{case}|{min(len(word), 6)}",
        f"given:{_band(facts.given)}|{facts.commonness}",
        f"family:{_band(facts.family)}|{facts.commonness}",
        f"local:{language}|{local}|{facts.is_listed}",
        f"ends:{lower[-3:]}",
        f"ends:{lower[-2:]}|{language}",
        f"long:{len(word) > 11}|{language == 'de'}",
        f"spelled:{namelike(without_accents(lower))}|{sort.partition('-')[0]}|{bool(local or facts.commonness)}",
        f"cue:{spaced_cues().get((without_accents(lower),))}",
    )


@cache
def _never_names() -> frozenset[str]:
    cues = {words[0] for words, kind in spaced_cues().items() if len(words) == 1 and kind != "weak-label"}
    months = word_set("words", "months") - {"april", "may", "june", "august", "julio"}
    words = {*cues, *word_set("words", "common"), *word_set("words", "own"), *months, *phrases("words", "refusals")}
    words |= word_set("words", "weekdays") - {"domingo"} | {month[:3] for month in months} - {
        "jan",
        "mar",
        "ago",
        "gen",
        "dez",
    }
    words |= {
        word for kind in keys_of("labels") if kind != "nothing" for word in word_set("labels", kind) if len(word) > 4
    }
    words |= {"name", "nom", "nome", "nombre", "prenom", "forename", "iban", "email", "dob", "mrn", "ssn"}
    return frozenset(words - {"will", "ben", "dan", "mia", "al", "e", "o", "y", "i", "a"}) | {"i'm", "i've", "i'd"}


@lru_cache(maxsize=20_000)
def _may_be_name(word: str) -> bool:
    if not word[0].isupper():
        facts = facts_of(word)
        return not facts.is_a_thing and facts.commonness < 4 and without_accents(word) not in _never_names()
    if word.lower() in PARTICLES or word in ("Lo", "De"):
        return word.istitle() or word != "DE"
    return without_accents(word.lower()) not in _never_names() and not _IDENTIFIER.search(word)


@cache
def _given_names() -> frozenset[str]:
    return frozenset(latin_names().given)


def _small_words(scene: Scene, language: str) -> Iterator[_Word]:
    """Words in lower case that are listed as given names, found already, or after one of those or a cue."""
    text = scene.text
    present, given = scene.words, _given_names()
    listed = present & given | present.intersection(re.findall(r"[^\W\d_]{3,}", scene.known_words))
    if not text.isascii():
        listed |= {word for word in present if not word.isascii() and word.islower() and without_accents(word) in given}
    listed = {word for word in listed if _may_be_name(word) and commonness(word, language) < 4}
    is_careless = scene.end - scene.start < 3000 and not _CAPITAL_BEGINS_PROSE.match(text, scene.start)
    if not is_careless or _TECHNICAL.search(text, scene.start, scene.end):
        # Whoever writes capitals elsewhere would give a name one too.
        listed, is_careless = {word for word in listed if word in scene.known_words}, False
    if not listed and not is_careless:
        return
    follows = -2
    for word in _SMALL_WORD.finditer(text, scene.start, scene.end) if is_careless else _occurrences(listed, scene):
        is_new = is_careless and not commonness(word[0]) and not commonness(word[0], language)
        if word[0] in listed or is_new or (word.start() == follows + 1 and is_careless and _may_be_name(word[0])):
            follows = word.end() if word[0] in listed else follows
            yield _Word(*word.span(), word[0])


def _occurrences(words: set[str], scene: Scene) -> Iterator[re.Match[str]]:
    for word in words:
        at = scene.start - 1
        while (at := scene.text.find(word, at + 1, scene.end)) >= 0:
            if (found := _SMALL_WORD.match(scene.text, at, scene.end)) and found[0] == word:
                yield found


def _runs(scene: Scene, language: str) -> Iterator[list[_Word]]:
    """Words in a row, with the particles and initials' stops between them."""
    text = scene.text
    patterns = (_CAPITALISED, _AFTER_SLASH) if "/" in text[scene.start : scene.end] else (_CAPITALISED,)
    found = {word.span() for pattern in patterns for word in pattern.finditer(text, scene.start, scene.end)}
    words = [_Word(start, end, text[start:end]) for start, end in found if text[start].isupper()]
    run: list[_Word] = []
    for word in sorted([*words, *_small_words(scene, language)]):
        if not _may_be_name(word.text) or scene.is_taken(word.start, word.end):
            continue
        if run and (len(run) > 6 or not _JOINS.fullmatch(text, run[-1].end, word.start)):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


@lru_cache(maxsize=20_000)
def _plain(token: str) -> str:
    return "\n" if token[0] in "\n\x0b" else "0" if token[0].isdigit() else without_accents(token).lower() or "."


def _cue_before(words: Sequence[str]) -> str:
    cues = spaced_cues()
    last = tuple(words[-LONGEST_CUE:])
    for start in range(len(last)):
        if cue := cues.get(last[start:]):
            return cue
    # French and Italian join an article to it, as in `l'avv.`
    return cues.get((last[-1].rpartition("l'")[2],), "") if last else ""


def _surroundings(scene: Scene, start: int, end: int) -> tuple[list[str], list[str]]:
    """What stands around a run: the facts that are also weighed by each word's sort, and the others."""
    text = scene.text
    before = ["^", "^", *map(_plain, _TOKEN.findall(text, max(start - _CONTEXT, 0), start)[-7:])]
    after = [*map(_plain, _TOKEN.findall(text, end, end + _CONTEXT)[:3]), "$", "$"]
    words = [token for token in before if token[0].isalpha()]
    gap = "".join(
        before[len(before) - next(place for place, token in enumerate([*before[::-1], "x"]) if token[0].isalpha()) :]
    )
    cue, earlier = _cue_before(words), _cue_before(words[:-1])
    line = text[max(start - 80, 0) : start].rpartition("\n")[2] + text[end : end + 80].partition("\n")[0]
    opens = "line" if before[-1] in "^\n" else "sentence" if before[-1] in ".!?" else "inside"
    closes = "line" if after[0] in "$\n" else after[0] if not after[0].isalpha() else "word"
    following = spaced_cues().get((next((token for token in after if token.isalpha()), ""),), "")
    weighed = [
        f"cue before:{cue}",
        f"near:{scene.nearness(start, end)}",
        f"mood:{scene.mood}",
        f"opens:{opens}",
        f"code:{bool(_CODE_LINE.search(line))}",
    ]
    return weighed, [
        f"cue before:{cue}|{gap[-2:]}",
        f"cue before:{cue}|{scene.mood}",
        f"cue earlier:{earlier}|{opens}",
        f"cue after:{following}|{closes}",
        f"before:{before[-1]}",
        f"before:{before[-2]} {before[-1]}",
        f"word before:{words[-1] if words else ''}",
        f"after:{after[0]}",
        f"after:{after[0]} {after[1]}",
        f"after ends:{after[0][-2:]}",
        f"frame:{opens}|{closes}|{scene.mood == 'personal'}",
        f"finding after:{scene.type_at(end + 3)}",
        f"finding before:{scene.type_at(start - 3)}",
    ]


def candidates(scene: Scene, are_all_wanted: bool = False) -> list[Candidate]:
    language, found = language_of(scene.text[scene.start : scene.end]), []
    for run in _runs(scene, language):
        sorts = _sorts_in(run, language)
        if _is_hopeless(scene.text, run, sorts) and not (are_all_wanted and len(run) > 1):
            continue
        weighed, plain = _surroundings(scene, run[0].start, run[-1].end)
        padded, is_quoted = ["-", *sorts, "-"], scene.text[run[0].start - 1 : run[0].start] in "\"'`"
        for place, (word, sort) in enumerate(zip(run, sorts, strict=True)):
            key = without_accents(word.text).lower()
            position = (
                "only" if len(run) == 1 else "first" if not place else "last" if place == len(run) - 1 else "inner"
            )
            kind = sort if word.text[0].isupper() else f"small {sort}"
            features = [
                *_own_features(word.text, sort, language),
                *plain,
                *weighed,
                *(f"{fact}|{kind}" for fact in weighed),
                f"{weighed[0]}|{position}",
                f"{weighed[2]}|{position}",
                f"position:{position}|{kind}",
                f"left:{padded[place]}|{sort}",
                f"right:{padded[place + 2]}|{sort}",
                f"left:{padded[place]}",
                f"right:{padded[place + 2]}",
                f"also in lower case:{word.text != key and key in scene.words}|{sort.partition('-')[0]}",
                f"in a list of code:{is_quoted}|{kind}",
                f"known:{len(key) > 2 and key in scene.known_words}|{sort.partition('-')[2]}",
            ]
            found.append(Candidate(word.start, word.end, key, kind, features))
    return found


def _sorts_in(run: Sequence[_Word], language: str) -> list[str]:
    sorts = [_sort(word.text, language) for word in run]
    if len(run) > 1 and facts_of(run[0].text).given and sorts[0] == "thing" and sorts[1].endswith(("new", "rare")):
        sorts[0] = "given-known"  # Hugo is a tool, and Hugo Lefèvre is not
    return sorts


def _is_hopeless(text: str, run: Sequence[_Word], sorts: Sequence[str]) -> bool:
    """What the classifier need not be asked about: ordinary words, and the identifiers of a program."""
    start, end = run[0].start, run[-1].end
    if len(run) == 1 and _DAY_AND_TIME.match(text, end):
        return True  # `Jan 4 10:00`
    if len(run) == 1 and (sorts[0] == "initial" or run[0].text.lower() in PARTICLES - {"ben"}):
        return True
    if len(run) == 1 and sorts[0].endswith("common") and _OPENS_FIELD.search(text, max(start - 4, 0), start):
        return bool(_CLOSES_FIELD.match(text, end))  # `Silver` as a plan; under a label for names it has been found
    if len(run) == 1 and run[0].text.isupper() and (sorts[0].startswith("unlisted") or sorts[0].endswith("common")):
        return not _follows_title(text, start) and not _GIVEN_NAME_FOLLOWS.match(text, end)
    if any(not sort.startswith(("unlisted", "thing")) for sort in sorts):
        return False
    if sorts[-1] in ("unlisted-common", "unlisted-known") and not _follows_title(text, start):
        return True  # `Codec Registry`
    if all(sort in ("unlisted-common", "unlisted-known", "thing") for sort in sorts):
        return not _follows_title(text, start)
    is_quoted = text[start - 1 : start] in "\"'" and len(run) > 1
    return not is_quoted and bool(
        _STATEMENT.search(text[max(start - 60, 0) : start].rpartition("\n")[2] + text[end : end + 3])
    )


def _follows_title(text: str, start: int) -> bool:
    words = [_plain(token) for token in _TOKEN.findall(text, max(start - 16, 0), start) if token.isalpha()]
    return _cue_before(words) == "title"


def are_joined(text: str, first: Candidate, second: Candidate) -> bool:
    return bool(_JOINS.fullmatch(text, first.end, second.start))


def joined(text: str, candidates: Sequence[Candidate], accepted: Sequence[Candidate]) -> Iterator[Range]:
    """Each name, from its words. Half a name still leaks, so a doubtful word goes with a sure one beside it."""
    starts = {word.start for word in accepted}
    for first, second in pairwise(candidates):
        low, high = sorted((first.score, second.score))
        if low > _DOUBTFUL and high > _SURE and are_joined(text, first, second):
            starts |= {first.start, second.start}
    names: list[Range] = []
    for word in (word for word in candidates if word.start in starts):
        if names and _JOINS.fullmatch(text, names[-1][1], word.start):
            names[-1] = names[-1][0], word.end
        else:
            names.append((_with_prefix(text, word.start), word.end))
    return ((start, end) for start, end in names if end - start > 1)


_PREFIX = re.compile(r"(?<![\w.])(?:(?:[A-Z]\.[ -]?){1,3}|(?:van|von)(?: de[rn]?)? |[ae]l-)\Z")
_SURNAME_FIRST = re.compile(r"(?<![\w,])(?<!, )([A-Z][A-Z'-]{4,}), \Z")


def _with_prefix(text: str, start: int) -> int:
    """Initials, a particle that cannot be a preposition of the sentence, or the surname of `OKAFOR, INES`."""
    prefix = _PREFIX.search(text, max(start - 10, 0), start)
    if text[start : start + 3].isupper() and (surname := _SURNAME_FIRST.search(text, max(start - 30, 0), start)):
        return start if commonness(surname[1].lower()) or not _may_be_name(surname[1]) else surname.start()
    return prefix.start() if prefix and prefix[0] not in ("von ", "von der ", "von den ", "M. ") else start
