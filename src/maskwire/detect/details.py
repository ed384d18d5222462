"""A person's numbers, codes and birth dates that no known label marks, as in `the safe opens with 4471`.

People word these in too many ways to list, so a classifier weighs each one's shape and the words around it.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cache
from itertools import islice
from typing import NamedTuple

from maskwire.detect.calendar import YEAR_ALONE
from maskwire.detect.context import BEFORE, context_features
from maskwire.detect.judges.code_or_data import ENDS_A_KEY, has_code_nearby
from maskwire.detect.judges.dates import date_pattern, is_beyond_a_lifetime
from maskwire.detect.labels.vocabulary import is_unspaced, phrases, word_set, words_of
from maskwire.detect.linear import weights_in
from maskwire.detect.names.scene import Scene
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range
from maskwire.detect.rules.numbers import digits_of, has_machine_label
from maskwire.detect.spans import GUESS, Span

TYPES = ("PHONE", "ID_CARD", "BANK_ACCOUNT", "BIRTH_DATE", "SECRET")
THRESHOLD = 0.4
# More than these make a table or a log, where the headings decide.
_MOST_CANDIDATES = 30
_PRIVATE_TOPIC = 4
_FEWEST_DIGITS, _MOST_DIGITS = 3, 20

_GROUP = r"[A-Z]{0,6}\d[\dA-Z]*+"
_LETTERS_FIRST = r"(?:[A-Z]{1,3}-)?"
_CODE = regex(
    rf"(?=[A-Z#\d])(?<![A-Za-z\d_$€£¥/=])(?<!\d[.,:-])#?{_LETTERS_FIRST}{_GROUP}(?:[./-]{_GROUP}| (?=\d\d){_GROUP})*+"
    r"(?![a-z_%]|[.,:]\d)[#*]?",
    re.ASCII,
)
_HOST = r"\d{1,3}(?:\.\d{1,3}){3}"
_HOSTS = rf"{_HOST}(?:/\d\d?|[/-]{_HOST})?"
_AMOUNT, _TIME = r"\d+\.\d\d?", r"20[23]\d[01]\d[0-3]\d[0-2]\d[0-5]\d(?:\d\d)?"
# Such as an offset in a dump.
_PADDED_COUNTER = r"0{4,}[\dA-F]{1,4}"
_SOMETHING_ELSE = regex(f"{_AMOUNT}|{_HOSTS}|{_TIME}|{_PADDED_COUNTER}")
_MAY_BE_IN_A_DATE = regex(r"[A-Z]?\d{1,4}(?:[./ -]\d{1,4}|[A-Z]{3}\d+)*|\d{8}")
_IS_A_SIZE = regex(r"(?: -> \d+)? (?:bytes|[kKMGT]i?B)\b")
_RUN = regex(r"\d+|[A-Z]+|[a-z]+")


class Form(Enum):
    DATE = "date"
    CODE = "code"


class Candidate(NamedTuple):
    start: int
    end: int
    form: Form


def _dates(scene: Scene, codes: Sequence[re.Match[str]]) -> Iterator[Candidate]:
    """The pattern is slow, so it is tried only around numbers."""
    done = scene.start
    for code in codes:
        if code.end() > done and (
            date := date_pattern().search(scene.text, max(code.start() - 16, done), code.end() + 20)
        ):
            done = date.end()
            if not is_beyond_a_lifetime(date[0]):
                yield Candidate(*date.span(), Form.DATE)


def _overlaps(place: Range, others: Sequence[Candidate]) -> bool:
    return any(other.start < place[1] and place[0] < other.end for other in others)


def _is_for_business(text: str, code: re.Match[str]) -> bool:
    lead = text[max(code.start() - BEFORE, 0) : code.start()].rpartition("\n")[2]
    names = [*words_of(lead)[-3:], *words_of(code[0])[:1]]  # it may begin with its own, as CVE-2024-3094 does
    is_named = not word_set("words", "business").isdisjoint(names) or _unspaced_business().search(lead[-10:])
    # Programs write `id`, and people write `ID` before the number of a person's papers.
    is_machines = (
        has_machine_label(text, code.start()) and not lead.endswith((" ID ", "(ID ", "（ID ")) and lead != "ID "
    )
    return bool(is_named or is_machines or _IS_A_SIZE.match(text, code.end()) or _SOMETHING_ELSE.fullmatch(code[0]))


@cache
def _unspaced_business() -> re.Pattern[str]:
    return re.compile("|".join(filter(is_unspaced, phrases("words", "business"))))


def _is_private(scene: Scene) -> bool:
    has_secret = any(span.type == "SECRET" for span in scene.found) and scene.topic >= _PRIVATE_TOPIC - 1
    return scene.has_personal_data or has_secret or scene.topic >= _PRIVATE_TOPIC


def candidates(scene: Scene) -> list[Candidate]:
    if not scene.has_numbers or scene.is_mostly_figures or not _is_private(scene):
        return []
    text = scene.text
    free = (code for code in _CODE.finditer(text, scene.start, scene.end) if not scene.is_taken(*code.span()))
    codes = list(islice(free, 2 * _MOST_CANDIDATES))
    long_enough = [code for code in codes if _FEWEST_DIGITS <= len(digits_of(code[0])) <= _MOST_DIGITS]
    if len(long_enough) > _MOST_CANDIDATES or len(codes) == 2 * _MOST_CANDIDATES:
        return []
    found = list(_dates(scene, [code for code in codes if _MAY_BE_IN_A_DATE.fullmatch(code[0])]))
    for code in long_enough:
        if not _overlaps(code.span(), found) and not _is_for_business(text, code):
            found.append(Candidate(*code.span(), Form.CODE))
    found = [each for each in found if scene.has_personal_data or each.form is not Form.DATE]  # it needs an owner
    found = [each for each in found if not ENDS_A_KEY.match(text, each.end)]
    return [each for each in found if not scene.is_taken(*each[:2]) and not has_code_nearby(text, *each[:2])]


def _outline(run: re.Match[str]) -> str:
    return str(len(run[0])) if run[0].isdigit() else "A" if run[0].isupper() else "a"


def _shape_features(value: str, form: Form) -> list[str]:
    digits, outline = digits_of(value), _RUN.sub(_outline, value)
    if form is Form.DATE:
        year = YEAR_ALONE.search(value)
        return [f"year:{(year[0][:3] if year[0] < '2015' else year[0]) if year else None}", f"date:{outline}"]
    return [
        f"shape:{outline}",
        f"digits:{len(digits)}",
        f"digits:{len(digits)}|{value.isdigit()}|{any(map(str.isalpha, value))}",
        f"begins:{digits[0]}|{len(digits)}",
        f"round:{digits.endswith('00')}|{bool(YEAR_ALONE.fullmatch(value))}",
    ]


def features(scene: Scene, candidate: Candidate) -> list[str]:
    text, (start, end, form) = scene.text, candidate
    return [
        f"form:{form.value}|{scene.mood}",
        f"topic:{scene.topic}",
        f"form:{form.value}|{scene.nearness(start, end)}",
        *_shape_features(text[start:end], form),
        *context_features(scene, start, end),
        f"finding before:{scene.type_at(start - 3)}|{form.value}",
    ]


def find_details(scene: Scene) -> Iterator[Span]:
    for candidate in candidates(scene):
        described = features(scene, candidate)
        if weights_in("details").of_features(described) > THRESHOLD:
            kind = max(TYPES, key=lambda kind: weights_in("details-types").of_features(of_type(kind, described)))
            yield Span(candidate.start, candidate.end, kind, GUESS)


def of_type(kind: str, described: Sequence[str]) -> list[str]:
    """The same features, as they count for or against one type."""
    return [f"{kind}|{feature}" for feature in described]
