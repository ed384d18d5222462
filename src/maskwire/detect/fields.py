"""Values that a label gives away: every layout, times every label, times the judge for its kind."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import compress
from operator import not_
from typing import NamedTuple

from maskwire.detect.blobs import is_inside_base64
from maskwire.detect.judges.code_or_data import is_in_statement_without_literal
from maskwire.detect.judges.people import NAMES_A_THING
from maskwire.detect.judges.registry import JUDGES, PLAIN_VALUES
from maskwire.detect.judges.verdicts import NO_VALUE, Case
from maskwire.detect.labels.kinds import Kind, Label
from maskwire.detect.labels.meanings import Meanings
from maskwire.detect.labels.signals import label_signals
from maskwire.detect.layouts import LAYOUTS, TABLES, dialogue
from maskwire.detect.layouts.slots import Column, Mention, Page, Setting, Slot, cell
from maskwire.detect.patterns import regex
from maskwire.detect.rule import ARCHITECTURE, Range, Signal
from maskwire.detect.spans import NearMiss, Span, spans_at

_LONGEST_LEAD = 120
_LONGEST_NAME = 100
_LETTER = r"[^\W\u2e80-\uffff]"
_NAME_CHARACTER = rf"(?:{_LETTER}|[\u0300-\u036f\u0900-\u0dff]|(?<=\w)[.-]+(?={_LETTER}))"
_REST_OF_NAME = regex(rf"{_NAME_CHARACTER}{{0,{_LONGEST_NAME}}}+#?")
_NAME = regex(rf"{_NAME_CHARACTER}++")
# Not the ideographic space, comma and full stop, which stand between fields.
_UNSPACED_NAME = regex(r"[\u2e80-\u2fff\u3005-\u9fff\uac00-\ud7af]{0,9}\Z")
_UNSPACED_ENDING = regex(r"(?:[号號][码碼]?|番号|[编編][号號]|[码碼卡证證字人]|日期|年月日|信息|資訊|号码)*+")
_SPACED_CHARACTER = regex(r"[ \u3000][\u3400-\u9fff]")
_LEAD_WORDS = regex(r"[^\d:=,;|\t\n\"{}<>]*")  # read backwards
# In `pwd[0]` or `login(user, password)` at the end of a line, the word labels nothing.
_IS_A_VARIABLE = regex(
    r"\[[^\]]|\)+:?\r?\n(?!\s*(?i:values))| is (?:not )?None|\((?:self|\)|[a-z_]+[,)])|, [a-z_]+=(?:None|'')"
)
# The sentence goes on, with nothing in it that could be a value or ask for one.
_UNSPACED_PROSE = regex(r"(?![是为為叫はが])[\u3041-\u9fff]{4}[\u3001-\u9fff，]{16}")
_MAVEN_COORDINATES = r"[\w.-]+:[\w.-]+:(?:jar|pom):"
_HASH_OR_PACKAGE = regex(rf"[0-9a-f-]{{12,}}\b|[\w.+-]+:(?:{ARCHITECTURE}|all\b)|{_MAVEN_COORDINATES}")
_HOST_AND_PORT = regex(r"[a-z\d-]+(?:\.[a-z\d-]+)+:\d{2,5}\b(?<!\d{5})")
_WORDS_BEFORE_HINT = 11
# They are written as a name is.
_NO_VALUES = ("None", "True", "False")
_CONTINUES_LINE = regex(r"\n[\s\"'<]*(?:value|string|\Z)|(?<=[:：])\n|\n[^\n]{1,24} value:")


class Heading(NamedTuple):
    """Labels that stand over a whole text, from outside it: its key, a question or a command."""

    labels: tuple[Label, ...]
    setting: Setting
    name: str = ""


class Labelled(NamedTuple):
    values: list[Span]
    headers: list[Range]


class Fields:
    """`types` are those that are wanted, and `own` maps the user's own labels to their types."""

    def __init__(self, types: Collection[str], own: Mapping[str, str]) -> None:
        self._types = {*types, *own.values()}
        self.meanings = Meanings(own)
        self._at_label, *self._after_label = self.signals = label_signals(self.meanings.phrases, self._types)

    def read(self, text: str, seen: Mapping[Signal, list[int]], misses: list[NearMiss] | None = None) -> Labelled:
        """`seen` has the signals of a scan. Each value that a judge refuses is added to `misses`."""
        labels = [at for at in seen.get(self._at_label, ()) if not is_in_statement_without_literal(text, at)]
        mentions = [self._mention_at(text, at) for at in labels]
        # Hints that stand close together have the same words before them.
        words = {
            word: None
            for signal in self._after_label
            for at in seen.get(signal, ())
            if not text.endswith(_NO_VALUES, 0, at - 1) and not is_in_statement_without_literal(text, at)
            for word in _words_before(text, at)
        }
        mentions += (
            self._mention(text, start, end) for start, end in words if self.meanings.may_end_label(text[start:end])
        )
        if not any(mentions):
            return Labelled([], [])
        page, spans = Page(text, self.meanings), list[Span]()
        for mention in _one_for_each_end(filter(None, mentions)):
            if not (spans and spans[-1].start < mention.end <= spans[-1].end):  # else it is a part of a value
                self._read_mention(page, mention, spans, misses)
        return Labelled(spans, page.headers)

    def _read_mention(self, page: Page, mention: Mention, spans: list[Span], misses: list[NearMiss] | None) -> None:
        if _IS_A_VARIABLE.match(page.text, mention.end):
            return
        if _UNSPACED_PROSE.match(page.text, mention.end) and all(label.is_weak for label in mention.labels):
            return
        for name, layout in TABLES.items():
            self._judge(page.text, mention, name, layout(page, mention), spans, misses)
        is_heading = page.headers and mention.start < page.headers[-1][1]
        if is_heading or not any(label.type in self._types for label in mention.labels):
            return
        for name, layout in LAYOUTS.items():
            # The first layout that finds a value has read the label rightly.
            if self._judge(page.text, mention, name, layout(page, mention), spans, misses):
                return

    def heading_of_key(self, key: str) -> Heading | None:
        labels = self.meanings.of(key)
        return Heading(labels, Setting.QUOTED, key) if labels else None

    def heading_of_question(self, words: str) -> Heading | None:
        labels = dialogue.asked_for(words, self.meanings)
        return Heading(labels, Setting.ANSWER) if labels else None

    def heading_of_command(self, command: str) -> Heading | None:
        labels = dialogue.printed_by(command, self.meanings)
        return Heading(labels, Setting.OUTPUT) if labels else None

    def under(self, text: str, heading: Heading) -> list[Span]:
        """The values of a text that stands under a heading as a whole."""
        slots: Iterable[Slot] = [Slot(0, len(text), heading.setting)]
        if heading.setting is Setting.OUTPUT:
            slots = dialogue.output_lines(text)
        elif heading.setting is Setting.ANSWER:
            slots = dialogue.answer_lines(text)
        spans: list[Span] = []
        mention = Mention(0, 0, heading.name, "", heading.labels)
        self._judge(text, mention, heading.setting.name.lower(), slots, spans, None)
        return spans

    def _judge(
        self,
        text: str,
        mention: Mention,
        layout: str,
        slots: Iterable[Slot | Column],
        spans: list[Span],
        misses: list[NearMiss] | None,
    ) -> bool:
        """Adds the values in these slots to `spans`, and says whether there were any."""
        before, was_found = len(spans), True
        for slot in slots:
            if isinstance(slot, Column):
                self._judge(text, mention, layout, self._without_plain_cells(text, slot, layout, spans), spans, misses)
                continue
            if slot.follows and not was_found:
                break
            was_found = False
            for label in mention.labels if slot.labels is None else slot.labels:
                if label.type not in self._types or (slot.start >= slot.end and slot.start >= slot.limit):
                    continue
                verdict = JUDGES[label.kind](Case(text, slot, label, mention))
                if not isinstance(verdict, str):
                    for start, end in verdict:
                        spans.append(Span(start, end, label.type, _rule_name(label.kind, layout)))
                    was_found = True
                    if slot.setting is not Setting.ANSWER:  # one answer may hold several of the things asked for
                        break
                elif misses is not None and verdict != NO_VALUE:
                    misses.append(NearMiss(slot.start, slot.end, label.type, _rule_name(label.kind, layout), verdict))
                elif verdict == NAMES_A_THING and text[slot.start : slot.end].isalpha():
                    spans.append(Span(slot.start, slot.end, ""))  # so that the classifier leaves it too
        return len(spans) > before

    def _without_plain_cells(self, text: str, column: Column, layout: str, spans: list[Span]) -> list[Slot]:
        """Adds to `spans` the cells that hold a value in its usual form, and returns the rest."""
        label, cells = column.labels[0], column.cells
        is_plain = PLAIN_VALUES.get(label.kind) if label.type in self._types and not label.is_weak else None
        if is_plain:
            verdicts, rule = [is_plain(text[start:end]) for start, end in cells], _rule_name(label.kind, layout)
            spans += spans_at(compress(cells, verdicts), label.type, rule)
            cells = list(compress(cells, map(not_, verdicts)))
        return [cell(text, start, end, column.labels) for start, end in cells]

    def _mention_at(self, text: str, at: int) -> Mention | None:
        """The label that ends at `at`, or one character before."""
        at = min(at, len(text))
        if text[at - 1] >= "\u2e80" and text[at - 1].isalpha() and not text[at - 2 : at - 1].isascii():
            return self._unspaced_mention(text, at)
        for last in (at - 1, at - 2, at - 3):
            if last >= 0 and (text[last].isalpha() or "\u0900" <= text[last] <= "\u0e7f"):
                if text[last] >= "\u2e80" or "\u0e00" <= text[last] <= "\u0e7f":
                    if mention := self._unspaced_mention(text, last + 1):
                        return mention
                    continue
                window = max(last - _LONGEST_NAME, 0)
                start = last + 1 - len(_NAME.match(text[window : last + 1][::-1])[0])  # type: ignore[index]
                return self._mention(text, start, _REST_OF_NAME.match(text, last + 1).end())  # type: ignore[union-attr]
        return None

    def _unspaced_mention(self, text: str, at: int) -> Mention | None:
        if _SPACED_CHARACTER.match(text, at) and self.meanings.is_label(text[at - 1] + text[at + 1]):
            return None  # it is the first half of a label that is spaced out, as 姓 名 is
        lead = _lead(text, at - 1)
        # The next two characters may make it another word, as 化 does of 暗号.
        following = re.match(r"[\u2e80-\u9fff]{0,2}", text[at : at + 2])
        labels = self.meanings.of(text[at - 1] + (following[0] if following else ""), lead[-12:], joined=True)
        end = _UNSPACED_ENDING.match(text, at).end()  # type: ignore[union-attr]
        start = at - 1 - (len(lead) - len(_UNSPACED_NAME.sub("", lead)))
        return Mention(start, end, text[start:end], _lead(text, start), labels) if labels else None

    def _mention(self, text: str, start: int, end: int) -> Mention | None:
        name, before = text[start:end], text[max(start - 32, 0) : start]
        is_other = (pattern.match(text, start, end + _LONGEST_NAME) for pattern in (_HASH_OR_PACKAGE, _HOST_AND_PORT))
        if any(is_other) or is_inside_base64(text, start):
            return None
        words = _LEAD_WORDS.match(before[::-1]) if before[-1:] in " '’/°" or before[-1] >= "\u2e80" else None
        # In a connection string, `PWD` is not the shell's working folder.
        spelled = name.lower() if name == "PWD" and before.endswith(";") else name
        labels = self.meanings.of(spelled, words[0][::-1].lstrip() if words else "")
        return Mention(start, end, name, _lead(text, start), labels) if labels else None


@cache
def _rule_name(kind: Kind, layout: str) -> str:
    return f"{kind.key} in {layout}"


def _words_before(text: str, at: int) -> list[Range]:
    """The last words before a hint at a value, any of which may be its label."""
    window = max(at - _LONGEST_LEAD, 0)
    line = max(text.rfind("\n", window, at - 1), window)
    is_below_label = _CONTINUES_LINE.match(text, line)
    return [name.span() for name in _NAME.finditer(text, window if is_below_label else line, at)][-_WORDS_BEFORE_HINT:]


def _one_for_each_end(mentions: Iterable[Mention]) -> list[Mention]:
    """A label may be noticed at several of its words, each of which adds a meaning."""
    by_end: dict[int, Mention] = {}
    for mention in mentions:
        known = by_end.setdefault(mention.end, mention)
        if known.labels != mention.labels:
            by_end[mention.end] = known._replace(labels=tuple(dict.fromkeys([*known.labels, *mention.labels])))
    return sorted(by_end.values())


def _lead(text: str, start: int) -> str:
    return text[max(start - _LONGEST_LEAD, 0) : start].rpartition("\n")[2]
