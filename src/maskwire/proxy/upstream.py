"""The providers that the settings name, and the client that calls them."""

import base64
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from ipaddress import ip_address, ip_network
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from maskwire.errors import ProviderError, ProviderTimeoutError, RefusedError
from maskwire.proxy import echo
from maskwire.proxy.guards import is_loopback
from maskwire.settings import Settings

_CONNECT_TIMEOUT = {"timeout": {"connect": 20.0}}  # silence after that is the watchdog's business
LONGEST_HEADER = 1 << 17
TRANSPORT_ERRORS = (httpx.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)
_UNTRUSTED = "its certificate is not trusted; SSL_CERT_FILE names the CAs to trust"
_parsed = lru_cache(maxsize=256)(httpx.URL)


def _is_exempt(host: str, port: int, entry: str) -> bool:
    """Whether an entry of NO_PROXY fits: a domain with or without `*.`, an address or a range, each with any port."""
    entry = entry.removesuffix(f":{port}").strip("[]")
    with suppress(ValueError):  # one of them is a name
        return ip_address(host) in ip_network(entry, strict=False)
    domain = entry.lstrip("*.")
    return bool(domain) and f".{host}".endswith(f".{domain}")


def _goes_direct(url: SplitResult) -> bool:
    host, port = url.hostname or "", url.port or (443 if url.scheme == "https" else 80)
    entries = getproxies().get("no", "").lower().replace(",", " ").split()
    # The system's own settings count too, on macOS and Windows.
    return is_loopback(host) or any(_is_exempt(host, port, entry) for entry in entries) or bool(proxy_bypass(host))


def _network_transport(base: str) -> httpx.AsyncBaseTransport:
    url, proxies = urlsplit(base), getproxies()
    proxy = None if _goes_direct(url) else proxies.get(url.scheme) or proxies.get("all")
    if proxy and proxy.lower().startswith("socks"):
        raise ProviderError("the outgoing proxy is SOCKS, which is not supported: set HTTPS_PROXY to an HTTP proxy")
    # The transport is used without httpx's client, which would keep cookies between callers.
    outgoing = httpx.Proxy(proxy if "://" in proxy else f"http://{proxy}") if proxy else None
    # Loading the CAs takes 50 ms, so plain HTTP does without. A context with none trusts nobody.
    trust = httpx.create_ssl_context() if outgoing or url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return AiohttpTransport(verify=trust, proxy=outgoing, client=partial(_new_session, trust))


def _new_session(trust: ssl.SSLContext) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4, ssl=trust),
        cookie_jar=aiohttp.DummyCookieJar(),
        max_line_size=LONGEST_HEADER,
        max_field_size=LONGEST_HEADER,
    )


class Upstream:
    def __init__(self, name: str, base: str, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self.name = name
        # Applied to each restored reply. Only the echo provider needs it.
        self.touch_up: Callable[[bytes], bytes] | None = None
        if base == "echo":
            base, transport, self.touch_up = "http://echo/v1", echo.EchoTransport(), echo.unveil
        url = urlsplit(base)
        self.base = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
        self._query = url.query
        self._login = (
            url.username and base64.b64encode(unquote(f"{url.username}:{url.password or ''}").encode()).decode()
        )
        self._transport = transport

    def url(self, path: str, query: str, base_lacks_version: bool) -> str:
        # An OpenAI client's base URL includes /v1, and an Anthropic client's does not.
        if (path == "/v1" or path.startswith("/v1/")) and (self.base.endswith("/v1") or not base_lacks_version):
            path = path[3:]
        base = self.base.removesuffix("/v1") if path.startswith(("/api/", "/v1beta/", "/v1alpha/")) else self.base
        if base_lacks_version and path.startswith(
            ("/v1beta/", "/v1alpha/", "/v1/")
        ):  # Gemini's own API, beside its OpenAI form
            base = base.removesuffix("/openai").removesuffix("/v1beta") if "/v1beta" in base else base
        query = "&".join(filter(None, (self._query, query)))
        return f"{base}{path}?{query}" if query else base + path

    async def send(self, method: str, url: str, headers: list[tuple[str, str]], body: bytes) -> httpx.Response:
        self._transport = self._transport or _network_transport(self.base)
        if self._login:
            headers = [
                *(header for header in headers if header[0] != "authorization"),
                ("authorization", f"Basic {self._login}"),
            ]
        try:
            request = httpx.Request(
                method, _parsed(url), headers=httpx.Headers(headers, "utf-8"), content=body, extensions=_CONNECT_TIMEOUT
            )
            return await self._transport.handle_async_request(request)
        except httpx.InvalidURL:
            raise RefusedError("the path or the query is not a valid URL") from None
        except TRANSPORT_ERRORS as error:
            raise provider_error(error, "could not be reached") from None

    async def close(self) -> None:
        if self._transport:
            await self._transport.aclose()


def provider_error(error: Exception, what: str) -> ProviderError:
    # Only the kind of failure: its message may quote the URL.
    is_untrusted = "CERTIFICATE_VERIFY_FAILED" in f"{error} {error.__cause__}"
    cause = _UNTRUSTED if is_untrusted else type(error.__cause__ or error).__name__
    kind = ProviderTimeoutError if isinstance(error, httpx.TimeoutException) else ProviderError
    return kind(f"the provider {what} ({cause})")


class Upstreams:
    def __init__(self, settings: Settings, only: Upstream | None = None) -> None:
        self.default = only or (Upstream("", settings.upstream) if settings.upstream else None)
        self.named = {} if only else {name: Upstream(name, base) for name, base in settings.upstreams.items()}

    def route(self, path: str) -> tuple[Upstream | None, str]:
        """The provider that a path belongs to, and the rest of the path."""
        name, slash, rest = path[1:].partition("/")
        return (self.named[name], slash + rest) if name in self.named else (self.default, path)

    async def close(self) -> None:
        for upstream in filter(None, (self.default, *self.named.values())):
            await upstream.close()
