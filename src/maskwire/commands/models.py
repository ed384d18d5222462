"""`maskwire models pull`: the only command that downloads anything."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from maskwire.commands.options import add_settings, settings_from
from maskwire.errors import MaskwireError
from maskwire.models import PREPARED, folder_of, require_extra

SMALL_FILES = ("config.json", "tokenizer_config.json", "vocab.txt")
WEIGHTS = "model.safetensors"


def configure(parser: ArgumentParser, _: str) -> None:
    parser.add_argument("action", choices=["pull"])
    parser.add_argument("model", nargs="?", help="a Hugging Face name or a folder (default: the ner_model setting)")
    add_settings(parser, ["ner_model"])


def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=[*SMALL_FILES, WEIGHTS]))
    except Exception as error:  # the hub's client raises many kinds
        raise MaskwireError(f"could not download {model} ({type(error).__name__})") from None


def models(arguments: Namespace) -> None:
    require_extra()
    from maskwire.models.export import export

    model = arguments.model or settings_from(arguments).ner_model
    folder = folder_of(model)
    source = folder if Path(model).expanduser().is_dir() else _download(model)
    if missing := [name for name in (*SMALL_FILES, WEIGHTS) if not (source / name).exists()]:
        raise MaskwireError(f"{model} lacks {', '.join(missing)}")
    print(f"preparing {model} for the CPU", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    for name in SMALL_FILES if source != folder else ():
        shutil.copyfile(source / name, folder / name)
    export(source, folder / PREPARED)
    print(f"ready: {folder / PREPARED} ({(folder / PREPARED).stat().st_size / 1e6:.0f} MB)")
