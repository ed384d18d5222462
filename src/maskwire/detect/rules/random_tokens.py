"""Unlabelled tokens that look generated, where they can be told from hashes, ids and encoded data."""

import re
from collections.abc import Iterable

from maskwire.detect.decoding import BASE64, base64_text
from maskwire.detect.judges.secret_values import is_stand_in
from maskwire.detect.judges.wordiness import reads_as_words
from maskwire.detect.patterns import regex
from maskwire.detect.rule import ALL_THREE, JUMBLE, Range, Rule, run_start

SHORTEST, LONGEST = 30, 160
_TOKEN = regex(rf"[\w+/-]{{{SHORTEST},{LONGEST}}}+(?![\w+/=(\\-]|\.\w)", re.ASCII)
# Ids that APIs hand out, and digests, name their kind in a prefix.
PUBLIC_PREFIX = regex(
    r"(?i)(?:sha\d*|md5|blake\w*|call|toolu|srvtoolu|msg|msgbatch|resp|req|rs|fc|ctc|chatcmpl|cmpl|gen|file|batch|run|thread|asst"
    r"|step|conv|vs|ws|org|proj|user|usr|ses|prt|evt|cus|sub|acct|price|prod|pi|ch|in|txn|pk|pub|id|trace|span)[_-]"
    r"|-*WebKitFormBoundary|0x[0-9a-f]+\Z"
    r"|(?-i:_Z|Qm\w{44}\Z|AAAA|MI[IG]|[13][1-9A-HJ-NP-Za-km-z]{32,33}\Z|[A-Z]{1,4}_[a-z]{2})"
)
_PUBLIC_CONTEXT = regex(
    r"hash|sha-?\d|md5|digest|checksum|integrity|fingerprint|nonce|etag|\bid\b|[_-]id\b|uid|public|pub\b"
    r"|cursor|page|base64|b64|signature|ssh-|h1:|address|cert|alphabet|chars|commit|revision|verification|boundary|mappings"
    r"|encrypted|cipher|expected|\bdata\b|image|version"
)
_NAMED_PART = regex(r"abcdefgh|[A-Z]{3,}_[A-Z]{3,}_|(?:[A-Z][a-z]{3,}[A-Z0-9]*){3}|(?:[A-Z][a-z]{4,}){2}")
_ID_NAME = regex(r"[a-z]I[dD]")
_DIGESTS_NEARBY = regex(r"sha\d+[=:-]\w{8}")
_ENCODED_DATA = regex(r"[A-Za-z0-9+/]{28}")
_CHANGES = regex(r"[a-z]+|[A-Z]+|[0-9]+")


def _find(text: str, at: int) -> Iterable[Range]:
    start = run_start(text, at - 1, BASE64, furthest=at - LONGEST - 2)
    token = _TOKEN.match(text, start)
    if not token or (start and text[start - 1] not in " \t\n\x0b\x0c\"'`=(<" and text[start - 1].isascii()):
        return ()
    value, end = token[0], token.end()
    if value[0] == "/" or PUBLIC_PREFIX.match(value):
        return ()
    if ("/" in value or "+" in value) and (len(value) != 40 or "-" in value or "_" in value):
        return ()  # of unlabelled base64, only the length of a cloud secret key is told from data
    lead = text[max(start - 64, 0) : start].rpartition("\n")[2]
    if _PUBLIC_CONTEXT.search(lead.lower()) or _ID_NAME.search(lead) or "://" in lead.rpartition(" ")[2]:
        return ()
    body = max(re.split(r"[_/-]", value), key=len)
    if (
        len(set(body)) < 13
        or len(_CHANGES.findall(body)) < 0.42 * len(body)
        or reads_as_words(body)
        or _NAMED_PART.search(value)
    ):
        return ()
    if is_stand_in(value) or base64_text(value) or _DIGESTS_NEARBY.search(text, max(start - 100, 0), end + 160):
        return ()
    # One line among many like it is a wrapped blob or a list of ids.
    if _ENCODED_DATA.search(text, max(start - 44, 0), start) or _ENCODED_DATA.search(text, end, end + 44):
        return ()
    return (token.span(),)


RULES = [
    Rule(
        "random-token",
        "SECRET",
        rf"(?:{ALL_THREE})[A-Za-z0-9+/_-]{{8,}}(?:[^A-Za-z0-9+/_=-]|$)",
        _find,
        clue=JUMBLE,
        summary=f"Unlabelled tokens of {SHORTEST} to {LONGEST} mixed-case letters and digits",
        matches=("try «q7Z{alnum:37}» instead", "«acme_live_q7Z{alnum:29}»"),
        rejects=(
            '"integrity": "sha1-q7Z{alnum:29}"',
            "toolu_q7Z{alnum:29}",
            "https://docs.heronworks.com/d/q7Z{alnum:37}/edit",
            "Convert2DArrayToUtf8StringWithBase64Url",
            "gpuPixelFormatY10V10U10_444SemiPlanar",
            "q7Z{alnum:61}\nq7Z{alnum:61}\n",
        ),
    )
]
