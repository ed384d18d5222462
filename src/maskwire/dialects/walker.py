"""The one walk over a body, for requests and replies alike."""

from typing import Any, NamedTuple

from maskwire.conversation.outline import LinkKind
from maskwire.dialects.codec import Json, whole_number
from maskwire.dialects.parts import Part, PartSpelling
from maskwire.dialects.shapes import (
    CREDENTIAL,
    ID,
    MEDIA,
    PROTOCOL_WORDS,
    THOUGHT_SIGNATURE,
    UNKNOWN,
    UNTOUCHED,
    Choice,
    Fields,
    Role,
    Shape,
)
from maskwire.errors import RefusedError
from maskwire.masking.passages import Content, Passage

SHORTEST_PRIVATE_NUMBER = 4
_MCP_TYPES, _MCP_CREDENTIALS = ("mcp", "mcp_server", "url"), ("authorization", "authorization_token", "headers")
_STANDARD_BASE64 = str.maketrans("-_", "+/")
# What clients put where they have no signature, as text or in base64.
_NO_SIGNATURE = ("skip/thought/signature", "context/engineering/is", "c2tpcF90aG91Z2h0", "Y29udGV4dF9lbmdpbmVlcmluZ1")


class MediaPart(NamedTuple):
    """The part of a message that holds a file, and the list in which it stands, if any."""

    part: Part
    spelling: PartSpelling
    neighbours: list[Json]


class Site(Passage):
    """A string in a body, and the way to change it."""

    is_key = False
    tool = ""
    part: MediaPart | None = None

    def __init__(self, holder: Any, key: str | int, text: str, role: Role) -> None:
        self.holder, self.key, self.text, self.role = holder, key, text, role
        self.content, self.handling = role.content, role.handling


class FoundLink(NamedTuple):
    kind: LinkKind
    text: str


def write(changes: list[tuple[Site, Json]]) -> None:
    renamed: dict[int, tuple[dict[str, Json], dict[str, str]]] = {}
    for site, value in changes:
        if site.is_key:
            renamed.setdefault(id(site.holder), (site.holder, {}))[1][site.text] = value
        else:
            site.holder[site.key] = value
    for holder, names in renamed.values():
        entries = [(names.get(key, key), value) for key, value in holder.items()]
        holder.clear()
        holder.update(entries)


class Walk:
    """Collects the sites and the links under the nodes that it is shown."""

    def __init__(self, max_depth: int) -> None:
        self.sites: list[Site] = []
        self.links: list[FoundLink] = []
        self.credentials: list[Site] = []
        self.before_signature = 0  # how many of the sites precede a signed block
        self._max_depth = max_depth
        self._part: MediaPart | None = None
        self._tool = ""

    def field(self, holder: dict[str, Json], key: str, shape: Fields, depth: int = 1) -> None:
        child = shape.fields.get(key)
        if child is None:
            child = self._unlisted(holder, key, shape.rest)
        self.visit(holder, key, holder[key], child, key, depth)

    def visit(self, holder: Any, key: str | int, node: Json, shape: Shape, label: str, depth: int) -> None:
        kind = type(node)
        if shape is CREDENTIAL:
            self.credentials.append(Site(holder, key, "", CREDENTIAL))
        elif kind is str:
            self._string(holder, key, node, shape if isinstance(shape, Role) else shape.text, label)
        elif shape is UNTOUCHED:
            return
        elif kind is not dict and kind is not list:
            role = shape if isinstance(shape, Role) else shape.text
            if role.numbers:
                self._number(holder, key, whole_number(node), role, label, depth)
        elif depth >= self._max_depth:
            raise RefusedError(f"the body is nested more than {self._max_depth} levels deep (MASKWIRE_MAX_DEPTH)")
        elif kind is list:
            for index, child in enumerate(node):
                self.visit(node, index, child, shape, label, depth + 1)
        elif type(shape) is Role:
            role = shape.within or shape
            is_mcp_server = role.may_define_tools and ("server_label" in node or node.get("type") in _MCP_TYPES)
            for name, child in node.items():
                is_credential = is_mcp_server and name in _MCP_CREDENTIALS
                inner = CREDENTIAL if is_credential else self._unlisted(node, name, role)
                self.visit(node, name, child, inner, name, depth + 1)
        else:
            self._object(holder, node, shape.pick(node) if type(shape) is Choice else shape, depth + 1)  # type: ignore[arg-type]

    def _number(self, holder: Any, key: str | int, spelling: str, role: Role, label: str, depth: int) -> None:
        if not spelling or (role.is_field and (len(spelling) < SHORTEST_PRIVATE_NUMBER or label == "seed")):
            return
        site = Site(holder, key, spelling, role)
        site.label, site.content = label, Content.PROTOCOL_NUMBER if depth <= 1 else Content.NUMBER
        self.sites.append(site)

    def _object(self, holder: Any, node: dict[str, Json], shape: Fields, depth: int) -> None:
        if shape.stand_in:
            self._part = MediaPart(node, shape.stand_in, holder if type(holder) is list else [])
        elif shape.tool:
            self._tool = str(node.get(shape.tool))
        fields = shape.fields
        for name, child in node.items():
            inner = fields.get(name) or self._unlisted(node, name, shape.rest)
            if type(child) is str and inner is not CREDENTIAL:
                if inner is not ID:
                    self._string(node, name, child, inner if type(inner) is Role else inner.text, name)  # type: ignore[union-attr]
            elif child is not None:
                self.visit(node, name, child, inner, name, depth)
        if shape.stand_in:
            self._part = None

    def _unlisted(self, holder: dict[str, Json], key: str, role: Role) -> Role:
        """A key that no dialect lists may itself be a value."""
        if key not in PROTOCOL_WORDS and role.scanned:
            site = Site(holder, key, key, role)
            site.is_key, site.content = True, Content.PROTOCOL if role is UNKNOWN else Content.DATA
            if role.is_call:
                site.tool = self._tool
            self.sites.append(site)
        return role

    def _string(self, holder: Any, key: str | int, text: str, role: Role, label: str) -> None:
        if not text:
            return
        if role is THOUGHT_SIGNATURE:
            text = text.translate(_STANDARD_BASE64).rstrip("=")
            if text.startswith(_NO_SIGNATURE):
                return
        if role.link:
            self.links.append(FoundLink(role.link, text))
            if role.link is LinkKind.SIGNATURE:
                self.before_signature = len(self.sites)
        if not role.scanned or (role.is_field and text in PROTOCOL_WORDS):
            return
        site = Site(holder, key, text, role)
        if role.is_field:
            site.label = label
        if role.is_stable:
            site.is_stable = True
        if role.is_call:
            site.tool = self._tool
        elif role is MEDIA:
            site.part = self._part
        self.sites.append(site)
