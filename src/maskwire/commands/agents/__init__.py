"""Pointing a program at the proxy without touching its config files."""

from pathlib import Path

from maskwire.commands.agents import aider, claude, codex, gemini, opencode, qwen
from maskwire.commands.agents.launch import BASE_URLS, Launch, from_dotenv, upwards
from maskwire.errors import MaskwireError

_AGENTS = {
    "aider": aider.point,
    "gemini": gemini.point,
    "claude": claude.point,
    "codex": codex.point,
    "opencode": opencode.point,
    "qwen": qwen.point,
}

# Traces and telemetry carry tool arguments and results around the proxy.
_SIDE_DOORS = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "AIDER_ANALYTICS": "false",
    "GEMINI_TELEMETRY_LOG_PROMPTS": "false",
    "DSH_TELEMETRY_DISABLED": "1",
    "QWEN_USAGE_STATISTICS_ENABLED": "false",
    "QWEN_TELEMETRY_LOG_PROMPTS": "false",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}


def _follow_dotenv(launch: Launch) -> None:
    """A program that takes its key from .env takes its base URL from there too."""
    path = next((folder / ".env" for folder in upwards() if (folder / ".env").is_file()), Path(".env"))
    for name, value in from_dotenv(path).items():
        if name not in BASE_URLS or name in launch.variables or value.rstrip("/") == BASE_URLS[name]:
            continue
        if f"{name.removeprefix('GOOGLE_').partition('_')[0]}_API_KEY" in launch.variables and not launch.overridden:
            # Either guess could send the key to a provider that it is not meant for.
            raise MaskwireError(
                f"{path} sets {name}, but the key is set in the shell, so the program's provider is not known: "
                f"export {name} or give --upstream"
            )
        launch.variables[name] = value


def point_at_proxy(launch: Launch) -> None:
    variables = launch.variables
    agent = _AGENTS.get(launch.agent)
    if agent:
        agent(launch)
    else:
        _follow_dotenv(launch)
    launch.route_variables()
    variables |= _SIDE_DOORS
    for name in ("NO_PROXY", "no_proxy"):
        variables[name] = ",".join(
            filter(None, [variables.get(name) or variables.get(name.swapcase(), ""), "127.0.0.1,localhost"])
        )
