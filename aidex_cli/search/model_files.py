"""The files of an ONNX embedding model: finding them, and downloading them once."""

import os
from contextlib import suppress
from typing import NamedTuple

from aidex_cli.core.errors import Unavailable
from aidex_cli.core.memory import home, private_folder

# In order of preference: the quantised weights are a quarter of the size and about twice as fast.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"


class ModelFiles(NamedTuple):
    folder: str
    weights: str

    @property
    def version(self) -> str:
        """Differs whenever the weights do."""
        status = os.stat(self.weights)
        return f"{os.path.realpath(self.weights)} {status.st_size} {status.st_mtime_ns}"


def find(name: str) -> ModelFiles | None:
    """The files of a folder, or of a model that has been downloaded. Never uses the network."""
    if os.path.isabs(name):
        return _files_in(name)
    with suppress(OSError), open(_bookmark(name), encoding="utf-8") as bookmark:
        if files := _files_in(bookmark.read()):
            return files
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):
        cached = try_to_load_from_cache(name, TOKENIZER)
        return _files_in(os.path.dirname(cached)) if isinstance(cached, str) else None
    return None


def fetch(name: str) -> None:
    """Make sure that `find` will succeed, downloading the model if need be."""
    files = find(name) or (None if os.path.isabs(name) else _download(name))
    if files is None:
        raise Unavailable(
            f"{name} has no {TOKENIZER} with model.onnx or onnx/model.onnx. "
            "Choose an ONNX model with `aidex config set embed.model`."
        )
    if not os.path.isabs(name):
        # Saves importing the hub's client on every search, and holds where HF_HOME is not passed on.
        private_folder("models")
        with open(_bookmark(name), "w", encoding="utf-8") as bookmark:
            bookmark.write(files.folder)


def _download(name: str) -> ModelFiles | None:
    from huggingface_hub import list_repo_files, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not os.isatty(2):
        disable_progress_bars()
    try:
        offered = list_repo_files(name)
        weights = next((path for path in _WEIGHTS if path in offered), None)
        if weights is None:
            return None
        # Large models keep their tensors beside the graph, in files that start with its name.
        return _files_in(str(snapshot_download(name, allow_patterns=[f"{weights}*", TOKENIZER, POOLING])))
    except Exception as error:
        raise Unavailable(
            f"Cannot download {name} from Hugging Face ({type(error).__name__}). Check the name and the "
            "network and run `aidex index --embed` again, or `aidex config set embed.model FOLDER`."
        ) from None


def _files_in(folder: str) -> ModelFiles | None:
    weights = next(filter(os.path.isfile, (os.path.join(folder, path) for path in _WEIGHTS)), None)
    complete = os.path.isfile(os.path.join(folder, TOKENIZER))
    return ModelFiles(folder, weights) if weights and complete else None


def _bookmark(name: str) -> str:
    return os.path.join(home(), "models", name.replace("/", "--"))
