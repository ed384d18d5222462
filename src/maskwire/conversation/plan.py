"""Deciding how a request is sent, and what its conversation must record first."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby
from typing import NamedTuple

from maskwire.conversation.captions import caption_of
from maskwire.conversation.draft import Draft, IndexKeys
from maskwire.conversation.inheritance import Inheritance, placeholders_of
from maskwire.conversation.lineage import Forked, Lineage, Lost, Replayed
from maskwire.conversation.links import Origin
from maskwire.conversation.new_sections import NewSections
from maskwire.conversation.outline import LinkKind, Memory, Outline, Section, Speaker, sources_in
from maskwire.conversation.pruned import watch_pruned_values
from maskwire.conversation.records import RequestRecord, Sent, Tip
from maskwire.conversation.search import Relatives
from maskwire.errors import RefusedError
from maskwire.masking.edits import Edit
from maskwire.masking.finding import Finder, Findings, count_findings
from maskwire.masking.outbound import hosts_named
from maskwire.masking.passages import Content, Handling, Passage
from maskwire.masking.placeholders import canonical_spelling, find_literals
from maskwire.masking.policy import Policy
from maskwire.masking.reading import Reader
from maskwire.masking.stable import StableNumbering
from maskwire.masking.values import Form, Value, count_types, count_withheld
from maskwire.masking.watchlist import Known, Watchlist


class Change(NamedTuple):
    passage: Passage
    edits: list[Edit]


@dataclass(frozen=True, slots=True)
class Plan:
    """It holds only if `record` is the next request in the conversation's log."""

    record: RequestRecord
    keys: IndexKeys
    # Distinctive secrets that are new to the conversation, to be masked in the caller's others too.
    secrets: Sequence[Known]
    changes: Sequence[Change]
    has_note: bool
    counts: dict[str, int]
    # The placeholders whose values the request carries, itself or through its links.
    carried: set[str]
    is_masked: bool = True
    # Look-alikes of placeholders that go as they are, because the request is not masked.
    unmasked_literals: frozenset[str] = frozenset()
    # The stable placeholders that the request holds, and those of them that the caller's log must store.
    stable: Mapping[str, Value] = field(default_factory=dict)
    stable_to_store: Mapping[str, Value] = field(default_factory=dict)
    # The values that `counts` counts, and the sections that the provider has not had before.
    values: Collection[Value] = ()
    new_sections: Sequence[Section] = ()


def _is_input(passage: Passage) -> bool:
    return not passage.is_stable and passage.content is not Content.PROTOCOL


def _count_withheld(changes: Sequence[Change]) -> dict[str, int]:
    edits = (edit for change in changes for edit in change.edits)
    return count_withheld([edit.spelling.strip("[]") for edit in edits if edit.spelling[:1] == "["])


class Planner:
    """Plans one request, once."""

    def __init__(
        self,
        outline: Outline,
        relatives: Relatives,
        lineage: Lineage,
        reader: Reader,
        policy: Policy,
        callers_secrets: Watchlist,
        stable: StableNumbering,
        guardian: bool,
    ) -> None:
        self._outline, self._lineage, self._policy = outline, lineage, policy
        self._relatives = relatives
        self._draft, self._stable = Draft(outline, lineage.conversation), stable
        self._finder = Finder(reader, policy, [lineage.conversation.watchlist, callers_secrets], guardian)
        self._finder.harmless = [kin.invented for kin in relatives.all if kin.invented]
        self._new_sections = NewSections(self._draft, relatives, self._finder, reader, policy, stable)
        # The last section that a signature unknown to us covers.
        self._replayed_until = -1
        self._unsent: Sequence[Section] = outline.sections

    def masked(self) -> Plan:
        outline, draft = self._outline, self._draft
        if outline.memory is not Memory.CONVERSATION:
            return self._with_stable_placeholders()
        self._settle_lineage()
        watch_pruned_values(draft, self._relatives)
        self._watch_inherited_values()
        sent = self._send_sections()
        self._new_sections.editor.check_room()
        draft.record.known += self._new_sections.editor.known
        draft.record.files = [log for log in outline.files if log not in draft.conversation.files]
        draft.record.withheld_topics = self._finder.topics
        draft.record.is_locked |= self._finder.was_coaxed
        has_note = outline.takes_note and self._has_note(sent)
        if has_note and outline.messages and (first := draft.record.sent.get(outline.messages[0].place)):
            draft.record.sent[outline.messages[0].place] = Sent(first.edits, first.mentions, has_note=True)
        changes = [
            Change(section.passages[index], edits)
            for section, went in zip(outline.sections, sent, strict=True)
            for index, edits in went.edits.items()
        ]
        held = {edit.placeholder for change in changes for edit in change.edits}
        values = {*draft.numbering.meanings(held), *self._stable.used.values()}
        counts = count_types(values) | (_count_withheld(changes) if "" in held else {})
        return self._finish(changes, has_note, counts, values, held - {""})

    def _with_stable_placeholders(self) -> Plan:
        """Nothing is recorded in a conversation."""
        outline, stable, most = self._outline, self._stable, self._policy.most_stable_values
        batch = [Findings(passage) for section in outline.sections for passage in section.passages]
        self._finder.fill(batch)
        is_embedded = outline.memory is Memory.VECTORS
        changes = [
            Change(
                findings.passage,
                stable.edits(findings.usable_cuts(lambda _: False), is_embedded and _is_input(findings.passage)),
            )
            for findings in batch
            if findings.cuts
        ]
        is_stored = outline.memory is Memory.CALLER and not self._policy.hashing
        if is_stored and len(stable.used) > most // 2:
            raise RefusedError("the request holds more than half of MASKWIRE_MAX_STABLE_VALUES values: split it")
        new = {
            name: value for name, value in stable.used.items() if is_stored and stable.table.needs_storing(name, most)
        }
        secrets = [known for value in new.values() if (known := Known(value.text, value.type)).is_distinctive_secret]
        has_note, counts = outline.needs_note and bool(stable.used), count_types(stable.used.values())
        return Plan(
            RequestRecord(),
            IndexKeys(),
            secrets,
            changes,
            has_note,
            counts,
            set(),
            stable=stable.used,
            stable_to_store=new,
            values=stable.used.values(),
            new_sections=outline.sections,
        )

    def unmasked(self) -> Plan:
        """For a request that goes as it came. Its values are counted and not stored."""
        self._settle_lineage()
        self._watch_inherited_values()
        batch = [
            Findings(passage, is_users=section.speaker is Speaker.USER)
            for section in self._outline.sections
            for passage in section.passages
        ]
        self._finder.fill(batch)
        values = [piece.value for findings in batch for piece in findings.cuts]
        look_alikes = (value for value in values if value.form is Form.LITERAL and value.type in self._policy.types)
        literals = frozenset(canonical_spelling(value.text) for value in look_alikes)
        self._doubt_replayed()
        if any(link.kind is LinkKind.CONTAINER for link in self._outline.links):
            self._draft.numbering.doubt(sorted(literals))  # the provider keeps them, with their own meaning
        found = {value for value in values if value.form in (Form.TEXT, Form.NUMBER)}
        plan = self._finish([], False, count_findings(batch), found, set(), is_masked=False)
        return replace(plan, unmasked_literals=literals)

    def _settle_lineage(self) -> None:
        draft, numbering = self._draft, self._draft.numbering
        for outcome in self._lineage.outcomes:
            match outcome:
                case Forked():
                    Inheritance(draft, outcome).take()
                case Lost(links):
                    numbering.note_lost_values(number_far=True)
                    numbering.doubt_small_numbers()
                    draft.add_link([link.key for link in links], Origin(0, is_lost=True))
                case Replayed(links):
                    numbering.note_lost_values(number_far=False)
                    draft.add_link([link.key for link in links], Origin(0, is_lost=True))
                    self._replayed_until = max(self._replayed_sections())

    def _watch_inherited_values(self) -> None:
        self._finder.found.add_values(self._draft.record.table.entries.values())
        self._finder.found.add(self._draft.record.known)

    def _replayed_sections(self) -> dict[int, Section]:
        unknown = {link for outcome in self._lineage.outcomes if type(outcome) is Replayed for link in outcome.links}
        sections = enumerate(self._outline.sections)
        return {index: section for index, section in sections if not unknown.isdisjoint(section.links)}

    def _send_sections(self) -> list[Sent]:
        """How each section goes: as it went before, or else masked now."""
        draft, sections = self._draft, self._outline.sections
        sent = {index: went for index, section in enumerate(sections) if (went := draft.sent(section.place))}
        is_replaying = self._replayed_until >= 0
        unsent = [index for index in range(len(sections)) if index not in sent]
        self._unsent = [sections[index] for index in unsent]
        for batch in self._batches(unsent):
            if is_replaying and batch[0] > self._replayed_until:
                is_replaying = False
                self._doubt_replayed()
            for index, went in zip(batch, self._new_sections.mask([sections[index] for index in batch]), strict=True):
                sent[index] = went
                if sections[index].place:
                    draft.record.sent[sections[index].place] = went
        if is_replaying:
            self._doubt_replayed()
        return [sent[index] for index in range(len(sections))]

    def _batches(self, new: list[int]) -> Iterator[list[int]]:
        """A value found after a signature must not change what was signed, so each signature ends a batch."""
        if not self._outline.links:
            return iter([new] if new else [])
        signed = (any(link.kind is LinkKind.SIGNATURE for link in section.links) for section in self._outline.sections)
        signatures_before = [0, *accumulate(signed)]
        return (list(batch) for _, batch in groupby(new, signatures_before.__getitem__))

    def _doubt_replayed(self) -> None:
        """Nothing can prove that a replayed number is the one that the signed text meant."""
        numbering, is_any_hidden = self._draft.numbering, False
        for section in self._replayed_sections().values():
            texts = [passage.text for passage in section.passages if passage.handling is not Handling.MASK]
            shown = sum(passage.handling is Handling.SIGNED for passage in section.passages)
            is_any_hidden |= shown < len(section.links)
            for text in texts:
                mentions = [span for span in find_literals(text) if span.type in self._policy.types]
                numbering.doubt(canonical_spelling(text[span.start : span.end]) for span in mentions)
        if is_any_hidden:  # a signed text that is not shown may mention anything
            numbering.doubt_small_numbers()

    def _has_note(self, sent: Sequence[Sent]) -> bool:
        """The note is part of the prompt, so it is there from a conversation's first request or not at all."""
        outline, draft = self._outline, self._draft
        origins = [origin for origin in draft.origins() if not origin.is_lost]
        if any(origin.has_note for origin in origins):
            return True
        if origins and outline.continues:
            return False
        if outline.needs_note:
            return True
        first = outline.messages[0].place if outline.messages else b""
        if first in draft.conversation.sent or first in draft.inherited_places:
            return bool((went := draft.sent(first)) and went.has_note)
        for section, went in zip(outline.sections, sent, strict=True):
            if section.speaker in (Speaker.ASSISTANT, Speaker.NOBODY):
                break
            meanings = map(draft.numbering.meaning, placeholders_of(went))
            if any(value and value.form is not Form.LITERAL for value in meanings):
                return True
        return False

    def _finish(
        self,
        changes: Sequence[Change],
        has_note: bool,
        counts: dict[str, int],
        values: Collection[Value],
        carried: set[str],
        is_masked: bool = True,
    ) -> Plan:
        outline, draft, record = self._outline, self._draft, self._draft.record
        linked = 0
        for origin in draft.origins():
            linked |= origin.carried
        carried.update(draft.placeholders_in(linked))
        if containers := [link.key for link in outline.links if link.kind is LinkKind.CONTAINER]:
            origin = Origin(draft.entry_set(carried), end_user=outline.owner.end_user, has_note=has_note)
            draft.add_link(containers, origin)
            draft.keys.own += containers
        if outline.history and not outline.name:
            record.tip = Tip(outline.history, self._prompts_with_values())
            draft.keys.own.append(outline.owner.index_key(outline.history))
        if outline.may_be_continued and not self._policy.hashing:
            record.hosts = sorted(self._named_hosts() - draft.conversation.hosts)
        secrets = self._new_secrets()
        if secrets and not draft.conversation.caller:
            record.caller = outline.owner.caller
        # Counting tokens names no end user, and must not take a table of format 1 from the one who will.
        may_claim = outline.owner.end_user or not (outline.name and draft.conversation.format1)
        if draft.conversation.end_user is None and may_claim and record != RequestRecord():
            record.end_user = outline.owner.end_user
        if is_masked and not draft.conversation.caption and record != RequestRecord():
            record.caption = caption_of(outline, dict(changes), with_words=not self._policy.hashing)
        return Plan(
            record,
            draft.keys,
            secrets,
            changes,
            has_note,
            counts,
            carried,
            is_masked,
            stable=self._stable.used,
            values=values,
            new_sections=self._unsent,
        )

    def _named_hosts(self) -> set[str]:
        """A later request may leave these messages with the provider, and still mean the hosts that they name."""
        new = [section for section in self._outline.sections if section.place not in self._draft.conversation.sent]
        parents = (outcome.parent for outcome in self._lineage.outcomes if type(outcome) is Forked and outcome.links)
        return hosts_named(sources_in(new)).union(*(parent.hosts for parent in parents))

    def _prompts_with_values(self) -> list[bytes]:
        prompts = (section for section in self._outline.sections if not section.speaker.is_message)
        return [section.place for section in prompts if (went := self._draft.sent(section.place)) and went.edits]

    def _new_secrets(self) -> list[Known]:
        record = self._draft.record
        values = (value for value in record.table.entries.values() if value.type == "SECRET")
        candidates = [*(Known(value.text, value.type) for value in values if value.form is Form.TEXT), *record.known]
        return [known for known in candidates if known.is_distinctive_secret]
