"""What commands yield: flat mappings, each printed as one JSON line."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

Record = dict[str, Any]


class Counted:
    """Records that can say how many they are without being made, so that a cut page stays cheap."""

    def __init__(self, records: Iterable[Record], total: Callable[[], int]) -> None:
        self.records = records
        self.total = total

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)
