"""The HTTPS_PROXY that `run` gives a program. Every host here is on loopback, or is refused before it is dialled."""

import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from maskwire.commands.tunnel import Tunnel


def through(tunnel, host, port):
    connection = HTTPConnection("127.0.0.1", urlsplit(tunnel.url).port, timeout=10)
    connection.set_tunnel(host, port)
    connection.request("GET", "/ping")
    return connection.getresponse()


def started(own_proxy="", say=print):
    tunnel = Tunnel(own_proxy, say)
    tunnel.start()
    return tunnel


def test_other_hosts_are_reached_directly_and_through_the_users_proxy(provider):
    for tunnel in (started(), started(started().url)):
        assert through(tunnel, "127.0.0.1", provider.server_port).status == 200
    assert [seen.path for seen in provider.seen] == ["/ping", "/ping"]


def test_the_users_proxy_gets_its_login():
    with socket.create_server(("127.0.0.1", 0)) as own:
        tunnel = started(f"me:p%40ss@127.0.0.1:{own.getsockname()[1]}")
        with socket.create_connection(("127.0.0.1", urlsplit(tunnel.url).port)) as client:
            client.sendall(b"CONNECT git.example:443 HTTP/1.1\r\n\r\n")
            assert b"Proxy-Authorization: Basic bWU6cEBzcw==\r\n" in own.accept()[0].recv(1000)


def test_a_model_provider_is_refused_with_the_fix(provider):
    said = []
    # Were it not refused, the call would end at the mock that stands in for the user's proxy.
    tunnel = started(provider.url, said.append)
    for host in ("api.openai.com", "API.OpenAI.com.", "europe-west4-aiplatform.googleapis.com"):
        with pytest.raises(OSError, match=r"403 maskwire.*--no-tunnel"):
            through(tunnel, host, 443)
    assert len(said) == 2 and tunnel.refused["api.openai.com"] == 2
