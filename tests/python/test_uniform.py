"""Uniform arrays and geometry, on random meshes against plain code."""

import itertools
import shutil

import h5py
import meshpack
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from made_up import Mesh, refused

AXES = [axes for axes in itertools.product((0, 1), repeat=3) if any(axes)]


def random_mesh(active, seed):
    random = np.random.default_rng([*active, seed])
    block, roots = (tuple(np.where(active, random.choice(choices, 3), 1))
                    for choices in ([2, 4, 6], [1, 2, 3]))
    return Mesh(block, roots, 2 if all(active) else 3, seed, ["f8", "f4", "i8"][seed % 3]), random


def random_region(mesh, level, random):
    """Keywords whose ends lie on faces or within cells, and the index that they should pick."""
    region, index = {}, []
    for axis, cells in enumerate(mesh.cells(level)):
        first, last = sorted(random.choice(cells + 1, 2, replace=False))
        inset = random.choice([0, 0.3], 2) * [1, -1]
        ends = mesh.lower[axis] + (inset + [first, last]) * (mesh.upper - mesh.lower)[axis] / cells
        region[f"x{axis + 1}"], picked = [
            (None, slice(None)), (ends[0], slice(first, first + 1)),
            (tuple(ends), slice(first, last)), ((-np.inf, ends[1]), slice(last))
        ][random.integers(4)]
        index.insert(0, picked)
    return region, tuple(index)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("active", AXES)
def test_any_level_and_region(tmp_path, active, seed):
    mesh, random = random_mesh(active, seed)
    snapshot = meshpack.load(mesh.write(tmp_path / "a.phdf", compressed=seed == 1))
    volume = np.prod(mesh.upper - mesh.lower)
    assert_allclose(snapshot.volumes().sum(), volume, rtol=1e-13)
    total = (snapshot["u_density"] * snapshot.volumes()).sum()
    for level in range(-1, mesh.depth + 2):
        expected = mesh.uniform(level)
        whole = snapshot.uniform("u_density", level=level)
        assert whole.dtype == np.float64
        assert_allclose(whole, expected[0], rtol=1e-13 * (level < mesh.depth))
        assert_allclose(whole.mean() * volume, total, rtol=1e-13)
        for _ in range(3):
            region, index = random_region(mesh, level, random)
            assert_allclose(snapshot.uniform("u", level, **region), expected[(..., *index)],
                            rtol=1e-13)
            for axis, edges in enumerate(snapshot.edges(level, **region)):
                every = np.linspace(mesh.lower[axis], mesh.upper[axis], mesh.cells(level)[axis] + 1)
                assert_allclose([edges[:-1], edges[1:]],
                                [every[:-1][index[2 - axis]], every[1:][index[2 - axis]]],
                                atol=1e-14)
    assert_array_equal(snapshot.uniform("u_velocity"), mesh.uniform(mesh.depth)[1:])
    for axis, centers in enumerate(snapshot.centers()):
        faces = snapshot.edges(0)[axis]
        along = np.moveaxis(mesh.uniform(0, centers), 2 - axis, -1)
        assert_allclose(along - (faces[1:] + faces[:-1]) / 2, 0, atol=1e-14)


@pytest.mark.parametrize("level", [0, 1, 4])
@pytest.mark.parametrize("active", [(1, 0, 0), (1, 0, 1), (1, 1, 1)])
def test_only_the_needed_blocks_are_read(tmp_path, active, level):
    """Every other chunk is made into bytes that cannot be decompressed."""
    mesh = Mesh(np.where(active, 2, 1), np.where(active, 3, 1), seed=level)
    path = mesh.write(tmp_path / "a.phdf", compressed=True)
    cells = mesh.cells(level)
    last = np.maximum(cells // 2, 1)
    upper = mesh.lower + last / cells * (mesh.upper - mesh.lower)
    region = {f"x{axis + 1}": (mesh.lower[axis], upper[axis]) for axis in range(3)}
    needed = np.all([mesh.faces(axis)[:, 0] < upper[axis] - 1e-9 for axis in range(3)], axis=0)
    assert 0 < needed.sum() < len(needed)
    with h5py.File(path, "r+") as file:
        for block, component in np.ndindex(len(needed), 4):
            if component != 2 or not needed[block]:
                file["u"].id.write_direct_chunk((block, component, 0, 0, 0), b"spoilt")

    snapshot = meshpack.load(path)
    assert_allclose(snapshot.uniform("u_velocity_2", level, **region),
                    mesh.uniform(level, mesh.values[:, 2])[tuple(map(slice, last[::-1]))],
                    rtol=1e-13)
    with refused(path, "damaged"):
        snapshot.uniform("u_velocity_2", level)


def test_reads_in_several_batches(tmp_path, monkeypatch):
    mesh = Mesh()
    monkeypatch.setattr(meshpack._resample, "VALUES_IN_A_READ", 3 * mesh.values[0].size)
    assert_allclose(meshpack.load(mesh.write(tmp_path / "a.phdf")).uniform("u", 1), mesh.uniform(1))


def test_a_small_region_of_a_very_fine_level_and_the_ends_of_the_domain(tmp_path):
    mesh = Mesh()
    snapshot, finest = meshpack.load(mesh.write(tmp_path / "a.phdf")), mesh.uniform(2)[0]
    corner = snapshot.uniform("u_density", 35, x1=(-1, -0.3 + 1e-10), x2=1.7)
    assert corner.shape == (1, 1, 23) and (corner == finest[0, -1, 0]).all()
    assert_array_equal(snapshot.uniform("u_density", x1=(-9, 9), x2=1, x3=2), finest[:, :1])


def test_a_nan_spoils_only_its_own_cell(tmp_path):
    mesh = Mesh()
    mesh.values[mesh.levels.argmax(), 0, 0, 0, 0] = np.nan
    assert np.isnan(meshpack.load(mesh.write(tmp_path / "a.phdf")).uniform("u", 0)).sum() == 1


@pytest.mark.parametrize("arguments, cause", [
    ({"level": 20}, "GiB, too much for the memory"), ({"level": 45}, "too much for the memory"),
    ({"level": 1000}, "too small"), ({"level": -2}, "6 cells along x2 cannot be halved 2 times"),
    ({"level": 0.5}, "an integer"), ({"x1": (0.2, 0.2)}, "empty"), ({"x1": (0.5, 0)}, "empty"),
    ({"x1": (0.9, 2)}, "outside"), ({"x2": (0, 1)}, "from 1.0 to 1.7"), ({"x2": 1.71}, "outside"),
    ({"x3": 0}, "outside"), ({"x1": np.inf}, "outside"), ({"x1": (0, np.nan)}, "neither"),
    ({"x1": (0, 1, 2)}, "neither"), ({"x1": "left"}, "neither")])
def test_a_bad_level_or_region_is_refused(tmp_path, arguments, cause):
    path = Mesh().write(tmp_path / "a.phdf")
    with refused(path, cause):
        meshpack.load(path).uniform("u_density", **arguments)


def test_other_coordinates_are_refused_only_where_geometry_matters(tmp_path):
    mesh = Mesh()
    snapshot = meshpack.load(mesh.write(tmp_path / "a.phdf", Coordinates="Toroidal"))
    assert_array_equal(snapshot["u"], mesh.values)
    assert_array_equal(snapshot.faces[1], mesh.faces(1))
    for call in (snapshot.volumes, snapshot.centers, snapshot.edges, lambda: snapshot.uniform("u"),
                 lambda: snapshot.spectrum("u"), lambda: snapshot.plot("u_density")):
        with refused(snapshot.path, "'Toroidal'"):
            call()


def test_a_file_that_was_replaced_is_not_read_onto_the_old_mesh(tmp_path):
    snapshot = meshpack.load(Mesh().write(tmp_path / "a.phdf"))
    shutil.move(Mesh(depth=3).write(tmp_path / "b.phdf"), snapshot.path)
    with refused(snapshot.path, "has changed"):
        snapshot.uniform("u")
