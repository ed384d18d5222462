"""Where a secret may go. This stops the common injected instruction, and is no sandbox."""

import ipaddress
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from maskwire.detect.rules.issuers import VENDORS, hosts_of_issuer
from maskwire.masking.calls import ARGUMENT_VECTOR, URL_FIELD, Place
from maskwire.masking.notation import PLAIN
from maskwire.masking.shell import Command

_HOST = r"(?P<host>\[[0-9a-fA-F:]+\]|[^\s/?#:\"'`)\\,;|&]+)"
_URL = re.compile(rf"(?i)https?://(?:[^\s/?#\"'`\\]*@)?{_HOST}[^\s\"'`]*")
_BARE_TARGET = re.compile(rf"(?:[^\s/@]+@)?(?=[\w<>-]+(?:\.[\w<>-]+)+(?:[/:?]|\Z)){_HOST}")
_FETCHES = re.compile(
    r"(?<![\w./-])(?:/\w[\w/]*/)?(?:curl|wget)(?:\.exe)?\s(?:\\\n|\"(?:[^\"\\]|\\.)*\"|'[^']*'|>&|[^\n;&|)])*"
)
_WORD = re.compile(r"(?:\"(?:[^\"\\]|\\.)*\"|'[^']*'|[^\s\\])+")
# Options of curl and wget whose value is no target, although it may look like one.
_TAKES_VALUE = re.compile(
    r"-[a-zA-Z]{0,4}[oOdHFTuAebwKDX]|--(?:output|data|header|form|upload|user|cookie|json|referer|cacert|cert|key)[\w-]*"
)
_TAKES_A_URL = re.compile(r"-[dFe]|--(?:data|form|referer)[\w-]*")
_WRITES_FILE = re.compile(
    rf"\s*(?:sudo +)?(?:(?:echo|printf|cat)\b(?:(?:{PLAIN}|2>|[^\n|;>])*+>|.*\|\s*(?:sudo +)?tee\b)|tee\b|g?sed\b"
    rf"|apply_patch\b)"
)
_ONLY_SETS = re.compile(r"\s*(?:echo|printf|export|git +(?:remote|config)|\w+ +config)\b|\s*\w+=\S*\s*(?:[;&\n]|\Z)")
# `KEY=… program`, which gives the value to that program alone.
_SETS_FOR_A_PROGRAM = re.compile(r"\s*(?:\w+=\S+ +)+(?!(?:\S*sh|curl|wget|env|sudo)\b)[a-z][\w-]*(?![\w=])")
_VARIABLE = re.compile(
    r"(?m)(?:^|(?<=\\n))[^\w\n]*\d*\W*(?:export )?(?P<stem>[A-Z][A-Z0-9]+)_[A-Z0-9_]*=(?P<value>[^\s\\]*)"
)
_NAMED_HOST = re.compile(r"(?<![\w.@-])(?:[A-Za-z0-9-]{1,63}+\.){1,8}[a-z]{2,24}+(?![\w(-])")
_NEARBY = 400
_FETCHING_TOOL = re.compile(r"(?i)fetch|http|brows|navigate|web|download|curl")
_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".svc", ".test")
_IMAGE_BEFORE = re.compile(
    rf"(?i)(?:!\[[^\]]*\]\(\s*<?|\b(?:src|srcset|poster)\s*=\s*[\"']?|\]:\s*<?)(?:https?:)?//(?:{_HOST}[/?#:](?:\([^\s()]*\)|[^\s\"')])*|[^\s/?#]*)\Z"
)
LONGEST_URL = 2048


class Source(NamedTuple):
    """A text of the request, as the client sent it."""

    text: str
    # Whether the user or the system prompt says it, and not a tool or a document.
    is_trusted: bool


class Hosts:
    """The hosts that one request allows. `sources` is called only when a reply is about to send something."""

    def __init__(self, sources: Callable[[], Iterable[Source]], trusted: Collection[str]) -> None:
        self._read_sources, self._trusted = sources, trusted
        self._verdicts: dict[tuple[str, str], bool] = {}

    @cached_property
    def _sources(self) -> list[Source]:
        return list(self._read_sources())

    def allow(self, host: str, value: str) -> bool:
        key = (host.lower().rstrip("."), value)
        if key not in self._verdicts:
            self._verdicts[key] = self._judge(*key)
        return self._verdicts[key]

    def _judge(self, host: str, value: str) -> bool:
        if _is_local(host) or any(fnmatchcase(host, pattern) for pattern in self._trusted):
            return True
        if any(host == domain or host.endswith(f".{domain}") for domain in hosts_of_issuer(value)):
            return True
        # Naming a site names its `api.` too.
        site = re.escape(re.sub(r"\A(?:api|www)\.(?=.*\.)", "", host))
        named = re.compile(rf"(?i)(?<![a-z0-9.@-])(?:api\.|www\.)?{site}(?![a-z0-9-]|\.[a-z0-9])")
        if any(source.is_trusted and named.search(source.text) for source in self._sources):
            return True
        stands_there = re.compile(rf"(?i)(?<![a-z0-9.-]){re.escape(host)}(?![a-z0-9-]|\.[a-z0-9])")
        before, after = self._around(value)
        line = re.split(r"\n|\\n", before)[-1] + " " + re.split(r"\n|\\n", after)[0]
        if stands_there.search(line):
            return True
        # JIRA_API_TOKEN belongs to the JIRA_BASE_URL beside it, and TWILIO_AUTH_TOKEN to twilio.com.
        own = _VARIABLE.match(line)
        beside = _VARIABLE.finditer(f"{before[-_NEARBY:]} {after[:_NEARBY]}")
        is_beside = own and any(
            other["stem"] == own["stem"] and stands_there.search(other["value"]) for other in beside
        )
        return bool(
            is_beside or (own and own["stem"].lower() in VENDORS and f".{host}".endswith(f".{own['stem'].lower()}.com"))
        )

    def _around(self, value: str) -> tuple[str, str]:
        """The text before and after the value where it was first seen. Later it may be an injected command's echo."""
        for text, _ in self._sources:
            if (at := text.find(value)) >= 0:
                return text[max(at - LONGEST_URL, 0) : at], text[at + len(value) : at + len(value) + LONGEST_URL]
        return "", ""


def hosts_named(sources: Iterable[Source]) -> set[str]:
    return {host.lower() for text, is_trusted in sources if is_trusted for host in _NAMED_HOST.findall(text)}


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return not ipaddress.ip_address(host.strip("[]")).is_global
    is_number = re.fullmatch(r"\d+|0x[0-9a-f]+", host)  # a public address can be written as one
    return host.endswith(_LOCAL_ENDINGS) or ("." not in host and not is_number)


def hosts_reached(place: Place) -> list[str]:
    """The hosts to which the call would send what stands at this place. Writing a file reaches none."""
    argument, offset = place.argument, place.offset
    if command := argument.command:
        stretch = command.stretch_at(offset)
        simple_command = command.text[stretch.command_start : stretch.command_start + LONGEST_URL]
        if _WRITES_FILE.match(simple_command) or (
            _SETS_FOR_A_PROGRAM.match(simple_command) and "://" not in simple_command.partition("\n")[0]
        ):
            return []
        is_fetched = "DOCUMENT" not in stretch.quoting.name and not _ONLY_SETS.match(simple_command)
        hosts = [*_fetched_by(command), *(_host_around(argument.text, offset) if is_fetched else ())]
    else:
        is_fetched = bool(
            URL_FIELD.fullmatch(argument.field)
            or argument.field == ARGUMENT_VECTOR
            or _FETCHING_TOOL.search(argument.tool)
        )
        hosts = _host_around(argument.text, offset) if is_fetched else []
        hosts += [
            found["host"] for target in place.targets if (found := _URL.match(target) or _BARE_TARGET.match(target))
        ]
    return [host for host in hosts if not re.search(r"[${%]", host)]  # a variable's value is not known here


def _host_around(text: str, offset: int) -> list[str]:
    urls = _URL.finditer(text, max(offset - LONGEST_URL, 0), offset + LONGEST_URL)
    return [url["host"] for url in urls if url.start() <= offset < url.end()]


@lru_cache(maxsize=1)
def _fetched_by(command: Command) -> list[str]:
    """Of every curl and wget in the command, since a secret may reach one through a variable or a pipe."""
    fetches = _FETCHES.finditer(command.text)
    run = (
        fetch
        for fetch in fetches
        if not _WRITES_FILE.match(command.text, command.stretch_at(fetch.start()).command_start)
    )
    fetched = [fetch[0] for fetch in run]
    assigned = [
        url["host"]
        for name, value in re.findall(r"(\w+)=[\"']?(https?://\S+)", command.text)
        if any(re.search(rf"\$\{{?{name}\b", fetch) for fetch in fetched) and (url := _URL.match(value))
    ]
    return [*assigned, *(host for fetch in fetched for host in _targets(_WORD.findall(fetch)))]


def _targets(words: list[str]) -> Iterator[str]:
    for previous, word in pairwise(words):
        bare = word.strip("\"'").removeprefix("--url=")
        is_value = (_TAKES_A_URL if _URL.match(bare) else _TAKES_VALUE).fullmatch(previous)
        if (
            not is_value
            and previous not in (">", ">>", "<")
            and (target := _URL.match(bare) or _BARE_TARGET.match(bare))
        ):
            yield target["host"]


def image_host(before: str) -> str | None:
    """If the text ends inside the address of a picture, its host. That is empty if the host is not complete yet."""
    image = _IMAGE_BEFORE.search(before) if "//" in before.rpartition(" ")[2] else None
    return (image["host"] or "") if image else None
