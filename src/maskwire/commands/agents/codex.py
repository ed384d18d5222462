"""Codex takes its provider from config.toml, which `-c` overrides."""

import json
import tomllib
from pathlib import Path

from maskwire.commands.agents.launch import BASE_URLS, Config, Launch, managed_elsewhere, merged, read_json, read_text
from maskwire.errors import MaskwireError

CHATGPT = "https://chatgpt.com/backend-api/codex"


def _toml(text: str, source: object) -> Config:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise MaskwireError(f"{source} is not valid TOML, so Codex's provider is not known") from None


def _override(option: str) -> Config:
    key, _, value = option.partition("=")
    try:
        return tomllib.loads(option)
    except tomllib.TOMLDecodeError:  # Codex then takes the value as a string
        return _toml(f"{key}={json.dumps(value)}", "an option after -c")


def _has_chatgpt_login(launch: Launch, config: Config, login: Config) -> bool:
    if login or config.get("cli_auth_credentials_store", "file") == "file":
        return bool(login.get("tokens") and not login.get("OPENAI_API_KEY"))
    # Only Codex can read its keyring.
    if not (answer := launch.ask("codex", "login", "status")):
        raise MaskwireError("`codex login status` failed, so Codex's provider is not known: give --upstream")
    return "ChatGPT" in answer


def point(launch: Launch) -> None:
    home = Path(launch.variables.get("CODEX_HOME") or Path.home() / ".codex")
    overrides, profiles = launch.take_option("-c", "--config"), launch.take_option("-p", "--profile")
    files = [Path("/etc/codex/config.toml"), home / "config.toml", *(home / f"{name}.config.toml" for name in profiles)]
    config = merged(*(_toml(read_text(file), file) for file in files), *map(_override, overrides))
    login = read_json(home / "auth.json")
    managed = Path("/etc/codex/managed_config.toml")
    if _toml(read_text(managed), managed).keys() & {"openai_base_url", "model_provider", "model_providers"}:
        raise managed_elsewhere("Codex")
    uses_chatgpt = not launch.variables.get("CODEX_API_KEY") and _has_chatgpt_login(launch, config, login)
    default = CHATGPT if uses_chatgpt else BASE_URLS["OPENAI_BASE_URL"]
    routes = {"openai_base_url": config.get("openai_base_url") or launch.variables.get("OPENAI_BASE_URL") or default}
    # Requests to AWS are signed, so such a provider cannot be routed, and must not get OpenAI's address.
    providers = {name: entry for name, entry in config.get("model_providers", {}).items() if "aws" not in entry}
    routes |= {
        f"model_providers.{name}.base_url": provider.get("base_url") or default for name, provider in providers.items()
    }
    if config.get("model_provider", "openai") not in ("openai", *providers):
        raise MaskwireError(
            f"Codex's provider {config['model_provider']} cannot be pointed at a proxy; define one in config.toml"
        )
    overrides += [f"{key}={json.dumps(launch.route(base))}" for key, base in routes.items()]
    launch.add_options(*(f"--profile={name}" for name in profiles), *(f"--config={option}" for option in overrides))
