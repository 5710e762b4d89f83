"""The tutorial's program: its own scheme and main loop, on a sub-communicator."""

import math
import re

import numpy as np
import pytest

from phdf import Snapshot
from runner import EXAMPLES

WALL_FLUX = 20


def time_and_heat(result):
    return map(float, re.fullmatch(r"time = (\S+), heat = (\S+)\n", result.stdout).groups())


def exact(x, y, time):
    """A spreading Gaussian, and a half space with a constant flux into it (Carslaw and Jaeger)."""
    widening = 1 + 4 * 500 * time
    spot = 10 / widening * np.exp(-500 * ((x - 0.6) ** 2 + (y - 0.5) ** 2) / widening)
    depth = x / (2 * math.sqrt(time))
    wall = np.exp(-depth ** 2) / math.sqrt(math.pi) - depth * np.vectorize(math.erfc)(depth)
    return 1 + spot + 2 * WALL_FLUX * math.sqrt(time) * wall


def test_matches_the_exact_solution_on_three_levels(run):
    snapshot = Snapshot(run.command("heat", 600).folder / "heat.phdf")
    assert set(snapshot.levels) == {0, 1, 2}
    x, y, _ = snapshot.centers()
    error = np.abs(snapshot["heat"] - exact(x, y, snapshot.time))
    assert error.max() < 5e-3 and snapshot.mean(error) < 4e-4


def test_a_count_of_cycles_that_is_no_integer_is_refused(run, tmp_path):
    assert "usage: heat" in run.command("heat", "1e3", folder=tmp_path, status=1).stderr


def test_heat_grows_by_what_the_wall_lets_in(run):
    results = [run.command("heat", cycles) for cycles in (1, 600)]
    meshes = [Snapshot(result.folder / "heat.phdf").levels for result in results]
    assert len(meshes[0]) != len(meshes[1])
    (start, first), (end, last) = map(time_and_heat, results)
    assert last - first == pytest.approx(WALL_FLUX * (end - start), rel=0, abs=1e-13)


def test_a_restart_on_other_ranks_writes_the_same_files(run):
    halfway = run.command("heat", 253, ranks=3).folder / "heat.rhdf"
    resumed, unbroken = run.command("heat", 600, halfway, ranks=4), run.command("heat", 600)
    assert resumed.stdout == unbroken.stdout
    for name in ("heat.rhdf", "heat.phdf", "heat.png"):
        assert (resumed.folder / name).read_bytes() == (unbroken.folder / name).read_bytes(), name


@pytest.mark.parametrize("damage", ["missing", "truncated", "header", "tree"])
def test_a_bad_checkpoint_is_an_error_and_mpi_still_ends(run, tmp_path, damage):
    whole = (run.command("heat", 1).folder / "heat.rhdf").read_bytes()
    spoiled = {"truncated": whole[:len(whole) // 2], "header": whole.replace(b"OHDR\2", b"OHDR\7"),
               "tree": whole.replace(b"LevelLimit", b"LevelLimiT")}
    if damage in spoiled:
        assert spoiled[damage] != whole
        (tmp_path / "bad.rhdf").write_bytes(spoiled[damage])
    result = run.command("heat", 5, "bad.rhdf", folder=tmp_path, status=1)
    # A parallel HDF5 leaks the record that it found corrupted, and says so when MPI ends.
    assert re.fullmatch(r"heat: .*bad\.rhdf.*\n(HDF5: infinite loop closing library\n.*\n)?",
                        result.stderr)
    assert not (tmp_path / "heat.rhdf").exists()


def test_the_tutorial_quotes_the_program():
    def plain(code):
        return "\n".join(line.strip() for line in code.splitlines())

    tutorial = (EXAMPLES.parent / "docs" / "tutorial.md").read_text()
    quotes = re.findall(r"```(cpp|cmake)\n(.*?)```", tutorial, re.S)
    assert len(quotes) > 5
    for language, quote in quotes:
        source = EXAMPLES / "heat" / ("heat.cpp" if language == "cpp" else "CMakeLists.txt")
        assert plain(quote) in plain(source.read_text())
