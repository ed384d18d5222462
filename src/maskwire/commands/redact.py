"""`maskwire redact`: logs of any size, in constant memory."""

import codecs
import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import cast

from maskwire.commands.options import add_settings, settings_from
from maskwire.detect.literals import SURROGATE
from maskwire.encodings import decoded
from maskwire.errors import MaskwireError
from maskwire.library import make_reader
from maskwire.masking.redacting import Redactor
from maskwire.settings import DETECTION

CHUNK = 1 << 18
_SAMPLE = 16
# gzip, zip, zstd, bzip2, xz, 7z and lz4.
_PACKED = re.compile(rb"\x1f\x8b|PK\x03\x04|\x28\xb5\x2f\xfd|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|\x04\x22\x4d\x18")


def configure(parser: ArgumentParser, _: str) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="default: standard input")
    parser.add_argument("--json", action="store_true", help="print the counts as JSON on standard error")
    add_settings(parser, DETECTION)


@contextmanager
def _progress(names: list[str]) -> Iterator[Callable[[int], None]]:
    if not sys.stderr.isatty() or sys.stdout.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn

    columns = BarColumn(), DownloadColumn(), TransferSpeedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=None if "-" in names else sum(map(os.path.getsize, names)))
        yield lambda size: progress.advance(task, size)


def _chunks(name: str) -> Iterator[bytes]:
    with cast(BufferedReader, sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
        # Whatever has arrived, so that `tail -f` shows each line at once.
        yield from iter(lambda: file.read1(CHUNK), b"")


def _encoding_of(first: bytes, name: str) -> str:
    if _PACKED.match(first):
        raise MaskwireError(f"{name} is compressed; only text can be redacted")
    is_wide = first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # The chunk may end inside a character. A crash leaves zero bytes in a log, which do not make it binary.
    whole = first[: min(len(first) // 2 * 2, 2 * _SAMPLE)] if is_wide else first[: first.rfind(b"\n") + 1] or first[:-3]
    return decoded(whole if is_wide else re.sub(rb"\0{4,}", b"", whole), name).encoding.replace("ascii", "utf_8")


def _redact_file(name: str, redactor: Redactor, advance: Callable[[int], None]) -> bool:
    """Writes the file in its own encoding. False if it held bytes that do not fit that, which pass as they are."""
    chunks, is_read = _chunks(name), True
    first = next(chunks, b"")
    encoding = _encoding_of(first, "standard input" if name == "-" else name)
    errors = "surrogatepass" if encoding == "utf_16" else "surrogateescape"
    decoder, encoder = codecs.getincrementaldecoder(encoding)(errors), codecs.getincrementalencoder(encoding)(errors)
    for chunk in chain([first], chunks):
        text = decoder.decode(chunk)
        is_read &= text.isascii() or not SURROGATE.search(text)
        sys.stdout.buffer.write(encoder.encode(redactor.feed(text)))
        sys.stdout.buffer.flush()
        advance(len(chunk))
    sys.stdout.buffer.write(encoder.encode(redactor.feed(decoder.decode(b"", final=True)) + redactor.flush()))
    return is_read


def redact(arguments: Namespace) -> None:
    reader, names = make_reader(settings_from(arguments)), arguments.files or ["-"]
    counts: Counter[str] = Counter()
    with _progress(names) as advance:
        unread = [name for name in names if not _redact_file(name, Redactor(reader, counts), advance)]
    if arguments.json:
        print(json.dumps({"counts": counts}), file=sys.stderr)
    if unread:
        raise MaskwireError(f"{unread[0]} changes its encoding part way; those bytes passed as they were, unread")
