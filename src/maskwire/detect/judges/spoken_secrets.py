"""Passwords and tokens in a sentence, an answer or a command's output, where no quotes or operator mark them."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from maskwire.detect.judges.numbers import spoken_digits
from maskwire.detect.judges.secret_values import is_expression, is_stand_in, why_no_secret
from maskwire.detect.judges.verdicts import NO_VALUE, Case, Verdict
from maskwire.detect.judges.wordiness import looks_generated, reads_as_words
from maskwire.detect.labels.kinds import Kind
from maskwire.detect.labels.vocabulary import word_set, words_of
from maskwire.detect.layouts.literals import JUDGED, Literal, read_literal, whole_literal
from maskwire.detect.layouts.slots import Setting
from maskwire.detect.names.lexicon import EVERYDAY, commonness, language_of, not_people
from maskwire.detect.patterns import regex
from maskwire.detect.rule import ARCHITECTURE, Range

_MOST_WORDS = 9
_NEXT_WORD = regex(r"[\s,:：，]*+(?:(?P<foreign>(?![А-я]{4,}\d)[^\x00-\u024f“‘「«„]+)|\S)")
_PLAIN_WORD = regex(r"[A-Za-z]{1,30}(?=[ \n])")
_SHORTEST_TOKEN = 16
# Among the words of other scripts, a shorter token stands out too.
_LONG_WORD = regex(rf"[!-~]{{{_SHORTEST_TOKEN}}}|[^\x00-\x7f]|(?<=[^\x00-\x7f])|[\"'`]")
_OWNED = regex(
    r"(?i)\b(?:my|our|his|her|wi-?fi|admin|root|sudo|db|database|temporary|temp|default|ssh|mein|mi|mon|minha|mia)"
    r"(?: \w+)? \Z"
)
_ADJECTIVE_ENDING = r".*(?:ed|ing|ly|ble|ive|ful|less|ous|ent|ant|ory|ary)"
_ADJECTIVES = (
    "wrong|right|(?:in)?correct|(?:in)?valid|weak|strong|long|short|blank|safe|(?:in)?secure|good|fine|okay|same|different"
    "|simple|easy|hard|there|gone|lost|known|stolen|broken|forgotten|private|public|random|unique|below|above|that|this"
    "|letters|numbers|symbols|what|null|case-.*|also|shown|given|old|none|used"
    "|falsch|incorrect[ae]|errata|ungültig|abgelaufen|gesperrt"
)
_DESCRIBES = regex(rf"(?i){_ADJECTIVE_ENDING}|{_ADJECTIVES}")
_STANDARD = r"(?:sha|md|aes|rsa|utf|base|pbkdf|argon|pkcs|rfc|ed|x|v|oauth|iso|ipv|win|python|tls|http|wpa|ssh)"
_NUMBERED_STANDARD, _YES_OR_NO = r"x\.509|(?:ieee)?802\.?1\d?[a-z]{1,2}", r"\(\w/\w\)"
_MEASURE = r"\d{1,3}-?(?-i:[a-z]{1,10})|\d{1,2}(?:[-.,/:~]\d{1,4})+|(?:19|20)\d\d(?:-\d\d){0,2}(?:T.*)?|#\d+"
_ADDRESS = r"(?-i:[a-z.]+)@|[\w.]+@[\w.-]+\.[a-z]+|\d{1,3}(?:\.\d{1,3}){3}.*"
_CODE = r"[A-Z]:\\.*|;s:\d+:.*|[(\[]?[a-z_]+\d?=.*|.*@[A-Z+]+[:/].*|\w+(?-i:[/.'-][a-z]+)+|.*\(\d\)|.*&quot.*"
_WAY_OF_STORING = r"[bs]crypt|(?:plain|clear)text"
_OF_A_PACKAGE = rf"{ARCHITECTURE}|\(?(?:\d:)?\d+\.\d+(?:\.\d+)?(?:[+~-][\w.+~-]+|\)\Z)\)?"
_MARKUP = r".*</\w+>.*"
_CONSTANT = r"(?-i:(?:[A-Z]+_)*PASSWORD_[A-Z][A-Z\d_]+)[,);]*"
_TECHNICAL = regex(
    rf"(?i){_STANDARD}[-#/v]?\d[\d.]*(?:-\w+|id?)?|{_NUMBERED_STANDARD}|{_YES_OR_NO}|"
    rf"{_MEASURE}|{_ADDRESS}|{_CODE}|{_WAY_OF_STORING}"
    rf"|{_OF_A_PACKAGE}|{_MARKUP}|{_CONSTANT}"
)
# A minifier leaves names that are too short to read as words.
_CALL_WITH_ARGUMENTS = regex(r"[\w$.]+\([\w$.]+(?:,[\w$.]+)+\)")
_JOINED_PHRASE = regex(r"\w*\d\w*(?:-[a-z]+){2,}")
_WORDS_ONLY = regex(r"[^\W\d]+(?:[-.][^\W\d]+)*!?")
_ACCOUNT_FIRST = regex(r"[\w.@-]{2,40} ?[/:] ?(?=[!-~]{5})")
_CONJUNCTION = "and|but|so|if|und|aber|y|pero|et|mais|e|ma|mas"
_ENDS_CLAUSE = regex(rf"[.,;`]?(?:\s*\Z|\r?\n)|[.,;`] | (?:{_CONJUNCTION}) | ?(?:[，。、；！]|です|だ[よ。]|[吧哦啊])")
_PLAIN_PHRASE = regex(rf"[a-z]{{3,12}}(?: (?!(?:{_CONJUNCTION}) )[a-z]{{3,12}}){{2,7}}+")
_SAYS_ITS_USE = regex(r"\b(?:usad[ao]|utilizad[ao]) para \Z")
_ADVERB = regex(r"[a-z]{4,}[alr]mente")
_STATES = regex(r" \w{1,8} ")
_BEFORE_OLD_VALUE = regex(r"(?:\b(?:from|von|de|da) |[从從])\Z")
_BEFORE_AN_ENGLISH_WORD = regex(r"(?:\b(?:is|was|just|still|now) |[\u2e80-\u9fff] ?)\Z")
_COUNTED = (" char", " bit", " byte", " digit", " time", "位", "个", "天", "次", "分", "文字", "桁")
_NAMES_SOMETHING_ELSE = regex(r"\b(?:ids?|hash|sha|commit|fingerprint|named?|request|file)\b")
_HARMLESS_BETWEEN = frozenset({"at", "reset", "changed", "file", "name", "store", "manager", "re", "help"})


class Tie(Enum):
    """How the words before a candidate tie it to the label."""

    NONE = auto()
    ADJACENT = auto()  # `password x`, `password for the box: x`
    CHANGED = auto()  # `set the password to x`
    STATED = auto()  # `the password is x`


class _Candidate(NamedTuple):
    start: int
    literal: Literal
    tie: Tie
    between: str


def _read(text: str, start: int) -> Literal:
    literal = read_literal(text, start, "prose", start + JUDGED)
    if literal.quoted:
        is_padded = text[start] == "«" and text[literal.start : literal.start + 1].isspace()
        return Literal(literal.start + is_padded, literal.end - is_padded, True)
    value = text[start : literal.end].partition("\x0b")[0].removesuffix("?").removesuffix(":")
    bold = 2 * (value.startswith("**") and value.endswith("**"))
    return Literal(start + bold, start + len(value) - bold, False)


@lru_cache(maxsize=4096)
def _tie(between: str) -> Tie:
    words = words_of(between)
    if not word_set("words", "about").isdisjoint(set(words) - _HARMLESS_BETWEEN):
        return Tie.NONE
    last = words[-1] if words else ""
    if last in word_set("words", "linking") or (last >= "\u2e80" and not word_set("words", "linking").isdisjoint(last)):
        return Tie.STATED
    if last in ("from", "von", "从", "從") or last.endswith(("改成", "改为", "改為")):
        return Tie.CHANGED
    if last in word_set("words", "changing"):
        return Tie.STATED if words[-2:-1] in (["set"], ["changed"], ["reset"]) else Tie.CHANGED
    is_adjacent = not words or between.rstrip(" *").endswith((":", "：", " -", "–", "—", "=", "→")) or last >= "\u0400"
    return Tie.ADJACENT if is_adjacent else Tie.NONE


def _candidates(case: Case) -> Iterator[_Candidate]:
    text, slot = case.text, case.slot
    position = slot.start
    if text.startswith(("'s ", "` ", "**", '" '), position):
        position += 2
    for _ in range(_MOST_WORDS):
        word = _NEXT_WORD.match(text, position, slot.end)
        if not word:
            return
        if word["foreign"]:
            position = word.end()
            continue
        start = word.end() - 1
        plain = _PLAIN_WORD.match(text, start)
        literal, between = Literal(*plain.span(), False) if plain else _read(text, start), text[slot.start : start]
        yield _Candidate(start, literal, _tie(between), between)
        position = max(literal.end + literal.quoted, word.end())


def judge(case: Case) -> Verdict:
    if case.slot.setting is Setting.OUTPUT:
        return _why_no_output(case) or [(case.slot.start, case.slot.end)]
    if case.mention.name.lower() in ("creds", "credentials") and (login := _after_account(case)):
        return login
    is_password = case.label.kind is Kind.PASSWORD
    if not is_password and not _LONG_WORD.search(case.text, case.slot.start, case.slot.end + _SHORTEST_TOKEN):
        return NO_VALUE
    reason, found, why_not = NO_VALUE, list[Range](), _why_no_password if is_password else _why_no_token
    for candidate in _candidates(case):
        if not (objection := why_not(case, candidate)):
            found += whole_literal(case.text, candidate.start, "prose", candidate.literal)
            if not _BEFORE_OLD_VALUE.search(candidate.between):  # else the new one follows
                break
        reason = reason if objection == NO_VALUE else objection or reason
    if not is_password:
        return found or reason
    return _stated_phrase(case) or found or spoken_digits(case, 4) or reason


def _stated_phrase(case: Case) -> list[Range]:
    """`my password is otter candle ridge`: several words in a row, and none of those that hold a sentence together."""
    stated = _STATES.match(case.text, case.slot.start, case.slot.end)
    if not stated or _tie(stated[0]) is not Tie.STATED or not (phrase := _PLAIN_PHRASE.match(case.text, stated.end())):
        return []
    words = phrase[0].split()
    language = language_of(case.mention.lead + stated[0] + phrase[0])
    is_sentence = not word_set("words", "common").isdisjoint(words) or _is_mostly_everyday(words, language)
    describing = [word for word in words if _DESCRIBES.fullmatch(word)]
    is_description = len(describing) > 1 or (len(words) == 3 and describing) or words[0].endswith(("ed", "ing", "ly"))
    is_own = _OWNED.search(case.mention.lead[-32:]) or "phrase" in case.mention.name.lower()
    is_phrase = is_own and _ENDS_CLAUSE.match(case.text, phrase.end()) and not is_sentence and not is_description
    return [phrase.span()] if is_phrase else []


def _is_mostly_everyday(words: list[str], language: str) -> bool:
    return 2 * sum(commonness(word, language) > EVERYDAY for word in words) > len(words)


def _after_account(case: Case) -> Verdict:
    """`the creds are admin / x`."""
    for candidate in _candidates(case):
        if candidate.tie is not Tie.NONE and (account := _ACCOUNT_FIRST.match(case.text, candidate.start)):
            literal = _read(case.text, account.end())
            return [] if why_ordinary(case.text[literal.start : literal.end]) else [literal[:2]]
    return []


def why_ordinary(value: str) -> str:
    """Why a word in running text may be something other than a password."""
    if reason := why_no_secret(value, Kind.PASSWORD):
        return reason
    if is_expression(value) or _CALL_WITH_ARGUMENTS.match(value):
        return "it is an expression in source code"
    if len(value) < 5 or " " in value or (_TECHNICAL.fullmatch(value) and not _JOINED_PHRASE.fullmatch(value)):
        return "it is a number, a version or a technical term"
    is_unusual = re.search(r"[0-9!@#$%^&*]", value) or looks_generated(value, 10) or value.count("-") >= 3
    return "" if is_unusual else "it is an ordinary word"


def _why_no_output(case: Case) -> str:
    value, kind = case.value, case.label.kind
    if re.fullmatch(r"[a-z]+/[a-z0-9.-]+|[\w.-]+[=<>~]=\d[\w.]*", value):
        return "it is the name of a resource or a package"
    if kind is not Kind.PASSWORD:
        return why_no_secret(value, kind) or ("" if looks_generated(value, 16) else why_ordinary(value))
    is_only_word = value.isalpha() and case.text.strip() == value
    return why_no_secret(value, kind) if is_only_word else why_ordinary(value)


def _why_no_password(case: Case, candidate: _Candidate) -> str:
    literal, is_answer = candidate.literal, case.slot.setting is Setting.ANSWER
    value, tie = case.text[literal.start : literal.end], candidate.tie
    if re.search(r"/\Z", case.mention.lead) and not is_answer:
        return "the label is a part of a path"
    if literal.quoted and _is_a_key_in_json(case.text, literal):
        return "it is the next key"
    if is_answer:
        return _why_no_answer(case, value, literal)
    if tie is Tie.NONE or (case.mention.name.lower() in ("pass", "clave") and not _means_password(case, tie)):
        return NO_VALUE
    if literal.quoted and case.text[literal.end : literal.end + 1] != "`":
        return _why_no_quoted_password(value, candidate)
    if value.isdigit():
        is_year = tie is not Tie.STATED and re.fullmatch(r"(?:19|20)\d\d", value) and case.mention.name.isascii()
        is_long = len(value) >= 4 and not is_year and not _NAMES_SOMETHING_ELSE.search(candidate.between)
        return "" if is_long and not case.text.startswith(_COUNTED, literal.end) else "it is a length or a count"
    if _WORDS_ONLY.fullmatch(value) and not looks_generated(value, 10):
        return why_no_secret(value, Kind.PASSWORD) or _why_no_plain_password(case, value, candidate)
    return why_ordinary(value)


def _is_a_key_in_json(text: str, literal: Literal) -> bool:
    before = text[max(literal.start - 40, 0) : literal.start].rstrip('" \t\r\n\x0b')
    return text.startswith('":', literal.end) and before.endswith((",", "{"))


def _means_password(case: Case, tie: Tie) -> bool:
    lead = case.mention.lead[-40:]
    return bool((tie is Tie.STATED and _OWNED.search(lead)) or re.search(r"(?i)user|login|usuario", lead))


def _why_no_answer(case: Case, value: str, literal: Literal) -> str:
    is_whole_answer = case.value.strip(" .\"'`") == value
    if "".join(words_of(value)) in word_set("words", "refusals") or value.lower() in ("ok", "what", "default"):
        return "it is a refusal to answer"
    is_plain_word = is_whole_answer and len(value) >= 4 and not _DESCRIBES.fullmatch(value)
    return why_no_secret(value, Kind.PASSWORD) if is_plain_word or literal.quoted else why_ordinary(value)


def _why_no_quoted_password(value: str, candidate: _Candidate) -> str:
    is_phrase = re.fullmatch(r"[\w' -]{8,}", value) and not is_stand_in(value) and "pass" not in value.lower()
    if candidate.tie is Tie.STATED and is_phrase:
        return ""
    is_one_word = len(value) >= 6 and not re.search(r"[ _]", value)
    is_quoted_key = candidate.between.strip() in (":", '":')  # the layout for assignments has judged it
    if candidate.tie is not Tie.STATED and (is_quoted_key or not is_one_word):
        return "nothing says that the quoted text is the password"
    return why_no_secret(value, Kind.PASSWORD)


def _in_each_gender(word: str) -> list[str]:
    """The dictionaries often have `obbligatorio` and lack `obbligatoria`."""
    return [word, word[:-1] + "o"] if word.endswith("a") else [word]


def _why_no_plain_password(case: Case, value: str, candidate: _Candidate) -> str:
    is_coined = (
        value.count("-") >= 2
        or value[-1] == "!"
        or (len(value) >= 8 and not value.islower() and not reads_as_words(value))
    )
    is_owned = _OWNED.search(case.mention.lead[-32:])
    is_tied = candidate.tie is Tie.STATED or (
        value.count("-") >= 2 and candidate.tie is Tie.ADJACENT and ":" in candidate.between
    )
    language = language_of(case.mention.lead + case.text[case.slot.start : case.slot.end])
    usual = max(commonness(value.lower()), *(commonness(form, language) for form in _in_each_gender(value.lower())))
    ends_clause = _ENDS_CLAUSE.match(case.text, candidate.literal.end, candidate.literal.end + 6)
    is_told = candidate.tie in (Tie.STATED, Tie.CHANGED) or (candidate.tie is Tie.ADJACENT and ":" in candidate.between)
    is_run_together = not usual and len(value) >= (9 if ends_clause else 11) and value.isalpha() and value.isascii()
    # The other languages' dictionaries lack too many inflected forms for this.
    is_rare_word = usual <= 3 and ends_clause and _BEFORE_AN_ENGLISH_WORD.search(candidate.between) and len(value) >= 6
    if _TECHNICAL.fullmatch(value) and value.isalpha():
        return "it is a technical term"
    if _SAYS_ITS_USE.search(candidate.between) or (language != "en" and _ADVERB.fullmatch(value)):
        return "it describes the password"
    if is_told and value.islower() and (is_run_together or is_rare_word) and value not in not_people():
        return "it describes the password" if not is_run_together and _DESCRIBES.fullmatch(value) else ""
    if not is_tied or len(value) < 5 or not (is_coined or (is_owned and ends_clause)):
        return "it is an ordinary word"
    return "it describes the password" if "-" not in value and _DESCRIBES.fullmatch(value.rstrip("!")) else ""


def _why_no_token(case: Case, candidate: _Candidate) -> str:
    value = case.text[candidate.literal.start : candidate.literal.end]
    shortest = _SHORTEST_TOKEN if case.mention.name.isascii() and candidate.between.isascii() else 8
    if len(value) < shortest or len(candidate.between.split()) > 6 or re.search(r"[=(){};]", candidate.between):
        return NO_VALUE
    if not looks_generated(value, shortest) or is_expression(value) or is_stand_in(value):
        return "it does not look generated"
    if _NAMES_SOMETHING_ELSE.search(candidate.between):
        return "it is introduced as an id or a hash"
    if not candidate.between.strip() and not re.search(r"\d", value):
        return "it is a second identifier in a row"
    is_stated = candidate.tie in (Tie.STATED, Tie.CHANGED) or case.mention.name.isupper()
    if case.label.kind is Kind.MAYBE_KEY and not is_stated and re.fullmatch(r"[0-9A-Fa-f-]+|.*[/:].*", value):
        return "a key that is named by a hex string is more often a GPG key or a row's"
    return ""
