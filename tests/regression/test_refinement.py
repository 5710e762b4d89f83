"""Hydro on static and adaptive meshes of several levels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from checks import assert_conserved, assert_positive, assert_same_bits
from exact_riemann import Gas, solve
from runner import HISTORY_EVERY_CYCLE, box, mesh, within


def adaptive_blast(cells, block, levels, boundary, cycles, threshold=0.1, **blast):
    return {**mesh(cells, block), **box(-0.5, 0.5, boundary, len(cells)), **HISTORY_EVERY_CYCLE,
            **within("parthenon/mesh", numlevel=levels, derefine_count=2),
            **within("parthenon/time", nlim=cycles, tlim=100, cfl=0.3),
            **within("problem/blast", **blast),
            "refinement/threshold_pressure_gradient": threshold}


OFF_CENTER = dict(x1_0=0.3, x2_0=-0.27, x3_0=0.25)
BLASTS = {
    "2-D periodic": adaptive_blast([32, 32], [4, 4], 3, "periodic", 150, 0.3, **OFF_CENTER),
    "2-D walls": adaptive_blast([32, 32], [8, 4], 3, "reflecting", 400, 0.3, **OFF_CENTER),
    "3-D periodic": adaptive_blast([16] * 3, [4] * 3, 2, "periodic", 100, 0.6, **OFF_CENTER),
    "3-D walls": adaptive_blast([16] * 3, [4] * 3, 3, "reflecting", 100, 1, **OFF_CENTER),
}

# Dense, hot gas bursts into cold gas, under a scheme that overshoots: ppm with one stage.
VIOLENT = {
    **adaptive_blast([32, 32], [8, 8], 3, "periodic", 120, pressure_ambient=1e-8,
                     pressure_ratio=1e14, density_ratio=1e3),
    **within("parthenon/time", cfl=0.45, integrator="rk1"), "hydro/reconstruction": "ppm"}
CORRECTED = {**VIOLENT, "hydro/first_order_flux_correct": True}


@pytest.mark.parametrize("case", BLASTS)
def test_mass_and_energy_are_conserved_through_many_remeshes(run, case):
    result = run("blast", BLASTS[case])
    changes = np.diff(result.history()["nbtotal"])
    assert np.count_nonzero(changes) >= 10
    assert changes.min() < 0 < changes.max()
    assert_conserved(result, "mass", "tot-E")
    assert_positive(result.snapshot())


@pytest.mark.parametrize("case, ranks, overrides", [
    ("2-D periodic", 2, {}),
    ("2-D periodic", 3, {"parthenon/mesh/pack_size": 16, "meshpack/exec/streams": 3}),
    ("2-D periodic", 4, {"meshpack/exec/packs": "unmanaged"}),
    ("2-D periodic", 1, {"meshpack/exec/replay": "off", "parthenon/mesh/pack_size": 50}),
    ("3-D walls", 3, {})])
def test_same_bits_and_meshes_however_the_work_is_spread(run, case, ranks, overrides):
    result = run("blast", {**BLASTS[case], **overrides}, ranks=ranks, threads=1 if ranks > 1 else 2)
    assert_same_bits(result, run("blast", BLASTS[case]))


def test_wave_converges_across_a_level_boundary(run):
    errors = []
    for cells in (32, 64):
        result = run("linear_wave", {
            **mesh([2 * cells, cells], [cells // 4] * 2), "parthenon/mesh/refinement": "static",
            **within("parthenon/static_refinement0",
                     x1min=1.2, x1max=1.8, x2min=0.4, x2max=0.7, level=1)})
        start, end = result.snapshot("00000"), result.snapshot()
        assert np.bincount(end.levels).tolist() == [30, 8]
        assert_conserved(result, "mass", "tot-E")
        errors.append(end.mean(np.abs(end["cons_density"] - start["cons_density"])))
    assert np.log2(errors[0] / errors[1]) > 1.7
    assert errors[1] < 1e-8


def test_blast_radius_follows_sedov_and_taylor(run):
    """A quarter of a cylindrical blast, whose radius is (E t^2 / (alpha rho))^(1/4)."""
    alpha = 0.984  # for gamma = 1.4
    result = run("blast", {
        **mesh([32, 32], [8, 8]), **box(0, 0.5, "reflecting", 2), "hydro/gamma": 1.4,
        **within("problem/blast", pressure_ambient=1e-5, pressure_ratio=2e7, radius_outer=0.025),
        "parthenon/mesh/numlevel": 3, "parthenon/time/tlim": 0.1})
    energy = 4 * result.history()["tot-E"][0]
    for snapshot in (result.snapshot("00001"), result.snapshot()):
        x, y, _ = snapshot.centers()
        shocked = snapshot["prim_density"] > 2
        radius = (energy * snapshot.time**2 / alpha) ** 0.25
        assert (snapshot.levels[shocked.any(axis=(1, 2, 3))] == 2).all()
        assert snapshot.levels.min() < 2
        for direction in (y < 0.1 * x, np.abs(x - y) < 0.1 * x, x < 0.1 * y):
            assert np.hypot(x, y)[shocked & direction].max() == pytest.approx(radius, rel=0.03)


def test_mirrored_problem_keeps_a_mirrored_mesh(run):
    result = run("blast", {**adaptive_blast([32, 32], [4, 4], 3, "reflecting", 300, 0.3),
                           **within("parthenon/output0", dt=-1, dn=60)})
    assert len(set(result.history()["nbtotal"])) > 5
    for snapshot in result.snapshots():
        levels, density = snapshot.level_grid()[0], snapshot.grid("prim_density")[0]
        for mirror in (np.flipud, np.fliplr, np.transpose):
            assert_array_equal(mirror(levels), levels, err_msg=snapshot.path.name)
            assert_allclose(mirror(density), density, rtol=1e-12, err_msg=snapshot.path.name)


def test_first_order_fluxes_keep_a_violent_blast_positive_and_conservative(run):
    assert "negative" in run("blast", VIOLENT, status=1).stderr
    result = run("blast", CORRECTED)
    assert result.history()["cycle"][-1] == 120
    assert_conserved(result, "mass", "tot-E")
    for snapshot in result.snapshots():
        assert_positive(snapshot)


def test_first_order_fluxes_rescue_a_later_stage(run):
    """Cold gas parts at a level boundary, and vl2 overshoots in its second stage."""
    parting = {
        **box(0, 1, "reflecting", 1), "parthenon/mesh/refinement": "static",
        **within("parthenon/static_refinement0", x1min=0.3, x1max=0.45, level=1),
        **within("problem/sod", u_l=-20, u_r=20, rho_r=1, pres_l=1e-4, pres_r=1e-4),
        **within("parthenon/time", integrator="vl2", tlim=0.005)}
    assert "negative" in run("sod", parting, status=1).stderr
    result = run("sod", {**parting, "hydro/first_order_flux_correct": True})
    assert_conserved(result, "mass", "tot-E")
    assert_positive(result.snapshot())


def test_first_order_fluxes_do_not_depend_on_the_ranks(run):
    assert_same_bits(run("blast", CORRECTED, ranks=3), run("blast", CORRECTED))


def test_shock_tube_is_resolved_on_twenty_levels(run):
    """The waves cross a few millionths of the domain."""
    split = 13 / 32
    result = run("sod", {
        **mesh([32], [8]), **within("parthenon/mesh", refinement="adaptive", numlevel=21),
        **within("refinement", type="pressure_gradient", threshold_pressure_gradient=0.002),
        "problem/sod/x_discont": split, "parthenon/time/tlim": 2e-6})
    assert_conserved(result, "mass", "tot-E")
    snapshot = result.snapshot()
    assert snapshot.levels.max() == 20
    assert np.abs(np.diff(snapshot.levels)).max() == 1
    speeds = (snapshot.centers()[0] - split) / snapshot.time
    near = np.abs(speeds) < 2
    exact = solve(Gas(1, 0, 1), Gas(0.125, 0, 0.1), speeds[near], 1.4)
    assert near.sum() > 100
    assert np.abs(snapshot["prim_density"][near] - exact.density).mean() < 0.005


def test_conflicting_thresholds_still_end(run):
    """Each block is above the threshold to refine and, at once, below the one to coarsen."""
    result = run("advection", {
        **mesh([16, 16], [4, 4]), **within("parthenon/refinement0", refine_tol=0, derefine_tol=10),
        "parthenon/mesh/derefine_count": 0, "parthenon/time/nlim": 20})
    assert result.snapshot("00000").levels.max() == 2
    assert result.history()["cycle"][-1] == 20
    assert_conserved(result, "dye")
