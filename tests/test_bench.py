"""The benchmark runner's tables, plots and meshes. Nothing here is timed."""

import math
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))

from block_sizes import table  # noqa: E402
from peers import Peer, athenak_keys  # noqa: E402
from plot import BOTTOM, LEFT, RIGHT, TOP, log_plot  # noqa: E402
from programs import BenchmarkError, execute  # noqa: E402
from scaling import weak_mesh  # noqa: E402

CURVES = {"ours": {8: 1e9, 16: 2e9, 32: 5e9}, "a<b": {8: 1e8, 16: 5e8, 32: 1e9}}


def test_the_table_gives_the_lead_over_each_peer():
    assert table(CURVES).splitlines()[::3] == [
        "| Block | ours | a<b | Ratio |", "| 16³ | 2.00e+09 | 5.00e+08 | 4.0 |"]


def test_the_plot_is_xml_with_points_on_logarithmic_axes():
    svg = ElementTree.fromstring(log_plot("title", CURVES))
    ours, peer = ([tuple(map(float, point.split(","))) for point in line.get("points").split()]
                  for line in svg.findall("{*}polyline"))
    assert [x for x, _ in ours] == [LEFT, (LEFT + RIGHT) / 2, RIGHT]
    assert (peer[0][1], ours[0][1]) == (BOTTOM, (TOP + BOTTOM) / 2)
    assert "a<b" in [label.text for label in svg.findall("{*}text")]


@pytest.mark.parametrize("cores", [1, 2, 4, 8, 16])
def test_weak_scaling_keeps_the_cells_of_a_core(cores):
    cells = weak_mesh(cores)
    assert math.prod(cells) == cores * 64 ** 3 and max(cells) <= 2 * min(cells)


def test_runs_share_no_temporary_folder():
    first, second = (execute(["sh", "-c", 'test -d "$TMPDIR" && echo "$TMPDIR"']) for _ in range(2))
    assert first != second


def test_a_peer_gets_the_problem_and_must_report_a_rate(tmp_path):
    peer = Peer("echo", tmp_path / "peer", athenak_keys)
    peer.binary.write_text('#!/bin/sh\nsed -n "s|^nlim|zone-cycles/cpu_second|p" "$2"\n')
    peer.binary.chmod(0o755)
    assert peer.rate("mhd", 64, 8, 17) == 17
    peer.binary.write_text("#!/bin/sh\necho no such key\n")
    with pytest.raises(BenchmarkError, match="no such key"):
        peer.rate("mhd", 64, 8, 17)
