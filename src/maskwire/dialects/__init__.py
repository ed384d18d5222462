"""Where text sits in each API."""

from maskwire.dialects import chat, gemini, interactions, messages, ollama, plain, responses
from maskwire.dialects.dialect import Dialect

DIALECTS = [
    chat.CHAT,
    messages.MESSAGES,
    responses.RESPONSES,
    chat.COMPLETIONS,
    messages.BATCHES,
    gemini.GEMINI,
    gemini.GEMINI_TOKENS,
    gemini.GEMINI_EMBEDDINGS,
    interactions.INTERACTIONS,
    ollama.OLLAMA,
    ollama.OLLAMA_GENERATE,
    ollama.OLLAMA_EMBEDDINGS,
    plain.EMBEDDINGS,
    plain.MODERATIONS,
    plain.CREDENTIALS,
]


def dialect_for(path: str, is_anthropic: bool = False) -> Dialect:
    """Paths are matched by their end, since Azure and gateways put their own parts in front."""
    path = path.rstrip("/")
    for dialect in DIALECTS:
        if dialect.path.search(path):
            return dialect
    if path.startswith(("/v1beta/", "/v1alpha/")):
        return plain.OTHER_GEMINI
    return plain.OTHER_ANTHROPIC if is_anthropic else plain.OTHER
