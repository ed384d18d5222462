"""Addresses in Cyrillic and in Korean, whose words for street and house are always written out."""

import re
from collections.abc import Iterator

from maskwire.detect.rule import Range

_RUSSIAN_NAME = r"[А-ЯЁІЇЄ0-9][\w-]*(?: [А-ЯЁІЇЄ][\w-]*)?"
_STREET_WORD = r"(?:в?ул|пр|пер|просп|наб)\. ?|(?:улиц[аеу]|проспект|переулок|пр-т|б-р) "
_NUMBERED_PART = r",? ?(?:д\.|дом|буд\.|корп\.|к\.|стр\.|кв\.|оф\.)? ?\d+[а-я]?(?:[/-]\d+)?(?!\d)"
_CYRILLIC = rf"(?:[гм]\. ?{_RUSSIAN_NAME}, )?(?<!\w)(?:{_STREET_WORD}){_RUSSIAN_NAME}(?:{_NUMBERED_PART}){{1,4}}"
_KOREAN = (
    r"(?<![가-힣])(?:[가-힣]{2,6} )?(?:[가-힣]{1,5}[시군구] ){1,2}[가-힣0-9]{1,12}[로길] ?\d+(?:번?길 \d+)?(?:-\d+)?"
    r"(?:,? (?:[가-힣]{2,10} )?\d+[동층호]){0,3}"
)
_ADDRESS = re.compile(f"{_CYRILLIC}|{_KOREAN}")
_OWN_LETTER = re.compile("[а-я가-힣]")


def find(text: str) -> Iterator[Range]:
    return (found.span() for found in (_ADDRESS.finditer(text) if _OWN_LETTER.search(text) else ()))
