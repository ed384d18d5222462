"""`maskwire key`: making a store key, or giving a store a new one."""

import asyncio
import sys
from argparse import ArgumentParser, Namespace

from maskwire.commands.discovery import refuse_inside_run
from maskwire.commands.options import add_settings, settings_from
from maskwire.stores.keys import new_key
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
    settings = settings_from(arguments)
    rotated = asyncio.run(rotate(settings, lambda new: print(new, flush=True)))
    lines = [f"{rotated.records} records have the new key. Restart every proxy that uses this store."]
    if settings.store_key:
        lines.append(f"Give them the key above as store_key. Then delete its copy, {rotated.spare_key_file}.")
    else:
        lines.append(f"Delete the old key, {rotated.spare_key_file}, unless another store or a backup needs it.")
    if not rotated.records:
        lines.insert(0, "THE STORE WAS EMPTY. If it is not the one that you meant, leave your proxies as they are.")
    if rotated.damaged:
        lines.append(f"{rotated.damaged} records were damaged already, and are left as they were.")
    print("\n".join(lines), file=sys.stderr)
