"""Hyperscan finds where rules might match; their finders confirm."""

import re
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from zlib import crc32

import hyperscan

from maskwire.detect.blobs import BLANKED, without_blobs
from maskwire.detect.patterns import regex
from maskwire.detect.precomputed import precomputed
from maskwire.detect.rule import MARGIN, Rule, Signal
from maskwire.detect.spans import Span

# Blocks bound the memory held for hits. The overlap is longer than any bounded trigger.
BLOCK = 1 << 14
OVERLAP = 320
_INSIDE_A_BLOB = BLANKED[0] * (BLOCK + 2 * OVERLAP)
CONTINUATION_BYTES = bytes(range(0x80, 0xC0))

# `\n`, `\t` and terminal colours become white space of the same length, so that every rule
# sees a boundary there and no offset moves. Rules that care can tell these from real line breaks.
SOFT_BREAK = "\x0b"
SOFT_TAB = "\x0c"
_COLOUR = r"\[[0-9;]{0,20}[mK]"
_ESCAPE = regex(rf"\\(?<!\\\\)\\*+(?:[nrt]|(?:u001[bB]|x1[bB]|033|e){_COLOUR})")
# A notebook keeps a text as a list of strings, one for each line. The quotes and commas between them are blanked too.
_NEXT_STRING = rf'\r?\n{MARGIN}? *+"'
_BETWEEN_LINES = regex(rf'\\n(?<!\\\\n)",{_NEXT_STRING}|\[{_NEXT_STRING}(?=[^\n]*\\n",\r?\n)')
_RAW_COLOUR = regex(f"\x1b{_COLOUR}")
# ASCII letters stay, and so does the first byte of an accented Latin letter.
_TO_WORDS = bytes(byte if bytes([byte]).isalpha() or 0xC3 <= byte <= 0xC9 else 0x20 for byte in range(256))


def _blank(escape: re.Match[str]) -> str:
    spelling = escape[0]
    return (SOFT_BREAK if spelling[-1] in "nr" else SOFT_TAB) * len(spelling)


def soften(text: str) -> str:
    return soften_escapes(without_blobs(text))


def soften_escapes(text: str) -> str:
    if "\\" in text:
        if '\\n",' in text:
            text = _BETWEEN_LINES.sub(lambda joint: SOFT_BREAK * len(joint[0]), text)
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


def _compile(triggers: Sequence[_Trigger]) -> hyperscan.Database:
    database = hyperscan.Database()
    patterns, ids, flags = zip(*triggers, strict=True)
    database.compile([pattern.encode() for pattern in patterns], ids=list(ids), flags=list(flags))
    return database


def _compile_once(triggers: Sequence[_Trigger]) -> hyperscan.Database:
    engine = _compile([_Trigger("a", 0)]).info()  # its version, and what it needs of the processor
    inputs = ascii((engine, triggers)).encode()
    compiled = precomputed(f"triggers-{crc32(inputs):x}", inputs, lambda: hyperscan.dumpb(_compile(triggers)))
    return hyperscan.loadb(compiled, hyperscan.HS_MODE_BLOCK)


class _Pass(NamedTuple):
    """One run of Hyperscan over a block. With a clue, it begins shortly before the first place that shows it."""

    triggers: hyperscan.Database
    # The source of each trigger. Triggers have ids of their own, so that other settings can use the same database.
    sources: Sequence[int]
    clue: hyperscan.Database | None = None
    is_on_words: bool = False


def _passes(sources: Sequence[Rule | Signal], is_users: bool) -> list[_Pass]:
    by_clue, on_words = dict[str, list[_Trigger]](), list[_Trigger]()
    for index, source in enumerate(sources):
        for pattern in source.on_text if isinstance(source, Signal) else (source.trigger,):
            by_clue.setdefault(source.clue, []).append(_Trigger(pattern, index))
        if isinstance(source, Signal):
            on_words += (_Trigger(pattern, index) for pattern in source.on_words)
    compiled = _compile if is_users else _compile_once

    def new_pass(triggers: list[_Trigger], clue: str = "") -> _Pass:
        first_clue = compiled([_Trigger(clue, 0, hyperscan.HS_FLAG_SINGLEMATCH)]) if clue else None
        ids = {source: number for number, source in enumerate(dict.fromkeys(trigger.id for trigger in triggers))}
        database = compiled([_Trigger(trigger.pattern, ids[trigger.id]) for trigger in triggers])
        return _Pass(database, list(ids), first_clue, triggers is on_words)

    with ThreadPoolExecutor(2) as pool:  # compiling takes half a second, and releases the interpreter
        compiling = [pool.submit(new_pass, triggers, clue) for clue, triggers in sorted(by_clue.items())]
        compiling += [pool.submit(new_pass, on_words)] if on_words else []
    return [each.result() for each in compiling]


def _note_clue(_index: int, _start: int, end: int, _flags: int, clues: Any) -> None:
    clues.append(end)


class _Hits:
    """Runs the passes for one thread, since Hyperscan's working memory cannot be shared."""

    def __init__(self, passes: Sequence[_Pass]) -> None:
        self._passes = [
            (each, hyperscan.Scratch(each.triggers), hyperscan.Scratch(each.clue) if each.clue else None)
            for each in passes
        ]
        self._hits: list[tuple[int, int]] = []
        self._sources: Sequence[int] = ()

    def _note(self, index: int, _start: int, end: int, _flags: int, shift: Any) -> None:
        self._hits.append((end + shift, self._sources[index]))

    def within(self, block: str) -> list[tuple[int, int]]:
        """Where each trigger ends, in code points, and its id."""
        data, note = block.encode("utf-8", "surrogatepass"), self._note
        hits = self._hits = []
        for each, scratch, clues_scratch in self._passes:
            self._sources = each.sources
            if each.clue:
                clues: list[int] = []
                each.clue.scan(data, _note_clue, 0, clues, clues_scratch)
                if clues:
                    skipped = max(clues[0] - OVERLAP, 0)
                    each.triggers.scan(data[skipped:], note, 0, skipped, scratch)
            elif each.is_on_words:
                each.triggers.scan(b" %s " % as_words(data), note, 0, -1, scratch)
            else:
                each.triggers.scan(data, note, 0, 0, scratch)
        hits.sort()
        return hits if len(data) == len(block) else _in_code_points(hits, data)


class Scanner:
    """With `is_users`, some triggers come from the user's settings, so none is written to the disk."""

    def __init__(self, rules: Sequence[Rule], signals: Sequence[Signal] = (), is_users: bool = False) -> None:
        self._sources: list[Rule | Signal] = [*rules, *signals]
        self._passes = _passes(self._sources, is_users)
        self._threads = threading.local()

    def scan(self, text: str) -> Scan:
        try:
            hits = self._threads.hits
        except AttributeError:
            hits = self._threads.hits = _Hits(self._passes)
        spans: list[Span] = []
        signals: dict[Signal, list[int]] = {}
        found_up_to: dict[int, int] = {}
        sources = self._sources
        for start in range(0, len(text), BLOCK):
            base, end = max(start - OVERLAP, 0), start + BLOCK
            block = text[base : end + OVERLAP]
            last = end if end < len(text) else end + 1  # a word's trigger may end on the space after the text
            for offset, index in hits.within(block) if block != _INSIDE_A_BLOB else ():
                at = base + offset
                if not start < at <= last or at <= found_up_to.get(index, -1):
                    continue
                source = sources[index]
                if isinstance(source, Signal):
                    signals.setdefault(source, []).append(at)
                    continue
                for found_start, found_end in source.find(text, at):
                    spans.append(Span(found_start, found_end, source.type, source.id))
                    found_up_to[index] = found_end
        return Scan(spans, signals)


def _in_code_points(hits: list[tuple[int, int]], data: bytes) -> list[tuple[int, int]]:
    byte = point = 0
    for number, (end, index) in enumerate(hits):
        point += len(data[byte:end].translate(None, CONTINUATION_BYTES))
        byte, hits[number] = end, (point, index)
    return hits
