"""aider takes `openai-api-base` and `set-env` from its flags, its variables, .env files and .aider.conf.yml.

Its flags win over all of these. A .env file wins over the shell, and over `--set-env` it does not.
"""

import re
from pathlib import Path

from maskwire.commands.agents.launch import BASE_URLS, Launch, from_dotenv, read_text, upwards

_OWN_BASE = re.compile(r"^openai-api-base: *[\"']?([^\s\"'#]+)", re.MULTILINE)
_SETS_VARIABLE = re.compile(r"^(?:set-env: *| *- +)[\"']?(\w+)=([^\s\"'#]+)", re.MULTILINE)


def point(launch: Launch) -> None:
    variables, folders = launch.variables, [Path.home(), upwards()[-1], Path.cwd()]
    named = launch.option_values("-c", "--config")
    config = "\n".join(map(read_text, [*(folder / ".aider.conf.yml" for folder in folders), *map(Path, named)]))
    found = dict(variables)
    for path in [*(folder / ".env" for folder in folders), *map(Path, launch.option_values("--env-file"))]:
        found |= from_dotenv(path)
    given = dict(setting.partition("=")[::2] for setting in launch.option_values("--set-env"))
    found |= dict(_SETS_VARIABLE.findall(config)) | given
    own = [*_OWN_BASE.findall(config), found.get("AIDER_OPENAI_API_BASE"), *launch.take_option("--openai-api-base")]
    bases = (found.get("OPENAI_API_BASE"), found.get("OPENAI_BASE_URL"), BASE_URLS["OPENAI_BASE_URL"])
    variables |= {name: found[name] for name in BASE_URLS if found.get(name)}
    variables["OPENAI_BASE_URL"] = variables["OPENAI_API_BASE"] = next(filter(None, [*reversed(own), *bases]))
    launch.route_variables()
    launch.add_options(f"--openai-api-base={variables['OPENAI_API_BASE']}")
    # Any `--set-env` flag hides the list in the config file, so that list is passed on as flags too.
    settings = (
        dict(_SETS_VARIABLE.findall(config))
        | given
        | {name: variables[name] for name in BASE_URLS if name in variables}
    )
    launch.add_options(*(f"--set-env={name}={value}" for name, value in settings.items()))
