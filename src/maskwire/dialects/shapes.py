"""The words in which a dialect says what each position of a body holds.

A list has the shape of its items. Whatever a shape does not mention is UNKNOWN, and so is scanned.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from maskwire.conversation.outline import LinkKind
from maskwire.dialects.codec import Json
from maskwire.dialects.parts import PartSpelling
from maskwire.masking.passages import Content, Handling


@dataclass(frozen=True, eq=False, slots=True)
class Role:
    """What a string is. An object or a list in its place passes the role `within` on to its contents."""

    name: str
    content: Content = Content.DATA
    handling: Handling = Handling.MASK
    scanned: bool = True
    restored: bool = True
    # A value's key is read as its label, and words of the protocol are left alone.
    is_field: bool = False
    # Numbers are the user's data here, not settings of the request.
    numbers: bool = False
    # Input for a tool that the client runs.
    is_call: bool = False
    # Ties the request to state that the provider keeps or has signed or encrypted.
    link: LinkKind | None = None
    within: "Role | None" = None
    # The provider keeps it beyond the conversation, so its placeholders must not depend on one.
    is_stable: bool = False
    # A part of the API and not of the user's data, so that a tool's definition may stand here with its token.
    may_define_tools: bool = False


UNKNOWN = Role("unknown", is_field=True, may_define_tools=True)
DATA = Role("data", is_field=True, numbers=True)
# The body of an API that no dialect knows, and its reply, any part of which may be a tool call.
OPEN = Role("open", is_field=True, numbers=True, may_define_tools=True)
UNSURE = Role("text or call", is_field=True, numbers=True, is_call=True)
END_USER = Role("end user", is_field=True, within=UNKNOWN, is_stable=True)
ID = Role("id", scanned=False, restored=False, within=UNKNOWN)
UNTOUCHED = Role("untouched", scanned=False, restored=False)
# The provider needs it as it is, but nobody else is to be shown it.
CREDENTIAL = Role("credential", scanned=False, restored=False)
SIGNED_TEXT = Role("signed text", handling=Handling.SIGNED, restored=False, within=UNKNOWN)
# The provider's summary, in place of the history.
SUMMARY = Role("summary", handling=Handling.SIGNED, restored=False, link=LinkKind.SIGNATURE, within=UNKNOWN)
TEXT = Role("text", Content.PROSE, within=DATA)
SPEAKER = Role("speaker", is_field=True, within=UNKNOWN)  # a name in which the API allows no angle brackets
REASONING = Role("reasoning", within=UNKNOWN)
RESULT = Role("tool result", Content.OUTPUT, within=DATA)
PROMPT = Role("prompt", numbers=True, within=UNKNOWN)  # numbers here are token ids
CALL_DATA = Role("call data", is_field=True, numbers=True, is_call=True)
ARGUMENTS = Role("arguments", Content.ARGUMENTS, is_call=True, within=CALL_DATA)
SCRIPT = Role("script", is_call=True, within=CALL_DATA)
REMOTE = Role("provider's own", handling=Handling.PROVIDERS_OWN, restored=False, is_field=True)
MEDIA = Role("media", restored=False, within=UNKNOWN)


def _link(kind: LinkKind) -> Role:
    return Role(kind.name.lower(), scanned=False, restored=False, link=kind, within=UNKNOWN)


REFERENCE = _link(LinkKind.STORED)
CONTAINER = _link(LinkKind.CONTAINER)
ENCRYPTED = _link(LinkKind.ENCRYPTED)
SIGNATURE = _link(LinkKind.SIGNATURE)
# Google's SDKs send it back in the other base64 alphabet.
THOUGHT_SIGNATURE = _link(LinkKind.ENCRYPTED)
ITEM_ID = _link(LinkKind.ITEM)


@dataclass(frozen=True, eq=False, slots=True)
class Fields:
    """An object. `text` is the role of a string that stands in its place."""

    fields: Mapping[str, "Shape"]
    rest: Role = UNKNOWN
    text: Role = UNKNOWN
    # For a content part that holds media: how to spell the parts that may replace it.
    stand_in: PartSpelling | None = None
    # For a tool call: the key that names the tool.
    tool: str = ""


@dataclass(frozen=True, eq=False, slots=True)
class Choice:
    """An object whose shape depends on what is in it."""

    pick: Callable[[dict[str, Json]], Fields]
    text: Role = field(default=UNKNOWN)


Shape = Role | Fields | Choice


def by_type(variants: Mapping[str, Fields | Choice], other: Fields, text: Role = UNKNOWN) -> Choice:
    def pick(node: dict[str, Json]) -> Fields:
        kind = node.get("type")
        variant = variants.get(kind, other) if type(kind) is str else other
        return variant if isinstance(variant, Fields) else variant.pick(node)

    return Choice(pick, text)


def ids(*names: str) -> dict[str, Shape]:
    return dict.fromkeys(names, ID)


# A password or keyword that happens to be one of these must not rewrite the protocol.
PROTOCOL_WORDS = frozenset(
    """
    type string object array number integer boolean null properties required description items enum default title
    format pattern anyOf oneOf allOf additionalProperties const minimum maximum minLength maxLength $schema $ref
    $defs name function parameters strict schema json_schema json_object text auto none any tool tools low medium
    high minimal concise detailed enabled disabled adaptive ephemeral completed incomplete in_progress status stream
    stream_options include include_usage store temperature top_p max_tokens max_completion_tokens max_output_tokens
    seed stop user metadata reasoning effort summary reasoning_effort thinking budget_tokens verbosity tool_choice
    parallel_tool_calls cache_control ttl 5m 1h http://json-schema.org/draft-07/schema#
    https://json-schema.org/draft/2020-12/schema detail index annotations logprobs is_error input_schema
    service_tier truncation flex priority standard reasoning.encrypted_content encoding_format float base64
    dimensions n user_id true false OBJECT STRING ARRAY NUMBER INTEGER BOOLEAN parametersJsonSchema
    """.split()
)
