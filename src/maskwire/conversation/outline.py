"""A request as conversations see it: its owner, its sections in the order that the model reads them, its links."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from hashlib import sha256
from typing import NamedTuple

from maskwire.masking.digests import Digests
from maskwire.masking.outbound import Source
from maskwire.masking.passages import Content, Passage

KEY_BYTES = 12
_SLICE = 1 << 20
_COMPARED = (Content.PROSE, Content.OUTPUT)


class Speaker(Enum):
    TOOLS = "tools"  # the tools' definitions
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"  # a tool's result
    NOBODY = ""  # the other fields of the body, the path, the query and the headers

    def __init__(self, word: str) -> None:
        self.is_message = word in ("user", "assistant", "tool")
        self.tag = word.encode()


class Memory(Enum):
    """Where the values of an API's requests are kept."""

    CONVERSATION = auto()
    CALLER = auto()  # under stable placeholders
    NONE = auto()  # stable placeholders too, but nothing comes back that needs restoring
    VECTORS = auto()  # the same, for text that an embedding model reads


class LinkKind(Enum):
    STORED = auto()  # the id of a response or an item that the provider keeps
    CONTAINER = auto()  # the id of a conversation that the provider keeps, and that requests add to
    ENCRYPTED = auto()
    SIGNATURE = auto()  # over text that we can read
    ITEM = auto()  # a reply's id for one of its parts. It hides nothing, but a later request may refer to it


class Link(NamedTuple):
    """Something of the provider's that a request sends back. `key` is a keyed hash of it."""

    kind: LinkKind
    key: str


class Hashes(NamedTuple):
    """A section's place, given the history before it, and the history with it."""

    before: bytes
    place: bytes
    after: bytes


@dataclass(slots=True)
class Section:
    """One message, the system prompt, the tools, or all the rest."""

    speaker: Speaker
    passages: Sequence[Passage]
    links: Sequence[Link] = ()
    # Its place in the history, counted from the end and from 1. The note on placeholders shifts the other end.
    from_end: int = 0
    # From an earlier request, if the section was sent then too.
    hashes: Hashes | None = None
    # A hash of its texts and of the messages before it. Empty for a section that will not be sent again.
    place: bytes = b""


@dataclass(frozen=True)
class Owner:
    """Every field but `digests` is a keyed hash or an address, so none holds a credential or a name."""

    digests: Digests
    caller: str
    provider: str
    end_user: str = ""

    @property
    def scope(self) -> str:
        return f"{self.caller} {self.provider}"

    def link_key(self, text: str) -> str:
        # Without the end user, since fetching a stored response names none.
        return self.digests.of(self.scope, text)

    def index_key(self, digest: bytes) -> str:
        return self.digests.of(self.scope, self.end_user, digest.hex())

    def may_use_what_belongs_to(self, end_user: str) -> bool:
        return not end_user or not self.end_user or end_user == self.end_user


@dataclass
class Outline:
    owner: Owner
    sections: Sequence[Section]
    name: str = ""
    # The id of a history at the provider, to which the request's messages are added.
    continues: str = ""
    # Whether the note on placeholders may be added to it.
    takes_note: bool = False
    # Whether it declares tools or reasoning, either of which calls for the note on placeholders.
    needs_note: bool = False
    # Whether its API lets a later request leave these messages with the provider.
    may_be_continued: bool = False
    memory: Memory = Memory.CONVERSATION
    # How format 1 named the end user.
    format1_person: Sequence[str] = ()
    # The logs in which what was read from its files is to be stored.
    files: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.links = list(dict.fromkeys(link for section in self.sections for link in section.links))
        self.messages = [section for section in self.sections if section.speaker.is_message]
        # For each message, a hash of the history up to and including it.
        self.histories: list[bytes] = []
        self._mark_places()

    @property
    def history(self) -> bytes:
        return self.histories[-1] if self.histories else b""

    @property
    def is_opening(self) -> bool:
        """Whether nothing has been answered yet. Anyone could send such a request, so it resends nothing."""
        return not self.links and all(message.speaker is not Speaker.ASSISTANT for message in self.messages)

    def _mark_places(self) -> None:
        is_resent = all(link.kind is not LinkKind.CONTAINER for link in self.links)
        history = self.owner.scope.encode()
        for section in self.sections:
            speaker = section.speaker
            if speaker is Speaker.NOBODY or (speaker.is_message and not is_resent):
                continue
            if speaker.is_message and not self.histories:
                history += self.continues.encode(errors="surrogatepass")
            hashes = section.hashes
            if not hashes or hashes.before != history:
                hashes = section.hashes = _hashes_of(section, history)
            section.place, history = hashes.place, hashes.after
            if speaker.is_message:
                self.histories.append(history)


def _hashes_of(section: Section, history: bytes) -> Hashes:
    seed, passages = history + section.speaker.tag, section.passages
    place = hash_texts(seed, [passage.text for passage in passages])
    if not section.speaker.is_message:
        return Hashes(history, place, history)
    compared = [passage.text for passage in passages if passage.content in _COMPARED]
    return Hashes(history, place, place if len(compared) == len(passages) else hash_texts(seed, compared))


def sources_in(sections: Iterable[Section]) -> Iterator[Source]:
    """What the client wrote or its tools returned. The model's own words vouch for nothing."""
    for section in sections:
        is_system, is_users = section.speaker is Speaker.SYSTEM, section.speaker is Speaker.USER
        for passage in section.passages if section.speaker is not Speaker.ASSISTANT else ():
            yield Source(passage.text, is_system or (is_users and passage.content is Content.PROSE))


def hash_texts(seed: bytes, texts: Sequence[str]) -> bytes:
    digest = sha256(b"%s%a" % (seed, list(map(len, texts))))
    for piece in _slices("".join(texts)):
        digest.update(piece.encode("utf-8", "surrogatepass"))
    return digest.digest()[:KEY_BYTES]


def _slices(text: str) -> Iterable[str]:
    """Encoding holds the interpreter, so a huge text is encoded a slice at a time."""
    return (text,) if len(text) <= _SLICE else (text[at : at + _SLICE] for at in range(0, len(text), _SLICE))
