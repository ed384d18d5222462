"""The one grammar of placeholders, shared by requests and replies.

Models alter a placeholder when they translate, format or quote it, so the grammar admits other letter case, a few
spaces, full-width characters and the escapes of Markdown, HTML, URLs and JSON.
"""

import html
import re
import unicodedata
from functools import cache
from urllib.parse import quote

from maskwire.detect.rule import Around, Rule
from maskwire.detect.scanner import Scanner
from maskwire.detect.spans import Span, type_name
from maskwire.errors import SettingsError
from maskwire.masking.notation import TYPE_NAME

LONGEST = 160

_LETTERS, _DIGITS = "A-Za-zＡ-Ｚａ-ｚ", "0-9０-９"
_SPACE = "[ \u00a0\u3000]{0,2}"
_UNDERSCORE = r"\\{0,2}[_＿]"
_TYPE = rf"[{_LETTERS}](?:[{_LETTERS}{_DIGITS}]|{_UNDERSCORE}){{0,39}}?"
_NUMBER = rf"[1-9１-９][{_DIGITS}]{{0,8}}"
_NAME = rf"{_SPACE}(?P<name>{_TYPE}{_SPACE}{_UNDERSCORE}{_SPACE}{_NUMBER}){_SPACE}"
_JSON_OPEN, _JSON_CLOSE = "u(?:003[cC]|[fF]{2}1[cC])", "u(?:003[eE]|[fF]{2}1[eE])"
_OPEN = rf"(?:[<＜]|(?P<html>&lt;)|(?P<url>%3[Cc])|(?P<json>\\{{1,4}}){_JSON_OPEN})"
_CLOSE = rf"(?:[>＞]|(?(html)&gt;|(?(url)%3[Ee]|(?(json)(?P=json){_JSON_CLOSE}|>))))"
PLACEHOLDER = re.compile(_OPEN + _NAME + _CLOSE)
# A JSON number is masked as a string, so its quotes belong to the placeholder.
QUOTED_PLACEHOLDER = re.compile(rf'(?P<left>\\{{0,7}}")?{PLACEHOLDER.pattern}(?P<right>\\{{0,7}}"(?!:))?')

_HALF_BRACKET = r"(?:&(?:[lg]t?)?|%3?|\\{1,4}(?:u(?:0(?:03?)?|[fF](?:[fF]1?)?)?)?)"
_OPENED = rf"(?:[<＜]|&lt;|%3[Cc]|\\{{1,4}}{_JSON_OPEN}){_SPACE}"
_HALF_NAME = (
    rf"[{_LETTERS}][{_LETTERS}{_DIGITS}_＿\\]{{0,125}}{_SPACE}(?:{_UNDERSCORE}|\\{{1,2}})?{_SPACE}[{_DIGITS}]{{0,9}}"
)
_UNFINISHED = rf"(?:{_HALF_BRACKET}|{_OPENED}(?:{_HALF_NAME}(?:(?<=[{_DIGITS}]){_SPACE}{_HALF_BRACKET}?)?)?)"
# The end of a streamed piece that could still become a placeholder.
TAIL = re.compile(rf"{_UNFINISHED}\Z")
QUOTED_TAIL = re.compile(
    rf'(?:(?:\\{{0,7}}")?(?:{_UNFINISHED}|{PLACEHOLDER.pattern}\\{{0,7}}"?)|\\{{0,7}}"|\\{{1,7}})\Z'
)

# How every placeholder ends, in UTF-8: a quick test, for Hyperscan and for `re` alike.
_SPACE_BYTES = r"(?: |\xc2\xa0|\xe3\x80\x80){0,2}"
_ENDING = (
    rf"(?:_|\xef\xbc\xbf){_SPACE_BYTES}(?:[0-9]|\xef\xbc[\x90-\x99]){{1,9}}{_SPACE_BYTES}"
    rf"(?:>|\xef\xbc\x9e|&gt;|%3[Ee]|\\{{1,4}}{_JSON_CLOSE})"
)
_ENDING_IN_JSON = re.compile(_ENDING.encode() + rb"|_[0-9]{1,9}\\|\\u[fF]{2}3[fF]")


def may_hold_placeholder(text: str) -> bool:
    return "_" in text or "＿" in text


def json_may_hold_placeholder(data: bytes) -> bool:
    return bool(_ENDING_IN_JSON.search(data))


def canonical(match: re.Match[str]) -> str:
    name = match["name"]
    if not (name.isascii() and name.isidentifier()):
        name = re.sub(r"[\\ ]", "", unicodedata.normalize("NFKC", name))
    return f"<{name.upper()}>"


def canonical_spelling(spelling: str) -> str:
    """The plain form of a placeholder. Any other text is returned as it is."""
    match = PLACEHOLDER.fullmatch(spelling)
    return canonical(match) if match else spelling


def checked_type(setting: str) -> str:
    if not re.fullmatch(TYPE_NAME, type_name(setting)):
        raise SettingsError("a type is up to 40 letters, digits and hyphens, and begins with a letter")
    return type_name(setting)


def type_of(placeholder: str) -> str:
    return placeholder[1 : placeholder.rindex("_")]


def number_of(placeholder: str) -> int:
    return int(placeholder[placeholder.rindex("_") + 1 : -1])


def escape_like(match: re.Match[str], value: str) -> str:
    """The value, escaped as its placeholder was."""
    if match["html"]:
        return html.escape(value)
    if match["url"]:
        return quote(value, safe="", errors="surrogatepass")
    return value


@cache
def _scanner() -> Scanner:
    return Scanner([Rule("literal", "", _ENDING, Around(PLACEHOLDER.pattern, back=LONGEST, ahead=1), (), ())])


def find_literals(text: str) -> list[Span]:
    """Text that already looks like a placeholder."""
    found = _scanner().scan(text).spans if may_hold_placeholder(text) else []
    matches = filter(None, (PLACEHOLDER.match(text, span.start) for span in found))
    return [Span(*match.span(), type_of(canonical(match)), "literal") for match in matches] if found else []
