"""`maskwire run -- PROGRAM`: a private proxy for the life of one program."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from argparse import REMAINDER, ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from maskwire.admin.activity import Activity
from maskwire.commands.agents import point_at_proxy
from maskwire.commands.agents.launch import Launch
from maskwire.commands.discovery import announced
from maskwire.commands.options import add_settings, settings_from
from maskwire.commands.remote import spell
from maskwire.errors import MaskwireError, SettingsError
from maskwire.files import private_folder, state_folder
from maskwire.server import Server, admin_token, listen, start_logging
from maskwire.settings import PREFIX, Settings

FORWARDED = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
LOG_BYTES = 5 << 20


def configure(parser: ArgumentParser, _: str) -> None:
    parser.add_argument(
        "program", nargs=REMAINDER, metavar="-- PROGRAM ...", help="codex, claude, opencode, qwen, dsh or any other"
    )
    add_settings(parser, [name for name in Settings.model_fields if name not in ("host", "port", "workers")])


def _say(line: str) -> None:
    print(f"maskwire: {line}", file=sys.stderr, flush=True)


def _terminal_sent_it_too(number: int) -> bool:
    """Ctrl-C reaches the whole foreground group, and a second one would make an agent quit."""
    with suppress(OSError, AttributeError), open("/dev/tty") as terminal:
        return number in (signal.SIGINT, signal.SIGQUIT) and os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _wait_for(launch: Launch) -> int:
    try:
        child = subprocess.Popen(launch.command, env=launch.variables)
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
        f"{spell(activity.masked)}. Log: {log}"
    )
    if activity.unmasked:
        _say(f"SENT UNMASKED, while switched off or monitoring: {spell(activity.unmasked)}")


def run(arguments: Namespace) -> int:
    command = arguments.program[arguments.program[:1] == ["--"] :]
    if not command or command[0].startswith("-"):
        raise SettingsError("give a program: maskwire run -- codex")
    state = private_folder(state_folder())
    defaults = {"single_user": True}
    private = {"host": "127.0.0.1", "port": 0, "workers": 1}
    settings = settings_from(Namespace(**vars(arguments), **private), defaults)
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
        routes = {"upstreams": {**settings.upstreams, **launch.upstreams}}
        server = Server(settings_from(Namespace(**vars(arguments), **private, **routes), defaults))
        for note in [*launch.notes, *server.warnings]:
            _say(note)
        thread = threading.Thread(target=server.run, args=[listener], daemon=True)
        thread.start()
        with announced(url, admin_token(settings)):
            status = _wait_for(launch)
        server.uvicorn.config.timeout_graceful_shutdown = 2
        server.uvicorn.should_exit = True
        thread.join()
    if status not in (126, 127) or server.app.activity.requests:
        _receipt(server.app.activity, command[0], log)
    return status
