"""Where settings come from: flags, variables, and config files that are trusted or not."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from maskwire.detect.labels.meanings import Meanings
from maskwire.detect.spans import FROM_PROJECT
from maskwire.errors import SettingsError
from maskwire.settings import PREFIX, Settings, validated

FILE_NAME = "maskwire.toml"
# A project may be a stranger's, so its file can only add to what is masked.
PROJECT_KEYS = ("keywords", "rules", "fields", "secret_files", "block", "entities")
# The first four say where settings and the proxy are. Kubernetes sets the rest for a service that is named maskwire.
_OTHER_VARIABLES = re.compile(r"config|url|inside_run|secrets_dir|service_.*|port_\d.*")

Values = dict[str, Any]


def users_file() -> Path:
    return user_config_path("maskwire", appauthor=False) / FILE_NAME


def trusted_files(named: Path | None) -> list[Path]:
    """The weakest first."""
    return [*filter(os.path.exists, [users_file()]), *filter(None, [named])]


def projects_file(named: Path | None) -> Path | None:
    path = Path(FILE_NAME)
    if not os.path.exists(path) or any(os.path.exists(own) and path.samefile(own) for own in trusted_files(named)):
        return None
    return path.absolute()


def load_settings(
    flags: Mapping[str, Any],
    named: Path | None,
    defaults: Mapping[str, Any] | None = None,
    only_for_serve: Collection[str] = (),
) -> Settings:
    """A flag beats a variable, then the `named` file, the user's file and `defaults`. The project's file adds.

    The keys in `only_for_serve` are not taken from the user's file.
    """
    written = {
        path: {key: value for key, value in _read(path).items() if path == named or key not in only_for_serve}
        for path in trusted_files(named)
    }
    weaker = dict(defaults or {})
    for values in written.values():
        weaker |= values
    chosen = _with_variables(flags, weaker)
    try:
        settings = validated(Settings, chosen)
    except SettingsError as error:
        name = re.split(r"[.:]", str(error))[0]
        sources = [path for path, values in written.items() if name in values and chosen.get(name) is values[name]]
        raise SettingsError(f"{error} (in {sources[-1]})" if sources else str(error)) from None
    project = projects_file(named)
    return _tightened(settings, chosen, project) if project else settings


def _read(path: Path) -> Values:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"config: cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"config: {path} is not UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"config: {path} is not valid TOML: {error}") from None
    return {key.lower().replace("-", "_"): value for key, value in values.items()}


def _with_variables(flags: Mapping[str, Any], weaker: Values) -> Values:
    """What to give `Settings`, which reads the variables itself."""
    from_variables = {
        name.removeprefix(PREFIX).lower() for name, value in os.environ.items() if name.startswith(PREFIX) and value
    }
    for name in sorted(from_variables - set(Settings.model_fields)):
        if not _OTHER_VARIABLES.fullmatch(name):
            raise SettingsError(f"{PREFIX}{name.upper()}: no such setting")
    if os.environ.get(f"{PREFIX}PORT", "").startswith("tcp://"):  # Kubernetes again
        flags = {"port": weaker.get("port", Settings.model_fields["port"].default), **flags}
    if folder := os.environ.get(f"{PREFIX}SECRETS_DIR"):
        if not os.path.isdir(folder):
            raise SettingsError(f"{PREFIX}SECRETS_DIR: {folder} is not a folder")
        for name in sorted(name for name in os.listdir(folder) if name.upper().startswith(PREFIX)):
            if name[len(PREFIX) :].lower() not in Settings.model_fields:
                raise SettingsError(f"{PREFIX}SECRETS_DIR: {name} is not named after a setting")
        flags = {"_secrets_dir": folder, **flags}
    return {**{key: value for key, value in weaker.items() if key not in from_variables}, **flags}


def _tightened(settings: Settings, chosen: Values, path: Path) -> Settings:
    if not path.is_file():
        raise SettingsError(f"config: {path} is not a file")
    values = _read(path)
    if others := sorted(values.keys() - PROJECT_KEYS):
        name = others[0] if others[0] in Settings.model_fields else "another key"
        raise SettingsError(
            f"config: {path} sets {name}, but a project's file may only add {', '.join(PROJECT_KEYS)}. "
            f"If you trust it, name it with --config {FILE_NAME}"
        )
    try:
        added = Settings.parsed(values)
        if not all(map(os.path.isfile, added.get("secret_files", ()))):  # a device or a pipe would be read for ever
            raise SettingsError("secret_files: one of them is missing or is not a file")
        added = _yielding(added)
        own = {name: getattr(settings, name) for name in added}
        both = {name: more | own[name] if name == "fields" else (*own[name], *more) for name, more in added.items()}
        return validated(Settings, chosen | both)
    except SettingsError as error:
        raise SettingsError(f"{error} (in {path})") from None


def _yielding(added: Values) -> Values:
    """A secret that got another type would escape `block`, `one_way` and the check of where it is sent."""
    changed: Values = {}
    if rules := added.get("rules"):
        changed["rules"] = [rule.model_copy(update={"name": FROM_PROJECT + (rule.name or rule.type)}) for rule in rules]
    if fields := added.get("fields"):
        meanings = Meanings({})
        is_taken = {label: any(not known.is_weak for known in meanings.of(label)) for label in fields}
        changed["fields"] = {label: kind for label, kind in fields.items() if not is_taken[label]}
    return added | changed
