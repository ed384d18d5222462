"""A file in a body: getting at its bytes, and putting its masked copy or a note in its place."""

import base64
import re
from itertools import groupby
from urllib.parse import unquote_to_bytes

from maskwire.attachments.content import MaskedPicture, Piece, UnreadableError, as_text, note_on
from maskwire.attachments.document import Document
from maskwire.detect.files import is_encoded_file
from maskwire.dialects.parts import Part, PartSpelling
from maskwire.dialects.shapes import DATA, MEDIA, RESULT
from maskwire.dialects.walker import MediaPart, Site
from maskwire.errors import RefusedError

DATA_URL = re.compile(r"data:(?P<type>[\w.+-]+/[\w.+-]+)?(?:;[\w.=-]+)*?(?P<base64>;base64)?,", re.IGNORECASE)
_TYPE_KEYS = ("media_type", "mimeType", "mime_type")
_NEEDS_A_FILE = re.compile(r"(?i)ur[li]|image|video|audio|frame|mask")
# What belongs to a part's place in the history, whatever the part holds.
_KEPT_KEYS = {"cache_control", "thoughtSignature", "thought_signature"}


def is_attachment(site: Site) -> bool:
    """Base64 among a tool's data is not shown to the model as a file, so it is masked as text."""
    role = site.role
    if role is MEDIA:
        return True
    is_plain_field = role.is_field and role.restored and not role.is_call and not site.is_key
    return is_plain_field and (bool(DATA_URL.match(site.text)) or (role is not DATA and is_encoded_file(site.text)))


def is_remote(site: Site) -> bool:
    return site.text[:8].lower().startswith(("http://", "https://", "gs://", "files/"))


class Attachment(Site):
    """Its `text` is what was read from the file. Whoever reads files fills in `document` and `copy`, or `failure`."""

    def __init__(self, site: Site) -> None:
        super().__init__(site.holder, site.key, "", RESULT)
        self.site, self._url = site, DATA_URL.match(site.text)
        self._siblings = site.holder if isinstance(site.holder, dict) else {}
        self._declared = [self._url and self._url["type"], *map(self._siblings.get, _TYPE_KEYS)]
        self.document: Document | None = None
        self.copy: list[Piece] = []
        self.failure = "it was not read"

    @property
    def is_called_mail(self) -> bool:
        return "message/rfc822" in self._declared or str(self._siblings.get("filename")).lower().endswith(".eml")

    def load(self) -> bytes:
        """Strictly: whatever a lenient decoder skipped would leave unread."""
        payload = self.site.text[self._url.end() :] if self._url else self.site.text
        try:
            if self._url and not self._url["base64"]:
                return unquote_to_bytes(payload)
            payload = "".join(payload.split()).rstrip("=")
            alphabet = b"-_" if "-" in payload or "_" in payload else None
            return base64.b64decode(payload + "=" * (-len(payload) % 4), alphabet, validate=True)
        except ValueError:
            raise UnreadableError("it is not valid base64") from None

    def take(self, document: Document) -> None:
        self.document, self.text, self.from_pixels = document, document.text, document.from_pixels

    def put_copy(self) -> None:
        assert self.document
        first = self.copy[0]
        if isinstance(first, MaskedPicture) and self.document.is_one_picture:
            self._put_in_place(first.base64, first.media_type)
        elif self.site.part and not (self.document.is_plain_text and self._may_stay_a_file()):
            _replace_document(self.site.part, self.copy)
        else:
            text = as_text(self.copy).encode(errors="replace")
            self._put_in_place(base64.b64encode(text).decode(), "" if self.document.is_plain_text else "text/plain")
            if not self.document.is_plain_text and isinstance(name := self._siblings.get("filename"), str):
                self._siblings["filename"] = f"{name}.txt"

    def _may_stay_a_file(self) -> bool:
        """Text that calls itself a picture or a PDF would be refused as one."""
        return not any(re.match("image/(?!svg)|application/pdf", str(kind)) for kind in self._declared)

    def _put_in_place(self, encoded: str, media_type: str) -> None:
        """With no `media_type`, the declared one stays."""
        head = f"data:{media_type or self._url['type'] or 'text/plain'};base64," if self._url else ""
        self.holder[self.key] = head + encoded
        for key in self._siblings.keys() & _TYPE_KEYS if media_type else ():
            self._siblings[key] = media_type


def _spelled(pieces: list[Piece], spelling: PartSpelling) -> list[Part]:
    parts: list[Part] = []
    for is_text, run in groupby(pieces, lambda piece: isinstance(piece, str)):
        alike = list(run)
        pictures = (piece for piece in alike if isinstance(piece, MaskedPicture))
        parts += [spelling.text(as_text(alike))] if is_text else map(spelling.picture, pictures)
    return parts


def _replace_document(place: MediaPart, pieces: list[Piece]) -> None:
    if "source" in place.part and place.part.get("type") == "document":  # it keeps its title and can still be cited
        place.part["source"] = {"type": "content", "content": _spelled(pieces, place.spelling)}
    else:
        _replace(place, pieces)


def _replace(place: MediaPart, pieces: list[Piece]) -> None:
    part, neighbours = place.part, place.neighbours
    first, *others = _spelled(pieces if neighbours else [as_text(pieces)], place.spelling)
    (others[-1] if others else first).update({key: part[key] for key in part.keys() & _KEPT_KEYS})
    part.clear()
    part.update(first)
    if others:
        after = next(index for index, neighbour in enumerate(neighbours) if neighbour is part) + 1
        neighbours[after:after] = others


def withhold(site: Site, cause: str) -> None:
    if site.part:
        _replace(site.part, [note_on(cause)])
    elif site.role is MEDIA or _NEEDS_A_FILE.search(site.label):
        raise refusal(cause)
    else:
        site.holder[site.key] = note_on(cause)


def refusal(cause: str) -> RefusedError:
    return RefusedError(f"a file cannot be sent because {cause}. MASKWIRE_ATTACHMENTS=pass sends files unread")
