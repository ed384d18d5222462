"""Addresses in Russian, Ukrainian, Korean and Turkish, whose words for street and house are always written out."""

from collections.abc import Iterator

from maskwire.detect.patterns import regex
from maskwire.detect.rule import Range

_RUSSIAN_NAME = r"[А-ЯЁІЇЄ0-9][\w-]*(?: [А-ЯЁІЇЄ][\w-]*)?"
_STREET_WORD = r"(?:в?ул|пр|пер|просп|наб)\. ?|(?:улиц[аеу]|проспект|переулок|пр-т|б-р) "
_NUMBERED_PART = r",? ?(?:д\.|дом|буд\.|корп\.|к\.|стр\.|кв\.|оф\.)? ?\d+[а-я]?(?:[/-]\d+)?(?!\d)"
_CYRILLIC = rf"(?:[гм]\. ?{_RUSSIAN_NAME}, )?(?<!\w)(?:{_STREET_WORD}){_RUSSIAN_NAME}(?:{_NUMBERED_PART}){{1,4}}"
_KOREAN = (
    r"(?<![가-힣])(?:[가-힣]{2,6} )?(?:[가-힣]{1,5}[시군구] ){1,2}[가-힣0-9]{1,12}[로길] ?\d+(?:번?길 \d+)?(?:-\d+)?"
    r"(?:,? (?:[가-힣]{2,10} )?\d+[동층호]){0,3}"
)
_TURKISH_NAME = r"[A-ZÇĞİÖŞÜ0-9][\w.]*(?: [A-ZÇĞİÖŞÜ]\w+)?"
_TURKISH = (
    rf"(?<!\w){_TURKISH_NAME} Mah(?:\.|allesi),?(?: {_TURKISH_NAME} (?:Sok|Sk|Cad|Cd|Bul)\w*+\.?,?){{1,2}}"
    r"(?: (?:No|D|Daire|Kat|K)[:.]? ?\d[/\w]*+,?){1,3}(?: (?:\d{5} )?\w+ ?/ ?\w+)?"
)
_ADDRESS = regex(f"{_CYRILLIC}|{_KOREAN}|{_TURKISH}")
_OWN_LETTER = regex(r"[а-я가-힣]| Mah[.a]")


def find(text: str) -> Iterator[Range]:
    return (found.span() for found in (_ADDRESS.finditer(text) if _OWN_LETTER.search(text) else ()))
