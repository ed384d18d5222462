"""A label and its value side by side, in configuration, code and command lines."""

import re
from collections.abc import Iterator
from functools import partial

from maskwire.detect.labels.kinds import SECRET_KINDS, Kind, Label
from maskwire.detect.layouts.changes import after_arrow
from maskwire.detect.layouts.literals import JUDGED, read_literal, whole_literal
from maskwire.detect.layouts.slots import (
    LINE_BREAK,
    QUOTE,
    REST_OF_LINE,
    SPACE,
    Joint,
    Mention,
    Page,
    Setting,
    Slot,
    cell,
)
from maskwire.detect.patterns import regex
from maskwire.detect.rule import MARGIN

# Calls that only convert or hash their argument.
_CONVERTER = (
    r"String(?:::from)?|str|\[\]byte|Secret\w*(?:::new)?|Some|Optional|Buffer\.from|aws\.String|(?:new )?Date|ISODate"
)
HASHER = r"(?i:md5|sha\d*|crypt|password|\w*hash\w*)"
_ONE_STRING = rf"(?={QUOTE}(?![^\n]{{0,240}}[\"'],(?!\s{{1,40}}\)))|{QUOTE}[^\"'\n]{{1,240}}{QUOTE}\))"
_YAML_TAG = r"!!(?:str|int) +"
# What a debug dump says of a value before it shows it, in PHP, Go, Java and NumPy.
_DUMPED_TYPE = r"(?:\r?\n *)?(?:string\(\d+\) |int\((?=\d))|\(string\) \(len=\d+\) |Optional\[(?=\d)|np\.int64\("
_IN_A_DEBUGGER = r"\{\w+@\d+\} (?=\S)"
_CALLED = rf"(?:new |Some\()?(?:{_CONVERTER}|{HASHER}|)\(\s{{0,40}}{_ONE_STRING}"
_WRAPPER = regex(f"{_CALLED}|{_YAML_TAG}|{_DUMPED_TYPE}|{_IN_A_DEBUGGER}")

# A browser snapshot puts attributes such as `[ref=e12]` after a field's name.
_ATTRIBUTES = r"(?: \[[^\]\n]{1,40}\]){0,6}"
_PHP_VISIBILITY = r"(?::\"?[\w\\]{1,60}\"?)?:(?:private|protected)(?=\])"
_LABEL_CLOSES = rf"\.?(?:{QUOTE}{_ATTRIBUTES}| \d)?(?:{_PHP_VISIBILITY})?(?:\]|\*\*|\*|__)?"
_PHP_SERIALISED = r";s:\d+:"
_OPERATOR = rf"{_PHP_SERIALISED}|=>|<-|[:?!=]?==?|:(?!:)|[：＝】]|\.{{3,}}:?"
_ASSIGNS = regex(rf"{_LABEL_CLOSES}(?P<operator>{SPACE}(?:{_OPERATOR})(?:\*\*(?= ))?{SPACE})")
_TYPE = r"\??: ?[&\w\[\]<>.|' ]{1,24}?| (?:string|As String)|\[\d*\](?: [A-Z_]+)?"
_ASSIGNS_TYPED = regex(rf"(?:{_TYPE}){SPACE}={SPACE}|(?:{QUOTE}[\])])? (?:\|\||\?\?|or) ")
_OPENS_STRING = regex(rf"[bru]?{QUOTE}")
# The rest of a longer label, as in `Name of child (in full):`.
_MORE_WORDS = regex(r"(?:\.?[ /'’-]{1,3}[\w°º]{1,20}){0,5}\.?(?: ?[(（][^()（）\n]{1,30}[)）])?")

_NEXT_LINE = rf"{LINE_BREAK}{MARGIN}?"
_BLOCK_SCALAR = regex(rf"[|>][+-]?(?={LINE_BREAK})")
_INDENTED_LINE = regex(rf"{_NEXT_LINE}(?P<indent>[ \t]++)(?P<line>{REST_OF_LINE})")
_OPENS_LONG_STRING = regex(rf"(\"\"\"|''')(?={LINE_BREAK})")
_LINE = regex(rf"{_NEXT_LINE}({REST_OF_LINE})")
_ITEM_FOLLOWS = regex(rf"(?:\[|{QUOTE},)\s{{0,40}}(?={QUOTE})")
_NUMBER_FOLLOWS = regex(r"[\[,]\s{0,40}(\d{4,20})(?=\s{0,40}[,\]])")
_BARE_LIST = regex(r"\[(?!\d{4}, ?\d)([^\[\]{}()\"'\n]{1,400})\]")
_BARE_ITEM = regex(r"[^,]+")
_FIELD_ENDS = regex(r"[\r\n\x0b\t]|\x0c| {2,}| [|#] |[;；]|</|<br|\\*\"|\Z")
_LONGEST_FIELD = 160


def value_at(text: str, start: int, lead: str, operator: str = "=", joint: Joint = Joint.OPERATOR) -> Iterator[Slot]:
    """The literal at `start`, or each item of the list that begins there."""
    if _ITEM_FOLLOWS.match(text, start):
        yield from _items(text, start)
        return
    if _NUMBER_FOLLOWS.match(text, start):
        yield from _numbers(text, start)
        return
    yield (old := _literal_at(text, start, lead, operator, joint))
    if new := after_arrow(text, old.start, old.end):
        yield _literal_at(text, new, lead, operator, joint)


def _literal_at(text: str, start: int, lead: str, operator: str, joint: Joint) -> Slot:
    literal = read_literal(text, start, lead, start + JUDGED)
    whole = partial(whole_literal, text, start, lead, literal)
    if literal.quoted:
        return Slot(literal.start, literal.end, Setting.QUOTED, whole=whole)
    ends = _FIELD_ENDS.search(text, start, start + _LONGEST_FIELD)
    limit = ends.start() if ends else start
    return Slot(literal.start, literal.end, Setting.BARE, None, joint, operator, limit, whole=whole)


def _items(text: str, position: int) -> Iterator[Slot]:
    follows = False
    while item := _ITEM_FOLLOWS.match(text, position):
        start, position, _ = read_literal(text, item.end(), "", item.end() + 8 * JUDGED)
        yield Slot(start, position, Setting.QUOTED, follows=follows)
        follows = True


def _numbers(text: str, position: int) -> Iterator[Slot]:
    follows = False
    while item := _NUMBER_FOLLOWS.match(text, position):
        yield cell(text, *item.span(1), follows=follows)
        position, follows = item.end(), True


def assignment(page: Page, mention: Mention) -> Iterator[Slot]:
    text = page.text
    typed = _ASSIGNS_TYPED.match(text, mention.end)
    if typed and _OPENS_STRING.match(text, start := _past_wrapper(text, typed.end())):
        yield from value_at(text, start, mention.lead)
    elif assigns := _ASSIGNS.match(text, mention.end):
        if not _is_no_assignment(text, mention, assigns):
            yield from _assigned(page, mention, assigns)
    elif (more := _MORE_WORDS.match(text, mention.end)) and (assigns := _ASSIGNS.match(text, more.end())):
        # After more words a password is read as in a sentence, since `Password for admin: wrong` holds none.
        kinds = {label.kind for label in mention.labels}.difference(SECRET_KINDS)
        labels = page.meanings.of(text[mention.start : more.end()], mention.lead[-24:]) if kinds else ()
        for slot in _assigned(page, mention, assigns):
            slot.labels = tuple(label for label in labels if label.kind in kinds)
            yield slot


def _past_wrapper(text: str, start: int) -> int:
    wrapper = _WRAPPER.match(text, start)
    return wrapper.end() if wrapper else start


def _is_no_assignment(text: str, mention: Mention, assigns: re.Match[str]) -> bool:
    """The colon of `a ? "password" : b`, or the end of a string such as `"password=" + value`."""
    quote = text[assigns.end() : assigns.end() + 1]
    closes_string = quote in "\"'" and assigns[0][0] not in "\"'\\" and mention.lead.count(quote or "\n") % 2 == 1
    compares_name = assigns["operator"].strip() in ("==", "!=") and all(label.is_weak for label in mention.labels)
    return closes_string or compares_name or mention.lead.endswith(('? "', "? '"))


def _assigned(page: Page, mention: Mention, assigns: re.Match[str]) -> Iterator[Slot]:
    text, start = page.text, _past_wrapper(page.text, assigns.end())
    if mention.lead.endswith("${") and ":" in assigns["operator"]:  # a default, as in ${PASSWORD:-x}
        start += text.startswith("-", start)
        value = text[start : start + JUDGED].partition("}")[0]
        if not value.startswith(("?", "+")):
            yield Slot(start, start + len(value), Setting.QUOTED)
    elif block := _BLOCK_SCALAR.match(text, start):
        yield from _indented_lines(page, block.end(), len(mention.lead) - len(mention.lead.lstrip("+ ")))
    elif opening := _OPENS_LONG_STRING.match(text, start):
        yield from _lines_until(page, opening.end(), opening[1])
    elif (items := _BARE_LIST.match(text, start)) and all(map(_has_unquoted_items, mention.labels)):
        yield from (cell(text, *item.span()) for item in _BARE_ITEM.finditer(text, *items.span(1)))
    elif text[start : start + 1] not in "\r\n\x0b":
        yield from value_at(text, start, mention.lead, assigns["operator"])


def _has_unquoted_items(label: Label) -> bool:
    """After `password` or `name`, a list in brackets is more often one of rules or of types."""
    return label.kind in (Kind.NAME, Kind.BIRTH_DATE) and not label.is_weak


def _indented_lines(page: Page, position: int, label_indent: int) -> Iterator[Slot]:
    text, follows, indent = page.text, False, 0
    while (line := _INDENTED_LINE.match(text, position)) and len(line["indent"]) >= indent:
        if position < page.lists_read_until or (not follows and len(line["indent"]) < label_indent):
            return
        yield cell(text, *line.span("line"), follows=follows)
        position = page.lists_read_until = line.end()
        follows, indent = True, indent or len(line["indent"])


def _lines_until(page: Page, position: int, closer: str) -> Iterator[Slot]:
    follows = False
    while position >= page.lists_read_until and (line := _LINE.match(page.text, position)):
        content, closed, _ = line[1].partition(closer)
        if content.strip():
            yield cell(page.text, line.start(1), line.start(1) + len(content), follows=follows)
        if closed:
            return
        position = page.lists_read_until = line.end()
        follows = True


_CALLS = regex(rf"(?:(?P<argument>{QUOTE}, ?\s{{0,40}})|(?P<opens>\()| +)(?=b?{QUOTE})")
_SETTER = regex(r"(?i)(?!.*(?:get|prompt|ask|read))(?:.*(?:set|with)\w+|.*\.\w+)")
_FIRST_ARGUMENT = regex(r"\(\s*b?\\*[\"'](?:#|x-)?\Z|[\"']--\Z")
# In `["FILE=/run/db_pw", "DEBUG=1"]` the word ends a value, and labels nothing.
_ENDS_A_VALUE = regex(r"(?:\w=|[\w\"']/)[\w./-]*\Z")
_COMMAND_LEAD = regex(r"(?:(?:^|[\s\"'{])(?:--?|:)|\b(?:ENV|ARG|setx?|setenv|config set|login \S+) +)\Z")
_SQL_LEAD = regex(r"(?i)\b(?:with|encrypted) \Z")


def call(page: Page, mention: Mention) -> Iterator[Slot]:
    """A string after a label and no operator. It is surely the value in a setter, a pair or a directive."""
    calls, lead = _CALLS.match(page.text, mention.end), mention.lead
    if not calls:
        return
    sets: object
    if calls["opens"]:
        sets = _SETTER.fullmatch(mention.name)
    elif calls["argument"]:
        if _ENDS_A_VALUE.search(lead):
            return
        sets = _FIRST_ARGUMENT.search(lead)
    else:
        sets = mention.name.isupper() or not lead.strip() or _COMMAND_LEAD.search(lead) or _SQL_LEAD.search(lead)
    for slot in value_at(page.text, calls.end(), lead):
        slot.is_loose = not sets
        yield slot


_SPACES = regex(rf"[ \t]++(?!b?{QUOTE}|[:=]|\Z)")
_NEXT_IN_LIST = regex(rf"{QUOTE}?{_NEXT_LINE}[ \t]*+- +(?!-)|{QUOTE}?, +(?=\w)")


def directive(page: Page, mention: Mention) -> Iterator[Slot]:
    """`requirepass x`, `--password x`, and the same as two items of a list of arguments."""
    text, lead = page.text, mention.lead
    if lead.endswith("--") and (item := _NEXT_IN_LIST.match(text, mention.end)):
        yield from value_at(text, item.end(), lead, "=", Joint.SPACE)
    elif (spaces := _SPACES.match(text, mention.end)) and (not lead.strip() or _COMMAND_LEAD.search(lead)):
        yield from value_at(text, spaces.end(), lead, "=" if lead.strip() else ":", Joint.SPACE)
