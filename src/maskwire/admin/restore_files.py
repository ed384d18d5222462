"""The one place where plaintext reaches the disk: a private file for each conversation."""

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from maskwire.conversation.identity import CONVERSATION_ID
from maskwire.errors import MaskwireError
from maskwire.files import write_private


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

    def remove(self, conversation: str) -> bool:
        if CONVERSATION_ID.fullmatch(conversation) and not self._folder.is_symlink():
            with suppress(FileNotFoundError):
                (self._folder / f"{conversation}.txt").unlink()
                return True
        return False

    def listed(self) -> list[Path]:
        return [path for path in self._folder.glob("c*.txt") if CONVERSATION_ID.fullmatch(path.stem)]

    def sweep(self, files: list[Path], prefix: str, live: Collection[str], idle_seconds: float) -> None:
        """Remove the files of this store's dead conversations, and old ones whose store was in memory."""
        for path in files:
            with suppress(OSError):
                ours = path.name.startswith(prefix)
                if path.stem not in live and (ours or time.time() - path.lstat().st_mtime > idle_seconds):
                    self.remove(path.stem)
