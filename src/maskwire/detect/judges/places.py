"""The judges of addresses and postcodes under a label."""

import re
from functools import cache

from maskwire.detect.addresses.words import is_street_word
from maskwire.detect.judges.people import past_lead_in
from maskwire.detect.judges.verdicts import NO_VALUE, Case, Verdict
from maskwire.detect.labels.vocabulary import keys_of, word_set, words_of
from maskwire.detect.layouts.slots import Joint, Setting
from maskwire.detect.names.lexicon import PARTICLES, facts_of
from maskwire.detect.patterns import regex

_MOST_WORDS = 6
_NO_STREET = {
    "it is a network address or a path": r"[\w.+-]+@.*|.*://.*|[\w.-]*[\w\]]:\d+|[0-9a-fA-F:.\[\]/*-]+|0x\w+|[/~.].*|\S+\.[a-z]{2,}\S*",
    "it is source code": r".*(?:[{}=;]|\w\(|\w_\w|\w\.[a-z]+\b(?!\.)).*",
}
_NO_STREET_PATTERNS = {reason: regex(pattern) for reason, pattern in _NO_STREET.items()}
_ADDRESS_ENDS = regex(
    r"(?<=[\w)]{4})(?<!Apto)(?<!Avda)(?<!Dept)(?<!Blvd)(?<!Sest)\. (?=[A-Z])|\.?\s*\Z"
    r"|[,，]? ?[^\s,，\d]{1,16}(?: [^\s,，\d]{1,12})?[:：]"
    r"|[。，、（]| [-–—(]|,? (?i:tel|phone|email|mobile)\b|, [a-z]+ [a-z]+ "
)
_UNSPACED_PLACE = regex(r"[^\s，。、,；;：:（(]{0,40}?[省市区區县縣町村路街][^\s，。、,；;（(]{0,40}[0-9号號室楼樓]")
_SPOKEN_LEAD = regex(r"[是为為はが在:： ]*+|改[到为為成]")


def address(case: Case) -> Verdict:
    text, slot = case.text, case.slot
    if slot.setting in (Setting.SPOKEN, Setting.OUTPUT) or slot.joint is Joint.SPACE:
        lead = _SPOKEN_LEAD.match(text, slot.start, slot.end)
        place = _UNSPACED_PLACE.match(text, lead.end(), slot.end) if lead else None
        return [place.span()] if place and not re.search("[のをに的了]", place[0][:6]) else NO_VALUE
    start, end = slot.start, max(slot.end, slot.limit)
    if slot.setting is Setting.ANSWER:
        start = past_lead_in(text, start, end)
    if slot.setting is not Setting.QUOTED and slot.labels is None and (ends := _ADDRESS_ENDS.search(text, start, end)):
        end = ends.start()
    return _why_no_address(case, text[start:end]) or [(start, end)]


def _why_no_address(case: Case, value: str) -> str:
    for reason, pattern in _NO_STREET_PATTERNS.items():
        if pattern.fullmatch(value):
            return reason
    letters, has_number = sum(map(str.isalpha, value)), any(map(str.isdigit, value))
    if letters < 3 or len(value) > 160:
        return "it is too short or too long"
    is_phrase = " " in value or value[0] >= "\u2e80"
    if has_number and is_phrase and (not case.is_doubtful or not value.islower()) and value.count(" ") < 20:
        return ""
    is_own_field = case.slot.setting in (Setting.CELL, Setting.QUOTED) and not case.is_doubtful
    words = words_of(value)
    is_prose = not word_set("words", "about").isdisjoint(words) or not word_set("words", "things").isdisjoint(words)
    is_street = (
        is_phrase and value[0].isupper() and len(words) <= _MOST_WORDS and not is_prose and "address" not in words
    )
    is_street = is_street and (not value[1:].islower() or any(map(is_street_word, value.split())))
    if is_own_field and is_street and case.slot.labels is not None:
        return ""
    return "" if not is_prose and _is_street_alone(case, value) else "it has no house number"


def _is_street_alone(case: Case, value: str) -> bool:
    """`"street": "Lindenallee"`, where the number has a field of its own. A bare `Straße` translates the label."""
    words = value.split()
    if case.slot.setting not in (Setting.CELL, Setting.QUOTED) or not value[0].isupper() or len(words) > _MOST_WORDS:
        return False
    is_message = any(word.islower() and word not in PARTICLES for word in words)
    names = [word for word in words if word[0].isupper() and "".join(words_of(word)) not in _words_of_a_form()]
    is_product = any(facts_of(name).is_a_thing for name in names)
    return bool(names) and not is_message and not is_product and any(map(is_street_word, words))


@cache
def _words_of_a_form() -> frozenset[str]:
    tables = [("streets", key) for key in keys_of("streets")] + [("labels", "address"), ("weak-labels", "address")]
    return frozenset(word for where in (*tables, ("weak-labels", "name")) for word in word_set(*where))


_POSTCODE = regex(r"(?:\d{3,6}(?:[ -]\d{2,4}| ?[A-Z]{2}\b)?|[A-Z]{1,2}\d[A-Z\d]? ?\d?[A-Z\d]{2,4})(?![\w.]\w)")


def postcode(case: Case) -> Verdict:
    slot = case.slot
    found = _POSTCODE.search(case.text, slot.start, max(slot.end, slot.limit))
    if not found or len(found[0]) < 4 or len(words_of(case.text[slot.start : found.start()])) > 2:
        return NO_VALUE
    return [found.span()]
