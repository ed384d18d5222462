"""A value some words after its label, as people write it."""

from collections.abc import Iterator

from maskwire.detect.labels.kinds import Kind
from maskwire.detect.layouts.slots import Mention, Page, Setting, Slot
from maskwire.detect.patterns import regex

_LONGEST = 200
# A stop after a short word is more likely that of an abbreviation, such as `No.` or `geb.`.
_SENTENCE_ENDS = regex(r"[\r\n\x0b。！？]|[?;] |(?<=[^\W\d]{5})[.!] (?=[A-Z][a-z ])|\Z")
_CODE_FOLLOWS = regex(r"\??\(|[\[_]|[.][A-Za-z_]|\\*[\"'`][,)\]}]|[,)\]}] ?[\"'`\r\n]| ?=|\"?>|\" \"")


def rest_of_sentence(page: Page, mention: Mention) -> Iterator[Slot]:
    text, start = page.text, mention.end
    is_in_template = mention.lead.rfind("{{") > mention.lead.rfind("}}") and text.startswith(" |", start)
    if not is_in_template and not _CODE_FOLLOWS.match(text, start):
        ends = _SENTENCE_ENDS.search(text, start, start + _LONGEST)
        if ends and ends.start() > start:
            yield Slot(start, ends.start(), Setting.SPOKEN)


_LINES_AFTER = regex(r"[^\r\n\x0b]{0,100}(?:[\r\n\x0b]{1,4}[^\r\n\x0b]{0,80}){0,2}")
_SHAPED = (Kind.SSN, Kind.PERSONAL_NUMBER, Kind.PHONE, Kind.BANK_CARD)


def nearby(page: Page, mention: Mention) -> Iterator[Slot]:
    """The last resort, in whatever syntax: the rest of the label's line, and the next two."""
    labels = tuple(label for label in mention.labels if label.kind in _SHAPED and not label.is_weak)
    if labels and (lines := _LINES_AFTER.match(page.text, mention.end)):
        yield Slot(*lines.span(), Setting.NEARBY, labels)


_IS_SOMEONES = (
    r" (?:is|was|ist|es|est|è|é) (?:my|his|her|our|their|(?:mein|sein|ihr)e?|mi|su|mon|ma|(?:il |la )?mi[oa]"
    r"|(?:o |a )?(?:meu|minha)) [\w' -]{1,40}"
)
# `Use X as my password`.
_SERVES_AS = r" (?:as (?:my|the|our|his|her)|als|como|come|comme) [\w' -]{1,30}"
# `Is X a good password?`. The verb must lead, or `give X a new password` would do.
_ASKS = r"(?P<asks>\b(?i:is|ist|es|est-ce que|è|é) [\"'`]?)?"
_ONE_OF_A_KIND = r" (?:est |as )?(?:an?|eine?|une?|una|uma?) [\w' -]{1,30}"
_TOKEN = r"[^\s\"'`\u2e80-\uffff]"
_VALUE_FIRST = regex(
    rf"{_ASKS}(?<!{_TOKEN})(?P<value>(?:\d\d?\.? [^\W\d]+ )?(?={_TOKEN}*\d){_TOKEN}{{4,64}}+(?: \d+)*+)[\"'`]?"
    rf"(?:{_IS_SOMEONES}|(?P<remark>{_SERVES_AS}|(?(asks){_ONE_OF_A_KIND}|(?!)))"
    rf"| ?(?:是|が|まで)[\u3041-\u9fff]{{1,12}}|(?P<bracket> ?[(（][^\W\d][\w ]{{1,30}}))\Z"
)
_ITEM_OR_CALL, _CONSTANT, _VARIABLE = (
    r"[\w.$]+(?:\[.*\]|\(.*\))",
    r"\$?[A-Z\d]+(?:_[A-Z\d]+)+",
    r"\$?[a-z_.]+\d{1,3}\w*",
)
_PART_OF_A_PROGRAM = regex(f"{_ITEM_OR_CALL}|{_CONSTANT}|{_VARIABLE}")
_LINKS_TO_LABEL = regex(r"\d\S* (?:(?:is|was|ist|est?|è|é|al?s|an?|eine?|un[ea]?|uma?|com[oe]|comme) |\()|[是がま（]")
# Otherwise the label is a part of something else, as in `is my password manager`.
_LABEL_ENDS_CLAUSE = regex(
    r"(?: number| no|nummer|[号號][码碼]?|番号)?"
    r"(?: ?[.,;!?)）。，、？\n\x0b]|\Z| (?:and|if|so|but|btw|for|und|y|et|e) |[吗嗎]|です|くださ|下さ|になり)"
)


def value_first(page: Page, mention: Mention) -> Iterator[Slot]:
    """`X1234567 is my passport number`, or `X1234567 (passport)`. Only a value with a digit counts."""
    start = max(mention.end - 110, 0)
    if _LABEL_ENDS_CLAUSE.match(page.text, mention.end) and _LINKS_TO_LABEL.search(page.text, start, mention.end):
        found = _VALUE_FIRST.search(page.text, start, mention.end)
        if found and found["remark"] and _PART_OF_A_PROGRAM.fullmatch(found["value"]):
            return
        # In brackets, `password` or `token` is more often a remark on a program's setting.
        if found and not (found["bracket"] and any(label.type == "SECRET" for label in mention.labels)):
            yield Slot(*found.span("value"), Setting.QUOTED)
