"""What pictures and PDFs cost, beside RapidOCR as it comes and beside plain text extraction.

Pictures are timed in CPU seconds, for reading and for drawing the copy. The PDF is timed through the proxy.
"""

import json
import random
import statistics
import tempfile
import time
import urllib.request
from pathlib import Path

import pypdfium2
from rapidocr import RapidOCR

from benchmark import traffic
from maskwire.attachments.formats import read_file
from maskwire.attachments.images import draw
from tests.support import made_files as made
from tests.support import scripted

RNG = random.Random(1)
WORDS = "the parcel left our depot late and we will refund its postage once you confirm this order".split()


def line():
    return " ".join(RNG.choices(WORDS, k=12)) + f" u{RNG.randrange(999)}@birchline.ee" * (RNG.random() < 0.1)


def seconds(work, *arguments, clock=time.process_time):
    began = clock()
    work(*arguments)
    return clock() - began


def pictures():
    def ours(data):
        read_file(data, False)
        draw(data, [])

    def picture(lines):
        return made.saved(made.screenshot(lines, (1440, 900), font_size=16), "PNG")

    theirs, rows = RapidOCR(params={"Global.log_level": "error"}), []
    for _ in range(3):
        lines = [line() for _ in range(30)]
        first, similar = picture(lines), picture([*lines[:-2], line(), line()])
        rows.append((seconds(theirs, first), seconds(ours, first), seconds(ours, similar)))
    default, new, repeated = map(statistics.median, zip(*rows, strict=True))
    print(
        f"RapidOCR {default:.2f} s; a new picture {new / default:.2f} of that, a similar one {repeated / default:.2f}"
    )


def documents():
    def extract(data):
        return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]

    with (
        tempfile.TemporaryDirectory() as home,
        traffic.provider() as provider,
        scripted.Process(Path(home), upstream=f"{provider}/v1") as proxy,
    ):
        time.sleep(4)  # the word lists load in the first seconds
        print(f"Idle memory: {traffic.memory_mb(proxy.process.pid):.0f} MB")
        for pages in (100, 1000):
            rows = []
            for _ in range(7):
                data = made.pdf(*([line() for _ in range(45)] for _ in range(pages)))
                content = [made.file_part(data), {"type": "text", "text": traffic.order("ok")}]
                body = json.dumps({"messages": [{"role": "user", "content": content}]}).encode()
                through = seconds(
                    urllib.request.urlopen, f"{proxy.url}/v1/chat/completions", body, clock=time.perf_counter
                )
                rows.append((seconds(extract, data), through))
            plain, through = map(min, zip(*rows, strict=True))
            print(f"{pages} pages: extracting {plain:.3f} s, through the proxy {through / plain:.2f} times that")


if __name__ == "__main__":
    documents()
    pictures()
