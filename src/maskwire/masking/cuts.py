"""Where a text is cut for masking, so that escapes, quoting and JSON all stay intact.

No value holds a quote, a line break or a bare backslash: a span is split around them. A value can
therefore be put back at any depth of quoting, and the model does the quoting itself.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

import msgspec

from maskwire.detect.spans import Span
from maskwire.masking.edits import Edit, apply_edits
from maskwire.masking.values import Form, Value


class Cut(msgspec.Struct, frozen=True, gc=False):
    """A stretch of text that one placeholder replaces."""

    start: int
    end: int
    value: Value
    rule: str = ""
    # For a JSON number, the quote that makes its placeholder a string.
    quote: str = ""
    # For a part of a value that was cut at its escapes, the whole of it.
    whole: "Cut | None" = None

    def edit(self, replacement: str) -> Edit:
        return Edit(self.start, self.end, replacement, self.quote and self.quote + replacement + self.quote)


_NEEDS_SPLIT = re.compile(r"[\x00-\x1f\"'`\\%&\ud800-\udfff]")
_ONE_ESCAPE = re.compile(
    r"(%(?:25){0,2}[2-7][0-9A-Fa-f]|(?:%[89A-Fa-f][0-9A-Fa-f]){2,4}|&(?:[A-Za-z]{2,8}|#x?[0-9A-Fa-f]{2,6});|\\+u[0-9a-fA-F]{4})"
)
_MOST_ESCAPES_SHOWN, _HIDDEN_PER_ESCAPE = 3, 5
# An escaped letter, digit or non-ASCII character is part of the value; any other escape is punctuation.
_SEPARATOR = re.compile(
    r"\\++(?:u00(?:[012][0-9a-fA-F]|3[a-fA-F]|[46]0|[57][b-fB-F])|[nrtbf/]|(?!u[0-9a-fA-F]{4}))"
    r"|[\x00-\x1f\"'`\ud800-\udfff]|(?P<kept>\\++u[0-9a-fA-F]{4})"
)
_ESCAPE_START = re.compile(r"\\+(?:u[0-9a-fA-F]{0,3})?\Z")
_STRUCTURE = " ,:[]{}+"

_JSON_START = re.compile(r"[\s\ufeff]{0,200}(?:\{\s*\"|\[\s*[\[{\"0-9-])")
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?(?=(?:\s|\\+[nrt]){0,200}[,\]}])")
# A finding may have taken in the punctuation around JSON's numbers, or several of them.
_NUMBERS_AND_PUNCTUATION = re.compile(r"(?:[\s,:\[\]{}-]|[0-9][0-9.eE+-]*+)++")
_DIGITS = re.compile(r"[0-9][0-9.eE+-]*+")
_AFTER_KEY = re.compile(r'(\\*")\s*:\s*(?:\[[\s\d,]*)?\Z')
_AFTER_PUNCTUATION = re.compile(r"[:,\[]\s*\Z")
_ESCAPED = re.compile(r"\\.", re.DOTALL)


def _fragments(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    escape = _ESCAPE_START.search(text, max(start - 12, 0), start)
    position = escape.start() if escape else start
    pieces = []
    for separator in _SEPARATOR.finditer(text, position, end + 6):
        if separator.start() >= end:
            break
        if separator["kept"]:
            if separator.start() < start < separator.end():
                start = separator.end()
            continue
        pieces.append((start, separator.start()))
        start = max(start, separator.end())
    pieces.append((start, end))
    for start, end in pieces:
        piece = text[start:end]
        if piece.strip(_STRUCTURE):
            yield start + len(piece) - len(piece.lstrip(" ")), start + len(piece.rstrip(" "))


class _Numbers:
    """Recognises findings that are JSON numbers. Positions must be asked for in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._is_document = self._is_json = bool(_JSON_START.match(text))
        self._position = 0
        self._in_string = False

    def _advance(self, start: int) -> None:
        # No string spans lines, and in a log each line may be JSON or not.
        if line := self._text.rfind("\n", self._position, start) + 1:
            self._position, self._in_string = line, False
            self._is_json = self._is_document or bool(_JSON_START.match(self._text, line))
        if self._is_json:
            self._in_string ^= _ESCAPED.sub("", self._text[self._position : start]).count('"') % 2 == 1
        self._position = start

    def cuts(self, whole: Cut, earliest: int) -> list[Cut]:
        """One for each number of a finding, or none unless it holds nothing else."""
        text, cuts = self._text, list[Cut]()
        if not _NUMBERS_AND_PUNCTUATION.fullmatch(text, whole.start, whole.end):
            return []
        for digits in _DIGITS.finditer(text, whole.start, whole.end):
            number = self._cut(digits.start(), whole.value.type, whole.rule, cuts[-1].end if cuts else earliest)
            if not number or number.end < digits.end():
                return []
            cuts.append(number)
        return cuts

    def _cut(self, start: int, kind: str, rule: str, earliest: int) -> Cut | None:
        text = self._text
        window = max(start - 200, earliest)
        start = window + len(text[window:start].rstrip("0123456789.-"))
        number = _JSON_NUMBER.match(text, start)
        if not number:
            return None
        self._advance(start)
        window = max(start - 400, 0)
        if self._is_json and not self._in_string:
            quote = '"' if _AFTER_PUNCTUATION.search(text, window, start) else ""
        else:  # JSON in prose, or in a string of other JSON
            key = _AFTER_KEY.search(text, window, start)
            quote = key[1] if key and len(key[1]) <= 8 and (len(key[1]) > 1 or not self._in_string) else ""
        return Cut(start, number.end(), Value(kind, number[0], Form.NUMBER), rule, quote) if quote else None


def cut(text: str, spans: Sequence[Span]) -> list[Cut]:
    """`spans` are in order and do not overlap."""
    may_be_json, has_escapes = '"' in text or "[" in text, "\\" in text
    if not may_be_json and not has_escapes:
        cuts = [Cut(start, end, Value(kind, text[start:end]), rule) for start, end, kind, rule in spans]
        if not _NEEDS_SPLIT.search("".join([piece.value.text for piece in cuts])):
            return cuts
    cuts, numbers, done = [], _Numbers(text) if may_be_json else None, 0
    for start, end, kind, rule in spans:
        if end <= done:
            continue
        start = max(start, done)
        is_split = _NEEDS_SPLIT.search(text, start, end) or (has_escapes and "\\" in text[max(start - 5, 0) : start])
        for first, last in _fragments(text, start, end) if is_split else [(start, end)]:
            whole = Cut(first, last, Value(kind, text[first:last]), rule)
            as_numbers = numbers.cuts(whole, done) if numbers else []
            cuts += as_numbers or (_around_escapes(whole) if is_split else [whole])
            done = cuts[-1].end
    return cuts


def _around_escapes(whole: Cut) -> list[Cut]:
    """A few escapes stay in view, so that the model can decode the value or copy it. Many would give it away."""
    text, kind = whole.value.text, whole.value.type
    parts = _ONE_ESCAPE.split(text)
    escapes = parts[1::2]
    if (
        not escapes
        or len(escapes) > _MOST_ESCAPES_SHOWN
        or len("".join(parts[::2])) < _HIDDEN_PER_ESCAPE * len(escapes)
    ):
        return [whole]
    ends = list(accumulate(map(len, parts), initial=whole.start))[1:]
    return [
        Cut(end - len(part), end, Value(kind, part), whole.rule, whole=whole)
        for part, end in zip(parts[::2], ends[::2], strict=True)
        if part
    ]


def redacted(text: str, cuts: Sequence[Cut]) -> str:
    wholes = dict.fromkeys(piece.whole or piece for piece in cuts)
    return apply_edits(text, [piece.edit(f"[REDACTED:{piece.value.type}]") for piece in wholes])
