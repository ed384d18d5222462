"""Qwen Code takes a base URL from a flag, a variable, a .env file or its settings, in that order.

Entries in `modelProviders` beat them all, and only the system settings file can replace those.
"""

from pathlib import Path
from string import Template

from maskwire.commands.agents.launch import BASE_URLS, Config, Launch, from_dotenv, merged, read_json, upwards

DASHSCOPE = "https://dashscope.aliyuncs.com/compatible-mode/v1"
_OWN_ADDRESS = {"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL", "gemini": "GOOGLE_GEMINI_BASE_URL"}
SYSTEM_SETTINGS = "QWEN_CODE_SYSTEM_SETTINGS_PATH"


def point(launch: Launch) -> None:
    variables = launch.variables
    home = Path(variables.get("QWEN_HOME") or Path.home() / ".qwen")
    system = read_json(Path(variables.get(SYSTEM_SETTINGS) or "/etc/qwen-code/settings.json"))
    layers = [read_json(home / "settings.json"), read_json(Path(".qwen/settings.json")), system]
    settings = merged(*layers)
    candidates = [
        *(folder / name for folder in upwards() for name in (".qwen/.env", ".env")),
        home / ".env",
        Path.home() / ".env",
    ]
    known = settings.get("env", {}) | next((from_dotenv(file) for file in candidates if file.is_file()), {}) | variables
    fallback = settings.get("security", {}).get("auth", {}).get("baseUrl") or DASHSCOPE
    variables["OPENAI_BASE_URL"] = [known.get("OPENAI_BASE_URL") or fallback, *launch.take_option("--openai-base-url")][
        -1
    ]
    variables["ANTHROPIC_BASE_URL"] = known.get("ANTHROPIC_BASE_URL", "")
    providers: Config = next((layer["modelProviders"] for layer in reversed(layers) if "modelProviders" in layer), {})
    for protocol, models in providers.items():
        for model in models if isinstance(models, list) else ():
            # An entry without an address gets its protocol's own, whatever the variables say.
            if base := protocol in _OWN_ADDRESS and (model.get("baseUrl") or BASE_URLS[_OWN_ADDRESS[protocol]]):
                model["baseUrl"] = launch.route(Template(base).safe_substitute(known), protocol != "openai")
            elif model.get("baseUrl") and protocol not in ("vertex-ai", "qwen-oauth"):
                model["baseUrl"] = launch.route(Template(model["baseUrl"]).safe_substitute(known))
    if providers:
        variables[SYSTEM_SETTINGS] = launch.scratch_file("qwen.json", system | {"modelProviders": providers})
