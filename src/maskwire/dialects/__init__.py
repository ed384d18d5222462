"""Where text sits in each API."""

from maskwire.dialects import chat, messages, plain, responses
from maskwire.dialects.dialect import Dialect

DIALECTS = [
    chat.CHAT,
    messages.MESSAGES,
    responses.RESPONSES,
    chat.COMPLETIONS,
    plain.EMBEDDINGS,
    plain.MODERATIONS,
    plain.OLLAMA,
]


def dialect_for(path: str, is_anthropic: bool = False) -> Dialect:
    """Paths are matched by their end, since Azure and gateways put their own parts in front."""
    path = path.rstrip("/")
    for dialect in DIALECTS:
        if dialect.path.search(path):
            return dialect
    return plain.OTHER_ANTHROPIC if is_anthropic else plain.OTHER
