"""Email addresses, and the many other things that hold an `@`."""

import re
from collections.abc import Iterable

from maskwire.detect.patterns import regex
from maskwire.detect.rule import Around, Range, Rule

_LETTER = (
    r"A-Za-z0-9\u0300-\u036f\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0370-\u052f\u05d0-\u06ff\u0900-\u0e7f\u1e00-\u1eff"
)
_HAN = r"\u4e00-\u9fff"
# The local part is read backwards from the `@`. That of a guest in Microsoft's directory ends in `#EXT#`.
_LOCAL = regex(rf"(?:#TXE#)?[{_LETTER}_+-]++(?:(?:\.+|')[{_LETTER}_+-]++)*+|[{_HAN}]{{1,4}}")
_HAN_TLD = "中国|中國|公司|网络|网址|香港|台灣|台湾|在线|广告|みんな|한국"
_DOMAIN = regex(
    rf"(?:[{_LETTER}][{_LETTER}-]{{0,62}}+\.|[{_HAN}]{{1,12}}+\.){{1,8}}"
    rf"(?P<tld>xn--[a-z0-9-]++|[A-Za-z]{{2,24}}+(?![0-9]|_\w)|(?:com|org|net)(?=_)|[\u0400-\u04ff]{{2,8}}|{_HAN_TLD})"
)
_COMMON_TLDS = frozenset({"com", "org", "net", "edu", "gov", "info", "co", "io", "cn", "uk", "de"})
# File endings and systemd unit types that are not top-level domains, or are hardly used as one.
_NOT_TLDS = frozenset(
    """
    png data shape weight bias values jpg jpeg gif svg webp avif ico bmp tiff pdf txt json yaml yml toml xml html
    htm css scss js mjs cjs jsx ts tsx py pyc rb go java class jar kt cpp hpp dll exe gz tgz tar zip whl lock log
    conf cfg ini tmp bak csv md patch diff wasm map sock socket service timer target mount slice scope path device
    swap automount plt got localhost localdomain invalid eml vcf pem key crt pub db sql docx xlsx mp mov woff
    ttf rst mdx
    """.split()
)
_SERVICE_ACCOUNTS = frozenset({"git", "hg", "svn"})
_ESCAPE_REMAINDER = regex(r"(?<=%)[0-9A-Fa-f]{2}|(?<=\\)(?:u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2})")
_URL_USER = regex(
    r"(?:://[^\s/\"'<>:]*(?::(?!\d+[?#,])[^\s/\"<>]*)?(?<![=,;])|\b(?:ssh|scp|sftp)(?: +-\w+(?: [\w./~]+)?)* +)\Z"
)
# A mailing list puts the address of its reader inside its own.
_BOUNCES_FOR = regex(r"(?i)\b(?:[\w-]*bounces?[+-]|srs\d=)[\w.+=-]*\Z")
_REMOTE_PATH = regex(r":[\w.~-]*/")
# Algorithm names in SSH and annotations in OData have the form of an address.
_NOT_A_MAIL_DOMAIN = regex(r"openssh\.com|libssh\.org|microsoft\.graph\.|odata\.(?:id\b|(?!info\b)[A-Za-z]{4})")


def _find(text: str, at: int) -> Iterable[Range]:
    sign = text.rfind("@", 0, at)
    domain = _DOMAIN.match(text, sign + 1)
    spaced = text[sign - 1] == " "  # Qwen Code puts a space before every `@` in a prompt
    stop = sign - spaced
    local = _LOCAL.match(text[max(stop - 96, 0) : stop][::-1])
    if not domain or not local:
        return ()
    start, end = stop - local.end(), domain.end()
    tld = domain["tld"]
    if tld not in _COMMON_TLDS or spaced:
        end = _end_of_unusual_domain(text, sign, domain, spaced)
        if not end:
            return ()
    if text[start - 1 : start] == "=" and (sender := _BOUNCES_FOR.search(text, max(start - 96, 0), start)):
        start = sender.start()
    previous = text[start - 1 : start]
    if previous in "%\\" and (remainder := _ESCAPE_REMAINDER.match(text, start)):
        start = remainder.end()
    while text[start] in "+-" or (
        text[start] == "_" and text[end : end + 1] == "_"
    ):  # a diff's margin, a list's dash, or emphasis
        start += 1
    if start >= stop or text[start:stop] in _SERVICE_ACCOUNTS or _NOT_A_MAIL_DOMAIN.match(text, sign + 1):
        return ()
    if text[end : end + 1] == ":" and _REMOTE_PATH.match(text, end, end + 80):
        return ()
    before = text[max(start - 60, 0) : start]
    if ("://" in before or "ssh " in before or "scp " in before or "sftp " in before) and _URL_USER.search(before):
        return ()
    return ((start, end),)


def _end_of_unusual_domain(text: str, sign: int, domain: re.Match[str], spaced: bool) -> int:
    """Where the address ends, or 0 when this is a file name, a version, a mention or code."""
    labels = domain[0].split(".")
    while len(labels) > 2 and (labels[-1].lower() in _NOT_TLDS or labels[-2] in _COMMON_TLDS - {"co", "io"}):
        if len(labels[-1]) == 2 and labels[-1].lower() not in _NOT_TLDS:
            break  # .com.au
        labels.pop()  # the address stands inside a file name, or the next sentence touches it
    tld, end = labels[-1], sign + 1 + len(".".join(labels))
    if tld.lower() in _COMMON_TLDS:
        return end
    if tld == "local" and "." not in text[max(sign - 32, 0) : sign].rpartition(" ")[2]:
        return 0  # a shell's prompt
    if tld.lower() in _NOT_TLDS or not (tld.islower() or tld.isupper() or not tld.isascii()):
        return 0
    if all(label.lstrip("v").isdigit() for label in labels[:2]) or text[end : end + 1] in ("(", "["):
        return 0
    if labels[0] in ("self", "this", "np") or len(labels[0]) == 1 < len(tld) - 1:
        return 0
    return 0 if spaced and not (len(tld) == 2 and tld.islower() and len(labels[-2]) > 3) else end


_AT = "(?:at|arroba|arobase|chiocciola)"
_DOT = "(?:dot|punto|ponto|point|[Pp]unkt)"
_JOINS = f"(?:{_DOT}|underscore|dash|guion(?: bajo)?|tiret|trattino)"


def _is_plainly_dictated(words: str) -> bool:
    dots = len(re.findall(r" (?:dot|[Pp]unkt) ", words))
    return dots > 1 or (dots == 1 and "mail" in words)


RULES = [
    Rule(
        "email",
        "EMAIL",
        r"[A-Za-z0-9_#+\x80-\xbf-] ?@[A-Za-z0-9\x80-\xff][A-Za-z0-9\x80-\xff-]*\.",
        _find,
        summary="Addresses with any domain, international ones included",
        matches=(
            "Write to «lea.brandt+news@mail.heronworks.co.uk».",
            "请发到«li.na@qingshan.cn»谢谢",
            "«josé.peña@correo.españa.es», «d'arcy@heronworks.studio»",
            "«почта@пример.рф» или «用户@例子.中国»",
            "mailto:«lea@heronworks.com»?subject=hi",
            "inbox/«lea@heronworks.com».eml",
            "ask «lea.brandt @heronworks.com» first",
            "+«lea@heronworks.com» _«bo@heronworks.com»_",
            r"owners:\n«lea@heronworks.com»\n",
        ),
        rejects=(
            "git@github.com:heron/app.git",
            "deploy@build.heronworks.com:/srv/app",
            "ssh://deploy@build.heronworks.com/app",
            "logo@2x.png react@18.2.0 vite@5.0.0-beta.rc",
            "getty@tty1.service",
            "y = a@b.transpose() + w@self.bias",
            "@app.route and thanks @lea.brandt",
            "aes128-gcm@openssh.com",
        ),
    ),
    Rule(
        "email-dictated",
        "EMAIL",
        rf" {_DOT} (?:com|net|org|me|io|co|edu|gov|de|fr|es|it|pt)\b",
        Around(
            rf"\b\w+(?: {_JOINS} \w+){{0,3}} (?P<at>{_AT}) (?!\w+ {_DOT} \w+ {_AT} )\w+(?: {_DOT} \w+){{1,3}}",
            # Only English has `at` as an everyday word.
            lambda match: match["at"] != "at" or _is_plainly_dictated(match[0]),
            back=90,
        ),
        summary="Addresses as they are spoken",
        matches=(
            "it is «lea dot brandt at heronworks dot com», thanks",
            "mi correo es «lea punto brandt arroba heronworks punto es»",
            "c'est «lea tiret brandt arobase heronworks point fr»",
        ),
        rejects=("have a look at python dot org", "look at that point me"),
    ),
    Rule(
        "email-spelled-out",
        "EMAIL",
        r"(?i)[\[({]at[\])}] ?[a-z0-9]",
        Around(
            r"(?i)\w[\w.+-]* ?[\[({]at[\])}] ?[\w-]+(?:(?:\.| ?[\[({]dot[\])}] ?| dot )[a-z][\w-]+)+", back=72, ahead=72
        ),
        summary="Addresses written with [at] and [dot]",
        matches=("try «lea.brandt [at] heronworks [dot] com» later",),
        rejects=("items[at] = next.value", "f(at) or g"),
    ),
]
