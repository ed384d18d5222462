"""The words of a scene that are passwords, going by their spelling and by what stands around them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice

from maskwire.detect.automata import Automaton
from maskwire.detect.context import context_features, stems, unspaced_pairs
from maskwire.detect.judges.code_or_data import has_code_nearby
from maskwire.detect.judges.secret_values import is_secret
from maskwire.detect.labels.kinds import Kind
from maskwire.detect.labels.triggers import triggers_for
from maskwire.detect.labels.vocabulary import phrases
from maskwire.detect.linear import weights_in
from maskwire.detect.names.lexicon import commonness_anywhere
from maskwire.detect.names.scene import SHORT_TEXT, Scene, findings_near, piece_end, stretches_around
from maskwire.detect.passwords.spelling import is_built_on_a_word, outline_of, password_likeness
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range, Signal
from maskwire.detect.spans import Span, spans_at

# Log-odds. Below the second, nothing around a word would make a password of it.
THRESHOLD, HOPELESS = 0.0, -5.0
REACH, _PIECE = 120, 400
# More than these make a listing or a log.
_MOST_CANDIDATES = 16
_SHORTEST, _LONGEST = 6, 40

_SYMBOL = "!#$%&*@+?^~"
_CHARACTER = rf"[A-Za-zÀ-ÖØ-öø-ÿА-я0-9_.{_SYMBOL}-]"
_RUN = rf"{_CHARACTER}(?<!{_CHARACTER}.)"
_UNUSUAL = rf"{_CHARACTER}*?(?:\d|[{_SYMBOL}]\w|\w[#$*&])"
_UNUSUAL_WORD = regex(rf"{_RUN}(?={_CHARACTER}{{{_SHORTEST - 1}}})(?={_UNUSUAL}|(?<=\d)){_CHARACTER}++")
_LONG_WORD = regex(rf"{_RUN}[a-z]{{{_SHORTEST - 1},}}+(?![\w-])|{_RUN}[a-z]++(?:[-._][a-z]++){{2,}}")
# Many times faster to search for, since it begins with a rare character.
_LETTERS_AND_MORE = regex(r"[0-9!#$&*@](?:(?<=[A-Za-z].)[\w!]|(?<=[A-Za-z]{4}.)|(?<=[a-z][-_.].)\d)")
_OPENS = regex(r"(?<![^\s\"'`:=(\[{,/|>«“\u2e80-\uffff])(?<!//)(?:-[pP](?=\w))?")
_CLOSES = regex(r"[\s\"'`,;:)\]{}|»”<\\\u2e80-\uffff]|\Z")
_NO_PASSWORDS = {
    "a number or a time": r"[\W\d_]+|[\d:.T-]+Z?",
    "a hash, a long token or a long identifier": r"[0-9a-fA-F-]{16,}|\w{21,}",
    "a name at a host, an object or a version": r".+@(?:[\w.-]+\.[a-z]{2}[A-Za-z]*|[0-9a-f]{7,}|v?\d+\.\d.*)",
    "a flag, or a part of a URL": r"-.*|.*%[23][0-9A-F].*",
}
_IS_NO_PASSWORD = regex("|".join(_NO_PASSWORDS.values()))
_PATH_OR_QUERY = regex(r"(?:[/.][^\s/]*/|[?&]\w{4,}=)\Z")
_REFERENCE = regex(r"(?<=/)[\w.-]+#\d|[\w-]+\.[a-z]+#")
_IS_A_KEY = regex(r"\\*[\"'] ?:")

_LISTS = (("labels", "password"), ("words", "access"))
_FLAG_AND_WORD = r"[ \"']-[pPk] ?[\"']?[A-Za-z][A-Za-z!#$%&*@_.-]*[0-9]"
_ACCOUNT_AND_SLASH = r"(?i)(?:admin|administrator|root) / "
_WORD_DIGIT_AND_SYMBOL = r"[A-Za-z]{2}(?:[!#&*@][A-Za-z_]*[0-9]|[0-9]+[A-Za-z]*[!#$&*@])"


@cache
def password_signals() -> list[Signal]:
    """What makes it worth looking for a password in a long text."""
    words = triggers_for(phrase for table, key in _LISTS for phrase in phrases(table, key))
    return [
        Signal((*words.on_text, _FLAG_AND_WORD, _ACCOUNT_AND_SLASH), words.on_words),
        Signal((_WORD_DIGIT_AND_SYMBOL,), clue=r"[A-Za-z0-9][!#$&*@]"),
    ]


@cache
def _listed(table: str, key: str) -> Automaton:
    return Automaton([phrase.lower() for phrase in phrases(table, key)])


def _is_about_access(text: str) -> bool:
    return any(_listed(*where).find(text.lower()) for where in _LISTS)


def _words(text: str, start: int, end: int) -> Iterator[Range]:
    """Those with a digit or a symbol. In a short text about signing in, also phrases and unknown words."""
    words: Iterable[re.Match[str]] = _UNUSUAL_WORD.finditer(text, start, end)
    if len(text) < 4 * REACH and _is_about_access(text):
        words = chain(words, (word for word in _LONG_WORD.finditer(text) if not commonness_anywhere(word[0].lower())))
    for word in islice(words, 4 * _MOST_CANDIDATES):
        if (opens := _OPENS.match(text, word.start())) and _CLOSES.match(text, word.end()):
            value = text[opens.end() : word.end()].rstrip(".?")
            if _SHORTEST <= len(value) <= _LONGEST and not _IS_NO_PASSWORD.fullmatch(value):
                yield opens.end(), opens.end() + len(value)


def _is_something_else(text: str, start: int, end: int) -> bool:
    word = text[start:end]
    is_in_url = text[start - 1] in "/=" and _PATH_OR_QUERY.search(text, max(start - 80, 0), start)
    if is_in_url or _REFERENCE.match(text, start) or _IS_A_KEY.match(text, end) or not is_secret(word, Kind.PASSWORD):
        return True
    # Ids of videos, orders and commits look generated too, so such a word needs talk of signing in.
    if (
        word.isalnum()
        and not is_built_on_a_word(word)
        and not _is_about_access(text[max(start - REACH, 0) : end + REACH])
    ):
        return True
    return word.isidentifier() and text[start - 1] not in "\"'`" and has_code_nearby(text, start, end)


def _chosen(scene: Scene, words: Iterable[Range]) -> list[Range]:
    free = list(dict.fromkeys(place for place in words if not scene.is_taken(*place)))
    return free if len(free) <= _MOST_CANDIDATES else []


def candidates(scene: Scene) -> list[Range]:
    places = _chosen(scene, _words(scene.text, scene.start, scene.end))
    return [place for place in places if not _is_something_else(scene.text, *place)]


def features(scene: Scene, place: Range, likeness: float) -> list[str]:
    text, (start, end) = scene.text, place
    before, after = text[max(start - REACH, 0) : start].lower(), text[end : end + REACH].lower()
    sides = {"before": before, "just before": before[-24:], "after": after}
    mentions = [f"{where[1]} {side}" for where in _LISTS for side in sides if _listed(*where).find(sides[side])]
    others = [span for span in scene.found if span.type == "SECRET" and abs(span.start - start) < REACH]
    around, band = stems(f"{before} {after}"), round(max(min(likeness, 4), -4) / 2)
    is_quoted = before[-1:] in ("'", '"')
    return [
        *context_features(scene, start, end),
        *(f"around:{word}" for word in dict.fromkeys([*filter(str.isalpha, around), *unspaced_pairs(around)])),
        *mentions,
        f"spelled:{band}|{bool(mentions)}",
        f"code:{has_code_nearby(text, start, end)}|{is_quoted}",
        f"between:{before[-1:]}|{after[:1]}",
        f"follows:{outline_of(text[max(start - 16, 0) : start])[-4:]}",
        f"leads to:{outline_of(text[end : end + 16])[:4]}",
        f"secret found:{others[0].start < start if others else None}",
        f"repeated:{text[start:end].lower() in before + after}",
    ]


def _is_password(scene: Scene, place: Range) -> bool:
    likeness, weights = password_likeness(scene.text[slice(*place)]), weights_in("passwords")
    if likeness <= HOPELESS or _is_something_else(scene.text, *place):
        return False
    return (
        weights.of_features(features(scene, place, likeness)) + weights.of_amounts({"spelling": likeness}) > THRESHOLD
    )


def _stretches(text: str, seen: Mapping[Signal, list[int]]) -> Iterator[Range]:
    if len(text) <= SHORT_TEXT:
        yield 0, len(text)
    elif anchors := sorted(at for signal in password_signals() for at in seen.get(signal, ())):
        for start, end in stretches_around(text, anchors, REACH):
            while start < end and _LETTERS_AND_MORE.search(text, start, end):
                yield start, (start := piece_end(text, start, end, _PIECE))


def find_passwords(text: str, found: Sequence[Span], seen: Mapping[Signal, list[int]]) -> Iterator[Span]:
    """`found` are the findings so far, in order and apart. `seen` has the signals of a scan."""
    for start, end in _stretches(text, seen):
        if words := list(_words(text, start, end)):
            scene = Scene(text, start, end, findings_near(found, start, end))
            places = (place for place in _chosen(scene, words) if _is_password(scene, place))
            yield from spans_at(places, "SECRET", "likely-password")
