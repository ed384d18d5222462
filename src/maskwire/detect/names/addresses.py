"""Street addresses in alphabetic scripts: an anchor such as `12 Elm Road`, grown to its unit, town and postcode."""

import re
from collections.abc import Iterator
from functools import cache

from maskwire.detect.rule import Range, Rule
from maskwire.detect.scanner import Scanner

_KINDS = (
    "street|st|road|rd|avenue|ave|boulevard|blvd|drive|dr|lane|ln|court|ct|place|pl|square|sq|terrace|crescent|cres"
    "|cir|ter|trl|tce|pde|cl|close|way"
    "|highway|hwy|parkway|pkwy|circle|trail|alley|row|mews|walk|gardens|grove|parade|quay|wharf|plaza|loop|pike"
    "|turnpike"
    "|esplanade|broadway|marg|nagar|hill|park|ridge|heights|green|rise|view|crossing|point|run|cove|path|gate|pass"
    "|bend|trace|hollow|landing|commons|circuit|vale|fields|meadows?|yard|wynd|brae|promenade|embankment|approach"
    "|croft|chase"
)
_SURE_KINDS = (
    "street|st|road|rd|avenue|ave|boulevard|blvd|drive|lane|terrace|crescent|highway|parkway|mews|court|way(?! "
    "(?:to|of|too|more|back|street))"
)
_LEADING_KINDS = (
    r"rue|rua|rúa|r\.|avenue|avenida|avda\.?|av\.|boulevard|bd|allée|chemin|impasse|quai|place|route|via|viale"
    r"|vicolo|piazza"
    r"|piazzale|corso|largo|strada|calle|c/|carrer|carrera|carretera|camino|paseo|plaza|travessa|praça|estrada"
    r"|alameda|ul\.|ulica"
    r"|al\.|aleja|jalan|soi|thanon|lorong|đường|route|jl\.|ул\.|улица|οδός|λεωφόρος|πλατεία"
)
_ENDINGS = (
    r"-ro|-gil|-daero|-dori|stra(?:ss|ß)e|str\.?|weg|gasse|platz|allee|damm|ring|ufer|straat|laan|gracht|kade|plein"
    r"|dreef|vej|gade|stræde|veien|vegen|vei"
    r"|gata|gatan|gate|vägen|gränd|katu|tie|kuja|vegur|braut|stræti|ova|utca|útja|út|u\.|tér|rkp\.|krt\.|caddesi"
    r"|cad\.|sokak|sok\."
)
_NUMBER_WORDS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|twenty"
_BUILDINGS = (
    "House|Cottage|Farm|Building|Towers?|Court|Lodge|Mansions|Heights|Apartments|Residency|Hall|Barn|Centre|Estate"
)
_UNITS = (
    r"apt|apartment|suite|ste|unit|flat|floor|fl|room|rm|bldg|building|block|blk|level|lot|plot|house|ap|ward"
    r"|district|sector|phase|tower|box|piso|apto|depto|wohnung|shop"
)
_LETTER = r"[^\W\d_\u2e80-\uffff]"
_WORD = rf"{_LETTER}(?:{_LETTER}|['’-]{_LETTER})*+"
_CAPITAL = rf"(?![a-zß-ÿά-ώа-я]){_WORD}"
_LINK_WORD = (
    r"(?:de|del|della|delle|dei|des|du|da|do|dos|das|la|las|los|le|di|van|von|der|den|am|an|im|of|the|upon|on|en|sur"
    r"|y|nad)"
)
_NAME_WORD = rf"(?:{_CAPITAL}\.?|\d{{1,3}}(?i:st|nd|rd|th)|{_LINK_WORD}(?= )|[dl]['’]{_WORD})"
_HOUSE = r"\d{1,6}[A-Za-z]?(?:[-/]\d{1,5}[A-Za-z]?){0,2}(?![\w%]|[.,:]\d)"
_UNIT = (
    rf"(?:(?i:{_UNITS})\b\.? ?#?(?:[A-Za-z]-?)?\d[\w/-]{{0,6}}|(?i:apt|apartment|unit|flat|suite|block)\.? [A-Z]\b"
    r"|# ?\d[\w-]{0,6}|\d{1,2}(?:st|nd|rd|th) (?i:floor)|\d{1,2}[ºª°] ?\w{0,5}"
    r"|\d{1,2}\. ?(?:tv|th|mf|sal|OG|Stock|etg)\b|\d{1,2}(?:e|ème|er) étage)"
)
_BOX = r"(?i:p\.? ?o\.? box|post office box|postbus|postfach|private bag|locked bag) \d{1,6}"
_POSTCODE = (
    r"(?:(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)|[A-Z]\d\d [A-Z\d]{4}"
    r"|\d{4} ?(?:[A-Z]{2}(?= [A-Z])|(?<=\n.{5})[a-z]{2}(?= [a-z]))"
    r"|\d{5}-\d{3,4}|\d{3,4}-\d{3,4}|\d\d-\d{3}|\d{3} \d{2,3}|(?:[A-Z]{1,2}-?)?\d{4,7})"
    r"(?![A-Za-z0-9%]|[-.:/]\d| \d\d\b(?! [A-Z]))"
)
_NOT_BEFORE = r"(?<![A-Za-z0-9.,/:$#=_-])"

_STREET = re.compile(
    rf"{_NOT_BEFORE}(?:{_BOX}"
    rf"|(?i:(?:psc|unit|cmr) \d{{3,4}},? box \d{{1,4}}|us(?:s|ns|nv|cgc) {_WORD})\s{{1,3}}(?i:[afd]po a[aep]) \d{{5}}"
    rf"|(?:{_HOUSE}|(?i:{_NUMBER_WORDS})),? (?:{_NAME_WORD} ){{1,4}}(?i:{_KINDS})\b(?:\.(?=,| [A-Z#]))?"
    r"(?: (?:[NS][EW]?|[EW]|North|South|East|West)\b| \d{1,3}(?=,|\r?\n))?"
    rf"|{_HOUSE} (?:(?!(?:the|a|an|of|to|in|on|for|and|or|per|hard|disk|is|that|either|which|this)\b)"
    rf"(?:{_WORD}|\d+(?:st|nd|rd|th)) ){{1,3}}(?:{_SURE_KINDS})\b"
    rf"|{_HOUSE},? (?:bis )?(?i:{_LEADING_KINDS})(?: {_LINK_WORD}){{0,3}}"
    rf"(?:(?: {_NAME_WORD}){{1,4}}(?<![ .])(?: \d{{1,2}}(?=,))?|(?: {_WORD}){{1,3}}(?=,? \d{{5}}))"
    rf"|(?:(?=[A-ZΑ-ΩА-Я])(?i:{_LEADING_KINDS})|ul\.|ул\.)(?: (?:\d+(?= de)|{_NAME_WORD})){{1,5}},? "
    rf"(?:(?i:no|nº|n)\.? ?)?{_HOUSE}"
    rf"|(?:{_CAPITAL} ){{0,2}}(?:{_CAPITAL}(?: {_WORD})? (?i:{_ENDINGS})|{_LETTER}[\w-]{{2,}}?(?:{_ENDINGS})) "
    rf"(?:No:? ?)?{_HOUSE}(?:-gil)?)"
)
# With no word for a street, a number and a name make an address only beside a unit or a postcode, or after a cue.
_BARE_STREET = re.compile(
    rf"{_NOT_BEFORE}(?:(?:{_HOUSE} ){{1,2}}(?:{_WORD}[./]? ){{0,5}}{_WORD}(?:\.? {_HOUSE}\.?){{0,2}}"
    rf"|(?:{_CAPITAL}\.? ){{1,3}}(?:{_HOUSE}\.?|(?=[A-Z])(?i:{_KINDS})(?=[,\n])))"
)
_CUE = re.compile(
    r"(?i)(?:address(?:es)?(?: is| to|:)?|\b(?:liv|resid|locat)\w+ (?:at|on|in)|\b(?:is|are) (?:at|on)"
    r"|\b(?:sen[dt]|ship|deliver|mail|return|mov)\w*(?: \w+){0,3} to"
    r"|\b(?:meet|arriv|drop|pick)\w*(?: \w+){0,2} at)[\s:?]{1,8}\Z"
)
_MARGIN = r"[ \t>?*|]{0,8}"
_SEPARATOR = re.compile(rf"\.?(?:,? ?(?:\r?\n{_MARGIN}){{1,2}}(?:, )?|, {{0,2}}| [-–] | {{1,2}})")
_UNIT_PART = re.compile(rf"{_UNIT}|{_BOX}")
_POSTCODE_PART = re.compile(_POSTCODE)
_PLACE = re.compile(
    rf"(?:(?:St|Mt|Ft|Col)\.? )?{_CAPITAL}(?: (?:{_LINK_WORD} ){{0,2}}{_CAPITAL}){{0,3}}(?: \({_WORD}\))?"
    r"(?![A-Za-z0-9@:(]|['’.]\w)"
)
_ANY_PLACE = re.compile(rf"{_WORD}(?: {_WORD}){{0,2}}(?![\w@:(]|['’.]\w)|\d{{1,2}}(?=\r?\n)")
_ENDS_PART = re.compile(rf"[,.?!;)\"，。]|\r?\n|\Z| {{1,2}}(?:\d|{_POSTCODE})")
_NOT_PLACE = re.compile(
    r"(?![A-Z]{2}\b)(?i:i|i'm|please|thanks?|regards|phone|tel|mobile|email|and|but|so|the|we|it|my|on|at|by|for|if"
    r"|dear|call|dob|from|to|is|was|which|where"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|september"
    r"|october|november|december)\b"
)
_BEFORE = re.compile(
    rf"(?:(?:{_UNIT})[, /]{{1,2}}(?:\n{_MARGIN})?(?:(?:{_CAPITAL} ){{0,3}}{_CAPITAL},?[ \n])?"
    rf"|(?:{_UNIT})\r?\n{_MARGIN}|(?<![\w.:-])(?:\d{{1,6}} |\d/\d, |RR \d, )|(?i:no|blk|block)\.? ?"
    rf"|\b(?:{_CAPITAL} ){{1,3}}(?:{_BUILDINGS})(?:, ?\n?|\r?\n){_MARGIN}){{1,3}}\Z"
)
_CORNER = re.compile(rf"(?i:the corner of) (?:[\w./'’-]+ ){{1,7}}?and (?:{_NAME_WORD} ){{0,3}}{_CAPITAL}")
_POSTAL_LINE = re.compile(
    rf"[,\n] ?(?:\d{{4,5}}|\d{{3}} \d\d|\d\d-\d{{3}}|\d{{4}}-\d{{3}}|\d{{4}} [A-Z]{{2}}) {_CAPITAL}"
    r"|[A-Z]\d\w? \d[A-Z]\w|[A-Z]{2,3} \d{4}"
)
_SHORT_PART = (
    rf"(?:\(?(?:\d[\w./º°-]*|{_CAPITAL}\.?|{_LINK_WORD}\b|[a-z]{{1,4}}\.(?= \d))\)?)"
    rf"(?: \(?(?:\d[\w./º°-]*|{_CAPITAL}|{_LINK_WORD}\b)\)?){{0,3}}?"
)
_BRIDGE = re.compile(
    rf"(?:-[A-Z]\b|(?: [A-Z]\b| \d{{1,3}}\b){{1,2}})?(?:(?:, ?|,?\r?\n| ){_SHORT_PART}){{0,5}}?(?:, ?|,?\r?\n| )"
    rf"(?=(?:{_POSTCODE}))"
)
# An address with no street that we know, told by its postcode.
_TOWN_LINE = re.compile(
    rf"(?<![\w-])(?:(?=[A-Z0-9]){_SHORT_PART}, ){{0,5}}{_CAPITAL}(?: {_CAPITAL}){{0,2}}"
    r"(?:,? [A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|,? [A-Z]\d[A-Z] \d[A-Z]\d|, [A-Z]{2} \d{5}(?:-\d{4})?)\b"
    rf"|(?<![\w-])(?:{_CAPITAL} ){{1,3}}{_HOUSE}(?:, |\r?\n)(?:\d{{4,5}}|\d{{3}} \d\d) {_CAPITAL}"
)
_NOT_A_STREET = re.compile(
    r"\A\d+ (?:the|[KMGT]B)\b|(?i:hard|disk|flash|google) [Dd]rive|\A[a-z]\w*(?:ring|tie|gate|ova) "
)
_DISTRICT = re.compile(r" (?:\d{1,2}|[A-Z])(?=[.,;)]|\r?\n|\Z)")
MOST_PARTS = 9
REACH = 90


def _grow(text: str, end: int, caseless: bool) -> tuple[int, bool]:
    """The end of the address whose street ends at `end`, and whether a unit or a postcode confirms it."""
    position, confirmed, places, has_postcode = end, False, 0, False
    for _ in range(MOST_PARTS):
        gap = _SEPARATOR.match(text, position)
        if not gap:
            break
        at, new_line = gap.end(), "\n" in gap[0]
        if part := _UNIT_PART.match(text, at):
            end, confirmed = part.end(), True
        elif gap[0].startswith(". ") or (gap[0].count("\n") > 1 and not places):
            break
        elif (
            not has_postcode
            and (part := _POSTCODE_PART.match(text, at))
            and (places or gap[0] != " " or _PLACE.match(text, part.end() + 1))
        ):
            end, confirmed, has_postcode = part.end(), True, True
            places = min(places, 3) if places else -1  # the town may still follow
        elif places < 4 and not _NOT_PLACE.match(text, at) and (part := _PLACE.match(text, at)):
            closed = _ENDS_PART.match(text, part.end())
            if has_postcode and places < 0 and (district := _DISTRICT.match(text, part.end())):
                return district.end(), True
            if new_line and (
                not closed
                or (has_postcode and text[part.end() : part.end() + 1] == " ")
                or (has_postcode and places > 0 and gap[0].count("\n") > 1)
            ):
                break
            if closed or gap[0] != " " or confirmed or places:
                end = part.end()
            places = 4 if has_postcode and places > 0 else abs(places) + (places >= 0)
        elif (
            places < 4
            and (places < 0 or not has_postcode)
            and not _NOT_PLACE.match(text, at)
            and (part := _ANY_PLACE.match(text, at))
        ):
            # Without capitals, a word is a town only if a postcode follows or the text has none at all.
            if caseless and places < 0:
                return at + len(part[0].split()[0]), True
            if caseless and gap[0] != " " and _ENDS_PART.match(text, part.end()):
                end = part.end()
            places = abs(places) + 1
        else:
            break
        position = part.end()
    return end, confirmed


def _reach_postcode(text: str, end: int) -> int:
    """Short parts of any kind belong to an address when a postcode follows them."""
    bridge = _BRIDGE.match(text, end)
    return _grow(text, bridge.end() - 1, False)[0] if bridge else end


def _addresses_near(text: str, at: int) -> Iterator[Range]:
    window = max(at - REACH, 0)
    caseless = text[window : at + REACH].islower()
    if corner := _CORNER.search(text, max(at - 16, 0), at + REACH):
        yield corner.span()
        return
    for pattern in (_STREET, _BARE_STREET):
        for street in pattern.finditer(text, window, at + REACH):
            if street.start() >= at:
                break
            if street.end() < at - 70:
                continue
            start = street.start()
            if pattern is _BARE_STREET and _UNIT_PART.match(text, start):
                continue
            if pattern is _BARE_STREET:
                # The name must not swallow the unit that follows it.
                unit = _UNIT_PART.search(text, start + 1, street.end() + 8)
                street = (unit and pattern.match(text, start, unit.start() - 1)) or street
            end, confirmed = _grow(text, street.end(), caseless)
            before = _BEFORE.search(text, max(start - 80, 0), start)
            start = before.start() if before else start
            if end < at - 12:
                continue
            if "opyright" in text[max(start - 40, 0) : start].rpartition("\n")[2] or street[0].startswith("Copyright"):
                continue
            if _NOT_A_STREET.search(street[0]):
                continue
            sure = pattern is _STREET and (
                confirmed or not street[0].islower() or caseless or _CUE.search(text, max(start - 40, 0), start)
            )
            if sure or _is_confirmed(text, start, street, end, confirmed, caseless):
                yield start, max(end, _reach_postcode(text, street.end()))
                return
    for town in _TOWN_LINE.finditer(text, max(at - REACH, 0), at + 24):
        if town.start() < at <= town.end() + 1:
            yield town.start(), _grow(text, town.end(), False)[0]


def _is_confirmed(text: str, start: int, street: re.Match[str], end: int, confirmed: bool, caseless: bool) -> bool:
    named = re.search(_CAPITAL, street[0]) and not _NOT_PLACE.match(street[0].lstrip("0123456789 "))
    has_unit = _UNIT_PART.search(text, start, end)
    has_town = len(re.findall(r"[,\n]", text[street.end() : end])) >= 1 and re.search(_LETTER, text[street.end() : end])
    if _CUE.search(text, max(start - 40, 0), start):
        return bool(
            confirmed or has_town or (named and re.search(r"(?i)address|liv|resid", text[max(start - 40, 0) : start]))
        )
    return bool(
        (named or caseless)
        and has_town
        and (
            has_unit
            or (confirmed and named and (street[0][0].isdigit() or _POSTAL_LINE.search(text, street.end(), end)))
        )
    )


@cache
def _scanner() -> Scanner:
    high = r"\x80-\xff"
    triggers = [
        rf"(?i)(?:\d[a-z]?,?|\b(?:{_NUMBER_WORDS})) (?:[a-z0-9{high}.'-]+ ){{1,4}}(?:{_KINDS})\b",
        rf"(?i)(?:^|[^a-z])(?:{_LEADING_KINDS}) (?:de |la |du |d[ao]s? |de[a-z]* |di |\d+ de )*(?-i:[A-Z{high}])",
        r"(?i)\d,? (?:rue|avenue|boulevard|chemin|impasse|quai) |\b(?:ward|district|sector) \d"
        r"|(?-i:[a-z] (?:Road|Street)),\s",
        rf"(?i)(?:{_ENDINGS}) (?:no:? ?)?\d|box \d|[afd]po a[aep] \d|the corner of|(?-i:, [A-Z]{{2}} \d{{5}})",
        r"(?i)\b(?:apt|apartment|suite|unit|flat)\.? #?\d|(?:address(?:es)?(?: is|:)|\b(?:at|to|on|in))\s+"
        rf"(?:\d+ (?:\d+ )?(?-i:[A-Z{high}])|(?-i:[A-Z][a-z{high}]+) \d)",
        rf"\d [A-Za-z{high}.' -]+ ?\d*\.?[,\n][ >,]*[A-Z{high}][A-Za-z{high} ,\n-]* ?\d{{3}}[\d-]",
        rf"[a-z{high}] \d[0-9a-zA-Z/]*[,\n] ?\d[\d -]{{3,7}} [A-Z{high}]"
        r"|[a-z,\n] ?[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|[A-Z]\d[A-Z] \d[A-Z]\d",
    ]
    return Scanner(
        [Rule("address", "ADDRESS", "|".join(f"(?:{trigger})" for trigger in triggers), _addresses_near, (), ())]
    )


def find_addresses(text: str) -> list[Range]:
    return [(span.start, span.end) for span in _scanner().scan(text)]
