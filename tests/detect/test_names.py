"""Names and addresses, with the real model."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from maskwire import Masker

ENTITIES = "default,person,address"
pytestmark = pytest.mark.usefixtures("model")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Ask Dr. Priya N. Raman or Tom Okoye Jr. about it.", "Ask Dr. <PERSON_1> or <PERSON_2>. about it."),
        ("hi, my name is joanna wilk and i need help", "hi, my name is <PERSON_1> and i need help"),
        ("Send it to 48 Alder Lane, Apt 3B, Dayton, OH 45402 by Friday.", "Send it to <ADDRESS_1> by Friday."),
        (
            "Flat 2\n7 Mill Road\nLeeds\nLS6 2QT\n\nThanks",
            "<ADDRESS_1>\n<ADDRESS_2>\n<ADDRESS_3>\n<ADDRESS_4>\n\nThanks",
        ),
        ("Wohnort: Lindenstraße 12, 10969 Berlin.", "Wohnort: <ADDRESS_1>."),
        ("收件人王小燕，寄到浙江省杭州市西湖区文三路90号3栋502室，谢谢", "收件人<PERSON_1>，寄到<ADDRESS_1>，谢谢"),
        ('{"customer": "Maria Gonzalez", "plan": "Pro"}', '{"customer": "<PERSON_1>", "plan": "Pro"}'),
        ("黄金周的高峰期请注意安全", "黄金周的高峰期请注意安全"),
        ("收件人王小燕，电话13812345678，明天", "收件人<PERSON_1>，电话<PHONE_1>，明天"),
        (
            "We moved 12 tables from Postgres to the Berlin cluster.",
            "We moved 12 tables from Postgres to the Berlin cluster.",
        ),
    ],
)
def test_masks_and_restores(text, masked):
    masker = Masker(entities=ENTITIES)
    assert masker.mask(text) == masked
    assert masker.restore(masked) == text


def test_a_person_stays_masked_and_code_stays_code():
    masker = Masker(entities=ENTITIES)
    assert masker.mask("Please thank Jackson Whitlow for me.") == "Please thank <PERSON_1> for me."
    code = "import com.fasterxml.Jackson;\nx = Jackson.parse(Whitlow_id)  # /src/Whitlow/main\n"
    assert masker.mask(f"{code}# JIRA: Jackson Whitlow, cc Whitlow") == f"{code}# JIRA: <PERSON_1>, cc <PERSON_2>"


def test_nothing_is_cut_off_a_long_text():
    text = "The Committee, 1, 2, 3, met, " * 400 + "and then Olivia Hartmann signed."
    assert Masker(entities=ENTITIES).mask(text).endswith("and then <PERSON_1> signed.")


def test_a_missing_model_names_the_command(command):
    result = command("serve", "--upstream", "echo", "--entities", "person", "--ner-model", "nobody/nothing")
    assert result.returncode == 2 and "maskwire models pull nobody/nothing" in result.stderr


def test_a_full_queue_refuses_while_other_requests_flow(start, provider, monkeypatch):
    from maskwire.models.tagger import OnnxTagger

    monkeypatch.setattr("maskwire.proxy.work.MOST_WAITING", 1)
    proxy, entered, release, tag = start(entities=ENTITIES), threading.Event(), threading.Event(), OnnxTagger.tag
    proxy.ask("no name here")

    def slow(self, texts):
        entered.set()
        release.wait(10)
        return tag(self, texts)

    monkeypatch.setattr(OnnxTagger, "tag", slow)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(proxy.ask, "Call Olivia Hartmann.")
        entered.wait(10)
        assert proxy.say("Call Peter Lindqvist.").status_code == 503
        assert proxy.ask("no name here") == "no name here"
        release.set()
        assert first.result() == "Call Olivia Hartmann."
    assert [seen.said for seen in provider.seen] == ["no name here", "no name here", "Call <PERSON_1>."]
