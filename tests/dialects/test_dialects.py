"""Where text sits, what passes untouched, and what is restored."""

import base64
import json
import re

import pytest

from tests.support import scripted, wire
from tests.support.invented import CARD, MAIL, OTHER, PASSWORD, TOKEN, invent

SEALED = f"{invent('{alnum:40}')}/{MAIL}/{TOKEN}"
IMAGE = "data:image/png;base64," + base64.b64encode(b"\x89PNG\0").decode()


def events_of(response):
    return [json.loads(line[6:]) for line in response.text.split("\n") if line.startswith("data: {")]


def streams(provider, events):
    provider.script = lambda _: scripted.Stream(map(wire.frame, events))


@pytest.mark.parametrize(
    "item",
    [
        {"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": f"send('{MAIL}')"},
        {"type": "custom_tool_call_output", "call_id": "c", "output": [{"type": "input_text", "text": MAIL}]},
        {"type": "apply_patch_call", "operation": {"type": "update_file", "path": "a", "diff": f"+{MAIL}"}},
        {"type": "local_shell_call", "action": {"type": "exec", "command": ["mail", MAIL], "env": {MAIL: "1"}}},
        {"type": "shell_call_output", "output": [{"stdout": MAIL, "stderr": ""}]},
        {"type": "mcp_call", "name": "n", "arguments": json.dumps({"to": MAIL})},
        {"type": "additional_tools", "tools": [{"type": "function", "name": "n", "description": MAIL}]},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": MAIL}]},
        {"type": "not_invented_yet", "signature": MAIL, "data": [{"id": MAIL}]},
        {"role": {"odd": MAIL}, "content": {"odd": MAIL}},
    ],
    ids=lambda item: item.get("type", "odd shapes"),
)
def test_every_responses_item_is_masked(proxy, provider, item):
    provider.script = lambda seen: seen.answer("ok")
    assert proxy.post("/v1/responses", json={"input": [item]}).status_code == 200
    assert not provider.last.holds(MAIL) and provider.last.holds("<EMAIL_")


@pytest.mark.parametrize(
    ("dialect", "fields"),
    [
        ("responses", {"input": [{"type": "compaction", "id": TOKEN, "encrypted_content": SEALED}]}),
        ("responses", {"tools": [{"type": "mcp", "authorization": TOKEN, "headers": {"x-key": TOKEN}}]}),
        ("responses", {"input": [{"type": "web_search_call", "action": {"query": "<EMAIL_1>"}}]}),
        ("messages", {"mcp_servers": [{"name": "n", "authorization_token": TOKEN}]}),
        ("messages", {"messages": [{"role": "assistant", "content": [{"type": "redacted_thinking", "data": SEALED}]}]}),
        (
            "messages",
            {
                "messages": [
                    {"role": "assistant", "content": [{"type": "compaction", "content": MAIL, "signature": SEALED}]}
                ]
            },
        ),
        (
            "messages",
            {
                "messages": [
                    {
                        "role": "assistant",
                        "content": [{"type": "web_search_tool_result", "content": [{"encrypted_content": SEALED}]}],
                    }
                ]
            },
        ),
        (
            "chat",
            {
                "messages": [
                    {
                        "role": "assistant",
                        "tool_calls": [{"id": TOKEN, "extra_content": {"google": {"thought_signature": SEALED}}}],
                    }
                ]
            },
        ),
        (
            "chat",
            {
                "messages": [
                    {
                        "role": "assistant",
                        "reasoning_content": "",
                        "reasoning_details": [{"text": MAIL, "signature": SEALED}],
                    }
                ]
            },
        ),
    ],
)
def test_sealed_positions_pass_byte_for_byte(start, provider, dialect, fields):
    provider.script = lambda seen: seen.answer("ok")
    start(teach_model=False).post(wire.PATHS[dialect], json=fields)
    assert provider.last.body == fields


def test_numbers_and_half_emoji_survive(proxy, provider):
    body = b'{"messages":[{"role":"user","content":"%s \\ud83d"}],"top_p":1.10,"big":1e400,"seed":%s1234567890}'
    provider.script = lambda seen: seen.answer("ok")
    proxy.post("/v1/chat/completions", content=body % (MAIL.encode(), CARD.encode()))
    assert provider.last.raw.endswith(body.partition(b'"content":')[2] % (b"<EMAIL_1>", CARD.encode()))


def test_a_repeated_key_hides_nothing(proxy, provider):
    proxy.post("/v1/other", content=f'{{"note": "{MAIL}", "note": "plain"}}')
    assert provider.last.body == {"note": "plain"}


def test_tool_input_is_read_with_its_keys_and_numbers(proxy, provider):
    given = {"password": PASSWORD, "card": int(CARD), MAIL: {"phone": "61234567"}, "line": 2026}
    masked = {"password": "<SECRET_1>", "card": "<BANK_CARD_1>", "<EMAIL_1>": {"phone": "<PHONE_1>"}, "line": 2026}
    provider.script = lambda seen: seen.answer(call=("act", json.dumps(masked)))
    reply = proxy.post("/v1/messages", json={"messages": wire.tool_turn("messages", "t1", given, "done")})
    assert provider.last.body["messages"][0]["content"][0]["input"] == masked
    assert reply.json()["content"][0]["input"] == given


def test_tools_that_the_provider_runs_keep_their_placeholders(proxy, provider):
    events = wire.reply("messages", call=("web_search", json.dumps({"query": "<EMAIL_1>"})))[1]
    events[2]["content_block"]["type"] = "server_tool_use"
    streams(provider, events)
    assert events_of(proxy.say(MAIL, dialect="messages", stream=True)) == events

    items = [
        {"type": "shell_call", "environment": {"type": kind}, "action": {"commands": ["<EMAIL_1>"]}}
        for kind in ("container_reference", "local")
    ]
    provider.script = lambda _: {"output": items}
    assert [item["action"]["commands"] for item in proxy.say(MAIL, dialect="responses").json()["output"]] == [
        ["<EMAIL_1>"],
        [MAIL],
    ]


@pytest.mark.parametrize("stream", [False, True])
def test_annotations_still_point_at_their_words(proxy, provider, stream):
    body, events = wire.reply("responses", "<EMAIL_1> wrote this")
    citation = {"type": "url_citation", "start_index": 16, "end_index": 20}
    body["output"][0]["content"][0]["annotations"].append(citation)
    added = {
        "type": "response.output_text.annotation.added",
        "output_index": 0,
        "content_index": 0,
        "annotation": citation,
    }
    provider.script = lambda _: (
        scripted.Stream(map(wire.frame, [*events[:-4], added, *events[-4:]])) if stream else body
    )
    response = proxy.say(MAIL, dialect="responses", stream=stream)
    final = events_of(response)[-1]["response"] if stream else response.json()
    part = final["output"][0]["content"][0]
    for moved in [
        *part["annotations"],
        *(event["annotation"] for event in events_of(response) if "annotation" in event),
    ]:
        assert part["text"][moved["start_index"] : moved["end_index"]] == "this"


@pytest.mark.parametrize("dialect", wire.PATHS)
def test_a_held_tail_is_released_before_the_end(proxy, provider, dialect):
    provider.script = lambda seen: seen.answer("cut <EMAIL_")
    events = events_of(proxy.say(MAIL, dialect=dialect, stream=True))
    last_delta = max(
        place
        for place, event in enumerate(events)
        if "<EMAIL_" in json.dumps((event.get("choices") or [event])[0].get("delta"))
    )
    assert last_delta == len(events) - {"chat": 2, "messages": 4, "responses": 5}[dialect]


def test_strict_schemas_admit_placeholders(proxy, provider):
    fields = {
        "to": {"type": "string", "format": "email"},
        "tel": {"type": "string", "pattern": r"^\d+$", "maxLength": 9},
        "format": {"type": "string", "format": "date"},
    }
    tools = [
        {"type": "function", "function": {"name": "n", "strict": strict, "parameters": {"properties": fields}}}
        for strict in (True, False)
    ]
    proxy.say("hi", tools=tools)
    strict, loose = (tool["function"]["parameters"]["properties"] for tool in provider.last.body["tools"])
    assert strict["to"] == {"type": "string", "description": "(format: email)"} and strict["format"] == fields["format"]
    assert strict["tel"] == {"type": "string", "pattern": r"^(\d+|<[A-Z][A-Z0-9_]{0,39}_[0-9]+>)$"} and loose == fields


@pytest.mark.parametrize(
    ("dialect", "part"),
    [
        ("chat", {"type": "image_url", "image_url": {"url": IMAGE}}),
        ("chat", {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}),
        ("chat", {"type": "image_url", "image_url": {"url": f"https://a.example/{MAIL}.png"}}),
        ("responses", {"type": "input_file", "filename": f"{MAIL}.pdf", "file_data": "JVBERi0A"}),
        ("messages", {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}),
    ],
)
def test_unreadable_attachments_give_way_to_a_note(start, proxy, provider, dialect, part):
    provider.script = lambda seen: seen.answer("ok")
    assert "ATTACHMENT=1" in proxy.say([part], dialect=dialect).headers["x-mask-counts"]
    assert "MASKWIRE_ATTACHMENTS" in provider.last.said and not provider.last.holds(MAIL)
    start(attachments="pass").say([part], dialect=dialect)
    assert not provider.last.holds("MASKWIRE_ATTACHMENTS")


def test_text_attachments_are_masked_and_clean_links_pass(proxy, provider):
    def document(text):
        return {
            "type": "document",
            "source": {"type": "base64", "media_type": "text/csv", "data": base64.b64encode(text.encode()).decode()},
        }

    link = {"type": "image", "source": {"type": "url", "url": "https://a.example/cat.png"}}
    provider.script = lambda seen: seen.answer("ok")
    proxy.say([document(f"é,{MAIL}"), link], dialect="messages")
    assert provider.last.body["messages"][0]["content"] == [document("é,<EMAIL_1>"), link]


@pytest.mark.parametrize(
    ("scope", "masked"), [("system", {"system"}), ("tools", {"tool", "result"}), ("messages", {"user", "result"})]
)
def test_scope(start, provider, scope, masked):
    places = {place: f"{place}@heronworks.com" for place in ("system", "tool", "user", "result")}
    history = [{"role": "user", "content": places["user"]}, *wire.tool_turn("messages", "t1", {}, places["result"])]
    start(scope=scope).post(
        "/v1/messages",
        json={"system": places["system"], "tools": [{"description": places["tool"]}], "messages": history},
    )
    assert {place for place, value in places.items() if not provider.last.holds(value)} == masked


def test_restore_tools(start, provider):
    proxy = start(restore_tools="write_*,mail:email")
    for tool, expected in {
        "write_file": f"{MAIL} {TOKEN}",
        "mail": f"{MAIL} <SECRET_1>",
        "fetch": "<EMAIL_1> <SECRET_1>",
    }.items():
        provider.script = lambda seen, tool=tool: seen.answer(call=(tool, json.dumps({"text": seen.said})))
        assert proxy.say(f"{MAIL} {TOKEN}", dialect="messages").json()["content"][0]["input"] == {"text": expected}
        events = events_of(proxy.say(f"{MAIL} {TOKEN}", dialect="responses", stream=True))
        copies = [
            "".join(event.get("delta", "") for event in events),
            events[-3]["arguments"],
            events[-2]["item"]["arguments"],
        ]
        assert [json.loads(copy) for copy in copies] == [{"text": expected}] * 3


def test_unknown_endpoints_get_the_generic_walk(proxy, provider):
    provider.script = lambda seen: {"results": seen.body}
    assert proxy.post("/v1/rerank", json=[{"id": MAIL, OTHER: 1}]).json() == {"results": [{"id": MAIL, OTHER: 1}]}
    assert re.fullmatch(r'\[{"id":"(<EMAIL_\d{9}>)","(?!\1)<EMAIL_\d{9}>":1}]', provider.last.raw.decode())


def test_ollamas_own_stream(proxy, provider):
    lines = [{"message": {"content": piece}, "done": not piece} for piece in ("<EMA", "IL_1> <", "")]
    provider.script = lambda _: scripted.Stream(
        [json.dumps(line).encode() + b"\n" for line in lines], headers=[("content-type", "application/x-ndjson")]
    )
    response = proxy.post("/api/chat", json=wire.request("chat", [MAIL]))
    assert "".join(json.loads(line)["message"]["content"] for line in response.text.splitlines()) == f"{MAIL} <"
    assert provider.last.path == "/api/chat" and not provider.last.holds(MAIL)


IMAGE = "data:image/png;base64,iVBORw0KGgo="
IMAGE_BLOCK = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgo="}}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("messages/batches", {"requests": [{"params": wire.request("messages", [[IMAGE_BLOCK]])}]}),
        ("moderations", {"input": [{"type": "image_url", "image_url": {"url": IMAGE}}]}),
        ("responses", {"prompt": {"id": "p", "variables": {"a": {"type": "input_image", "image_url": IMAGE}}}}),
        ("responses", {"input": [{"type": "new_output", "output": [{"type": "input_image", "image_url": IMAGE}]}]}),
    ],
)
def test_images_in_other_places_become_text_parts(proxy, provider, path, body):
    provider.script = lambda _: {}
    proxy.post(f"/v1/{path}", json=body, headers={"anthropic-version": "2023-06-01"})
    assert provider.last.holds('"text":"[An attachment') and not provider.last.holds("iVBOR")


def test_text_after_the_end_of_base64_does_not_leave_unread(proxy, provider):
    proxy.say("hi", metadata={"a": f"data:text/plain;base64,aGk= from {MAIL}"})
    assert not provider.last.holds(MAIL)


@pytest.mark.parametrize("card", [int(CARD), float(CARD)])
def test_numbers_on_unknown_endpoints_go_masked_and_come_back(proxy, provider, card):
    provider.script = lambda seen: seen.body
    body = {"customer": {"card": card}, "seed": 13812345678}
    assert proxy.post("/v1/new", json=body).json() == body
    assert re.fullmatch(r"<BANK_CARD_\d{9}>", provider.last.body["customer"]["card"])
    assert provider.last.body["seed"] == 13812345678


def test_a_speakers_name_keeps_to_the_characters_that_the_api_allows(proxy, provider):
    proxy.post("/v1/chat/completions", json={"messages": [{"role": "user", "name": "13812345678", "content": "hi"}]})
    assert provider.last.body["messages"][-1]["name"] == "PHONE_1"


def test_search_results_under_a_signature_go_back_as_they_came(proxy, provider):
    found = {"type": "web_search_tool_result", "content": [{"type": "web_search_result", "title": OTHER}]}
    signed = [found, {"type": "thinking", "thinking": "", "signature": "signature-1"}]
    proxy.say("search", signed, "more", [found], "more", dialect="messages")
    history = provider.last.body["messages"]
    assert history[1]["content"] == signed and OTHER not in json.dumps(history[3])


def test_a_keyword_spares_references_to_tools_as_it_spares_their_names(start, provider):
    proxy, tool = start(keywords="heron"), {"type": "function", "function": {"name": "heron_find"}}
    choice = {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [tool]}}
    proxy.say("hi", tools=[tool], tool_choice=choice)
    assert provider.last.body["tool_choice"] == choice


def test_a_stream_resumed_inside_a_placeholder_loses_nothing(proxy, provider):
    stored = proxy.say(MAIL, dialect="responses").json()["id"]
    events = [event | {"sequence_number": n} for n, event in enumerate(wire.reply("responses", "to <EMAIL_1> now")[1])]
    streams(provider, events)
    whole = events_of(proxy.get(f"/v1/responses/{stored}?stream=true"))
    assert "".join(event.get("delta", "") for event in whole) == f"to {MAIL} now"
    for cut in range(len(events) - 1):
        assert events_of(proxy.get(f"/v1/responses/{stored}?stream=true&starting_after={cut}")) == whole[cut + 1 :]
        assert provider.last.path.endswith("?stream=true")


def test_a_paused_turn_goes_the_same_way_once_it_has_a_signature(proxy, provider):
    found = [{"type": "mcp_tool_result", "content": f"ask {OTHER}"}]
    for content in (found, [*found, {"type": "thinking", "thinking": "", "signature": "signature-1"}]):
        proxy.say("search", content, "more", dialect="messages")
        assert not provider.last.holds(OTHER)


def test_token_ids_for_moderation_are_refused(proxy):
    assert proxy.post("/v1/moderations", json={"input": [15339, 1917]}).status_code == 400
