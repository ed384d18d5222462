"""Stores that release 0.1.0 wrote, with a key of 32 zero bytes. Never regenerate the dump.

Its Redis layout held the same records, so the tests lay the dump out that way too.
"""

import base64
import sqlite3
import time
from pathlib import Path

import pytest
import redis

from tests.support.invented import MAIL, OTHER

HISTORY = [
    "Kestrel: is 536418872 a number? Dear <EMAIL_2>",
    "ok",
    f'ssn: 536418872 {MAIL} <EMAIL_1> {{"card": 4111111111111111}}',
    "ok",
    "again 536418872",
]
AS_SENT = [HISTORY[0], "ok", 'ssn: <SSN_1> <EMAIL_3> <EMAIL_4> {"card": "<BANK_CARD_1>"}', "ok", "again <SSN_1>"]


def lay_out_in_redis(database, client):
    client.set("{maskwire}:stamp", database.execute("SELECT stamp FROM meta").fetchone()[0])
    for name, kind in database.execute("SELECT name, kind FROM logs"):
        client.zadd(f"{{maskwire}}:used:{kind}", {name: time.time()})
    for log, record in database.execute("SELECT log, record FROM records ORDER BY number"):
        client.rpush(f"{{maskwire}}:log:{log}", record)
    for link, log in database.execute("SELECT link, log FROM links"):
        client.hset("{maskwire}:links", link, log)
        client.sadd(f"{{maskwire}}:links:{log}", link)


@pytest.fixture(params=["sqlite", "redis"])
def upgraded(request, start, provider, tmp_path, monkeypatch):
    """Starts a proxy on the old store. Tables belong to a provider's address, so that is the one of the dump."""
    url = f"sqlite:///{tmp_path}/t.db"
    with sqlite3.connect(tmp_path / "t.db") as database:
        database.executescript(Path(__file__).with_name("conversations-format-1.sql").read_text())
        if request.param == "redis":
            server = request.getfixturevalue("new_redis")()
            lay_out_in_redis(database, redis.Redis(port=server.port))
            url = server.url
    monkeypatch.setenv("http_proxy", provider.url)
    key = base64.urlsafe_b64encode(bytes(32)).decode()
    return lambda **more: start(
        upstream="http://provider.invalid/v1", store=url, store_key=key, idle_seconds=1e12, **more
    )


def texts(provider):
    return [message["content"] for message in provider.last.body["messages"] if message["role"] != "system"]


@pytest.mark.parametrize("settings", [{"keywords": "Kestrel"}, {"entities": "phone", "keywords": "Kestrel"}])
def test_a_history_goes_as_it_went_whatever_is_detected_now(upgraded, provider, settings):
    for _ in range(2):
        upgraded(**settings).say(*HISTORY, "ok", "Kestrel 536418872", name="work")
        assert texts(provider) == [*AS_SENT, "ok", "<KEYWORD_1> <SSN_1>"]


def test_the_first_who_asks_claims_a_named_table(upgraded, provider):
    proxy, provider.script = upgraded(), lambda seen: seen.answer("<EMAIL_1> <EMAIL_2> <EMAIL_4>")
    answers = [proxy.ask("who?", name="work", user=user) for user in ("alice", "bob", None, "alice")]
    mine, unrestored = f"{OTHER} <EMAIL_2> <EMAIL_1>", "<EMAIL_1> <EMAIL_2> <EMAIL_4>"
    assert answers == [mine, unrestored, unrestored, mine]


def test_one_of_the_strangers_in_a_shared_table_takes_along_only_their_own(upgraded, provider):
    provider.script = lambda seen: seen.answer("<EMAIL_1> <EMAIL_2>")
    assert upgraded(keywords="Kestrel").ask("hi", "ok", f"Kestrel {MAIL}", "ok", "go on") == f"<EMAIL_1> {MAIL}"
    assert texts(provider)[2] == "Kestrel <EMAIL_2>"


def test_links_carry_what_they_did(upgraded, provider):
    proxy, provider.script = upgraded(), lambda seen: seen.answer("<EMAIL_1> <EMAIL_2> <EMAIL_180682693>")
    for link, expected in {
        "resp_first": f"{MAIL} <EMAIL_2> <",
        "resp_second": f"{MAIL} {OTHER} <",
        "resp_far": f"<EMAIL_1> <EMAIL_2> {MAIL}",
    }.items():
        assert expected in proxy.say("who?", dialect="responses", previous_response_id=link).text


def test_a_callers_secrets_stay_masked_until_their_conversation_is_forgotten(upgraded, provider):
    proxy, secret = upgraded(), "tern4Gale"[::-1]
    holders = [proxy.say(f"try /files/{secret}/"), proxy.say("hi", name="secret")]
    assert not any(seen.holds(secret) for seen in provider.seen)
    for reply in holders:
        proxy.admin(f"DELETE /mask/conversations/{reply.headers['x-mask-conversation-id']}")
    proxy.say(f"use /files/{secret}/")
    assert provider.last.holds(secret)
