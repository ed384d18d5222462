"""One Hyperscan pass finds where rules might match; their finders confirm."""

import re
import threading
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import hyperscan

from maskwire.detect.rule import LONG_NUMBER, Rule
from maskwire.detect.spans import Span

# Blocks bound the memory held for hits. The overlap is longer than any bounded trigger.
BLOCK = 1 << 14
OVERLAP = 320
CONTINUATION_BYTES = bytes(range(0x80, 0xC0))

# `\n`, `\t` and terminal colours become white space of the same length, so that every rule
# sees a boundary there and no offset moves. Rules that care can tell these from real line breaks.
SOFT_BREAK = "\x0b"
SOFT_TAB = "\x0c"
_COLOUR = r"\[[0-9;]{0,20}[mK]"
_ESCAPE = re.compile(rf"\\(?:\\{{0,7}}(?:[nrt]|(?:u001[bB]|x1[bB]|033|e){_COLOUR}))")
_RAW_COLOUR = re.compile(f"\x1b{_COLOUR}")


def _blank(escape: re.Match[str]) -> str:
    spelling = escape[0]
    return (SOFT_BREAK if spelling[-1] in "nr" else SOFT_TAB) * len(spelling)


def soften(text: str) -> str:
    if "\\" in text:
        text = _ESCAPE.sub(_blank, text)
    return _RAW_COLOUR.sub(_blank, text) if "\x1b" in text else text


def _compile(triggers: Mapping[int, str], once: Collection[int] = ()) -> hyperscan.Database:
    database = hyperscan.Database()
    flags = [hyperscan.HS_FLAG_SINGLEMATCH * (index in once) for index in triggers]
    database.compile([trigger.encode() for trigger in triggers.values()], ids=list(triggers), flags=flags)
    return database


class Scanner:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        # Triggers made of digits have no literal to skip to, so each costs a pass over the text. They have
        # a database of their own, which is run only on blocks that hold a long number.
        numeric = {index: rule.trigger for index, rule in enumerate(rules) if rule.numeric}
        others = {index: rule.trigger for index, rule in enumerate(rules) if not rule.numeric}
        self._gate = len(rules)
        if numeric:
            with ThreadPoolExecutor() as pool:  # compiling takes half a second, and releases the interpreter
                self._databases = list(
                    pool.map(_compile, [others | {self._gate: LONG_NUMBER}, numeric], [[self._gate], []])
                )
        else:
            self._databases = [_compile(others)]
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
            scratches = self._threads.scratches
        except AttributeError:
            scratches = self._threads.scratches = [hyperscan.Scratch(database) for database in self._databases]
        data = block.encode("utf-8", "surrogatepass")
        hits: list[tuple[int, int]] = []

        def note(index: int, _start: int, end: int, _flags: int, _context: object) -> None:
            hits.append((end, index))

        self._databases[0].scan(data, note, 0, None, scratches[0])
        for hit in hits:
            if hit[1] == self._gate:
                hits.remove(hit)
                self._databases[1].scan(data, note, 0, None, scratches[1])
                break
        if len(data) == len(block):
            return hits
        hits.sort()
        byte = point = 0
        for number, (end, index) in enumerate(hits):
            point += len(data[byte:end].translate(None, CONTINUATION_BYTES))
            byte, hits[number] = end, (point, index)
        return hits
