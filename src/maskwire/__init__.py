"""Keep personal data and secrets away from model providers."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from maskwire.detect.spans import Span
    from maskwire.errors import MaskwireError
    from maskwire.library import Masker
    from maskwire.logs import RedactingFilter

__all__ = ["Masker", "MaskwireError", "RedactingFilter", "Span"]

_HOMES = {"Masker": "library", "MaskwireError": "errors", "RedactingFilter": "logs", "Span": "detect.spans"}


def __getattr__(name: str) -> object:
    # Lazy, so that commands which only call the proxy start quickly.
    if name not in _HOMES:
        raise AttributeError(f"module 'maskwire' has no attribute {name!r}")
    return getattr(import_module(f"maskwire.{_HOMES[name]}"), name)
