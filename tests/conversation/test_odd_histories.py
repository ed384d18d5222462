"""Histories that clients trim, summarise or share in unusual ways."""

import json

import pytest

from tests.support import wire
from tests.support.invented import MAIL, OTHER
from tests.support.offline import Offline, interleave

SEND = ("send", '{"to": "<EMAIL_1>"}')
PASSPORT = "533380006"


def user(text):
    return {"role": "user", "content": text}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def exchange(proxy, dialect, body, name=None, text="ok", call=None, thought=None):
    reply = wire.reply(dialect, text, call, thought)[0]
    return interleave([proxy.exchange(dialect, {"model": "m", **body}, lambda _: reply, name)])[0]


@pytest.mark.parametrize(
    ("dialect", "turn"),
    [
        ("chat", assistant("ok", reasoning_details=[{"type": "reasoning.text", "text": "Send it to <EMAIL_1>"}])),
        ("messages", assistant([{"type": "mcp_tool_use", "id": "x", "name": "crm", "input": {"q": "<EMAIL_1>"}}])),
    ],
)
def test_a_number_in_the_providers_own_text_is_not_given_to_another_person(dialect, turn):
    result = exchange(Offline(), dialect, {"messages": [user(f"Never write to {OTHER}"), turn, user("go")]}, call=SEND)
    assert result.refusal and "<EMAIL_1>" not in result.texts[0]


def test_a_plain_word_does_not_replace_the_placeholder_that_restored_to_it():
    proxy, history = Offline(), [user("connect with DB_PASSWORD=postgres")]
    first = exchange(
        proxy, "chat", {"messages": history}, "n", call=("db", '{"password":"<SECRET_1>","user":"postgres"}')
    )
    history += [first.reply["choices"][0]["message"], user("go on")]
    call = exchange(proxy, "chat", {"messages": history}, "n").sent["messages"][-2]["tool_calls"][0]
    assert json.loads(call["function"]["arguments"])["password"] == "<SECRET_1>"


def test_a_summary_inside_a_longer_message_stays_masked():
    proxy, start = Offline(), [user("Context"), assistant("Got it")]
    exchange(proxy, "chat", {"messages": start[:1]}, text="Got it")
    exchange(proxy, "chat", {"messages": [*start, user(f"passport number: {PASSPORT}")]})
    exchange(
        proxy,
        "chat",
        {"messages": [*start, user(f"passport number: {PASSPORT}"), assistant("ok"), user("Sum up")]},
        text="Booked under <ID_CARD_1>.",
    )
    resumed = exchange(proxy, "chat", {"messages": [*start, user(f"Booked under {PASSPORT}.\n\nResume the task.")]})
    assert PASSPORT not in json.dumps(resumed.sent)


def test_a_system_block_stays_as_it_went_when_its_neighbour_changes():
    def body(turn, messages):
        blocks = [f"request {turn}", f"Recent commits: fix {PASSPORT}"]
        return {"system": [{"type": "text", "text": text} for text in blocks], "messages": messages}

    proxy = Offline()
    first = exchange(proxy, "messages", body(1, [user("hi")]), "n")
    second = exchange(proxy, "messages", body(2, [user("hi"), assistant("ok"), user(f"passport: {PASSPORT}")]), "n")
    assert second.sent["system"][1] == first.sent["system"][1]


def test_a_request_with_no_end_user_does_not_open_a_container_to_others():
    proxy, made = Offline(), wire.reply("responses", "x")[0] | {"id": "conv_1"}
    interleave([proxy.exchange("responses", {"model": "m", "input": []}, lambda _: made)])
    exchange(proxy, "responses", {"input": [user(MAIL)], "conversation": "conv_1", "user": "one"})
    exchange(proxy, "responses", {"input": [user("ping")], "conversation": "conv_1"})
    other = exchange(
        proxy, "responses", {"input": [user("who")], "conversation": "conv_1", "user": "two"}, text="<EMAIL_1>"
    )
    assert MAIL not in other.got


def test_an_unknown_link_makes_the_numbers_before_it_doubtful_in_forks_too():
    proxy, ask = Offline(), {"input": [user(f"mail {MAIL}")]}
    exchange(proxy, "responses", ask, "n")
    lost = exchange(proxy, "responses", {"input": [user("go")], "previous_response_id": "resp_unknown"}, "n")
    assert exchange(proxy, "responses", ask, "n", call=SEND).refusal
    fork = {"input": [user("again")], "previous_response_id": lost.reply["id"]}
    assert "<EMAIL_1>" not in exchange(proxy, "responses", fork | {"input": [user(OTHER)]}, "m").texts[0]
