"""A label and its value in separate parts: elements, fields of one object, cells, or lines."""

import re
from collections.abc import Iterator

from maskwire.detect.layouts.changes import in_both_versions
from maskwire.detect.layouts.pairs import value_at
from maskwire.detect.layouts.slots import (
    LINE_BREAK,
    QUOTE,
    REST_OF_LINE,
    SPACE,
    Mention,
    Page,
    Setting,
    Slot,
    cell,
)
from maskwire.detect.patterns import regex
from maskwire.detect.rule import MARGIN

_LONGEST_CONTENT = 2000
_ATTRIBUTES = r"(?: [\w:-]+=\\*\"[^\"<>]*\"){0,4}"
_TEXT = rf"(?P<text>[^<\s][^<\n]{{0,{_LONGEST_CONTENT}}}+)"
_UNCLOSED = r"(?P<unclosed>\w[\w -]{3,40}+)(?=\r?\n\s*<[A-Z]{4})"  # OFX closes no tags
_CONTENT = rf"<!\[CDATA\[(?P<data>[^\n]{{1,{_LONGEST_CONTENT}}}?)\]\]>|{_TEXT}(?=</)|{_UNCLOSED}"
_IN_ELEMENT = regex(rf"(?:\\*\")?{_ATTRIBUTES}>(?:\s{{0,40}}<(?i:value|string|text)>)?(?:{_CONTENT})")
_BETWEEN_TAGS = rf"(?:{LINE_BREAK}{MARGIN})?[\s\x0b]{{0,80}}"
_TAGS = rf"(?:{_BETWEEN_TAGS}</?(?!input|t[rh]\b|label|dt\b|li\b)\w[^<>]{{0,200}}>){{0,6}}"
_IN_NEXT_ELEMENT = regex(rf"[ :：*]{{0,3}}</\w+>{_TAGS}[\s\x0b:]{{0,80}}{_TEXT}(?=<)")


def element(page: Page, mention: Mention) -> Iterator[Slot]:
    """`<password>x</password>`, and `<dt>Password</dt><dd>x</dd>` or the like."""
    text = page.text
    if mention.lead.endswith("</"):
        return
    if found := _IN_ELEMENT.match(text, mention.end):
        yield Slot(*found.span(found.lastgroup or 0), Setting.QUOTED)
    elif (found := _IN_NEXT_ELEMENT.match(text, mention.end)) and not page.meanings.is_label(found["text"]):
        for start in in_both_versions(text, found.start("text")):
            slot = cell(text, start, max(text.find("<", start, start + _LONGEST_CONTENT + 2), start))
            # A link such as `<a>Password</a> settings` is followed by ordinary words.
            slot.is_loose = not re.search(r"[:：]|<(?:td|dd|string|value)\b", found[0])
            yield slot


# An audit log gives a field's value before and after a change.
_VERSION_KEY = r"(?:[Oo]ld|[Nn]ew|[Pp]revious)_?[Vv]alue|(?:from|to)String|(?:old|new|before|after|from|to)(?=\\*\")"
_PLAIN_KEY = "[Vv]alue|text|default|content|answer|input|date|val|number|n[uú]mero|nummer"
_VALUE_KEY = rf"(?<![\w/-])(?:{_PLAIN_KEY}|{_VERSION_KEY})"
_OTHER_VERSION = regex(rf"[^{{}}]{{0,120}}?(?<![\w/-])(?:{_VERSION_KEY})(?:{QUOTE})?{SPACE}[:=]{SPACE}")
_MOST_VERSIONS = 4
_VALUE_FIELD = rf"{_VALUE_KEY}(?:{QUOTE})?{SPACE}[:=]{SPACE}"
_TYPES_INTO = r"\.(?:fill|type|send_?[kK]eys|setValue|pressSequentially|val|set)\(|\)\.value ?= ?"
# The rest of the name, then other fields of the same object, tag or call.
_FIELDS_BETWEEN = r"(?:(?!\b(?:name|key|label)\\*\"?:)[^{}<>\n;]){0,160}?"
_NEXT_LINES = rf"(?:{LINE_BREAK}{MARGIN}?[ \t]*+(?!- |\\*\"?(?:name|key)\b)[^{{}}<>\n\x0b]{{0,80}}?){{0,3}}?"
_LABEL_FOR_INPUT = r"[ :*]{0,3}(?:</\w+>\s{0,40}){0,2}<input\b"
_ENDS_DESCRIPTION = rf"{QUOTE}\}}(?=,\s*{QUOTE}type)"  # `"field": {"ref": "dob"}, "type": "date", "date": …`
_VALUE_AFTER = regex(
    rf"(?:{_LABEL_FOR_INPUT}|{_ENDS_DESCRIPTION}|\" \{{|[\"']? \}}\))?"
    rf"{_FIELDS_BETWEEN}{_NEXT_LINES}(?:{_VALUE_FIELD}|{_TYPES_INTO})"
)
_SECOND_ARGUMENT = regex(rf"[^,\n]{{0,40}}{QUOTE}, ?(?={QUOTE})")
_FILLS = regex(r"(?:fill|type|fill_in|setValue|input_text)\([^()\n]*\Z")
_VALUE_BEFORE = regex(rf"{_VALUE_FIELD}(?={QUOTE}[^{{}}<>]*\Z)")
# The label is itself a value: of `name`, of an attribute, or in a selector.
_NAMES_A_FIELD = regex(
    r"(?i)(?:(?:name|key|id|type|label|field|element|selector|for|placeholder|title|autocomplete|property|variable"
    r"|textbox|text_field|question|path|ref|documento?|tipo|kind)\\*[\"']?\s?[:=]?\s?\\*[\"']?|(?:locator|by\w*|\bget|element\w*)\([^()]{0,24}[\"']"
    r"|\bloc\\*\": ?\[(?:\\*\"\w+\\*\", ?)*\\*\"|<label[^<>]*>)[\w #./\[='\"\\-]{0,40}\Z"
)
_NEAR = 240


def value_beside(page: Page, mention: Mention) -> Iterator[Slot]:
    """`{"name": "password", "value": "x"}`, `<input name="password" value="x">` and `fill("#password", "x")`."""
    text, lead = page.text, mention.lead
    if "(" in lead and _FILLS.search(lead) and (second := _SECOND_ARGUMENT.match(text, mention.end)):
        yield from value_at(text, second.end(), "")
    elif _is_a_key(text, mention) or not _NAMES_A_FIELD.search(lead[-70:]):
        return
    elif after := _VALUE_AFTER.match(text, mention.end):
        yield from _each_version(text, after.end())
    elif before := _VALUE_BEFORE.search(text, max(mention.start - _NEAR, 0), mention.start):
        yield from value_at(text, before.end(), "")


def _each_version(text: str, start: int) -> Iterator[Slot]:
    for _ in range(_MOST_VERSIONS):
        yield from _member_at(text, start)
        if not (other := _OTHER_VERSION.match(text, start)):
            return
        start = other.end()


# A line of an accessibility tree: perhaps an id, then a role that only shows text.
_TEXT_ROLES = "StaticText|LabelText|text|term|definition|generic|paragraph|cell|rowheader|heading|code|strong"
_TEXT_NODE = rf"(?:- |uid=\S+ |\[\d+\] )(?:{_TEXT_ROLES})"
_NODE_SAYS = r"(?: \[[^\]\n]{1,40}\])*(?: \\*\"|: \\*\"?)"
_IS_A_NODE = regex(rf"{_TEXT_NODE}{_NODE_SAYS}[^\"\n]{{0,40}}\Z")
_NEXT_NODE = regex(rf"[^\r\n\x0b]{{0,40}}{LINE_BREAK} *{_TEXT_NODE}{_NODE_SAYS}(?P<text>[^\"\\\r\n\x0b]{{1,160}})")


def next_node(page: Page, mention: Mention) -> Iterator[Slot]:
    """In a browser's snapshot, a label and its value are two nodes in a row."""
    found = _IS_A_NODE.search(mention.lead) and _NEXT_NODE.match(page.text, mention.end)
    if found and not page.meanings.is_label(found["text"]):
        slot = cell(page.text, *found.span("text"))
        slot.is_loose = True
        yield slot


_OPENS_OBJECT = regex(rf"(?:{QUOTE})? ?[:=]>? ?(?=(?:\[\s*)?\{{)")
# A member that holds the value itself: a type's tag, as DynamoDB and MongoDB write it, or a plain word for it.
_MAIN_KEY = r"[SN]|\$(?!ref|schema|id\b)\w+|(?i:value|number|raw|answer|\w*stringvalue)|old|new|from|to|before|after"
_LIKELY_KEY = r"content|plain_text|start|query"
_BRACKET_OR_MEMBER = regex(
    rf"(?P<opens>[{{\[])|(?P<closes>[}}\]])"
    rf"|(?<![\w$])(?:{_MAIN_KEY}|(?P<likely>{_LIKELY_KEY}))(?:{QUOTE})? ?[:=]>? ?(?![ {{\[])"
)
_LONGEST_OBJECT = 400


def main_member(page: Page, mention: Mention) -> Iterator[Slot]:
    """`"phone": {"type": "home", "number": "x"}`, however deep in the object or in a list of objects it lies."""
    text, depth = page.text, 0
    opens = _OPENS_OBJECT.match(text, mention.end)
    for found in _BRACKET_OR_MEMBER.finditer(text, opens.end(), opens.end() + _LONGEST_OBJECT) if opens else ():
        if found["opens"] or found["closes"]:
            depth += 1 if found["opens"] else -1
            if not depth:
                return
            continue
        for slot in _member_at(text, found.end(), lead=found[0]):
            slot.is_loose = bool(found["likely"]) or depth > 2
            yield slot


def _member_at(text: str, start: int, lead: str = " ") -> Iterator[Slot]:
    for each in in_both_versions(text, start):
        yield from value_at(text, each, lead, ":")


_KEY_ENDS = regex(rf"(?:{QUOTE})? ?[:=]")


def _is_a_key(text: str, mention: Mention) -> bool:
    return bool(_KEY_ENDS.match(text, mention.end)) and not mention.lead.endswith(">")


_REST_OF_LABEL = r"(?:\.?[ /-][^\W\d]{1,16}){0,3}?\.?(?: \([^()\n]{1,24}\))?\*{0,2}"
_NEXT_CELL = regex(
    rf"{_REST_OF_LABEL}(?: *[|│┃] *+|[\t\x0c]++| {{2,}}+|(?P<comma>[,;])(?! ))"
    r"(?P<cell>(?:[^|│┃\t\x0c\r\n\x0b ]| (?! )){1,200}+)"
)
_BEGINS_CELL = regex(r"(?:^|[|│┃\t\x0c]|  )[ *]*(?:[^\W\d]{1,16}[ ./'’]{1,2}){0,3}\Z")
_HAS_ITS_VALUE = regex(r" [A-Z][^\W\d]+  ")


def next_cell(page: Page, mention: Mention) -> Iterator[Slot]:
    """A table that runs down the page, with a label in one cell and its value in the next."""
    found = _NEXT_CELL.match(page.text, mention.end)
    if not found or not _BEGINS_CELL.search(mention.lead[-60:]) or page.meanings.is_label(found["cell"]):
        return
    first_word = found["cell"].partition(" ")[0]
    if _HAS_ITS_VALUE.match(page.text, mention.end) and first_word.istitle() and page.meanings.is_label(first_word):
        return  # each cell holds a label and its value
    # With a comma it may be a list of variables, and with spaces a declaration.
    slot = cell(page.text, *found.span("cell"))
    slot.is_loose = bool(found["comma"]) or "|" not in found[0]
    yield slot


_ENDS_ITS_LINE = regex(rf"{_REST_OF_LABEL}(?:{QUOTE})?(?P<colon> ?[:：=])?\*{{0,2}}[ \t]*+(?={LINE_BREAK})")
_LINE_BELOW = regex(rf"{LINE_BREAK}{{1,2}}(?:(?!\d+-\d){MARGIN})?[ \t]*+(?:[-*•] +)?({REST_OF_LINE})")
_IS_A_PAIR = regex(r"[^:：=]{1,40}(?:[:：]\s|[:：]\Z|：|=.)")


def lines_below(page: Page, mention: Mention) -> Iterator[Slot]:
    """A label that ends its line, over a value or a column of them."""
    text = page.text
    ends = _ENDS_ITS_LINE.match(text, mention.end)
    is_form_part = mention.lead.endswith('form-data; name="')
    if not ends or not (ends["colon"] or is_form_part or _BEGINS_CELL.fullmatch(mention.lead.lstrip("#\ufeff"))):
        return
    if not ends["colon"] and mention.lead.startswith("#") and ends[0].strip("* \t"):
        return  # `## Password hashing` heads a chapter
    position, follows = ends.end(), False
    while position >= page.lists_read_until and (line := _LINE_BELOW.match(text, position)):
        if (
            not line[1]
            or (is_form_part and follows)
            or _IS_A_PAIR.match(line[1])
            or (len(line[1]) < 40 and page.meanings.is_label(line[1]))
            or (not ends["colon"] and page.meanings.is_label(line[1].partition(" ")[0][:40].rstrip(".")))
        ):
            return
        is_quoted = line[1].startswith(('"', "'"))
        slot = cell(text, line.start(1), line.start(1) + len(line[1].rstrip(",; " if is_quoted else ", ")))
        slot.follows, slot.is_loose = follows, not is_form_part and not is_quoted
        yield slot
        position = page.lists_read_until = line.end()
        follows = True
