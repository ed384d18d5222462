"""A PDF's text and pictures, page by page. Metadata, links, comments and embedded files are left behind."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from maskwire.attachments.collector import Collector
from maskwire.attachments.content import UnreadableError
from maskwire.attachments.limits import MOST_PAGES
from maskwire.attachments.pdf_figures import Box, figures_of
from maskwire.attachments.pdf_text import text_of

# In pixels. Providers refuse larger ones in a request with many pictures.
_LONGER_SIDE = 1900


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
        collector.report(f"page {index + 1} of {len(document)}")
        text, cell_wraps = text_of(page)
        collector.add_page(index + 1, text, cell_wraps)
        figures = figures_of(page) if text.strip() else [Box(*page.get_bbox())] * bool(raw.FPDFPage_CountObjects(page))
        rendered = cache(partial(page.render, _LONGER_SIDE / max(page.get_size())))
        for figure in figures:
            collector.add_picture(partial(_as_shown, page, rendered, figure))
        page.close()
    document.close()


def _as_shown(page: Any, rendered: Callable[[], Any], box: Box) -> Image.Image:
    """Cut from the rendered page. The stored picture may be mirrored, or show what was cropped or blacked out."""
    bitmap = rendered()
    place = bitmap.get_posconv(page).to_bitmap
    xs, ys = zip(place(box.left, box.top), place(box.right, box.bottom), strict=True)
    left, top = max(min(xs), 0), max(min(ys), 0)
    within = (left, top, max(min(max(xs), bitmap.width), left), max(min(max(ys), bitmap.height), top))
    image: Image.Image = bitmap.to_pil().crop(within).convert("RGB")
    image.format = "JPEG"
    return image
