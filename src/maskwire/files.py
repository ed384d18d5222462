"""Files that only their owner can read."""

import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from maskwire.errors import MaskwireError


def state_folder() -> Path:
    return user_state_path("maskwire")


def _check_owner(path: Path, is_right_kind: Callable[[int], bool]) -> os.stat_result:
    status = path.lstat()
    if not is_right_kind(status.st_mode):
        raise MaskwireError(f"{path} is a symbolic link or the wrong kind of file")
    if hasattr(os, "geteuid") and status.st_uid != os.geteuid():
        raise MaskwireError(f"{path} belongs to another user")
    return status


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if stat.S_IMODE(_check_owner(path, stat.S_ISDIR).st_mode) != 0o700:
        path.chmod(0o700)
    return path


def write_private(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Readers see the old content or the new, never a part. With `replace` off, the first writer wins."""
    private_folder(path.parent)
    if os.path.lexists(path):
        _check_owner(path, stat.S_ISREG)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if replace:
            os.replace(draft, path)
        else:
            os.link(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def read_secret(path: Path) -> str:
    _check_owner(path, stat.S_ISREG)
    return path.read_text(encoding="utf-8-sig", errors="replace").strip()


def kept_secret(path: Path, make: Callable[[], str]) -> str:
    """The secret in a private file, which is made on first use."""
    if not os.path.lexists(path):
        with suppress(FileExistsError):  # another process made it first
            write_private(path, make().encode() + b"\n", replace=False)
    if not (secret := read_secret(path)):
        raise MaskwireError(f"{path} is empty: put its secret back, or delete the file to get a new one")
    return secret
