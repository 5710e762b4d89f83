"""Uniform gravity and a point mass: free fall, equilibrium, and the energy."""

import numpy as np
import pytest

from gases import ISOTHERMAL, Grid, assert_steady, order
from runner import mesh, within


@pytest.mark.parametrize("keys", [{}, {"hydro/riemann": "none"}, {"gravity/GM": 1e-300}], ids=str)
def test_a_periodic_gas_falls_freely_along_any_axis(gas, keys):
    grid = Grid([32, 32], lower=1, upper=2, levels=2)
    pull = within("hydro", grav_acc1=0.5, grav_acc2=-1, grav_acc3=2)
    end = gas(grid, {}, {**pull, "time/tlim": 0.05, **keys}).snapshot()
    for axis, speed in enumerate((0.025, -0.05, 0.1), 1):
        np.testing.assert_allclose(end[f"prim_velocity_{axis}"], speed, rtol=1e-11)
    np.testing.assert_allclose(end["prim_pressure"], 1, rtol=1e-11)


@pytest.mark.parametrize("levels, eos", [(1, {}), (2, {}), (1, ISOTHERMAL)], ids=str)
def test_an_atmosphere_stays_at_rest_to_second_order(gas, levels, eos):
    def drift(cells):
        grid = Grid([cells, cells], [cells // 4] * 2, boundary="reflecting", levels=levels)
        layers = np.exp(-grid.y)
        end = gas(grid, {"density": layers, "pressure": layers},
                  {"hydro/grav_acc2": -1, "time/tlim": 0.3, **eos}).snapshot()
        return end.mean(np.abs(end["prim_density"] - np.exp(-end.centers()[1])))

    coarse, fine = map(drift, (32, 64))
    assert order((coarse, fine)) > 1.8 and fine < 1e-4


def test_a_halo_stays_at_rest_around_a_point_mass(gas):
    def drift(cells):
        grid = Grid([cells, cells], lower=-4, upper=4, boundary="reflecting")

        def halo(x, y):
            return np.exp(1 / np.sqrt(x**2 + y**2 + 1))

        end = gas(grid, {"density": halo(grid.x, grid.y)},
                  {**ISOTHERMAL, **within("gravity", GM=1, softening=1), "time/tlim": 1,
                   **within("mesh", x3min=5, x3max=6)}).snapshot()
        return end.mean(np.abs(end["prim_density"] - halo(*end.centers()[:2])))

    assert order(map(drift, (32, 64))) > 1.8


@pytest.mark.parametrize("cells, keys, field", [
    ([32, 32], within("hydro", grav_acc1=1, grav_acc2=-2), False),
    ([32, 32], {"gravity/GM": 0.2, "gravity/softening": 0.2, "time/integrator": "vl2"}, True),
    ([16, 16, 16], {"gravity/GM": 0.2, "hydro/grav_acc3": 1, "hydro/nscalars": 1,
                    "time/integrator": "rk3"}, False)])
def test_the_energy_with_the_potential_is_conserved_across_levels(gas, cells, keys, field):
    grid = Grid(cells, [n // 4 for n in cells], -0.5, 0.5, "reflecting", levels=2)
    state = {"density": 1 + 0.5 * np.sin(7 * grid.x + 5 * grid.y + 3 * grid.z),
             "velocity_1": np.cos(9 * grid.y), "velocity_2": np.sin(8 * grid.x + grid.z)}
    state |= grid.curl(lambda x, y, z: (0, 0, 0), (0, 0, 0.5)) if field else {}
    result = gas(grid, state, {**keys, "time/tlim": 1, "time/nlim": 15,
                               "output0/variables": "cons, potential"})
    history, end = result.history(), result.snapshot()
    assert np.ptp(history["tot-E"]) > 1e-5
    assert_steady(history["tot-E"] + history["pot-E"])

    x = np.array(end.centers()[:len(cells)])
    uniform = [keys.get(f"hydro/grav_acc{axis + 1}", 0) for axis in range(len(cells))]
    distance = np.sqrt((x**2).sum(axis=0) + keys.get("gravity/softening", 0)**2)
    exact = -np.tensordot(uniform, x, 1) - keys.get("gravity/GM", 0) / distance
    np.testing.assert_allclose(end["potential"], exact, atol=1e-13)


def test_a_cold_gas_takes_steps_that_follow_its_fall(gas):
    end = gas(Grid([32]), {}, {**ISOTHERMAL, "hydro/iso_sound_speed": 1e-4, "hydro/grav_acc1": 1,
                               "time/tlim": 1})
    assert end.history()["dt"].max() == pytest.approx(0.5 / np.sqrt(32))


def test_the_heavy_gas_sinks_symmetrically(run):
    end = run("rayleigh_taylor", {**mesh([16, 48], [16, 16]), "problem/rayleigh_taylor/amp": 0.05,
                                  "time/tlim": 8}).snapshot()
    heavy = end.grid("prim_scalar_0")[0]
    assert heavy[:18].max() > 0.5
    np.testing.assert_allclose(heavy, heavy[:, ::-1], atol=1e-9)


def test_a_point_mass_at_the_centre_of_a_cell_is_refused(gas):
    refused = gas(Grid([9], [9], -1, 1), {}, {"gravity/GM": 1, "time/tlim": 1}, status=2)
    assert "gravity/softening" in refused.stderr


def test_the_potential_is_no_reason_to_refine(run):
    keys = {"gravity/GM": 1, "refinement0/field": "Potential"}
    assert "static region" in run("blast", keys, status=2).stderr
