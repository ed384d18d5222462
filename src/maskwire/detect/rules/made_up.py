"""Secrets that no label marks, told by how people make them up: passwords and wallet phrases."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby

from mnemonic import Mnemonic

from maskwire.detect.judges.password_shapes import is_elaborate, is_unmistakable, made_up_words
from maskwire.detect.judges.secret_values import is_stand_in
from maskwire.detect.judges.wordiness import looks_generated
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Around, Range, Rule

_REACH = 100
_REST_OF_LINE = regex(rf"[^\r\n\x0b]{{0,{_REACH}}}")
_SIGNS_IN = (
    r"(?i:auth|log ?in(?: as)?|sign in|identify|identified by|add_user|unlock|unlock-keychain|unprotect|rootpw|unseal"
    r"|option key|sqlplus|smbclient"
    r"|setuser|login is|reset you|for sudo|net use|r[ow]community|sp_addlogin|(?:tacacs|radius)-server|isakmp key"
    r"|key-string|key content|authentication-key"
    r"|\d md5)"
)
_CONNECTS = (
    r"(?i:connect|wifi\.begin|login|auth|store\.load|decrypt|encrypt|mysqli|new pdo|_(?:super)?user|unlock)\("
    r"|WIFI:|_AUTH=|AUTH_USERS|(?i:securetextfield|securefield)"
)
_LOGIN_DETAILS = (
    r"(?i:zugangsdaten|anmeldedaten|logindaten|identifiants|credencia(?:les|is)|credenziali|dados de acesso"
    r"|datos de acceso|login details|inloggegevens)|(?:账号|帳號|用户名)(?:/|和)?(?:密码|密碼)|账密|帳密|ログイン情報"
)
_TOKEN = regex(r"[\w+/=-]{32,}", re.ASCII)
_IS_EXPRESSION = regex(r" ?[=(]|[,)]")


def _after_sign_in(text: str, at: int) -> Iterable[Range]:
    line = _REST_OF_LINE.match(text, at)
    if (token := _TOKEN.match(text, at)) and looks_generated(token[0], 32):
        yield token.span()
    for start, end in made_up_words(text, at - 1, line.end() if line else at):
        is_quoted = text[start - 1] in "\"'"
        if is_quoted or (is_elaborate(text[start:end]) and not _IS_EXPRESSION.match(text, end)):
            yield start, end


def _after_flag(text: str, at: int) -> Iterable[Range]:
    flag = max(text.rfind(spelling, max(at - 44, 0), at) for spelling in ("-p", "-P", "-k"))
    line = text[max(flag - _REACH, 0) : flag].rpartition("\n")[2]
    is_for_other_use = re.search(
        r"\b(?:mkdir|mysql\w*|cp|pytest|cargo|grep|git|docker (?:run|compose)|mvn|gradle|sort|ssh|install) ", line
    )
    words = made_up_words(text, flag + 2, flag + 5) if flag >= 0 and not is_for_other_use else ()
    return [word for word in words if is_elaborate(text[slice(*word)]) or re.search(r" -[uU] ?\w", line)]


def _on_its_own(text: str, at: int) -> Iterable[Range]:
    words = made_up_words(text, max(at - 40, 0), at)
    return [(start, end) for start, end in words if end >= at - 1 and is_unmistakable(text[start:end])]


_FEWEST_SEED_WORDS, _MOST_SEED_WORDS = 12, 24
_SEED_REACH = 200
# Three to eight letters, but not "and" or "the". Without that exception, most prose would stop the scan.
_COULD_BE_LISTED = r"(?:[a-z]{4,8}|[b-su-z][a-z]{2}|a[a-mo-z][a-z]|any|t[a-gi-z][a-z])"
_ENDS_PHRASE = r"(?:[a-z]{1,2}\b|[a-z]{9}|[^a-z]|and|the)"
_MOST_OF_A_PHRASE = bytes([True] * 10)
_SEED_WORD = regex(r"(?P<gap>[\s\x0b,\"'|]*+(?:\d{1,2}[.):] ?)?)(?P<word>[^\s\x0b,.\"'|]++|\.)")


@cache
def seed_words() -> list[str]:
    """BIP 39's list: short, common and distinct words, which never change."""
    return Mnemonic("english").wordlist


@cache
def _seed_words() -> frozenset[str]:
    return frozenset(seed_words())


def _after_slash(text: str, at: int) -> Iterator[Range]:
    start = text.rfind(" / ", 0, at) + len(" / ")
    return made_up_words(text, start, start + 1)


def _wallet_phrase(text: str, at: int) -> Iterator[Range]:
    start, is_numbered = max(at - _SEED_REACH, 0), text[at - 4 : at - 2].endswith((".", ")"))
    are_listed = bytes(map(_seed_words().__contains__, text[start:at].replace(",", " ").split()))
    if not is_numbered and _MOST_OF_A_PHRASE not in are_listed:
        return
    words = _SEED_WORD.finditer(text, start, at + 400)
    for is_listed, group in groupby(words, key=lambda word: word["word"] in _seed_words()):
        run = list(group)
        spelled = [word["word"] for word in run]
        # The list itself, or a part of it, is in alphabetical order.
        if is_listed and len(set(spelled)) >= _FEWEST_SEED_WORDS - 1 and len(run) >= _FEWEST_SEED_WORDS:
            yield from () if spelled == sorted(spelled) else [(run[0].start("word"), run[-1].end())]


RULES = [
    Rule(
        "password-after-sign-in",
        "SECRET",
        rf"\b{_SIGNS_IN} |{_CONNECTS}",
        _after_sign_in,
        summary="A made-up word after a command or a call that signs in",
        matches=("AUTH «Heron{digit:2}lake»", 'connect("db", "app", "«Heron{digit:2}lake»")'),
        rejects=("auth uses OAuth2Client", "connect(host2, Port8080)", "login as Heron42lake"),
    ),
    Rule(
        "administrators-password",
        "SECRET",
        r"\b(?:[Aa]dmin|[Aa]dministrator|root) / [!-~]{8}",
        _after_slash,
        summary="A made-up word after `admin /` or `root /`",
        matches=("NAS: admin / «Heron$lake{digit:2}»",),
        rejects=("roles: admin / operator", "root / python3.11-venv"),
    ),
    Rule(
        "account-and-password",
        "SECRET",
        _LOGIN_DETAILS,
        Around(
            rf"(?:{_LOGIN_DETAILS})[^\n/]{{0,30}}?[\w.@+-]{{2,60}} ?[/／] ?"
            r"(?P<value>(?=[!-~]*[0-9!#$])[!-.0-~]{5,64}?)[.,]?(?![!-~])",
            lambda match: not is_stand_in(match["value"]) and not match["value"].isdigit(),
            back=20,
            ahead=170,
        ),
        summary="The second half of `user / password`, after a word for login details",
        matches=("Zugangsdaten: admin / «Sonne{digit:4}».", "账号密码：admin / «Abc{digit:5}»"),
        rejects=("Zugangsdaten: siehe docs/setup2/login.md", "identifiants du 03/2026"),
    ),
    Rule(
        "password-after-flag",
        "SECRET",
        r"[ \"']-[pPk] ?[\"']?[A-Za-z][A-Za-z!#$%&*@_.-]*[0-9]",
        _after_flag,
        summary="A made-up word after `-p`, `-P` or `-k`",
        matches=("7z x -p«Heron{digit:2}lake» a.7z", "ipmitool -U root -P «heron{digit:2}lake» power"),
        rejects=("mkdir -p Backup2026", "pytest -k Heron42lake", "ls -p report2026"),
    ),
    Rule(
        "password-on-its-own",
        "SECRET",
        r"[a-z]{3}(?:[!&@][A-Za-z]*[0-9]|[0-9]+[A-Za-z]*[!&@])",
        _on_its_own,
        clue=r"[A-Za-z0-9][!&@]",
        summary="A word with a capital, a digit and one of `!&@`",
        matches=("I reset it to «Heron@{digit:4}», try again", "«Heron!Lake{digit:2}»"),
        rejects=("Widget@5e91993f", "=Sheet1!B12", "React@18.2.0", "Windows7!"),
    ),
    Rule(
        "wallet-phrase",
        "SECRET",
        rf"(?:\b{_COULD_BE_LISTED},? ){{11}}[a-z]{{3,8}}(?:[^a-z ,]|$|,? {_ENDS_PHRASE})",
        _wallet_phrase,
        clue=r"(?:[a-z]{3,8},? ){11}",
        summary="Twelve words or more from the BIP 39 list",
        matches=("it says «{seed:12}».", "they are «{seed:12}» but the balance is gone"),
        rejects=("abandon ability able about above absent absorb abstract absurd abuse access accident",),
    ),
    Rule(
        "numbered-wallet-phrase",
        "SECRET",
        r"10[.)] [a-z]{3,8}\s+11[.)] [a-z]",
        _wallet_phrase,
        summary="The same as a numbered list",
        matches=("1. «{seed:1} " + " ".join(f"{number}. {{seed:1}}" for number in range(2, 13)) + "»",),
        rejects=(" ".join(f"{number}. step" for number in range(1, 13)),),
    ),
]
