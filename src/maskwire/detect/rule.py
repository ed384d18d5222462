"""A rule is a cheap trigger for Hyperscan, a finder that confirms it, and examples."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

Range = tuple[int, int]
Finder = Callable[[str, int], Iterable[Range]]

# Hyperscan has no look-around, so a trigger consumes its boundary.
NO_DIGIT_BEFORE = r"(?:^|[^0-9])"
NO_DIGIT_AFTER = r"(?:[^0-9]|$)"
# What `cat -n`, an agent's file reader, grep, a diff or `docker compose logs` puts before each line.
MARGIN = r"(?: {0,8}\d{1,6}(?:[\t\x0c→]{1,2}|[:|] ?)|[\w./-]{1,120}[:-]\d{1,6}[:-]|[\w.-]{1,40} +\| |[+-](?![\d-]))"
# Six digits in groups, an IPv4 address, or the start of an IPv6 address.
LONG_NUMBER = r"\d(?:[ ()./+-]{0,3}\d){5}|\d\.\d{1,3}\.\d{1,3}\.\d|[0-9A-Fa-f]{3}:[0-9A-Fa-f]{1,4}:"
ARCHITECTURE = r"(?:amd64|arm64|armhf|armel|i[36]86|x86_64|aarch64|ppc64el|s390x|riscv64)"
DIGITS_ALIKE = bytes.maketrans(b"123456789", b"000000000")
# Generated text soon has one of these, and words and identifiers seldom do.
ALL_THREE = r"[a-z][0-9][A-Z]|[A-Z][0-9][a-z]|[0-9][a-z][A-Z]|[0-9][A-Z][a-z]|[A-Z][a-z][0-9]|[a-z][A-Z][0-9]"
ODD_CAPITALS = r"[a-z][A-Z]{2}[a-z]|[A-Z][a-z][A-Z][a-z]?[A-Z]|[A-Z]{2}[a-z][A-Z]{2}|[a-z][A-Z][a-z][A-Z]{2}"
BETWEEN_DIGITS = r"[0-9][a-z]{1,2}[0-9]|[0-9][A-Z]{1,2}[0-9]"
JUMBLE = rf"(?:{ALL_THREE}|{ODD_CAPITALS}|{BETWEEN_DIGITS})[A-Za-z0-9+/_-]{{6}}"


@dataclass(frozen=True, eq=False)
class Rule:
    """`find(text, at)` is called with the offset at which `trigger` ended.

    A finder that finds nothing may read only a bounded stretch, which keeps scanning linear.
    In examples, «» marks what must be found and `{alnum:20}` stands for 20 random characters.
    """

    id: str
    type: str
    trigger: str
    find: Finder
    matches: tuple[str, ...]
    rejects: tuple[str, ...]
    region: str = ""
    summary: str = ""
    # A trigger with no literal to skip to costs a pass over the text. So it names a simpler pattern that every
    # value holds, such as LONG_NUMBER, and is tried only where that has been seen.
    clue: str = ""


@dataclass(frozen=True, eq=False)
class Signal:
    """Something that a scan only notes, such as a label. Its patterns run on the text, or on `as_words` of it."""

    on_text: tuple[str, ...]
    on_words: tuple[str, ...] = ()
    clue: str = ""


@dataclass(eq=False)
class Around:
    """A finder for matches of `pattern` that reach the trigger. A group named `value` narrows the finding."""

    pattern: str
    check: Callable[[re.Match[str]], object] | None = None
    back: int = 48
    ahead: int = 48

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)

    def __call__(self, text: str, at: int) -> Iterable[Range]:
        regex, limit = self.regex, at + self.ahead
        for seen in regex.finditer(text, max(at - self.back, 0), limit):
            if seen.start() >= at:
                break
            if seen.end() < at - 1 or (self.check and not self.check(seen)):
                continue
            # The window may have cut the match short.
            whole = regex.match(text, seen.start()) if seen.end() >= limit - 1 else seen
            if whole:
                return (whole.span(regex.groupindex.get("value", 0)),)
        return ()


def run_start(text: str, end: int, characters: str, furthest: int = 0) -> int:
    """Where the run of `characters` that ends at `end` begins, but not before `furthest`."""
    furthest, step = max(furthest, 0), 96
    while end > furthest:
        stretch = text[max(end - step, furthest) : end]
        # Comparing is many times faster than stripping, and a blanked run is all one letter.
        is_uniform = len(stretch) > 96 and stretch[0] in characters and stretch == stretch[0] * len(stretch)
        kept = 0 if is_uniform else len(stretch.rstrip(characters))
        end, step = end - len(stretch) + kept, min(2 * step, 1 << 13)
        if kept:
            break
    return end
