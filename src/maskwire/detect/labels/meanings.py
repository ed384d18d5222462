"""Looking up what a label means."""

from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from maskwire.detect.automata import Automaton
from maskwire.detect.labels.kinds import Kind, Label, label_of
from maskwire.detect.labels.secret_names import is_question, secret_kind
from maskwire.detect.labels.vocabulary import is_unspaced, phrases, word_set, words_of
from maskwire.detect.names.lexicon import EVERYDAY, commonness
from maskwire.detect.patterns import regex

LONGEST_LABEL = 80
# A phrase this long counts inside a compound, as in `Zugangspasswort`.
_GLUES_FROM = 7
_NUMBER = regex("nummern?|numbers?|num|nr|no")
_GLUED_ENDING = regex(rf"s?n?(?:{_NUMBER.pattern})?|[aeuya-я]{{1,2}}|e[nst]")
_OFTEN_CUT_SHORT, _SHORTEST_CUT = (Kind.NAME, Kind.ADDRESS, Kind.BIRTH_DATE), 4
_IDENTIFIES = (Kind.SSN, Kind.PERSONAL_NUMBER, Kind.USERS_OWN)


class Phrase(NamedTuple):
    text: str
    label: Label


class _Match(NamedTuple):
    """Offsets are into the label's words, joined."""

    start: int
    end: int
    label: Label


def built_in_phrases() -> Iterator[Phrase]:
    """Of two that are spelled alike, the later counts."""
    for key in ("role", "weak-role", "relation"):
        yield from (Phrase(text, label_of(Kind.NAME, is_weak=True)) for text in phrases("cues", key))
    for table, is_weak in (("weak-labels", True), ("labels", False)):
        for kind in Kind:
            yield from (Phrase(text, label_of(kind, is_weak)) for text in phrases(table, kind.key))


class Meanings:
    """`fields` maps the user's own labels to their types."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        own = (Phrase(text, Label(Kind.USERS_OWN, kind)) for text, kind in fields.items())
        self.phrases = [*built_in_phrases(), *own]
        self._labels: dict[str, list[Label]] = {}
        for phrase in self.phrases:
            self._labels.setdefault("".join(words_of(phrase.text)), []).insert(0, phrase.label)
        self._automaton = Automaton([spelling for spelling in self._labels if spelling])
        self.of = lru_cache(maxsize=8192)(self._meanings)
        self._last_words = {word for phrase in self.phrases for word in words_of(phrase.text)[-1:]}
        self.may_end_label = lru_cache(maxsize=8192)(self._may_end_label)
        self.is_label = lru_cache(maxsize=8192)(self._is_label)

    def _meanings(self, name: str, lead: str = "", joined: bool = False) -> tuple[Label, ...]:
        """What `name` may mean, the likeliest first. `lead` are words before it, with which a phrase may begin.

        With `joined`, the lead runs on into the name, as in a script with no spaces.
        """
        lead_words, own_words = words_of(lead), words_of(name[-LONGEST_LABEL:])
        if name == "PWD" or is_question(own_words):
            return ()
        words = words_of(lead + name) if joined else [*lead_words, *own_words]
        matches = [match for match in self._matches(words) if match.end > len("".join(lead_words))]
        labels = [
            match.label
            for match in sorted(matches, key=lambda match: (match.label.is_weak, -match.end))
            if match.label.kind is not Kind.NOTHING and _names_the_value(match, words)
        ]
        if kind := secret_kind(words[-2:] if own_words in (["key"], ["token"]) else own_words):
            # Where both know an English word, this reading of it is the finer.
            labels = [label for label in labels if label.kind is not Kind.PASSWORD or not name.isascii()]
            labels.insert(len(labels) * (kind is Kind.MAYBE_KEY), label_of(kind))
        elif own_words[-1:] in (["pass"], ["pw"], ["pwd"], ["psw"]):
            labels = [label for label in labels if label.kind is not Kind.PASSWORD]
        return tuple(dict.fromkeys(labels))

    def _may_end_label(self, name: str) -> bool:
        """A quick test, which does not depend on the words before."""
        return not name[0].isdigit() and (bool(self.of(name)) or not self._last_words.isdisjoint(words_of(name)[:1]))

    def _is_label(self, text: str) -> bool:
        """Whether a text is a label and nothing else, as a heading is."""
        words = [word for word in words_of(text[:LONGEST_LABEL]) if word not in ("number", "no", "nr", "id")]
        return "".join(words) in self._labels and not any(map(str.isdigit, text))

    @cached_property
    def _by_beginning(self) -> dict[str, Label]:
        sure = (phrase for phrase in self.phrases if phrase.label.kind in _OFTEN_CUT_SHORT and not phrase.label.is_weak)
        words = {"".join(words_of(text)): label for text, label in sure if text.isalpha() and not is_unspaced(text)}
        return {
            word[:end]: label
            for word, label in words.items()
            for end in range(max(_SHORTEST_CUT, len(word) // 2), len(word))
        }

    def cut_short(self, heading: str) -> Label | None:
        """The label of which a heading is the beginning, as old exports write `COGN` for `cognome`."""
        word = "".join(filter(str.isalpha, words_of(heading)))
        label = self._by_beginning.get(word)
        return label if label and commonness(word) < EVERYDAY else None

    def within(self, sentence: str) -> tuple[Label, ...]:
        """Every label that a sentence mentions."""
        words = words_of(sentence)
        labels = [match.label for match in self._matches(words) if match.label.kind is not Kind.NOTHING]
        kinds = (secret_kind(words[max(end - 2, 0) : end]) for end in range(1, len(words) + 1))
        return tuple(dict.fromkeys([*labels, *(label_of(kind) for kind in kinds if kind)]))

    def _matches(self, words: list[str]) -> list[_Match]:
        """The phrases among these words, without those that are part of a longer one."""
        joined, ends = "".join(words), [0, *accumulate(map(len, words))]
        found = [(start, end) for _, start, end in self._automaton.find(joined) if _is_whole(joined, start, end, ends)]
        return [
            _Match(start, end, label)
            for start, end in found
            if not any(other != (start, end) and other[0] <= start and end <= other[1] for other in found)
            for label in self._labels[joined[start:end]]
        ]


def _is_whole(joined: str, start: int, end: int, word_ends: list[int]) -> bool:
    if is_unspaced(joined[start:end]) and end - start > 1:
        return True
    word_end = next(offset for offset in word_ends if offset >= end)
    if end - start < _GLUES_FROM - 2:
        return start in word_ends and (end == word_end or bool(_NUMBER.fullmatch(joined, end, word_end)))
    return (start in word_ends or end - start >= _GLUES_FROM) and bool(_GLUED_ENDING.fullmatch(joined, end, word_end))


def _names_the_value(match: _Match, words: list[str]) -> bool:
    """False for `password length` or `product name`, which say something about a value or belong to a thing."""
    starts = [0, *accumulate(map(len, words))]
    before = [word for word, start in zip(words, starts, strict=False) if start < match.start]
    after = {word for word, start in zip(words, starts, strict=False) if start >= match.end}
    kind, about = match.label.kind, word_set("words", "about")
    if kind in _IDENTIFIES and not match.label.is_weak:
        after -= {"id"}
    if kind is Kind.NAME:
        after -= {"name", "names"}
        if not word_set("words", "things").isdisjoint([*before[-1:], *after]):
            return False
    rest = "".join(words)[match.end :]
    return about.isdisjoint(after) and not (
        rest and is_unspaced(rest) and any(word in rest for word in about if is_unspaced(word))
    )
