"""The types that the readers share."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import UnknownName

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
PathLike: TypeAlias = str | os.PathLike[str]


class NamedArrays(Mapping[str, Array]):
    """A file's arrays by name. Looking for a name reads no values."""

    def __init__(self, path: Path, names: list[str]) -> None:
        self.path = path
        self._names = names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    # A mapping's own comparison would read every array, and then fail on them.
    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.path}: {', '.join(self)}>"

    def _require(self, what: str, name: str) -> None:
        if name not in self:
            raise UnknownName(self.path, what, name, self)


def midpoints(edges: Floats) -> Floats:
    return (edges[..., 1:] + edges[..., :-1]) / 2
