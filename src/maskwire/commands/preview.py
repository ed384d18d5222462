"""`maskwire test`: what would be masked, with no proxy and no network."""

import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from maskwire.commands.options import add_settings, settings_from
from maskwire.commands.remote import spell
from maskwire.detect.spans import NearMiss, Span
from maskwire.encodings import decoded
from maskwire.errors import MaskwireError
from maskwire.library import make_reader, preview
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
    add_settings(parser, [*DETECTION, "guardian"])


def _read(name: str, limit: int) -> str:
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise MaskwireError(
            f"{name} is larger than {limit >> 20} MB (MASKWIRE_MAX_BODY_MB); `maskwire redact` takes any size"
        )
    return decoded(data, "standard input" if name == "-" else name).text


def _explained(text: str, spans: Sequence[Span | NearMiss]) -> Iterator[dict[str, object]]:
    line, position, line_start = 1, 0, 0
    for span in spans:
        line += text.count("\n", position, span.start)
        line_start, position = text.rfind("\n", position, span.start) + 1 or line_start, span.start
        yield span._asdict() | {"line": line, "column": span.start - line_start + 1}


def test(arguments: Namespace) -> None:
    settings = settings_from(arguments)
    reader, limit = make_reader(settings), settings.max_body_mb << 20
    names = [*arguments.file, *(word for word in arguments.inputs if word == "-" or os.path.exists(word))]
    if len(names) == len(arguments.file) + len(arguments.inputs):
        inputs = ((name, _read(name, limit)) for name in names or ["-"])
    elif arguments.file:
        raise MaskwireError("give either a text or files")
    elif all(word in names or _FILE_NAME.fullmatch(word) for word in arguments.inputs) and not reader.detect(
        missing := next(word for word in arguments.inputs if word not in names)
    ):
        raise MaskwireError(f"no such file: {missing}. To test it as a text, pipe it in")
    else:
        inputs = (entry for entry in [("text", " ".join(arguments.inputs))])
    for name, text in inputs:
        masked, counts, spans = preview(reader, text, settings.guardian)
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
