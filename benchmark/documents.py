"""Reading model-labelled texts, in which `⟦TYPE|value⟧` marks a private value, and scoring a Masker on them.

    python -m benchmark.documents [--entities default,person] [--show] FILE ...

A text begins with a line `=== LANGUAGE kind`. `{alnum:20}` and the like are filled in at run time. A value counts as
hidden only if all its letters and digits are masked. `OTHER` may be masked or not. `PUBLIC` marks a famous or
fictional person in a harmless text, and is no private value.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from maskwire import Masker
from tests.support import samples

FOLDER = Path(__file__).with_name("texts")
_MARK = re.compile(r"⟦([A-Z_]+)\|(.*?)⟧", re.DOTALL)


class Marked(NamedTuple):
    start: int
    end: int
    type: str


class Document(NamedTuple):
    language: str
    kind: str
    text: str
    values: list[Marked]
    public: Sequence[Marked] = ()


def read(path):
    parts = re.split(r"^=== (\S+) +(\S+).*\n", Path(path).read_text(encoding="utf-8"), flags=re.MULTILINE)
    for language, kind, written in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        written = samples.fill(written.rstrip("\n"), random.Random(written))
        text, values = "", []
        for place, part in enumerate(pieces := _MARK.split(written)):
            if place % 3 == 2:
                values.append(Marked(len(text), len(text) + len(part), pieces[place - 1]))
            text += part if place % 3 != 1 else ""
        public = [value for value in values if value.type == "PUBLIC"]
        yield Document(language, kind, text, [value for value in values if value not in public], public)


def percent(part, whole):
    return f"{100 * part / whole:.1f}" if whole else "-"


def _overlaps(span, values):
    return any(span.start < end and start < span.end for start, end, _ in values)


def score(masker, documents, show=False):
    labelled, hidden, tally = Counter(), Counter(), Counter()
    for document in documents:
        text, found = document.text, masker.detect(document.text)
        covered = {offset for span in found for offset in range(span.start, span.end)}
        if document.kind.startswith("harmless"):
            tally["harmless"] += 1
            tally["touched"] += bool(found)
            tally["damaged"] += any(not _overlaps(span, document.public) for span in found)
        family = document.kind.partition("-")[0]
        for start, end, kind in document.values:
            if kind != "OTHER":
                is_hidden = all(offset in covered for offset in range(start, end) if text[offset].isalnum())
                for group in ("all", kind, family if family in ("hard", "password", "vendor") else document.language):
                    labelled[group] += 1
                    hidden[group] += is_hidden
                if show and not is_hidden:
                    print(
                        "missed",
                        kind,
                        repr(f"{text[max(start - 45, 0) : start]}⟦{text[start:end]}⟧{text[end : end + 14]}"),
                    )
        for span in found:
            is_right = _overlaps(span, document.values)
            tally["findings"] += bool(document.values)
            tally["right"] += is_right
            if show and not is_right:
                before, after = text[max(span.start - 30, 0) : span.start], text[span.end : span.end + 14]
                around = f"{before}⟦{text[span.start : span.end]}⟧{after}"
                print("alarm" if document.values else "touched", span.rule, repr(around))
    print("hidden:", ", ".join(f"{group} {percent(hidden[group], count)}" for group, count in sorted(labelled.items())))
    print(f"precision: {percent(tally['right'], tally['findings'])}; values: {labelled['all']}")
    print(f"harmless texts touched: {percent(tally['touched'], tally['harmless'])} of {tally['harmless']}", end="; ")
    print(f"other than in a public figure's name: {percent(tally['damaged'], tally['harmless'])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--entities", default="default")
    parser.add_argument("--show", action="store_true", help="print each miss and each false alarm")
    options = parser.parse_args()
    score(Masker(entities=options.entities), [text for file in options.files for text in read(file)], options.show)
