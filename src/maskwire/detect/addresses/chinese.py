"""Chinese addresses, from the province down to the door."""

from collections.abc import Iterator

from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

_HAN = r"[\u4e00-\u9fff]"
_SPELLED = r"[一二三四五六七八九十百零〇]"
_NUMERAL = rf"(?:[A-Za-z]?\d{{1,5}}[A-Za-z]?(?:[-之]\d{{1,4}}){{0,3}}|[A-Za-z]|{_SPELLED}{{1,6}})"
_BUILDING = r"(?:号楼|號樓|栋|棟|幢|座|单元)"
_PART = rf"(?:{_BUILDING}|号院|号|號|弄|巷|层|楼|樓|室|户|房|期|区|组|排|门)"
_DOOR = rf"(?: ?[甲乙丙东西南北中]单元| ?[东西南北唐]?{_NUMERAL} ?{_PART}(?:之[\d一二三四五]++)?)"
_ESTATE = (
    r"(?:小区|花園|大廈|出租屋|宿舍|花园|大厦|公寓|广场|中心|家园|新村|大楼|名苑|国际|人家|[苑园城府湾庭里轩邨閣樓])"
)
_WAY = r"(?:[路街道巷弄村屯条]|胡同|[一二三四五六东西南北中\d]段|小组)"
_ANCHOR = regex(
    rf"{_WAY}(?=[甲乙丙]?{_DOOR})"
    rf"|(?:{_ESTATE}|区)(?=第?{_DOOR}{{2}}|{_DOOR}\d{{3}}| ?\d+-\d+-\d{{3}}|\d{{3,4}}室)"
)
# Among neighbours, the building and the door are address enough.
_DOOR_ALONE = regex(rf"(?<![\dA-Za-z]){_NUMERAL}{_BUILDING}(?:\d+樓之\d+|{_DOOR}+\d{{3,4}}|{_DOOR}{{2,}}|\d{{3,4}})室?")
_NAMED_ESTATE = rf"\s?(?:(?![的在是和到])[\u4e00-\u9fffA-Z]){{0,9}}(?:{_ESTATE}|{_HAN}(?=\w{{1,2}}{_BUILDING}))"
_ROOM = (
    rf"[ -]?[A-Z]?\d{{1,4}}(?:-\d{{1,4}}){{0,2}}(?![\d年月日点个件元])[室房]?|(?<=[楼樓])[A-Z](?![A-Za-z])"
    rf"|{_SPELLED}{{3,4}}|[东西南北中]户"
)
_REST = regex(
    rf"[甲乙丙]?(?:{_DOOR}|第(?=[\d一二三四五])|{_NAMED_ESTATE}(?={_DOOR}|第| ?[A-Z]?\d|[，。,\s）]|\Z)"
    rf"|[东西南北][区座塔楼]|附\d+号)*+"
    rf"(?:{_ROOM})?"
)
_LEAD = regex(
    r"地址[是为係]?|住址[是为]?|居住地|户籍地|所在地|位[于於]|坐落于|[寄送发搬迁改][到至往去回]|住在|家住|[现現][住居]"
    r"|暂住于?|戶籍地|住所地?|地点[是为]?|前往|[在到是为于於往去从住至的了]"
)
_PLACE_WORD = regex(r"[省市区區县縣镇乡州]")
# Read backwards. A postcode comes first, and in Taiwan a space may follow it.
_POSTCODE = rf"(?:(?<=[台臺新桃高基]) |(?<={_HAN}))(?:\d{{3}}|\d{{5,6}})(?!\d)"
_BACKWARDS = regex(rf"(?:{_HAN}|(?<=[路街号鄰邻])\d+(?= ?{_HAN})|[ \n](?=[省市区县區縣鎮鄉里鄰]))*(?:{_POSTCODE})?")
_NO_WAY = ("知道", "频道", "通道", "线路", "思路")
_LONGEST_LEAD = 36


def _start_of_place(text: str, anchor: int) -> int:
    run = _BACKWARDS.match(text[max(anchor - _LONGEST_LEAD, 0) : anchor + 1][::-1])
    start = anchor + 1 - (run.end() if run else 0)
    # The address begins after the last word that introduces one, unless that character is inside a place's name.
    first_place = _PLACE_WORD.search(text, start, anchor)
    leads = list(_LEAD.finditer(text, start, first_place.start() - 1 if first_place else anchor - 1))
    return leads[-1].end() if leads else start


def find(text: str) -> Iterator[Range]:
    yield from (door.span() for door in _DOOR_ALONE.finditer(text))
    done = 0
    for anchor in _ANCHOR.finditer(text):
        rest = _REST.match(text, anchor.end())
        if anchor.start() < done or not rest or not rest[0] or text.startswith(_NO_WAY, anchor.end() - 2):
            continue
        start = max(_start_of_place(text, anchor.start()), done)
        if anchor.end() - start >= 3:
            yield start, (done := rest.end())
