"""One-way redaction for the standard `logging` module."""

import logging
from collections.abc import Mapping
from typing import Any

from maskwire.library import Masker

_STANDARD_FIELDS = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}


def _text_of(value: object) -> str:
    try:
        return str(value)
    except Exception:  # a filter's error would reach the code that logs
        return f"<unprintable {type(value).__name__}>"


class RedactingFilter(logging.Filter):
    """Redacts a record's message, arguments, `extra` fields, traceback and stack.

    Add it to a handler: a logger's own filters do not see the records of its children.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self._redact = Masker(**settings).redact

    def filter(self, record: logging.LogRecord) -> bool:
        self._redact_message(record)
        if record.exc_info:
            # The exception itself is dropped, or a formatter would print it afresh.
            record.exc_text, record.exc_info = logging.Formatter().formatException(record.exc_info), None
        record.exc_text = record.exc_text and self._redact(record.exc_text)
        record.stack_info = record.stack_info and self._redact(record.stack_info)
        for name in vars(record).keys() - _STANDARD_FIELDS:
            setattr(record, name, self._redact_value(getattr(record, name), name))
        return True

    def _redact_message(self, record: logging.LogRecord) -> None:
        try:
            message = record.getMessage()
        except Exception:  # logging would print the arguments along with its complaint
            record.msg, record.args = self._redact(f"{_text_of(record.msg)} {_text_of(record.args)}"), None
            return
        redacted = self._redact(message)
        if redacted == message:
            if isinstance(record.args, Mapping):  # it may hold more than the message shows
                record.msg, record.args = message, None
            return
        # Some formatters, such as uvicorn's, unpack the arguments, so keep them apart where that hides as much.
        if isinstance(record.args, tuple) and record.args:
            arguments = tuple(self._redact_value(argument, "") for argument in record.args)
            try:
                if str(record.msg) % arguments == redacted:
                    record.args = arguments
                    return
            except TypeError:
                pass  # a number became a marker
        record.msg, record.args = redacted, None

    def _redact_value(self, value: object, label: str, depth: int = 8) -> object:
        if value is None or isinstance(value, bool):
            return value
        if depth and isinstance(value, dict):
            return {
                self._redact_value(key, ""): self._redact_value(item, str(key), depth - 1)
                for key, item in value.items()
            }
        if depth and isinstance(value, list):
            return [self._redact_value(item, label, depth - 1) for item in value]
        text = _text_of(value)
        redacted = self._redact(text, label)
        return value if redacted == text else redacted
