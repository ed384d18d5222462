"""Passwords and tokens as people write them in a sentence, in English and Chinese."""

import re
from collections.abc import Iterable

from maskwire.detect.rule import Finder, Range, Rule
from maskwire.detect.rules.secret_names import Holds
from maskwire.detect.rules.secret_values import JUDGED, is_expression, is_secret, looks_generated, read_literal

_PASSWORDS = r"pass ?words?|passwd|passphrase|passcode|pwd|pw|pass|pin(?: code)?|creds|credentials|login"
_TOKENS = r"token|key|secret"
_CHINESE_PASSWORDS = r"密码|密碼|口令|暗号|パスワード|비밀번호"
_CHINESE_TOKENS = r"密钥|秘钥|密鑰|金鑰|令牌|私钥|凭证|授权码"
_ENGLISH = re.compile(
    rf"\b(?:(?P<password>{_PASSWORDS})|{_TOKENS})"
    r"(?:(?: (?:for|of|on|to|in|at|i|we|you|that|which)(?: [\w@.'-]+){1,5}?)?"
    r"(?P<verb>(?: (?:is|was|are|will be|should be|has been|remains|becomes|would be)|'s)"
    r"(?: (?:now|still|just|currently|actually|set to|changed to|reset to))?:?| (?:set |changed |reset )?to| as| [-–—]|(?<=[a-z]) ?:)"
    r"|) +",
    re.IGNORECASE,
)
_CHINESE = re.compile(
    rf"(?:(?P<password>{_CHINESE_PASSWORDS}|(?i:password|pwd)(?= ?[是为]))|{_CHINESE_TOKENS}|(?i:token|key|secret)(?= ?[是为]))"
    r"(?P<verb>[\u4e00-\u9fff ]{0,5}?[是为為成用は는]|\*{0,2})[\\\"']{0,2}[ :：=*]{0,4}(?=[!-~“‘「])"
)
_OWNED = re.compile(
    r"(?i)\b(?:my|our|his|her|wi-?fi|admin|root|sudo|db|database|temporary|temp|default|ssh)(?: \w+)? \Z"
)
_DESCRIBES = re.compile(
    r"(?i).*(?:ed|ing|ly|ble|ive|ful|less|ous|ent|ant|ory|ary)|wrong|right|(?:in)?correct|(?:in)?valid|weak|strong|long"
    r"|short|blank|safe|(?:in)?secure|good|fine|okay|same|different|simple|easy|hard|there|gone|lost|known|stolen|broken"
    r"|forgotten|private|public|random|unique|below|above|that|this|what|null|case-.*|also|shown|given|old|none|used"
)
_TECHNICAL = re.compile(
    r"(?i)(?:sha|md|aes|rsa|utf|base|pbkdf|argon|pkcs|rfc|ed|x|v|oauth|iso|ipv|win|python|s|ec|k)[-#]?\d[\w.-]{0,6}"
    r"|\d+-?[a-z]{1,10}|\d{1,2}(?:[-.,/:]\d{1,4})+|(?:19|20)\d\d(?:-\d\d){0,2}|#\d+|[a-z_]+\d?=.*|\w+(?:[/.'-][a-z]+)+"
)
_ACCOUNT_FIRST = re.compile(r"[\w.@-]{2,40} ?[/:] ?(?=[!-~]{5})")


def _value_after(text: str, label: re.Match[str]) -> Range | None:
    start = label.end()
    name = (label["password"] or "").lower()
    if name in ("creds", "credentials", "login"):
        account = _ACCOUNT_FIRST.match(text, start)
        if not account:
            return None
        start = account.end()
    start, end, quoted = read_literal(text, start, "prose", start + JUDGED)
    value = text[start:end]
    if not quoted:
        value = value.removesuffix("?").removesuffix(":")
        value = value.strip("*") if value.startswith("**") else value
        start = text.index(value, start)
        end = start + len(value)
    if not name:
        found = looks_generated(value, 16 if label.re is _ENGLISH else 8) and not is_expression(value)
        found = found and is_secret(value, Holds.TOKEN) and (label["verb"] or not re.fullmatch(r"[0-9A-F]+", value))
    elif not is_secret(value, Holds.PASSWORD) or (not quoted and is_expression(value)):
        return None
    elif label.re is _CHINESE:
        found = len(value) >= 4 and not _TECHNICAL.fullmatch(value) if not label["verb"] else len(value) >= 4
    else:
        found = _is_spoken_password(text, label, value, end, quoted)
    if found and end - label.end() >= JUDGED - 8:
        end = read_literal(text, label.end(), "prose").end
    return (start, end) if found else None


def _is_spoken_password(text: str, label: re.Match[str], value: str, end: int, quoted: bool) -> bool:
    name, verb = label["password"].lower(), (label["verb"] or "").strip()
    if name.startswith("pin"):
        return value.isdigit() and 4 <= len(value) <= 8 and bool(verb) and verb != "to"
    owned = _OWNED.search(text, max(label.start() - 32, 0), label.start())
    stated = verb not in ("", "to", "as", "-", ":") and (name != "pass" or owned)
    if name == "pass" and not (
        stated or re.search(r"(?i)user|login", text[max(label.start() - 32, 0) : label.start()])
    ):
        return False
    if quoted and text[end : end + 1] != "`":
        return bool(stated or (name != "pass" and not re.search(r"[ _]", value) and len(value) >= 6))
    if re.fullmatch(r"[A-Za-z]+(?:[-_.][A-Za-z]+)*!?", value) and not looks_generated(value, 10):
        ends_clause = re.match(r"[.,;`]?(?:\s*\Z|\r?\n)|[.,;`] | (?:and|but|so|if) ", text[end : end + 6])
        phrase = value.count("-") >= 2 or value[-1] == "!"
        return bool(
            stated
            and len(value) >= 5
            and (phrase or (owned and ends_clause))
            and not _DESCRIBES.fullmatch(value.rstrip("!"))
        )
    if value.isdigit():
        return len(value) >= (4 if stated else 6) and not re.match(
            r" (?:char|bit|byte|digit|time)", text[end : end + 6]
        )
    return len(value) >= 5 and not _TECHNICAL.fullmatch(value) and bool(re.search(r"[0-9!@#$%^&*]", value))


def _finder(pattern: re.Pattern[str]) -> Finder:
    def find(text: str, at: int) -> Iterable[Range]:
        position = max(at - 24, 0)
        while (label := pattern.search(text, position, at + 96)) and label.start() < at:
            if found := _value_after(text, label):
                return (found,)
            position = label.start() + 1
        return ()

    return find


RULES = [
    Rule(
        "spoken-secret",
        "SECRET",
        r"(?i)\b(?:pass ?words?|passwd|passphrase|passcode|pwd|pw|creds|credentials)(?: |'s)"
        r"|\b(?:pass|pin|pin code|login)(?: is | was |: | [^\s]{0,12}[0-9])"
        r"|\b(?:token|key|secret)(?: (?:is|was|to|now|for [a-z]+ is)| [a-z0-9_-]{0,12}[0-9])",
        _finder(_ENGLISH),
        summary="A password or token in an English sentence",
        matches=(
            "The password for the staging box is «Tidal-{digit:4}».",
            "my wifi password is «lanternfish», thanks",
            "log in as admin with password «{alnum:6}7!» first",
            "I changed the password to «{alnum:8}9»",
            "the creds are admin / «{alnum:8}9»",
            "my PIN is «{digit:2}71»",
            "here, the token is «{hex:32}»",
        ),
        rejects=(
            "The password is stored in the vault.",
            "my password is wrong.",
            "the password is SHA-256 hashed",
            "a password of 12 characters",
            "the key is sorted_by_name",
            "pass 2048 as the size",
        ),
    ),
    Rule(
        "spoken-secret-zh",
        "SECRET",
        rf"(?i){_CHINESE_PASSWORDS}|{_CHINESE_TOKENS}|(?:password|pwd|token|key|secret) ?(?:是|为)",
        _finder(_CHINESE),
        summary="A password or token in a Chinese sentence",
        matches=("数据库密码：«{alnum:8}#1»，别外传", "把口令改成«abc{digit:5}»吧", "密钥为 «{hex:32}»"),
        rejects=("密码错误，请重试", "密码是8位的", "密码使用bcrypt加密", "密码：******"),
    ),
]
