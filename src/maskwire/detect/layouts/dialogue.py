"""A question and its answer, and a command and its output: within one text, or across messages."""

import re
from collections.abc import Iterator
from functools import cache

from maskwire.detect.automata import Automaton
from maskwire.detect.labels.kinds import SECRET_KINDS, Label
from maskwire.detect.labels.meanings import LONGEST_LABEL, Meanings
from maskwire.detect.labels.vocabulary import phrases
from maskwire.detect.layouts.pairs import value_at
from maskwire.detect.layouts.slots import LINE_BREAK, REST_OF_LINE, Mention, Page, Setting, Slot
from maskwire.detect.patterns import regex

LONGEST_ANSWER = 400
_LONGEST_QUESTION = 400
_MOST_OUTPUT_LINES = 8

# Beside these, a question mark is part of a URL, a script or a statement: ${PASSWORD:?unset}, `valid?(x)`, `id = ?`.
_QUESTION_MARK = r"(?:(?<![=,(] )(?<![=(])\?(?![A-Za-z(,])|？)[*\"]{0,2}"
_REST_OF_QUESTION = regex(rf"(?P<rest>[^\r\n\x0b?？]{{0,160}}+)(?P<mark>{_QUESTION_MARK})?")
_TIME = r"(?:[\[(]?\d[\d:/. -]{3,20}(?:[AP]M)?[\])]? ?)?"
_SPEAKER = (
    rf"[>*\s-]{{0,4}}{_TIME}(?:[^\W\d][\w .'-]{{0,24}}{_TIME}\*{{0,2}}[:：]\*{{0,2}}|[<\[][\w .-]{{1,24}}[>\]]:?)?"
)
_NEXT_TURN = regex(rf"{REST_OF_LINE}{LINE_BREAK}{{1,3}}{_SPEAKER} *({REST_OF_LINE})")
_NEXT_MESSAGE = regex(r"[^{}]{0,80}\},\s*\{[^{}]{0,60}?\"(?:content|text)\\*\": ?\\*\"([^\"\\]{1,400})")
# The next element of a page, the next line of a translation file, or a program's complaint.
_IS_NO_ANSWER = regex(r"\[ref=|(?:link|button|textbox|checkbox) \"|[\w.]+=|.*(?:ERROR|[Ee]rror:|denied)")
_SAME_LINE = regex(rf" +({REST_OF_LINE})")
_SENTENCE = regex(r"(?:[^.!?。！？\n]|\.(?!\s))+[.!?。！？]?")


@cache
def _requests() -> Automaton:
    return Automaton(phrases("words", "requests"))


def _has_request(words: str) -> bool:
    return bool(_requests().find(words.lower()))


def _asks(sentence: str) -> bool:
    return sentence.rstrip(" *").endswith(("?", "？", ":", "：")) or _has_request(sentence)


def answer_below(page: Page, mention: Mention) -> Iterator[Slot]:
    text = page.text
    question = _REST_OF_QUESTION.match(text, mention.end)
    if not question or not (
        question["mark"] or (len(mention.lead) > 2 and _has_request(mention.lead + mention.name + question["rest"]))
    ):
        return
    patterns = (_NEXT_MESSAGE, _SAME_LINE, _NEXT_TURN) if question["mark"] else (_NEXT_TURN,)
    for pattern in patterns:
        answer = pattern.match(text, question.end(), question.end() + LONGEST_ANSWER)
        if answer and answer[1] and not _IS_NO_ANSWER.match(answer[1]):
            yield Slot(*answer.span(1), Setting.ANSWER)


def asked_for(words: str, meanings: Meanings) -> tuple[Label, ...]:
    """What the end of a message asks the other side to give."""
    tail = words[-_LONGEST_QUESTION:]
    sentences = _SENTENCE.findall(tail)
    first = next((place for place, sentence in enumerate(sentences) if _asks(sentence)), len(sentences))
    return meanings.within(" ".join(sentences[first:]))


def answer_lines(text: str) -> Iterator[Slot]:
    """A message that answers a question. A long one is about something else."""
    for line in re.finditer(r"\S[^\r\n]*", text) if len(text) <= LONGEST_ANSWER else ():
        yield Slot(*line.span(), Setting.ANSWER)


# Commands that print one value and nothing else, given its name.
_PRINTS = regex(
    r"\b(?:echo|printf|printenv|cat|type|jq|yq|head|tail|(?i:h?get)|read|show|view|reveal|decrypt|print\w*|auth|Get-\w+"
    r"|grep[^|]*\| *(?:cut|awk|sed))\b"
)
_PROMPT = regex(r"(?:[$#>❯%+]|PS [^>]*>) [^\n]*\Z")
_OUTPUT_LINE = regex(rf"[ \t\x0b\r\n]*+({REST_OF_LINE})")
_LONGEST_COMMAND = 400
_FINAL_WORD = regex(r"(\w+)[\"'\])}\s]*\Z")
_WRITES = regex(r"<<|(?<![2&])> ?[\w./]")


def printed_by(command: str, meanings: Meanings) -> tuple[Label, ...]:
    """What a command's output may be: a secret that it mentions, or the field with which it ends."""
    if len(command) > _LONGEST_COMMAND or _WRITES.search(command) or not (prints := _PRINTS.search(command)):
        return ()
    secrets = [label for label in meanings.within(command[max(prints.start() - 40, 0) :]) if label.kind in SECRET_KINDS]
    field = _FINAL_WORD.search(command[-LONGEST_LABEL:])
    of_field = meanings.of(field[1]) if field else ()
    others = [label for label in of_field if not label.is_weak and label.kind not in SECRET_KINDS]
    return tuple(dict.fromkeys([*secrets, *others]))


def output_lines(text: str, start: int = 0, most: int = _MOST_OUTPUT_LINES) -> Iterator[Slot]:
    """The first lines, since agents put a few of their own before a command's output."""
    for _ in range(most):
        line = _OUTPUT_LINE.match(text, start, start + 8 * LONGEST_ANSWER)
        if not line or not line[1]:
            return
        value = line[1].rstrip(" \"'")
        yield Slot(line.start(1) + len(value) - len(value.lstrip("\"'")), line.start(1) + len(value), Setting.OUTPUT)
        start = line.end()


def output_below(page: Page, mention: Mention) -> Iterator[Slot]:
    if prompt := _PROMPT.search(mention.lead):
        rest = _OUTPUT_LINE.match(page.text, mention.start, mention.start + _LONGEST_COMMAND)
        labels = printed_by(prompt[0][2:] + rest[0], page.meanings) if rest else ()
        for slot in output_lines(page.text, rest.end(), most=1) if rest and labels else ():
            slot.labels = labels
            yield slot


# The prompts of Python, its debugger, a notebook, Ruby's consoles and Redis, and what some print before a result.
_CONSOLE = regex(r"(?:>>>|\(Pdb\)|ipdb>|In \[\d+\]:|\S*(?:irb|pry)\(\S*>|[\w.-]+:\d{4,5}(?:\[\d+\])?>) [^=]*\Z")
_RESULT = regex(rf"(?::[\w:.-]{{1,60}})?[\"'\])]{{0,3}}{LINE_BREAK}(?:=> |Out\[\d+\]: )?(?=b?[\"'\d]|datetime\.)")


def result_below(page: Page, mention: Mention) -> Iterator[Slot]:
    """`>>> user.phone`, and below it what the console gives for that."""
    if (result := _RESULT.match(page.text, mention.end)) and _CONSOLE.search(mention.lead):
        yield from value_at(page.text, result.end(), "")
