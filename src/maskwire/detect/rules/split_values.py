"""Values that a form has split over several fields, or that are written in groups."""

from collections.abc import Iterable

from stdnum import luhn

from maskwire.detect.names.lexicon import commonness
from maskwire.detect.patterns import regex
from maskwire.detect.rule import Around, Range, Rule
from maskwire.detect.rules.numbers import digits_of

_CARD_PART = regex(r"(?i)(?:card|cc|pan)[\w-]{0,12}?[1-4]\W{1,6}(?:value\W{1,3})?(\d{4})(?!\d)")
_CARD_REACH = 400


def _card_parts(text: str, at: int) -> Iterable[Range]:
    parts = [part.span(1) for part in _CARD_PART.finditer(text, max(at - 24, 0), at + _CARD_REACH)][:4]
    return parts if len(parts) == 4 else ()


_BIRTH = r"(?:birth|dob|geburts)[ _.-]?"
_BIRTH_PART = (
    rf"(?i)(?:{_BIRTH}(?:day|month|year|tag|monat|jahr|dd|mm|yyyy)|(?:day|month|year)[ _-]of[ _-]birth)"
    r"(?:\([123]i\))?"  # Rails
    r"\\*[\"']?(?: \[[^\]\n]{1,20}\]){0,3} ?(?:=>|[:=]) ?\\*[\"']?"
    r"(?P<value>19\d\d|20[012]\d|[0-3]?\d|(?-i:[JFMASOND][a-zä]{2,8})(?<!None)(?<!String))(?![\w(/.-])"
)
_BIRTH_OBJECT = r"(?i)(?:dob|birth\w{0,5})\\*[\"']? ?[:=] ?[{\[]"
_NUMBERS_IN_OBJECT = regex(r"[\s\\\"']*(?:(?i:day|month|year|[dmy])[\\\"']* ?: ?[\\\"']*)?(\d{1,4})[\\\"']*\s*[,}\]]")
_INNER_DATE = regex(r"(?<=\[)[^\[\]]{0,240}?[\"']date\\*[\"'] ?: ?\{")


def _birth_in_object(text: str, at: int) -> Iterable[Range]:
    parts: list[Range] = []
    at = inner.end() if (inner := _INNER_DATE.match(text, at)) else at
    while len(parts) < 3 and (part := _NUMBERS_IN_OBJECT.match(text, at)):
        parts.append(part.span(1))
        at = part.end()
    return parts if len(parts) == 3 else ()


_SSN_PARTS = regex(
    r"(?i)ssn[\w-]{0,6}1\W{1,6}(\d{3})\W{1,6}ssn[\w-]{0,6}2\W{1,6}(\d\d)\W{1,6}ssn[\w-]{0,6}3\W{1,6}(\d{4})"
)


def _ssn_parts(text: str, at: int) -> Iterable[Range]:
    found = _SSN_PARTS.search(text, max(at - 24, 0), at + 80)
    return [found.span(part) for part in (1, 2, 3)] if found else ()


_GROUP = r"[A-Za-z0-9]{4,6}"
_IN_GROUPS = rf"(?<![\w-]){_GROUP}(?P<gap>[ -]){_GROUP}(?:(?P=gap){_GROUP}){{1,10}}(?![\w-])"
_NAMES_A_KEY = (
    r"(?i:(?:setup|secret|recovery|licen[sc]e|product|activation|stream|serial|backup)[ _-]?(?:key|code)|gift ?card"
    r"|voucher|app password|authenticator|bitlocker|rtmps?://|stellungsschl|lizenzschl|carte cadeau)"
)
_GROUPED_KEY = regex(_IN_GROUPS)
_KEY_REACH = 160


def _grouped_key(text: str, at: int) -> Iterable[Range]:
    for key in _GROUPED_KEY.finditer(text, at, at + _KEY_REACH):
        groups = key[0].split(key["gap"])
        # With spaces, a sentence has the same shape, unless its words are all as long as each other.
        while key["gap"] == " " and len(groups[-1]) != len(groups[0]):
            groups.pop()
        is_even = key["gap"] == "-" or (len(groups) > 3 and len(set(map(len, groups))) == 1)
        is_random = sum(not group.isalpha() or not commonness(group.lower()) for group in groups) * 3 > 2 * len(groups)
        if is_even and is_random and len(set(key[0])) > 8:
            return [(key.start(), key.start() + len(" ".join(groups)))]
    return ()


RULES = [
    Rule(
        "card-in-fields",
        "BANK_CARD",
        r"(?i)(?:card|cc|pan)[a-z_-]*1[^0-9A-Za-z]+(?:value[^0-9]+)?[0-9]{4}",
        _card_parts,
        summary="A card number in four fields",
        matches=("cc1=«4{digit:3}»&cc2=«{digit:4}»&cc3=«{digit:4}»&cc4=«{digit:4}»",),
        rejects=("card1=2026&card2=2027",),
    ),
    Rule(
        "card-read-aloud",
        "BANK_CARD",
        r"[3-6][0-9]{3}, [0-9]{4}, [0-9]{4}, [0-9]{4}",
        Around(
            r"(?<=[a-z] )[3-6]\d{3}(?:, \d{4}){3}(?!\d|, \d{4})", lambda match: luhn.is_valid(digits_of(match[0])), 32
        ),
        summary="A card number with commas, as a transcript has it",
        matches=("it is «4111, 1111, 1111, 1111».",),
        rejects=("[4111, 1111, 1111, 1111]",),
    ),
    Rule(
        "birth-date-in-fields",
        "BIRTH_DATE",
        r"(?i)(?:birth|dob|geburts)[ _.-]?(?:day|month|year|tag|monat|jahr|dd|mm|yyyy)|of[ _-]birth",
        Around(_BIRTH_PART, back=24, ahead=90),
        summary="The day, month or year of a birth in a field of its own",
        matches=('"birth_day": «23», "birth_month": "«October»", "birth_year": «1977»',),
        rejects=("birth_year: int", "birth_day = None"),
    ),
    Rule(
        "birth-date-in-object",
        "BIRTH_DATE",
        _BIRTH_OBJECT,
        _birth_in_object,
        summary="A birth date as an object or a list of three numbers",
        matches=(
            '"dob": {"day": «14», "month": «8», "year": «1990»}',
            "birthDate=[«1979», «11», «23»]",
            '"birthdays": [{"date": {"year": «1986», "month": «11», "day": «23»}}]',
        ),
        rejects=('"dob": {"type": "string"}',),
    ),
    Rule(
        "ssn-in-fields",
        "SSN",
        r"(?i)ssn[a-z_-]*1[^0-9A-Za-z]+[0-9]{3}",
        _ssn_parts,
        summary="An SSN in three fields",
        matches=("ssn1=«{digit:3}»&ssn2=«{digit:2}»&ssn3=«{digit:4}»",),
        rejects=("ssn1=123456",),
    ),
    Rule(
        "key-in-groups",
        "SECRET",
        _NAMES_A_KEY,
        _grouped_key,
        summary="A licence, recovery or set-up key that is written in groups",
        matches=("Enter this setup key:\n«k7qd m2xa 5rtb vw4n»", "product key is «Q7{upper:3}-X2{upper:3}-{digit:5}»"),
        rejects=("the setup key must stay safe with your team", "product key: XXXXX-XXXXX-XXXXX"),
    ),
    Rule(
        "payment-handle",
        "BANK_ACCOUNT",
        r"@(?:ok(?:axis|hdfcbank|icici|sbi)|ybl|paytm|upi|ibl|axl|apl)\b",
        Around(r"[\w.-]{3,40}@(?:ok[a-z]+|ybl|paytm|upi|ibl|axl|apl)(?![\w-]|\.\w)", back=56),
        summary="A UPI id",
        matches=("pay «lea.b{digit:2}@okaxis».",),
        rejects=("ask @paytm about it",),
    ),
    Rule(
        "cheque-line",
        "BANK_ACCOUNT",
        "⑆[0-9]",
        Around(r"(?<=⑆)\d{9}⑆ ?[\d ]{4,20}\d", back=4),
        summary="The routing and account numbers at the foot of a cheque",
        matches=("⑆«{digit:9}⑆ {digit:10}»⑈",),
        rejects=("⑆12⑆",),
    ),
]
