"""Which conversation a request joins, and what follows when its links are unknown."""

import json

import pytest

from tests.support.invented import MAIL, OTHER
from tests.support.offline import Offline, PausingBackend

NUMBER = "536418872"


@pytest.fixture
def proxy():
    return Offline()


def call_to(placeholder):
    return "send", json.dumps({"to": placeholder})


def signed(text):
    return [{"type": "thinking", "thinking": text, "signature": "from-before"}]


def test_a_history_goes_on_whatever_its_system_prompt_and_serialisation(proxy):
    def call(arguments):
        return [{"type": "tool_use", "id": "t", "name": "act", "input": arguments}]

    first = proxy.say("go", call({"a": "x", "b": "y"}), "ok", dialect="messages", system=f"{MAIL}, Monday")
    turns = ("go", call({"b": "y", "a": "x"}), "ok", "fine", "more")
    assert proxy.say(*turns, dialect="messages", system=f"{MAIL}, Tuesday").conversation == first.conversation


def test_strangers_who_differ_only_in_the_system_prompt_part_ways(proxy):
    proxy.say("hi", dialect="messages", system=f"ssn: {NUMBER}")
    stranger = proxy.say("hi", "ok", f"order {NUMBER}", dialect="messages", system="ssn: 219099999")
    assert stranger.texts[-1] == f"order {NUMBER}"


def test_a_pipeline_with_its_data_in_the_system_prompt_fills_no_table():
    proxy = Offline(max_values=5)
    for number in range(10):
        assert (
            proxy.say("a", "b", "go", dialect="messages", system=f"p{number}@heronworks.com").sent["system"][:9]
            == "<EMAIL_1>"
        )


def test_two_that_go_on_from_one_stored_response_part_ways(proxy):
    link = {"previous_response_id": proxy.say("primer", dialect="responses").reply["id"]}
    proxy.say(f"ssn: {NUMBER}", dialect="responses", **link)
    assert proxy.say(f"order {NUMBER}", dialect="responses", **link).texts == [f"order {NUMBER}"]


def test_all_that_add_to_one_stored_conversation_share_its_numbers(proxy):
    texts = [
        proxy.say(value, dialect="responses", conversation="conv_1", name=name).texts[0]
        for value, name in [(MAIL, None), (OTHER, "one"), ("p@heronworks.com", None), (MAIL, "two")]
    ]
    assert len(set(texts)) == 3 and texts[0] == texts[3]


def test_an_opening_is_masked_by_the_settings_of_today():
    Offline(backend := PausingBackend()).say("Kestrel")
    assert Offline(backend, keywords=["Kestrel"]).say("Kestrel").texts == ["<KEYWORD_1>"]


@pytest.mark.parametrize("name", [None, "one"])
def test_a_history_is_masked_as_it_was_whatever_the_settings(name):
    Offline(backend := PausingBackend()).say(f"Kestrel {MAIL}", name=name)
    later = Offline(backend, keywords=["Kestrel"], entities=["phone"])
    texts = later.say(f"Kestrel {MAIL}", "ok", "Kestrel", name=name).texts
    assert texts == ["Kestrel <EMAIL_1>", "ok", "<KEYWORD_1>"]


def test_a_replayed_number_is_doubtful_if_signed_text_mentions_it(proxy):
    turns = (f"{MAIL} {OTHER}", signed("to <EMAIL_2>"), "go")
    options = {"dialect": "messages", "name": "one"}
    assert MAIL in proxy.say(*turns, call=call_to("<EMAIL_1>"), **options).got
    stopped = proxy.say(*turns, call=call_to("<EMAIL_2>"), **options)
    assert stopped.texts[0] == "<EMAIL_1> <EMAIL_2>" and "was stopped" in stopped.refusal
    again = proxy.say(*turns, "ok", OTHER, **options)
    assert again.texts[0] == "<EMAIL_1> <EMAIL_2>" and again.texts[-1] != "<EMAIL_2>"
    assert OTHER in proxy.say(*turns, "ok", OTHER, call=call_to(again.texts[-1]), **options).got


def test_a_signature_over_text_that_is_not_shown_makes_every_number_doubtful(proxy):
    assert "was stopped" in proxy.say(MAIL, signed(""), "go", dialect="messages", call=call_to("<EMAIL_1>")).refusal


def test_beside_a_lost_link_a_literal_gets_a_number_of_its_own(proxy):
    result = proxy.say("Dear <EMAIL_1>", dialect="responses", previous_response_id="lost", call=call_to("<EMAIL_1>"))
    assert result.texts != ["Dear <EMAIL_1>"] and "was stopped" in result.refusal


def test_a_literal_that_the_provider_stored_while_masking_was_off_never_becomes_a_value(proxy):
    proxy.switch(on=False)
    link = {"previous_response_id": proxy.say("Dear <EMAIL_1>", dialect="responses").reply["id"]}
    proxy.switch(on=True)
    assert MAIL not in proxy.say(MAIL, dialect="responses", text="Dear <EMAIL_1>", **link).got


def test_a_link_still_restores_while_masking_is_off(proxy):
    link = {"previous_response_id": proxy.say(f"{MAIL} {OTHER}", dialect="responses").reply["id"]}
    proxy.switch(on=False)
    assert f"{MAIL} <EMAIL_2>" in proxy.say("<EMAIL_2>", dialect="responses", text="<EMAIL_1> <EMAIL_2>", **link).got


@pytest.mark.parametrize("dialect", ["chat", "messages"])
def test_the_store_grows_in_step_with_the_turns(dialect):
    def written(turns):
        proxy, history = Offline(), []
        for turn in range(turns):
            history.append(" ".join(f"p{turn}.{n}@heronworks.com" for n in range(20)))
            reply = proxy.say(*history, dialect=dialect, thought=("hm", f"signature-{turn}")).reply
            history.append(reply.get("content", "ok"))
        return proxy.backend.bytes_written

    assert written(100) < 11 * written(10)


def test_a_table_past_the_cache_is_not_read_again_for_each_request():
    proxy = Offline(cache_mb=0)
    for name in "abc":
        proxy.say(" ".join(f"{name}{n}@heronworks.com" for n in range(2000)), name=name)
    before = proxy.backend.records_read
    for name in "abcabc":
        proxy.say("more", name=name)
    assert proxy.backend.records_read == before
