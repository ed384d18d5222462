"""Finding the stored conversations that bear on a request.

The search is a generator: it yields a question for the store and is sent the answer. The store's index leads
from the key of a link, a history or a wording to the conversation that has it.
"""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import NamedTuple, TypeVar

from maskwire.conversation import format1
from maskwire.conversation.identity import Ids
from maskwire.conversation.outline import Link, LinkKind, Outline, Section, Speaker
from maskwire.conversation.state import Conversation
from maskwire.conversation.wordings import Piece, lines_of, pieces_of
from maskwire.masking.passages import Content, Handling, Passage

# A request nearly always extends one that was a few messages shorter, so these keys are tried first.
_LIKELY_KEYS = 8


class Question(NamedTuple):
    conversations: Sequence[str] = ()
    keys: Sequence[str] = ()
    # These conversations only share a wording with the request, so a damaged one counts as lost and stops nothing.
    are_strangers: bool = False


class Answer(NamedTuple):
    # A conversation that the store does not have is an empty one.
    conversations: Mapping[str, Conversation]
    leads_to: Mapping[str, str]


T = TypeVar("T")
Asking = Generator[Question, Answer, T]


class Recognisable(NamedTuple):
    """The digests under which a passage may have been recorded: whole, and piece by piece."""

    whole: bytes
    pieces: dict[Piece, bytes]
    lines: dict[Piece, bytes]


@dataclass
class Relatives:
    # The table of the request's name, or the one that its latest known link or history leads to.
    nearest: Conversation | None = None
    # For each link that the request may use, the conversation that knows it.
    linked: dict[Link, Conversation] = field(default_factory=dict)
    # Every conversation that was read, the nearest first. Any of them may know a wording.
    all: list[Conversation] = field(default_factory=list)
    recognisable: dict[Passage, Recognisable] = field(default_factory=dict)


class Search:
    def __init__(self, outline: Outline, ids: Ids) -> None:
        self._outline, self._ids, self._owner = outline, ids, outline.owner
        self._conversations: dict[str, Conversation] = {}
        self._index: dict[str, str | None] = {}
        self._found = Relatives()

    def run(self) -> Asking[Relatives]:
        found = self._found
        # These are new on any turn, so asking about them now saves a round trip.
        latest = takewhile(lambda message: message.speaker is not Speaker.ASSISTANT, reversed(self._outline.messages))
        early_keys = self._wording_keys(islice(latest, _LIKELY_KEYS), [])
        found.nearest = yield from (self._by_name if self._outline.name else self._by_trail)(early_keys)
        yield from self._follow_links()
        close = list(dict.fromkeys(filter(None, [found.nearest, *found.linked.values()])))
        new = [section for section in self._outline.sections if not any(section.place in kin.sent for kin in close)]
        keys = self._wording_keys(new, close)
        yield from self._load(keys, are_strangers=True)
        found.all = list(dict.fromkeys([*close, *filter(None, map(self._at, keys))]))
        return found

    def _ask(
        self, conversations: Iterable[str] = (), keys: Iterable[str] = (), are_strangers: bool = False
    ) -> Asking[None]:
        question = Question(
            [name for name in dict.fromkeys(conversations) if name not in self._conversations],
            [key for key in dict.fromkeys(keys) if key not in self._index],
            are_strangers,
        )
        if question.conversations or question.keys:
            answer = yield question
            self._conversations.update(answer.conversations)
            self._index.update(dict.fromkeys(question.keys) | dict(answer.leads_to))

    def _load(self, keys: Sequence[str], are_strangers: bool = False) -> Asking[None]:
        """Read the conversations that these keys lead to."""
        yield from self._ask(keys=keys)
        yield from self._ask(filter(None, map(self._index.get, keys)), are_strangers=are_strangers)

    def _at(self, key: str) -> Conversation | None:
        conversation = self._conversations.get(self._index.get(key) or "")
        return conversation if conversation and conversation.records else None

    def _by_name(self, early_keys: list[str]) -> Asking[Conversation | None]:
        own, old = self._ids.named(self._outline), self._ids.named_in_format1(self._outline)
        yield from self._ask([own, old], early_keys)
        # Format 1 knew of no end users, so the first who asks claims its table.
        earlier = self._conversations[old]
        if earlier.records and earlier.end_user in (None, self._owner.end_user):
            return earlier
        return self._conversations[own]

    def _by_trail(self, early_keys: list[str]) -> Asking[Conversation | None]:
        trail = self._trail()
        for count in (_LIKELY_KEYS, None):
            steps = dict(islice(trail, count))
            yield from self._ask(keys=[*steps, *early_keys])
            for key, link in steps.items():
                if self._index[key]:
                    yield from self._load([key])
                    if (conversation := self._at(key)) and (not link or self._may_use(link, conversation)):
                        return conversation
        if self._outline.is_opening or not (opening := format1.opening_of(self._outline)):
            return None
        yield from self._ask([old := self._ids.opened_in_format1(self._outline, opening)])
        return self._conversations[old] if self._conversations[old].records else None

    def _trail(self) -> Iterator[tuple[str, Link | None]]:
        """The keys of the request's links and of each stage of its history, the most telling first."""
        outline = self._outline
        yield from ((link.key, link) for link in outline.links if link.kind is LinkKind.CONTAINER)
        histories = reversed(outline.histories)
        for message in reversed(outline.messages):
            history = next(histories, b"")
            if history and not (history is outline.history and outline.is_opening):
                yield self._owner.index_key(history), None
            yield from ((link.key, link) for link in reversed(message.links))
        yield from (
            (link.key, link) for section in outline.sections if not section.speaker.is_message for link in section.links
        )

    def _may_use(self, link: Link, conversation: Conversation | None) -> bool:
        origin = conversation.links.origins.get(link.key) if conversation else None
        return origin is not None and self._owner.may_use_what_belongs_to(origin.end_user)

    def _follow_links(self) -> Asking[None]:
        nearest = self._found.nearest
        # Another table may have added to a container since, so the index is always asked about it.
        elsewhere = {
            link: None
            for link in self._outline.links
            if link.kind is LinkKind.CONTAINER or not self._may_use(link, nearest)
        }
        yield from self._load([link.key for link in elsewhere])
        for link in self._outline.links:
            for conversation in (self._at(link.key) if link in elsewhere else None, nearest):
                if conversation and self._may_use(link, conversation):
                    self._found.linked[link] = conversation
                    break

    def _wording_keys(self, sections: Iterable[Section], known: Sequence[Conversation]) -> list[str]:
        """The index keys of the texts in these sections that none of the `known` conversations has recorded."""
        keys: list[str] = []
        for section in sections:
            for passage in section.passages:
                if _may_be_recorded(section, passage):
                    recognisable = self._found.recognisable.get(passage) or _recognisable(
                        passage, section.speaker is Speaker.USER and not self._outline.name
                    )
                    self._found.recognisable[passage] = recognisable
                    digests = [d for d in recognisable.pieces.values() if not any(d in kin.wordings for kin in known)]
                    keys += map(
                        self._owner.index_key,
                        {*digests, recognisable.whole, *recognisable.lines.values()} if digests else (),
                    )
        return keys


def _may_be_recorded(section: Section, passage: Passage) -> bool:
    if passage.handling in (Handling.SIGNED, Handling.OUT_OF_SCOPE):
        return False
    return section.speaker.is_message or passage.content in (Content.PROSE, Content.OUTPUT)


def _recognisable(passage: Passage, may_quote_a_reply: bool) -> Recognisable:
    whole = Piece(passage.text)
    digest = whole.digest
    pieces = pieces_of(passage.text, passage.content is Content.ARGUMENTS)
    lines = (
        lines_of(passage.text)
        if may_quote_a_reply and passage.content is Content.PROSE and "\n" in passage.text
        else ()
    )
    return Recognisable(
        digest,
        {piece: piece.digest if piece.token else digest for piece in pieces},
        {line: line.digest for line in lines},
    )
