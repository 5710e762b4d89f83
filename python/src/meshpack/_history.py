"""Histories."""

from __future__ import annotations

import re
import warnings
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _plot
from ._arrays import Floats, NamedArrays, PathLike
from ._errors import Error

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class History(NamedArrays):
    """The columns of a history by name, as float64.

    A name that is repeated gains its column's number from the second time on, as in "mass[11]".
    """

    def __init__(self, path: PathLike) -> None:
        path = Path(path).absolute()
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as lines:
                heading, rows = _parse(path, lines)
        except OSError as failure:
            raise Error(f"{path}: {failure.strerror}") from failure
        self._columns: dict[str, Floats] = {}
        for number, (name, column) in enumerate(zip(heading, rows.T), 1):
            while name in self._columns:
                name += f"[{number}]"
            self._columns[name] = column
        super().__init__(path, list(self._columns))

    def __getitem__(self, name: str) -> Floats:
        self._require("column", name)
        return self._columns[name].copy()

    def plot(self, name: str, *more: str, log: bool = False, ax: Axes | None = None,
             **style: Any) -> Axes:
        """Draws columns against the first, and returns the axes. `style` goes to `Axes.plot`."""
        along = self._names[0]
        return _plot.curves(self.path, ax, along, self[along],
                            {each: self[each] for each in (name, *more)}, log=log, style=style)


def _parse(path: Path, lines: Iterable[str]) -> tuple[list[str], Floats]:
    heading: list[str] = []
    values = array("d")
    for number, line in enumerate(lines, 1):
        words = line.split()
        if not words:
            continue
        is_comment = words[0].startswith("#")
        if not heading and not is_comment:
            break
        if not line.endswith("\n"):
            # Part of a number is a number too, so even a full count of them proves nothing.
            if not is_comment:
                warnings.warn(f"{path}: line {number} is cut off, and is left out", stacklevel=4)
        elif is_comment:
            names = re.findall(r"[#\s]\[\d+\]=(\S*)", line)
            if names and values and names != heading:
                raise Error(f"{path}: line {number} names other columns than the rows above have")
            heading = names or heading
        elif len(words) != len(heading):
            raise Error(f"{path}: line {number} has {len(words)} values, not {len(heading)}")
        else:
            try:
                values.extend(map(float, words))
            except ValueError as failure:
                raise Error(f"{path}: line {number} is damaged ({failure})") from failure
    if not heading:
        raise Error(f"{path}: it is not a history, since it does not start with a heading such as "
                    "'# [1]=time [2]=dt'")
    return heading, np.asarray(values, dtype=np.float64).reshape(-1, len(heading))


def history(path: PathLike) -> History:
    """Reads a history (.hst). A last row that is cut off is left out, with a warning."""
    return History(path)
