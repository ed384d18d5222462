"""The judges of passwords, keys and wallet phrases."""

import re

from maskwire.detect.judges import spoken_secrets
from maskwire.detect.judges.code_or_data import ACCOUNT_NEARBY, BareValue, has_code_nearby
from maskwire.detect.judges.secret_values import is_stand_in, why_no_secret
from maskwire.detect.judges.verdicts import NO_VALUE, Case, Verdict
from maskwire.detect.labels.kinds import Kind
from maskwire.detect.labels.vocabulary import word_set, words_of
from maskwire.detect.layouts.literals import JUDGED
from maskwire.detect.layouts.slots import Joint, Setting
from maskwire.detect.patterns import regex

# `pass` is also what a test does, and `clave` any key.
_SAYS_LITTLE = ("pass", "clave")
_PHRASE_TO_LINE_END = regex(r"(?:[a-z]+(?: [a-z]+){2,23}|\w[\w!-]*(?: [\w!-]+){1,5}(?<=[\d!]))(?=\r?\n|\Z)")
_WORDS_OF_A_PHRASE = regex(r"\w+(?: \w+){2,}")
_REMARK = regex(r"<[a-z]+ [^<>\n]{1,120}>|\([a-z]+(?: [a-z]+){1,4}\)|[A-Za-z][a-z]+'s [a-z][a-z -]++(?![\d!@#$])")
_VERSION_OR_TIME_TAKEN = regex(r" ?\(\d+\.[\d.]+m?s?\)")
_TEST_PASSED = regex(r"PASS:? +[Tt]est[A-Z_][A-Za-z]{2}[\w/]*(?!\S)")
_LINE_NUMBER = regex(r":\d{1,6}:")
_WORDS_AND_HASH = regex(r":? ?(?:[A-Za-z][\w.]{1,15}[-:]){2,8}[0-9a-f]{32}")
_IN_AN_ARN = regex(r"\barn:aws[\w:-]*\Z")
_PART_OF_A_NAME = r"(?:[a-z]++(?:\d{1,4}+[a-z]*+)?|\d{1,4}+)"
_NAME_IN_A_CLUSTER = regex(rf"{_PART_OF_A_NAME}(?:[.-]{_PART_OF_A_NAME})*+")
_SLUG = regex(r"[a-z][\w-]{9,}")


def secret(case: Case) -> Verdict:
    slot = case.slot
    if reason := _why_only_a_name(case):
        return reason
    if slot.setting in (Setting.SPOKEN, Setting.ANSWER, Setting.OUTPUT):
        return spoken_secrets.judge(case)
    if reason := _why_label_says_nothing(case):
        return reason
    if slot.setting is Setting.BARE and (phrase := _phrase(case)):
        return [phrase.span()]
    reason = _why_no_bare_secret(case) if slot.setting is Setting.BARE else _why_no_written_secret(case)
    return reason or (list(slot.whole()) if slot.whole else [(slot.start, slot.end)])


def _why_label_says_nothing(case: Case) -> str:
    name, start = case.mention.name, case.mention.start
    if (name.isupper() and "--- " in case.mention.lead) or _TEST_PASSED.match(case.text, start):
        return "it is a line of a test's report"
    is_variable = name.isupper() and case.slot.operator == "="
    is_alone = name.lower() in _SAYS_LITTLE and not is_variable and case.slot.labels is None
    if is_alone and not ACCOUNT_NEARBY.search(case.text, max(start - 80, 0), start + 80):
        return "nothing near it speaks of an account"
    return ""


def _why_only_a_name(case: Case) -> str:
    start, lead = case.mention.start, case.mention.lead
    if lead.endswith(":") and _IN_AN_ARN.search(lead):
        return "it is the name of a resource"
    if _NAME_IN_A_CLUSTER.fullmatch(case.value) and _refers_to_a_secret(case.mention.name):
        return "it is the name of a resource"
    if _VERSION_OR_TIME_TAKEN.match(case.text, case.mention.end):
        return "it is the name of a package or a test"
    if lead.endswith("/") and _LINE_NUMBER.match(case.text, case.mention.end):
        return "it is the name of a file"
    is_hashed_name = case.label.kind is Kind.MAYBE_KEY and _WORDS_AND_HASH.match(case.text, case.slot.start)
    is_of_a_cache = is_hashed_name and "cache" in case.text[max(start - 200, 0) : start + 200].lower()
    return "it is the key of a cache" if is_of_a_cache else ""


def _refers_to_a_secret(label: str) -> bool:
    """As `existingSecret` and `tlsSecret` do in a Helm chart."""
    words = words_of(label)
    return len(words) > 1 and words[-1] == "secret" and words[-2] in word_set("secret-names", "secret-is-plain")


def _phrase(case: Case) -> re.Match[str] | None:
    """Several words that have the rest of a line to themselves."""
    text, slot = case.text, case.slot
    if case.label.kind not in (Kind.PASSWORD, Kind.SECRET) or case.mention.lead.strip() or slot.joint is Joint.SPACE:
        return None
    phrase = _PHRASE_TO_LINE_END.match(text, slot.start, slot.start + JUDGED)
    is_real = phrase and not why_no_secret(phrase[0], case.label.kind) and not has_code_nearby(text, *phrase.span())
    return phrase if is_real else None


def _why_no_written_secret(case: Case) -> str:
    value, slot, kind = case.value, case.slot, case.label.kind
    if value.lower() in words_of(case.mention.name):
        return "it repeats the label"
    if slot.is_loose and slot.setting is Setting.QUOTED:
        return why_no_secret(value, Kind.MAYBE_KEY)
    if slot.is_loose and kind is Kind.PASSWORD:
        return spoken_secrets.why_ordinary(value)
    if slot.setting is Setting.CELL and value.endswith((")", ",")):
        return "it is an argument in source code"
    if slot.setting is Setting.QUOTED and _is_stated_phrase(case):
        return ""
    return why_no_secret(value, Kind.TOKEN if slot.is_loose and kind is Kind.SECRET else kind)


def _is_stated_phrase(case: Case) -> bool:
    """A passphrase may be a sentence. So may its label's translation or help, but those begin with a capital."""
    name, value = case.mention.name, case.value
    is_variable = name.isupper() and not case.mention.lead.endswith('"')
    is_phrase = _WORDS_OF_A_PHRASE.fullmatch(value) and (is_variable or value.islower()) and "pass" not in value.lower()
    return bool(is_phrase and re.search("passphrase|psk", name.lower()) and not is_stand_in(value))


def _why_no_bare_secret(case: Case) -> str:
    value, kind = case.value, case.label.kind
    if len(value) < (4 if value.isdigit() else 3):
        return "it is too short"
    if _REMARK.match(case.text, case.slot.start):
        return "it is a remark in place of the value"
    if case.slot.operator.strip() == "==":
        return "it is a comparison"
    bare = BareValue(case)
    if reason := bare.why_no_literal():
        return reason
    # In a .env file even plain words are the real thing.
    is_in_env = bare.is_exported and kind is not Kind.MAYBE_KEY and _SLUG.fullmatch(value) and not is_stand_in(value)
    return "" if is_in_env else why_no_secret(value, kind)


_SEED_WORD = r"(?:\d{1,2}[.):] ?)?[^\W\d_]{3,9}|[\u4e00-\u9fff]"
_SEED_WORDS = regex(rf"(?<![\w'])(?:{_SEED_WORD})(?:[ ,\t\r\n\x0b\"'|]{{1,8}}(?:{_SEED_WORD})(?![\w'])){{11,40}}")
_WORD = regex(r"[^\W\d_]+")
_FEWEST_SEED_WORDS = 12
_LONGEST_SEED = 500


def wallet_phrase(case: Case) -> Verdict:
    """Twelve words or more, none of which is one of the little words that hold a sentence together."""
    text, start = case.text, case.slot.start
    found = _SEED_WORDS.search(text, start, start + _LONGEST_SEED)
    if not found or found.start() - start > 120:
        return NO_VALUE
    runs: list[list[re.Match[str]]] = [[]]
    for word in _WORD.finditer(text, *found.span()):
        if word[0].lower() in _JOINING_WORDS:
            runs.append([])
        else:
            runs[-1].append(word)
    run = max(runs, key=len)
    return [(run[0].start(), run[-1].end())] if len(run) >= _FEWEST_SEED_WORDS else "it reads as a sentence"


# The standard lists of seed words hold none of these.
_JOINING_WORDS = word_set("words", "common") - {"that", "this", "you", "have", "will", "please", "what"}
