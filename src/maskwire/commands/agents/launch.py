"""A program about to start, and the providers that it would have called."""

import json
import re
import subprocess
from dataclasses import dataclass, field, replace
from io import StringIO
from itertools import takewhile
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from maskwire.encodings import decoded
from maskwire.errors import MaskwireError
from maskwire.files import write_private

Config = dict[str, Any]
# Variables that SDKs and agents read, and where they lead when unset.
BASE_URLS = {
    "OPENAI_BASE_URL": "https://api.openai.com/v1",
    "ANTHROPIC_BASE_URL": "https://api.anthropic.com",
    "DEEPSEEK_BASE_URL": "https://api.deepseek.com",
    "DEEPSEEK_SEARCH_BASE_URL": "https://api.deepseek.com/anthropic/v1",
    "GOOGLE_GEMINI_BASE_URL": "https://generativelanguage.googleapis.com",
    "DEEPSEEK_API_BASE": "https://api.deepseek.com/beta",
    "OPENROUTER_API_BASE": "https://openrouter.ai/api/v1",
    "ANTHROPIC_API_BASE": "",
    "OPENAI_API_BASE": "",
    "ANTHROPIC_API_URL": "",
    "OPENROUTER_BASE_URL": "",
    "AZURE_OPENAI_ENDPOINT": "",
}
# Where the user has set only one of two names for a provider, the other must not lead elsewhere.
_SAME_PROVIDER = [
    ("OPENAI_API_BASE", "OPENAI_BASE_URL"),
    ("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"),
    ("DEEPSEEK_API_BASE", "DEEPSEEK_BASE_URL"),
    ("DEEPSEEK_BASE_URL", "DEEPSEEK_API_BASE"),
    ("OPENROUTER_BASE_URL", "OPENROUTER_API_BASE"),
]
_COMMENT_OR_LAST_COMMA = re.compile(
    r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=(?:\s|//[^\n]*|/\*.*?\*/)*+[\]}])', re.DOTALL
)


@dataclass
class Launch:
    command: list[str]
    variables: dict[str, str]
    proxy: str
    scratch: Path
    # Set when the user named an upstream, which then takes the place of every provider.
    overridden: bool
    upstreams: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def agent(self) -> str:
        """The program's name, also behind npx or the like."""
        words = [word for word in self.command if not word.startswith("-")]
        launched = Path(words[0]).stem in ("npx", "bunx", "pnpx") and len(words) > 1
        name = re.sub(r"@[^/]*$", "", words[1]) if launched else words[0]
        name = "opencode" if name.startswith("@opencode/") or Path(name).stem == "opencode2" else name
        return re.sub(r"-(?:code|ai|cli|chat)$", "", Path(name).stem.lower())

    def route(self, base: str, appends_v1: bool = False) -> str:
        """The proxy's address for the provider at `base`."""
        if base.startswith(self.proxy):
            return base
        if self.overridden:
            return self.proxy if appends_v1 else f"{self.proxy}/v1"
        base = base.rstrip("/")
        name = next((name for name, known in self.upstreams.items() if known == base), f"p{len(self.upstreams) + 1}")
        self.upstreams[name] = base
        return f"{self.proxy}/{name}" + "/v1" * base.endswith("/v1")

    def route_variables(self) -> None:
        variables = self.variables
        for name, other in _SAME_PROVIDER:
            if variables.get(name) and not variables.get(other):
                variables[other] = variables[name]
        for name, default in BASE_URLS.items():
            if base := variables.get(name) or default:
                variables[name] = self.route(base, appends_v1=name.startswith(("ANTHROPIC", "AZURE", "GOOGLE")))

    def ask(self, name: str, *words: str) -> str:
        """What the program prints for these words. `name` is a part of its own word in the command."""
        launcher = list(takewhile(lambda word: name not in word.lower(), self.command))
        try:
            command = [*self.command[: len(launcher) + 1], *words]
            answer = subprocess.run(
                command, env=self.variables, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60
            )
        except (OSError, subprocess.TimeoutExpired):
            return ""
        return answer.stdout + answer.stderr

    def option_values(self, *names: str) -> list[str]:
        return replace(self).take_option(*names)

    def take_option(self, *names: str) -> list[str]:
        """Remove an option from the command line, and return the values that it was given."""
        values, kept, words = [], [], iter(self.command)
        for word in words:
            name, equals, value = word.partition("=")
            if word == "--":
                kept += [word, *words]
            elif name in names:
                values.append(value if equals else next(words, ""))
            else:
                kept.append(word)
        self.command = kept
        return values

    def add_options(self, *words: str) -> None:
        end = self.command.index("--") if "--" in self.command else len(self.command)
        self.command[end:end] = words

    def scratch_file(self, name: str, config: Config) -> str:
        write_private(self.scratch / name, json.dumps(config).encode())
        return str(self.scratch / name)


def managed_elsewhere(program: str) -> MaskwireError:
    return MaskwireError(
        f"the managed settings of {program} name its provider and outrank anything that maskwire sets, so its traffic "
        "would go around the proxy. Ask their owner to point them at `maskwire serve`"
    )


def read_text(path: Path) -> str:
    return decoded(path.read_bytes(), str(path), is_prose=False).text if path.is_file() else ""


def parse_json(text: str, source: object) -> Config:
    """JSON as agents accept it, with comments and last commas."""
    try:
        config = json.loads(_COMMENT_OR_LAST_COMMA.sub(lambda match: match[1] or "", text).strip() or "{}")
    except ValueError:
        config = None
    if not isinstance(config, dict):
        raise MaskwireError(f"{source} is not a JSON object, so the program's provider is not known")
    return config


def read_json(path: Path) -> Config:
    return parse_json(read_text(path), path)


def from_dotenv(path: Path) -> dict[str, str]:
    return {name: value for name, value in dotenv_values(stream=StringIO(read_text(path))).items() if value}


def merged(*configs: Config) -> Config:
    """Later configs win, table by table."""
    result: Config = {}
    for config in configs:
        for key, value in config.items():
            both_tables = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged(result[key], value) if both_tables else value
    return result


def upwards() -> list[Path]:
    """The working folder and those above it, up to the repository's root."""
    folders = [Path.cwd(), *Path.cwd().parents]
    return folders[: next((place + 1 for place, folder in enumerate(folders) if (folder / ".git").exists()), None)]
