"""Pointing a program at the proxy without touching its config files."""

from pathlib import Path

from maskwire.commands.agents import claude, codex, opencode, qwen
from maskwire.commands.agents.launch import Launch, from_dotenv

_AGENTS = {"claude": claude.point, "codex": codex.point, "opencode": opencode.point, "qwen": qwen.point}

# Variables that SDKs and agents read, and where they lead when unset.
_BASE_URLS = {
    "OPENAI_BASE_URL": "https://api.openai.com/v1",
    "ANTHROPIC_BASE_URL": "https://api.anthropic.com",
    "DEEPSEEK_BASE_URL": "https://api.deepseek.com",
    "DEEPSEEK_SEARCH_BASE_URL": "https://api.deepseek.com/anthropic/v1",
    "OPENAI_API_BASE": "",
    "ANTHROPIC_API_URL": "",
    "OPENROUTER_BASE_URL": "",
    "AZURE_OPENAI_ENDPOINT": "",
}
# Traces and telemetry carry tool arguments and results around the proxy.
_SIDE_DOORS = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "DSH_TELEMETRY_DISABLED": "1",
    "QWEN_USAGE_STATISTICS_ENABLED": "false",
    "QWEN_TELEMETRY_LOG_PROMPTS": "false",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}


def point_at_proxy(launch: Launch) -> None:
    variables = launch.variables
    agent = _AGENTS.get(launch.agent)
    if agent:
        agent(launch)
    else:
        # A program that takes its key from .env takes its base URL from there too.
        for name, value in from_dotenv(Path(".env")).items():
            if name in _BASE_URLS and f"{name.partition('_')[0]}_API_KEY" not in variables:
                variables.setdefault(name, value)
    if variables.get("OPENAI_API_BASE"):
        variables.setdefault("OPENAI_BASE_URL", variables["OPENAI_API_BASE"])
    for name, default in _BASE_URLS.items():
        if base := variables.get(name) or default:
            variables[name] = launch.route(base, appends_v1=name.startswith(("ANTHROPIC", "AZURE")))
    variables |= _SIDE_DOORS
    for name in ("NO_PROXY", "no_proxy"):
        variables[name] = ",".join(
            filter(None, [variables.get(name) or variables.get(name.swapcase(), ""), "127.0.0.1"])
        )
