"""`Masker`, and turning settings into a reader that the proxy shares."""

import re
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from io import StringIO
from pathlib import Path
from secrets import token_bytes
from typing import Any, NamedTuple

from maskwire.conversation.rights import TableRights
from maskwire.detect.detector import Detector
from maskwire.detect.guardian import find_disclosures
from maskwire.detect.judges.secret_values import is_secret
from maskwire.detect.judges.wordiness import looks_generated
from maskwire.detect.labels.kinds import SECRET_KINDS, Kind
from maskwire.detect.literals import Keywords, KnownValues
from maskwire.detect.names.lexicon import dictionary_loaders
from maskwire.detect.patterns import pattern_compilers
from maskwire.detect.spans import Recogniser, Span, merge
from maskwire.encodings import decoded
from maskwire.errors import MaskwireError, SettingsError
from maskwire.masking.digests import Digests
from maskwire.masking.editing import Editor
from maskwire.masking.edits import Edit, apply_edits
from maskwire.masking.finding import Finder, Findings, count_findings
from maskwire.masking.numbering import Numbering
from maskwire.masking.passages import Passage
from maskwire.masking.placeholders import checked_type
from maskwire.masking.policy import Policy
from maskwire.masking.reading import Reader
from maskwire.masking.restoring import Restorer
from maskwire.masking.table import Table
from maskwire.masking.watchlist import Watchlist
from maskwire.settings import MaskingSettings, validated

UserDetector = Callable[[str], Iterable[Sequence[Any]]]
_SAMPLES = ("Dear Ms Example", "of 1 Mill Road", "Your password is Example1Example, as in Example1Ex")


def _secrets_in(path: Path) -> Iterator[str]:
    from dotenv.parser import parse_stream

    try:
        text = decoded(path.read_bytes(), str(path), is_prose=False).text
    except OSError as error:
        raise SettingsError(f"secret_files: cannot read {path}: {error.strerror}") from None
    except MaskwireError as error:
        raise SettingsError(f"secret_files: {error}") from None
    variables = []
    for line in parse_stream(StringIO(text)):
        is_bare = line.value is None and not re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)*|", line.key or "")
        if line.error or is_bare or "\0" in line.original.string:
            raise SettingsError(f"secret_files: {path}, line {line.original.line}: not NAME=value")
        variables.append((line.key or "", line.value or ""))
    return secrets_among(variables, are_mostly_secret=True)


def secrets_among(variables: Iterable[tuple[str, str]], are_mostly_secret: bool) -> Iterator[str]:
    """The secrets among these names and values. Where they are mostly secret, a weak hint is enough."""
    detector = Detector(["SECRET"])
    for name, value in variables:
        parts = [value[span.start : span.end] for span in detector.scan(value).spans]
        yield from parts
        kinds = [label.kind for label in detector.fields.meanings.of(name) if label.kind in SECRET_KINDS]
        if not are_mostly_secret:
            yield from [value] if kinds and is_secret(value, kinds[0]) else ()
        elif kinds and "\n" not in value:
            if is_secret(value, Kind.PASSWORD) or (len(value) >= 12 and "://" not in value and "${" not in value):
                yield value
        elif not parts and looks_generated(value, 20):
            yield value


@lru_cache(maxsize=4)
def _keywords(phrases: tuple[str, ...]) -> Keywords:
    return Keywords(phrases)


def make_reader(settings: MaskingSettings, more: Sequence[Recogniser] = (), secrets: Collection[str] = ()) -> Reader:
    recognisers = list(more)
    if settings.keywords:
        recognisers.append(_keywords(settings.keywords))
    if settings.rules:
        from maskwire.detect.custom import CustomRule

        recognisers += [
            CustomRule(rule.name or rule.type, rule.type, rule.pattern, rule.group) for rule in settings.rules
        ]
    if settings.secret_files or secrets:
        values = KnownValues("secret-files")
        values.add((value, "SECRET") for path in settings.secret_files for value in _secrets_in(path))
        values.add((value, "SECRET") for value in secrets)
        recognisers.append(values.find)
    model = None
    if "PERSON" in settings.entities:
        from maskwire.models import model_names

        model = model_names(settings.ner_model)
    detector = Detector(settings.detected, settings.regions, recognisers, settings.allow, settings.fields, model)
    return Reader(detector, settings.types, settings.cache_mb << 20, model)


def warm_up_steps(reader: Reader) -> list[Callable[[], object]]:
    """Word lists and patterns load at first use, which would otherwise stall a request."""
    return [*(partial(reader.detect, sample) for sample in _SAMPLES), *dictionary_loaders(), *pattern_compilers()]


def warm_up() -> None:
    """Builds the tables that are kept on the disk."""
    for step in warm_up_steps(make_reader(validated(MaskingSettings, {}))):
        step()


def make_policy(settings: MaskingSettings, digests: Digests, most_stable_values: int = 0) -> Policy:
    return Policy(
        settings.max_values,
        frozenset(settings.types),
        settings.one_way,
        replies_keep_placeholders=settings.restore != "inline",
        hashing=digests if settings.restore == "never" else None,
        most_stable_values=most_stable_values,
    )


class Masked(NamedTuple):
    text: str
    counts: dict[str, int]
    edits: list[Edit]


class _LocalTable:
    """A table with no conversation around it: every text is new, and is the user's."""

    def __init__(self, reader: Reader, policy: Policy, guardian: bool) -> None:
        self._reader, self._policy, self._guardian = reader, policy, guardian
        self._table, self._watchlist = Table(), Watchlist()
        self._lock = threading.Lock()

    def mask(self, passage: Passage) -> Masked:
        findings = Findings(passage, is_users=True)
        self._reader.read(findings.passage)  # the slow part needs no lock
        with self._lock:
            Finder(self._reader, self._policy, [self._watchlist], self._guardian).fill([findings])
            numbering = Numbering(self._table)
            editor = Editor(numbering, self._policy)
            edits = editor.edit(findings).edits
            editor.check_room()
            self._table.add(numbering.additions)
            self._watchlist.add_values(numbering.additions.entries.values())
            self._watchlist.add(editor.known)
        return Masked(apply_edits(passage.text, edits), count_findings([findings]), edits)

    def restore(self, text: str) -> str:
        return Restorer(TableRights(self._table, self._policy)).restore(text)


def _detect(reader: Reader, text: str, guardian: bool) -> list[Span]:
    spans = reader.detect(text)
    return merge([*spans, *find_disclosures(text)[0]]) if guardian else spans


class Preview(NamedTuple):
    masked: str
    counts: dict[str, int]
    findings: list[Span]


def mask_alone(reader: Reader, passage: Passage, guardian: bool = False) -> Masked:
    """With a throwaway table."""
    return _LocalTable(reader, Policy(most_values=len(passage.text)), guardian).mask(passage)


def preview(reader: Reader, text: str, guardian: bool) -> Preview:
    masked = mask_alone(reader, Passage(text), guardian)
    return Preview(masked.text, masked.counts, _detect(reader, text, guardian))


def _checked(detector: UserDetector) -> Recogniser:
    def recognise(text: str) -> Iterator[Span]:
        for found in detector(text):
            start, end, kind = (found.start, found.end, found.type) if hasattr(found, "type") else found[:3]  # type: ignore[attr-defined]
            if not 0 <= start < end <= len(text):
                raise MaskwireError("a detector returned a span that is empty or outside the text")
            yield Span(start, end, checked_type(kind), getattr(detector, "__name__", "custom"))

    return recognise


class Masker:
    """Masks and restores text with one table. It may be shared between threads.

    `settings` are those of the proxy that concern masking. Each of `detectors` takes a text and
    returns `(start, end, type)` for what it finds.
    """

    def __init__(self, *, detectors: Sequence[UserDetector] = (), **settings: Any) -> None:
        self._settings = validated(MaskingSettings, settings)
        self._reader = make_reader(self._settings, [_checked(detector) for detector in detectors])
        policy = make_policy(self._settings, Digests(token_bytes(32)))
        self._table = _LocalTable(self._reader, policy, self._settings.guardian)

    def detect(self, text: str) -> list[Span]:
        """What this text holds, in order. The table is neither read nor changed."""
        return _detect(self._reader, text, self._settings.guardian)

    def mask(self, text: str) -> str:
        return text if self._settings.mode == "monitor" else self._table.mask(Passage(text)).text

    def restore(self, text: str) -> str:
        return self._table.restore(text)

    def redact(self, text: str, label: str = "") -> str:
        """Replace each finding with `[REDACTED:TYPE]`, for good. `label` is the name of the text's field."""
        return self._reader.redact(text, label)
