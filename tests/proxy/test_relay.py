"""HTTP: guards, bad input, routing, and providers and clients that fail."""

import gzip
import json
import logging
import threading
import zlib

import pytest
import zstandard

from tests.support import scripted, wire
from tests.support.invented import MAIL, TOKEN

CHAT = wire.PATHS["chat"]
BODY = json.dumps(wire.request("chat", [MAIL])).encode()
ENCODINGS = {"gzip": gzip.compress, "zstd": zstandard.compress, "deflate": zlib.compress}


@pytest.mark.parametrize(
    ("content", "headers", "status", "cause"),
    [
        (BODY[:-9], {}, 400, "not valid JSON"),
        (BODY.decode().encode("utf-16"), {}, 400, "UTF-8"),
        (b"[" * 300 + b"]" * 300, {}, 400, "nested"),
        (b"[" * 90_000, {}, 400, "nested"),
        (BODY + b" " * (1 << 20), {}, 413, "MASKWIRE_MAX_BODY_MB"),
        *(
            (compress(BODY + b" " * (8 << 20)), {"content-encoding": name}, 413, "larger")
            for name, compress in ENCODINGS.items()
        ),
        (BODY, {"content-encoding": "gzip"}, 400, "not valid gzip"),
        (BODY, {"content-encoding": "br"}, 400, "Content-Encoding"),
        (BODY, {"origin": "https://page.example"}, 400, "MASKWIRE_ALLOWED_ORIGINS"),
        (BODY, {"host": "rebound.example"}, 400, "MASKWIRE_ALLOWED_HOSTS"),
        (b"", {"upgrade": "websocket", "connection": "upgrade"}, 426, "WebSocket"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause_and_send_nothing(start, provider, content, headers, status, cause):
    response = start(max_body_mb=1).post(CHAT, content=content, headers=headers)
    assert (response.status_code, provider.seen) == (status, [])
    assert cause in response.json()["error"]["message"] and MAIL not in response.text


@pytest.mark.parametrize("encoding", [*ENCODINGS, "identity"])
def test_compressed_bodies_and_a_byte_order_mark(proxy, provider, encoding):
    content = ENCODINGS.get(encoding, bytes)(b"\xef\xbb\xbf" + BODY)
    assert MAIL in proxy.post(CHAT, content=content, headers={"content-encoding": encoding}).text
    assert provider.last.said == "<EMAIL_1>" and "content-encoding" not in provider.last.headers


def test_a_large_request(proxy, provider):
    text = f"{MAIL} " + "plain words " * 200_000
    assert proxy.ask(text) == text and not provider.last.holds(MAIL)


def test_listed_origins_and_hosts(start):
    proxy = start(allowed_origins="https://page.example", allowed_hosts="sidecar")
    assert proxy.say("hi", headers={"origin": "https://page.example", "host": "sidecar:80"}).status_code == 200


def test_the_path_query_and_headers_are_masked_and_credentials_are_not(proxy, provider):
    proxy.get(
        f"/v1/users/{MAIL}",
        params={"owner": MAIL, "key": TOKEN, "n": "a b"},
        headers={"x-note": MAIL, "x-api-key": TOKEN},
    )
    name = provider.last.headers["x-note"].strip("<>")
    assert name.startswith("EMAIL_") and provider.last.headers["x-api-key"] == TOKEN
    assert provider.last.path == f"/v1/users/%3C{name}%3E?owner=%3C{name}%3E&key={TOKEN}&n=a+b"


def test_passthrough(start, provider):
    start(passthrough="/v1/files").post("/v1/files", files={"file": MAIL.encode()})
    assert provider.last.holds(MAIL) and provider.last.headers["content-type"].startswith("multipart/")


def test_named_upstreams(start, provider):
    proxy = start(upstream=None, upstreams={"one": f"{provider.url}/a/v2", "two": f"{provider.url}/anthropic"})
    proxy.post(f"/one{CHAT}", content=BODY)
    proxy.post("/two/v1/messages?beta=true", content=BODY)
    assert [seen.path for seen in provider.seen] == ["/a/v2/chat/completions", "/anthropic/v1/messages?beta=true"]
    assert proxy.post(f"/three{CHAT}", content=BODY).status_code == 404


def test_the_providers_errors_pass_and_its_cookies_are_not_kept(proxy, provider):
    provider.script = lambda _: scripted.as_json(
        {"error": "<EMAIL_1>?"}, 429, **{"retry-after": "3", "set-cookie": "a=b"}
    )
    response = proxy.say(MAIL)
    assert (response.status_code, response.json(), response.headers["retry-after"]) == (
        429,
        {"error": "<EMAIL_1>?"},
        "3",
    )
    proxy.cookies.clear()
    proxy.say(MAIL)
    assert len(provider.seen) == 2 and "cookie" not in provider.last.headers


def test_a_redirect_is_neither_followed_nor_passed_on(proxy, provider):
    provider.script = lambda _: scripted.as_json({}, 307, location=f"{provider.url}/elsewhere")
    response = proxy.say(MAIL)
    assert (response.status_code, len(provider.seen), "location" in response.headers) == (502, 1, False)


def test_a_reply_that_is_compressed_anyway(proxy, provider):
    body = gzip.compress(json.dumps(wire.reply("chat", "<EMAIL_1>")[0]).encode())
    provider.script = lambda _: scripted.Stream(
        [body], headers=[("content-type", "application/json"), ("content-encoding", "gzip")]
    )
    assert proxy.ask(MAIL) == MAIL


def test_an_outbound_proxy_from_the_environment(start, provider, monkeypatch):
    monkeypatch.setenv("http_proxy", provider.url)
    assert start(upstream="http://provider.invalid/v1").ask(MAIL) == MAIL
    assert provider.last.path == f"http://provider.invalid{CHAT}"


def test_a_dead_provider(start):
    assert start(upstream=f"http://127.0.0.1:{scripted.free_port()}").say(MAIL).status_code == 502


def test_a_stalled_provider(start, provider):
    proxy, released = start(timeout_seconds=0.2), threading.Event()

    def one_event():
        yield wire.frame(wire.reply("chat", "hi")[1][1])
        released.wait(10)

    provider.script = lambda seen: (
        scripted.Stream(one_event()) if seen.body.get("stream") else {"late": released.wait(10)}
    )
    assert proxy.say(MAIL).status_code == 504
    assert "sent nothing for 0.2 s" in proxy.say(MAIL, stream=True).text.split("\n\n")[1]
    released.set()


def test_text_flows_at_once_and_leaving_cancels_the_call(proxy, provider):
    cancelled, pause = threading.Event(), threading.Event()

    def endless():
        try:
            yield wire.frame(wire.reply("chat", "a < b, <div>", size=99)[1][1])
            for _ in range(500):
                pause.wait(0.02)
                yield b": ping\n\n"
        except GeneratorExit:
            cancelled.set()

    provider.script = lambda _: scripted.Stream(endless())
    with proxy.stream("POST", CHAT, json=wire.request("chat", [MAIL], stream=True)) as response:
        assert "a < b, <div>" in next(response.iter_lines())
    assert cancelled.wait(5)


def test_monitor_mode_sends_the_bytes_as_they_came_and_says_so(start, provider, caplog):
    proxy = start(mode="monitor")
    response = proxy.post(CHAT, content=BODY)
    proxy.stop()
    assert provider.last.raw == BODY
    assert (response.headers["x-mask-counts"], response.headers["x-mask-mode"]) == ("EMAIL=1", "monitor")
    assert "NOT MASKED" in caplog.text


def test_a_failed_scan_sends_nothing_and_logs_no_value(proxy, provider, caplog, monkeypatch):
    def fail(_, text, heading=None):
        raise ValueError(text)

    monkeypatch.setattr("maskwire.detect.detector.Detector.scan", fail)
    with caplog.at_level(logging.DEBUG, "maskwire"):
        response = proxy.say(MAIL)
    assert (response.status_code, provider.seen) == (500, [])
    assert "ValueError" in caplog.text and MAIL not in caplog.text + response.text


def test_the_providers_headers_are_a_sign_of_life_and_may_be_long(start, provider):
    proxy, pause = start(timeout_seconds=1), threading.Event()

    def late(body):
        pause.wait(0.6)
        yield json.dumps(body).encode()

    provider.script = lambda seen: (
        pause.wait(0.6) or scripted.Stream(late(seen.answer("ok")), headers=[("a", "b" * 9000)])
    )
    assert proxy.ask("hi") == "ok"
