"""The one place where plaintext reaches the disk: a private file for each conversation."""

import re
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from maskwire.errors import MaskwireError
from maskwire.files import write_private

_OURS = re.compile(r"c[0-9a-f]{3}[nlo][0-9a-f]{19}\.txt")


class RestoreFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()

    def write(self, conversation: str, text: str) -> Path:
        path = self._folder / f"{conversation}.txt"
        try:
            write_private(path, text.encode(errors="replace"))
        except OSError as error:
            raise MaskwireError(f"cannot write in {self._folder}: {error.strerror}") from None
        return path

    def remove(self, conversation: str) -> None:
        if not self._folder.is_symlink():
            (self._folder / f"{conversation}.txt").unlink(missing_ok=True)

    def listed(self) -> list[Path]:
        return [path for path in self._folder.glob("c*.txt") if _OURS.fullmatch(path.name)]

    def sweep(self, files: list[Path], prefix: str, live: Collection[str], idle_seconds: float) -> None:
        """Remove the files of this store's dead conversations, and old ones whose store was in memory."""
        for path in files:
            with suppress(OSError):
                ours = path.name.startswith(prefix)
                if path.stem not in live and (ours or time.time() - path.lstat().st_mtime > idle_seconds):
                    self.remove(path.stem)
