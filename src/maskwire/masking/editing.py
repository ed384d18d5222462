"""Turning findings into edits, by giving each its placeholder."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from maskwire.errors import RefusedError
from maskwire.masking.cuts import Cut
from maskwire.masking.edits import Edit
from maskwire.masking.finding import Findings
from maskwire.masking.numbering import Numbering, is_far
from maskwire.masking.placeholders import canonical_spelling
from maskwire.masking.policy import Policy
from maskwire.masking.reading import Spelling
from maskwire.masking.values import Form, Value, itself
from maskwire.masking.watchlist import Known, hashed


class Edited(NamedTuple):
    edits: list[Edit]
    # Real placeholders that stand in the text already.
    mentions: list[str]


class Editor:
    def __init__(self, numbering: Numbering, policy: Policy) -> None:
        self._numbering, self._policy = numbering, policy
        # What must be watched for beyond the values in the table.
        self.known: dict[Known, None] = {}

    def edit(self, findings: Findings) -> Edited:
        edited = Edited([], [])
        placeholder_for, hashing, text = self._numbering.placeholder_for, self._policy.hashing, Form.TEXT
        for piece in self._as_the_table_has_them(findings.usable_cuts(self._is_held)):
            if piece.value.form is text and not hashing:  # nearly all, so it is kept short
                edited.edits.append(Edit(piece.start, piece.end, placeholder_for(piece.value, piece.rule)))
            elif piece.value.form is Form.MENTION:
                edited.mentions.append(canonical_spelling(piece.value.text))
                self._numbering.reserve(edited.mentions[-1])
            else:
                edited.edits.append(self._edit(piece))
        if findings.spellings and edited.edits:
            self._watch_for_spellings(findings.spellings, edited.edits)
        return edited

    def _watch_for_spellings(self, spellings: Sequence[Spelling], edits: Sequence[Edit]) -> None:
        """Each is noted with the placeholder that it stands in or before."""
        starts, sources = [edit.start for edit in edits], [*(edit.placeholder for edit in edits), edits[-1].placeholder]
        for known in {Known(text, kind, sources[bisect_left(starts, at)]): None for text, kind, at in spellings}:
            self._watch_for(known)

    def _is_held(self, value: Value) -> bool:
        return self._numbering.has_placeholder(self._policy.stored(value))

    def _as_the_table_has_them(self, cuts: Sequence[Cut]) -> Iterable[Cut]:
        """A value that the table holds with its escapes keeps its placeholder."""
        if not any(piece.whole for piece in cuts):
            return cuts
        return dict.fromkeys(
            piece.whole if piece.whole and self._is_held(piece.whole.value) else piece for piece in cuts
        )

    def _edit(self, piece: Cut) -> Edit:
        value = piece.value
        if value.form is Form.WITHHELD:
            return Edit(piece.start, piece.end, "", f"[{value.type}]")
        if value.form is Form.LITERAL and self._may_keep_its_number(value):
            self._numbering.adopt(placeholder := canonical_spelling(value.text), itself(value.type))
            return Edit(piece.start, piece.end, placeholder, value.text)
        stored = self._policy.stored(value)
        is_new = not self._numbering.has_placeholder(stored)
        placeholder = self._numbering.placeholder_for(stored, piece.rule)
        if is_new and stored.form is Form.DIGEST:
            self._watch_for(Known(value.text, value.type, placeholder))
        return piece.edit(placeholder)

    def _may_keep_its_number(self, literal: Value) -> bool:
        numbering, placeholder = self._numbering, canonical_spelling(literal.text)
        if numbering.is_doubtful(placeholder) or numbering.has_placeholder(literal):
            return False
        if meaning := numbering.meaning(placeholder):
            return meaning.is_itself
        return not numbering.numbers_far or is_far(placeholder) or literal.type not in self._policy.types

    def _watch_for(self, known: Known) -> None:
        if stored := hashed(known, self._policy.hashing) if self._policy.hashing else known:
            self.known[stored] = None

    def check_room(self) -> None:
        added, most = len(self._numbering.additions.entries), self._policy.most_values
        if added and len(self._numbering.table.entries) + added > most:
            raise RefusedError(
                f"this conversation's table is full ({most} values): "
                "start a new conversation or raise MASKWIRE_MAX_VALUES"
            )
