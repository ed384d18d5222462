"""Random conversations through restarts, forks, edits, trims, evictions and races, with no socket.

A user's text is a list of claims such as `n7=VALUE;`. The model repeats claims as it sees them, in its text, its
call and its signed thinking, so the client can tell whether each placeholder came back as the right value.
"""

import json
import re
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, rule

from tests.support import wire
from tests.support.offline import Offline, PausingBackend, interleave

CLAIM = re.compile(r"(n\d+)(?:=| phone: )(.*?);")
PLACEHOLDER = re.compile(r"<[A-Z]+_\d+>")
OWNERS = [("one", None), ("one", "alice"), ("one", "bob"), ("two", None)]
claim_kinds = st.lists(st.sampled_from(["email", "labelled", "literal", "repeat"]), max_size=3)


@dataclass
class Exchange:
    said: str
    answer: list
    response_id: str
    table: str
    # What the provider has of it, by the place of each message.
    seen: list


@dataclass
class Talk:
    dialect: str
    name: str | None
    caller: str
    end_user: str | None
    exchanges: list = field(default_factory=list)
    # Every table that it has used. Once one is lost, calls may be stopped and unlabelled values missed.
    tables: set = field(default_factory=set)
    has_lost_a_table: bool = False
    is_trimmed: bool = False

    @property
    def owner(self):
        return self.caller, self.end_user


class Conversations(RuleBasedStateMachine):
    talks = Bundle("talks")

    @initialize(cache_mb=st.sampled_from([0, 64]))
    def start(self, cache_mb):
        self.backend, self.cache_mb = PausingBackend(), cache_mb
        self.replicas = [Offline(self.backend, cache_mb=cache_mb) for _ in range(2)]
        self.serial, self.claims, self.stored, self.all_talks = count(1), {}, {}, []

    def compose(self, talk, kinds):
        parts = []
        for kind in kinds:
            number = next(self.serial)
            own = [tag for tag, claim in self.claims.items() if claim["owner"] == talk.owner]
            tag = own[number % len(own)] if kind == "repeat" and own else f"n{number}"
            value = {"labelled": f"61{number:06}", "literal": f"<EMAIL_{number % 3 + 1}>"}.get(
                kind, f"p{number}@heronworks.com"
            )
            claim = self.claims.setdefault(tag, {"owner": talk.owner, "value": value, "labelled": kind == "labelled"})
            parts.append(f"{tag}{' phone: ' if claim['labelled'] else '='}{claim['value']};")
        return " ".join(parts) or "Hello"

    def model(self, talk, written):
        def answer(body):
            visible = self.stored.get(body.get("previous_response_id"), "") + json.dumps(body)
            claims = [f"{tag}={value};" for tag, value in CLAIM.findall(visible)]
            text, call, thought = ("Well, " + " ".join(claims[start::3][-4:]) for start in range(3))
            signed = (thought, f"signature-{next(self.serial)}") if talk.dialect == "messages" else None
            reply = wire.reply(talk.dialect, text, ("act", json.dumps({"note": call})), signed)[0]
            self.stored[reply["id"]] = visible
            written.append(deepcopy(history_of(talk.dialect, reply)))
            return reply

        return answer

    async def ask(self, talk, said, replica):
        body = wire.request(talk.dialect, [said])
        if talk.dialect == "responses":
            body["previous_response_id"] = talk.exchanges[-1].response_id if talk.exchanges else None
        else:
            body["messages"][:0] = [
                message for past in talk.exchanges for message in ({"role": "user", "content": past.said}, *past.answer)
            ]
        if talk.end_user:
            body |= {"metadata": {"user_id": talk.end_user}} if talk.dialect == "messages" else {"user": talk.end_user}
        written = []
        result = await self.replicas[replica].exchange(
            talk.dialect, body, self.model(talk, written), talk.name, talk.caller
        )
        talk.tables.add(result.conversation)
        sent = [m for m in result.sent.get("messages", ()) if m["role"] != "system"]
        self.check_request(talk, result, sent)
        if result.refusal:
            assert talk.has_lost_a_table, result.refusal
            return None
        answer = history_of(talk.dialect, result.reply)
        if not self.came_back_right(talk, answer):
            return None
        return Exchange(said, answer, result.reply["id"], result.conversation, [*sent, *written[0]])

    def check_request(self, talk, result, sent):
        for tag, shown in CLAIM.findall(json.dumps(result.sent)):
            may_leak = talk.has_lost_a_table and self.claims[tag]["labelled"]
            assert PLACEHOLDER.fullmatch(shown) or may_leak, f"{tag} left as {shown}"
        if talk.exchanges and sent and not talk.has_lost_a_table and not talk.is_trimmed:
            is_renamed = talk.name and talk.exchanges[-1].table != result.conversation
            if not is_renamed or talk.dialect == "messages":
                assert sent[:-1] == talk.exchanges[-1].seen[: len(sent) - 1], "the history changed"

    def came_back_right(self, talk, answer):
        unsigned = re.sub(r'"thinking": "[^"]*"', "", json.dumps(answer))
        wrong = {tag: got for tag, got in CLAIM.findall(unsigned) if got != self.claims[tag]["value"]}
        assert all(PLACEHOLDER.fullmatch(got) for got in wrong.values()), f"another's value: {wrong}"
        assert not wrong or talk.has_lost_a_table, f"not restored: {wrong}"
        return not wrong

    def go_on(self, talk, said, replica):
        (exchange,) = interleave([self.ask(talk, said, replica)])
        self.add(talk, exchange)

    def add(self, talk, exchange):
        if exchange:
            if talk.exchanges and len(exchange.seen) > len(talk.exchanges[-1].seen):
                talk.exchanges[-1].seen = exchange.seen[: len(talk.exchanges[-1].seen)]
            talk.exchanges.append(exchange)

    @rule(
        target=talks,
        dialect=st.sampled_from(list(wire.PATHS)),
        name=st.sampled_from([None, None, "work", "play"]),
        owner=st.sampled_from(OWNERS),
        kinds=claim_kinds,
    )
    def begin(self, dialect, name, owner, kinds):
        self.all_talks.append(talk := Talk(dialect, name, *owner))
        # Talks under one name share a table, and with it whatever that has lost.
        talk.has_lost_a_table = any(
            other.has_lost_a_table for other in self.all_talks if name and (other.name, other.owner) == (name, owner)
        )
        self.go_on(talk, self.compose(talk, kinds), 0)
        return talk

    @rule(talk=talks, kinds=claim_kinds, replica=st.integers(0, 1))
    def say(self, talk, kinds, replica):
        self.go_on(talk, self.compose(talk, kinds), replica)

    @rule(target=talks, talk=talks, keep=st.integers(0, 4), kinds=claim_kinds)
    def fork(self, talk, keep, kinds):
        self.all_talks.append(fork := deepcopy(talk))
        fork.name = talk.name and f"fork-{next(self.serial)}"
        fork.is_trimmed |= bool(fork.name) and talk.dialect == "chat"  # a new name is a new table
        self.edit(fork, keep, kinds)
        return fork

    @rule(talk=talks, keep=st.integers(0, 4), kinds=claim_kinds)
    def edit(self, talk, keep, kinds):
        del talk.exchanges[keep:]
        self.go_on(talk, self.compose(talk, kinds), 1)

    @rule(talk=talks)
    def retry(self, talk):
        if talk.exchanges:
            self.go_on(talk, talk.exchanges.pop().said, 0)

    @rule(talk=talks, drop=st.integers(1, 3), kinds=claim_kinds)
    def trim(self, talk, drop, kinds):
        if talk.dialect != "responses":
            del talk.exchanges[:drop]
            talk.is_trimmed = True
            self.go_on(talk, self.compose(talk, kinds), 0)

    @rule(talk=talks, kinds=st.tuples(claim_kinds, claim_kinds), order=st.randoms(use_true_random=True))
    def race(self, talk, kinds, order):
        calls = [self.ask(talk, self.compose(talk, kinds[replica]), replica) for replica in range(2)]
        self.add(talk, order.choice(interleave(calls, order.randrange)))

    @rule(replica=st.integers(0, 1))
    def restart(self, replica):
        self.replicas[replica] = Offline(self.backend, cache_mb=self.cache_mb)

    @rule(talk=talks, kinds=claim_kinds)
    def lose_everything(self, talk, kinds):
        self.backend = PausingBackend()
        self.replicas = [Offline(self.backend, cache_mb=self.cache_mb) for _ in range(2)]
        for other in self.all_talks:
            other.has_lost_a_table = True
        self.say(talk, kinds, 0)

    @rule(talk=talks)
    def evict(self, talk):
        if talk.exchanges:
            interleave([self.backend.delete(table := talk.exchanges[-1].table)])
            for other in self.all_talks:
                other.has_lost_a_table |= table in other.tables


def history_of(dialect, reply):
    """A reply as a client sends it back."""
    if dialect == "chat":
        return [reply["choices"][0]["message"]]
    return reply["output"] if dialect == "responses" else [{"role": "assistant", "content": reply["content"]}]


TestConversations = Conversations.TestCase
TestConversations.settings = settings(max_examples=150, stateful_step_count=30)
