"""Sends sentinels through the real relay to a provider inside this process."""

import secrets
from copy import copy
from typing import Any

import httpx
from pydantic import SecretStr
from stdnum import luhn

from maskwire.dialects.codec import Json, dumps, loads
from maskwire.dialects.dialect import sse
from maskwire.proxy.echo import reply_with
from maskwire.proxy.pipeline import Pipeline
from maskwire.proxy.relay import Relay
from maskwire.proxy.upstream import Upstream, Upstreams
from maskwire.stores.store import Store

ROUTES = {
    "whole reply": (False, False),
    "stream": (True, False),
    "tool call": (False, True),
    "streamed tool call": (True, True),
}


def _sentinels(types: tuple[str, ...]) -> dict[str, str]:
    def digits(count: int) -> str:
        return "".join(secrets.choice("123456789") for _ in range(count))

    card = "4" + digits(14)
    invented = {
        "EMAIL": f"sentinel.{digits(6)}@example.com",
        "PHONE": f"+44 7700 900{digits(3)}",
        "BANK_CARD": card + luhn.calc_check_digit(card),
        "SECRET": "ghp_" + secrets.token_hex(18),
        "SSN": f"987-65-432{digits(1)}",
        "IBAN": "GB82 WEST 1234 5698 7654 32",
        "ID_CARD": "passport X" + digits(8),
        "IP": f"81.2.69.1{secrets.randbelow(90) + 10}",
        "PRIVATE_IP": "10.20.30.40",
        "URL": f"https://example.com/{digits(6)}",
    }
    return {kind: value for kind, value in invented.items() if kind in types}


class _Mirror(httpx.AsyncBaseTransport):
    """Repeats the last message, as text or as a tool call, a few characters an event."""

    request = b""
    seen = ""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        self.request, body = request.content, loads(request.content)
        self.seen = body["messages"][-1]["content"]
        text = dumps({"text": self.seen}).decode() if "tools" in body else self.seen

        def message(piece: str) -> Json:
            call = {"index": 0, "function": {"name": "verify", "arguments": piece}}
            return {"tool_calls": [call]} if "tools" in body else {"content": piece}

        if not body["stream"]:
            return reply_with([dumps({"choices": [{"index": 0, "message": message(text)}]})])
        events = [
            sse({"choices": [{"index": 0, "delta": message(text[at : at + 3])}]}, False)
            for at in range(0, len(text), 3)
        ]
        return reply_with([*events, b"data: [DONE]\n\n"], stream=True)


def _assembled(response: httpx.Response, stream: bool, tool: bool) -> str:
    bodies = (
        [line[6:] for line in response.content.split(b"\n") if line.startswith(b"data: {")]
        if stream
        else [response.content]
    )
    parts = [choice["delta" if stream else "message"] for body in bodies for choice in loads(body).get("choices", ())]
    text = "".join(part["tool_calls"][0]["function"]["arguments"] if tool else part["content"] for part in parts)
    return str(loads(text.encode())["text"]) if tool and text else text


async def _with_room(pipeline: Pipeline) -> Pipeline:
    """In a full store the sentinels would evict a real conversation, so they then get a store of their own."""
    store = pipeline.store
    await store.check()
    if len(await store.backend.conversations(store.limits.logs)) < store.limits.logs:
        return pipeline
    pipeline = copy(pipeline)
    pipeline.store = Store(pipeline.settings.model_copy(update={"store": SecretStr("memory")}))
    await pipeline.store.switch("masking", "", store.switches.is_on("masking"))
    return pipeline


async def verify(pipeline: Pipeline) -> dict[str, Any]:
    settings, mirror = pipeline.settings, _Mirror()
    pipeline = await _with_room(pipeline)
    has_ssn = not settings.regions or "us" in settings.regions
    sentinels = _sentinels(
        tuple(kind for kind in settings.entities if (kind != "SSN" or has_ssn) and kind not in settings.block)
    )
    before = ", ".join(sentinels.values())
    relay = Relay(pipeline, Upstreams(settings, only=Upstream("", "http://verify", mirror)))
    headers = {"x-mask-conversation": secrets.token_hex(16), "authorization": "maskwire verify"}
    checks = []
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(relay), base_url="http://localhost", trust_env=False
    ) as client:
        for name, (stream, tool) in ROUTES.items():
            body: dict[str, Json] = {"messages": [{"role": "user", "content": before}], "stream": stream}
            if tool:
                body["tools"] = [{"type": "function", "function": {"name": "verify"}}]
            response = await client.post("/v1/chat/completions", json=body, headers=headers)
            after = _assembled(response, stream, tool)
            kept_back = set(settings.one_way) | set(pipeline.denied_to("verify") if tool else ())
            due = {kind: settings.restore == "inline" and kind not in kept_back for kind in sentinels}
            hidden = response.is_success and not any(value.encode() in mirror.request for value in sentinels.values())
            restored = (
                after == before
                if all(due.values())
                else all((value in after) == due[kind] for kind, value in sentinels.items())
            )
            checks.append({"name": name, "hidden": hidden, "restored": restored, "after": after})
    if conversation := response.headers.get("x-mask-conversation-id"):
        await pipeline.store.forget(conversation)
    ok = bool(sentinels) and all(check["hidden"] and check["restored"] for check in checks)
    mode = response.headers.get("x-mask-mode", "enforce")
    return {"ok": ok, "mode": mode, "before": before, "provider_saw": mirror.seen, "checks": checks}
