"""Slices, projections, profiles and histograms."""

import h5py
import meshpack
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from made_up import SMALL_BLAST, Mesh, refused, write_reduced
from runner import within


def test_an_image(tmp_path):
    values = np.arange(6).reshape(2, 3)
    image = meshpack.reduced(write_reduced(
        tmp_path / "a.h5", "slice", {"x1": [0, 1, 2, 3], "x3": [0, 2, 4]}, {"u": values}))
    assert (image.kind, image.time, image.axes, image.log_scale, image.outside, list(image)) == (
        "slice", 0.5, ("x1", "x3"), (False, False), None, ["u"])
    assert_array_equal(image["u"], values)
    assert_array_equal(image.edges[0], [0, 1, 2, 3])
    assert_array_equal(image.centers()[1], [1, 3])
    with refused(image.path, "no dataset 'edges_1'; it has u"):
        image["edges_1"]


def test_a_logarithmic_profile(tmp_path):
    profile = meshpack.reduced(write_reduced(tmp_path / "a.h5", "profile", {"radius": [1, 4, 16]},
                                             {"u": [3, 0], "weight": [2, 0]}, log_scale=[1]))
    assert (profile.log_scale, profile.outside, list(profile)) == ((True,), 0.125, ["u", "weight"])
    assert_allclose(profile.centers(), [[2, 8]])


def test_bad_files_are_refused(tmp_path):
    path = write_reduced(tmp_path / "a.h5", "histogram", {"u": [0, 1]}, {"weight": [1, 2]})
    with refused(path, "does not fit the edges"):
        meshpack.reduced(path)["weight"]
    with refused(path, "meshpack.reduced"):
        meshpack.load(path)
    with refused("a.phdf", "meshpack.load"):
        meshpack.reduced(Mesh().write(tmp_path / "a.phdf"))
    with h5py.File(path, "r+") as file:
        file.attrs["MeshpackFormat"] = 3
    with refused(path, "MeshpackFormat is 3"):
        meshpack.reduced(path)


def test_those_of_a_run_agree_with_its_snapshot(run):
    bins = {"bins": 4, "minimum": 0.05, "maximum": 0.45}
    outputs = {"slice": {"slice_axis": "x3"}, "projection": {"slice_axis": "x2", "level": 0},
               "profile": {"coordinate": "radius", **bins},
               "histogram": {**bins, "maximum": 2, "log_scale": "true"}}
    overrides = dict(SMALL_BLAST)
    for number, (kind, keys) in enumerate(outputs.items(), 10):
        overrides |= within(f"parthenon/output{number}", file_type=kind, id=kind, dn=1,
                            variables="prim_pressure", **keys)
    folder = run("blast", overrides).folder
    snapshots, found = meshpack.series(folder), {}
    for kind in outputs:
        series = meshpack.series(folder / f"*.{kind}.*", meshpack.reduced)
        assert [(each.kind, each.time) for each in series] == [(kind, s.time) for s in snapshots]
        found[kind] = series[-1]
    snapshot = snapshots[-1]
    pressure, volumes = snapshot["prim_pressure"], snapshot.volumes()

    assert found["slice"].axes == ("x1", "x2")
    assert_allclose(found["slice"].edges, snapshot.edges()[:2], atol=1e-15)
    assert_allclose(found["slice"]["prim_pressure"], snapshot.uniform("prim_pressure")[0])
    assert found["projection"].axes == ("x1", "x3")
    assert_allclose(found["projection"]["prim_pressure"],
                    snapshot.uniform("prim_pressure", 0).mean(axis=1))

    profile, radius = found["profile"], np.hypot(*snapshot.centers()[:2])
    weight, total = (np.histogram(radius, profile.edges[0], weights=weights)[0]
                     for weights in (volumes, volumes * pressure))
    assert_allclose([profile["weight"], profile["prim_pressure"]], [weight, total / weight])
    histogram = found["histogram"]
    assert (histogram.axes, histogram.log_scale) == (("prim_pressure",), (True,))
    assert_allclose(histogram["weight"],
                    np.histogram(pressure, histogram.edges[0], weights=volumes)[0], atol=1e-14)
    assert_allclose(histogram["weight"].sum() + histogram.outside, volumes.sum())
