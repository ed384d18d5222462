"""The topic guardian: what people disclose about themselves and their family."""

import re
from collections.abc import Iterator
from functools import cache

from maskwire.detect.guardian import chinese, english
from maskwire.detect.guardian.language import About, Language
from maskwire.detect.spans import WITHHELD, Span

# Commas and full stops inside figures, and the stop of a title, end no clause.
_SENTENCE = re.compile(r"(?:[^.!?\n。！？]|\.(?![\s\"')]|\Z)|(?<=\b[DM]r)\.|(?<=\bMrs)\.){1,1000}+[?？]?")
_CLAUSE_END = re.compile(
    r"[;，；：]|[,:](?!\d)| [-–—] |—| (?=(?:so|but|because|and) (?:i|we|my|can|could|should|what|how|now|please)\b)",
    re.IGNORECASE,
)
_HAN = re.compile(r"[\u4e00-\u9fff]")
# Lines of source code, and of tables and markup, are not somebody talking.
_NOT_TALK = re.compile(r"\w\(|[{}<>|]|==| = |^\s*(?:#|//|\*)|::|\w_\w|\w/\w+/")
LONGEST_ANSWER = 160
LONGEST_QUESTION = 600


@cache
def _languages() -> tuple[Language, Language]:
    return Language(english.TOPICS, english.VOICE), Language(chinese.TOPICS, chinese.VOICE)


def _clauses(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop, resume in [*(mark.span() for mark in _CLAUSE_END.finditer(text, start, end)), (end, end)]:
        clause = text[start:stop]
        if clause.strip():
            yield start + len(clause) - len(clause.lstrip()), start + len(clause.rstrip(" \r?？"))
        start = resume


def _span(start: int, end: int, category: str) -> Span:
    return Span(start, end, WITHHELD + category, "guardian")


def _asked_about(question: str) -> set[str]:
    sentences = _SENTENCE.findall(question[-LONGEST_QUESTION:])
    return {category for sentence in sentences for language in _languages() for category in language.asks(sentence)}


def find_disclosures(text: str, question: str = "") -> tuple[list[Span], bool]:
    """The disclosing clauses, and whether the assistant's `question` asked for one of them."""
    spans = []
    in_english, in_chinese = _languages()
    for sentence in _SENTENCE.finditer(text):
        language = in_chinese if _HAN.search(sentence[0]) else in_english
        if _NOT_TALK.search(sentence[0]) or not language.has_cue(sentence[0]) or language.is_not_real(sentence[0]):
            continue
        clauses = [(start, end, text[start:end].replace("’", "'")) for start, end in _clauses(text, *sentence.span())]
        abouts = [language.about(clause) for _, _, clause in clauses]
        for place, (start, end, clause) in enumerate(clauses):
            # A clause with no subject is about whatever the nearest one before it, or else after it, is about.
            nearest = (about for about in (*reversed(abouts[:place]), *abouts[place:]) if about is not About.UNSAID)
            if category := language.discloses(clause, next(nearest, About.UNSAID)):
                spans.append(_span(start, end, category))
    asked = _asked_about(question) if question else set()
    if asked and not spans and 0 < len(answer := text.strip()) <= LONGEST_ANSWER:
        # A bare answer such as "about 92k" discloses only in the light of the question.
        language = in_chinese if _HAN.search(answer) else in_english
        start = text.index(answer)
        spans = [_span(start, start + len(answer), kind) for kind in sorted(asked) if language.answers(answer, kind)][
            :1
        ]
    return spans, any(span.type.removeprefix(WITHHELD) in asked for span in spans)
