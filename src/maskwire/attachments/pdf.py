"""A PDF's text and pictures, page by page. Metadata, links, comments and embedded files are left behind."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from maskwire.attachments.collector import Collector
from maskwire.attachments.content import UnreadableError
from maskwire.attachments.limits import MOST_PAGES
from maskwire.attachments.pdf_text import text_of

# In pixels. Providers refuse larger ones in a request with many pictures.
_LONGER_SIDE = 1900


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def touches(self, other: "_Box") -> bool:
        is_beside = other.left > self.right + 1 or self.left > other.right + 1
        return not is_beside and other.bottom <= self.top + 1 and self.bottom <= other.top + 1

    def joined(self, other: "_Box") -> "_Box":
        return _Box(
            min(self.left, other.left),
            min(self.bottom, other.bottom),
            max(self.right, other.right),
            max(self.top, other.top),
        )


def read_pdf(data: bytes, collector: Collector) -> None:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        raise UnreadableError("it is locked" if "password" in str(error).lower() else "it is damaged") from None
    if len(document) > MOST_PAGES:
        raise UnreadableError(f"it has more than {MOST_PAGES} pages")
    document.init_forms()
    for index in range(len(document)):
        if document.formenv:  # what was typed into a form is not part of the page until then
            document[index].flatten()
        page = document[index]
        text = text_of(page)
        collector.add_text(f"[Page {index + 1}]\n\n{text}", is_laid_out=True)
        figures = _figures(page) if text.strip() else [_Box(*page.get_bbox())] * bool(raw.FPDFPage_CountObjects(page))
        rendered = cache(partial(page.render, _LONGER_SIDE / max(page.get_size())))
        for figure in figures:
            collector.add_picture(partial(_as_shown, page, rendered, figure))
        page.close()
    document.close()


def _figures(page: Any) -> list[_Box]:
    """Where the pictures are. Those that touch are one, since a picture may be stored in tiles."""
    boxes: list[_Box] = []
    handle = page.raw
    for index in range(raw.FPDFPage_CountObjects(handle)):
        if _holds_picture(drawn := raw.FPDFPage_GetObject(handle, index)):
            box = _Box(*pypdfium2.PdfObject(drawn, page=page).get_bounds())
            while touching := next(filter(box.touches, boxes), None):
                boxes.remove(touching)
                box = box.joined(touching)
            boxes.append(box)
    return boxes


def _holds_picture(drawn: Any) -> bool:
    kind = raw.FPDFPageObj_GetType(drawn)
    if kind != raw.FPDF_PAGEOBJ_FORM:
        return bool(kind == raw.FPDF_PAGEOBJ_IMAGE)
    return any(_holds_picture(raw.FPDFFormObj_GetObject(drawn, n)) for n in range(raw.FPDFFormObj_CountObjects(drawn)))


def _as_shown(page: Any, rendered: Callable[[], Any], box: _Box) -> Image.Image:
    """Cut from the rendered page. The stored picture may be mirrored, or show what was cropped or blacked out."""
    bitmap = rendered()
    place = bitmap.get_posconv(page).to_bitmap
    xs, ys = zip(place(box.left, box.top), place(box.right, box.bottom), strict=True)
    left, top = max(min(xs), 0), max(min(ys), 0)
    within = (left, top, max(min(max(xs), bitmap.width), left), max(min(max(ys), bitmap.height), top))
    image: Image.Image = bitmap.to_pil().crop(within).convert("RGB")
    image.format = "JPEG"
    return image
