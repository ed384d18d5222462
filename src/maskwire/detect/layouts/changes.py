"""A value that is shown together with the one that replaces it, under one label."""

from maskwire.detect.layouts.slots import LINE_BREAK, QUOTE, REST_OF_LINE
from maskwire.detect.patterns import regex

_ARROW = regex(rf"(?:{QUOTE})? (?:->|=>|→) (?!\()")
# `user => user.pw`, whose right side uses what stands on its left.
_FUNCTION = regex(r"(?<![\"'])(?:_ => |(?P<parameter>[a-z]\w{0,30}) [-=]> [^\n]{0,80}?\b(?P=parameter)\b)")
_LONGEST_LEAD = 80
_ON_A_REMOVED_LINE = regex(r"[\n\x0b]-([^\n\x0b]*)\Z")
_FIRST_ADDED_LINE = regex(rf"{REST_OF_LINE}(?:{LINE_BREAK}-{REST_OF_LINE}){{0,3}}{LINE_BREAK}\+")


def after_arrow(text: str, old_start: int, old_end: int) -> int | None:
    """Where the new value begins in `"old" -> "new"`, as plans and audit logs write it."""
    arrow = _ARROW.match(text, old_end)
    return arrow.end() if arrow and not _FUNCTION.match(text, old_start) else None


def in_both_versions(text: str, start: int) -> list[int]:
    """`start`, and if that is on a line which a diff removes, the same place on the line which it adds."""
    removed = _ON_A_REMOVED_LINE.search(text, max(start - _LONGEST_LEAD, 0), start)
    added = removed and _FIRST_ADDED_LINE.match(text, start)
    if removed and added and text.startswith(removed[1], added.end()):
        return [start, added.end() + len(removed[1])]
    return [start]
