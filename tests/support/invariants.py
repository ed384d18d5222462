"""What must hold for every input. The property tests and the fuzzer both check these."""

import itertools
import json
from contextlib import suppress

from maskwire import Masker
from maskwire.conversation.lineage import Lineage
from maskwire.conversation.outline import Owner
from maskwire.conversation.plan import Planner
from maskwire.conversation.rights import TableRights
from maskwire.conversation.search import Relatives
from maskwire.conversation.state import Conversation
from maskwire.dialects import dialect_for
from maskwire.dialects.codec import dumps, loads
from maskwire.dialects.reply import Reply
from maskwire.dialects.request import Request
from maskwire.dialects.seen_tools import Parsed
from maskwire.dialects.stream import Stream
from maskwire.errors import RefusedError
from maskwire.library import make_reader
from maskwire.masking.digests import Digests
from maskwire.masking.editing import Editor
from maskwire.masking.edits import apply_edits
from maskwire.masking.finding import Finder, Findings
from maskwire.masking.numbering import Numbering
from maskwire.masking.passages import Passage
from maskwire.masking.policy import Policy
from maskwire.masking.restoring import Restorer, StreamRestorer
from maskwire.masking.stable import StableNumbering, StableTable
from maskwire.masking.table import Table
from maskwire.masking.watchlist import Watchlist
from maskwire.settings import MaskingSettings
from tests.support import wire

ATOMS = [
    *("<EMAIL_1>", "<EMAIL_2>", "<BANK_CARD_1>", '"<BANK_CARD_1>"', "&lt;EMAIL_1&gt;", "%3CEMAIL_1%3E", "<EMAIL\\_1>"),
    *(
        "\\u003cEMAIL_1\\u003e",
        "<EMAIL_",
        "1>",
        "<",
        ">",
        "&lt;",
        "&",
        "%",
        "\\",
        "\\\\",
        '"',
        '\\"',
        "'",
        "\\n",
        "\n",
        "\r\n",
    ),
    *(
        "\\u0040",
        "\\u5bc6",
        "%40",
        "\u200b",
        "\u2028",
        "好",
        "🙂",
        " ",
        ":",
        ",",
        "{",
        "}",
        "[",
        "]",
        '{"n": ',
        "password=",
        'secret: "',
    ),
    *(
        "< EMAIL_1 >",
        "<email_1>",
        "＜EMAIL_1＞",
        "＜ＥＭＡＩＬ＿１＞",
        "<EMAIL _ 1>",
        "\\uff1cEMAIL_1\\uff1e",
        "< ",
        "<e",
    ),
    *("a@b.cn", "4111111111111111", "13912345678", "密码是", "x9Kq2"),
]
POLICY = Policy(10**6)
READER = make_reader(MaskingSettings())


def _mask(texts):
    """The texts masked with one table, and a restorer for it."""
    table, batch = Table(), [Findings(Passage(text)) for text in texts]
    Finder(READER, POLICY, []).fill(batch)
    editor = Editor(numbering := Numbering(table), POLICY)
    masked = [apply_edits(findings.passage.text, editor.edit(findings).edits) for findings in batch]
    table.add(numbering.additions)
    return masked, TableRights(table, POLICY)


def _pieces(sequence, sizes):
    position = 0
    for size in itertools.cycle(sizes):
        if position >= len(sequence):
            return
        yield sequence[position : position + size]
        position += size


def round_trip(turns):
    masker = Masker()
    masked = [masker.mask(turn) for turn in turns]
    assert [masker.restore(text) for text in masked] == turns


def pieces_match_whole(sent, said, sizes):
    masked, rights = _mask([sent, '{"n": 4111111111111111}' * (len(said) % 2)])
    text, restorer = said + masked[0] + said, Restorer(rights)
    stream = StreamRestorer(restorer)
    assert "".join(map(stream.feed, _pieces(text, sizes))) + stream.flush() == restorer.restore(text)


def relay_stream(dialect, rights, raw, sizes):
    stream = Stream(dialect_for(wire.PATHS[dialect]).events(), Reply(Restorer(rights), False, lambda _: ()), 1 << 20)
    return b"".join(map(stream.feed, _pieces(raw, sizes))) + stream.finish()


def _assemble(raw):
    text = arguments = ""
    for line in raw.split(b"\n"):
        event = json.loads(line[6:]) if line.startswith(b"data: {") else {}
        delta = (event.get("choices") or [event])[0].get("delta", {})
        if isinstance(delta, str):
            delta = {"text" if "output_text" in event["type"] else "partial_json": delta}
        text += delta.get("content") or delta.get("text", "")
        arguments += delta.get("partial_json", "") + "".join(
            call["function"]["arguments"] for call in delta.get("tool_calls", ())
        )
    return text, json.loads(arguments)


def stream_gives_text_back(dialect, text, sizes, line_end):
    masked, rights = _mask([text])
    said = masked[0]
    events = wire.reply(dialect, said, ("act", json.dumps({"text": said + "."})), size=sizes[0] % 5 + 1)[1]
    raw = (b": hello\n\n" + b"".join(map(wire.frame, events))).replace(b"\n", line_end)
    assert _assemble(relay_stream(dialect, rights, raw, sizes)) == (text, {"text": text + "."})


def any_bytes_relay_alike(dialect, raw, sizes):
    _, rights = _mask(["a@b.cn"])
    assert relay_stream(dialect, rights, raw, sizes) == relay_stream(dialect, rights, raw, [len(raw) + 1])


def body_is_walked(dialect, body):
    """Whatever its shape, a body is refused or comes out as JSON, and so does a reply of that shape."""
    described, raw = dialect_for(wire.PATHS[dialect]), json.dumps(body).encode()
    with suppress(RefusedError):
        caller = Owner(Digests(b"key"), "caller", "provider")
        request = Request(Parsed(loads(raw)), described, [], caller, (), False, 200)
        outline, conversation = request.outline("", teach_model=True), Conversation("c000o")
        stable, lineage = StableNumbering(StableTable(), caller.digests, "caller"), Lineage(conversation, [])
        plan = Planner(outline, Relatives(), lineage, READER, POLICY, Watchlist(), stable, False).masked()
        conversation.apply(plan.record)
        request.rewrite(plan.changes, add_note=True)
        json.loads(dumps(request.body))
        reply = Reply(Restorer(TableRights(conversation.table, POLICY)), False, lambda _: ())
        json.loads(dumps(reply.restore(loads(raw), described.reply).body))
