"""How words are written in Latin letters, and what each could be on its own."""

from functools import cache, lru_cache

from maskwire.detect.labels.vocabulary import by_language, keys_of, phrases, without_accents, word_set
from maskwire.detect.names.cues import spaced_cues
from maskwire.detect.names.lexicon import EVERYDAY, PARTICLES, commonness, facts_of
from maskwire.detect.patterns import regex

CAPITAL, SMALL = "A-ZÀ-ÖØ-ÞĀ-ſƠƯȘȚḀ-ỿ", "a-zß-öø-ÿĀ-ſơưșțḀ-ỿ\u0300-\u036f"
LETTER = f"[{CAPITAL}{SMALL}]"
TOKEN = regex(rf"{LETTER}+(?:['’]{LETTER}+)?|\d+|[\n\x0b]+|[^\s\w]")
# What may stand between two words of one name.
JOINS = regex(
    rf"(?: {{1,2}}|(?<=\b[A-Z])\. ?)(?:(?:{'|'.join(sorted(PARTICLES - {'e', 'y'} | {'DE'}))})[ -]){{0,2}}(?:d['’])?"
)
_TWO_CAPITALISED = regex(r"([A-ZÀ-Þ](?<!\w.)[a-zß-ÿ]++) (?:[A-Z]\. )?(?=((?:Ma?c|O')?[A-ZÀ-Þ][a-zß-ÿ]++))")
_IDENTIFIER = regex(r"[a-z]{3}[A-Z][a-z]{2}|[A-Z]{3}[a-z]{2}|\A(?:[JCLDSN]|Qu|(?i:lors|puis|quoi|quel|jus)qu)['’][a-z]")
_FIELDS = """
    name nom nome nombre prenom forename iban email dob mrn ssn sir sirs madam mailto delete patch i'm i've i'd
    inc ltd llc gmbh tel fone fax
"""
_ALSO_NAMES = """
    april may june august julio abril maio maggio avril domingo jan mar ago gen dez will ben dan mia al e o y i a
    nascimento filho neto primo sobrinho nieto
"""


@lru_cache(maxsize=20_000)
def plain_token(token: str) -> str:
    return "\n" if token[0] in "\n\x0b" else "0" if token[0].isdigit() else without_accents(token).lower() or "."


@lru_cache(maxsize=20_000)
def sort_of(word: str, language: str) -> str:
    """A rough class: a listed given name or surname or neither, and how usual it is as a word."""
    if len(word) == 1:
        return "initial"
    facts = facts_of(word)
    if facts.is_a_thing:
        return "thing"
    usual = max(facts.commonness, commonness(word.lower(), language))
    listed = "given" if facts.given > facts.family or facts.given > 3 else "family" if facts.family else "unlisted"
    return f"{listed}-{'common' if usual >= EVERYDAY else 'known' if usual >= 2 else 'rare' if usual else 'new'}"


@cache
def _never_names() -> frozenset[str]:
    cues = {words[0] for words, kind in spaced_cues().items() if len(words) == 1 and kind != "weak-label"}
    little = {word for key in ("common", "own", "months", "weekdays") for word in word_set("words", key)}
    short_months = {month[:3] for month in word_set("words", "months")}
    kinds = (kind for kind in keys_of("labels") if kind != "nothing")
    labels = {word for kind in kinds for word in word_set("labels", kind) if len(word) > 4}
    words = {*cues, *little, *short_months, *labels, *phrases("words", "refusals"), *_FIELDS.split()}
    return frozenset(words.difference(_ALSO_NAMES.split()))


@lru_cache(maxsize=20_000)
def may_be_name(word: str) -> bool:
    if not word[0].isupper():
        facts = facts_of(word)
        is_rare = facts.commonness < EVERYDAY + (facts.given >= 4)
        return not facts.is_a_thing and is_rare and without_accents(word) not in _never_names()
    if word.lower() in PARTICLES:
        return word != "DE"
    if len(word) == 2 and not word.isascii():  # Lê and Hà, which are little words without their accents
        return True
    return without_accents(word.lower()) not in _never_names() and not _IDENTIFIER.search(word)


@lru_cache(maxsize=20_000)
def is_full_name(given: str, family: str) -> bool:
    is_name = sort_of(given, "en").startswith("given") and may_be_name(given) and may_be_name(family)
    return is_name and sort_of(family, "en") not in ("unlisted-common", "unlisted-known", "thing")


def full_names(text: str, start: int, end: int) -> list[int]:
    """Where a listed given name stands before a word that could be a surname."""
    return [found.start() for found in _TWO_CAPITALISED.finditer(text, start, end) if is_full_name(*found.groups())]


@cache
def _own_words(language: str) -> frozenset[str]:
    tables = [(table, key) for table in ("cues", "words", "labels") for key in keys_of(table)]
    listed = (phrase for where in tables for each in {"en", language} for phrase in by_language(*where).get(each, ()))
    return frozenset(without_accents(phrase).lower() for phrase in listed)


@lru_cache(maxsize=4096)
def is_foreign_namesake(word: str, language: str) -> bool:
    """A given name that is a little word only in another language than the text's, as Ola and Mae are."""
    is_listed = word.istitle() and len(word) > 2 and facts_of(word).given > 0
    return is_listed and without_accents(word).lower() not in _own_words(language)
