"""Reading a literal up to its real delimiter."""

import re
from functools import cache
from typing import NamedTuple

# A value is judged on this much, so that a rejected one costs a bounded time.
JUDGED = 240

_OPENER = re.compile(r"(?:[rbuLN]|u8|@|[rb]{2})?(\\{0,7})(\"\"\"|'''|[\"'`“‘「«])")
_CLOSERS = {"“": "”", "‘": "’", "「": "」", "«": "»"}
_BARE = re.compile(r"[!-~\u00a1-\u052f]*")
# Outside any string, `\n` is two characters of the value.
_BARE_WITH_ESCAPES = re.compile(r"(?:[!-~\u00a1-\u052f\x0c]++|\x0b++(?![\s\x0b]|\w+[=:]|\Z))*+")
_IN_STRING = re.compile(r"[\"'`\x0b]")
_HAS_WORDS = re.compile(r"(?<![a-z])(?!export\b|set\b)[A-Za-z]|[?&]\Z")
_NEXT_FIELD = re.compile(r"[;&,][A-Za-z_][\w.]{2,}=|</|<br|\\*[\"'`](?:[,;)\]}>+:.]|/>|$)")


class Literal(NamedTuple):
    start: int
    end: int
    quoted: bool


@cache
def _inside_quotes(backslashes: int, opener: str) -> re.Pattern[str]:
    closer = re.escape(_CLOSERS.get(opener, opener))
    # One level further in, each backslash has been doubled.
    escape = rf"\\{{{2 * backslashes + 1}}}[^\n]"
    doubled = r"|''(?=\w)" if opener == "'" else ""
    return re.compile(rf"(?:[^\n\r\\{closer[-1]}]++|{escape}{doubled}|(?!\\{{0,{backslashes}}}{closer})[^\n\r])*+")


def read_literal(text: str, start: int, lead: str, limit: int | None = None) -> Literal:
    """The value at `start`. `lead` is what stands before its label on the same line."""
    limit = len(text) if limit is None else limit
    if opener := _OPENER.match(text, start):
        inside = _inside_quotes(len(opener[1]), opener[2]).match(text, opener.end(), limit)
        return Literal(opener.end(), inside.end() if inside else opener.end(), True)
    in_string = _IN_STRING.search(lead)
    bare = (_BARE if in_string else _BARE_WITH_ESCAPES).match(text, start, limit)
    value = bare[0] if bare else ""
    if not in_string and not _HAS_WORDS.search(lead):  # the value has the rest of the line to itself
        return Literal(start, start + len(value.removesuffix(",").removesuffix(";")), False)
    if lead.endswith((";", "; ")):
        value = value.partition(";")[0]
    elif lead.endswith(("&", "?")):
        value = value.partition("&")[0]
    if stop := _NEXT_FIELD.search(value):
        value = value[: stop.start()]
    value = value.rstrip(",;.")
    for opening, closing in ("()", "[]", "{}"):
        if opening not in value:
            value = value.rstrip(closing)
    return Literal(start, start + len(value), False)


def whole_literal(text: str, start: int, lead: str, judged: Literal) -> tuple[int, int]:
    """The full range of a literal of which only the beginning may have been read."""
    return judged[:2] if judged.end - start < JUDGED - 16 else read_literal(text, start, lead)[:2]
