"""What an operator relies on: probes, logs, and a way out when the store is in trouble."""

import io
import json
import logging
import os
import sqlite3
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import kubernetes_validate
import pytest
import redis
import yaml

from maskwire.config import load_settings
from maskwire.errors import SettingsError
from maskwire.server import start_logging
from maskwire.settings import Settings
from maskwire.stores.keys import key_file, new_key
from maskwire.stores.opening import default_file
from tests.support import scripted, wire
from tests.support.certificates import make_certificate
from tests.support.clients import ADMIN_TOKEN, Client
from tests.support.invented import MAIL, OTHER, PASSWORD

KUBERNETES = "1.33"
ADMIN = {"authorization": f"Bearer {ADMIN_TOKEN}"}


@pytest.fixture
def server(tmp_path):
    started = scripted.Redis(tmp_path)
    yield started
    started.kill()


def test_readiness_follows_the_store(start, provider, server):
    proxy = start(store=server.url, store_key=new_key())
    assert proxy.get("/readyz").status_code == 200
    server.kill()
    assert [proxy.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200] and not provider.seen


def test_a_redis_user_needs_no_dangerous_commands(start, server):
    redis.Redis.from_url(server.url).execute_command("ACL SETUSER app on >word ~* +@all -@dangerous")
    assert start(store=server.url.replace("//", "//app:word@"), store_key=new_key()).say(MAIL).status_code == 200


def test_connections_to_a_demoted_primary_are_dropped(start, server):
    proxy, operator = start(store=server.url, store_key=new_key()), redis.Redis.from_url(server.url)
    proxy.say(MAIL)
    before = {client["id"] for client in operator.client_list()}
    operator.replicaof("127.0.0.1", scripted.free_port())
    assert proxy.say(OTHER).status_code == proxy.get("/readyz").status_code == 503
    operator.replicaof("NO", "ONE")
    assert proxy.say(OTHER).status_code == 200
    assert {client["id"] for client in operator.client_list()} - before


def test_the_metrics_token_opens_only_the_metrics(start):
    proxy, headers = start(metrics_token="for-scraping"), {"authorization": "Bearer for-scraping"}
    assert [proxy.get(path, headers=headers).status_code for path in ("/metrics", "/mask/status")] == [200, 401]


@pytest.mark.parametrize(
    "damage", ["UPDATE records SET record = zeroblob(40)", "UPDATE records SET record = 'text'", "DELETE FROM records"]
)
def test_a_damaged_record_costs_only_its_conversation(start, damage):
    first = start()
    damaged, whole = (first.say(text).headers["x-mask-conversation-id"] for text in (MAIL, OTHER))
    with sqlite3.connect(default_file()) as database:
        database.execute(f"{damage} WHERE log = ? AND number = 0", [damaged])
    proxy = start()
    listed = proxy.get("/mask/conversations", headers=ADMIN).json()
    assert [entry["id"] for entry in listed["conversations"]] == [whole] and listed["damaged"] == [damaged]
    assert proxy.delete(f"/mask/conversations/{damaged}", headers=ADMIN).status_code == 200
    assert "damaged" not in proxy.get("/mask/conversations", headers=ADMIN).json()


def test_a_lost_key_stops_the_start_and_is_not_replaced(start):
    start().say(MAIL)
    key_file().unlink()
    with pytest.raises(SettingsError, match=r"tables\.db.*store-key"):
        start()
    assert not key_file().exists()


def test_the_audit_file_survives_rotation(start, tmp_path):
    proxy = start(audit_file=(path := tmp_path / "audit"))
    path.rename(tmp_path / "audit.1")
    proxy.post("/mask/on", headers=ADMIN)
    assert json.loads(path.read_text())["action"] == "on"


def test_a_log_line_can_be_json(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    start_logging(Settings(log_format="json"), out := io.StringIO())
    logging.getLogger("maskwire").warning('two\n"lines"')
    assert json.loads(out.getvalue())["message"] == 'two\n"lines"'


def test_secret_settings_come_from_files(tmp_path, monkeypatch):
    (tmp_path / "maskwire_admin_token").write_bytes(b"from-a-file\r\n")
    monkeypatch.setenv("MASKWIRE_SECRETS_DIR", str(tmp_path))
    assert load_settings({}, None).admin_token.get_secret_value() == "from-a-file"


def test_a_socks_proxy_is_refused_clearly(start, monkeypatch):
    proxy = start(upstream="http://provider.invalid/v1")
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1")
    assert "SOCKS" in proxy.say("hello").text


@pytest.mark.parametrize("cut", ["tables.db", "keys/store-key"])
def test_a_cut_file_stops_the_start_and_is_left_alone(start, cut):
    proxy = start()
    proxy.say(MAIL)
    proxy.stop()
    file = default_file().parent / cut
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    before = {path: path.read_bytes() for path in (default_file(), key_file())}
    with pytest.raises(SettingsError, match=f"{cut} is cut or damaged.*Put.*back.*move"):
        start()
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.parametrize("length", [0, 100])
def test_a_file_that_was_cut_after_a_crash_keeps_its_journal(home, start, length):
    with scripted.Process(home, upstream="echo") as crashed, Client(crashed.url) as client:
        client.say(MAIL)
        crashed.process.kill()
    os.truncate(default_file(), length)
    before = {path: path.read_bytes() for path in default_file().parent.glob("tables.db*")}
    with pytest.raises(SettingsError, match="is cut or damaged"):
        start()
    assert len(before) == 3 and before == {path: path.read_bytes() for path in before}


def test_damage_shows_in_the_status_and_spares_the_callers_other_conversations(start, provider):
    start().say(f"password: {PASSWORD}")
    with sqlite3.connect(default_file()) as database:
        database.execute("UPDATE records SET record = zeroblob(40)")
    proxy = start()
    assert proxy.ask(f"password: {PASSWORD}") == f"password: {PASSWORD}" and not provider.last.holds(PASSWORD)
    (damaged,) = proxy.admin("GET /mask/conversations").json()["damaged"]
    assert damaged in proxy.admin("GET /mask/status").json()["damaged"]


@pytest.mark.parametrize("workers", [1, 2])
def test_while_draining_it_serves_but_is_not_ready(home, provider, workers):
    may_end = threading.Event()
    provider.script = lambda seen: (seen.said != "slow" or may_end.wait(30)) and scripted.mirror(seen)
    flags = {"upstream": f"{provider.url}/v1", "workers": workers}
    with scripted.Process(home, **flags) as served, Client(served.url) as client, ThreadPoolExecutor() as pool:
        slow = pool.submit(client.ask, "slow")
        scripted.until(lambda: provider.seen)
        served.process.terminate()
        scripted.until(lambda: httpx.get(f"{served.url}/readyz").status_code == 503)
        may_end.set()
        assert slow.result() == "slow" and served.process.wait(20) == 0


def test_https_is_served_and_the_commands_find_it(home, command, tmp_path):
    files = make_certificate(tmp_path, "localhost")
    with scripted.Process(home, upstream="echo", tls_cert=files.chain, tls_key=files.key) as served:
        trusting = ssl.create_default_context(cafile=files.authority)
        reply = httpx.post(
            f"https://localhost:{served.port}{wire.PATHS['chat']}", json=wire.request("chat", [MAIL]), verify=trusting
        )
        assert "<EMAIL_1>" in reply.text and "EMAIL 1" in command("status").stdout
    other = make_certificate(tmp_path, "other")
    assert (
        "does not belong"
        in command("serve", "--upstream", "echo", "--tls-cert", files.chain, "--tls-key", other.key).stderr
    )


@pytest.mark.parametrize(
    ("exempt", "is_direct"),
    [("10.0.0.0/8, 0.0.0.0/24", True), ("0.0.0.0:{port}", True), ("0.0.0.0:1,10.0.0.0/8", False)],
)
def test_no_proxy_takes_ranges_and_ports(start, provider, monkeypatch, exempt, is_direct):
    # This address leads to this machine, but is not taken for loopback.
    proxy = start(upstream=f"http://0.0.0.0:{provider.server_port}/v1")
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{scripted.free_port()}")
    monkeypatch.setenv("no_proxy", exempt.format(port=provider.server_port))
    assert proxy.say("hello").status_code == (200 if is_direct else 502)


def test_the_kubernetes_example_fits_the_schema_and_the_settings(monkeypatch):
    documents = list(yaml.safe_load_all((Path(__file__).parents[1] / "config" / "kubernetes.yaml").read_text()))
    for document in documents:
        kubernetes_validate.validate(document, KUBERNETES, strict=True)
    (sidecar,) = documents[0]["spec"]["template"]["spec"]["initContainers"]
    for variable in sidecar["env"]:
        if variable["name"] != "MASKWIRE_SECRETS_DIR":
            monkeypatch.setenv(variable["name"], variable["value"])
    assert load_settings({}, None).port == sidecar["readinessProbe"]["httpGet"]["port"]
