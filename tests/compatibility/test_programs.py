"""A release's decks, keys, flags and example programs still do what they did."""

import os
from pathlib import Path

import pytest

import behaviour
from releases import HERE, RELEASES, recorded
from runner import Runner

PROGRAMS = Path(os.environ["MESHPACK_PROGRAMS"])
COPIES = os.environ["MESHPACK_COPIES"].split()  # those that this build has, such as 1.0/hydro


@pytest.fixture
def run(tmp_path: Path) -> Runner:
    return Runner(PROGRAMS, [], lambda: tmp_path)


def brief_runs() -> list[object]:
    """Of each release's cases, by today's program and by the release's own."""
    return [pytest.param(release, name, [program, *arguments], id=f"{release} {name} by {program}")
            for release in RELEASES
            for name, (own, *arguments) in behaviour.cases(HERE / release / "example",
                                                           PROGRAMS).items()
            for program in (own, f"{release}/{own}") if program in (own, *COPIES)]


@pytest.mark.parametrize("release, name, words", brief_runs())
def test_a_brief_run_gives_the_releases_results(run: Runner, release: str, name: str,
                                                words: list[str]) -> None:
    result = run.command(*words)
    assert "warning:" not in result.stderr  # as of a key that is no longer read
    expected, found = recorded(release, "results")[name], behaviour.figures(result)
    assert expected
    same = pytest.approx(expected, rel=1e-10, abs=1e-13)
    assert {key: found.get(key) for key in expected} == same


@pytest.mark.parametrize("release", RELEASES)
def test_every_key_keeps_its_default_and_its_choices(run: Runner, release: str) -> None:
    built = {program: keys for program, keys in recorded(release, "keys").items()
             if (PROGRAMS / program).exists()}
    assert {"advection", "hydro", "mhd"} <= set(built)
    for program, keys in built.items():
        today = behaviour.keys(run, program)
        assert {key: (old, today.get(key)) for key, old in keys.items()
                if key not in today or not behaviour.keeps(today[key], old)} == {}, program


@pytest.mark.parametrize("new, old, kept", [
    ("a [a, b, c]", "a [a, b]", True), ("1 []", "required []", True), ("a []", "a [a]", True),
    ("b [a, b]", "a [a, b]", False), ("a [a]", "a [a, b]", False), ("a [a]", "a []", False),
    ("required []", "1 []", False)])
def test_a_key_may_only_accept_more(new: str, old: str, kept: bool) -> None:
    assert behaviour.keeps(new, old) == kept


def test_the_flags_and_statuses_of_the_first_release(run: Runner, tmp_path: Path) -> None:
    deck = ["-i", HERE / "1.0/example/hydro/decks/sod.in"]

    def output(*arguments: object, status: int = 0) -> str:
        result = run.command("hydro", *arguments, status=status)
        return str(result.stderr if status else result.stdout)

    assert output("-h") == output("--help")
    assert "problem/sod/rho_l" in output("-h", *deck)
    assert "Kokkos" in output("-c")
    assert "is fine" in output(*deck, "-n")
    assert "3 ranks" in output(*deck, "-m", 3)
    assert list(tmp_path.iterdir()) == []

    output(*deck, "-d", "out", "-t", "00:00:00", "--kokkos-num-threads=1")
    (checkpoint,) = (tmp_path / "out").glob("*.rhdf")
    assert "cycle=7 " in output("-r", checkpoint, "-d", "more", "parthenon/time/nlim=7")
    assert (tmp_path / "more/sod.out0.final.phdf").exists()

    assert "-x" in output(*deck, "-x", status=2)
    parting = ["problem/sod/u_l=-9", "problem/sod/u_r=9", "parthenon/time/cfl=3"]
    assert "hydro: error" in output(*deck, "-d", "failed", *parting, status=1)
