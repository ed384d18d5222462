"""Masking the sections of a request that are not in an old place."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from maskwire.conversation import format1
from maskwire.conversation.draft import Draft
from maskwire.conversation.inheritance import Inheritance
from maskwire.conversation.lineage import Forked
from maskwire.conversation.outline import Section, Speaker
from maskwire.conversation.records import Sent, Wording
from maskwire.conversation.search import Recognisable, Relatives
from maskwire.conversation.state import Conversation
from maskwire.conversation.wordings import Piece
from maskwire.detect.spans import Span
from maskwire.masking.editing import Edited, Editor
from maskwire.masking.edits import Edit
from maskwire.masking.finding import Finder, Findings
from maskwire.masking.passages import Handling, Passage
from maskwire.masking.placeholders import PLACEHOLDER, canonical_spelling, find_literals, type_of
from maskwire.masking.policy import Policy
from maskwire.masking.reading import Reader
from maskwire.masking.stable import StableNumbering


@dataclass
class _Recalled:
    """What the conversations around a request remember of one passage."""

    # For each edit, the conversation in whose table its placeholder stands.
    edits: dict[Edit, Conversation] = field(default_factory=dict)
    # Whether every piece of it is the model's.
    is_models: bool = False


class NewSections:
    def __init__(
        self,
        draft: Draft,
        relatives: Relatives,
        finder: Finder,
        reader: Reader,
        policy: Policy,
        stable: StableNumbering,
    ) -> None:
        self._draft, self._relatives, self._numbering = draft, relatives, draft.numbering
        self._finder, self._reader, self._policy = finder, reader, policy
        self._stable = stable
        self.editor = Editor(draft.numbering, policy)
        self._remembering = [kin for kin in relatives.all if kin.wordings]
        self._in_format1 = [kin for kin in relatives.all if kin.format1 and kin.format1.sent]

    def mask(self, sections: Sequence[Section]) -> list[Sent]:
        """A value that is found in one of these sections is masked in all of them."""
        steps = [[self._approach(section, passage) for passage in section.passages] for section in sections]
        self._finder.fill([step for passages in steps for step in passages if isinstance(step, Findings)])
        return [self._write(passages) for passages in steps]

    def _approach(self, section: Section, passage: Passage) -> Edited | Findings:
        """The edits of a passage, if they are settled by how it went before, or else what there is to look for.

        | The passage | What happens |
        | --- | --- |
        | Was sent in format 1 | It goes as it went then |
        | Is the model's, and its numbers agree with this table | It goes back as the model wrote it |
        | Is recognised otherwise | It is scanned, and brings along the values that it held |
        | Is the provider's own, and nothing vouches for it | The placeholders that it mentions become doubtful |
        """
        if self._in_format1 and (edited := self._as_sent_in_format1(passage)):
            return edited
        recognisable = self._relatives.recognisable.get(passage) if self._remembering else None
        brought: Sequence[Span] = ()
        if recognisable:
            recalled = self._recall(passage, recognisable)
            is_models = recalled.is_models and section.speaker is Speaker.ASSISTANT
            if is_models and (edited := self._as_the_model_wrote(passage, recalled)):
                return edited
            if is_models and (passage.handling is not Handling.MASK or self._policy.replies_keep_placeholders):
                self._doubt_foreign_mentions(passage, recalled)
            brought = _values_in(passage, recalled)
        if passage.handling is Handling.PROVIDERS_OWN and not section.links and not self._draft.conversation.records:
            self._doubt_unvouched_mentions(passage)
        if passage.handling is Handling.BEFORE_SIGNATURE and not brought:
            passage = Passage(passage.text, passage.content, Handling.SIGNED)
        return Findings(passage, brought, section.speaker is Speaker.USER)

    def _write(self, steps: Sequence[Edited | Findings]) -> Sent:
        sent = Sent()
        for index, step in enumerate(steps):
            if isinstance(step, Findings):
                if not step.cuts:
                    continue
                if step.passage.is_stable:
                    sent.edits[index] = self._stable.edits(step.cuts)
                    continue
                edited = self.editor.edit(step)
                self._remember(step, edited.edits)
            else:
                edited = step
            if edited.edits:
                sent.edits[index] = edited.edits
            sent.mentions += edited.mentions
        return sent

    def _remember(self, findings: Findings, edits: list[Edit]) -> None:
        """Record the values that the rules alone would not find if this text came back in another place."""
        passage = findings.passage
        recognisable = self._relatives.recognisable.get(passage)
        # The provider's own text passes unread once a signature follows it, unless it is known to have been masked.
        if recognisable and edits and (findings.needs_context or passage.handling is Handling.PROVIDERS_OWN):
            wording = Wording(Piece(passage.text).trimmed([edit for edit in edits if edit.placeholder]))
            self._draft.add_wording(recognisable.whole, wording, self._draft.keys.own)

    def _recall(self, passage: Passage, recognisable: Recognisable) -> _Recalled:
        recalled, by_model = _Recalled(), set()
        for piece, digest in (
            recognisable.lines | recognisable.pieces | {Piece(passage.text): recognisable.whole}
        ).items():
            for conversation in self._remembering:
                if wording := conversation.wordings.get(digest):
                    recalled.edits.update(dict.fromkeys(piece.in_passage(wording.edits), conversation))
                    by_model |= {piece} if wording.by_model else set()
                    if wording.edits and conversation is not self._draft.conversation:
                        self._take_wording(digest, wording, conversation)
                    break
        is_overruled = Piece(passage.text) not in recognisable.pieces and self._knows(recognisable.whole)
        recalled.is_models = by_model >= recognisable.pieces.keys() and not is_overruled
        return recalled

    def _knows(self, digest: bytes) -> bool:
        return any(digest in conversation.wordings for conversation in self._remembering)

    def _take_wording(self, digest: bytes, wording: Wording, source: Conversation) -> None:
        """Keep a copy, which outlives the source. It says what the model wrote only if the numbers agree."""
        agrees = all(self._agrees(edit.placeholder, source) for edit in wording.edits)
        self._draft.add_wording(digest, wording if agrees else Wording(wording.edits), self._draft.keys.spare)

    def _agrees(self, placeholder: str, source: Conversation) -> bool:
        return self._numbering.meaning(placeholder) == source.table.entries.get(placeholder)

    def _as_the_model_wrote(self, passage: Passage, recalled: _Recalled) -> Edited | None:
        """None if one of its placeholders means something else in this table."""
        if not all(self._agrees(edit.placeholder, source) for edit, source in recalled.edits.items()):
            return None
        edited = Edited([], [])
        for edit, source in recalled.edits.items():
            meaning = self._numbering.meaning(edit.placeholder)
            if edit.placeholder in source.table.doubtful:
                self._numbering.doubt([edit.placeholder])
            if meaning and (meaning.is_itself or _was_replaced(passage, edit)):
                edited.edits.append(edit)
            elif _was_replaced(passage, edit):  # a stable placeholder, which no conversation's table holds
                edited.edits.append(Edit(edit.start, edit.end, "", edit.spelling or edit.placeholder))
            else:  # left unrestored, so it must not come to count as a value that this request carries
                edited.mentions.append(edit.placeholder)
                self._numbering.reserve(edit.placeholder)
        return edited

    def _doubt_foreign_mentions(self, passage: Passage, recalled: _Recalled) -> None:
        """These placeholders pass as they are, and were given out by another table."""
        self._numbering.doubt(
            edit.placeholder
            for edit, source in recalled.edits.items()
            if not _was_replaced(passage, edit) and not self._agrees(edit.placeholder, source)
        )

    def _doubt_unvouched_mentions(self, passage: Passage) -> None:
        """In a new table, a number that the provider wrote is known only if it came along from the parent."""
        parent = self._relatives.nearest
        spans = (span for span in find_literals(passage.text) if span.type in self._policy.types)
        mentions = [canonical_spelling(passage.text[span.start : span.end]) for span in spans]
        self._numbering.doubt(
            name for name in mentions if not (parent and parent.records and self._agrees(name, parent))
        )

    @cached_property
    def _format1_keys(self) -> dict[Passage, bytes]:
        return format1.text_keys(self._draft.outline)

    def _as_sent_in_format1(self, passage: Passage) -> Edited | None:
        for conversation in self._in_format1:
            old = conversation.format1
            if old and (sent := old.sent.get(self._format1_keys.get(passage, b""))):
                reading = self._reader.read(passage)
                cuts = self._finder.with_literals(passage, reading, old.cuts_as_sent(sent, reading, self._policy))
                given = {piece: old.placeholders.get(self._policy.stored(piece.value)) for piece in cuts}
                numbered = {piece: placeholder for piece, placeholder in given.items() if placeholder}
                if not Inheritance(self._draft, Forked(conversation, ())).adopt(numbered.values()):
                    return None
                self._finder.found.add_values(piece.value for piece in numbered)
                rest = self.editor.edit(Findings(passage, cuts=[piece for piece in cuts if piece not in numbered]))
                edits = [piece.edit(placeholder) for piece, placeholder in numbered.items()]
                return Edited(sorted([*edits, *rest.edits], key=lambda edit: edit.start), rest.mentions)
        return None


def _was_replaced(passage: Passage, edit: Edit) -> bool:
    return passage.text[edit.start : edit.end] != (edit.spelling or edit.placeholder)


def _values_in(passage: Passage, recalled: _Recalled) -> list[Span]:
    spans = []
    for edit in recalled.edits:
        # A placeholder that was restored inside quotes has them in its edit.
        text = passage.text[edit.start : edit.end]
        value = text.strip('\\"')
        if value and _was_replaced(passage, edit) and not PLACEHOLDER.fullmatch(value):
            start = edit.start + text.index(value)
            spans.append(Span(start, start + len(value), type_of(edit.placeholder), "known-value"))
    return sorted(spans)
