"""Sentinel, Cluster and TLS, against real servers."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from maskwire.errors import SettingsError
from maskwire.stores.keys import new_key
from tests.support.certificates import make_certificate
from tests.support.invented import MAIL, PASSWORD
from tests.support.redis_groups import Watched, client_of, start_cluster
from tests.support.scripted import free_port, until

KEY = new_key()


def test_a_sentinel_failover_under_load_crosses_no_value(start, provider, new_redis, tmp_path):
    group = Watched(new_redis, tmp_path)
    replicas, numbers, statuses = [start(store=group.url, store_key=KEY) for _ in range(2)], count(), []
    replicas[0].say(MAIL, name="kept")

    group.wait_for_the_replica()
    deadline = time.monotonic() + 60

    def talk():
        while statuses[-40:] != [200] * 40 or 503 not in statuses:
            number = next(numbers)
            assert time.monotonic() < deadline
            if number == 40:
                group.primary.kill()
            reply = replicas[number % 2].say(address := f"u{number}@heronworks.com", name=str(number % 5))
            assert reply.status_code == 503 or reply.json()["choices"][0]["message"]["content"] == address
            statuses.append(reply.status_code)
            time.sleep(0.02 * (reply.status_code == 503))

    with ThreadPoolExecutor() as pool:
        for talker in [pool.submit(talk) for _ in range(4)]:
            talker.result()
    assert not any(seen.holds("heronworks") for seen in provider.seen)
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    assert replicas[1].ask("who?", name="kept") == MAIL


def test_conversations_are_spread_over_a_cluster(start, provider, new_redis):
    servers = start_cluster(new_redis)
    seeds = f"redis://127.0.0.1:{free_port()},127.0.0.1:{servers[1].port}"
    first, second = (start(store=url, store_key=KEY) for url in (servers[0].url, seeds))
    stored = [first.say(f"u{number}@heronworks.com", dialect="responses").json()["id"] for number in range(40)]
    assert all(client_of(server).keys("{maskwire-*}:log:c*") for server in servers)
    first.say(f"password: {PASSWORD}")
    second.say(f"bare {PASSWORD}")
    assert provider.last.said == "bare <SECRET_1>"
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    for number, link in enumerate(stored):
        assert f"u{number}@" in second.say("who?", dialect="responses", previous_response_id=link).text
    listed = second.admin("GET /mask/conversations").json()["conversations"]
    assert len(listed) == 42 and first.admin(f"DELETE /mask/conversations/{listed[0]['id']}").is_success
    with pytest.raises(SettingsError, match="not the key"):
        start(store=servers[2].url, store_key=new_key())
    start(store=servers[2].url, store_key=KEY, max_conversations=30)
    until(lambda: first.admin("GET /mask/conversations").json()["total"] == 30)


def test_what_an_earlier_release_kept_in_a_cluster_stays_where_it_is(start, provider, new_redis):
    alone = new_redis()
    start(store=alone.url, store_key=KEY).say(MAIL, name="old")
    (node,) = start_cluster(new_redis, size=1)
    for key in client_of(alone).scan_iter():
        client_of(node).restore(key, 0, client_of(alone).dump(key))
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    assert [start(store=node.url, store_key=KEY).ask("who?", name="old") for _ in range(2)] == [MAIL] * 2


def test_tls_with_a_private_ca(start, new_redis, tmp_path):
    files = make_certificate(tmp_path)
    tls = ("--tls-cert-file", files.chain, "--tls-key-file", files.key, "--tls-auth-clients", "no")
    url = new_redis("--port", "0", "--tls-port", "{port}", *tls).url.replace("redis:", "rediss:")
    refusal = start(store=url, store_key=KEY).say(MAIL)
    assert refusal.status_code == 503 and "certificate is not trusted" in refusal.text
    assert start(store=f"{url}?ssl_ca_certs={files.authority}", store_key=KEY).ask(MAIL) == MAIL


@pytest.mark.parametrize(
    "url",
    [
        "redis+sentinel://host:1",
        "redis+sentinel://host:x/name",
        "redis://host/0?no_such=1",
        "rediss://host?ssl_ca_certs=/no/such",
    ],
)
def test_a_bad_url_stops_the_start(start, url):
    with pytest.raises(SettingsError, match=r"^store: "):
        start(store=url, store_key=KEY)
