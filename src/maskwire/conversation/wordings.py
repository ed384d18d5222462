"""Recognising a text that comes back, although the client trimmed it or serialised its JSON anew.

A text is compared in pieces: each string and number of a call's arguments, or else the whole of it. A piece is
taken without the white space around it.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from maskwire.conversation.outline import hash_texts
from maskwire.masking.edits import Edit

_LINE = re.compile(r"\S[^\r\n]{11,}")
_LONGEST_SUMMARY = 1 << 14
_JSON_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|-?[0-9][0-9.eE+-]*+')
_BETWEEN_SCALARS = re.compile(r"(?:[\s,:\[\]{}]|true|false|null)*+")
_ONE_CHARACTER_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")


class Piece(NamedTuple):
    text: str
    # Where it begins in the passage, and how it is written there if that is as a JSON string or number.
    start: int = 0
    token: str = ""

    @property
    def digest(self) -> bytes:
        return hash_texts(b"", [self.text.strip()])

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    def trimmed(self, edits: Sequence[Edit]) -> list[Edit]:
        """Edits to the piece's text, counted from its first word."""
        return _moved(edits, -self.indent)

    def in_passage(self, trimmed: Sequence[Edit]) -> list[Edit]:
        """The reverse of `trimmed`, but counted in the passage and escaped as it needs."""
        edits = _moved(trimmed, self.indent)
        if not self.token or not edits:
            return _moved(edits, self.start)
        if self.token[0] != '"':
            return [Edit(self.start, self.start + len(self.token), edits[0].placeholder, f'"{edits[0].placeholder}"')]
        escapes = list(_ONE_CHARACTER_ESCAPE.finditer(self.token, 1))
        grown = [0, *accumulate(len(escape[0]) - 1 for escape in escapes)]
        decoded_starts = [escape.start() - 1 - before for escape, before in zip(escapes, grown, strict=False)]

        def locate(offset: int) -> int:
            return self.start + 1 + offset + grown[bisect_left(decoded_starts, offset)]

        return [Edit(locate(edit.start), locate(edit.end), edit.placeholder, _escaped(edit.spelling)) for edit in edits]


def _moved(edits: Sequence[Edit], by: int) -> list[Edit]:
    return [Edit(edit.start + by, edit.end + by, edit.placeholder, edit.spelling) for edit in edits] if by else [*edits]


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def lines_of(text: str) -> list[Piece]:
    """A client may put a reply, such as a summary, inside a message of its own. Its lines are still recognised."""
    lines = _LINE.finditer(text) if len(text) <= _LONGEST_SUMMARY else ()
    return [Piece(line[0], line.start()) for line in lines]


def pieces_of(text: str, is_json: bool) -> list[Piece]:
    if is_json:
        try:
            return list(_scalars(text))
        except ValueError:
            pass
    return [Piece(text)]


def _scalars(text: str) -> Iterator[Piece]:
    """Raises ValueError unless they and JSON's punctuation are the whole text, since the rest would go unread."""
    position = 0
    for scalar in _JSON_SCALAR.finditer(text):
        if not _BETWEEN_SCALARS.fullmatch(text, position, scalar.start()):
            raise ValueError("not JSON")
        token, position = scalar[0], scalar.end()
        decoded = token if token[0] != '"' else json.loads(token, strict=False) if "\\" in token else token[1:-1]
        if decoded.strip():
            yield Piece(decoded, scalar.start(), token)
    if not _BETWEEN_SCALARS.fullmatch(text, position):
        raise ValueError("not JSON")
