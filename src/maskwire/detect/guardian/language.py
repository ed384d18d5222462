"""How a clause is judged, given one language's word lists."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import NamedTuple


class Topic(NamedTuple):
    # A private circumstance. It is a disclosure only where the clause is about the writer or their family.
    cue: str
    # What an assistant asks for, and what a bare answer to that holds.
    question: str
    answer: str


class Voice(NamedTuple):
    """Patterns that tell whom a clause is about."""

    # The writer or their family.
    personal: str
    # As people tell of themselves without a subject: "got fired today".
    narrated: str
    # A question or an order, which names a topic and states nothing. `owned` overrides it: "about my divorce".
    request: str
    owned: str
    # Software, games, pets, strangers and statistics, where the same words mean something else.
    elsewhere: str
    # A whole sentence that is fiction, a supposition or study material.
    not_real: str
    # For the assistant's question, and for a reply that gives nothing away.
    asking: str
    evasion: str


class About(Enum):
    SELF = "the writer or their family"
    OTHER = "something else"
    UNSAID = "not said"


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


class Language:
    def __init__(self, topics: Mapping[str, Topic], voice: Voice) -> None:
        self._cues = {name: _compiled(topic.cue) for name, topic in topics.items()}
        self._questions = {name: _compiled(topic.question) for name, topic in topics.items()}
        self._answers = {name: _compiled(topic.answer) for name, topic in topics.items()}
        (
            self._personal,
            self._narrated,
            self._request,
            self._owned,
            self._elsewhere,
            not_real,
            self._asking,
            self._evasion,
        ) = map(_compiled, voice)
        self.is_not_real = not_real.search

    def has_cue(self, sentence: str) -> bool:
        return any(cues.search(sentence.replace("’", "'")) for cues in self._cues.values())

    def about(self, clause: str) -> About:
        return (
            About.OTHER
            if self._elsewhere.search(clause)
            else About.SELF
            if self._personal.search(clause)
            else About.UNSAID
        )

    def discloses(self, clause: str, context: About) -> str | None:
        """The category of a disclosure. `context` is whom the rest of the sentence is about."""
        about = self.about(clause)
        if about is About.OTHER or (about is About.UNSAID and context is About.OTHER):
            return None
        if about is About.UNSAID and context is About.UNSAID and not self._narrated.search(clause):
            return None
        for category, cues in self._cues.items():
            for cue in cues.finditer(clause):
                if not self._request.search(clause) or self._owned.search(clause[: cue.start() + 4]):
                    return category
        return None

    def asks(self, sentence: str) -> Iterator[str]:
        if self._asking.search(sentence):
            yield from (category for category, pattern in self._questions.items() if pattern.search(sentence))

    def answers(self, text: str, category: str) -> bool:
        return not self._evasion.search(text) and bool(self._answers[category].search(text))
