"""What was read from a file. These records travel between the proxy and the process that parses.

`Part` and what it holds are also a stored format: add fields, and never rename or drop one.
"""

from typing import NamedTuple

import msgspec

from maskwire.errors import MaskwireError


class UnreadableError(MaskwireError):
    """Its message completes the sentence "The file was withheld because …", and quotes nothing of the file."""


class Area(msgspec.Struct, frozen=True, array_like=True):
    """A rectangle in a picture, by its centre. `angle` is the direction of reading, in radians."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0


class Line(msgspec.Struct, array_like=True):
    """Where a stretch of a picture's text is to be seen."""

    start: int
    end: int
    area: Area
    # How far along the area each character begins, and where the last one ends. A barcode has none.
    edges: list[float]


class Picture(msgspec.Struct):
    media_type: str
    lines: list[Line]
    # Text that was located but could not be read.
    unread: list[Area]
    # Empty when the picture is the whole file.
    data: bytes = b""


class Stretch(NamedTuple):
    start: int
    end: int


class Part(msgspec.Struct):
    """A run of text, or one picture and the text that it shows."""

    text: str
    picture: Picture | None = None
    is_from_pixels: bool = False
    # For lines that may have been wrapped: each line, and the one beneath it.
    wraps: list[tuple[Stretch, Stretch]] = []
    # Its text is a note on something that could not be read.
    is_withheld: bool = False
    # For a page: the lines at its top and at its bottom, which may be a header and a footer.
    first_lines: list[Stretch] = []
    last_lines: list[Stretch] = []


class Cover(msgspec.Struct, frozen=True, array_like=True):
    area: Area
    label: str


class Read(msgspec.Struct, tag=True):
    data: bytes
    is_mail: bool = False


class Draw(msgspec.Struct, tag=True):
    data: bytes
    covers: list[Cover]


class Answer(msgspec.Struct):
    parts: list[Part] = []
    data: bytes = b""
    failure: str = ""
    # If set, it only says how far the work has come, and the answer is still to follow.
    progress: str = ""


class MaskedPicture(NamedTuple):
    media_type: str
    base64: str
    # What it shows, masked too, for places that take only text.
    text: str


# A masked copy is a list of these, in reading order.
Piece = str | MaskedPicture


def as_text(pieces: list[Piece]) -> str:
    return "\n\n".join(piece if isinstance(piece, str) else piece.text for piece in pieces)


def note_on(cause: object, what: str = "An attachment") -> str:
    return f"[{what} was withheld by maskwire because {cause}. MASKWIRE_ATTACHMENTS=pass sends files unread.]"
