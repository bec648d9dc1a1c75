"""Running an ONNX embedding model on this machine."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aidex_cli.core.program import cores
from aidex_cli.search.model_files import POOLING, TOKENIZER, ModelFiles

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# Small sentence models were trained on no more, and time and memory grow with its square.
_MAX_TOKENS = 256
_MAX_THREADS = 8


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

        return Tokenizer.from_file(os.path.join(self.files.folder, TOKENIZER)).compile()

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
        with suppress(FileNotFoundError), open(os.path.join(self.files.folder, POOLING), "rb") as file:
            return bool(json.load(file).get("pooling_mode_cls_token"))
        return False
