"""The words that could be passwords at all."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from maskwire.detect.judges.code_or_data import ENDS_A_KEY, has_code_nearby
from maskwire.detect.judges.secret_values import is_secret
from maskwire.detect.labels.kinds import Kind
from maskwire.detect.names.lexicon import commonness_anywhere
from maskwire.detect.passwords.access import REACH, talk_in
from maskwire.detect.passwords.spelling import is_built_on_a_word
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

_SHORTEST, _LONGEST = 6, 40
_SYMBOL = "!#$%&*@+?^~"
_CHARACTER = rf"[A-Za-zÀ-ÖØ-öø-ÿА-я0-9_.{_SYMBOL}-]"
_FIRST_CHARACTER = rf"{_CHARACTER}(?<!{_CHARACTER}.)"
_HAS_DIGIT_OR_SYMBOL = rf"(?={_CHARACTER}*?(?:\d|[{_SYMBOL}]\w|\w[#$*&])|(?<=\d))"
_UNUSUAL_WORD = regex(rf"{_FIRST_CHARACTER}(?={_CHARACTER}{{{_SHORTEST - 1}}}){_HAS_DIGIT_OR_SYMBOL}{_CHARACTER}++")
_WORD_OR_PHRASE = regex(rf"{_FIRST_CHARACTER}(?:[a-z]{{{_SHORTEST - 1},}}+(?![\w-])|[a-z]++(?:[-._][a-z]++){{2,}})")
# A flag such as `-p` may be joined to it.
_OPENS = regex(r"(?<![^\s\"'`:=(\[{,/|>«“\u2e80-\uffff])(?<!//)(?:-[pP](?=\w))?")
_CLOSES = regex(r"[\s\"'`,;:)\]{}|»”<\\\u2e80-\uffff]|\Z")
_BOLD = regex(r"\*\*(.*\d.*)\*\*")

_NO_PASSWORDS = {
    "a number or a time": r"[\W\d_]+|[\d:.T-]+Z?|0x[0-9a-fA-F]+[ULul]+",
    "a manual's page or a rotated log": r"[a-z\d_-]+\.\d[a-z]?",
    "a hash, a long token or a long identifier": r"[0-9a-fA-F-]{16,}|\w{21,}",
    "a name at a host, an object or a version": r".+@(?:[\w.-]+\.[a-z]{2}[A-Za-z]*|[0-9a-f]{7,}|v?\d+\.\d.*)",
    "an account on a machine, or a branch": r"[a-z_-]{3,}@[a-z][a-z-]+\d*",
    "a flag, or a part of a URL": r"-.*|.*%[23][0-9A-F].*|[\w-]+\.[a-z]+#.*",
    "a reference": r"(?i:issue|bug|pr|ticket|case|order|invoice|build|line|step|error|room)\W?\d+",
    "a constant or a type": r"[_@%&$]*[A-Z][A-Z\d]*(?:_[A-Z\d]+){2,}|__\w+|\w+_t",
    "a sum": r"\w+(?:[*+^]\w+){2,}",
}
_IS_NO_PASSWORD = regex("|".join(_NO_PASSWORDS.values()))
_PATH_OR_QUERY = regex(r"(?:[/.][^\s/]*/|[?&]\w{4,}=)\Z")
_OF_A_REPOSITORY = regex(r"(?<=/)[\w.-]+#\d")
_ATTRIBUTE = regex(r"[\w.]*\.[A-Za-z_]\w*")


def words_between(text: str, start: int, end: int) -> Iterator[Range]:
    """Those with a digit or a symbol. In a short text about signing in, also phrases and unknown words."""
    words: Iterable[re.Match[str]] = _UNUSUAL_WORD.finditer(text, start, end)
    if len(text) < 4 * REACH and talk_in(text):
        unknown = (word for word in _WORD_OR_PHRASE.finditer(text) if not commonness_anywhere(word[0].lower()))
        words = chain(words, unknown)
    for word in words:
        if (opens := _OPENS.match(text, word.start())) and _CLOSES.match(text, word.end()):
            value = text[opens.end() : word.end()].rstrip(".?")
            first = opens.end()
            if in_bold := _BOLD.fullmatch(value):
                first, value = first + in_bold.start(1), in_bold[1]
            if _SHORTEST <= len(value) <= _LONGEST and not _IS_NO_PASSWORD.fullmatch(value):
                yield first, first + len(value)


def is_something_else(text: str, start: int, end: int) -> bool:
    """Going by where the word stands."""
    word, before = text[start:end], text[start - 1 : start] or " "
    is_in_url = before in "/=" and _PATH_OR_QUERY.search(text, max(start - 80, 0), start)
    if is_in_url or _OF_A_REPOSITORY.match(text, start) or ENDS_A_KEY.match(text, end):
        return True
    is_an_object = text.endswith("= {", 0, start) and text.startswith("}", end) and "@" in word  # `{User@9214}`
    if is_an_object or not is_secret(word, Kind.PASSWORD):
        return True
    is_attribute = _ATTRIBUTE.fullmatch(word)
    if (word.isidentifier() or is_attribute) and before not in "\"'`" and has_code_nearby(text, start, end):
        return True
    # Ids of videos, orders and commits look generated too, and files' names have dots.
    needs_talk = is_attribute or (word.isalnum() and not is_built_on_a_word(word))
    return bool(needs_talk) and not talk_in(text[max(start - REACH, 0) : end + REACH])
