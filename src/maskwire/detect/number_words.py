"""Numbers as a transcript spells them, in any of the languages: `sixty-three`, `dreiundzwanzig`, `ciento doce`."""

from maskwire.detect.labels.vocabulary import phrases, without_accents

_STEMS = {spelling for word in phrases("words", "counting") for spelling in (word, without_accents(word))}
_STEM = f"(?:{'|'.join(sorted(_STEMS, key=lambda stem: (-len(stem), stem)))})"
# German, Italian and Spanish write a number as one word.
NUMBER_WORD = rf"\b(?:{_STEM}(?:und)?){{1,5}}\b"
_JOINS = r"(?:[ -](?:and|y|et|e)[ -]|[ -])"
# `one` is also an article in these languages, so it counts only after another number.
_ONE = r"(?:un|um)\b"
SPELLED_NUMBER = rf"{NUMBER_WORD}(?:{_JOINS}(?:{NUMBER_WORD}|{_ONE})){{0,5}}"
