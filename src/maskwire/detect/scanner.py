"""Hyperscan finds where rules might match; their finders confirm."""

import re
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import hyperscan

from maskwire.detect.blobs import BLANKED, without_blobs
from maskwire.detect.rule import LONG_NUMBER, Rule, Signal
from maskwire.detect.spans import Span

# Blocks bound the memory held for hits. The overlap is longer than any bounded trigger.
BLOCK = 1 << 14
OVERLAP = 320
_INSIDE_A_BLOB = BLANKED[0] * (BLOCK + OVERLAP)
CONTINUATION_BYTES = bytes(range(0x80, 0xC0))

# `\n`, `\t` and terminal colours become white space of the same length, so that every rule
# sees a boundary there and no offset moves. Rules that care can tell these from real line breaks.
SOFT_BREAK = "\x0b"
SOFT_TAB = "\x0c"
_COLOUR = r"\[[0-9;]{0,20}[mK]"
_ESCAPE = re.compile(rf"\\(?<!\\\\)\\*+(?:[nrt]|(?:u001[bB]|x1[bB]|033|e){_COLOUR})")
_RAW_COLOUR = re.compile(f"\x1b{_COLOUR}")
# ASCII letters stay, and so does the first byte of an accented Latin letter.
_TO_WORDS = bytes(byte if bytes([byte]).isalpha() or 0xC3 <= byte <= 0xC9 else 0x20 for byte in range(256))


def _blank(escape: re.Match[str]) -> str:
    spelling = escape[0]
    return (SOFT_BREAK if spelling[-1] in "nr" else SOFT_TAB) * len(spelling)


def soften(text: str) -> str:
    text = without_blobs(text)
    if "\\" in text:
        text = _ESCAPE.sub(_blank, text)
    return _RAW_COLOUR.sub(lambda colour: SOFT_TAB * len(colour[0]), text) if "\x1b" in text else text


def as_words(data: bytes) -> bytes:
    """A space for every byte that is no part of a Latin word, so that a whole word is a plain literal."""
    return data.translate(_TO_WORDS)


class _Trigger(NamedTuple):
    pattern: str
    id: int
    flags: int = 0


class Scan(NamedTuple):
    spans: list[Span]
    # For each signal that was seen, the offsets at which it ended, in order.
    signals: dict[Signal, list[int]]


def _compile(triggers: Sequence[_Trigger]) -> hyperscan.Database | None:
    if not triggers:
        return None
    database = hyperscan.Database()
    patterns, ids, flags = zip(*triggers, strict=True)
    database.compile([pattern.encode() for pattern in patterns], ids=list(ids), flags=list(flags))
    return database


class Scanner:
    def __init__(self, rules: Sequence[Rule], signals: Sequence[Signal] = ()) -> None:
        self._sources: list[Rule | Signal] = [*rules, *signals]
        self._gate = len(self._sources)
        # Triggers made of digits have no literal to skip to, so each costs a pass over the text. They have
        # a database of their own, which is run only on blocks that hold a long number.
        general, numeric, words = list[_Trigger](), list[_Trigger](), list[_Trigger]()
        for index, source in enumerate(self._sources):
            patterns = source.on_text if isinstance(source, Signal) else (source.trigger,)
            (numeric if source.numeric else general).extend(_Trigger(pattern, index) for pattern in patterns)
            if isinstance(source, Signal):
                words += (_Trigger(pattern, index) for pattern in source.on_words)
        if numeric:
            general.append(_Trigger(LONG_NUMBER, self._gate, hyperscan.HS_FLAG_SINGLEMATCH))
        with ThreadPoolExecutor(2) as pool:  # compiling takes half a second, and releases the interpreter
            self._databases = list(pool.map(_compile, [general, numeric, words]))
        self._threads = threading.local()

    def scan(self, text: str) -> Scan:
        spans: list[Span] = []
        signals: dict[Signal, list[int]] = {}
        found_up_to: dict[int, int] = {}
        sources = self._sources
        for block_start in range(0, len(text), BLOCK):
            base = max(block_start - OVERLAP, 0)
            block = text[base : block_start + BLOCK]
            for offset, index in self._hits(block) if block != _INSIDE_A_BLOB else ():
                at = base + offset
                if at < block_start or at <= found_up_to.get(index, -1):
                    continue
                source = sources[index]
                if isinstance(source, Signal):
                    signals.setdefault(source, []).append(at)
                    continue
                for start, end in source.find(text, at):
                    spans.append(Span(start, end, source.type, source.id))
                    found_up_to[index] = end
        return Scan(spans, signals)

    def _hits(self, block: str) -> list[tuple[int, int]]:
        """Where each trigger ends, in code points, and its id."""
        try:
            scratches = self._threads.scratches
        except AttributeError:
            scratches = self._threads.scratches = [found and hyperscan.Scratch(found) for found in self._databases]
        general, numeric, words = self._databases
        data = block.encode("utf-8", "surrogatepass")
        hits: list[tuple[int, int]] = []

        def note(index: int, _start: int, end: int, _flags: int, shift: Any) -> None:
            hits.append((end - shift, index))

        if general:
            general.scan(data, note, 0, 0, scratches[0])
        for hit in hits:
            if numeric and hit[1] == self._gate:
                hits.remove(hit)
                skipped = max(hit[0] - OVERLAP, 0)
                numeric.scan(data[skipped:], note, 0, -skipped, scratches[1])
                break
        if words:
            words.scan(b" %s " % as_words(data), note, 0, 1, scratches[2])
        hits.sort()
        return hits if len(data) == len(block) else _in_code_points(hits, data)


def _in_code_points(hits: list[tuple[int, int]], data: bytes) -> list[tuple[int, int]]:
    byte = point = 0
    for number, (end, index) in enumerate(hits):
        point += len(data[byte:end].translate(None, CONTINUATION_BYTES))
        byte, hits[number] = end, (point, index)
    return hits
