"""A blast on a stretched spherical mesh, against the same on a uniform Cartesian one."""

from peers import Deck, Peer
from programs import DECKS, Build, cube
from report import at_least, at_most, show

BLAST = {"job/problem_id": "blast", "time/nlim": 22, "time/perf_cycle_offset": 2,
         "problem/blast/pressure_ambient": 1, "problem/blast/pressure_ratio": 2,
         "problem/blast/radius_outer": 0.3, "problem/blast/x1_0": 1, "problem/blast/x2_0": 1.5,
         "problem/blast/x3_0": 0.5}
SPHERICAL = {"mesh/coordinates": "spherical_polar", "mesh/x1rat": 1.004}
SHELL: dict[str, object] = {
    "x1min": 0.5, "x1max": 1.5, "x2min": 1, "x2max": 2, "x3min": 0, "x3max": 1,
    **{f"{end}x{axis}_bc": "outflow" for end in "io" for axis in "12"}}
PEER_BLAST: Deck = {
    "mesh": {**SHELL, "x1rat": 1.004},
    "problem": {"pamb": 1, "prat": 2, "radius": 0.3, "x1_0": 1, "x2_0": 1.5, "x3_0": 0.5}}


def curved(peer_of_hydro: Peer | None, build: Build) -> None:
    cells = 256 if build.on_gpu else 64
    print(f"curved: {cells}³ cells in 16³ blocks on one {'GPU' if build.on_gpu else 'CPU core'}")
    for program in ("hydro", "mhd"):
        case = (cube(cells, 16), BLAST, {f"mesh/{key}": value for key, value in SHELL.items()},
                {"problem/blast/b0": 0.5} if program == "mhd" else {})
        flat = build.simulate(program, DECKS / f"uniform_{program}.in", *case)
        spherical = build.simulate(program, DECKS / f"uniform_{program}.in", *case, SPHERICAL)
        show(f"{program}, Cartesian: zone-cycles/s", flat.rate)
        show("  spherical, over Cartesian", spherical.rate / flat.rate, at_least(0.75))
        show("  its fields' memory, over Cartesian", spherical.bytes_in_use / flat.bytes_in_use,
             at_most(1.05))
        if peer_of_hydro and program == "hydro" and not build.on_gpu:
            theirs = peer_of_hydro.rate(program, cells, 16, 20, PEER_BLAST)
            show(f"  spherical, over {peer_of_hydro.name}", spherical.rate / theirs, at_least(3))
