"""`maskwire run -- PROGRAM`: a private proxy for the life of one program."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from argparse import REMAINDER, ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from maskwire.admin.activity import Activity
from maskwire.app import admin_token
from maskwire.commands.agents import point_at_proxy
from maskwire.commands.agents.launch import Launch, from_dotenv, upwards
from maskwire.commands.discovery import INSIDE_RUN, announced
from maskwire.commands.options import add_settings, settings_from
from maskwire.commands.terminal import spell
from maskwire.commands.tunnel import Tunnel
from maskwire.errors import MaskwireError, SettingsError
from maskwire.files import private_folder, state_folder
from maskwire.library import secrets_among
from maskwire.server import Server, listen, start_logging
from maskwire.settings import PREFIX, Settings

FORWARDED = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
LOG_BYTES = 5 << 20
# The proxy serves only this program, whatever the config says for `serve`.
_PRIVATE = {"host": "127.0.0.1", "port": 0, "workers": 1, "tls_cert": None, "tls_key": None, "drain_seconds": 0}
_TEMPLATES = (".example", ".sample", ".template", ".dist")


def configure(parser: ArgumentParser, _: str) -> None:
    parser.add_argument(
        "program",
        nargs=REMAINDER,
        metavar="-- PROGRAM ...",
        help="codex, claude, opencode, qwen, gemini, aider, dsh or any other",
    )
    parser.add_argument(
        "--no-tunnel",
        action="store_true",
        help="leave HTTPS_PROXY alone, so that direct calls to model providers are not refused",
    )
    add_settings(parser, [name for name in Settings.model_fields if name not in _PRIVATE])


def _say(line: str) -> None:
    print(f"maskwire: {line}", file=sys.stderr, flush=True)


def _terminal_sent_it_too(number: int) -> bool:
    """Ctrl-C reaches the whole foreground group, and a second one would make an agent quit."""
    if sys.platform == "win32":  # every process of the console gets it, and none can pass it on
        return number == signal.SIGINT
    with suppress(OSError, AttributeError), open("/dev/tty") as terminal:
        return number in (signal.SIGINT, signal.SIGQUIT) and os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _program_file(launch: Launch) -> str:
    """Windows itself finds only `.exe` files by their bare name, and npm installs `.cmd` files."""
    program = launch.command[0]
    return (sys.platform == "win32" and shutil.which(program, path=launch.variables.get("PATH"))) or program


def _wait_for(launch: Launch) -> int:
    try:
        child = subprocess.Popen([_program_file(launch), *launch.command[1:]], env=launch.variables)
    except OSError as error:
        _say(f"cannot run {launch.command[0]}: {error.strerror}")
        return 127 if isinstance(error, FileNotFoundError) else 126

    def forward(number: int, _: object) -> None:
        if not _terminal_sent_it_too(number):
            child.send_signal(number)

    for name in FORWARDED:
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), forward)
    status = child.wait()
    return status if status >= 0 else 128 - status


def _receipt(activity: Activity, program: str, log: Path) -> None:
    requests = sum(activity.requests.values())
    if not requests:
        _say(
            f"NO REQUEST CAME THROUGH THE PROXY. If {program} called a model, it did so directly and nothing was masked"
        )
        return
    failed = sum(
        count for (_, status), count in activity.requests.items() if status >= 400 and status not in (426, 499)
    )
    _say(
        f"{requests} request{'s' * (requests > 1)}{f', {failed} failed' * bool(failed)}; masked "
        f"{spell(activity.masked.totals)}. Log: {log}"
    )
    for error in activity.recent_errors()[-3:]:  # some agents hide why a reply was stopped
        _say(error)
    if withheld := activity.masked.totals["ATTACHMENT"]:
        _say(
            f"{withheld} {'files were' if withheld > 1 else 'file was'} withheld, whole or in part. "
            "`maskwire test FILE` says why one cannot be read"
        )
    if activity.unmasked.totals:
        _say(f"SENT UNMASKED, while switched off or monitoring: {spell(activity.unmasked.totals)}")


def _known_secrets() -> set[str]:
    """Those of the environment and of the project's .env files. A file that cannot be read is the program's affair."""
    variables = [(name, value) for name, value in os.environ.items() if not name.startswith(PREFIX)]
    for path in (path for folder in upwards() for path in sorted(folder.glob(".env*"))):
        if not path.name.endswith(_TEMPLATES):
            with suppress(OSError, MaskwireError):
                variables += from_dotenv(path).items()
    return set(secrets_among(variables, are_mostly_secret=False))


def _open_tunnel(launch: Launch) -> Tunnel | None:
    variables = launch.variables
    own = next(filter(None, map(variables.get, ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"))), "")
    if own.lower().startswith("socks"):
        launch.notes.append("your proxy speaks SOCKS, so direct calls to model providers cannot be refused")
        return None
    tunnel = Tunnel(own, _say)
    tunnel.start()
    # Node reads the first two only when it is told to.
    variables |= {"HTTPS_PROXY": tunnel.url, "https_proxy": tunnel.url, "NODE_USE_ENV_PROXY": "1"}
    return tunnel


def _routes(launch: Launch, settings: Settings, tunnel: Tunnel | None) -> str:
    bases = [settings.upstream] if settings.upstream else launch.upstreams.values()
    hosts = ", ".join(dict.fromkeys(urlsplit(base).netloc.rpartition("@")[2] or base for base in bases))
    others = "Direct calls to known model providers are refused" if tunnel else "Anything else goes out unmasked"
    return f"masking what {launch.agent} sends to {hosts}. {others}"


def _settings(arguments: Namespace, **more: object) -> Settings:
    # The upstream in the user's file is where `serve` sends. Here it would get every agent's traffic and key.
    flags = Namespace(**vars(arguments), **_PRIVATE, **more)
    return settings_from(flags, defaults={"single_user": True}, only_for_serve=["upstream"])


def run(arguments: Namespace) -> int:
    command = arguments.program[arguments.program[:1] == ["--"] :]
    if not command or command[0].startswith("-"):
        raise SettingsError("give a program: maskwire run -- codex")
    state = private_folder(state_folder())
    settings = _settings(arguments)
    listener, url = listen(settings)
    log = state / "run.log"
    with (
        tempfile.TemporaryDirectory(prefix="maskwire-") as scratch,
        log.open("w" if log.exists() and log.stat().st_size > LOG_BYTES else "a") as file,
    ):
        start_logging(settings, file)
        # The program has no business with the store's key or the admin token.
        variables = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
        launch = Launch(command, variables, url, Path(scratch), overridden=bool(settings.upstream))
        try:
            point_at_proxy(launch)
        except (AttributeError, TypeError):
            raise MaskwireError(
                f"the config of {launch.agent} has an unexpected shape, so its provider is not known"
            ) from None
        tunnel = None if arguments.no_tunnel else _open_tunnel(launch)
        variables[INSIDE_RUN] = url
        server = Server(_settings(arguments, upstreams={**settings.upstreams, **launch.upstreams}), _known_secrets())
        for note in [_routes(launch, settings, tunnel), *launch.notes, *server.warnings]:
            _say(note)
        thread = threading.Thread(target=server.run, args=[listener], daemon=True)
        thread.start()
        with announced(url, admin_token(settings), launch.agent):
            status = _wait_for(launch)
        server.uvicorn.config.timeout_graceful_shutdown = 2
        server.uvicorn.should_exit = True
        thread.join()
    if status not in (126, 127) or server.app.activity.requests:
        _receipt(server.app.activity, command[0], log)
    if tunnel and tunnel.refused:
        _say(f"refused direct calls: {spell(tunnel.refused)}")
    return status
