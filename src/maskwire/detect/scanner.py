"""One Hyperscan pass finds where rules might match; their finders confirm."""

import re
import threading
from collections.abc import Sequence

import hyperscan

from maskwire.detect.rule import Rule
from maskwire.detect.spans import Span

# Blocks bound the memory held for hits. The overlap is longer than any bounded trigger.
BLOCK = 1 << 17
OVERLAP = 512
CONTINUATION_BYTES = bytes(range(0x80, 0xC0))

# `\n` and `\t` written as two characters become white space of the same length, so that every rule
# sees a boundary there and no offset moves. Rules that care can tell these from real line breaks.
SOFT_BREAK = "\x0b"
SOFT_TAB = "\x0c"
ANSI_COLOUR = re.compile(r"(?:\x1b|\\+(?:u001[bB]|x1[bB]|033|e))\[[0-9;]{0,20}[mK]")
ESCAPED_COLOUR = re.compile(r"\\(?:u001[bB]|x1[bB]|033|e)\[")


def soften(text: str) -> str:
    if "\\" in text:
        text = text.replace("\\n", SOFT_BREAK * 2).replace("\\r", SOFT_BREAK * 2).replace("\\t", SOFT_TAB * 2)
        for _ in range(3):  # JSON inside JSON inside JSON
            if "\\" + SOFT_BREAK not in text:
                break
            text = text.replace("\\" + SOFT_BREAK, SOFT_BREAK * 2)
        if ESCAPED_COLOUR.search(text):
            return _blank_colours(text)
    return _blank_colours(text) if "\x1b" in text else text


def _blank_colours(text: str) -> str:
    return re.sub(rf"(?<!\\){ANSI_COLOUR.pattern}", lambda colour: SOFT_TAB * len(colour[0]), text)


class Scanner:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._database = hyperscan.Database()
        self._database.compile([rule.trigger.encode() for rule in rules], ids=list(range(len(rules))))
        self._threads = threading.local()

    def scan(self, text: str) -> list[Span]:
        spans: list[Span] = []
        found_up_to: dict[int, int] = {}
        rules = self._rules
        for block_start in range(0, len(text), BLOCK):
            base = max(block_start - OVERLAP, 0)
            for offset, index in self._hits(text[base : block_start + BLOCK]):
                at = base + offset
                if at < block_start or at <= found_up_to.get(index, -1):
                    continue
                rule = rules[index]
                for start, end in rule.find(text, at):
                    spans.append(Span(start, end, rule.type, rule.id))
                    found_up_to[index] = end
        return spans

    def _hits(self, block: str) -> list[tuple[int, int]]:
        """Where each trigger ends, in code points."""
        try:
            scratch = self._threads.scratch
        except AttributeError:
            scratch = self._threads.scratch = hyperscan.Scratch(self._database)
        data = block.encode("utf-8", "surrogatepass")
        hits: list[tuple[int, int]] = []
        self._database.scan(data, lambda index, _, end, __, ___: hits.append((end, index)), 0, None, scratch)
        if len(data) == len(block):
            return hits
        hits.sort()
        byte = point = 0
        for number, (end, index) in enumerate(hits):
            point += len(data[byte:end].translate(None, CONTINUATION_BYTES))
            byte, hits[number] = end, (point, index)
        return hits
