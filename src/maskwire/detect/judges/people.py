"""The judge of names under a label."""

import re

from maskwire.detect.judges.secret_values import why_stand_in
from maskwire.detect.judges.verdicts import NO_VALUE, Case, Verdict
from maskwire.detect.labels.meanings import LONGEST_LABEL
from maskwire.detect.labels.vocabulary import phrases, word_set, words_of
from maskwire.detect.layouts.slots import Joint, Setting, Slot
from maskwire.detect.names.cues import spaced_cues, unspaced_cues
from maskwire.detect.names.latin.runs import PACKAGE_NAME
from maskwire.detect.names.latin.words import may_be_name
from maskwire.detect.names.lexicon import (
    EVERYDAY,
    PARTICLES,
    commonness,
    commonness_anywhere,
    facts_of,
    is_compound,
    is_ordinary_word,
    names_of,
)
from maskwire.detect.names.spelling import namelike
from maskwire.detect.names.unspaced.characters import CLEAR_SURNAMES, EVERYDAY_SURNAMES, RARE_SURNAMES
from maskwire.detect.patterns import regex

_LETTER = r"[^\W\d_\u2e80-\uffff]"
_WORD = rf"{_LETTER}(?:{_LETTER}|[\u0300-\u036f]|['’-]{{1,2}}{_LETTER})*+"
_TITLES = "|".join(re.escape(title) for title in phrases("cues", "title") if title < "\u2e80")
_NAME_WORD = regex(rf"(?:(?i:{_TITLES})\b\.? ?){{0,3}}({_WORD})")
_BETWEEN_WORDS = regex(r"(?<=\b[A-Za-z])\. ?|[ \u00a0]|(?P<comma>, ?)")
_IS_CODE = regex(r"[(\[_=@/\\\d]|\.\w|::| ?[:=|?]|[;<]\w")
_HONORIFIC = r"様|さん|さま|殿|先生|女士|小姐|同学|です|と申|[，。、（(]"
_UNSPACED_NAME = regex(
    rf"(?:(?!{_HONORIFIC})[\u3041-\u30ff\u3400-\u9fff\uac00-\ud7afｦ-ﾟ々·]){{1,12}}+"
    rf"(?:[ 　](?![^\s：:=＝]{{1,10}}[：:=＝])(?:(?!{_HONORIFIC})[\u3041-\u30ff\u3400-\u9fffｦ-ﾟ々]){{1,8}}+)?"
)
_NO_NAME = frozenset(
    "n/a na none null nil unknown anonymous string str text varchar name test tbd same self true false required "
    "optional identifier scalar literal placeholder boolean integer nullable"
    " total totale totaal summe gesamt subtotal 合计 合計 nan 不明 未知 无 無 なし 同上 本人 匿名 未定 必填".split()
)
_LEAD_IN = regex(
    r"(?i)(?:(?:yes|yeah|sure|ok|okay|of course|it'?s|it is|i'?m|i am|my name is|ja|sí|oui|sim)\b[ ,.!]*)*"
)
_PRINTED_NAME = regex(rf" (?:[-–] )?({_WORD}(?:,? {_WORD}){{0,2}})(?=  |[;\t\r\n\x0b]|\Z)")
# An identity card has no colon after its labels, and may space a name's characters out.
_NEXT_LABEL = r"性 ?[别別]|民 ?族|[男女](?!\w)|年 ?[龄齡齢]|出 ?生|生 ?年|住 ?[址所]|电 ?话|手 ?机|身 ?份"
_HAN = rf"(?!{_NEXT_LABEL})[\u3400-\u9fff々]"
_SPACED_OUT = rf"{_HAN}(?:[ 　]{_HAN}(?!\w)){{1,4}}"
_READING = r"[ァ-ヺー]{2,10}[ 　][ァ-ヺー]{2,10}(?=\r?\n|\Z)"
_ON_A_CARD = regex(rf"[ 　]({_SPACED_OUT}|{_READING}|(?:{_HAN}){{2,4}}(?=\s(?:{_NEXT_LABEL})))")
_STATE = regex(r"\w+(?:ed|ing|ble|ory|ive|ean|ger|tion)")
_ENDS_OF_LABELS = ("番号", "号码", "號碼", "住所", "地址")
_MOST_WORDS = 6
_LONGEST_BRAND, _SPELLED_AS_NAMES = 15, 2
_JOINED_WORDS = regex(r"[a-z]{3}[A-Z]")
NAMES_A_THING = "the other fields near it describe a thing"
_PERSONAL_WORDS = (("labels", "phone"), ("labels", "birth-date"), ("weak-labels", "email"), ("cues", "role"))


def name(case: Case) -> Verdict:
    text, slot = case.text, case.slot
    start, end = slot.start, max(slot.end, slot.limit)
    if slot.setting is Setting.SPOKEN and (printed := _on_a_printed_form(case)):
        return [printed.span(1)]
    if case.mention.name >= "\u2e80" and not case.label.is_weak and (card := _ON_A_CARD.match(text, case.mention.end)):
        return [card.span(1)] if _may_be_on_a_card(card[1]) else NO_VALUE
    if slot.setting in (Setting.SPOKEN, Setting.OUTPUT) or (slot.joint is Joint.SPACE and not case.mention.lead):
        return NO_VALUE  # in running text the classifier decides
    if case.label.is_weak and PACKAGE_NAME.match(text, start):
        return NAMES_A_THING
    if slot.setting is Setting.ANSWER:
        start = past_lead_in(text, start, end)
    if text[start : start + 1] >= "\u2e80":
        return _unspaced_name(case, start, end)
    words = _name_words(case, start, end)
    if not words:
        return NO_VALUE
    return _why_no_name(case, words) or [(words[0].start(1), words[-1].end())]


def past_lead_in(text: str, start: int, end: int) -> int:
    """Where an answer goes on after words such as `sure, it's`."""
    return _LEAD_IN.match(text, start, end).end()  # type: ignore[union-attr]


def _may_be_on_a_card(written: str) -> bool:
    """The headings of a table are spaced out too, so such a name must begin as a surname does."""
    if written.isalpha() or written[0] <= "ー":
        return written not in _NO_NAME and written not in unspaced_cues()
    surnames = CLEAR_SURNAMES + EVERYDAY_SURNAMES + RARE_SURNAMES
    return written[0] in surnames or any(
        "".join(written.split()[:count]) in names_of("ja").family for count in (1, 2, 3)
    )


def _on_a_printed_form(case: Case) -> re.Match[str] | None:
    """`Surname Okafor   Forename Ines`: no colon, but each field stands apart."""
    mention = case.mention
    stands_apart = mention.name[0].isupper() and (not mention.lead.strip() or mention.lead.endswith(("  ", "\t")))
    if not stands_apart or not (found := _PRINTED_NAME.match(case.text, mention.end)):
        return None
    words = re.findall(_WORD, found[1])
    if not all(word[0].isupper() and (word.lower(),) not in spaced_cues() for word in words):
        return None
    if not case.is_doubtful:
        return None if any(map(is_ordinary_word, words)) else found
    is_marked_off = found[1].isupper() or found[0].startswith((" -", " –"))
    is_a_name = (
        facts_of(words[0]).family or _is_spelled_as_a_name(words[0])
        if len(words) == 1
        else not _why_unlike_a_name(words, case)
    )
    return found if is_marked_off and is_a_name and not is_ordinary_word(words[0]) else None


def _is_spelled_as_a_name(word: str) -> bool:
    return len(word) > 4 and namelike(word.lower()) > 0


def is_plainly_a_name(value: str) -> bool:
    given, _, family = value.partition(" ")
    return value.istitle() and (given + family).isalpha() and facts_of(given).given > 1


def _name_words(case: Case, position: int, end: int) -> list[re.Match[str]]:
    """The words at the start of a value that are written as its first one is."""
    text, words = case.text, list[re.Match[str]]()
    while len(words) < _MOST_WORDS and (word := _NAME_WORD.match(text, position, end)):
        is_alike = not words or word[1][0].isupper() == words[0][1][0].isupper() or word[1] in PARTICLES
        if not is_alike or (words and (_IS_CODE.match(text, word.end(), end) or _is_label(word[1]))):
            break
        words.append(word)
        gap = _BETWEEN_WORDS.match(text, word.end(), end)
        # A comma follows the surname in `Okafor, Ines`, and otherwise ends the name.
        if not gap or (gap["comma"] and (len(words) > 1 and not words[0][1].isupper())):
            break
        position = gap.end()
    while len(words) > 1 and words[-1][1] in PARTICLES:
        words.pop()
    return words


def _is_label(word: str) -> bool:
    key = "".join(words_of(word))
    return key in word_set("labels", "birth-date") or key in word_set("labels", "phone") or key in ("mrn", "id")


def _is_word_for_a_name(written: str) -> bool:
    key = "".join(words_of(written))
    return key in word_set("labels", "name") or (
        key in word_set("weak-labels", "name") and key.startswith(("nom", "nam"))
    )


def _why_no_name(case: Case, found: list[re.Match[str]]) -> str:
    text, slot = case.text, case.slot
    words = [word[1] for word in found if word[1] not in PARTICLES] or [found[0][1]]
    if words[0].lower() in _NO_NAME or len("".join(words)) < 2:
        return "it is a word that stands for no name"
    whole = text[found[0].start() : min(slot.end, found[0].start() + LONGEST_LABEL)]
    if _is_word_for_a_name(text[found[0].start() : found[-1].end()]) or _is_word_for_a_name(whole):
        return "it is a translation of the label"
    if slot.setting is Setting.ANSWER and found[0][1].lower() in word_set("words", "common") - {"van", "will"}:
        return "it begins as a sentence does"
    is_bare = slot.setting is Setting.BARE
    if len(found) == 1 and _IS_CODE.match(text, found[0].end(), max(slot.end, slot.limit) + is_bare):
        return "it is a part of an expression, a path or an address"
    is_whole = found[-1].end() >= slot.end or text[found[-1].end() : found[-1].end() + 2].strip()[:1] in "<(,.;"
    if not words[0][0].isupper() and (not is_whole or (is_bare and slot.operator != "=" and ":" not in slot.operator)):
        return "it is in lower case"
    if len(found) > 2 and found[0][1].islower() and (len(found[0][1]) < 3 or commonness(found[0][1]) >= 4):
        return "it begins as a sentence does"
    is_strict = case.is_doubtful or slot.setting is Setting.ANSWER or not words[0][0].isupper()
    return _why_unlike_a_name(words, case) if is_strict else _why_ordinary_words(words, slot)


def _why_ordinary_words(words: list[str], slot: Slot) -> str:
    """Under a sure label nearly anything is a name, but for a form's own words or the name of a type."""
    if any(facts_of(word).is_listed for word in words) or not all(map(is_ordinary_word, words)):
        is_type = slot.setting is Setting.BARE and re.search(r"[a-z]{3}[A-Z][a-z]{3}", words[0])
        return "it is the name of a type" if is_type else ""
    # Many surnames are seldom-used words, such as Tallow and Piers.
    is_rare_noun = len(words) == 1 and words[0].istitle() and facts_of(words[0]).commonness < EVERYDAY
    return (
        ""
        if is_rare_noun and may_be_name(words[0]) and not _STATE.fullmatch(words[0])
        else "it is made of ordinary words"
    )


def _why_unlike_a_name(words: list[str], case: Case) -> str:
    facts = [facts_of(word) for word in words]
    ordinary = [is_ordinary_word(word) and len(word) > 1 for word in words]
    if any(spaced_cues().get((word.lower(),), "weak") == "role" for word in words):
        return "it names a role"
    plain_words = [is_word and not fact.is_listed for is_word, fact in zip(ordinary, facts, strict=True)]
    # A role over two words that no dictionary has names a person, whatever a third word means.
    is_role = spaced_cues().get(tuple(words_of(case.mention.name))) == "role"
    has_two_names = is_role and len(words) in (2, 3) and all(word.istitle() for word in words)
    has_two_names = has_two_names and not any(commonness_anywhere(word.lower()) for word in words[:2])
    if any(plain_words) and not has_two_names:
        return "it holds an ordinary word"
    if case.label.is_weak and _is_about_things(case):
        return NAMES_A_THING
    if len(words) == 1:
        is_surely_given = facts[0].given >= 3 and not ordinary[0] and (words[0][0].isupper() or not case.label.is_weak)
        is_last_name = case.mention.name.lower() in word_set("words", "surname") and not facts[0].is_a_thing
        is_new = (
            (is_last_name or _beside_surname(case) or not case.label.is_weak) and words[0].istitle() and not ordinary[0]
        )
        return "" if is_surely_given or is_new else "one word that is no common given name says too little"
    has_given_name = any(fact.given for fact in (facts[0], facts[-1]))
    is_surname_first = f"{words[-2]}, {words[-1]}" in case.text[case.slot.start : case.slot.start + 80] and not any(
        ordinary
    )
    is_telling = (
        has_given_name
        or is_surname_first
        or has_two_names
        or not case.label.is_weak
        or any(fact.family > 1 for fact in facts)
        or _is_unlisted_name(words, case)
    )
    is_product = facts[0].is_a_thing and not facts[-1].family
    return "" if is_telling and not is_product else "no part of it is listed as a name"


def _is_made_of_words(word: str) -> bool:
    return bool(_JOINED_WORDS.search(word)) or any(is_compound(word.lower(), language) for language in ("en", "de"))


def _is_unlisted_name(words: list[str], case: Case) -> bool:
    """The lists lack most of the world's names. Brands are in no dictionary either, but are short and spelled apart."""
    is_capitalised = all(word[0].isupper() and word[-1].islower() for word in words)
    if not is_capitalised or any(facts_of(word).is_a_thing or commonness_anywhere(word.lower()) > 1 for word in words):
        return False
    is_full_name = "".join(words_of(case.mention.lead[-8:] + case.mention.name)).endswith("fullname")
    is_long = len("".join(words)) > _LONGEST_BRAND and not any(map(_is_made_of_words, words))
    return is_full_name or is_long or sum(namelike(word.lower()) for word in words) >= _SPELLED_AS_NAMES


def _is_about_things(case: Case) -> bool:
    """A `name` beside `price` or `model` is a product's, unless something personal stands there too."""
    start = case.mention.start
    near = set(words_of(case.text[max(start - 60, 0) : start + 120]))
    is_plain_name = words_of(case.mention.name)[-1][:3] in ("nam", "nom")
    is_personal = any(not near.isdisjoint(word_set(*where)) for where in _PERSONAL_WORDS)
    return is_plain_name and not is_personal and not near.isdisjoint(word_set("words", "goods"))


def _unspaced_name(case: Case, start: int, end: int) -> Verdict:
    found = _UNSPACED_NAME.match(case.text, start, end)
    if not found or found[0] in _NO_NAME or found[0] in unspaced_cues() or why_stand_in(found[0]) == "it is a template":
        return NO_VALUE
    # Before a colon, it is a name that runs into the next label.
    is_label = found[0].endswith(_ENDS_OF_LABELS) and not case.text.startswith((":", "："), found.end())
    if is_label or _is_word_for_a_name(found[0]) or _is_label(found[0]):
        return "it is a translation of the label"
    value = found[0]
    han = re.findall(r"[\u3400-\u9fff]", value)
    is_chinese = value[0] in CLEAR_SURNAMES + EVERYDAY_SURNAMES and 2 <= len(value) <= 3
    is_japanese = any(value[:length] in names_of("ja").family for length in (2, 3)) and len(value) <= 7
    is_whole = found.end() == end
    if case.is_doubtful or case.slot.setting is Setting.ANSWER:
        is_given_name = case.mention.name == "名" or (
            case.slot.labels is not None and len(value) <= 3 and _beside_surname(case)
        )
        return [found.span()] if is_chinese or is_japanese or is_given_name else "it does not begin with a surname"
    if len(han) > 4 and not is_japanese and " " not in value.replace("　", " ") and "·" not in value:
        return "it is too long for a name"
    is_sentence = not is_whole and re.search("[をはがにで]|ください|ます", value[2:]) and han
    return "it is a sentence" if is_sentence else [found.span()]


def _beside_surname(case: Case) -> bool:
    return case.mention.name in ("姓", "名")
