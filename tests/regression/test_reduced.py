"""Slices, projections, profiles and histograms from a deck hold what NumPy finds in a snapshot."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from phdf import datasets
from runner import box, checkpoints, mesh, within
from test_pictures import read_png

CASE = {**mesh([16, 8, 8], [4, 4, 4]), **box(-0.5, 0.5, "periodic", 3), "mesh/numlevel": 2,
        **within("problem/blast", x1_0=0.2, x2_0=-0.1, radius_outer=0.15), "time/nlim": 4}
OUTPUTS = {
    "cut": dict(file_type="slice", variables="prim,cons_density", slice_axis="x2",
                slice_position=-0.1),
    "column": dict(file_type="projection", variables="prim_density", slice_axis="x1", level=0),
    "mean": dict(file_type="projection", variables="prim_pressure", weight="prim_density"),
    "shells": dict(file_type="profile", variables="prim", coordinate="radius", x1_0=0.2, x2_0=-0.1,
                   bins=7, minimum=0.05, maximum=0.6, log_scale="true", weight="prim_density"),
    "along": dict(file_type="profile", variables="prim_pressure", coordinate="x1", weight="volume"),
    "phases": dict(file_type="histogram", variables="prim_density,prim_pressure", bins="6,5",
                   minimum="0.9,0.05", maximum="1.2,20", log_scale="false,true"),
    "pdf": dict(file_type="histogram", variables="prim_pressure", weight="prim_density")}
ALL = {key: value for n, (name, keys) in enumerate(OUTPUTS.items(), 10)
       for key, value in within(f"output{n}", id=name, dn=2, **keys).items()}


def read(result, name):
    return datasets(result.folder / f"blast.{name}.final.h5")


def reduced_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.h5")}


@pytest.fixture(name="blast")
def blast_with_all_outputs(run):
    return run("blast", {**CASE, **ALL, **checkpoints(dn=2)}, flags=["--strict"])


def test_images_are_those_of_the_finest_grid(blast):
    snapshot = blast.snapshot()
    assert set(snapshot.levels) == {0, 1}
    density, pressure = snapshot.grid("prim_density"), snapshot.grid("prim_pressure")
    cut = read(blast, "cut")
    assert set(cut) == {"edges_1", "edges_2", "cons_density", *snapshot.components}
    assert_array_equal(cut["prim_pressure"], pressure[:, 6])
    assert_array_equal(cut["edges_2"], np.linspace(-0.5, 0.5, 17))
    assert_allclose(read(blast, "column")["prim_density"],
                    density.reshape(8, 2, 8, 2, 32).mean(axis=(1, 3, 4)), rtol=1e-14)
    assert_allclose(read(blast, "mean")["prim_pressure"],
                    np.average(pressure, axis=0, weights=density), rtol=1e-14)


def test_bins_are_those_of_numpy_and_conserve_the_mass(blast):
    snapshot = blast.snapshot()
    x, y, z = snapshot.centers()
    density, pressure = snapshot["prim_density"], snapshot["prim_pressure"]
    volume = snapshot.volumes()
    radius = np.sqrt((x - 0.2) ** 2 + (y + 0.1) ** 2 + z ** 2)
    shells = read(blast, "shells")
    assert_allclose(shells["edges_1"], np.geomspace(0.05, 0.6, 8), rtol=1e-14)
    mass, heat = (np.histogram(radius, shells["edges_1"], weights=density * volume * factor)[0]
                  for factor in (1, pressure))
    assert_allclose(shells["weight"], mass, rtol=1e-11)
    assert_allclose(shells["prim_pressure"], heat / mass, rtol=1e-11)
    assert_allclose(read(blast, "along")["prim_pressure"],
                    snapshot.grid("prim_pressure").reshape(-1, 16, 2).mean(axis=(0, 2)), rtol=1e-13)
    phases = read(blast, "phases")
    assert_array_equal(phases["weight"], np.histogram2d(
        pressure.ravel(), density.ravel(), [phases["edges_2"], phases["edges_1"]],
        weights=volume.ravel())[0])
    assert_array_equal(read(blast, "pdf")["edges_1"][[0, -1]], [pressure.min(), pressure.max()])
    for name in ("shells", "pdf"):
        with h5py.File(blast.folder / f"blast.{name}.final.h5") as file:
            assert file.attrs["Time"] == snapshot.time
            assert_allclose(file["weight"][:].sum() + file["weight"].attrs["outside"],
                            blast.history()["mass"][-1], rtol=1e-14)


def test_they_have_the_same_bytes_on_any_ranks_and_only_observe(run, blast):
    assert len(reduced_files(blast.folder)) >= 3 * len(OUTPUTS)
    other = run("blast", {**CASE, **ALL}, ranks=3, threads=2)
    assert reduced_files(other.folder) == reduced_files(blast.folder)
    assert_array_equal(run("blast", CASE).snapshot()["prim_pressure"],
                       blast.snapshot()["prim_pressure"])


def test_they_go_on_across_a_restart(run, blast, tmp_path):
    first = run("blast", {**CASE, **ALL, **checkpoints(dn=2), "time/nlim": 3}, folder=tmp_path)
    run.restart("hydro", first.checkpoint("00001"), {"time/nlim": 4}, folder=tmp_path)
    assert reduced_files(tmp_path) == reduced_files(blast.folder)


def test_a_new_run_moves_them_aside_but_not_the_users_own_files(run, tmp_path):
    with h5py.File(tmp_path / "blast.mine.final.h5", "w") as file:
        file["density"] = [1.0]
    run("blast", {**CASE, **ALL, "time/nlim": 0}, folder=tmp_path)
    earlier = reduced_files(tmp_path)
    run("blast", {**CASE, "time/nlim": 0}, folder=tmp_path)
    assert list(reduced_files(tmp_path)) == ["blast.mine.final.h5"]
    assert {**reduced_files(tmp_path / "blast.earlier.1"), **reduced_files(tmp_path)} == earlier


@pytest.mark.parametrize("lost", ["00001", "final"])
def test_a_file_that_cannot_take_its_name_ends_the_run(run, tmp_path, lost):
    (tmp_path / f"blast.cut.{lost}.h5" / "in the way").mkdir(parents=True)
    result = run("blast", {**CASE, **ALL, **checkpoints(dn=2)}, folder=tmp_path, ranks=2, status=1)
    assert f"blast.cut.{lost}.h5: " in result.stderr
    assert not list(tmp_path.glob("*.partial"))
    assert result.checkpoint("final").exists()
    assert len(list(tmp_path.glob("*.00001.rhdf"))) == (lost == "final"), "it counts on the file"


def test_a_picture_shows_a_projection(run):
    def pixels(**keys):
        result = run("blast", {**CASE, "time/nlim": 0, "problem/blast/x3_0": 0.3, **within(
            "output5", dt=1, variables="prim_pressure", outlines="false", **keys)}, ["--strict"])
        return read_png(result.folder / "blast.density.final.png")[60:800, 120:800]

    def colours(image):
        return len(np.unique(image.reshape(-1, 3), axis=0))

    assert colours(pixels(projection="true")) > colours(pixels()), "the slice misses the blast"


@pytest.mark.parametrize("keys, message", [
    (dict(file_type="slice", level=24), "lower parthenon/output9/level"),
    (dict(file_type="projection", level=-1), "output9/level = -1"),
    (dict(file_type="slice", slice_position=2), "output9/slice_position = 2"),
    (dict(file_type="slice", variables="prim,prim_density"), "named 'prim_density'"),
    (dict(file_type="projection", weight="prim"), "such as 'prim_density'"),
    (dict(file_type="profile"), "output9/coordinate"),
    (dict(file_type="profile", coordinate="x3"), "along x3"),
    (dict(file_type="profile", coordinate="x1", log_scale="true"), "cannot end at -0.5"),
    (dict(file_type="profile", coordinate="x1", minimum="0,1"), "write 0.5 for 0,5"),
    (dict(file_type="histogram", variables="prim"), "one or two components"),
    (dict(file_type="histogram", bins=0), "output9/bins = 0"),
    (dict(file_type="histogram", variables="prim_density,prim_pressure", bins=2_000_000),
     "lower parthenon/output9/bins"),
    (dict(file_type="histogram", weight="mass"), "there is no variable 'mass'")])
def test_a_bad_request_is_refused_before_anything_is_written(run, keys, message):
    result = run("blast", within("output9", dt=1, **keys), status=2)
    assert message in result.stderr
    assert result.files() == []
