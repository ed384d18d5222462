"""JSON in and out, with every number and every half emoji left as it was."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

import msgspec

Json = Any

# msgspec holds the interpreter for a whole call, so a huge body is read and written a slice at a time.
HUGE = 8 << 20
SLICE = 1 << 20
SLICED_LEVELS = 10
_RAW, _RAW_LIST, _RAW_OBJECT = map(msgspec.json.Decoder, (msgspec.Raw, list[msgspec.Raw], dict[str, msgspec.Raw]))
_OUTSIDE_ANY_ESCAPE = re.compile(rb" |[A-Za-z0-9]{8}|(?=[\xc2-\xf4])")


def raw_number(spelling: str) -> msgspec.Raw:
    return msgspec.Raw(spelling.encode())


def whole_number(node: Json) -> str:
    """The spelling of a number without a fraction, such as `7` or `7.0`. Empty for anything else."""
    if type(node) is int:
        return str(node)
    return spelling.decode() if type(node) is msgspec.Raw and (spelling := bytes(node)).endswith(b".0") else ""


_decode = msgspec.json.Decoder(float_hook=raw_number).decode
_encode = msgspec.json.Encoder().encode


def loads(data: bytes, bad_bytes: Literal["strict", "replace"] = "strict") -> Json:
    """Raises ValueError for what is not JSON, and RecursionError for what is absurdly deep."""
    try:
        return _decode(data) if len(data) < HUGE else _decode_in_slices(_RAW.decode(data), SLICED_LEVELS)
    except (msgspec.DecodeError, UnicodeDecodeError):
        # msgspec refuses lone surrogates, which JavaScript sends when it cuts an emoji in half.
        return json.loads(data.decode("utf-8-sig", bad_bytes), parse_float=raw_number, parse_constant=raw_number)


def member_as_written(data: bytes, key: str) -> bytes:
    """The bytes of one member of a JSON object. Empty if the object needs the slower parser."""
    try:
        return bytes(_RAW_OBJECT.decode(data)[key])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return b""


def _decode_in_slices(raw: msgspec.Raw, levels: int) -> Json:
    data = memoryview(raw)
    if len(data) <= SLICE or not levels:
        return _decode(raw)
    if data[0] == ord("{"):
        return {key: _decode_in_slices(value, levels - 1) for key, value in _RAW_OBJECT.decode(raw).items()}
    if data[0] == ord("["):
        return [_decode_in_slices(item, levels - 1) for item in _RAW_LIST.decode(raw)]
    if data[0] != ord('"'):
        return _decode(raw)
    pieces, start = [], 1
    while start < len(data) - 1:
        safe = _OUTSIDE_ANY_ESCAPE.search(data, start + SLICE, len(data) - 1)
        end = safe.end() if safe else len(data) - 1
        pieces.append(_decode(b'"%s"' % data[start:end]))
        start = end
    return "".join(pieces)


def dumps(node: Json, size_hint: int = 0) -> bytes:
    if size_hint < HUGE:
        with suppress(UnicodeEncodeError):
            return _encode(node)
    return b"".join(_encode_in_slices(node))


def _encode_in_slices(node: Json) -> Iterator[bytes]:
    if isinstance(node, (dict, list)):
        is_object = isinstance(node, dict)
        yield b"{" if is_object else b"["
        for place, item in enumerate(node):
            yield b"," * bool(place)
            yield from _encode_in_slices(item)
            if is_object:
                yield b":"
                yield from _encode_in_slices(node[item])
        yield b"}" if is_object else b"]"
    elif isinstance(node, str):
        yield b'"'
        for start in range(0, len(node), SLICE):
            try:
                yield _encode(node[start : start + SLICE])[1:-1]
            except UnicodeEncodeError:
                yield json.dumps(node[start : start + SLICE])[1:-1].encode()
        yield b'"'
    else:
        yield _encode(node)


def dig(node: Json, *keys: str) -> Json:
    """The value under these keys, or None where the JSON has another shape."""
    for key in keys:
        node = node.get(key) if type(node) is dict else None
    return node


def objects(node: Json) -> list[dict[str, Json]]:
    """The objects in a list, or none where the JSON has another shape."""
    return [item for item in node if type(item) is dict] if type(node) is list else []
