"""Passwords and tokens as people write them in a sentence."""

import re
from collections.abc import Callable, Iterable

from maskwire.detect.rule import Around, Finder, Range, Rule
from maskwire.detect.rules.secret_literals import JUDGED, Literal, read_literal, whole_literal
from maskwire.detect.rules.secret_names import Holds, what_it_holds
from maskwire.detect.rules.secret_values import is_expression, is_secret, is_stand_in
from maskwire.detect.rules.wordiness import looks_generated, reads_as_words

_FOREIGN = r"passwort|kennwort|mot de passe|contraseña|clave|senha|wachtwoord|hasło|пароль|Пароль|lösenord|şifre"
_PASSWORDS = rf"pass ?words?|passwd|passphrase|passcode|pwd|pw|creds|credentials|{_FOREIGN}"
_PASSWORD_LABEL = re.compile(
    rf"(?<![^\W_])(?<!/)(?P<name>{_PASSWORDS}|pass|pin(?: code)?|login)"
    r"(?:(?: (?:is generated )?(?:for|of|on|to|in|at|i|we|you|that|which)(?: [\w@.'-]+){1,5}?)?"
    r"(?P<verb>(?: (?:is|was|are|will be|should be|has been|remains|becomes|would be|ist|lautet|est|es|é)|'s)"
    r"(?: (?:now|still|just|currently|actually|set to|changed to|reset to))?:?"
    r"| (?:set |changed |reset )?to| as| use| [-–—]| ?:)|) +",
    re.IGNORECASE,
)
_CHINESE_PASSWORDS = r"密码|密碼|口令|暗号|パスワード|비밀번호"
_CHINESE_TOKENS = r"密钥|秘钥|密鑰|金鑰|令牌|私钥|凭证|授权码"
_CHINESE_LABEL = re.compile(
    rf"(?:(?P<name>{_CHINESE_PASSWORDS}|(?i:password|pwd)(?= ?[是为]))|{_CHINESE_TOKENS}"
    r"|(?i:token|key|secret)(?= ?[是为]))"
    r"(?P<verb>[\u4e00-\u9fff ]{0,5}?[是为為成は는]了?|[\\\"'*]{0,2} ?[:：=])?[ :：=*]{0,4}(?=[!-~“‘「])"
)
_TOKEN_LABEL = re.compile(
    r"(?P<name>(?:\w{2,20}[ _-]){0,2}?(?:api)?(?:token|key|secret))[`,]?"
    r"(?P<between>(?: (?!ids?\b|hash|sha|commit|fingerprint|named?\b|request|file)[a-z']{1,12}){0,5}):? +"
    r"(?=[`\"']?[\w+/=.:~-]{16})",
    re.IGNORECASE,
)
_OWNED = re.compile(
    r"(?i)\b(?:my|our|his|her|wi-?fi|admin|root|sudo|db|database|temporary|temp|default|ssh)(?: \w+)? \Z"
)
_DESCRIBES = re.compile(
    r"(?i).*(?:ed|ing|ly|ble|ive|ful|less|ous|ent|ant|ory|ary)|wrong|right|(?:in)?correct|(?:in)?valid|weak|strong|long"
    r"|short|blank|safe|(?:in)?secure|good|fine|okay|same|different|simple|easy|hard|there|gone|lost|known|stolen"
    r"|broken"
    r"|forgotten|private|public|random|unique|below|above|that|this|what|null|case-.*|also|shown|given|old|none|used"
)
_TECHNICAL = re.compile(
    r"(?i)(?:sha|md|aes|rsa|utf|base|pbkdf|argon|pkcs|rfc|ed|x|v|oauth|iso|ipv|win|python|tls|http)[-#/v]?\d[\d.]*"
    r"(?:-\w+|id?)?"
    r"|\d{1,3}-?(?-i:[a-z]{1,10})|\d{1,2}(?:[-.,/:]\d{1,4})+|(?:19|20)\d\d(?:-\d\d){0,2}|#\d+|[a-z_]+\d?=.*"
    r"|\w+(?-i:[/.'-][a-z]+)+"
    r"|[bs]crypt|(?-i:[a-z.]+)@|[\w.]+@\w+\.[a-z]+|.*\(\d\)"
)
_ACCOUNT_FIRST = re.compile(r"[\w.@-]{2,40} ?[/:] ?(?=[!-~]{5})")
_ENDS_CLAUSE = re.compile(r"[.,;`]?(?:\s*\Z|\r?\n)|[.,;`] | (?:and|but|so|if) ")

Judge = Callable[[str, re.Match[str], Literal], object]


def _read(text: str, start: int) -> Literal:
    literal = read_literal(text, start, "prose", start + JUDGED)
    if literal.quoted:
        return literal
    value = text[start : literal.end].partition("\x0b")[0].removesuffix("?").removesuffix(":")
    bold = 2 * (value.startswith("**") and value.endswith("**"))
    return Literal(start + bold, start + len(value) - bold, False)


def _is_password(text: str, label: re.Match[str], literal: Literal) -> bool:
    value, end = text[literal.start : literal.end], literal.end
    phrase = (
        literal.quoted
        and label["verb"]
        and re.fullmatch(r"[\w' -]{8,}", value)
        and not is_stand_in(value)
        and "pass" not in value.lower()
    )
    if not (phrase or is_secret(value, Holds.PASSWORD)) or (not literal.quoted and is_expression(value)):
        return False
    name, verb = label["name"].lower(), (label["verb"] or "").strip()
    before = text[max(label.start() - 32, 0) : label.start()]
    if (before.endswith("_") and not verb) or "&quot" in value:
        return False
    if name.startswith("pin"):
        return value.isdigit() and 4 <= len(value) <= 8 and verb not in ("", "to")
    owned = _OWNED.search(before)
    stated = verb not in ("", "to", "as", "use", "-", ":") and (name != "pass" or owned)
    if name == "pass" and not (stated or re.search(r"(?i)user|login", before)):
        return False
    if literal.quoted and text[end : end + 1] != "`":
        return bool(stated or (name != "pass" and not re.search(r"[ _]", value) and len(value) >= 6 and verb != ":"))
    if re.fullmatch(r"[^\W\d]+(?:[-.][^\W\d]+)*!?", value) and not looks_generated(value, 10):
        phrase = (
            value.count("-") >= 2
            or value[-1] == "!"
            or (len(value) >= 8 and not value.islower() and not reads_as_words(value))
        )
        telling = phrase or (owned and _ENDS_CLAUSE.match(text, end, end + 6))
        return bool(stated and len(value) >= 5 and telling and not _DESCRIBES.fullmatch(value.rstrip("!")))
    if value.isdigit():
        return len(value) >= (4 if stated else 6) and not text.startswith(
            (" char", " bit", " byte", " digit", " time"), end
        )
    return _is_unusual(value)


def _is_unusual(value: str) -> bool:
    """Whether a word in a sentence is nothing that the sentence could mean otherwise."""
    return (
        len(value) >= 5
        and not _TECHNICAL.fullmatch(value)
        and bool(re.search(r"[0-9!@#$%^&*]", value) or looks_generated(value, 10))
    )


def _is_token(text: str, label: re.Match[str], literal: Literal) -> bool:
    value, holds = text[literal.start : literal.end], what_it_holds(label["name"])
    if not holds or not looks_generated(value, 16) or is_expression(value) or is_stand_in(value):
        return False
    if not label["between"] and not re.search(r"\d", value):
        return False  # two identifiers in a row
    # A bare `key` is often a GPG key or a row's, given by its fingerprint or id.
    stated = re.search(r"(?i)\b(?:is|was|use|to)\Z", label["between"]) or label["name"].isupper()
    return holds > Holds.MAYBE_KEY or bool(stated) or not re.fullmatch(r"[0-9A-Fa-f-]+|.*[/:].*", value)


def _is_chinese_secret(text: str, label: re.Match[str], literal: Literal) -> bool:
    value = text[literal.start : literal.end]
    if not literal.quoted and is_expression(value):
        return False
    if text.startswith(("位", "个", "天", "次", "分"), literal.end) and re.fullmatch(r"[\d~-]{1,5}", value):
        return False  # a length or a limit
    if not label["name"]:
        return looks_generated(value, 8) and is_secret(value, Holds.TOKEN)
    return (
        len(value) >= 4 and is_secret(value, Holds.PASSWORD) and bool(label["verb"] or not _TECHNICAL.fullmatch(value))
    )


def _finder(pattern: re.Pattern[str], judge: Judge, back: int, ahead: int) -> Finder:
    def find(text: str, at: int) -> Iterable[Range]:
        for label in pattern.finditer(text, max(at - back, 0), at + ahead):
            start = label.end()
            if label.start() >= at:
                break
            if (label["name"] or "").lower() in ("creds", "credentials", "login"):
                account = _ACCOUNT_FIRST.match(text, start)
                if not account:
                    continue
                start = account.end()
            literal = _read(text, start)
            if literal.end >= at and judge(text, label, literal):
                return whole_literal(text, start, "prose", literal)
        return ()

    return find


RULES = [
    Rule(
        "spoken-password",
        "SECRET",
        rf"(?i)(?:{_PASSWORDS})(?: |'s)|creds: |credentials: |(?:{_FOREIGN}|пароль):"
        r"|\b(?:pass|pin|pin code|login)(?: is | was |: | [^\s]{0,12}[0-9])",
        _finder(_PASSWORD_LABEL, _is_password, back=24, ahead=96),
        summary="A password in an English sentence, and after its name in other European languages",
        matches=(
            "The password for the staging box is «Tidal-{digit:4}».",
            "my wifi password is «lanternfish», thanks",
            "log in as admin with password «{alnum:6}7!» first",
            "I changed the password to «{alnum:8}9»",
            "the creds are admin / «{alnum:8}9»",
            'the passphrase is "«purple monkey dishwasher»"',
            "my PIN is «{digit:2}71»",
            "Das Passwort lautet «{alnum:8}9».",
        ),
        rejects=(
            "The password is stored in the vault.",
            "my password is wrong.",
            "the password is SHA-256 hashed",
            "a password of 12 characters",
            "pass 2048 as the size",
            "GET /etc/passwd HTTP/1.1",
        ),
    ),
    Rule(
        "password-before-label",
        "SECRET",
        r"(?i) (?:as|is|for) (?:the|my|our|your)(?: [a-z]+)? pass(?:word|phrase|code)",
        Around(
            r"(?i)(?<!\S)[\"'`]?(?P<value>[!-~]{6,64}?)[\"'`]? (?:as|is|for) (?:the|my|our|your)(?: [a-z]+)? pass"
            r"(?:word|phrase|code)",
            lambda match: (
                _is_unusual(match["value"])
                and is_secret(match["value"], Holds.PASSWORD)
                and not is_expression(match["value"])
            ),
            back=100,
        ),
        summary="A password that comes before the word for it",
        matches=("Use «Tidal{digit:4}!» as the password.",),
        rejects=("use SHA-256 for the password", "whatever is the password"),
    ),
    Rule(
        "spoken-token",
        "SECRET",
        r"(?i)(?:token|key|secret)[`,]?(?: [a-z']+){0,5}:? +[`\"']?[a-z0-9_+/=.:~-]{16}",
        _finder(_TOKEN_LABEL, _is_token, back=110, ahead=1),
        summary="A generated value a few words after token, key or secret",
        matches=("here, the token is «{hex:32}»", "For MAILER_API_KEY use «{hex:32}», thanks."),
        rejects=(
            "the key is sorted_by_name_and_date",
            "the token was added in commit {hex:40}",
            "imported key {hex:40}",
        ),
    ),
    Rule(
        "spoken-secret-zh",
        "SECRET",
        rf"(?i){_CHINESE_PASSWORDS}|{_CHINESE_TOKENS}|(?:password|pwd|token|key|secret) ?(?:是|为)",
        _finder(_CHINESE_LABEL, _is_chinese_secret, back=10, ahead=16),
        summary="A password or token in a Chinese sentence",
        matches=("数据库密码：«{alnum:8}#1»，别外传", "把口令改成«abc{digit:5}»吧", "密钥为 «{hex:32}»"),
        rejects=("密码错误，请重试", "密码是8位的", "密码长度为8-20位", "密码使用bcrypt加密", "密码：******"),
    ),
]
