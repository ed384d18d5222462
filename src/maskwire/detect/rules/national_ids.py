"""Personal numbers whose shape and checksum give them away without a label, by region."""

import re
from importlib import import_module
from typing import NamedTuple

from maskwire.detect.rule import JUMBLE, LONG_NUMBER, NO_DIGIT_AFTER, Around, Rule
from maskwire.detect.rules.numbers import (
    ALONE_AFTER,
    ALONE_BEFORE,
    ALONE_OR_BEFORE_WORD,
    among_numbers,
    has_machine_label,
    in_hex_dump,
)


class _Number(NamedTuple):
    region: str
    name: str
    example: str
    shape: str
    validator: str = ""  # a python-stdnum module
    type: str = "ID_CARD"


_BIRTH_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d"
_NUMBERS = [
    _Number("us", "SSN", "536-90-4399", r"[0-8]\d\d-\d\d-\d{4}", "us.ssn", "SSN"),
    # Any number in the 900s: the ranges that the IRS issues keep growing.
    _Number("us", "ITIN", "912-70-1234", r"9\d\d-\d\d-\d{4}", "", "SSN"),
    _Number(
        "cn",
        "resident id",
        "11010519491231002X",
        rf"[1-8]\d{{5}}(?:{_BIRTH_DATE}| {_BIRTH_DATE} )\d{{3}}[0-9Xx]",
        "iso7064.mod_11_2",
    ),
    _Number("ar", "CUIL", "20-26756539-3", r"2[0347]-\d{8}-\d", "ar.cuit"),
    _Number("be", "national number", "85.07.30-033.28", r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", "be.nn"),
    _Number("br", "CPF", "390.533.447-05", r"\d{3}\.\d{3}\.\d{3}-\d\d", "br.cpf"),
    _Number("ch", "AHV number", "756.9217.0769.85", r"756\.\d{4}\.\d{4}\.\d\d", "ch.ssn"),
    _Number("cl", "RUT", "12.531.909-2", r"\d{1,2}\.\d{3}\.\d{3}-[0-9Kk]", "cl.rut"),
    _Number("cz", "birth number", "710319/2745", r"\d\d[0156]\d[0-3]\d/\d{4}", "cz.rc"),
    _Number("es", "DNI", "54362315K", r"\d{8}-?[A-HJ-NP-TV-Z]", "es.dni"),
    _Number("es", "NIE", "X2482300W", r"[XYZ]-?\d{7}-?[A-Z]", "es.nie"),
    _Number("fi", "HETU", "131052-308T", r"[0-3]\d[01]\d{3}[-A]\d{3}[A-Y]", "fi.hetu"),
    _Number("fr", "NIR", "2 95 10 99 126 111 93", r"[12] \d\d [01]\d \d[0-9AB] \d{3} \d{3} \d\d", "fr.nir"),
    _Number(
        "gb",
        "National Insurance number",
        "AB 12 34 56 C",
        r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z](?: \d\d \d\d \d\d |\d{6})[A-D]",
    ),
    _Number("in", "Aadhaar", "2341 2341 2346", r"[2-9]\d{3} \d{4} \d{4}", "in_.aadhaar"),
    _Number("in", "PAN", "ACUPA7085R", r"[A-Z]{3}P[A-Z]\d{4}[A-Z]", "in_.pan"),
    # These two shapes are nothing else, even with a mistyped check character.
    _Number("it", "codice fiscale", "RCCMNL83S18D969H", r"[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]"),
    _Number("mx", "CURP", "BOXW310820HNERXN09", r"[A-Z]{4}\d{6}[HM][A-Z]{5}[0-9A-Z]\d"),
    _Number("kr", "RRN", "971013-9019902", r"\d\d[01]\d[0-3]\d-\d{7}", "kr.rrn"),
    _Number("mx", "RFC", "GODE561231GR8", r"[A-Z]{4}\d\d[01]\d[0-3]\d[0-9A-Z]{3}", "mx.rfc"),
    _Number("my", "NRIC", "770305-02-1234", r"\d\d[01]\d[0-3]\d-\d\d-\d{4}", "my.nric"),
    _Number("se", "personnummer", "880320-0016", r"(?:19|20)?\d\d[01]\d[0-3]\d[-+]\d{4}", "se.personnummer"),
    _Number("sg", "NRIC", "S1234567D", r"[STFG]\d{7}[A-Z]"),
    _Number("th", "PIN", "1-2345-45678-78-1", r"[1-8]-\d{4}-\d{5}-\d\d-\d", "th.pin"),
]


def _rule(number: _Number) -> Rule:
    name = "-".join([number.region, *re.findall(r"[a-z]+", number.name.lower())])

    def valid(match: re.Match[str]) -> bool:
        text, value = match.string, match[0]
        if " " in value and (among_numbers(text, *match.span()) or in_hex_dump(text, *match.span())):
            return False
        if number.region != "cn" and has_machine_label(text, match.start()):
            return False
        compact = value.replace(" ", "").upper()
        return not number.validator or bool(import_module(f"stdnum.{number.validator}").is_valid(compact))

    return Rule(
        name,
        number.type,
        rf"(?:^|[^0-9A-Za-z]){number.shape}{NO_DIGIT_AFTER}",
        Around(
            f"{ALONE_BEFORE}{number.shape}{ALONE_OR_BEFORE_WORD if number.region == 'cn' else ALONE_AFTER}",
            valid,
            back=24,
            ahead=4,
        ),
        region=number.region,
        clue=next((clue for clue in (LONG_NUMBER, JUMBLE) if re.search(clue, number.example)), ""),
        summary=number.name,
        matches=(f"It reads «{number.example}».",),
        rejects=(f"{number.example}77", f"0.{number.example}"),
    )


RULES = [_rule(number) for number in _NUMBERS]
