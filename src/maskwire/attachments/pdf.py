"""A PDF's text and pictures, page by page. Metadata, links, comments and embedded files are left behind."""

from functools import partial
from typing import Any

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from maskwire.attachments import images
from maskwire.attachments.collector import Collector
from maskwire.attachments.content import UnreadableError
from maskwire.attachments.limits import MOST_PAGES

# In pixels. Providers refuse larger ones in a request with many pictures.
_LONGER_SIDE = 1900
_HYPHEN_AT_LINE_END = "\ufffe"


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
        text = page.get_textpage().get_text_range().replace(_HYPHEN_AT_LINE_END, "-\n").replace("\r", "")
        collector.add_text(f"[Page {index + 1}]\n\n{text}", is_laid_out=True)
        if text.strip():
            for figure in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]) if _may_have_figures(page) else ():
                collector.add_picture(partial(_figure, figure))
        elif raw.FPDFPage_CountObjects(page):
            collector.add_picture(partial(_whole, page))
        page.close()
    document.close()


def _may_have_figures(page: Any) -> bool:
    """Much quicker than `get_objects`, which wraps every word of the page."""
    kinds = (
        raw.FPDFPageObj_GetType(raw.FPDFPage_GetObject(page.raw, n)) for n in range(raw.FPDFPage_CountObjects(page))
    )
    return not {raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM}.isdisjoint(kinds)


def _figure(figure: Any) -> Image.Image:
    images.check_size(*figure.get_px_size())
    image: Image.Image = figure.get_bitmap().to_pil().convert("RGB")
    image.thumbnail((_LONGER_SIDE, _LONGER_SIDE))
    image.format = "JPEG" if "DCTDecode" in figure.get_filters() else "PNG"
    return image


def _whole(page: Any) -> Image.Image:
    image: Image.Image = page.render(_LONGER_SIDE / max(page.get_size())).to_pil().convert("RGB")
    image.format = "JPEG"
    return image
