"""Claude Code reads ANTHROPIC_BASE_URL, but `env` in its settings files wins over the shell's."""

import re
from pathlib import Path

from maskwire.commands.agents.launch import BASE_URLS, Launch, managed_elsewhere, merged, parse_json, read_json
from maskwire.errors import MaskwireError

_CLOUD_SWITCH = re.compile(r"CLAUDE_CODE_USE_\w*(?:BEDROCK|VERTEX|FOUNDRY|MANTLE|AWS|AZURE|GOOGLE|GCP|CLOUD)\w*")
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")


def point(launch: Launch) -> None:
    home = Path(launch.variables.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    files = [home / "settings.json", Path(".claude/settings.json"), Path(".claude/settings.local.json")]
    given = merged(
        *(
            parse_json(value, "--settings") if value.lstrip().startswith("{") else read_json(Path(value))
            for value in launch.take_option("--settings")
        )
    )
    from_files = merged(*map(read_json, files), given).get("env", {})
    managed = merged(*(read_json(Path(folder, "managed-settings.json")) for folder in _MANAGED)).get("env", {})
    if "ANTHROPIC_BASE_URL" in managed:
        raise managed_elsewhere("Claude Code")
    variables = launch.variables | from_files | managed
    if cloud := next(
        (
            name
            for name in filter(_CLOUD_SWITCH.fullmatch, variables)
            if str(variables.get(name, "")).lower() not in ("", "0", "false")
        ),
        None,
    ):
        raise MaskwireError(f"{cloud} is set, and that traffic would go around the proxy")
    url = launch.route(variables.get("ANTHROPIC_BASE_URL") or BASE_URLS["ANTHROPIC_BASE_URL"], appends_v1=True)
    launch.variables["ANTHROPIC_BASE_URL"] = url
    if given or "ANTHROPIC_BASE_URL" in from_files:
        launch.add_options(
            "--settings", launch.scratch_file("claude.json", merged(given, {"env": {"ANTHROPIC_BASE_URL": url}}))
        )
