"""Initial states, and runs that start from them."""

import re
from pathlib import Path

import h5py
import meshpack
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from made_up import refused
from runner import mesh, within

LOWER, UPPER = (0, -1, 0.5), (1, 0.5, 1.25)
DECK = """
<job>
problem_id = from_file
<problem/from_file>
file = state.h5
<parthenon/time>
tlim = 1
nlim = 1
cfl = 0.3
<hydro>
gamma = 1.4
<parthenon/output0>
file_type = hdf5
dt = 1
"""


def run_from_state(run, folder, program, cells, lower, upper, overrides):
    """The snapshots before and after a step."""
    keys = {**mesh(cells, [min(n, 4) for n in cells]), **overrides}
    for axis, ends in enumerate(zip(lower, upper), 1):
        keys |= within("parthenon/mesh", **{
            f"x{axis}min": ends[0], f"x{axis}max": ends[1], f"ix{axis}_bc": "periodic",
            f"ox{axis}_bc": "periodic"})
    (folder / "a.in").write_text(DECK)
    run.command(program, "-i", "a.in", *(f"{key}={value}" for key, value in keys.items()),
                folder=folder)
    return meshpack.series(folder)


def test_hydro_starts_from_numbers_arrays_and_functions(run, tmp_path):
    density = np.random.default_rng(1).uniform(1, 2, (4, 8))
    meshpack.write_state(tmp_path / "state.h5", (8, 1, 4), LOWER, UPPER, density=density,
                         pressure=lambda x, y, z: 2 + x * z + y, scalars=[density > 1.5],
                         velocity=(0.5, lambda x, y, z: z, 0))
    start, _ = run_from_state(run, tmp_path, "hydro", (8, 1, 4), LOWER, UPPER,
                              {"hydro/nscalars": 1, "parthenon/output0/variables": "prim"})
    x, y, z = start.centers()
    assert_array_equal(start.uniform("prim_density")[:, 0], density)
    assert_array_equal(start.uniform("prim_scalar_0")[:, 0], density > 1.5)
    assert_allclose(start["prim_pressure"], 2 + x * z + y, rtol=1e-14)
    assert_allclose(start["prim_velocity"], np.stack([0.5 + 0 * x, z, 0 * x], 1), rtol=1e-14)


@pytest.mark.parametrize("cells", [(8, 1, 1), (8, 4, 1), (4, 1, 8), (8, 4, 4)])
def test_mhd_starts_from_a_random_potential_with_no_divergence(run, tmp_path, cells):
    random = np.random.default_rng(cells)
    potential = [np.pad(random.uniform(-0.1, 0.1, cells[::-1]),
                        [(0, int(cells[axis] > 1 and axis != along)) for axis in (2, 1, 0)], "wrap")
                 for along in range(3)]
    meshpack.write_state(tmp_path / "state.h5", cells, LOWER, UPPER, density=1, pressure=1,
                         vector_potential=potential, magnetic_field=(0.1, 0.2, 0.3))
    widths = np.subtract(UPPER, LOWER) / cells
    active = [axis for axis in range(3) if cells[axis] > 1]
    with h5py.File(tmp_path / "state.h5") as file:
        faces = [file[f"magnetic_field_{axis}"][:] for axis in "123"]
    assert abs(sum(np.diff(faces[n], axis=2 - n) / widths[n] for n in active)).max() < 1e-13

    start, end = run_from_state(run, tmp_path, "mhd", cells, LOWER, UPPER,
                                {"parthenon/output0/variables": "prim,divb"})
    assert abs(start["divb"]).max() < 1e-13 > abs(end["divb"]).max()
    field = start.uniform("prim_magnetic_field")
    assert_allclose(field.mean(axis=(1, 2, 3)), [0.1, 0.2, 0.3], rtol=1e-13)
    for axis, values in enumerate(faces):
        if axis in active:
            values = (np.delete(values, 0, 2 - axis) + np.delete(values, -1, 2 - axis)) / 2
        assert_allclose(field[axis], values, atol=1e-14)


def test_the_curl_is_exact_for_a_potential_of_second_degree(tmp_path):
    potential = (lambda x, y, z: y * y + 2 * x * z, lambda x, y, z: 3 * z * z + x * y,
                 lambda x, y, z: 5 * x * x + 7 * y * z)
    curl = (lambda x, y, z: z, lambda x, y, z: -8 * x, lambda x, y, z: -y)
    arguments = {"cells": (2, 3, 4), "lower": LOWER, "upper": UPPER, "density": 1}
    meshpack.write_state(tmp_path / "a.h5", vector_potential=potential, **arguments)
    meshpack.write_state(tmp_path / "b.h5", magnetic_field=curl, **arguments)
    with h5py.File(tmp_path / "a.h5") as ours, h5py.File(tmp_path / "b.h5") as exact:
        assert {name: values.shape for name, values in ours.items()} == {
            "density": (4, 3, 2), "magnetic_field_1": (4, 3, 3), "magnetic_field_2": (4, 4, 2),
            "magnetic_field_3": (5, 3, 2)}
        for name in ours:
            assert_allclose(ours[name], exact[name], atol=1e-13)


def test_the_manuals_vortex(run, tmp_path, monkeypatch):
    page = (Path(__file__).resolve().parents[2] / "docs/from-file.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1].replace("128", "8"), {})
    start, _ = run_from_state(run, tmp_path, "mhd", (8, 8), (0, 0), (1, 1),
                              {"parthenon/output0/variables": "prim"})
    x, y, _ = 2 * np.pi * np.array(start.centers())
    assert_allclose(start["prim_velocity"], np.stack([-np.sin(y), np.sin(x), 0 * x], 1))
    face_means = [-np.sin(y) * np.sinc(1 / 8), np.sin(2 * x) * np.sinc(2 / 8), 0 * x]
    assert_allclose(start["prim_magnetic_field"], np.stack(face_means, 1) / np.sqrt(4 * np.pi))


@pytest.mark.parametrize("change, cause", [
    ({"density": np.ones((8, 4))}, "density has the shape (8, 4), not (1, 4, 8) or (4, 8)"),
    ({"density": np.ones(8)}, "shape (8,)"), ({"pressure": 0}, "pressure must be positive"),
    ({"velocity": (0, np.nan, 0)}, "velocity_2 is not finite"), ({"velocity": (0, 0)}, "three"),
    ({"velocity": lambda x, y, z: (x, y, z)}, "three"), ({"scalars": [1j]}, "real numbers"),
    ({"vector_potential": (0, 0, np.ones((4, 8)))}, "vector_potential_3 has the shape (4, 8)"),
    ({"cells": (8,)}, "an entry for each"), ({"cells": (8, 0)}, "positive integers"),
    ({"upper": (1, 0)}, "is empty")])
def test_a_bad_state_is_refused_and_leaves_the_old_file(tmp_path, change, cause):
    path = tmp_path / "state.h5"
    path.write_text("old")
    with refused(path, cause):
        meshpack.write_state(path, **{"cells": (8, 4), "lower": (0, 0), "upper": (1, 1),
                                      "density": 1, **change})
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_a_missing_folder_is_named(tmp_path):
    with refused(tmp_path / "no/state.h5", "No such file"):
        meshpack.write_state(tmp_path / "no/state.h5", [4], [0], [1], density=1)
