"""Files of known contents, and plain code that says what a reader should find in them."""

import itertools
import re
from contextlib import contextmanager

import h5py
import meshpack
import numpy as np
import pytest

from runner import HISTORY_EVERY_CYCLE, mesh, within

SMALL_BLAST = {**mesh((16, 16), (4, 4)), **HISTORY_EVERY_CYCLE, "parthenon/mesh/numlevel": 2,
               "parthenon/time/nlim": 2, **within("parthenon/output0", dt=-1, dn=1)}
COMPONENTS = ["u_density", "u_velocity_1", "u_velocity_2", "u_velocity_3"]


@contextmanager
def refused(path, *phrases):
    with pytest.raises(meshpack.Error, match=re.escape(str(path))) as caught:
        yield
    assert [phrase for phrase in phrases if phrase not in str(caught.value)] == [], caught.value


class Mesh:
    """A randomly refined mesh with the random variable `u`. Its triples start with x1."""

    lower, upper = np.array([-0.3, 1.0, 0.1]), np.array([0.9, 1.7, 2.1])

    def __init__(self, block=(4, 2, 1), roots=(2, 3, 1), depth=2, seed=0, dtype="f8"):
        random = np.random.default_rng(seed)
        self.block, self.depth = np.array(block), depth
        self.root_cells = self.block * roots
        self.active = (self.block > 1).astype(int)
        leaves = [(0, np.array(place)) for place in itertools.product(*map(range, roots))]
        for level in [*range(depth)] * 2:
            at = random.choice([n for n, leaf in enumerate(leaves) if leaf[0] == level] or [-1])
            if at >= 0:
                leaves[at:at + 1] = [(level + 1, (leaves[at][1] << self.active) + child)
                                     for child in itertools.product(*map(range, self.active + 1))]
        self.levels, self.places = map(np.array, zip(*leaves))
        self.values = random.uniform(1, 100, (len(leaves), 4, *block[::-1])).astype(dtype)

    def cells(self, level):
        return (self.root_cells * 2.0 ** (level * self.active)).astype(int)

    def faces(self, axis):
        width = (self.upper - self.lower)[axis] / [self.cells(n)[axis] for n in self.levels]
        numbers = self.places[:, axis, None] * self.block[axis] + np.arange(self.block[axis] + 1)
        return self.lower[axis] + numbers * width[:, None]

    def painted(self, values, level):
        """`values` are [blocks, ..., nz, ny, nx], and `level` is at least the finest."""
        grid = np.full((*values.shape[1:-3], *self.cells(level)[::-1]), np.nan)
        for own, place, block in zip(self.levels, self.places, values):
            copies = 1 << ((level - own) * self.active)
            size = self.block * copies
            where = [slice(at * n, (at + 1) * n) for at, n in zip(place, size)]
            grid[(..., *where[::-1])] = np.kron(block, np.ones(copies[::-1]))
        return grid

    def uniform(self, level, values=None):
        finest = max(level, self.depth)
        grid = self.painted(self.values if values is None else values, finest)
        split = [n for coarse, fine in zip(self.cells(level)[::-1], grid.shape[-3:])
                 for n in (coarse, fine // coarse)]
        return grid.reshape(*grid.shape[:-3], *split).mean(axis=(-5, -3, -1))

    def write(self, path, compressed=False, **info):
        with h5py.File(path, "w") as file:
            file.create_group("Info").attrs.update({
                "MeshpackFormat": 1, "NumMeshBlocks": len(self.levels), "MaxLevel": self.depth,
                "NCycle": 7, "Time": 0.5, "dt": 0.25, "MeshBlockSize": self.block,
                "RootGridSize": self.root_cells, "Coordinates": "UniformCartesian",
                "RootGridDomain": np.ravel([self.lower, self.upper, np.ones(3)], order="F"),
                "NumComponents": np.array([4], "u8"), "OutputDatasetNames": ["u"],
                "ComponentNames": COMPONENTS, **info})
            file.create_group("Input").attrs["File"] = "<job>\n"
            file.create_group("Params")
            file["Levels"] = self.levels
            for axis, name in enumerate("xyz"):
                file[f"Locations/{name}"] = self.faces(axis)
            storage = {"compression": 1, "chunks": (1, 1, *self.block[::-1])} if compressed else {}
            file.create_dataset("u", data=self.values, **storage)
        return path


def write_reduced(path, kind, axes, datasets, log_scale=(0, 0), time=0.5):
    """`axes` maps names to edges."""
    with h5py.File(path, "w") as file:
        file.attrs.update({"Time": time, "Kind": kind, "Axes": list(axes), "MeshpackFormat": 1,
                           "LogScale": np.int32(log_scale[:len(axes)])})
        for number, edges in enumerate(axes.values(), 1):
            file[f"edges_{number}"] = np.float64(edges)
        for name, values in datasets.items():
            file[name] = np.float64(values)
        if "weight" in file:
            file["weight"].attrs["outside"] = 0.125
    return path
