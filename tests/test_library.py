import base64
import json
import subprocess
import sys
from urllib.parse import quote

import pytest

from maskwire import Masker, MaskwireError
from tests.support.invented import CARD, KEY_BLOCK, KEY_LINES, MAIL, OTHER, PASSWORD, PHONE, TOKEN, invent

ENCODED = base64.b64encode(f"owner={MAIL}".encode()).decode()


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"{MAIL}, {OTHER}, {MAIL}, {PHONE}", "<EMAIL_1>, <EMAIL_2>, <EMAIL_1>, <PHONE_1>"),
        ("电话13912345678邮箱li.na@qingshan.cn谢谢", "电话<PHONE_1>邮箱<EMAIL_1>谢谢"),
        (rf"to:\n{MAIL}\n", r"to:\n<EMAIL_1>\n"),
        (f"?to={quote(MAIL)}&n=1", "?to=<EMAIL_1>%40<EMAIL_2>&n=1"),
        (f"?to={quote(quote(MAIL))}&n=1", "?to=<EMAIL_1>%2540<EMAIL_2>&n=1"),
        (f"<b>{MAIL.replace('@', '&#64;')}</b>", "<b><EMAIL_1>&#64;<EMAIL_2></b>"),
        (MAIL.replace("@", "\\u0040"), r"<EMAIL_1>\u0040<EMAIL_2>"),
        (MAIL.replace("@", "\u200b@\u200b") + ".", "<EMAIL_1>."),
        ("手机１３９１２３４５６７８。", "手机<PHONE_1>。"),
        (PHONE.replace(" ", "\u00a0"), "<PHONE_1>"),
        (json.dumps(f"密码是{PASSWORD}"), r'"\u5bc6\u7801\u662f<SECRET_1>"'),
        (f"blob: {ENCODED}\n", "blob: <EMAIL_1>\n"),
        (f"\x1b[32m{MAIL}\x1b[0m", "\x1b[32m<EMAIL_1>\x1b[0m"),
        (
            f'{{"card": {CARD}, "all": [1, {CARD}], "n": 2}}',
            '{"card": "<BANK_CARD_1>", "all": [1, "<BANK_CARD_1>"], "n": 2}',
        ),
        (
            json.dumps({"out": json.dumps({"card": int(CARD)})}),
            json.dumps({"out": json.dumps({"card": "<BANK_CARD_1>"})}),
        ),
        (f'{{"note": ": {CARD}, ok"}}', '{"note": ": <BANK_CARD_1>, ok"}'),
        (
            f"password: {PASSWORD}!4\nrefused {PASSWORD}!4 and {quote(PASSWORD + '!4')}",
            "password: <SECRET_1>\nrefused <SECRET_1> and <SECRET_2>%21<SECRET_3>",
        ),
        (f"<EMAIL_1> is not {MAIL}", "<EMAIL_1> is not <EMAIL_2>"),
        (f"{MAIL} is not <EMAIL_1> or &lt;EMAIL_1&gt;", "<EMAIL_1> is not <EMAIL_2> or <EMAIL_3>"),
        (f"password={CARD}", "password=<BANK_CARD_1>"),
    ],
)
def test_masks_and_restores(text, masked):
    masker = Masker()
    assert masker.mask(text) == masked
    assert masker.restore(masked) == text


def test_no_value_holds_a_quote_or_a_line_break():
    masker, (left, right) = Masker(), (invent("{alnum:8}", seed) for seed in (1, 2))
    assert masker.mask(f'password = "{left}\\"{right}"') == 'password = "<SECRET_1>\\"<SECRET_2>"'
    assert masker.mask(KEY_BLOCK).split("\n")[1:-1] == ["<SECRET_3>", "<SECRET_4>", "<SECRET_5>"]
    assert masker.restore("<SECRET_4>") == KEY_LINES[1]


def test_a_value_found_once_stays_masked():
    masker = Masker()
    masker.mask(f"password: {PASSWORD}\n{MAIL}")
    assert masker.mask(f"try {PASSWORD} on {MAIL}:/srv") == "try <SECRET_1> on <EMAIL_1>:/srv"


def test_detect_counts_code_points_and_leaves_the_table_alone():
    masker, text = Masker(), f"🙂好\ud83d {MAIL}"
    (span,) = masker.detect(text)
    assert (text[span.start : span.end], span.type) == (MAIL, "EMAIL")
    assert masker.mask(OTHER) == "<EMAIL_1>"


@pytest.mark.parametrize("filler", ["word ", "字符 "])
def test_findings_across_the_scanners_blocks(filler):
    for lead in range(16_300, 16_400, 7):
        text = (filler * 9000)[:lead] + f" {MAIL} {PHONE} {TOKEN} "
        assert [span.type for span in Masker().detect(text)] == ["EMAIL", "PHONE", "SECRET"]


def test_a_long_secret_is_masked_to_its_end():
    value = invent("{alnum:3000}")
    assert (
        Masker().mask(f'api_key = "{value}" # x\npassword={value}\n')
        == 'api_key = "<SECRET_1>" # x\npassword=<SECRET_1>\n'
    )


def test_escaped_placeholders_come_back_escaped_alike():
    masker = Masker()
    masker.mask('password: "a&b<c>9zQ"')
    spellings = r"&lt;SECRET_1&gt; %3CSECRET_1%3E \u003cSECRET_1\u003e <SECRET\_1> SECRET_1 <SECRET_2>"
    assert masker.restore(spellings) == "a&amp;b&lt;c&gt;9zQ a%26b%3Cc%3E9zQ a&b<c>9zQ a&b<c>9zQ SECRET_1 <SECRET_2>"


@pytest.mark.parametrize(
    ("settings", "text", "masked"),
    [
        ({"entities": ["phone"]}, f"{MAIL} {PHONE}", f"{MAIL} <PHONE_1>"),
        ({"entities": "default,private-ip,url"}, "10.0.0.7 https://a.example/b", "<PRIVATE_IP_1> <URL_1>"),
        ({"regions": ["us"]}, "536-90-4399 13912345678", "<SSN_1> 13912345678"),
        ({"allow": [MAIL.upper()]}, f"{MAIL} {OTHER}", f"{MAIL} <EMAIL_1>"),
        (
            {"keywords": ["Ödön", "art", "青鸾"]},
            "ÖDÖN, start art 青鸾号",
            "<KEYWORD_1>, start <KEYWORD_2> <KEYWORD_3>号",
        ),
        ({"keywords": ["email"], "restore": "file"}, "<EMAIL_1> email", "<EMAIL_1> <KEYWORD_1>"),
        ({"keywords": [f"project-{n:05}" for n in range(10_000)]}, "see PROJECT-09999", "see <KEYWORD_1>"),
        (
            {"rules": [{"type": "staff-id", "pattern": r"工号(?P<n>\d+)", "group": "n"}]},
            "é 工号42",
            "é 工号<STAFF_ID_1>",
        ),
        ({"detectors": [lambda text: [(0, 3, "pet")]]}, "Rex barks", "<PET_1> barks"),
        ({"mode": "monitor"}, MAIL, MAIL),
    ],
)
def test_settings(settings, text, masked):
    assert Masker(**settings).mask(text) == masked


@pytest.mark.parametrize(
    ("settings", "restored"),
    [({"one_way": ["secret"]}, f"{MAIL} <SECRET_1>"), ({"restore": "never"}, "<EMAIL_1> <SECRET_1>")],
)
def test_one_way(settings, restored):
    masker = Masker(**settings)
    assert masker.restore(masker.mask(f"{MAIL} {TOKEN}")) == restored


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")])
def test_secret_files(tmp_path, saved):
    file = tmp_path / ".env"
    file.write_bytes(
        saved(f"export db_password='lanternfish'\nPORT=8080\nURL=amqp://app:{PASSWORD}@mq\nNAME=shop\n").encode()
    )
    assert Masker(secret_files=[file]).mask(f"lanternfish 8080 {PASSWORD} shop") == "<SECRET_1> 8080 <SECRET_2> shop"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"colour": 1}, "colour: no such setting"),
        ({"entities": ["emial"]}, "entities: expected"),
        ({"regions": ["xx"]}, "regions"),
        (
            {"rules": [{"name": "badge", "type": "x", "pattern": "(private"}]},
            "rules: badge: the pattern is not valid RE2",
        ),
        ({"rules": [{"type": "x", "pattern": "private", "group": 2}]}, "no group 2"),
        ({"secret_files": ["/nowhere/.env"]}, "secret_files: cannot read"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(MaskwireError, match=cause) as raised:
        Masker(**settings)
    assert "private" not in str(raised.value).replace("private-ip", "").replace("private-name", "")


def test_a_full_table_refuses_new_values_and_keeps_the_old():
    masker = Masker(max_values=1)
    masker.mask(MAIL)
    with pytest.raises(MaskwireError, match="full"):
        masker.mask(OTHER)
    assert masker.mask(MAIL) == "<EMAIL_1>"


def test_redact_keeps_json_valid():
    redacted = Masker().redact(json.dumps({"card": int(CARD), "to": MAIL}))
    assert json.loads(redacted) == {"card": "[REDACTED:BANK_CARD]", "to": "[REDACTED:EMAIL]"}


def test_names_without_the_extra_say_how_to_get_it():
    absent = "import sys; sys.modules.update(dict.fromkeys(['numpy', 'onnxruntime', 'rjieba', 'tokenizers']))"
    script = f"{absent}; import maskwire; maskwire.Masker(entities='person')"
    assert (
        "pip install '.[ner]'" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


def test_importing_it_loads_no_web_framework():
    check = (
        "import sys, maskwire; maskwire.Masker(); print({'fastapi', 'starlette', 'uvicorn', 'httpx'} & "
        "set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"
