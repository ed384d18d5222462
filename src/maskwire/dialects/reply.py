"""Restoring a reply body, or one event of a stream."""

from collections.abc import Callable, Collection

from maskwire.dialects.codec import Json, objects, raw_number
from maskwire.dialects.dialect import NOTE
from maskwire.dialects.shapes import ARGUMENTS, TEXT, Role, Shape
from maskwire.dialects.walker import Site, Walk, write
from maskwire.masking.restoring import Restorer

MAX_DEPTH = 400
_OFFSETS = ("start_index", "end_index", "index")


class Reply:
    """What one reply needs for restoring, and what it leaves behind.

    `denied(tool)` gives the types that a tool must not receive.
    """

    def __init__(self, restorer: Restorer | None, wants_json: bool, denied: Callable[[str], Collection[str]]) -> None:
        self.restorer, self._wants_json, self._denied = restorer, wants_json, denied
        self.links: list[tuple[str, str]] = []
        # As the provider wrote them, for /mask/restore.
        self.texts: list[str] = []
        self.calls: list[str] = []
        self.streamed: list[tuple[Role, str]] = []

    def manner(self, role: Role, tool: str) -> tuple[bool, Collection[str] | None]:
        """Whether text in this role is JSON and, for a tool call, the types that it must not get."""
        if role.is_call:
            return role is ARGUMENTS, self._denied(tool)
        return self._wants_json and role is TEXT, None

    def restore(self, body: Json, shape: Shape, tool: str = "") -> tuple[Json, bool]:
        """The body restored, and whether that changed it."""
        root, walk = [body], Walk(MAX_DEPTH)
        walk.visit(root, 0, body, shape, "", 0)
        self.links += walk.links
        changes: list[tuple[Site, Json]] = []
        for site in walk.sites:
            role, text = site.role, site.text
            if role is TEXT:
                self.texts.append(text)
            elif role.is_call and not site.is_key:
                self.calls.append(text)
            if site.key == "instructions" and text.endswith(NOTE):  # echoed back to a client that never sent it
                text = text.removesuffix(NOTE).removesuffix("\n\n")
            restored: Json = text if text or not site.text else None
            if self.restorer and role.restored and "_" in text:
                in_json, call = self.manner(role, site.tool or tool)
                number = self.restorer.number(text, call) if role.numbers and not site.is_key else None
                restored = raw_number(number) if number else self.restorer.restore(text, in_json=in_json, call=call)
            if restored != site.text:
                changes.append((site, restored))
                if site.key in ("text", "content") and isinstance(site.holder, dict):
                    self.move_citations(site.holder.get("annotations"), text)
        write(changes)
        return root[0], bool(changes)

    def move_citations(self, annotations: Json, masked: str) -> bool:
        """Make the offsets of annotations point into the restored text."""
        moved = False
        for annotation in objects(annotations) if self.restorer else ():
            for holder in (annotation, *objects([annotation.get("url_citation")])):
                for key in _OFFSETS:
                    if type(holder.get(key)) is int and self.restorer:
                        holder[key], moved = self.restorer.shift(masked, holder[key]), True
        return moved

    def joined_words(self) -> list[tuple[str, str, int]]:
        if not self.restorer or not self.restorer.restored:
            return []
        written = [*self.texts, *self.calls, *(text for _, text in self.streamed)]
        return list(self.restorer.joined_words("\n".join(written)))

    def last_text(self) -> str:
        spoken = [text for role, text in self.streamed if role is TEXT]
        calls = [text for role, text in self.streamed if role.is_call]
        return "\n".join(spoken or calls or self.texts or self.calls)
