"""Long runs of base64 that hold binary data. Chance spells every label and every key's prefix in them."""

import binascii

from maskwire.detect.patterns import regex

# A shorter run is read like any text. One sample in each half of this length finds every longer one.
_SHORTEST = 4096
_KEPT_AT_ENDS = 64
# What shows, anywhere inside such a run, that it has been blanked.
BLANKED = "Z" * 64
_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_SAMPLE = regex("[A-Za-z0-9+/]{128}")
_AS_ONE_LETTER = bytes(ord("Z") if byte in _ALPHABET else ord(" ") for byte in range(256))


def _is_binary(sample: str) -> bool:
    """Text in any script has no control bytes, and the sample may begin anywhere within a group of four."""
    decodings = (binascii.a2b_base64(sample[shift : shift + 124]) for shift in range(4))
    return all(sum(byte < 9 or 13 < byte < 27 or byte > 0xF4 for byte in data) > 2 for data in decodings)


def without_blobs(text: str) -> str:
    """The inside of each becomes one repeated letter, so that it is still one value and no offset moves."""
    parts, done, outline = list[str](), 0, b""
    for at in range(_SHORTEST // 2, len(text), _SHORTEST // 2):
        if at < done or not (sample := _SAMPLE.match(text, at)) or not _is_binary(sample[0]):
            continue
        outline = outline or text.encode("ascii", "replace").translate(_AS_ONE_LETTER)
        start, end = outline.rfind(b" ", 0, at) + 1, outline.find(b" ", at)
        end = len(text) if end < 0 else end
        if end - start >= _SHORTEST:
            parts += text[done : start + _KEPT_AT_ENDS], "Z" * (end - start - 2 * _KEPT_AT_ENDS)
            done = end - _KEPT_AT_ENDS
    return "".join([*parts, text[done:]]) if parts else text
