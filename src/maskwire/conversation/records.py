"""What a conversation's log holds. These are stored formats: add fields, and never rename or drop one."""

import msgspec

from maskwire.masking.edits import Edit
from maskwire.masking.table import Additions
from maskwire.masking.watchlist import Known

# As a `base`: no earlier set, and the set just before it in the same record.
NO_BASE, PREVIOUS = -1, -2


class _Stored(msgspec.Struct, omit_defaults=True, gc=False):
    pass


class Sent(_Stored):
    """How a section went to the provider."""

    # By the index of the passage.
    edits: dict[int, list[Edit]] = {}
    # Real placeholders that stood in it already.
    mentions: list[str] = []
    # For the first message of a request: whether the note on placeholders came before it.
    has_note: bool = False


class Wording(_Stored):
    """A text that is recognised wherever it comes back."""

    edits: list[Edit] = []
    # The model's words, which `edits` turn back into exactly what it wrote. Otherwise the client's.
    by_model: bool = False


class LinkRecord(_Stored):
    """Links that lead to the same request, and the values that it carried."""

    keys: list[str]
    # The carried entries are those of an earlier record, with these positions in the table switched.
    base: int = NO_BASE
    switched: list[int] = []
    history: bytes = b""
    end_user: str = ""
    has_note: bool = False
    # We never saw what these links hide.
    is_lost: bool = False


class Tip(_Stored):
    """The latest request of a conversation."""

    history: bytes = b""
    # The places of those tools and system prompts that held a value.
    prompts: list[bytes] = []


class Caption(_Stored):
    """What lets a person tell a conversation from the others. Both are as the provider got them."""

    client: str = ""
    opening: str = ""


class RequestRecord(_Stored, tag=1):
    table: Additions = msgspec.field(default_factory=Additions)
    known: list[Known] = []
    sent: dict[bytes, Sent] = {}
    wordings: dict[bytes, Wording] = {}
    links: list[LinkRecord] = []
    tip: Tip | None = None
    # Set by the first record of this format.
    end_user: str | None = None
    # The caller whose log of secrets has learned from this conversation.
    caller: str = ""
    withheld_topics: list[str] = []
    is_locked: bool = False
    # Hosts that the user or the system prompt named.
    hosts: list[str] = []
    caption: Caption | None = None
    # The logs that may hold what was read from its files.
    files: list[str] = []


class ReplyRecord(_Stored, tag=2):
    """It never adds an entry to the table, so it cannot spoil the plan of a request that is under way."""

    history: bytes = b""
    reserved: list[str] = []
    # Example addresses that the model wrote first. They are nobody's, so they stay readable.
    invented: list[str] = []
    known: list[Known] = []
    wordings: dict[bytes, Wording] = {}
    links: list[LinkRecord] = []


Record = RequestRecord | ReplyRecord
