"""Words that look like a password that somebody made up, such as `Otter4lake` or `Kiln&Crate7`."""

import re
from collections.abc import Iterator

from maskwire.detect.judges.secret_values import is_stand_in
from maskwire.detect.judges.wordiness import looks_generated
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

_SYMBOL = "!#$%&*@+?^"
_CHARACTER = rf"[A-Za-zÀ-ÿА-я0-9_.{_SYMBOL}-]"
_OPENS = r"(?:(?<![^\s\"'`:=(,/|>«\u2e80-\uffff])|(?<=[\s\"']-[pP])|(?<=[a-z]%))(?<!//)"
_CLOSES = r"(?=[\s\"'`,;){|»\\\u2e80-\uffff]|\Z)"
_UNUSUAL_WORD = regex(
    rf"{_OPENS}(?=[A-Za-zА-я0-9]{_CHARACTER}{{0,32}}?(?:\d|[!#&*][A-Za-z]))(?P<value>{_CHARACTER}{{8,40}}+){_CLOSES}"
)
_HAS_WORD = regex(r"[A-Za-zà-ÿ][a-zà-ÿ]{3}|[а-я]{4}")
_STANDARD_NAME = (
    r"sha|md5|aes|rsa|utf|base|pbkdf|argon|pkcs|rfc|oauth|iso|ipv|win|python|tls|http|wpa|ssh|x509|ed25519|k8s|ec2"
    r"|log4|i18n"
)
_SOMETHING_ELSE = {
    "a standard": rf"(?i:.*(?:{_STANDARD_NAME})[-_]?v?\d.*|.*(?:x509|k8s|ec2|log4j|i18n|md5|2fa).*)",
    "a file or a host": r".*\.[a-z]{2,5}|.*\.[a-z_]+\..*|[a-z\d]+(?:-[a-z\d]+)+",
    "an attribute": r"[a-z_]\w*(?:\.[a-z_]\w*)+",
    "a pinned package or a hash": r".*==.*|[0-9a-f]+",
    "a version": r".*(?:\d\.\d|[-_@]v\d).*",
    "an identifier": r"(?:Benchmark|Test)[A-Z].*|[a-z\d]+(?:_[a-z\d]+){2,}|[a-z]+\d*_[a-z]+\d*|[A-Z\d_]+|[a-z_]+\d",
    "a type with its width": r"[A-Za-z_]+(?:16|32|64|128|256|512|2048)\w*|(?i:u?int8)\w*",
    "an object or a cell": r".*@[0-9a-f]{6,}|.*\$\d+|.*!\$?[A-Z]{1,2}\$?\d+|.*%[0-9A-F]{2}.*",
    "a number with its unit": r"\d+[-a-z]+|(?i:issue|order|ticket|bug|case|invoice|room|build|line|step|error)\W?\d+",
}
_IS_SOMETHING_ELSE = regex("|".join(f"(?:{pattern})" for pattern in _SOMETHING_ELSE.values()))
_NAMES_AN_ACCOUNT = regex(
    r"(?i)(?:user(?:name)?|login|host|server|for|as|-u|ssid|account|id|name)[\"']?[ :=(]{1,3}[\"']?\Z"
)
_STRONG = regex(r"(?=.*[A-Z][a-zà-ÿ]{3})(?=.*\d)\w.*[!&@].*")


def made_up_words(text: str, start: int, end: int) -> Iterator[Range]:
    """Words with a digit or a symbol that are nothing else we know. Beside the word `password`, that is enough."""
    for found in _UNUSUAL_WORD.finditer(text, start, end + 48):
        value = found["value"].rstrip(".?")
        if found.start() >= end:
            return
        is_word_or_jumble = _HAS_WORD.search(value) or (looks_generated(value, 10) and re.search(f"[{_SYMBOL}]", value))
        if is_word_or_jumble and not _IS_SOMETHING_ELSE.fullmatch(value) and not is_stand_in(value):
            is_account = _NAMES_AN_ACCOUNT.search(text, max(found.start() - 14, 0), found.start())
            yield from () if is_account else [(found.start(), found.start() + len(value))]


def is_elaborate(value: str) -> bool:
    """Whether it has capitals or symbols too, which the name of a host, a folder or a package seldom has."""
    return not value.islower() or any(symbol in value for symbol in _SYMBOL)


def is_unmistakable(value: str) -> bool:
    """A capitalised word, a digit and a symbol, where the symbol does not merely end a sentence."""
    return bool(_STRONG.fullmatch(value)) and not re.fullmatch(r"[A-Za-z]{1,7}\d!", value)
