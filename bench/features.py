"""The sections that time one feature each."""

from programs import DECKS, Build, cube, execute, figures_in
from report import at_least, at_most, show

UNIFORM_DECK = DECKS / "uniform_hydro.in"
SPARSE_DECK = DECKS.parents[1] / "example" / "sparse_advection" / "sparse_advection.in"

# For the figures of the bench_* programs, by the end of the name.
GPU_TARGETS = {
    "pack over flat view": at_least(0.95),
    "sort_speedup_over_kokkos": at_least(2),
    "sort_speedup_on_8_streams": at_least(2),
    "speedup_over_wait": at_least(1.5),
    "updates a second": at_least(1e9),
    "_ns": at_most(1000),
    "both flushed": at_least(0.9),
    "for_each_tile over the solver": at_least(0.7),
    "ghost fill: ms": at_most(0.6),
    "over indices: time ratio": at_most(1.5),
    "value over reference: time ratio": at_most(1.5),
    "blocks in all: growth": at_most(2),
}
CPU_TARGETS = {end: GPU_TARGETS[end] for end in (
    "pack over flat view", "_ns", "both flushed", "for_each_tile over the solver",
    "over indices: time ratio", "value over reference: time ratio", "blocks in all: growth")}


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
    for line in execute([build.programs / f"bench_{name}"]).splitlines():
        if not (figures := figures_in(line)):
            print(f"  {line}")
        for figure, value in figures.items():
            target = next((t for end, t in targets.items() if figure.endswith(end)), None)
            show(figure, value, target)
