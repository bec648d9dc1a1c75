"""Parameter types that several commands share."""

from collections.abc import Sequence
from typing import Annotated, Literal

from aidex_cli.shell.markers import Piped

Paths = Annotated[Sequence[str], Piped("{path}")]
Targets = Annotated[Sequence[str], Piped("{path}:{line}", "{symbol}", "{name}", "{path}")]
Scope = Literal["project", "linked", "all"]
