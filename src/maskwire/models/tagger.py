"""Runs the prepared model on the CPU."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, models, normalizers

from maskwire.detect.names.model import Word
from maskwire.detect.rule import Range
from maskwire.errors import SettingsError
from maskwire.models import PREPARED, head, person_labels

_STRIDE, _MARGIN = 256, 24
# As BERT splits text.
_WORD = re.compile(r"[^\W_\u2e80-\uffff]+|\S")


class Reading(NamedTuple):
    """The words of a text that are made of letters, and a row of the model's outputs for each."""

    words: list[Range]
    outputs: head.Matrix


class OnnxTagger:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Idle threads must not spin: the event loop needs its core.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        try:
            self._session = onnxruntime.InferenceSession(folder / PREPARED, options, ["CPUExecutionProvider"])
            self._person = person_labels(json.loads((folder / "config.json").read_text()))
            uncased = json.loads((folder / "tokenizer_config.json").read_text()).get("do_lower_case", False)
            tokenizer = Tokenizer(models.WordPiece(folder / "vocab.txt", max_input_chars_per_word=40))
            tokenizer.normalizer = normalizers.BertNormalizer(lowercase=uncased, handle_chinese_chars=False)
            self._tokenizer = tokenizer.compile()
        except Exception as error:  # these libraries raise bare exceptions
            raise SettingsError(
                f"ner_model: {folder} is damaged ({type(error).__name__}). Run: maskwire models pull"
            ) from None
        self._vocabulary = self._tokenizer.get_vocab()
        self._first, self._last = self._vocabulary["[CLS]"], self._vocabulary["[SEP]"]
        self._pieces = lru_cache(20_000)(self._encode)

    def _encode(self, word: str) -> list[int]:
        # The model goes by capitals, and cuts a word in capitals into far more pieces.
        word = word.title() if word.isupper() and len(word) > 3 else word
        return self._tokenizer.encode(word, add_special_tokens=False).ids or [self._vocabulary["[UNK]"]]

    def tag(self, texts: Sequence[str]) -> list[list[Word]]:
        return [self._judged(self.read(text)) for text in texts]

    def _judged(self, reading: Reading) -> list[Word]:
        if not reading.words:
            return []
        words, outputs = reading
        if self._person:  # a token classifier knows nothing of fame
            chances = outputs[:, self._person].sum(axis=1).clip(1e-6, 1 - 1e-6)
            person, famous = np.log(chances / (1 - chances)).tolist(), [0.0] * len(words)
        else:
            person, famous = head.trained("person").log_odds(outputs), head.trained("famous").log_odds(outputs)
        return [Word(*word, *odds) for word, *odds in zip(words, person, famous, strict=True)]

    def read(self, text: str) -> Reading:
        words = list(_WORD.finditer(text))
        pieces = [self._pieces(word[0]) for word in words]
        are_letters = np.array([word[0].isalpha() for word in words], bool)
        if not are_letters.any():
            return Reading([], np.zeros((0, 0), np.float32))
        outputs = self._run([piece for word in pieces for piece in word])
        lengths = np.array(list(map(len, pieces)))
        firsts = np.cumsum(lengths) - lengths
        # A token classifier has learned to judge a word by its first piece.
        of_words = outputs[firsts] if self._person else np.add.reduceat(outputs, firsts) / lengths[:, None]
        return Reading([word.span() for word in compress(words, are_letters)], of_words[are_letters].astype(np.float32))

    def _run(self, ids: list[int]) -> head.Matrix:
        """A long text is read in windows that overlap, and each piece counts where it is far from an edge."""
        parts = []
        for start in range(0, len(ids), _STRIDE):
            first = max(start - _MARGIN, 0)
            row = [self._first, *ids[first : start + _STRIDE + _MARGIN], self._last]
            (outputs,) = self._session.run(None, {"ids": [row], "padding": np.zeros((1, len(row)), np.float32)})
            parts.append(outputs[0, 1:-1][start - first :][:_STRIDE])
        return np.concatenate(parts)
