"""Each thing that a fork takes over from its parent, and each that it must not."""

import json

import pytest

from maskwire.dialects.dialect import NOTE
from tests.support.invented import MAIL, OTHER, PASSWORD
from tests.support.offline import Offline

NUMBER = "536418872"
CALL = ("send", json.dumps({"to": "<EMAIL_1>"}))


@pytest.fixture
def proxy():
    return Offline()


def stored(proxy, said, name="parent", after=None, **options):
    link = {"previous_response_id": after.reply["id"]} if after else {}
    return proxy.say(said, dialect="responses", name=name, **link, **options)


def signed(signature, text="hm"):
    return [{"type": "thinking", "thinking": text, "signature": signature}]


def test_the_values_that_its_link_carried_and_no_others(proxy):
    stored(proxy, OTHER)
    fork = stored(proxy, "who?", "fork", stored(proxy, MAIL), text="<EMAIL_1> <EMAIL_2>")
    assert f"<EMAIL_1> {MAIL}" in fork.got


def test_each_link_keeps_to_what_it_carried_after_the_parent_is_gone(proxy):
    first = proxy.say(MAIL, dialect="messages", thought=("hm", "one"))
    proxy.say(MAIL, signed("one"), OTHER, dialect="messages", thought=("hm", "two"))
    proxy.say("x", signed("one"), "y", signed("two"), "z", dialect="messages", name="fork")
    proxy.forget(first.conversation)
    assert f"{MAIL} <EMAIL_2>" in proxy.say("a", signed("one"), "b", dialect="messages", text="<EMAIL_1> <EMAIL_2>").got


@pytest.mark.parametrize("name", ["fork", ""])
def test_the_earlier_responses_of_its_chain_and_no_later_one(proxy, name):
    first = stored(proxy, MAIL)
    second = stored(proxy, "go on", after=first)
    later = stored(proxy, OTHER, after=second)
    stored(proxy, "who?", name, second)
    proxy.forget(first.conversation)
    assert MAIL in stored(proxy, "again", name, first, call=CALL).got
    assert OTHER not in stored(proxy, "again", name, later, text="<EMAIL_2>").got


def test_the_clients_own_placeholders(proxy):
    fork = stored(proxy, MAIL, "fork", stored(proxy, "Dear <EMAIL_1>"), call=CALL)
    assert fork.texts == ["<EMAIL_2>"] and "<EMAIL_1>" in fork.got


def test_numbers_that_the_model_made_up(proxy):
    assert stored(proxy, MAIL, "fork", stored(proxy, "hi", text="say <EMAIL_1>")).texts == ["<EMAIL_2>"]


def test_a_number_that_means_something_else_here_is_doubtful(proxy):
    stored(proxy, OTHER, "fork")
    assert "was stopped" in stored(proxy, "go", "fork", stored(proxy, MAIL), call=CALL).refusal


def test_doubts(proxy):
    proxy.say(MAIL, signed("lost", "to <EMAIL_1>"), "go", dialect="messages", name="a", thought=("hm", "known"))
    fork = proxy.say("x", signed("known"), "go", dialect="messages", name="b", call=CALL)
    assert "was stopped" in fork.refusal


def test_far_numbering_and_the_knowledge_that_values_were_lost(proxy):
    stored(proxy, OTHER, "used")
    parent = stored(proxy, "hi", previous_response_id="resp_lost")
    assert len(stored(proxy, MAIL, "fork", parent).texts[0]) > len("<EMAIL_999999>")
    for name in ("fork", "used"):
        assert "was stopped" in stored(proxy, "go", name, parent, call=CALL).refusal


def test_what_a_named_parent_knew_stays_masked(proxy):
    stored(proxy, f"ssn: {NUMBER}")
    assert stored(proxy, f"is it {NUMBER}?", "fork", stored(proxy, "hi")).texts == ["is it <SSN_1>?"]


def test_other_spellings_of_its_values(proxy):
    proxy.say('password="Xk%38%37Tq"')
    proxy.say('password="Xk%38%37Tq"', "ok", "one way")
    assert "Xk87Tq" not in proxy.say('password="Xk%38%37Tq"', "ok", "type Xk87Tq").texts[-1]


def test_nothing_that_a_stranger_added_after_the_shared_part(proxy):
    proxy.say("hi")
    proxy.say("hi", "ok", f'ssn: {NUMBER} password="Xk%38%37Tq"')
    assert proxy.say("hi", "ok", f"order {NUMBER} Xk87Tq").texts[-1] == f"order {NUMBER} Xk87Tq"


def test_how_its_history_was_sent(proxy):
    early = f"is {PASSWORD} a word?"
    proxy.say(early)
    proxy.say(early, "ok", f"password: {PASSWORD}")
    assert proxy.say(early, "ok", f"or {PASSWORD}").texts == [early, "ok", "or <SECRET_1>"]


def test_the_wordings_of_its_history_outlive_the_parent(proxy):
    parent = proxy.say(f"ssn: {NUMBER}", text="Noted: <SSN_1>")
    history = [f"ssn: {NUMBER}", f"Noted: {NUMBER}"]
    proxy.say(*history, "one way")
    proxy.say(*history, "another way")
    proxy.forget(parent.conversation)
    assert proxy.say("trimmed", history[1], "bye").texts[1] == "Noted: <SSN_1>"


def test_the_note(proxy):
    assert stored(proxy, "hi", "fork", stored(proxy, MAIL)).sent["instructions"] == NOTE
    assert "instructions" not in stored(proxy, MAIL, "other fork", stored(proxy, "hi")).sent


def test_the_lock():
    proxy = Offline(guardian=True)
    proxy.say("Help", "What is your salary?", "I earn $92,000 a year.", dialect="messages", thought=("hm", "one"))
    proxy.switch(on=False)
    proxy.say("x", signed("one"), "y", dialect="messages", name="fork")
    assert proxy.say(MAIL, dialect="messages", name="fork").texts == ["<EMAIL_1>"]


def test_nothing_through_a_link_of_another_end_user(proxy):
    parent = stored(proxy, MAIL, None, user="alice")
    assert MAIL not in stored(proxy, "who?", None, parent, user="bob", text="<EMAIL_1>").got
    assert MAIL in stored(proxy, "who?", None, parent, text="<EMAIL_1>").got
