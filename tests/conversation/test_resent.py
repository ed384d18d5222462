"""Remembering what a client sent last time changes nothing but the time."""

import json
import random

import pytest

from maskwire.stores.keys import new_key
from tests.support import wire
from tests.support.invented import MAIL, OTHER, PASSWORD, PHONE

NAMED = {"x-mask-conversation": "one"}
FILLER = "Nothing private stands in this line. " * 300


def shuffled(node, rng):
    """The same JSON with its keys in another order."""
    if isinstance(node, dict):
        return {key: shuffled(node[key], rng) for key in rng.sample(list(node), len(node))}
    return [shuffled(item, rng) for item in node] if isinstance(node, list) else node


def requests(dialect, rng):
    schema = {"type": "object", "properties": {"to": {"type": "string", "format": "email", "description": OTHER}}}
    tool = {"type": "function", "name": "act", "strict": True, "parameters": schema}
    body = wire.request(
        dialect, [f"{FILLER} {MAIL}"], tools=[{"type": "function", "function": tool} if dialect == "chat" else tool]
    )
    history = body["input" if dialect == "responses" else "messages"]
    for number in range(12):
        said = rng.choice([PHONE, f"password: {PASSWORD}", PASSWORD, "<EMAIL_1>", f"u{number}@birchline.ee", "plain"])
        history += wire.tool_turn(dialect, f"call_{number}", {"to": MAIL, "cc": MAIL, "n": number}, said)
        if number == 7:  # the client prunes an old result
            history[3:5] = wire.tool_turn(dialect, "call_1", {"to": MAIL, "cc": MAIL, "n": 1}, f"pruned, {OTHER}")
        yield body


@pytest.mark.parametrize("dialect", wire.PATHS)
def test_a_long_history_goes_the_same_way_with_and_without_the_cache(start, provider, dialect):
    provider.script, sent = lambda seen: seen.answer("ok"), []
    for cache_mb in (0, 64):
        proxy = start(store="memory", store_key=new_key(), cache_mb=cache_mb)
        for body in requests(dialect, random.Random(1)):
            proxy.post(wire.PATHS[dialect], json=body, headers=NAMED).raise_for_status()
        sent.append([seen.raw for seen in provider.seen[-12:]])
    assert sent[0] == sent[1]
    history = body["input" if dialect == "responses" else "messages"]
    history[3:] = shuffled(history[3:], random.Random(2))
    proxy.post(wire.PATHS[dialect], json=body, headers=NAMED).raise_for_status()
    assert provider.last.body == json.loads(sent[1][-1])


def test_a_result_is_read_as_the_answer_to_a_call_that_is_out_of_scope(start, provider):
    proxy, body = start(scope="tools"), wire.request("chat", [FILLER])
    for command, output in [("echo $DB_PASSWORD", PASSWORD), ("ls", "README")]:
        body["messages"] += wire.tool_turn("chat", command, {"command": command}, output)
        proxy.post(wire.PATHS["chat"], json=body)
    assert not provider.last.holds(PASSWORD) and provider.last.said == "README"


@pytest.mark.parametrize("description", ["Nothing private.", f"Writes to {MAIL}."])
def test_known_tools_go_the_same_way_wherever_their_bytes_turn_up(start, provider, description):
    schema = {"properties": {"to": {"format": "email", "description": FILLER}}}
    tools = [{"type": "function", "function": {"description": description, "strict": True, "parameters": schema}}]
    bodies = [
        wire.request("chat", [PHONE], tools=tools),
        wire.request("chat", [OTHER], tools=tools),
        wire.request("chat", [OTHER], metadata={"copy": tools}, tools=tools),
        wire.request("chat", [OTHER], metadata={"copy": tools}),
        wire.request("chat", [PHONE], tools=tools),
    ]
    provider.script, sent = lambda seen: seen.answer("ok"), []
    for cache_mb in (0, 64):
        proxy = start(store="memory", cache_mb=cache_mb)
        for body in bodies:
            proxy.post(wire.PATHS["chat"], json=body).raise_for_status()
        sent.append([seen.raw for seen in provider.seen[-len(bodies) :]])
    assert sent[0] == sent[1] and not any(MAIL.encode() in raw for raw in sent[1])
