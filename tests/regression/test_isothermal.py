"""An isothermal gas, with and without a field, against exact shocks and waves."""

import numpy as np
import pytest

from gases import ISOTHERMAL, Grid, order
from runner import mesh, within


@pytest.mark.parametrize("riemann", ["hlle", "hllc", "llf"])
def test_colliding_streams_are_compressed_by_the_square_of_the_mach_number(run, riemann):
    sound, speed = 0.5, 2
    result = run("sod", {**ISOTHERMAL, "hydro/iso_sound_speed": sound, "hydro/riemann": riemann,
                         **within("problem/sod", rho_l=1, rho_r=1, u_l=speed, u_r=-speed),
                         "time/tlim": 2, "output0/variables": "prim, cons"})
    snapshot = result.snapshot()
    shock = (np.sqrt(speed**2 + 4 * sound**2) - speed) / 2
    x = snapshot.centers()[0]
    behind = np.abs(x - x.mean()) < 2 * shock
    exact = np.where(behind, ((speed + shock) / sound)**2, 1)
    assert snapshot.mean(np.abs(snapshot["prim_density"] - exact)) < 0.03 * snapshot.mean(exact)
    assert not any("pressure" in name or "energy" in name for name in snapshot.components)
    assert "tot-E" not in result.history()


def wave_error(run, deck, cells, keys):
    result = run(deck, {**mesh([2 * cells, cells], [16, 16]), **ISOTHERMAL, "time/tlim": 0.75,
                        "hydro/iso_sound_speed": 0.7, **keys})
    return np.loadtxt(result.folder / "linearwave-errors.dat")[4]


@pytest.mark.parametrize("flag, riemann", [(0, "hlle"), (4, "llf"), (2, "hllc")])
def test_sound_and_shear_converge_at_second_order(run, flag, riemann):
    keys = {**within("problem/linear_wave", wave_flag=flag, vflow=0.3), "hydro/riemann": riemann}
    assert order(wave_error(run, "linear_wave", cells, keys) for cells in (32, 64)) > 1.75


@pytest.mark.parametrize("flag, riemann", [(0, "hlld"), (1, "hlld"), (4, "hlld"), (6, "hlle")])
def test_magnetic_waves_converge_at_second_order(run, flag, riemann):
    keys = {"problem/linear_wave_mhd/wave_flag": flag, "hydro/riemann": riemann}
    assert order(wave_error(run, "linear_wave_mhd", cells, keys) for cells in (32, 64)) > 1.7


def test_sound_converges_across_levels(gas):
    def error(cells):
        grid = Grid([cells, cells], [cells // 4] * 2, levels=2)
        wave = 1e-6 * np.sin(2 * np.pi * grid.x)
        end = gas(grid, {"density": 1 + wave, "velocity_1": wave},
                  {**ISOTHERMAL, "time/tlim": 0.75}).snapshot()
        exact = 1 + 1e-6 * np.sin(2 * np.pi * (end.centers()[0] - 0.75))
        return end.mean(np.abs(end["prim_density"] - exact))

    assert order(map(error, (32, 64))) > 1.7


def test_hllc_keeps_a_shear_layer_and_hlld_an_alfven_step(gas):
    grid = Grid([32], boundary="outflow")
    step = np.sign(grid.x - 0.5)
    keys = {**ISOTHERMAL, "time/tlim": 0.1}
    layer = gas(grid, {"velocity_2": step}, keys).snapshot()
    np.testing.assert_array_equal(layer.grid("prim_velocity_2"), step)

    field = {"magnetic_field_1": np.ones((1, 1, 33)), "magnetic_field_2": step}
    standing = gas(grid, {"velocity_1": 1, "velocity_2": step, **field}, keys).snapshot()
    np.testing.assert_allclose(standing.grid("prim_magnetic_field_2"), step, atol=1e-13)


def test_a_magnetized_tube_is_the_limit_of_adiabatic_ones(run):
    tube = {"problem/brio_wu/pres_r": 0.125, "output0/variables": "prim"}
    ours, limit = (run("brio_wu", {**tube, **keys}).snapshot()
                   for keys in (ISOTHERMAL, {"hydro/gamma": 1.00001}))
    for name in ("prim_density", "prim_velocity_2", "prim_magnetic_field_2"):
        assert ours.mean(np.abs(ours[name] - limit[name])) < 2e-3


@pytest.mark.parametrize("key, value", [
    ("hydro/riemann", "lhllc"), ("hydro/Tfloor", 10), ("diffusion/conduction", "isotropic"),
    ("hydro/iso_sound_speed", 0)])
def test_what_needs_an_energy_is_refused_by_name(run, key, value):
    assert key.lower() in run("sod", {**ISOTHERMAL, key: value}, status=2).stderr
