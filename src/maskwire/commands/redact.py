"""`maskwire redact`: logs of any size, in constant memory."""

import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import cast

from maskwire.commands.options import add_settings, settings_from
from maskwire.errors import MaskwireError
from maskwire.library import make_reader
from maskwire.masking.redacting import Redactor
from maskwire.settings import DETECTION

CHUNK = 1 << 18
# Byte order marks of UTF-16, then gzip, zip, zstd, bzip2, xz, 7z and lz4.
_PACKED = re.compile(
    rb"\xff\xfe|\xfe\xff|\x1f\x8b|PK\x03\x04|\x28\xb5\x2f\xfd|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|\x04\x22\x4d\x18"
)
_UTF16 = re.compile(rb"\0(?:[ -~]\0{1,3}){6}")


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
        chunk = file.read1(CHUNK)
        if _PACKED.match(chunk) or _UTF16.search(chunk):
            raise MaskwireError(
                f"{'standard input' if name == '-' else name} is UTF-16, compressed or binary; only UTF-8 text can "
                "be redacted"
            )
        while chunk:
            yield chunk
            chunk = file.read1(CHUNK)


def redact(arguments: Namespace) -> None:
    reader, names = make_reader(settings_from(arguments)), arguments.files or ["-"]
    counts: Counter[str] = Counter()
    with _progress(names) as advance:
        for name in names:
            redactor = Redactor(reader, counts)
            for chunk in _chunks(name):
                sys.stdout.buffer.write(redactor.feed(chunk))
                sys.stdout.buffer.flush()
                advance(len(chunk))
            sys.stdout.buffer.write(redactor.flush())
            if redactor.saw_other_encoding and not arguments.json:
                print(f"maskwire: {name} holds bytes that are not UTF-8; they passed unread", file=sys.stderr)
    if arguments.json:
        print(json.dumps({"counts": counts}), file=sys.stderr)
