"""Chinese addresses, from the province down to the door."""

import re
from collections.abc import Iterator

from maskwire.detect.rule import Range

_H = r"[\u4e00-\u9fff]"
_NUMERAL = r"(?:[A-Za-z]?\d{1,5}[A-Za-z]?(?:-\d{1,4}){0,3}|[A-Za-z]|[一二三四五六七八九十零]{1,4})"
_DOOR = rf"(?: ?{_NUMERAL} ?(?:号楼|号院|号|號|弄|巷|樓之\d+|栋|幢|座|单元|层|楼|樓|室|户|房|期|区|组|排|门))"
_ESTATE = r"(?:小区|花園|大廈|出租屋|宿舍|花园|大厦|公寓|广场|中心|家园|新村|大楼|名苑|[苑园城府湾庭里])"
_ANCHOR = re.compile(
    rf"(?:路|街|大道|道|巷|胡同|弄|村|[一二三四五六\d]段)(?=[甲乙丙]?{_DOOR})"
    rf"|{_ESTATE}(?={_DOOR}{{2}}|{_DOOR}\d{{3}}| ?\d+-\d+-\d{{3}})"
)
_REST = re.compile(
    rf"[甲乙丙]?(?:{_DOOR}|第(?=\d)|\s?(?:(?![的在是和到])[\u4e00-\u9fffA-Z]){{0,9}}{_ESTATE}"
    rf"(?={_DOOR}|第| ?\d|[，。,\s]|\Z)|[东西南北](?:区|座|塔|楼)|附\d+号)*+"
    r"(?:[ -]?\d{1,4}(?:-\d{1,4}){0,2}(?![\d年月日点个件元])室?|(?<=[楼樓])[A-Z]\b)?"
)
_LEAD = re.compile(
    r"地址[是为]?|住址[是为]?|居住地|户籍地|所在地|位于|坐落于|[寄送发搬迁改][到至往去]|住在|家住|[现現][住居]"
    r"|暂住于?|戶籍地|住所地?|地点[是为]?|前往|[在到是为于往去从住至的了]"
)
_PLACE_WORD = re.compile(r"[省市区县镇乡州]")
LONGEST_LEAD = 36


def _start_of_place(text: str, anchor: int) -> int:
    window = max(anchor - LONGEST_LEAD, 0)
    run = re.match(rf"(?:{_H}|(?<=[路街号])\d+(?={_H})|[ \n](?=[省市区县區]))*", text[window : anchor + 1][::-1])
    start = anchor + 1 - (run.end() if run else 0)
    # The address begins after the last word that introduces one, unless that character is inside a place's name.
    first_place = _PLACE_WORD.search(text, start, anchor)
    leads = list(_LEAD.finditer(text, start, first_place.start() - 1 if first_place else anchor - 1))
    return leads[-1].end() if leads else start


def find_chinese_addresses(text: str) -> Iterator[Range]:
    done = 0
    for anchor in _ANCHOR.finditer(text):
        if anchor.start() < done:
            continue
        start, end = max(_start_of_place(text, anchor.start()), done), _REST.match(text, anchor.end()).end()  # type: ignore[union-attr]
        if (
            anchor.end() - start >= 3
            and end > anchor.end()
            and not text.startswith(("知道", "频道", "通道", "线路", "思路"), anchor.end() - 2)
        ):
            yield start, end
            done = end
