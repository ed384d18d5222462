"""Telling a secret from code, prose and stand-ins."""

import re

from maskwire.detect.rules.secret_names import Holds, words_of
from maskwire.detect.rules.wordiness import looks_generated, reads_as_words

_STAND_IN = re.compile(
    # References and templates
    r"<[^<>]*>|\[[\w :.-]*\]|\{[^{}]*\}|\$[A-Z_][A-Z0-9_]*|\$\d|\$env:\w+|\$\w+/.*|:[a-z_]+|%\w+%|@\w+@|__\w+__"
    r"|.*(?:\{\{|\$\{|#\{|<%|\$\([a-z]|\$\([A-Z_]+\)|<[A-Z_]+_\d+>|\[REDACTED|\[\^.*\]|<\$[a-z]+>|&[a-z]{2,3}quo|\{[a-z_]+(?:[.\[(].*)?\}).*"
    r"|%(?:\(\w+\))?[-0-9.]*[sdvqr].{0,3}|(?:ENC[\[(]|vault:|workspace:|npm:|op://|arn:|ref\+|env[:(]|file:|!(?:[A-Z][a-z]+)+\Z|![a-z_]+\Z).*"
    # Starred out, or cut short
    r"|.{0,12}(?:\*{3}|x{4}|X{4}|•{3}|0{12}).*|.{0,40}(?:\.{3}|…).{0,8}|(.)\1*|\W*|(?:\\x[0-9a-f]{2})+"
    r"|(?i:null|nil|none|nan|true|false|yes|no|on|off|undefined|empty|unset|n/?a|todo|tbd|fixme|string|str|foo|bar|xyz"
    r"|required|optional|hidden|masked|default|value|text|username|unknown|invalid|include|omit|same-origin|inherit|write|read"
    r"|(?:my|the|a|some|new|old|user)?[ _-]?(?:pass|pwd|pw|password|passwd|passphrase|secret|token|(?:api[_-]?)?key))",
    re.DOTALL,
)
_STAND_IN_WORDS = frozenset(
    """
    your yours here example placeholder dummy fake sample changeme change replace insert enter paste put redacted
    removed goes todo xxx
    """.split()
)
_GLUED_STAND_IN = re.compile(r"(?i)your[a-z]*(?:pass|key|token|secret)")


def is_stand_in(value: str) -> bool:
    """Templates, references, starred-out values and what manuals write in place of a secret."""
    value = value[:240]
    if _STAND_IN.fullmatch(value) or (len(value) > 12 and _GLUED_STAND_IN.search(value)):
        return True
    if _STAND_IN_WORDS.isdisjoint(words_of(value)) or re.search(r"\d{3}|!|[A-Z]\d[A-Z]", value):
        return False
    return reads_as_words(value)


_NAME = r"[A-Za-z_$][\w$]*"
_STEP = rf"(?:[?!&]?\.|->|::)#?{_NAME}"
_EXPRESSION = re.compile(
    rf"[!*&@$(\[{{+-]{{0,3}}(?P<head>{_NAME})(?P<steps>(?:{_STEP})*+)"
    r"(?:(?P<opens>\(|\[|<[A-Za-z]|\{|\|\||&&|=>|\?\?|[!=]==|[,;)]|\|[A-Za-z]+\Z)|[?!]?\Z)"
)
_PUNCTUATION_FIRST = re.compile(
    r"[(\[{]+(?:\Z|[\"'\\)\]}]|\d+[,\]])|/[^/]*[\\^\[(]|[|>][+-]?\Z|-?0x[0-9a-fA-F]{1,8}\Z|[*&]?(?:u?int|float|[iuf])(?:8|16|32|64)\b|\*+[,)]|(?:Get|Read|New|ConvertTo)-[A-Z]|-\d+\b|![01]\b|--?[a-z-]+\Z"
)
_UNLIKE_CODE = re.compile(r"[#%^~@]|\d[!$*]|[0-9][A-Za-z]{1,2}[0-9]")
_YEAR_LIKE_ENDING = re.compile(r"[A-Za-z](?!32|64|256|1024|2048)[0-9]{2,}[!#*]*\Z")


def is_expression(value: str, in_code: bool = False) -> bool:
    """Whether an unquoted value is more than a plain word and reads as source code."""
    if _PUNCTUATION_FIRST.match(value):
        return True
    match = _EXPRESSION.match(value)
    if not match:
        return False
    head, names = match["head"], match["head"] + match["steps"]
    if not match["steps"] and not match["opens"]:  # a name with a sigil, such as $password or *secret
        return (
            (match.start("head") > 0 or head[0] == "$")
            and not re.search(r"\d", head)
            and (reads_as_words(head) or len(head) < 5)
        )
    if in_code and not _UNLIKE_CODE.search(names) and (match["opens"] or reads_as_words(names)):
        return True
    if not match["opens"] and _YEAR_LIKE_ENDING.search(value):
        return False
    if re.search(r"[(\[{,][A-Za-z]*\d+[A-Za-z]+\Z", value):
        return False  # a bracket that is never closed, in a jumble
    if len(names) <= 4:
        return not re.search(r"\d", head) and not _UNLIKE_CODE.search(value) and (head.islower() or value[-1] == ")")
    return (
        reads_as_words(names)
        and not re.search(r"\d{3}", head)
        and not re.match(r"[(\[{,;)]?\w{0,4}[#%^~]", value[len(names) :])
    )


_PATH = re.compile(
    r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w.-]+(?:[/\\]+[\w.-]*)*|[a-z][a-z0-9+]*://.*|[a-z-]+(?:/[a-z-]+){2,}"
    r"|[\w./-]+\.(?:pem|key|txt|json|p12|jks|crt|gpg|ya?ml|py|js|html)"
)
_IDENTIFIER = re.compile(r"[^\W\d]+(?:[.:-][^\W\d]*)*")
_LABEL_WORDS = re.compile(
    r"(?i)pass|pwd|pw\b|secret|token|key|cred|auth|\bapi\b|kennwort|wachtwoord|contrase|senha|parol|has[lł]o|heslo"
    r"|l[öo]senord|salasana|jelsz|adgangskode|lozinka|[sş]ifre|geslo"
)
_SENTENCE_WORDS = frozenset(
    """
    the a an to of for in is are be was or and if not no with that this must should will can used use your you it de
    la le der die das new current confirm forgot wrong please user string
    """.split()
)
_VERSION_OR_CONSTANT = re.compile(
    r"(?i:pkcs|sha|aes|rsa|utf|tls|rfc)[-#]?[\d.]+|" r"[\^~]?\d+\.\d+\.\d+.*|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+){2,}|\^.*\$"
)
_WITH_DIGITS = re.compile(r"(?![A-Z_0-9]*_[A-Z_0-9]*\Z)(?=.*[A-Za-z])(?=.*\d\d)[\w+/=.~:!@#-]{10,}", re.ASCII)


def _is_passphrase(value: str) -> bool:
    words = value.lower().split()
    prose = value[0] in " ,)+" or value[-1] in " :.?…(=" or not _SENTENCE_WORDS.isdisjoint(words)
    plain = not re.search(r"[0-9]", value) and (not value.islower() or len(words) < 3)
    return not (prose or plain or _LABEL_WORDS.search(value) or re.search(r"[(){}<>=]|%s", value))


def is_secret(value: str, holds: Holds) -> bool:
    """Whether a literal, under a name that holds this kind of thing, is a real secret."""
    if len(value) < (3 if holds is Holds.PASSWORD else 6) or is_stand_in(value):
        return False
    if _PATH.fullmatch(value) and (
        "://" in value or reads_as_words(value) or not re.search(r"\d.*[A-Z]|[A-Z].*\d", value)
    ):
        return False
    if holds is Holds.MAYBE_KEY:
        return looks_generated(value, 20) and not value.startswith(("sha", "md5"))
    if holds is Holds.TOKEN:
        return bool(_WITH_DIGITS.fullmatch(value)) or looks_generated(value, 12)
    if sum(map(str.isascii, value)) * 2 < len(value):
        return False  # a translation of the label
    if " " in value or "\t" in value:
        return _is_passphrase(value)
    if _IDENTIFIER.fullmatch(value):
        if len(value) >= 12 and not reads_as_words(value):
            return True
        constant = "_" in value and value.isupper()
        return not constant and not _LABEL_WORDS.search(value) and (holds is Holds.PASSWORD or len(value) >= 10)
    return not _VERSION_OR_CONSTANT.fullmatch(value)
