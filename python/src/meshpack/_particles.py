"""The particles of a snapshot or a checkpoint."""

from functools import cached_property

import numpy as np

from ._arrays import Array, NamedArrays
from ._source import Source


class Particles(NamedArrays):
    """The attributes of one species by name, `id` and `position` among them.

    Rows are in the order of the ids. Each look-up reads the file.
    """

    def __init__(self, source: Source, species: str) -> None:
        self._source = source
        self._group = f"Particles/{species}"
        with source.open() as file:
            # The datasets that are not attributes have a hyphen.
            names = [name for name in file[self._group] if "-" not in name]
        super().__init__(source.path, names)

    def __getitem__(self, name: str) -> Array:
        self._require("particle attribute", name)
        return self._read(name).take(self._order, axis=0)

    @cached_property
    def _order(self) -> Array:
        return self._read("id").argsort()

    def _read(self, name: str) -> Array:
        with self._source.open() as file:
            return np.asarray(file[self._group][name][...])
