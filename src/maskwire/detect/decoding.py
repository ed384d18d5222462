"""Escaped and encoded stretches, decoded for a second look and mapped back to the original."""

import binascii
import html
import re
import string
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache

from maskwire.detect.blobs import BLANKED
from maskwire.detect.margins import Unmargined
from maskwire.detect.patterns import regex
from maskwire.detect.rule import ALL_THREE, JUMBLE, ODD_CAPITALS, Range, Rule, run_start

CONTEXT = 160
_COLOUR = r"\x1b\[[0-9;]{0,20}[mK]"
# Of raw mail: a letter beyond ASCII, or a break inside a word at the end of a full line.
_QUOTED_PRINTABLE = r"=[CD][0-9A-F]=[89AB][0-9A-F]|(?<=[^\n]{50}[\w@.])=\r?\n(?=[\w@.])"
# The bytes of one character, as git writes a file's name and as Python shows a bytes object.
_BYTES = r"\\3[0-5][0-7](?:\\2[0-7]{2}){1,2}|\\x[cd][0-9a-f]\\x[89ab][0-9a-f]|\\xe[0-9a-f](?:\\x[89ab][0-9a-f]){2}"
ESCAPE = regex(
    r"(?<!\\)\\+(?:u[dD][89abAB][0-9a-fA-F]{2}\\+u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|x[2-7][0-9a-fA-F]|/)"
    r"|%(?:25){0,2}[0-7][0-9a-fA-F]|%[cdCD][0-9a-fA-F]%[89abAB][0-9a-fA-F]|%[eE][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){2}"
    r"|&(?:amp;){0,2}(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});"
    r"|[\uff03-\uff06\uff0a\uff0b\uff0d-\uff19\uff1d\uff20-\uff3a\uff3f\uff41-\uff5a\u3000\u00a0\u2009\u202f\u2010-\u2015\u2212]"
    r"|[\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u09e6-\u09ef\u0a66-\u0a6f\u0ae6-\u0aef\u0b66-\u0b6f\u0be6-\u0bef]"
    r"|[\u0c66-\u0c6f\u0ce6-\u0cef\u0d66-\u0d6f\u0e50-\u0e59\u0ed0-\u0ed9\u0f20-\u0f29\u1040-\u1049\u17e0-\u17e9]"
    rf"|{_COLOUR}|(?<=\w)\[\.\](?=\w)|(?<=[０-９])[（）](?=[０-９])"
    rf"|{_QUOTED_PRINTABLE}|{_BYTES}"
    r"|[\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\u00ad]"
)
# In a submitted form a plus is a space. Each field is read as a line of its own.
_FORM_WITH_SPACE = r"[?&][\w%.-]+=[\w%.-]+\+\w|\w=[\w%.-]+\+[\w%.+-]+&\w"
# Text recognition often reads a zero or a one as a letter, as in `O7/l9/2O2O`.
_MISREAD_NUMBER = r"(?:^|[\s/.(:,-])(?:\d{1,8}O|OO?\d|\d{1,8}l\d|l\d\d)[\dOl]{0,10}(?:[\s/.),-]|$)"
_MISREAD_DIGIT = r"(?<![A-NP-Za-z])(?:O(?![A-NP-Za-z])(?:(?<=[\dO]O)|(?=O?\d))|l(?=\d))"
# Calendars and contact cards break a long line anywhere, and go on after a space.
_FOLDS = r"(?:ATTENDEE|ORGANIZER|DESCRIPTION|SUMMARY|LOCATION|NOTE|ADR|LABEL)[;:]"
_FOLD = r"\r?\n "
_FOLDED_LINE = regex(rf"[^\r\n]{{0,80}}+(?:{_FOLD}[^\r\n]{{1,80}}+)++")
_PLAIN_MARKS = {"+": " ", "&": "\n", "O": "0", "l": "1"}
# These marks may also mean themselves, so each gives a further reading: what shows it, and what is then decoded.
_OTHER_READINGS = {
    regex(_FORM_WITH_SPACE): regex(rf"{ESCAPE.pattern}|[+&]"),
    regex(_MISREAD_NUMBER): regex(rf"{ESCAPE.pattern}|{_MISREAD_DIGIT}"),
    regex(rf"{_FOLDS}[^\r\n]{{0,80}}{_FOLD}"): regex(rf"{ESCAPE.pattern}|{_FOLD}"),
}
_ODD_SEPARATOR = r"(?:\xc2\xa0|\xe3\x80\x80|\xe2\x80[\x89\x90-\x95\xaf]|\xe2\x88\x92)"
# Between two emoji, as it mostly is, this hides nothing.
_INVISIBLE = r"(?:\\u200[0-9a-fA-F]|\xe2\x80[\x8b-\x8f])"
# Arabic, Indic, Thai, Lao, Tibetan, Burmese and Khmer digits.
_OTHER_DIGIT = (
    r"\xd9[\xa0-\xa9]|\xdb[\xb0-\xb9]|\xe0[\xa5\xa7\xa9\xab\xad\xaf\xb1\xb3\xb5][\xa6-\xaf]|\xe0[\xb9\xbb][\x90-\x99]"
    r"|\xe0\xbc[\xa0-\xa9]|\xe1\x81[\x80-\x89]|\xe1\x9f[\xa0-\xa9]"
)
# As `grep --color` leaves it, once the scanner has blanked it.
_COLOUR_IN_WORD = r"[A-Za-z0-9@.]\x0c{3,}[A-Za-z0-9@.]"
_ESCAPE_TRIGGER = (
    rf"{_FORM_WITH_SPACE}|{_MISREAD_NUMBER}|"
    rf"{_OTHER_DIGIT}|{_COLOUR_IN_WORD}|\w\[\.\]\w|=[CD][0-9A-F]=[89AB]|[a-z@.]=\r?\n[a-z@.]|"
    r"\\3[0-5][0-7]\\2[0-7]{2}|\\x(?:c[3-5]|d[01]|e[3-9])\\x[89ab]|"
    rf"[!#-~]{_INVISIBLE}|{_INVISIBLE}[!#-\[\]-~]|"
    r"\\u(?:00[2-7c-fC-F]|201|0[4-69][0-9a-fA-F]|30[4-9a-fA-F]|[4-9][0-9a-fA-F]{2}|[fF]{2}[0-5])[0-9a-fA-F]|\\x(?:40|2[bBeE]|3[dD])|:\\+/|[A-Za-z0-9+]{5}\\/[A-Za-z0-9+]{5}|%(?:[2-7][0-9A-F]|[23][a-f]|0[AD])|%[c-eC-E][0-9a-fA-F]%[89abAB]"
    r"|&#[0-9x]|&(?:amp|quot|apos|commat|period|plus|colon|equals|nbsp|hyphen|lowbar|[a-zA-Z](?:acute|uml|grave));"
    r"|\xef\xbc[\x8b\x8e\x90-\x99\x9d\xa0-\xba]|\xef\xbd[\x81-\x9a]|\xe2\x80[\xaa-\xae]|\xe2\x81[\xa0\xa6-\xa9]"
    rf"|\xef\xbb\xbf|\xc2\xad|[0-9):=]{_ODD_SEPARATOR}[!-~]|{_ODD_SEPARATOR}[0-9(+]"
)
_REST_OF_WORD = regex(rf"[^\n]{{0,{CONTEXT}}}[!-~]*")


@lru_cache(maxsize=8192)
def _decode(escape: str) -> str:
    if escape[0] in "\x1b\r\n":
        return ""
    if escape in _PLAIN_MARKS:
        return _PLAIN_MARKS[escape]
    if escape == "[.]":  # as analysts write an address that must not become a link
        return "."
    if escape[0] == "=":
        character = binascii.a2b_qp(escape).decode(errors="replace")
    elif re.fullmatch(_BYTES, escape):
        character = escape.encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
    elif escape[0] == "\\":
        digits = re.sub(r"\\+[ux/]", "", escape)
        character = bytes.fromhex(digits.zfill(4)).decode("utf-16-be", "replace") if digits else "/"
    elif escape[0] == "%":
        character = bytes.fromhex(re.sub(r"%(?:25(?=..))*", "", escape)).decode(errors="replace")
    elif escape[0] == "&":
        character = html.unescape(re.sub(r"amp;(?=.)", "", escape))
    else:
        character = escape
    if len(character) != 1:
        return character
    category = unicodedata.category(character)
    if category == "Cf":
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    return "-" if category == "Pd" or character == "\u2212" else unicodedata.normalize("NFKC", character)


def unescape(text: str) -> str:
    return ESCAPE.sub(lambda escape: _decode(escape[0]), text)


class View:
    """A stretch of text with its escapes decoded."""

    __slots__ = ("_decoded", "_original", "text", "within")

    def __init__(self, text: str, start: int, end: int, escapes: re.Pattern[str] = ESCAPE) -> None:
        parts: list[str] = []
        # Offsets at which the two texts are in step, in pairs: the start and the end of each escape.
        self._decoded, self._original = [0], [start]
        length = 0
        for escape in escapes.finditer(text, start, end):
            character = _decode(escape[0])
            parts += text[start : escape.start()], character
            length += escape.start() - start
            self._decoded += length, length + len(character)
            self._original += escape.span()
            length, start = length + len(character), escape.end()
        self.text = "".join(parts) + text[start:end]
        # Set if `text` was itself read without its margins.
        self.within: Unmargined | None = None

    def locate(self, start: int, end: int) -> Range:
        first, last = bisect_right(self._decoded, start) - 1, bisect_right(self._decoded, end - 1) - 1
        start = self._original[first] + (0 if first % 2 else start - self._decoded[first])
        end = self._original[last + 1] if last % 2 else self._original[last] + end - self._decoded[last]
        return self.within.locate(start, end) if self.within else (start, end)

    def escape_near(self, start: int, end: int) -> bool:
        """Whether decoding changed this range or the label that may stand before it."""
        return bisect_right(self._decoded, start - 48, 1) < bisect_right(self._decoded, end + 1, 1)


def views_of(text: str, start: int, end: int) -> list[View]:
    others = [escapes for sign, escapes in _OTHER_READINGS.items() if sign.search(text, start, end)]
    usual = [ESCAPE] if not others or ESCAPE.search(text, start, end) else []
    return [View(text, start, end, escapes) for escapes in (*usual, *others)]


def _escaped_stretch(text: str, at: int) -> Iterable[Range]:
    earliest = max(at - CONTEXT, 0)
    line_end = at - 1 if "=" not in text[max(at - 4, 0) : at] else at - 4  # a break that was escaped ends no line
    start = text.rfind("\n", earliest, max(line_end, 0)) + 1 or run_start(text, earliest, BASE64 + ".@%")
    end = at
    while True:
        seen = end
        end = _REST_OF_WORD.match(text, end).end()  # type: ignore[union-attr]
        if end == seen or not ESCAPE.search(text, max(end - CONTEXT, seen), end):
            return ((start, end),)


def _folded_line(text: str, at: int) -> Iterable[Range]:
    line = _FOLDED_LINE.match(text, at)
    return [(max(text.rfind("\n", 0, at) + 1, at - CONTEXT), line.end())] if line else ()


BASE64 = string.ascii_letters + string.digits + "+/_-"
# Lines of MIME or PEM width belong to one run.
_BASE64_RUN = regex(r"(?:[\w+/]{76}(?:\r?\n|\x0b{2,4})|[\w+/]{64}(?:\r?\n|\x0b{2,4}))*[\w+/-]*={0,2}", re.ASCII)
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_LONG_RUN = 4096
_REST_OF_RUN = regex(r"[\w+/-]*={0,2}", re.ASCII)
_CONTROL = regex(r"[\x00-\x08\x0e-\x1a]")


def base64_text(run: str) -> str | None:
    """The text that a run of base64 holds, or None when it holds anything else."""
    if len(run) > _LONG_RUN and run.startswith(BLANKED, _LONG_RUN // 2):
        return None
    try:
        text = binascii.a2b_base64(run.encode().translate(_URL_SAFE) + b"==").decode()
    except ValueError:
        return None
    return None if _CONTROL.search(text) else text


def _base64_run(text: str, at: int) -> Iterable[Range]:
    start = run_start(text, at - 4, BASE64)
    is_one_long_line = at - start > _LONG_RUN
    end = (_REST_OF_RUN.match(text, at - 4) if is_one_long_line else _BASE64_RUN.match(text, start)).end()  # type: ignore[union-attr]
    if end - start < 256 and not base64_text(text[start:end]):
        start = text.rfind("/", start, end) + 1 or end  # it may still be the last segment of a path
    return ((start, end),) if end - start >= 12 else ()


# These report stretches to decode, not findings.
ESCAPED = Rule("escaped", "", _ESCAPE_TRIGGER, _escaped_stretch, (), ())
_PADDED = r"[A-Za-z0-9+/]{10}[A-Za-z0-9=]=(?:[\s\"'\\,;<&)]|$)"
_UNPADDED = rf"(?:{ALL_THREE}|{ODD_CAPITALS})[A-Za-z0-9+/_-]{{8,}}(?:[^A-Za-z0-9+/_-]|$)"
ENCODED = (
    Rule(ESCAPED.id, "", rf"(?:^|[\n\x0b]){_FOLDS}", _folded_line, (), ()),
    Rule("base64", "", _PADDED, _base64_run, (), ()),
    Rule("base64", "", _UNPADDED, _base64_run, (), (), clue=JUMBLE),
)
