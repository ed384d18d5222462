"""Mask and restore repetitive text built from every rule's examples, at one size and at ten times that.

Exits 1 when ten times the text takes more than 25 times as long.
"""

import argparse
import random
import re
import sys
import time

from maskwire import Masker
from maskwire.detect.rules import RULES

UNITS = [
    *("1", "1 ", "1.", "1-", "+1", "0 ", "a.", "a@", "@a.", "a@a.", "\\\\", "\\n", "\\u0041", "%41", "&amp;", '"'),
    *("aB3", "aB3 ", "password=", "password ", 'password="', "token: ", "<EMAIL_", "<EMAIL_1>", "-----BEGIN "),
    *("://a:", "密码", "１", "\u200b", "\x1b[0m", "phone,", "phone,a\n", "eyJabcdefg", "sk-", "::", "I am ", "我"),
    *("QUFB", "a:1:", " ", "login ok 1042\n", "login Heron42lake ", "twenty ", "dob two ", '"phones":[4155550172,'),
    *("a@b.com 12 Elm Road ", "Dear Ms Lea 4 Mill ", "姓 名 王 ", "velvet ", "ssn 6083 "),
]
# Something rare at the very end is the trap for a search that is repeated.
ENDING = "\nhost web01 lea@example.com 12 Elm Road\n"


def units(count):
    """Fixed ones, then cuttings of examples: a trigger with no value after it is the likeliest trap."""
    rng = random.Random(1)
    examples = [example for rule in RULES if rule.summary != "issuer" for example in rule.matches + rule.rejects]
    yield from UNITS
    for example in rng.choices(examples, k=count):
        text = re.sub(r"\{\w+:(\d+)\}", lambda run: ("aB3dE9xQ" * 9)[: int(run[1])], re.sub("[«»]", "", example))
        start = rng.choice([0, rng.randrange(len(text))])
        yield text[start : rng.choice([None, rng.randrange(start + 1, len(text) + 1)])]


def seconds(text, settings):
    masker = Masker(max_values=10**7, **settings)
    began = time.process_time()
    assert masker.restore(masker.mask(text)) == text, repr(text[:80])
    return time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--units", type=int, default=300)
    parser.add_argument("--entities", default="default,private-ip,url")
    options = parser.parse_args()
    settings, rows = {"entities": options.entities}, []
    for unit in units(options.units):
        small, large = (
            seconds(unit * (size // len(unit)) + ENDING, settings) for size in (options.size, options.size * 10)
        )
        rows.append((large / options.size * 1e5, large / max(small, 0.002), unit))
    print("s per MB  growth  unit")
    for cost, growth, unit in sorted(rows, reverse=True)[:12]:
        print(f"{cost:8.2f}  {growth:6.1f}  {unit[:70]!r}")
    worse = [unit for _, growth, unit in rows if growth > 25]
    print(f"{len(rows)} units, {len(worse)} worse than linear", *map(repr, worse), sep="\n")
    sys.exit(bool(worse))


if __name__ == "__main__":
    main()
