"""Word, PowerPoint and Excel files as text, with tables as tab-separated rows. Comments and metadata are dropped."""

import datetime
import posixpath
import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from xml.etree.ElementTree import Element
from zipfile import ZipFile

import openpyxl
from defusedxml.ElementTree import fromstring

from maskwire.attachments import images
from maskwire.attachments.collector import Collector
from maskwire.attachments.content import UnreadableError
from maskwire.attachments.limits import MOST_UNPACKED_MB

_AROUND_WORD_TEXT = re.compile(r"word/(?:header|footer|footnotes|endnotes)\d*\.xml")
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_SPELLED = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A second copy for older programs, text that was moved away, and a paragraph's tab stops.
_SKIPPED = ("Fallback", "moveFrom", "pPr")
_DIGITS_FORMAT = re.compile(r"[0#() +.-]*0[0#() +.-]*")


def read_office(data: bytes, collector: Collector) -> None:
    archive = ZipFile(BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_MB << 20:
        raise UnreadableError(f"it unpacks to more than {MOST_UNPACKED_MB} MB")
    names = archive.namelist()
    if main := next((name for name in names if re.fullmatch(r"word/document\d*\.xml", name)), None):
        for name in [main, *sorted(filter(_AROUND_WORD_TEXT.fullmatch, names))]:
            _Member(archive, name).read(collector)
    elif "ppt/presentation.xml" in names:
        _read_slides(_Member(archive, "ppt/presentation.xml"), collector)
    elif "xl/workbook.xml" in names:
        _read_sheets(data, collector)
        for name in sorted(name for name in names if name.startswith("xl/media/") and name[-1] != "/"):
            collector.add_picture(partial(images.decode, archive.read(name)))
    else:
        raise UnreadableError("it is an archive, and no Word, Excel or PowerPoint file")


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _text_of(element: Element) -> str:
    """Word and PowerPoint name their paragraphs, runs and tables alike."""
    name = _name(element)
    if name == "t":
        return element.text or ""
    if name in _SPELLED or name in _SKIPPED:
        return _SPELLED.get(name, "")
    if name == "tr":
        return "\t".join(_one_line(_text_of(cell)) for cell in element if _name(cell) in ("tc", "sdt")) + "\n"
    inner = "".join(map(_text_of, element))
    return inner + "\n" if name == "p" else f"\n{inner}\n" if name in ("tbl", "txbxContent") else inner


class _Member:
    """One XML file of the archive."""

    def __init__(self, archive: ZipFile, name: str) -> None:
        self.archive, self.root = archive, fromstring(archive.read(name))
        folder, file = posixpath.split(name)
        listing = f"{folder}/_rels/{file}.rels"
        relations = fromstring(archive.read(listing)) if listing in archive.NameToInfo else ()
        paths = {
            to.get("Id"): posixpath.normpath(posixpath.join("/", folder, to.get("Target", ""))) for to in relations
        }
        self.related = {key: path[1:] for key, path in paths.items() if path[1:] in archive.NameToInfo}

    def named_by(self, tag: str, attribute: str) -> Iterator[str]:
        keys = (element.get(_RELATION + attribute) for element in self.root.iter() if _name(element) == tag)
        return (self.related[key] for key in keys if key in self.related)

    def read(self, collector: Collector, heading: str = "") -> None:
        collector.add_text(heading + _text_of(self.root))
        for name in self.named_by("blip", "embed"):
            collector.add_picture(partial(images.decode, self.archive.read(name)))


def _read_slides(presentation: _Member, collector: Collector) -> None:
    for number, name in enumerate(presentation.named_by("sldId", "id"), 1):
        slide = _Member(presentation.archive, name)
        slide.read(collector, f"[Slide {number}]\n\n")
        for notes in (path for path in slide.related.values() if "/notesSlides/" in path):
            _Member(presentation.archive, notes).read(collector, "[Notes]\n\n")


def _shown(value: object, number_format: str | None) -> str:
    """A cell as Excel shows it, where that matters: a format may supply a phone number's zeros and dashes."""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    pattern = re.sub(r'\[.*?]|[\\"]', "", (number_format or "").rpartition(";")[2])
    if type(value) is int and value >= 0 and _DIGITS_FORMAT.fullmatch(pattern) and pattern.count(".") != 1:
        places = len(re.findall("[0#]", pattern))
        if len(str(value)) <= places and ("#" not in pattern or len(str(value)) == places):
            digits = iter(str(value).zfill(places))
            return re.sub("[0#]", lambda _: next(digits), pattern)
    return "" if value is None else _one_line(str(value))


def _read_sheets(data: bytes, collector: Collector) -> None:
    results, formulas = (
        openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=only) for only in (True, False)
    )
    for sheet, written in zip(results.worksheets, formulas.worksheets, strict=True):
        written.reset_dimensions()
        sheet.reset_dimensions()  # some programs state a wrong size
        # A file that a program wrote may hold formulas without their results.
        rows = (
            "\t".join(
                _shown(cell.value, cell.number_format) or _shown(formula, None)
                for cell, formula in zip(*pair, strict=True)
            )
            for pair in zip(sheet.iter_rows(), written.iter_rows(values_only=True), strict=True)
        )
        collector.add_text(f"[Sheet {sheet.title}]\n\n" + "\n".join(row for row in rows if row.strip()))
