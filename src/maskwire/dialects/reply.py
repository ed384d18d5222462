"""Restoring a reply body, or one event of a stream."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from maskwire.conversation.replies import Written
from maskwire.dialects.codec import Json, objects, raw_number
from maskwire.dialects.dialect import NOTE
from maskwire.dialects.shapes import ARGUMENTS, REASONING, REMOTE, SIGNED_TEXT, TEXT, UNSURE, Role, Shape
from maskwire.dialects.walker import FoundLink, Site, Walk, write
from maskwire.errors import ProviderError
from maskwire.masking import placeholders as grammar
from maskwire.masking.calls import field_in_list, targets_among
from maskwire.masking.restoring import READER, Destination, Restorer

MAX_DEPTH = 400
_OFFSETS = ("start_index", "end_index", "index")
# With tool calls, these are what the provider wrote and a client may send back.
_PROVIDERS_WORDS = (TEXT, REASONING, REMOTE, SIGNED_TEXT)
_JSON_READER = Destination(in_json=True)


class RestoredBody(NamedTuple):
    body: Json
    is_changed: bool


class Reply:
    """What one reply needs for restoring, and what it leaves behind.

    `denied(tool)` gives the types that a tool must not receive.
    """

    def __init__(self, restorer: Restorer | None, wants_json: bool, denied: Callable[[str], Collection[str]]) -> None:
        self.restorer, self._wants_json, self._denied = restorer, wants_json, denied
        # The request's documents as the provider got them.
        self.documents: Callable[[], Sequence[str]] = tuple
        # Of the body or event that is being restored: its sites, and where each tool's calls go.
        self._sites: list[Site] = []
        self._targets: dict[str, tuple[str, ...]] = {}
        self.links: list[FoundLink] = []
        self.written: dict[Written, Role] = {}

    def destination(self, role: Role, tool: str, field: str = "") -> Destination | None:
        """None for text that is not restored."""
        if role.is_call:
            is_json = role is ARGUMENTS or (role is UNSURE and field == "arguments")
            return Destination(is_json, is_call=True, denied=self._denied(tool), tool=tool, field=field)
        if not role.restored:
            return None
        return _JSON_READER if self._wants_json and role is TEXT else READER

    def note_written(self, text: str, role: Role, tool: str, is_key: bool = False, field: str = "") -> None:
        if text and (role.is_call or role in _PROVIDERS_WORDS):
            written = Written(text, self.destination(role, tool, field), role is ARGUMENTS, role.numbers and not is_key)
            self.written[written] = REMOTE if is_key else role

    def restore(self, body: Json, shape: Shape, tool: str = "") -> RestoredBody:
        root, walk = [body], Walk(MAX_DEPTH)
        walk.visit(root, 0, body, shape, "", 0)
        self.links += walk.links
        changes: list[tuple[Site, Json]] = []
        self._sites, self._targets = walk.sites, {}
        # A list of records repeats its keys and many of its values.
        seen: dict[tuple[object, ...], Json] = {}
        for site in walk.sites:
            text, field = site.text, _field_of(site)
            if site.key == "instructions" and text.endswith(NOTE):  # echoed back to a client that never sent it
                text = text.removesuffix(NOTE).removesuffix("\n\n")
            if (alike := (site.text, site.role, site.tool, site.is_key, field, text)) not in seen:
                self.note_written(site.text, site.role, site.tool or tool, site.is_key, field)
                seen[alike] = self._restored(site, text, tool) if text or not site.text else None
            restored = seen[alike]
            if restored != site.text:
                changes.append((site, restored))
                if site.key in ("text", "content") and isinstance(site.holder, dict):
                    self.move_citations(site.holder.get("annotations"), text)
        moved = [
            self._move_into_document(site.holder) for site in walk.sites if site.key == "cited_text" and not site.is_key
        ]
        write(changes)
        return RestoredBody(root[0], bool(changes) or any(moved))

    def _move_into_document(self, citation: dict[str, Json]) -> bool:
        index, documents = citation.get("document_index"), self.documents()
        if not self.restorer or type(index) is not int or not 0 <= index < len(documents):
            return False
        keys = [key for key in ("start_char_index", "end_char_index") if type(citation.get(key)) is int]
        citation |= {key: self.restorer.shift(documents[index], citation[key]) for key in keys}
        return bool(keys)

    def _restored(self, site: Site, text: str, tool: str) -> Json:
        if not self.restorer or not grammar.may_hold_placeholder(text):
            return text
        destination = self.destination(site.role, site.tool or tool, _field_of(site))
        if not destination:
            return text
        if destination.is_call and destination.field:  # the call's other arguments are sites of their own
            others = (
                other
                for other in self._sites
                if other.tool == site.tool and other.role is site.role and not other.is_key
            )
            destination = replace(destination, targets=self._targets_of(destination.tool, others))
        number = self.restorer.number(text, destination) if site.role.numbers and not site.is_key else None
        return raw_number(number) if number else self.restorer.restore(text, destination)

    def _targets_of(self, tool: str, sites: Iterable[Site]) -> tuple[str, ...]:
        if tool not in self._targets:
            self._targets[tool] = targets_among(tool, ((_field_of(site), site.text) for site in sites))
        return self._targets[tool]

    def refuse_unread(self, data: bytes) -> None:
        """Stop a part of a reply that cannot be read, if the client would get a placeholder instead of its value."""
        if self.restorer and grammar.json_may_hold_placeholder(data):
            found = map(grammar.canonical, grammar.PLACEHOLDER.finditer(data.decode(errors="replace")))
            if any(map(self.restorer.rights.value_of, found)):
                raise ProviderError("the provider's reply holds a placeholder in a form that cannot be restored")

    def move_citations(self, annotations: Json, masked: str) -> bool:
        """Make the offsets of annotations point into the restored text."""
        moved = False
        for annotation in objects(annotations) if self.restorer else ():
            for holder in (annotation, *objects([annotation.get("url_citation")])):
                for key in _OFFSETS:
                    if type(holder.get(key)) is int and self.restorer:
                        holder[key], moved = self.restorer.shift(masked, holder[key]), True
        return moved

    def last_text(self) -> str:
        """What the model said, or else the calls that it made, as it wrote them."""
        spoken = [written.text for written, role in self.written.items() if role is TEXT]
        return "\n".join(spoken or [written.text for written, role in self.written.items() if role.is_call])


def _field_of(site: Site) -> str:
    if type(site.key) is int:
        return field_in_list(site.label, site.holder[max(site.key - 4, 0) : site.key])
    return site.label
