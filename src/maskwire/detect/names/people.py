"""Names in alphabetic scripts: the model's answer, weighed against what stands around each candidate."""

import re
from collections.abc import Iterator

from maskwire.detect.literals import SURROGATE
from maskwire.detect.names.prose import Stretch, stretches
from maskwire.detect.names.words import NOT_NAMES, TITLES, Tagger, Word, is_common, may_be_name
from maskwire.detect.rule import Range

SURE, LIKELY, POSSIBLE, FAINT = 0.9, 0.5, 0.1, 0.004

_INTRODUCED = re.compile(
    rf"(?i)(?:\b(?:{TITLES})\.?|\b(?:my|his|her|your|their|first|last|full|middle|maiden|given|family|sur)[ _]?name"
    r"(?: is|'s|\?|[\"']? ?[:=])"
    r"|(?:^\W*|\. )(?:name|patient|tenant|author|attn|signed|applicant|employee|guest|passenger|recipient"
    r"|witness)[\"']? ?:"
    r"|\b(?:dear|calls? me|(?:named|call(?:ed)?) (?:him|her)|regards,|sincerely,|best,|cheers,)"
    r"|\b(?:my|our|his|her) (?:wife|husband|son|daughter|sister|brother|friend|colleague|boss|cousin"
    r"|neighbou?r),?)\s*[\"']?\Z"
)
_NAMED_FIELD = re.compile(r"(?i)(?:name|author|owner|by)\w*[\"']? ?[:=]? ?[\"']?\Z")
# What people do, or have done to them, and things and places do not.
_PERSON_BEFORE = re.compile(
    r"(?i)\b(?:hi|hello|hey|thanks|i'm|i am|it'?s|ask(?:ed)?|tell|told|met|remind|cc|invite|(?:him|her|me) and"
    r"|(?:spoke|talk\w*) (?:to|with))[, ]+\Z"
)
_PERSON_AFTER = re.compile(
    r"(?i) (?:said|says|told|asked|wrote|called|thinks|wants|lives|agreed|left|signed|phoned|was born"
    r"|and (?:i|his|her)|no longer)\b"
    r"|, (?:can|could|please|who|are you|do you)\b|['’]s "
    r"(?:kid|son|daughter|wife|husband|mother|father|birthday|phone|address|email)"
)
_THING_BEFORE = re.compile(r"(?i)\b(?:the|an?|in|at|on|our|its)\s+\Z")
_THING_AFTER = re.compile(
    r"(?i)(?:['’]s)? (?:algorithm|theorem|law|score|test|method|distribution|syndrome|disease|equation|transform|inc"
    r"|ltd|llc|corp|street|road)\b"
)
_IDENTIFIER = re.compile(r"[A-Z][a-z]{3,}[A-Z]\w*|[A-Z]{2,}[a-z]\w*")
_PARTICLES = frozenset(
    """
    van von der den de del della di da dos das du la las los le bin binti bint ibn al el ben ter ten y af zu
    """.split()
)
_SUFFIX = re.compile(r",? (?:[JS]r|II|III|IV|MD|PhD|DDS|DVM|Esq)\b", re.IGNORECASE)
_GIVEN_NAME_AFTER = re.compile(r", [A-Z][^\W\d_]+(?: [A-Z]\b)?(?=\s*\Z| \(|,| DOB)")


def _runs(stretch: Stretch) -> Iterator[list[Range]]:
    """Capitalised words in a row, with the initials and particles between them."""
    text = stretch.text
    runs: list[list[Range]] = [[]]
    for start, end in stretch.words:
        word, run = text[start:end], runs[-1]
        gap = text[run[-1][1] : start] if run else ""
        joins = gap == " " or (gap in (". ", ".") and run[-1][1] - run[-1][0] == 1)
        capital = word[0].isupper() and (word.lower() not in NOT_NAMES or text.startswith("I. ", start))
        capital &= word != "A" or joins or text.startswith("A.", start)
        if capital or word.startswith(("al-", "el-", "d'")) or (joins and word in _PARTICLES):
            if joins:
                run.append((start, end))
            else:
                runs.append([(start, end)])
    for run in runs:
        while run and text[slice(*run[-1])] in _PARTICLES:
            run.pop()
        if any(end - start > 1 for start, end in run):
            yield run


def _is_name(stretch: Stretch, words: list[str], score: float, lead: str, rest: str, tagger: Tagger) -> bool:
    unusual = [len(word) > 1 and not is_common(word, tagger) for word in words]
    plausible = any(len(word) > 1 and may_be_name(word, tagger) for word in words)
    if _THING_AFTER.match(rest) or any(map(_IDENTIFIER.fullmatch, words)):
        return False
    if len(words) == 1 and rest.startswith(":") and not lead and not tagger.rank(words[0]) and score < SURE:
        return False  # a form's label
    if _INTRODUCED.search(lead) and not stretch.technical:
        return plausible or score > POSSIBLE
    if stretch.technical:
        labelled = _INTRODUCED.search(lead) or _NAMED_FIELD.search(lead)
        return plausible and score > (LIKELY if labelled else SURE) and bool(len(words) > 1 or labelled)
    if not plausible:
        return score > (LIKELY if len(words) > 1 else SURE) and not stretch.recased
    personal = _PERSON_BEFORE.search(lead) or _PERSON_AFTER.match(rest)
    if stretch.recased and len(words) == 1:
        known = tagger.rank(words[0]) and unusual[0]
        return (
            score > (POSSIBLE if personal or rest.startswith("'s") else LIKELY if known else SURE)
            and not _THING_BEFORE.search(lead)
            and not lead.endswith("my ")
        )
    with_initial = len(words) > 2 and any(len(word) == 1 for word in words[1:-1])
    if with_initial or (personal and any(unusual)):
        return with_initial or score > FAINT or (not tagger.rank(words[0]) and bool(_PERSON_AFTER.match(rest)))
    if _THING_BEFORE.search(lead) or not any(unusual):
        return score > (SURE if len(words) == 1 and _THING_BEFORE.search(lead) else LIKELY)
    # The model takes many foreign names for places and firms, and rarely gives a real one of those a second thought.
    return score > (FAINT if all(unusual) and len(words) > 1 else POSSIBLE / 2 if len(words[0]) > 4 else POSSIBLE)


def _names_in(stretch: Stretch, tagged: list[Word], before: str, tagger: Tagger) -> Iterator[Range]:
    text = stretch.text
    for run in _runs(stretch):
        scores = [max((word.person for word in tagged if start <= word.start < end), default=0.0) for start, end in run]
        words = [text[start:end] for start, end in run]
        # Ordinary words that merely stand before the name, such as the first of a sentence, are left out.
        while len(run) > 1 and scores[0] < POSSIBLE and len(words[0]) > 1 and not may_be_name(words[0], tagger):
            run, scores, words = run[1:], scores[1:], words[1:]
        start, end = run[0][0], run[-1][1]
        lead = (before + text[:start])[-40:].rstrip("\n").rpartition("\n")[2]
        if not _is_name(stretch, words, max(scores), lead, text[end : end + 24], tagger):
            continue
        if (
            len(run) > 1
            and scores[-1] < FAINT < max(scores)
            and not may_be_name(words[-1], tagger)
            and len(words[-2]) > 1
        ):
            end = run[-2][1]
        more = _SUFFIX.match(text, end) or (
            len(run) == 1 and _INTRODUCED.search(lead) and _GIVEN_NAME_AFTER.match(text, end)
        )
        yield stretch.start + start, stretch.start + (more.end() if more else end)


def find_people(text: str, tagger: Tagger) -> Iterator[Range]:
    text = text if text.isascii() else SURROGATE.sub(" ", text)
    chosen = list(stretches(text, tagger))
    distinct = list(dict.fromkeys(stretch.text for stretch in chosen))
    tagged = dict(zip(distinct, tagger.tag(distinct), strict=True)) if chosen else {}
    for stretch in chosen:
        yield from _names_in(stretch, tagged[stretch.text], text[max(stretch.start - 40, 0) : stretch.start], tagger)
