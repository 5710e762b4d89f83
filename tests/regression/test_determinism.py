"""How a run is spread over ranks, threads, packs, streams and blocks changes no bit."""

import pytest
from numpy.testing import assert_array_equal

from checks import assert_same_bits
from runner import HISTORY_EVERY_CYCLE, box, mesh, within

# A blast off the centre, which reaches periodic, reflecting and outflow boundaries.
BLAST = {
    **mesh([32, 32, 16], [8, 8, 8]), **box(-0.5, 0.5, "periodic", 3), **HISTORY_EVERY_CYCLE,
    **within("parthenon/mesh", refinement="none", ix2_bc="reflecting", ox2_bc="outflow"),
    **within("problem/blast", radius_inner=0.2, radius_outer=0.45, x1_0=0.2, x2_0=0.02, x3_0=-0.1),
    "parthenon/time/nlim": 20, "parthenon/output0/variables": "cons"}


def spread(pack_size=-1, **exec_keys):
    return {"parthenon/mesh/pack_size": pack_size, **within("meshpack/exec", **exec_keys)}


@pytest.mark.parametrize("ranks, threads, overrides", [
    pytest.param(2, 1, {}, id="2 ranks"),
    pytest.param(3, 1, spread(4, streams=2), id="3 ranks, packs of 4, 2 streams"),
    pytest.param(4, 2, spread(packs="unmanaged"), id="4 ranks, 2 threads, unmanaged"),
    pytest.param(1, 2, {}, id="2 threads"),
    pytest.param(1, 1, spread(1, packs="unmanaged", replay="off"), id="unmanaged packs of 1"),
    pytest.param(1, 2, spread(5, streams=3, replay="off"), id="packs of 5, 3 streams"),
    pytest.param(1, 1, spread(7, streams=4, replay="on"), id="packs of 7, 4 streams, replay"),
    pytest.param(1, 1, spread(replay="on"), id="replay")])
def test_same_bits_however_the_work_is_spread(run, ranks, threads, overrides):
    result = run("blast", {**BLAST, **overrides}, ranks=ranks, threads=threads)
    assert_same_bits(result, run("blast", BLAST))


def test_same_bits_when_ranks_have_no_block(run):
    two_blocks = {**BLAST, **mesh([32, 32, 16], [16, 32, 16])}
    assert_same_bits(run("blast", two_blocks, ranks=4), run("blast", two_blocks))


@pytest.mark.parametrize("block", [(16, 32, 16), (32, 32, 16), (4, 16, 2)], ids=str)
def test_same_bits_for_any_block_shape(run, block):
    """Sums go block by block, so of the history only the time steps must agree."""
    result, reference = run("blast", {**BLAST, **mesh([32, 32, 16], block)}), run("blast", BLAST)
    assert_array_equal(result.history()["dt"], reference.history()["dt"])
    ours, theirs = result.snapshot(), reference.snapshot()
    for name in theirs.components:
        assert_array_equal(ours.grid(name), theirs.grid(name), err_msg=name)


def test_same_bits_with_a_wide_stencil_and_three_stages(run):
    wide = {**BLAST, **within("hydro", reconstruction="ppm", riemann="hlle"),
            "parthenon/time/integrator": "rk3"}
    assert_same_bits(run("blast", wide, ranks=3), run("blast", wide))
