"""Decks as people type them, and the list of their keys."""

import itertools
import os
import re
from pathlib import Path

import pytest

from checks import assert_same_bits
from help_text import listed_keys
from runner import DECKS, Runner, arguments_for

KEYS_PAGE = Path(__file__).resolve().parents[2] / "docs" / "deck-keys.md"


def test_a_deck_from_another_editor_runs_like_the_clean_one(run, tmp_path):
    clean = DECKS["sod"].read_text()
    typed = "Sod's tube, again\n" + clean.replace("parthenon/", "").replace("\n", "\r\n\t")
    typed = typed.replace(" = ", "\u00a0=\t").replace("0.4", "+4D-1").replace("hllc", "HLLC")
    typed += "<comment>\rfree text\r<Time>\rNLIM = &\r 1e1\r<par_end>\rnlim = 3"
    (tmp_path / "typed.in").write_text(typed, encoding="utf-16", newline="")
    result = run.command("hydro", "-i", "typed.in", "-d", "out", folder=tmp_path)
    assert "warning:" not in result.stderr
    assert_same_bits(result.subfolder("out"), run("sod", {"time/nlim": 10}))


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_check_reports_every_problem_in_one_go(run, tmp_path, ranks):
    faults = {"nx1 = 64": "nx1 = 1.5", "x2max = 0.5": "x2max = 0,5", "tlim = 0.2": "tlim = nan",
              "cfl = 0.3": "cfl = -1", "integrator = rk2": "integrator = rk9",
              "riemann = hllc": "riemann =", "problem_id = blast": "problem_id = blsat",
              "pressure_ratio = 100": "pressure_ratio = 100x", "dt = 0.05": "dt = 0.05 &",
              "gamma = 1.6666666666666667": "gamma = 0.9", "numlevel = 4": "numlevle = 4"}
    lines = DECKS["blast"].read_text().splitlines()
    numbers = [lines.index(sound) + 1 for sound in faults]
    for number, faulty in zip(numbers, faults.values()):
        lines[number - 1] = faulty
    (tmp_path / "bad.in").write_text("\n".join(lines))
    result = run.command("hydro", "-i", "bad.in", "-n", "mesh/nghost=0", ranks=ranks, status=2,
                         folder=tmp_path)
    assert sorted(map(int, re.findall(r"bad\.in:(\d+): ", result.stderr))) == sorted(numbers)
    assert "command line: mesh/nghost = 0" in result.stderr
    assert "did you mean parthenon/mesh/numlevel" in result.stderr
    assert "bad.in: " not in result.stderr


@pytest.mark.parametrize("key", ["nx1", "nx2", "x1min", "x2max"])
def test_the_check_blames_no_other_key_for_a_fault_of_the_domain(run: Runner, key: str) -> None:
    result = run("blast", {f"mesh/{key}": "x"}, flags=["-n"], status=2)
    assert re.findall(r"(\w+) = ", result.stderr) == [key]


def table_of(help_text, owner):
    section = help_text.split(f"Keys of {owner}, with their defaults:\n")[1].split("\n\n")[0]
    keys = listed_keys(section)
    assert len(keys) == len(section.splitlines())
    rows = ["| Block | Key | Default | |", "|---|---|---|---|"]
    for block, group in itertools.groupby(keys, key=lambda key: key[0]):
        for n, (_, key, default, required, meaning, choices) in enumerate(group):
            if choices:
                meaning += ": " + ", ".join(f"`{choice}`" for choice in choices.split(", "))
            cells = ["" if n else f"`{block}`", f"`{key}`", f"`{default}`" if default else required,
                     meaning]
            rows.append("| " + " | ".join(cells) + " |")
    return "\n".join(rows)


def test_the_docs_list_the_keys_that_help_does(run):
    """To add a program, give it a heading on the page. MESHPACK_UPDATE_DOCS=1 fills the page in."""
    page = KEYS_PAGE.read_text()
    introduction, *sections = page.split("\n## ")
    expected = introduction
    for heading in (section.split("\n")[0] for section in sections):
        is_program = heading.startswith("`")
        owner = heading.strip("`") if is_program else heading.lower()
        help_text = run.command(owner if is_program else "advection", "-h").stdout
        expected += f"\n## {heading}\n\n{table_of(help_text, owner)}\n"
    if os.environ.get("MESHPACK_UPDATE_DOCS"):
        KEYS_PAGE.write_text(page := expected)
    assert page == expected, "run this test with MESHPACK_UPDATE_DOCS=1"


@pytest.mark.parametrize("deck", DECKS)
def test_help_without_a_deck_knows_every_key_that_a_deck_reads(run, deck):
    def keys(result):
        names = re.findall(r"^  (\w\S*/\S+)", result.stdout, re.M)
        return {re.sub(r"(output|refinement)\d+/", r"\1N/", name) for name in names}

    program = arguments_for(deck)[0]
    general = run.command(program, "-h")
    assert general.stdout.startswith("usage:")
    assert keys(run(deck, flags=["-h"])) <= keys(general)
