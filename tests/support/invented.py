"""Values for the tests. Anything shaped like a credential is built at run time."""

import random
import re

from tests.support import samples


def invent(template, seed=0):
    """Fill each `{alnum:20}` with that many random characters of the class, a digit among them."""
    with_digit = re.sub(
        r"\{alnum:(\d\d+|[6-9])\}", lambda run: f"{{alnum:2}}{{digit:1}}{{alnum:{int(run[1]) - 3}}}", template
    )
    return samples.fill(with_digit, random.Random(f"{template}{seed}"))


def marked(example):
    """The text of an example, and the ranges that «» marks in it."""
    text, ranges = "", []
    for index, part in enumerate(re.split("[«»]", example)):
        if index % 2:
            ranges.append((len(text), len(text) + len(part)))
        text += part
    return text, ranges


MAIL = "lea.brandt@heronworks.com"
OTHER = "o.tamm@birchline.ee"
PHONE = "+44 7700 900461"
CARD = "4111111111111111"
# Only its label gives it away.
PASSWORD = invent("Wm{alnum:9}k4")
TOKEN = invent("ghp_{alnum:36}")
KEY_LINES = [invent("{base64:64}", line) for line in range(3)]
KEY_BLOCK = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *KEY_LINES, "-----END " + "PRIVATE KEY-----"])
