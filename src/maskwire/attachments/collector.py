"""The parts of one document, gathered in reading order and within the limits."""

from collections.abc import Callable, Sequence
from hashlib import sha256

from PIL import Image

from maskwire.attachments import images
from maskwire.attachments.content import Part, Stretch, UnreadableError, note_on
from maskwire.attachments.document import page_of
from maskwire.attachments.limits import MOST_CHARACTERS, MOST_PICTURES
from maskwire.attachments.pictures import check_engine, read_picture

# In pixels. Anything smaller is a bullet or a rule, and is left out.
SMALLEST_PICTURE = 16


class Collector:
    def __init__(self, report: Callable[[str], None]) -> None:
        """`report` is told how far the reading has come."""
        self.report = report
        self.parts: list[Part] = []
        self._characters = 0
        self._pictures: set[bytes] = set()

    def count(self, characters: int) -> None:
        self._characters += characters
        if self._characters > MOST_CHARACTERS:
            raise UnreadableError(f"it holds more than {MOST_CHARACTERS:,} characters")

    def add_text(self, text: str) -> None:
        self.count(len(text))
        if text.strip():
            self.parts.append(Part(text))

    def add_page(self, number: int, text: str, cell_wraps: Sequence[tuple[Stretch, Stretch]]) -> None:
        self.count(len(text))
        self.parts.append(page_of(number, text, cell_wraps))

    def withhold(self, what: str, cause: object) -> None:
        note = note_on(cause, what)
        if not any(part.text == note for part in self.parts[-3:]):
            self.parts.append(Part(note, is_withheld=True))

    def add_picture(self, load: Callable[[], Image.Image]) -> None:
        """One that cannot be read costs only itself. One that repeats, such as a logo, goes once."""
        try:
            check_engine()
            image = load()
        except (UnreadableError, OSError, ValueError, RuntimeError) as error:
            self.withhold("A picture", error if isinstance(error, UnreadableError) else "its format cannot be read")
            return
        key = sha256(image.tobytes()).digest()
        if key in self._pictures or min(image.size) < SMALLEST_PICTURE:
            return
        self._pictures.add(key)
        self.report(f"picture {len(self._pictures)}")
        format = "JPEG" if image.format == "JPEG" else "PNG"
        part = read_picture(image, f"image/{format.lower()}", images.encode(image, format))
        if len(self._pictures) > MOST_PICTURES:
            part.picture = None
        self.parts.append(part)
