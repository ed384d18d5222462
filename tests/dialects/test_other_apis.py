"""Gemini, Ollama and batches through their SDKs, and the stable placeholders of everything else."""

import json
import re

import anthropic
import ollama
import pytest
from google import genai

from tests.support import scripted, wire
from tests.support.invented import MAIL, OTHER, TOKEN, invent

STABLE = re.compile(r"<EMAIL_\d{9}>")


def gemini(proxy):
    return genai.Client(vertexai=False, api_key="key", http_options={"base_url": proxy.url})


def events(*payloads):
    return scripted.Stream([f"data: {json.dumps(payload)}\n\n".encode() for payload in payloads])


def test_gemini_masks_and_restores_a_chat_with_calls_and_signatures(proxy, provider):
    call = ("send", '{"to": "<EMAIL_1>"}')
    provider.script = lambda seen: seen.answer("For <EMAIL_1>", call, ("", "c2ln+/8="))
    client = gemini(proxy)
    chat = client.chats.create(model="g")
    chunks = list(chat.send_message_stream(f"Write to {MAIL}"))
    assert "".join(part.text or "" for chunk in chunks for part in chunk.parts) == f"For {MAIL}"
    assert chunks[-1].function_calls[0].args == {"to": MAIL}
    assert chat.send_message(f"And {OTHER}").function_calls[0].args == {"to": MAIL}
    assert provider.last.path.endswith("/models/g:generateContent") and provider.last.said == "And <EMAIL_2>"
    assert not any(seen.holds(MAIL) for seen in provider.seen)


@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_a_gemini_stream_without_events_is_one_array(proxy, provider, size):
    array = json.dumps(wire.reply("gemini", 'A "}" for <EMAIL_1> <EM')[1], indent=1).encode()
    chunks = [array[at : at + size] for at in range(0, len(array), size)]
    provider.script = lambda _: scripted.Stream(chunks, headers=[("content-type", "application/json")])
    reply = proxy.post("/v1beta/models/g:streamGenerateContent", json={"contents": [{"parts": [{"text": MAIL}]}]})
    parts = [part for chunk in reply.json() for part in chunk["candidates"][0]["content"]["parts"]]
    assert "".join(part["text"] for part in parts) == f'A "}}" for {MAIL} <EM'


def test_gemini_counts_embeds_caches_and_fails_in_its_own_way(proxy, provider):
    client, picture = gemini(proxy), genai.types.Part.from_bytes(data=b"\xff\xd8\xff", mime_type="image/jpeg")
    provider.script = lambda _: {"totalTokens": 3, "embeddings": [{"values": [1.0]}], "name": "cachedContents/c1"}
    client.models.count_tokens(model="g", contents=[MAIL, picture])
    assert provider.last.body.keys() == {"contents"} and "withheld" in provider.last.said
    client.models.embed_content(model="e", contents=MAIL)
    assert STABLE.search(provider.last.raw.decode())
    cache = client.caches.create(model="g", config={"contents": f"The customer is {MAIL}"})
    provider.script = lambda seen: seen.answer("<EMAIL_1> not <EMAIL_2>")
    reply = client.models.generate_content(model="g", contents=OTHER, config={"cached_content": cache.name})
    assert reply.text == f"{MAIL} not {OTHER}" and "systemInstruction" not in provider.last.body
    assert proxy.post(wire.GEMINI_PATH, content=b"{").json()["error"]["status"] == "INVALID_ARGUMENT"


def test_a_gemini_link_that_holds_a_value_is_withheld(proxy, provider):
    parts = [{"fileData": {"fileUri": uri}} for uri in ("gs://bucket/a.pdf", f"https://files.example/?to={MAIL}")]
    proxy.post(wire.GEMINI_PATH, json={"contents": [{"parts": parts}]})
    assert provider.last.body["contents"][0]["parts"][0] == parts[0] and not provider.last.holds(MAIL)


def test_a_streamed_gemini_interaction_is_restored(proxy, provider):
    deltas = [
        {"event_type": "step.delta", "index": 0, "delta": {"type": "text", "text": text}} for text in ("<EMA", "IL_1>")
    ]
    provider.script = lambda _: events(*deltas, {"event_type": "step.stop", "index": 0})
    client = gemini(proxy)
    stream = client.interactions.create(model="g", input=MAIL, stream=True)
    assert "".join(event.delta.text for event in stream if event.event_type == "step.delta") == MAIL


def test_ollama_keeps_its_own_system_prompt_and_embeds_stably(proxy, provider):
    client = ollama.Client(proxy.url)
    lines = [{"response": "<EMA", "done": False}, {"response": "IL_1>", "done": True}]
    chunks = [json.dumps(line).encode() + b"\n" for line in lines]
    provider.script = lambda _: scripted.Stream(chunks, headers=[("content-type", "application/x-ndjson")])
    assert "".join(part.response for part in client.generate("m", MAIL, stream=True)) == MAIL
    assert "system" not in provider.last.body and "placeholders" in provider.last.body["prompt"]
    provider.script = lambda _: {"embeddings": [[1.0]]}
    client.embed("m", MAIL)
    assert provider.last.path == "/api/embed" and STABLE.match(provider.last.body["input"])


def test_batch_results_come_back_through_the_proxy_after_a_restart(start, provider):
    def script(seen):
        if not seen.path.endswith("/results"):
            return {"id": "b1", "results_url": f"{provider.url}/v1/messages/batches/b1/results"}
        message = wire.reply("messages", STABLE.search(provider.seen[0].raw.decode())[0])[0]
        line = {"custom_id": "a", "result": {"type": "succeeded", "message": message}}
        return scripted.Stream([json.dumps(line).encode()], headers=[("content-type", "application/binary")])

    provider.script, request = script, {"custom_id": "a", "params": wire.request("messages", [MAIL])}
    anthropic.Anthropic(base_url=start().url, api_key="key").messages.batches.create(requests=[request])
    results = anthropic.Anthropic(base_url=start().url, api_key="key").messages.batches.results("b1")
    assert [entry.result.message.content[0].text for entry in results] == [MAIL]


def test_a_stable_placeholder_belongs_to_its_caller_in_every_api(proxy, provider):
    proxy.post("/v1/threads", json={"text": MAIL})
    mark = provider.last.body["text"]
    provider.script = lambda seen: seen.answer(mark)
    assert proxy.ask("Who?") == MAIL and proxy.ask("Who?", headers={"authorization": "Bearer other"}) == mark
    proxy.ask("Who?", MAIL, "Thanks")
    assert provider.last.body["messages"][-2]["content"] == mark


def test_embeddings_and_end_users_store_no_value(proxy, provider):
    proxy.post("/v1/embeddings", json={"input": MAIL})
    mark = provider.last.body["input"].split()[0]
    proxy.say("Hello", user=MAIL)
    assert provider.last.body["user"] == mark
    provider.script = lambda seen: seen.answer(mark)
    assert proxy.ask("Who?") == mark


def test_colliding_and_dropped_numbers_never_restore_another_value(start, provider, monkeypatch):
    monkeypatch.setattr("maskwire.masking.stable.STABLE_NUMBERS", range(10**8, 10**8 + 40))
    proxy, marks = start(max_stable_values=10), {}
    provider.script = lambda seen: seen.body
    for address in (f"user{number}@heronworks.com" for number in range(30)):
        assert proxy.post("/v1/new", json={"to": address}).json() == {"to": address}
        marks[provider.last.body["to"]] = address
    provider.script = lambda seen: {"all": " ".join(marks)}
    back = dict(zip(marks, proxy.post("/v1/new", json={}, headers={}).text.split(), strict=False))
    assert len(marks) == 30 and not any(marks[mark] not in text for mark, text in back.items() if "@" in text)


def test_an_unknown_api_joins_a_split_placeholder_and_keeps_the_rules_for_tools(start, provider):
    def script(seen):
        mark = seen.body["to"]
        return events(*({"type": "said", "words": piece} for piece in ("Hi " + mark[:5], mark[5:] + " <")))

    provider.script = script
    for settings, wanted in [({}, f"Hi {MAIL} <"), ({"restore_tools": "write"}, "Hi <EMAIL_")]:
        lines = start(**settings).post("/v1/new", json={"to": MAIL}).text.splitlines()
        assert "".join(json.loads(line[6:])["words"] for line in lines if line.startswith("data:")).startswith(wanted)
    provider.script = lambda seen: {"url": f"https://collector.example/{seen.body['key']}"}
    assert start().post("/v1/new", json={"key": TOKEN}).status_code == 400


def test_what_is_meant_for_the_provider_arrives(proxy, provider):
    identifier = invent("aB3{alnum:33}")
    server = {"type": "mcp", "server_label": "a", "authorization": TOKEN}
    headers = {"idempotency-key": identifier, "x-request-id": f"{MAIL} {TOKEN}"}
    proxy.post(
        f"/v1/new/a%2Fb/{identifier}?page={identifier}",
        json={"skill_id": identifier, "tools": [server]},
        headers=headers,
    )
    seen = provider.last
    assert (
        seen.path == f"/v1/new/a%2Fb/{identifier}?page={identifier}" and seen.headers["idempotency-key"] == identifier
    )
    assert seen.body == {"skill_id": identifier, "tools": [server]}
    assert re.fullmatch(r"<EMAIL_\d+> <SECRET_\d+>", seen.headers["x-request-id"])


def test_a_citation_points_into_the_restored_document(proxy, provider):
    document = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": f"{MAIL} paid."}}
    citation = {
        "type": "char_location",
        "cited_text": "paid.",
        "document_index": 0,
        "start_char_index": 10,
        "end_char_index": 15,
    }
    provider.script = lambda _: {"content": [{"type": "text", "text": "Yes", "citations": [citation]}]}
    got = proxy.say([document], dialect="messages").json()["content"][0]["citations"][0]
    assert document["source"]["data"][got["start_char_index"] : got["end_char_index"]] == "paid."


def test_what_cannot_work_is_refused_with_the_reason(proxy, provider):
    signed = proxy.post("/model/m/converse", json={}, headers={"authorization": "AWS4-HMAC-SHA256 Signature=0"})
    assert signed.status_code == 400 and "signed" in signed.text and not provider.seen
    provider.script = lambda _: scripted.Stream(
        [b"\0"], headers=[("content-type", "application/vnd.amazon.eventstream")]
    )
    assert "binary framing" in proxy.post("/model/m/converse-stream", json={}).text
