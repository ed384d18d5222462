"""`maskwire redact`: logs of any size, in constant memory, and pictures and documents."""

import codecs
import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from maskwire.commands.documents import check_output, is_document, mask_document
from maskwire.commands.local_reader import local_reader
from maskwire.commands.options import add_settings, settings_from
from maskwire.detect.automata import SURROGATE
from maskwire.encodings import decoded
from maskwire.errors import MaskwireError
from maskwire.masking.reading import Reader
from maskwire.masking.redacting import Redactor
from maskwire.settings import DETECTION

CHUNK = 1 << 18
_SMALLEST_PIPE = 4096
# gzip, zstd, bzip2, xz, 7z and lz4.
_PACKED = re.compile(rb"\x1f\x8b|\x28\xb5\x2f\xfd|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|\x04\x22\x4d\x18")


def configure(parser: ArgumentParser, _: str) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="default: standard input")
    parser.add_argument("--json", action="store_true", help="print the counts as JSON on standard error")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write the copy here; a picture stays a picture"
    )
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
    # A full chunk may end inside a character.
    is_wide, is_cut = first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)), len(first) >= _SMALLEST_PIPE
    whole = first[:4] if is_wide else first[: first.rfind(b"\n") + 1 or first.rfind(b" ") + 1] if is_cut else first
    # A crash leaves zero bytes in a log, which do not make it binary.
    return decoded(re.sub(rb"\0{4,}", b"", whole), name).encoding


def _redact_file(
    name: str, output: Path | None, reader: Reader, counts: Counter[str], advance: Callable[[int], None]
) -> bool:
    """False if the file held bytes that could not be read."""
    chunks, called = _chunks(name), "standard input" if name == "-" else name
    first = next(chunks, b"")
    if not is_document(first, name):
        encoding = _encoding_of(first, called)
        with output.open("wb") if output else nullcontext(sys.stdout.buffer) as out:
            return _redact_text(chain([first], chunks), encoding, out, Redactor(reader, counts), advance)
    copy = mask_document(b"".join([first, *chunks]), called, reader, for_good=True)
    counts.update(copy.counts)
    if output:
        copy.save(output)
    else:
        sys.stdout.buffer.write(copy.text.encode() + b"\n")
    return True


def _redact_text(
    chunks: Iterator[bytes], encoding: str, out: BinaryIO, redactor: Redactor, advance: Callable[[int], None]
) -> bool:
    """Writes the text in its own encoding. False if it held bytes that do not fit that, which pass as they are."""
    is_read = True
    errors = "surrogatepass" if encoding.startswith("utf-16") else "surrogateescape"
    decoder, encoder = codecs.getincrementaldecoder(encoding)(errors), codecs.getincrementalencoder(encoding)(errors)
    for chunk in chunks:
        text = decoder.decode(chunk)
        is_read &= text.isascii() or not SURROGATE.search(text)
        out.write(encoder.encode(redactor.feed(text)))
        out.flush()
        advance(len(chunk))
    unfinished = decoder.getstate()[0]
    out.write(encoder.encode(redactor.flush()) + unfinished)
    return is_read and not unfinished


def redact(arguments: Namespace) -> None:
    reader, names = local_reader(settings_from(arguments)), arguments.files or ["-"]
    check_output(arguments.output, names)
    counts: Counter[str] = Counter()
    with _progress(names) as advance:
        unread = [name for name in names if not _redact_file(name, arguments.output, reader, counts, advance)]
    if arguments.json:
        print(json.dumps({"counts": counts}), file=sys.stderr)
    if unread:
        raise MaskwireError(
            f"{unread[0]} changes its encoding part way or ends inside a character; those bytes passed as they were, "
            f"unread"
        )
