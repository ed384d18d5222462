"""Sections that were sent before and are not walked again. Their sites point into the earlier body."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, cast

from maskwire.conversation.outline import Section
from maskwire.conversation.plan import Change
from maskwire.dialects.codec import Json
from maskwire.dialects.resent import Resent
from maskwire.dialects.seen_tools import SeenTools
from maskwire.dialects.shapes import Shape
from maskwire.dialects.walker import Site, Walk
from maskwire.masking.passages import Passage


class Recalled(NamedTuple):
    """What clients sent last time."""

    tools: SeenTools
    messages: Resent


class Place(NamedTuple):
    """Where a section's node stands in the body."""

    holder: Json
    key: str | int
    shape: Shape
    label: str
    depth: int


class _Reused(NamedTuple):
    section: Section
    place: Place


def _identities(sites: Iterable[Passage]) -> Iterator[Hashable]:
    """Equal objects may differ in the order of their keys, so their sites are matched by these and not by position."""
    seen: dict[Hashable, int] = {}
    for site in cast(Iterable[Site], sites):
        likeness = (site.text, site.label, site.is_key, site.role)
        seen[likeness] = seen.get(likeness, 0) + 1
        yield likeness, seen[likeness]


class ReusedSections:
    def __init__(self) -> None:
        self._reused: list[_Reused] = []

    def add(self, section: Section, place: Place) -> None:
        self._reused.append(_Reused(section, place))

    def in_this_body(self, masked: Sequence[Change], walk: Walk) -> Iterable[Change]:
        """A section that was not walked is walked now, if there is something to write into it."""
        if not self._reused:
            return masked
        edits, own = dict(masked), list[Change]()
        changed = set(edits)
        for section, (holder, key, shape, label, depth) in self._reused:
            if not changed.isdisjoint(section.passages):
                walk.visit(holder, key, holder[key], shape, label, depth)
                sites, walk.sites = walk.sites, []
                fresh = dict(zip(_identities(sites), sites, strict=True))
                earlier = zip(_identities(section.passages), section.passages, strict=True)
                own += (Change(fresh[identity], edits.pop(site)) for identity, site in earlier if site in changed)
        return [*own, *map(Change._make, edits.items())]
