"""What the kinds of ingest share: taking turns, embedding at the end, and giving up on a model."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager

from aidex_cli.core.errors import Unavailable
from aidex_cli.core.memory import private_folder
from aidex_cli.core.project import Project
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import locked
from aidex_cli.graph.indexing import ENTITY, FACT
from aidex_cli.search import retrieval

# A local model on a CPU needs minutes for a page of JSON.
REPLY_SECONDS = 300
_FAILURES_IN_A_ROW = 5


def alone(work: str, *, wait: bool = True) -> AbstractContextManager[bool]:
    """Runs from cron may overlap. The second then finds the work done, rather than doing it again."""
    return locked(os.path.join(private_folder(), f"ingest-{work}.lock"), wait=wait)


def embed(project: Project, kinds: Sequence[str], namespaces: Sequence[str]) -> int | None:
    """Returns how many passages were embedded, if any. What a broken model leaves is still found by words."""
    try:
        return retrieval.catch_up([*kinds, FACT, ENTITY], namespaces, project=project) or None
    except Unavailable as error:
        warn(f"Nothing more was embedded. {error}")
        return None


class Patience:
    """Whether to go on asking a model. Whatever is not answered now is asked again by the next run."""

    def __init__(self) -> None:
        self.failures = 0
        self._in_a_row = 0

    @property
    def is_over(self) -> bool:
        return self._in_a_row >= _FAILURES_IN_A_ROW

    def succeeded(self) -> None:
        self._in_a_row = 0

    def failed(self, subject: str, error: Exception) -> None:
        self.failures += 1
        self._in_a_row += 1
        warn(f"{subject} is left for the next run. {error}")
        if self.is_over:
            warn(
                f"The model failed {_FAILURES_IN_A_ROW} times in a row, so the rest is left for the next run."
            )
