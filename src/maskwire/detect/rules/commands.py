"""Passwords that stand in a fixed place: on a program's command line, or among a call's arguments."""

import re
from collections.abc import Iterable

from maskwire.detect.judges.secret_values import is_expression, is_secret, is_stand_in
from maskwire.detect.labels.kinds import Kind
from maskwire.detect.layouts.literals import read_literal
from maskwire.detect.rule import Around, Finder, Range, Rule

_OPTIONS = r"(?:[ \t]++(?:\\\n\s*+)?[^\s|;&]++){0,12}?[ \t]++(?:\\\n\s*+)?"
_WORD = r"(?:\"[^\"\n]*\"|'[^'\n]*'|[^\s\"']+)"
_OPENING_QUOTE = r"\\?[\"']?"

# For each program, what stands between its name and its password.
_PROGRAMS = {
    r"mysql[a-z]*|mariadb[a-z-]*|7z[az]?|unrar": rf"{_OPTIONS}-p(?=\S)",
    r"sshpass|(?:docker|podman|az|oc|cf|registry) login|mongo[a-z]*|rdesktop|adb backup": rf"{_OPTIONS}-p ?",
    r"sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|unzip|zip": rf"{_OPTIONS}-P ?",
    r"openssl (?:enc|aes[a-z0-9-]+|des3)": rf"{_OPTIONS}-k ",
    r"redis-cli": rf"{_OPTIONS}-a ",
    r"ldap[a-z]+|security add-[a-z]+-password": rf"{_OPTIONS}-w ",
    r"plink|pscp|putty": rf"{_OPTIONS}-pw ",
    r"snmp(?:walk|get|bulkwalk)": rf"{_OPTIONS}-[cAX] (?!public\b)",
    r"xfreerdp3?|wfreerdp|cmdkey|signtool": rf"{_OPTIONS}/(?:p:|p |pass:)",
    r"curl|http|lftp": rf"{_OPTIONS}(?:-[ua]|--user|--auth|--proxy-user) ?{_OPENING_QUOTE}[^\s:,]*[:,](?!//)",
    r"smbclient|rpcclient|smbget": rf"{_OPTIONS}(?:-U ?|--user=){_OPENING_QUOTE}[^\s%]*%",
    r"sqlplus|expdp|impdp|rman target": r"(?: -\w+)* \w+/",
    r"htpasswd|mosquitto_passwd": r"(?: -\w+)*? -\w*b\w* \S+ \S+ ",
    r"net user|wpa_passphrase|rabbitmqctl (?:add_user|change_password)": rf" {_WORD} (?![/*])",
    r"net use": rf"{_OPTIONS}/user:[^ ]+ (?![/*])",
    r"nmcli": rf"{_OPTIONS}(?:password|[\w.-]*\.psk) ",
    r"security (?:unlock|create)-keychain": r" -p ",
    r"keytool|jarsigner": rf"{_OPTIONS}-(?:src|dest)?storepass ",
    r"stats auth": r" \w+:",
    r"erl|iex|elixir": rf"{_OPTIONS}-(?:set|-)cookie ",
    r"d-i": r" \S+ password ",
    r"oathtool": r"(?: -[\w-]+)+ ",
    r"ConvertTo-SecureString": r" (?:-\w+ ){0,3}",
    r"snmp-server community|enable secret": r" (?:\d )?",
}
_STRING = r"\\*[\"'][^\"'\n]{1,80}[\"']"
_SIGN_IN_CALL = r"login|auth|credentials?|authenticate|wifi\.begin|softap|signinwith\w+|username_pw_set"
# Calls whose first argument is a password.
_PASSWORD_CALL = r"bcrypt\.hash(?:sync|pw)?|password_hash|make_password|(?:un)?protect"
_LONGEST_COMMAND, _LONGEST_PASSWORD = 240, 2048


def _argument_after(pattern: str) -> Finder:
    """Finds the literal that follows `pattern`, which must reach the trigger."""
    lead = re.compile(pattern)

    def find(text: str, at: int) -> Iterable[Range]:
        match = lead.search(text, max(at - 32, 0), at + _LONGEST_COMMAND)
        if not match or not match.start() < at <= match.end() + 2:
            return ()
        before = text[max(match.start() - 40, 0) : match.end()]
        start, end, quoted = read_literal(text, match.end(), before, match.end() + _LONGEST_PASSWORD)
        quote = re.search(r"([\"'])[^\s:%]*[:%]\Z", match[0])
        if quote and (closed := text.find(quote[1], start, start + 200)) > start:
            end = closed  # "user:pass word"
        elif match[0].endswith("/") and not quoted and "@" in text[start:end]:
            end = text.rindex("@", start, end)  # user/password@host
        value = text[start:end].replace(" ", "")
        is_literal = quoted or (match[0].endswith("/") and value.isidentifier()) or not is_expression(value)
        return ((start, end),) if is_literal and is_secret(value, Kind.PASSWORD) else ()

    return find


def _is_literal(match: re.Match[str]) -> bool:
    return not is_stand_in(match["value"]) and not is_expression(match["value"])


_READS_A_PASSWORD = r"(?:sudo )?(?:chpasswd|passwd|cryptsetup|kinit|vncpasswd|(?:docker|podman) login)|sudo -S"

RULES = [
    Rule(
        "command-password",
        "SECRET",
        rf"\b(?:{'|'.join(_PROGRAMS)}) |-pass(?:in|out)? p",
        _argument_after(
            rf"\b(?:pass(?:in|out)? pass:|{'|'.join(f'(?:{name}){rest}' for name, rest in _PROGRAMS.items())})(?![ -])"
        ),
        summary="Passwords on the command lines of mysql, curl, smbclient, sqlplus and some forty others",
        matches=(
            "mysql -u root -p«{alnum:9}» shop",
            "curl -s -u 'app:«{alnum:9}»' host",
            "redis-cli -h db -a «{alnum:9}» ping",
            "smbclient //nas/a -U 'app%«heronlake»' -c ls",
            "sqlplus app/«heron_{digit:2}»@//db:1521/x",
            'nmcli dev wifi connect home password "«a heron on 3 lakes»"',
        ),
        rejects=("mysql -u root -p shop", "curl -u user:$TOKEN host", "mkdir -p build", "net use S: /user:a /savecred"),
    ),
    Rule(
        "call-password",
        "SECRET",
        rf"(?i)identified (?:by|with)"
        rf"|(?:auth ?= ?|(?:{_SIGN_IN_CALL}|getconnection|mysqli(?:_connect)?|pdo"
        rf"|create_(?:super)?user)\()[(\[]?\\*[\"'a-z]"
        rf"|(?:{_PASSWORD_CALL})[( ]b?[\"']",
        _argument_after(
            r"(?i)(?:identified (?:with \w+ )?by +(?=[\"'`]|[^\s;]+;|[^\s\d]*\d\S* (?-i:[A-Z]{4}))|(?:auth ?= ?[(\[]"
            rf"|(?:{_SIGN_IN_CALL})\()(?:{_STRING}|(?:(?<=login\()|(?<=basicauth\()|(?<=begin\())[\w.]+), ?"
            rf"|(?<![a-z])(?:{_PASSWORD_CALL})(?:\(b?|(?<=\.unprotect) |(?<=\.protect) )"
            r"|[.:]auth\((?=\\*[\"'][^\"'\n]*\d[^\"'\n]*[\"']\))"
            rf"|(?:new mysqli|mysqli?_connect|new pdo|create_(?:super)?user)\((?:[\w$]+|{_STRING}|\"\"), ?"
            rf"(?:{_STRING}|\"\"), ?"
            rf"|getconnection\((?:\w+|{_STRING}), ?{_STRING}, ?)(?=\\*[\"'])"
        ),
        summary="SQL's IDENTIFIED BY, and the password in a call such as login(user, password)",
        matches=(
            "CREATE USER a IDENTIFIED BY '«{alnum:9}»';",
            'get(url, auth=("app", "«{alnum:9}»"))',
            "smtp.login('app', '«{alnum:9}»')",
            'WiFi.begin("home", "«heronlake»");',
        ),
        rejects=("login(user, password)", "identified by its name"),
    ),
    Rule(
        "piped-password",
        "SECRET",
        rf"\| ?(?:{_READS_A_PASSWORD})",
        Around(
            rf"(?:echo|printf) (?:-n )?[\"']?(?:\w+:)?(?P<value>[^\s\"']+|[a-z ]+(?=[\"']))[\"']? ?\| ?"
            rf"(?:{_READS_A_PASSWORD})",
            _is_literal,
            back=160,
        ),
        summary="A password piped to chpasswd, sudo, docker login or the like",
        matches=("echo 'app:«{alnum:9}»' | chpasswd",),
        rejects=('echo "app:$PASSWORD" | chpasswd',),
    ),
    Rule(
        "password-at-a-prompt",
        "SECRET",
        r"assword[^\n]*\s+(?:\w+\.)?send(?:line)?[ (]",
        Around(
            r"assword[^\n]{0,40}\s{1,20}(?:\w+\.)?send(?:line)?[ (](?:-- )?[\"'](?P<value>[^\s\"'\\]{4,})",
            _is_literal,
            back=100,
            ahead=80,
        ),
        summary="What an expect script sends to a password prompt",
        matches=('expect "assword:"\nsend "«heron{digit:2}lake»\\r"',),
        rejects=('expect "assword:"\nsend "$pass\\r"',),
    ),
]
