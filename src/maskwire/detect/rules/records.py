"""Fixed formats in which a field's position says what it is."""

import re
from collections.abc import Iterator

from maskwire.detect.judges.secret_values import is_stand_in
from maskwire.detect.names.lexicon import is_ordinary_word
from maskwire.detect.patterns import regex
from maskwire.detect.rule import LONG_NUMBER, Around, Finder, Range, Rule

_REST_OF_SEGMENT = regex(r"[^\r\n\x0b]{0,2000}")
_FIELD_VALUE = regex(r"[^^~&\s][^~]*[^^~&\s]")
_NAME_PART = regex(r'(?P<value>[^"\\\n]{1,60})\\*"(?P<more>,\s*\\*"(?=[^"\\\n]{1,60}\\*"\s*[,\]]))?')
_NAME_REACH = 120
_FIRST_COMPONENT = regex(r"(?:\A|(?<=~))[^^~&]+")
# The fields of HL7's segments for the patient, the next of kin, the guarantor and the insured, by their numbers.
_HL7_FIELDS: dict[str, dict[str, tuple[int, ...]]] = {
    "ID_CARD": {"PID": (2, 3, 4, 18, 20), "NK1": (33,), "IN1": (36, 49)},
    "PERSON": {"PID": (5, 6, 9), "NK1": (2, 26, 30), "GT1": (3, 4), "IN1": (16,)},
    "BIRTH_DATE": {"PID": (7,), "NK1": (16,), "GT1": (8,), "IN1": (18,)},
    "ADDRESS": {"PID": (11,), "NK1": (4, 32), "GT1": (5,), "IN1": (19,)},
    "PHONE": {"PID": (13, 14), "NK1": (5, 6, 31), "GT1": (6, 7)},
    "SSN": {"PID": (19,), "NK1": (37,), "GT1": (12,)},
}


def _patient_fields(kind: str) -> Finder:
    def find(text: str, at: int) -> Iterator[Range]:
        segment, position = _REST_OF_SEGMENT.match(text, at), at
        private = _HL7_FIELDS[kind][text[at - len("PID|") : at - 1]]
        for number, field in enumerate(segment[0].split("|") if segment else (), 1):
            pattern = _FIRST_COMPONENT if kind == "ID_CARD" else _FIELD_VALUE
            for value in pattern.finditer(field) if number in private else ():
                yield position + value.start(), position + value.end()
            position += len(field) + 1

    return find


def _fhir_name(text: str, at: int) -> Iterator[Range]:
    near = text[max(at - _NAME_REACH, 0) : at + _NAME_REACH]
    position = at - 1
    while '"given' in near and '"family' in near and (part := _NAME_PART.match(text, position)):
        yield part.span("value")
        position = part.end()
        if not part["more"]:
            return


def _is_a_persons_account(line: re.Match[str]) -> bool:
    return not any(map(is_ordinary_word, line["value"].split()[1:]))


def _patient_rule(kind: str) -> Rule:
    segments = _HL7_FIELDS[kind]
    return Rule(
        f"hl7-{kind.lower().replace('_', '-')}",
        kind,
        rf"(?:^|[\r\n\x0b \"])(?:{'|'.join(segments)})\|",
        _patient_fields(kind),
        summary=f"The fields for it in HL7's segments {', '.join(segments)}",
        matches=tuple(segment + "|" * numbers[0] + "«a{digit:7}»|" for segment, numbers in segments.items()),
        rejects=("PID | USER | TIME",),
    )


_FULL_NAME = r"[A-Z][^\s,<>=\\]+(?:(?:\\,)? [A-Z][^\s,<>=\\]+){1,2}"
_TICKET_TITLE = r"(?:MRS?|MS|MISS|MSTR)\b"
_VCARD_NAME = regex(r"N(?:;[^:\n]{1,60})?:([^;\s][^;\n]{0,40});([^;\n]{0,40});([^;\n]{0,40});")


def _vcard_names(text: str, at: int) -> list[Range]:
    name = _VCARD_NAME.match(text, at - 2)
    return [name.span(part) for part in (1, 2, 3) if name[part]] if name else []


def _is_filled_in(match: re.Match[str]) -> bool:
    return not is_stand_in(match["value"])


def _is_more_than_words(match: re.Match[str]) -> bool:
    name = match.groupdict().get("value") or match[0]
    return not all(map(is_ordinary_word, re.findall(r"[^\W\d]+", name)))


RULES = [
    Rule(
        "fhir-name",
        "PERSON",
        r"\"(?:family\\*\": ?|given\\*\": ?\[\s*)\\*\"[A-Z\xc3]",
        _fhir_name,
        summary="`family` and `given` beside each other, as in FHIR",
        matches=('{"family": "«Baptiste»", "given": ["«Guerline»", "«Marie»"]}',),
        rejects=('{"family": "Helvetica", "size": 12}',),
    ),
    Rule(
        "account-holder",
        "PERSON",
        r":x:\d{4,}:\d+:[A-Z\xc3]",
        Around(r":x:\d{4,}:\d+:(?P<value>[^\s:,]+(?: [^\s:,]+){1,3})[,:]", _is_a_persons_account, ahead=80),
        summary="The full name in a line of `/etc/passwd`",
        matches=("iroth:x:1001:1001:«Ilse Roth»,,,:/home/iroth:/bin/bash",),
        rejects=("ci:x:1002:1002:Build User:/home/ci:/bin/sh",),
    ),
    *map(_patient_rule, _HL7_FIELDS),
    Rule(
        "machine-readable-zone",
        "ID_CARD",
        r"[A-Z0-9]<<|[0-9]{7}[MF<][0-9]{7}",
        Around(
            r"(?<![\w<])(?=[A-Z0-9<]{30,44}(?![\w<]))"
            r"(?:[PIACV][A-Z<][A-Z<]{3}[A-Z0-9<]+|[A-Z0-9<]*\d{7}[MF<]\d{7}[A-Z0-9<]*|[A-Z<]{2,}<<[A-Z]{2}[A-Z<]*<<<)",
            lambda match: len(set(match[0])) > 6,
        ),
        summary="The lines at the foot of a passport or an identity card",
        matches=(
            "«P<UTOHERON<<LEA<<<<<<<<<<<<<<<<<<<<<<<<<<<<<»",
            "«L{digit:9}UTO{digit:7}F{digit:7}<<<<<<<<<<<<<<02»",
        ),
        rejects=("A<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<", "FLAGS<<2"),
    ),
    Rule(
        "magnetic-stripe",
        "BANK_CARD",
        r"[0-9]{13}[=^][0-9A-Z]",
        Around(r"(?:(?<=;)|(?<=%B))\d{13,19}(?:=\d{7,24}|\^[^^\n]{2,26}\^\d{7,40})", back=24, ahead=80),
        clue=LONG_NUMBER,
        summary="Track 1 or 2 of a card",
        matches=(";«4{digit:15}=2811101{digit:8}»?",),
        rejects=(";4{digit:15}=1",),
    ),
    Rule(
        "vcard-name",
        "PERSON",
        r"[\n\x0b]N[:;]",
        _vcard_names,
        summary="The name in a vCard",
        matches=("BEGIN:VCARD\nN:«Heron»;«Lea»;;;\n",),
        rejects=("M: 3\nN: 4\n",),
    ),
    Rule(
        "name-in-a-format",
        "PERSON",
        r"<v [A-Z]|CN=[A-Z][a-z]+(?:\\,)? [A-Z]",
        Around(rf"(?<=<v ){_FULL_NAME}(?=>)|(?<=CN=){_FULL_NAME}(?=,OU=)", _is_more_than_words),
        summary="A speaker in WebVTT, or a person in a directory",
        matches=("<v «Lea Brandt»>Hello", "CN=«Brandt\\, Lea»,OU=Staff"),
        rejects=("CN=Backup Operators,OU=Groups",),
    ),
    Rule(
        "passenger",
        "PERSON",
        rf"[A-Z]/[A-Z]+ {_TICKET_TITLE}|(?i:passenger)[ A-Za-z]*: [A-Z]+/",
        Around(rf"\b(?P<value>[A-Z-]{{2,}}/[A-Z]{{2,}})\b(?: {_TICKET_TITLE})?", _is_more_than_words),
        summary="A name as airline tickets print it",
        matches=("1.«BRANDT/LEA» MRS", "Passenger name: «BRANDT/LEA»"),
        rejects=("READ/WRITE MS per call",),
    ),
    Rule(
        "wifi-code",
        "SECRET",
        r"WIFI:[^\n]*P:",
        Around(r"(?<=[:;])P:(?P<value>(?:\\.|[^;\n\\]){4,63});", _is_filled_in, back=4, ahead=80),
        summary="The password in a Wi-Fi QR code",
        matches=("WIFI:T:WPA;S:home;P:«heronlake»;;",),
        rejects=("WIFI:T:WPA;S:home;P:<password>;;",),
    ),
    Rule(
        "cookie-jar",
        "SECRET",
        r"\t(?:TRUE|FALSE)\t[0-9]+\t",
        Around(r"\t\d+\t[^\t\n]{1,80}\t(?P<value>\S{12,})", _is_filled_in, back=16, ahead=400),
        summary="A cookie's value in a Netscape cookie file",
        matches=(".heronworks.com\tTRUE\t/\tTRUE\t0\tlast\t«{hex:24}»",),
        rejects=(".heronworks.com\tTRUE\t/\tTRUE\t0\tlang\ten",),
    ),
]
