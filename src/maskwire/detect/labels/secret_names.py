"""What an identifier such as `DB_PASSWORD` or `cacheKey` says about its value.

Programmers join these words freely, and the word before each decides what it means, so they are not phrases.
"""

from collections.abc import Sequence

from maskwire.detect.labels.kinds import Kind
from maskwire.detect.labels.vocabulary import word_set
from maskwire.detect.patterns import regex

# The words by which a scan notices such an identifier. The first are rare in source code, and the others are not.
TELLING_WORDS = (
    "secret",
    "credential",
    "creds",
    "apikey",
    "api key",
    "access key",
    "private key",
    "license key",
    "master key",
)
EVERYDAY_WORDS = (
    "token",
    "key",
    "auth",
    "salt",
    "pepper",
    "pat",
    "sig",
    "signature",
    "session",
    "appid",
    "sid",
    "jwt",
    "bearer",
)

_GLUED_PASSWORD = regex(
    r".*(?:passw(?:or)?d|passphrase|passcode)|(?:db|my|user|admin|root|store|key|require|ssh|smtp)(?:pass|pwd|pw)"
)
_GLUED_SECRET = regex(r".*secret|(?:api|access|secret|private|app|auth|license|master|account|signing)key")
_PLURALS = ("keys", "secrets", "passwords")
_QUESTIONS = ("is", "has", "use", "show", "needs", "no")


def _listed(key: str) -> frozenset[str]:
    return word_set("secret-names", key)


def _kind_of_word(word: str, before: str) -> Kind | None:
    if _GLUED_PASSWORD.fullmatch(word):
        return Kind.PASSWORD
    if word in ("pass", "pwd", "pw", "psw"):
        return None if before in _listed("pass-is-plain") else Kind.PASSWORD
    if _GLUED_SECRET.fullmatch(word) or (word == "credential" and before):
        return Kind.SECRET
    if word == "key" and before not in _listed("key-is-plain"):
        return Kind.SECRET if before in _listed("key-is-secret") else Kind.MAYBE_KEY
    if word.endswith("token") or word in _listed("tokens"):
        return None if before in _listed("token-is-plain") else Kind.TOKEN
    return Kind.MAYBE_KEY if word in _listed("maybe-keys") else None


def is_question(words: Sequence[str]) -> bool:
    """Whether it names a yes or no, as `has_password` does."""
    return len(words) > 1 and words[0] in _QUESTIONS and words[1] != "de"


def secret_kind(words: Sequence[str]) -> Kind | None:
    """The last telling word decides. An unknown word after it leaves only a weak hint."""
    words = [word.removesuffix("s") if word in _PLURALS else word for word in words if not word.isdigit()]
    is_certain = True
    for position in reversed(range(len(words))):
        word = words[position]
        if kind := _kind_of_word(word, words[position - 1] if position else ""):
            earlier = (_kind_of_word(other, "") for other in words[:position])
            if kind is Kind.MAYBE_KEY and any(other in (Kind.SECRET, Kind.PASSWORD) for other in earlier):
                kind = Kind.SECRET
            return kind if is_certain else Kind.MAYBE_KEY
        if word in word_set("words", "about") or word == "key":
            break
        is_certain &= word in _listed("same-thing")
    return None
