"""Secrets that a name gives away, in configuration, code, markup and command lines."""

import re
import string
from collections.abc import Iterable

from maskwire.detect.rule import Range, Rule
from maskwire.detect.rules.secret_names import NAME_WORDS, PASSWORD_WORDS, Holds, what_it_holds
from maskwire.detect.rules.secret_values import (
    JUDGED,
    is_expression,
    is_secret,
    is_stand_in,
    read_literal,
    reads_as_words,
)

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-."
_LINK_CHARACTERS = " \t\x0c\\\"'`*[]:=>(,?：＝"
_QUOTE = r"\\{0,7}[\"'`]"
_SPACE = r"[ \t\x0c]{0,40}"
_BREAK = r"(?:\r?\n|\x0b+)[ \t]*"
_LINK = re.compile(
    # A name and a value, each in a field of its own: Kubernetes, ECS, .NET and Maven settings.
    rf"(?P<field>(?:{_QUOTE}|</\w+>)?,?\s{{1,60}}<?(?:{_QUOTE})?(?:[Vv]alue|default)(?:{_QUOTE})?{_SPACE}[:=>]{_SPACE})"
    rf"|(?P<element>>(?:<!\[CDATA\[)?)(?=[^<\s][^<\n]{{0,2000}}</)"
    rf"|(?P<typed>(?:\??: ?[&\w\[\]<>.|' ]{{1,24}}?| string|\[\d*\]){_SPACE}={_SPACE})(?=[bru]?{_QUOTE})"
    rf"|(?:{_QUOTE})?(?:\]|\*\*)?(?P<operator>{_SPACE}(?:=>|[:?!=]?==?|[:：＝])(?:\*\*(?= ))?{_SPACE})"
    rf"(?:[|>]-?{_BREAK}|(?:{_BREAK})(?={_QUOTE}[^\n:]*\n))?"
    rf"|(?P<call>{_QUOTE}, ?|\(| +)(?={_QUOTE})"
    r"|(?P<space>[ \t]+)"
)
_DECLARATION = re.compile(
    r"(?:\b(?:const|let|var|val|final|return|if|def|fn|func|self|this|[Ss]tring|auto|param)\b|->|\$\Z)"
)
_CODE_NEARBY = re.compile(r"\w\(|[;{]\s*\n|\bimport |\bself\b|\"\"\"|\breturn\b")
_TYPE_NAMES = re.compile(
    r"[A-Z][a-z]+(?:[A-Z][a-z]*)*|[a-z]+(?:[A-Z][a-z]*)+|bytes|bool(?:ean)?|int|number|any|object|char"
)
_SPACED_DIRECTIVE = re.compile(r"(?:--?|(?:^|\b)(?:ENV|ARG|setx?|setenv|config set|login \S+) +)\Z|\A\s*\Z")
_REST_OF_PHRASE = re.compile(r"[a-z]+(?: [a-z]+){2,23}(?=\r?\n|\Z)")


def _name_before(text: str, at: int) -> tuple[int, int]:
    window = max(at - 160, 0)
    head = text[window:at].rstrip(_LINK_CHARACTERS)
    start = len(head.rstrip(_NAME_CHARACTERS))
    return window + start + len(head[start:]) - len(head[start:].lstrip("-.")), window + len(head)


def _is_bare_literal(text: str, name: str, lead: str, operator: str, start: int, end: int) -> bool:
    """Whether an unquoted value is data. In source code it would be an identifier."""
    value = text[start:end]
    shell_style = operator == "=" and name.isupper()
    if is_expression(value) and not (shell_style and re.fullmatch(r"[\w.]+", value) and not value.islower()):
        return False
    if not re.fullmatch(r"[A-Za-z_]\w*!?", value) or not (reads_as_words(value) or len(value) < 6):
        return True
    if _DECLARATION.search(lead) or name.startswith(("self.", "this.")) or operator.strip() not in ("=", ":", "："):
        return False
    following = text[end : end + 2]
    if operator == "=" and (shell_style or lead.endswith(("--", "-D", ";", "; ", "&", "?"))):
        return not value.isupper() or any(map(str.isdigit, value))
    if any(map(str.isdigit, value)):
        numbered_variable = re.fullmatch(r"[a-z_]+\d|(?i:[a-z_]+(?:8|16|32|64|256))", value)
        if not numbered_variable or (following[:1] not in (",", ";", ")") and not _code_nearby(text, start)):
            return True
    ends_line = following[:1] in ("", "\n", "\r", "\x0b", '"', "」") or following == " #"
    if not ends_line or "_" in value or (":" in operator and _TYPE_NAMES.fullmatch(value) and lead.isspace()):
        return False
    return len(value) >= 4 and not _code_nearby(text, start) and not re.fullmatch(r"[a-z]+(?:[A-Z][a-z]*)+", value)


def _code_nearby(text: str, at: int) -> bool:
    return bool(_CODE_NEARBY.search(text, max(at - 160, 0), at + 100))


def _find(text: str, at: int) -> Iterable[Range]:
    name_start, name_end = _name_before(text, at)
    name = text[name_start:name_end]
    lead = text[max(name_start - 120, 0) : name_start].rpartition("\n")[2]
    spelled_out = name.lower() in ("key", "token") and lead[-2:-1].isalpha() and lead[-1] == " "
    holds = what_it_holds(f"{lead.split()[-1]} {name}" if spelled_out else name)
    link = _LINK.match(text, name_end) if holds else None
    if not link:
        return ()
    if link["call"]:
        setter = link["call"] == "(" and re.search(r"(?i)(?:set|with)\w+\Z|\.\w+\Z(?<!get)", name)
        pair = "," in link["call"] and re.search(r"\(\s*\\*[\"']\Z", lead)
        directive = link["call"].isspace() and (
            name.isupper() or _SPACED_DIRECTIVE.search(lead) or "sql" in lead.lower()
        )
        if not (setter or pair or directive) or re.search(r"(?i)get\w*\Z|prompt|ask|read", name):
            holds = Holds.MAYBE_KEY
    if link["space"] and not _SPACED_DIRECTIVE.search(lead):
        return ()
    start, end, quoted = read_literal(text, link.end(), lead, link.end() + JUDGED)
    operator = link["operator"] or ("=" if link["space"] and lead.strip() else ":")
    if link["element"]:
        start, end, quoted = (
            link.end(),
            link.end() + len(re.split(r"</|\]\]>", text[link.end() : link.end() + 2002])[0]),
            True,
        )
    elif (
        not quoted
        and holds >= Holds.SECRET
        and not lead.strip()
        and (phrase := _REST_OF_PHRASE.match(text, start, start + JUDGED))
    ):
        return (
            (phrase.span(),)
            if not link["space"] and is_secret(phrase[0], holds) and not _code_nearby(text, start)
            else ()
        )
    value = text[start:end]
    if not quoted and link["field"] and text[end - 1 : end] == ">":
        value = value.partition("<")[0]
        end = start + len(value)
    if not quoted and link["space"] and not lead.strip() and text[end : end + 1] not in "\r\n\x0b":
        return ()  # a sentence that happens to begin a line
    if not quoted and not _is_bare_literal(text, name, lead, operator, start, end):
        return ()
    if (
        quoted
        and text[link.end() - 1] in ":="
        and lead.count(text[start - 1]) % 2
        and link.end() + 1 == start
        and link[0][0] not in "\"'\\"
    ):
        return ()  # the quote closes the string that holds the label
    exported = not quoted and operator == "=" and name.isupper() and holds >= Holds.TOKEN
    if not is_secret(value, holds) and not (
        exported and len(value) >= 10 and re.fullmatch(r"[a-z][\w-]+", value) and not is_stand_in(value)
    ):
        return ()
    if end - link.end() >= JUDGED - 8 and not link["element"]:
        end = read_literal(text, link.end(), lead).end
    return ((start, end),)


_STRONG = rf"{PASSWORD_WORDS}|pass|pwd|pw|secret|(?:api|access|private|app|auth|license|master)[_ .-]?key|mnemonic|cv[vc]|pin|masterauth"
_TAIL = r"[a-z0-9_.-]{0,20}"
_CLOSE = r"(?:\\*[\"'`])?(?:\]|\*\*)?"
_GENERATED = r"[\\\"'`* \t]{0,10}[a-z0-9+/_.=:~%|-]{10}"

RULES = [
    Rule(
        "labelled-secret",
        "SECRET",
        rf"(?i)(?:{_STRONG}){_TAIL}(?:{_CLOSE}[ \t]*(?:[:=]|：)|>|(?:\\*[\"'], ?|\(| +)\\*[\"']|\[\d*\] *=)"
        rf"|(?:--?[a-z-]*(?:{PASSWORD_WORDS}|pass|secret|token|key)|(?:{PASSWORD_WORDS}|requirepass|masterauth|_pass|_secret|_token|_key))[ \t]",
        _find,
        summary="Passwords and keys under a telling name: .env, JSON, YAML, TOML, INI, XML, SQL, flags and code",
        matches=(
            "DB_PASSWORD=«{alnum:6}#;&{alnum:4}»\nDB_HOST=db",
            "POSTGRES_PASSWORD: «lanternfish»\n",
            'password: str = "«{alnum:9}»"',
            r'{"clientSecret": "«{alnum:5}\"{alnum:9}»", "scope": "read"}',
            r'"{\"password\": \"«{alnum:9}»\"}"',
            r'"A=1\nSMTP_PASS=«{alnum:12}»\nB=2"',
            "<password>«{alnum:9}»</password>",
            "define('DB_PASSWORD', '«{alnum:9}»');",
            'config.setPassword("«{alnum:9}»");',
            "CREATE ROLE app WITH PASSWORD '«{alnum:9}»';",
            "login --password «{alnum:9}» --verbose",
            "requirepass «{alnum:14}»\n",
            "Host=db;Password=«lanternfish»;Pooling=true",
            "GET /in?user=7&pwd=«{alnum:9}»&next=1",
            "API Key: «{alnum:24}»",
            "passphrase: «maple river stone lantern»\n",
        ),
        rejects=(
            "password = getpass()",
            "self.password = value",
            "def login(password: str, api_key=None):",
            "connect(password=pw, secret=settings.SECRET)",
            'password: "${DB_PASSWORD}"',
            "API_KEY=your-api-key-here",
            'PASSWORD_FIELD = "user_pw"',
            '{"password": "Enter your password"}',
            'print("password=" + password + " end")',
            "password_min_length = 12",
            "interface Login {\n  password: SecureString\n}",
        ),
    ),
    Rule(
        "labelled-token",
        "SECRET",
        rf"(?i)(?:{NAME_WORDS}){_TAIL}(?:{_CLOSE}[ \t]*(?:=>|[:=]=?|：)|>|\\*[\"'], ?|\(|: ?\w+ =| string =){_GENERATED}",
        lambda text, at: _find(text, at - 10),
        summary="Generated values under a name such as token, key or auth",
        matches=('token = "«{alnum:20}»"', "MAILER_KEY=«{hex:32}»", "?sig=«{alnum:40}%3D»&se=1"),
        rejects=(
            "token = lexer.next_token",
            'key = "user_preferences_v2"',
            'cacheKey: "{hex:32}"',
            "max_tokens=1638400000",
        ),
    ),
    Rule(
        "name-and-value",
        "SECRET",
        rf"(?i)(?:{PASSWORD_WORDS}|pass|pwd|secret|token|key)(?:\\*[\"']|</[a-z]+>)?,?\s+<?(?:\\*[\"'])?(?:value|default)",
        lambda text, at: _find(text, at - _FIELD_NAME_TAIL.match(text[max(at - 96, 0) : at][::-1]).end()),  # type: ignore[union-attr]
        summary="A name and its value in separate fields, as Kubernetes and .NET write them",
        matches=("- name: DB_PASSWORD\n  value: «{alnum:12}»\n", '<add key="ApiKey" value="«{alnum:20}»" />'),
        rejects=("- name: DB_PASSWORD\n  valueFrom:\n", "the key value store"),
    ),
]
_FIELD_NAME_TAIL = re.compile(r"(?i)(?:eulav|tluafed)?[\\\"'<]*\s*,?(?:>[a-z]+/<)?")
