"""Talk of signing in, near which a password is likely."""

from functools import cache

from maskwire.detect.automata import Automaton
from maskwire.detect.labels.triggers import triggers_for
from maskwire.detect.labels.vocabulary import phrases
from maskwire.detect.rule import Signal

REACH = 120
_TABLES = {"password": "labels", "access": "words"}
_FLAG_AND_WORD = r"[ \"']-[pPk] ?[\"']?[A-Za-z][A-Za-z!#$%&*@_.-]*[0-9]"
_ACCOUNT_AND_SLASH = r"(?i)(?:admin|administrator|root) / "
_WORD_DIGIT_AND_SYMBOL = r"[A-Za-z]{2}(?:[!#&*@][A-Za-z_]*[0-9]|[0-9]+[A-Za-z]*[!#$&*@])"


@cache
def _kinds() -> dict[str, str]:
    return {phrase.lower(): kind for kind, table in _TABLES.items() for phrase in phrases(table, kind)}


@cache
def _automaton() -> Automaton:
    return Automaton(list(_kinds()))


def talk_in(text: str) -> set[str]:
    """Whether it has a word for `password`, for `access`, or both. Such a word may go on, as `connected` does."""
    lower, automaton = text.lower(), _automaton()
    found = (automaton.strings[index] for index, start, _ in automaton.find(lower) if _begins_word(text, lower, start))
    return {_kinds()[phrase] for phrase in found}


def _begins_word(text: str, lower: str, start: int) -> bool:
    is_joined = start and lower[start - 1].isascii() and lower[start - 1].isalpha() and lower[start].isascii()
    return not is_joined or (len(text) == len(lower) and text[start].isupper() and text[start - 1].islower())


@cache
def password_signals() -> list[Signal]:
    """What makes it worth looking for a password in a long text."""
    words = triggers_for(_kinds())
    return [
        Signal((*words.on_text, _FLAG_AND_WORD, _ACCOUNT_AND_SLASH), words.on_words),
        Signal((_WORD_DIGIT_AND_SYMBOL,), clue=r"[A-Za-z0-9][!#$&*@]"),
    ]
