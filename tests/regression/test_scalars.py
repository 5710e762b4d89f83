"""Passive scalars: their bounds, budgets and order, and that nothing else depends on them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from checks import assert_conserved, assert_same_bits
from phdf import datasets
from runner import HISTORY_EVERY_CYCLE, box, checkpoints, mesh, within

ROUNDING = 1e-13
# Five scalars make one group of four and a single one, which have different kernels.
FIVE = {"hydro/nscalars": 5, **HISTORY_EVERY_CYCLE, "parthenon/output1/repair_columns": True,
        **within("parthenon/output0", variables="prim, cons", dt=-1, dn=8)}
PROGRAMS = {"blast": "hydro", "magnetized_blast": "mhd"}


def method(integrator, reconstruction):
    return {"parthenon/time/integrator": integrator, "hydro/reconstruction": reconstruction}


def blast(cells, cycles, boundary="periodic"):
    """A dense blast off the centre, on blocks that refine and coarsen."""
    return {**FIVE, **mesh(cells, [min(n, 8) for n in cells]), **box(-0.5, 0.5, boundary, 3),
            **within("parthenon/mesh", numlevel=2, nghost=4, derefine_count=1),
            **within("problem/blast", radius_outer=0.15, density_ratio=10, x1_0=0.3, x2_0=0.22,
                     x3_0=-0.25),
            "refinement/threshold_pressure_gradient": 1, "parthenon/time/nlim": cycles}


def repaired(deck):
    """A blast in which both floors and first-order flux correction act, beside finer blocks."""
    strong = {"blast": {"problem/blast/pressure_ratio": 1e8, "parthenon/time/cfl": 0.5},
              "magnetized_blast": within("problem/blast", pressure_ratio=1000, b0=5)}[deck]
    return {**blast([32, 32], 24), **method("rk1", "ppm"), **strong, **checkpoints(dn=1000),
            **within("hydro", dfloor=1.01, pfloor=1e-3, first_order_flux_correct=True)}


def fractions(snapshot):
    return np.array([values for name, values in snapshot.components.items()
                     if name.startswith("prim_scalar_")])


def overshoot(result):
    """How far any fraction ever is outside 0 to 1."""
    return np.max([np.abs(fractions(snapshot) - 0.5).max() - 0.5
                   for snapshot in result.snapshots()])


def assert_consistent(result):
    """Bounded; the marked gas and the rest make up the whole; and like scalars stay alike."""
    assert overshoot(result) < ROUNDING
    end = fractions(result.snapshot())
    assert ((end > 0.01) & (end < 0.99)).any()
    assert_allclose(end[0] + end[1], 1, rtol=0, atol=1e-11)
    assert_allclose(end[2:], end[:-2], rtol=0, atol=ROUNDING)


def assert_budgets_close(result):
    history = result.history()
    for n in range(5):
        kept = history[f"{n}-scalar"] - history[f"added_cons_scalar_density_{n}"]
        assert np.ptp(kept) < ROUNDING * history["mass"][-1]


@pytest.mark.parametrize("deck", PROGRAMS)
def test_scalars_follow_the_other_components_and_mark_the_blast(run, deck):
    result = run(deck, repaired(deck))
    start = result.snapshot("00000")
    for variable, stem in [("cons", "cons_scalar_density_"), ("prim", "prim_scalar_")]:
        names = [name for name in start.components if name.startswith(variable)]
        assert names[-5:] == [f"{stem}{n}" for n in range(5)]
    x, y, _ = start.centers()
    inside = np.hypot(x - 0.3, y - 0.22) < 0.15
    assert_allclose(fractions(start), [inside, ~inside, inside, ~inside, inside], rtol=ROUNDING)
    end = result.snapshot()
    for n in range(5):
        density = end[f"cons_scalar_density_{n}"]
        assert_allclose(end[f"prim_scalar_{n}"] * end["prim_density"], density, atol=ROUNDING)
        assert result.history()[f"{n}-scalar"][-1] == pytest.approx(end.mean(density), rel=1e-12)


@pytest.mark.parametrize("deck, cells, boundary, integrator, reconstruction", [
    ("blast", [64], "reflecting", "rk1", "dc"),
    ("blast", [32, 32], "periodic", "rk2", "plm"),
    ("blast", [32, 32], "reflecting", "vl2", "ppm"),
    ("blast", [32, 1, 32], "reflecting", "rk3", "wenoz"),
    ("blast", [24, 16, 16], "periodic", "rk2", "ppm"),
    ("magnetized_blast", [32, 32], "reflecting", "rk2", "wenoz"),
    ("magnetized_blast", [32, 32], "periodic", "vl2", "plm"),
    ("magnetized_blast", [32, 1, 32], "periodic", "rk3", "ppm"),
    ("magnetized_blast", [24, 16, 16], "periodic", "rk2", "plm")], ids=str)
def test_scalars_are_bounded_and_conserved_across_levels(run, deck, cells, boundary, integrator,
                                                         reconstruction):
    cycles = 8 if min(cells) == 16 else 40
    result = run(deck, {**blast(cells, cycles, boundary), **method(integrator, reconstruction)})
    assert any(len(set(snapshot.levels)) > 1 for snapshot in result.snapshots())
    assert_consistent(result)
    assert_conserved(result, *(f"{n}-scalar" for n in range(5)))


@pytest.mark.parametrize("deck, overrides", [
    ("kh", mesh([16, 32], [16, 16])), ("lw_implode", mesh([16, 16])), ("sod", mesh([32])),
    ("brio_wu", mesh([32])), ("field_loop", mesh([32, 16])), ("cpaw", mesh([16, 8])),
    ("orszag_tang", {**mesh([16, 16]), "parthenon/mesh/numlevel": 1})],
    ids=lambda value: value if isinstance(value, str) else "")
def test_every_problem_marks_a_part_of_its_gas(run, deck, overrides):
    result = run(deck, {**FIVE, **overrides, "parthenon/time/nlim": 8})
    assert np.ptp(result.snapshot("00000")["prim_scalar_0"]) > 0.9
    assert_consistent(result)


@pytest.mark.parametrize("field, reconstruction", [("prim_scalar_0", "plm"),
                                                   ("cons_scalar_density_0", "wenoz")])
def test_blocks_follow_a_dye_and_prolongation_keeps_its_bounds(run, field, reconstruction):
    result = run("field_loop", {
        **FIVE, **mesh([64, 32], [8, 8]), **method("rk2", reconstruction),
        **within("parthenon/mesh", refinement="adaptive", numlevel=2, nghost=4, derefine_count=1),
        **within("parthenon/refinement0", field=field, refine_tol=0.3, derefine_tol=0.2),
        **within("problem/field_loop", vflow=30, rad=0.15), "parthenon/time/nlim": 40})
    assert np.ptp(result.history()["nbtotal"]) > 0
    start = result.snapshot("00000")
    assert set(start.levels) == {0, 1}
    assert start["prim_scalar_0"][start.levels == 0].max() == 0
    assert_consistent(result)
    assert_conserved(result, "0-scalar", "1-scalar", "4-scalar")


@pytest.mark.parametrize("integrator, reconstruction", [("rk2", "wenoz"), ("vl2", "plm")])
def test_a_fast_contact_keeps_the_bounds(run, integrator, reconstruction):
    result = run("sod", {
        **FIVE, **mesh([32]), **method(integrator, reconstruction), "parthenon/output0/dn": 2,
        **within("problem/sod", u_l=100, u_r=100, rho_r=1000, pres_r=1),
        **within("parthenon/time", cfl=0.5, nlim=12), "hydro/first_order_flux_correct": True})
    assert overshoot(result) < ROUNDING


@pytest.mark.parametrize("reconstruction", ["plm", "ppm"])
def test_the_midpoint_method_keeps_the_bounds_in_an_oblique_flow(run, reconstruction):
    result = run("field_loop", {**FIVE, **mesh([32, 16], [16, 16]), **method("vl2", reconstruction),
                                "problem/field_loop/vflow": 30, "parthenon/time/nlim": 40})
    assert_consistent(result)
    assert_conserved(result, "0-scalar", "1-scalar", "4-scalar")


@pytest.mark.parametrize("deck", ["sod", "brio_wu"])
def test_a_uniform_fraction_stays_uniform_where_floors_act(run, deck):
    """The discontinuity is outside the box, and the gas leaves a wall."""
    result = run(deck, {
        **FIVE, **mesh([64], [8]), **box(0, 1, "reflecting", 1), **method("vl2", "ppm"),
        **within("problem/" + deck, x_discont=9, u_l=20), "parthenon/time/nlim": 40,
        **within("hydro", dfloor=0.05, pfloor=0.01, first_order_flux_correct=True),
        **within("parthenon/mesh", refinement="adaptive", numlevel=3, nghost=4, derefine_count=1),
        **within("refinement", type="pressure_gradient", threshold_pressure_gradient=0.3)})
    assert result.history()["added_cons_density"][-1] > 1e-5
    assert np.ptp(result.history()["nbtotal"]) > 0
    for snapshot in result.snapshots():
        assert_allclose(fractions(snapshot)[0::2], 1, rtol=ROUNDING)
        assert_array_equal(fractions(snapshot)[1::2], 0)
    assert_budgets_close(result)


@pytest.mark.parametrize("deck", PROGRAMS)
def test_bounds_hold_and_budgets_close_through_floors_and_flux_correction(run, deck):
    result = run(deck, repaired(deck))
    history = result.history()
    assert history["first_order_cells"][-1] > 0 and history["added_cons_density"][-1] > 0
    assert len(set(result.snapshot().levels)) > 1
    assert_consistent(result)
    assert_budgets_close(result)


@pytest.mark.parametrize("deck", PROGRAMS)
def test_the_fluid_does_not_depend_on_the_scalars(run, deck):
    dyed, plain = run(deck, repaired(deck)), run(deck, {**repaired(deck), "hydro/nscalars": 0})
    history, snapshot = dyed.history(), dyed.snapshot()
    for name, values in plain.history().items():
        assert_array_equal(history[name], values, err_msg=name)
    for name, values in plain.snapshot().components.items():
        assert snapshot[name].tobytes() == values.tobytes(), name


def test_tracers_do_not_depend_on_the_scalars(run):
    case = {**blast([32, 32], 8, "outflow"), "tracers/count": 100}
    dyed, plain = (datasets(run("blast", {**case, "hydro/nscalars": count}).snapshot().path)
                   for count in (5, 0))
    names = [name for name in plain if "tracers" in name]
    assert names
    for name in names:
        assert_array_equal(dyed[name], plain[name], err_msg=name)


@pytest.mark.parametrize("count", [1, 1000])
def test_a_scalar_does_not_depend_on_the_count(run, count):
    case = {**FIVE, **mesh([32], [8]), "parthenon/time/nlim": 8}
    found = fractions(run("sod", {**case, "hydro/nscalars": count}).snapshot())
    pair = fractions(run("sod", case).snapshot())[:2]
    assert_allclose(found, pair[np.arange(count) % 2], rtol=0, atol=ROUNDING)


@pytest.mark.parametrize("integrator, reconstruction, flow, order, bound", [
    ("rk3", "plm", 1, 1.9, 1e-3), ("vl2", "plm", -1, 1.8, 2e-3), ("rk3", "ppm", -1, 2.2, 1.5e-4),
    ("rk3", "wenoz", 1, 2.2, 1.5e-4)])
def test_order_of_an_advected_dye(run, integrator, reconstruction, flow, order, bound):
    """The bounds clip a dye's extrema, which keeps the wide stencils under the fluid's order."""
    errors = []
    for cells in (64, 128):
        snapshot = run("linear_wave", {
            **mesh([cells], [16]), **method(integrator, reconstruction), "hydro/nscalars": 1,
            **within("problem/linear_wave", wave_flag=1, vflow=flow),
            "parthenon/time/tlim": 0.75, "parthenon/output0/variables": "prim"}).snapshot()
        phase = 2 * np.pi * (snapshot.centers()[0] / 3 - 0.75 * flow)
        errors.append(np.abs(snapshot["prim_scalar_0"] - (1 + np.sin(phase)) / 2).mean())
    assert np.log2(errors[0] / errors[1]) > order
    assert errors[1] < bound


@pytest.mark.parametrize("deck, ranks, pack_size", [
    ("blast", 3, 2), ("magnetized_blast", 2, 1)])
def test_same_bits_on_any_ranks_and_packs(run, deck, ranks, pack_size):
    result = run(deck, {**repaired(deck), "parthenon/mesh/pack_size": pack_size}, ranks=ranks)
    assert_same_bits(result, run(deck, repaired(deck)))


@pytest.mark.parametrize("deck", PROGRAMS)
def test_same_bits_for_any_block_shape(run, deck):
    case = {**repaired(deck), **box(-0.5, 0.5, "outflow", 1), "parthenon/mesh/refinement": "none"}
    ours, theirs = (run(deck, {**case, **mesh([35, 32], block)}).snapshot()
                    for block in ([7, 4], [35, 32]))
    for name in theirs.components:
        assert_array_equal(ours.grid(name), theirs.grid(name), err_msg=name)


@pytest.mark.parametrize("deck", PROGRAMS)
def test_same_bits_across_a_restart(run, tmp_path, deck):
    case = repaired(deck)
    stopped = run(deck, {**case, "parthenon/time/nlim": 11}, folder=tmp_path)
    result = run.restart(PROGRAMS[deck], stopped.checkpoint(), {"parthenon/time/nlim": 24},
                         folder=tmp_path)
    assert_same_bits(result, run(deck, case))


def test_a_restart_with_another_count_is_refused_and_says_why(run):
    stopped = run("sod", {"hydro/nscalars": 2, "parthenon/time/nlim": 1, **checkpoints(dn=9)})
    result = run.restart("hydro", stopped.checkpoint(), {"hydro/nscalars": 3}, status=2)
    assert "scalars" in result.stderr.replace(str(stopped.checkpoint()), "")


def test_a_picture_can_show_a_scalar(run):
    picture = within("parthenon/output5", dt=1, id="dye", variables="prim_scalar_0")
    result = run("blast", {**blast([32, 32], 1), **picture})
    assert (result.folder / "blast.dye.final.png").read_bytes().startswith(b"\x89PNG")


def test_the_help_and_the_mesh_report_know_of_scalars(run):
    assert "hydro/nscalars" in run("brio_wu", flags=["-h"]).stdout
    few, many = (float(run("blast", {"hydro/nscalars": count}, flags=["-m", 1]).stdout
                       .split("memory per rank: ")[1].split()[0]) for count in (0, 20))
    assert many > 4 * few


@pytest.mark.parametrize("deck, value, complaint", [
    ("sod", -1, "from 0 to 1000"), ("brio_wu", 1001, "from 0 to 1000"),
    ("sod", 2.5, "expected an integer"), ("brio_wu", "many", "expected an integer")])
def test_a_bad_count_is_refused(run, deck, value, complaint):
    message = run(deck, {"hydro/nscalars": value}, status=2).stderr
    assert f"hydro/nscalars = {value}" in message and complaint in message
