"""What an adaptive mesh costs: the rate of a blast, a remesh, and tagging."""

from programs import DECKS, Build, Overrides, cube
from report import at_least, at_most, show

DECK = DECKS / "adaptive_blast.in"
MAGNETIZED = {"hydro/fluid": "mhd", "hydro/riemann": "hlld", "hydro/pfloor": 1e-6,
              "problem/blast/b0": 1, "problem/blast/angle": 45}
FLAT = {"parthenon/mesh/nx3": 1, "parthenon/meshblock/nx3": 1}


def blast(build: Build, program: str, case: Overrides, least_rate: float | None = None,
          most_steps: float | None = None) -> None:
    run = build.simulate(program, DECK, case)
    step, remesh = (run.milliseconds.get(phase, 0) for phase in ("step", "remesh"))
    show("zone-cycles/s, remeshing included", run.rate, at_least(least_rate))
    show("blocks at the end", run.blocks)
    show("a step: ms", step)
    show("cycles that remeshed", run.counts.get("remesh", 0), at_least(50))
    show("a remesh without its tagging: steps", remesh / step, at_most(most_steps))
    show("tagging, with the fill that a step then skips: steps",
         run.milliseconds.get("tag", 0) / step, at_most(0.1 if build.on_gpu else None))


def tagging(build: Build, case: Overrides) -> None:
    """The worst case: no cell resists, so all are read. Whole runs are compared."""
    region = "parthenon/static_refinement1"
    fixed: Overrides = {
        **case, f"{region}/level": 2, "parthenon/time/nlim": 100,
        "parthenon/mesh/derefine_count": 1000, "refinement/threshold_pressure_gradient": 1e9,
        **{f"{region}/x{axis}{end}": x
           for axis in (1, 2, 3) for end, x in (("min", -0.18), ("max", 0.18))}}
    static, tagged = (
        build.simulate("hydro", DECK, fixed, {"parthenon/mesh/refinement": kind}).rate
        for kind in ("static", "adaptive"))
    show("tagging that reads every cell, without that fill: steps", static / tagged - 1)


def adaptive(build: Build) -> None:
    if not build.on_gpu:
        print("adaptive: a blast on three levels, 128^2 root cells in 8^2 blocks, on one thread")
        blast(build, "hydro", {**cube(128, 8), **FLAT}, most_steps=0.15)
        return
    for block, cycles, least_rate, most_steps in ((16, 1600, 3.8e9, 2), (8, 1200, 2.2e9, 4)):
        print(f"adaptive: a blast on three levels, 128^3 root cells in {block}^3 blocks")
        case = {**cube(128, block), "parthenon/time/nlim": cycles}
        blast(build, "hydro", case, least_rate, most_steps)
        tagging(build, cube(128, block))
    print("adaptive: the same in a magnetic field, in 16^3 blocks")
    blast(build, "mhd", {**MAGNETIZED, "parthenon/time/nlim": 700}, 1.1e9)
