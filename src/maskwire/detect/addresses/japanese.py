"""Japanese addresses, from the postcode down to the room."""

from collections.abc import Iterator

from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

_KANJI, _KATAKANA = r"\u4e00-\u9fff々", "ァ-ヺー"
_COUNT = r"[0-9０-９一二三四五六七八九十]{1,5}"
_DASH = "(?:[-－ー−‐]| ?の ?)"
_POSTCODE = r"〒 ?\d{3}[-－ー−]?\d{4}|(?<![\d-])\d{3}-?\d{4}(?=[ 　]+[\u4e00-\u9fff]{2,3}[都道府県市])"
_KANA_TOWNS = (
    "さいたま|つくば|いわき|ひたちなか|むつ|みどり|うるま|あま|たつの|みよし|かほく|さぬき|えびの|ふじみ野|あきる野"
)
# Kana between two kanji may be part of a name, as in 自由が丘.
_NAME = (
    rf"(?:{_KANA_TOWNS}|[{_KANJI}{_KATAKANA}]|(?<=[{_KANJI}])[がヶケノの](?=[丘浜崎森原内門町塚台宮])|(?<=[美緑])しが"
    rf"|(?<=[上下])る|あざみ|みなとみらい|ひばり|つつじ|さくら|すみれ|もえぎ)"
)
_LOT = regex(
    rf"(?<=[{_KANJI}{_KATAKANA}い])[ 　]?(?:{_COUNT}条[東西南北通]?)?"
    rf"(?:{_COUNT}丁目[ 　]?(?:{_COUNT}(?:番地?|{_DASH}))?{_COUNT}(?:号|番地?)?|{_COUNT}番地?(?:の?{_COUNT}号?)?"
    rf"|\d{{1,4}}(?:{_DASH}\d{{1,4}}){{1,3}}|(?P<plain>\d{{2,4}}))(?:{_DASH}\d{{1,4}}号?室?)?(?![\d年月日時人件円%])"
)
_TOWN_BEFORE = regex(rf"(?:(?:{_POSTCODE})[ 　]*)?(?P<town>{_NAME}{{2,30}}(?:[ 　]{_NAME}{{1,12}}){{0,2}}?)\Z")
_IS_A_TOWN = regex(r"(?<!地)[市区町村郡](?!役所|民)|丁目|[^\d-]{2}[1-9]-[1-9]\d?-[1-9]\d?\Z")
# A plain number is a lot only after a town's full name.
_IS_A_VILLAGE = regex(r"[県市郡].*[町村字]|県.+市..|大字")
_INTRODUCES = regex(r"(?:.*(?:住所|所在地|届け先|配送先|送付先|自宅|実家|本籍地?|新居|現場)|[の])[ 　]?")
_BUILDING = (
    rf"[ 　\n]?(?:[{_KANJI}{_KATAKANA}A-Za-z・]|(?<![\d号])(?<!^)[ぁ-ん](?=[ぁ-ん]{{0,4}}[\d荘])){{1,20}}[ 　]?"
    rf"(?:[0-9A-Z]{{1,2}}(?:号?棟|階(?=\d))[ 　]?)?"
)
_ROOM_NUMBER = r"[A-Z]?-?\d{1,4}(?:号室|号|階|F|(?![\d年月日時人件円:/-]))"
_ROOM = regex(rf"(?:{_BUILDING}|[ 　](?:\d{{1,3}}号?棟)?){_ROOM_NUMBER}|{_BUILDING}(?<=荘|寮|方|棟)")
_NO_BUILDING = regex(r"電話|TEL|Tel|FAX|携帯|〒")
_TELLING_PART = regex(
    rf"〒 ?\d{{3}}[-－ー−]?\d{{4}}|(?:コーポ|メゾン|ハイツ)[{_KANJI}{_KATAKANA}]{{1,8}} ?\d{{3,4}}(?:号室)?"
)
_LONGEST_TOWN = 60


def find(text: str) -> Iterator[Range]:
    yield from (part.span() for part in _TELLING_PART.finditer(text))
    for lot in _LOT.finditer(text):
        town = _TOWN_BEFORE.search(text, max(lot.start() - _LONGEST_TOWN, 0), lot.start())
        if not town or not (_IS_A_VILLAGE if lot["plain"] else _IS_A_TOWN).search(town["town"] + lot[0]):
            continue
        lead = _INTRODUCES.match(town[0])
        room = _ROOM.match(text, lot.end())
        end = room.end() if room and not _NO_BUILDING.search(room[0]) else lot.end()
        yield town.start() + (lead.end() if lead else 0), end
