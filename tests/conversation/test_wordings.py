"""Texts that come back: the model's own words, and messages in a new place."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import wire
from tests.support.invented import CARD, MAIL, OTHER
from tests.support.offline import Offline, interleave

NUMBER = "536418872"


def send(proxy, *messages, dialect="chat"):
    body = {"messages": list(messages)}
    return interleave([proxy.exchange(dialect, body, lambda _: wire.reply(dialect, "ok")[0])])[0]


def user(text):
    return {"role": "user", "content": text}


def calling(arguments):
    return {"role": "assistant", "tool_calls": [{"function": {"name": "act", "arguments": arguments}}]}


words = st.lists(
    st.sampled_from(
        ["<EMAIL_1>", "<EMAIL\\_1>", "&lt;EMAIL_1&gt;", "<EMAIL_9>", OTHER, '"', "\\", "\n", " ", "é", "🙂"]
    ),
    max_size=6,
).map("".join)


@given(words, words, st.booleans())
def test_a_call_goes_back_as_written_however_it_is_serialised(key, text, ascii_only):
    proxy, said = Offline(), f'{MAIL} {{"card": {CARD}}}'
    written = {f"k{key}": [text, "<BANK_CARD_1>", 13812345678]}
    call = proxy.say(said, call=("act", json.dumps(written))).reply["choices"][0]["message"]["tool_calls"][0]
    again = json.dumps(json.loads(call["function"]["arguments"]), ensure_ascii=ascii_only, indent=1)
    sent = send(proxy, user(said), calling(again)).sent["messages"][-1]
    assert json.loads(sent["tool_calls"][0]["function"]["arguments"]) == written


def test_words_that_the_client_trimmed_go_back_as_written():
    proxy = Offline()
    proxy.say(MAIL, text=f"\n\nAsk <email_1> or {OTHER} \n")
    assert proxy.say(MAIL, f"Ask {MAIL} or {OTHER}", "go").texts[1] == f"Ask <email_1> or {OTHER}"


@pytest.mark.parametrize("changed", ['{"a": "fine", "b": "%s"}', '{"a": "fine"} %s', '{"a": "fine", %s}'])
def test_a_call_that_the_client_added_to_is_masked(changed):
    proxy = Offline()
    proxy.say("go", call=("act", '{"a": "fine", "b": "fine"}'))
    assert OTHER not in json.dumps(send(proxy, user("go"), calling(changed % OTHER)).sent)


def test_the_models_words_are_masked_when_the_user_says_them():
    proxy = Offline()
    proxy.say("go", text=OTHER)
    assert proxy.say("go", OTHER, OTHER).texts[1:] == [OTHER, "<EMAIL_1>"]


def test_a_call_brings_its_values_into_a_window_that_has_slid():
    proxy = Offline()
    proxy.say(f"ssn: {NUMBER}", call=("act", '{"note": "line\\n<SSN_1>"}'))
    slid = send(proxy, calling(json.dumps({"note": f"line\n{NUMBER}"})), user(f"thanks for {NUMBER}"))
    assert NUMBER not in json.dumps(slid.sent)


def test_a_message_brings_nothing_to_another_end_user():
    proxy = Offline()
    proxy.say(f"ssn: {NUMBER}", "ok", f"order {NUMBER}", user="alice")
    assert proxy.say(f"order {NUMBER}", user="bob").texts == [f"order {NUMBER}"]
    assert proxy.say(f"order {NUMBER}", user="alice").texts == ["order <SSN_1>"]


def test_a_placeholder_left_in_a_reply_is_not_given_to_someone_else_after_a_slide():
    proxy = Offline(restore="file")
    proxy.say(MAIL, text="Write to <EMAIL_1>")
    assert proxy.say(OTHER, "Write to <EMAIL_1>", "go").texts[:2] == ["<EMAIL_2>", "Write to <EMAIL_1>"]


def test_a_placeholder_that_the_model_guessed_gives_no_right_to_its_value():
    proxy = Offline()
    proxy.say("hi", metadata={"about": MAIL})
    proxy.say("hi", "ok", "guess", text="Maybe <EMAIL_1>")
    assert MAIL not in proxy.say("hi", "ok", "guess", "Maybe <EMAIL_1>", "again", text="<EMAIL_1>").got
