"""Calling a running proxy from a command."""

import json
import ssl
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from maskwire.commands.discovery import Address, find_proxy
from maskwire.commands.terminal import harmless
from maskwire.errors import MaskwireError

Reply = dict[str, Any]
TIMEOUT_SECONDS = 60
_NOT_MASKWIRE = "what answers there is not maskwire: check --url"


def add_client_options(parser: ArgumentParser) -> None:
    parser.add_argument("--url", help="the proxy to call (default: MASKWIRE_URL, or the one started last)")
    parser.add_argument("--json", action="store_true", help="print JSON")


def _connect(proxy: Address) -> HTTPConnection:
    url = urlsplit(proxy.url)
    if url.scheme != "https":
        return HTTPConnection(url.netloc, timeout=TIMEOUT_SECONDS)
    context = ssl.create_default_context(cafile=proxy.certificate or None)
    if proxy.certificate:  # this machine's own proxy is known by its very certificate, whatever names that has
        context.check_hostname, context.verify_flags = False, ssl.VERIFY_X509_PARTIAL_CHAIN
    return HTTPSConnection(url.netloc, timeout=TIMEOUT_SECONDS, context=context)


def open_route(arguments: Namespace, method: str, path: str, body: Reply | None = None) -> HTTPResponse:
    proxy = find_proxy(arguments.url)
    url, headers = proxy.url, {"authorization": f"Bearer {proxy.token}"}
    try:
        connection = _connect(proxy)
        connection.request(method, urlsplit(url).path + path, json.dumps(body) if body else None, headers)
        response = connection.getresponse()
        if response.status == 401:
            raise MaskwireError(f"the proxy at {url} has another admin token: set MASKWIRE_ADMIN_TOKEN")
        if response.status == 500 and "json" not in response.getheader("content-type", ""):
            raise MaskwireError(f"the proxy at {url} had an internal error; its log says where")
        if response.status >= 300:
            raise MaskwireError(harmless(json.load(response)["error"]["message"]))
    except ssl.SSLCertVerificationError as error:
        raise MaskwireError(
            f"the certificate of {url} is not trusted ({error.verify_message}): set SSL_CERT_FILE to its CA's"
        ) from None
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        raise MaskwireError(f"no maskwire answers at {url}: start one with `maskwire serve`, or give --url") from None
    return response


def fetch(arguments: Namespace, method: str, path: str, body: Reply | None = None) -> Reply:
    try:
        reply: Reply = json.load(open_route(arguments, method, path, body))
    except ValueError:
        raise MaskwireError(_NOT_MASKWIRE) from None
    return reply


def call(
    arguments: Namespace, method: str, path: str, describe: Callable[[Reply], str], body: Reply | None = None
) -> Reply:
    """Print the reply, as JSON or as `describe` words it."""
    reply = fetch(arguments, method, path, body)
    try:
        description = describe(reply)
    except (ValueError, LookupError, TypeError):
        raise MaskwireError(_NOT_MASKWIRE) from None
    print(json.dumps(reply) if arguments.json else harmless(description))
    return reply
