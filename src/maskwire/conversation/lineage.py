"""How a request relates to what went before: the conversation that it joins, and what became of its links."""

from collections.abc import Sequence
from dataclasses import dataclass

from maskwire.conversation.identity import FoundBy, Ids, found_by
from maskwire.conversation.outline import Link, LinkKind, Outline, Speaker
from maskwire.conversation.search import Relatives
from maskwire.conversation.state import Conversation


@dataclass(frozen=True)
class Continued:
    """It goes on in a conversation that exists."""


@dataclass(frozen=True)
class Forked:
    """It takes over from another conversation what it resends of it, and what its `links` carried there."""

    parent: Conversation
    links: Sequence[Link]


@dataclass(frozen=True)
class Replayed:
    """It holds signatures that we do not know. Its history is numbered again, in the hope that they still fit."""

    links: Sequence[Link]


@dataclass(frozen=True)
class Lost:
    """It holds links that we do not know and that hide text, so the provider may know any small number."""

    links: Sequence[Link]


Outcome = Continued | Forked | Replayed | Lost


@dataclass(frozen=True)
class Lineage:
    conversation: Conversation
    # In the order in which they take effect. A request that starts afresh has none.
    outcomes: Sequence[Outcome]

    @property
    def is_locked(self) -> bool:
        parents = [outcome.parent for outcome in self.outcomes if isinstance(outcome, Forked)]
        return any(conversation.is_locked for conversation in (self.conversation, *parents))


def trace_lineage(outline: Outline, relatives: Relatives, ids: Ids) -> Lineage:
    nearest = relatives.nearest
    if nearest and (outline.name or _continues(outline, nearest, relatives)):
        home = nearest
    else:
        home = Conversation(ids.new(FoundBy.LINK if _hides_text(outline.links) else FoundBy.HISTORY))
    parents: dict[Conversation, list[Link]] = {nearest: []} if nearest else {}
    unknown = []
    for link in outline.links:
        holder = relatives.linked.get(link)
        if holder and (holder is home or not holder.links.origins[link.key].is_lost):
            parents.setdefault(holder, []).append(link)
        else:
            unknown.append(link)
    outcomes: list[Outcome] = [Continued()] if home.records else []
    outcomes += [Forked(parent, links) for parent, links in parents.items() if parent is not home]
    if unknown:
        outcomes.append(Lost(unknown) if _hides_text(unknown) else Replayed(unknown))
    return Lineage(home, outcomes)


def _hides_text(links: Sequence[Link]) -> bool:
    return any(link.kind is not LinkKind.SIGNATURE for link in links)


def _continues(outline: Outline, nearest: Conversation, relatives: Relatives) -> bool:
    """Whether a request with no name is the next of this conversation. Otherwise it parts ways with it."""
    links = [link for link, holder in relatives.linked.items() if holder is nearest]
    if not outline.messages or any(link.kind is LinkKind.CONTAINER for link in links):
        return bool(links)
    if found_by(nearest.id) is FoundBy.NAME or nearest.end_user != outline.owner.end_user:
        return False
    tip = nearest.tip.history
    if any(tip and nearest.links.origins[link.key].history == tip for link in links):
        return True
    is_retry = tip == outline.history and not nearest.tip_is_answered and not outline.is_opening
    return (is_retry or tip in outline.histories[:-1]) and _keeps_prompts_values(outline, nearest)


def _keeps_prompts_values(outline: Outline, nearest: Conversation) -> bool:
    """Strangers with the same messages differ in their system prompts, where an app says who it is serving."""
    prompts = [section for section in outline.sections if section.speaker in (Speaker.TOOLS, Speaker.SYSTEM)]
    changed = set(nearest.tip.prompts) - {section.place for section in prompts}
    if not changed:
        return True
    text = "\n".join(passage.text for section in prompts for passage in section.passages)
    edits = (edit for place in changed for edits in nearest.sent[place].edits.values() for edit in edits)
    return all(nearest.table.entries[edit.placeholder].text in text for edit in edits if edit.placeholder)
