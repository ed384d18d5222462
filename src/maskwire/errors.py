"""Errors that users see. A message names the cause and never holds a value."""


class MaskwireError(Exception):
    """The base of every error that maskwire raises on purpose."""

    status = 500


class SettingsError(MaskwireError, ValueError):
    """A setting cannot be used."""


class WrongKeyError(SettingsError):
    """The store has another key or a newer format. A proxy that is running finds this after a rotation."""

    status = 503

    def __init__(self, message: str, is_rotating: bool = False) -> None:
        super().__init__(message)
        self.is_rotating = is_rotating


class RefusedError(MaskwireError):
    """A request that must not be forwarded. Agents show a 400 and stop, where they would retry a 403."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class StoreError(MaskwireError):
    status = 503


class ProviderError(MaskwireError):
    status = 502


class ProviderTimeoutError(ProviderError):
    status = 504


class DamagedError(StoreError):
    """The store answers, but one of its records does not open."""


class DamagedFileError(StoreError):
    def __init__(self, database: object) -> None:
        super().__init__(
            f"{database} is cut or damaged. Put a copy back, or move it and its -wal file away to start without the "
            f"tables"
        )
