"""What a slice, a projection, a profile and a histogram cost, in steps of plain hydro."""

import tempfile

from programs import DECKS, Build, Overrides, cube
from report import at_most, show

BRIEF = {"time/nlim": 22, "time/perf_cycle_offset": 2}
OUTPUTS: dict[str, Overrides] = {
    "slice": {"file_type": "slice", "variables": "prim"},
    "slice across x1": {"file_type": "slice", "variables": "prim", "slice_axis": "x1"},
    "projection": {"file_type": "projection", "variables": "prim"},
    "weighted, along x1": {"file_type": "projection", "variables": "prim", "slice_axis": "x1",
                           "weight": "prim_density"},
    "radial profile": {"file_type": "profile", "variables": "prim", "coordinate": "radius",
                       "x1_0": 0.5, "x2_0": 0.5, "x3_0": 0.5},
    "histogram of two": {"file_type": "histogram", "variables": "prim_density,prim_velocity_1",
                         "bins": 128, "weight": "prim_density"}}


def reduced(build: Build) -> None:
    cells = 256 if build.on_gpu else 64
    print(f"reduced: {cells}³ cells in 16³ blocks on one {'GPU' if build.on_gpu else 'CPU core'}, "
          "with the output in every cycle")

    def rate_of(keys: Overrides, parent: str | None = None) -> float:
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            return build.simulate("hydro", DECKS / "uniform_hydro.in", cube(cells, 16), BRIEF,
                                  keys, flags=["-d", folder]).rate

    plain = rate_of({})
    show("a step: ms", 1e3 * cells ** 3 / plain)
    for name, output in OUTPUTS.items():
        keys = {f"output0/{key}": value for key, value in (*output.items(), ("dn", 1))}
        for place, parent in (("memory", "/dev/shm"), ("the disk", None)):
            show(f"{name}, written to {place}: steps", plain / rate_of(keys, parent) - 1,
                 at_most(2 if build.on_gpu else None))
