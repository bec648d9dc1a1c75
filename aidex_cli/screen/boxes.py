"""Rectangles in the desktop's coordinates, which are negative left of or above some systems' main monitor."""

import re
from typing import NamedTuple

from aidex_cli.core.errors import BadInput


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return ",".join(map(str, self))

    @classmethod
    def parse(cls, text: str) -> "Box":
        numbers = re.split(r"[\sx,]+", text.strip("[] "))
        if len(numbers) != 4 or not all(re.fullmatch("-?[0-9]{1,9}", each) for each in numbers):
            raise BadInput(f"{text!r} is not a rectangle. Write X,Y,WIDTH,HEIGHT, like 0,0,800,600.")
        box = cls(*map(int, numbers))
        if box.width < 1 or box.height < 1:
            raise BadInput(f"The rectangle {box} is empty. Give a width and a height of at least 1.")
        return box

    def overlap(self, other: "Box") -> "Box | None":
        x, y = max(self.x, other.x), max(self.y, other.y)
        width = min(self.x + self.width, other.x + other.width) - x
        height = min(self.y + self.height, other.y + other.height) - y
        return Box(x, y, width, height) if width > 0 and height > 0 else None

    def within(self, whole: "Box", what: str) -> "Box":
        """This box, which must lie wholly inside `whole`."""
        if self.overlap(whole) != self:
            raise BadInput(f"The rectangle {self} goes off the {what}. Keep it within {whole}.")
        return self
