"""Gemini CLI follows GOOGLE_GEMINI_BASE_URL with an API key. With a Google login or Vertex AI it does not."""

from pathlib import Path

from maskwire.commands.agents.launch import Launch, from_dotenv, merged, read_json, upwards
from maskwire.errors import MaskwireError

_BASE_URL = "GOOGLE_GEMINI_BASE_URL"


def point(launch: Launch) -> None:
    variables = launch.variables
    home = Path(variables.get("GEMINI_CLI_HOME") or Path.home())
    settings = merged(read_json(home / ".gemini/settings.json"), read_json(Path(".gemini/settings.json")))
    login = settings.get("security", {}).get("auth", {}).get("selectedType", "gemini-api-key")
    if login not in ("gemini-api-key", "gateway"):
        raise MaskwireError(
            f"Gemini CLI is set to sign in with {login}, which goes around the proxy: choose an API key"
        )
    candidates = (folder / name for folder in (*upwards(), home) for name in (".gemini/.env", ".env"))
    if base := next((from_dotenv(file) for file in candidates if file.is_file()), {}).get(_BASE_URL):
        variables.setdefault(_BASE_URL, base)
