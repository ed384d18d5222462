"""What an operator relies on: probes, logs, and a way out when the store is in trouble."""

import io
import json
import logging
import sqlite3

import pytest
import redis

from maskwire.config import load_settings
from maskwire.errors import SettingsError
from maskwire.server import start_logging
from maskwire.settings import Settings
from maskwire.stores.store import default_file, key_file, new_key
from tests.support import scripted
from tests.support.clients import ADMIN_TOKEN
from tests.support.invented import MAIL, OTHER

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
    assert proxy.say(OTHER).status_code == 503
    operator.replicaof("NO", "ONE")
    assert proxy.say(OTHER).status_code == 200
    assert {client["id"] for client in operator.client_list()} - before


def test_the_metrics_token_opens_only_the_metrics(start):
    proxy, headers = start(metrics_token="for-scraping"), {"authorization": "Bearer for-scraping"}
    assert [proxy.get(path, headers=headers).status_code for path in ("/metrics", "/mask/status")] == [200, 401]


def test_a_damaged_record_costs_only_its_conversation(start):
    first = start()
    damaged, whole = (first.say(text).headers["x-mask-conversation-id"] for text in (MAIL, OTHER))
    with sqlite3.connect(default_file()) as database:
        database.execute("UPDATE records SET record = zeroblob(40) WHERE log = ?", [damaged])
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
