#!/usr/bin/env python3
"""Runs meshpack's benchmarks, and prints each figure beside its target."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
UNIFORM_DECK = HERE / "decks" / "uniform_hydro.in"
MHD_DECK = HERE / "decks" / "uniform_mhd.in"
BLAST_DECK = HERE / "decks" / "adaptive_blast.in"
SPARSE_DECK = HERE.parent / "example" / "sparse_advection" / "sparse_advection.in"

CPU_CELLS = 64
CPU_CYCLES = 20

Overrides = Mapping[str, object]


class BenchmarkError(Exception):
    """A program is missing, failed, or did not print what was expected of it."""


@dataclass(frozen=True)
class Target:
    """A bound on a figure."""

    bound: float
    is_least: bool

    def verdict(self, value: float) -> str:
        met = value >= self.bound if self.is_least else value <= self.bound
        relation = "at least" if self.is_least else "at most"
        return f"target: {relation} {self.bound:g}, {'met' if met else 'MISSED'}"


def at_least(bound: float) -> Target:
    return Target(bound, is_least=True)


def at_most(bound: float) -> Target:
    return Target(bound, is_least=False)


# For the figures of the bench_* programs, by the end of the name.
GPU_TARGETS = {
    "pack over flat view": at_least(0.95),
    "sort_speedup_over_kokkos": at_least(2),
    "speedup_over_wait": at_least(1.5),
    "updates a second": at_least(1e9),
    "_ns": at_most(1000),
    "both flushed": at_least(0.8),
}
CPU_TARGETS = {end: GPU_TARGETS[end] for end in ("pack over flat view", "_ns", "both flushed")}


def show(name: str, value: float, target: Target | None = None) -> None:
    figure = f"{value:.2e}" if value >= 1e5 else f"{value:.4g}"
    print(f"  {name:<56}{figure:>10}   {target.verdict(value) if target else ''}".rstrip())


def execute(program: Path, *arguments: str, one_thread: bool = False) -> str:
    """Runs a program in a scratch folder, and returns what it printed."""
    environment = {"OMP_PROC_BIND": "false", **os.environ}
    if one_thread:
        environment["OMP_NUM_THREADS"] = "1"
    command = [str(program), *arguments]
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, text=True)
        except OSError as error:
            raise BenchmarkError(f"cannot run {program}: {error.strerror}") from error
    if done.returncode != 0:
        raise BenchmarkError(
            f"{' '.join(command)} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def find(pattern: str, output: str) -> str:
    """The group of the last match of `pattern`."""
    matches: list[str] = re.findall(pattern, output, re.MULTILINE)
    if not matches:
        raise BenchmarkError(f"found no '{pattern}' in:\n{output}")
    return matches[-1]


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
    athena: Path | None
    athena_mhd: Path | None

    def simulate(self, program: str, deck: Path, *overrides: Overrides) -> Summary:
        settings = [f"{key}={value}" for group in overrides for key, value in group.items()]
        return Summary.parse(
            execute(self.programs / program, "-i", str(deck), *settings, one_thread=True))


def cube(cells: int, block: int) -> dict[str, int]:
    """The overrides for a cubic mesh of cubic blocks."""
    edges = {"mesh": cells, "meshblock": block}
    return {f"parthenon/{part}/nx{axis}": n for part, n in edges.items() for axis in (1, 2, 3)}


def athena_rate(athena: Path, block: int) -> float:
    """Times Athena++ on the problem of the uniform deck, at the size for one core."""
    mesh = "".join(
        f"nx{axis} = {CPU_CELLS}\nx{axis}min = 0\nx{axis}max = 1\n"
        f"ix{axis}_bc = periodic\nox{axis}_bc = periodic\n" for axis in (1, 2, 3))
    text = (
        "<job>\nproblem_id = wave\n"
        f"<time>\ncfl_number = 0.3\ntlim = 5\nnlim = {CPU_CYCLES}\nintegrator = rk2\nxorder = 2\n"
        f"<mesh>\n{mesh}"
        f"<meshblock>\nnx1 = {block}\nnx2 = {block}\nnx3 = {block}\n"
        "<hydro>\ngamma = 1.6666666666666667\n"
        "<problem>\nwave_flag = 0\namp = 1e-6\nvflow = 0\n")
    with tempfile.TemporaryDirectory() as folder:
        deck = Path(folder) / "athinput.wave"
        deck.write_text(text)
        output = execute(athena, "-i", str(deck), one_thread=True)
    return float(find(r"^zone-cycles/cpu_second = (\S+)", output))


def uniform(build: Build, program: str, deck: Path, gpu_targets: Mapping[int, float | None],
            athena: Path | None, least_lead: float) -> Summary:
    """Sweeps the block size, and returns the run with 16^3 blocks."""
    if build.on_gpu:
        print(f"{program}: 256^3 cells")
        cells, length, targets = 256, {}, gpu_targets
    else:
        print(f"{program}: {CPU_CELLS}^3 cells on one thread")
        cells, length = CPU_CELLS, {"parthenon/time/nlim": CPU_CYCLES}
        targets = dict.fromkeys((8, 16, 32))
    runs = {}
    for block, target in targets.items():
        runs[block] = build.simulate(program, deck, cube(cells, block), length)
        show(f"{block}^3 blocks: zone-cycles/s", runs[block].rate,
             at_least(target) if target else None)
        if athena and not build.on_gpu:
            peer = athena_rate(athena, block)
            show("  Athena++: zone-cycles/s", peer)
            show("  meshpack over Athena++", runs[block].rate / peer,
                 at_least(least_lead) if block == 16 else None)
    if athena and build.on_gpu:
        print("  Athena++ is compared with CPU builds only")
    elif not athena and not build.on_gpu:
        print(f"  the target with 16^3 blocks is {least_lead:g} times Athena++; see --help")
    return runs[16]


def hydro(build: Build) -> None:
    targets = {8: 1.7e9, 16: 2.4e9, 32: None, 128: 2.4e9}
    run = uniform(build, "hydro", UNIFORM_DECK, targets, build.athena, least_lead=2)
    show("16^3 blocks: field bytes a cell", run.bytes_reserved, at_most(200))


def mhd(build: Build) -> None:
    targets = {8: None, 16: 7e8, 32: None, 128: 7e8}
    run = uniform(build, "mhd", MHD_DECK, targets, build.athena_mhd, least_lead=1.5)
    show("16^3 blocks: field bytes a cell", run.bytes_reserved)


def replay(build: Build) -> None:
    print("replay: a step as one CUDA graph, against plain launches, with 16^3 blocks")
    if not build.on_gpu:
        print("  needs a GPU")
        return
    for cells, cycles in ((64, 2000), (256, 60)):
        case = {**cube(cells, 16), "parthenon/time/nlim": cycles, "parthenon/time/tlim": 100}
        plain, replayed = (
            build.simulate("hydro", UNIFORM_DECK, case, {"meshpack/exec/replay": switch}).rate
            for switch in ("off", "on"))
        show(f"{cells}^3 cells, plain launches: zone-cycles/s", plain)
        show(f"{cells}^3 cells, replay: zone-cycles/s", replayed)
        show(f"{cells}^3 cells, replay over plain launches", replayed / plain)


def adaptive(build: Build) -> None:
    if build.on_gpu:
        print("adaptive: a blast on three levels, 128^3 root cells in 16^3 blocks")
        run = build.simulate("hydro", BLAST_DECK)
    else:
        print("adaptive: a blast on three levels, 32^3 root cells in 8^3 blocks, on one thread")
        run = build.simulate("hydro", BLAST_DECK, cube(32, 8), {"parthenon/time/nlim": 80})

    def on_gpu(target: Target) -> Target | None:
        return target if build.on_gpu else None

    step = run.milliseconds["step"]
    show("zone-cycles/s, remeshing included", run.rate, on_gpu(at_least(1e9)))
    show("blocks at the end", run.blocks)
    show("a plain step: ms", step)
    show("cycles that remeshed", run.counts.get("remesh", 0))
    if "remesh" in run.counts:
        show("a remesh, with that cycle's tagging: plain steps",
             run.milliseconds["remesh"] / step, on_gpu(at_most(2)))
    if "tag" in run.counts:
        show("tagging that changes nothing: plain steps",
             run.milliseconds["tag"] / step, on_gpu(at_most(0.1)))


def sparse(build: Build) -> None:
    print("sparse: 16 materials on 256^2 cells")
    quiet = {"parthenon/output0/dt": -1, "parthenon/output1/dt": -1}
    thin, dense = (
        build.simulate("sparse_advection", SPARSE_DECK, quiet, {"materials/sparse": switch})
        for switch in ("true", "false"))
    show("sparse: field bytes a cell, in use", thin.bytes_in_use)
    show("sparse: field bytes a cell, reserved", thin.bytes_reserved)
    show("dense: field bytes a cell, reserved", dense.bytes_reserved)
    show("dense over sparse, reserved", dense.bytes_reserved / thin.bytes_reserved)


def pass_on(name: str, build: Build) -> None:
    """Shows the `name = value` lines of one of the bench_* programs."""
    print(f"{name}: bench_{name}")
    targets = GPU_TARGETS if build.on_gpu else CPU_TARGETS
    for line in execute(build.programs / f"bench_{name}").splitlines():
        figure, _, text = line.rpartition(" = ")
        try:
            value = float(text)
        except ValueError:
            print(f"  {line}")
            continue
        show(figure, value, next((t for end, t in targets.items() if figure.endswith(end)), None))


SECTIONS: dict[str, Callable[[Build], None]] = {
    "hydro": hydro,
    "mhd": mhd,
    "replay": replay,
    "adaptive": adaptive,
    "sparse": sparse,
    **{name: partial(pass_on, name)
       for name in ("packs", "remesh", "streams", "tasks", "particles", "dump")},
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="The status is 1 if a program fails; a missed target is not.")
    parser.add_argument("sections", nargs="*", metavar="section",
                        help=f"any of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--programs", type=Path, required=True, metavar="DIR",
                        help="the folder of built programs, build/PRESET/bin")
    parser.add_argument("--athena", type=Path, metavar="PATH",
                        help="an Athena++ built for linear_wave with HLLC, to time in turn")
    parser.add_argument("--athena-mhd", type=Path, metavar="PATH",
                        help="the same with magnetic fields and HLLD")
    arguments = parser.parse_intermixed_args()
    for section in arguments.sections:
        if section not in SECTIONS:
            parser.error(f"there is no section '{section}'; choose from {', '.join(SECTIONS)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    programs = arguments.programs.resolve()
    try:
        kokkos = find(r"^(Kokkos .*)$", execute(programs / "hydro", "-c"))
    except BenchmarkError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(kokkos)
    build = Build(programs, on_gpu=kokkos.split()[-1] not in ("OpenMP", "Serial", "Threads"),
                  athena=arguments.athena and arguments.athena.resolve(),
                  athena_mhd=arguments.athena_mhd and arguments.athena_mhd.resolve())
    status = 0
    for section in arguments.sections or SECTIONS:
        print(flush=True)
        try:
            SECTIONS[section](build)
        except BenchmarkError as error:
            sys.stdout.flush()
            print(f"error: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
