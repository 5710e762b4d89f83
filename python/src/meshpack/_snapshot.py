"""Snapshots and checkpoints."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _plot
from ._arrays import Array, Floats, NamedArrays, PathLike, midpoints
from ._errors import UnknownName
from ._geometry import AXIS_NAMES, SYSTEMS, Line, volume_factors
from ._memory import room_for
from ._particles import Particles
from ._resample import Overlaps
from ._source import Source, text
from ._spectrum import Spectrum, spectrum
from ._variables import Values, Variable, find_variables
from ._window import Domain, Extent, Span

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CELLS_ACROSS_A_PLOT = 2048


class Snapshot(NamedArrays):
    """A snapshot or a checkpoint, as a mapping from names to values on blocks.

    A component, such as "prim_density", is [blocks, nz, ny, nx]. A whole variable ("prim") or a
    vector ("prim_velocity") has an axis of components after the first. So has a field on faces,
    edges or nodes, with one more entry on each active axis. A block field is [blocks, components].
    Each look-up reads the file, and gives the type that it has there.

    Attributes: `path`, `time`, `dt`, `cycle`, `deck`, `parameters`, `coordinates`, `stretched`,
    `species` and `max_level`; and for each axis `lower`, `upper`, `root_cells` and `block_cells`.
    """

    def __init__(self, path: PathLike) -> None:
        self._source = Source(path)
        with self._source.open() as file:
            self._source.check_format(file, is_reduced=False)
            info = file["Info"].attrs
            self.time = float(info["Time"])
            self.dt = float(info["dt"])
            self.cycle = int(file["Restart"].attrs["Cycle"] if "Restart" in file
                             else info["NCycle"])
            self.deck = text(file["Input"].attrs["File"])
            self.parameters: dict[str, Any] = dict(file["Params"].attrs)
            system = text(info["Coordinates"])
            self.coordinates, self.stretched = SYSTEMS.get(system, (system, False))
            self.species: tuple[str, ...] = tuple(file.get("Particles", ()))
            self.max_level = int(info["MaxLevel"])
            self.lower = tuple(map(float, info["RootGridDomain"][0::3]))
            self.upper = tuple(map(float, info["RootGridDomain"][1::3]))
            self._ratios = tuple(map(float, info["RootGridDomain"][2::3]))
            self.root_cells = tuple(map(int, info["RootGridSize"]))
            self.block_cells = tuple(map(int, info["MeshBlockSize"]))
            self._blocks = int(info["NumMeshBlocks"])
            singles, groups = find_variables(file)
        # This one is not the program's. It stops yt, which would misread such a mesh.
        if (self.root_cells[1] == 1 < self.root_cells[2]
                and self.parameters.get("periodicity") == -1):
            del self.parameters["periodicity"]
        self._variables = singles | groups
        super().__init__(self._source.path, list(singles))

    def __contains__(self, name: object) -> bool:
        return name in self._variables

    def __getitem__(self, name: str) -> Array:
        variable = self._variable(name)
        with self._source.open() as file:
            return Values(file, variable).read(0, self._blocks)

    @cached_property
    def levels(self) -> Array:
        """Each block's level; the root is 0."""
        return self._mesh_array("Levels")

    @cached_property
    def faces(self) -> tuple[Floats, ...]:
        """For each axis, the positions of the cells' faces as [blocks, n + 1]."""
        return tuple(self._mesh_array(f"Locations/{axis}", cells + 1)
                     for axis, cells in zip("xyz", self.block_cells))

    def centers(self) -> tuple[Floats, ...]:
        """The x1, x2 and x3 midway between the cells' faces, as read-only [blocks, nz, ny, nx]."""
        self._require_known_coordinates()
        shape = (self._blocks, *self.block_cells[::-1])
        return tuple(np.broadcast_to(along, shape)
                     for along in _spread(*map(midpoints, self.faces)))

    def volumes(self) -> Floats:
        """The cells' volumes, as [blocks, nz, ny, nx]. An inactive axis counts with its extent."""
        self._require_known_coordinates()
        first, second, third = _spread(*map(volume_factors, AXIS_NAMES[self.coordinates],
                                            self.faces))
        return first * second * third

    def uniform(self, name: str, level: int | None = None, *, x1: Extent = None, x2: Extent = None,
                x3: Extent = None) -> Floats:
        """Cell values on the grid of one level, by default the finest, as float64 [nz, ny, nx].

        A whole variable or a vector has an axis of components first. Finer cells are averaged by
        volume and coarser ones repeated, so integrals are kept. A level below 0 is coarser than the
        root. The grid is as curved and stretched as the mesh; see `edges`.

        On each axis, a pair (from, to) keeps the cells that overlap it, and a number keeps the one
        that holds it; on a face, that is the cell above. Only the blocks under those are read.
        """
        variable = self._variable(name)
        if not variable.on_cells:
            raise self._source.error(f"{name!r} does not lie on cells, so it has no uniform array; "
                                     f"snapshot[{name!r}] gives its values on each block")
        level = self.max_level if level is None else level
        window = self._window(level, [x1, x2, x3])
        overlaps = self._overlaps(level, window)
        with self._source.open() as file:
            values = Values(file, variable)
            shape = (*values.component_shape, *(span.count for span in window[::-1]))
            with room_for(self._source, shape):
                grid = np.zeros(shape)
                overlaps.fill(grid, values)
        return grid

    def edges(self, level: int | None = None, *, x1: Extent = None, x2: Extent = None,
              x3: Extent = None) -> tuple[Floats, ...]:
        """For each axis, the edges of the cells that `uniform` gives for the same arguments."""
        window = self._window(self.max_level if level is None else level, [x1, x2, x3])
        with room_for(self._source, [sum(span.count + 1 for span in window)]):
            return tuple(span.edges() for span in window)

    def particles(self, species: str) -> Particles:
        """The particles of one of `species`."""
        if species not in self.species:
            raise UnknownName(self.path, "particles", species, self.species)
        return Particles(self._source, species)

    def spectrum(self, name: str, level: int | None = None) -> Spectrum:
        """The power spectrum of `uniform(name, level)`; see `meshpack.spectrum`."""
        if self.coordinates != "cartesian" or self.stretched:
            kind = f"{self.coordinates!r}{', stretched' if self.stretched else ''}"
            raise self._source.error(f"a spectrum needs a uniform Cartesian mesh, not {kind}")
        lengths = [upper - lower for lower, upper in zip(self.lower, self.upper)]
        values = self.uniform(name, level)
        with room_for(self._source, values.shape):
            return spectrum(values, lengths)

    def plot(self, name: str, level: int | None = None, *, x1: Extent = None, x2: Extent = None,
             x3: Extent = None, log: bool = False, outlines: bool = False, ax: Axes | None = None,
             **style: Any) -> Axes:
        """Draws a component as an image, or as a curve if one axis is left; returns the axes.

        The region is that of `uniform`, and a volume is cut in the middle of its x3. The default
        level is the finest with at most 2048 cells across, or else the root. `outlines` shows the
        blocks on an image. A radius and an angle make a wedge or a disc. `style` goes to
        Matplotlib's `pcolormesh` or `stairs`.
        """
        if not isinstance(self._variable(name).components, int):
            raise self._source.error(f"{name!r} is not one component on cells, so it has no plot")
        region = [x1, x2, x3]
        finest = self._window(self.max_level, region)
        shown = [axis for axis, extent in enumerate(region)
                 if self.root_cells[axis] > 1 and (extent is None or np.ndim(extent) == 1)]
        if not shown:
            raise self._source.error("a single cell has no plot; leave an active axis free")
        if len(shown) == 3:
            region[shown.pop()] = finest[2].middle
        if level is None:
            across = max(finest[axis].count for axis in shown)
            level = max(0, self.max_level - ((across - 1) // CELLS_ACROSS_A_PLOT).bit_length())
        window = self._window(level, region)
        values = self.uniform(name, level, x1=region[0], x2=region[1], x3=region[2])

        names = AXIS_NAMES[self.coordinates]
        cuts = [f", {names[axis]} = {region[axis]:.4g}" for axis in range(3)
                if axis not in shown and self.root_cells[axis] > 1]
        ax = _plot.cells(
            self.path, ax, values.reshape([window[axis].count for axis in shown[::-1]]),
            [_plot.Axis(names[axis], window[axis].edges()) for axis in shown], name=name,
            title=f"t = {self.time:.6g}{''.join(cuts)}", log=log, style=style)
        if outlines and len(shown) == 2:
            cut = [None if axis in shown else region[axis] for axis in range(3)]
            blocks = self._overlaps(self.max_level, self._window(self.max_level, cut)).blocks
            _plot.outlines(ax, [names[axis] for axis in shown],
                           *(self.faces[axis][:, [0, -1]][blocks] for axis in shown))
        return ax

    def _variable(self, name: str) -> Variable:
        if name not in self._variables:
            raise UnknownName(self.path, "variable", name, self._variables)
        return self._variables[name]

    def _mesh_array(self, name: str, *row: int) -> Array:
        with self._source.open() as file:
            values = np.asarray(file[name][...])
        if values.shape != (self._blocks, *row):
            raise self._source.error(f"it is damaged (/{name} has the shape {values.shape})")
        values.flags.writeable = False
        return values

    def _require_known_coordinates(self) -> None:
        if self.coordinates not in AXIS_NAMES:
            raise self._source.error(f"its coordinates are {self.coordinates!r}, and this package "
                                     f"knows only the geometry of {', '.join(AXIS_NAMES)}")

    @cached_property
    def _blocks_across(self) -> list[Array]:
        """For each axis and block, how many blocks of its level would span the domain."""
        return [(root // cells) << (self.levels * (root > 1))
                for root, cells in zip(self.root_cells, self.block_cells)]

    @cached_property
    def _places(self) -> list[Array]:
        """For each axis and block, its number among those."""
        if self.stretched:
            if "LogicalLocations" in self or "Blocks" in self:
                raise self._source.error("its stretched blocks cannot be placed, since a variable "
                                         "named Blocks or LogicalLocations displaced their numbers")
            return list(self._mesh_array("LogicalLocations", 3).T)
        return [np.rint((faces[:, 0] - lower) / (upper - lower) * across).astype(np.int64)
                for faces, lower, upper, across
                in zip(self.faces, self.lower, self.upper, self._blocks_across)]

    def _line(self, axis: int) -> Line:
        known = None
        if self.stretched and self._ratios[axis] == 1 and self.root_cells[axis] > 1:
            cells = self.block_cells[axis]
            numbers = self._places[axis][:, None] * cells + np.arange(cells + 1)
            shares, firsts = np.unique(numbers / (self._blocks_across[axis][:, None] * cells),
                                       return_index=True)
            known = shares, self.faces[axis].ravel()[firsts]
        return Line(AXIS_NAMES[self.coordinates][axis], self.lower[axis], self.upper[axis],
                    self.root_cells[axis], self._ratios[axis], known)

    @cached_property
    def _domain(self) -> Domain:
        self._require_known_coordinates()
        return Domain(self._source, tuple(map(self._line, range(3))))

    def _window(self, level: int, region: list[Extent]) -> list[Span]:
        return self._domain.window(level, region)

    def _overlaps(self, level: int, window: list[Span]) -> Overlaps:
        origins = np.stack(self._places, axis=1) * self.block_cells
        return Overlaps(window, level, self.levels, origins, self.block_cells)


def _spread(x: Floats, y: Floats, z: Floats) -> tuple[Floats, Floats, Floats]:
    """From [blocks, n] to shapes that broadcast to [blocks, nz, ny, nx]."""
    return x[:, None, None, :], y[:, None, :, None], z[:, :, None, None]


def load(path: PathLike) -> Snapshot:
    """Opens a snapshot (.phdf) or a checkpoint (.rhdf). Values are read when they are asked for."""
    return Snapshot(path)
