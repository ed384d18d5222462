"""The ids of conversations."""

import re
import secrets
from enum import StrEnum

from maskwire.conversation.outline import Outline
from maskwire.masking.digests import Digests

CONVERSATION_ID = re.compile(r"c[0-9a-f]{3}[nlo][0-9a-f]{19}")
_PREFIX_LENGTH = 4
_HEX_DIGITS = 19


class FoundBy(StrEnum):
    """The fifth letter of an id."""

    NAME = "n"
    LINK = "l"
    HISTORY = "o"


def found_by(conversation: str) -> FoundBy:
    return FoundBy(conversation[_PREFIX_LENGTH])


class Ids:
    def __init__(self, digests: Digests) -> None:
        self._digests = digests
        # Ids begin alike within a store, which tells its restore files from those of other stores.
        self.prefix = "c" + digests.of("fingerprint")[: _PREFIX_LENGTH - 1]

    def is_id(self, text: str) -> bool:
        return text.startswith(self.prefix) and bool(CONVERSATION_ID.fullmatch(text))

    def new(self, kind: FoundBy) -> str:
        return self.prefix + kind + secrets.token_hex(_HEX_DIGITS)[:_HEX_DIGITS]

    def named(self, outline: Outline) -> str:
        return self._derived(FoundBy.NAME, outline.owner.scope, outline.name, outline.owner.end_user)

    def named_in_format1(self, outline: Outline) -> str:
        return self._derived(FoundBy.NAME, outline.owner.scope, outline.name)

    def opened_in_format1(self, outline: Outline, opening: list[str]) -> str:
        return self._derived(FoundBy.HISTORY, outline.owner.scope, *opening)

    def _derived(self, kind: FoundBy, *parts: str) -> str:
        return self.prefix + kind + self._digests.of(*parts)[:_HEX_DIGITS]
