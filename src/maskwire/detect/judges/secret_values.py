"""Telling a secret from code, prose and stand-ins."""

import re
from itertools import repeat

from maskwire.detect.judges.wordiness import looks_generated, reads_as_words
from maskwire.detect.labels.kinds import Kind
from maskwire.detect.labels.vocabulary import words_of
from maskwire.detect.patterns import regex

_REFERENCE = r"\$[A-Z_][A-Z0-9_]*|\$\d|\$env:\w+|\$\w+/.*|:[a-z_]+|%\w+%|@\w+@|__\w+__"
_BRACKETED = r"<(?![^<>]*\d[^<>]*[!#$%&*]|[^<>]*[!#$%&*][^<>]*\d)[^<>]*>|\[[\w :.-]*\]|\{[^{}]*\}"
_INTERPOLATION = r"\{\{|\$\{|#\{|<%|\$\([a-z][^)]*\)|\$\([A-Z_]+\)|<\$[a-z]+>|\{[a-z_]+(?:[.\[(].*)?\}"
_ALREADY_MASKED = r"<[A-Z_]+_\d+>|\[(?:REDACTED|FILTERED)"
_PATTERN_OR_MARKUP = r"\[\^.*\]|&[a-z]{2,3}quo"
_VALIDATION_RULES = r"(?:required|nullable|sometimes|string)(?:\|[a-z_]+(?::[^|]*)?)+"
_FORMAT = r"%(?:\(\w+\))?[-0-9.]*(?:[sdvqr]|l{1,2}[du]).{0,3}"
_IN_A_VAULT = r"ENC[\[(]|vault:|ssm:|workspace:|npm:|op://|arn:|ref\+|env[:(]|file:|!(?:[A-Z][a-z]+)+\Z|![a-z_]+\Z"
_STARRED_OUT = r".{0,12}(?:\*{3}|x{4}|X{4}|•{3}|0{12}).*|(.)\1*|\W*|(?:\\x[0-9a-f]{2})+"
_CUT_SHORT = r".{0,40}(?:\.{3}|…).{0,8}"
_NO_VALUE = (
    "null|nil|none|nan|true|false|yes|no|on|off|undefined|empty|unset|n/?a|todo|tbd|fixme|string|str|foo|bar|xyz"
    "|required|optional|hidden|masked|default|value|text|username|unknown|invalid|include|omit|same-origin|inherit"
    "|hashed|encrypted|write|read|locked|active|ungültig|passwort|kennwort|contraseña|senha|obligatoire|obb?ligatori[oa]|obrigatóri[oa]|erforderlich"
)
_ITS_OWN_NAME = (
    r"(?:my|the|a|some|new|old|user)?[ _-]?(?:pass|pwd|pw|password|passwd|passphrase|secret|token|(?:api[_-]?)?key)"
)
_STAND_INS = {
    "it refers to a value that is kept elsewhere": rf"{_REFERENCE}|(?:{_IN_A_VAULT}).*",
    "it is a template": rf"{_BRACKETED}|{_FORMAT}|.*(?:{_INTERPOLATION}|{_ALREADY_MASKED}|{_PATTERN_OR_MARKUP}).*",
    "it is a list of rules for the value": _VALIDATION_RULES,
    "it is starred out or cut short": rf"{_STARRED_OUT}|{_CUT_SHORT}",
    "it is a word that stands for no value": rf"(?i:{_NO_VALUE}|{_ITS_OWN_NAME})",
}
_STAND_IN_PATTERNS = {reason: regex(pattern, re.DOTALL) for reason, pattern in _STAND_INS.items()}
_STAND_IN_WORDS = frozenset(
    """
    your yours here example placeholder dummy fake sample changeme change replace insert enter paste put redacted
    removed goes todo xxx
    """.split()
)
_GLUED_STAND_IN = regex(r"(?i)your[a-z]*(?:pass|key|token|secret)")


def why_stand_in(value: str) -> str:
    value = value[:240]
    for reason, pattern in _STAND_IN_PATTERNS.items():
        if pattern.fullmatch(value):
            return reason
    is_instruction = not _STAND_IN_WORDS.isdisjoint(words_of(value)) and not re.search(r"\d{3}|!|[A-Z]\d[A-Z]", value)
    if (len(value) > 12 and _GLUED_STAND_IN.search(value)) or (is_instruction and reads_as_words(value)):
        return "it is what a manual writes in place of a secret"
    return ""


def is_stand_in(value: str) -> bool:
    return bool(why_stand_in(value))


_NAME = r"[A-Za-z_$][\w$]*"
_STEP = rf"(?:[?!&]?\.|->|::)#?{_NAME}"
_EXPRESSION = regex(
    rf"[!*&@$(\[{{+-]{{0,3}}(?P<head>{_NAME})(?P<steps>(?:{_STEP})*+)"
    r"(?:(?P<opens>\(|\[|<[A-Za-z]|\{|\|\||&&|=>|\?\?|[!=]==|[,;)]|\|[A-Za-z]+\Z)|[?!]?\Z)"
)
_OPENS_COLLECTION = r"[(\[{]+(?:\Z|[\"'\\)\]}]|\d+[,\]]|[a-z$][A-Za-z_-]*:\Z)"
_REGULAR_EXPRESSION = r"/[^/]*[\\^\[(]"
_NUMBER_OR_TYPE = r"-?0x[0-9a-fA-F]{1,8}\Z|[*&]?(?:u?int|float|[iuf])(?:8|16|32|64)\b|\*+[,)]|-\d+\b|![01]\b"
_BORROWED = r"&'[a-z]{1,8}\Z"
_SHELL = r"[|>][+-]?\Z|(?:Get|Read|New|ConvertTo)-[A-Z]|--?[a-z-]+\Z"
_PUNCTUATION_FIRST = regex(f"{_OPENS_COLLECTION}|{_REGULAR_EXPRESSION}|{_NUMBER_OR_TYPE}|{_BORROWED}|{_SHELL}")
_UNLIKE_CODE = regex(r"[#%^~@]|\d[!$*]|[0-9][A-Za-z]{1,2}[0-9]")
_CAPITALISED_WITH_DIGIT = regex(r"[A-ZÀ-Þ]\w+(?:\.[A-Z][a-z]+|\(\w+\))\d+")
_YEAR_LIKE_ENDING = regex(r"[A-Za-z](?!32|64|256|1024|2048)[0-9]{2,}[!#*]*\Z")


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
    if not in_code and _CAPITALISED_WITH_DIGIT.fullmatch(value):
        return False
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


_PATH = regex(
    r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w.-][\w./\\-]*|[a-z][a-z0-9+]*://.*|[a-z-]+(?:/[a-z-]+){2,}"
    r"|[\w.-]+/[\w./-]+\.[a-z]{2,8}|[\w./-]+\.(?:pem|key|txt|json|p12|jks|crt|gpg|ya?ml|py|js|html)"
)
_IDENTIFIER = regex(r"[^\W\d]+(?:[.:-][^\W\d]*)*")
_OF_A_FORM = r"(?=.*(?:password|login|sign|input|field|form|confirm|current))"
_SELECTOR_OR_ACTION = regex(rf"{_OF_A_FORM}[#.][a-z]+(?:[-_][a-z]+)+|[a-z]+/[A-Z]+(?:_[A-Z]+)+")
_LABEL_WORDS = regex(
    r"(?i)pass(?!ion|port|enger)|pwd|pw\b|secret|token|(?<!mon|don|tur|hoc|mic|his)key|(?<!sa|in)cred|auth|\bapi\b|kennwort|wachtwoord|contrase|senha|parol|has[lł]o|heslo"
    r"|l[öo]senord|salasana|jelsz|adgangskode|lozinka|[sş]ifre|geslo"
)
_SENTENCE_WORDS = frozenset(
    """
    the a an to of for in is are be was or and if not no with that this must should will can used use your you it de
    la le der die das new current confirm forgot wrong please user string
    """.split()
)
_VERSION_OR_CONSTANT = regex(
    r"(?i:pkcs|sha|aes|rsa|utf|tls|rfc)[-#]?[\d.]+|(?i:argon2i?d?|pbkdf2|1password)|"
    r"[\^~]?\d+\.\d+\.\d+.*|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+){2,}|\^.*\$"
)
_WITH_DIGITS = regex(r"(?![A-Z_0-9]*_[A-Z_0-9]*\Z)(?=.*[A-Za-z])(?=.*\d\d)[\w+/=.~:!@#-]{10,}", re.ASCII)


_ALPHABET_OR_CLASS = regex(r"(?i:abcdefghijklmnop)|\A(?:[a-z_]+\.){2,}[A-Z]\w+\Z|\A[a-z]+(?:[A-Z][a-z]+){4,}\d?\Z")
_COINED = regex(r"\d[a-z]{4,}|[a-z]{4,}\d{2,4}!?")
_TYPE_WITH_WIDTH = regex(r"(?:Ui?nt|Int|Float|Base|Utf)(?:8|16|32|64)[A-Z][a-z]+")
_SORTS = ("[a-z]", "[A-Z]", "[0-9]")
_NOT_GENERATED = "it does not look generated"


def _is_passphrase(value: str) -> bool:
    words = value.lower().split()
    has_coined_word = any(_COINED.fullmatch(word) for word in words)
    prose = value[0] in " ,)+" or value[-1] in " :.?…(=" or not (has_coined_word or _SENTENCE_WORDS.isdisjoint(words))
    plain = not re.search(r"[0-9]", value) and (not value.islower() or len(words) < 3)
    return not (prose or plain or _LABEL_WORDS.search(value) or re.search(r"\(.*\)|\w\(|[{}<>=]|%s", value))


def _is_jumble(value: str) -> bool:
    """Generated from the whole keyboard, so that chance spells templates and spaces in it."""
    symbols = {character for character in value[:64] if not character.isalnum()}
    has_all_sorts = len(symbols) >= 8 and len(set(value[:64])) >= 26 and all(map(re.search, _SORTS, repeat(value)))
    return has_all_sorts and not re.search(r"[a-z]{5}|[A-Z]{5}|[a-z]-[a-z0-9]\w?-|\\[wdsb]", value[:64])


def why_no_secret(value: str, kind: Kind) -> str:
    """Why a literal under this kind of label is no secret. The weaker the label, the more it must look like one."""
    if len(value) < (3 if kind is Kind.PASSWORD else 6):
        return "it is too short"
    if _is_jumble(value):
        return ""
    if reason := why_stand_in(value):
        return reason
    if _PATH.fullmatch(value) and (
        "://" in value or reads_as_words(value) or not re.search(r"\d.*[A-Z]|[A-Z].*\d", value)
    ):
        return "it is a path or a URL"
    if _ALPHABET_OR_CLASS.search(value) or re.fullmatch(r"[a-z]+@", value):
        return "it is an alphabet, the name of a class or half of an address"
    if _TYPE_WITH_WIDTH.fullmatch(value):
        return "it is the name of a type"
    if kind is Kind.MAYBE_KEY:
        return "" if looks_generated(value, 20) and not value.startswith(("sha", "md5")) else _NOT_GENERATED
    if kind is Kind.TOKEN:
        return "" if _WITH_DIGITS.fullmatch(value) or looks_generated(value, 12) else _NOT_GENERATED
    return _why_no_chosen_secret(value, kind)


def _why_no_chosen_secret(value: str, kind: Kind) -> str:
    """For what a person may have made up, and so may look like anything."""
    if sum(map(str.isascii, value)) * 2 < len(value) and not re.fullmatch(r"[А-яё]{4,}\d{2,}\W?", value):
        return "it is a translation of the label"
    if " " in value or "\t" in value:
        return "" if _is_passphrase(value) else "it is a sentence"
    if _SELECTOR_OR_ACTION.fullmatch(value) and _LABEL_WORDS.search(value):
        return "it is the name of a field or an action"
    if not _IDENTIFIER.fullmatch(value):
        return "it is a version or a constant" if _VERSION_OR_CONSTANT.fullmatch(value) else ""
    if len(value) >= 12 and not reads_as_words(value):
        return ""
    if ("_" in value and value.isupper()) or _LABEL_WORDS.search(value):
        return "it is the name of a setting"
    return "" if kind is Kind.PASSWORD or len(value) >= 10 else "it is a short word"


def is_secret(value: str, kind: Kind) -> bool:
    return not why_no_secret(value, kind)
