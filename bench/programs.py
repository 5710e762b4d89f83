"""Starts the programs under test, and reads their figures."""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

DECKS = Path(__file__).resolve().parent / "decks"

Overrides = Mapping[str, object]


class BenchmarkError(Exception):
    """A program is missing, failed, or did not print what was expected of it."""


def execute(command: Sequence[object], threads: int | None = None) -> str:
    """Runs a command in a scratch folder, and returns what it printed."""
    environment = {"OMP_PROC_BIND": "false", **os.environ}
    if threads:
        environment["OMP_NUM_THREADS"] = str(threads)
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory() as folder:
        # Runs that start at once would race to create Open MPI's folder in a shared one.
        environment["TMPDIR"] = folder
        try:
            done = subprocess.run(words, cwd=folder, env=environment, stdin=subprocess.DEVNULL,
                                  capture_output=True, text=True)
        except OSError as error:
            raise BenchmarkError(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise BenchmarkError(f"{' '.join(words)} ended with status {done.returncode}:\n"
                             f"{done.stderr or done.stdout}")
    return done.stdout


def find(pattern: str, output: str) -> str:
    """The group of the last match of `pattern`."""
    matches: list[str] = re.findall(pattern, output, re.MULTILINE)
    if not matches:
        raise BenchmarkError(f"found no '{pattern}' in:\n{output}")
    return matches[-1]


def figures_in(output: str) -> dict[str, float]:
    """Those of the lines `name = number`."""
    lines = re.findall(r"^(.*) = ([-+.\de]+)$", output, re.MULTILINE)
    return {name: float(number) for name, number in lines}


@dataclass(frozen=True)
class Summary:
    """The closing lines of a run."""

    rate: float
    bytes_in_use: float
    bytes_reserved: float
    blocks: int
    counts: dict[str, int]
    milliseconds: dict[str, float]

    @staticmethod
    def parse(output: str) -> "Summary":
        phases = re.findall(r"^([a-z]+) +(\d+) +[\d.]+ +([\d.]+)$", output, re.MULTILINE)
        return Summary(
            rate=float(find(r"^zone-cycles/wallsecond = (\S+)", output)),
            bytes_in_use=float(find(r"^field bytes/cell = (\S+) in use", output)),
            bytes_reserved=float(find(r"in use, (\S+) reserved", output)),
            blocks=int(find(r"blocks=(\d+)", output)),
            counts={name: int(count) for name, count, _ in phases},
            milliseconds={name: float(each) for name, _, each in phases})


@dataclass(frozen=True)
class Build:
    """The programs under test."""

    programs: Path
    on_gpu: bool
    has_mpi: bool

    def simulate(self, program: str, deck: Path, *overrides: Overrides, threads: int = 1,
                 launcher: Sequence[str] = (), flags: Sequence[str] = ()) -> Summary:
        settings = [f"{key}={value}" for group in overrides for key, value in group.items()]
        return Summary.parse(
            execute([*launcher, self.programs / program, "-i", deck, *flags, *settings], threads))


def mesh(cells: Sequence[int], block: int) -> dict[str, int]:
    """The overrides for a mesh of cubic blocks."""
    shapes = {"mesh": cells, "meshblock": [block] * 3}
    return {f"parthenon/{part}/nx{axis}": n
            for part, shape in shapes.items() for axis, n in enumerate(shape, 1)}


def cube(cells: int, block: int) -> dict[str, int]:
    return mesh([cells] * 3, block)
