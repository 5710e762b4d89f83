"""Turns a level and a region into a box of that level's cells."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TypeAlias

import numpy as np

from ._arrays import Floats
from ._geometry import Line, volume_factors
from ._source import Source

Extent: TypeAlias = float | tuple[float, float] | None


@dataclass(frozen=True)
class Span:
    """Of the `cells` along an axis on one level, those from `first` up to `last`."""

    line: Line
    cells: int
    first: int
    last: int

    @property
    def count(self) -> int:
        return self.last - self.first

    @property
    def middle(self) -> float:
        return float(self.line.positions(np.array([self.first, self.last]) / self.cells).mean())

    def edges(self) -> Floats:
        shares = np.arange(self.first, self.last + 1, dtype=np.float64) / self.cells
        return self.line.positions(shares)

    def volume_factors(self) -> Floats:
        return volume_factors(self.line.name, self.edges())


@dataclass(frozen=True)
class Domain:
    source: Source
    lines: tuple[Line, ...]

    def window(self, level: int, region: Sequence[Extent]) -> list[Span]:
        if not isinstance(level, Integral):
            raise self.source.error(f"a level is an integer, not {level!r}")
        return [self._span(axis, self._cells(axis, int(level)), extent)
                for axis, extent in enumerate(region)]

    def _cells(self, axis: int, level: int) -> int:
        root = self.lines[axis].root_cells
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
        line = self.lines[axis]
        lower, upper = line.lower, line.upper
        if extent is None:
            return Span(line, cells, 0, cells)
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
        places = np.clip(line.shares(ends) * cells, -1, cells + 1)
        places = np.where(abs(places - np.rint(places)) <= slack, np.rint(places), places)
        start, end = places.min(), places.max()
        if (end < 0 or start > cells) if start == end else (end <= 0 or start >= cells):
            raise self.source.error(
                f"{asked} lies outside the domain, which is from {lower} to {upper} there")
        first = min(max(math.floor(start), 0), cells - 1)
        return Span(line, cells, first, max(min(math.ceil(end), cells), first + 1))
