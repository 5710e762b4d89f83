"""Two steps of a blast on small curved and stretched meshes of two levels, to test readers on."""

from math import pi
from typing import NamedTuple

from runner import HISTORY_EVERY_CYCLE, checkpoints, mesh, within


class Case(NamedTuple):
    system: str
    cells: tuple
    ratio: float  # along x1


CASES = {"R-phi": Case("cylindrical", (8, 16, 1), 1.1), "R-z": Case("cylindrical", (8, 1, 8), 1),
         "R-phi-z": Case("cylindrical", (8, 8, 4), 1),
         "r": Case("spherical_polar", (16, 1, 1), 1.1),
         "r-theta": Case("spherical_polar", (8, 12, 1), 1.1),
         "r-phi": Case("spherical_polar", (8, 1, 16), 1),
         "r-theta-phi": Case("spherical_polar", (8, 4, 8), 1),
         "x-y": Case("cartesian", (8, 12, 1), 1.1)}
ENDS = {"cartesian": (2, 2, 2), "cylindrical": (2, 2 * pi, 2), "spherical_polar": (2, pi, 2 * pi)}


def curved_run(run, name, overrides=None):
    system, cells, ratio = CASES[name]
    keys = {**mesh(cells, [min(n, 4) for n in cells]), **HISTORY_EVERY_CYCLE, **checkpoints(dn=1),
            **within("parthenon/mesh", coordinates=system, x1rat=ratio, refinement="static"),
            **within("problem/blast", radius_outer=0.8, x1_0=1.2, x2_0=1, x3_0=1),
            "parthenon/static_refinement0/level": 1, "parthenon/time/nlim": 2}
    for axis, (lower, upper) in enumerate(zip((0.5, 0, 0), ENDS[system]), 1):
        boundary = "periodic" if upper == 2 * pi else "reflecting"
        keys |= within("parthenon/mesh", **{f"x{axis}min": lower, f"x{axis}max": upper,
                                            f"ix{axis}_bc": boundary, f"ox{axis}_bc": boundary})
        keys |= within("parthenon/static_refinement0", **{f"x{axis}min": 0.6, f"x{axis}max": 0.61})
    return run("blast_spherical", {**keys, **(overrides or {})})
