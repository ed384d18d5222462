"""Recall and precision by type, and scanning speed.

With no file it scores a seeded, generated set. A file holds JSON Lines of
{"text": ..., "spans": [[start, end, type], ...]} in code points. A value counts as hidden only when every
letter and digit of it is inside a finding; a finding is right when it overlaps any labelled span.
"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path

from maskwire import Masker
from tests.support import samples


def read(path):
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        sys.exit(f"{path}: cannot be read as UTF-8 ({type(error).__name__})")
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                record = json.loads(line)
                yield {
                    "text": record["text"],
                    "spans": [[start, end, kind.upper()] for start, end, kind in record["spans"]],
                }
        except (ValueError, KeyError, TypeError, AttributeError):
            sys.exit(f'{path}, line {number}: expected {{"text": ..., "spans": [[start, end, type], ...]}}')


def score(masker, records, show=False):
    """{type: (labelled, hidden, findings, right)}"""
    labelled, hidden, findings, right = Counter(), Counter(), Counter(), Counter()
    for record in records:
        text, found = record["text"], masker.detect(record["text"])
        covered = {at for span in found for at in range(span.start, span.end)}
        for start, end, kind in record["spans"]:
            whole = all(at in covered for at in range(start, end) if text[at].isalnum())
            labelled[kind] += 1
            hidden[kind] += whole
            if show and not whole and kind != "OTHER":
                print(
                    "missed", kind, repr(f"{text[max(start - 30, 0) : start]}«{text[start:end]}»{text[end : end + 10]}")
                )
        for span in found:
            overlaps = any(span.start < end and start < span.end for start, end, _ in record["spans"])
            findings[span.type] += 1
            right[span.type] += overlaps
            if show and not overlaps:
                print(
                    "false",
                    span.type,
                    span.rule,
                    repr(f"{text[max(span.start - 30, 0) : span.start]}«{text[span.start : span.end]}»"),
                )
    return {kind: (labelled[kind], hidden[kind], findings[kind], right[kind]) for kind in sorted(labelled | findings)}


def percent(part, whole):
    return f"{100 * part / whole:.1f}" if whole else "-"


def speed(masker):
    scanners = {"maskwire": masker.detect}
    try:
        import datafog_core

        scanners["datafog-core"] = datafog_core.scan
    except ImportError:
        print("(pip install datafog-core to time it alongside)")
    print(f"\n{'MB per CPU second':20}" + "".join(f"{name:>14}" for name in scanners))
    for name, text in [("code", samples.code(4_000_000)), ("logs", samples.log(4_000_000))]:
        for size in (8_000, 400_000):
            pieces = [text[at : at + size] for at in range(0, len(text), size)]
            best = dict.fromkeys(scanners, 0.0)
            for scanner, scan in [*scanners.items()] * 5:
                began = time.process_time()
                for piece in pieces:
                    scan(piece)
                best[scanner] = max(best[scanner], len(text) / 1e6 / (time.process_time() - began))
            print(f"{f'{name}, {size // 1000} KB texts':20}" + "".join(f"{rate:14.0f}" for rate in best.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--entities", default="default")
    parser.add_argument("--show", action="store_true", help="print each miss and false alarm")
    parser.add_argument("--speed", action="store_true", help="time uncached scanning instead")
    options = parser.parse_args()
    masker = Masker(entities=options.entities)
    if options.speed:
        return speed(masker)
    records = (
        [record for path in options.files for record in read(path)]
        if options.files
        else samples.labelled(options.count, options.seed)
    )
    rows = score(masker, records, options.show)
    print(f"{'type':12}{'labelled':>10}{'recall':>10}{'precision':>11}")
    for kind, (labelled, hidden, findings, right) in rows.items():
        print(f"{kind:12}{labelled:10}{percent(hidden, labelled):>10}{percent(right, findings):>11}")
    return None


if __name__ == "__main__":
    main()
