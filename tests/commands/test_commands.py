import bz2
import json
import lzma
import signal
import threading
from collections import Counter
from pathlib import Path

import pytest

from maskwire.config import load_settings
from maskwire.library import make_reader
from maskwire.masking.redacting import Redactor
from maskwire.settings import MaskingSettings, Settings
from tests.support import scripted, wire
from tests.support.clients import Client
from tests.support.invented import CARD, KEY_BLOCK, KEY_LINES, MAIL, PASSWORD, invent

ROOT = Path(__file__).parents[2]


@pytest.fixture
def running(home, provider):
    with scripted.Process(home, upstream=f"{provider.url}/v1", log_level="debug") as proxy, Client(proxy.url) as client:
        client.get("/healthz")
        client.process = proxy
        yield client


def test_commands_find_the_proxy_and_its_token(running, command, home):
    conversation = running.say(MAIL, name="one").headers["x-mask-conversation-id"]
    assert f"{running.url}/v1" in running.process.log.read_text()
    assert "EMAIL 1" in command("status").stdout and conversation in command("conversations").stdout
    assert json.loads(command("metrics", "--json").stdout)['maskwire_masked_total{type="EMAIL"}'] == 1
    token = command("token").stdout.strip()
    assert running.get("/mask/status", headers={"authorization": f"Bearer {token}"}).status_code == 200
    assert json.loads(command("dashboard", "--json").stdout)["url"] == f"{running.url}/mask/#token={token}"
    assert not any(MAIL.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert Path(command("restore", "-", input="hi <EMAIL_1>").stdout.strip()).read_text() == f"hi {MAIL}"
    assert command("verify").returncode == 0
    assert "OFF" in command("off").stdout and "OFF" in command("status").stdout
    assert command("verify").returncode == 1
    assert json.loads(command("on", "--json").stdout)["enabled"]
    assert [command("forget", conversation).returncode for _ in range(2)] == [0, 1]


def test_no_proxy_is_said_plainly(command):
    result = command("status", "--url", f"http://127.0.0.1:{scripted.free_port()}")
    assert result.returncode == 1 and result.stderr.startswith("maskwire: no maskwire answers")


def test_sigterm_lets_a_stream_finish(running, provider):
    signalled = threading.Event()

    def slowly(seen):
        for place, event in enumerate(wire.reply("chat", seen.said)[1]):
            if place == 1:
                signalled.wait(10)
                threading.Event().wait(0.4)
            yield wire.frame(event)

    provider.script = lambda seen: scripted.Stream(slowly(seen))
    with running.stream("POST", wire.PATHS["chat"], json=wire.request("chat", [MAIL], stream=True)) as response:
        running.process.process.send_signal(signal.SIGTERM)
        signalled.set()
        assert MAIL in response.read().decode() and response.text.endswith("[DONE]\n\n")
    assert running.process.process.wait(10) == 0


@pytest.mark.parametrize(
    ("words", "variables", "cause"),
    [
        ([], {}, "upstream"),
        (["--upstream", "ftp://private"], {}, "upstream"),
        (["--upstream", "echo", "--workers", "2", "--store", "memory"], {}, "workers"),
        (["--upstream", "echo", "--store", "redis://:private@127.0.0.1"], {}, "maskwire key"),
        (["--upstream", "echo", "--config", "missing.toml"], {}, "missing.toml"),
        (["--upstream", "echo"], {"MASKWIRE_KEYWORD": "private"}, "MASKWIRE_KEYWORD: no such setting"),
        (["--upstream", "echo"], {"MASKWIRE_RULES": "private"}, "rules"),
        (["--upstream", "echo"], {"MASKWIRE_STORE_KEY": "private"}, "store_key"),
    ],
)
def test_a_bad_setting_stops_the_start_with_one_line(command, words, variables, cause):
    result = command("serve", *words, variables=variables)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr and "private" not in result.stderr


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path, monkeypatch):
    file = tmp_path / "m.toml"
    file.write_bytes('\ufeffport = 1\r\nhost = "file"\r\n\r\nMax-Depth = 9\r\nmode = "MONITOR"\r\n'.encode())
    for name, value in {"PORT": "2", "HOST": "variable", "KEYWORDS": "a b, c", "SERVICE_HOST": "kubernetes"}.items():
        monkeypatch.setenv(f"MASKWIRE_{name}", value)
    settings = load_settings({"port": "3"}, file)
    assert (settings.port, settings.host, settings.max_depth, settings.mode) == (3, "variable", 9, "monitor")
    assert settings.keywords == ("a b", "c") and "a b" not in repr(settings)


def test_the_example_config_loads_and_so_do_its_commented_lines(tmp_path):
    example = ROOT / "config/maskwire.toml"
    assert load_settings({}, example) == Settings(upstream="echo")
    (tmp_path / "all.toml").write_text(example.read_text().replace("\n#:", "\n"))
    assert load_settings({}, tmp_path / "all.toml").rules[0].type == "STAFF_ID"


def test_test_takes_text_files_and_standard_input(command, home):
    (home / "notes.txt").write_bytes(f"\ufeffhi\r\n  {MAIL}\r\n".encode())
    assert command("test", "ask", MAIL).stdout == command("test", input=f"ask {MAIL}").stdout == "ask <EMAIL_1>\n"
    assert command("test", "--explain", "notes.txt").stdout == "hi\n  <EMAIL_1>\nnotes.txt:2:3  EMAIL  email\n"
    assert json.loads(command("test", "--json", "--keywords", "hi", "notes.txt").stdout)["counts"] == {
        "EMAIL": 1,
        "KEYWORD": 1,
    }


EXPORT = f"Passwort;Straße;Größe\r\n{PASSWORD};Mühlweg 4;€ 5\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_are_read_as_people_save_them(command, home, encoding):
    (home / "export.csv").write_bytes(EXPORT.encode(encoding))
    (home / "app.env").write_bytes(f"# für später\r\nDB_PASSWORD={PASSWORD}\r\n".encode(encoding))
    assert command("test", "export.csv").stdout == "Passwort;Straße;Größe\n<SECRET_1>;<ADDRESS_1>;€ 5\n"
    redacted = "Passwort;Straße;Größe\r\n[REDACTED:SECRET];[REDACTED:ADDRESS];€ 5\r\n"
    assert command("redact", "export.csv", text=False).stdout == redacted.encode(encoding)
    assert command("test", "--secret-files", "app.env", input=f"x{PASSWORD}x").stdout == "x<SECRET_1>x\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_on_an_unfinished_last_line_is_read(command, encoding):
    text = f"started\nDB_PASSWORD={PASSWORD}€é"
    assert (
        command("redact", input=text.encode(encoding), text=False).stdout == b"started\nDB_PASSWORD=[REDACTED:SECRET]"
    )


def test_redact_fails_when_the_encoding_changes_part_way(command):
    log = "größe ok\n".encode() * 60_000 + "Jürgen\n".encode("cp1252")
    result = command("redact", input=log, text=False)
    assert (result.returncode, result.stdout) == (1, log) and b"encoding" in result.stderr


def test_explain_gives_the_reason_for_a_near_miss(command):
    lines = command("test", "--explain", input="password: your-password-here").stdout.splitlines()
    assert (
        lines[1]
        == "-:1:11  not masked as SECRET (password in assignment): it is what a manual writes in place of a secret"
    )


def test_redact_keeps_json_lines_valid_and_other_bytes_as_they_are(command):
    line = json.dumps(
        {"to": MAIL, "card": int(CARD), "all": [int(CARD)], "key": KEY_BLOCK, "password": PASSWORD + '"x9'}
    )
    result = command("redact", input=b'caf\xe9 "start\r\n' + f"{line}\n".encode() * 3000, text=False)
    first, *lines = result.stdout.splitlines(keepends=True)
    assert first == b'caf\xe9 "start\r\n' and len(lines) == 3000 and len(set(lines)) == 1
    assert json.loads(lines[0])["all"] == ["[REDACTED:BANK_CARD]"]
    assert not any(value.encode() in lines[0] for value in (MAIL, CARD, PASSWORD, *KEY_LINES))


def test_redact_sees_columns_and_key_blocks_across_its_chunks(command):
    rows = "name,phone\n" + "".join(f"n,6{n:07}\n" for n in range(60_000))
    assert set(command("redact", input=rows).stdout.splitlines()) == {"name,phone", "n,[REDACTED:PHONE]"}
    assert KEY_LINES[1] not in command("redact", input=f"{KEY_BLOCK}\n" * 4000).stdout


def test_redact_follows_a_table_that_does_not_begin_the_file(command):
    rows = "".join(f"user{n},Xk9m{n}q2vL\n" for n in range(30_000))
    assert "Xk9m" not in command("redact", input=f"exported today\nname,password\n{rows}").stdout


@pytest.mark.parametrize("margin", ["", "2027-01-02 10:00:00 INFO app: "])
def test_redact_follows_a_long_key_that_comes_line_by_line(margin):
    body = [invent("{base64:64}", line) for line in range(120)]
    lines = ["starting", "-----BEGIN PGP " + "PRIVATE KEY BLOCK-----", *body]
    redactor = Redactor(make_reader(MaskingSettings()), Counter())
    output = "".join(redactor.feed(f"{margin}{line}\n") for line in lines)
    assert output.count("[REDACTED:SECRET]") == len(body)


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, lambda data: data.decode().encode("utf-16-le")])
def test_redact_refuses_what_it_cannot_read(command, pack):
    result = command("redact", input=pack(f"{'你好' * 40} {MAIL}\n".encode()), text=False)
    assert (result.returncode, result.stdout) == (1, b"")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["test", "contacts.cvs"], "no such file"),
        (["test", "hi", "--secret-files", "token"], "not NAME=value"),
        (["test", "hi", "--secret-files", "~nobody9/x"], "cannot read"),
        (["serve", "--upstream", f"https://me:{PASSWORD}/x@127.0.0.1/v1"], "upstream"),
        (["serve", "--upstream", "echo", "--idle-seconds", "inf"], "idle_seconds"),
        (["serve", "--upstream", "echo", "--entities", ""], "nothing would be masked"),
        (["status", "--url", "http://[::1"], "no maskwire answers"),
        (["run", "--", "-x"], "give a program"),
    ],
)
def test_slips_get_one_line_that_holds_no_value(command, home, words, cause):
    (home / "token").write_text(f"{PASSWORD}\n")
    result = command(*words)
    assert result.returncode and result.stderr.count("\n") == 1
    assert cause in result.stderr and PASSWORD not in result.stderr


def test_the_port_that_kubernetes_sets_for_a_service_is_no_setting(monkeypatch):
    monkeypatch.setenv("MASKWIRE_PORT", "tcp://10.0.0.1:80")
    assert load_settings({}, None).port == 8484
