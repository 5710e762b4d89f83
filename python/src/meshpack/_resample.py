"""Carries the values of blocks onto a box of one level's cells."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arrays import Array, Floats
from ._variables import Values
from ._window import Span

VALUES_IN_A_READ = 1 << 20


class Overlaps:
    """Where blocks meet a window. Arrays are [blocks, 3], and all start with x3."""

    def __init__(self, window: list[Span], level: int, levels: Array, origins: Array,
                 block_cells: tuple[int, ...]) -> None:
        """`origins` has each block's first cell among all the cells of its level, x1 first."""
        self._spans = window[::-1]
        self._cells = np.array(block_cells[::-1])
        self._origins = origins[:, ::-1]
        self._finer = np.outer(levels - level, self._cells > 1)
        up, down = np.maximum(self._finer, 0), np.maximum(-self._finer, 0)
        first, last = np.array([(span.first, span.last) for span in self._spans], np.int64).T
        # These count the cells of each block's own level.
        self._first = np.maximum((first << up) >> down, self._origins)
        self._last = np.minimum((((last << up) - 1) >> down) + 1, self._origins + self._cells)
        self.blocks: Array = np.flatnonzero((self._first < self._last).all(axis=1))

    def fill(self, grid: Floats, values: Values) -> None:
        """`grid` starts as zeros."""
        per_block = int(np.prod([*values.component_shape, *self._cells]))
        for start, end in self._stretches(max(1, VALUES_IN_A_READ // per_block)):
            first = self._first[start:end] - self._origins[start:end]
            last = self._last[start:end] - self._origins[start:end]
            corner = first.min(axis=0)
            rows = values.read(start, end, tuple(map(slice, corner, last.max(axis=0))))
            for n, row in enumerate(rows):
                part = row[(..., *map(slice, first[n] - corner, last[n] - corner))]
                self._place(grid, start + n, part)

    def _stretches(self, longest: int) -> Iterator[tuple[int, int]]:
        for stretch in np.split(self.blocks, np.flatnonzero(np.diff(self.blocks) > 1) + 1):
            for at in range(0, len(stretch), longest):
                yield int(stretch[at]), int(stretch[at:at + longest][-1]) + 1

    def _place(self, grid: Floats, block: int, values: Array) -> None:
        target: list[Any] = [...]
        for axis, span, finer, first, last in zip(
                (-3, -2, -1), self._spans, self._finer[block].tolist(),
                self._first[block].tolist(), self._last[block].tolist()):
            if finer > 0:
                # A block may fill only part of a coarse cell, so it adds its share of the mean.
                coarse = np.arange(first >> finer, ((last - 1) >> finer) + 1, dtype=np.int64)
                cuts = np.maximum((coarse << finer) - first, 0)
                if span.line.has_equal_volumes:
                    values = np.add.reduceat(values, cuts, axis, dtype=np.float64) * 0.5**finer
                else:
                    parts = Span(span.line, span.cells << finer, first, last)
                    wholes = Span(span.line, span.cells, int(coarse[0]), int(coarse[-1]) + 1)
                    along = (-1, *[1] * (-1 - axis))
                    values = values * parts.volume_factors().reshape(along)
                    values = (np.add.reduceat(values, cuts, axis)
                              / wholes.volume_factors().reshape(along))
                first = first >> finer
            elif finer < 0:
                start, end = max(first << -finer, span.first), min(last << -finer, span.last)
                fine = np.arange(start, end, dtype=np.int64)
                values = values.take((fine >> -finer) - first, axis)
                first = start
            target.append(slice(first - span.first, first - span.first + values.shape[axis]))
        grid[tuple(target)] += values
