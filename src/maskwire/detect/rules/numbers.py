"""What the rules for digit runs share: boundaries, labels and look-alikes."""

import re

from maskwire.detect.patterns import regex

# Not part of a word, a decimal, a UUID, a hash or a longer run of digit groups.
ALONE_BEFORE = r"(?<![0-9A-Za-z])(?<![0-9]\.)(?<![0-9][-_])(?<![0-9][a-f]-)(?<![0-9][a-f]{2}-)"
# A lone `.0` is how pandas and spreadsheets write a whole number.
_MORE_DIGITS = r"(?!\.0(?![\w.]))[.-][0-9]"
ALONE_AFTER = rf"(?![0-9A-Za-z]|{_MORE_DIGITS})"
# In chat a word may touch a number. A unit, a literal's suffix or the rest of a hash may not.
ALONE_OR_BEFORE_WORD = rf"(?![0-9]|{_MORE_DIGITS}|[A-Za-z]+[0-9_]|(?i:[a-f]+|[a-z]{{1,2}}|ull|bytes)(?![A-Za-z]))"
_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
_MACHINE_LABEL = regex(
    r"(?:(?:^|[^a-z])(?:id|ids|(?:ts|at|ms|ns|us|len|max|min|sum|rev|seq|pid|ino)(?=\W{0,4}[:=]))|(?-i:[a-z](?:Id|ID|At|Ms))"
    r"|size|bytes|memory|mem|heap|rss|count|total|time|stamp|offset|length|seed|nonce|hash|crc|checksum|version|build|inode|limit"
    r"|duration|volume|elapsed|order|invoice|ticket|tracking|serial|isbn|imei|sku|trace|span|job|run|block|snowflake"
    r"|订单|单号|编号|流水|快递)"
    r"(?:s|号|[ _-]?(?:no|number))?[\\\"'\]]{0,4} ?[:=#：]? {0,2}[\\\"'\[(]{0,4}\Z",
    re.IGNORECASE,
)
_BEFORE_SIZE = regex(
    r"[-dlbcps](?:[-r][-w][-xsStT]){3}[.+@]?(?: +\S+){1,3} +\Z|\A(?:/dev/\S+|tmpfs|overlay)(?: +\d+)* +\Z|\Atotal \Z"
)
_PATH_FOLLOWS = regex(r"[ \t\x0c]+(?:[./~]|total\b|[\w-]+[./][A-Za-z])|[\t\x0c]+[a-z_][\w-]*(?:[\r\n\x0b]|\Z)")
_HEX_GROUP = regex(r"(?<!\S)(?=\S*[A-Fa-f])(?=\S*[0-9])[0-9A-Fa-f]{4,5}(?!\S)")
_HEX_BYTES = regex(r"(?: [0-9a-f]{2}){3} \Z")
PHONE_GROUPS = r"\(?[0-9]{1,15}+(?:(?:[ .-]?\(|\)[ .-]?|[ ./~のー-]| [/-] )[0-9]{1,12}+){0,8}"
PHONE_EXTENSION = r"(?: ?(?:x|ext\.? ?|转|轉|分機|内線)[0-9]{1,6})?"
DATE = regex(
    r"(?:19|20)\d\d([-/.])(?:0?[1-9]|1[0-2])\1[0-3]?\d(?!\d)(?![-/.]\d)|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)\d\d(?!\d)"
)


def digits_of(text: str) -> str:
    return text.encode("ascii", "ignore").translate(None, _NOT_DIGITS).decode()


def has_machine_label(text: str, start: int) -> bool:
    """Whether the number at `start` is introduced as an id, a size, a time or the like."""
    return bool(_MACHINE_LABEL.search(text[max(start - 24, 0) : start]))


def is_file_size(text: str, start: int, end: int) -> bool:
    """Whether the number stands where `ls -l`, `find -ls`, `du`, `df` or `wc` prints a size."""
    line = text[max(start - 100, 0) : start].rpartition("\n")[2].rpartition("\x0b")[2]
    return bool(_BEFORE_SIZE.search(line) or (not line.strip() and _PATH_FOLLOWS.match(text, end)))


def in_hex_dump(text: str, start: int, end: int) -> bool:
    return len(_HEX_GROUP.findall(text, max(start - 80, 0), end + 80)) >= 2


def among_numbers(text: str, start: int, end: int) -> bool:
    """Whether a grouped number is only a part of a longer row of them, as in a dump or a path."""
    if _HEX_BYTES.search(text, max(start - 10, 0), start):
        return True
    return (text[start - 1 : start] == " " and text[max(start - 2, 0) : start - 1].isdigit()) or (
        text[end : end + 1] == " " and text[end + 1 : end + 2].isdigit()
    )
