"""A flag for each setting."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from maskwire.config import load_settings
from maskwire.settings import Settings, spelled

TABLES = ("rules", "upstreams")  # these need the config file, or JSON in a variable


def default_of(name: str) -> str:
    """A setting's default as a user would write it."""
    value = Settings.model_fields[name].default
    if isinstance(value, tuple):
        return ",".join(map(spelled, value))
    return str(value).lower() if isinstance(value, bool) else "" if value in (None, {}) else str(value)


def add_settings(parser: ArgumentParser, names: Collection[str] = Settings.model_fields) -> None:
    group = parser.add_argument_group("settings (each is also a MASKWIRE_* variable and a key in the config file)")
    group.add_argument(
        "--config",
        type=Path,
        default=os.environ.get("MASKWIRE_CONFIG") or None,
        metavar="FILE",
        help="a TOML file, beside the maskwire.toml of your config folder and of this one",
    )
    for name in names:
        if name in TABLES:
            continue
        field, flag = Settings.model_fields[name], "--" + name.replace("_", "-")
        text = f"{field.description}" + (f" (default: {default_of(name)})" if default_of(name) else "")
        if field.annotation is bool:
            group.add_argument(flag, action="store_true", default=SUPPRESS, help=text)
            group.add_argument(f"--no-{flag[2:]}", action="store_false", dest=name, default=SUPPRESS, help=SUPPRESS)
        else:
            group.add_argument(flag, default=SUPPRESS, metavar="VALUE", help=text)


def settings_from(
    arguments: Namespace, defaults: Mapping[str, Any] | None = None, only_for_serve: Collection[str] = ()
) -> Settings:
    flags = {name: value for name, value in vars(arguments).items() if name in Settings.model_fields}
    return load_settings(flags, arguments.config, defaults, only_for_serve)
