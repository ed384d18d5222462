"""Values whose shape says little, in any syntax, where a word for a secret stands shortly before them."""

import re
from collections.abc import Iterable, Iterator

from maskwire.detect.decoding import base64_text
from maskwire.detect.judges.secret_values import is_stand_in
from maskwire.detect.judges.wordiness import looks_generated, reads_as_words
from maskwire.detect.patterns import regex
from maskwire.detect.rule import ALL_THREE, BETWEEN_DIGITS, JUMBLE, ODD_CAPITALS, Around, Range, Rule, run_start
from maskwire.detect.rules.random_tokens import PUBLIC_PREFIX

_SURE_WORDS = (
    r"secret|api.?(?:key|token|anahtar)|(?:access|private|signing|unseal|stream|licen[sc]e|master|account|auth).?(?:key|token)"
    r"|sess(?:ion.?id|ion|id)|cookie|remember|credential|bearer|add-mask|totp|\bpsk\b|auth\"|hmac(?:\W{1,3}sha\d+)?|genkey"
    r"|jwt\.|encrypt =|accounts: \["
    r"|[?&]code=|unseal |\bauth |identified by|option key|key-string|(?:authentication-|isakmp |-server )key"
    r"|schlüssel|segredo|klucz|ключ|токен|密钥|密鑰|金鑰|秘钥|令牌|トークン|キー|토큰|인증키"
)
_SURE_WORD = regex(_SURE_WORDS)
_ANY_WORD = regex(rf"{_SURE_WORDS}|token(?!iz)|(?<![a-z])keys?(?![a-z])|passwor|\bcl[ée]\b|\bc[hl]i?ave\b|anahtar")
# Between the word and the value, these say that the value is something else.
_SOMETHING_ELSE = regex(
    r"hash|(?<!hmac-)sha-?\d|(?<!\d )md5|digest(?!-key)|checksum|integrity|fingerprint|nonce|etag"
    r"|(?<![a-z])id\b|uid|public|pub\b"
    r"|cursor|page|cache|idempot|commit|revision|version|request|trace|name|ssh-|encrypted|cipher|expected|boundary"
)
# Logs have one on every line, so this is asked first.
_CALLED_AN_ID = regex(r"(?:[Rr]equest|[Tt]race|commit|uid|hash)(?:[ _-]?[Ii][Dd])?[\"']?[ :=]{1,2}[\"']?\Z")
_OPEN_TO_ALL = regex(r"(?:public|pub|cache|idempotency|page|primary|foreign|sort|host|site).?\w{0,8}\Z")
# A comment after the value, or the rest of a call.
_REMARK = regex(r"[\"',;) ]{1,6}(?:#|//|--|for|as |is )[^\n\x0b]{0,60}")
_IN_A_PATH = regex(r"(?:^|[\s\"'=(])(?!s/)\S*/\Z")
_PRIVATE_PATH = regex(r"(?:hooks?/|rtmps?://|secrets?/|tokens?/)\S{0,60}\Z|//[^/\s]+/v\d/\Z")
_ENCODED_DATA = regex(r"[a-z0-9+/]{28,}")
_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+_-"
_SHORTEST = 14
_TOKEN = regex(rf"[\w+-]{{{_SHORTEST},200}}+={{0,2}}(?![\w(/]|\\\w|\.\w|=)", re.ASCII)
_WALLET_KEY = regex(r"0x[0-9a-fA-F]{64}")
_MIXED = regex(r"(?=.*[a-z])(?=.*[A-Z])")
_RUNS = regex(r"[a-z]+|[A-Z]+|[0-9]+")
_REACH, _LINES, _ON_ITS_LINE = 240, 3, 80
_SHORTEST_PLAIN, _SHORTEST_ON_ANOTHER_LINE = 20, 24


def _is_called_a_secret(text: str, token: re.Match[str]) -> bool:
    """A hex string or a UUID is mostly an id, so it needs a sure word on its own line."""
    start, value = token.start(), token[0]
    lead = text[max(start - _REACH, 0) : start].lower().replace("\x0b", "\n")
    if _IN_A_PATH.search(lead[-_ON_ITS_LINE:]):
        return bool(_PRIVATE_PATH.search(lead))
    lines = _ENCODED_DATA.sub("", lead).split("\n")  # chance spells short words in it
    is_mixed = bool(_MIXED.match(value))
    reaches_up = is_mixed and len(value) >= _SHORTEST_ON_ANOTHER_LINE
    before = " ".join(lines[-_LINES:]) if reaches_up else lines[-1][-_ON_ITS_LINE:]
    pattern = _ANY_WORD if is_mixed else _SURE_WORD
    if words := list(pattern.finditer(before)):
        word = words[-1]
        return not _SOMETHING_ELSE.search(before[word.end() :][-48:]) and not _OPEN_TO_ALL.search(before, 0, word.end())
    remark = _REMARK.match(text, token.end())
    said = remark[0].lower() if remark else ""
    return bool(pattern.search(said)) and not _SOMETHING_ELSE.search(lines[-1][-24:] + said)


def _token_near_word(text: str, at: int) -> Iterable[Range]:
    start = run_start(text, at - 1, _CHARACTERS, furthest=at - 204)
    is_passed_over = at - start < _SHORTEST or _CALLED_AN_ID.search(text[max(start - 16, 0) : start])
    token = None if is_passed_over else _TOKEN.match(text, start)
    if not token or text[start - 1 : start] in (".", "\\", "$", "%"):
        return ()
    value = token[0]
    if _MIXED.match(value):
        body = max(re.split(r"[_-]", value), key=len)
        is_random = len(body) >= 12 and len(_RUNS.findall(body)) >= 0.4 * len(body) and not reads_as_words(body, 0.9)
    else:
        is_random = len(value) >= _SHORTEST_PLAIN and looks_generated(value, _SHORTEST_PLAIN)
    if not is_random or not _is_called_a_secret(text, token):
        return ()
    is_other = (
        (PUBLIC_PREFIX.match(value) and not _WALLET_KEY.fullmatch(value)) or is_stand_in(value) or base64_text(value)
    )
    return () if is_other else (token.span(),)


_BYTE = r"(?:0x[0-9A-Fa-f]{1,2}|[12]?[0-9]{1,2})"
_KEY_BYTES = (
    rf"(?i:(?<!pub)(?<!public)(?<!public_)key|secret|psk)\w{{0,12}}(?:\[\w*\])?"
    rf"(?: PROGMEM)? ?[:=] ?[^\n{{\[]{{0,16}}(?:\[\]\w*)?[{{\[]\s*"
    rf"(?P<value>(?:{_BYTE},\s*){{7,63}}{_BYTE})"
)
_PRIVATE_NUMBERS = regex(r"\s+((?:[0-9a-f]{2}:){3,}[0-9a-f]{2}):?(?=\s|\Z)")


def _are_random_bytes(listed: str) -> bool:
    values = [int(byte, 16 if "x" in byte else 10) for byte in re.findall(_BYTE, listed)]
    return len(set(values)) > 0.8 * len(values) and max(values) < 256 and max(values) > 127 and values != sorted(values)


def _bytes_below(text: str, at: int) -> Iterator[Range]:
    while line := _PRIVATE_NUMBERS.match(text, at):
        yield line.span(1)
        at = line.end()


_SPARE_CODES = (
    r"(?i:(?:backup|recovery|scratch|emergency|one-time|single-use)[ _-]?codes|wiederherstellungscodes"
    r"|codes de (?:secours|r)|digos de (?:re|backup))|备用码|恢复码|備用碼|リカバリーコード|バックアップコード"
)
_REST_OF_HEADING = regex(r"[^\n:：\[]{0,100}[:：\[]?[^\n\d]{0,80}?(?=\n|[\w-]{0,4}\d)")
_CODE = r"\d{4,5} \d{4,5}|(?=[a-zA-Z-]{0,10}\d)[0-9a-zA-Z]{4,6}(?:-?[0-9a-zA-Z]{4,6}){1,3}|[a-zA-Z]{4,5}-[a-zA-Z]{4,5}"
_NEXT_CODE = regex(rf"[\s,;\"'`*•|\[-]*+(?:\d\d?[.)] +)?({_CODE})(?![\w-])")


def _spare_codes(text: str, at: int) -> Iterable[Range]:
    heading, codes = _REST_OF_HEADING.match(text, at), list[Range]()
    position = heading.end() if heading else at
    while code := _NEXT_CODE.match(text, position):
        codes.append(code.span(1))
        position = code.end()
    return codes if len(codes) > 1 else ()


RULES = [
    Rule(
        "token-near-word",
        "SECRET",
        rf"(?:{ALL_THREE}|{ODD_CAPITALS}|{BETWEEN_DIGITS})[A-Za-z0-9+_-]{{6,}}(?:[^A-Za-z0-9+_-]|$)",
        _token_near_word,
        clue=JUMBLE,
        summary="A generated token shortly after a word such as secret, key or session",
        matches=(
            'textbox "Signing key" [readonly]: «q7Zx2{alnum:19}»',
            "Key 1\n------\nFULL   «q7Zx2{alnum:30}»",
            "GET /a.do;jsessionid=«7a1b2{hex:27}»?p=2",
        ),
        rejects=("session started, commit 7a1b2{hex:35}", "public key: q7Zx2{alnum:19}", "key id q7Zx2{alnum:12}"),
    ),
    Rule(
        "key-bytes",
        "SECRET",
        rf"(?i:key|secret|psk)[^\n]*[{{\[]\s*{_BYTE},",
        Around(_KEY_BYTES, lambda match: _are_random_bytes(match["value"]), back=80, ahead=600),
        summary="A key as an array of bytes",
        matches=(
            "uint8_t appKey[16] = { «" + ", ".join(f"0x{77 * byte % 256:02x}" for byte in range(15)) + ", 0x01» };",
        ),
        rejects=("uint8_t key[16] = { " + "0x00, " * 15 + "0x00 };",),
    ),
    Rule(
        "private-numbers",
        "SECRET",
        r"\b(?:priv|privateExponent|prime[12]|exponent[12]|coefficient):",
        _bytes_below,
        summary="The private parts of a key as OpenSSL prints them",
        matches=("priv:\n    «5c:e1:09:7b:{hex:2}:3d»:\n    «b9:04:6f:{hex:2}»\npub:",),
        rejects=("priv: 15",),
    ),
    Rule(
        "spare-codes",
        "SECRET",
        _SPARE_CODES,
        _spare_codes,
        summary="A list of backup or recovery codes",
        matches=("Your backup codes. Keep them safe.\n«{digit:4} {digit:4}»   «{digit:4} {digit:4}»\n",),
        rejects=("Recovery codes are shown only once.\nPrint them.",),
    ),
]
