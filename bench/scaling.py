"""Strong and weak scaling of hydro over the cores of one machine, and ranks that share a GPU."""

import os
import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from programs import DECKS, Build, mesh
from report import at_least, show

BLOCK = 16
MOST_CORES = 16
WEAK_CYCLES = 32  # the deck leaves the first two of every run untimed


def weak_mesh(cores: int) -> list[int]:
    """64^3 cells for each of a power of two of cores; the axes double in turn."""
    cells = [64, 64, 64]
    for doubling in range(cores.bit_length() - 1):
        cells[doubling % 3] *= 2
    return cells


def rate(build: Build, cells: Sequence[int], cycles: int, launcher: Sequence[str],
         threads: int = 1) -> float:
    return build.simulate("hydro", DECKS / "uniform_hydro.in", mesh(cells, BLOCK),
                          {"parthenon/time/nlim": cycles}, threads=threads, launcher=launcher).rate


def on_ranks(launcher: str, ranks: int) -> list[str]:
    return shlex.split(launcher.replace("{ranks}", str(ranks)))


def confined_to(cores: Sequence[int]) -> list[str]:
    return ["taskset", "-c", ",".join(map(str, cores))]


def over_cores(build: Build, launcher: str, cores: Sequence[int]) -> None:
    """Independent runs on the same cores share memory and clocks alike, so they are the ideal."""
    count = len(cores)
    with ThreadPoolExecutor(count) as pool:
        alone = list(pool.map(
            lambda core: rate(build, weak_mesh(1), WEAK_CYCLES, confined_to([core])), cores))
    ideal = sum(alone)
    show(f"independent runs, {count} at once: zone-cycles/s in all", ideal)
    show("  the slowest over their mean, which bounds efficiency", count * min(alone) / ideal)
    for kind, cells, cycles in (("weak", weak_mesh(count), WEAK_CYCLES),
                                ("strong", [128] * 3, 2 + 3 * count)):
        ranks = rate(build, cells, cycles, confined_to(cores) + on_ranks(launcher, count))
        threads = rate(build, cells, cycles, confined_to(cores), threads=count)
        show(f"  {kind}, as ranks: efficiency", ranks / ideal,
             at_least(0.85 if (kind, count) == ("weak", MOST_CORES) else None))
        show(f"  {kind}, as threads: efficiency", threads / ideal)


def scaling(launcher: str, build: Build) -> None:
    if not build.has_mpi:
        print("scaling: needs MPI")
        return
    if build.on_gpu:
        print(f"scaling: ranks that share the GPUs, on 256^3 cells in {BLOCK}^3 blocks")
        rates = {ranks: rate(build, [256] * 3, 42, on_ranks(launcher, ranks))
                 for ranks in (1, 2, 4)}
        show("one rank: zone-cycles/s", rates[1])
        show("two ranks over one", rates[2] / rates[1], at_least(0.7))
        show("four ranks over one", rates[4] / rates[1])
        return
    print(f"scaling: {BLOCK}^3 blocks; weak is 64^3 cells a core, and strong 128^3 in all")
    cores = sorted(os.sched_getaffinity(0))[:MOST_CORES]
    for doublings in range(len(cores).bit_length()):
        over_cores(build, launcher, cores[:1 << doublings])
