"""Judges for the types that are found only on request, and for the user's own labels."""

import re

from maskwire.detect.judges.secret_values import is_expression, is_stand_in
from maskwire.detect.judges.verdicts import NO_VALUE, Case, Verdict
from maskwire.detect.labels.vocabulary import word_set, words_of
from maskwire.detect.layouts.slots import Setting
from maskwire.detect.patterns import regex

_TOKEN = regex(r"[^\s,;\"'`()<>\u2e80-\uffff]*[^\s.,;:!?\"'`()<>\u2e80-\uffff]")
_USERNAME = regex(r"(?<![\w@.-])@?[A-Za-z0-9][\w.-]{1,38}[A-Za-z0-9](?![\w@(])", re.ASCII)
_PLATE = regex(
    r"(?<![A-Za-z0-9])(?:[\u4e00-\u9fff]{1,3} ?\d{3} ?[\u3041-\u3096] ?[\d・-]{1,5}"
    r"|[\u4e00-\u9fff]?(?=[A-ZÄÖÜ ·-]{0,8}\d)[A-ZÄÖÜ0-9]{1,17}(?:[ ·-][A-Z0-9]{1,5}){0,3})(?![A-Za-z0-9])"
)
_DEVICE = regex(r"(?<!\w)[0-9A-Fa-f][0-9A-Fa-f:. -]{10,44}[0-9A-Fa-f](?!\w)")
_DEGREES = regex(r"-?\d{1,3}\.\d{3,}(?:°? ?[NSEW]?,? ?-?\d{1,3}\.\d{3,})?")
_MOST_WORDS_BETWEEN = 3


def _shaped(case: Case, shape: re.Pattern[str], shortest: int) -> Verdict:
    slot = case.slot
    found = shape.search(case.text, slot.start, max(slot.end, slot.limit))
    if not found or len(words_of(case.text[slot.start : found.start()])) > _MOST_WORDS_BETWEEN:
        return NO_VALUE
    return [found.span()] if len(found[0]) >= shortest else "it is too short"


def plate(case: Case) -> Verdict:
    return _shaped(case, _PLATE, 5)


def device(case: Case) -> Verdict:
    return _shaped(case, _DEVICE, 12)


def location(case: Case) -> Verdict:
    return _shaped(case, _DEGREES, 5)


def _stated(case: Case, shape: re.Pattern[str]) -> Verdict:
    """In a sentence: what follows a word such as `is`, or else a word with a digit right after the label."""
    text, slot = case.text, case.slot
    is_linked = slot.setting is not Setting.SPOKEN
    position = slot.start
    for _ in range(_MOST_WORDS_BETWEEN + 1):
        found = shape.search(text, position, slot.end)
        if not found or re.search("[(){}]", text[slot.start : found.start()]):
            break
        word = found[0].lower()
        is_linked |= any(word in word_set("words", "linking") for word in words_of(text[slot.start : found.start()]))
        is_ordinary = word in word_set("words", "common") or word in word_set("words", "linking")
        if not is_ordinary and (is_linked or any(map(str.isdigit, word))):
            return "it is a refusal to answer" if word in word_set("words", "refusals") else [found.span()]
        position = found.end()
    return NO_VALUE


def _why_no_data(case: Case) -> str:
    if not case.value or is_stand_in(case.value):
        return "it is a template or a stand-in"
    is_code = case.slot.setting is Setting.BARE and (is_expression(case.value) or case.slot.operator == " = ")
    return "it is an expression in source code" if is_code and not case.value.isdigit() else ""


def username(case: Case) -> Verdict:
    if case.slot.setting in (Setting.SPOKEN, Setting.ANSWER):
        return NO_VALUE if case.label.is_weak else _stated(case, _USERNAME)
    found = _USERNAME.fullmatch(case.text, case.slot.start, case.slot.end)
    return _why_no_data(case) or ([found.span()] if found and not case.slot.is_loose else NO_VALUE)


def any_value(case: Case) -> Verdict:
    slot = case.slot
    if slot.setting in (Setting.SPOKEN, Setting.ANSWER):
        return _stated(case, _TOKEN)
    if slot.is_loose or (slot.setting is Setting.BARE and slot.joint is slot.joint.SPACE and not case.mention.lead):
        return [(slot.start, slot.end)] if any(map(str.isdigit, case.value)) else NO_VALUE
    has_line_to_itself = slot.setting is Setting.BARE and ":" in slot.operator and not case.mention.lead.strip(" -*")
    whole = slot.whole() if slot.whole else [(slot.start, slot.end)]
    return _why_no_data(case) or ([(slot.start, max(slot.limit, slot.end))] if has_line_to_itself else list(whole))
