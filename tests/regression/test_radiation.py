"""Tabulated cooling against exact curves, its table as people save one, and the cloud."""

import numpy as np
import pytest

from checks import assert_positive, assert_same_bits
from gases import DENSITY_UNIT, HYDROGEN_MASS, KELVINS, UNITS, Grid, order
from runner import checkpoints, within

GRID = Grid([16])
TEMPERATURES = np.geomspace(2e4, 5e7, 16)


def cooling(folder, rows, name="table.txt", **keys):
    np.savetxt(folder / name, rows)
    return {**UNITS, "output0/variables": "prim, cons, temperature",
            **within("cooling", enable_cooling="tabular", table_filename=folder / name, **keys)}


def power_law(slope, log_temperatures=(4, 4.5, 4.6, 6, 8)):
    return [(log, -22 + slope * (log - 6)) for log in log_temperatures]


def fall(density, lambda_cgs):
    """In K for a unit of the code's time."""
    hydrogen = 0.75 * density * DENSITY_UNIT / HYDROGEN_MASS
    return 2 / 3 * hydrogen**2 * lambda_cgs / (density * DENSITY_UNIT * 1e14) * KELVINS * 3e11


def cool_in_place(gas, keys, **state):
    state = {"density": 2, "pressure": 2 * TEMPERATURES / KELVINS, **state}
    return gas(GRID, state, {"hydro/riemann": "none", **keys})


@pytest.mark.parametrize("slope", [-1, 0.5, 1, 2.5])
@pytest.mark.parametrize("cfl", [-1, 0.1])
def test_a_power_law_is_followed_exactly_in_steps_of_any_length(gas, tmp_path, slope, cfl):
    result = cool_in_place(gas, {**cooling(tmp_path, power_law(slope), cfl=cfl), "time/tlim": 20},
                           velocity_2=0.1)
    lost = fall(2, 1e-22) * 20 / 1e6
    start = TEMPERATURES / 1e6
    exact = (start * np.exp(-lost) if slope == 1 else
             np.maximum(start**(1 - slope) - (1 - slope) * lost, 1e-30)**(1 / (1 - slope)))
    assert (exact / start).min() < 0.5
    np.testing.assert_allclose(result.snapshot().grid("temperature")[0, 0],
                               np.maximum(1e6 * exact, 1e4), rtol=1e-9)
    assert (result.snapshot().info["NCycle"] == 1) == (cfl < 0)


def test_a_rough_curve_matches_its_integral(gas, tmp_path):
    random = np.random.default_rng(5)
    logs = np.sort(np.r_[4, 8, random.uniform(4, 8, 30)])
    rows = np.c_[logs, random.uniform(-23, -21, logs.size)]
    keys = cooling(tmp_path, rows + [0, 23], cfl=-1, lambda_units_cgs=1e-23)
    end = cool_in_place(gas, {**keys, "time/tlim": 3}).snapshot().grid("temperature")[0, 0]

    fine = np.linspace(4, 8, 400_001)
    pace = 10**fine * np.log(10) / fall(2, 10**np.interp(fine, *rows.T))
    clock = np.r_[0, np.cumsum((pace[1:] + pace[:-1]) / 2 * np.diff(fine))]
    exact = 10**np.interp(np.interp(np.log10(TEMPERATURES), fine, clock) - 3, clock, fine)
    np.testing.assert_allclose(end, exact, rtol=1e-4)


def test_the_step_is_a_share_of_the_cooling_time_and_the_floor_holds(gas, tmp_path):
    keys = {**cooling(tmp_path, power_law(0), cfl=0.2), "hydro/Tfloor": 3e4, "time/tlim": 1}
    result = cool_in_place(gas, keys, **GRID.curl(lambda x, y, z: (0, 0, 0), (0.1, 0.2, 0.3)))
    coolest = TEMPERATURES[TEMPERATURES > 1.2 * 3e4].min()
    assert result.history()["dt"][0] == pytest.approx(0.2 * coolest / fall(2, 1e-22))
    left = TEMPERATURES - fall(2, 1e-22) * result.history()["dt"][0]
    coolest = left[left > 1.2 * 3e4].min()
    assert result.history()["dt"][1] == pytest.approx(0.2 * coolest / fall(2, 1e-22))
    assert result.snapshot()["temperature"].min() == pytest.approx(3e4)


def test_cooling_and_flow_together_are_of_second_order(gas, tmp_path):
    def density(cells):
        grid = Grid([cells])
        state = {"density": 2 + np.sin(2 * np.pi * grid.x), "pressure": 2, "velocity_1": 0.5}
        return gas(grid, state, {**cooling(tmp_path, power_law(0.5), cfl=-1), "time/tlim": 0.3}
                   ).snapshot().grid("prim_pressure")[0, 0]

    runs = [density(cells) for cells in (64, 128, 256)]
    assert order(np.abs(fine.reshape(-1, 2).mean(axis=1) - coarse).mean()
                 for coarse, fine in zip(runs, runs[1:])) > 1.85


def test_a_spreadsheets_table_gives_the_same_bits(gas, tmp_path):
    keys = {**cooling(tmp_path, power_law(-0.5)), "time/tlim": 0.1}
    rows = "".join(f'"{log}";{value!r}\r\n' for log, value in power_law(-0.5)[::-1])
    (tmp_path / "saved.csv").write_text("log T;log Lambda\r\n\r\n" + rows, "utf-16", newline="")
    saved = {**keys, "cooling/table_filename": tmp_path / "saved.csv"}
    assert_same_bits(cool_in_place(gas, saved), cool_in_place(gas, keys))


@pytest.mark.parametrize("text, line, cause", [
    ("4 -22\n5 -2x\n", 2, "-2x"), ("4 -22\n\n5 -22 1\n", 3, "2 numbers"),
    ("4 -22\n6 -22\n5 -22\n8 -22\n", 3, "order"), ("4 -22\n4 -21\n5 -21\n", 2, "repeats"),
    ("1e4 -22\n1e5 -22\n", 1, "log10 of T"), ("4 1e-22\n5 1e-21\n", 1, "log10 of Lambda"),
    ("4 -22\n5 nan\n", 2, "nan")])
def test_a_bad_table_is_refused_with_its_line(run, tmp_path, text, line, cause):
    (tmp_path / "bad.txt").write_text(text)
    refused = run("cloud", {"cooling/table_filename": tmp_path / "bad.txt"}, flags=["-n"], status=2)
    assert f"bad.txt:{line}:" in refused.stderr and cause in refused.stderr


def test_cooling_without_units_is_refused(run, tmp_path):
    keys = cooling(tmp_path, power_law(0))
    del keys["hydro/He_mass_fraction"]
    assert "He_mass_fraction" in run("sod", keys, status=2).stderr


def test_the_cloud_keeps_its_dye_and_restarts_with_its_table(run):
    result = run("cloud", {"time/nlim": 40, **checkpoints(dn=20)})
    history, end = result.history(), result.snapshot()
    assert_positive(end)
    assert end.levels.max() == 2 and end["temperature"].min() >= 1e4 * (1 - 1e-12)
    np.testing.assert_allclose(history["0-scalar"], history["0-scalar"][0], rtol=1e-9)
    again = run.restart("hydro", result.checkpoint("00001"), ranks=2).snapshot()
    np.testing.assert_array_equal(again["temperature"], end["temperature"])


def test_cooling_ends_at_the_pressure_floor(gas, tmp_path):
    keys = {**cooling(tmp_path, power_law(0)), "hydro/pfloor": 0.5, "time/tlim": 50}
    result = cool_in_place(gas, keys, pressure=1)
    np.testing.assert_allclose(result.snapshot()["prim_pressure"], 0.5)
    assert result.snapshot().info["NCycle"] < 20
