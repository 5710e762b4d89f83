"""Oblique waves of small amplitude: their order of convergence, and the size of their errors."""

import numpy as np
import pytest

from runner import mesh, within

AMPLITUDE = 1e-6
GAMMA = 5 / 3
COMPONENTS = ["cons_density", *(f"cons_momentum_density_{axis}" for axis in (1, 2, 3)),
              "cons_total_energy_density"]


def plane_wave_error(run, cells, flag, flow, integrator, reconstruction):
    """The norm of the mean errors after 3/4 of a period, on 2 * cells by cells.

    After a whole period, a wave that stood still or ran backwards would look right.
    """
    snapshot = run("linear_wave", {
        **mesh([2 * cells, cells], [32, 16]),
        **within("problem/linear_wave", wave_flag=flag, vflow=flow),
        **within("parthenon/time", integrator=integrator, tlim=0.75),
        "hydro/reconstruction": reconstruction}).snapshot()
    wavevector = 2 * np.pi / np.array([3, 1.5])
    nx, ny = wavevector / np.linalg.norm(wavevector)
    speed = flow + {0: -1, 4: 1}.get(flag, 0)
    heat = 0 if flag == 1 else 1 / (GAMMA - 1)
    eigenvector = {2: [0, -ny, nx, 0, 0], 3: [0, 0, 0, 1, 0]}.get(
        flag, [1, speed * nx, speed * ny, 0, heat + flow * speed - flow**2 / 2])
    background = [1, flow * nx, flow * ny, 0, 1 / (GAMMA * (GAMMA - 1)) + flow**2 / 2]
    x, y, _ = snapshot.centers()
    wave = AMPLITUDE * np.sin(wavevector[0] * x + wavevector[1] * y - 1.5 * np.pi * np.sign(speed))
    return np.linalg.norm([snapshot.mean(np.abs(snapshot[name] - mean - share * wave))
                           for name, mean, share in zip(COMPONENTS, background, eigenvector)])


@pytest.mark.parametrize("flag, flow, integrator, reconstruction, orders", [
    (0, 0, "rk2", "plm", (1.8, 2.3)),
    (1, 1, "vl2", "plm", (1.8, 2.3)),
    (2, 1, "rk3", "plm", (1.8, 2.3)),
    (3, -1, "rk2", "plm", (1.8, 2.3)),
    (4, 0.5, "vl2", "plm", (1.8, 2.3)),
    (4, 0, "rk3", "ppm", (1.8, 4.5)),
    (0, 0, "rk1", "dc", (0.85, 1.1))])
def test_order_of_convergence(run, flag, flow, integrator, reconstruction, orders):
    coarse, fine = (plane_wave_error(run, cells, flag, flow, integrator, reconstruction)
                    for cells in (48, 96))
    assert orders[0] < np.log2(coarse / fine) < orders[1]
    assert fine < AMPLITUDE * (0.2 if reconstruction == "dc" else 0.01)


@pytest.mark.parametrize("cells, integrator, athena_error", [
    (16, "rk2", 9.14e-8), (32, "rk2", 3.48e-8), (16, "vl2", 6.98e-8), (32, "vl2", 2.41e-8)])
def test_sound_wave_is_as_accurate_as_in_athena(run, cells, integrator, athena_error):
    """Athena++'s mean density error after one period, in a box of 3 by 1.5 by 1.5."""
    result = run("linear_wave", {**mesh([2 * cells, cells, cells], [16, 16, 16]),
                                 "parthenon/time/integrator": integrator})
    start, end = result.snapshot("00000"), result.snapshot()
    error = end.mean(np.abs(end["cons_density"] - start["cons_density"]))
    assert end.time == pytest.approx(1)
    assert error == pytest.approx(athena_error, rel=0.1)

    reported = np.loadtxt(result.folder / "linearwave-errors.dat")
    assert list(reported[:4]) == [2 * cells, cells, cells, end.info["NCycle"]]
    assert reported[5] == pytest.approx(error, rel=1e-4)
