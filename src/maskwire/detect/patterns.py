"""Regular expressions that are compiled at their first use.

There are some five hundred. Compiling them all would take a third of a command's time, and most texts need few.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, cast


class _Uncompiled:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Only the first use of a method comes here. Later ones find the compiled pattern's own."""
        compiled = self.__dict__.get("_compiled") or re.compile(self.pattern, self._flags)
        self.__dict__.update({"_compiled": compiled, name: getattr(compiled, name)})
        return self.__dict__[name]


_declared: list[re.Pattern[str]] = []


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a module's constants."""
    _declared.append(declared := cast(re.Pattern[str], _Uncompiled(pattern, flags)))
    return declared


def pattern_compilers() -> list[Callable[[], object]]:
    """A server calls these in the background, so that no request waits for one."""
    return [partial(getattr, declared, "match") for declared in _declared]
