"""Keeping web pages away from a port on the user's own machine."""

import re

from maskwire.errors import RefusedError
from maskwire.settings import Settings

_LOOPBACK = re.compile(r"(?:[a-z0-9-]+\.)*localhost\.?|127(?:\.\d{1,3}){3}|\[::1\]|::1")
_PORT = re.compile(r":\d+\Z")


def is_loopback(host: str) -> bool:
    return bool(_LOOPBACK.fullmatch(host.lower()))


class Guards:
    def __init__(self, settings: Settings) -> None:
        self._origins = {origin.rstrip("/") for origin in settings.allowed_origins}
        self._hosts = {_PORT.sub("", host) for host in settings.allowed_hosts}
        self._checks_host = is_loopback(settings.host)

    def check(self, headers: dict[bytes, bytes], needs_token: bool = False) -> None:
        authority = headers.get(b"host", b"localhost").decode("latin-1").lower()
        host = _PORT.sub("", authority)
        trusted = is_loopback(host) or host in self._hosts
        if self._checks_host and not trusted:
            raise RefusedError("the Host header is not a loopback name; list it in MASKWIRE_ALLOWED_HOSTS")
        if b"origin" in headers:
            origin = headers[b"origin"].decode("latin-1").lower()
            # A page whose name was rebound to this address is same-origin too, but it has no token.
            own = origin.partition("://")[2] == authority and (trusted or needs_token)
            if not own and origin not in self._origins:
                raise RefusedError("requests from web pages are refused; list the Origin in MASKWIRE_ALLOWED_ORIGINS")
        if headers.get(b"upgrade", b"").lower() == b"websocket":
            raise RefusedError("WebSocket traffic is not masked: use HTTP", 426)
