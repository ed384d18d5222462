"""Reading a literal up to its real delimiter."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

# A value is judged on this much, so that a rejected one costs a bounded time.
JUDGED = 240

_OPENER = regex(r"(?:[rbuLN]|u8|@|[rb]{2})?(\\{0,255}+)(\"\"\"|'''|[\"'`“‘「«„])")
_CLOSERS = {"“": "”", "‘": "’", "「": "」", "«": "»", "„": "“"}
_BARE = regex(r"(?:\\ (?=\S)|[!-~\u00a1-\u052f€])*+")
_BRACED = regex(r"\{((?:[^}\n]|\}\})+)\}(?=;|[\s\"']|\Z)")
# How a shell puts a quote inside quotes, and how languages join one literal to the next.
_CONTINUES = regex(
    r"'(?:\\'|\"'\")(?=')|([\"'])(?:[ \t]*[+.&][ \t]*|[ \t]*[+\\]?\r?\n[ \t]*\+?[ \t]*)(?=\1[^\s\"']+\1(?!:))"
)
# Outside any string, `\n` is two characters of the value.
_BARE_WITH_ESCAPES = regex(r"(?:\\ (?=\S)|[!-~\u00a1-\u052f€]|\x0c{2}(?=[!-~])|\x0b++(?![\s\x0b]|\w+[=:]|\Z))*+")
_IN_STRING = regex(r"[\"'`\x0b]")
_HAS_WORDS = regex(r"(?<![a-z])(?!export\b|set\b)[A-Za-z]|[?&]\Z")
_NEXT_FIELD = regex(r"[;&,][A-Za-z_][\w.]{2,}=|</|<br|\\*[\"'`](?:[,;)\]}+:.]|/?>(?:<|$)|$)")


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
        end = inside.end() if inside else opener.end()
        if end == limit < len(text) or text[end : end + 1] not in "\r\n" or opener[1]:
            return Literal(opener.end(), end, True)
        # The quote is never closed, so the value ends where a bare one would.
        return Literal(
            opener.end(),
            read_literal(text, opener.end(), lead, end).end if text[opener.end() : opener.end() + 1].isalnum() else end,
            True,
        )
    if lead.endswith(";") and (braced := _BRACED.match(text, start, limit)) and re.search(r"[^\w.]", braced[1]):
        return Literal(*braced.span(1), True)  # ODBC
    in_string = _IN_STRING.search(lead)
    bare = (_BARE if in_string else _BARE_WITH_ESCAPES).match(text, start, limit)
    value = bare[0] if bare else ""
    if not in_string and not _HAS_WORDS.search(lead):  # the value has the rest of the line to itself
        return Literal(
            start,
            start + len(value.removesuffix(",").removesuffix(";") if lead or text[start - 1] != "=" else value),
            False,
        )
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


def whole_literal(text: str, start: int, lead: str, judged: Literal) -> Iterator[Range]:
    """The full range of a literal of which only the beginning may have been read, and of those that continue it."""
    literal = judged if judged.end - start < JUDGED - 16 else read_literal(text, start, lead)
    yield literal[:2]
    while literal.quoted and (joint := _CONTINUES.match(text, literal.end)):
        literal = read_literal(text, joint.end(), lead)
        if literal.start < literal.end:
            yield literal[:2]
