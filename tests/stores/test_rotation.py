"""Giving a store a new key."""

import asyncio
import sqlite3
import subprocess
from contextlib import closing
from itertools import count

import pytest

from maskwire.config import load_settings
from maskwire.errors import SettingsError, StoreError
from maskwire.stores.cipher import Cipher
from maskwire.stores.keys import key_file, new_key
from maskwire.stores.opening import default_file
from maskwire.stores.rotation import rotate
from tests.support.invented import MAIL, OTHER
from tests.support.redis_groups import start_cluster


@pytest.fixture(params=["sqlite", "redis", "cluster"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/tables.db"
    new_redis = request.getfixturevalue("new_redis")
    return (new_redis() if request.param == "redis" else start_cluster(new_redis, 2)[0]).url


def stable_placeholder(proxy, provider):
    proxy.post("/v1/anything", json={"note": OTHER})
    return provider.last.body["note"]


def test_tables_lists_and_stable_placeholders_outlast_two_rotations(start, provider, command, url):
    running = start(store=url, store_key=(key := new_key()))
    running.say(MAIL, name="one")
    running.admin("POST /mask/hide", {"text": "Kestrel"})
    stable, first_key = stable_placeholder(running, provider), key
    for _ in range(2):
        key = command("key", "--rotate", "--store", url, f"--store-key={key}").stdout.strip()
    assert running.say(MAIL).status_code == running.get("/readyz").status_code == 503
    with pytest.raises(SettingsError, match="not the key"):
        start(store=url, store_key=first_key)
    proxy = start(store=url, store_key=key)
    assert proxy.admin("POST /mask/restore").json()["placeholders"] == ["<EMAIL_1>"]
    provider.script = lambda seen: seen.answer(f"<EMAIL_1> {stable}") if seen.dialect else {}
    assert proxy.ask("Kestrel", name="one") == f"{MAIL} {OTHER}" and provider.last.said == "<KEYWORD_1>"
    assert stable_placeholder(proxy, provider) == stable


def test_a_rotation_expires_nothing_and_can_be_repeated(start, command, url):
    start(store=url, store_key=(key := new_key())).say(MAIL)
    words, variables = ("key", "--rotate", "--store", url, f"--store-key={key}"), {"MASKWIRE_IDLE_SECONDS": "0.01"}
    (shown,) = {command(*words, variables=variables).stdout.strip() for _ in range(2)}
    assert start(store=url, store_key=shown).admin("GET /mask/conversations").json()["total"] == 1


def test_an_interrupted_rotation_blocks_the_start_and_goes_on_with_the_same_key(start, provider, url, monkeypatch):
    store, shown = {"store": url, "store_key": new_key()}, []
    proxy = start(**store)
    for name in "abc":
        proxy.say(MAIL, name=name)
    encrypt, turns = Cipher.encrypt, count()

    def fail_at_the_fifth(*arguments):
        if next(turns) == 4:
            raise StoreError("unavailable")
        return encrypt(*arguments)

    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(Cipher, "encrypt", fail_at_the_fifth)
        asyncio.run(rotate(load_settings(store, None), shown.append))
    with pytest.raises(SettingsError, match="--rotate"):
        start(**store)
    assert asyncio.run(rotate(load_settings(store, None), shown.append)).damaged == 0 and shown[0] == shown[1]
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    proxy = start(store=url, store_key=shown[0])
    assert [proxy.ask("who?", name=name) for name in "abc"] == [MAIL] * 3


def test_a_key_file_is_replaced_and_another_store_keeps_the_old_key(start, provider, command, tmp_path):
    stores = [{}, {"store": f"sqlite:///{tmp_path}/other.db"}]
    for store in stores:
        start(**store).say(MAIL, name="one")
    old_key = key_file().read_text()
    with closing(sqlite3.connect(default_file())) as database:
        old_records = [record for (record,) in database.execute("SELECT record FROM records")]
    assert command("key", "--rotate").stdout == "" and key_file().read_text() != old_key
    # In another process, since closing the file here would drop the locks of this one's proxies.
    on_disk = subprocess.check_output(["cat", *default_file().parent.glob("tables.db*")])
    assert not any(record[:30] in on_disk for record in old_records)
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    assert [start(**store).ask("who?", name="one") for store in stores] == [MAIL] * 2
    assert command("key", "--rotate", "--store", stores[1]["store"]).returncode == 0
    assert [start(**store).ask("who now?", name="one") for store in stores] == [MAIL] * 2
