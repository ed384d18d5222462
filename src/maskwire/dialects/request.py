"""A request body, laid out as passages in the order in which the model reads them."""

from collections.abc import Collection, Iterable, Sequence

from maskwire.dialects import attachments, schemas
from maskwire.dialects.codec import Json, dig
from maskwire.dialects.dialect import Dialect
from maskwire.dialects.shapes import MEDIA, PROMPT, REMOTE, SIGNED_TEXT, SPEAKER, SUMMARY, TEXT
from maskwire.dialects.walker import Site, Walk, write
from maskwire.errors import RefusedError

_SCOPES = {
    "system": {"system"},
    "tools": {"tools"},
    "user": {"messages"},
    "assistant": {"messages"},
    "tool": {"messages", "tools"},
}


class Request:
    """`outside` are sites beyond the body: the path, the query and the headers."""

    def __init__(
        self,
        body: Json,
        dialect: Dialect,
        outside: Sequence[Site],
        scope: Collection[str],
        pass_media: bool,
        max_depth: int,
    ) -> None:
        self._root, self.dialect = [body], dialect
        self._skipped = {speaker for speaker, scopes in _SCOPES.items() if scopes.isdisjoint(scope)}
        self._pass_media = pass_media
        self._walk = Walk(max_depth)
        self.links = self._walk.links
        self.sites: list[Site] = []
        self._unreadable: list[Site] = []
        self._question = ""
        # What tells this conversation from others when nothing names it: indexes of sites, and the person.
        self.opening = range(0)
        self.person = [str(dig(body, *path)) for path in dialect.person]
        self.sites_before_first_reply = 0
        self.declares_tools = False
        # The id of stored state that the path names.
        self.stored_at = ""
        self._resends = not any(dig(body, *path) for path in dialect.continues)
        if type(body) is dict:
            self._lay_out(body, outside)
        else:
            self._walk.visit(self._root, 0, body, dialect.request, "", 0)
            self._take("", outside)
        self.opening = self.opening or range(min(len(self.sites) - len(outside), 8))

    @property
    def body(self) -> Json:
        return self._root[0]

    def _lay_out(self, body: dict[str, Json], outside: Sequence[Site]) -> None:
        dialect, walk = self.dialect, self._walk
        for speaker, keys in (("tools", dialect.tools), ("system", dialect.system)):
            for key in keys:
                if body.get(key):
                    self.declares_tools |= speaker == "tools"
                    walk.field(body, key, dialect.request)
                    self._take(speaker)
        history = body.get(dialect.history)
        shape = dialect.request.fields.get(dialect.history, TEXT)
        holder, places = (
            (history, enumerate(history)) if type(history) is list else (body, [(dialect.history, history)])
        )
        replied = False
        for place, item in places:
            speaker = dialect.speaker(item)
            if speaker == "assistant" and not replied:
                replied = True
                self._lay_out_rest(body, outside)
            self.declares_tools |= speaker == "tools"
            walk.visit(holder, place, item, shape, "", 2)
            if walk.sites:
                self._take(speaker)
        if not replied:
            self._lay_out_rest(body, outside)

    def _lay_out_rest(self, body: dict[str, Json], outside: Sequence[Site]) -> None:
        # Numbered right after the opening, as on the first turn, so that a rebuilt table comes out the same.
        self.sites_before_first_reply = len(self.sites)
        dialect = self.dialect
        for key in body:
            if key != dialect.history and key not in dialect.tools and key not in dialect.system:
                self._walk.field(body, key, dialect.request)
        self._take("", outside)

    def _take(self, speaker: str, more: Sequence[Site] = ()) -> None:
        """Take over the sites that the walk has collected."""
        found, self._walk.sites = self._walk.sites, []
        era, signed = self._walk.signed_blocks, self._walk.before_signature
        if signed:
            self._walk.before_signature = 0
            for site in found[:signed]:
                site.under_signature = site.role is REMOTE and speaker not in self._skipped
        first = len(self.sites)
        for site in found:
            role = site.role
            if role is TEXT:
                if speaker == "user":
                    site.question = self._question
                elif speaker == "assistant":
                    self._question = site.text
            elif role is MEDIA or (
                role.is_field
                and site.text.startswith("data:")
                and not site.is_key
                and not role.is_call
                and attachments.DATA_URL.match(site.text)
                and role.restored
            ):
                if speaker in self._skipped or not (readable := self._attachment(site)):
                    continue
                site = readable
            elif role is PROMPT and site.is_number:
                raise RefusedError(
                    "token ids cannot be checked for private data: send text. "
                    "In LangChain, pass check_embedding_ctx_length=False"
                )
            elif not role.restored:
                site.unrestored, site.sealed = True, role in (SIGNED_TEXT, SUMMARY)
            if speaker:
                site.in_history = self._resends or speaker in ("tools", "system")
                if speaker == "tools" and site.label in ("required", "$ref"):  # these name keys
                    site.is_protocol = True
                if speaker in self._skipped:
                    site.sealed = True
            if era:
                site.era = era
            self.sites.append(site)
        if speaker == "user":
            self._question = ""
            self.opening = self.opening or range(first, len(self.sites))
        self.sites += more

    def _attachment(self, site: Site) -> Site | None:
        if attachments.is_remote(site):
            return None if self._pass_media else site
        if readable := attachments.decode(site):
            return readable
        if not self._pass_media:
            self._unreadable.append(site)
        return None

    def rewrite(self, masked: Iterable[tuple[int, str]], teach: bool) -> int:
        """Write the masked texts into the body. Returns how many attachments were withheld."""
        changes, withheld = [], list(self._unreadable)
        for index, text in masked:
            site = self.sites[index]
            if site.role is MEDIA:  # a URL that holds a finding could not be fetched once masked
                withheld.append(site)
            elif site.role is SPEAKER:
                changes.append((site, text.replace("<", "").replace(">", "")))
            else:
                changes.append((site, site.encode(text) if isinstance(site, attachments.Attachment) else text))
        write(changes)
        for site in withheld:
            attachments.withhold(site)
        if type(self.body) is dict:
            for schema in self.dialect.strict_schemas(self.body):
                schemas.widen(schema)
            if teach and self.dialect.teach:
                self.dialect.teach(self.body)
        return len(withheld)
