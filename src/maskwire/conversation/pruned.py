"""Keeping values masked after a client has pruned the message whose label gave them away.

A history that was pruned or trimmed starts a new table, which takes only what the request still holds. If the request
also resends a reply that nobody else can have had, its sender took part in that reply's conversation. The values found
there are then watched for here too. They are not taken into the table, so no reply can restore them.
"""

from collections.abc import Iterator
from itertools import islice

from maskwire.conversation.draft import Draft
from maskwire.conversation.search import Relatives
from maskwire.conversation.state import Conversation
from maskwire.masking.values import Form
from maskwire.masking.watchlist import Known

# A shorter text may be what a model says to everyone.
SHORTEST_OWN_REPLY = 24
# Every turn of a sliding window copies them, so only the latest are taken.
MOST_TAKEN = 2000
# The rules that find a value wherever it stands.
_NEED_NO_LABEL = ("email", "phone-international", "bank-card", "iban", "ipv4", "ipv6", "keywords")


def _took_part_in(kin: Conversation, relatives: Relatives) -> bool:
    for recognisable in relatives.recognisable.values():
        for piece, digest in recognisable.pieces.items():
            wording = kin.wordings.get(digest)
            if wording and wording.by_model and len(piece.text) >= SHORTEST_OWN_REPLY:
                return True
    return False


def _needing_a_label(kin: Conversation) -> Iterator[Known]:
    """The latest first."""
    for placeholder, value in reversed(list(kin.table.entries.items())):
        if value.form in (Form.TEXT, Form.NUMBER) and kin.table.rules.get(placeholder) not in _NEED_NO_LABEL:
            yield Known(value.text, value.type)
    yield from (Known(known.text, known.type, contour=known.contour) for known in reversed(kin.known))


def watch_pruned_values(draft: Draft, relatives: Relatives) -> None:
    if draft.outline.name or draft.outline.is_opening or draft.conversation.records:
        return
    held = {known.text for known in draft.record.known} | {value.text for value in draft.record.table.entries.values()}
    for kin in relatives.all:
        if kin.end_user == draft.outline.owner.end_user and _took_part_in(kin, relatives):
            for known in islice(_needing_a_label(kin), MOST_TAKEN):
                if known.text not in held:
                    held.add(known.text)
                    draft.record.known.append(known)
