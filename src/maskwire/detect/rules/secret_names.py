"""What a name such as `DB_PASSWORD` or `cacheKey` says about the value that it labels."""

import re
from enum import IntEnum
from functools import lru_cache


class Holds(IntEnum):
    """From the weakest hint to the strongest. The stronger, the less a value has to look like a secret."""

    NOTHING = 0
    MAYBE_KEY = 1
    TOKEN = 2
    SECRET = 3
    PASSWORD = 4


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PASSWORD_WORDS = "password|passwd|passphrase|passcode|passwort|kennwort|wachtwoord|contrasena|senha|pswd|pword|passw"
NAME_WORDS = (
    rf"{PASSWORD_WORDS}|pass|pwd|pw|secret|token|key|credential|creds?|auth|salt|pepper|pat|pin|cvv|cvc|sig"
    r"|signature|session|sid|jwt|bearer|mnemonic|otp"
)

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD = re.compile(
    rf".*(?:{PASSWORD_WORDS})|(?:db|my|user|admin|root|store|key|require|ssh|smtp)(?:pass|pwd|pw)|masterauth"
)
_SECRET = re.compile(r".*secret|(?:api|access|secret|private|app|auth|license|master|account|signing)key|mnemonic|psk")
_SECRET_KEYS = _words(
    "api access secret private priv app application auth license licence master account signing sign encryption enc"
    " encrypt crypto client consumer subscription service shared preshared admin server deploy aes hmac jwt session"
    " unseal recovery integration ingest write developer functions storage"
)
_PLAIN_KEYS = _words(
    "public pub cache primary foreign sort partition row idempotency object map hash translation message i lookup"
    " unique range group query route routing index publishable site host gpg pgp registry reg dedup correlation"
)
_PLAIN_TOKENS = _words(
    "page next continuation sync cancel cancellation max min pad eos bos unk sep cls mask stop start end"
)
_PLAIN_PASSES = _words("first second third single multi render compiler by low high band test tests one two next last")
_SAME_THING = _words(
    "value val str string text plain plaintext raw base b hex data code hash prod production dev development staging"
    " stage test live local old new current default primary secondary backup confirm confirmation again ro rw phrase"
)
_ABOUT_IT = _words(
    "file files path dir url uri endpoint name names id ids type types kind length len size min max count ttl expiry"
    " expires expiration timeout lifetime age field label header prefix suffix pattern regex re format policy prompt"
    " hint placeholder error err message msg required enabled ref arn env var param mode method algorithm alg encoding"
    " version index usage limit provider class chars reset strength title description help command cmd source"
    " location store manager helper scheme address fingerprint at input selector changed"
)


def _kind(word: str, before: str) -> Holds:
    if _PASSWORD.fullmatch(word):
        return Holds.PASSWORD
    if word in ("pass", "pwd", "pw", "psw", "cvv", "cvc"):
        return Holds.NOTHING if before in _PLAIN_PASSES or before == "old" else Holds.PASSWORD
    if word == "pin":
        return Holds.PASSWORD if before in ("card", "sim", "user", "atm", "bank", "security") else Holds.NOTHING
    if _SECRET.fullmatch(word):
        return Holds.SECRET
    if word == "key":
        return Holds.SECRET if before in _SECRET_KEYS else Holds.NOTHING if before in _PLAIN_KEYS else Holds.MAYBE_KEY
    if word == "credential" and before:
        return Holds.SECRET
    if word.endswith("token") or word in (
        "credential",
        "credentials",
        "creds",
        "pat",
        "jwt",
        "bearer",
        "pepper",
        "otp",
    ):
        return Holds.NOTHING if before in _PLAIN_TOKENS else Holds.TOKEN
    if word in ("auth", "salt", "sig", "signature", "session", "sid", "sessionid", "jsessionid", "phpsessid"):
        return Holds.MAYBE_KEY
    return Holds.NOTHING


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=4096)
def what_it_holds(name: str) -> Holds:
    words = [word.removesuffix("s") if word in ("keys", "secrets", "passwords") else word for word in words_of(name)]
    if name == "PWD" or words[:1] in (["is"], ["has"], ["use"], ["show"], ["needs"], ["no"]):
        return Holds.NOTHING
    certain = True
    for position in reversed(range(len(words))):
        word = words[position]
        if kind := _kind(word, words[position - 1] if position else ""):
            if kind is Holds.MAYBE_KEY and any(_kind(earlier, "") >= Holds.SECRET for earlier in words[:position]):
                kind = Holds.SECRET
            return kind if certain else Holds.MAYBE_KEY
        if word in _ABOUT_IT or word == "key":
            break
        certain &= word in _SAME_THING
    return Holds.NOTHING
