"""Keeping numbers apart when the provider holds placeholders that a conversation's own table did not give out."""

import secrets
from collections.abc import Mapping

from maskwire.masking.state import Change, Conversation
from maskwire.masking.table import values_of

# Numbers for a table whose predecessor is lost start at random in here, far from any that it gave out.
FAR_RANGE = range(1_000_000, 900_000_000)

# The digest of each id or sealed block that a request refers to, and its kind.
Links = Mapping[str, str]


def inherit(state: Conversation, parent: Conversation, links: Links, is_private: bool) -> Change:
    """What a fork takes over from the conversation that its links were made in.

    Unless that one `is_private`, strangers may share it, and only what the links carried is taken.
    """
    known_links = [link for link in links if link in parent.links]
    carried = parent.carried_by(known_links)
    entries = [(want, name) for name, want in list(parent.table.entries.items()) if name in carried]
    own = state.table.entries
    clashes = [name for want, name in entries if own.get(name, want) != want]
    return Change(
        adopted=entries,
        doubted=clashes,
        floor=secrets.choice(FAR_RANGE) if parent.table.starts_far or own else 0,
        known=list(parent.known.types.items()) if is_private else values_of(want for want, _ in entries),
        sent=dict(parent.sent),
        links=known_links,
        taught=not parent.taught_links.isdisjoint(known_links),
        forgetful=parent.forgetful or bool(own),
        locked=parent.locked,
    )


def guard(change: Change, state: Conversation, links: Links, lost: Conversation | None, is_new: bool) -> None:
    """Extend a request's change for links that are unknown, and for a log that the store has `lost`."""
    change.links = [link for link in links if link not in state.links]
    entries = state.table.entries
    # Signed history needs its old numbers, and replaying it gives them. Other state cannot be replayed.
    far = any(links[link] != "signature" for link in change.links)
    doubted = list(entries) if far and len(change.links) == len(links) else []
    if lost:
        missing = [name for name, want in lost.table.entries.items() if entries.get(name) != want]
        change.adopted = lost.table.numbers_of(change.wants)
        doubted += [name for name in missing if name in entries]
        far |= bool(missing) or (is_new and not change.links)
    change.doubted = [name for name in doubted if name not in state.doubted]
    change.forgetful = bool(change.links or far) and not state.forgetful
    if far and not state.table.starts_far:
        change.floor = secrets.choice(FAR_RANGE)
