"""Tracers in hydro follow the gas, leave it alone, and survive any ranks and restarts."""

import shutil
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from checks import assert_same_bits
from phdf import datasets
from runner import HISTORY_EVERY_CYCLE, box, checkpoints, mesh, within
from test_curved_diffusion import VELOCITY, Domain, evolve, frame, places

GAS = {**mesh([32, 32], [8, 8]), **within("parthenon/mesh", numlevel=3, derefine_count=5),
       **box(-0.2, 0.2, "reflecting", 2), **HISTORY_EVERY_CYCLE, **checkpoints(dn=20),
       "parthenon/time/nlim": 40}
BLAST = {**GAS, **within("tracers", count=3000, x1min=0)}
WIND = {**mesh([32], [4]), **box(0, 1, "outflow", 1), "tracers/count": 200, "time/tlim": 0.4,
        **within("problem/sod", rho_l=1, rho_r=1, pres_l=1, pres_r=1, u_l=1, u_r=1)}


def tracers(path):
    """The datasets of the tracers, by name."""
    return {name.removeprefix("Particles/tracers/"): values
            for name, values in datasets(path).items() if name.startswith("Particles/tracers/")}


def by_id(snapshot):
    found = tracers(snapshot.path)
    return {name: values[np.argsort(found["id"])]
            for name, values in found.items() if name != "block-counts"}


def assert_same_tracers(result, reference):
    assert_equal(*({name: values.tobytes() for name, values in tracers(path).items()}
                   for path in (result.snapshot().path, reference.snapshot().path)))


def test_tracers_stay_in_their_blocks_while_the_mesh_changes(run):
    result = run("blast", BLAST)
    assert len(set(result.history()["nbtotal"])) > 1
    for snapshot in result.snapshots():
        found = tracers(snapshot.path)
        assert_array_equal(np.sort(found["id"]), np.arange(3000))
        for axis in range(2):
            faces = np.repeat(snapshot.faces[axis], found["block-counts"], axis=0)
            x = found["position"][:, axis]
            assert (faces[:, 0] - 1e-15 <= x).all() and (x <= faces[:, -1] + 1e-15).all()
    start, end = (by_id(result.snapshot(number))["position"] for number in ("00000", "final"))
    assert_allclose(np.histogram2d(*start.T[:2], 4, [[0, 0.2], [-0.2, 0.2]])[0], 3000 / 16, atol=6)
    assert np.abs(end - start).max() > 0.01


def test_tracers_leave_the_gas_alone(run, tmp_path):
    with_tracers = shutil.copytree(run("blast", BLAST).folder, tmp_path / "copy")
    for description in with_tracers.glob("*.tracers.xdmf"):
        description.unlink()
    plain = run("blast", GAS)
    assert_same_bits(plain.subfolder(with_tracers), plain)
    assert tracers(plain.snapshot().path) == {}


def test_tracers_in_a_sound_wave_converge_at_second_order(run):
    def error(cells):
        result = run("linear_wave", {**mesh([cells], [8]), **box(0, 1, "periodic", 1),
                                     **within("problem/linear_wave", wave_flag=4, vflow=0.5,
                                              test=False, compute_error=False),
                                     "parthenon/time/tlim": 0.3, "tracers/count": 50})
        start, end = by_id(result.snapshot("00000")), by_id(result.snapshot())
        # The sound speed is 1, and the gas moves at 0.5 + amp sin(k (x - 1.5 t)).
        x, k = start["position"][:, 0], 2 * np.pi
        exact = x + 0.15 + 1e-6 * (np.cos(k * (x - 0.3)) - np.cos(k * x)) / k
        assert_allclose((end["density"] - 1) / 1e-6, np.sin(k * (x - 0.3)), atol=0.05)
        assert_allclose(end["pressure"] - 0.6, end["velocity"][:, 0] - 0.5, atol=1e-9)
        return np.abs((end["position"][:, 0] - exact + 0.5) % 1 - 0.5).mean() / 1e-6

    assert error(128) < 2e-4
    assert np.log2(error(64) / error(128)) > 1.8


def test_tracers_leave_through_an_outflow_end(run):
    result = run("sod", WIND)
    start, end = by_id(result.snapshot("00000")), by_id(result.snapshot())
    staying = start["position"][:, 0] < 0.6
    assert_array_equal(end["id"], start["id"][staying])
    assert_allclose(end["position"], start["position"][staying] + [0.4, 0, 0], atol=1e-14)


@pytest.mark.parametrize("ranks, threads", [(1, 2), (2, 1), (3, 1), (4, 1)])
def test_the_bits_do_not_depend_on_ranks_or_threads(run, ranks, threads):
    assert_same_tracers(run("blast", BLAST, ranks=ranks, threads=threads), run("blast", BLAST))


def test_blocks_change_ranks_as_costly_tracers_drift(run):
    def rebalances(cost):
        overrides = {**WIND, **within("tracers", x1max=0.3, cost=cost)}
        return "\nremesh " in run("sod", overrides, ranks=2).stdout

    assert rebalances(1) and not rebalances(0)


def test_a_chain_of_restarts_on_changing_ranks_ends_on_the_same_bits(run, tmp_path):
    result = run("blast", {**BLAST, "time/nlim": 11, "output7/hdf5_compression_level": 1},
                 ranks=3, folder=tmp_path)
    for last, ranks in [(27, 2), (40, 1)]:
        result = run.restart("hydro", result.checkpoint(), {"time/nlim": last}, ranks=ranks,
                             folder=tmp_path)
    assert_same_tracers(result, run("blast", BLAST))
    assert_same_bits(result, run("blast", BLAST))


def test_a_restart_may_add_tracers_or_drop_them(run):
    added = run.restart("hydro", run("blast", GAS).checkpoint("00001"), {"tracers/count": 7})
    assert_array_equal(by_id(added.snapshot())["id"], np.arange(7))
    dropped = run.restart("hydro", run("blast", BLAST).checkpoint("00001"), {"tracers/count": 0})
    assert "warning: the checkpoint's particles 'tracers'" in dropped.stderr
    assert tracers(dropped.checkpoint()) == {}


def test_a_damaged_tracer_is_noticed(run, tmp_path):
    path = shutil.copy(run("blast", BLAST).checkpoint("00001"), tmp_path)
    with h5py.File(path, "r+") as file:
        file["Particles/tracers/position"][5, 0] = 0.125
    assert "tracers/position does not match" in run.restart("hydro", path, status=2).stderr


def test_the_description_for_paraview_fits_the_datasets(run):
    result = run("blast", {**BLAST, "output0/single_precision_output": True, "time/nlim": 0})
    path = result.snapshot().path
    items = list(ElementTree.parse(f"{path}.tracers.xdmf").iter("DataItem"))
    assert len(items) == 5
    for item in items:
        file, name = item.text.split(":/")
        values = datasets(path.with_name(file))[name]
        assert item.get("Dimensions") == " ".join(map(str, values.shape))
        assert int(item.get("Precision")) == values.itemsize == (8 if name.endswith("id") else 4)


@pytest.mark.parametrize("key, value", [("count", -1), ("cost", -1), ("x1min", -9), ("x2max", 9)])
def test_a_bad_key_is_named(run, key, value):
    assert f"tracers/{key}" in run("blast", {**BLAST, f"tracers/{key}": value}, status=2).stderr


def in_space(snapshot):
    return by_id(snapshot)["cartesian-position"]


def test_tracers_orbit_with_a_disc_on_any_ranks(run):
    case = {**mesh([32, 24], [16, 12]), "mesh/x1rat": 4 ** (1 / 32), "time/tlim": 1,
            **within("tracers", count=500, x1min=0.8, x1max=1.5, x2min=1.5, x2max=1.64)}
    result = run("disk", case)
    start, end = by_id(result.snapshot("00000")), by_id(result.snapshot())
    r, theta, phi = start["position"].T
    assert_allclose(np.histogram(r**3, 4, (0.8**3, 1.5**3))[0], 125, atol=3)
    assert_allclose(end["position"][:, :2], start["position"][:, :2], atol=2e-3)
    assert_allclose(end["position"][:, 2] - phi, start["velocity"][:, 2] / (r * np.sin(theta)),
                    rtol=5e-3)
    assert_allclose(start["cartesian-position"].T, r * [np.sin(theta) * np.cos(phi),
                                                        np.sin(theta) * np.sin(phi), np.cos(theta)],
                    atol=1e-14)
    geometry = ElementTree.parse(f"{result.snapshot().path}.tracers.xdmf").find(".//Geometry")
    assert geometry[0].text.endswith("/cartesian-position")
    assert_same_tracers(run("disk", case, ranks=3), result)


def test_tracers_in_a_wind_go_straight_across_the_pole(gas):
    def error(level):
        domain = Domain("spherical_polar", ((4, 1, 2, 1.05, "extrapolate_2"),
                                            (4, 0, 0.6, 1, "polar", "extrapolate_2"),
                                            (16, 0, 2 * np.pi, 1, "periodic"))).on_level(level)
        wind = np.array([0.3, -0.2, 0.1])
        local = np.einsum("ab...,b->a...", frame(domain.system, places(domain))[1], wind)
        result = evolve(gas, domain, dict(zip(VELOCITY, local)), {
            "hydro/riemann": "hllc", "time/tlim": 0.3, "time/cfl": 0.3,
            **within("tracers", count=100, x1min=1.3, x1max=1.7, x2max=0.1)})
        start, end = map(in_space, result.snapshots())
        return np.abs(end - start - 0.3 * wind).mean()

    assert error(1) < 1e-3 and np.log2(error(0) / error(1)) > 1.6
