"""An ONNX embedding model on this machine: finding its files, and running it."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from aidex_cli.core.errors import Unavailable
from aidex_cli.core.memory import home, private_folder
from aidex_cli.core.program import cores

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# In order of preference: the quantised weights are a quarter of the size and about twice as fast.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"

# Small sentence models were trained on no more, and time and memory grow with its square.
_MAX_TOKENS = 256
_MAX_THREADS = 8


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
        cached = try_to_load_from_cache(name, _TOKENIZER)
        return _files_in(os.path.dirname(cached)) if isinstance(cached, str) else None
    return None


def fetch(name: str) -> None:
    """Make sure that `find` will succeed, downloading the model if need be."""
    files = find(name) or (None if os.path.isabs(name) else _download(name))
    if files is None:
        raise Unavailable(
            f"{name} has no {_TOKENIZER} with model.onnx or onnx/model.onnx. "
            "Choose an ONNX model with `aidex config set embed.model`."
        )
    if not os.path.isabs(name):
        # Saves importing the hub's client on every search, and holds where HF_HOME is not passed on.
        private_folder("models")
        with open(_bookmark(name), "w", encoding="utf-8") as bookmark:
            bookmark.write(files.folder)


class LocalModel:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files

    def __call__(self, texts: Sequence[str]) -> "list[ArrayLike]":
        """One text at a time on each core: no padding, and no text's vector depends on its neighbours."""
        first = self._vector(texts[0])
        if len(texts) == 1:
            return [first]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(cores(), _MAX_THREADS)) as pool:
            return [first, *pool.map(self._vector, texts[1:])]

    def _vector(self, text: str) -> "ArrayLike":
        import numpy
        from tokenizers import Truncation

        ids = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS)).ids
        tokens = numpy.array([ids], numpy.int64)
        inputs = {"input_ids": tokens, "attention_mask": tokens * 0 + 1, "token_type_ids": tokens * 0}
        fed = {wanted.name: inputs[wanted.name] for wanted in self._session.get_inputs()}
        states = self._session.run(None, fed)[0][0]
        vector: ArrayLike = states if states.ndim == 1 else states[0] if self._pools_first else states.mean(0)
        return vector

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_file(os.path.join(self.files.folder, _TOKENIZER)).compile()

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        return onnxruntime.InferenceSession(self.files.weights, options, ["CPUExecutionProvider"])

    @cached_property
    def _pools_first(self) -> bool:
        with suppress(FileNotFoundError), open(os.path.join(self.files.folder, _POOLING), "rb") as file:
            return bool(json.load(file).get("pooling_mode_cls_token"))
        return False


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
        return _files_in(str(snapshot_download(name, allow_patterns=[f"{weights}*", _TOKENIZER, _POOLING])))
    except Exception as error:
        raise Unavailable(
            f"Cannot download {name} from Hugging Face ({type(error).__name__}). Check the name and the "
            "network and run `aidex index --embed` again, or `aidex config set embed.model FOLDER`."
        ) from None


def _files_in(folder: str) -> ModelFiles | None:
    weights = next(filter(os.path.isfile, (os.path.join(folder, path) for path in _WEIGHTS)), None)
    complete = os.path.isfile(os.path.join(folder, _TOKENIZER))
    return ModelFiles(folder, weights) if weights and complete else None


def _bookmark(name: str) -> str:
    return os.path.join(home(), "models", name.replace("/", "--"))
