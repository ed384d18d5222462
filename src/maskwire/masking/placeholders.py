"""The one grammar of placeholders, shared by requests and replies."""

import html
import re
from functools import cache
from urllib.parse import quote

from maskwire.detect.rule import Around, Rule
from maskwire.detect.scanner import Scanner
from maskwire.detect.spans import Span, type_name
from maskwire.errors import SettingsError

TYPE_NAME = r"[A-Z][A-Z0-9_]{0,39}"
PLAIN = rf"<{TYPE_NAME}_[0-9]+>"
LONGEST = 160

# Markdown escapes the underscore; HTML, URLs and JSON escape the brackets.
_NAME = r"(?P<name>[A-Z](?:[A-Z0-9_]|\\{1,2}_){0,39}?\\{0,2}_[1-9][0-9]{0,8})"
_OPEN = r"(?:<|(?P<html>&lt;)|(?P<url>%3[Cc])|(?P<json>\\{1,4})u003[cC])"
_CLOSE = r"(?:>|(?(html)&gt;|(?(url)%3[Ee]|(?(json)(?P=json)u003[eE]|>))))"
PLACEHOLDER = re.compile(_OPEN + _NAME + _CLOSE)
# A JSON number is masked as a string, so its quotes belong to the placeholder.
QUOTED_PLACEHOLDER = re.compile(rf'(?P<left>\\{{0,7}}")?{PLACEHOLDER.pattern}(?P<right>\\{{0,7}}"(?!:))?')

_HALF_BRACKET = r"(?:&(?:[lg]t?)?|%3?|\\{1,4}(?:u(?:0(?:03?)?)?)?)"
_OPENED = r"(?:<|&lt;|%3[Cc]|\\{1,4}u003[cC])"
_UNFINISHED = rf"(?:{_HALF_BRACKET}|{_OPENED}(?:[A-Z][A-Z0-9_\\]{{0,130}}(?:(?<=[0-9]){_HALF_BRACKET})?)?)"
TAIL = re.compile(rf"{_UNFINISHED}\Z")
QUOTED_TAIL = re.compile(
    rf'(?:(?:\\{{0,7}}")?(?:{_UNFINISHED}|{PLACEHOLDER.pattern}\\{{0,7}}"?)|\\{{0,7}}"|\\{{1,7}})\Z'
)
IN_BYTES = re.compile(rb"_[0-9]{1,9}(?:>|&gt;|%3[Ee]|\\)")


def canonical(match: re.Match[str]) -> str:
    return "<" + match["name"].replace("\\", "") + ">"


def checked_type(setting: str) -> str:
    if not re.fullmatch(TYPE_NAME, type_name(setting)):
        raise SettingsError("a type is up to 40 letters, digits and hyphens, and begins with a letter")
    return type_name(setting)


def type_of(placeholder: str) -> str:
    return placeholder[1 : placeholder.rindex("_")]


def escape_like(match: re.Match[str], value: str) -> str:
    """The value, escaped as its placeholder was."""
    if match["html"]:
        return html.escape(value)
    if match["url"]:
        return quote(value, safe="", errors="surrogatepass")
    return value


@cache
def _scanner() -> Scanner:
    finder = Around(PLACEHOLDER.pattern, back=LONGEST, ahead=1)
    return Scanner([Rule("literal", "", r"_[0-9]{1,9}(?:>|&gt;|%3[Ee]|\\{1,4}u003[eE])", finder, (), ())])


def find_literals(text: str) -> list[Span]:
    """Text that already looks like a placeholder."""
    found = _scanner().scan(text) if "_" in text else []
    matches = filter(None, (PLACEHOLDER.match(text, span.start) for span in found))
    return [Span(*match.span(), type_of(canonical(match)), "literal") for match in matches] if found else []
