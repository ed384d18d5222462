"""Credential-shaped values, built at run time."""

import random
import re

from maskwire.detect.rules.vendor_keys import CLASSES

ALPHABETS = {name: re.findall(f"[{members}]", "".join(map(chr, range(128)))) for name, members in CLASSES.items()}
ALPHABETS["hex"] = list("0123456789abcdef")


def invent(template, seed=0):
    """Fill each `{alnum:20}` with that many random characters of the class."""
    rng = random.Random(f"{template}{seed}")

    def fill(run):
        characters = rng.choices(ALPHABETS[run[1]], k=int(run[2]))
        if run[1] == "alnum" and len(characters) > 5:
            characters[2] = rng.choice("23456789")
        return "".join(characters)

    return re.sub(r"\{(" + "|".join(ALPHABETS) + r"):(\d+)\}", fill, template)


def marked(example):
    """The text of an example, and the ranges that «» marks in it."""
    text, ranges = "", []
    for index, part in enumerate(re.split("[«»]", example)):
        if index % 2:
            ranges.append((len(text), len(text) + len(part)))
        text += part
    return text, ranges
