"""The round trip is exact, JSON stays JSON, and chunk boundaries change nothing."""

import json

from hypothesis import example, given
from hypothesis import strategies as st

from maskwire import Masker
from tests.support import invariants, wire
from tests.support.invented import CARD, KEY_BLOCK, MAIL, OTHER, PASSWORD, PHONE, TOKEN

VALUES = [MAIL, OTHER, PHONE, CARD, TOKEN]
atoms = st.sampled_from([*VALUES, *invariants.ATOMS, KEY_BLOCK, PASSWORD]) | st.text(max_size=4)
texts = st.lists(atoms, max_size=14).map("".join)
documents = st.recursive(
    texts | st.sampled_from([int(CARD), -int(CARD), 13912345678, 1.5, None]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(texts | st.sampled_from(["password", "phone"]), inner, max_size=3)
        | inner.map(json.dumps)
    ),
    max_leaves=6,
)
cuts = st.lists(st.integers(1, 40), min_size=1, max_size=6)


@given(st.lists(texts, max_size=3))
@example(["\ud83d" + MAIL])
def test_round_trip(turns):
    invariants.round_trip(turns)


@given(st.lists(st.sampled_from(VALUES) | st.text("ab 好,", max_size=6), max_size=8))
def test_values_that_stand_apart_never_survive(words):
    masked = Masker().mask(" and ".join(words))
    assert not any(value in masked for value in VALUES)


@given(documents, st.booleans(), st.sampled_from([None, 1]))
@example({"password": [1234, 5678]}, False, None)
@example({"密码是": 4111111111111111}, False, 1)
@example([[-4111111111111111], "lea@heronworks.com\u200b"], False, None)
def test_json_stays_json(document, ascii_only, indent):
    text, masker = json.dumps({"data": document}, ensure_ascii=ascii_only, indent=indent), Masker()
    masked = masker.mask(text)
    assert list(json.loads(masked)) == ["data"]
    assert masker.restore(masked) == text


@given(texts, texts, cuts)
def test_pieces_restore_as_the_whole_does(sent, said, sizes):
    invariants.pieces_match_whole(sent, said, sizes)


@given(st.sampled_from(list(wire.PATHS)), texts, cuts, st.sampled_from([b"\n", b"\r\n", b"\r"]))
def test_a_stream_cut_anywhere_gives_the_text_back(dialect, text, sizes, line_end):
    invariants.stream_gives_text_back(dialect, text, sizes, line_end)


@given(st.sampled_from(list(wire.PATHS)), documents)
def test_any_json_is_walked_or_refused(dialect, document):
    for body in (document, {"messages": document, "input": document, "tools": document, "system": document}):
        invariants.body_is_walked(dialect, body)
