"""opencode merges OPENCODE_CONFIG_CONTENT over its config files."""

import json
import re
from pathlib import Path

from maskwire.commands.agents.launch import Config, Launch, merged, parse_json, read_json, upwards
from maskwire.settings import PRESETS

# For when opencode has not cached its catalogue yet.
_CATALOGUE: Config = {
    **{
        name: {"api": PRESETS[name], "env": [f"{name.upper()}_API_KEY"]}
        for name in ("openai", "anthropic", "deepseek", "openrouter")
    },
    "opencode": {"api": "https://opencode.ai/zen/v1", "env": []},
}
_OTHER_PROTOCOLS = re.compile(r"google|bedrock|cohere|gateway|copilot")


def _config(launch: Launch, folder: Path) -> Config:
    variables = launch.variables
    names = ("opencode.json", "opencode.jsonc")
    projects = upwards()[::-1]
    files = [folder / "config.json", *(folder / name for name in names), Path(variables.get("OPENCODE_CONFIG", ""))]
    for place in (
        *projects,
        *(project / ".opencode" for project in (Path.home(), *projects)),
        Path(variables.get("OPENCODE_CONFIG_DIR") or folder / "none"),
    ):
        files += [place / name for name in names]
    return merged(*map(read_json, files))


def point(launch: Launch) -> None:
    variables = launch.variables

    def xdg(variable: str, default: str) -> Path:
        return Path(variables.get(variable) or Path.home() / default) / "opencode"

    inline = parse_json(variables.get("OPENCODE_CONFIG_CONTENT", ""), "OPENCODE_CONFIG_CONTENT")
    config = merged(_config(launch, xdg("XDG_CONFIG_HOME", ".config")), inline)
    catalogue = merged(_CATALOGUE, read_json(xdg("XDG_CACHE_HOME", ".cache") / "models.json"))
    logins = read_json(xdg("XDG_DATA_HOME", ".local/share") / "auth.json")
    keyed = [name for name, entry in catalogue.items() if any(map(variables.get, entry.get("env", ())))]
    routed: Config = {}
    for name in dict.fromkeys([*config.get("provider", {}), *logins, *keyed, "opencode"]):
        if name not in config.get("enabled_providers", [name]):
            continue
        provider = merged(catalogue.get(name, {}), config.get("provider", {}).get(name, {}))
        base = (
            provider.get("options", {}).get("baseURL")
            or variables.get(f"{name.upper()}_BASE_URL")
            or provider.get("api")
            or ""
        )
        base = re.sub(r"\{env:(\w+)\}|\$\{(\w+)\}", lambda match: variables.get(match[1] or match[2], ""), base)
        # A subscription login brings its own address, whatever the config says.
        if (
            base.startswith("http")
            and not _OTHER_PROTOCOLS.search(provider.get("npm", ""))
            and logins.get(name, {}).get("type") != "oauth"
        ):
            routed[name] = {"options": {"baseURL": launch.route(base)}}
        else:
            launch.notes.append(f"opencode's provider {name} cannot go through the proxy, so it is off for this run")
    variables["OPENCODE_CONFIG_CONTENT"] = json.dumps(
        merged(inline, {"provider": routed, "enabled_providers": list(routed), "share": "disabled"})
    )
