"""yt loads snapshots with no plug-in, and finds each value at its place."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from runner import box, mesh, within

yt = pytest.importorskip("yt", minversion="4.4")

CENTER = (0.1, -0.15, 0.05)
RADIUS = 0.27
ALIASES = {"density": "prim_density", "pressure": "prim_pressure", "velocity_x": "prim_velocity_1",
           "velocity_y": "prim_velocity_2", "velocity_z": "prim_velocity_3"}


def three_levels(dimensions, **output):
    """An off-centre blast, on blocks whose sides all differ."""
    axes = range(1, dimensions + 1)
    return {
        **mesh([24, 12, 8][:dimensions], [8, 6, 4][:dimensions]),
        **box(-0.5, 0.5, "periodic", dimensions),
        **within("parthenon/mesh", refinement="static", ix1_bc="outflow", ox1_bc="outflow"),
        **within("parthenon/static_refinement0", level=2, **{f"x{n}min": 0.2 for n in axes},
                 **{f"x{n}max": 0.21 for n in axes}),
        **within("problem/blast", radius_outer=RADIUS, **{f"x{n}_0": CENTER[n - 1] for n in axes}),
        **within("parthenon/output0", variables="prim,cons", **output),
        **within("parthenon/time", nlim=4), "hydro/gamma": 1.4}


def positions(data):
    return np.array([data["index", axis].d for axis in "xyz"])


@pytest.fixture(params=[1, 2, 3], ids="{}-D".format)
def dimensions(request):
    return request.param


def test_the_mesh(run, dimensions):
    snapshot = run("blast", three_levels(dimensions)).snapshot()
    dataset = yt.load(snapshot.path)
    assert dataset.dimensionality == dimensions
    assert (float(dataset.current_time), dataset.gamma) == (snapshot.time, 1.4)
    assert dataset.periodicity[:dimensions] == (False, True, True)[:dimensions]
    assert dataset.index.max_level == 2
    assert_array_equal(dataset.index.grid_levels.ravel(), snapshot.levels)
    assert float(dataset.all_data()["index", "cell_volume"].sum()) == pytest.approx(1)


def test_the_initial_state_is_where_the_deck_put_it(run, dimensions):
    data = yt.load(run("blast", three_levels(dimensions)).snapshot("00000").path).all_data()
    inside = np.linalg.norm((positions(data).T - CENTER)[:, :dimensions], axis=1) < RADIUS
    assert 0 < inside.sum() < inside.size
    assert_allclose(data["gas", "pressure"].d, np.where(inside, 10, 0.1), rtol=1e-14)


@pytest.mark.parametrize("output", [{}, dict(single_precision_output=1, hdf5_compression_level=1)],
                         ids=["plain", "packed"])
def test_every_value_of_every_cell(run, dimensions, output):
    snapshot = run("blast", three_levels(dimensions, **output)).snapshot()
    data = yt.load(snapshot.path).all_data()
    centers = np.reshape(snapshot.centers(), (3, -1))
    theirs, ours = (np.lexsort(x.round(9)) for x in (positions(data), centers))
    assert_allclose(positions(data)[:, theirs], centers[:, ours], atol=1e-14)
    fields = {**{("parthenon", name): name for name in snapshot.components},
              **{("gas", alias): name for alias, name in ALIASES.items()}}
    for field, name in fields.items():
        assert_allclose(data[field].d[theirs], snapshot[name].ravel()[ours], atol=0,
                        rtol=1e-6 if output and field[0] == "gas" else 1e-15, err_msg=name)


def test_totals_match_the_history(run, dimensions):
    result = run("blast", three_levels(dimensions))
    data = yt.load(result.snapshot().path).all_data()
    for column, field in {"mass": "density", "KE": "kinetic_energy_density"}.items():
        total = (data["gas", field] * data["index", "cell_volume"]).sum()
        assert float(total) == pytest.approx(result.history()[column][-1], rel=1e-12)


def test_a_slice_of_a_volume(run):
    snapshot = run("blast", three_levels(3)).snapshot()
    expected = snapshot.grid("prim_density")
    planes, rows, columns = expected.shape
    dataset = yt.load(snapshot.path)
    image = dataset.slice("z", -0.5 + 20.5 / planes).to_frb(1, (columns, rows))
    assert_allclose(image["gas", "density"].d, expected[20], rtol=1e-12)


def test_a_scalar_field(run):
    snapshot = run("advection", {"parthenon/time/nlim": 0}).snapshot()
    values = yt.load(snapshot.path).all_data()["parthenon", "dye"].d
    assert_array_equal(np.sort(values), np.sort(snapshot["dye"].ravel()))
