"""Seeded, generated inputs for the benchmarks. Every value is invented at run time."""

import json
import random
import re
import string
import sysconfig
from pathlib import Path

import phonenumbers
from mnemonic import Mnemonic
from stdnum import iban, luhn
from stdnum.br import cpf
from stdnum.iso7064 import mod_11_2

from maskwire.detect.rules.vendor_keys import CLASSES, FORMATS

ALPHABETS = {name: re.findall(f"[{members}]", string.printable) for name, members in CLASSES.items()}
ALPHABETS["hex"] = list("0123456789abcdef")
ALPHABETS["seed"] = [f"{word} " for word in Mnemonic("english").wordlist]
WORDS = [
    "amber",
    "birch",
    "cobalt",
    "delta",
    "ember",
    "fjord",
    "garnet",
    "harbor",
    "indigo",
    "juniper",
    "kestrel",
    "lantern",
    "meadow",
    "nickel",
    "otter",
]
CARRIERS = [
    "Please use {} for this.",
    "{}",
    "As noted ({}), we are done.",
    "请用{}试一下",
    '{{"value": "{}", "n": 1}}',
    "row 12\t{}\tactive",
    "It was {}, I think?",
]
PASSWORD_CARRIERS = [
    "DB_PASSWORD={}\nDB_HOST=db",
    'smtp:\n  password: "{}"\n  port: 587',
    "[client]\nuser = app\npassword = {}\n",
    '{{"user": "app", "passwd": "{}"}}',
    "connect(user='app', password='{}')",
    "The admin password is {} for now.",
    "密码是{}，请保密",
    "run --password {} --quiet",
    "<password>{}</password>",
]
NEUTRAL = [
    "commit {hex:40} at 2026-03-{digit:1}1T10:15:22Z",
    '{"id": {digit:16}, "ts": 17{digit:11}, "size": {digit:9}}',
    "request {hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12} took 0.{digit:14} s",
    '"integrity": "sha512-{base64:86}=="',
    "password = config.get('password')  # v1.{digit:2}.{digit:1}",
    "tool call toolu_{alnum:24} for invoice {digit:9}",
]


def fill(template, rng):
    """Replace each `{alnum:20}` with that many random characters of the class."""
    return re.sub(
        rf"\{{({'|'.join(ALPHABETS)}):(\d+)\}}",
        lambda run: "".join(rng.choices(ALPHABETS[run[1]], k=int(run[2]))).strip(),
        template,
    )


def _email(rng):
    first, last, firm = rng.choices(WORDS, k=3)
    return f"{first}.{last}{rng.randrange(99)}@{firm}.{rng.choice(['com', 'co.uk', 'dev', 'cn'])}"


def _phone(rng):
    while True:
        example = phonenumbers.example_number_for_type(
            rng.choice(sorted(phonenumbers.SUPPORTED_REGIONS)), rng.choice([0, 1])
        )
        if example and example.national_number > 10**6:
            style = rng.choice([phonenumbers.PhoneNumberFormat.E164, phonenumbers.PhoneNumberFormat.INTERNATIONAL])
            return phonenumbers.format_number(example, style)[:-2] + fill("{digit:2}", rng)


def _card(rng):
    body = fill(rng.choice(["4{digit:14}", "52{digit:13}", "62{digit:13}", "37{digit:12}"]), rng)
    digits = body + luhn.calc_check_digit(body)
    return rng.choice(["", " ", "-"]).join(re.findall("....?", digits)) if len(digits) == 16 else digits


def _iban(rng):
    number = fill(rng.choice(["DE00{digit:18}", "GB00WEST{digit:14}", "ES00{digit:20}", "NL00INGB{digit:10}"]), rng)
    return iban.format(number[:2] + iban.calc_check_digits(number) + number[4:], rng.choice(["", " "]))


def _national_id(rng):
    if rng.random() < 0.5:
        body = fill(f"33010619{rng.randrange(50, 99)}0{rng.randrange(1, 10)}1{{digit:4}}", rng)
        return body + mod_11_2.calc_check_digit(body)
    candidates = (fill("{digit:11}", rng) for _ in range(10**6))
    return cpf.format(next(filter(cpf.is_valid, candidates)))


def _vendor_key(rng):
    form = rng.choice(list(FORMATS.values()))
    return fill(re.sub(r"\((.*?)\)", lambda choice: rng.choice(choice[1].split("|")), form), rng)


def _password(rng):
    if rng.random() < 0.5:
        return (
            rng.choice(WORDS).title()
            + rng.choice(["", "-", "_"])
            + rng.choice(WORDS)
            + str(rng.randrange(10, 9999))
            + rng.choice(["", "!", "#"])
        )
    return "".join(rng.choices(string.ascii_letters + string.digits + "!#%*+-_@^", k=rng.randrange(10, 24)))


VALUES = {
    "EMAIL": _email,
    "PHONE": _phone,
    "BANK_CARD": _card,
    "IBAN": _iban,
    "SSN": lambda rng: f"{rng.randrange(100, 665)}-{rng.randrange(10, 99)}-{rng.randrange(1000, 9999)}",
    "ID_CARD": _national_id,
    "IP": lambda rng: (
        fill("2a0{digit:1}:{hex:4}:{hex:3}::{hex:2}", rng)
        if rng.random() < 0.3
        else ".".join(str(rng.randrange(1, 99)) for _ in range(4))
    ),
    "SECRET": _vendor_key,
}


def labelled(count, seed):
    """Records of `text` and `spans`."""
    rng = random.Random(seed)
    for _ in range(count):
        kind = rng.choice([*VALUES, "password", "nothing"])
        if kind == "nothing":
            yield {"text": fill(rng.choice(NEUTRAL), rng), "spans": []}
            continue
        carrier = rng.choice(PASSWORD_CARRIERS if kind == "password" else CARRIERS)
        value = _password(rng) if kind == "password" else VALUES[kind](rng)
        start = carrier.format("\0").index("\0")
        yield {
            "text": carrier.format(value),
            "spans": [[start, start + len(value), "SECRET" if kind == "password" else kind]],
        }


def code(size, seed=1):
    """Python's own standard library, shuffled."""
    files = sorted(Path(sysconfig.get_paths()["stdlib"]).glob("*.py"))
    random.Random(seed).shuffle(files)
    text = "".join(file.read_text(errors="ignore") for file in files)
    return (text * (size // len(text) + 1))[:size]


def log_lines(seed=1):
    """An application's log, text and JSON mixed. One line in ten holds a value."""
    rng = random.Random(seed)
    while True:
        moment = fill("2026-11-1{digit:1}T1{digit:1}:2{digit:1}:3{digit:1}.{digit:3}Z", rng)
        kind = rng.choice(["EMAIL", "IP", "IP", "PHONE", "SECRET"]) if rng.random() < 0.1 else None
        detail = (
            f"client {VALUES[kind](rng)}" if kind else fill("request {hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}", rng)
        )
        message = (
            f"GET /api/{rng.choice(WORDS)}/{rng.randrange(10**6)} 200 in {rng.random() * 90:.2f} ms from "
            f"10.0.{rng.randrange(9)}.{rng.randrange(250)}, {detail}"
        )
        if rng.random() < 0.5:
            yield f"{moment} INFO [{rng.choice(WORDS)}-worker] {message}\n"
        else:
            yield (
                json.dumps({"time": moment, "level": "info", "bytes": rng.randrange(10**7), "message": message}) + "\n"
            )


def log(size, seed=1):
    lines, total = [], 0
    for line in log_lines(seed):
        lines.append(line)
        total += len(line)
        if total >= size:
            return "".join(lines)
    raise AssertionError
