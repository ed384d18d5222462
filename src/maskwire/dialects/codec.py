"""JSON in and out, with every number and every half emoji left as it was."""

import json
from typing import Any

import msgspec

Json = Any


def raw_number(spelling: str) -> msgspec.Raw:
    return msgspec.Raw(spelling.encode())


_decode = msgspec.json.Decoder(float_hook=raw_number).decode
_encode = msgspec.json.Encoder().encode


def loads(data: bytes) -> Json:
    """Raises ValueError for what is not JSON, and RecursionError for what is absurdly deep."""
    try:
        return _decode(data)
    except msgspec.DecodeError:
        # msgspec refuses lone surrogates, which JavaScript sends when it cuts an emoji in half.
        return json.loads(data.decode("utf-8-sig"), parse_float=raw_number, parse_constant=raw_number)


def dumps(node: Json) -> bytes:
    try:
        return _encode(node)
    except UnicodeEncodeError:
        if isinstance(node, dict):
            return b"{%s}" % b",".join([b"%s:%s" % (dumps(key), dumps(value)) for key, value in node.items()])
        if isinstance(node, list):
            return b"[%s]" % b",".join([dumps(item) for item in node])
        return json.dumps(node).encode()


def dig(node: Json, *keys: str) -> Json:
    """The value under these keys, or None where the JSON has another shape."""
    for key in keys:
        node = node.get(key) if type(node) is dict else None
    return node


def objects(node: Json) -> list[dict[str, Json]]:
    """The objects in a list, or none where the JSON has another shape."""
    return [item for item in node if type(item) is dict] if type(node) is list else []
