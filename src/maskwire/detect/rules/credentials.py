"""Credentials that their position gives away: URLs, headers, cookies and configuration."""

import re
from collections.abc import Iterable

from maskwire.detect.judges.secret_values import is_expression, is_secret, is_stand_in
from maskwire.detect.judges.wordiness import looks_generated
from maskwire.detect.labels.kinds import Kind
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Around, Range, Rule

_USER_INFO = regex(
    r"(?P<user>[^\s:/\"'<>]{0,120}):(?P<password>(?:(?![\"'>][,;:)}<]|</)\S){1,400}?) ?@"
    r"(?=[\w.\[\]${}-]*+(?:/|[:?,()\"'`\\;<](?![^\s/\"',]*@)|\s|\Z))"
)
_TOKEN_AS_USER = regex(r"([\w-]{20,200})(?::(?:x-oauth-basic)?)?@")


def _find_in_url(text: str, at: int) -> Iterable[Range]:
    start = text.rfind("://", 0, at) + 3
    if (token := _TOKEN_AS_USER.match(text, start)) and looks_generated(token[1], 20):
        return (token.span(1),)
    match = _USER_INFO.match(text, start)
    if not match or (
        re.match(r"\d{1,5}(?:[/?#,\"'<>]|\Z)", match["password"])
        and (match[0][-2] == " " or not match["password"].isdigit())
    ):
        return ()  # a port
    password = match["password"]
    if (
        match["user"].startswith("[")
        or "://" in password
        or is_stand_in(password)
        or (password[0] == "$" and is_expression(password))
    ):
        return ()
    return (match.span("password"),)


def _is_credential(match: re.Match[str]) -> bool:
    value = match["value"]
    if match["header"]:
        return (
            not is_stand_in(value)
            and not is_expression(value)
            and (looks_generated(value, 8) or is_secret(value, Kind.TOKEN))
        )
    return looks_generated(value, 16) and not is_stand_in(value) and not is_expression(value)


_COOKIE_HEADER = regex(r"(?i)cookie[\\\"']{0,3}(?:\]? ?[:=,]| )[ \\\"'\[]{0,6}")
_COOKIE = regex(r"([\w.$%-]{1,80})=([^\s;,\"'\\]*)(?:; ?)?")
_SESSION_NAME = regex(r"(?i)sess|sid|auth|token|login|remember|jwt|csrf|xsrf")


def _find_cookies(text: str, at: int) -> Iterable[Range]:
    header = _COOKIE_HEADER.search(text, max(at - 100, 0), at)
    position = header.end() if header else len(text)
    for _ in range(100):
        cookie = _COOKIE.match(text, position, position + 8192)
        if not cookie:
            return
        value, position = cookie[2], cookie.end()
        session = _SESSION_NAME.search(cookie[1]) and len(value) >= 6 and not is_expression(value)
        if (session or looks_generated(value, 16)) and not is_stand_in(value):
            yield cookie.span(2)


_JWT = r"ey[AJ][\w-]{6,}+={0,2}\.(?:ey[\w-]{6,}+={0,2}(?:\.[\w-]++)?|[\w-]*+(?:\.[\w-]{8,}+){3})"
_ISSUERS_PREFIX = r"(?:(?:[a-z][a-z0-9]{1,11}_){1,3}|[ps]k\.)"
_GRANTS_ACCESS = (
    r"(?:(?:password[-_])?reset(?:[-_]password)?|magic(?:[-_]link)?|verify(?:[-_]email)?|confirm|activate|invite)"
)

_PGPASS_PORT = r":(?:543\d|6432|\*):"


def _is_pgpass_line(match: re.Match[str]) -> bool:
    """With a star for its port, it could be a part of `/etc/shadow`, of a product's CPE name or of an ARN."""
    before = match.string[max(match.start() - 40, 0) : match.start()].rpartition("\n")[2]
    is_other_record = match[0].startswith(":*") and (":" in match["value"] or "arn:" in before)
    return not is_other_record and not is_stand_in(match["value"])


RULES = [
    Rule(
        "url-password",
        "SECRET",
        r"://[^\s/:\"'<>]*(?::@?[^\s@]+ ?|[A-Za-z0-9_-]{20})@",
        _find_in_url,
        summary="The password or token in a URL or connection string",
        matches=(
            "postgres://app:«{alnum:6}/x@{alnum:4}»@db:5432/main",
            "amqp://guest:«guest»@mq",
            "https://«{hex:32}»@git.heronworks.com/a",
        ),
        rejects=(
            "https://host:8443/@scope/pkg",
            "postgres://user:${PASSWORD}@db",
            "https://user:password@host",
            "ssh://git@host:22/a",
        ),
    ),
    Rule(
        "dsn-password",
        "SECRET",
        r":[^\s:]+@(?:tcp|unix)\(|jdbc:oracle:[a-z]+:\w+/",
        Around(
            r"(?:\w:|jdbc:oracle:[a-z]+:\w+/)(?P<value>[^\s:\"]{3,80})@(?:tcp\(|unix\(|/|[\w.]+:)",
            lambda match: not is_stand_in(match["value"]) and "%s" not in match[0],
            96,
            96,
        ),
        summary="The password in a Go MySQL or Oracle connection string",
        matches=('"app:«{alnum:12}»@tcp(db:3306)/main"', "jdbc:oracle:thin:app/«{alnum:9}»@db:1521/x"),
        rejects=('"%s:%s@tcp(%s)/%s"',),
    ),
    Rule(
        "authorization",
        "SECRET",
        r"(?i)authorization[\\\"'\]]* ?[:=,]|\b(?:bearer|basic) +[a-z0-9+/_.-]{15}",
        Around(
            r"(?i)(?:(?P<header>authorization[\\\"'\]]{0,4} ?[:=,]>? {0,4}[\\\"'`\[]{0,4})(?:[a-z-]{3,12}(?: +|=))?"
            r"|\b(?:bearer|basic) +)"
            r"(?P<value>[\w+/~|:%-][\w+/.~|:%-]{4,}[\w+/~-]=*)",
            _is_credential,
            back=48,
            ahead=120,
        ),
        summary="Authorization headers, and Bearer or Basic credentials anywhere",
        matches=("Authorization: Token «{hex:40}»", "send Bearer «{alnum:32}».", '{"authorization": "«{alnum:24}»"}'),
        rejects=(
            '"Authorization": f"Bearer {token}"',
            "Authorization: Bearer YOUR_ACCESS_TOKEN",
            "basic internationalization",
        ),
    ),
    Rule(
        "cookie",
        "SECRET",
        r"(?i)cookie[\\\"']*(?:\]? ?[:=,]| )[ \\\"'\[]*[a-z0-9_.$%-]+=",
        _find_cookies,
        summary="Session cookies",
        matches=("Cookie: theme=dark; sid=«{alnum:12}»; _x=«{hex:32}»",),
        rejects=("Set-Cookie: lang=en-GB; Path=/; Max-Age=3600",),
    ),
    Rule(
        "router-secret",
        "SECRET",
        r"(?:password|secret|key) (?:[0-9]|ENC|cipher|simple) \S|(?:auth|priv) (?:sha|md5|aes|3?des)",
        Around(
            r"(?:(?:password|secret|key) (?:[05789]|ENC|cipher|simple)|auth (?:sha|md5)(?:-\d+)?"
            r"|priv (?:aes|3?des)(?:[- ]\d{3})?)"
            r" (?P<value>(?=\S*\d)[!-~]{6,})",
            lambda match: not is_stand_in(match["value"]),
            ahead=120,
        ),
        summary="Passwords and SNMP keys in a network device's configuration",
        matches=("username ops password 7 «08{hex:16}»", "user mon auth sha «0x{hex:40}» priv aes-128 «0x{hex:32}»"),
        rejects=("password 8 characters long",),
    ),
    Rule(
        "redis-auth",
        "SECRET",
        r'"(?i:auth)" "',
        Around(
            r'"(?i:auth)"(?: "[^"\n]{1,64}")? "(?P<value>[^"\n]{3,200})"(?! ")',
            lambda match: not is_stand_in(match["value"]) and "(redacted)" not in match[0],
            ahead=280,
        ),
        summary="The password of an AUTH command, as Redis logs it",
        matches=('"AUTH" "app" "«heronlake»"',),
        rejects=('"AUTH" "(redacted)"',),
    ),
    Rule(
        "secret-link",
        "SECRET",
        rf"/{_GRANTS_ACCESS}[/#][A-Za-z0-9]",
        Around(
            rf"/{_GRANTS_ACCESS}[/#](?P<value>(?:\w{{1,8}}/)?[\w.=-]{{20,}}(?<!\.))",
            lambda match: looks_generated(match["value"], 20),
            ahead=200,
        ),
        summary="The token in a link that resets a password, signs in or invites",
        matches=("https://heronworks.com/reset-password/«{hex:40}»",),
        rejects=("https://heronworks.com/reset-password/how-to-choose-a-new-one",),
    ),
    Rule(
        "pgpass",
        "SECRET",
        rf"{_PGPASS_PORT}[\w*-]+:[\w*-]+:",
        Around(
            rf"{_PGPASS_PORT}[\w*-]+:[\w*-]+:(?P<value>[!-~]{{4,}})",
            _is_pgpass_line,
            back=140,
        ),
        summary="A line of .pgpass",
        matches=("db:5432:shop:app:«{alnum:12}»\n", "localhost:*:*:app:«mossyriver»"),
        rejects=("db:5432:shop:app:password", "daemon:*:19000:0:99999:7:::", "cpe:2.3:a:heron:app:*:*:*:x64:*:*:*"),
    ),
    Rule(
        "password-hash",
        "SECRET",
        r"\$(?:2[abxy]|argon2[id]+|[156y]|apr1|scrypt|pbkdf2[a-z0-9-]*)\$[\w./=,$+]{20}",
        Around(r"\$(?:2[abxy]|argon2[id]+|[156y]|apr1|scrypt|pbkdf2[a-z0-9-]*)\$[\w./=,$+]{28,}(?<![,.])"),
        summary="Password hashes: bcrypt, Argon2 and crypt",
        matches=("app:«$2b$12${alnum:53}»",),
        rejects=("echo $1$2",),
    ),
    Rule(
        "jwt",
        "SECRET",
        r"(?:^|[^A-Za-z0-9])ey[AJ][A-Za-z0-9_-]{6}",
        Around(
            rf"(?<![A-Za-z0-9]){_ISSUERS_PREFIX}?{_JWT}|(?<![\w+/-]){_ISSUERS_PREFIX}eyJ[\w+/-]{{40,}}=*",
            back=48,
            ahead=4096,
        ),
        summary="JSON Web Tokens, signed, encrypted or cut off",
        matches=("got «eyJ{alnum:17}.eyJ{alnum:40}.{alnum:43}».",),
        rejects=("keyJoinTable.eyeColour",),
    ),
]
