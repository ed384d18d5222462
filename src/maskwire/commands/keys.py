"""`maskwire key`: making a store key, or giving a store a new one."""

import asyncio
import sys
from argparse import ArgumentParser, Namespace

from maskwire.commands.discovery import refuse_inside_run
from maskwire.commands.options import add_settings, settings_from
from maskwire.stores.keys import key_file, new_key
from maskwire.stores.rotation import rotate


def configure(parser: ArgumentParser, _: str) -> None:
    parser.add_argument(
        "--rotate",
        action="store_true",
        help="encrypt the store with a new key. Proxies that use it refuse requests until they are restarted",
    )
    add_settings(parser, ["store", "store_key"])


def key(arguments: Namespace) -> None:
    if not arguments.rotate:
        print(new_key())
        return
    refuse_inside_run("key --rotate")
    rotated = asyncio.run(rotate(settings_from(arguments), lambda new: print(new, flush=True)))
    lines = [f"{rotated.records} records have the new key. Restart every proxy that uses this store."]
    if rotated.old_key_file:
        lines.append(
            f"The key is in {key_file().parent}. Delete {rotated.old_key_file.name} there, unless another SQLite "
            f"store or a backup needs the old key."
        )
    else:
        lines.append("Give them the key above as store_key. It is kept nowhere else.")
    if rotated.damaged:
        lines.append(f"{rotated.damaged} records were damaged already, and are left as they were.")
    print("\n".join(lines), file=sys.stderr)
