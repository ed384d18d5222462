"""Secrets that a name gives away, in configuration, code, markup and command lines."""

import re
import string
from collections.abc import Iterable
from typing import NamedTuple

from maskwire.detect.rule import MARGIN, Range, Rule
from maskwire.detect.rules.secret_literals import JUDGED, read_literal, whole_literal
from maskwire.detect.rules.secret_names import NAME_WORDS, PASSWORD_WORDS, Holds, what_it_holds, words_of
from maskwire.detect.rules.secret_values import is_expression, is_secret, is_stand_in
from maskwire.detect.rules.wordiness import reads_as_words

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-."
_DISTANT_NAMES = ("password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key")
_LINK_CHARACTERS = " \t\x0c\\\"'`*[]:=>(,?|：＝"
_QUOTE = r"\\{0,7}[\"'`]"
_SPACE = r"[ \t\x0c]{0,40}"
_BREAK = rf"(?:\r?\n|\x0b{{2,8}}){MARGIN}?[ \t]{{0,40}}"
# Calls that only convert or hash their argument.
_WRAPPER = (
    r"(?:(?:new |Some\()?(?:String(?:::from)?|str|\[\]byte|Secret\w*(?:::new)?|Some|Buffer\.from|(?:aws\.)?String"
    rf"|(?i:md5|sha\d*|crypt|password|\w*hash\w*)|)\(\s{{0,40}}(?={_QUOTE}(?![^\n]{{0,240}}[\"'],)))?"
)
# What stands between a name and its value.
_LINK = re.compile(
    # Each in a field of its own: Kubernetes, ECS, .NET, Maven, property lists and Terraform.
    rf"(?P<field>(?:{_QUOTE}|</\w+>)?,?(?:{_BREAK}|\s{{0,60}})(?:<(?:string|value)>"
    rf"|(?<=\s)(?:{_QUOTE})?[Vv]alue(?:{_QUOTE})?{_SPACE}[:=]{_SPACE})"
    r"|\" \{[^{}]{0,200}?\bdefault *= *)"
    r"|(?P<element>\"?(?: \w+=\"[^\"<>]*\"){0,3}>(?:<!\[CDATA\[)?)(?=[^<\s][^<\n]{0,2000}<[/!]|(?<=\[))"
    rf"|(?P<typed>(?:\??: ?[&\w\[\]<>.|' ]{{1,24}}?| (?:string|As String)|\[\d*\]){_SPACE}={_SPACE}"
    rf"|(?:{_QUOTE}[\])])? (?:\|\||\?\?|or) )"
    rf"{_WRAPPER}(?=[bru]?{_QUOTE})"
    rf"|(?:{_QUOTE}| \d)?(?:\]|\*\*)?(?P<operator>{_SPACE}(?:=>|<-|[:?!=]?==?|:(?!:)|[：＝])(?:\*\*(?= ))?{_SPACE})"
    rf"(?:(?P<below>[|>]-?{_BREAK}|{_BREAK}(?={_QUOTE}[^\n:]*\n|[^\s:=]*\d[^\s:=]*(?:\r?\n|\Z)))|{_WRAPPER})"
    rf"|(?P<call>{_QUOTE}, ?|\(| +)(?=b?{_QUOTE})"
    r"|(?P<space>[ \t]+)"
)
_DECLARATION = re.compile(
    r"\b(?:const|let|var|val|final|return|if|def|fn|func|self|this|[Ss]tring|auto|param)\b|->|\$\Z"
)
_CODE_NEARBY = re.compile(
    r"[\w>\]]\(|[;{]\s*\n|\bimport |\bself\b|\"\"\"|\breturn\b|^ +(?:if|for|else|elif)\b.*:$|^\t+\w+:.*,$", re.MULTILINE
)
_CAMEL_CASE = re.compile(r"[A-Z]?[a-z]+(?:[A-Z]+[a-z]*)+")
_TYPE_NAME = re.compile(r"[A-Z][A-Za-z]+|bytes|bool(?:ean)?|int|number|any|object|char")
_COMMAND_LEAD = re.compile(r"(?:(?:^|[\s\"'{])(?:--?|:)|\b(?:ENV|ARG|setx?|setenv|config set|login \S+) +)\Z")
_ACCOUNT_NEARBY = re.compile(r"(?i)user|login|mail|host|smtp|account|admin")
_REST_OF_PHRASE = re.compile(r"[a-z]+(?: [a-z]+){2,23}(?=\r?\n|\Z)")
_LIST_START = re.compile(rf"(?:\[|{_QUOTE},)\s{{0,40}}(?={_QUOTE})")
_LINE_END = re.compile(r"[\r\n\x0b\"」]|\Z| +#")


class _Label(NamedTuple):
    name: str
    lead: str  # what precedes the name on its line
    holds: Holds
    link: re.Match[str]

    @property
    def operator(self) -> str:
        return self.link["operator"] or ("=" if self.link["space"] and self.lead.strip() else ":")

    @property
    def is_exported(self) -> bool:
        return self.operator == "=" and self.name.isupper()


def _label_ending_at(text: str, at: int) -> _Label | None:
    window = max(at - 160, 0)
    head = text[window:at].replace(", b'", ",  '").replace(', b"', ',  "').rstrip(_LINK_CHARACTERS)
    name = head[len(head.rstrip(_NAME_CHARACTERS)) :].lstrip("-.")
    end = window + len(head)
    start = end - len(name)
    before = text[start - 24 : start - 1] if start >= 24 else text[: max(start - 1, 0)]
    two_words = name.lower() in ("key", "token") and text[start - 1 : start] == " " and before[-1:].isalpha()
    holds = what_it_holds(f"{before.split()[-1]} {name}" if two_words else name)
    link = _LINK.match(text, end) if holds else None
    if not link:
        return None
    lead = text[max(start - 120, 0) : start].rpartition("\n")[2]
    if (
        name.lower() == "pass"
        and link[0] != "=" * name.isupper()
        and not _ACCOUNT_NEARBY.search(text, max(start - 80, 0), end + 80)
    ):
        return None  # a test that passed, or a compiler's
    if (name.isupper() and "--- " in lead) or lead.endswith(('? "', "? '")):
        return None
    if link["space"] and lead.strip() and not _COMMAND_LEAD.search(lead):
        return None
    return _Label(name, lead, _weigh_call(name, lead, link["call"], holds) if link["call"] else holds, link)


def _weigh_call(name: str, lead: str, link: str, holds: Holds) -> Holds:
    """A string after a name and no operator is its value only in a setter, a pair or a directive."""
    sets: object
    if link == "(":
        sets = re.search(r"(?i)(?:set|with)\w+\Z|\.\w+\Z", name) and not re.search(r"(?i)get|prompt|ask|read", name)
    elif "," in link:
        sets = re.search(r"\(\s*b?\\*[\"'](?:#|x-)?\Z|[\"']--\Z", lead)
    else:
        sets = name.isupper() or not lead.strip() or _COMMAND_LEAD.search(lead) or re.search(r"(?i)\bwith \Z", lead)
    return holds if sets else Holds.MAYBE_KEY


def _code_nearby(text: str, start: int, end: int) -> bool:
    return bool(_CODE_NEARBY.search(text, max(start - 160, 0), start) or _CODE_NEARBY.search(text, end, end + 100))


def _is_data(text: str, label: _Label, start: int, end: int) -> bool:
    """Whether an unquoted value is a literal. In source code it would be an expression or an identifier."""
    value, lead, operator = text[start:end], label.lead, label.operator
    is_field = operator == "=" and (label.is_exported or lead.endswith(("--", "-D", ";", "; ", "&", "?")))
    declared = _DECLARATION.search(lead) or label.name.startswith(("self.", "this.")) or operator.strip() not in "=:："
    in_code = not is_field and bool(declared or _code_nearby(text, start, end) or value.endswith("()"))
    if value.startswith(("[{", "[(", "{*")) or (value.endswith("(") and " " in operator and "=" in operator):
        return False
    if is_expression(value, in_code) and not (is_field and re.fullmatch(r"[\w.]+", value) and not value.islower()):
        return False
    ends_line = _LINE_END.match(text, end)
    if not re.fullmatch(r"[A-Za-z_]\w*!?", value) or (len(value) >= 6 and not reads_as_words(value)):
        return not label.link["space"] or bool(lead.strip() or (ends_line and value[-1] not in ".,"))
    has_digits = any(map(str.isdigit, value))
    if label.link["space"] and not has_digits:
        return bool(ends_line or text.startswith(" -", end)) and bool(
            lead.strip() or "pass" not in label.name.lower()[:4] or "login" in text[max(start - 80, 0) : start]
        )
    if is_field:
        return has_digits or not value.isupper()
    if declared:
        return False
    if has_digits:
        numbered_variable = re.fullmatch(r"[a-z_]+\d|\w+(?:8|16|32|64|256)|\w+\d[A-Za-z_]+", value)
        return not (numbered_variable and (in_code or text[end : end + 1] in (",", ";", ")")))
    is_type = ":" in operator and lead.isspace() and _TYPE_NAME.fullmatch(value)
    return (
        bool(ends_line) and len(value) >= 4 and not (in_code or is_type or "_" in value or _CAMEL_CASE.fullmatch(value))
    )


def _list_items(text: str, position: int, holds: Holds) -> Iterable[Range]:
    while item := _LIST_START.match(text, position):
        start, position, _ = read_literal(text, item.end(), "", item.end() + 8 * JUDGED)
        if not is_secret(text[start:position], min(holds, Holds.TOKEN)):
            return
        yield start, position


def _find(text: str, at: int) -> Iterable[Range]:
    label = _label_ending_at(text, at)
    if not label:
        return ()
    link, lead, holds = label.link, label.lead, label.holds
    start = link.end()
    if link["element"] or link[0].endswith(("string>", "value>")):
        value = re.split(r"</|\]\]>", text[start : start + 2002], maxsplit=1)[0]
        return ((start, start + len(value)),) if is_secret(value, holds) else ()
    if lead.endswith("${") and link["operator"] in (":", "=", ":="):  # a default, as in ${PASSWORD:-x}
        start += text.startswith("-", start)
        value = text[start : start + JUDGED].partition("}")[0]
        return ((start, start + len(value)),) if is_secret(value, holds) and value[0] not in "?+" else ()
    if (
        holds >= Holds.SECRET
        and not lead.strip()
        and link["operator"]
        and (phrase := _REST_OF_PHRASE.match(text, start, start + JUDGED))
    ):
        return (phrase.span(),) if is_secret(phrase[0], holds) and not _code_nearby(text, *phrase.span()) else ()
    if _LIST_START.match(text, start):
        return _list_items(text, start, holds)
    literal = read_literal(text, start, lead, start + JUDGED)
    value = text[literal.start : literal.end]
    if literal.quoted:
        closes_string = (
            link[0][0] not in "\"'\\"
            and link[0][-1] in ":= "
            and literal.start == start + 1
            and lead.count(text[start]) % 2
        )
        if closes_string or value.lower() in words_of(label.name):
            return ()
    elif (
        len(value) < 3
        or (value.isdigit() and len(value) < 4 and holds is Holds.PASSWORD and not re.search("(?i)cv[vc]", label.name))
        or not _is_data(text, label, literal.start, literal.end)
    ):
        return ()
    # In a .env file even plain words are the real thing.
    in_env = (
        label.is_exported and holds >= Holds.TOKEN and not literal.quoted and re.fullmatch(r"[a-z][\w-]{9,}", value)
    )
    if not (is_secret(value, holds) or (in_env and not is_stand_in(value))):
        return ()
    return whole_literal(text, start, lead, literal)


def _find_distant(text: str, at: int) -> Iterable[Range]:
    """For a trigger that ends some way past the name."""
    window = max(at - 80, 0)
    before = text[window:at].encode("ascii", "replace").decode().lower().replace("</key>", "</...>")
    ends = [before.rfind(word) + len(word) for word in _DISTANT_NAMES if word in before]
    return _find(text, window + max(ends)) if ends else ()


_STRONG = (
    rf"{PASSWORD_WORDS}|pass|pwd|pw|psk|secret|(?:api|access|private|app|auth|license|master)[_ .-]?key|credential"
    r"|mnemonic|cv[vc]|pin|masterauth"
)
_TAIL = r"[a-z0-9_.-]{0,20}"
_CLOSE = r"(?:\\*[\"'`])?(?:\]|\*\*)?"
_GENERATED = r"[\\\"'`* \t]{0,10}[a-z0-9+/_.=:~%|-]{10}"
_DISTANT_LINK = (
    r"(?:\\*[\"']|</[a-z]+>)?,?\s*(?:<(?:string|value)>|\n[^\n]+ value:|\s\\*[\"']?value)|\" \{| [a-z]+=\""
    r"| (?:as )?string =| <-| \d:"
    r"|(?:\\*[\"'][\])])? (?:\|\||\?\?|or) \\*[\"']|\[\d*\] *=|\??: ?[&a-z]+ = \\*[\"']"
)

RULES = [
    Rule(
        "labelled-secret",
        "SECRET",
        rf"(?i)(?:{_STRONG}){_TAIL}(?:{_CLOSE}[ \t]*(?:[:=]|：)|\"?>|(?:\\*[\"'], ?|\(| +)b?\\*[\"'])"
        rf"|(?:--?[a-z-]*(?:{PASSWORD_WORDS}|pass|secret|token|key)|{PASSWORD_WORDS}|requirepass|masterauth|_pass"
        r"|_secret|_token|_key)[ \t]",
        _find,
        summary="Passwords and keys under a telling name: .env, JSON, YAML, TOML, INI, XML, SQL, flags and code",
        matches=(
            "DB_PASSWORD=«{alnum:6}#;&{alnum:4}»\nDB_HOST=db",
            r"DB_PASSWORD=«{alnum:6}\n{alnum:6}»",
            "POSTGRES_PASSWORD: «lanternfish»\n",
            'password: str = "«{alnum:9}»"',
            r'{"clientSecret": "«{alnum:5}\"{alnum:9}»", "scope": "read"}',
            r'"{\"password\": \"«{alnum:9}»\"}"',
            r'"A=1\nSMTP_PASS=«{alnum:12}»\nB=2"',
            "<password>«{alnum:9}»</password>",
            "define('DB_PASSWORD', '«{alnum:9}»');",
            'config.setPassword("«{alnum:9}»");',
            'let password = String::from("«{alnum:9}»");',
            "CREATE ROLE app WITH PASSWORD '«{alnum:9}»';",
            "login --password «{alnum:9}» --verbose",
            r"PGPASSWORD='«{alnum:6}»'\''«{alnum:6}»' psql",
            r"DB_PASSWORD=«{alnum:6}\ {alnum:6}»",
            'password = "«{alnum:8}»" + "«{alnum:8}»"',
            "Uid=app;Pwd={«{alnum:6};{alnum:6}»};Encrypt=yes",
            "password: «Gf77fy({alnum:6}»\n",
            "DB_PASSWORD=«/Bj7{alnum:9}»",
            "+password: |\n+  «{alnum:12}»\n",
            "[(b'x-api-key', b'«{hex:32}»')]",
            "<password><![CDATA[«{alnum:6}<{alnum:6}»]]></password>",
            "requirepass «{alnum:14}»\n",
            'echo "${DB_PASSWORD:-«{alnum:9}»}"',
            'var dsn = "Host=db;Password=«lanternfish»;Pooling=true";',
            "GET /in?user=7&pwd=«{alnum:9}»&next=1",
            '{"apiKeys": ["«{hex:32}»", "«{hex:32}»"]}',
            '<string name="maps_api_key">«{hex:32}»</string>',
            "API Key: «{alnum:24}»",
            "passphrase: «maple river stone lantern»\n",
            "Password:\n«{alnum:9}»\n",
        ),
        rejects=(
            '`${apiKey === "" ? "empty" : "unset"}`',
            '"secrets": [{**secret, "value": ""}]',
            "password = getpass()",
            "self.password = value",
            "def login(password: str, api_key=None):",
            "connect(password=pw, secret=settings.SECRET)",
            "send({ apiKey: apiKey.trim(), password: Kt(e,t) })",
            "privateKey := testRSA2048PrivateKey",
            'password: "${DB_PASSWORD}"',
            "MasterPassword: !Ref DatabasePassword",
            "API_KEY=your-api-key-here",
            'PASSWORD_FIELD = "user_pw"',
            '{"password": "Enter your password"}',
            'print("password=" + password + " end")',
            "password_min_length = 12",
            '"@acme/password": "workspace:*"',
            "interface Login {\n  password: SecureString\n}",
            "--- PASS: TestParse/empty (0.00s)",
            "FunctionPass::skipFunction()",
        ),
    ),
    Rule(
        "labelled-token",
        "SECRET",
        rf"(?i)(?:{NAME_WORDS}){_TAIL}(?:{_CLOSE}[ \t]*(?:=>|[:=]=?|：)|>|\\*[\"'], ?|\(){_GENERATED}",
        lambda text, at: _find(text, at - 10),
        summary="Generated values under a name such as token, key or auth",
        matches=('token = "«{alnum:20}»"', "MAILER_KEY=«{hex:32}»", "?sig=«{alnum:40}%3D»&se=1"),
        rejects=(
            "token = lexer.next_token",
            'key = "user_preferences_v2"',
            'cacheKey: "{hex:32}"',
            "max_tokens=1638400000",
        ),
    ),
    Rule(
        "name-and-value",
        "SECRET",
        rf"(?i)(?:{'|'.join(_DISTANT_NAMES)})(?:{_DISTANT_LINK})",
        _find_distant,
        summary="A value some way from its name: Kubernetes, .NET, Terraform, typed declarations and fallbacks",
        matches=(
            "- name: DB_PASSWORD\n  value: «{alnum:12}»\n",
            "     2\t- name: DB_PASSWORD\n     3\t  value: «{alnum:12}»\n",
            '<add key="ApiKey" value="«{alnum:20}»" />',
            "<key>ClientSecret</key>\n<string>«{alnum:20}»</string>",
            '<a:Password Type="text">«{alnum:9}»</a:Password>',
            'variable "db_password" {\n  type = string\n  default = "«{alnum:9}»"\n}',
            'const pw = process.env.DB_PASSWORD || "«{alnum:9}»";',
            'const token: string = "«{alnum:20}»"',
        ),
        rejects=("- name: DB_PASSWORD\n  valueFrom:\n", "the key value store"),
    ),
]
