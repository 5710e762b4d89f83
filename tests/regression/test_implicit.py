"""The implicit example: the elliptic solver in a run, against the spreading of a Gaussian."""

import numpy as np
import pytest

from checks import assert_same_bits
from runner import checkpoints, mesh, within

BRIEF = {"parthenon/time/tlim": 0.004, "parthenon/mesh/numlevel": 3}
BALL = {**mesh([64], [8]), **within("parthenon/mesh", coordinates="spherical_polar", x1min=0,
                                    x1rat=1.01, x2min=0, x2max=np.pi)}


def error(result, dimensions):
    snapshot = result.snapshot()
    square = sum(x ** 2 for x in snapshot.centers()[:2 if dimensions == 2 else 1])
    spread = 1 + 400 * snapshot.time
    return np.abs(snapshot["heat"] - 1 - np.exp(-100 * square / spread)
                  / spread ** (dimensions / 2)).max()


@pytest.mark.parametrize("dimensions, case", [(2, {}), (3, BALL)], ids=["disc", "ball"])
def test_converges_with_the_step_and_keeps_its_heat(run, dimensions, case):
    long, short = (run("implicit", {**BRIEF, **case, "implicit/dt": dt}) for dt in (4e-4, 2e-4))
    assert error(short, dimensions) < 0.6 * error(long, dimensions) < 0.015
    heat = short.history()["heat"]
    assert np.abs(heat / heat[0] - 1).max() < 1e-8


def test_bits_depend_on_neither_ranks_threads_nor_a_restart(run, tmp_path):
    case = {**BRIEF, **checkpoints(dn=7)}
    whole = run("implicit", case)
    assert_same_bits(run("implicit", case, ranks=3), whole)
    assert_same_bits(run("implicit", case, threads=2), whole)
    resumed = run.restart("implicit", whole.checkpoint("00001"), ranks=2, folder=tmp_path)
    assert np.array_equal(resumed.snapshot()["heat"], whole.snapshot()["heat"])
