"""One language's word lists, and the features that they give the classifier."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Topic(NamedTuple):
    # Private circumstances. The lists reach rare words that the training sentences lack.
    cue: str
    # What an assistant asks for, and what a bare answer to that holds.
    question: str
    answer: str


class Voice(NamedTuple):
    """Patterns that tell whom a sentence is about."""

    # The writer or their family.
    personal: str
    # A question or an order, which names a topic and states nothing.
    request: str
    # Software, games, pets, strangers and statistics, where the same words mean something else.
    elsewhere: str
    # Fiction, a supposition or study material.
    not_real: str


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


class Language:
    """`asking` marks a question to the user, and `evasion` a reply that gives nothing away."""

    def __init__(self, topics: Mapping[str, Topic], voice: Voice, asking: str, evasion: str) -> None:
        patterns = {name: topic.cue for name, topic in topics.items()} | voice._asdict()
        self._marks = {f"<{name}>": _compiled(pattern) for name, pattern in patterns.items()}
        self._questions = {name: _compiled(topic.question) for name, topic in topics.items()}
        self._answers = {name: _compiled(topic.answer) for name, topic in topics.items()}
        self._asking, self._evasion = _compiled(asking), _compiled(evasion)

    def is_personal(self, text: str) -> bool:
        return bool(self._marks["<personal>"].search(text))

    def marks(self, text: str) -> list[str]:
        return [name for name, pattern in self._marks.items() if pattern.search(text)]

    def asks(self, sentence: str) -> Iterator[str]:
        if self._asking.search(sentence):
            yield from (category for category, pattern in self._questions.items() if pattern.search(sentence))

    def answers(self, text: str, category: str) -> bool:
        return not self._evasion.search(text) and bool(self._answers[category].search(text))
