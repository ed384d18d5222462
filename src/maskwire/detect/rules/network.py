"""IP addresses and URLs."""

import re
from collections.abc import Iterable

from maskwire.detect.patterns import regex
from maskwire.detect.rule import LONG_NUMBER, Around, Range, Rule, run_start

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = regex(
    rf"(?<![A-Za-z]){_OCTET}(?:\.{_OCTET}){{3}}(?![0-9A-Za-z_]|\.[0-9](?![0-9]{{0,4}}(?: >|: ))|-[0-9]+[^0-9.]"
    r"|[+~][a-z])",
    re.ASCII,
)
_PRIVATE_V4 = regex(r"10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.|169\.254\.|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.")
# Loopback, multicast, masks, whole networks, and what manuals use.
_NOBODYS_V4 = (
    r"0\.|127\.|22[4-9]\.|2[3-5]\d\.|192\.0\.[02]\.|198\.51\.100\.|203\.0\.113\.|198\.1[89]\.|.*\.0\Z|1\.2\.3\.4\Z"
)
_NOT_PUBLIC_V4 = regex(f"{_NOBODYS_V4}|{_PRIVATE_V4.pattern}")
_VERSION_LABEL = regex(
    r"(?:version|\bver|\bv|release|build|revision|firmware|version [\d.]+ to|upgraded?(?: to)?|section|chapter|clause"
    r"|sec|§|oid|rfc ?\d+)"
    r"s?[\\\"'.,]{0,3} ?[:=(]? {0,2}[\\\"'(\[]{0,3}\Z|(?:[=~<>]=|[a-z]-|[a-z]_)\Z|(?-i:(?<![/\w.])[A-Z][A-Za-z]+/)\Z",
    re.IGNORECASE,
)
_SMALL_PARTS = regex(r"(?!8\.8\.)(?:\d\.1?\d\.|[1-3]?\d\.[12]?\d\.[12]?\d\.[1-3]?\d\Z)")
_AFTER_ADDRESS = regex(r":\d|/\d| - | port |\]?:? ?\"?(?:GET|POST)")
_PATH_DATA = regex(r"[ -]\d*\.\d+(?!\.\d+\.\d)")
_ADDRESS_LABEL = regex(
    r"(?i)(?:(?<![a-z])ip|ipv4|addr|host|server|client_|peer|dns|ping|ssh|connect|block|\bban|login|remote|src|dst"
    r"|://|@|地址|服务器).{0,16}\Z"
)


def _ipv4_at(text: str, at: int) -> re.Match[str] | None:
    start = run_start(text, at - 1, "0123456789.")
    return _IPV4.match(text, start + (text[start] == "."))


def _find_public_v4(text: str, at: int) -> Iterable[Range]:
    match = _ipv4_at(text, at)
    if not match or _NOT_PUBLIC_V4.match(address := match[0]):
        return ()
    start = match.start()
    before = text[max(start - 32, 0) : start].rpartition("\n")[2]
    if before and _VERSION_LABEL.search(before):
        return ()
    if _PATH_DATA.match(text, match.end()) and re.search(r"\.\d+[ -]\Z|[a-zA-Z]\Z", before):
        return ()  # coordinates in SVG
    # Versions and section numbers begin with small parts. Such an address needs something that says it is one.
    if _SMALL_PARTS.match(address) and not (_ADDRESS_LABEL.search(before) or _AFTER_ADDRESS.match(text, match.end())):
        return ()
    return (match.span(),)


def _find_private_v4(text: str, at: int) -> Iterable[Range]:
    match = _ipv4_at(text, at)
    if not match or not _PRIVATE_V4.match(match[0]):
        return ()
    return () if _VERSION_LABEL.search(text[max(match.start() - 24, 0) : match.start()]) else (match.span(),)


_HEX = "[0-9A-Fa-f]"
_IPV6 = rf"(?<![0-9A-Za-z])(?<![0-9]:){_HEX}{{3,4}}(?::{_HEX}{{1,4}}|:(?=:)){{1,7}}(?:(?<=:):)?(?![0-9A-Za-z])"


# Documentation, local and multicast ranges.
_NOBODYS_V6 = ("2001:db8:", "2001:0db8:", "3fff:", "fc", "fd", "fe80", "ff", "00")


def _is_ipv6(text: str) -> bool:
    return text.count("::") == 1 if text.count(":") < 7 else text.count(":") == 7 and text.count("::") <= 1


def _is_public_v6(match: re.Match[str]) -> bool:
    address = match[0].lower()
    if not _is_ipv6(address) or address.endswith("::") or address.startswith(_NOBODYS_V6):
        return False
    # Outside 2000::/3 nothing is routed, so there only the full form is taken for an address.
    return len(address) >= 32 or (address[4] == ":" and address[0] in "23")


def _is_private_v6(match: re.Match[str]) -> bool:
    return _is_ipv6(match[0]) and not match[0].endswith("::")


_DOTTED = r"(?:\.\d{1,3}){2}\.[1-9]\d{0,2}(?:[^0-9]|$)"
_BEFORE_ADDRESS = r"(?:^|[^0-9A-Za-z.]|[^0-9]\.)"

RULES = [
    Rule(
        "ipv4-in-host-name",
        "IP",
        r"[a-z0-9](?:-\d{1,3}){4}\.",
        Around(
            rf"(?<![\w.-])[a-z][a-z0-9]{{0,9}}-(?P<address>{_OCTET}(?:-{_OCTET}){{3}})(?=(?:\.[a-z][\w-]*){{2}})",
            lambda match: not _NOT_PUBLIC_V4.match(match["address"].replace("-", ".")),
            ahead=80,
        ),
        summary="Public IPv4 as providers spell it in a customer's host name",
        matches=("from «c-81-2-69-142».line.heronworks.com",),
        rejects=("ip-10-2-69-142.ec2.internal", "app-1-2-3-4.tar.gz"),
    ),
    Rule(
        "ipv4",
        "IP",
        rf"{_BEFORE_ADDRESS}(?:[1-9]|1[1-9]|[2-9]\d|1[013-9]\d|12[0-689]|2[012]\d){_DOTTED}",
        _find_public_v4,
        clue=LONG_NUMBER,
        summary="Public IPv4",
        matches=(
            "IP «81.2.69.142».443 > ",
            "from «81.2.69.142»:443.",
            "«81.2.69.142»-«81.2.69.160»",
            "host=«5.9.10.11»",
        ),
        rejects=(
            "127.0.0.1 192.168.1.4 10.1.2.3",
            "Chrome/121.0.61.85",
            "version 81.2.69.142",
            "see 4.2.1.3",
        ),
    ),
    Rule(
        "ipv6",
        "IP",
        rf"\b(?:[23]{_HEX}{{3}}:{_HEX}{{1,4}}:(?:{_HEX}{{1,4}}:{_HEX}{{1,4}})?:|{_HEX}{{3,4}}(?::{_HEX}{{1,4}}){{6}}:"
        rf"|[23]{_HEX}{{3}}:{_HEX}{{1,4}}:{_HEX}{{1,4}}::)",
        Around(_IPV6, _is_public_v6, back=40, ahead=36),
        clue=LONG_NUMBER,
        summary="Public IPv6",
        matches=("[«2a01:4f8:c0c:1a2b::1»]:443", "«2607:f8b0:4004:c07:0:0:0:64»", "«2a00:1450::8a»"),
        rejects=("2001:db8::1", "fe80::1", "12/Nov/2026:10:15:32", "aa:bb:cc:dd:ee:ff:00:11", "Face::add"),
    ),
    Rule(
        "private-ipv4",
        "PRIVATE_IP",
        rf"{_BEFORE_ADDRESS}(?:10|100|169|172|192){_DOTTED}",
        _find_private_v4,
        clue=LONG_NUMBER,
        summary="Private, shared and link-local IPv4",
        matches=("«10.1.2.3»:80 and «192.168.1.20»",),
        rejects=("127.0.0.1", "version 10.0.1.2"),
    ),
    Rule(
        "private-ipv6",
        "PRIVATE_IP",
        rf"(?i)\b(?:f[cd]{_HEX}{{2}}|fe80):",
        Around(_IPV6, _is_private_v6, back=6),
        summary="Unique local and link-local IPv6",
        matches=("«fd12:3456:789a::1»", "«fe80::1c2b:3aff:fe4d:5e6f»%eth0"),
        rejects=("::1", "fdab: 3"),
    ),
    Rule(
        "url",
        "URL",
        r"(?i)(?:https?|s?ftp|wss?)://|\bwww\.",
        Around(r"(?i)(?:\b(?:https?|s?ftp|wss?)://|\bwww\.)\w(?:[!#-&*-;=?-Z_a-z~]*[\w/=#])?", back=9),
        summary="Web, FTP and WebSocket addresses",
        matches=("see («https://wiki.heronworks.com/a?b=1»).", "«www.heronworks.com»"),
        rejects=("https://{host}/path", "file:///tmp"),
    ),
]
