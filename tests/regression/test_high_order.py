"""WENO-Z: its order, its shocks, its symmetries, and its place on adaptive meshes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from checks import assert_conserved, assert_positive, assert_same_bits
from exact_riemann import Gas, solve
from runner import HISTORY_EVERY_CYCLE, box, mesh, within

WENOZ = {"hydro/reconstruction": "wenoz"}
BLASTS = ["blast", "magnetized_blast"]


def blast(deck, density=1, speed=1, length=1):
    """A dyed blast between walls, on blocks that refine, in the given units."""
    pressure = density * speed**2
    return {**WENOZ, **mesh([32, 32], [8, 8]), **box(-length / 2, length / 2, "reflecting", 2),
            **within("parthenon/mesh", numlevel=2, derefine_count=1), **HISTORY_EVERY_CYCLE,
            **within("problem/blast", density_ambient=density, pressure_ambient=pressure / 8,
                     radius_outer=length / 8, x1_0=length / 4),
            **({"problem/blast/b0": pressure**0.5} if deck != "blast" else {}),
            **within("hydro", nscalars=1, first_order_flux_correct=True),
            **within("parthenon/time", tlim=length / speed, nlim=40),
            **within("parthenon/output0", dt=length / speed, variables="prim")}


@pytest.mark.parametrize("deck, flag", [("linear_wave", 0), ("linear_wave_mhd", 1)])
def test_a_linear_wave_converges_at_fifth_order(run, deck, flag):
    """The step is so short, and the wave so weak, that the error in space is all that shows.

    It is measured against the initial state, whose point values and field differ at second order.
    """
    errors = []
    for cells in (16, 32):
        result = run(deck, {**WENOZ, **mesh([cells], [8]),
                            **within("problem/" + deck, wave_flag=flag, amp=1e-7),
                            **within("parthenon/time", integrator="rk3", cfl=0.05)})
        start, end = result.snapshot("00000"), result.snapshot()
        errors.append(np.linalg.norm([np.abs(end[name] - values).mean()
                                      for name, values in start.components.items()]))
    assert 4.7 < np.log2(errors[0] / errors[1]) < 5.3
    assert errors[1] < 1e-4 * 1e-7


@pytest.mark.parametrize("left, right, end, riemann, bound", [
    pytest.param(Gas(1, 0, 1), Gas(0.125, 0, 0.1), 0.2, "hllc", 2.5e-3, id="sod"),
    pytest.param(Gas(1, 0, 1000), Gas(1, 0, 0.01), 0.012, "hlle", 1.2e-2, id="strong shock"),
    pytest.param(Gas(1, -2, 0.4), Gas(1, 2, 0.4), 0.15, "hllc", 5e-3, id="double rarefaction"),
    pytest.param(Gas(1.4, 0, 1), Gas(1, 0, 1), 0.2, "hllc", 1e-13, id="contact")])
def test_a_tube_matches_the_exact_solution(run, left, right, end, riemann, bound):
    snapshot = run("sod", {
        **WENOZ, "hydro/riemann": riemann, "parthenon/time/tlim": end,
        **within("problem/sod", rho_l=left.density, u_l=left.velocity, pres_l=left.pressure,
                 rho_r=right.density, u_r=right.velocity, pres_r=right.pressure)}).snapshot()
    assert_positive(snapshot)
    exact = solve(left, right, (snapshot.centers()[0].ravel() - 0.5) / end, 1.4)[0]
    density = snapshot["prim_density"].ravel()
    assert np.abs(density - exact).mean() < bound * exact.max()
    assert density.max() < 1.02 * exact.max()


def test_the_brio_wu_tube_matches_a_fine_solution_with_linear_slopes(run):
    fine = run("brio_wu", mesh([1024], [128])).snapshot().grid("prim_density")
    wenoz = run("brio_wu", {**WENOZ, **mesh([256], [64])})
    density, history = wenoz.snapshot().grid("prim_density").ravel(), wenoz.history()
    assert np.abs(density - fine.reshape(256, 4).mean(axis=1)).mean() < 5e-3
    assert_conserved(wenoz, "mass", "tot-E")
    assert_allclose(history["1-mom"], 0.9 * history["time"], atol=1e-12)


def test_the_implosion_and_its_dye_stay_exactly_symmetric(run):
    result = run("lw_implode", {**WENOZ, **mesh([48, 48], [16, 24]), "hydro/nscalars": 5,
                                "parthenon/time/tlim": 0.5})
    assert_conserved(result, "mass", "tot-E", "0-scalar")
    snapshot = result.snapshot()
    assert np.abs(snapshot["prim_velocity_1"]).max() > 0.05
    for name in ["density", "pressure", "velocity_1", "scalar_0", "scalar_4"]:
        mirrored = snapshot.grid("prim_" + name.replace("velocity_1", "velocity_2"))[0].T
        assert_array_equal(snapshot.grid("prim_" + name)[0], mirrored, err_msg=name)


@pytest.mark.parametrize("density, speed, length", [(4.0**-40, 4.0**9, 4.0**31),
                                                    (4.0**30, 4.0**-35, 4.0**-20)])
@pytest.mark.parametrize("deck", BLASTS)
def test_results_scale_exactly(run, deck, density, speed, length):
    plain = run(deck, blast(deck)).snapshot()
    scaled = run(deck, blast(deck, density, speed, length)).snapshot()
    assert scaled.time == plain.time * length / speed
    assert_array_equal(scaled.levels, plain.levels)
    units = {"density": density, "velocity": speed, "pressure": density * speed**2,
             "magnetic": density**0.5 * speed, "scalar": 1}
    for name, values in plain.components.items():
        kind = name.split("_")[1]
        # The far tail of a dye underflows, at a fraction that depends on the units.
        assert_allclose(scaled[name], values * units[kind], rtol=0,
                        atol=1e-200 if kind == "scalar" else 0, err_msg=name)


@pytest.mark.parametrize("deck", BLASTS)
def test_an_adaptive_blast_is_conserved_and_has_the_same_bits_on_three_ranks(run, deck):
    result = run(deck, blast(deck))
    assert np.ptp(result.history()["nbtotal"]) > 0
    assert_conserved(result, "mass", "tot-E", "0-scalar")
    assert_positive(result.snapshot())
    assert_same_bits(run(deck, blast(deck), ranks=3), result)


@pytest.mark.parametrize("overrides", [
    pytest.param({}, id="2-D"),
    pytest.param({**mesh([24, 16, 16], [8, 8, 8]), **box(-0.5, 0.5, "periodic", 3),
                  **within("problem/blast", x2_0=0.25, x3_0=0.25), "parthenon/time/nlim": 6},
                 id="3-D")])
def test_the_field_stays_free_of_divergence(run, overrides):
    result = run("magnetized_blast", {**blast("magnetized_blast"), **overrides})
    assert len(set(result.snapshot().levels)) > 1
    assert 0 < result.history()["relDivB"].max() < 1e-13


@pytest.mark.parametrize("deck", ["sod", "brio_wu"])
def test_three_ghost_layers_are_the_default_and_two_are_refused(run, deck):
    case = {**WENOZ, "parthenon/time/nlim": 1}
    three = run(deck, {**case, "parthenon/mesh/nghost": 3})
    assert run(deck, case).bytes_per_cell() == three.bytes_per_cell()
    message = run(deck, {**case, "parthenon/mesh/nghost": 2}, status=2).stderr
    assert "nghost = 2" in message and "at least 3" in message
