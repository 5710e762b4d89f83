"""The elliptic solver on Poisson's equation: its cycles, their growth with the mesh, and ranks."""

import os
import re
import statistics
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from peers import Deck, Peer
from programs import Build, execute, figures_in
from report import at_most, show
from scaling import BLOCK, MOST_CORES, confined_to, on_ranks, weak_mesh

CYCLE = "V(1,1) and its residual: ms"
SOLVE = "a solve by one full cycle of V(1,1): ms"
GPU_TARGETS = {CYCLE: at_most(1.5), SOLVE: at_most(3.4)}
TARGETS = {"V(2,2) leaves": at_most(0.07), "multigrid: bytes a cell": at_most(60)}
PEER_CYCLES = 10


def measure(build: Build, cells: Sequence[int], block: int = BLOCK, levels: int = 0,
            launcher: Sequence[str] = ()) -> dict[str, float]:
    command = [*launcher, build.programs / "bench_elliptic", *cells, block, levels]
    return figures_in(execute(command, threads=1))


def peer_milliseconds(peer: Peer, cells: int, full: bool) -> float:
    """Of a full cycle, or of one V(1,1). AthenaK's clock leaves out the copies of fields."""
    keys: Deck = {
        "hydro": {"eos": "isothermal", "iso_sound_speed": 1, "rsolver": "hlle"},
        "hydro_srcterms": {"self_gravity": "true"},
        "gravity": {"four_pi_G": 1, "npresmooth": 1, "npostsmooth": 1, "show_defect": 1,
                    "full_multigrid": str(full).lower(), "niteration": 0 if full else PEER_CYCLES},
        "problem": {"pgen_name": "gravity", "n_jeans": 0.5}}
    output = peer.output("hydro", cells, BLOCK, 2, keys)
    seconds = re.findall(r"^mg_solve_time = (\S+)", output, re.MULTILINE)
    return 1e3 * statistics.median(map(float, seconds)) / (1 if full else PEER_CYCLES)


def weak_scaling(build: Build, launcher: str) -> None:
    cores = sorted(os.sched_getaffinity(0))[:MOST_CORES]
    cores = cores[:1 << (len(cores).bit_length() - 1)]
    with ThreadPoolExecutor(len(cores)) as pool:
        alone = list(pool.map(
            lambda core: measure(build, weak_mesh(1), launcher=confined_to([core])), cores))
    together = measure(build, weak_mesh(len(cores)),
                       launcher=confined_to(cores) + on_ranks(launcher, len(cores)))
    print(f"  weak scaling on {len(cores)} ranks of 64^3 cells, against as many independent runs")
    for name, figure in (("V(1,1)", CYCLE), ("a full cycle", SOLVE)):
        ideal = statistics.mean(one[figure] for one in alone)
        show(f"{name}: efficiency", ideal / together[figure])
        show("  against the slowest of those runs, which sets the pace",
             max(one[figure] for one in alone) / together[figure])


def elliptic(athenak: Peer | None, launcher: str, build: Build) -> None:
    cells = 256 if build.on_gpu else 64
    print(f"elliptic: Poisson's equation on {cells}^3 periodic cells in {BLOCK}^3 blocks")
    ours = measure(build, [cells] * 3)
    targets = {**TARGETS, **(GPU_TARGETS if build.on_gpu else {})}
    for name, value in ours.items():
        show(name, value, targets.get(name))
    if athenak:
        for name, figure, full in (("V(1,1)", CYCLE, False), ("full cycle", SOLVE, True)):
            theirs = peer_milliseconds(athenak, cells, full)
            show(f"AthenaK's {name}: ms", theirs)
            show("  over ours", theirs / ours[figure])
    others = {f"{cells // 2}^3 cells": (cells // 2, BLOCK, 0),
              f"{2 * cells}^3 cells": (2 * cells, BLOCK, 0),
              "8^3 blocks": (cells, 8, 0), "64^3 blocks": (cells, 64, 0),
              "8 levels": (cells // 2, BLOCK, 7)}
    for name, (side, block, levels) in others.items():
        other = measure(build, [side] * 3, block, levels)
        show(f"{name}: that solve's time a cell, over the first",
             other[SOLVE] / other["cells"] / (ours[SOLVE] / ours["cells"]))
        show("  V(2,2) leaves", other["V(2,2) leaves"], at_most(0.15 if levels else 0.07))
    if build.has_mpi and not build.on_gpu:
        weak_scaling(build, launcher)
