"""Private keys, whole or cut off, and the values of a Kubernetes Secret."""

import re
from collections.abc import Iterable

from maskwire.detect.judges.secret_values import is_stand_in
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range, Rule

_BASE64 = r"(?:[A-Za-z0-9+/=]|\\+/)"
# What editors, diffs, comments and string concatenation put between two lines of a key.
_MARGIN = (
    r"(?:(?<=[\n\x0b])(?:-(?!-)|[ \t]*\d{1,6}(?=[\t\x0c:|→ ])[:-]?)|[\s\"'`,#>*|→\\;]"
    r"|(?<=\s)(?:[+.-]|//)(?=\s)){0,120}+"
)
_HEADERS = regex(rf"(?:{_MARGIN}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\x0b]{{0,100}}){{0,4}}")
_LINE = regex(rf"{_MARGIN}({_BASE64}++)")
_END = regex(rf"{_MARGIN}(?:-----END|Private-MAC)")
FULL_LINE = 40
# Behind any other margin, such as grep's or a log's, a line of the key is what ends the line.
_LAST_ON_LINE = regex(
    r"[\r\n\x0b]++[^\n\x0b]{0,200}?(?<=[-:\s])([A-Za-z0-9+/]{40,}+={0,2}(?=[\r\n\x0b]|\Z)"
    r"|=?[A-Za-z0-9+/]++={0,2}(?=(?:[\r\n\x0b]++[^\n\x0b]{0,200}=\S{4})?[\r\n\x0b]++[^\n\x0b]{0,200}-----END))"
)


def _find_after_begin(text: str, at: int) -> Iterable[Range]:
    position = _HEADERS.match(text, at).end()  # type: ignore[union-attr]
    after_full_line = False
    while True:
        if line := _LAST_ON_LINE.match(text, position):
            if len(line[1]) < FULL_LINE and not after_full_line:
                return
            yield line.span(1)
            position, after_full_line = line.end(), True
            continue
        if not (line := _LINE.match(text, position)):
            return
        position = line.end()
        ends_line = text[position : position + 1] in "\r\n\x0b\"'…" or text.startswith("..", position)
        if len(line[1]) < FULL_LINE and not (
            (after_full_line and (ends_line or _END.match(text, position)))
            or (line[1].startswith(("MI", "MH", "b3Bl")) and len(line[1]) >= 12)
            or (len(line[1]) >= 16 and _END.match(text, position))
        ):
            return
        yield line.span(1)
        after_full_line = len(line[1]) >= FULL_LINE or line[1].endswith("=")


def _find_before_end(text: str, at: int) -> Iterable[Range]:
    """The tail of a key whose first line is out of sight."""
    start = max(at - 8192, 0)
    start = max(start, text.rfind("-----", start, text.rfind("-----END", 0, at)) + 5)
    lines: list[Range] = []
    for run in re.compile(rf"{_BASE64}{{{FULL_LINE},}}").finditer(text, start if start > 4 else 0, at):
        if not lines or run.start() >= lines[-1][1]:
            lines = list(_find_after_begin(text, run.start())) or [run.span()]
    return lines if lines and _END.match(text, lines[-1][1]) else ()


_DATA = regex(r"(?:\n|\x0b) {0,8}[\\\"]{0,2}(?:stringData|data)[\\\"]{0,2}:(?: \{)?(?=[\r\n\x0b])")
_ENTRY = regex(
    r"[\r\n\x0b]+( +)[\\\"]{0,2}[\w.-]+[\\\"]{0,2}: +[\\\"']{0,2}([A-Za-z0-9+/]{4,}+={0,2})(?:[\\\"']{1,2},?)?"
    r"(?=[\r\n\x0b]|\Z)|[\r\n\x0b]+( +)[^\n\x0b]*"
)


def _find_secret_data(text: str, at: int) -> Iterable[Range]:
    # kubectl prints `data` before `kind`; people write it after.
    start = max(at - 16384, 0)
    start = max(
        start, text.rfind("---", start, at), text.rfind("apiVersion", start, at), text.rfind("kind", start, at - 16)
    )
    ends = [end for mark in ("\n---", "kind") if (end := text.find(mark, at, at + 2048)) > 0]
    data = _DATA.search(text, start, min(ends, default=at + 2048))
    position = data.end() if data else len(text)
    margin = data[0].count(" ") - data[0].endswith("{") if data else 0
    while (entry := _ENTRY.match(text, position)) and len(entry[1] or entry[3]) > margin and position < at + 65536:
        position = entry.end()
        if entry[2] and not is_stand_in(entry[2]):
            yield entry.span(2)


_BEGIN, _FINISH = "-----BEGIN " + "PRIVATE KEY-----", "-----END " + "PRIVATE KEY-----"

_STATIC_KEY_LINE = regex(rf"{_MARGIN}([0-9a-f]{{32}})\b")


def _find_static_key(text: str, at: int) -> Iterable[Range]:
    while line := _STATIC_KEY_LINE.match(text, at):
        yield line.span(1)
        at = line.end()


_JWK_MEMBER = regex(r"[\"'](?:d|p|q|dp|dq|qi|k)\\*[\"']: ?\\*[\"']([\w+/=-]{16,})")
_LONGEST_JWK = 6000


def _find_private_members(text: str, at: int) -> Iterable[Range]:
    start = text.rfind("{", max(at - _LONGEST_JWK, 0), at)
    end = text.find("}", at, at + _LONGEST_JWK)
    return [
        member.span(1)
        for member in _JWK_MEMBER.finditer(text, start if start >= 0 else at, end if end > 0 else at + _LONGEST_JWK)
    ]


RULES = [
    Rule(
        "openvpn-key",
        "SECRET",
        r"BEGIN OpenVPN Static key V1-----",
        _find_static_key,
        summary="OpenVPN's static keys",
        matches=("-----BEGIN OpenVPN Static key V1-----\n«{hex:32}»\n«{hex:32}»\n-----END",),
        rejects=("-----BEGIN OpenVPN Static key V1-----\n...",),
    ),
    Rule(
        "jwk",
        "SECRET",
        r"kty\\*[\"']: ?\\*[\"'](?:RSA|EC|OKP|oct)",
        _find_private_members,
        summary="The private members of a JSON Web Key",
        matches=('{"kty": "EC", "x": "public", "d": "«{alnum:43}»"}',),
        rejects=('{"kty": "RSA", "e": "AQAB"}',),
    ),
    Rule(
        "private-key",
        "SECRET",
        r"BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?----[-\s]|Private-Lines: \d+\s",
        _find_after_begin,
        summary="PEM, OpenSSH, PGP and PuTTY private keys, line by line, also when cut off",
        matches=(
            f"{_BEGIN}\n«{{alnum:64}}»\n«{{alnum:10}}==»\n{_FINISH}",
            f"  1\t{_BEGIN}\n  2\t«{{alnum:64}}»\n  3\t«{{alnum:30}}»",
            f"a.pem:1:{_BEGIN}\na.pem-2-«{{alnum:64}}»\n10:15:02Z web-1  | «{{alnum:10}}==»\na.pem:4:{_FINISH}",
            rf'"{_BEGIN}\n" + "«{{alnum:64}}»\n"',
        ),
        rejects=(f'if text.startswith("{_BEGIN}") and ready:', "-----BEGIN PUBLIC KEY-----\n{alnum:64}\n{alnum:64}\n"),
    ),
    Rule(
        "private-key-tail",
        "SECRET",
        r"[A-Za-z0-9+/=][\s\\\"',]{1,16}(?:\d+[\s:|]+)?-----END [A-Z0-9 ]{0,24}PRIVATE KEY",
        _find_before_end,
        summary="The end of a private key whose beginning is out of sight",
        matches=(f"«{{alnum:64}}»\n«{{alnum:22}}==»\n{_FINISH}",),
        rejects=(f"ends with {_FINISH}",),
    ),
    Rule(
        "kubernetes-secret",
        "SECRET",
        r"kind[\\\"]*: [\\\"]*Secret\b",
        _find_secret_data,
        summary="Every value of a Kubernetes Secret",
        matches=(
            "kind: Secret\nmetadata:\n  name: shop\ndata:\n  user: «YWRtaW4=»\n  seed: «{alnum:12}»\ntype: Opaque",
        ),
        rejects=("kind: Secret\nmetadata:\n  name: shop\n---\nkind: ConfigMap\ndata:\n  mode: fast\n",),
    ),
]
