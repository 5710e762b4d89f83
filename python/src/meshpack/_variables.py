"""Finds a snapshot's variables, and reads their values on chosen blocks."""

from dataclasses import dataclass, replace

import h5py
import numpy as np

from ._arrays import Array
from ._source import texts

NOT_VARIABLES = ("Levels", "LogicalLocations")


@dataclass(frozen=True)
class Variable:
    """A dataset, or some of its components."""

    dataset: str
    components: int | slice
    on_cells: bool
    idleness: str | None = None  # of a sparse field: the dataset that says where it has storage


class Values:
    """A variable in an open file. A sparse one is zero where it has no storage."""

    def __init__(self, file: h5py.File, variable: Variable) -> None:
        self._dataset = file[variable.dataset]
        self._components = variable.components
        self._first_rows: Array | None = None
        if variable.idleness:
            self._first_rows = np.concatenate([[0], np.cumsum(file[variable.idleness][:] >= 0)])
        chosen = range(self._dataset.shape[1])[variable.components]
        self.component_shape = (len(chosen),) if isinstance(chosen, range) else ()

    def read(self, first: int, last: int, window: tuple[slice, ...] = ()) -> Array:
        """The blocks from `first` up to `last`, each cut down to `window`."""
        if self._first_rows is None:
            return np.asarray(self._dataset[(slice(first, last), self._components, *window)])
        rows = self._first_rows[first:last + 1]
        stored = self._dataset[(slice(rows[0], rows[-1]), self._components, *window)]
        values = np.zeros((last - first, *stored.shape[1:]), stored.dtype)
        values[np.diff(rows) > 0] = stored
        return values


def find_variables(file: h5py.File) -> tuple[dict[str, Variable], dict[str, Variable]]:
    """Those that hold each value once; and the groups of components, such as `prim`."""
    info = file["Info"].attrs
    cells = tuple(info["MeshBlockSize"][::-1])
    blocks = info["NumMeshBlocks"]
    singles: dict[str, Variable] = {}
    groups: dict[str, Variable] = {}

    def add_cell_field(name: str, whole: Variable, components: list[str]) -> None:
        singles.update({part: replace(whole, components=n) for n, part in enumerate(components)})
        groups[name] = whole
        for n, part in enumerate(components):
            vector = part.removesuffix("_1")
            if (components[n:n + 3] == [f"{vector}_{axis}" for axis in "123"]
                    and f"{vector}_0" not in components and f"{vector}_4" not in components):
                groups.setdefault(vector, replace(whole, components=slice(n, n + 3)))

    listed, names = texts(info["OutputDatasetNames"]), texts(info["ComponentNames"])
    for name, count in zip(listed, map(int, info["NumComponents"]), strict=True):
        if file[name].shape != (blocks, count, *cells):
            raise ValueError(f"/{name} has the shape {file[name].shape}, which is not the mesh's")
        add_cell_field(name, Variable(name, slice(None), True), names[:count])
        del names[:count]

    for name, dataset in file.get("Restart/Sparse", {}).items():
        whole = Variable(dataset.name, slice(None), dataset.shape[2:] == cells,
                         f"Restart/Idle/{name}")
        count = dataset.shape[1]
        if whole.on_cells:
            add_cell_field(name, whole,
                           [f"{name}_{n}" for n in range(count)] if count > 1 else [name])
        else:
            singles[name] = whole

    for name, item in file.items():
        if (name not in (*listed, *NOT_VARIABLES) and isinstance(item, h5py.Dataset)
                and item.ndim in (2, 5) and len(item) == blocks):
            singles[name] = Variable(name, slice(None), False)
    return singles, {name: group for name, group in groups.items() if name not in singles}
