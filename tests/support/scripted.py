"""A provider on loopback that records what it is sent and answers as it is told, and a real proxy process."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support import wire


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def dialect(self):
        return wire.dialect_of(self.path)

    @property
    def said(self):
        """The text at the very end of the history."""
        node = self.body
        while not isinstance(node, str):
            keys = ("messages", "input", "content", "output", "text", "contents", "parts")
            node = node[-1] if isinstance(node, list) else next(node[key] for key in keys if key in node)
        return node

    def holds(self, value):
        return value in f"{self.path} {self.headers} {self.raw.decode(errors='replace')}"

    def answer(self, text=None, call=None, thought=None):
        body, events = wire.reply(self.dialect, text, call, thought)
        return Stream(map(wire.frame, events)) if self.body.get("stream") or ":stream" in self.path else body


@dataclass
class Stream:
    """Chunks to send. A chunk of None cuts the connection."""

    chunks: object
    status: int = 200
    headers: tuple = (("content-type", "text/event-stream"),)


def as_json(body, status=200, **headers):
    return Stream([json.dumps(body).encode()], status, (("content-type", "application/json"), *headers.items()))


def mirror(seen):
    return seen.answer(seen.said) if seen.dialect else {"ok": True}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        seen = Seen(self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        self.server.seen.append(seen)
        reply = self.server.script(seen)
        reply = reply if isinstance(reply, Stream) else as_json(reply)
        self.close_connection = True
        with suppress(OSError):
            self.send_response(reply.status)
            for header in (*reply.headers, ("transfer-encoding", "chunked")):
                self.send_header(*header)
            self.end_headers()
            for chunk in reply.chunks:
                if chunk is None:
                    return
                self.wfile.write(f"{len(chunk):x}\r\n".encode() + chunk + b"\r\n")
            self.wfile.write(b"0\r\n\r\n")
            self.close_connection = False

    do_GET = do_POST = do_DELETE = respond

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.seen, self.script = [], mirror
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)

    @property
    def last(self):
        return self.seen[-1]


def until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.025)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for_port(port, process):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            return socket.create_connection(("127.0.0.1", port)).close()
        time.sleep(0.01)
    process.kill()
    raise RuntimeError(f"{process.args[:4]} did not start")


def environment(home, **settings):
    """This process's variables, with a home of its own and only these settings."""
    cache = os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
    foreign = ("MASKWIRE_", "XDG_", "OPENAI_", "ANTHROPIC_", "CLAUDE_", "CODEX_", "OPENCODE_", "QWEN_", "DEEPSEEK_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    named = {f"MASKWIRE_{name.upper()}": str(value) for name, value in settings.items()}
    return kept | {"HOME": str(home), "HF_HOME": cache} | named


class Process:
    """`maskwire serve`, with its output in `log`."""

    def __init__(self, home, port=None, **settings):
        self.port = port or free_port()
        self.url, self.log = f"http://127.0.0.1:{self.port}", home / f"{self.port}.log"
        with self.log.open("ab") as log:
            command = [sys.executable, "-m", "maskwire", "serve", "--port", str(self.port)]
            variables = environment(home, **settings)
            self.process = subprocess.Popen(command, env=variables, cwd=home, stdout=log, stderr=log)
        wait_for_port(self.port, self.process)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(20)


class Redis:
    def __init__(self, folder, *options):
        self.port, self._folder, self._options = free_port(), folder, options
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        # A config file must come first, and the last port that is given counts.
        files = [option for option in self._options if isinstance(option, Path)]
        flags = [option.replace("{port}", str(self.port)) for option in self._options if isinstance(option, str)]
        command = ["redis-server", *files, "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", *flags]
        self.process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)
        wait_for_port(self.port, self.process)

    def kill(self):
        self.process.kill()
        self.process.wait()
