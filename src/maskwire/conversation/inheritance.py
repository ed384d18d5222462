"""What a fork takes over from its parent."""

from collections.abc import Iterable
from functools import reduce
from itertools import groupby, takewhile
from operator import or_

from maskwire.conversation.draft import Draft
from maskwire.conversation.identity import FoundBy, found_by
from maskwire.conversation.lineage import Forked
from maskwire.conversation.links import positions_in
from maskwire.conversation.outline import LinkKind, Section
from maskwire.conversation.records import Sent, Wording
from maskwire.conversation.wordings import Piece, pieces_of
from maskwire.masking.numbering import is_far
from maskwire.masking.passages import Content
from maskwire.masking.values import Form
from maskwire.masking.watchlist import Known


def placeholders_of(sent: Sent | Wording) -> list[str]:
    groups = sent.edits.values() if isinstance(sent, Sent) else [sent.edits]
    return [edit.placeholder for edits in groups for edit in edits if edit.placeholder]


class Inheritance:
    """Strangers may fork from one parent, so a fork gets only what its own request holds or links to."""

    def __init__(self, draft: Draft, fork: Forked) -> None:
        self._draft, self._numbering = draft, draft.numbering
        self._parent, self._links = fork.parent, fork.links
        self._taken: set[str] = set()

    def take(self) -> None:
        draft, parent = self._draft, self._parent
        if self._links:
            self._take_links()
        for section in draft.outline.sections:
            sent = parent.sent.get(section.place)
            if sent and not draft.sent(section.place) and self.adopt(placeholders_of(sent)):
                self._take_section(section, sent)
        self._take_known_values()
        draft.record.is_locked |= parent.is_locked

    def adopt(self, placeholders: Iterable[str]) -> bool:
        """Take over all of these entries, or none if one of them would mean something else here."""
        wanted, table = dict.fromkeys(placeholders), self._parent.table
        if not all(map(self._fits, wanted)):
            return False
        for placeholder in wanted:
            is_unsafe = self._numbering.numbers_far and not is_far(placeholder)
            if placeholder in table.doubtful or (is_unsafe and not self._numbering.meaning(placeholder)):
                self._numbering.doubt([placeholder])
            self._numbering.adopt(placeholder, table.entries[placeholder], table.rules.get(placeholder, ""))
        self._taken.update(wanted)
        return True

    def _fits(self, placeholder: str) -> bool:
        return self._numbering.meaning(placeholder) in (None, self._parent.table.entries[placeholder])

    def _take_links(self) -> None:
        draft, table = self._draft, self._parent.table
        in_order = list(table.entries)
        # Each link carries nearly what the one before it did, so only the differences are translated.
        theirs = ours = 0
        own = [link.key for link in self._links]
        for origin, group in groupby([*self._earlier_responses(), *own], self._parent.links.origins.__getitem__):
            switched = [in_order[position] for position in positions_in(theirs ^ origin.carried)]
            clashing = {placeholder for placeholder in switched if not self.adopt([placeholder])}
            self._numbering.doubt(sorted(clashing))
            theirs, ours = origin.carried, ours ^ draft.entry_set(set(switched) - clashing)
            draft.add_link(keys := list(group), origin._replace(carried=ours))
            draft.keys.spare += keys
        # The links may hide whatever the provider has seen in the parent.
        for placeholder in list(table.reserved):
            self._numbering.reserve(placeholder)
        self._numbering.doubt(list(table.doubtful))
        if table.has_lost_values:
            self._numbering.note_lost_values(table.numbers_far)
        if table.numbers_far and not draft.conversation.table.numbers_far:
            self._numbering.doubt([name for name in list(draft.conversation.table.entries) if not is_far(name)])

    def _earlier_responses(self) -> list[str]:
        """A stored response stands for a chain of them, and the client may go back to any after the parent is gone.

        The chain is not recorded. Any earlier link of the parent that carries no further value is safe to take.
        """
        origins = self._parent.links.origins
        stored = {link.key for link in self._links if link.kind is LinkKind.STORED}
        carried = reduce(or_, (origins[key].carried for key in stored), 0)
        earlier = takewhile(lambda key: key not in stored, list(origins)) if stored else ()
        known = {*self._draft.conversation.links.origins, *(link.key for link in self._links)}
        # Containers and lost links have no history.
        return [
            key for key in earlier if key not in known and origins[key].history and not origins[key].carried & ~carried
        ]

    def _take_section(self, section: Section, sent: Sent) -> None:
        draft = self._draft
        draft.record.sent[section.place] = sent
        draft.inherited_places.add(section.place)
        for placeholder in sent.mentions:
            meaning = self._numbering.meaning(placeholder)
            if meaning and meaning != self._parent.table.entries.get(placeholder):
                self._numbering.doubt([placeholder])
            self._numbering.reserve(placeholder)
        # With these the fork can be trimmed, and leak nothing, after its parent is gone.
        for index in sent.edits:
            passage = section.passages[index]
            for piece in {Piece(passage.text), *pieces_of(passage.text, passage.content is Content.ARGUMENTS)}:
                wording = self._parent.wordings.get(digest := piece.digest)
                if wording and wording.edits:
                    draft.add_wording(digest, wording, draft.keys.spare)

    def _take_known_values(self) -> None:
        """Of a named parent that the request links to, which no stranger shares, every value stays masked."""
        parent, owner = self._parent, self._draft.outline.owner
        is_own = found_by(parent.id) is FoundBy.NAME and owner.may_use_what_belongs_to(parent.end_user or "")
        is_own &= bool(self._links)
        known = [spelling for spelling in list(parent.known) if is_own or spelling.source in self._taken]
        if is_own:
            known += [
                Known(value.text, value.type, placeholder)
                for placeholder, value in list(parent.table.entries.items())
                if placeholder not in self._taken and value.form in (Form.TEXT, Form.NUMBER)
            ]
        held = set(self._draft.conversation.known)
        self._draft.record.known += [spelling for spelling in known if spelling not in held]
