"""`Masker`, and turning settings into a reader that the proxy shares."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from io import StringIO
from pathlib import Path
from secrets import token_bytes
from typing import Any

from maskwire.detect.detector import Detector
from maskwire.detect.guardian import find_disclosures
from maskwire.detect.literals import Keywords, KnownValues
from maskwire.detect.rules.secret_names import Holds, what_it_holds
from maskwire.detect.rules.secret_values import is_secret
from maskwire.detect.rules.wordiness import looks_generated
from maskwire.detect.spans import Recogniser, Span, merge
from maskwire.errors import MaskwireError, SettingsError
from maskwire.masking.digests import Digests
from maskwire.masking.placeholders import checked_type
from maskwire.masking.plan import Passage, Plan, Policy
from maskwire.masking.reading import Reader
from maskwire.masking.restoring import Restorer
from maskwire.masking.state import Conversation
from maskwire.settings import MaskingSettings, validated

UserDetector = Callable[[str], Iterable[Sequence[Any]]]


def _secrets_in(path: Path) -> Iterator[str]:
    from dotenv.parser import parse_stream

    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SettingsError(f"secret_files: cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"secret_files: {path} is not UTF-8") from None
    detector = Detector(["SECRET"])
    for line in parse_stream(StringIO(text)):
        is_bare = line.value is None and not re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)*|", line.key or "")
        if line.error or is_bare or "\0" in line.original.string:
            raise SettingsError(f"secret_files: {path}, line {line.original.line}: not NAME=value")
        name, value = line.key or "", line.value or ""
        parts = [value[span.start : span.end] for span in detector.scan(value)[0]]
        yield from parts
        # The user has said that this file holds secrets, so a weak hint is enough.
        if what_it_holds(name) and "\n" not in value:
            if is_secret(value, Holds.PASSWORD) or (len(value) >= 12 and "://" not in value and "${" not in value):
                yield value
        elif not parts and looks_generated(value, 20):
            yield value


@lru_cache(maxsize=4)
def _keywords(phrases: tuple[str, ...]) -> Keywords:
    return Keywords(phrases)


def make_reader(settings: MaskingSettings, more: Sequence[Recogniser] = ()) -> Reader:
    recognisers = list(more)
    if settings.keywords:
        recognisers.append(_keywords(settings.keywords))
    if settings.rules:
        from maskwire.detect.custom import CustomRule

        recognisers += [
            CustomRule(rule.name or rule.type, rule.type, rule.pattern, rule.group) for rule in settings.rules
        ]
    if settings.secret_files:
        values = KnownValues("secret-files")
        values.add((value, "SECRET") for path in settings.secret_files for value in _secrets_in(path))
        recognisers.append(values.find)
    if "PERSON" in settings.entities or "ADDRESS" in settings.entities:
        from maskwire.models import name_recogniser

        recognisers.append(name_recogniser(settings.ner_model, settings.entities))
    detector = Detector(settings.entities, settings.regions, recognisers, settings.allow)
    return Reader(detector, settings.types, settings.cache_mb << 20)


def make_policy(settings: MaskingSettings, digests: Digests) -> Policy:
    return Policy(
        settings.max_values,
        settings.one_way,
        replies_keep_placeholders=settings.restore != "inline",
        digest=(lambda value: digests.of("value", value)) if settings.restore == "never" else None,
    )


def _user_passage(text: str) -> Passage:
    passage = Passage(text)
    passage.question = ""
    return passage


def _detect(reader: Reader, text: str, guardian: bool) -> list[Span]:
    spans = reader.detect(text)
    return merge([*spans, *find_disclosures(text)[0]]) if guardian else spans


def preview(reader: Reader, text: str, guardian: bool) -> tuple[str, dict[str, int], list[Span]]:
    """A text masked with a throwaway table, the counts, and the findings."""
    plan, conversation = Plan([_user_passage(text)], reader, Policy(most_values=len(text))), Conversation()
    conversation.apply(plan.decide(conversation, guardian=guardian))
    return dict(plan.masked(conversation.table)).get(0, text), plan.counts(), _detect(reader, text, guardian)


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
        self._policy = make_policy(self._settings, Digests(token_bytes(32)))
        self._conversation = Conversation()
        self._lock = threading.Lock()

    def detect(self, text: str) -> list[Span]:
        """What this text holds, in order. The table is neither read nor changed."""
        return _detect(self._reader, text, self._settings.guardian)

    def mask(self, text: str) -> str:
        if self._settings.mode == "monitor":
            return text
        plan = Plan([_user_passage(text)], self._reader, self._policy)
        with self._lock:
            self._conversation.apply(plan.decide(self._conversation, guardian=self._settings.guardian))
            self._conversation.known.add(plan.found)
        return dict(plan.masked(self._conversation.table)).get(0, text)

    def restore(self, text: str) -> str:
        return Restorer(self._conversation.table, one_way=self._settings.one_way).restore(text)

    def redact(self, text: str, label: str = "") -> str:
        """Replace each finding with `[REDACTED:TYPE]`, for good. `label` is the name of the text's field."""
        return self._reader.redact(text, label)
