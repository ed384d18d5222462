"""What the rules miss of addresses: the ends of those that they found, and those that are written in no known form.

One classifier picks a word that is surely in an address. From there, or from what a rule found, another decides word
by word whether the address goes on. `python -m benchmark.train` trains both.
"""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from math import exp
from typing import NamedTuple

from maskwire.detect.addresses.words import NO_WORD, NUMBERS, WORD, Word, is_street_word, word_of
from maskwire.detect.linear import weights_in
from maskwire.detect.names.scene import SHORT_TEXT, Scene
from maskwire.detect.number_words import NUMBER_WORD
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

BEGINS_ABOVE = 1.0  # log-odds
# More than these make a table, where the headings decide.
_MOST_STARTS = 12
_MOST_WORDS = 24
_LOOKED_AT, _REACH = 3, 48
# Each follows the first digit of a number, since a pattern that begins with a digit is searched for much faster.
_AFTER_NAME = r"(?<=[a-zA-Z]{3} \d)\d{0,3}(?=,? \w|\n)"
_BEFORE_NAME = r"(?<![\w.,:/-]\d)\d{0,4}(?= [A-ZÀ-Þ][^\W\d]{2})"
_UNSPACED_PLACE = "市区區県町村路街栋棟荘"
_MAY_BE_IN_ADDRESS = regex(rf"[0-9{_UNSPACED_PLACE}](?:(?<!\d)|{_AFTER_NAME}|{_BEFORE_NAME})")
# No quote, tag, bracket or bar, and no comma without a space: an address must not swallow the syntax around it.
_WITHIN_ADDRESS = regex(r"\.?(?:,?\n ?|, |[ \u3000]?[-–—/#·'’.]?[ \u3000]?)")
_YEAR = regex(r"(?:19|20)\d\d")
_HOUSE_NUMBER = regex(rf"(?<![A-Za-z]{{2}})(?<!\d)(?!{_YEAR.pattern}(?!\d))\d")
_ANY_NUMBER = regex(rf"\d|{NUMBER_WORD}")
_BLANKS = regex(r" {2,}|\t")


class Direction(Enum):
    BACK = auto()
    ON = auto()


# What stands before an address is seldom a part of it, and often a name.
LEAST_LIKELIHOOD = {Direction.ON: 0.3, Direction.BACK: 0.5}


class Step(NamedTuple):
    """A word beside a stretch of text, and the marks between the two."""

    gap: str
    word: Word
    place: Range


def _steps(scene: Scene, edge: int, direction: Direction) -> list[Step]:
    """The next words from `edge`, the nearest first."""
    text, steps = scene.text, list[Step]()
    if direction is Direction.ON:
        found = list(islice(WORD.finditer(text, edge, min(edge + 2 * _REACH, scene.end)), _LOOKED_AT))
    else:
        found = list(WORD.finditer(text, max(edge - _REACH, scene.start), edge))[: -_LOOKED_AT - 1 : -1]
    for word in found:
        gap = text[edge : word.start()] if direction is Direction.ON else text[word.end() : edge]
        kind = scene.type_at(word.start())
        described = Word(kind, kind, kind) if kind and kind != "ADDRESS" else word_of(word[0])
        steps.append(Step(_BLANKS.sub("  ", gap.replace("\x0b", "\n").replace("\r", ""))[:4], described, word.span()))
        edge = word.end() if direction is Direction.ON else word.start()
    return [*steps, *[Step("", NO_WORD, (edge, edge))] * (_LOOKED_AT - len(steps))]


def starts(scene: Scene) -> list[Range]:
    """The words that might be in an address which no rule has found."""
    text, window = scene.text, (scene.start, scene.end)
    places = [found.span() for found in islice(_MAY_BE_IN_ADDRESS.finditer(text, *window), 3 * _MOST_STARTS)]
    if any(map(is_street_word, scene.words)):
        streets = (word.span() for word in WORD.finditer(text, *window) if is_street_word(word[0]))
        places += (place for place in streets if _ANY_NUMBER.search(text, max(place[0] - _REACH, 0), place[1] + _REACH))
    places = [place for place in places if not scene.is_taken(*place) and not _YEAR.fullmatch(text, *place)]
    return sorted(places) if len(places) <= _MOST_STARTS else []


def start_features(scene: Scene, place: Range) -> list[str]:
    word = word_of(scene.text[slice(*place)])
    own = f"{word.sort} {word.shape}"
    features = [f"word:{word.plain}", own, f"mood:{scene.mood}", f"near:{scene.nearness(*place)}|{word.sort}"]
    sides = _steps(scene, place[0], Direction.BACK), _steps(scene, place[1], Direction.ON)
    for side, (first, second, third) in zip("<>", sides, strict=True):
        features += [
            f"{side}word:{first.word.plain}",
            f"{side}second word:{second.word.plain}",
            f"{side}{word.plain}|{first.word.plain}",
            f"{side}{own}|{first.gap}|{first.word.shape}",
            f"{side}{word.sort}|{first.word.sort}",
            f"{side}{word.sort}|{first.word.shape}|{second.gap}|{second.word.shape}",
            f"{side}{word.sort}|{first.word.sort}|{second.word.sort}",
            *(f"{side}{word.sort}|later {step.word.sort} {step.word.shape}" for step in (second, third)),
            *(f"{side}later word:{step.word.plain}" for step in (second, third)),
        ]
    return [*features, f"{own}|between {sides[0][0].word.shape} and {sides[1][0].word.shape}"]


def growth_features(scene: Scene, address: Range, direction: Direction, by_rule: bool) -> tuple[Step, list[str]]:
    """The next word, and what speaks for and against taking it. With `by_rule`, a rule ended the address here."""
    start, end = address
    held = [word_of(word) for word in WORD.findall(scene.text, start, end)] or [NO_WORD]
    if direction is Direction.BACK:
        held.reverse()
    step, second, third = _steps(scene, end if direction is Direction.ON else start, direction)
    last, word, gap = held[-1], step.word, step.gap
    has_postcode = any(each.sort == "number" and each.shape not in ("1", "2", "3") for each in held[1:])
    has_number = any(each.sort in NUMBERS for each in held)
    so_far = f"{has_number} {has_postcode} {scene.text[slice(*address)].islower()}"
    own = f"{word.sort} {word.shape}"
    features = [
        f"gap:{gap}",
        f"word:{word.plain}",
        f"last word:{last.plain}|{gap}",
        f"next word:{second.word.plain}",
        f"words:{last.plain}|{word.plain}",
        f"words on:{word.plain}|{second.word.plain}",
        own,
        f"{gap}|{own}",
        f"{last.sort}|{word.sort}",
        f"{last.sort} {last.shape}|{gap}|{word.shape}",
        f"{word.sort}|{second.gap}",
        f"{gap}|{word.shape}|{second.gap}|{second.word.shape}",
        f"{word.sort}|{second.word.sort} {second.word.shape}",
        f"{word.shape}|{second.word.sort}|{third.word.sort}",
        *(f"later:{each.word.sort} {each.word.shape}" for each in (second, third)),
        f"so far:{so_far}|{gap}",
        f"so far:{so_far}|{own}",
        f"a rule's:{by_rule}|{word.is_unspaced}|{gap[:1]}",
        f"length:{min(len(held) // 3, 5)}|{word.is_unspaced}",
    ]
    return step, [f"{direction.name} {feature}" for feature in features]


def extended(address: Range, step: Step) -> Range:
    return min(address[0], step.place[0]), max(address[1], step.place[1])


def can_be_taken(scene: Scene, step: Step) -> bool:
    is_free = step.word is not NO_WORD and scene.type_at(step.place[0]) in ("", "ADDRESS")
    return is_free and bool(_WITHIN_ADDRESS.fullmatch(step.gap))


def _grown(scene: Scene, address: Range, by_rule: bool = False) -> Range:
    """Doubts add up, so that one wrong step does not lead to many."""
    for direction in (Direction.ON, Direction.BACK):
        likelihood = 1.0
        for number in range(_MOST_WORDS):
            step, features = growth_features(scene, address, direction, by_rule and not number)
            likelihood /= 1 + exp(-weights_in("address-growth").of_features(features))
            if not can_be_taken(scene, step) or likelihood < LEAST_LIKELIHOOD[direction]:
                break
            address = extended(address, step)
    return address


def _is_whole_address(text: str) -> bool:
    """It has a name, and a number that is no year. A floor or a town alone gives nobody away."""
    words = [word_of(word) for word in WORD.findall(text)]
    is_numbered = _HOUSE_NUMBER.search(text) or any(word.sort in NUMBERS and word.plain.isalpha() for word in words)
    letters = sum(len(word.plain) for word in words if word.sort not in (*NUMBERS, "floor", "unit"))
    return bool(is_numbered) and letters >= (3 if any(word.is_unspaced for word in words) else 4)


def guessed_addresses(scene: Scene) -> Iterator[Range]:
    if "Copyright" in scene.words:  # its years and names look much like house numbers and streets
        return
    by_rules = [(span.start, span.end) for span in scene.found if span.type == "ADDRESS" and span.start >= scene.start]
    for address in by_rules if len(by_rules) <= _MOST_STARTS else ():
        if (grown := _grown(scene, address, by_rule=True)) != address:
            yield grown
    done, may_hold_more = 0, len(scene.text) <= SHORT_TEXT or (scene.has_numbers and not scene.is_mostly_figures)
    for place in starts(scene) if may_hold_more else ():
        if place[0] >= done and weights_in("address-start").of_features(start_features(scene, place)) > BEGINS_ABOVE:
            start, end = _grown(scene, place)
            if _is_whole_address(scene.text[start:end]):
                yield start, end
                done = end
