"""Whether an unquoted value is a literal. In source code it would be an expression or an identifier."""

import re

from maskwire.detect.judges.secret_values import is_expression
from maskwire.detect.judges.verdicts import Case
from maskwire.detect.judges.wordiness import reads_as_words
from maskwire.detect.layouts.slots import Joint
from maskwire.detect.names.lexicon import commonness, commonness_anywhere
from maskwire.detect.patterns import regex

_DECLARATION = regex(r"\b(?:const|let|var|val|final|return|if|def|fn|func|self|this|[Ss]tring|auto|param)\b|->|\$\Z")
# Each sign begins with a mark and not a letter, which makes the search many times faster.
_CALL, _LINE_OF_CODE = r"\((?<=[\w>\]]\()", r";\s*\n|\{\s*\n|\n(?: +(?:if|for|else|elif)\b.*:|\t+\w+:.*,)$"
_SIGN_OF_CODE = regex(rf"{_CALL}|{_LINE_OF_CODE}|\"\"\"", re.MULTILINE)
_KEYWORD = regex(r"\b(?:import |self\b|return\b)")
_CAMEL_CASE = regex(r"[A-Z]?[a-z]+[A-Z][A-Za-z]*")
_TYPE_NAME = regex(r"[A-Z][A-Za-z]+|bytes|bool(?:ean)?|int|number|any|object|char")
_IDENTIFIER = regex(r"[A-Za-z_]\w*!?")
_NUMBERED_VARIABLE = regex(r"[a-z_]+\d|\w+(?:8|16|32|64|256)|\w+\d[A-Za-z_]+")
_LINE_END = regex(r"[\r\n\x0b\x0c\"」]|\Z| +#")
# Arguments in source code have commas between them.
_AFTER_ANOTHER_SETTING = regex(r"\w=[^\s,()]+ \Z")
_FIELD_LEADS = ("--", "-D", ";", "; ", "&", "?")

# What follows a key in JSON, also in JSON that is quoted.
ENDS_A_KEY = regex(r"\\*[\"'] ?:")
ACCOUNT_NEARBY = regex(r"(?i)user|login|mail|host|smtp|account|admin|usu[aá]rio|nutzer|utente|utilisateur")

EXPRESSION = "it is an expression in source code"
VARIABLE = "it is the name of a variable"
PROSE = "it is the next word of a sentence"


def has_code_nearby(text: str, start: int, end: int) -> bool:
    around = f"{text[max(start - 160, 0) : start]}\0{text[end : end + 100]}"
    if _SIGN_OF_CODE.search(around):
        return True
    return ("import " in around or "self" in around or "return" in around) and bool(_KEYWORD.search(around))


_BLOCK_OPENS = r"(?:def|if|elif|while|for|with|except) (?=[^\n]*(?::\r?\n|\w\())"
_STATEMENT_OPENS = r"(?:return |raise |del )?(?:[a-z_][\w.]*(?:, [a-z_][\w.]*)* = )*(?:self\.|[A-Za-z_][\w.]*\((?!s\)))"
_IMPORTS = r"(?:from [\w.]+ )?import [\w., ]+$"
# Names, brackets and operators. No string but an empty one, no comment, and no digit that a value could hold.
_WITHOUT_LITERALS = r"(?:[A-Za-z_ .,()\[\]=*+<>!-]++|:(?! \w)|''|\"\"|\b\d\b)*+$"
_STATEMENT_WITHOUT_LITERAL = regex(
    rf"(?:[ \t]{{2,}}+|(?=def |import |from ))(?={_BLOCK_OPENS}|{_STATEMENT_OPENS}|{_IMPORTS}){_WITHOUT_LITERALS}",
    re.MULTILINE,
)
_LITERAL_BELOW = regex(r"(?:(?<=[(=])|[^\n]*(?:\n[^\n]*){0,2}?[A-Za-z](?:\d\d|\d[A-Za-z]|[!&@]\w))")
_LONGEST_STATEMENT = 160


def is_in_statement_without_literal(text: str, at: int) -> bool:
    """In a line such as `login(user, password)`, a label is only a variable's name. Source code is full of them."""
    start = text.rfind("\n", max(at - _LONGEST_STATEMENT, 0), at - 1) + 1
    if not start or not (line := _STATEMENT_WITHOUT_LITERAL.match(text, start, at + _LONGEST_STATEMENT)):
        return False
    is_whole_line = text.startswith("\n", line.end())
    return is_whole_line and not _LITERAL_BELOW.match(text, line.end(), line.end() + _LONGEST_STATEMENT)


class BareValue:
    def __init__(self, case: Case) -> None:
        self._case, self._value = case, case.value
        self._lead, self._name, self._operator = case.mention.lead, case.mention.name, case.slot.operator
        self._ends_line = bool(_LINE_END.match(case.text, case.slot.end))
        # As in a .env file, a flag, a connection string or a query, where nothing is ever a variable.
        self.is_exported = self._operator == "=" and self._name.isupper()
        self._is_field = self.is_exported or (self._operator == "=" and self._lead.endswith(_FIELD_LEADS))
        self._is_field |= self._operator == "=" and bool(_AFTER_ANOTHER_SETTING.search(self._lead))
        self._is_declared = bool(
            _DECLARATION.search(self._lead)
            or self._name.startswith(("self.", "this."))
            or self._operator.strip() not in ("=", ":", "：", "＝")
        )
        self._in_code = not self._is_field and (
            self._is_declared
            or self._value.endswith("()")
            or has_code_nearby(case.text, case.slot.start, case.slot.end)
        )

    def why_no_literal(self) -> str:
        value = self._value
        if self._is_expression():
            return EXPRESSION
        after_space = self._case.slot.joint is Joint.SPACE
        if after_space and self._is_caption():
            return PROSE
        if not _IDENTIFIER.fullmatch(value) or (len(value) >= 6 and not reads_as_words(value)):
            is_prose = after_space and not self._lead.strip() and not (self._ends_line and value[-1] not in ".,")
            return PROSE if is_prose else ""
        if any(map(str.isdigit, value)):
            return self._why_no_numbered_word()
        return self._why_no_word_after_space() if after_space else self._why_no_plain_word()

    def _is_caption(self) -> bool:
        """`Kennwort ändern` on a button, unless it stands below an account's name."""
        value, start = self._value.rstrip("?:"), self._case.mention.start
        is_phrase = not self._lead.strip() and self._name.istitle() and value.isalpha() and value.islower()
        is_ordinary = is_phrase and commonness_anywhere(value)
        return bool(is_ordinary) and not ACCOUNT_NEARBY.search(self._case.text, max(start - 80, 0), start)

    def _is_expression(self) -> bool:
        value = self._value
        opens_call = value.endswith("(") and " " in self._operator and "=" in self._operator
        if value.startswith(("[{", "[(", "{*")) or opens_call:
            return True
        is_dotted_literal = self._is_field and re.fullmatch(r"[\w.]+", value) and not value.islower()
        return is_expression(value, self._in_code) and not is_dotted_literal

    def _why_no_numbered_word(self) -> str:
        if self._is_field:
            return ""
        ends_argument = self._case.text[self._case.slot.end : self._case.slot.end + 1] in (",", ";", ")")
        is_variable = _NUMBERED_VARIABLE.fullmatch(self._value) and (self._in_code or ends_argument)
        return VARIABLE if self._is_declared or is_variable else ""

    def _why_no_word_after_space(self) -> str:
        text, slot = self._case.text, self._case.slot
        ends_argument = self._ends_line or text.startswith(" -", slot.end)
        is_heading = not self._lead.strip() and self._name.lower().startswith("pass")  # `Password rules`
        in_netrc = "login" in text[max(slot.start - 80, 0) : slot.start]
        is_in_block = self._lead.isspace() and self._name.islower() and not commonness(self._value.lower())
        return "" if ends_argument and (in_netrc or is_in_block or not is_heading) else PROSE

    def _why_no_plain_word(self) -> str:
        value = self._value
        if self._is_field:
            return VARIABLE if value.isupper() else ""
        if ":" in self._operator and self._lead.isspace() and _TYPE_NAME.fullmatch(value):
            return "it is the name of a type"
        if self._in_code or "_" in value or _CAMEL_CASE.fullmatch(value):
            return VARIABLE
        return "" if self._ends_line and len(value) >= 4 else PROSE
