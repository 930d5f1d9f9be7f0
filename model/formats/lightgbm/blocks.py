"""The `key=value` lines of LightGBM's model text."""

import numpy as np

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.formats.containers.damage import parsing
from sapwood.model.formats.containers.fields import Fields, as_floats, as_integers


class Block(Fields):
    """The header, or one tree. An absent list is an empty one."""

    def __init__(self, lines: str, owner: str) -> None:
        pairs = (line.partition("=") for line in lines.split("\n"))
        super().__init__({key: value for key, _, value in pairs}, owner)

    def numbers(self, name: str, length: int | None = None) -> Floats:
        words = self.text(name, "").split()
        with parsing(self.place(name), ValueError):
            numbers = np.array(words, float)
        return as_floats(numbers, self.place(name), length)

    def whole_numbers(self, name: str, length: int | None = None, below: int | None = None) -> Ints:
        return as_integers(self.numbers(name), self.place(name), length, below)
