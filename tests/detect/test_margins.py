"""A file reads the same under line numbers, under grep's prefix and in a diff as it does on its own."""

import random

import pytest

from maskwire import Masker
from tests.support.invented import invent, marked

MASKER = Masker()
FILES = [
    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: app\nstringData:\n  signing: «{hex:32}»",
    "<dict>\n<key>APIKey</key>\n<string>«{hex:32}»</string>",
    "auth:\n  api_key: >-\n    «{hex:32}»\n\n  retries: 3",
    "--\nINSERT INTO t (last_name, dob) VALUES\n  ('«Starling»', '«1983-06-12»'),\n  ('«Fox»', '«1990-01-02»');",
    '{\n"phones": [\n  "«4155550132»"\n]}',
    "--\nCOPY public.users (id, last_name, dob) FROM stdin;\n1\t«Starling»\t«1983-06-12»\n2\t«Fox»\t«1990-01-02»",
    '// keys\nconst API_KEY =\n  "«{hex:32}»";',
    '{\n  "mail": "«lea\\u0040heronworks.com»"\n}',
]
MARGINS = {
    "none": list,
    "arrow": lambda lines: [f"{number:6}→{line}" for number, line in enumerate(lines, 8)],
    "cat -n": lambda lines: [f"{number:6}\t{line}" for number, line in enumerate(lines, 1)],
    "number and tab": lambda lines: [f"{number}\t{line}" for number, line in enumerate(lines, 98)],
    "number and bar": lambda lines: ["<file>", *(f"{number:05}| {line}" for number, line in enumerate(lines, 1))],
    "grep": lambda lines: [f"conf/a.txt:{number}:{line}" for number, line in enumerate(lines, 1)],
    "added": lambda lines: [
        "@@ -0,0 +1,9 @@",
        *(f"+{line}" if not line[:1].isdigit() else f" {line}" for line in lines),
    ],
    "removed": lambda lines: ["@@ -1,9 +0,0 @@", *(f"-{line}" for line in lines)],
}


def found(text):
    return [text[span.start : span.end] for span in MASKER.detect(text)]


@pytest.mark.parametrize("margin", MARGINS)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_file_under_each_margin(margin, ending):
    for file in FILES:
        text, ranges = marked(invent(file))
        shown = ending.join(MARGINS[margin](text.split("\n")))
        assert found(shown) == [text[start:end] for start, end in ranges], shown


def test_the_margins_inside_an_address_stay_in_view():
    shown = "     1→Ship to:\n     2→9 Kestrel Way\n     3→Bath\n     4→BA2 6PL\n"
    assert Masker().mask(shown) == "     1→Ship to:\n     2→<ADDRESS_1>\n     3→<ADDRESS_2>\n     4→<ADDRESS_3>\n"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("id\tcvv\n1\t4821\n2\t7730", ["4821", "7730"]),
        ("pin code\tdoor\n4821\tfront\n4822\tback", ["4821", "4822"]),
        ("dob:\n1983-06-12\n1984-01-02", ["1983-06-12", "1984-01-02"]),
        ("@@ -1 +1 @@\n-a\n+b\n+49 171 1033962", ["+49 171 1033962"]),
    ],
)
def test_values_that_look_like_margins_are_still_read(text, values):
    assert found(text) == values


def test_a_keyword_in_a_margin_is_masked_on_every_line():
    assert "heron" not in Masker(keywords=["heronlake"]).mask("myheronlake/a.py:1:x = 1\nmyheronlake/a.py:2:y = 2")


def test_a_known_value_is_found_escaped_under_a_margin():
    masker = Masker()
    masker.mask("last name: Muñoz")
    assert masker.mask('  9→a\n 10→see "Mu%C3%B1oz" here') == '  9→a\n 10→see "<PERSON_2>" here'


@pytest.mark.parametrize("seed", range(10))
def test_the_round_trip_is_exact_under_mixed_margins(seed):
    rng, masker = random.Random(seed), Masker()
    lines = [line for file in rng.sample(FILES, 3) for line in marked(invent(file))[0].split("\n")]
    for margin in rng.sample(sorted(MARGINS), 2):
        lines = MARGINS[margin](lines)
    text = "\n".join(line for line in lines if rng.random() > 0.1)
    assert masker.restore(masker.mask(text)) == text
