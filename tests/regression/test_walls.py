"""A box with reflecting walls keeps its mass and energy, whatever field crosses them."""

import numpy as np
import pytest

from checks import assert_conserved, assert_same_bits
from runner import HISTORY_EVERY_CYCLE, box, checkpoints, mesh, within


def closed_box(cells, block):
    return {**mesh(cells, block), **box(-0.5, 0.5, "reflecting", len(cells)), **HISTORY_EVERY_CYCLE,
            **within("problem/blast", pressure_ambient=1, pressure_ratio=10, x1_0=0.2),
            "mesh/refinement": "none", "time/tlim": 1, "output0/dt": 1}


CASES = {
    "hlld": closed_box([32, 32], [16, 16]),
    "hlle, ppm": {**closed_box([32, 32], [16, 16]), "hydro/riemann": "hlle",
                  "hydro/reconstruction": "ppm", "mesh/nghost": 3},
    "one wall crossed": {**closed_box([32, 32], [16, 16]), "problem/blast/angle": 0},
    "adaptive": {**closed_box([16, 16], [8, 8]), "mesh/refinement": "adaptive", "mesh/numlevel": 2,
                 "time/tlim": 0.5},
    "three axes": {**closed_box([16, 16, 16], [8, 8, 8]), "time/tlim": 0.5}}


@pytest.mark.parametrize("case", CASES)
def test_mass_energy_and_divergence_stay(run, case):
    result = run("magnetized_blast", CASES[case])
    assert_conserved(result, "mass", "tot-E")
    assert np.abs(result.snapshot()["divb"]).max() < 1e-11


def test_the_walls_are_the_same_after_a_restart_on_other_ranks(run, tmp_path):
    keys = {**CASES["one wall crossed"], **checkpoints(dn=10**6), "time/nlim": 90}
    stopped = run("magnetized_blast", {**keys, "time/nlim": 60}, ranks=2, folder=tmp_path)
    resumed = run.restart("mhd", stopped.checkpoint(), {"time/nlim": 90}, ranks=3, folder=tmp_path)
    assert_same_bits(resumed, run("magnetized_blast", keys))
