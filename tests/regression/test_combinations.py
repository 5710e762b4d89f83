"""The fluid's physics in seeded random combinations: what is conserved, and the same bits."""

import numpy as np
import pytest

from checks import assert_same_bits
from gases import ISOTHERMAL, UNITS, Grid, assert_steady
from runner import EXAMPLES, checkpoints, within

K = 2 * np.pi


def combination(seed):
    random = np.random.default_rng(seed)

    def either(*choices):
        return choices[random.integers(len(choices))]

    def perhaps(keys, allowed=True):
        return keys if allowed and random.random() < 0.5 else {}

    cells = either([48], [24, 24], [24, 24], [12, 12, 12])
    grid = Grid(cells, [6] * len(cells), boundary=either("periodic", "reflecting", "conducting"))
    magnetized, adiabatic = random.random(2) < [0.5, 0.7]
    best = "hlld" if magnetized else "hllc"
    scalars = either(0, 2)
    keys = {
        **({} if adiabatic else ISOTHERMAL), "time/integrator": either("rk2", "vl2", "rk3"),
        **within("hydro", reconstruction=either("plm", "ppm", "wenoz"), nscalars=scalars,
                 riemann=either("hlle", "llf", best, "l" * int(adiabatic) + best),
                 first_order_flux_correct=either(True, False)),
        **perhaps({"hydro/grav_acc1": -1}),
        **perhaps(within("gravity", GM=0.3, softening=0.5)),
        **perhaps(within("diffusion", viscosity="isotropic", mom_diff_coeff_code=0.02)),
        **perhaps(within("diffusion", thermal_diff_coeff_code=0.02, conduction=either(
            "isotropic", "anisotropic" if magnetized else "isotropic")), adiabatic),
        **perhaps(within("diffusion", resistivity="ohmic", ohm_diff_coeff_code=0.02), magnetized),
        "diffusion/integrator": either("unsplit", "rkl2"),
        **perhaps({**UNITS, **within("cooling", enable_cooling="tabular", table_filename=EXAMPLES
                                     / "hydro/decks/cloud_cooling.txt")}, adiabatic),
        **perhaps({**within("mesh", refinement="adaptive", numlevel=2, derefine_count=1),
                   **within("refinement", type="maxdensity", maxdensity_refine_above=1.5,
                            maxdensity_deref_below=1.45)}),
        "time/tlim": 1, "time/nlim": 6, **checkpoints(dn=3)}
    x, y, z = (K * values for values in grid.places())
    state = {"density": 1 + 0.6 * np.sin(x) * np.cos(y) * np.cos(z),
             "pressure": 1 + np.sin(x + y)**2,
             **{f"velocity_{n}": np.sin(x + y - z + random.uniform(0, K)) for n in (1, 2, 3)},
             **{f"scalar_{n}": 1.0 * (np.sin(x + n) > 0) for n in range(scalars)}}
    if magnetized:
        state |= grid.curl(lambda x, y, z: (0, 0, 0.1 * np.sin(K * x) * np.cos(K * y)),
                           (0.5, 0, 0.3))
    return grid, state, keys


@pytest.mark.parametrize("seed", range(20))
def test_a_combination_conserves_and_has_the_same_bits(run, gas, seed):
    grid, state, keys = combination(seed)
    result = gas(grid, state, keys)
    history = result.history()
    periodic = grid.keys["mesh/ix1_bc"] == "periodic"
    pulled = "pot-E" in history
    for name in ["mass", *(f"{n}-scalar" for n in range(keys["hydro/nscalars"]))]:
        assert_steady(history[name])
    if periodic and not pulled:
        assert np.ptp(history["1-mom"]) < 1e-14
    # Gas that goes round a periodic box gains energy, and a remesh moves mass in the potential.
    if "tot-E" in history and "cooling/enable_cooling" not in keys and not (
            pulled and (periodic or "mesh/refinement" in keys)):
        assert_steady(history["tot-E"] + history.get("pot-E", 0))
    assert history.get("relDivB", np.zeros(1)).max() < 1e-13

    if seed % 2 == 0:
        assert_same_bits(gas(grid, state, {**keys, "meshpack/exec/streams": 2}, ranks=3), result)
    else:
        again = run.restart("mhd" if "ME" in history else "hydro", result.checkpoint("00001"),
                            ranks=2)
        assert again.history_text().splitlines()[-1] == result.history_text().splitlines()[-1]
        for name, values in result.snapshot().components.items():
            np.testing.assert_array_equal(again.snapshot()[name], values)
