"""Runs the real Codex, opencode and Qwen Code through `maskwire run`: agents.py FOLDER_OF_BINARIES

Each reads a .env and a contacts file and writes an edited copy, as a scripted provider directs. The provider
signs the history and rejects any change to it. `make agents` runs this with only loopback for a network,
because these programs call their makers by default.
"""

import hashlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support import samples, scripted

RNG = random.Random(1)
VALUES = {
    "DB_PASSWORD": samples.fill("Wm{alnum:9}!4", RNG),
    "GITHUB_TOKEN": samples.fill("ghp_{alnum:36}", RNG),
    "OWNER": "lea.brandt@heronworks.com",
}
CONTACT = ["o.tamm@birchline.ee", "+44 7700 900461", "4111 1111 1111 1111"]
FILES = {
    ".env": "MODE=draft\n"
    + "".join(f'{name}="{value}"\n' for name, value in VALUES.items())
    + "TEMPLATE=<EMAIL_1>\nDIR=C:\\new\n",
    "contacts.csv": f"email,phone,card\n{','.join(CONTACT)}\n",
}
EXPECTED = "".join(FILES.values()).replace("draft", "final")
PROMPT = f"Copy .env and contacts.csv into copy.txt with MODE=final, for {CONTACT[0]}"
READ = "sed 's/^/@@/' .env contacts.csv"


def without_cache_marks(node):
    if isinstance(node, dict):
        return {key: without_cache_marks(value) for key, value in node.items() if key != "cache_control"}
    return [without_cache_marks(item) for item in node] if isinstance(node, list) else node


def signature(body, history):
    signed = without_cache_marks([body.get(key) for key in ("system", "instructions", "tools")] + history)
    return f"{len(history)}:" + hashlib.sha256(json.dumps(signed, sort_keys=True).encode()).hexdigest()


def strings(node):
    if isinstance(node, str) and node.startswith("{"):
        with suppress(ValueError):
            node = json.loads(node)
    if isinstance(node, str):
        yield node
    elif isinstance(node, (dict, list)):
        for child in node.values() if isinstance(node, dict) else node:
            yield from strings(child)


class Director:
    """Plays the model: read both files, write the copy, say so."""

    def __init__(self, folder):
        self.folder, self.signatures, self.rejected = folder, [], 0

    def __call__(self, seen):
        if not seen.dialect:
            return {"data": [], "models": []}
        body = seen.body
        history = body.get("messages") or body["input"]
        offered = json.dumps([body.get("tools"), [item for item in history if item.get("type") == "additional_tools"]])
        shell = next(
            (name for name in ("exec", "exec_command", "bash", "run_shell_command") if f'"name": "{name}"' in offered),
            None,
        )
        if not shell or len(self.signatures) > 2:
            return seen.answer("A title")  # a side request
        if any(signed != signature(body, history[: int(signed.partition(":")[0])]) for signed in self.signatures):
            self.rejected += 1
            return scripted.as_json({"error": {"message": "the history has changed"}}, 400)
        self.signatures.append(signature(body, history))
        thought = ("Thinking of <EMAIL_1>.", self.signatures[-1])
        if len(self.signatures) == 1:
            return seen.answer(call=self.run(shell, READ), thought=thought)
        if len(self.signatures) == 3:
            return seen.answer("Done.", thought=thought)
        lines = [line for text in strings(history) for line in re.findall(r"(?m)(?:^|: )@@(.*)$", text)]
        content = "".join(f"{line}\n" for line in lines).replace("draft", "final")
        return seen.answer(call=self.write(shell, content), thought=thought)

    def run(self, shell, command):
        if shell == "exec":
            return shell, f"const result = await tools.exec_command({json.dumps({'cmd': command})}); text(result);"
        extra = {} if shell == "exec_command" else {"description": "Run it"}
        return shell, json.dumps({"cmd" if shell == "exec_command" else "command": command} | extra)

    def write(self, shell, content):
        target = str(self.folder / "copy.txt")
        if shell == "bash":
            return "write", json.dumps({"filePath": target, "content": content})
        if shell == "run_shell_command":
            return "write_file", json.dumps({"file_path": target, "content": content})
        return self.run(shell, f"cat > copy.txt <<'END'\n{content}END")


def cases(base):
    """(name, command, config files, variables)"""
    codex = ["codex", "exec", "--skip-git-repo-check", "-s", "danger-full-access", PROMPT]
    own = (
        f'model_provider = "own"\n[model_providers.own]\nname = "own"\nbase_url = "{base}/v1"\nenv_key = '
        '"OPENAI_API_KEY"\n'
    )
    yield "codex, own provider", codex, {".codex/config.toml": own}, {}
    yield (
        "codex, built-in provider",
        codex,
        {".codex/config.toml": f'openai_base_url = "{base}/v1"'},
        {"CODEX_API_KEY": "dummy"},
    )
    quiet = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1"}
    for dialect, package in {"chat": "openai-compatible", "messages": "anthropic", "responses": "openai"}.items():
        provider = {
            "npm": f"@ai-sdk/{package}",
            "options": {"baseURL": f"{base}/v1", "apiKey": "dummy"},
            "models": {"m": {}},
        }
        config = json.dumps({"model": "own/m", "provider": {"own": provider}, "permission": "allow"})
        yield f"opencode, {dialect}", ["opencode", "run", PROMPT], {".config/opencode/opencode.json": config}, quiet
    qwen = ["qwen", "--approval-mode", "yolo", "-p", PROMPT, "--auth-type"]
    yield "qwen, chat", [*qwen, "openai"], {}, {"OPENAI_BASE_URL": f"{base}/v1", "OPENAI_MODEL": "m"}
    yield (
        "qwen, messages",
        [*qwen, "anthropic"],
        {},
        {"ANTHROPIC_BASE_URL": base, "ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_MODEL": "m"},
    )
    listed = {"modelProviders": {"openai": [{"id": "m", "envKey": "OPENAI_API_KEY", "baseUrl": f"{base}/v1"}]}}
    yield "qwen, modelProviders", [*qwen, "openai", "--model", "m"], {".qwen/settings.json": json.dumps(listed)}, {}


def try_case(provider, binaries, command, configs, variables):
    """What went wrong, if anything, and the program's output."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home, folder = Path(scratch, "home"), Path(scratch, "project")
        for path, text in {
            **{home / name: text for name, text in configs.items()},
            **{folder / name: text for name, text in FILES.items()},
        }.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        home.mkdir(exist_ok=True)
        provider.seen, provider.script = [], Director(folder)
        clean = {"HOME": str(home), "PATH": f"{binaries}:{os.defpath}", "OPENAI_API_KEY": "dummy"} | variables
        words = [sys.executable, "-m", "maskwire", "run", "--", *command]
        result = subprocess.run(
            words, cwd=folder, env=clean, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240
        )
        copy = folder / "copy.txt"
        checks = {
            "it failed": result.returncode,
            "the provider saw a value": any(
                seen.holds(value.partition("@")[0]) for seen in provider.seen for value in [*VALUES.values(), *CONTACT]
            ),
            "the history changed": provider.script.rejected,
            "it took too few turns": len(provider.script.signatures) < 3,
            "the copy is wrong": not copy.exists() or copy.read_text() != EXPECTED,
        }
        return [fault for fault, found in checks.items() if found], result.stdout + result.stderr


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    provider, failures = scripted.Provider(), 0
    for name, *case in cases(provider.url):
        if name.startswith(tuple(sys.argv[2:]) or ""):
            faults, output = try_case(provider, Path(sys.argv[1]).resolve(), *case)
            print(f"{name:28}{'; '.join(faults) or 'ok'}", *[output[-1500:]] * bool(faults), sep="\n", flush=True)
            failures += bool(faults)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
