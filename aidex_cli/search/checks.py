"""Trying the models that the settings name."""

import time
from collections.abc import Callable, Iterator

from aidex_cli.core import config
from aidex_cli.core.errors import Unavailable
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.search import embeddings, language_model


def check_models(project: Project) -> Iterator[Record]:
    def embed() -> None:
        if embedder := embeddings.for_code(project):
            embedder.query(f"check {time.time()}")

    model = language_model.configured(project)
    ask = model and (lambda: model.ask("Reply with one JSON object.", 'Say {"ok": true}.'))
    yield _tried("llm", config.get("llm.model", project), ask)
    enabled = config.get("embed.enabled", project)
    yield _tried("embed", config.get("embed.model", project), embed if enabled else None)


def _tried(part: str, model: str, attempt: Callable[[], object] | None) -> Record:
    if attempt is None:
        return {"part": part, "model": model, "state": "off"}
    started = time.perf_counter()
    try:
        attempt()
    except Unavailable as error:
        return {"part": part, "model": model, "state": "failed", "message": str(error)}
    return {"part": part, "model": model, "state": "ok", "seconds": round(time.perf_counter() - started, 3)}
