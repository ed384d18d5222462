"""Users' own rules. They run on RE2, so no pattern can take more than linear time."""

from collections.abc import Iterator

import re2

from maskwire.detect.automata import SURROGATE
from maskwire.detect.spans import Span
from maskwire.errors import SettingsError


class CustomRule:
    def __init__(self, name: str, kind: str, pattern: str, group: int | str) -> None:
        options = re2.Options()
        options.log_errors = False
        try:
            self._regex = re2.compile(pattern, options)
        except re2.error as error:
            # RE2 quotes the pattern after the colon, and a pattern may spell out a private value.
            cause = error.args[0].decode().partition(":")[0]
            raise SettingsError(f"rules: {name}: the pattern is not valid RE2 ({cause})") from None
        self._group = self._regex.groupindex.get(group, group)
        if self._group not in range(self._regex.groups + 1):
            raise SettingsError(f"rules: {name}: the pattern has no group {group}")
        if self._regex.fullmatch("") and not self._group:
            raise SettingsError(f"rules: {name}: the pattern matches empty text")
        self._name, self._type = name, kind

    def __call__(self, text: str) -> Iterator[Span]:
        for match in self._regex.finditer(text if text.isascii() else SURROGATE.sub("\ufffd", text)):
            start, end = match.span(self._group)
            if start < end:
                yield Span(start, end, self._type, self._name)
