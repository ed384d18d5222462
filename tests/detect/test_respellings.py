"""A value that was found once stays masked in its other spellings. «» marks what the second message must lose."""

import re

import pytest

from maskwire import Masker
from tests.support.invented import marked

NAME, PHONE = "Full name: Ottilie Brandvold", "phone: +49 171 1033962"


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
        (NAME, "import brandvold; BRANDVOLD_HOME = 1"),
    ],
)
def test_a_known_value_in_another_spelling(first, second):
    masker, (text, _) = Masker(), marked(second)
    masker.mask(first)
    masked = masker.mask(text)
    assert re.sub(r"<[A-Z_]+_\d+>", "«»", masked) == re.sub("«.*?»", "«»", second)
    assert masker.restore(masked) == text
