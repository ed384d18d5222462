"""Long runs of base64 that hold binary data. Chance spells every label and every key's prefix in them."""

import binascii
import re
from typing import NamedTuple

from maskwire.detect.judges.wordiness import reads_as_words
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

# A shorter run is read like any text. One sample in each half of this length finds every longer one.
_SHORTEST = 4096
_KEPT_AT_ENDS = 64
# What shows, anywhere inside such a run, that it has been blanked.
BLANKED = "Z" * 64
_BLANK = regex(rf"{BLANKED}Z*+(?:(?:\s{{1,4}}{BLANKED})Z*+)*+")
_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_SAMPLE = regex("[A-Za-z0-9+/]{128}")
_WIDEST_LINE = 80
_TWO_LINES = regex(r"(?P<ending>\r?\n|(?:\\r)?\\n)(?P<line>[A-Za-z0-9+/]{64,76})(?P=ending)(?P<next>[A-Za-z0-9+/]{64})")
_PART = 28
_PART_OF_A_LINE = regex(f"[A-Za-z0-9+/]{{{_PART}}}")
_MOST_OF_A_LINE = regex(f"[A-Za-z0-9+/]{{{2 * _PART}}}")
_AS_ONE_LETTER = bytes(ord("Z") if byte in _ALPHABET else ord(" ") for byte in range(256))


def _is_binary(sample: str) -> bool:
    """Text in any script has no control bytes, and the sample may begin anywhere within a group of four."""
    decodings = (binascii.a2b_base64(sample[shift : shift + 124]) for shift in range(4))
    return all(sum(byte < 9 or 13 < byte < 27 or byte > 0xF4 for byte in data) > 2 for data in decodings)


def is_inside_base64(text: str, at: int) -> bool:
    """For the runs that are too short to be blanked, such as the lines of a mail's attachment."""
    if not (_PART_OF_A_LINE.match(text, at) or _PART_OF_A_LINE.match(text, max(at - _PART + 1, 0))):
        return False
    run = _MOST_OF_A_LINE.search(text, max(at - 2 * _PART + 1, 0), at + 2 * _PART)
    return run is not None and not reads_as_words(run[0], 0.8)


class _Blanked(NamedTuple):
    start: int
    text: str


def _on_one_line(outline: bytes, at: int) -> _Blanked | None:
    start, end = outline.rfind(b" ", 0, at) + 1, outline.find(b" ", at)
    length = (len(outline) if end < 0 else end) - start
    return _Blanked(start + _KEPT_AT_ENDS, "Z" * (length - 2 * _KEPT_AT_ENDS)) if length >= _SHORTEST else None


def _in_lines(text: str, at: int) -> _Blanked | None:
    """As mail and the `base64` command write it. The lines before `at` are left."""
    first = _TWO_LINES.search(text, at, at + 4 * _WIDEST_LINE)
    if not first or not _is_binary(first["line"] + first["next"]):
        return None
    line, ending = f"[A-Za-z0-9+/]{{{len(first['line'])}}}", re.escape(first["ending"])
    lines = re.compile(f"(?:{line}{ending}(?={line}))*+").match(text, first.start("line"))
    if not lines or len(lines[0]) < _SHORTEST:
        return None
    blank = "Z" * len(first["line"]) + first["ending"]
    return _Blanked(lines.start(), blank * (len(lines[0]) // len(blank)))


def around_blanks(text: str, start: int, end: int) -> list[Range]:
    """The parts of this stretch that `without_blobs` has left as they were."""
    edges = [edge for blank in _BLANK.finditer(text, start, end) for edge in blank.span()]
    return list(zip([start, *edges[1::2]], [*edges[::2], end], strict=True))


def without_blobs(text: str) -> str:
    """The inside of each becomes one repeated letter, so that it is still one value and no offset moves."""
    parts, done, outline = list[str](), 0, b""
    for at in range(_SHORTEST // 2, len(text), _SHORTEST // 2):
        if at < done or not is_inside_base64(text, at):
            continue
        if (sample := _SAMPLE.match(text, at)) and _is_binary(sample[0]):
            outline = outline or text.encode("ascii", "replace").translate(_AS_ONE_LETTER)
            blanked = _on_one_line(outline, at)
        else:
            blanked = _in_lines(text, at)
        if blanked:
            parts += text[done : blanked.start], blanked.text
            done = blanked.start + len(blanked.text)
    return "".join([*parts, text[done:]]) if parts else text
