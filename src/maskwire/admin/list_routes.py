"""The endpoints that allow and hide things while the proxy runs. No reply holds what was allowed or hidden."""

import msgspec

from maskwire.admin.activity import Action, Activity
from maskwire.admin.bodies import Body, Reply, Text
from maskwire.conversation.state import Conversation
from maskwire.detect.allowed import WILDCARD
from maskwire.detect.automata import SURROGATE
from maskwire.errors import RefusedError
from maskwire.masking.placeholders import PLACEHOLDER, canonical_spelling
from maskwire.masking.values import Form
from maskwire.setting_types import checked_allowance
from maskwire.stores.lists import ListEntry
from maskwire.stores.store import Store

MOST_ENTRIES = 10_000
LONGEST_TEXT = 1000


class Allow(Body):
    text: str | None = None
    conversation: str | None = None
    placeholder: str | None = None


def _checked(text: str) -> str:
    text = text.strip()
    if not text or len(text) > LONGEST_TEXT or SURROGATE.search(text):
        raise RefusedError(f"text: expected 1 to {LONGEST_TEXT} characters of valid Unicode")
    if len(text.splitlines()) > 1:
        raise RefusedError("text: it has several lines. Give each on its own")
    if PLACEHOLDER.search(text):
        raise RefusedError("text: it holds a placeholder, which no client's message does. Give the words beside it")
    return text


def _described(entry: ListEntry) -> Reply:
    return {"id": entry.id, "kind": entry.kind, "type": entry.type, "time": entry.time}


class ListRoutes:
    def __init__(self, store: Store, activity: Activity) -> None:
        self._store, self._activity = store, activity

    async def allow(self, body: Allow) -> Reply:
        """Never mask a `text`, in which `*` stands for anything, or the value behind a `placeholder`."""
        if body.placeholder is not None and body.text is None:
            return await self._allow_placeholder(body.placeholder.strip(), body.conversation)
        if body.text is None or body.placeholder is not None or body.conversation is not None:
            raise RefusedError("give either a text, or a placeholder and its conversation")
        try:
            text = checked_allowance(_checked(body.text))
        except ValueError as error:
            raise RefusedError(f"text: {error}") from None
        return await self._add(ListEntry("allow", "PATTERN" if WILDCARD in text else "TEXT", text))

    async def hide(self, body: Text) -> Reply:
        """Mask a text from now on, as a keyword."""
        note = {"note": "Here `*` stands only for itself: patterns work in `allow`."} if WILDCARD in body.text else {}
        return await self._add(ListEntry("hide", "KEYWORD", _checked(body.text))) | note

    async def lists(self) -> Reply:
        """What was allowed or hidden this way, the latest first."""
        await self._store.check()
        return {"entries": [_described(entry) for entry in reversed(self._store.lists)]}

    async def undo(self, entry: str) -> Reply:
        """Remove an entry."""
        await self._store.check()
        if all(other.id != entry for other in self._store.lists):
            raise RefusedError("no such entry", 404)
        await self._store.change_lists(lambda entries: [other for other in entries if other.id != entry])
        self._activity.report(Action("undo", entry=entry))
        return {"undone": entry}

    async def _allow_placeholder(self, spelling: str, conversation: str | None) -> Reply:
        spelling = spelling if spelling.startswith("<") else f"<{spelling}>"
        if not PLACEHOLDER.fullmatch(spelling):
            raise RefusedError("placeholder: expected one such as <EMAIL_1>")
        placeholder = canonical_spelling(spelling)
        state = await self._holder_of(placeholder, conversation)
        value, digests = state.table.entries[placeholder], self._store.digests
        # The parts of a name, and other spellings of the value, are watched for too.
        others = [known for known in state.known if known.source == placeholder]
        hashes = [
            value.text if value.form is Form.DIGEST else digests.of_value(value.text),
            *(known.text if known.contour else digests.of_value(known.text) for known in others),
        ]
        entry = ListEntry("allow", value.type, digests=tuple(dict.fromkeys(hashes)))
        return await self._add(entry, state.id, value.text) | {"conversation": state.id, "placeholder": placeholder}

    async def _holder_of(self, placeholder: str, conversation: str | None) -> Conversation:
        """With no conversation named, the recent ones must agree on the value: a guess could release another."""
        recent = dict.fromkeys(receipt.conversation for receipt in self._activity.receipts())
        holders = []
        for name in recent if conversation is None else [conversation]:
            state = await self._store.find(name)
            if state and (value := state.table.entries.get(placeholder)) and value.form is not Form.LITERAL:
                holders.append(state)
        if not holders:
            where = "no recent conversation has" if conversation is None else "that conversation does not have"
            raise RefusedError(f"{where} a value for {placeholder}. You can allow the text itself instead", 404)
        if len({state.table.entries[placeholder] for state in holders}) > 1:
            raise RefusedError(
                f"{placeholder} means different values in different conversations, so name one. "
                f"The latest is {holders[0].id}",
                409,
            )
        return holders[0]

    async def _add(self, entry: ListEntry, conversation: str = "", value: str = "") -> Reply:
        text = entry.text or value
        about = {
            *entry.digests[:1],
            *(self._store.digests.of_value(spelling) for spelling in (text, text.lower())),
        }
        entry = msgspec.structs.replace(entry, about=frozenset(about))

        def with_entry(entries: tuple[ListEntry, ...]) -> list[ListEntry]:
            kept = [other for other in entries if other.kind != entry.kind or other.about != entry.about]
            if len(kept) >= MOST_ENTRIES:
                raise RefusedError(f"the lists are full ({MOST_ENTRIES} entries): move some to the config file")
            return [*kept, entry]

        await self._store.change_lists(with_entry)
        self._activity.report(Action(entry.kind, conversation, entry=entry.id))
        return _described(entry)
