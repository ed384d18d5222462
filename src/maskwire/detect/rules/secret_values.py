"""Reading a literal up to its real delimiter, and telling a secret from code and stand-ins."""

import re
from functools import cache
from typing import NamedTuple

from maskwire.detect.rules.secret_names import Holds, words_of

# A value is judged on this much, so that a rejected one costs a bounded time.
JUDGED = 240

_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])|(?<![A-Za-z0-9])[a-z]{1,2}(?=[A-Z][a-z]{3}|[_.-]|$)")
_UNSPEAKABLE = re.compile(r"(?i)[^aeiouy]{6}|\A[^aeiouy]{5,}\Z|q[^ul]|[jvx][bcdfghjkmnqrvwxz]{2}")
_DIGIT_RUN = re.compile(r"[0-9]+")


def reads_as_words(value: str) -> bool:
    """Whether a string is made of words, as identifiers are and generated secrets are not."""
    letters = sum(map(str.isalpha, value))
    spoken = sum(len(word) for word in _WORD.findall(value) if not _UNSPEAKABLE.search(word))
    return spoken >= 0.65 * letters > 0 and len(_DIGIT_RUN.findall(value)) <= 1 + len(value) // 20


_STAND_IN = re.compile(
    r"<[^<>]*>|\[[\w :.-]*\]|\{[^{}]*\}|.*(?:\{\{.*|\$\{.*|#\{.*|<%.*|\$\(\w.*|<[A-Z_]+_\d+>.*|\{[a-z_]\w*(?:[.\[(].*)?\}.*)"
    r"|%(?:\(\w+\))?[-0-9.]*[sdvqr].{0,3}|%\w+%|@\w+@|__\w+__|\$[A-Z_][A-Z0-9_]*|\$\d|\$env:\w+|:[a-z_]+"
    r"|.{0,12}(?:\*{3}|[xX]{4}|•{3}|\.{3}|…|0{12}).{0,64}|(.)\1*|\W*"
    r"|(?i:null|nil|none|nan|true|false|yes|no|on|off|undefined|empty|unset|n/?a|todo|tbd|fixme|string|str|xxx|foo|bar"
    r"|required|optional|hidden|masked|default|value|text|unknown|invalid|include|omit|same-origin|inherit|write|read"
    r"|(?:my|the|a|some|new|old|user)?[ _-]?(?:pass|pwd|pw|password|passwd|passphrase|secret|token|(?:api[_-]?)?key))"
    r"|(?:ENC\[|ENC\(|vault:|op://|arn:|ref\+|env[:(]|file:|!vault|!secret).*",
    re.DOTALL,
)
_STAND_IN_WORDS = frozenset(
    """your yours here example placeholder dummy fake sample changeme changeit change replace insert enter paste put
    redacted removed goes todo xxx""".split()
)
_GLUED_STAND_IN = re.compile(
    r"(?i)your[a-z]*(?:pass|key|token|secret)|EXAMPLE(?:KEY)?\Z|abcdefgh|0123456789|1234567890"
)


def is_stand_in(value: str) -> bool:
    """Templates, references, starred-out values and what manuals write in place of a secret."""
    if _STAND_IN.fullmatch(value) or (len(value) > 12 and _GLUED_STAND_IN.search(value)):
        return True
    return not _STAND_IN_WORDS.isdisjoint(words_of(value)) and reads_as_words(value)


class Literal(NamedTuple):
    start: int
    end: int
    quoted: bool


_OPENER = re.compile(r"(?:[rbuL]|u8|@|[rb]{2})?(\\{0,7})(\"\"\"|'''|[\"'`“‘「«])")
_CLOSERS = {"“": "”", "‘": "’", "「": "」", "«": "»"}
_BARE = re.compile(r"[!-~\u00a1-\u052f]*")
_BARE_WITH_ESCAPES = re.compile(r"[!-~\u00a1-\u052f\x0b\x0c]*")
_FIELD_END = re.compile(r"[;&]")
_NEXT_FIELD = re.compile(r"[;&,][A-Za-z_][\w.]{2,}=|</|<br|\\*[\"'`](?:[,;)\]}>+:.]|/>|$)")


@cache
def _inside_quotes(backslashes: int, opener: str) -> re.Pattern[str]:
    closer = re.escape(_CLOSERS.get(opener, opener))
    # One level further in, each backslash has been doubled.
    escape = rf"\\{{{2 * backslashes + 1}}}[^\n]"
    doubled = "|''(?=\\w)" if opener == "'" else ""
    return re.compile(rf"(?:[^\n\r\\{closer[-1]}]++|{escape}{doubled}|(?!\\{{0,{backslashes}}}{closer})[^\n\r])*+")


def read_literal(text: str, start: int, lead: str, limit: int | None = None) -> Literal:
    """The value at `start`. `lead` is what stands before its label on the same line."""
    limit = len(text) if limit is None else limit
    if opener := _OPENER.match(text, start):
        inside = _inside_quotes(len(opener[1]), opener[2]).match(text, opener.end(), limit)
        return Literal(opener.end(), inside.end() if inside else opener.end(), True)
    in_string = any(mark in lead for mark in "\"'`\x0b")
    end = (_BARE if in_string else _BARE_WITH_ESCAPES).match(text, start, limit).end()  # type: ignore[union-attr]
    value = text[start:end]
    if re.search(r"\x0b(?:\w+[=:]|$)", value):
        value = value.partition("\x0b")[0]
    owns_line = not in_string and not re.search(r"[A-Za-z]", lead.replace("export", ""))
    if owns_line:
        return Literal(start, start + len(value.removesuffix(",").removesuffix(";")), False)
    if lead.endswith((";", "&", "?", "; ")) and (
        stop := _FIELD_END.search(value.replace("&", "_" if ";" in lead[-2:] else "&"))
    ):
        value = value[: stop.start()]
    if stop := _NEXT_FIELD.search(value):
        value = value[: stop.start()]
    value = value.rstrip(",;.")
    for opening, closing in ("()", "[]", "{}"):
        if value.endswith(closing) and opening not in value:
            value = value.rstrip(closing)
    return Literal(start, start + len(value), False)


_NAME = r"[A-Za-z_$][\w$]*"
_EXPRESSION = re.compile(
    rf"[!*&@$(\[{{+-]{{0,3}}(?P<head>{_NAME})(?:(?:\??\.|->|::)#?{_NAME}|\(|\[|<[A-Za-z]|\{{|\|\||&&|=>|\?\?|[!=]==|\?\Z|[,;)]|\|[A-Za-z]+\Z)"
    rf"|[*&@$!:](?P<only>{_NAME})\Z|[(\[{{]+(?:\Z|[\"'\\)\]}}]|\d+[,\]])|/[^/]*[\\^\[(]|[|>][+-]?\Z|0x[0-9a-fA-F]{{1,8}}\Z|-\d|--?[a-z-]+\Z"
)
_PATH = re.compile(
    r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w.-]+(?:[/\\]+[\w.-]*)*|[a-z][a-z0-9+]*://.*|[\w./-]+\.(?:pem|key|txt|json|p12|jks|crt|gpg|ya?ml|py|js|html)"
)
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z_.:-]*")
_TOKEN = re.compile(r"[\w+/=.~:|$%!@#*^-]+", re.ASCII)
_LABEL_WORDS = re.compile(
    r"(?i)pass|pwd|pw\b|secret|token|key|cred|auth|kennwort|wachtwoord|contrase|senha|parol|has[lł]o|heslo|l[öo]senord"
    r"|salasana|jelsz|adgangskode|lozinka|[sş]ifre|geslo"
)
_SENTENCE_WORDS = frozenset(
    """the a an to of for in is are be was or and if not no with that this must should will can used use your you it
    de la le der die das new current confirm forgot wrong please user string""".split()
)


def is_expression(value: str) -> bool:
    match = _EXPRESSION.match(value)
    if not match:
        return False
    head = match["head"] or match["only"]
    if head is None:
        return True
    if head[-1].isdigit() and (match["only"] or len(_DIGIT_RUN.findall(head)[-1]) > 3):
        return False
    if len(head) <= 4 and head.islower() and not any(map(str.isdigit, head)):
        return len(value) < 8 or not re.search(r"[#%^~]|\d[A-Za-z]+\d", value)
    return reads_as_words(head) and not re.search(r"\.[A-Za-z]+[0-9]{2,}[!#*]*\Z(?<!32)(?<!64)(?<!256)", value)


def looks_generated(value: str, shortest: int) -> bool:
    if len(value) < shortest or not _TOKEN.fullmatch(value) or len(set(value)) < 7:
        return False
    pieces = re.split(r"[-_./:|]", value)
    longest = max(pieces, key=len)
    is_uuid = len(pieces) >= 5 and len(longest) == 12
    mixed = not longest.isdigit() and not reads_as_words(longest) and (len(longest) >= 8 or len(pieces) >= 4)
    return is_uuid or (mixed and not (len(longest) < 16 and reads_as_words(value)))


def is_secret(value: str, holds: Holds) -> bool:
    """Whether a literal, under a name that holds this kind of thing, is a real secret."""
    if len(value) < 3 or is_stand_in(value):
        return False
    if _PATH.fullmatch(value) and ("://" in value or reads_as_words(value) or len(value) < 16):
        return False
    if holds is Holds.MAYBE_KEY:
        return looks_generated(value, 20) and not value.startswith(("sha", "md5"))
    if holds is Holds.TOKEN:
        with_digits = (
            len(value) >= 10 and _TOKEN.fullmatch(value) and re.search(r"[A-Za-z].*\d\d|\d\d.*[A-Za-z]", value)
        )
        return bool(with_digits and not re.fullmatch(r"[A-Z_0-9]*_[A-Z_0-9]*", value)) or looks_generated(value, 12)
    if holds is Holds.SECRET and len(value) < 6:
        return False
    if sum(map(str.isascii, value)) * 2 < len(value):
        return False  # a translation of the label
    if re.search(r"\s", value.replace("\x0b", "").replace("\x0c", "")):
        words = value.lower().split()
        prose = value[0] in " ,)+" or value[-1] in " :.?…(=" or not _SENTENCE_WORDS.isdisjoint(words)
        plain = not re.search(r"[0-9]", value) and (not value.islower() or len(words) < 3)
        return not (prose or plain or _LABEL_WORDS.search(value) or re.search(r"[(){}<>=]|%s", value))
    if not any(map(str.isdigit, value)) and (_IDENTIFIER.fullmatch(value.rstrip(":")) or value.isalpha()):
        if not reads_as_words(value) and len(value) >= 12:
            return True
        constant = "_" in value and value.isupper()
        return not constant and not _LABEL_WORDS.search(value) and (holds is Holds.PASSWORD or len(value) >= 10)
    return not re.fullmatch(r"[\^~]?\d+\.\d+\.\d+.*|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+){2,}|\^.*\$", value)
