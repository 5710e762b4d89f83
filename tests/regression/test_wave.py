"""The wave example: a fourth-order scheme of a user's own, on the method of lines."""

import numpy as np
import pytest

from checks import assert_same_bits
from runner import box, checkpoints, mesh, within

UNIFORM = {"parthenon/mesh/refinement": "none"}
PATCH_IN_3D = {**box(-0.5, 0.5, "periodic", 3), "parthenon/time/tlim": 0.1,
               **within("parthenon/static_refinement0", x1max=-0.1, x2max=-0.1, x3min=-0.2,
                        x3max=-0.1)}


def adaptive(cells):
    """Finer blocks follow the nodes of phi, where its relative slope is large."""
    return {**mesh([cells] * 2, [cells // 8] * 2), "parthenon/static_refinement0/level": 0,
            **within("parthenon/mesh", refinement="adaptive", numlevel=2, derefine_count=2),
            **within("parthenon/refinement0", field="u_phi", refine_tol=32 / cells,
                     derefine_tol=24 / cells)}


def error(result):
    snapshot = result.snapshot()
    active = snapshot.info["RootGridSize"] > 1
    phase = sum(2 * np.pi * x for x, counts in zip(snapshot.centers(), active) if counts)
    exact = np.sin(phase - 2 * np.pi * np.sqrt(active.sum()) * snapshot.time)
    return np.abs(snapshot["u_phi"] - exact).max()


def order(run, coarse, fine):
    return np.log2(error(run("wave", coarse)) / error(run("wave", fine)))


@pytest.mark.parametrize("dimensions, case", [(2, UNIFORM), (1, {}), (2, {}), (3, PATCH_IN_3D)],
                         ids=["uniform", "1-D", "2-D", "3-D"])
def test_is_of_fourth_order_across_static_levels(run, dimensions, case):
    cells = 16 if dimensions == 3 else 32
    coarse, fine = ({**case, **mesh([cells * n] * dimensions, [8 * n] * dimensions)}
                    for n in (1, 2))
    assert order(run, coarse, fine) > 3.8
    assert run("wave", fine).snapshot().levels.max() == (case is not UNIFORM)


def test_is_of_fourth_order_on_an_adaptive_mesh(run):
    coarse, fine = ({**adaptive(cells), "parthenon/time/tlim": 0.2} for cells in (64, 128))
    assert order(run, coarse, fine) > 3.8
    first, last = (run("wave", coarse).snapshot(number) for number in ("00000", "final"))
    change = last.level_grid() - first.level_grid()
    assert (change.min(), change.max()) == (-1, 1)


def test_the_deck_chooses_the_method(run):
    def stepped_by(name):
        return ({**UNIFORM, **mesh([cells], [8]), "time/integrator": name} for cells in (32, 64))

    assert order(run, *stepped_by("rk2")) == pytest.approx(2, abs=0.1)
    assert order(run, *stepped_by("lsrk5_4")) > 3.8
    assert "rk4" in run("wave", {"time/integrator": "rk9"}, status=2).stderr
    assert "needs at least 2" in run("wave", {"mesh/nghost": 1}, status=2).stderr


def test_has_the_same_bits_on_any_ranks_and_across_a_restart(run, tmp_path):
    case = {**adaptive(64), **checkpoints(dn=15), "parthenon/time/nlim": 40}
    whole = run("wave", case)
    assert_same_bits(run("wave", case, ranks=3), whole)
    resumed = run.restart("wave", whole.checkpoint("00001"), ranks=2, folder=tmp_path)
    for name in ("u_phi", "u_pi"):
        assert np.array_equal(resumed.snapshot()[name], whole.snapshot()[name])
