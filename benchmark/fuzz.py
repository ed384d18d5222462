"""Fuzz the event-stream parser, the walker and the restorer: fuzz.py TARGET -max_total_time=60

Needs the bench extra. Other arguments go to libFuzzer.
"""

import sys

import atheris

with atheris.instrument_imports(include=["maskwire.dialects", "maskwire.masking"]):
    import invariants
    import wire

KEYS = [
    "type",
    "role",
    "content",
    "text",
    "messages",
    "input",
    "output",
    "tools",
    "tool_calls",
    "function",
    "arguments",
    "name",
    "id",
    "data",
    "source",
    "url",
    "image_url",
    "file",
    "file_data",
    "filename",
    "media_type",
    "thinking",
    "signature",
    "encrypted_content",
    "choices",
    "delta",
    "index",
    "finish_reason",
    "item",
    "response",
    "output_index",
    "annotations",
    "start_index",
    "strict",
    "parameters",
    "pattern",
    "format",
    "instructions",
    "system",
    "partial_json",
    "content_block",
]
WORDS = [
    "user",
    "assistant",
    "tool",
    "system",
    "text",
    "image",
    "document",
    "file",
    "image_url",
    "input_image",
    "base64",
    "thinking",
    "tool_use",
    "tool_result",
    "function_call",
    "reasoning",
    "shell_call",
    "content_block_delta",
    "content_block_start",
    "content_block_stop",
    "response.output_text.delta",
    "response.output_text.done",
    "response.output_item.added",
    "response.completed",
    "data:text/plain;base64,YUBiLmNu",
    "email",
]


def text(source):
    atoms = (
        source.PickValueInList(invariants.ATOMS) if source.ConsumeBool() else source.ConsumeUnicodeNoSurrogates(2)
        for _ in range(source.ConsumeIntInRange(0, 12))
    )
    return "".join(atoms)


def tree(source, depth=5):
    kind = source.ConsumeIntInRange(0, 6 if depth else 2)
    if kind < 3:
        return [
            lambda: source.PickValueInList([None, 0, 7, True, 1.5, int("41" + "1" * 14)]),
            lambda: source.PickValueInList(WORDS),
            lambda: text(source),
        ][kind]()
    children = [tree(source, depth - 1) for _ in range(source.ConsumeIntInRange(0, 4))]
    return children if kind == 3 else {source.PickValueInList(KEYS): child for child in children}


def stream(source, dialect, sizes):
    scraps = [b"\n", b"\r", b"\r\n", b"data:", b": c\n", b"event: e\n", b"data: [DONE]\n\n", b"{", b"\xff"]
    parts = [
        source.PickValueInList(scraps) if source.ConsumeBool() else b"data: %s\n\n" % invariants.dumps(tree(source))
        for _ in range(source.ConsumeIntInRange(0, 8))
    ]
    invariants.any_bytes_relay_alike(dialect, b"".join(parts), sizes)


def walker(source, dialect, _):
    invariants.body_is_walked(dialect, {source.PickValueInList(KEYS): tree(source) for _ in range(3)})


def restorer(source, dialect, sizes):
    sent, said = text(source), text(source)
    invariants.round_trip([sent, said])
    invariants.pieces_match_whole(sent, said, sizes)
    invariants.stream_gives_text_back(dialect, sent, sizes, b"\n")


def main():
    targets = {"stream": stream, "walker": walker, "restorer": restorer}
    if len(sys.argv) < 2 or sys.argv[1] not in targets:
        sys.exit(f"{__doc__}Targets: {', '.join(targets)}")
    target = targets[sys.argv.pop(1)]

    def one_input(data):
        source = atheris.FuzzedDataProvider(data)
        target(source, source.PickValueInList(list(wire.PATHS)), [source.ConsumeIntInRange(1, 30) for _ in range(3)])

    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
