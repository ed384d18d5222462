"""Whether a word is made as people make passwords, or as they name machines, models and variables."""

import re
from functools import lru_cache

from maskwire.detect.judges.secret_values import is_expression
from maskwire.detect.judges.wordiness import looks_generated
from maskwire.detect.linear import weights_in
from maskwire.detect.names.lexicon import commonness_anywhere, facts_of
from maskwire.detect.patterns import regex

_PART = regex(r"\d+|[A-ZÀ-Þ]?[a-zß-ÿа-я]+|[A-ZÀ-ÞА-Я]+(?![a-z])")
_YEAR = regex(r"(?:19|20)\d\d")
_FROM_LEET = str.maketrans("013457@$!", "oieastasi")
_IN_LEET = regex(r"[a-z]*+(?:[013457@$!]{1,2}[a-z]+)+")
_WORD = regex(r"[A-Za-zА-я][a-zß-ÿа-я]{3}|\A[A-Z]{4,}+\d")
_STANDARD = r"sha|md|aes|rsa|utf|base|pbkdf|argon|pkcs|rfc|oauth|iso|ipv|win|python|tls|http|wpa|ssh|x|ed|k|ec|log|i"
_LOOK_ALIKES = {
    "a standard": regex(rf"(?i)(?:.*[^a-z])?(?:{_STANDARD})[-_]?v?\d.*"),
    "a file or a host": regex(r".*\.[a-z]{2,5}|.*\.[a-z_]+\..*|[a-z\d]+(?:-[a-z\d]+)+"),
    "an attribute": regex(r"[a-z_]\w*(?:\.[a-z_]\w*)+"),
    "a hash": regex(r"[0-9a-f-]+"),
    "a version": regex(r".*(?:\d\.\d|[-_@]v\d).*"),
    "an identifier": regex(r"[a-z\d]+(?:_[a-z\d]+)+|[A-Z\d_]+|[a-z]+(?:[A-Z][a-z]+)+\d?"),
    "a type with its width": regex(r"[A-Za-z_]+(?:8|16|32|64|128|256|512|2048)(?!\d)\w*"),
    "an object or a cell": regex(r".*@[0-9a-f]{6,}|.*\$\d+|.*!\$?[A-Z]{1,2}\$?\d+|.*%[0-9A-F]{2}.*"),
    "a number with its unit": regex(r"\d+[-a-z]+"),
}


def _sign_of(part: re.Match[str]) -> str:
    return "0" if part[0].isdigit() else "a" if part[0].islower() else "A" if part[0].isupper() else "W"


def outline_of(text: str) -> str:
    """`Otter4lake!` is `W0a!`."""
    return _PART.sub(_sign_of, text)


def _sort_of(part: str) -> str:
    if len(part) > 2 and "123456789".startswith(part):
        return "counting"
    if part.isdigit():
        return "year" if _YEAR.fullmatch(part) else f"{min(len(part), 6)} digits"
    if len(part) <= 3:
        return f"{len(part)} letters"
    facts = facts_of(part)
    return "thing" if facts.is_a_thing else "name" if facts.given else f"word {commonness_anywhere(part.lower())}"


def _is_in_leet(value: str) -> bool:
    runs = _IN_LEET.findall(value.lower())
    return any(len(run) > 4 and commonness_anywhere(run.translate(_FROM_LEET)) for run in runs)


def is_built_on_a_word(value: str) -> bool:
    """Chance spells a few small letters in a row too, but then the case changes more often around them."""
    return _is_in_leet(value) or (bool(_WORD.search(value)) and len(_PART.findall(value)) <= 3 + len(value) // 8)


def spelling_features(value: str) -> list[str]:
    parts, outline, lower = _PART.findall(value), outline_of(value), value.lower()
    features = [
        "any word",
        f"outline:{outline}",
        *(f"outline has:{f'^{outline}$'[at : at + 3]}" for at in range(len(outline))),
        f"length:{min(len(value), 30) // 3}",
        f"longest part:{min(max(map(len, parts), default=0), 9)}",
        *(f"part:{_sort_of(part)}" for part in parts),
        *(f"part is:{part.lower()}" for part in parts),
        *(f"letters:{f'^{lower}$'[at : at + 3]}" for at in range(len(value))),
        *(f"like:{name}" for name, pattern in _LOOK_ALIKES.items() if pattern.fullmatch(value)),
        f"leet:{_is_in_leet(value)}",
        f"generated:{looks_generated(value, 10)}",
        f"expression:{is_expression(value)}",
    ]
    return list(dict.fromkeys(features))


@lru_cache(maxsize=4096)
def password_likeness(value: str) -> float:
    """In log-odds."""
    return weights_in("password-spelling").of_features(spelling_features(value))
