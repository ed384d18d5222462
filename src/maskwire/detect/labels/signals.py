"""How a scan notices labels.

A label that is rare in ordinary text is noticed wherever it stands. An everyday word such as `name` or `key` would
slow every scan, so it is noticed only when a hint at a value or at a table follows it.
"""

from collections.abc import Collection, Sequence

from maskwire.detect.labels.kinds import Kind
from maskwire.detect.labels.meanings import Phrase
from maskwire.detect.labels.secret_names import EVERYDAY_WORDS, TELLING_WORDS
from maskwire.detect.labels.triggers import any_of, triggers_for
from maskwire.detect.labels.vocabulary import is_unspaced, phrases
from maskwire.detect.rule import LONG_NUMBER, Signal

_CLOSES = r"(?:\\*[\"'`])?(?:\]|\*\*)?"
_ASSIGNS = rf"{_CLOSES}[ \t]*(?:=>|[:=]=?|>|：)"
_OPENS = r"[\\\"'`* \t]*"
# Nearly every generated value has a digit or a jumble of capitals near its start, and few identifiers have.
_GENERATED = (
    r"[a-zA-Z+/_.=:~%|-]*(?:[0-9][a-zA-Z0-9+/_.=:~%|-]{3}|[A-Z][a-z]?[A-Z][a-z]?[A-Z][a-z]|[a-z][A-Z]{2}[a-z]"
    r"|[a-z]{18})"
)
_LIKE_A_NAME = (
    r"(?:[A-Z][a-z'.]+[^a-zA-Z(._[]|[A-Z][a-z]*[\xc3-\xc5]|[A-Z]\. ?[A-Z]|Ma?c[A-Z]|[A-Z][a-z]+$|[A-Z]{2,}[ ,]+[A-Z]"
    r"|[A-Z]{2,}[\xc3-\xc5]|[\xc3-\xc5\xe3-\xe9])"
)
_LIKE_A_CODE = (
    r"(?:\d{4}|\d{3}-\d{4}|[A-Z]\d[A-Z] \d[A-Z]|\d \d \d|(?:zero|one|two|three|four|five|six|seven|eight|nine) )"
)
_LIKE_AN_ADDRESS = r"(?:\d+[A-Za-z]?,? (?:\d+ ?)?[A-Za-z]|[A-Z][a-zA-Z\xc3/.])"
_LIKE_A_NUMBER = r"\d(?:[ ()./-]{0,3}\d){5}"
# After a quoted key the number must begin the value. In a sentence, words may come first.
_LEADS_TO_NUMBER = r"(?:\\*\"[^a-z0-9\n/]*|[^a-z0-9\"][^\n0-9\"]*\"?)(?:\d[A-Z])?"
_HEADS_COLUMN = r"(?:\\*\")?(?:[,;](?:\\*\")?[A-Za-z\x80-\xff]|\t[A-Za-z]| *\||</t[hd]>)"
_VALUE_FIELD = r"(?:\\*[\"']|</[a-z]+>)?,?\s*(?:<(?:string|value)>|\n[^\n]+ value:|\s\\*[\"']?value(?:\\*[\"']:|: |=))"
_TYPED = r"\[\d*\](?: [A-Z_]+)? =| (?:[Aa]s )?[Ss]tring =|\??: ?[&a-zA-Z]+ = \\*[\"']"
_TYPED_OR_DEFAULT = rf"(?:\" \{{| <-|{_TYPED}|(?:\\*[\"'][\])])? (?:\|\||\?\?|or) \\*[\"'])"
_NUMBERS = (Kind.PHONE, Kind.SSN, Kind.PERSONAL_NUMBER, Kind.BANK_ACCOUNT, Kind.BANK_CARD, Kind.BIRTH_DATE)


def label_signals(known: Sequence[Phrase], types: Collection[str]) -> list[Signal]:
    """The first is for the ends of labels. The others are for hints, which end some way past their label."""
    wanted = [phrase for phrase in known if phrase.label.type in types or phrase.label.kind is Kind.EMAIL]
    rare = [phrase.text for phrase in wanted if not phrase.label.is_weak or is_unspaced(phrase.text)]
    roles = [*phrases("cues", "role"), *phrases("cues", "relation")] if "PERSON" in types else []
    rare += TELLING_WORDS if "SECRET" in types else ()

    # `To:` and `By:` label a name only as words of their own. As endings they would stop the scan all the time.
    short_names = [word for word in phrases("weak-labels", "name") if len(word) <= 3 and not is_unspaced(word)]

    def everyday(*kinds: Kind) -> str:
        words = {phrase.text for phrase in wanted if phrase.label.kind in kinds and phrase.label.is_weak}
        words -= {*rare, *roles, *(short_names if Kind.NAME in kinds else ())}
        return any_of(words) if words else ""

    names, addresses, codes = everyday(Kind.NAME), everyday(Kind.ADDRESS), everyday(Kind.CODE, Kind.POSTCODE)
    hints = [
        names and f"{names}{_ASSIGNS}{_OPENS}{_LIKE_A_NAME}",
        names and rf"(?:^|[\n \"]){any_of(short_names)}\"?: {_OPENS}{_LIKE_A_NAME}",
        names and r"(?:Name|Nom|Nome|Nombre) (?:- [A-Z][a-z]|[A-Z]{4})",
        addresses and rf"{addresses}(?:[_ -]?\d)?{_ASSIGNS}\s*{_OPENS}{_LIKE_AN_ADDRESS}",
        codes and rf"{codes}(?:[^a-zA-Z0-9\n]+(?:str )?|(?:'s)?(?: [a-z\x80-\xff]+)+:? ){_LIKE_A_CODE}",
        codes and rf" {codes}\b[a-z ]*\?",
        (others := everyday(Kind.USERNAME, Kind.PLATE, Kind.LOCATION)) and f"{others}{_ASSIGNS}",
        f"(?i:name|nome?|nombre|address|adresse|mail|token|key|cell){_HEADS_COLUMN}",
        r"[a-zA-Z\"][,;\t]\"?(?i:name|nome?|nombre|address|adresse)\"?\r?\n",  # over the last column
        *(_secret_hints(everyday(Kind.PASSWORD)) if "SECRET" in types else ()),
    ]
    numbers = everyday(*_NUMBERS)
    single_words = {phrase.text for phrase in wanted if phrase.label.kind in _NUMBERS and phrase.label.is_weak}
    end_identifiers = sorted(f"[a-z]{word.title()}" for word in single_words if word.isascii() and word.isalpha())
    number_label = "|".join([f"(?:^|[^a-zA-Z]){numbers}", *end_identifiers])
    number_hint = f"(?:{number_label}){_LEADS_TO_NUMBER}{_LIKE_A_NUMBER}"
    within_words, whole_words = triggers_for(rare), triggers_for(roles, whole_words=True)
    return [
        Signal(within_words.on_text + whole_words.on_text, within_words.on_words + whole_words.on_words),
        Signal(tuple(filter(None, hints))),
        Signal((number_hint,) if numbers else (), clue=LONG_NUMBER),
    ]


def _secret_hints(short_words: str) -> list[str]:
    words, tail = any_of(EVERYDAY_WORDS), r"[a-zA-Z0-9_.-]{0,20}"
    return [
        rf"{short_words}{tail}(?:{_CLOSES}[ \t]*(?:[:=]|：)|\"?>|(?:\\*[\"'], ?|\(| +)b?\\*[\"'])",
        rf"{short_words}(?: {any_of(word for word in phrases('words', 'linking') if word < '⺀')} |】"
        rf"| [^\s]{{0,24}}[0-9]| [a-zA-Z]*[a-z][A-Z]{{2}}|{_HEADS_COLUMN}|{_VALUE_FIELD}|{_TYPED_OR_DEFAULT})",
        r"\bPW |\bpw\b[a-z ]*\?|[,;\t|](?i:pass|pw) *\|?\r?\n",
        rf"{words}{tail}(?:{_ASSIGNS}|\\*[\"'], ?|\(){_OPENS}{_GENERATED}",
        r"_(?:KEY|SALT)', +'",
        r"(?i)[-_](?:[a-z]*pass|pw|[a-z]*token|[a-z]*key)(?:[ \t]+[^ =\t\n]*[0-9]|[\n\"'])",
        rf"(?i:token|key|sid|session(?:id)?)(?:{_VALUE_FIELD}|{_TYPED_OR_DEFAULT}| ?(?:是|为|は))",
        r"(?i)(?:token|key)[`,]?(?: [a-z']+){0,5}:? +[`\"']?[a-z0-9_+/=.:~-]{16}",
    ]
