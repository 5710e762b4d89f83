"""The boundaries `diode` and `conducting`."""

import numpy as np
import pytest

from gases import Grid, assert_steady, order
from runner import within


@pytest.mark.parametrize("magnetized", [False, True])
def test_a_diode_lets_gas_out_and_none_in(gas, magnetized):
    grid = Grid([64], boundary="diode")
    field = grid.curl(lambda x, y, z: (0, 0, 0), (0.3, 0.2, 0)) if magnetized else {}
    converging = gas(grid, {"velocity_1": 0.5 - grid.x, **field}, {"time/tlim": 0.02})
    assert converging.history()["mass"].max() < 1 + 1e-7

    leaving = {"velocity_1": 4 * (grid.x - 0.5), **field}
    ours, outflow = (gas(Grid([64], boundary=name), leaving, {"time/tlim": 0.1}).history()
                     for name in ("diode", "outflow"))
    assert ours["mass"][-1] == outflow["mass"][-1] < 0.8


def test_a_flow_sticks_to_conducting_walls(gas):
    def error(cells):
        grid = Grid([cells], boundary="conducting")
        end = gas(grid, {"velocity_2": 1e-5 * np.sin(np.pi * grid.x)},
                  {**within("diffusion", viscosity="isotropic", mom_diff_coeff_code=0.1),
                   "time/tlim": 0.5}).snapshot()
        exact = 1e-5 * np.sin(np.pi * grid.x) * np.exp(-0.05 * np.pi**2)
        return np.abs(end.grid("prim_velocity_2") - exact).max()

    assert order(map(error, (16, 32))) > 1.9


def test_an_alfven_wave_stands_between_tied_ends(gas):
    grid = Grid([128], boundary="conducting")
    wave = 1e-5 * np.sin(np.pi * grid.x)
    end = gas(grid, {"velocity_2": wave, **grid.curl(lambda x, y, z: (0, 0, 0), (1, 0, 0))},
              {"time/tlim": 1}).snapshot()
    np.testing.assert_allclose(end.grid("prim_velocity_2"), -wave, atol=2e-8)


@pytest.mark.parametrize("keys", [
    {}, within("diffusion", conduction="anisotropic", thermal_diff_coeff_code=0.01,
               resistivity="ohmic", ohm_diff_coeff_code=0.01, viscosity="isotropic",
               mom_diff_coeff_code=0.01)], ids=["ideal", "diffusive"])
@pytest.mark.parametrize("levels", [1, 2])
def test_a_conducting_box_is_closed_and_ties_its_field_lines(gas, keys, levels):
    grid = Grid([32, 32], boundary="conducting", levels=levels)
    state = {"pressure": 1 + np.sin(3 * grid.x + 5 * grid.y)**2, "velocity_1": np.sin(4 * grid.y),
             **grid.curl(lambda x, y, z: (0, 0, 0.1 * np.sin(5 * x) * np.cos(4 * y)),
                         (1, 0.5, 0.2))}
    result = gas(grid, state, {**keys, "time/tlim": 1, "time/nlim": 20})
    history = result.history()
    assert_steady(history["mass"])
    assert_steady(history["tot-E"])
    assert history["relDivB"].max() < 1e-13
    if levels > 1:
        return
    # With no divergence, the sum of B is that of x times the flux through the walls.
    start, end = result.snapshots()
    for name in ("cons_magnetic_field_1", "cons_magnetic_field_2", "cons_magnetic_field_3"):
        assert end.mean(end[name]) == pytest.approx(start.mean(start[name]), rel=1e-13)
