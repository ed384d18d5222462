"""Street addresses that no label marks."""

from collections.abc import Iterator

from maskwire.detect.addresses import blocks, chinese, japanese, latin, other_scripts
from maskwire.detect.labels.triggers import triggers_for
from maskwire.detect.rule import Range, Signal

# Words that seldom occur outside an address. They make it worth looking in a long text.
_TELLING_WORDS = (
    "street, road, avenue, ave, boulevard, blvd, lane, terrace, crescent, apt, apartment, po box, p.o. box, lives at, "
    "rue, allée, chemin, impasse, calle, avenida, avda, paseo, plaza, rua, travessa, praça, viale, piazza, vicolo, "
    "straße, strasse, weg, platz, gasse, postfach, 丁目, 番地, 〒, 小区, 大道, 胡同, 号楼, 单元, 路, 街, 巷, ул., улица"
).split(", ")
_COMPOUND_STREET = ("(?i)stra\\xc3 e ", "(?i)strasse ", "(?i)straat ", "(?i)gasse ", "(?i)platz ", "(?i)allee ")
_NUMBERED_STREET = (
    r"[a-z](?:str\.|weg) \d",
    r"Via [A-Z]",
    blocks.OPENS,
    r"[a-z], [A-Z]{2} \d{5}",
    r"(?:区|市|町)[^\x00-\x7f]*\d+-\d",
)
_words = triggers_for(_TELLING_WORDS, whole_words=True)
ADDRESS_SIGNAL = Signal((*_words.on_text, *_NUMBERED_STREET), (*_words.on_words, *_COMPOUND_STREET))


def find_addresses(text: str, start: int, end: int) -> Iterator[Range]:
    stretch = text[start:end].replace("\x0b", "\n").replace("\x0c", " ")
    found = [*latin.find(stretch), *blocks.find(stretch)]
    if not stretch.isascii():
        found += [*japanese.find(stretch), *chinese.find(stretch), *other_scripts.find(stretch)]
    return ((start + first, start + last) for first, last in found)
