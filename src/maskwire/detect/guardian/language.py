"""How one language's patterns are read."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Topic(NamedTuple):
    # Follows a subject who is the writer or their family.
    predicate: str
    # Personal as it stands, such as "my salary is".
    statement: str
    # What an assistant asks for, and what a bare answer to that holds.
    question: str
    answer: str


class Language:
    def __init__(
        self,
        topics: Mapping[str, Topic],
        *,
        subject: str,
        lead_in: str,
        not_real: str,
        other_subject: str,
        asking: str,
        evasion: str,
    ) -> None:
        """`lead_in` may stand before a predicate whose subject was named earlier in the sentence, or left out."""

        def compiled(pattern: str) -> re.Pattern[str]:
            return re.compile(pattern, re.IGNORECASE)

        self._disclosing = {
            name: compiled(f"(?:{subject})(?:{topic.predicate})|{topic.statement}") for name, topic in topics.items()
        }
        self._continuing = {name: compiled(f"(?:{lead_in})(?:{topic.predicate})") for name, topic in topics.items()}
        self._questions = {name: compiled(topic.question) for name, topic in topics.items()}
        self._answers = {name: compiled(topic.answer) for name, topic in topics.items()}
        self._subject, self._other_subject = compiled(subject), compiled(other_subject)
        self._asking, self._evasion = compiled(asking), compiled(evasion)
        self.is_not_real = compiled(not_real).search

    def discloses(self, clause: str, personal: bool) -> str | None:
        clause = clause.replace("’", "'")
        for category, pattern in self._disclosing.items():
            if pattern.search(clause) or (personal and self._continuing[category].match(clause)):
                return category
        return None

    def stays_personal(self, clause: str, personal: bool) -> bool:
        """Whether the next clause, if it names nobody, is about the writer or their family."""
        return not self._other_subject.search(clause) and (personal or bool(self._subject.search(clause + " ")))

    def asks(self, sentence: str) -> Iterator[str]:
        if self._asking.search(sentence):
            yield from (category for category, pattern in self._questions.items() if pattern.search(sentence))

    def answers(self, text: str, category: str) -> bool:
        return not self._evasion.search(text) and bool(self._answers[category].search(text))
