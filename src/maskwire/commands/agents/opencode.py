"""opencode merges OPENCODE_CONFIG_CONTENT over its config files."""

import json
import re
from pathlib import Path

from maskwire.commands.agents.launch import Config, Launch, managed_elsewhere, merged, parse_json, read_json, upwards
from maskwire.errors import MaskwireError
from maskwire.setting_types import PRESETS

# For when opencode has not cached its catalogue yet.
_CATALOGUE: Config = {
    **{
        name: {"api": PRESETS[name], "env": [f"{name.upper()}_API_KEY"]}
        for name in ("openai", "anthropic", "deepseek", "openrouter")
    },
    "google": {"api": "https://generativelanguage.googleapis.com/v1beta", "env": ["GOOGLE_GENERATIVE_AI_API_KEY"]},
    "opencode": {"api": "https://opencode.ai/zen/v1", "env": []},
}
_NAMES = ("opencode.json", "opencode.jsonc")
_MANAGED = ("/etc/opencode", "/Library/Application Support/opencode", "C:/ProgramData/opencode")
_OTHER_PROTOCOLS = re.compile(r"vertex|bedrock|cohere|gateway|copilot")


def _config(launch: Launch, folder: Path) -> Config:
    variables = launch.variables
    projects = upwards()[::-1]
    files = [folder / "config.json", *(folder / name for name in _NAMES), Path(variables.get("OPENCODE_CONFIG", ""))]
    for place in (
        *projects,
        *(project / ".opencode" for project in (Path.home(), *projects)),
        Path(variables.get("OPENCODE_CONFIG_DIR") or folder / "none"),
    ):
        files += [place / name for name in _NAMES]
    return merged(*map(read_json, files))


def _providers(config: Config) -> Config:
    """As version 1 or version 2 lists them."""
    return merged(config.get("provider", {}), config.get("providers", {}))


def _base_url(provider: Config) -> str:
    return str(merged(provider.get("options", {}), provider.get("settings", {})).get("baseURL", ""))


def _keep_to_own_server(launch: Launch) -> bool:
    """Version 2 hands model calls to a shared background server, which has its own settings. False for version 1."""
    if re.search(r"(?<![\d.])[01]\.\d+\.\d", launch.ask("opencode", "--version") or "1.0.0"):
        return False
    if launch.option_values("--server"):
        raise MaskwireError("opencode's --server makes the model calls elsewhere, around the proxy: leave it out")
    launch.add_options(*["--standalone"] * ("--standalone" not in launch.command))
    return True


def point(launch: Launch) -> None:
    variables = launch.variables

    def xdg(variable: str, default: str) -> Path:
        return Path(variables.get(variable) or Path.home() / default) / "opencode"

    managed = merged(*(read_json(Path(folder, name)) for folder in _MANAGED for name in _NAMES))
    if any(map(_base_url, _providers(managed).values())):
        raise managed_elsewhere("opencode")
    inline = parse_json(variables.get("OPENCODE_CONFIG_CONTENT", ""), "OPENCODE_CONFIG_CONTENT")
    config = merged(_config(launch, xdg("XDG_CONFIG_HOME", ".config")), inline)
    catalogue = merged(_CATALOGUE, read_json(xdg("XDG_CACHE_HOME", ".cache") / "models.json"))
    logins = read_json(xdg("XDG_DATA_HOME", ".local/share") / "auth.json")
    keyed = [name for name, entry in catalogue.items() if any(map(variables.get, entry.get("env", ())))]
    routed: Config = {}
    for name in dict.fromkeys([*_providers(config), *logins, *keyed, "opencode"]):
        if name not in config.get("enabled_providers", [name]):
            continue
        provider = merged(catalogue.get(name, {}), _providers(config).get(name, {}))
        base = _base_url(provider) or variables.get(f"{name.upper()}_BASE_URL") or provider.get("api") or ""
        base = re.sub(r"\{env:(\w+)\}|\$\{(\w+)\}", lambda match: variables.get(match[1] or match[2], ""), base)
        # A subscription login brings its own address, whatever the config says.
        if (
            base.startswith("http")
            and not _OTHER_PROTOCOLS.search(provider.get("npm") or provider.get("package", ""))
            and logins.get(name, {}).get("type") != "oauth"
        ):
            routed[name] = {"baseURL": launch.route(base)}
        else:
            launch.notes.append(f"opencode's provider {name} cannot go through the proxy, so it is off for this run")
    table, key = ("providers", "settings") if _keep_to_own_server(launch) else ("provider", "options")
    own = {
        table: {name: {key: route} for name, route in routed.items()},
        "enabled_providers": list(routed),
        "share": "disabled",
    }
    variables["OPENCODE_CONFIG_CONTENT"] = json.dumps(merged(inline, own))
