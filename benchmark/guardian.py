"""The guardian's recall and false alarms on JSON Lines of {"text": ..., "label": a category or null}."""

import argparse
import json
from pathlib import Path

from maskwire import Masker

SENTENCES = Path(__file__).with_name("guardian.jsonl")


def measure(path=SENTENCES):
    """The disclosures that were missed, the neutral sentences that were withheld, and how many there are of each."""
    masker = Masker(guardian=True, entities=[])
    records = [json.loads(line) for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    disclosing = [record["text"] for record in records if record["label"]]
    neutral = [record["text"] for record in records if not record["label"]]
    missed = [text for text in disclosing if not masker.detect(text)]
    return missed, [text for text in neutral if masker.detect(text)], len(disclosing), len(neutral)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=SENTENCES)
    parser.add_argument("--show", action="store_true", help="print each miss and false alarm")
    options = parser.parse_args()
    missed, alarms, disclosing, neutral = measure(options.file)
    if options.show:
        print(*(f"missed: {text}" for text in missed), *(f"alarm: {text}" for text in alarms), sep="\n")
    print(f"recall {100 - 100 * len(missed) / disclosing:.1f}% of {disclosing}")
    print(f"false alarms {100 * len(alarms) / neutral:.1f}% of {neutral}")


if __name__ == "__main__":
    main()
