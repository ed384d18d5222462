"""Milliseconds that a proxy adds to each kind of request, against a provider on loopback.

    speed.py                              maskwire on default settings
    speed.py --all                        also each dialect and store, the guardian, the commands and the library
    speed.py --proxy NAME=URL --chart F   beside other proxies, which you point at http://127.0.0.1:18400

Each figure is the median over several rounds of (through the proxy) - (straight to the provider).
"""

import argparse
import html
import itertools
import json
import math
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import uvloop

from benchmark import traffic
from benchmark.traffic import DOMAIN, order
from maskwire import Masker
from maskwire.stores.keys import new_key
from tests.support import samples, scripted, wire

PROVIDER_PORT = 18400
PATHS = wire.PATHS | {"gemini": wire.GEMINI_PATH}
CHINESE = "客户反馈订单延迟发货，希望尽快处理并说明原因，我们已经联系仓库核对库存和物流记录。"


class Workloads:
    """Each gives a request to warm up with, or None, and the timed requests. No two requests are alike."""

    _serial = itertools.count(10**6)

    def __init__(self, dialect):
        self._dialect, self._rng, self._code = dialect, random.Random(1), samples.code(4_000_000)

    def _contact(self):
        return f"u{next(self._serial)}{DOMAIN} +44 7400 {self._rng.randrange(10**6):06}"

    def _body(self, history, lead="", kind="text", times=1, stream=False):
        history.append({"role": "user", "content": f"{lead} {order(self._contact(), kind, times)}"})
        if self._dialect == "gemini":  # it asks for a stream in the path, but the mock looks in the body
            contents = [
                {"role": "user", "parts": [{"text": item["content"]}]} if "content" in item else item
                for item in history
            ]
            return json.dumps({"contents": contents, "stream": stream}, ensure_ascii=False).encode()
        key = "input" if self._dialect == "responses" else "messages"
        return json.dumps(
            {"model": "gpt-4o-mini", "max_tokens": 64, key: history, "stream": stream}, ensure_ascii=False
        ).encode()

    def _turn(self, text=None):
        start = self._rng.randrange(len(self._code) - 4000)
        result = f"# {next(self._serial)}\n{text or self._code[start : start + 3700]}"
        return wire.tool_turn(self._dialect, f"call_{next(self._serial)}", {"path": "a.py"}, result)

    def _history(self, turns, text=None):
        return [
            {"role": "user", "content": f"Fix it for {self._contact()}"},
            *(item for _ in range(turns) for item in self._turn(text)),
        ]

    def _growing(self, history):
        bodies = []
        for _ in range(7):
            bodies.append(self._body(history))
            history += self._turn()
        return bodies[0], bodies[1:]

    def _rows(self, count):
        return "\n".join(f"{self._contact().replace(' +', ',+')},paid,standard plan" for _ in range(count))

    def all(self):
        """By name. Other proxies are timed on the first five."""
        note = "Please write a short note about the delay and offer a refund. " * 14
        return {
            "1 KB chat": lambda: (self._body([]), [self._body([], note) for _ in range(40)]),
            "400 KB history, next turn": lambda: self._growing(self._history(100)),
            "400 KB history, all new": lambda: (None, [self._body(self._history(100)) for _ in range(2)]),
            "1,500 new values": lambda: (None, [self._body([], self._rows(750)) for _ in range(2)]),
            "streamed text": lambda: (None, [self._body([], times=40, stream=True) for _ in range(10)]),
            "streamed tool call": lambda: (
                None,
                [self._body([], kind="call", times=40, stream=True) for _ in range(10)],
            ),
            "400 KB of Chinese": lambda: (
                None,
                [self._body(self._history(100, CHINESE * 29 + "电话13912345678")) for _ in range(2)],
            ),
            "4 MB history, next turn": lambda: self._growing(self._history(1000)),
            "20,000 values, next turn": lambda: self._growing(
                [{"role": "user", "content": self._rows(500)} for _ in range(20)]
            ),
        }


async def _median_ms(client, url, first, bodies, checked):
    times = []
    for body in [first, *bodies] if first else bodies:
        began = time.perf_counter()
        async with client.post(url, data=body) as response:
            raw = await response.read()
        times.append((time.perf_counter() - began) * 1e3)
        if checked and ("LEAKED" in (text := traffic.text_of(raw)) or DOMAIN not in text):
            return math.nan
    return statistics.median(times[bool(first) :])


def _as_masked(first, bodies):
    """The provider repeats what it is sent, and must have as much to write as when it is sent placeholders."""
    return first, [re.sub(rb"u\d+@\S+ \+44 [\d ]+(?= \]\])", b"<EMAIL_1> <PHONE_1>", body) for body in bodies]


async def measure(provider, columns, rounds, only):
    """`columns` maps a heading to (URL, dialect). NaN marks a proxy that leaked or did not restore."""
    workloads = {dialect: Workloads(dialect).all() for _, dialect in columns.values()}
    table = {}
    async with traffic.session() as client:
        for name in list(next(iter(workloads.values())))[:only]:
            added = {heading: [] for heading in columns}
            for _ in range(rounds):
                for heading, (url, dialect) in columns.items():
                    requests, path = workloads[dialect][name](), PATHS[dialect]
                    through = await _median_ms(client, url + path, *requests, checked=True)
                    direct = await _median_ms(client, provider + path, *_as_masked(*requests), checked=False)
                    added[heading].append(through - direct)
            table[name] = {
                heading: math.nan if any(map(math.isnan, ms)) else statistics.median(ms)
                for heading, ms in added.items()
            }
    return table


def show(table):
    headings = list(next(iter(table.values())))
    print(f"\n| ms | {' | '.join(headings)} |\n|---|{'---:|' * len(headings)}")
    for name, row in table.items():
        cells = ("failed" if math.isnan(ms) else f"{ms:.2f}" if ms < 10 else f"{ms:.0f}" for ms in row.values())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def chart(table, path):
    """Bars to scale within each workload, since workloads differ a hundredfold."""
    parts, y = [], 34
    for name, row in table.items():
        parts.append(f'<text x="12" y="{y + 11}" font-weight="600">{name}</text>')
        slowest = max(ms for ms in row.values() if not math.isnan(ms))
        for heading, ms in row.items():
            width = 0 if math.isnan(ms) else max(360 * ms / slowest, 1)
            label = "leaked or did not restore" if math.isnan(ms) else f"{ms:.1f} ms"
            colour = "#0b6b5d" if heading == "maskwire" else "#b4bfbd"
            parts.append(f'<rect x="200" y="{y}" width="{width:.0f}" height="13" fill="{colour}"/>')
            parts.append(f'<text x="{206 + width:.0f}" y="{y + 11}">{html.escape(heading)} {label}</text>')
            y += 16
        y += 10
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 {y}" font-family="sans-serif" font-size="12" '
        'fill="#182322">'
    )
    title = (
        '<rect width="100%" height="100%" fill="#fff"/><text x="12" y="20" font-size="14" font-weight="600">Time '
        "added to a request</text>"
    )
    path.write_text("\n".join([head, title, *parts, "</svg>\n"]))


def _best_ms(work, repeats=5):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append((time.perf_counter() - began) * 1e3)
    return min(times)


def commands_and_library(home, upstream):
    def command(*words):
        subprocess.run(
            [sys.executable, "-m", "maskwire", *words],
            env=scripted.environment(home),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=True,
        )

    began = time.perf_counter()
    with scripted.Process(home, upstream=upstream) as proxy:
        rows = {"`serve`, until it listens": (time.perf_counter() - began) * 1e3}
        time.sleep(0.5)
        print(f"\nIdle memory: {traffic.memory_mb(proxy.process.pid):.0f} MB")
        rows |= {f"`{name}`": _best_ms(lambda name=name: command(name)) for name in ("status", "verify")}
    rows["`test` on one line"] = _best_ms(lambda: command("test", "hello"))
    (home / "big.log").write_text(samples.log(200_000_000))
    rows["`redact` on a 200 MB log"] = _best_ms(lambda: command("redact", str(home / "big.log")), 2)
    rows["`Masker()`, after the first"] = _best_ms(Masker)
    for size in (1_000, 400_000, 4_000_000):
        text = samples.log(size)
        rows[f"`Masker().mask`, {size // 1000:,} KB of log"] = _best_ms(lambda text=text: Masker().mask(text))
    show({name: {"time": ms} for name, ms in rows.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--proxy", action="append", default=[], metavar="NAME=URL")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        provider = stack.enter_context(traffic.provider(PROVIDER_PORT))

        def maskwire(**settings):
            return stack.enter_context(scripted.Process(home, upstream=f"{provider}/v1", **settings)).url

        default = maskwire()
        others = {
            name: (url.rstrip("/").removesuffix("/v1"), "chat")
            for name, _, url in (entry.partition("=") for entry in options.proxy)
        }
        table = uvloop.run(
            measure(provider, {"maskwire": (default, "chat")} | others, options.rounds, 5 if others else None)
        )
        show(table)
        if options.chart:
            chart(table, options.chart)
        if options.all:
            columns = {dialect: (default, dialect) for dialect in PATHS}
            columns["Memory"] = (maskwire(store="memory"), "chat")
            if shutil.which("redis-server"):
                redis = scripted.Redis(home)
                stack.callback(redis.kill)
                columns["Redis"] = (maskwire(store=redis.url, store_key=new_key()), "chat")
            columns["guardian"] = (maskwire(guardian=True), "chat")
            show(uvloop.run(measure(provider, columns, options.rounds, None)))
            commands_and_library(home, f"{provider}/v1")


if __name__ == "__main__":
    main()
