"""Pieces of known secrets: cut short, wrapped, spaced out, reversed, in a hex dump or in base64.

Any run of eight characters holds one of the five-character anchors that begin at every fourth character of the
secret. Anchors are found with an automaton and then grown, so the cost does not depend on how many secrets are known.
"""

import binascii
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate, islice
from typing import NamedTuple

from maskwire.detect.automata import GrowingAutomaton, offsets_of
from maskwire.detect.blobs import BLANKED, around_blanks
from maskwire.detect.decoding import BASE64
from maskwire.detect.judges.wordiness import reads_as_words
from maskwire.detect.names.lexicon import commonness, not_people
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range, Rule, run_start
from maskwire.detect.scanner import Scanner, soften, soften_escapes

SHORTEST_PIECE = 8
_ANCHOR, _STRIDE = 5, 4
_SHORT_SECRET, _LONGEST_INDEXED = 20, 1 << 13
# Secrets that share a stem share its anchors. Each is still found by the anchors that are its own.
_MOST_PER_ANCHOR = 8
_BEYOND_ASCII_ALIKE = bytes(range(128)) + bytes(128)
_ISSUERS_PREFIX = regex(r"(?:eyJ[\w-]+\.|(?:[a-z]{2,12}\d{0,2}[_.-]){1,4}|A[KS]IA|AIza)(?=.{16})")
_WORDS = regex(r"[\W_]*[^\W\d_]+(?:[\W_]+[^\W\d_]+)?[\W_]*")


class _View(NamedTuple):
    """Characters in which a piece may show, and the way from a range of them back to the text."""

    characters: str
    locate: Callable[[int, int], Iterable[Range]]


class Pieces:
    def __init__(self) -> None:
        # For each anchor, the spellings that hold it.
        self._anchors: dict[str, tuple[str, ...]] = {}
        self._automaton = GrowingAutomaton()
        # Indexed at the first search, since most sets of secrets are never searched.
        self._waiting: list[str] = []

    def add(self, secrets: Iterable[str]) -> None:
        self._waiting += (secret[:_LONGEST_INDEXED] for secret in secrets)

    def find(self, text: str) -> Iterator[Range]:
        if len(text) < SHORTEST_PIECE or not (self._waiting or self._anchors):
            return
        if self._waiting:
            self._index(len(self._waiting))
        for view in _views(text):
            for piece in self._pieces_in(view.characters):
                yield from view.locate(*piece)

    def _index(self, count: int) -> None:
        """They leave the waiting list last, because another thread may be searching."""
        new, anchors = [], self._anchors
        for secret in self._waiting[:count]:
            prefix = _ISSUERS_PREFIX.match(secret)
            body = "".join(secret[prefix.end() if prefix else 0 :].split())
            for spelling in _spellings(body):
                alone = (spelling,)
                for offset in range(0, len(spelling) - _ANCHOR + 1, _STRIDE):
                    sharing = anchors.get(anchor := spelling[offset : offset + _ANCHOR])
                    if sharing is None:
                        anchors[anchor] = alone
                        new.append(anchor)
                    elif len(sharing) < _MOST_PER_ANCHOR and spelling not in sharing:
                        anchors[anchor] = sharing + alone
        self._automaton.add(new)
        del self._waiting[:count]

    def _pieces_in(self, characters: str) -> Iterator[Range]:
        done = 0
        for start, anchor in sorted(self._automaton.find(characters)):
            if start + _ANCHOR > done:
                pieces = (
                    _grown(characters, start, spelling, offset)
                    for spelling in self._anchors[anchor]
                    for offset in islice(offsets_of(anchor, spelling), _MOST_PER_ANCHOR)
                )
                if piece := max(filter(None, pieces), key=lambda piece: piece[1] - piece[0], default=None):
                    done = piece[1]
                    yield piece


def _as_ascii(data: bytes | bytearray) -> str:
    """All other bytes count as one character, which makes searching binary data several times faster."""
    return data.translate(_BEYOND_ASCII_ALIKE).decode()


def _spellings(secret: str) -> Iterator[str]:
    yield from (secret, secret[::-1])
    data = secret.encode(errors="replace")
    if not secret.isascii():  # as a decoded run shows it
        yield _as_ascii(data)
    if len(data) < _SHORT_SECRET:  # its base64 may be too short to be noticed as such
        yield binascii.b2a_base64(data).decode().rstrip("=\n")


def _grown(characters: str, at: int, secret: str, offset: int) -> Range | None:
    """The longest run around an anchor that the secret has too, if that is a telling piece."""
    origin = at - offset
    if origin >= 0 and characters.startswith(secret, origin):
        return origin, origin + len(secret)
    start, end = at, at + _ANCHOR
    while start > max(origin, 0) and characters[start - 1] == secret[start - 1 - origin]:
        start -= 1
    while end < min(origin + len(secret), len(characters)) and characters[end] == secret[end - origin]:
        end += 1
    piece = characters[start:end]
    if len(piece) < SHORTEST_PIECE or len(set(piece)) < 4:
        return None
    return None if _WORDS.fullmatch(piece) and _is_ordinary(piece, secret) else (start, end)


def _is_ordinary(letters: str, secret: str) -> bool:
    word = max(re.findall(r"[^\W\d_]+", letters), key=len)
    is_known = len(word) >= len(letters) - 2 and (word.lower() in not_people() or commonness(word.lower()))
    return bool(is_known) or reads_as_words(secret, 0.9) or reads_as_words(secret[::-1], 0.9)


_WORD = regex(r"\S+")
_NUMBERED_LINE, _FIRST_LINES = regex(r"[\n\x0b] *\d{1,6}[\t\x0c→]"), 400
_AFTER_NUMBER = regex(r"(?: *\d{1,6}[\t\x0c→])?([^\n\x0b]+)")
_BYTE_IN_CODE = regex(r"\b0x([0-9a-fA-F]{2})\b")
# A line of xxd, od or hexdump: an offset, the bytes, and perhaps the same bytes as characters.
_DUMP_LINE = regex(
    r"(?<![^\s\"])[0-9a-f]{7,8}:? (?P<bytes>(?:(?: ?[0-9a-f]{2}){2,16}+| +(?:[0-9a-f]{2}|\S)(?!\S))++)"
    r"(?: {2,}[|>]?(?P<characters>[^\n\x0b]{1,16}))?"
)
_DUMP_OFFSET = regex(r"0000[0-9a-f]{1,4}:? ")
_ASCII_SPACES = bytes(byte for byte in range(128) if chr(byte).isspace())
_BLOCK = 2048


@lru_cache(maxsize=2)
def _views(text: str) -> list[_View]:
    """Each set of known secrets searches the same text in turn, so the last ones are kept."""
    plain = soften(text)
    is_numbered = _NUMBERED_LINE.search(plain, 0, _FIRST_LINES)
    lines_read = [line.span(1) for line in _AFTER_NUMBER.finditer(plain)] if is_numbered else None
    views = [_without_spaces(plain, lines_read or around_blanks(plain, 0, len(plain)))]
    if ", 0x" in plain:
        views += _from_hex(_without_spaces(plain, [byte.span(1) for byte in _BYTE_IN_CODE.finditer(plain)]))
    lines = list(_DUMP_LINE.finditer(plain)) if _DUMP_OFFSET.search(plain) else []
    if len(lines) > 1:
        views.append(_without_spaces(plain, [line.span("characters") for line in lines if line["characters"]]))
        views.append(dumped := _without_spaces(plain, [line.span("bytes") for line in lines]))
        views += _from_hex(dumped)
    # An archive is binary, and may still hold a file with a secret.
    unblanked = soften_escapes(text) if BLANKED in plain else plain
    for run in _encoded_runs().scan(plain).spans:
        encoded = _without_spaces(unblanked, [(run.start, run.end)])
        views += _from_hex(encoded) if run.rule == "hex" else _from_base64(encoded)
    return views


class _Unspaced:
    """Some stretches of a text, joined and without their white space."""

    def __init__(self, text: str, stretches: Sequence[Range]) -> None:
        self._text, self._stretches = text, stretches
        self._offsets: dict[int, list[int]] = {}

    @cached_property
    def _blocks(self) -> list[Range]:
        """Each character's offset is worked out only in the blocks where something was found."""
        return [(at, min(at + _BLOCK, end)) for start, end in self._stretches for at in range(start, end, _BLOCK)]

    @cached_property
    def _firsts(self) -> list[int]:
        return list(accumulate((len(_squeezed(self._text[start:end])) for start, end in self._blocks), initial=0))

    def _offsets_in(self, block: int) -> list[int]:
        if not (offsets := self._offsets.get(block)):
            words = _WORD.finditer(self._text, *self._blocks[block])
            offsets = [offset for word in words for offset in range(*word.span())]
            self._offsets = {block: offsets}
        return offsets

    def _unbroken(self, block: int, skipped: int, length: int) -> Range | None:
        """Most pieces have no space in them, and then need no list of offsets."""
        start, end = self._blocks[block]
        written = self._text[start:end]
        piece = _squeezed(written)[skipped : skipped + length]
        at = written.find(piece, skipped) if len(piece) == length else -1
        return (start + at, start + at + length) if at >= 0 and len(_squeezed(written[:at])) == skipped else None

    def view(self) -> _View:
        return _View(_squeezed("".join([self._text[start:end] for start, end in self._stretches])), self._locate)

    def _locate(self, start: int, end: int) -> Iterator[Range]:
        """One range for each line, so that a dump's offsets and other columns stay."""
        places, firsts = list[int](), self._firsts
        first_block = bisect_right(firsts, start) - 1
        if unbroken := self._unbroken(first_block, start - firsts[first_block], end - start):
            yield unbroken
            return
        for block in range(first_block, min(bisect_left(firsts, end), len(self._blocks))):
            places += self._offsets_in(block)[max(start - firsts[block], 0) : end - firsts[block]]
        first = previous = places[0]
        for place in places:
            if self._text[previous + 1 : place].strip(" ") not in ("", ", 0x"):
                yield first, previous + 1
                first = place
            previous = place
        yield first, previous + 1


def _squeezed(text: str) -> str:
    return text.encode().translate(None, _ASCII_SPACES).decode() if text.isascii() else "".join(text.split())


def _without_spaces(text: str, stretches: Sequence[Range]) -> _View:
    return _Unspaced(text, stretches).view()


def _from_hex(digits: _View) -> list[_View]:
    try:
        data = bytes.fromhex(digits.characters[: len(digits.characters) // 2 * 2])
    except ValueError:
        return []
    # `od -x` and `hexdump` swap each pair of bytes.
    swapped = bytearray(data[: len(data) // 2 * 2])
    swapped[::2], swapped[1::2] = swapped[1::2], swapped[::2]
    return [
        _View(_as_ascii(data), lambda start, end: digits.locate(2 * start, 2 * end)),
        _View(_as_ascii(swapped), lambda start, end: digits.locate(start // 2 * 4, (end + 1) // 2 * 4)),
    ]


_URL_SAFE = str.maketrans("-_", "+/")


def _from_base64(letters: _View) -> list[_View]:
    def locate(shift: int, start: int, end: int) -> Iterable[Range]:
        return letters.locate(shift + start * 4 // 3, shift + -(-end * 4 // 3))

    spelled = letters.characters.translate(_URL_SAFE).rstrip("=")
    # A run that was cut may begin anywhere within a group of four. Whole files are not cut.
    shifts = range(4 if len(spelled) < _LONGEST_CUT_RUN else 1)
    usable = ((shift, spelled[shift : len(spelled) - ((len(spelled) - shift) % 4 == 1)]) for shift in shifts)
    return [_View(_as_ascii(binascii.a2b_base64(run + "==")), partial(locate, shift)) for shift, run in usable]


_LONGEST_CUT_RUN = 4096
_HEX_RUN = regex(r"(?:\s{0,3}[0-9a-fA-F]{2})++")
_BASE64_RUN = regex(r"(?:[A-Za-z0-9+/_-]{16,76}+[\r\n\x0b]{1,4})*+[A-Za-z0-9+/_-]*+")


def _hex_run(text: str, at: int) -> Iterable[Range]:
    start = run_start(text, at, "0123456789abcdefABCDEF ")
    first = _WORD.search(text, start)
    # The run may have begun with the last letters of a word.
    start = (
        first.end()
        if first and (len(first[0]) % 2 or text[start - 1 : start].isalpha()) and first.end() < at
        else start
    )
    run = _HEX_RUN.match(text, start)
    return [(start, max(run.end() if run else at, at))]


def _base64_run(text: str, at: int) -> Iterable[Range]:
    # The trigger may have ended on the character after the run.
    run = _BASE64_RUN.match(text, run_start(text, at - 1, BASE64))
    return [run.span()] if run else ()


@cache
def _encoded_runs() -> Scanner:
    # In hex, a character of ASCII or an accented letter.
    printable = r"(?:(?:[2-7]|[cC][3-5] ?[89abAB])[0-9a-fA-F] {0,2}){8}"
    # Base64 makes a jumble of capitals and digits, at either end of a run that is long enough to hold a piece.
    jumble = r"(?:[A-Z][a-z0-9][A-Z0-9]|[a-z0-9][A-Z]{2}[a-z0-9]|[0-9][a-z]?[A-Z])"
    letter, run_ends = "[A-Za-z0-9+/]", "(?:[^A-Za-z0-9+/]|$)"
    encoded = f"(?:{jumble}{letter}{{6,}}|{letter}{{6}}{jumble}{letter}*){run_ends}"
    return Scanner([Rule("hex", "", printable, _hex_run, (), ()), Rule("base64", "", encoded, _base64_run, (), ())])
