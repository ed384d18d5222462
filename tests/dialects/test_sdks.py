"""The real SDKs, over a socket."""

import json

import anthropic
import openai
import pytest

from tests.support import scripted, wire
from tests.support.invented import CARD, KEY_BLOCK, KEY_LINES, MAIL, OTHER, PASSWORD, PHONE, TOKEN

FILE = (
    f'OWNER={MAIL}\nDB_PASSWORD="{PASSWORD}"\nTOKEN={TOKEN}\nDIR=C:\\new\nKEY="{KEY_BLOCK}"\n{{"card": {CARD}}} '
    "<EMAIL_1>\n"
)
HIDDEN = [MAIL, PASSWORD, TOKEN, CARD, *KEY_LINES]
TURN = [{"role": "user", "content": FILE}]


@pytest.fixture
def client(proxy):
    return openai.OpenAI(base_url=f"{proxy.url}/v1", api_key="caller-one", max_retries=0)


@pytest.fixture
def claude(proxy):
    return anthropic.Anthropic(base_url=proxy.url, api_key="caller-one", max_retries=0)


@pytest.fixture
def writes_back(provider):
    provider.script = lambda seen: seen.answer(
        seen.said, ("write", json.dumps({"content": seen.said})), (seen.said, "sig")
    )
    yield
    assert [value for value in HIDDEN if provider.last.holds(value)] == []


@pytest.mark.parametrize("stream", [False, True])
def test_chat(client, writes_back, stream):
    if stream:
        with client.chat.completions.stream(model="m", messages=TURN) as events:
            message = events.get_final_completion().choices[0].message
    else:
        message = client.chat.completions.create(model="m", messages=TURN).choices[0].message
    assert message.content == message.reasoning_content == FILE
    assert json.loads(message.tool_calls[0].function.arguments) == {"content": FILE}


@pytest.mark.parametrize("stream", [False, True])
def test_responses(client, writes_back, stream):
    if stream:
        with client.responses.stream(model="m", input=TURN) as events:
            assert "".join(event.delta for event in events if event.type == "response.output_text.delta") == FILE
            response = events.get_final_response()
    else:
        response = client.responses.create(model="m", input=TURN)
    assert response.output_text == FILE
    assert json.loads(response.output[-1].arguments) == {"content": FILE}


@pytest.mark.parametrize("stream", [False, True])
def test_messages(claude, provider, writes_back, stream):
    if stream:
        with claude.messages.stream(model="m", max_tokens=9, messages=TURN) as events:
            assert "".join(events.text_stream) == FILE
            message = events.get_final_message()
    else:
        message = claude.messages.create(model="m", max_tokens=9, messages=TURN)
    thinking, text, call = message.content
    assert (thinking.thinking, text.text, call.input) == (provider.last.said, FILE, {"content": FILE})


def test_other_endpoints(client, claude, provider):
    provider.script = lambda seen: {
        "data": [],
        "results": [],
        "input_tokens": 3,
        "choices": [{"index": 0, "text": "<EMAIL_1>"}],
    }
    assert client.completions.create(model="m", prompt=MAIL).choices[0].text == MAIL
    client.moderations.create(input=[{"type": "text", "text": MAIL}])
    client.responses.input_tokens.count(model="m", input=MAIL)
    client.responses.compact(model="m", input=MAIL)
    assert claude.messages.count_tokens(model="m", messages=TURN).input_tokens == 3
    assert list(client.models.list()) == []
    provider.script = lambda seen: {"data": [{"index": 0, "embedding": [0.5]}]}
    assert client.embeddings.create(model="m", input=[MAIL, PHONE]).data[0].embedding == [0.5]
    assert [text.partition("_")[0] for text in provider.last.body["input"]] == ["<EMAIL", "<PHONE"]
    assert len(provider.seen) == 7 and not any(seen.holds(MAIL) for seen in provider.seen)


def test_stored_responses_and_conversations(client, provider):
    first = client.responses.create(model="m", input=MAIL)
    stored = wire.reply("responses", "<EMAIL_1> <EMAIL_2>")[0]
    provider.script = lambda seen: (
        {"object": "list", "data": stored["output"]}
        if "items" in seen.path
        else {"id": "conv_1", "object": "conversation"}
        if "conv" in seen.path
        else stored
    )
    assert (
        client.responses.create(model="m", input=OTHER, previous_response_id=first.id).output_text == f"{MAIL} {OTHER}"
    )
    assert client.responses.retrieve(stored["id"]).output_text == f"{MAIL} {OTHER}"
    assert client.responses.input_items.list(first.id).data[0].content[0].text == f"{MAIL} <EMAIL_2>"

    conversation = client.conversations.create(items=[{"role": "user", "content": OTHER}])
    assert client.responses.create(model="m", input=MAIL, conversation=conversation.id).output_text == f"{OTHER} {MAIL}"
    assert not any(seen.holds(MAIL) or seen.holds(OTHER) for seen in provider.seen)


def test_azure_paths(start, provider):
    proxy = start(upstream=provider.url)
    client = openai.AzureOpenAI(azure_endpoint=proxy.url, api_key=TOKEN, api_version="2026-01-01")
    assert client.chat.completions.create(model="d", messages=TURN).choices[0].message.content == FILE
    assert provider.last.path == "/openai/deployments/d/chat/completions?api-version=2026-01-01"
    assert provider.last.headers["api-key"] == TOKEN and not provider.last.holds(MAIL)


@pytest.mark.parametrize("ending", [[], [None], [b'data: {"cut']], ids=["closed", "dropped", "inside an event"])
def test_a_broken_stream_raises_in_every_sdk(client, claude, provider, ending):
    provider.script = lambda seen: scripted.Stream(
        [*map(wire.frame, wire.reply(seen.dialect, "one two three")[1][:4]), *ending]
    )
    with pytest.raises(openai.APIError, match="maskwire: the provider"):
        list(client.chat.completions.create(model="m", messages=TURN, stream=True))
    with pytest.raises(openai.APIError, match="maskwire: the provider"):
        list(client.responses.create(model="m", input=TURN, stream=True))
    with pytest.raises(anthropic.APIError, match="maskwire: the provider"):
        list(claude.messages.create(model="m", max_tokens=9, messages=TURN, stream=True))


def test_refusals_take_each_sdks_shape(client, claude, provider):
    with pytest.raises(openai.BadRequestError, match="check_embedding_ctx_length=False"):
        client.embeddings.create(model="m", input=[[1, 2]])
    with pytest.raises(openai.BadRequestError, match="MASKWIRE_PASSTHROUGH"):
        client.audio.transcriptions.create(file=b"sound", model="m")
    with pytest.raises(anthropic.BadRequestError) as raised:
        claude.messages.create(model="m", max_tokens=9, messages=TURN, extra_headers={"origin": "https://a.example"})
    assert (raised.value.body["type"], raised.value.body["error"]["type"]) == ("error", "invalid_request_error")
    assert provider.seen == []


@pytest.mark.parametrize("stream", [False, True])
def test_echo_shows_both_sides(start, stream):
    url, expected = start(upstream="echo").url, f"Provider saw: ask <EMAIL_1>\nRestored: ask {MAIL}"
    client, claude = (
        openai.OpenAI(base_url=f"{url}/v1", api_key="none"),
        anthropic.Anthropic(base_url=url, api_key="none"),
    )
    turn = [{"role": "user", "content": f"ask {MAIL}"}]
    chat = client.chat.completions.create(model="echo", messages=turn, stream=stream)
    response = client.responses.create(model="echo", input=turn, stream=stream)
    message = claude.messages.create(model="echo", max_tokens=9, messages=turn, stream=stream)
    if stream:
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chat) == expected
        assert list(response)[-1].response.output_text == expected
        assert "".join(event.delta.text for event in message if event.type == "content_block_delta") == expected
    else:
        assert chat.choices[0].message.content == response.output_text == message.content[0].text == expected
    assert [model.id for model in client.models.list()] == ["echo"]
