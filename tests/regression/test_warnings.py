"""Decks that will not do what they say, and the account of floors and flux correction."""

import re

import numpy as np
import pytest
from numpy.testing import assert_equal

from runner import DECKS, HISTORY_EVERY_CYCLE, checkpoints, mesh, within

BRIEF = {"parthenon/time/nlim": 2}


def warnings(result):
    return re.findall(r"^warning: (.*)", result.stderr, re.M)


@pytest.mark.parametrize("deck", DECKS)
def test_every_example_deck_passes_the_strict_check(run, deck):
    assert "is fine" in run(deck, flags=["-n", "--strict"]).stdout


def test_warnings_are_counted_and_strict_refuses_them(run):
    doubtful = {**BRIEF, "hydro/viscosity": 0.1, "hydro/conduction": 1}
    checked = run("sod", doubtful, flags=["-n"])
    assert "has 2 warnings" in checked.stdout and "fine" not in checked.stdout
    assert "this run gave 2 warnings" in run("sod", doubtful, ranks=2).stdout
    assert "warning" not in run("sod", BRIEF, flags=["--strict"]).stdout
    for flags in (["--strict"], ["--strict", "-n"]):
        refused = run("sod", doubtful, flags=flags, status=2)
        assert len(warnings(refused)) == 2 and refused.files() == []


@pytest.mark.parametrize("cells, limit", [([32], 1), ([32, 16], 0.5), ([32, 16, 16], 1 / 3)])
def test_a_cfl_above_the_limit_for_the_axes_gets_a_warning(run, cells, limit):
    def check(cfl):
        return warnings(run("linear_wave", {**mesh(cells), "time/cfl": cfl}, flags=["-n"]))

    assert check(limit) == []
    (warning,) = check(limit + 0.01)
    assert "cfl" in warning and f"{limit:.3g}" in warning


@pytest.mark.parametrize("scale, complaint",
                         [(1e40, "overflows"), (1e-50, "vanishes"), (1e-24, "")])
def test_values_that_float32_cannot_hold_get_one_warning(run, scale, complaint):
    states = within("problem/sod", rho_l=scale, pres_l=scale, rho_r=scale / 8, pres_r=scale / 10)
    result = run("sod", {**states, **BRIEF, "output0/single_precision_output": True}, ranks=2)
    assert len(warnings(result)) == bool(complaint)
    assert all(complaint in text and "density" in text and "position" in text
               for text in warnings(result))


def test_the_faint_edge_of_a_wave_gets_no_warning_in_float32(run):
    assert warnings(run("sod", {"output0/single_precision_output": True, "output0/dt": 0.01})) == []


def test_an_adaptive_restart_on_one_level_says_that_the_mesh_is_frozen(run):
    checkpoint = run("blast", {**mesh([32, 32], [8, 8]), **BRIEF, **checkpoints(dn=9)}).checkpoint()
    (warning,) = warnings(run.restart("hydro", checkpoint, {"mesh/numlevel": 1}, flags=["-n"]))
    assert "numlevel" in warning and "frozen" in warning


def test_a_start_prints_no_advice_from_kokkos(run, tmp_path):
    quiet = ["env", "-u", "OMP_PROC_BIND", "-u", "KOKKOS_DISABLE_WARNINGS"]
    assert "OMP_PROC_BIND" not in run("sod", BRIEF, wrapper=quiet, folder=tmp_path).stderr


VACUUM = {**mesh([128], [16]), **within("parthenon/mesh", ix1_bc="periodic", ox1_bc="periodic"),
          **within("problem/sod", u_l=-20, u_r=20, rho_r=1, pres_r=1),
          **within("hydro", dfloor=0.05, pfloor=0.3, first_order_flux_correct=True),
          **HISTORY_EVERY_CYCLE, "output1/repair_columns": True, **checkpoints(dn=30),
          "time/nlim": 60, "time/cfl": 0.9}


@pytest.mark.parametrize("integrator", ["rk1", "rk2", "vl2", "rk3"])
def test_what_floors_add_is_all_that_a_closed_box_gains(run, integrator):
    result = run("sod", {**VACUUM, "time/integrator": integrator})
    history = result.history()
    for total, added in (("mass", "added_cons_density"),
                         ("tot-E", "added_cons_total_energy_density")):
        assert history[added][-1] > 1e-5
        np.testing.assert_allclose(history[total] - history[total][0], history[added],
                                   rtol=0, atol=1e-13 * history[total][0])
    assert f"floors changed {history['floored_cells'][-1]:.0f} cells" in result.stdout
    assert f"added {history['added_cons_density'][-1]:.6e}" in result.stdout


def test_the_account_is_the_same_on_any_ranks_and_across_a_restart(run):
    unbroken = run("sod", VACUUM)
    redone = unbroken.history()["first_order_cells"][-1]
    assert redone > 0 and f"redid {redone:.0f} cells" in unbroken.stdout
    resumed = run.restart("hydro", unbroken.checkpoint("00001"), ranks=3)
    assert_equal(resumed.history(), {name: rows[31:] for name, rows in unbroken.history().items()})
