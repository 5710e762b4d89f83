"""The examples in a build whose Real is float. They are the only tests of such a build."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_array_less

from checks import assert_positive, assert_same_bits
from phdf import Snapshot, datasets
from runner import DATA, HISTORY_EVERY_CYCLE, checkpoints, mesh, within
from test_cooling import NO_REACTIONS, at_rest
from test_riemann import errors

ROUNDING = np.finfo(np.float32).eps
ADAPTIVE = {**mesh([32, 32], [8, 8]), **HISTORY_EVERY_CYCLE, **checkpoints(dn=25),
            **within("parthenon/mesh", refinement="adaptive", numlevel=3),
            "parthenon/time/nlim": 60}
CASES = {"blast": ("hydro", {**ADAPTIVE, "tracers/count": 500}),
         "magnetized_blast": ("mhd", ADAPTIVE)}


def test_fields_hold_floats(run):
    density = run("sod").snapshot()["prim_density"]
    assert_array_equal(density, density.astype(np.float32))


@pytest.mark.parametrize("riemann, reconstruction, bounds", [
    ("hlle", "plm", (1.8e-3, 3.4e-3, 1.2e-3)), ("hllc", "ppm", (1.3e-3, 2.8e-3, 1e-3))])
def test_sod_is_as_accurate_as_in_double(run, riemann, reconstruction, bounds):
    assert_array_less(errors(run, "sod", riemann, reconstruction), bounds)


@pytest.mark.parametrize("deck", CASES)
def test_an_adaptive_blast_conserves_to_rounding(run, deck):
    result = run(deck, CASES[deck][1])
    history = result.history()
    assert len(set(history["nbtotal"])) > 1
    assert_positive(result.snapshot())
    for name in ("mass", "tot-E"):
        assert_allclose(history[name], history[name][0], rtol=30 * ROUNDING, err_msg=name)
    assert history.get("relDivB", np.zeros(1)).max() < 100 * ROUNDING


@pytest.mark.parametrize("deck", CASES)
def test_same_bits_on_any_ranks_and_across_a_restart(run, deck):
    program, overrides = CASES[deck]
    reference = run(deck, overrides)
    assert_same_bits(run(deck, overrides, ranks=3), reference)
    resumed = datasets(run.restart(program, reference.checkpoint("00001"), ranks=2).checkpoint())
    for name, values in datasets(reference.checkpoint()).items():
        assert_array_equal(resumed[name], values, err_msg=name)


@pytest.mark.parametrize("case", ["hydro.tracers", "mhd", "sparse_advection"])
def test_opens_the_checkpoints_of_a_double_build(run, case):
    path = DATA / f"{case}.format1.rhdf"
    saved, copied = datasets(path), datasets(run.restart(case.split(".")[0], path).checkpoint())
    for name in saved:
        if not name.startswith(("Restart/State", "Restart/Deck")):
            assert_allclose(copied[name], saved[name], rtol=ROUNDING, atol=ROUNDING, err_msg=name)


def test_totals_over_large_blocks_are_not_lost_to_rounding(run):
    uniform = {**mesh([128, 128]), "parthenon/mesh/refinement": "none", "parthenon/time/nlim": 1,
               **within("problem/blast", density_ambient=1.1)}
    assert_allclose(run("blast", uniform).history()["mass"], 1.1, rtol=2 * ROUNDING)


def test_snapshots_take_either_precision(run):
    wide, narrow = (run("sod", {"parthenon/output0/single_precision_output": single}).snapshot()
                    for single in ("false", "true"))
    assert (wide["prim_density"].dtype, narrow["prim_density"].dtype) == (np.float64, np.float32)
    assert_array_equal(wide["prim_density"], narrow["prim_density"])


def test_a_scheme_of_ones_own_gains_what_its_wall_lets_in(run):
    run.words("heat", ranks=2)  # skips without MPI, which this program needs
    first, last = (Snapshot(run.command("heat", steps).folder / "heat.phdf") for steps in (1, 200))
    gain = last.mean(last["heat"]) - first.mean(first["heat"])
    assert gain == pytest.approx(20 * (last.time - first.time), abs=30 * ROUNDING)


def test_cooling_follows_its_power_law(run):
    case = at_rest(3, 0.5, cooling_rate=1e5, cooling_exponent=2, floor_temperature=0)
    tolerances = within("cooling", relative_tolerance=1e-5, absolute_tolerance=1e-10)
    snapshot = run("cooling", {**case, **NO_REACTIONS, **tolerances}).snapshot()
    assert_allclose(snapshot["prim_pressure"] / 2, 1 / (1 / 3 + 2e5 / 3), rtol=1e-3)


def test_the_cloud_cools_to_its_floor_and_keeps_its_dye(run):
    result = run("cloud", {"time/nlim": 60, "cooling/cfl": 0.5, "gravity/GM": 100,
                           "diffusion/viscosity": "isotropic", "diffusion/mom_diff_coeff_code": 10})
    assert result.snapshot()["temperature"].min() == pytest.approx(1e4, rel=1e-3)
    dye = result.history()["0-scalar"]
    assert_allclose(dye, dye[0], rtol=30 * ROUNDING)


def test_the_forcing_has_its_strength(run):
    keys = {"hydro/eos": "adiabatic", "hydro/gamma": 1.4, "time/nlim": 2}
    end = run("turbulence", keys).snapshot()
    assert sum(end.mean(end[f"acc_{axis}"]**2) for axis in range(3)) == pytest.approx(100, rel=1e-5)


def test_a_spherical_mesh_keeps_its_mass_from_pole_to_pole_and_restarts(run):
    case = {**mesh([16, 16], [8, 8]), "mesh/x1rat": 1.1, "mesh/x2max": np.pi,
            "mesh/ox2_bc": "polar", "time/nlim": 20, **HISTORY_EVERY_CYCLE, **checkpoints(dn=10)}
    whole = run("blast_spherical", case)
    assert_allclose(whole.history()["mass"], 4 / 3 * np.pi * (1.6 ** 3 - 0.4 ** 3),
                    rtol=30 * ROUNDING)
    assert_array_equal(run.restart("hydro", whole.checkpoint("00001")).snapshot()["prim_density"],
                       whole.snapshot()["prim_density"])
