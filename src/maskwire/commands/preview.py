"""`maskwire test`: what would be masked, with no proxy and no network."""

import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from maskwire.commands.documents import check_output, is_document, mask_document
from maskwire.commands.local_reader import local_reader
from maskwire.commands.options import add_settings, settings_from
from maskwire.commands.terminal import spell
from maskwire.detect.spans import NearMiss, Span
from maskwire.encodings import decoded
from maskwire.errors import MaskwireError
from maskwire.library import Preview, preview
from maskwire.masking.reading import Reader
from maskwire.settings import DETECTION

_FINDING = "{}:{line}:{column}  {type}  {rule}\n"
_NEAR_MISS = "{}:{line}:{column}  not masked as {type} ({rule}): {reason}\n"
_FILE_NAME = re.compile(r"[\w./~-]*\.[A-Za-z]\w{0,4}")


def configure(parser: ArgumentParser, _: str) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="TEXT|FILE",
        help="a text, or a file if one has that name (default: standard input)",
    )
    parser.add_argument("-f", "--file", action="append", default=[], help="a file, and never taken for a text")
    parser.add_argument(
        "--explain", action="store_true", help="name the rule behind each finding, and the reason for each near miss"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object for each input")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="also write the masked copy to this file")
    add_settings(parser, [*DETECTION, "guardian"])


def _read(name: str, limit: int) -> bytes:
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise MaskwireError(
            f"{name} is larger than {limit >> 20} MB (MASKWIRE_MAX_BODY_MB); `maskwire redact` takes any size"
        )
    return data


def _explained(text: str, spans: Sequence[Span | NearMiss]) -> Iterator[dict[str, object]]:
    line, position, line_start = 1, 0, 0
    for span in spans:
        line += text.count("\n", position, span.start)
        line_start, position = text.rfind("\n", position, span.start) + 1 or line_start, span.start
        yield span._asdict() | {"line": line, "column": span.start - line_start + 1}


class _Result(NamedTuple):
    name: str
    original: str
    preview: Preview
    save: Callable[[Path], object]


def _masked_text(name: str, text: str, reader: Reader, guardian: bool) -> _Result:
    result = preview(reader, text, guardian)
    return _Result(name, text, result, lambda path: path.write_bytes(result.masked.encode(errors="surrogateescape")))


def _masked(name: str, data: bytes, reader: Reader, guardian: bool) -> _Result:
    called = "standard input" if name == "-" else name
    if not is_document(data, name):
        return _masked_text(name, decoded(data, called).text, reader, guardian)
    copy = mask_document(data, called, reader)
    return _Result(name, copy.original, Preview(copy.text, copy.counts, reader.detect(copy.original)), copy.save)


def test(arguments: Namespace) -> None:
    settings = settings_from(arguments)
    reader, limit = local_reader(settings), settings.max_body_mb << 20
    names = [*arguments.file, *(word for word in arguments.inputs if word == "-" or os.path.exists(word))]
    if len(names) == len(arguments.file) + len(arguments.inputs):
        check_output(arguments.output, names)
        inputs = (_masked(name, _read(name, limit), reader, settings.guardian) for name in names or ["-"])
    elif arguments.file:
        raise MaskwireError("give either a text or files")
    elif all(word in names or _FILE_NAME.fullmatch(word) for word in arguments.inputs) and not reader.detect(
        missing := next(word for word in arguments.inputs if word not in names)
    ):
        raise MaskwireError(f"no such file: {missing}. To test it as a text, pipe it in")
    else:
        inputs = (_masked_text("text", text, reader, settings.guardian) for text in [" ".join(arguments.inputs)])
    for name, text, (masked, counts, spans), save in inputs:
        if arguments.output:
            save(arguments.output)
        findings = list(_explained(text, spans))
        misses = list(_explained(text, reader.near_misses(text))) if arguments.explain else []
        if arguments.json:
            print(
                json.dumps(
                    {"input": name, "masked": masked, "counts": counts, "findings": findings, "near_misses": misses}
                )
            )
            continue
        sys.stdout.buffer.write(masked.encode(errors="surrogateescape") + b"\n" * (not masked.endswith("\n")))
        lines = [_FINDING.format(name, **finding) for finding in findings if arguments.explain]
        lines += [_NEAR_MISS.format(name, **miss) for miss in misses]
        sys.stdout.buffer.write("".join(lines).encode(errors="surrogateescape"))
        sys.stdout.flush()
        print(f"{name}: masked {spell(counts)}" if len(names) > 1 else f"masked {spell(counts)}", file=sys.stderr)
