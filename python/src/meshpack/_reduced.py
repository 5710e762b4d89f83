"""Slices, projections, profiles and histograms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _plot
from ._arrays import Array, Floats, NamedArrays, PathLike, midpoints
from ._geometry import AXIS_NAMES
from ._source import Source, text, texts

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Reduced(NamedArrays):
    """A reduced output, as a mapping from names to arrays of [first] or [second, first].

    Each look-up reads the file. Attributes: `path`, `time`, `kind` and the mesh's `coordinates`;
    for each axis, its name in `axes`, its `edges` and its `log_scale`; and `outside`, the weight
    that fell in no bin, which is None for a slice or a projection.
    """

    def __init__(self, path: PathLike) -> None:
        self._source = Source(path)
        with self._source.open() as file:
            self._source.check_format(file, is_reduced=True)
            self.time = float(file.attrs["Time"])
            self.kind = text(file.attrs["Kind"])
            self.coordinates = text(file.attrs.get("Coordinates", "cartesian"))
            self.axes = tuple(texts(file.attrs["Axes"]))
            self.log_scale = tuple(map(bool, np.atleast_1d(file.attrs["LogScale"])))
            edges = [f"edges_{n + 1}" for n in range(len(self.axes))]
            self.edges: tuple[Floats, ...] = tuple(file[name][...] for name in edges)
            self.outside = (float(file["weight"].attrs["outside"])
                            if self.kind in ("profile", "histogram") else None)
            names = [name for name in file if name not in edges]
        super().__init__(self._source.path, names)

    def __getitem__(self, name: str) -> Floats:
        self._require("dataset", name)
        with self._source.open() as file:
            values = np.asarray(file[name][...], dtype=np.float64)
        if values.shape != tuple(len(edges) - 1 for edges in self.edges[::-1]):
            raise self._source.error(f"it is damaged (/{name} does not fit the edges)")
        return values

    def centers(self) -> tuple[Floats, ...]:
        """For each axis, the middles of its pixels or bins; geometric on a logarithmic one."""
        return tuple(np.exp(midpoints(np.log(edges))) if log else midpoints(edges)
                     for edges, log in zip(self.edges, self.log_scale))

    def plot(self, name: str | None = None, *, log: bool = False, ax: Axes | None = None,
             **style: Any) -> Axes:
        """Draws a dataset as an image or a curve, and returns the axes.

        With one component, or none, it needs no name. A profile's empty bins are gaps. `style`
        goes to Matplotlib's `pcolormesh` or `stairs`.
        """
        if name is None:
            choices = [each for each in self if each != "weight"] or list(self)
            if len(choices) != 1:
                raise self._source.error(f"say which to plot: {', '.join(choices)}")
            name = choices[0]
        values: Array = self[name]
        if self.kind == "profile" and name != "weight":
            values = np.where(self["weight"] == 0, np.nan, values)
        labels = dict(zip(AXIS_NAMES["cartesian"], AXIS_NAMES.get(self.coordinates, ())))
        axes = [_plot.Axis(labels.get(axis, axis), edges, log_scale)
                for axis, edges, log_scale in zip(self.axes, self.edges, self.log_scale)]
        axes = [axis for axis in axes if len(axis.edges) > 2] or axes[:1]
        return _plot.cells(self.path, ax, values if len(axes) == 2 else values.ravel(), axes,
                           name=name, title=f"{self.kind}, t = {self.time:.6g}", log=log,
                           style=style)


def reduced(path: PathLike) -> Reduced:
    """Opens a slice, a projection, a profile or a histogram (.h5)."""
    return Reduced(path)
