"""A value that was found once stays masked in its other spellings. «» marks what the second message must lose."""

import re

import pytest

from maskwire import Masker
from tests.support.invented import marked

NAME, PHONE = "Full name: Ottilie Brandvold", "phone: +49 171 1033962"
BORN = "DOB: 1984-03-14"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("phone: (415) 630-4114", "SELECT * FROM users WHERE id = «4156304114»"),
        (PHONE, "output: «01711033962» done"),
        (PHONE, "output: «00491711033962» done"),
        (PHONE, "output: 01711033963 and 9a1711033962f and 20260104120000711033962"),
        ("SSN: 109-30-6505", "output: «109 30 6505» done"),
        (NAME, "output: «ottilie brandvold» done"),
        (NAME, "output: «BRANDVOLD» done"),
        (NAME, "wrote /tmp/«Ottilie_Brandvold».pdf"),
        (NAME, "GET /in/«ottilie-brandvold»/posts"),
        ("SSN: 109-30-6505", "x «109306505» 12, «109306505» «109306505»"),
        (PHONE, "a 12 «0171 / 1033962» 3 times («01711033962»). 5 more"),
        (PHONE, '{"x": 0.711033962}'),
        ("Account number: 1000000000", "ns = 5000000000; eps = 0.000000000"),
        (NAME, r'{"out": "a.txt\n«ottilie_brandvold».pdf"}'),
        (NAME, "\x1b[01;34m«ottilie_brandvold»\x1b[0m 请看«ottilie_brandvold».pdf"),
        ("First name: Grant\nLast name: Cross", "GRANT SELECT ON a CROSS JOIN b"),
        ("Full name: Will Page", "the alert will page the on-call"),
        ('password: "Hx7pLm42qa;Zt9!w"', "Server=db;Password=«Hx7pLm42qa;Zt9!w»"),
        ('password: "Hx7p@m42qa&xQ9"', "/login?password=«Hx7p@m42qa&xQ9»"),
        (NAME, "import brandvold; BRANDVOLD_HOME = 1"),
        (NAME, "ls: «OttilieBrandvold».pdf cv«OttilieBrandvold»2.doc «brandvold_ottilie».png «ottiliebrandvold»/"),
        ("First name: Ottilie\nFirst name: Tancredi", "with «Ottilie», «Tancredi» and me"),
        (NAME, "sorted as «brandvold», «ottilie»"),
        ("Full name: Iñaki Müllerschön", "«inaki.mullerschon» and «inaki_muellerschoen»; ticket of «Muellerschoen»"),
        (
            BORN,
            "x «14.03.1984» y «03/14/1984» z «March 14, 1984» w «14 de marzo de 1984» v «19840314» u «1984年3月14日»",
        ),
        (BORN, "built 15.03.1984, 14 May 1984, 14.03.1985 and in 1984; id a19840314f"),
        (BORN, "«1984-Mar-14»; «14TH MARCH 1984»; «14 de marzo del 1984»; margin 14, 1984"),
        ("First name: Jan", "15 Jan, 2021\n| 03 Jan | 2.00 |"),
        ("DOB: 2000-01-02", "release 2000-02-01"),
        ("My name is April Brandvold.", "Room 12 «April» called back"),
        (r"Dear Mr. Ren\xc3\xa9 Dupont,", r"data = b'\xc3\x28'"),
        ("Geburtsdatum: 14. März 1984", "rows: «1984-03-14»"),
        ("First name: Jan", "03 Jan  fee -2.00\nJan 12 10:31:07 sshd started\nJan 5, 2021"),
    ],
)
def test_a_known_value_in_another_spelling(first, second):
    masker, (text, _) = Masker(), marked(second)
    masker.mask(first)
    masked = masker.mask(text)
    assert re.sub(r"<[A-Z_]+_\d+>", "«»", masked) == re.sub("«.*?»", "«»", second)
    assert masker.restore(masked) == text


@pytest.mark.parametrize("rows", [1, 400])
def test_a_known_value_is_masked_whole_where_a_rule_finds_only_its_start(rows):
    masker, secret = Masker(), "Hx7pLm42qa&xQ9"
    masker.mask(f'password: "{secret}"')
    logins = "".join(f"db_password=Vk{number}qTz{number}\n" for number in range(rows))
    assert "xQ9" not in masker.mask(f"{logins}GET /login?password={secret}")
