"""What the classifiers add to the rules, on default settings. «» marks what must be masked, and nothing else may be."""

import pytest

from maskwire import Masker
from tests.support.invented import invent, marked

MASKER = Masker()
FILLER = "The committee met and approved the budget for the coming year.\n" * 60
PASSWORDS = [
    "log in as ops with «Heron{digit:2}lake»",
    "Login: «lea@heronworks.com» / «Sunshine{digit:2}»",
    'connect("db", "app", "«Heron{digit:2}lake»")',
    "NAS: admin / «Heron$lake{digit:2}»",
    "Zugangsdaten: admin / «Sonne{digit:4}».",
    "账号密码：admin / «Xiaoyu{digit:4}»",
    "7z x -p«Heron{digit:2}lake» a.7z",
    "openssl enc -d -k «Heron{digit:2}lake» -in a.enc",
    "I reset it to «Heron@{digit:4}», try again",
    "tacacs-server key «Blue7Falcon»",
    'new PDO($dsn, "app", "«Heron{digit:2}lake»")',
    "vault operator unseal «q7Zx2{alnum:38}=»",
    "redis-cli AUTH «7a1b2{hex:35}»",
    "Use «Tidal{digit:4}!» as the password.",
    "Is «Step{digit:4}» a strong password for my bank?",
    "Ist «Huge{digit:4}» ein sicheres Passwort?",
    "login: admin / «admin@123»",
    "password for the staging db\n«Fluffy{digit:2}»",
    "Log in as ops with **«Heron{digit:2}lake»**",
    "Benutzer lea\nKennwort «sonnenschein»",
]
NO_PASSWORDS = [
    "auth uses OAuth2Client",
    "pip install beautifulsoup4",
    "uses: actions/checkout@main",
    "ssh root@server2",
    "Fixes Issue#123",
    "x = width*2+height*3",
    "Attribute = rfc5652.Attribute",
    "connect(host2, Port8080)",
    "roles: admin / operator",
    "root / python3.11-venv",
    "Zugangsdaten: siehe docs/setup2/login.md",
    "identifiants du 03/2026",
    "watch dQ7x4Wg9XcK before the meeting",
    "Widget@5e91993f, =Sheet1!B12 and React@18.2.0",
    "use SHA-256 for the password",
    "Give user1 a new password.",
    "Use sys.argv[1] as the api key.",
    "Is base64 a secret?",
    "Created Budget2025",
    "## Password hashing\nOAuth2Client",
    "login\npassword-reset\nk8s-deploy",
    "mkdir -p Customer360",
    "Kennwort ändern",
    "Senha incorreta",
    "n.ready=new Promise(e=>n.resolve=e),password:Kt(e,t),signed:n,strength:r-1",
]
OTHERS = [
    "«Lea Brandt», «Carril de los Olmos 27, 30139 El Raal»",
    "«lea@heronworks.com» mora na «rua das gaivotas duzentos e doze» ao lado do mercado",
    '{"name": "«Lea Brandt»", "street": "«48 Alder Lane»","plan":"Gold 12"}',
    "Date of birth, please?\nCaller: «Third of May, eighty-eight».",
    "nata il «sei marzo del settantadue»",
    "con DNI «72481936-K». Es todo",
    '{"ssn_last4": "«6083»"}',
    "my SSN ends in «6083». The SSN act of 1935 is older",
    '{"type": "passport", "number": "«X4827193»"}',
    "Alumno/a: «Unai Etxeberria Sow»",
    "姓 名 «王 永 康» 性别 男",
    "姓 名 部 门 职 务 备 注",
    "折り返し希望 «080(5529)3071» 17時以降",
    "Copyright (c) 2018 - 2026 «Lea Brandt» <«lea@heronworks.com»>",
    "send(«Lea Brandt», «14 Rosewood Lane» (back door), 5)",
    "a senha da fechadura é «sete três zero nove quatro um» e pronto",
    "客户：就打«幺三八五三二六零九四七»",
    "番号は«ゼロニーゴーのニーロクナナのサンハチイチヨン»です",
    "一二三四五六七八九十，大家一起数",
    "フリガナ　«ナカザト ユウト»",
    "  nie: '«Y7402918T»',",
    '{"phones": [«4155550172», «4155550173»], "ports": [8080, 8443]}',
]


def assert_exactly_marked(example, around=""):
    text, ranges = marked(f"{around}{invent(example)}\n{around}")
    assert [text[span.start : span.end] for span in MASKER.detect(text)] == [text[start:end] for start, end in ranges]


@pytest.mark.parametrize("around", ["", FILLER], ids=["alone", "in a long text"])
@pytest.mark.parametrize("example", [*PASSWORDS, *NO_PASSWORDS])
def test_passwords_with_no_label(example, around):
    assert_exactly_marked(example, around)


@pytest.mark.parametrize("example", OTHERS)
def test_addresses_dates_and_numbers_in_unusual_forms(example):
    assert_exactly_marked(example)


def test_many_other_words_do_not_hide_a_password():
    lines = "".join(f"2026-03-01 1000{number} node-{number} is up\n" for number in range(10, 50))
    assert "Summer" not in MASKER.mask(f"{lines}login as ops with Summer@2024")


@pytest.mark.parametrize("length", [12, 24])
def test_a_wallet_phrase_with_one_wrong_word(length):
    for wrong in range(length):
        words = invent(f"{{seed:{length}}}", wrong).split()
        words[wrong] = "herron"
        assert Masker().mask(f"I typed: {' '.join(words)}.") == "I typed: <SECRET_1>."


def test_a_list_of_numbers_stays_valid_json_inside_a_string():
    masker, text = Masker(), '{"body": "{\\"phones\\": [4155550172, 4155550173]}"}'
    masked = masker.mask(text)
    assert masked == '{"body": "{\\"phones\\": [\\"<PHONE_1>\\", \\"<PHONE_2>\\"]}"}'
    assert masker.restore(masked) == text
