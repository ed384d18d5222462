"""Values that stand before the word that names them, or after a whole question."""

from collections.abc import Iterable

from maskwire.detect.judges.dates import UNSPACED_DATE, date_pattern, is_beyond_a_lifetime
from maskwire.detect.judges.secret_values import is_stand_in
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Around, Range, Rule

_BORN = r"(?:geboren|zur Welt|auf die Welt|Geburtstag)"
_PLACE_THEN_BORN = regex(rf"(?: um [\d:.]+(?: Uhr)?)?(?: (?:in|im|te) [^\n,.;]{{2,40}}(?:, \w+,?)?)? {_BORN}")


def _date_before_verb(text: str, at: int) -> Iterable[Range]:
    """German puts the verb last."""
    for date in date_pattern().finditer(text, max(at - 100, 0), at):
        if _PLACE_THEN_BORN.match(text, date.end()) and not is_beyond_a_lifetime(date[0]):
            yield date.span()


def _date_after_b(text: str, at: int) -> Iterable[Range]:
    date = date_pattern().match(text, at - 1)
    return (date.span(),) if date and not is_beyond_a_lifetime(date[0]) else ()


RULES = [
    Rule(
        "birth-date-after-b",
        "BIRTH_DATE",
        r"[(,] ?b\. [0-9A-Z]",
        _date_after_b,
        summary="A full date after `b.`",
        matches=("my son (b. «3 Mar 1984»)",),
        rejects=("Ada (b. 10 Dec 1815)", "see (a. and b. 12)"),
    ),
    Rule(
        "birth-date-before-verb",
        "BIRTH_DATE",
        f" {_BORN}",
        _date_before_verb,
        summary="A date before `geboren`",
        matches=("Ich bin am «03.01.1984» geboren.", "Sie kam am «3. Mai 2014» in Bad Ischl zur Welt."),
        rejects=("Er wurde am 14. März 1879 in Ulm geboren.", "Am 3.5.2020 war klar, dass eine Idee geboren war."),
    ),
    Rule(
        "security-answer",
        "SECRET",
        r"(?i)(?:security|secret|challenge|recovery) question",
        Around(
            r"(?i)question[^\n]{0,100}\s{1,8}(?:[\w ]{0,12}answer|a)(?: is)?:? [\"']?"
            r"(?P<value>(?!the |your |is |must |should )\w[\w' -]{1,38}\w)[\"'.]?(?=\r?\n|\Z)",
            lambda match: ":" in match[0] and not is_stand_in(match["value"]),
            back=10,
            ahead=180,
        ),
        summary="The answer below a security question",
        matches=("Security question: first school?\nAnswer: «Heron Lake»",),
        rejects=("Security question: pick one\nAnswer: required",),
    ),
    Rule(
        "birth-date-before-label",
        "BIRTH_DATE",
        r"(?:[0-9]|日|月|号|時|一|二|三|四|五|六|七|八|九|十) ?(?:出|に)?生",
        Around(
            rf"(?!1[0-8]\d\d|190)(?<!\d)(?P<value>{UNSPACED_DATE}|\d{{4}}[./-]\d\d?[./-]\d\d?) ?"
            rf"(?:.時)?[出に]?生(?![效产產活日成命じ])",
            back=32,
            ahead=2,
        ),
        summary="A date before 生 or 生まれ",
        matches=("女，«1984年3月14日»出生", "«昭和59年3月14日»生まれ"),
        rejects=("2026年3月14日生效", "1879年3月14日生まれ"),
    ),
]
