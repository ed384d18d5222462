"""Numbering, ownership and the append-only history."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from maskwire.dialects.dialect import NOTE
from tests.support import wire
from tests.support.invented import MAIL, OTHER, PASSWORD, PHONE, TOKEN

TOOLS = [{"type": "function", "function": {"name": "act"}}]
STRANGER = {"authorization": "Bearer caller-two"}


def says(provider, text=None, call=None, thought=None):
    provider.script = lambda seen: seen.answer(text, call, thought)


def test_receipt(proxy):
    headers = proxy.say(f"{PHONE} {MAIL} {OTHER} {MAIL}").headers
    assert headers["x-mask-counts"] == "EMAIL=2,PHONE=1"
    assert headers["x-mask-conversation-id"].isalnum()


@pytest.mark.parametrize(
    "header",
    [
        "x-mask-conversation",
        "session-id",
        "x-claude-code-session-id",
        "x-opencode-session-id",
        "x-deepseek-harness-session-id",
    ],
)
def test_a_name_restores_the_whole_table_for_its_owner_alone(proxy, provider, header):
    proxy.ask(MAIL, headers={header: "one"})
    says(provider, "<EMAIL_1>")
    assert proxy.ask("who?", headers={header: "one"}) == MAIL
    assert proxy.ask("who?", headers={header: "two"}) == "<EMAIL_1>"
    assert proxy.ask("who?", headers={header: "one"} | STRANGER) == "<EMAIL_1>"


def test_single_user_survives_a_new_credential(start, provider):
    proxy = start(single_user=True)
    proxy.ask(MAIL, name="one")
    says(provider, "<EMAIL_1>")
    assert proxy.ask("who?", name="one", headers=STRANGER) == MAIL


def test_strangers_with_one_opening_get_a_table_each(proxy, provider):
    proxy.ask("hi")
    first = proxy.say("hi", "hello", MAIL)
    says(provider, "<EMAIL_1> <EMAIL_2>")
    second = proxy.say("hi", "hello", OTHER)
    assert f"{OTHER} <EMAIL_2>" in second.text
    assert first.headers["x-mask-conversation-id"] != second.headers["x-mask-conversation-id"]
    assert MAIL not in proxy.ask("hi", "hello", "repeat <EMAIL_1>")


def test_a_signed_block_carries_what_its_request_did(proxy, provider):
    says(provider, "noted", thought=("it is <EMAIL_1>", "signature-1"))
    content = proxy.say("hi", "hello", MAIL, dialect="messages").json()["content"]
    says(provider, "<EMAIL_1>")
    assert proxy.say("summary", content, "who?", dialect="messages").json()["content"][0]["text"] == MAIL
    assert provider.last.body["messages"][1]["content"] == content
    assert MAIL not in proxy.say("summary", content, "who?", dialect="messages", headers=STRANGER).text


@pytest.mark.parametrize("state", [{"previous_response_id": "resp_gone"}, {"conversation": "conv_gone"}])
@pytest.mark.parametrize("name", [None, "one"])
def test_values_beside_forgotten_state_are_numbered_far_away(proxy, provider, state, name):
    assert MAIL in proxy.say(MAIL, dialect="responses", name=name, **state).text
    first = provider.last.said
    assert int(first.strip("<EMAIL_>")) >= 10**6
    proxy.say(MAIL, dialect="responses", name=name, **state)
    assert provider.last.said == first


@pytest.mark.parametrize("dialect", wire.PATHS)
@pytest.mark.parametrize("stream", [False, True])
def test_a_call_with_a_placeholder_that_cannot_be_restored_is_stopped(proxy, provider, dialect, stream):
    proxy.say("hi", dialect=dialect, metadata={"about": MAIL})
    says(provider, call=("write", json.dumps({"to": "<EMAIL_1>"})))
    response = proxy.say("hi", "hello", "write it", dialect=dialect, stream=stream)
    assert "The call was stopped" in response.text and MAIL not in response.text
    assert response.status_code == (200 if stream else 400)


def test_a_call_may_hold_a_placeholder_that_was_never_ours(proxy, provider):
    says(provider, call=("write", json.dumps({"template": "<EMAIL_7> <T_1>"})))
    assert "<EMAIL_7> <T_1>" in proxy.say(MAIL).text
    assert proxy.admin("GET /mask/status").json()["unknown_placeholders"] == 2


def test_a_call_is_stopped_when_only_forgotten_thinking_knew_the_value(proxy, provider):
    says(provider, call=("write", json.dumps({"to": "<EMAIL_1>"})))
    thinking = [{"type": "thinking", "thinking": "it is <EMAIL_1>", "signature": "from-before"}]
    assert proxy.say("summary", thinking, OTHER, dialect="messages").status_code == 400
    assert provider.last.said == "<EMAIL_2>"


def test_what_was_sent_goes_the_same_way_and_a_repeat_of_it_is_masked(proxy, provider):
    early = f"is {PASSWORD} a word?"
    proxy.ask(early)
    proxy.ask(early, "no", f"password: {PASSWORD}", "ok", early)
    assert [message["content"] for message in provider.last.body["messages"][::2]] == [
        early,
        "password: <SECRET_1>",
        "is <SECRET_1> a word?",
    ]


def test_a_history_never_sent_before_is_masked_throughout(proxy, provider):
    proxy.ask(f"is {PASSWORD} a word?", "no", f"password: {PASSWORD}")
    assert not provider.last.holds(PASSWORD)


def test_signed_history_is_rebuilt_alike_by_a_new_process(start, provider):
    thinking = [{"type": "thinking", "thinking": "hm", "signature": "signature-1"}]
    turns, person = (
        [f"is {PASSWORD} a word? {MAIL}", thinking, f"password: {PASSWORD} {OTHER}"],
        {"user_id": "a@heronworks.com"},
    )
    first = start(store="memory")
    first.say(*turns[:1], dialect="messages", metadata=person)
    first.say(*turns, dialect="messages", metadata=person)
    start(store="memory").say(*turns, dialect="messages", metadata=person)
    assert provider.seen[2].body["messages"] == provider.seen[1].body["messages"]


def test_only_distinctive_secrets_follow_a_caller(proxy, provider):
    proxy.ask(f"A_PASSWORD={PASSWORD}\nB_PASSWORD=postgres")
    proxy.ask(f"{PASSWORD} on postgres")
    assert provider.last.said == "<SECRET_1> on postgres"
    proxy.ask(f"{PASSWORD} on postgres", headers=STRANGER)
    assert provider.last.holds(PASSWORD)


def test_a_weak_password_does_not_rewrite_the_protocol(proxy, provider):
    text, headers = "A_PASSWORD=chat\nB_PASSWORD=auto\nC_PASSWORD=python", {"user-agent": "python 3"}
    assert proxy.ask(text, tool_choice="auto", headers=headers) == text
    seen = provider.last
    assert (seen.path, seen.body["tool_choice"], seen.headers["user-agent"]) == (
        "/v1/chat/completions",
        "auto",
        "python 3",
    )
    assert seen.said.count("<SECRET_") == 3


def test_concurrent_requests_agree(proxy, provider):
    texts = [f"p{n % 20}@heronworks.com" for n in range(80)]
    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(lambda text: proxy.ask(text, name="one"), texts)) == texts
    assert len({seen.said for seen in provider.seen}) == 20


@pytest.mark.parametrize(
    ("turns", "fields", "taught"),
    [
        (["hi"], {}, False),
        ([MAIL], {}, True),
        (["hi", "hello", MAIL], {}, False),
        (["hi"], {"tools": TOOLS}, True),
        (["hi"], {"reasoning_effort": "low"}, True),
    ],
)
def test_the_note_is_there_from_the_start_or_never(proxy, provider, turns, fields, taught):
    proxy.say(*turns, **fields)
    assert provider.last.holds(NOTE) == taught


def test_the_note_comes_last_in_each_system_prompt(start, proxy, provider):
    proxy.say(MAIL, dialect="messages", system=[{"type": "text", "text": "first"}])
    assert [block["text"] for block in provider.last.body["system"]] == ["first", NOTE]
    provider.script = lambda seen: seen.answer("ok") | {"instructions": seen.body.get("instructions")}
    reply = proxy.say(MAIL, dialect="responses", instructions="first").json()
    assert (provider.last.body["instructions"], reply["instructions"]) == (f"first\n\n{NOTE}", "first")
    proxy.say("nothing private", dialect="responses", previous_response_id=reply["id"])
    assert provider.last.body["instructions"] == NOTE
    start(teach_model=False).say(MAIL)
    assert not provider.last.holds(NOTE)


@pytest.mark.parametrize("known", [True, False])
def test_a_stored_response_of_another_table_never_gets_this_names_values(start, proxy, provider, known):
    stored = (proxy if known else start(store="memory")).say(MAIL, dialect="responses", name="one").json()["id"]
    proxy.say(OTHER, dialect="responses", name="two")
    says(provider, "<EMAIL_1>")
    reply = proxy.say("who?", dialect="responses", name="two", previous_response_id=stored).text
    assert "<EMAIL_1>" in reply
    provider.script = lambda seen: seen.answer(seen.said)
    assert proxy.ask(f"again: {OTHER}", name="two") == f"again: {OTHER}"
    assert int(provider.last.said.rpartition("_")[2][:-1]) >= 10**6


@pytest.mark.parametrize("dialect", ["messages", "responses"])
def test_a_fork_under_a_new_name_keeps_the_numbers_of_its_signed_history(proxy, provider, dialect):
    proxy.say(OTHER, dialect=dialect, name="one")
    says(provider, "noted", thought=("it is <EMAIL_2>", "sealed-1"))
    reply = proxy.say(MAIL, dialect=dialect, name="one").json()
    body = wire.request(dialect, [MAIL, reply.get("content"), f"mail {MAIL}"])
    if dialect == "responses":
        body["input"][1:2] = reply["output"]
    says(provider, "<EMAIL_1> <EMAIL_2>")
    forked = proxy.post(wire.PATHS[dialect], json=body, headers={"x-mask-conversation": "two"})
    assert provider.last.said == "mail <EMAIL_2>" and f"<EMAIL_1> {MAIL}" in forked.text


@pytest.mark.parametrize("header", ["x-portkey-api-key", "cf-aig-authorization", "x-functions-key", "cookie"])
def test_any_credential_tells_callers_apart_and_reaches_the_provider(proxy, provider, header):
    if header == "cookie":
        del proxy.headers["authorization"]
    proxy.ask(MAIL, name="one", headers={header: TOKEN})
    assert provider.last.headers[header] == TOKEN
    says(provider, "<EMAIL_1>")
    assert [proxy.ask("who?", name="one", headers={header: key}) for key in (TOKEN, "other")] == [MAIL, "<EMAIL_1>"]


def test_a_rotating_cookie_beside_a_key_changes_nothing(proxy, provider):
    proxy.ask(MAIL, name="one", headers={"cookie": "a=1"})
    says(provider, "<EMAIL_1>")
    assert proxy.ask("who?", name="one", headers={"cookie": "a=2"}) == MAIL


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("secret", "written"),
    [
        ("x9Z", "It is <SECRET_1>."),
        ("sunshine", "<SECRET_1>2024, my<SECRET_1> or <SECRET_1>Prod"),
        ("sunshine", "é<SECRET_1> <SECRET_1><SECRET_1>"),
    ],
)
def test_what_a_reply_restored_is_masked_when_it_comes_back(proxy, provider, stream, secret, written):
    says(provider, written)
    proxy.say(f"DB_PASSWORD={secret}", stream=stream)
    proxy.say(f"DB_PASSWORD={secret}", written.replace("<SECRET_1>", secret), "go on")
    assert not provider.last.holds(secret)


def test_in_a_stored_chain_a_repeated_text_is_a_new_message(proxy, provider):
    chain = {}
    for text in (PASSWORD, f"password={PASSWORD}", PASSWORD):
        chain = {"previous_response_id": proxy.say(text, dialect="responses", **chain).json()["id"]}
    assert provider.last.said == "<SECRET_1>"


def test_items_added_to_a_stored_conversation_are_restored_later(proxy, provider):
    provider.script = lambda _: {"id": "conv_1", "object": "conversation"}
    proxy.post("/v1/conversations", json={})
    provider.script = lambda _: {"object": "list", "data": []}
    proxy.post("/v1/conversations/conv_1/items", json={"items": [{"role": "user", "content": MAIL}]})
    says(provider, "<EMAIL_1>")
    assert MAIL in proxy.say("who?", dialect="responses", conversation="conv_1").text


def test_a_weak_password_renames_no_key_and_no_parameter(proxy, provider):
    tools = [{"name": "act", "input_schema": {"properties": {"cache_id": {}}, "required": ["cache_id"]}}]
    proxy.say("DB_PASSWORD=cache", dialect="messages", tools=tools, prompt_cache_key="a")
    assert (provider.last.body["tools"], provider.last.body["prompt_cache_key"]) == (tools, "a")
    assert provider.last.said == "DB_PASSWORD=<SECRET_1>"


def test_the_note_stays_before_signed_thinking_when_thinking_is_switched_off(proxy, provider):
    says(provider, "ok", thought=("hm", "signature-1"))
    content = proxy.say("hi", dialect="messages", thinking={"type": "adaptive"}).json()["content"]
    proxy.say("hi", content, "more", dialect="messages")
    assert [seen.body["system"] for seen in provider.seen] == [NOTE, NOTE]


def test_a_cache_mark_is_no_part_of_a_history(proxy):
    block = {"type": "text", "text": "hi"}
    marked = block | {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
    replies = proxy.say([marked], dialect="messages"), proxy.say([block], "hello", [marked], dialect="messages")
    assert len({reply.headers["x-mask-conversation-id"] for reply in replies}) == 1


def test_a_compacted_history_finds_its_table_by_the_summary(proxy, provider):
    summary = [{"type": "compaction", "content": "the user is <EMAIL_1>"}]
    provider.script = lambda seen: seen.answer("") | {"content": summary}
    proxy.say(MAIL, dialect="messages")
    says(provider, call=("send", json.dumps({"to": "<EMAIL_1>"})))
    assert MAIL in proxy.say("go on", summary, "mail her", dialect="messages").text


def test_a_fork_keeps_masking_what_its_parent_found_and_is_switched_on_its_own(proxy, provider):
    says(provider, "noted", thought=("hm", "signature-1"))
    parent = proxy.say("password=hunter2", dialect="messages", name="parent")
    proxy.admin("POST /mask/off", {"conversation": parent.headers["x-mask-conversation-id"]})
    proxy.say("summary", parent.json()["content"], "use hunter2", dialect="messages", name="fork")
    proxy.say("log in with hunter2", dialect="messages", name="fork")
    assert [seen.said for seen in provider.seen[1:]] == ["use <SECRET_1>", "log in with <SECRET_1>"]


def test_an_unknown_reference_unmasks_nothing(proxy, provider):
    proxy.say("password=hunter2", dialect="responses", name="one")
    proxy.say("use hunter2", dialect="responses", name="one", conversation="conv_elsewhere")
    assert not provider.last.holds("hunter2")


def test_a_weak_password_is_masked_in_descriptions_and_in_the_keys_of_a_call(proxy, provider):
    body = wire.request("messages", ["password=hunter2"], tools=[{"name": "act", "description": "Uses hunter2"}])
    body["messages"] += wire.tool_turn("messages", "t1", {"hunter2": "x"}, "done")
    proxy.post(wire.PATHS["messages"], json=body)
    assert not provider.last.holds("hunter2")


def test_another_thread_of_the_same_name_does_not_bring_the_note_into_a_signed_history(proxy, provider):
    says(provider, "ok", thought=("hm", "signature-1"))
    content = proxy.say("hi", dialect="messages", name="one").json()["content"]
    says(provider, "ok")
    proxy.say("other", dialect="messages", name="one", tools=[{"name": "act"}])
    proxy.say("hi", content, "more", dialect="messages", name="one")
    assert not provider.last.holds(NOTE)


@pytest.mark.parametrize("restore", ["inline", "never"])
def test_a_value_stays_masked_after_the_message_with_its_label_is_pruned(start, provider, restore):
    proxy, replies = start(restore=restore), (f"Reply number {number}, which nobody else got." for number in range(9))
    provider.script = lambda seen: seen.answer(next(replies))
    turns = ["passport number: 533812746"]
    for text in ("go on", "is 533812746 valid?", "and 533812746 again?"):
        turns = [turns[-1], proxy.ask(*turns), text]
    proxy.ask(*turns)
    assert not any(seen.holds("533812746") for seen in provider.seen)
    provider.script = lambda seen: seen.answer("ok")
    proxy.ask("hello", "Reply", "533812746")
    assert provider.last.said == "533812746"
