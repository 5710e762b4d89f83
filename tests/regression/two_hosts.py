"""Runs across two hosts give the bits of one rank. .ci/full runs these under .ci/two-hosts."""

import re
from pathlib import Path

import numpy as np
import pytest

from checks import assert_same_bits
from runner import Runner
from test_mhd import moving_refinement
from test_restart import BLAST


def bytes_from_the_other_host() -> int:
    (count,) = re.findall(r"wire: *(\d+)", Path("/proc/net/dev").read_text())
    return int(count)


@pytest.mark.parametrize("dimensions, ranks", [(2, 3), (3, 2)])
def test_adaptive_mhd(run: Runner, dimensions: int, ranks: int) -> None:
    case = moving_refinement(dimensions)
    earlier = bytes_from_the_other_host()
    result = run("magnetized_blast", case, ranks=ranks)
    assert f"running on 2 hosts: {ranks} ranks" in result.stdout
    assert bytes_from_the_other_host() - earlier > 500_000
    changes = np.diff(result.history()["nbtotal"])
    assert changes.min() < 0 < changes.max()
    assert_same_bits(result, run("magnetized_blast", case))


@pytest.mark.parametrize("collective", [True, False])
def test_restart(run: Runner, tmp_path: Path, collective: bool) -> None:
    writing = {"meshpack/exec/collective_output": collective}
    stopped = run("blast", {**BLAST, **writing, "time/nlim": 17}, ranks=2, folder=tmp_path)
    result = run.restart("hydro", stopped.checkpoint(), {"time/nlim": 60}, ranks=3, folder=tmp_path)
    assert all("running on 2 hosts" in each.stdout for each in (stopped, result))
    assert_same_bits(result, run("blast", BLAST))
