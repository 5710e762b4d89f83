"""Reads a .phdf snapshot."""

import h5py
import numpy as np


def checksum(dataset):
    """As docs/output.md defines it."""
    odd = np.uint64(0x9E3779B97F4A7C15)
    terms = dataset[...].ravel().view(f"u{dataset.dtype.itemsize}").astype("u8")
    terms ^= odd * np.arange(1, terms.size + 1, dtype="u8")
    terms = (terms ^ terms >> np.uint64(32)) * odd
    return (terms ^ terms >> np.uint64(32)).sum()


def datasets(path):
    """The values of every dataset, by path, after comparing them with their checksums."""
    found = {}

    def visit(name, item):
        if isinstance(item, h5py.Dataset):
            assert item.attrs["Checksum"] == checksum(item), f"{name} in {path}"
            found[name] = item[...]

    with h5py.File(path, "r") as file:
        file.visititems(visit)
    return found


class Snapshot:
    """Arrays of cell values are indexed [block, k, j, i]; `snapshot[name]` is one component's."""

    def __init__(self, path):
        self.path = path
        with h5py.File(path, "r") as file:
            self.info = dict(file["Info"].attrs)
            self.levels = file["Levels"][:]
            self.faces = [file["Locations"][axis][:] for axis in "xyz"]
            arrays = [component for name in self.info["OutputDatasetNames"]
                      for component in file[name][:].swapaxes(0, 1)]
        self.components = dict(zip(self.info["ComponentNames"], arrays, strict=True))
        self.time = self.info["Time"]

    def __getitem__(self, name):
        return self.components[name]

    def centers(self):
        """The cells' x, y and z."""
        return self.per_cell([(faces[:, 1:] + faces[:, :-1]) / 2 for faces in self.faces])

    def volumes(self):
        return np.prod(self.per_cell([np.diff(faces) for faces in self.faces]), axis=0)

    def mean(self, values):
        """The mean over the domain's volume."""
        return np.average(values, weights=self.volumes())

    def on_finest_grid(self, values):
        """One array [k, j, i] for the domain, in which coarse cells repeat."""
        active = self.info["RootGridSize"] > 1
        finest = self.levels.max()
        cells = self.info["RootGridSize"] << (finest * active)
        lower, upper, _ = self.info["RootGridDomain"].reshape(3, 3).T
        grid = np.full(cells[::-1], np.nan)
        for block, level in enumerate(self.levels):
            ends = np.array([faces[block, [0, -1]] for faces in self.faces]).T
            first, last = np.rint((ends - lower) / (upper - lower) * cells).astype(int)
            repeats = 1 << ((finest - level) * active)
            window = tuple(slice(first[axis], last[axis]) for axis in (2, 1, 0))
            grid[window] = np.kron(values[block], np.ones(repeats[::-1]))
        return grid

    def grid(self, name):
        return self.on_finest_grid(self[name])

    def level_grid(self):
        return self.on_finest_grid(self.levels[:, None, None, None] * np.ones_like(self.volumes()))

    @staticmethod
    def per_cell(along_axes):
        x, y, z = along_axes
        return np.broadcast_arrays(x[:, None, None, :], y[:, None, :, None], z[:, :, None, None])
