"""Personal numbers by region. A telling shape needs its checksum; a labelled number needs none."""

import re
from importlib import import_module
from typing import NamedTuple

from maskwire.detect.rule import LONG_NUMBER, NO_DIGIT_AFTER, Around, Rule
from maskwire.detect.rules.numbers import (
    ALONE_AFTER,
    ALONE_BEFORE,
    ALONE_OR_BEFORE_WORD,
    DATE,
    among_numbers,
    digits_of,
    has_machine_label,
    in_hex_dump,
)


class _Number(NamedTuple):
    region: str
    name: str
    labels: str
    example: str
    shape: str = ""  # only a form that is telling without a label
    validator: str = ""  # a python-stdnum module
    type: str = "ID_CARD"


_BIRTH_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d"
_NUMBERS = [
    _Number(
        "us", "SSN", r"ssn|social[ _-]?security|ss#|social(?= is|:)", "536-90-4399",
        r"[0-8]\d\d-\d\d-\d{4}", "us.ssn", "SSN"
    ),
    # Any number in the 900s: the ranges that the IRS issues keep growing.
    _Number("us", "ITIN", r"itin|taxpayer[ _-]?id(?:entification)?", "912-70-1234", r"9\d\d-\d\d-\d{4}", "", "SSN"),
    _Number(
        "cn", "resident id", r"身份证|身份證|证件|公民身份|shenfenzheng", "11010519491231002X",
        rf"[1-8]\d{{5}}(?:{_BIRTH_DATE}| {_BIRTH_DATE} )\d{{3}}[0-9Xx]", "iso7064.mod_11_2",
    ),
    _Number("ar", "CUIL", r"cuil|cuit", "20-26756539-3", r"2[0347]-\d{8}-\d", "ar.cuit"),
    _Number("at", "social insurance number", r"svnr|sozialversicherungsnummer", "1237 010180"),
    _Number("au", "tax file number", r"tfn|tax[ _-]?file|medicare", "123 456 782"),
    _Number(
        "be", "national number", r"rijksregisternummer|registre national|niss|insz", "85.07.30-033.28",
        r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", "be.nn",
    ),
    _Number("br", "CPF", r"cpf", "390.533.447-05", r"\d{3}\.\d{3}\.\d{3}-\d\d", "br.cpf"),
    _Number("ca", "SIN", r"(?-i:SIN|NAS)|social[ _-]?insurance|assurance sociale", "123-456-782"),
    _Number("ch", "AHV number", r"ahv|avs", "756.9217.0769.85", r"756\.\d{4}\.\d{4}\.\d\d", "ch.ssn"),
    _Number("cl", "RUT", r"(?-i:RUT)", "12.531.909-2", r"\d{1,2}\.\d{3}\.\d{3}-[0-9Kk]", "cl.rut"),
    _Number("cz", "birth number", r"rodné číslo|rodne[ _]?cislo", "710319/2745", r"\d\d[0156]\d[0-3]\d/\d{4}", "cz.rc"),
    _Number(
        "de", "tax id", r"idnr|steuer-?id(?:entifikationsnummer)?|identifikationsnummer|personalausweis(?:nummer)?",
        "36 574 261 809",
    ),
    _Number("dk", "CPR", r"cpr", "211062-5629"),
    _Number("ee", "personal code", r"isikukood", "36805280109"),
    _Number("es", "DNI", r"dni|nif", "54362315K", r"\d{8}-?[A-HJ-NP-TV-Z]", "es.dni"),
    _Number("es", "NIE", r"(?-i:NIE)", "X2482300W", r"[XYZ]-?\d{7}-?[A-Z]", "es.nie"),
    _Number("fi", "HETU", r"hetu|henkilötunnus", "131052-308T", r"[0-3]\d[01]\d{3}[-A]\d{3}[A-Y]", "fi.hetu"),
    _Number(
        "fr", "NIR", r"nir|insee|sécurité sociale|securite sociale|sécu", "2 95 10 99 126 111 93",
        r"[12] \d\d [01]\d \d[0-9AB] \d{3} \d{3} \d\d", "fr.nir",
    ),
    _Number(
        "gb", "National Insurance number", r"nino|national[ _-]?insurance|(?-i:NI)", "AB 12 34 56 C",
        r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z](?: \d\d \d\d \d\d |\d{6})[A-D]",
    ),
    _Number("gb", "NHS number", r"nhs", "943 476 5919"),
    _Number("gr", "AMKA", r"amka", "01013099997"),
    _Number("hk", "HKID", r"hkid", "A1234563"),
    _Number("id", "NIK", r"(?-i:NIK)|ktp", "3171011708450001"),
    _Number("ie", "PPS number", r"ppsn?", "6433435FA"),
    _Number("il", "identity number", r"teudat zehut|תעודת זהות", "039337423"),
    _Number("in", "Aadhaar", r"aadhaar|aadhar|uidai", "2341 2341 2346", r"[2-9]\d{3} \d{4} \d{4}", "in_.aadhaar"),
    _Number("in", "PAN", r"(?-i:PAN)(?: card)?", "ACUPA7085R", r"[A-Z]{3}P[A-Z]\d{4}[A-Z]", "in_.pan"),
    _Number(
        "it", "codice fiscale", r"codice[ _]?fiscale", "RCCMNL83S18D969H",
        r"[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]", "it.codicefiscale",
    ),
    _Number("jp", "My Number", r"マイナンバー|個人番号", "6214 9832 0257"),
    _Number("kr", "RRN", r"rrn|주민등록번호|주민번호", "971013-9019902", r"\d\d[01]\d[0-3]\d-\d{7}", "kr.rrn"),
    _Number("mx", "CURP", r"curp", "BOXW310820HNERXN09", r"[A-Z]{4}\d{6}[HM][A-Z]{5}[0-9A-Z]\d", "mx.curp"),
    _Number("my", "NRIC", r"mykad", "770305-02-1234", r"\d\d[01]\d[0-3]\d-\d\d-\d{4}", "my.nric"),
    _Number("nl", "BSN", r"bsn|burgerservicenummer|sofinummer", "111222333"),
    _Number("no", "birth number", r"fødselsnummer|fodselsnummer|fnr", "151086 95088"),
    _Number("pl", "PESEL", r"pesel", "44051401359"),
    _Number("pt", "NIF", r"contribuinte|cartão de cidadão", "501964843"),
    _Number("ro", "CNP", r"cnp", "1630615123457"),
    _Number("ru", "SNILS and INN", r"СНИЛС|ИНН|snils", "112-233-445 95"),
    _Number(
        "se", "personnummer", r"personnummer", "880320-0016", r"(?:19|20)?\d\d[01]\d[0-3]\d[-+]\d{4}", "se.personnummer"
    ),
    _Number("sg", "NRIC", r"nric", "S1234567D"),
    _Number("th", "PIN", r"บัตรประชาชน", "1-2345-45678-78-1", r"[1-8]-\d{4}-\d{5}-\d\d-\d", "th.pin"),
    _Number("tr", "T.C. Kimlik", r"kimlik|tckn", "17291716060"),
    _Number("za", "identity number", r"(?:sa|rsa|south african) id", "7503305044089"),
    _Number(
        "", "national id or passport",
        r"national[ _-]?id(?:entity|entification)?|(?:id|identity)[ _-]?card|(?:resident|citizen|tax)[ _-]?id"
        r"|(?-i:ID) (?:number|no)|identity (?:number|no)|passport|护照|driver'?s?[ _-]?licen[cs]e",
        "X12345678",
    ),
]  # fmt: skip

_FILLER = (
    r"(?:[ _.-]{0,2}(?:numbers?|numero|número|nummer|num|no|nr|id|card|code|is|was|es|est|ist|är|é|er|on file"
    r"|号码?|號碼?|是|为|は|는|\([a-z ]{2,12}\))){0,4}[^\w\n]{0,8}(?:\r?\n[ \t]{0,8})?"
)
_VALUE = (
    r"(?P<value>(?-i:(?:[A-Z]{1,6}[ -]?)?\d[0-9A-Z]{0,19}(?:[ ./+-][0-9][0-9A-Z]{0,9}){0,6}"
    r"(?:[ -][A-Z]|x|\([0-9A]\))?))"
    r"(?![0-9A-Za-z])"
)


def _long_enough(match: re.Match[str]) -> bool:
    value = match["value"]
    digits = digits_of(value)
    enough = len(digits) >= 7 or (len(digits) >= 4 and sum(map(str.isalnum, value)) >= 8)
    return enough and len(set(digits)) > 1 and not DATE.fullmatch(value)


def _rules(number: _Number) -> list[Rule]:
    name = "-".join(filter(None, [number.region, *re.findall(r"[a-z]+", number.name.lower())]))
    label = re.sub(r"\(\?-i:(\w+).*|\[.*?\]\??|\(\?:(\w+).*?\)|[|?].*", r"\1\2", number.labels)
    trigger = re.sub(r"\(\?=(.*?)\)", r"(?:\1)", number.labels)
    rules = [
        Rule(
            f"{name}-labelled",
            number.type,
            rf"(?i)(?:{trigger})(?:[^a-z]|n[ouru]|id|card)",
            Around(rf"(?i)(?:(?<![a-z])|(?-i:(?=[A-Z])))(?:{number.labels}){_FILLER}{_VALUE}", _long_enough, 36, 80),
            region=number.region,
            summary=f"{number.name}, labelled",
            matches=(f"{label}: «{number.example}», thanks",),
            rejects=(f"{label}: 12", f"{label} 2026-11-04"),
        )
    ]
    if not number.shape:
        return rules

    def valid(match: re.Match[str]) -> bool:
        text, value = match.string, match[0]
        if " " in value and (among_numbers(text, *match.span()) or in_hex_dump(text, *match.span())):
            return False
        if number.region != "cn" and has_machine_label(text, match.start()):
            return False
        compact = value.replace(" ", "").upper()
        return not number.validator or bool(import_module(f"stdnum.{number.validator}").is_valid(compact))

    shaped = Rule(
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
        numeric=bool(re.search(LONG_NUMBER, number.example)),
        summary=number.name,
        matches=(f"It reads «{number.example}».",),
        rejects=(f"{number.example}77", f"0.{number.example}"),
    )
    return [shaped, *rules]


RULES = [rule for number in _NUMBERS for rule in _rules(number)]
