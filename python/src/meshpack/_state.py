"""Writes the input of the problem `from_file`."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from numbers import Integral
from pathlib import Path
from typing import TypeAlias

import h5py
import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, PathLike, midpoints
from ._errors import Error

Field: TypeAlias = ArrayLike | Callable[[Floats, Floats, Floats], ArrayLike]


def write_state(path: PathLike, cells: Sequence[int], lower: Sequence[float],
                upper: Sequence[float], *, density: Field, pressure: Field | None = None,
                velocity: Sequence[Field] | None = None, scalars: Sequence[Field] = (),
                vector_potential: Sequence[Field] | None = None,
                magnetic_field: Sequence[Field] | None = None) -> None:
    """Writes an initial state for `job/problem_id = from_file`.

    `cells`, `lower` and `upper` describe the domain, x1 first. An axis is inactive if it has one
    cell or is left out. A vector is a sequence of three fields. A field is a number, a function
    of (x, y, z), whose arguments broadcast against each other, or an array [nz, ny, nx], which
    may lack the inactive axes. Only an isothermal gas needs no pressure.

    The gas lies at the cells' centres. The magnetic field lies on their faces: it is the curl of
    `vector_potential`, which lies on their edges and so gives no divergence, plus
    `magnetic_field`. Arrays there have one more entry on each active axis across the face or edge.

    The file appears only once it is whole.
    """
    path = Path(path)
    grid = _Grid(path, cells, lower, upper)

    def datasets() -> Iterator[tuple[str, Floats]]:
        yield "density", grid.sample_positive("density", density)
        if pressure is not None:
            yield "pressure", grid.sample_positive("pressure", pressure)
        for name, field in grid.components("velocity", velocity):
            yield name, grid.sample(name, field)
        for number, field in enumerate(scalars):
            yield f"scalar_{number}", grid.sample(f"scalar_{number}", field)
        if vector_potential is not None or magnetic_field is not None:
            potential = [grid.sample(name, field, {0, 1, 2} - {axis}) for axis, (name, field)
                         in enumerate(grid.components("vector_potential", vector_potential))]
            added = grid.components("magnetic_field",
                                    (0, 0, 0) if magnetic_field is None else magnetic_field)
            for axis, (name, field) in enumerate(added):
                faces = grid.sample(name, field, {axis})
                yield name, faces + grid.curl(potential, axis) if potential else faces

    partial = path.with_name(path.name + ".partial")
    try:
        with h5py.File(partial, "w") as file:
            for name, values in datasets():
                file[name] = values
        partial.replace(path)
    except OSError as failure:
        cause = os.strerror(failure.errno) if failure.errno else failure
        raise Error(f"{path}: it cannot be written ({cause})") from failure
    finally:
        if partial.is_file():
            partial.unlink()


class _Grid:
    """Samples fields at the centres, faces or edges of a uniform grid's cells."""

    def __init__(self, path: Path, cells: Sequence[int], lower: Sequence[float],
                 upper: Sequence[float]) -> None:
        self._path = path
        if np.shape(cells) not in ((1,), (2,), (3,)) or not (
                np.shape(cells) == np.shape(lower) == np.shape(upper)):
            raise self._error("cells, lower and upper each need an entry for each of 1 to 3 axes")
        if not all(isinstance(count, Integral) and count > 0 for count in cells):
            raise self._error(f"cells must be positive integers, not {cells!r}")
        if not all(-np.inf < start < end < np.inf for start, end in zip(lower, upper)):
            raise self._error(f"the domain from {lower!r} to {upper!r} is empty or not finite")
        axes = [*zip(lower, upper, cells), (-0.5, 0.5, 1), (-0.5, 0.5, 1)][:3]
        self._edges = [np.linspace(start, end, count + 1) for start, end, count in axes]
        self._widths = [(end - start) / count for start, end, count in axes]
        self._active = [count > 1 for _, _, count in axes]

    def components(self, name: str, vector: Sequence[Field] | None) -> list[tuple[str, Field]]:
        if vector is None:
            return []
        if not isinstance(vector, (Sequence, np.ndarray)) or len(vector) != 3:
            raise self._error(f"{name} needs three components, each a number, array or function")
        return [(f"{name}_{axis}", field) for axis, field in enumerate(vector, 1)]

    def sample(self, name: str, field: Field, between: Collection[int] = ()) -> Floats:
        """As [nz, ny, nx]. Along the axes `between`, the points lie between the cells."""
        x, y, z = (edges if axis in between and self._active[axis] else midpoints(edges)
                   for axis, edges in enumerate(self._edges))
        shape = (len(z), len(y), len(x))
        values = np.asarray(field(x[None, None, :], y[None, :, None], z[:, None, None])
                            if callable(field) else field)
        if values.dtype.kind not in "biuf":
            raise self._error(f"{name} needs real numbers, not {values.dtype}")
        brief = tuple(count for count in shape if count > 1)
        if values.shape == brief:
            values = values.reshape(shape)
        if values.ndim not in (0, 3) or any(
                given not in (1, count) for given, count in zip(values.shape, shape)):
            raise self._error(f"{name} has the shape {values.shape}, not {shape}"
                              + (f" or {brief}" if brief != shape else "") + "; x1 comes last")
        if not np.isfinite(values).all():
            raise self._error(f"{name} is not finite everywhere")
        return np.broadcast_to(values.astype(np.float64, copy=False), shape)

    def sample_positive(self, name: str, field: Field) -> Floats:
        values = self.sample(name, field)
        if values.min() <= 0:
            raise self._error(f"{name} must be positive, and its least value is {values.min()}")
        return values

    def curl(self, potential: list[Floats], axis: int) -> Floats | float:
        second, third = (axis + 1) % 3, (axis + 2) % 3
        return self._slope(potential[third], second) - self._slope(potential[second], third)

    def _slope(self, values: Floats, axis: int) -> Floats | float:
        return np.diff(values, axis=2 - axis) / self._widths[axis] if self._active[axis] else 0.0

    def _error(self, cause: str) -> Error:
        return Error(f"{self._path}: {cause}")
