"""The HTTPS_PROXY of a program under `run`. It refuses the model providers' hosts, and tunnels to every other."""

import asyncio
import base64
import re
import socket
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import SplitResult, unquote, urlsplit

_PROVIDERS = """
    api.openai.com chatgpt.com api.anthropic.com generativelanguage.googleapis.com cloudcode-pa.googleapis.com
    api.deepseek.com openrouter.ai api.mistral.ai codestral.mistral.ai api.groq.com api.x.ai api.together.xyz
    api.together.ai api.fireworks.ai api.cerebras.ai api.cohere.com api.cohere.ai api.perplexity.ai api.moonshot.ai
    api.moonshot.cn api.z.ai open.bigmodel.cn api.minimax.io api.deepinfra.com api.siliconflow.cn portal.qwen.ai
    integrate.api.nvidia.com router.huggingface.co ai-gateway.vercel.sh api.githubcopilot.com models.github.ai
""".split()
_PROVIDERS_BY_REGION = re.compile(
    r"(?:[\w-]+-)?aiplatform\.googleapis\.com|bedrock-(?:runtime|mantle)[\w.-]+\.(?:amazonaws\.com|api\.aws)"
    r"|[\w-]+\.(?:openai|services\.ai)\.azure\.com|[\w.-]*dashscope[\w-]*\.aliyuncs\.com|api\.\w+\.githubcopilot\.com"
)
_CONNECT = re.compile(rb"CONNECT (?P<host>\[[0-9a-fA-F:]+\]|[\w.-]+):(?P<port>\d{1,5}) ")
_CONNECT_SECONDS = 30


def refusal_for(host: str) -> str:
    return (
        f"the program called {host} directly, where nothing would be masked, so the call was refused. Make it use the "
        "base URL in its environment, such as OPENAI_BASE_URL, or let such calls through with --no-tunnel"
    )


class Tunnel:
    """`own_proxy` is the user's, through which everything then goes on. `say` is told of each host once."""

    def __init__(self, own_proxy: str, say: Callable[[str], None]) -> None:
        self._own = urlsplit(own_proxy if "://" in own_proxy else f"http://{own_proxy}") if own_proxy else None
        self._say = say
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.refused: Counter[str] = Counter()

    def start(self) -> None:
        threading.Thread(target=lambda: asyncio.run(self._listen()), daemon=True).start()

    async def _listen(self) -> None:
        await (await asyncio.start_server(self._serve, sock=self._listener)).serve_forever()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, asyncio.LimitOverrunError):
            request = _CONNECT.match(await reader.readuntil(b"\r\n\r\n"))
            host = request["host"].decode().lower().rstrip(".") if request else ""
            if not request:
                writer.write(_answer(405, "this proxy only tunnels HTTPS"))
            elif host in _PROVIDERS or _PROVIDERS_BY_REGION.fullmatch(host):
                self.refused[host] += 1
                if self.refused[host] == 1:
                    self._say(refusal_for(host))
                writer.write(_answer(403, refusal_for(host)))
            else:
                await self._tunnel(host, int(request["port"]), reader, writer)
            await writer.drain()
        writer.close()

    async def _tunnel(self, host: str, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        own = self._own
        is_secure = own is not None and own.scheme == "https"
        address = (own.hostname, own.port or (443 if is_secure else 80)) if own else (host.strip("[]"), port)
        try:
            far_reader, far_writer = await asyncio.wait_for(
                asyncio.open_connection(*address, ssl=is_secure), _CONNECT_SECONDS
            )
        except (OSError, OverflowError):
            writer.write(_answer(502, f"{'your proxy' if own else host} could not be reached"))
            return
        if own:  # its answer goes to the program as it is
            far_writer.write(_connect_request(own, f"{host}:{port}"))
        else:
            writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        try:
            await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))
        finally:
            far_writer.close()


def _connect_request(proxy: SplitResult, target: str) -> bytes:
    login = base64.b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    authorization = f"Proxy-Authorization: Basic {login}\r\n" if proxy.username else ""
    return f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{authorization}\r\n".encode()


def _answer(status: int, message: str) -> bytes:
    """Most clients show only the status line, so the message stands there too."""
    said = f"maskwire: {message}"
    return f"HTTP/1.1 {status} {said}\r\nContent-Length: {len(said)}\r\nConnection: close\r\n\r\n{said}".encode()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while data := await reader.read(1 << 16):
        writer.write(data)
        await writer.drain()
    if writer.can_write_eof():
        writer.write_eof()
    else:
        writer.close()
