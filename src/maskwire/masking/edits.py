"""The replacements that turn a text into its masked form."""

from collections.abc import Sequence

import msgspec


class Edit(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """This is a stored format. A withheld disclosure has a `spelling` and no placeholder."""

    start: int
    end: int
    placeholder: str
    # What is written, where that is not the plain placeholder: in quotes, say, or as the model escaped it.
    spelling: str = ""


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """`edits` are in order and do not overlap."""
    parts = []
    position = 0
    for edit in edits:
        parts.append(text[position : edit.start])
        parts.append(edit.spelling or edit.placeholder)
        position = edit.end
    parts.append(text[position:])
    return "".join(parts)
