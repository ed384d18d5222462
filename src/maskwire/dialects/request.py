"""A request body, laid out as sections in the order in which the model reads them."""

import re
from collections.abc import Collection, Hashable, Sequence
from typing import cast

from maskwire.attachments.content import note_on
from maskwire.conversation.outline import Link, LinkKind, Outline, Owner, Section, Speaker
from maskwire.conversation.plan import Change
from maskwire.detect.files import BASE64_STARTS
from maskwire.dialects import schemas
from maskwire.dialects.attachments import Attachment, is_attachment, is_remote, withhold
from maskwire.dialects.codec import Json, dig, dumps
from maskwire.dialects.dialect import Dialect
from maskwire.dialects.resent import SHORTEST_BODY, Walked, copy_of
from maskwire.dialects.reuse import Place, Recalled, ReusedSections
from maskwire.dialects.seen_tools import Parsed
from maskwire.dialects.shapes import MEDIA, PROMPT, REMOTE, RESULT, SPEAKER, TEXT
from maskwire.dialects.walker import FoundLink, Site, Walk, write
from maskwire.errors import RefusedError
from maskwire.masking.edits import apply_edits
from maskwire.masking.passages import Content, Handling

_SCOPES = {
    Speaker.SYSTEM: {"system"},
    Speaker.TOOLS: {"tools"},
    Speaker.USER: {"messages"},
    Speaker.ASSISTANT: {"messages"},
    Speaker.TOOL: {"messages", "tools"},
}
_NUMBERS = (Content.NUMBER, Content.PROTOCOL_NUMBER)
_NAMES_AN_ID = re.compile(
    r"(?i)idempotency|affinity|workspace|cursor|page[_-]?token|(?:\A|[_-])(?:ids?|page|after|before|agent|session)\Z"
)
_FILE_STARTS = ("data:", *BASE64_STARTS)
_PRIVATE_ADDRESS = "its address holds a private value, and could not be fetched once masked"
_NAMES_OF_KEYS = ("required", "$ref")


def out_of_scope(scope: Collection[str]) -> tuple[Speaker, ...]:
    return tuple(speaker for speaker, scopes in _SCOPES.items() if scopes.isdisjoint(scope))


class Request:
    """`outside` are the sites beyond the body, the path first. `caller` is its owner but for the end user.

    With `recalled`, sections that were sent before are not walked again.
    """

    def __init__(
        self,
        parsed: Parsed,
        dialect: Dialect,
        outside: Sequence[Site],
        caller: Owner,
        skipped: Collection[Speaker],
        pass_media: bool,
        max_depth: int,
        recalled: Recalled | None = None,
    ) -> None:
        self._parsed, self._size, body = parsed, len(parsed.written), parsed.body
        self._recalled = recalled if self._size >= SHORTEST_BODY or parsed.tools else None
        self._reused = ReusedSections()
        self._root, self.dialect, self._caller = [body], dialect, caller
        self._outside, self._skipped, self._pass_media = outside, skipped, pass_media
        self._walk = Walk(max_depth)
        self._sections: list[Section] = []
        self.attachments: list[Attachment] = []
        self._last_turn: list[Site] = []  # the assistant's
        self._last_speaker = Speaker.NOBODY
        self._declares_tools = False
        if type(body) is dict:
            self._lay_out(body)
        else:
            self._walk.visit(self._root, 0, body, dialect.request, "", 0)
            self._end_rest()

    @property
    def body(self) -> Json:
        return self._root[0]

    @property
    def sections(self) -> Sequence[Section]:
        return self._sections

    @property
    def credentials(self) -> Sequence[Site]:
        """Those for MCP servers and the like, which the provider needs as they are."""
        return self._walk.credentials

    def outline(self, name: str, teach_model: bool) -> Outline:
        """To be asked for once the attachments have been read."""
        body, dialect, owner = self.body, self.dialect, self._caller
        if unread := {attachment for attachment in self.attachments if not attachment.document}:
            for section in self._sections:
                section.passages = [passage for passage in section.passages if passage not in unread]
            self._sections = [section for section in self._sections if section.passages or section.links]
        person = [dig(body, *path) for path in dialect.person]
        if named := [str(part) for part in person if part is not None and part != ""]:
            owner = Owner(owner.digests, owner.caller, owner.provider, owner.digests.of("end user", *named))
        continued = [found for path in dialect.continues if (found := dig(body, *path))]
        takes_note = teach_model and type(body) is dict and dialect.teach is not None
        return Outline(
            owner,
            self._sections,
            name,
            continues=dumps(continued).decode() if continued else "",
            takes_note=takes_note,
            needs_note=takes_note and bool(self._declares_tools or dialect.reasons(body)),
            may_be_continued=bool(dialect.continues),
            memory=dialect.memory,
            format1_person=[str(part) for part in person],
        )

    def _lay_out(self, body: dict[str, Json]) -> None:
        dialect, walk = self.dialect, self._walk
        for key in filter(body.get, dialect.tools):
            self._lay_out_tools(body, key)
        for key in filter(body.get, dialect.system):
            # Some clients change one block on every turn, which must not unsettle the others.
            blocks = body[key]
            for index in range(len(blocks)) if type(blocks) is list else ():
                walk.visit(blocks, index, blocks[index], dialect.request.fields[key], key, 2)
                self._end_section(Speaker.SYSTEM)
            if type(blocks) is not list:
                walk.field(body, key, dialect.request)
                self._end_section(Speaker.SYSTEM)
        self._lay_out_history(body)

    def _lay_out_tools(self, body: dict[str, Json], key: str) -> None:
        shape, client = self.dialect.request.fields.get(key), (self._caller.scope, self.dialect)
        if not self._recalled or not shape or type(body[key]) is not list:
            self._walk.field(body, key, self.dialect.request)
            self._end_section(Speaker.TOOLS)
            return
        seen = self._recalled.tools
        # Equal tools may be written in another way, so the bytes alone do not decide.
        sets = (*filter(None, [self._parsed.tools]), *seen.of(client))
        same = next((tools for tools in sets if tools.key == key and tools.node == body[key]), None)
        self._declares_tools = True
        earlier = Walked(same.node, same.section) if same else None
        walked = self._lay_out_node(Place(body, key, shape, key, 1), Speaker.TOOLS, earlier)
        if not same and walked.section:
            seen.remember(client, self._parsed, key, walked.section, self.dialect)

    def _lay_out_history(self, body: dict[str, Json]) -> None:
        dialect, history = self.dialect, body.get(self.dialect.history)
        shape = dialect.request.fields.get(dialect.history, TEXT)
        items = history if type(history) is list else [history]
        resent = self._recalled.messages if self._recalled and items is history else None
        speakers = list(map(dialect.speaker, items))
        name = self._name_of_history(items, speakers) if resent else None
        # What a message answers depends on those before it, so only an unchanged beginning is reused.
        earlier = iter(resent.recall(name) if resent else ())
        walked, assistant, replied = list[Walked](), Speaker.ASSISTANT, False
        for index, (item, speaker) in enumerate(zip(items, speakers, strict=True)):
            if speaker is assistant and not replied:
                replied = True
                self._lay_out_rest(body)
            if resent and speaker.is_message:
                if (same := next(earlier, None)) and same.node != item:
                    same, earlier = None, iter(())
                walked.append(self._lay_out_node(Place(items, index, shape, "", 2), speaker, same, len(items) - index))
            else:
                holder, key = (items, index) if items is history else (body, dialect.history)
                self._walk.visit(holder, key, item, shape, "", 2)
                self._end_section(speaker, from_end=len(items) - index)
        if not replied:
            self._lay_out_rest(body)
        if resent and replied:
            resent.remember(name, walked, self._size)

    def _name_of_history(self, items: list[Json], speakers: list[Speaker]) -> Hashable:
        """Conversations that share it only take each other's place."""
        first_reply = speakers.index(Speaker.ASSISTANT) if Speaker.ASSISTANT in speakers else 0
        return (
            self._caller.scope,
            self.dialect,
            hash(dumps(items[max(first_reply - 1, 0) : first_reply + 1], self._size)),
        )

    def _lay_out_node(self, place: Place, speaker: Speaker, same: Walked | None, from_end: int = 0) -> Walked:
        if same and (earlier := same.section):
            self._follows(cast(list[Site], earlier.passages), speaker)
            self._sections.append(
                section := Section(speaker, earlier.passages, earlier.links, from_end, earlier.hashes)
            )
            self._reused.add(section, place)
            return Walked(same.node, section)
        node, sections, files = place.holder[place.key], len(self._sections), len(self.attachments)
        self._walk.visit(place.holder, place.key, node, place.shape, place.label, place.depth)
        self._end_section(speaker, from_end=from_end)
        is_reusable = len(self._sections) > sections and len(self.attachments) == files
        try:
            return Walked(same.node if same else copy_of(node), self._sections[-1] if is_reusable else None)
        except RecursionError:  # in a field that is not walked, depth has no limit
            return Walked(None, None)

    def _lay_out_rest(self, body: dict[str, Json]) -> None:
        # Numbered right after the opening, as on the first turn, so that a rebuilt table comes out the same.
        dialect = self.dialect
        for key in body:
            if key != dialect.history and key not in dialect.tools and key not in dialect.system:
                self._walk.field(body, key, dialect.request)
        self._end_rest()

    def _end_rest(self) -> None:
        pattern = self.dialect.path_link
        if self._outside and pattern and (named := pattern.search(self._outside[0].text)):
            kind = LinkKind.CONTAINER if named["container"] else LinkKind.STORED
            self._walk.links.append(FoundLink(kind, named["container"] or named["stored"]))
        for site in (*self._outside, *self._walk.sites):
            if _NAMES_AN_ID.search(site.label):
                site.is_id = True
        self._end_section(Speaker.NOBODY, self._outside)

    def _end_section(self, speaker: Speaker, more: Sequence[Site] = (), from_end: int = 0) -> None:
        """Take over the sites and the links that the walk has collected."""
        walk = self._walk
        sites, walk.sites = walk.sites, []
        links = self._take_links(sites) if walk.links else ()
        if speaker in self._skipped:
            sites = [site for site in sites if not is_attachment(site)]
            for site in sites:
                site.handling = Handling.OUT_OF_SCOPE
            self._follows(sites, speaker)  # a result in scope still answers a call that is not
        else:
            sites = self._checked(sites, speaker)
        if speaker is Speaker.TOOLS:
            self._declares_tools = True
            for site in sites:
                if site.label in _NAMES_OF_KEYS:
                    site.content = Content.PROTOCOL
        sites += more
        if sites or links:
            self._sections.append(Section(speaker, sites, links, from_end))

    def _take_links(self, sites: list[Site]) -> list[Link]:
        walk = self._walk
        for site in sites[: walk.before_signature]:
            if site.role is REMOTE:
                site.handling = Handling.BEFORE_SIGNATURE
        found, walk.links, walk.before_signature = walk.links, [], 0
        return [Link(kind, self._caller.link_key(text)) for kind, text in found if kind is not LinkKind.ITEM]

    def _checked(self, sites: list[Site], speaker: Speaker) -> list[Site]:
        """The sites with what they answer set, and with an attachment for each file."""
        kept: list[Site] = []
        follows = self._follows(sites, speaker)
        for site in sites:
            role = site.role
            if role is TEXT or role is RESULT:
                site.follows = follows
            elif (role is MEDIA or site.text.startswith(_FILE_STARTS)) and is_attachment(site):
                kept += filter(None, [self._attachment(site)])
                continue
            elif role is PROMPT and site.content in _NUMBERS:
                raise RefusedError(
                    "token ids cannot be checked for private data: send text. "
                    "In LangChain, pass check_embedding_ctx_length=False"
                )
            kept.append(site)
        return kept

    def _follows(self, sites: list[Site], speaker: Speaker) -> Sequence[Site]:
        """What a section answers. The user's next message answers it too, but not the one after that."""
        previous, self._last_speaker = self._last_speaker, speaker if speaker.is_message else self._last_speaker
        if speaker is Speaker.ASSISTANT:
            self._last_turn = self._last_turn + sites if previous is speaker else sites
            return ()
        return self._last_turn if speaker.is_message and previous is not Speaker.USER else ()

    def _attachment(self, site: Site) -> Site | None:
        if is_remote(site):
            return None if self._pass_media else site
        self.attachments.append(Attachment(site))
        return self.attachments[-1]

    def rewrite(self, masked: Sequence[Change], add_note: bool) -> list[str]:
        """Write the masked texts and files into the body. Returns a note for each file or part that was withheld."""
        changes, links = [], []
        if tools := self._parsed.tools:
            is_masked = not {change.passage for change in masked}.isdisjoint(tools.section.passages)
            self.body[tools.key] = copy_of(tools.node) if is_masked else tools.unmasked
        for passage, edits in self._reused.in_this_body(masked, self._walk):
            site = cast(Site, passage)
            if site.role is MEDIA:
                links.append(site)
            elif type(site) is not Attachment:
                text = apply_edits(site.text, edits)
                changes.append((site, text.replace("<", "").replace(">", "") if site.role is SPEAKER else text))
        write([change for change in changes if not change[0].is_key])
        for site in links:
            withhold(site, _PRIVATE_ADDRESS)
        withheld = [note_on(_PRIVATE_ADDRESS)] * len(links)
        withheld += [note for attachment in self.attachments for note in self._put_back(attachment)]
        write([change for change in changes if change[0].is_key])  # last, since a file is put back under its old key
        if type(self.body) is dict:
            for schema in self.dialect.strict_schemas(self.body):
                schemas.widen(schema)
            if add_note and self.dialect.teach:
                self.dialect.teach(self.body)
        return withheld

    def _put_back(self, attachment: Attachment) -> list[str]:
        """Returns the notes on what was withheld of it."""
        if attachment.document and attachment.copy:
            attachment.put_copy()
            return [part.text for part in attachment.document.parts if part.is_withheld]
        if self._pass_media:
            return []
        withhold(attachment.site, attachment.failure)
        return [note_on(attachment.failure)]
