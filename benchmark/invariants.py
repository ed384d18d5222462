"""What must hold for every input. The property tests and the fuzzer both check these."""

import itertools
import json
from contextlib import suppress

import wire

from maskwire import Masker
from maskwire.dialects import dialect_for
from maskwire.dialects.codec import dumps, loads
from maskwire.dialects.reply import Reply
from maskwire.dialects.request import Request
from maskwire.dialects.stream import Stream
from maskwire.errors import RefusedError
from maskwire.library import make_reader
from maskwire.masking.plan import Passage, Plan, Policy
from maskwire.masking.restoring import Restorer, StreamRestorer
from maskwire.masking.state import Conversation
from maskwire.settings import MaskingSettings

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
    *("a@b.cn", "4111111111111111", "13912345678", "密码是", "x9Kq2"),
]
READER = make_reader(MaskingSettings())


def _mask(passages):
    conversation, plan = Conversation(), Plan(passages, READER, Policy(10**6))
    conversation.apply(plan.decide(conversation))
    return dict(plan.masked(conversation.table)), conversation.table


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
    masked, table = _mask([Passage(sent), Passage('{"n": 4111111111111111}' * (len(said) % 2))])
    text, restorer = said + masked.get(0, sent) + said, Restorer(table)
    stream = StreamRestorer(restorer)
    assert "".join(map(stream.feed, _pieces(text, sizes))) + stream.flush() == restorer.restore(text)


def relay_stream(dialect, table, raw, sizes):
    stream = Stream(dialect_for(wire.PATHS[dialect]).events(), Reply(Restorer(table), False, lambda _: ()), 1 << 20)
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
    masked, table = _mask([Passage(text)])
    said = masked.get(0, text)
    events = wire.reply(dialect, said, ("act", json.dumps({"text": said + "."})), size=sizes[0] % 5 + 1)[1]
    raw = (b": hello\n\n" + b"".join(map(wire.frame, events))).replace(b"\n", line_end)
    assert _assemble(relay_stream(dialect, table, raw, sizes)) == (text, {"text": text + "."})


def any_bytes_relay_alike(dialect, raw, sizes):
    _, table = _mask([Passage("a@b.cn")])
    assert relay_stream(dialect, table, raw, sizes) == relay_stream(dialect, table, raw, [len(raw) + 1])


def body_is_walked(dialect, body):
    """Whatever its shape, a body is refused or comes out as JSON, and so does a reply of that shape."""
    described, raw = dialect_for(wire.PATHS[dialect]), json.dumps(body).encode()
    with suppress(RefusedError):
        request = Request(loads(raw), described, [], ("system", "messages", "tools"), False, 200)
        masked, table = _mask(request.sites)
        request.rewrite(masked.items(), teach=True)
        json.loads(dumps(request.body))
        json.loads(dumps(Reply(Restorer(table), False, lambda _: ()).restore(loads(raw), described.reply)[0]))
