"""The command line. A command's module is imported only when it runs, so that each starts quickly."""

import argparse
import os
import sys
from importlib import import_module

from maskwire.errors import MaskwireError, SettingsError

# name: (module, summary). The module has `configure(parser, name)` and a function of the same name as the command.
COMMANDS = {
    "serve": ("serve", "run the proxy"),
    "run": ("run", "run a program through a private proxy: maskwire run -- codex"),
    "test": ("preview", "show what would be masked in a text, in files or in standard input"),
    "redact": ("redact", "replace findings with [REDACTED:TYPE] in files or standard input"),
    "last": ("inspecting", "show the latest request as the provider got it"),
    "allow": ("listing", "never mask a value, a pattern or what a placeholder stands for"),
    "hide": ("listing", "always mask a text"),
    "lists": ("listing", "list what was allowed and hidden, or undo it"),
    "restore": ("remote", "write the last reply, or a text, to a private file with its values put back"),
    "status": ("remote", "show the running proxy's mode and totals"),
    "verify": ("remote", "send sentinels through the running proxy and show before and after"),
    "on": ("remote", "switch masking on"),
    "off": ("remote", "switch masking off"),
    "conversations": ("remote", "list conversations"),
    "forget": ("remote", "drop a conversation's table and its restore file"),
    "events": ("remote", "follow receipts as they happen"),
    "metrics": ("remote", "print the Prometheus metrics"),
    "dashboard": ("remote", "open the dashboard in a browser"),
    "token": ("remote", "print the admin token"),
    "key": ("keys", "print a new store key, or with --rotate give the store one"),
    "models": ("models", "download and prepare the model for names: maskwire models pull"),
}


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "maskwire", description="Keep personal data and secrets away from model providers."
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _run(words: list[str]) -> int | None:
    if not words or words[0] not in COMMANDS:
        parser = _overview()
        if parser.parse_args(words).version:
            print(import_module("importlib.metadata").version("maskwire"))
        else:
            parser.print_help()
        return 0
    name, (module_name, summary) = words[0], COMMANDS[words[0]]
    module = import_module(f"maskwire.commands.{module_name}")
    parser = argparse.ArgumentParser(f"maskwire {name}", description=summary, allow_abbrev=False)
    module.configure(parser, name)
    status: int | None = getattr(module, name)(parser.parse_args(words[1:]))
    sys.stdout.flush()
    return status


def main() -> None:
    try:
        sys.exit(_run(sys.argv[1:]))
    except MaskwireError as error:
        print(f"maskwire: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SettingsError) else 1)
    except BrokenPipeError:  # `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        sys.exit(f"maskwire: {error.filename or 'input or output'}: {error.strerror}")
    except KeyboardInterrupt:
        sys.exit(130)
