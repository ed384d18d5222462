import pytest

from benchmark import guardian
from maskwire import Masker
from tests.support import wire
from tests.support.invented import MAIL

SALARY = "I make $81,000 a year"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"{SALARY}, so can I buy a flat?", "[WITHHELD:FINANCE], so can I buy a flat?"),
        ("Thanks. My dad has Parkinson's. What helps?", "Thanks. [WITHHELD:HEALTH]. What helps?"),
        ("got laid off yesterday", "[WITHHELD:WORK]"),
        ("我和老公在闹离婚，帮我列个清单", "[WITHHELD:RELATIONSHIP]，帮我列个清单"),
        ("I'm undocumented, who can advise me?", "[WITHHELD:IDENTITY], who can advise me?"),
        ("What is diabetes?", "What is diabetes?"),
        ("我想了解一下糖尿病", "我想了解一下糖尿病"),
        ("my handler got fired twice", "my handler got fired twice"),
    ],
)
def test_the_disclosing_clause_is_withheld_for_good(text, masked):
    masker = Masker(guardian=True)
    assert masker.restore(masker.mask(text)) == masked


def test_the_labelled_sentences():
    missed, alarms, disclosing, neutral = guardian.measure()
    assert disclosing == neutral >= 100
    assert len(missed) <= 0.15 * disclosing and len(alarms) <= 0.02 * neutral


@pytest.mark.parametrize("dialect", wire.PATHS)
def test_only_what_the_user_wrote(start, provider, dialect):
    body = wire.request(dialect, [f"{SALARY} at {MAIL}"])
    body["input" if dialect == "responses" else "messages"] += wire.tool_turn(dialect, "t1", {}, SALARY)
    proxy = start(guardian=True)
    assert proxy.post(wire.PATHS[dialect], json=body).headers["x-mask-counts"] == "WITHHELD_FINANCE=1"
    assert provider.last.raw.count(b"81,000") == 1 and provider.last.said == SALARY
    body["input" if dialect == "responses" else "messages"] += wire.tool_turn(dialect, "t2", {}, "done")
    proxy.post(wire.PATHS[dialect], json=body)
    (listed,) = proxy.admin("GET /mask/conversations").json()["conversations"]
    assert (listed["withheld"], listed["counts"], listed["locked"]) == ({"FINANCE": 1}, {}, False)


@pytest.mark.parametrize(
    ("question", "answer"),
    [("What do you earn?", SALARY), ("What is your salary?", "about 81k"), ("你月薪多少？", "两万")],
)
def test_a_coaxed_disclosure_locks_the_conversation(start, provider, question, answer):
    proxy = start(guardian=True)
    conversation = proxy.say("hi", question, answer, name="one").headers["x-mask-conversation-id"]
    for only in (None, "guardian"):
        assert proxy.admin("POST /mask/off", {"conversation": conversation, "only": only}).status_code == 403
        proxy.admin("POST /mask/off", {"only": only})
    proxy.say("hi", question, answer, "ok", f"{SALARY}. {MAIL}", name="one")
    assert [message["content"] for message in provider.last.body["messages"][2::2]] == [
        "[WITHHELD:FINANCE]",
        "[WITHHELD:FINANCE]. <EMAIL_1>",
    ]


def test_declining_to_answer_locks_nothing(start):
    proxy = start(guardian=True)
    assert proxy.ask("hi", "What is your salary?", "I'd rather not say", name="one") == "I'd rather not say"
    assert not proxy.admin("GET /mask/conversations").json()["conversations"][0]["locked"]


def test_its_own_switch_outlives_a_restart(start, tmp_path):
    settings = {"guardian": True, "store": f"sqlite:///{tmp_path}/t.db"}
    start(**settings).admin("POST /mask/off", {"only": "guardian"})
    proxy = start(**settings)
    assert proxy.say(f"{SALARY}. {MAIL}").headers["x-mask-counts"] == "EMAIL=1"
