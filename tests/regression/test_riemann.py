"""Shock tubes, against the exact solution."""

import numpy as np
import pytest
from numpy.testing import assert_array_less

from checks import assert_positive
from exact_riemann import Gas, solve, star_state
from runner import mesh, within

GAMMA = 1.4
# The left state, the right state and the end time.
TUBES = {
    "sod": (Gas(1, 0, 1), Gas(0.125, 0, 0.1), 0.2),
    "strong_shock": (Gas(1, 0, 1000), Gas(1, 0, 0.01), 0.012),
    "double_rarefaction": (Gas(1, -2, 0.4), Gas(1, 2, 0.4), 0.15),
    "contact": (Gas(1.4, 0, 1), Gas(1, 0, 1), 0.5),
}


def errors(run, tube, riemann, reconstruction):
    """The mean errors on 512 cells, each over the largest exact magnitude or over 1."""
    left, right, end = TUBES[tube]
    snapshot = run("sod", {
        **mesh([512], [64]),
        **within("problem/sod", rho_l=left.density, u_l=left.velocity, pres_l=left.pressure,
                 rho_r=right.density, u_r=right.velocity, pres_r=right.pressure),
        **within("hydro", gamma=GAMMA, riemann=riemann, reconstruction=reconstruction),
        "parthenon/time/tlim": end}).snapshot()
    assert_positive(snapshot)
    exact = solve(left, right, (snapshot.centers()[0].ravel() - 0.5) / end, GAMMA)
    found = [snapshot["prim_" + name].ravel() for name in ("density", "velocity_1", "pressure")]
    return Gas(*(np.abs(ours - theirs).mean() / max(np.abs(theirs).max(), 1)
                 for ours, theirs in zip(found, exact)))


@pytest.mark.parametrize("tube, pressure, velocity", [
    ("sod", 0.30313, 0.92745), ("strong_shock", 460.894, 19.5975),
    ("double_rarefaction", 0.00189, 0), ("contact", 1, 0)])
def test_exact_solver_finds_the_known_star_states(tube, pressure, velocity):
    left, right, _ = TUBES[tube]
    assert star_state(left, right, GAMMA) == pytest.approx((pressure, velocity), rel=1e-5, abs=1e-5)


# The bounds leave a third or so of room; shocks keep every error of first order.
@pytest.mark.parametrize("tube, riemann, reconstruction, bounds", [
    ("sod", "hlle", "dc", (1e-2, 1.5e-2, 8e-3)),
    ("sod", "hllc", "dc", (1e-2, 1.5e-2, 8e-3)),
    ("sod", "hlle", "plm", (1.8e-3, 3.4e-3, 1.2e-3)),
    ("sod", "hllc", "plm", (1.8e-3, 3.4e-3, 1.2e-3)),
    ("sod", "hlle", "ppm", (1.3e-3, 2.8e-3, 1e-3)),
    ("sod", "hllc", "ppm", (1.3e-3, 2.8e-3, 1e-3)),
    ("strong_shock", "hlle", "dc", (2.8e-2, 2.5e-2, 1.1e-2)),
    ("strong_shock", "hlle", "plm", (9e-3, 6.6e-3, 2.5e-3)),
    ("strong_shock", "hllc", "ppm", (6e-3, 5.5e-3, 2e-3)),
    ("double_rarefaction", "hllc", "dc", (2.4e-2, 2.6e-2, 1.4e-2)),
    ("double_rarefaction", "hllc", "plm", (2.6e-3, 7.5e-3, 1.1e-3)),
    ("double_rarefaction", "hlle", "ppm", (1.9e-3, 7.5e-3, 8e-4))])
def test_tube_matches_the_exact_solution(run, tube, riemann, reconstruction, bounds):
    assert_array_less(errors(run, tube, riemann, reconstruction), bounds)


@pytest.mark.parametrize("riemann", ["hlle", "hllc"])
def test_higher_orders_are_sharper(run, riemann):
    dc, plm, ppm = (errors(run, "sod", riemann, order).density for order in ("dc", "plm", "ppm"))
    assert ppm < plm < dc / 2


@pytest.mark.parametrize("reconstruction", ["dc", "plm", "ppm"])
def test_hllc_keeps_a_stationary_contact(run, reconstruction):
    assert max(errors(run, "contact", "hllc", reconstruction)) < 1e-13


def test_hlle_smears_only_the_density_of_a_stationary_contact(run):
    error = errors(run, "contact", "hlle", "plm")
    assert 1e-5 < error.density < 2e-3
    assert max(error.velocity, error.pressure) < 1e-13
