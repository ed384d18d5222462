"""`maskwire run`. The real agents are driven by `make agents`; here stand-ins show what each would be given."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support import scripted
from tests.support.invented import MAIL, PASSWORD, invent

ASK = """
import openai, sys
client = openai.OpenAI(api_key=sys.argv[1], default_headers={"session-id": "one"})
reply = client.chat.completions.create(model="m", messages=[{"role": "user", "content": sys.argv[2]}])
print(reply.choices[0].message.content)
"""
# Prints what it was given, and calls every address of the proxy that it finds there.
STAND_IN = f"""#!{sys.executable}
import json, os, re, sys, urllib.request
words = [*sys.argv[1:], os.environ.get("QWEN_CODE_SYSTEM_SETTINGS_PATH", "")]
files = [open(word).read() for word in words if os.path.isfile(word)]
given = [*sys.argv[1:], *files, os.environ.get("OPENCODE_CONFIG_CONTENT", "")]
print(json.dumps(given))
urllib.request.urlopen(re.findall(os.environ["FIND"], " ".join(given))[-1] + "/models")
"""
URL = r"(http://[\w.:/]+)"


def test_a_program_is_pointed_at_the_provider_it_would_have_used(command, provider):
    result = command(
        "run", "--", sys.executable, "-c", ASK, "key", MAIL, variables={"OPENAI_BASE_URL": f"{provider.url}/own/v1"}
    )
    assert (result.returncode, result.stdout) == (0, f"{MAIL}\n")
    assert (provider.last.path, provider.last.said) == ("/own/v1/chat/completions", "<EMAIL_1>")
    routes, receipt = result.stderr.splitlines()
    assert provider.url.removeprefix("http://") in routes and receipt.startswith("maskwire: 1 request; masked EMAIL 1")


def test_the_upstream_in_the_users_file_does_not_take_a_programs_traffic(command, provider, home):
    (folder := home / ".config/maskwire").mkdir(parents=True)
    (folder / "maskwire.toml").write_text('upstream = "echo"\nkeywords = ["Kestrel"]\n')
    variables = {"OPENAI_BASE_URL": f"{provider.url}/v1"}
    command("run", "--", sys.executable, "-c", ASK, "key", "Kestrel", variables=variables)
    assert provider.last.said == "<KEYWORD_1>"


def test_a_resumed_agent_finds_its_table_after_trimming_and_a_new_login(command, provider):
    words = ["run", "--upstream", f"{provider.url}/v1", "--", sys.executable, "-c", ASK]
    command(*words, "first-login", MAIL)
    provider.script = lambda seen: seen.answer("<EMAIL_1>")
    assert command(*words, "second-login", "who was it?").stdout == f"{MAIL}\n"


def test_the_exit_code_the_side_doors_and_a_silent_program(command):
    script = 'echo "$OPENAI_AGENTS_DISABLE_TRACING $DEEPSEEK_SEARCH_BASE_URL [$MASKWIRE_ADMIN_TOKEN]"; exit 7'
    result = command("run", "--", "sh", "-c", script, variables={"MASKWIRE_ADMIN_TOKEN": "ours"})
    assert (
        result.returncode == 7 and result.stdout.startswith("1 http://127.0.0.1:") and result.stdout.endswith(" []\n")
    )
    assert "NO REQUEST CAME THROUGH" in result.stderr
    assert command("run", "--", "no-such-program").returncode == 127


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_signals_reach_the_program(home, number):
    child = (
        f"import signal, sys, time; signal.signal({number.value}, lambda *_: sys.exit(9)); time.sleep(0.1); "
        "print(flush=True); time.sleep(30)"
    )
    words = [sys.executable, "-m", "maskwire", "run", "--", sys.executable, "-c", child]
    with subprocess.Popen(
        words, env=scripted.environment(home), stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait(20) == 9


@pytest.mark.parametrize(
    ("agent", "file", "config", "find"),
    [
        (
            "codex",
            ".codex/config.toml",
            'model_provider = "own"\n[model_providers.own]\nbase_url = "PROVIDER"',
            f'own.base_url="{URL}',
        ),
        ("codex", ".codex/config.toml", 'openai_base_url = "PROVIDER"', f'openai_base_url="{URL}'),
        ("claude", ".claude/settings.json", '{"env": {"ANTHROPIC_BASE_URL": "PROVIDER"}}', URL),
        (
            "opencode",
            "opencode.jsonc",
            '{"provider": {"own": {"options": {"baseURL": "PROVIDER",}}}} // mine',
            f'"own": [^h]*{URL}',
        ),
        ("qwen", ".qwen/settings.json", '{"modelProviders": {"openai": [{"id": "m", "baseUrl": "PROVIDER"}]}}', URL),
    ],
)
def test_each_agents_own_config_is_read_and_left_alone(command, provider, home, agent, file, config, find):
    saved = ("\ufeff" + config.replace("PROVIDER", f"{provider.url}/own/v1").replace("\n", "\r\n")).encode()
    (home / file).parent.mkdir(exist_ok=True)
    (home / file).write_bytes(saved)
    (home / agent).write_text(STAND_IN)
    os.chmod(home / agent, 0o755)
    result = command("run", "--", home / agent, "hello", variables={"FIND": find})
    assert json.loads(result.stdout)[0] == "hello" and provider.url not in result.stdout
    assert "1 request" in result.stderr and provider.last.path == "/own/v1/models"
    assert (home / file).read_bytes() == saved


@pytest.mark.parametrize("launcher", [[], ["env", "-u", "MASKWIRE_INSIDE_RUN"]])
def test_the_program_cannot_switch_masking_off(command, launcher):
    result = command("run", "--upstream", "echo", "--", *launcher, sys.executable, "-m", "maskwire", "off")
    assert result.returncode == 1 and "may not use `off`" in result.stderr


def test_with_several_proxies_a_command_says_which_it_means(command, home):
    with scripted.Process(home, upstream="echo") as first, scripted.Process(home, upstream="echo") as second:
        for proxy in (first, second):
            assert command("status", "--url", proxy.url).returncode == 0
        refused = command("off")
        assert refused.returncode == 1 and first.url in refused.stderr and second.url in refused.stderr
        assert second.url in command("status").stderr


def test_secrets_of_the_environment_and_the_project_are_known(command, provider, home):
    other = invent("Qz{alnum:12}")
    (home / ".env.local").write_text(f"SMTP_PASSWORD={other}\nNAME=harbour\n")
    words = ["run", "--upstream", f"{provider.url}/v1", "--", sys.executable, "-c", ASK, "key"]
    command(*words, f"{PASSWORD} {other[:9]} harbour", variables={"DB_PASSWORD": PASSWORD})
    assert provider.last.said == "<SECRET_1> <SECRET_2> harbour"


def test_the_tunnel_can_be_left_out(command):
    show = ["--", "sh", "-c", "echo $HTTPS_PROXY"]
    own = {"HTTPS_PROXY": "http://127.0.0.1:9", "https_proxy": "http://127.0.0.1:9"}
    assert command("run", "--no-tunnel", *show, variables=own).stdout == "http://127.0.0.1:9\n"
    assert command("run", *show, variables=own).stdout != "http://127.0.0.1:9\n"


def test_a_dotenv_above_is_followed_unless_the_key_comes_from_the_shell(command, provider, home):
    (home / ".env").write_text(f"OPENAI_BASE_URL={provider.url}/own/v1\n")
    (home / "app").mkdir()
    words = ["run", "--", sys.executable, "-c", ASK, "key", MAIL]
    assert command(*words, cwd=home / "app").stdout == f"{MAIL}\n"
    unclear = command("run", "--", "true", variables={"OPENAI_API_KEY": "key"})
    assert unclear.returncode and "export OPENAI_BASE_URL" in unclear.stderr
