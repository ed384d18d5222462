"""`maskwire serve`."""

import logging
import signal
import sys
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from maskwire.commands.discovery import announced
from maskwire.commands.options import add_settings, settings_from
from maskwire.config import projects_file, trusted_files
from maskwire.detect.detector import Detector
from maskwire.signals import hold_reload_signal


def configure(parser: ArgumentParser, _: str) -> None:
    add_settings(parser)


def serve(arguments: Namespace) -> None:
    settings = settings_from(arguments)
    with ThreadPoolExecutor() as pool:  # the rules compile while the web framework loads
        pool.submit(Detector, settings.detected, settings.regions, own_labels=settings.fields)
        from maskwire.app import admin_token
        from maskwire.server import Server, listen, start_logging
    start_logging(settings)
    server = Server(settings, load=partial(settings_from, arguments))
    hold_reload_signal()
    listener, url = listen(settings)
    say = print if settings.log_format == "text" else logging.getLogger("maskwire").info
    say(f"maskwire is listening. Dashboard: maskwire dashboard ({url}/mask/)")
    for path in [*[""] * bool(settings.upstream), *(f"/{name}" for name in settings.upstreams)]:
        say(f"  OPENAI_BASE_URL={url}{path}/v1  ANTHROPIC_BASE_URL={url}{path}")
    for file in filter(None, [*trusted_files(arguments.config), projects_file(arguments.config)]):
        say(f"  Settings from {file}")
    for warning in server.warnings:
        say(f"  {warning}")
    sys.stdout.flush()
    # uvicorn raises the signal again once it has stopped; exiting on it lets the clean-up below run.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with announced(url, admin_token(settings), certificate=settings.tls_cert):
        server.run(listener)
