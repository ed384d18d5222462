"""What a conversation records of a reply: its links, and its words as the model wrote them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from maskwire.conversation.draft import IndexKeys
from maskwire.conversation.links import Origin, set_of
from maskwire.conversation.outline import Outline
from maskwire.conversation.plan import Plan
from maskwire.conversation.records import ReplyRecord, Wording
from maskwire.conversation.state import Conversation
from maskwire.conversation.wordings import Piece, lines_of, pieces_of
from maskwire.errors import RefusedError
from maskwire.masking.calls import fields_of
from maskwire.masking.edits import Edit
from maskwire.masking.placeholders import canonical_spelling, find_literals, type_of
from maskwire.masking.restoring import Destination, Restored, Restorer
from maskwire.masking.watchlist import Known

# An address on a domain that is reserved for examples and tests.
_EXAMPLE_ADDRESS = re.compile(
    r"(?:(?<=\\[nt])|(?<![\w.+\\-]))[\w.+-]{1,64}@(?:[\w-]{1,63}\.){0,4}(?:example\.(?:com|org|net)|example|test|invalid)(?![\w-]|\.\w)"
)


class Written(NamedTuple):
    """A text of a reply, as the provider wrote it."""

    text: str
    # None if it reaches the client as it is.
    destination: Destination | None
    is_arguments: bool = False
    # Whether it is a whole JSON string that may stand for a number.
    may_be_number: bool = False


class ReplyNotes(NamedTuple):
    record: ReplyRecord
    keys: IndexKeys


class ReplyRecorder:
    def __init__(self, outline: Outline, conversation: Conversation, plan: Plan, restorer: Restorer | None) -> None:
        self._owner, self._history = outline.owner, outline.history
        self._is_named = bool(outline.name)
        self._recorded = {link.key for link in outline.links}
        self._conversation, self._restorer = conversation, restorer
        self._carried, self._has_note, self._was_masked = plan.carried, plan.has_note, plan.is_masked
        # Links to such a request stay unknown: the provider has its own meaning for some small numbers.
        self._records_links = not plan.unmasked_literals

    def notes(self, links: Iterable[str], written: Sequence[Written]) -> ReplyNotes:
        """`links` are the ids, signatures and encrypted blocks that the reply holds."""
        notes = ReplyNotes(ReplyRecord(self._history), IndexKeys())
        keys = [key for key in dict.fromkeys(map(self._owner.link_key, links)) if key not in self._recorded]
        if keys and self._records_links:
            self._note_links(keys, notes)
        self._note_wordings(written, notes)
        if self._restorer and self._restorer.restored:
            notes.record.known = list(self._joined_words(self._restorer, written))
        if self._was_masked:  # otherwise the model may only be repeating what the client said
            notes.record.invented = self._invented_examples(written)
        if self._restorer and self._recorded:
            # The provider may keep a placeholder that the model made up, so its number is never given out.
            notes.record.reserved = sorted(self._restorer.unknown - self._conversation.table.entries.keys())
        return notes

    def _invented_examples(self, written: Sequence[Written]) -> list[str]:
        texts = (text.text for text in written if "@" in text.text)
        return sorted(
            {address for text in texts for address in _EXAMPLE_ADDRESS.findall(text)} - self._conversation.invented
        )

    def _note_links(self, keys: list[str], notes: ReplyNotes) -> None:
        links = self._conversation.links
        carried = set_of(map(links.positions().__getitem__, self._carried))
        notes.record.links = [links.record(keys, Origin(carried, self._history, self._owner.end_user, self._has_note))]
        notes.keys.own.extend(keys)
        self._recorded.update(keys)

    def _note_wordings(self, written: Sequence[Written], notes: ReplyNotes) -> None:
        wordings, longest = notes.record.wordings, Piece("")
        for text in written:
            for restored in self._pieces_as_the_client_got_them(text):
                piece = Piece(restored.text)
                # The model may also write, as a plain word, what a placeholder stood for. The placeholder wins.
                earlier = wordings.get(digest := piece.digest) or self._conversation.wordings.get(digest)
                keeps_edits = earlier and earlier.edits and not restored.edits
                wordings[digest] = (
                    earlier if earlier and keeps_edits else Wording(piece.trimmed(restored.edits), by_model=True)
                )
                longest = max(longest, piece, key=lambda piece: len(piece.text))
                if restored.edits and not self._is_named and not (text.destination and text.destination.is_call):
                    wordings |= {line: wording for line, wording in _line_wordings(restored) if line not in wordings}
        # One key is enough to lead back here, unless a piece has values to bring along on its own.
        findable = [digest for digest, wording in wordings.items() if wording.edits]
        notes.keys.own.extend(map(self._owner.index_key, findable or ([longest.digest] if wordings else [])))

    def _pieces_as_the_client_got_them(self, written: Written) -> Iterator[Restored]:
        restorer, destination = self._restorer, written.destination
        fields = {field.string.start(): field.name for field in fields_of(written.text)} if written.is_arguments else {}
        for piece in pieces_of(written.text, written.is_arguments):
            if not restorer or not destination:
                yield Restored(piece.text, _mentions(piece.text))
                continue
            inner = (
                replace(destination, in_json=False, field=fields.get(piece.start, "key"))
                if piece.token
                else destination
            )
            try:
                if (piece.token or written.may_be_number) and (number := restorer.number(piece.text, inner)):
                    yield Restored(number, [Edit(0, len(number), piece.text)])
                else:
                    yield restorer.trace(piece.text, inner)
            except RefusedError:  # a call that was stopped never reached the client
                return

    def _joined_words(self, restorer: Restorer, written: Sequence[Written]) -> Iterator[Known]:
        """A value that the model joined to a word would not be recognised in a file that the client reads back."""
        for word in restorer.joined_words("\n".join(text.text for text in written if text.destination)):
            searchers = self._conversation.watchlist.searchers()
            if len({span for values in searchers for span in values.find(word.text)}) < len(word.placeholders):
                yield Known(word.text, type_of(word.placeholders[0]), word.placeholders[0])


def _line_wordings(restored: Restored) -> Iterator[tuple[bytes, Wording]]:
    starts = [edit.start for edit in restored.edits]
    for line in lines_of(restored.text):
        within = restored.edits[bisect_left(starts, line.start) : bisect_left(starts, line.start + len(line.text))]
        if within:
            moved = [
                Edit(edit.start - line.start, edit.end - line.start, edit.placeholder, edit.spelling) for edit in within
            ]
            yield line.digest, Wording(moved)


def _mentions(text: str) -> list[Edit]:
    spellings = ((span, text[span.start : span.end]) for span in find_literals(text))
    return [Edit(span.start, span.end, canonical_spelling(spelling), spelling) for span, spelling in spellings]
