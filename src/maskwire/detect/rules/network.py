"""IP addresses and URLs."""

import re
from collections.abc import Iterable
from ipaddress import IPv6Address

from maskwire.detect.rule import Around, Range, Rule, run_start

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = re.compile(
    rf"(?<![A-Za-z]){_OCTET}(?:\.{_OCTET}){{3}}(?![0-9A-Za-z_]|\.[0-9]|-[0-9]+[^0-9.]|[+~][a-z])", re.ASCII
)
_PRIVATE_V4 = re.compile(
    r"10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.|169\.254\.|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7])\."
)
# Loopback, multicast, masks, the ranges kept for documentation, and resolvers that everyone uses.
_NOBODYS_V4 = re.compile(
    r"0\.|127\.|22[4-9]\.|2[3-5]\d\.|192\.0\.[02]\.|198\.51\.100\.|203\.0\.113\.|198\.1[89]\.|.*\.0\.0\Z"
    r"|(?:8\.8\.8\.8|8\.8\.4\.4|1\.1\.1\.1|1\.0\.0\.1|9\.9\.9\.9|1\.2\.3\.4)\Z"
)
_VERSION_LABEL = re.compile(
    r"(?:version|\bver|\bv|release|build|revision|firmware|upgraded?(?: to)?|section|chapter|clause|sec|§|oid|rfc ?\d+)"
    r"s?[\\\"'.,]{0,3} ?[:=(]? {0,2}[\\\"'(\[]{0,3}\Z|(?:[=~<>]=|[a-z]-|[a-z]_)\Z|(?-i:(?<![/\w.])[A-Z][A-Za-z]+/)\Z",
    re.IGNORECASE,
)
_ADDRESS_LABEL = re.compile(
    r"(?i)(?:ip|addr|host|server|from|client|peer|dns|ping|ssh|connect|//|@|地址|服务器).{0,16}\Z"
)


def _ipv4_at(text: str, at: int) -> re.Match[str] | None:
    start = run_start(text, at - 1, "0123456789.")
    return _IPV4.match(text, start + (text[start] == "."))


def _find_public_v4(text: str, at: int) -> Iterable[Range]:
    match = _ipv4_at(text, at)
    if not match or _PRIVATE_V4.match(address := match[0]) or _NOBODYS_V4.match(address):
        return ()
    start = match.start()
    before = text[max(start - 24, 0) : start]
    if not before.endswith("\n") and _VERSION_LABEL.search(before):
        return ()
    # Versions and section numbers have small parts. An address made of them needs a word that says so.
    if len(address) <= 10 and sorted(map(int, address.split(".")))[2] < 20:
        return (match.span(),) if _ADDRESS_LABEL.search(before) else ()
    return (match.span(),)


def _find_private_v4(text: str, at: int) -> Iterable[Range]:
    match = _ipv4_at(text, at)
    if not match or not _PRIVATE_V4.match(match[0]):
        return ()
    return () if _VERSION_LABEL.search(text[max(match.start() - 24, 0) : match.start()]) else (match.span(),)


_HEX = "[0-9A-Fa-f]"
_IPV6 = rf"(?<![0-9A-Za-z])(?<![0-9]:){_HEX}{{3,4}}(?::{_HEX}{{1,4}}|:(?=:)){{1,7}}(?:(?<=:):)?(?![0-9A-Za-z])"


def _ipv6(match: re.Match[str]) -> IPv6Address | None:
    try:
        return IPv6Address(match[0])
    except ValueError:
        return None


def _is_public_v6(match: re.Match[str]) -> bool:
    address = _ipv6(match)
    if not address or not address.is_global or address.is_multicast:
        return False
    # Outside 2000::/3 nothing is routed, so only the full form is taken for an address.
    groups = [group for group in match[0].split(":") if group]
    return len(groups) == 8 or (len(groups[0]) == 4 and groups[0][0] in "23" and len(groups) > 1)


def _is_private_v6(match: re.Match[str]) -> bool:
    return bool(_ipv6(match)) and not match[0].endswith("::")


_DOTTED = r"(?:\.\d{1,3}){3}(?:[^0-9]|$)"
_BEFORE_ADDRESS = r"(?:^|[^0-9A-Za-z.]|[^0-9]\.)"

RULES = [
    Rule(
        "ipv4",
        "IP",
        rf"{_BEFORE_ADDRESS}(?:[1-9]|1[1-9]|[2-9]\d|1[013-9]\d|12[0-689]|2[012]\d){_DOTTED}",
        _find_public_v4,
        summary="Public IPv4",
        matches=("from «81.2.69.142»:443.", "«81.2.69.142»-«81.2.69.160»", "host=«5.9.10.11»"),
        rejects=(
            "127.0.0.1 192.168.1.4 10.1.2.3",
            "Chrome/121.0.61.85",
            "version 81.2.69.142",
            "see 4.2.1.3",
            "8.8.8.8",
        ),
    ),
    Rule(
        "ipv6",
        "IP",
        rf"\b(?:[23]{_HEX}{{3}}:{_HEX}{{1,4}}:(?:{_HEX}{{1,4}}:{_HEX}{{1,4}})?:|{_HEX}{{3,4}}(?::{_HEX}{{1,4}}){{6}}:"
        rf"|[23]{_HEX}{{3}}:{_HEX}{{1,4}}:{_HEX}{{1,4}}::)",
        Around(_IPV6, _is_public_v6, back=40, ahead=36),
        summary="Public IPv6",
        matches=("[«2a01:4f8:c0c:1a2b::1»]:443", "«2607:f8b0:4004:c07:0:0:0:64»", "«2a00:1450::8a»"),
        rejects=("2001:db8::1", "fe80::1", "12/Nov/2026:10:15:32", "aa:bb:cc:dd:ee:ff:00:11", "Face::add"),
    ),
    Rule(
        "private-ipv4",
        "PRIVATE_IP",
        rf"{_BEFORE_ADDRESS}(?:10|100|169|172|192){_DOTTED}",
        _find_private_v4,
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
