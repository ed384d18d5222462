"""What surrounds a body: the path, the query and the headers."""

import re
from functools import lru_cache
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from maskwire.dialects.shapes import UNKNOWN
from maskwire.dialects.walker import Site
from maskwire.errors import RefusedError
from maskwire.masking.passages import Content
from maskwire.proxy.asgi import Headers

# Stands for `%2F` in a decoded path, where a slash would divide a segment.
ENCODED_SLASH = "\uf02f"
HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer transfer-encoding "
    b"upgrade"
    b" content-length content-encoding".split()
)
_NOT_FORWARDED = HOP_BY_HOP | {
    b"host",
    b"expect",
    b"accept-encoding",
    b"x-mask-conversation",
    b"content-md5",
    b"http2-settings",
}
# These say who the caller is. Tokens and cookies rotate, so they count only where no key does.
_KEY = re.compile(
    rb"(?:cf-aig-)?authorization|.*(?:api-?key|(?:virtual|subscription|access|functions|secret|litellm)-key)"
)
_TOKEN = re.compile(rb"cookie|.*(?:authorization|auth|-token|-secret)")
_KEY_PARAMETERS = ("key", "api-key", "api_key", "apikey", "subscription-key", "access_token")
_NAMES = (
    b"x-mask-conversation", b"x-claude-code-session-id", b"session-id", b"session_id", b"thread-id", b"x-session-id",
    b"x-opencode-session-id", b"x-session-affinity", b"x-deepseek-harness-session-id",
)  # fmt: skip
# Lists of feature names and media types, which a keyword such as `claude` must not break.
_NEGOTIATION = frozenset({b"accept", b"content-type", b"anthropic-beta", b"anthropic-version", b"openai-beta"})
_PLAIN_TOKENS = re.compile(rb"(?:[a-zA-Z*/,;=_ -]|[.+]?\d{1,8}(?!\d)|[.+](?=[a-z]))*")
_LONG_NUMBER = re.compile(rb"(?:\d\W?){9}")


@lru_cache(maxsize=1024)
def _credential(name: bytes) -> str:
    """The kind of credential that a header holds, if any."""
    if name.endswith(b"turn-state"):
        return "state"
    return "key" if _KEY.fullmatch(name) else "token" if _TOKEN.fullmatch(name) else ""


@lru_cache(maxsize=256)
def _is_plain(value: bytes) -> bool:
    return len(value) < 2048 and bool(_PLAIN_TOKENS.fullmatch(value)) and not _LONG_NUMBER.search(value)


def decoded_path(raw: bytes) -> str:
    return unquote(re.sub("%2[fF]", ENCODED_SLASH, raw.decode(errors="replace")))


class Envelope:
    """Its `sites` point into it, so writing masked text through them changes what is forwarded."""

    def __init__(self, path: str, query: bytes, headers: Headers, by_name: dict[bytes, bytes], is_json: bool) -> None:
        if "." in path and {".", ".."} & set(path.replace(ENCODED_SLASH, "/").split("/")):
            raise RefusedError("the path holds a dot segment")
        self.sites: list[Site] = []
        self.name = next((by_name[name] for name in _NAMES if by_name.get(name)), b"").decode("latin-1")
        credentials: dict[str, list[str]] = {"key": [], "token": [], "state": []}
        self._path = [path]
        self._scan(self._path, 0, "")
        for site in self.sites:
            site.is_id = True
        self._headers = [["accept-encoding", "identity"], *[["content-type", "application/json"]] * is_json]
        for name, value in headers:
            if name not in _NOT_FORWARDED and not (is_json and name == b"content-type"):
                self._headers.append(header := [name.decode("latin-1"), value.decode(errors="replace")])
                if kind := _credential(name):
                    credentials[kind].append(header[1])
                elif not (name in _NEGOTIATION and _is_plain(value)):
                    self._scan(header, 1, header[0])
        self._query: list[tuple[str, list[str], list[str]]] = []
        for raw in query.decode(errors="replace").split("&") if query else ():
            pair = [unquote_plus(part) for part in raw.partition("=")[::2]]
            self._query.append((raw, pair[:], pair))
            if pair[0] in _KEY_PARAMETERS:
                credentials["key"].append(pair[1])
            else:
                self._scan(pair, 0, "")
                self._scan(pair, 1, pair[0])
        self.credentials = sorted(credentials["key"] or credentials["token"])

    def _scan(self, holder: list[str], index: int, label: str) -> None:
        if holder[index]:
            site = Site(holder, index, holder[index], UNKNOWN)
            site.label, site.content = label, Content.PROTOCOL
            self.sites.append(site)

    def take_count(self, name: str) -> int | None:
        """Remove a whole number from the query, and return it."""
        for entry in self._query:
            if entry[1][0] == name and re.fullmatch(r"[0-9]{1,9}", entry[1][1]):
                self._query.remove(entry)
                return int(entry[1][1])
        return None

    def target(self) -> tuple[str, str]:
        """The path and the query, encoded."""
        pairs = (raw if now == before else "=".join(map(quote_plus, now)) for raw, before, now in self._query)
        return quote(self._path[0], safe="/:@!$&'()*+,;=").replace(quote(ENCODED_SLASH), "%2F"), "&".join(pairs)

    def set_content_type(self, value: str) -> None:
        self._headers = [[name, value if name == "content-type" else old] for name, old in self._headers]

    def headers(self) -> list[tuple[str, str]]:
        return [(name, value) for name, value in self._headers]
