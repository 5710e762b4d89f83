"""Turns a level and a region into a box of that level's cells."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TypeAlias

import numpy as np

from ._arrays import Floats
from ._source import Source

Extent: TypeAlias = float | tuple[float, float] | None


@dataclass(frozen=True)
class Span:
    """Of the `cells` that divide an axis evenly, those from `first` up to `last`."""

    lower: float
    upper: float
    cells: int
    first: int
    last: int

    @property
    def count(self) -> int:
        return self.last - self.first

    @property
    def middle(self) -> float:
        return self.lower + (self.upper - self.lower) * (self.first + self.last) / (2 * self.cells)

    def edges(self) -> Floats:
        share = np.arange(self.first, self.last + 1, dtype=np.float64) / self.cells
        return self.lower * (1 - share) + self.upper * share


@dataclass(frozen=True)
class Domain:
    source: Source
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    root_cells: tuple[int, ...]

    def window(self, level: int, region: Sequence[Extent]) -> list[Span]:
        if not isinstance(level, Integral):
            raise self.source.error(f"a level is an integer, not {level!r}")
        return [self._span(axis, self._cells(axis, int(level)), extent)
                for axis, extent in enumerate(region)]

    def _cells(self, axis: int, level: int) -> int:
        root = self.root_cells[axis]
        if root == 1:
            return 1
        if root.bit_length() + level > sys.float_info.mant_dig:
            raise self.source.error(f"level {level} has cells too small for float64 to tell apart")
        if level >= 0:
            return root << level
        if root >> -level << -level != root:
            raise self.source.error(f"there is no level {level}, since the root's {root} cells "
                                    f"along x{axis + 1} cannot be halved {-level} times")
        return root >> -level

    def _span(self, axis: int, cells: int, extent: Extent) -> Span:
        lower, upper = self.lower[axis], self.upper[axis]
        if extent is None:
            return Span(lower, upper, cells, 0, cells)
        asked = f"x{axis + 1}={extent!r}"
        try:
            ends = np.asarray(extent, dtype=np.float64)
        except (TypeError, ValueError):
            ends = np.array(math.nan)
        if ends.shape not in ((), (2,)) or np.isnan(ends).any():
            raise self.source.error(f"{asked} is neither a position nor a pair of them")
        if ends.ndim == 1 and ends[0] >= ends[1]:
            raise self.source.error(f"the region {asked} is empty")

        # A position that misses a face only by rounding must not bring in another cell.
        width = (upper - lower) / cells
        slack = min(0.25, 1e-6 + 4 * math.ulp(max(abs(lower), abs(upper))) / width)
        places = np.clip((ends - lower) / width, -1, cells + 1)
        places = np.where(abs(places - np.rint(places)) <= slack, np.rint(places), places)
        start, end = places.min(), places.max()
        if (end < 0 or start > cells) if start == end else (end <= 0 or start >= cells):
            raise self.source.error(
                f"{asked} lies outside the domain, which is from {lower} to {upper} there")
        first = min(max(math.floor(start), 0), cells - 1)
        return Span(lower, upper, cells, first, max(min(math.ceil(end), cells), first + 1))
