"""Requests under a megabyte that are full of values: how long they pause another client's stream, and their memory."""

import json
import random
import tempfile
import time
from pathlib import Path

import uvloop

from benchmark import traffic
from benchmark.load import longest_gap, post_file
from benchmark.traffic import memory_mb, order
from tests.support import scripted, wire

RNG = random.Random(1)
SIZE = 900_000
FIRST, LAST = "Lea Omar Ottilie Jonas Priya".split(), "Brandt Haddad Brandvold Keller Nair".split()


def word():
    return "".join(RNG.choices("abcdefghiklmnoprstu", k=8))


def customer():
    born, phone = f"19{RNG.randrange(40, 99)}-03-{RNG.randrange(10, 28)}", f"415{RNG.randrange(2 * 10**6, 10**7)}"
    return f"{RNG.choice(FIRST)} {RNG.choice(LAST)},{born},{phone},{word()}@birchline.ee"


# A first line, and what makes each of the others.
SHAPES = {
    "a list of email addresses": ("", lambda: f"{word()}.{word()}@birchline.ee"),
    "a customer export": ("name,birth_date,phone,email", customer),
    "password= lines": ("", lambda: f"password={word().title()}{RNG.randrange(99)}"),
    "Chinese about customers": (
        "",
        lambda: f"客户王{RNG.choice('伟芳娜敏静')}的电话是138{RNG.randrange(10**7, 10**8)}。",
    ),
}


def write_request(file, shape, size):
    heading, line = SHAPES[shape]
    lines = [heading, *(line() for _ in range(size // (len(line().encode()) + 2)))]
    file.write_text(json.dumps(wire.request("chat", ["\n".join(lines), order("done")]), ensure_ascii=False))


async def measure(proxy, file, shape):
    async with traffic.session() as client:
        write_request(file, shape, SIZE // 100)  # whatever loads at first use is not this request's memory
        await post_file(proxy.url, file)
        write_request(file, shape, SIZE)
        before = memory_mb(proxy.process.pid)
        gap, took = await longest_gap(client, proxy.url, post_file(proxy.url, file))
    grown = (memory_mb(proxy.process.pid, "VmHWM") - before) * 2**20 / file.stat().st_size
    return f"{shape}: {took:.0f} ms, another stream paused {gap:.0f} ms at most, {grown:.0f} times its size in memory"


def main():
    with traffic.provider() as provider:
        for shape in SHAPES:
            with tempfile.TemporaryDirectory() as home:
                began = time.perf_counter()
                with scripted.Process(Path(home), upstream=f"{provider}/v1") as proxy:
                    started = time.perf_counter() - began
                    time.sleep(4)  # the word lists load in the first seconds
                    Path(f"/proc/{proxy.process.pid}/clear_refs").write_text("5")  # resets the peak
                    print(uvloop.run(measure(proxy, Path(home, "request.json"), shape)), flush=True)
    print(f"The last proxy started in {started:.1f} s")


if __name__ == "__main__":
    main()
