"""The words of a text that are passwords, going by their spelling and by what stands around them."""

from collections.abc import Iterator, Mapping, Sequence

from maskwire.detect.context import context_features, stems, unspaced_pairs
from maskwire.detect.judges.code_or_data import has_code_nearby
from maskwire.detect.labels.vocabulary import word_set, words_of
from maskwire.detect.linear import weights_in
from maskwire.detect.names.scene import SHORT_TEXT, Scene, findings_near, piece_end, stretches_around
from maskwire.detect.passwords.access import REACH, password_signals, talk_in
from maskwire.detect.passwords.spelling import outline_of, password_likeness
from maskwire.detect.passwords.words import is_something_else, words_between
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range, Signal
from maskwire.detect.spans import Span, spans_at

# Log-odds. Below the second, nothing around a word would make a password of it.
THRESHOLD, HOPELESS = 0.0, -5.0
_THRESHOLD_BELOW_LABEL = -2.0
_PIECE = 400
_LINE_ABOVE = regex(r"(?<![^\n\x0b>])[^\n\x0b]{1,70}(?:[\r\n\x0b]{1,4}|<br ?/?>) *\Z")
# A digit or a symbol that touches letters. Most stretches have none, and this is quick to search for.
_AFTER_LETTERS = regex(r"[0-9!#$&*@](?:(?<=[A-Za-z].)[\w!]|(?<=[A-Za-z]{4}.)|(?<=[a-z][-_.].)\d)")


def _is_alone_below_label(text: str, start: int, end: int) -> bool:
    above = text[end : end + 1] in "\r\n\x0b<" and _LINE_ABOVE.search(text, max(start - REACH, 0), start)
    if not above or "password" not in talk_in(above[0]):
        return False
    is_file_or_heading = above[0].startswith("#") or above[0].strip().isidentifier() or "-" in above[0].split()[0]
    return not is_file_or_heading and word_set("words", "about").isdisjoint(words_of(above[0]))


def features(scene: Scene, place: Range, likeness: float) -> list[str]:
    text, (start, end) = scene.text, place
    before, after = text[max(start - REACH, 0) : start], text[end : end + REACH]
    sides = {"before": before, "just before": before[-24:], "after": after}
    talk = [f"{kind} {side}" for side in sides for kind in sorted(talk_in(sides[side]))]
    others = [span for span in scene.found if span.type == "SECRET" and abs(span.start - start) < REACH]
    around, band = stems(f"{before} {after}"), round(max(min(likeness, 4), -4) / 2)
    is_quoted = before[-1:] in ("'", '"')
    return [
        *context_features(scene, start, end),
        *(f"around:{word}" for word in dict.fromkeys([*filter(str.isalpha, around), *unspaced_pairs(around)])),
        *talk,
        f"spelled:{band}|{bool(talk)}",
        # Folders and projects are named this way too.
        f"word and number:{outline_of(text[start:end]) == 'W0'}|{bool(talk)}",
        f"code:{has_code_nearby(text, start, end)}|{is_quoted}",
        f"between:{before[-1:]}|{after[:1]}",
        f"follows:{outline_of(before[-16:])[-4:]}",
        f"leads to:{outline_of(after[:16])[:4]}",
        f"secret found:{others[0].start < start if others else None}",
        f"repeated:{text[start:end].lower() in (before + after).lower()}",
    ]


def _is_password(scene: Scene, place: Range) -> bool:
    if scene.is_taken(*place):
        return False
    likeness, weights = password_likeness(scene.text[slice(*place)]), weights_in("passwords")
    if likeness <= HOPELESS or is_something_else(scene.text, *place):
        return False
    odds = weights.of_features(features(scene, place, likeness)) + weights.of_amounts({"spelling": likeness})
    return odds > THRESHOLD or (odds > _THRESHOLD_BELOW_LABEL and _is_alone_below_label(scene.text, *place))


def _stretches(text: str, seen: Mapping[Signal, list[int]]) -> Iterator[Range]:
    if len(text) <= SHORT_TEXT:
        yield 0, len(text)
    elif anchors := sorted(at for signal in password_signals() for at in seen.get(signal, ())):
        for start, last in stretches_around(text, anchors, REACH):
            while start < last:
                end = piece_end(text, start, last, _PIECE)
                if _AFTER_LETTERS.search(text, start, end):
                    yield start, end
                start = end


def find_passwords(text: str, found: Sequence[Span], seen: Mapping[Signal, list[int]]) -> Iterator[Span]:
    """`found` are the findings so far, in order and apart. `seen` has the signals of a scan."""
    for start, end in _stretches(text, seen):
        if words := dict.fromkeys(words_between(text, start, end)):
            scene = Scene(text, start, end, findings_near(found, start, end))
            yield from spans_at((place for place in words if _is_password(scene, place)), "SECRET", "likely-password")
