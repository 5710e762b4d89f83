"""Flags, overrides, exit statuses, and what happens to bad input."""

import re
import shutil

import pytest

from runner import DECKS, mesh, within


@pytest.mark.parametrize("deck", DECKS)
def test_example_deck_passes_the_check_without_a_warning(run, deck):
    result = run(deck, flags=["-n"])
    assert "warning:" not in result.stderr
    assert "cycle=" not in result.stdout
    assert result.files() == []


def test_help_lists_flags_and_keys(run):
    text = run.command("hydro", "-h").stdout
    for word in ("-i DECK", "-d DIR", "-t HH:MM:SS", "-n ", "-m RANKS", "-c ", "mesh/nx1"):
        assert word in text


def test_build_is_described(run):
    text = run.command("hydro", "-c").stdout
    assert re.search(r"^Kokkos \d+\.\d+\.\d+ on \w+$", text, re.M)
    assert re.search(r"^MPI: (yes|no)$", text, re.M)


def test_plan_shows_mesh_partition_and_memory(run):
    result = run("linear_wave", mesh([256] * 3, [16] * 3), flags=["-m", 3])
    assert "4096 blocks" in result.stdout
    counts = re.findall(r"rank \d: (\d+) blocks", result.stdout)
    assert sorted(counts) == ["1365", "1365", "1366"]
    two_padded_states = 1366 * 2 * 5 * 20**3 * 8 / 2**20
    memory = float(re.search(r"memory per rank: (\S+) MiB", result.stdout)[1])
    assert memory == pytest.approx(two_padded_states, rel=0.01)
    assert result.files() == []


def test_overrides_folder_and_warning(run):
    result = run("sod", {"time/nlim": 3, "parthenon/job/problem_id": "tube", "hydro/gama": 2,
                         "problem/sod/rho_l": 7}, flags=["-d", "a/b", "--kokkos-num-threads=1"])
    assert result.files() == ["a"]
    inside = result.subfolder("a/b")
    assert all(name.startswith("tube.out") for name in inside.files())
    assert inside.snapshot().info["NCycle"] == 3
    assert inside.snapshot("00000")["prim_density"].max() == 7
    (warning,) = re.findall(r"^warning: .*", result.stderr, re.M)
    assert "hydro/gama" in warning and "hydro/gamma" in warning


def test_run_ends_with_one_closing_line(run):
    stdout = run("sod", {"parthenon/time/nlim": 5}, ranks=2).stdout
    assert stdout.count("zone-cycles") == 1
    assert re.fullmatch(r"zone-cycles/wallsecond = [1-9]\.\d\de\+\d\d", stdout.splitlines()[-1])


@pytest.mark.parametrize("arguments, complaint", [
    ([], "-i"), (["-i", "missing.in"], "missing.in"), (["-i", DECKS["sod"], "-x"], "-x")],
    ids=["nothing", "missing deck", "unknown flag"])
def test_bad_command_line_is_refused(run, arguments, complaint):
    result = run.command("hydro", *arguments, status=2)
    assert complaint in result.stderr
    assert result.files() == []


def test_bad_deck_is_refused_with_file_line_key_and_cause(run, tmp_path):
    lines = DECKS["sod"].read_text().splitlines()
    index = lines.index("cfl = 0.4")
    lines[index] = "cfl = 0,4"
    (tmp_path / "comma.in").write_text("\n".join(lines))
    result = run.command("hydro", "-i", "comma.in", status=2, folder=tmp_path)
    assert re.search(rf"comma\.in:{index + 1}: .*cfl.*expected a number", result.stderr)
    assert result.files() == ["comma.in"]


@pytest.mark.parametrize("overrides, ranks, complaint", [
    pytest.param({"hydro/riemann": "roe"}, 1, "hlle, hllc", id="unknown choice"),
    pytest.param(mesh([250], [64]), 1, "do not divide", id="ragged blocks"),
    pytest.param({"parthenon/mesh/ix1_bc": "periodic"}, 3, "periodic", id="one periodic end"),
    pytest.param({**mesh([2**30] * 2, [8] * 2), **within("parthenon/mesh", x2min=0, x2max=1)},
                 1, "too many", id="too many blocks"),
    pytest.param({**mesh([2**21] * 2, [1024] * 2), **within("parthenon/mesh", x2min=0, x2max=1)},
                 2, "memory", id="too little memory")])
def test_refusal_leaves_earlier_results_alone(run, tmp_path, overrides, ranks, complaint):
    shutil.copytree(run("sod").folder, tmp_path, dirs_exist_ok=True)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run("sod", overrides, ranks=ranks, status=2, folder=tmp_path)
    (message,) = re.findall(r"^hydro: error.*", result.stderr, re.M)
    assert complaint in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_static_refinement_counts_towards_the_memory_check(run):
    """One root block fits anywhere; its 262,144 descendants would take 47 TB."""
    huge = {**mesh([128] * 3), "parthenon/mesh/refinement": "static",
            "parthenon/static_refinement0/level": 6}
    assert "memory" in run("linear_wave", huge, flags=["-n"], status=2).stderr


@pytest.mark.parametrize("ranks", [1, 2])
def test_output_folder_that_cannot_be_made_is_refused(run, tmp_path, ranks):
    """A file is in the way, since permissions would not stop root."""
    (tmp_path / "taken").write_text("kept")
    result = run("sod", flags=["-d", "taken/out"], ranks=ranks, status=2, folder=tmp_path)
    assert "taken/out" in result.stderr
    assert "cycle=" not in result.stdout
    assert (tmp_path / "taken").read_text() == "kept"


def test_failure_to_write_a_snapshot_stops_every_rank(run, tmp_path):
    (tmp_path / "sod.out0.00001.phdf").mkdir()
    result = run("sod", ranks=2, status=1, folder=tmp_path)
    assert "sod.out0.00001.phdf" in result.stderr
    assert result.snapshot("00000").time == 0


@pytest.mark.parametrize("deck, overrides, cause", [
    ("advection", {"advection/first_order_flux_correct": "true"}, "first_order_flux_correct"),
    ("sparse_advection", {"meshblock/nx1": 2}, "sparse fields need blocks"),
    ("sparse_advection", {"mesh/nx1": 131072, "mesh/nx2": 65536, "materials/count": 1000},
     "memory"),
    ("blast", {"mesh/refinement": "static", "static_refinement0/level": 26,
               "static_refinement0/x1min": 0, "static_refinement0/x1max": 1e-11}, "too many"),
])
def test_check_refuses_what_a_run_could_not_do(run, deck, overrides, cause):
    assert cause in run(deck, overrides, flags=["-n"], status=2).stderr


def test_refinement_that_is_not_switched_on_gets_a_warning(run):
    assert "gets none" in run("sod", {"static_refinement0/level": 2}, flags=["-n"]).stderr
