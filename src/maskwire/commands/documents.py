"""Pictures and documents for `test` and `redact`."""

import asyncio
import base64
import sys
from pathlib import Path
from typing import NamedTuple

from maskwire.attachments.content import MaskedPicture, Piece, UnreadableError, as_text
from maskwire.attachments.service import Attachments, File
from maskwire.attachments.text import is_mail
from maskwire.detect import files
from maskwire.errors import MaskwireError
from maskwire.library import mask_alone
from maskwire.masking.edits import Edit
from maskwire.masking.passages import Content, Passage
from maskwire.masking.placeholders import type_of
from maskwire.masking.reading import Reader


class MaskedDocument(NamedTuple):
    original: str
    pieces: list[Piece]
    is_one_picture: bool
    counts: dict[str, int]

    @property
    def text(self) -> str:
        return as_text(self.pieces)

    def save(self, path: Path) -> None:
        """A picture is written as one. A document is written as text, with its pictures in numbered files beside it."""
        pictures = [piece for piece in self.pieces if isinstance(piece, MaskedPicture)]
        if self.is_one_picture:
            path.write_bytes(base64.b64decode(pictures[0].base64))
            return
        path.write_text(self.text + "\n", encoding="utf-8")
        for number, picture in enumerate(pictures, 1):
            name = f"{path.name}.{number}.{picture.media_type.removeprefix('image/')}"
            path.with_name(name).write_bytes(base64.b64decode(picture.base64))


def is_document(start: bytes, name: str) -> bool:
    return files.type_of_file(start) not in ("", files.OTHER) or is_mail(start) or name.lower().endswith(".eml")


def check_output(output: Path | None, inputs: list[str]) -> None:
    if output and len(inputs) > 1:
        raise MaskwireError("--output takes one input")
    if output and output.exists() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise MaskwireError("--output names the input itself, which would be lost")


def mask_document(data: bytes, name: str, reader: Reader, for_good: bool = False) -> MaskedDocument:
    """`for_good` writes [REDACTED:TYPE] in place of placeholders."""
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True, quiet=not sys.stderr.isatty()).status(Text(f"Reading {name}")) as status:
        service = Attachments(0, report=lambda progress: status.update(Text(f"Reading {name}: {progress}")))
        try:
            return asyncio.run(
                _mask(service, File(data, lambda: data, name.lower().endswith(".eml")), reader, for_good)
            )
        except UnreadableError as cause:
            raise MaskwireError(f"{name} cannot be read because {cause}") from None


async def _mask(service: Attachments, file: File, reader: Reader, for_good: bool) -> MaskedDocument:
    try:
        document = await service.read(file)
        passage = Passage(document.text, Content.OUTPUT)
        passage.from_pixels = () if for_good else document.from_pixels
        masked = mask_alone(reader, passage)
        edits = list(map(_redacting, masked.edits)) if for_good else masked.edits
        pieces = await service.masked(file, document, edits)
        return MaskedDocument(document.text, pieces, document.is_one_picture, masked.counts)
    finally:
        await service.close()


def _redacting(edit: Edit) -> Edit:
    return Edit(edit.start, edit.end, f"[REDACTED:{type_of(edit.placeholder)}]")
