"""The topic guardian: what people disclose about themselves and their family."""

import re
from collections.abc import Iterator

from maskwire.detect.guardian.classifier import CATEGORIES, classify, language_of, languages
from maskwire.detect.patterns import regex
from maskwire.detect.spans import WITHHELD, Span

# Commas and full stops inside figures, and the stop of a title, end no clause.
_SENTENCE = regex(r"(?:[^.!?\n。！？]|\.(?![\s\"')]|\Z)|(?<=\b[DM]r)\.|(?<=\bMrs)\.){1,1000}+[?？]?")
_CLAUSE_END = regex(
    r"[;，；：]|[,:](?!\d)| [-–—] |—| (?=(?:so|but|because|and(?! i (?:are|were|have been|both)))(?<!wife and)"
    r"(?<!band and) (?:i|we|my|can|could|should|what|how|now|please)\b)",
    re.IGNORECASE,
)
# Lines of source code, and of tables and markup, are not somebody talking.
_NOT_TALK = regex(r"\w\(|[{}|]|</|==| = |^\s*(?:#|//)|::|\w/\w+/")
_TALK = regex(r"[A-Za-z'] [A-Za-z]+ |[\u4e00-\u9fff]{2}|^\W*[Ii]\W*m? \w")
_FICTION = regex(
    r"(?i)\b(?:in|for) my (?:novel|screenplay|story)\b|\bmy (?:main character|protagonist)|我的?(?:小说|剧本)"
)
_CUES = {f"<{category}>" for category in CATEGORIES}
# Log-odds. Wording alone must be far more telling than wording around a word from the lists.
WITH_CUE, WITHOUT_CUE = 1.5, 2.3
CLAUSE_THRESHOLD = -0.5
LONGEST_ANSWER = 160
LONGEST_QUESTION = 600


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
    return {category for sentence in sentences for language in languages() for category in language.asks(sentence)}


def _in_passage(text: str, start: int, end: int, is_whole_message: bool) -> Iterator[Span]:
    sentence = text[start:end]
    if _NOT_TALK.search(sentence) or not _TALK.search(sentence):
        return
    # A longer text may be a pasted document, so there the sentence must name the writer or their family.
    if not (is_whole_message or language_of(sentence).is_personal(sentence)) or _FICTION.search(sentence):
        return
    odds, category, marks = classify(sentence)
    if odds < (WITHOUT_CUE if _CUES.isdisjoint(marks) else WITH_CUE):
        return
    ranges = (clause for part in _SENTENCE.finditer(text, start, end) for clause in _clauses(text, *part.span()))
    clauses = [(classify(text[first:last]), first, last) for first, last in ranges]
    likeliest = max((verdict[0] for verdict, _, _ in clauses), default=0)
    for (odds, own_category, marks), first, last in clauses:
        if odds >= min(CLAUSE_THRESHOLD, likeliest) or not _CUES.isdisjoint(marks):
            yield _span(first, last, own_category if odds > WITH_CUE else category)


def find_disclosures(text: str, question: str = "") -> tuple[list[Span], bool]:
    """The disclosing clauses, and whether the assistant's `question` asked for one of them."""
    short = len(text) <= LONGEST_ANSWER
    # A short message is judged whole, since its next sentence may show that the first was about a game.
    whole = short and not _NOT_TALK.search(text)
    passages = [(0, len(text))] if whole else [sentence.span() for sentence in _SENTENCE.finditer(text)]
    spans = [span for start, end in passages for span in _in_passage(text, start, end, whole)]
    asked = _asked_about(question) if question else set()
    if asked and not spans and short and (answer := text.strip()):
        # A bare answer such as "about 92k" discloses only in the light of the question.
        start = text.index(answer)
        spans = [
            _span(start, start + len(answer), kind)
            for kind in sorted(asked)
            if language_of(answer).answers(answer, kind)
        ][:1]
    return spans, any(span.type.removeprefix(WITHHELD) in asked for span in spans)
