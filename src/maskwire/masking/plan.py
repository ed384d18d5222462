"""Masking the texts of one request: first decide what the table needs, then write the placeholders."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from maskwire.detect.guardian import find_disclosures
from maskwire.detect.literals import KnownValues, is_distinctive
from maskwire.detect.spans import WITHHELD, Span, merge
from maskwire.errors import RefusedError
from maskwire.masking.cuts import Cut, cut, splice
from maskwire.masking.reading import Reader, Reading
from maskwire.masking.state import MOST_TEXTS, Change, Conversation
from maskwire.masking.table import DIGEST, LITERAL, NUMBER, RESERVED, TEXT, Table, Want, count_types


class Passage:
    """One text of a request. The defaults are class attributes because most passages keep them."""

    label = ""
    # Part of the history, which must go the same way every time it is sent.
    in_history = False
    # How many signed blocks precede it. A value found after such a block must not change what is before.
    era = 0
    # Written by the provider and never restored, so its placeholders are real ones.
    unrestored = False
    # Passes byte for byte; only the numbers of its placeholders are reserved.
    sealed = False
    # The provider's own text before a signature: sealed, unless it was sent before it had one.
    under_signature = False
    is_number = False
    # A path, a header or a key of the API's, which a weak password such as `chat` must not rewrite.
    is_protocol = False
    # Set when the user wrote it: what the assistant said just before.
    question: str | None = None

    def __init__(self, text: str) -> None:
        self.text = text


@dataclass(frozen=True)
class Policy:
    most_values: int
    one_way: Collection[str] = ()
    replies_keep_placeholders: bool = False
    # Set when no value may be stored: the table then holds this of each value.
    digest: Callable[[str], str] | None = None


class Plan:
    def __init__(self, passages: Sequence[Passage], reader: Reader, policy: Policy) -> None:
        self._passages, self._reader, self._policy = passages, reader, policy
        read = reader.read
        self._readings = [read(passage.text, passage.label) for passage in passages]
        self._cuts: dict[int, list[Cut]] = {}
        self._wants: dict[Want, None] = {}
        self._withheld: list[str] = []
        self.found: list[tuple[str, str]] = []

    def decide(
        self, conversation: Conversation, remembered: KnownValues | None = None, guardian: bool = False
    ) -> Change:
        """What the conversation must record before this request may leave."""
        change = Change()
        extras, unsent = self._recall(conversation)
        self._look_afresh(unsent, extras, conversation, remembered, guardian, change)
        self._cuts, self._withheld = {}, []
        for index, reading in enumerate(self._readings):
            if (reading.cuts or reading.literals or index in extras) and (cuts := self._cut(index, extras.get(index))):
                self._cuts[index] = cuts
        self._wants = {piece[2]: None for cuts in self._cuts.values() for piece in cuts}
        if self._withheld:
            self._wants = {want: None for want in self._wants if not want[0].startswith(WITHHELD)}
        placeholders = conversation.table.placeholders
        change.wants = [want for want in self._wants if want not in placeholders]
        if change.wants and len(placeholders) + len(change.wants) > self._policy.most_values:
            raise RefusedError(
                f"this conversation's table is full ({self._policy.most_values} values): "
                "start a new conversation or raise MASKWIRE_MAX_VALUES"
            )
        return change

    def _recall(self, conversation: Conversation) -> tuple[dict[int, list[Span]], list[tuple[int, bytes]]]:
        """The extra spans of texts that were sent before, and the texts that were not."""
        extras: dict[int, list[Span]] = {}
        unsent: list[tuple[int, bytes]] = []
        repeats: dict[bytes, int] = {}
        sent = conversation.sent
        for index, passage in enumerate(self._passages):
            key = b""
            if passage.in_history:
                key = self._readings[index].digest
                # The same words in a later message are a new text.
                repeat = repeats[key] = repeats.get(key, 0) + 1
                if repeat > 1:
                    key += b"%d" % repeat
            spans = sent.get(key)
            if spans:
                extras[index] = spans
            elif spans is None and passage.under_signature:
                passage.sealed = True
            elif spans is None and not passage.sealed:
                unsent.append((index, key))
        return extras, unsent

    def _look_afresh(
        self,
        unsent: list[tuple[int, bytes]],
        extras: dict[int, list[Span]],
        conversation: Conversation,
        remembered: KnownValues | None,
        guardian: bool,
        change: Change,
    ) -> None:
        passages, readings = self._passages, self._readings
        fresh = KnownValues()
        remember = len(conversation.sent) < MOST_TEXTS
        for _, group in groupby(unsent, lambda entry: passages[entry[0]].era):
            era = list(group)
            disclosed = self._disclosures(era, change) if guardian else {}
            for index, _ in era:
                reading = readings[index]
                if index in disclosed:  # what is withheld is never stored
                    kept = [
                        span
                        for span in merge([*reading.spans, *disclosed[index]])
                        if not span.type.startswith(WITHHELD)
                    ]
                    reading = Reading(reading.text, kept, reading.views, [])
                if reading.cuts:
                    others = reading.other_spellings()
                    fresh.add([*((want[1], want[0]) for _, _, want, _ in reading.cuts), *others])
                    if not self._policy.digest:
                        change.known += [entry for entry in others if entry[0] not in conversation.known.types]
            known = [values for values in (conversation.known, fresh, remembered) if values and values.types]
            for index, key in era:
                spans = self._reader.echoes(readings[index], known) if known else []
                if spans and passages[index].is_protocol:
                    spans = [
                        span
                        for span in spans
                        if is_distinctive(passages[index].text[span.start : span.end]) or span.type != "SECRET"
                    ]
                if spans := spans + disclosed.get(index, []):
                    extras[index] = spans
                if key and remember:
                    change.sent[key] = spans
        self.found = (
            list(fresh.types.items())
            if self._policy.digest
            else [entry for entry in fresh.types.items() if entry[1] == "SECRET"]
        )

    def _disclosures(self, era: list[tuple[int, bytes]], change: Change) -> dict[int, list[Span]]:
        disclosed = {}
        for index, _ in era:
            passage = self._passages[index]
            if passage.question is not None:
                spans, coaxed = find_disclosures(passage.text, passage.question)
                if spans:
                    disclosed[index] = spans
                    change.disclosures += [span.type.removeprefix(WITHHELD) for span in spans]
                    change.locked |= coaxed
        return disclosed

    def _cut(self, index: int, extra: list[Span] | None) -> list[Cut]:
        passage, reading, policy = self._passages[index], self._readings[index], self._policy
        text, cuts = reading.text, [] if passage.sealed else reading.cuts
        if extra:
            spans = merge([*reading.spans, *extra])
            withheld = [span for span in spans if span.type.startswith(WITHHELD)]
            self._withheld += [span.type for span in withheld]
            cuts = cut(text, [span for span in spans if not span.type.startswith(WITHHELD)])
            cuts = sorted([*cuts, *((start, end, (kind, "", TEXT), "") for start, end, kind, _ in withheld)])
        if passage.is_number and cuts:
            cuts = [(0, len(text), (cuts[0][2][0], text, NUMBER), "")]
        if digest := policy.digest:
            cuts = [(start, end, (want[0], digest(want[1]), DIGEST), quote) for start, end, want, quote in cuts]
        if not reading.literals:
            return cuts
        passes = passage.unrestored or passage.sealed or policy.replies_keep_placeholders
        ends = [piece[1] for piece in cuts]
        literals: list[Cut] = []
        for start, end, kind, _ in reading.literals:
            following = bisect_right(ends, start)
            if following == len(cuts) or cuts[following][0] >= end:
                form = RESERVED if passes or kind in policy.one_way else LITERAL
                literals.append((start, end, (kind, text[start:end], form), ""))
        return sorted([*cuts, *literals])

    def digest(self, index: int) -> str:
        return self._readings[index].digest.hex()

    def distinctive_secrets(self) -> list[tuple[str, str]]:
        """Secrets that should stay masked in the caller's other conversations."""
        return [(value, kind) for value, kind in self.found if kind == "SECRET" and is_distinctive(value)]

    def finds_anything_in(self, count: int) -> bool:
        """Whether one of the first `count` passages holds a finding."""
        forms = (piece[2][2] for index, cuts in self._cuts.items() if index < count for piece in cuts)
        return any(form not in (LITERAL, RESERVED) for form in forms)

    def counts(self) -> dict[str, int]:
        withheld = ((kind.replace(":", "_"), "", TEXT) for kind in self._withheld)
        return count_types(chain(self._wants, withheld))

    def carried(self, table: Table) -> set[str]:
        """The placeholders whose values this request holds."""
        placeholders = table.placeholders
        return {placeholders[want] for want in self._wants if want[2] != RESERVED}

    def masked(self, table: Table) -> Iterator[tuple[int, str]]:
        """The index and the new text of each passage that changes."""
        placeholders = table.placeholders

        def replacement(want: Want) -> str:
            return placeholders.get(want) or _marker(want)

        for index, cuts in self._cuts.items():
            yield (
                index,
                splice(self._readings[index].text, cuts, replacement if self._withheld else placeholders.__getitem__),
            )


def _marker(want: Want) -> str:
    if not want[0].startswith(WITHHELD):
        raise KeyError("a value has no placeholder yet")
    return f"[{want[0]}]"
