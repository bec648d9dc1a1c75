"""Text as vectors, from whichever model the settings name. A vector is one signed byte per dimension."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from aidex_cli.core import config
from aidex_cli.core.errors import AidexError, Unavailable
from aidex_cli.core.project import Project
from aidex_cli.search import consent, hosted, local_model, model_files, vector_cache

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# Texts embedded between two commits: what an interruption can lose, and what memory must hold.
BATCH = 64
# No model here reads further, and tokenising more would only cost time.
MAX_CHARACTERS = 2000
# A search spends about this long embedding what has changed, and leaves the rest to later ones.
CATCH_UP_SECONDS = 0.5

TURN_ON = "Run `aidex index --embed`."

_HOSTED_BATCH_SECONDS = 60


class Embedder:
    def __init__(
        self, version: str, model: "Callable[[Sequence[str]], list[ArrayLike]]", hosted: bool
    ) -> None:
        self.hosted = hosted
        self._model = model
        self._version = version
        # Stored beside every vector, so that two models' vectors never meet.
        self.id = int.from_bytes(self._digest("")[:6])
        self.query = lru_cache(16)(self._query)

    def vectors(self, texts: Sequence[str]) -> list[bytes]:
        """The vectors of up to a few hundred texts, from the cache where it has them."""
        texts = [text[:MAX_CHARACTERS] for text in texts]
        digests = [self._digest(text) for text in texts]
        known = vector_cache.lookup(digests)
        if missing := {
            digest: text for digest, text in zip(digests, texts, strict=True) if digest not in known
        }:
            made = dict(zip(missing, self._embed([*missing.values()]), strict=True))
            vector_cache.store(made)
            known |= made
        return [known[digest] for digest in digests]

    def _query(self, text: str) -> bytes:
        return self._embed([text[:MAX_CHARACTERS]])[0]

    def _embed(self, texts: Sequence[str]) -> list[bytes]:
        import numpy

        try:
            rows = numpy.array(self._model(texts), numpy.float32).reshape(len(texts), -1)
        except AidexError:
            raise
        except Exception as error:
            raise Unavailable(
                f"The embedding model does not work ({type(error).__name__}). "
                "Choose another with `aidex config set embed.model`."
            ) from None
        return as_bytes(rows)

    def _digest(self, text: str) -> bytes:
        from hashlib import blake2b

        return blake2b(f"{self._version}\0{text}".encode(errors="replace"), digest_size=16).digest()


def as_bytes(vectors: "ArrayLike") -> list[bytes]:
    import numpy

    # Cosines ignore length, so each vector may use the whole range. Bits come in eights.
    rows = numpy.nan_to_num(numpy.array(vectors), posinf=0, neginf=0)
    rows *= 127 / numpy.abs(rows).max(axis=1, keepdims=True).clip(1e-9)
    padded = numpy.pad(rows.round().astype(numpy.int8), ((0, 0), (0, -rows.shape[1] % 8)))
    return [row.tobytes() for row in padded]


def for_code(project: Project) -> Embedder | None:
    """The project's model, or None while embeddings are off there. Raises if it cannot be used."""
    if not config.get("embed.enabled", project):
        return None
    _check_consent(project)
    return _embedder(config.get("embed.model", project))


def for_memory(project: Project | None) -> Embedder | None:
    """Memory spans projects, so it is embedded once any project is, unless this one says no."""
    enabled, origin = config.lookup("embed.enabled", project)
    if origin == "default":
        enabled = any(config.stored("embed.enabled").values())
    return _embedder(config.get("embed.model", project)) if enabled else None


def turn_on(project: Project) -> None:
    """Download the model if need be, try it, and only then turn embeddings on for the project."""
    name = config.get("embed.model", project)
    _check_consent(project)
    if not _is_hosted(name):
        model_files.fetch(name)
    _embedder(name).query("ready")
    config.put("embed.enabled", True, project)


def _check_consent(project: Project) -> None:
    name = config.get("embed.model", project)
    if _is_hosted(name) and (root := consent.refusing(project)):
        raise Unavailable(
            f"{name} is a hosted model, and would be sent the content of {root}. "
            "Allow that there with `aidex config set llm.send_code true`, or choose a local embed.model."
        )


def _is_hosted(name: str) -> bool:
    return name.startswith("llm:") or not ("/" in name or os.path.isabs(name))


def _embedder(name: str) -> Embedder:
    if _is_hosted(name):
        return _hosted(name.removeprefix("llm:"))
    files = model_files.find(name)
    if files is None:
        raise Unavailable(f"The embedding model {name} is not on this machine. {TURN_ON}")
    return _local(files, files.version)


@lru_cache(2)
def _local(files: model_files.ModelFiles, version: str) -> Embedder:
    return Embedder(version, local_model.LocalModel(files), hosted=False)


@lru_cache(2)
def _hosted(name: str) -> Embedder:
    import llm

    try:
        model = llm.get_embedding_model(name)  # type: ignore[no-untyped-call]
    except llm.UnknownModelError:
        raise Unavailable(
            f"llm knows no embedding model {name}. Install its plugin, or `aidex config unset embed.model`."
        ) from None

    def call(texts: Sequence[str]) -> "list[ArrayLike]":
        key = model.needs_key and (model.key or hosted.required_key(model.needs_key, model.key_env_var))
        seconds = _HOSTED_BATCH_SECONDS if len(texts) > 1 else config.get("llm.timeout")
        return hosted.within(seconds, name, lambda: list(model.embed_multi(texts, key=key)))

    return Embedder(f"llm:{model.model_id}", call, hosted=True)
