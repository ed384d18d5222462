"""Files by their first bytes, and whole files that stand in a text as base64."""

import base64
import re
from collections.abc import Iterable

from maskwire.detect.decoding import BASE64
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range, Rule, run_start

FILE = "FILE"
PDF, ZIP, OLD_OFFICE, OTHER = "application/pdf", "application/zip", "application/x-ole-storage", "other"
RIFF = "riff"  # WebP, but also WAV and AVI
SIGNATURES = {
    b"%PDF-": PDF,
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"RIFF": RIFF,
    b"PK\x03\x04": ZIP,
    b"\xd0\xcf\x11\xe0\xa1\xb1": OLD_OFFICE,
    # TIFF, gzip, 7z, xz, zstd, SQLite, MP3, Ogg, FLAC and WebM.
    **dict.fromkeys([b"II*\0", b"MM\0*", b"\x1f\x8b\x08", b"7z\xbc\xaf", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"], OTHER),
    **dict.fromkeys([b"SQLite format", b"ID3\x03", b"ID3\x04", b"OggS\0", b"fLaC", b"\x1a\x45\xdf\xa3"], OTHER),
    b"{\\rtf1": OTHER,  # it looks like text, but splits values and holds pictures in hex
    # MP4 and HEIC, which begin with the length of their first box.
    **{length.to_bytes(4) + b"ftyp": OTHER for length in range(16, 48, 4)},
}
SHORTEST_FILE = 64
# Of each signature, the letters that do not depend on the bytes after it.
BASE64_STARTS = tuple(
    {
        encode(signature).decode()[: len(signature) * 8 // 6]: None
        for signature in SIGNATURES
        for encode in (base64.b64encode, base64.urlsafe_b64encode)
    }
)
_LETTERS = r"(?:[\w+/-]++|\\+/)"
_LINE_BREAK = r"(?:\r?\n|\x0b{2,8})"  # the scanner has turned an escaped one into vertical tabs
_ENCODED_FILE = regex(rf"(?:[\w+/]{{60,76}}{_LINE_BREAK})*+{_LETTERS}*+={{0,2}}", re.ASCII)


def type_of_file(data: bytes) -> str:
    """A media type or one of the names above. Empty where there is no signature, as in text."""
    kind = next((kind for signature, kind in SIGNATURES.items() if data.startswith(signature)), "")
    if not kind and b"%PDF-" in data[:1024] and b"startxref" in data[-1024:]:  # readers skip what comes before
        return PDF
    if kind == RIFF:
        return "image/webp" if data[8:12] == b"WEBP" else OTHER
    return kind


def is_encoded_file(text: str) -> bool:
    return len(text) >= SHORTEST_FILE and text.startswith(BASE64_STARTS) and bool(_ENCODED_FILE.fullmatch(text.strip()))


def _encoded_file(text: str, at: int) -> Iterable[Range]:
    start = run_start(text, at - 1, BASE64)
    end = _ENCODED_FILE.match(text, start).end()  # type: ignore[union-attr]
    return ((start, end),) if end - start >= SHORTEST_FILE else ()


_STARTS = "|".join(start.replace("+", r"\+") for start in BASE64_STARTS)
ENCODED_FILE = Rule("file-in-base64", FILE, rf"(?:^|[^A-Za-z0-9+/_-])(?:{_STARTS})", _encoded_file, (), ())
