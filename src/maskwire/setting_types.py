"""The kinds of value that settings have, and how each is read from a flag or a variable."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_settings import NoDecode

from maskwire.masking.placeholders import checked_type

PRESETS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com/v1",
    "deepseek": "https://api.deepseek.com/v1",
    "openrouter": "https://openrouter.ai/api/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "ollama": "http://127.0.0.1:11434/v1",
}


def split_list(value: object) -> object:
    return [item.strip() for item in re.split(r"[,\n]", value) if item.strip()] if isinstance(value, str) else value


def _pairs(value: object) -> object:
    entries = split_list(value)
    if not isinstance(value, str) or not isinstance(entries, list):
        return value
    if value.lstrip().startswith("{"):
        return json.loads(value)
    if not all(":" in entry for entry in entries):
        raise ValueError("expected LABEL:TYPE, such as badge:id-card")
    return dict(map(str.strip, entry.rsplit(":", 1)) for entry in entries)  # type: ignore[arg-type]


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _upstream(value: str) -> str:
    name = value.strip().lower()
    if name == "echo" or name in PRESETS:
        return PRESETS.get(name, name)
    with suppress(ValueError):  # its message would quote the URL, password and all
        url = urlsplit(value.strip())
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return url._replace(path=url.path.rstrip("/"), fragment="").geturl()
    raise ValueError(f"expected an http(s) base URL, echo, or one of {', '.join(PRESETS)}")


def checked_allowance(entry: str) -> str:
    if not entry.replace("*", "").strip():
        raise ValueError("a pattern needs more than `*`, or it would allow everything")
    return entry


T = TypeVar("T")
ListOf = Annotated[tuple[T, ...], NoDecode, BeforeValidator(split_list)]
AnyCase = Annotated[T, BeforeValidator(_lower)]
Type = Annotated[str, AfterValidator(checked_type)]
Phrase = Annotated[str, Field(min_length=1, pattern=r"\S")]
Allowance = Annotated[Phrase, AfterValidator(checked_allowance)]
Upstream = Annotated[str, AfterValidator(_upstream)]
UserPath = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]
Labels = Annotated[dict[Phrase, Type], NoDecode, BeforeValidator(_pairs)]
