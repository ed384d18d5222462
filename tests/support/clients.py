"""Calling a proxy from a test."""

import os
import ssl

import httpx
import pytest

from tests.support import wire

ADMIN_TOKEN = "admin-" + os.urandom(8).hex()


def require(available, what):
    """In CI everything is installed, so there a missing part is a failure."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


# Loading the CAs takes longer than most tests do.
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Client(httpx.Client):
    def __init__(self, url):
        headers = {"authorization": "Bearer caller-one"}
        super().__init__(base_url=url, headers=headers, timeout=20, trust_env=False, verify=NO_TLS)
        self.url = url

    def say(self, *turns, dialect="chat", name=None, headers=(), **fields):
        headers = dict(headers) | ({"x-mask-conversation": name} if name else {})
        return self.post(wire.PATHS[dialect], json=wire.request(dialect, turns, **fields), headers=headers)

    def ask(self, *turns, **options):
        """The text of a whole chat reply."""
        return self.say(*turns, **options).raise_for_status().json()["choices"][0]["message"]["content"]

    def admin(self, route, body=None):
        return self.request(*route.split(), json=body, headers={"authorization": f"Bearer {ADMIN_TOKEN}"})
