"""Parameter types that several commands share."""

from collections.abc import Sequence
from typing import Annotated

from aidex_cli.shell.markers import Piped

Paths = Annotated[Sequence[str], Piped("{path}")]
Targets = Annotated[Sequence[str], Piped("{path}:{line}", "{symbol}", "{name}", "{path}")]
