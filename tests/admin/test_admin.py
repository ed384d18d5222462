import json
import os
import stat
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.clients import ADMIN_TOKEN
from tests.support.invented import MAIL, OTHER, PASSWORD, PHONE


def id_of(response):
    return response.headers["x-mask-conversation-id"]


def test_every_route_needs_the_token(proxy, provider):
    paths = proxy.admin("GET /mask/openapi.json").json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    assert len(routes) == 17
    for method, path in [*routes, ("GET", "/mask/openapi.json"), ("GET", "/mask/unknown"), ("POST", "/mask/")]:
        for token in ("", "Bearer", "Bearer wrong", ADMIN_TOKEN):
            assert proxy.request(method, path, content=b"{", headers={"authorization": token}).status_code == 401
    assert [proxy.get(path).status_code for path in ("/healthz", "/mask/")] == [200, 200] and provider.seen == []


@pytest.mark.parametrize("dialect", ["chat", "responses", "messages"])
@pytest.mark.parametrize("stream", [False, True])
def test_restore_writes_the_last_reply_to_a_private_file(start, tmp_path, dialect, stream):
    proxy = start(restore="file", restore_dir=tmp_path / "out")
    assert MAIL not in proxy.say(f"to {MAIL}", dialect=dialect, stream=stream).text
    reply = proxy.admin("POST /mask/restore").json()
    file = Path(reply["file"])
    assert (reply, file.read_text()) == ({"file": str(file), "placeholders": ["<EMAIL_1>"]}, f"to {MAIL}")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file.parent, *file.parent.iterdir())] == [0o700, 0o600]


@pytest.mark.parametrize("obstacle", ["linked folder", "linked file", "other owner"])
def test_restore_refuses_links_and_other_owners(start, tmp_path, obstacle):
    folder, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    proxy = start(restore_dir=folder)
    conversation = id_of(proxy.say(MAIL))
    elsewhere.mkdir()
    if obstacle == "linked folder":
        folder.symlink_to(elsewhere)
    elif obstacle == "linked file":
        folder.mkdir()
        (folder / f"{conversation}.txt").symlink_to(elsewhere / "target")
    elif os.geteuid() == 0:
        folder.mkdir()
        os.chown(folder, 12345, -1)
    else:
        proxy = start(restore_dir="/usr")
        proxy.say(MAIL)
    response = proxy.admin("POST /mask/restore")
    assert response.status_code == 500 and MAIL not in response.text
    assert [path for path in tmp_path.rglob("*") if path.is_file() and MAIL.encode() in path.read_bytes()] == []


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("POST /mask/restore", {"conversation": "../../etc"}, 404),
        ("POST /mask/restore", {"text": [MAIL]}, 400),
        ("POST /mask/off", {"conversaton": "x"}, 400),
        ("POST /mask/off", {"conversation": ""}, 404),
        ("POST /mask/test", {MAIL: 1, "text": ""}, 400),
        ("DELETE /mask/conversations/w", None, 404),
    ],
)
def test_bad_requests_echo_nothing_and_change_nothing(proxy, route, body, status):
    proxy.say(MAIL)
    response = proxy.admin(route, body)
    assert response.status_code == status and MAIL not in response.text
    assert proxy.admin("GET /mask/status").json()["enabled"]


def test_switches(proxy):
    def modes():
        return [proxy.say(MAIL, name=name).headers.get("x-mask-mode", "on") for name in ("one", "two")]

    one = id_of(proxy.say(MAIL, name="one"))
    assert proxy.admin("POST /mask/off", {"conversation": id_of(proxy.say(OTHER))}).status_code == 409
    proxy.admin("POST /mask/off", {"conversation": one})
    assert (modes(), proxy.admin("GET /mask/status").json()["conversations_off"]) == (["off", "on"], [one])
    proxy.admin("POST /mask/on")
    assert modes() == ["on", "on"]
    proxy.admin("POST /mask/off")
    proxy.admin("POST /mask/on", {"conversation": one})
    assert modes() == ["on", "off"]


def test_forgetting_drops_the_table_the_file_and_the_remembered_secrets(proxy, provider):
    conversation = id_of(proxy.say(f"password: {PASSWORD}", name="one"))
    file = Path(proxy.admin("POST /mask/restore").json()["file"])
    assert proxy.admin(f"DELETE /mask/conversations/{conversation}").status_code == 200
    assert not file.exists() and proxy.admin("GET /mask/conversations").json() == {"conversations": [], "total": 0}
    proxy.ask(PASSWORD)
    assert provider.last.said == PASSWORD


@pytest.mark.parametrize(
    "settings", [{}, {"restore": "file"}, {"one_way": "secret"}, {"restore_tools": "write"}, {"entities": "ip,url"}]
)
def test_verify_passes_and_leaves_no_trace(start, provider, settings):
    proxy = start(**settings)
    report = proxy.admin("POST /mask/verify").json()
    assert report["ok"] and len(report["checks"]) == 4 and "<IP_1>" in report["provider_saw"]
    assert (provider.seen, proxy.admin("GET /mask/conversations").json()["conversations"]) == ([], [])


@pytest.mark.parametrize("settings", [{"mode": "monitor"}, {"scope": "system"}, {"off": True}])
def test_verify_fails_when_sentinels_get_through(start, settings):
    proxy = start(**{} if "off" in settings else settings)
    if "off" in settings:
        proxy.admin("POST /mask/off")
    assert proxy.admin("POST /mask/verify").json()["ok"] is False


def test_totals_events_and_the_audit_file_hold_counts_alone(start, tmp_path):
    proxy = start(audit_file=tmp_path / "audit.jsonl")
    with proxy.stream("GET", "/mask/events", headers={"authorization": f"Bearer {ADMIN_TOKEN}"}) as events:
        conversation = id_of(proxy.say(f"{MAIL} {PHONE}"))
        event = json.loads(next(line for line in events.iter_lines() if line.startswith("data: "))[6:])
    assert (event["conversation"], event["counts"]) == (conversation, {"EMAIL": 1, "PHONE": 1})
    proxy.admin("POST /mask/restore")
    proxy.admin("POST /mask/off")
    pages = [proxy.admin(f"GET {path}").text for path in ("/metrics", "/mask/status", "/mask/conversations")]
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(pages[0])
        for sample in family.samples
    }
    assert (samples["maskwire_masked_total", "EMAIL"], samples["maskwire_enforcing",]) == (1, 0)
    audit = (tmp_path / "audit.jsonl").read_text()
    assert [json.loads(line).get("action") for line in audit.splitlines()] == [None, "restore", "off"]
    assert not any(MAIL in page for page in [*pages, audit])


def test_test_and_redact_take_what_curl_sends(proxy):
    headers = {"authorization": f"Bearer {ADMIN_TOKEN}", "content-type": "application/x-www-form-urlencoded"}
    body = json.dumps({"text": f"\ud83d {MAIL}"})
    assert proxy.post("/mask/test", content=body, headers=headers).json()["masked"] == "\ud83d <EMAIL_1>"
    assert proxy.post("/mask/redact", content=body, headers=headers).json() == {"redacted": "\ud83d [REDACTED:EMAIL]"}


def test_a_secret_stays_masked_while_any_conversation_holds_it(proxy, provider):
    first, _ = (id_of(proxy.say(f"password: {PASSWORD}", name=name)) for name in "ab")
    proxy.admin(f"DELETE /mask/conversations/{first}")
    proxy.say(f"use {PASSWORD}")
    assert provider.last.said == "use <SECRET_1>"


def test_a_restore_file_can_be_forgotten_after_its_table_is_gone(start):
    first = start()
    conversation = id_of(first.say(MAIL))
    file = Path(first.admin("POST /mask/restore").json()["file"])
    assert start().admin(f"DELETE /mask/conversations/{conversation}").is_success and not file.exists()


def test_a_conversation_that_began_while_all_was_off_can_be_switched_on(proxy, provider):
    proxy.admin("POST /mask/off")
    proxy.admin("POST /mask/on", {"conversation": id_of(proxy.say(MAIL, name="one"))})
    proxy.say(MAIL, name="one")
    assert provider.last.said == "<EMAIL_1>"


@pytest.mark.parametrize("region", ["cn", "us", "de"])
def test_verify_suits_the_regions_and_evicts_nothing_from_a_full_store(start, region):
    proxy = start(regions=region, max_conversations=1)
    conversation = id_of(proxy.say(MAIL))
    assert proxy.admin("POST /mask/verify").json()["ok"]
    assert [entry["id"] for entry in proxy.admin("GET /mask/conversations").json()["conversations"]] == [conversation]
