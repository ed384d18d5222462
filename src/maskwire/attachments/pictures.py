"""A picture as text that keeps its layout: rows on lines, and cells apart by tabs."""

import math
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import TYPE_CHECKING

from PIL import Image

from maskwire.attachments.content import Area, Line, Part, Picture, Stretch, UnreadableError

if TYPE_CHECKING:
    from maskwire.attachments.ocr import Engine, ReadLine

_LEGIBLE = 0.6
# In heights of a line.
_SAME_ROW, _NEW_CELL, _NEXT_ROW = 0.45, 0.7, 1.8


def check_engine() -> None:
    if not all(map(find_spec, ("rapidocr", "onnxruntime", "zxingcpp"))):
        raise UnreadableError("pictures are read only with the ocr extra, which is not installed")


@cache
def _engine() -> "Engine":
    from maskwire.attachments.ocr import Engine

    return Engine()


def read_picture(image: Image.Image, media_type: str, data: bytes = b"") -> Part:
    check_engine()
    import numpy as np

    flat = _on_contrasting_ground(image)
    found = list(_engine().lines(np.ascontiguousarray(np.asarray(flat)[:, :, ::-1])))
    legible = [line for line in found if line.reading.confidence >= _LEGIBLE and line.reading.text.strip()]
    # What is about as wide as it is high is an icon.
    unread = [area for area, reading in found if reading.confidence < _LEGIBLE and area.width > 2.5 * area.height]
    page = _Page(legible)
    for text, area in _codes(flat):
        page.add("\n\n", text, area, [])
    return Part(page.text, Picture(media_type, page.lines, unread, data), True, page.wraps())


def _on_contrasting_ground(image: Image.Image) -> Image.Image:
    """A clear ground gets the shade that the picture uses least."""
    if image.mode != "RGBA":
        return image.convert("RGB")
    shades = image.convert("L").histogram(image.getchannel("A"))
    shade = min((255, 0, 128), key=lambda ground: sum(shades[max(ground - 60, 0) : ground + 60]))
    ground = Image.new("RGBA", image.size, (shade, shade, shade))
    return Image.alpha_composite(ground, image).convert("RGB")


def _codes(image: Image.Image) -> Iterator[tuple[str, Area]]:
    import zxingcpp

    for code in zxingcpp.read_barcodes(image.convert("L")):
        at = code.position
        corners = (at.top_left, at.top_right, at.bottom_left, at.bottom_right)
        xs, ys = [corner.x for corner in corners], [corner.y for corner in corners]
        yield (
            code.text,
            Area((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, max(xs) - min(xs) + 8, max(ys) - min(ys) + 8),
        )


class _Page:
    """Positions are taken along and across the direction in which most lines run."""

    def __init__(self, found: list["ReadLine"]) -> None:
        self.text, self.lines = "", list[Line]()
        angle = median([area.angle for area, _ in found if area.width > 3 * area.height] or [0.0])
        self._cos, self._sin = math.cos(angle), math.sin(angle)
        for row in self._rows(found):
            reach = None
            for area, reading in sorted(row, key=lambda line: self._left(line.area)):
                is_new_cell = reach is not None and self._left(area) - reach > _NEW_CELL * area.height
                gap = "\n" if reach is None else "\t" if is_new_cell else " "
                skipped, text = len(reading.text) - len(reading.text.lstrip()), reading.text.strip()
                self.add(gap, text, area, [edge * area.width for edge in reading.edges[skipped:]])
                reach = self._left(area) + area.width

    def _left(self, area: Area) -> float:
        return area.x * self._cos + area.y * self._sin - area.width / 2

    def _level(self, area: Area) -> float:
        return area.y * self._cos - area.x * self._sin

    def _rows(self, found: list["ReadLine"]) -> list[list["ReadLine"]]:
        rows: list[list[ReadLine]] = []
        for line in sorted(found, key=lambda line: self._level(line.area)):
            if rows and self._level(line.area) - self._level(rows[-1][0].area) < _SAME_ROW * line.area.height:
                rows[-1].append(line)
            else:
                rows.append([line])
        return rows

    def add(self, gap: str, text: str, area: Area, edges: list[float]) -> None:
        self.text += gap * bool(self.text)
        self.lines.append(Line(len(self.text), len(self.text) + len(text), area, edges))
        self.text += text

    def wraps(self) -> list[tuple[Stretch, Stretch]]:
        """Each line with the one right beneath it, if that starts at the same edge and is not longer."""
        pairs = []
        for index, line in enumerate(self.lines):
            area = line.area
            for below in self.lines[index + 1 : index + 30]:
                drop = (self._level(below.area) - self._level(area)) / area.height
                is_aligned = abs(self._left(below.area) - self._left(area)) < area.height
                if _SAME_ROW < drop < _NEXT_ROW and is_aligned and below.area.width < area.width + area.height:
                    pairs.append((Stretch(line.start, line.end), Stretch(below.start, below.end)))
                    break
        return pairs
