"""yt loads snapshots with no plug-in, and finds each value at its place."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from curved_cases import curved_run
from gases import DENSITY_UNIT, UNITS
from runner import box, checkpoints, mesh, within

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


def along(axes):
    """Two levels of a blast on these axes alone."""
    return {**mesh(*([n if axis in axes else 1 for axis in "123"] for n in (16, 4))),
            **box(-0.5, 0.5, "periodic", 3), "parthenon/mesh/refinement": "static",
            **within("parthenon/static_refinement0", level=1, **{f"x{n}min": 0.1 for n in axes},
                     **{f"x{n}max": 0.2 for n in axes}),
            "problem/blast/radius_outer": RADIUS, "parthenon/time/nlim": 2}


@pytest.mark.parametrize("axes", ["1", "2", "12", "23", "123"])
def test_uniform_arrays_of_the_finest_level_and_of_the_root(run, axes):
    snapshot = run("blast", along(axes)).snapshot()
    dataset, field = yt.load(snapshot.path), ("gas", "pressure")
    lower, upper = dataset.domain_left_edge, dataset.domain_right_edge
    fine, (nx, ny, nz) = snapshot.grid("prim_pressure").T, dataset.domain_dimensions
    assert_allclose(dataset.covering_grid(1, lower, fine.shape)[field].d, fine, rtol=1e-12)
    means = fine.reshape(nx, -1, ny, fine.shape[1] // ny, nz, fine.shape[2] // nz).mean((1, 3, 5))
    assert_allclose(dataset.arbitrary_grid(lower, upper, means.shape)[field].d, means, rtol=1e-12)
    data = dataset.all_data()
    assert float((data[field] * data["index", "cell_volume"]).sum()) == pytest.approx(fine.mean())


@pytest.mark.parametrize("axes", ["3", "13"])
def test_a_mesh_that_yt_would_misread_is_refused(run, axes):
    result = run("blast", {**along(axes), **checkpoints(dn=9)})
    for path in (result.snapshot().path, result.checkpoint()):
        with pytest.raises(TypeError, match="'numpy.float64' object is not iterable"):
            yt.load(path)


def test_the_units_of_the_deck(run):
    snapshot = run("blast", {**along("123"), **UNITS,
                             "parthenon/output0/variables": "prim,temperature"}).snapshot()
    dataset = yt.load(snapshot.path)
    data = dataset.all_data()
    assert dataset.domain_width.to("cm").d == pytest.approx([UNITS["units/code_length_cgs"]] * 3)
    assert dataset.current_time.to("s").d == pytest.approx(
        snapshot.time * UNITS["units/code_time_cgs"])
    assert_allclose(data["gas", "density"].to("g/cm**3").d.max(),
                    snapshot["prim_density"].max() * DENSITY_UNIT)
    assert_allclose(data["gas", "temperature"].to("K").d, data["parthenon", "temperature"].d,
                    rtol=1e-4)


def assert_finds_every_cell(dataset, result, axes):
    data, snapshot = dataset.all_data(), result.snapshot()
    assert float(data["gas", "mass"].sum()) == pytest.approx(result.history()["mass"][-1], 1e-12)
    for number, (axis, centers) in enumerate(zip(axes, snapshot.centers()), 1):
        assert_allclose((data["index", axis].d * data["gas", f"velocity_{axis}"].d ** 2).sum(),
                        (centers * snapshot[f"prim_velocity_{number}"] ** 2).sum(), rtol=1e-12)


@pytest.mark.parametrize("case", ["r", "r-theta", "r-theta-phi"])
def test_a_spherical_mesh(run, case):
    result = curved_run(run, case, {"parthenon/mesh/x1rat": 1})
    assert_finds_every_cell(yt.load(result.snapshot().path), result, ["r", "theta", "phi"])


@pytest.mark.parametrize("case", ["R-phi", "R-phi-z"])
def test_a_cylindrical_mesh_is_refused_until_yt_is_told_its_axes(run, case, monkeypatch):
    result = curved_run(run, case, {"parthenon/mesh/x1rat": 1})
    with pytest.raises(KeyError, match="UniformCylindricalPolar"):
        yt.load(result.snapshot().path)
    from yt.frontends.parthenon.data_structures import Geometry, _geom_map
    monkeypatch.setitem(_geom_map, "UniformCylindricalPolar", Geometry.POLAR)
    assert_finds_every_cell(yt.load(result.snapshot().path), result, ["r", "theta", "z"])


@pytest.mark.parametrize("case, error", [("x-y", NotImplementedError), ("r-phi", TypeError),
                                         ("r-theta", NotImplementedError)])
def test_other_curved_and_stretched_meshes_are_refused(run, case, error):
    with pytest.raises(error, match="Logarithmic grids|not iterable"):
        yt.load(curved_run(run, case).snapshot().path)
