"""What persistent stores promise through the proxy."""

import base64
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import redis

from maskwire.errors import SettingsError
from maskwire.settings import decode_key
from maskwire.stores.cipher import Cipher
from maskwire.stores.keys import new_key
from tests.support import scripted
from tests.support.clients import ADMIN_TOKEN, Client
from tests.support.invented import MAIL, OTHER, PASSWORD
from tests.support.scripted import until

KEY = new_key()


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
    assert proxy.admin("GET /mask/conversations").json() == {"conversations": [], "total": 0}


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


def decrypted(file):
    cipher = Cipher(decode_key(KEY))
    with sqlite3.connect(file) as database:
        records = [cipher.decrypt(*row) for row in database.execute("SELECT log, record FROM records")]
        replies = [cipher.decrypt(f"reply:{log}", reply) for log, reply in database.execute("SELECT * FROM replies")]
    return b"".join([*records, *replies])


@pytest.mark.parametrize("restore", ["inline", "never"])
def test_only_restore_never_stores_no_value_even_encrypted(start, tmp_path, restore):
    proxy = start(restore=restore, store=f"sqlite:///{tmp_path}/t.db", store_key=KEY)
    stored = proxy.say(f'password: {PASSWORD} {MAIL} token="a%40{PASSWORD[::-1]}"', name="one", dialect="responses")
    proxy.say(f"use {PASSWORD}", name="fork", dialect="responses", previous_response_id=stored.json()["id"])
    held = [value.encode() in decrypted(tmp_path / "t.db") for value in (PASSWORD, PASSWORD[::-1], MAIL)]
    assert held == [restore == "inline"] * 3


def test_restore_never_knows_bare_repeats_after_a_restart(start, provider, tmp_path):
    store = {"store": f"sqlite:///{tmp_path}/t.db", "store_key": KEY, "restore": "never"}
    start(**store).ask(f"password: {PASSWORD} ssn: 536418872", name="one")
    later = start(**store)
    assert later.ask(f"mysql -p{PASSWORD} for 536418872", name="one") == "mysql -p<SECRET_1> for <SSN_1>"
    assert later.ask(f"elsewhere {PASSWORD}") == "elsewhere <SECRET_1>"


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


def test_an_outage_sends_nothing_and_an_emptied_store_reuses_no_number_that_the_provider_holds(
    start, provider, new_redis
):
    server = new_redis()
    proxy = start(store=server.url, store_key=KEY)
    stored = proxy.say(MAIL, name="one", dialect="responses").json()["id"]
    server.kill()
    assert (proxy.say(OTHER, name="one").status_code, len(provider.seen)) == (503, 1)
    assert proxy.admin("GET /mask/status").json()["store_reachable"] is False
    server.start()
    assert OTHER in proxy.say(OTHER, name="one", dialect="responses", previous_response_id=stored).text
    assert int(provider.last.said.strip("<EMAIL_>")) >= 10**6


def test_masking_takes_two_round_trips_however_many_values(start, provider, new_redis):
    server = new_redis()
    proxy, client = start(store=server.url, store_key=KEY), redis.Redis(port=server.port)
    proxy.ask("warm up")
    client.config_resetstat()
    provider.script = lambda _: {"trips": client.info("commandstats")["cmdstat_evalsha"]["calls"]}
    assert proxy.say(f"password: {PASSWORD} " + " ".join(f"p{n}@heronworks.com" for n in range(500))).json() == {
        "trips": 2
    }


def test_a_reply_that_outlives_a_rollback_vouches_for_nothing(start, provider, new_redis):
    server = new_redis()
    first, second = (start(store=server.url, store_key=KEY) for _ in range(2))

    def lose_the_request(seen):
        provider.script = scripted.mirror
        redis.Redis(port=server.port).flushall()
        second.ask(OTHER, name="one")
        return seen.answer(seen.said)

    provider.script = lose_the_request
    reply = first.say(MAIL, name="one", dialect="responses")
    assert MAIL in reply.text
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    later = second.say("who?", name="one", dialect="responses", previous_response_id=reply.json()["id"])
    assert "<EMAIL_1>" in later.text


def test_the_default_store_outlasts_a_restart_and_its_switches_do_not(start, provider, home):
    first, second = start(), start()
    first.ask(MAIL, name="one")
    first.admin("POST /mask/off")
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    assert second.ask(f"and {OTHER}?", name="one") == MAIL and not provider.last.holds(OTHER)
    assert first.say(MAIL).headers["x-mask-mode"] == "off"
    first.stop()
    assert "x-mask-mode" not in start().say(MAIL).headers
    assert len(list(home.rglob("tables.db"))) == 1


def test_workers_on_the_default_store_share_their_switches(provider, home):
    with scripted.Process(home, upstream=f"{provider.url}/v1", workers=2, admin_token=ADMIN_TOKEN) as proxy:
        with Client(proxy.url) as client:
            client.admin("POST /mask/off")

        def mode(_):
            with Client(proxy.url) as client:
                return client.say(MAIL).headers.get("x-mask-mode")

        with ThreadPoolExecutor(6) as pool:
            assert set(pool.map(mode, range(24))) == {"off"}


def test_the_memory_store_writes_nothing(start, home):
    start(store="memory").ask(f"password: {PASSWORD}")
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("settings", [{}, {"store_key": KEY}])
def test_a_state_folder_that_cannot_be_written_names_the_way_out(start, home, settings):
    (home / ".local").write_text("a file, where the folder would be")
    with pytest.raises(SettingsError, match="store=memory"):
        start(**settings)


def test_a_locked_file_holds_up_no_request_that_needs_no_write(start, tmp_path):
    proxy = start(store=f"sqlite:///{tmp_path}/t.db")
    proxy.get("/readyz").raise_for_status()  # opening the file takes a lock
    with sqlite3.connect(tmp_path / "t.db") as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN IMMEDIATE")
        waiting = pool.submit(proxy.ask, MAIL)
        assert proxy.get("/v1/models").json() == {"ok": True} and not waiting.done()
        other.rollback()
        assert waiting.result() == MAIL


def test_a_switch_expires_with_its_conversation(start):
    proxy = start(idle_seconds=0.4)
    proxy.admin("POST /mask/off", {"conversation": proxy.say(MAIL, name="one").headers["x-mask-conversation-id"]})
    until(lambda: not proxy.admin("GET /mask/status").json()["conversations_off"])
    assert "x-mask-mode" not in proxy.say(MAIL, name="one").headers
