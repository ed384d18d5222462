"""Strict schemas, widened so that the model may write a placeholder where they demand a format."""

from maskwire.dialects.codec import Json
from maskwire.masking.notation import PLAIN

_MASKABLE_FORMATS = ("email", "idn-email", "ipv4", "ipv6", "uri", "url", "hostname", "uuid")
_NAMED_SCHEMAS = ("properties", "$defs", "definitions", "patternProperties")
_SCHEMAS = ("items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties")


def widen(schema: Json) -> None:
    if isinstance(schema, list):
        for item in schema:
            widen(item)
    if not isinstance(schema, dict):
        return
    constrained = False
    if schema.get("format") in _MASKABLE_FORMATS:
        schema["description"] = f"{schema.get('description', '')} (format: {schema.pop('format')})".lstrip()
        constrained = True
    if isinstance(pattern := schema.get("pattern"), str):
        # Grammar compilers want the anchors outermost.
        anchored = pattern.startswith("^") and pattern.endswith("$") and "$|" not in pattern and "|^" not in pattern
        schema["pattern"] = f"^({pattern[1:-1]}|{PLAIN})$" if anchored else f"{pattern}|^{PLAIN}$"
        constrained = True
    if constrained:
        schema.pop("minLength", None)
        schema.pop("maxLength", None)
    for key in _NAMED_SCHEMAS:
        if isinstance(schema.get(key), dict):
            widen(list(schema[key].values()))
    for key in _SCHEMAS:
        widen(schema.get(key))
