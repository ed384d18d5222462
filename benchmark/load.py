"""Load and faults, on loopback and bounded: load.py [SCENARIO ...]

Each scenario prints what it measured and fails on a leak, a crossed value or a broken bound. Needs Linux
and redis-server.
"""

import asyncio
import gzip
import json
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import aiohttp
import uvloop
import zstandard

from benchmark import traffic
from benchmark.traffic import DOMAIN, descriptors, memory_mb, order
from maskwire.stores.keys import new_key
from tests.support import samples, scripted, wire
from tests.support.redis_groups import Watched

CHAT = wire.PATHS["chat"]


def body(text, lead="", **fields):
    return json.dumps(wire.request("chat", [lead + text], **fields)).encode()


async def ask(client, url, person, name=None, kind="text", times=1, lead=""):
    """ok, refused or cut. A leak or another person's value is an assertion error."""
    value = f"u{person}{DOMAIN}"
    data = body(order(f"{value};", kind, times), lead, stream=kind != "text")
    try:
        async with client.post(
            url + CHAT, data=data, headers={"x-mask-conversation": name} if name else {}
        ) as response:
            raw = await response.read()
    except aiohttp.ClientError:
        return "cut"
    if response.status != 200:
        return f"refused {response.status}"
    text = traffic.text_of(raw)
    assert "LEAKED" not in text and text.count(f"{value};") == text.count(DOMAIN) == times, text[:200]
    return "ok"


async def flood(urls, count, conversations, concurrency=32, during=None):
    """`during(n)` is called before the nth request."""
    outcomes, numbers = Counter(), iter(range(count))

    async def worker(client):
        for number in numbers:
            if during:
                during(number)
            outcomes[await ask(client, urls[number % len(urls)], number, f"c{number % conversations}")] += 1

    async with traffic.session() as client:
        await asyncio.gather(*(worker(client) for _ in range(concurrency)))
    return dict(outcomes)


async def settled_descriptors(pid):
    await asyncio.sleep(9)  # idle connections to the provider close after four seconds, checked every four
    return descriptors(pid)


async def streams(start, _):
    proxy = start()
    before = await settled_descriptors(proxy.process.pid)
    async with traffic.session() as client:
        calls = asyncio.gather(*(ask(client, proxy.url, person, kind="paced", times=100) for person in range(1000)))
        await asyncio.sleep(2)
        at_once = descriptors(proxy.process.pid)
        outcomes = Counter(await calls)
    after, peak = await settled_descriptors(proxy.process.pid), memory_mb(proxy.process.pid, "VmHWM")
    assert outcomes == {"ok": 1000} and at_once > 2000 and after <= before and peak < 400, (
        outcomes,
        at_once,
        before,
        after,
        peak,
    )
    return f"1,000 streams at once: peak {peak:.0f} MB; descriptors {before} before, {after} after"


async def soak(start, _):
    proxy, levels = start(), []
    pid = proxy.process.pid
    before = await settled_descriptors(pid)
    outcomes = await flood(
        [proxy.url],
        100_000,
        10_000,
        during=lambda number: number % 20_000 == 19_999 and levels.append(round(memory_mb(pid))),
    )
    after = await settled_descriptors(pid)
    assert outcomes == {"ok": 100_000} and max(levels) < 400 and after <= before, (outcomes, levels, before, after)
    return (
        f"100,000 requests over 10,000 conversations: {levels} MB at each fifth; descriptors {before} before, "
        f"{after} after"
    )


async def kills(start, home):
    redis = scripted.Redis(home)
    try:
        key = new_key()
        replicas = [start(store=redis.url, store_key=key) for _ in range(2)]
        # Redis comes back empty, which is the worst case.
        faults = {2000: replicas[0].process.kill, 4000: redis.kill, 5000: redis.start}
        outcomes = await flood(
            [replica.url for replica in replicas], 9000, 51, during=lambda number: faults.get(number, int)()
        )
        healed = await flood([replicas[1].url], 500, 51)
    finally:
        redis.kill()
    assert healed == {"ok": 500} and outcomes["cut"] and outcomes["refused 503"], (outcomes, healed)
    return f"kill -9 of a replica, then of Redis: {outcomes}, then {healed}"


async def failover(start, home):
    servers = []

    def new_redis(*options):
        (folder := home / f"redis{len(servers)}").mkdir()
        servers.append(scripted.Redis(folder, *options))
        return servers[-1]

    try:
        group, key = Watched(new_redis, home), new_key()
        urls = [start(store=group.url, store_key=key).url for _ in range(2)]
        outcomes = Counter(await flood(urls, 3000, 51, during=lambda number: number == 2000 and group.primary.kill()))
        began = time.perf_counter()
        while (batch := await flood(urls, 100, 51)) != {"ok": 100}:
            outcomes.update(batch)
        seconds, healed = time.perf_counter() - began, await flood(urls, 2000, 51)
    finally:
        for server in servers:
            server.kill()
    assert healed == {"ok": 2000} and outcomes["refused 503"] and seconds < 15, (outcomes, healed, seconds)
    return f"kill -9 of the primary that a Sentinel watches: {dict(outcomes)}, then {healed} within {seconds:.1f} s"


async def disk(start, home):
    proxy = start(store=f"sqlite:///{home}/tables.db", log_level="error")
    first = await flood([proxy.url], 100, 10)
    # A limit on file size makes every write fail as on a full disk, and needs no privileges.
    resource.prlimit(proxy.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    full = await flood([proxy.url], 300, 10)
    resource.prlimit(proxy.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    healed = await flood([proxy.url], 300, 10)
    assert first == {"ok": 100} and full["refused 503"] >= 200 and healed == {"ok": 300}, (first, full, healed)
    return f"a disk that takes no writes: {full}, then {healed}"


async def stalls(start, _):
    proxy = start(timeout_seconds=3)
    await flood([proxy.url], 100, 10)
    before = memory_mb(proxy.process.pid)
    async with traffic.session() as client:
        deaf = [
            await client.post(proxy.url + CHAT, data=body(order("word ", "endless", 1000), stream=True))
            for _ in range(20)
        ]
        outcomes = Counter(
            await asyncio.gather(*(ask(client, proxy.url, person, kind="silence") for person in range(200)))
        )
        await asyncio.sleep(5)
        grown = memory_mb(proxy.process.pid, "VmHWM") - before
        for response in deaf:
            response.close()
    assert outcomes == {"refused 504": 200} and grown < 100, (outcomes, grown)
    return f"200 stalled calls and 20 clients that stop reading: {dict(outcomes)}; memory grew {grown:.0f} MB"


async def sigterm(start, _):
    proxy = start()
    async with traffic.session() as client:
        calls = asyncio.gather(*(ask(client, proxy.url, person, kind="paced", times=60) for person in range(100)))
        await asyncio.sleep(0.7)
        proxy.process.send_signal(signal.SIGTERM)
        outcomes = Counter(await calls)
    assert outcomes == {"ok": 100} and proxy.process.wait(10) == 0, outcomes
    return "SIGTERM with 100 streams under way: all finished"


async def longest_gap(client, url, work):
    """The longest pause in another client's stream while `work` runs, and how long it took."""
    async with client.post(url + CHAT, data=body(order("word ", "paced", 3000), stream=True)) as response:
        await response.content.readany()
        began = last = time.perf_counter()
        gap, task = 0, asyncio.ensure_future(work)
        while not task.done():
            await response.content.readany()
            gap, last = max(gap, time.perf_counter() - last), time.perf_counter()
        assert task.result() == 0
    return gap * 1e3, (last - began) * 1e3


async def post_file(url, file):
    # From another process, so that sending it does not pause the client that watches the stream.
    words = [
        "curl",
        "-sf",
        "-o",
        "/dev/null",
        "--noproxy",
        "*",
        "-H",
        "expect:",
        "--data-binary",
        f"@{file}",
        url + CHAT,
    ]
    return await (await asyncio.create_subprocess_exec(*words)).wait()


# How a large request is cut up: characters in a message, and whether there is an emoji among them.
SHAPES = {
    "in 4 KB messages": (4000, True),
    "as one ASCII text": (10**8, False),
    "as one text with emoji": (10**8, True),
}


async def large(start, home):
    proxy, lines = start(), []
    async with traffic.session() as client:
        for shape, (piece, wide) in SHAPES.items():
            results = []
            for size in (4_000_000, 40_000_000):
                code = samples.code(size, size + piece + wide)
                code = code + "🙂" if wide else code.encode("ascii", "replace").decode()
                turns = [f"{at} u{DOMAIN} {code[at : at + piece]}" for at in range(0, len(code), piece)]
                (home / "large.json").write_text(json.dumps(wire.request("chat", [*turns, order("done")])))
                results.append(await longest_gap(client, proxy.url, post_file(proxy.url, home / "large.json")))
            (_, small), (gap, big) = results
            lines.append(
                f"{shape}: 4 MB {small:.0f} ms, 40 MB {big:.0f} ms, another stream paused {gap:.0f} ms at most"
            )
            # Python widens such a text to four bytes a character in one step, so it is reported and not judged.
            assert (wide and piece > size) or (gap < 150 and big < 20 * small), lines
    return "; ".join(lines) + f"; peak {memory_mb(proxy.process.pid, 'VmHWM'):.0f} MB"


async def bomb(start, _):
    proxy = start()
    await flood([proxy.url], 10, 1)
    zeros = bytes(1 << 26)
    async with traffic.session() as client:
        for encoding, data in {"gzip": gzip.compress(zeros) * 64, "zstd": zstandard.compress(zeros) * 64}.items():
            async with client.post(proxy.url + CHAT, data=data, headers={"content-encoding": encoding}) as response:
                assert response.status == 413
    peak = memory_mb(proxy.process.pid, "VmHWM")
    assert peak < 300, peak
    return f"4 GB of zeros as gzip and as zstd: 413, peak {peak:.0f} MB"


async def workers(start, home):
    redis, rates = scripted.Redis(home), []
    try:
        key = new_key()
        for count in (1, 2):
            proxy = start(store=redis.url, store_key=key, workers=count)
            await asyncio.sleep(3)
            began = time.perf_counter()
            assert await flood([proxy.url], 10_000, 1000) == {"ok": 10_000}
            rates.append(f"{count}: {10_000 / (time.perf_counter() - began):.0f} requests a second")
    finally:
        redis.kill()
    return f"workers on Redis, {'; '.join(rates)}"


SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (streams, soak, kills, failover, disk, stalls, sigterm, large, bomb, workers)
}


def run(scenario, provider):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def start(**settings):
            return stack.enter_context(scripted.Process(Path(folder), upstream=f"{provider}/v1", **settings))

        return uvloop.run(asyncio.wait_for(scenario(start, Path(folder)), 300))


def main():
    names = sys.argv[1:] or list(SCENARIOS)
    if not set(names) <= set(SCENARIOS):
        sys.exit(f"{__doc__}Scenarios: {', '.join(SCENARIOS)}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with traffic.provider() as provider:
        for name in names:
            print(f"{name}: {run(SCENARIOS[name], provider)}", flush=True)


if __name__ == "__main__":
    main()
