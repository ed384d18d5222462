"""One contract for the three backends, then what persistent stores promise through the proxy."""

import asyncio
import base64
import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import redis
import scripted
from conftest import ADMIN_TOKEN, Client
from invented import MAIL, OTHER, PASSWORD

from maskwire.errors import SettingsError
from maskwire.stores.backend import TAG, Limits, Step
from maskwire.stores.memory import MemoryBackend
from maskwire.stores.redis import RedisBackend
from maskwire.stores.sqlite import SqliteBackend
from maskwire.stores.store import new_key

A, B, C = (bytes([byte]) * TAG + b"\0\xff" for byte in b"abc")
KEY = new_key()


def start_cluster(new_redis):
    """Two nodes, with our slot on the one that the URL does not name."""
    servers = [new_redis("--cluster-enabled", "yes", "--cluster-port", str(scripted.free_port())) for _ in range(2)]
    nodes = [redis.Redis(port=server.port, protocol=2) for server in servers]
    slot = nodes[0].execute_command("CLUSTER KEYSLOT", "{maskwire}")
    nodes[1].execute_command("CLUSTER ADDSLOTS", slot)
    nodes[0].execute_command("CLUSTER ADDSLOTS", *(set(range(16384)) - {slot}))
    nodes[0].execute_command("CLUSTER MEET", "127.0.0.1", servers[1].port, servers[1]._options[-1])
    until(lambda: all(node.execute_command("CLUSTER INFO")["cluster_state"] == "ok" for node in nodes))
    return servers[0].url


def until(condition):
    for _ in range(400):
        if condition():
            return
        time.sleep(0.025)
    raise AssertionError("it never happened")


@pytest.fixture(params=["memory", "sqlite", "redis"])
def contract(request, tmp_path):
    """Runs a coroutine function against a backend."""

    def run(scenario, logs=10, idle=60):
        limits = Limits(logs, idle)
        if request.param == "redis":
            backend = RedisBackend(limits, "1:a", request.getfixturevalue("new_redis")().url)
        else:
            backend = (
                SqliteBackend(limits, "1:a", tmp_path / "s.db")
                if request.param == "sqlite"
                else MemoryBackend(limits, "1:a")
            )

        async def take(*arguments, **options):
            (page,) = await backend.exchange([Step(*arguments, **options)])
            return page.log, page.start, list(page.records)

        async def main():
            try:
                await scenario(backend, take)
            finally:
                await backend.close()

        asyncio.run(main())

    return run


def test_appending_returns_what_the_caller_has_not_seen(contract):
    async def scenario(backend, take):
        assert await take("c1") == ("c1", 0, [])
        assert await backend.conversations(9) == []
        assert await take("c1", records=[A]) == ("c1", 0, [A])
        assert await take("c1", records=[B]) == ("c1", 0, [A, B])
        assert await take("c1", 1, A[:TAG], [C]) == ("c1", 1, [B, C])

    contract(scenario)


def test_nothing_is_appended_to_a_log_that_diverged(contract):
    async def scenario(_, take):
        await take("c1", records=[A])
        assert await take("c1", 1, B[:TAG], [C]) == await take("c1", 2, A[:TAG], [C]) == ("c1", 0, [A])
        assert await take("c2", 1, A[:TAG], [C]) == ("c2", 0, [])

    contract(scenario)


def test_replacing_needs_the_whole_log_to_be_known(contract):
    async def scenario(_, take):
        await take("s1", records=[A, B])
        assert await take("s1", 1, A[:TAG], [C], replace=True) == ("s1", 1, [B])
        assert await take("s1", 2, B[:TAG], [C], replace=True) == await take("s1") == ("s1", 0, [C])

    contract(scenario)


def test_links_and_replies_live_and_die_with_their_log(contract):
    async def scenario(backend, take):
        await take("c1", records=[A], links=["x"], reply=B)
        assert await take("c2", follow=["unknown", "x"]) == ("c1", 0, [A])
        assert await backend.reply("c1") == B
        assert [await backend.delete("c1"), await backend.delete("c1")] == [True, False]
        assert (await take("c2", follow=["x"]), await backend.reply("c1")) == (("c2", 0, []), None)

    contract(scenario)


def test_the_least_recently_used_goes_first(contract):
    async def scenario(backend, take):
        for name in ("s1", "c1", "c2", "c1", "c3"):
            await take(name, records=[A])
        await take("c1", touch=False)
        assert [name for name, _ in await backend.conversations(9)] == ["c3", "c1"]
        assert [(await take(name))[2] for name in ("c2", "s1")] == [[], [A]]

    contract(scenario, logs=2)


def test_idle_logs_expire_and_switches_do_not(contract):
    async def scenario(backend, take):
        for name in ("c1", "c2", "w"):
            await take(name, records=[A], reply=B)
        await asyncio.sleep(0.15)
        assert (await take("c1"))[2] == []
        await backend.sweep()
        assert (await backend.reply("c2"), (await take("w"))[2]) == (None, [A])

    contract(scenario, idle=0.1)


@pytest.fixture(params=["sqlite", "redis"])
def store(request, tmp_path):
    if request.param == "sqlite":
        return {"store": f"sqlite:///{tmp_path}/data/tables.db", "store_key": KEY}
    return {
        "store": request.getfixturevalue("new_redis")("--appendonly", "yes", "--appendfsync", "always").url,
        "store_key": KEY,
    }


def test_everything_survives_a_kill_and_nothing_is_readable(store, start, provider, home, tmp_path):
    early = f"is {PASSWORD} a word?"
    with scripted.Process(home, upstream=f"{provider.url}/v1", **store) as first, Client(first.url) as client:
        client.ask(early, name="ticket-77")
        client.ask(early, "no", f"password: {PASSWORD} {MAIL}", name="ticket-77")
        before = provider.last.body
        stored = client.say(OTHER, dialect="responses").json()["id"]
        first.process.kill()
    second = start(**store)
    assert Path(second.admin("POST /mask/restore").json()["file"]).read_text() == OTHER
    Path(second.admin("POST /mask/restore").json()["file"]).unlink()
    second.ask(early, "no", f"password: {PASSWORD} {MAIL}", name="ticket-77")
    assert provider.last.body == before
    second.ask(f"elsewhere {PASSWORD}")
    assert provider.last.said == "elsewhere <SECRET_1>"
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    assert second.ask("trimmed", name="ticket-77") == MAIL
    assert OTHER in second.say("who?", dialect="responses", previous_response_id=stored).text
    on_disk = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert [
        word for word in (MAIL, OTHER, PASSWORD, "caller-one", "ticket-77", stored) if word.encode() in on_disk
    ] == []


def test_replicas_share_numbers_and_switches(store, start, provider):
    replicas, texts = [start(**store), start(**store)], [f"p{n // 2}@heronworks.com" for n in range(80)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: replicas[n % 2].ask(texts[n], name="one"), range(80))) == texts
    assert {seen.said for seen in provider.seen} == {f"<EMAIL_{n}>" for n in range(1, 41)}
    replicas[0].admin("POST /mask/off")
    assert replicas[1].say(MAIL).headers["x-mask-mode"] == "off"


def test_workers_share_tables_and_totals(store, provider, home):
    with scripted.Process(home, upstream=f"{provider.url}/v1", workers=2, admin_token=ADMIN_TOKEN, **store) as proxy:

        def fresh_connection(route=None, text=None):
            with Client(proxy.url) as client:
                return client.admin(route).json() if route else client.ask(text, name="one")

        texts = [f"p{n}@heronworks.com" for n in range(12)]
        with ThreadPoolExecutor(6) as pool:
            assert list(pool.map(lambda text: fresh_connection(text=text), texts)) == texts
        assert len({seen.said for seen in provider.seen}) == 12
        until(lambda: all(fresh_connection("GET /mask/status")["masked"] == {"EMAIL": 12} for _ in range(4)))


def test_a_wrong_key_stops_the_start_and_changes_nothing(store, start):
    start(**store).ask(MAIL, name="one")
    with pytest.raises(SettingsError, match="store_key"):
        start(**store | {"store_key": new_key()})
    assert start(**store).admin("GET /mask/conversations").json()["conversations"][0]["counts"] == {"EMAIL": 1}


@pytest.mark.parametrize("kind", ["memory", "sqlite"])
def test_expiry_removes_the_restore_file(start, tmp_path, kind):
    proxy = start(store="memory" if kind == "memory" else f"sqlite:///{tmp_path}/t.db", idle_seconds=0.4)
    proxy.ask(MAIL)
    file = Path(proxy.admin("POST /mask/restore").json()["file"])
    until(lambda: not file.exists())
    assert proxy.admin("GET /mask/conversations").json() == {"conversations": []}


def test_sqlite_makes_its_own_key_apart_from_the_data(start, tmp_path, home):
    start(store=f"sqlite:///{tmp_path}/data/t.db").ask(MAIL)
    (key,) = home.rglob("store-key")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (key, tmp_path / "data/t.db")] == [0o600, 0o600]


def test_a_record_opens_only_in_its_own_conversation(start, provider, tmp_path):
    store = {"store": f"sqlite:///{tmp_path}/t.db", "store_key": KEY}
    proxy = start(**store)
    source, target = (proxy.say(text, name=text).headers["x-mask-conversation-id"] for text in (MAIL, OTHER))
    with sqlite3.connect(tmp_path / "t.db") as database:
        database.execute(
            "UPDATE records SET record = (SELECT record FROM records WHERE log = ?) WHERE log = ?", [source, target]
        )
    assert start(**store).say("who?", name=OTHER).status_code == 503


def test_restore_never_stores_no_value_even_encrypted(start, provider, tmp_path):
    store = {"store": f"sqlite:///{tmp_path}/t.db", "store_key": KEY}
    never = start(restore="never", **store)
    never.ask(f"password: {PASSWORD}", name="one")
    assert never.ask(f"use {PASSWORD}", name="one") == "use <SECRET_1>"
    provider.script = lambda seen: seen.answer("<SECRET_1>")
    assert start(**store).ask("which?", name="one") == "<SECRET_1>"


def test_the_first_stored_format_still_opens(start, tmp_path):
    """The dump was written by release 0.1.0, with a key of 32 zero bytes. Never regenerate it."""
    with sqlite3.connect(tmp_path / "t.db") as database:
        database.executescript(Path(__file__).with_name("store-format-1.sql").read_text())
    key = base64.urlsafe_b64encode(bytes(32)).decode()
    proxy = start(store=f"sqlite:///{tmp_path}/t.db", store_key=key, idle_seconds=1e12, upstream="echo")
    conversation = proxy.say("hi", name="one").headers["x-mask-conversation-id"]
    file = proxy.admin(
        "POST /mask/restore", {"conversation": conversation, "text": '<EMAIL_1> "<BANK_CARD_1>"'}
    ).json()["file"]
    assert Path(file).read_text() == f"{MAIL} 4111111111111111"


def test_an_outage_sends_nothing_and_an_emptied_store_reuses_no_number(start, provider, new_redis):
    server = new_redis()
    proxy = start(store=server.url, store_key=KEY)
    proxy.ask(f"{MAIL} third@heronworks.com", name="one")
    server.kill()
    assert (proxy.say(OTHER, name="one").status_code, len(provider.seen)) == (503, 1)
    assert proxy.admin("GET /mask/status").json()["store_reachable"] is False
    server.start()
    assert proxy.ask(f"{OTHER} {MAIL}", name="one") == f"{OTHER} {MAIL}"
    new, kept = provider.last.said.split()
    assert kept == "<EMAIL_1>" and int(new.strip("<EMAIL_>")) >= 10**6


def test_masking_takes_two_round_trips_however_many_values(start, provider, new_redis):
    server = new_redis()
    proxy, client = start(store=server.url, store_key=KEY), redis.Redis(port=server.port)
    proxy.ask("warm up")
    client.config_resetstat()
    provider.script = lambda _: {"trips": client.info("commandstats")["cmdstat_evalsha"]["calls"]}
    assert proxy.say(f"password: {PASSWORD} " + " ".join(f"p{n}@heronworks.com" for n in range(500))).json() == {
        "trips": 2
    }


def test_redis_cluster(start, provider, new_redis):
    store = {"store": start_cluster(new_redis), "store_key": KEY}
    stored = start(**store).say(f"password: {PASSWORD} {MAIL}", dialect="responses").json()["id"]
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    assert MAIL in start(**store).say("who?", dialect="responses", previous_response_id=stored).text


def test_a_store_that_was_rolled_back_reuses_no_number(start, provider, new_redis):
    server = new_redis()
    proxy = start(store=server.url, store_key=KEY)
    proxy.ask(MAIL, name="one")
    redis.Redis(port=server.port).save()
    proxy.ask(OTHER, name="one")
    server.kill()
    server.start()
    provider.script = lambda seen: seen.answer("<EMAIL_1> <EMAIL_2>")
    assert proxy.ask("third@heronworks.com", name="one") == f"{MAIL} <EMAIL_2>"
    assert proxy.ask(OTHER, name="one") == f"{MAIL} {OTHER}"


def test_a_number_that_another_replica_gave_out_again_is_restored_only_beside_its_value(start, provider, new_redis):
    server = new_redis()
    first, second = (start(store=server.url, store_key=KEY) for _ in range(2))
    first.ask(MAIL, name="one")
    redis.Redis(port=server.port).flushall()
    second.ask(OTHER, name="one")
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    assert [first.ask(text, name="one") for text in ("who?", OTHER)] == ["<EMAIL_1>", OTHER]


def test_a_switch_expires_with_its_conversation(start):
    proxy = start(idle_seconds=0.4)
    proxy.admin("POST /mask/off", {"conversation": proxy.say(MAIL, name="one").headers["x-mask-conversation-id"]})
    until(lambda: not proxy.admin("GET /mask/status").json()["conversations_off"])
    assert "x-mask-mode" not in proxy.say(MAIL, name="one").headers
