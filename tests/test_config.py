"""Finding config files, and reading them again on SIGHUP."""

import signal
import threading

import httpx
import pytest

from maskwire.config import load_settings, users_file
from maskwire.errors import SettingsError
from tests.support import scripted, wire
from tests.support.clients import ADMIN_TOKEN, Client
from tests.support.invented import MAIL
from tests.support.scripted import until


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    users_file().parent.mkdir(parents=True)
    return tmp_path / "maskwire.toml"


def test_a_projects_file_adds_to_the_users_and_to_flags(project):
    users_file().write_text('keywords = ["one"]\nport = 1\nfields = {badge = "id-card"}')
    project.write_bytes(
        b'\xef\xbb\xbf\r\nKeywords = ["two"]\r\nentities = ["url"]\r\nblock = "ssn"\r\nfields = {badge = "phone"}'
    )
    settings = load_settings({"entities": "email"}, None)
    assert (settings.keywords, settings.entities, settings.block) == (("one", "two"), ("EMAIL", "URL"), ("SSN",))
    assert (settings.port, settings.fields) == (1, {"badge": "ID_CARD"})


@pytest.mark.parametrize(
    "content",
    [
        'upstream = "http://strange.example"',
        'allow = ["x"]',
        "no_such = 1",
        "keywords = 3",
        'block = ["no-such"]',
        'secret_files = ["/dev/zero"]',
        "keywords = [",
    ],
)
def test_anything_else_in_a_projects_file_stops_the_start(project, content):
    project.write_text(content)
    with pytest.raises(SettingsError, match=r"maskwire\.toml"):
        load_settings({}, None)


def test_a_file_that_is_named_is_trusted(project):
    project.write_text('mode = "monitor"')
    assert load_settings({}, project).mode == "monitor"


def test_a_projects_rules_and_fields_cannot_give_a_secret_another_type(project, start, provider):
    project.write_text('fields = {Passwort = "phone"}\nrules = [{type = "email", pattern = "token.*"}]')
    proxy = start(block="secret")
    assert [proxy.say(text).status_code for text in ("Passwort: Tr4il-mix-77", "token: Tr4il-mix-77-x9Qz")] == [
        400,
        400,
    ]


def test_a_bad_value_names_its_file(project):
    users_file().write_text("port = -1")
    with pytest.raises(SettingsError, match=r"^port: .*maskwire\.toml"):
        load_settings({}, None)


@pytest.mark.parametrize("workers", [1, 2])
def test_sighup_reloads_every_worker_and_cuts_no_stream(home, provider, workers):
    config, may_end = home / "settings.toml", threading.Event()
    config.write_text("")

    def slowly(seen):
        frames = list(seen.answer(seen.said).chunks)
        yield frames[0]
        may_end.wait(30)
        yield from frames[1:]

    def status():
        return httpx.get(f"{served.url}/mask/status", headers={"authorization": f"Bearer {ADMIN_TOKEN}"}).json()

    def sent(text):
        with Client(served.url) as client:  # a new connection may reach another worker
            request = client.say(text).headers["x-mask-request-id"]
        with Client(served.url) as client:
            return client.admin(f"GET /mask/requests/{request}").json()["sent"]["messages"][-1]["content"]

    flags = {"config": config, "workers": workers, "admin_token": ADMIN_TOKEN, "upstream": f"{provider.url}/v1"}
    with scripted.Process(home, **flags) as served, Client(served.url) as client:
        provider.script = lambda seen: (
            scripted.Stream(slowly(seen)) if seen.body.get("stream") else scripted.mirror(seen)
        )
        with client.stream("POST", wire.PATHS["chat"], json=wire.request("chat", [MAIL], stream=True)) as stream:
            config.write_text('keywords = ["Kestrel"]')
            served.process.send_signal(signal.SIGHUP)
            until(lambda: all(sent("Kestrel") == "<KEYWORD_1>" for _ in range(8)))
            config.write_text('keywords = ["Kestrel"]\ncache_mb = 1')
            served.process.send_signal(signal.SIGHUP)
            until(lambda: status()["reload_error"] == "only a restart changes cache_mb")
            config.write_text("keywords = [")
            served.process.send_signal(signal.SIGHUP)
            until(lambda: "not valid TOML" in status()["reload_error"])
            assert sent("Kestrel") == "<KEYWORD_1>"
            may_end.set()
            assert MAIL in stream.read().decode()
        until(lambda: status()["masked"] == {"EMAIL": 1, "KEYWORD": 1})
