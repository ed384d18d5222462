"""The model for names: where it is kept, and how it joins the detector. Nothing here downloads."""

import os
import re
import shlex
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maskwire.detect.names.model import ModelNames
from maskwire.errors import SettingsError

if TYPE_CHECKING:
    from maskwire.models.tagger import OnnxTagger

EXTRA = ("huggingface_hub", "numpy", "onnx", "onnxruntime", "safetensors", "tokenizers")
PREPARED = "maskwire-int8.onnx"


def require_extra() -> None:
    if not all(map(find_spec, EXTRA)):
        raise SettingsError("entities: person needs the ner extra. In the maskwire checkout, run: pip install '.[ner]'")


def person_labels(config: Mapping[str, Any]) -> list[int]:
    return [int(index) for index, label in config.get("id2label", {}).items() if "PER" in label]


def folder_of(model: str) -> Path:
    """Where a model lies once prepared: in its own folder, or beside the Hugging Face cache."""
    if Path(model).expanduser().is_dir():
        return Path(model).expanduser()
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "huggingface"
    return Path(home) / "maskwire" / re.sub(r"[^\w.-]+", "--", model)


@cache
def _tagger(model: str) -> "OnnxTagger":
    from maskwire.models.tagger import OnnxTagger

    if not (folder_of(model) / PREPARED).exists():
        raise SettingsError(f"ner_model: the model is not prepared. Run: maskwire models pull {shlex.quote(model)}")
    return OnnxTagger(folder_of(model))


def model_names(model: str) -> ModelNames:
    require_extra()
    return ModelNames(_tagger(model))
