"""Types that are found only when `entities` names them."""

import re
from hashlib import sha256

from maskwire.detect.rule import Around, Rule

_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_SHARED_HOMES = frozenset({"shared", "public", "default", "user", "username", "runner", "ubuntu", "node", "you", "me"})
_PROVINCES = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"


def _has_checksum(match: re.Match[str]) -> bool:
    if match[0][0] not in "13T":
        return True
    number = 0
    for character in match[0]:
        number = number * 58 + _BASE58.index(character)
    data = number.to_bytes(26, "big")[1:]
    return sha256(sha256(data[:-4]).digest()).digest()[:4] == data[-4:]


RULES = [
    Rule(
        "home-path",
        "USERNAME",
        r"(?:/home/|/Users/|\\Users[\\\x0b\x0c]+)[A-Za-z0-9]",
        Around(
            r"(?:/home/|/Users/|\\Users\\+)(?P<value>\w[\w.-]{0,38}\w)",
            lambda match: match["value"].lower() not in _SHARED_HOMES,
            back=16,
        ),
        summary="The login name in the path of a home folder",
        matches=("/home/«lbrandt»/app", r"C:\Users\«lea.brandt»\Desktop"),
        rejects=("/Users/Shared/app", "/home/$USER/app"),
    ),
    Rule(
        "mac-address",
        "DEVICE",
        r"[0-9A-Fa-f]{2}(?:[:-][0-9A-Fa-f]{2}){5}",
        Around(
            r"(?<![\w:-])(?:(?<=MAC:)|(?<![0-9A-Fa-f]:))[0-9A-Fa-f]{2}([:-])[0-9A-Fa-f]{2}(?:\1[0-9A-Fa-f]{2}){4}(?![\w-]|:\w)",
            lambda match: len(set(match[0])) > 2,
            back=20,
            ahead=4,
        ),
        summary="MAC addresses",
        matches=("on «3c:22:fb:7a:19:e4» now",),
        rejects=("ff:ff:ff:ff:ff:ff", "3c:22:fb:7a:19:e4:51:0b"),
    ),
    Rule(
        "coordinates",
        "LOCATION",
        r"\d\.\d{4,}(?:°)? ?[NS]?, ?-?\d{1,3}\.\d{4}",
        Around(
            r"(?<![\d.])(?<!\d, )(?<!\d,)-?(?:[1-8]\d|[1-9])\.\d{4,8}°? ?[NS]?, ?-?(?:1[0-7]\d|\d\d?)\.\d{4,8}"
            r"(?!\d|, ?-?\d+\.)",
            back=32,
            ahead=12,
        ),
        summary="A latitude and a longitude",
        matches=("at «51.50135, -0.14189» now",),
        rejects=("[0.25001, 0.50002]", "1.5000, 2.5000, 3.5000"),
    ),
    Rule(
        "plate-cn",
        "PLATE",
        rf"(?:{'|'.join(_PROVINCES)})[A-Z](?: |·)?[A-Z0-9]{{5}}",
        Around(rf"[{_PROVINCES}][A-Z][ ·]?[A-Z0-9]{{5,6}}(?![A-Za-z0-9])", back=10, ahead=3),
        summary="Chinese number plates. Others are found by their label",
        matches=("停的«沪A·7K29Q»是谁的",),
        rejects=("沪A12",),
    ),
    Rule(
        "crypto-wallet",
        "CRYPTO_WALLET",
        r"(?:^|[^A-Za-z0-9])(?:0x[0-9a-fA-F]{12}|(?:bc|ltc)1[a-z0-9]{8}|[13T][1-9A-HJ-NP-Za-km-z]{12})",
        Around(
            r"(?<!\w)(?:0x[0-9a-fA-F]{40}|(?:bc|ltc)1[a-z0-9]{25,60}|[13T][1-9A-HJ-NP-Za-km-z]{26,33})(?!\w)",
            _has_checksum,
            back=16,
            ahead=70,
        ),
        summary="Ethereum, Bitcoin, Litecoin and Tron addresses",
        matches=("to «0x{hex:40}».", "«bc1q{lower:38}»"),
        rejects=("0x{hex:64}", "1" + "A" * 30),
    ),
]
