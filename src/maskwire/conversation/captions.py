"""The client and the opening words by which a person recognises a conversation."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from maskwire.conversation.outline import Outline, Speaker
from maskwire.conversation.records import Caption
from maskwire.masking.edits import Edit, apply_edits
from maskwire.masking.passages import Content, Handling, Passage

LONGEST_OPENING = 100
_PRODUCT = re.compile(r"[\w./+-]{0,40}")


def caption_of(outline: Outline, edits: Mapping[Passage, Sequence[Edit]], with_words: bool) -> Caption:
    def start_of(passage: Passage) -> str:
        reach = 4 * LONGEST_OPENING
        early = list(takewhile(lambda edit: edit.start < reach, edits.get(passage, ())))
        return apply_edits(passage.text[:reach], early)

    outside = (section for section in outline.sections if section.speaker is Speaker.NOBODY)
    agents = [passage for section in outside for passage in section.passages if passage.label == "user-agent"]
    client = _PRODUCT.match(start_of(agents[0]) if agents else "")
    # Agents put their own preambles first, so the last thing said before the first answer tells most.
    opening = takewhile(lambda message: message.speaker is not Speaker.ASSISTANT, outline.messages)
    said = [
        passage
        for message in opening
        for passage in message.passages
        if passage.content is Content.PROSE and passage.handling is Handling.MASK
    ]
    return Caption(client[0] if client else "", _shortened(start_of(said[-1])) if said and with_words else "")


def _shortened(text: str) -> str:
    line = " ".join(text.encode(errors="replace").decode().split())
    if len(line) <= LONGEST_OPENING:
        return line
    return (line[:LONGEST_OPENING].rpartition(" ")[0] or line[:LONGEST_OPENING]) + "…"
