"""A change of units by powers of four changes no digit of a run."""

import pytest
from numpy.testing import assert_array_equal

from runner import box, mesh, within

# Of density, speed and length. The first is near cgs units for the interstellar medium.
UNITS = [(4.0**-40, 4.0**9, 4.0**31), (4.0**30, 4.0**-35, 4.0**-20)]

CRITERIA = {
    "pressure": {},
    "first derivative": {"refinement/type": "none", **within(
        "parthenon/refinement0", field="prim_density", refine_tol=0.05, derefine_tol=0.02)},
    "second derivative": {"refinement/type": "none", **within(
        "parthenon/refinement0", field="prim_pressure", method="derivative_order_2")}}


def blast(magnetized, density, speed, length):
    pressure = density * speed**2
    return {**mesh([16, 16], [8, 8]), **box(-length / 2, length / 2, "reflecting", 2),
            **within("parthenon/mesh", numlevel=3, nghost=4, derefine_count=2),
            **within("problem/blast", density_ambient=density, pressure_ambient=pressure / 8,
                     radius_outer=length / 8, x1_0=length / 4),
            **({"problem/blast/b0": pressure**0.5} if magnetized else {}),
            **within("hydro", dfloor=0.9 * density, pfloor=pressure / 9),
            **within("parthenon/time", tlim=length / speed, nlim=25),
            **within("parthenon/output0", dt=length / speed, variables="prim"), "output1/dt": -1}


@pytest.mark.parametrize("deck, riemann, reconstruction, criterion", [
    ("blast", "hllc", "plm", "first derivative"), ("blast", "hllc", "ppm", "pressure"),
    ("blast", "hlle", "ppm", "second derivative"), ("blast", "hlle", "dc", "pressure"),
    ("magnetized_blast", "hlld", "ppm", "first derivative"),
    ("magnetized_blast", "hlld", "plm", "second derivative"),
    ("magnetized_blast", "hlle", "plm", "pressure")])
def test_results_scale_exactly(run, deck, riemann, reconstruction, criterion):
    methods = {**within("hydro", riemann=riemann, reconstruction=reconstruction,
                        first_order_flux_correct=True), **CRITERIA[criterion]}
    plain = run(deck, {**blast(deck != "blast", 1, 1, 1), **methods}).snapshot()
    assert len(set(plain.levels)) > 1
    for density, speed, length in UNITS:
        scaled = run(deck, {**blast(deck != "blast", density, speed, length), **methods}).snapshot()
        assert scaled.time == plain.time * length / speed
        assert_array_equal(scaled.levels, plain.levels)
        for name, values in plain.components.items():
            unit = (density if "density" in name else speed if "velocity" in name
                    else density * speed**2 if "pressure" in name else density**0.5 * speed)
            assert_array_equal(scaled[name], values * unit, err_msg=name)
