"""What the plots hold."""

import meshpack
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from made_up import Mesh, refused, write_reduced

pyplot = pytest.importorskip("matplotlib.pyplot")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def labels(ax):
    return ax.get_xlabel(), ax.get_ylabel()


def image_of(ax):
    image = ax.collections[0]
    return image.get_array().reshape(np.subtract(image.get_coordinates().shape[:2], 1))


def test_a_volume_is_cut_in_the_middle_or_where_asked(tmp_path):
    mesh = Mesh((4, 2, 2), (1, 2, 2))
    snapshot, grid = meshpack.load(mesh.write(tmp_path / "a.phdf")), mesh.uniform(2)[0]
    ax = snapshot.plot("u_density", outlines=True, log=True, cmap="magma")
    assert_array_equal(image_of(ax), grid[8])
    assert labels(ax) == ("x1", "x2") and ax.get_title() == "t = 0.5, x3 = 1.1"
    assert_allclose([ax.get_xlim(), ax.get_ylim()], [(-0.3, 0.9), (1, 1.7)])
    image, outlines = ax.collections
    assert image.cmap.name == "magma" and image.colorbar.ax.get_yscale() == "log"
    owners = mesh.uniform(2, np.indices(mesh.values[:, 0].shape)[0])
    assert len(outlines.get_paths()) == len(np.unique(owners[8]))

    ax = snapshot.plot("u_density", x1=-0.3, x3=(0.1, 1.1))
    assert_array_equal(image_of(ax), grid[:8, :, 0])
    assert labels(ax) == ("x2", "x3")
    ax = snapshot.plot("u_density", x1=-0.3, x2=1)
    assert_array_equal(ax.patches[0].get_data().values, grid[:, 0, 0])
    assert labels(ax) == ("x3", "u_density")


def test_a_deep_mesh_is_drawn_on_a_coarser_level_into_given_axes(tmp_path):
    snapshot = meshpack.load(Mesh((4, 1, 1), (2, 1, 1), depth=30).write(tmp_path / "a.phdf"))
    ax = pyplot.subplots()[1]
    assert snapshot.plot("u_density", ax=ax) is ax
    assert_array_equal(ax.patches[0].get_data().values, snapshot.uniform("u_density", 8)[0, 0])


def test_what_cannot_be_drawn_is_refused_and_leaves_no_figure(tmp_path):
    mesh = Mesh()
    mesh.values *= -1
    snapshot = meshpack.load(mesh.write(tmp_path / "a.phdf"))
    for name, arguments, cause in [("u", {}, "not one component"),
                                   ("u_density", {"x1": 0, "x2": 1}, "single cell"),
                                   ("u_density", {"log": True}, "no positive value")]:
        with refused(snapshot.path, cause):
            snapshot.plot(name, **arguments)
    assert pyplot.get_fignums() == []


def test_a_history(blast):
    history = meshpack.history(blast / "blast.out1.hst")
    ax = history.plot("mass", "KE", log=True)
    assert_array_equal(ax.lines[0].get_data(), [history["time"], history["mass"]])
    assert_array_equal(ax.lines[1].get_ydata(), [np.nan, *history["KE"][1:]])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["mass", "KE"]


def test_reduced_outputs(tmp_path):
    def opened(*arguments):
        return meshpack.reduced(write_reduced(tmp_path / "a.h5", *arguments))

    ax = opened("profile", {"radius": [1, 2, 4]}, {"u": [3, 0], "weight": [2, 0]}, [1]).plot()
    assert_array_equal(ax.patches[0].get_data().values, [3, np.nan])
    assert labels(ax) == ("radius", "u") and ax.get_xscale() == "log"

    weight = [[1, 2, 3], [4, 5, 6]]
    ax = opened("histogram", {"u": [0, 1, 2, 3], "v": [1, 2, 4]}, {"weight": weight}, [0, 1]).plot()
    assert_array_equal(image_of(ax), weight)
    assert labels(ax) == ("u", "v") and (ax.get_xscale(), ax.get_yscale()) == ("linear", "log")

    line = opened("slice", {"x2": [0, 1], "x3": [0, 1, 2]}, {"u": [[1], [2]], "v": [[3], [4]]})
    ax = line.plot("v")
    assert_array_equal(ax.patches[0].get_data().values, [3, 4])
    assert labels(ax) == ("x3", "v")
    with refused(line.path, "say which to plot: u, v"):
        line.plot()
