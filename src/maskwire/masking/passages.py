"""One text of a request, and what masking needs to know about it."""

from collections.abc import Sequence
from enum import Enum, auto


class Content(Enum):
    PROSE = auto()  # what a person or the model says
    OUTPUT = auto()  # a tool's result or a document
    ARGUMENTS = auto()  # JSON in a string, which a client may serialise anew
    DATA = auto()  # any other string
    NUMBER = auto()  # a JSON number, spelled out
    PROTOCOL = auto()  # a path, a header or a key of the API's, which a weak password such as `chat` must not rewrite
    PROTOCOL_NUMBER = auto()  # a number among the request's own settings


class Handling(Enum):
    MASK = auto()
    # Replies are not restored here, so whatever looks like a placeholder is a real one.
    PROVIDERS_OWN = auto()
    # The provider's own text, with a signature after it. It passes untouched unless we masked it before.
    BEFORE_SIGNATURE = auto()
    SIGNED = auto()
    OUT_OF_SCOPE = auto()


class Passage:
    # The key under which the text stands in parsed JSON, a query or a header.
    label = ""
    # What the text answers: the passages of the assistant's last turn.
    follows: Sequence["Passage"] = ()
    # Its values get stable placeholders, and not those of a conversation.
    is_stable = False
    # It is an id that is meant for the provider, so looking random does not make it a secret.
    is_id = False
    # The stretches that were read from a picture, where an `l` may really be a `1`.
    from_pixels: Sequence[range] = ()

    def __init__(self, text: str, content: Content = Content.PROSE, handling: Handling = Handling.MASK) -> None:
        self.text, self.content, self.handling = text, content, handling

    @property
    def question(self) -> str:
        """The assistant's last words before it."""
        return next((passage.text for passage in reversed(self.follows) if passage.content is Content.PROSE), "")
