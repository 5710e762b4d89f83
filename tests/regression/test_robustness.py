"""Flows that need repeated flux correction, a rescue, or a solver with no carbuncle."""

import numpy as np
import pytest

from checks import assert_positive
from gases import Grid, assert_steady, order
from runner import HISTORY_EVERY_CYCLE, checkpoints, mesh, within

CORRECTED = {"hydro/first_order_flux_correct": True, "hydro/pfloor": -1, "hydro/dfloor": -1,
             **HISTORY_EVERY_CYCLE}


def blast(beta, **more):
    return {**CORRECTED, **mesh([48, 48], [8, 8]), "mesh/refinement": "none", "time/nlim": 80,
            **within("problem/blast", pressure_ambient=0.1, b0=np.sqrt(0.2 / beta), angle=45,
                     pressure_ratio=100 if beta > 0.01 else 1e4), **more}


def assert_accounted(history):
    assert_steady(history["mass"] - history["added_cons_density"], 1e-12)
    assert_steady(history["tot-E"] - history["added_cons_total_energy_density"], 1e-12)
    assert history["tot-E"][-1] == pytest.approx(history["tot-E"][0], rel=0.01)


@pytest.mark.parametrize("beta, more", [
    (0.1, {}), (2e-4, {}), (2e-4, {"time/integrator": "vl2", "hydro/riemann": "hlle"}),
    (2e-4, {"time/integrator": "rk3", "hydro/reconstruction": "ppm", "hydro/nscalars": 1}),
    (2e-4, {"mesh/refinement": "adaptive", "mesh/numlevel": 2}),
    (2e-4, {"hydro/riemann": "lhlld"})], ids=str)
def test_a_blast_at_low_beta_goes_on_and_the_history_says_what_was_added(run, beta, more):
    result = run("magnetized_blast", blast(beta, **more))
    assert_positive(result.snapshot())
    history = result.history()
    assert history["cycle"][-1] == 80 and history["first_order_cells"][-1] > 0
    assert beta > 0.01 or history["floored_cells"][-1] > 0
    assert history["relDivB"].max() < 1e-12
    assert_accounted(history)


def test_rescues_have_the_same_bits_on_any_ranks_and_after_a_restart(run):
    keys = blast(2e-4, **{"mesh/refinement": "adaptive", "mesh/numlevel": 2, "time/nlim": 30},
                 **checkpoints(dn=15))
    result = run("magnetized_blast", keys)
    for other in (run("magnetized_blast", keys, ranks=3),
                  run.restart("mhd", result.checkpoint("00001"), ranks=2)):
        assert other.history_text().splitlines()[-1] == result.history_text().splitlines()[-1]


def test_a_flow_that_needs_no_correction_keeps_its_bits(run):
    plain, corrected = (run("orszag_tang", {**mesh([32, 32], [16, 16]), "time/nlim": 20,
                                            "hydro/first_order_flux_correct": switch})
                        for switch in (False, True))
    for name, values in plain.snapshot().components.items():
        np.testing.assert_array_equal(corrected.snapshot()[name], values)
    assert "floored_cells" not in plain.history()


def test_a_history_that_began_without_the_account_goes_on_in_place(run, tmp_path):
    keys = {**HISTORY_EVERY_CYCLE, "time/nlim": 2, **checkpoints(dn=9)}
    first = run("sod", keys, folder=tmp_path)
    later = run.restart("hydro", first.checkpoint(), {**CORRECTED, "time/nlim": 4}, folder=tmp_path)
    assert list(later.history()["cycle"]) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("integrator, reconstruction", [("rk3", "plm"), ("rk2", "ppm"),
                                                        ("vl2", "wenoz")])
def test_streams_that_part_at_mach_130_leave_a_near_vacuum(run, integrator, reconstruction):
    result = run("sod", {**CORRECTED, **mesh([256], [32]), "hydro/reconstruction": reconstruction,
                         **within("problem/sod", u_l=-100, u_r=100, rho_r=1, pres_l=0.4,
                                  pres_r=0.4),
                         **within("time", tlim=0.003, cfl=0.8, integrator=integrator)})
    end = result.snapshot()
    assert_positive(end)
    assert end.time == 0.003 and end.info["NCycle"] < 400 and end["prim_density"].min() < 0.01


def test_an_adaptive_flow_at_mach_100_goes_on_with_ppm(gas):
    grid = Grid([32, 32])
    x, y = 2 * np.pi * grid.x, 2 * np.pi * grid.y
    state = {"density": 1 + 9 * (np.hypot(x - 3, y - 3) < 1), "pressure": 0.6e-4,
             "velocity_1": np.sin(y) + np.sin(x + 1), "velocity_2": np.cos(2 * x)}
    result = gas(grid, state, {**CORRECTED, "hydro/reconstruction": "ppm", "time/tlim": 0.25,
                               **within("mesh", refinement="adaptive", numlevel=2),
                               **within("refinement0", field="prim_density", refine_tol=0.3)})
    assert_positive(result.snapshot())
    assert_accounted(result.history())


@pytest.mark.parametrize("solver, magnetized", [("hllc", False), ("hlld", True)])
def test_the_low_dissipation_solvers_keep_a_shock_planar(gas, solver, magnetized):
    grid = Grid([192, 12], [16, 12], boundary="outflow")
    behind = grid.x < 0.1
    noise = 1e-4 * np.random.default_rng(1).uniform(-1, 1, grid.x.shape)
    state = {"density": np.where(behind, 8, 1.4) + noise, "velocity_1": 8.25 * behind,
             "pressure": np.where(behind, 116.5, 1),
             **(grid.curl(lambda x, y, z: (0, 0, 0), (0.1, 0, 0)) if magnetized else {})}
    keys = {**within("mesh", x2max=1 / 16, ix2_bc="periodic", ox2_bc="periodic"),
            "hydro/gamma": 1.4, "time/tlim": 0.08}
    broken, whole = (np.abs(gas(grid, state, {**keys, "hydro/riemann": name}).snapshot()
                            ["prim_velocity_2"]).max() for name in (solver, "l" + solver))
    assert whole < 2e-3 and broken > 30 * whole


def test_lhllc_keeps_more_of_a_slow_vortex(gas):
    grid = Grid([16, 16])
    x, y = 2 * np.pi * grid.x, 2 * np.pi * grid.y
    state = {"velocity_1": np.sin(x) * np.cos(y), "velocity_2": -np.cos(x) * np.sin(y),
             "pressure": 1e3 + (np.cos(2 * x) + np.cos(2 * y)) / 4}
    plain, low = (0.25 - gas(grid, state, {"hydro/riemann": name, "time/tlim": 0.1}
                             ).history()["KE"][-1] for name in ("hllc", "lhllc"))
    assert 0 < low < plain / 5


@pytest.mark.parametrize("deck, flag, riemann", [
    ("linear_wave", 0, "lhllc"), ("linear_wave", 4, "llf"), ("linear_wave_mhd", 0, "lhlld"),
    ("linear_wave_mhd", 1, "lhlld"), ("linear_wave_mhd", 2, "llf")])
def test_the_new_solvers_converge_at_second_order(run, deck, flag, riemann):
    def error(cells):
        result = run(deck, {**mesh([2 * cells, cells], [16, 16]), "hydro/riemann": riemann,
                            f"problem/{deck}/wave_flag": flag, "time/tlim": 0.75})
        return np.loadtxt(result.folder / "linearwave-errors.dat")[4]

    assert order(map(error, (32, 64))) > 1.7
