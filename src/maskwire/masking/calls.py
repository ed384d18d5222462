"""Where each placeholder of a tool call stands: in which argument, and whether that is a shell command."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from maskwire.masking.placeholders import PLACEHOLDER
from maskwire.masking.shell import Command

# An element of a list of arguments, which no shell reads.
ARGUMENT_VECTOR = "argv"
_COMMAND_FIELDS = ("command", "commands", "cmd", "commandline", "command_line", "shell_command")
_SHELL_TOOL = re.compile(r"(?i)shell|bash|terminal")
_TAKES_SCRIPT = re.compile(r"\b(?:ba|z|da|k)?sh(?: -\w+| pipefail)* -\w*c\Z")
URL_FIELD = re.compile(r"(?:.*_)?(?:urls?|uri|href|link|endpoint)")
_SENDS = re.compile(r"(?i)fetch|http|curl|api_?(?:call|request)|\Arequest")
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_JSON_PART = re.compile(rf"(?P<string>{_STRING})(?P<is_key>\s*:)?|[\[\]]")
# A program that calls tools, as in `tools.exec_command({cmd: "…"})`.
_CALL_IN_SCRIPT = re.compile(rf"\b(?P<field>cmd|command|url)\"?\s*[:=]\s*(?P<string>{_STRING})")


class Argument:
    """One string of a call, decoded."""

    def __init__(self, tool: str, field: str, text: str) -> None:
        self.tool, self.field, self.text = tool, field.lower(), text

    @cached_property
    def command(self) -> Command | None:
        is_script = self.field in ("", "script") and _SHELL_TOOL.search(self.tool)
        is_posix = not re.search("(?i)powershell|pwsh", self.tool)
        return Command(self.text) if is_posix and (self.field in _COMMAND_FIELDS or is_script) else None


class Place(NamedTuple):
    argument: Argument
    offset: int
    # Whether the argument stands in the call as a JSON string.
    is_quoted: bool = False
    # The call's arguments that say where it goes.
    targets: Sequence[str] = ()


def field_in_list(field: str, earlier: Sequence[object]) -> str:
    """Of `["bash", "-c", "…"]` only the last is read by a shell."""
    is_script = _TAKES_SCRIPT.search(" ".join(map(str, earlier[-4:])))
    return ARGUMENT_VECTOR if field == "command" and not is_script else field


def targets_among(tool: str, arguments: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Of a call's fields and their texts, the addresses to which a tool for requests sends all the others."""
    kept = [
        (field, text) for field, text in arguments if field == ARGUMENT_VECTOR or URL_FIELD.fullmatch(field.lower())
    ]
    sends = _SENDS.search(tool) or any(field == ARGUMENT_VECTOR and text in ("curl", "wget") for field, text in kept)
    return tuple(text for field, text in kept if sends and (field != ARGUMENT_VECTOR or "://" in text[:8]))


class Field(NamedTuple):
    name: str
    string: re.Match[str]


def fields_of(arguments: str) -> Iterator[Field]:
    """Each string value of a JSON text, with its key."""
    name, earlier, in_list = "", list[str](), False
    for part in _JSON_PART.finditer(arguments):
        if part["is_key"]:
            name, in_list = part["string"][1:-1], False
        elif part["string"]:
            yield Field(field_in_list(name, earlier) if in_list else name, part)
            earlier.append(part["string"][1:-1])
        else:
            in_list = part[0] == "["


class Places:
    """`text` is a call's JSON, or else a script or the one argument that `field` names."""

    def __init__(self, text: str, tool: str, field: str, is_json: bool, targets: Sequence[str]) -> None:
        self._targets = [
            *targets,
            *targets_among(tool, ((name, string["string"][1:-1]) for name, string in fields_of(text) if is_json)),
        ]
        self._whole, self._is_json = Argument(tool, field, text), is_json
        self._by_offset: dict[int, Place] = {}
        in_script = () if field or self._whole.command else _CALL_IN_SCRIPT.finditer(text)
        for name, string in fields_of(text) if is_json else (Field(found["field"], found) for found in in_script):
            if written := list(PLACEHOLDER.finditer(text, *string.span("string"))):
                self._add(Argument(tool, name, _decoded(string["string"])), written)

    def _add(self, argument: Argument, written: list[re.Match[str]]) -> None:
        for raw, decoded in zip(written, PLACEHOLDER.finditer(argument.text), strict=False):
            self._by_offset[raw.start("name")] = Place(argument, decoded.start(), True, self._targets)

    def of(self, match: re.Match[str]) -> Place:
        return self._by_offset.get(match.start("name")) or Place(
            self._whole, match.start(), self._is_json, self._targets
        )


def _decoded(string: str) -> str:
    try:
        return str(json.loads(string, strict=False))
    except ValueError:
        return string[1:-1]
