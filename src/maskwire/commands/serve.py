"""`maskwire serve` and `maskwire key`."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor

from maskwire.commands.discovery import announced
from maskwire.commands.options import add_settings, settings_from
from maskwire.detect.detector import Detector
from maskwire.stores.store import new_key


def configure(parser: ArgumentParser, name: str) -> None:
    if name == "serve":
        add_settings(parser)


def serve(arguments: Namespace) -> None:
    settings = settings_from(arguments)
    with ThreadPoolExecutor() as pool:  # the rules compile while the web framework loads
        pool.submit(Detector, settings.detected, settings.regions, own_labels=settings.fields)
        from maskwire.server import Server, admin_token, listen, start_logging
    start_logging(settings)
    server = Server(settings)
    listener, url = listen(settings)
    print(f"maskwire is listening. Dashboard: maskwire dashboard ({url}/mask/)")
    for path in [*[""] * bool(settings.upstream), *(f"/{name}" for name in settings.upstreams)]:
        print(f"  OPENAI_BASE_URL={url}{path}/v1  ANTHROPIC_BASE_URL={url}{path}")
    for warning in server.warnings:
        print(f"  {warning}")
    sys.stdout.flush()
    # uvicorn raises the signal again once it has stopped; exiting on it lets the clean-up below run.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with announced(url, admin_token(settings)):
        server.run(listener)


def key(_: Namespace) -> None:
    print(new_key())
