"""Runs the prepared model on the CPU."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, models, normalizers

from maskwire.detect.names.model.words import Word
from maskwire.errors import SettingsError
from maskwire.models import PREPARED

WINDOW = 192
STRIDE = 160
BATCH_TOKENS = 768
HIDDEN = -1e4
# As BERT splits text.
_WORD = re.compile(r"[^\W_\u2e80-\uffff]+|\S")


class OnnxTagger:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Idle threads must not spin: the event loop needs its core.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        try:
            self._session = onnxruntime.InferenceSession(folder / PREPARED, options, ["CPUExecutionProvider"])
            labels = json.loads((folder / "config.json").read_text())["id2label"]
            uncased = json.loads((folder / "tokenizer_config.json").read_text()).get("do_lower_case", False)
            tokenizer = Tokenizer(models.WordPiece(folder / "vocab.txt", max_input_chars_per_word=40))
            tokenizer.normalizer = normalizers.BertNormalizer(lowercase=uncased)
            self._tokenizer = tokenizer.compile()
        except Exception as error:  # these libraries raise bare exceptions
            raise SettingsError(
                f"ner_model: {folder} is damaged ({type(error).__name__}). Run: maskwire models pull"
            ) from None
        self._person = [int(index) for index, label in labels.items() if "PER" in label]
        self._vocabulary = self._tokenizer.get_vocab()
        self._first, self._last = self._vocabulary["[CLS]"], self._vocabulary["[SEP]"]
        self._pieces = lru_cache(20_000)(self._encode)

    def rank(self, word: str) -> int | None:
        return self._vocabulary.get(word)

    def _encode(self, word: str) -> list[int]:
        return self._tokenizer.encode(word, add_special_tokens=False).ids or [self._vocabulary["[UNK]"]]

    def tag(self, texts: Sequence[str]) -> list[list[Word]]:
        words = [list(_WORD.finditer(text)) for text in texts]
        pieces = [[self._pieces(word[0]) for word in row] for row in words]
        ids = [[piece for word in row for piece in word] for row in pieces]
        # Long texts are read in overlapping windows; nothing is cut off.
        windows = [
            (index, start)
            for index, row in enumerate(ids)
            for start in range(0, max(len(row) - WINDOW + STRIDE, 1), STRIDE)
        ]
        windows.sort(key=lambda window: min(len(ids[window[0]]) - window[1], WINDOW))
        person = [np.zeros(len(row)) for row in ids]
        for batch in _batches(windows, ids):
            rows = [[self._first, *ids[index][start : start + WINDOW], self._last] for index, start in batch]
            tokens, padding = (
                np.zeros((len(rows), len(rows[-1])), np.int64),
                np.full((len(rows), len(rows[-1])), HIDDEN, np.float32),
            )
            for place, row in enumerate(rows):
                tokens[place, : len(row)], padding[place, : len(row)] = row, 0
            (scores,) = self._session.run(None, {"ids": tokens, "padding": padding})
            for (index, start), row, result in zip(batch, rows, scores, strict=True):
                inner, part = result[1 : len(row) - 1], slice(start, start + len(row) - 2)
                person[index][part] = np.maximum(person[index][part], inner[:, self._person].sum(axis=1))
        # A word is judged by its first piece, as in training.
        return [
            [
                Word(*word.span(), float(person[index][at]))
                for word, at in zip(row, accumulate(map(len, pieces[index]), initial=0), strict=False)
            ]
            for index, row in enumerate(words)
        ]


def _batches(windows: list[tuple[int, int]], ids: list[list[int]]) -> Iterator[list[tuple[int, int]]]:
    """`windows` come shortest first, so little is spent on padding."""
    batch: list[tuple[int, int]] = []
    shortest = 0
    for index, start in windows:
        length = min(len(ids[index]) - start, WINDOW) + 2
        if batch and (length * (len(batch) + 1) > BATCH_TOKENS or length > shortest * 1.3 + 2):
            yield batch
            batch = []
        shortest = shortest if batch else length
        batch.append((index, start))
    if batch:
        yield batch
