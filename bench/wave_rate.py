"""How near a scheme of a user's own comes to the bandwidth of the memory."""

from programs import DECKS, Build, cube, execute, find
from report import at_least, show

DECK = DECKS.parents[1] / "example" / "wave" / "wave.in"
CUBE = {"parthenon/mesh/refinement": "none", "parthenon/mesh/x3min": -0.5,
        "parthenon/mesh/x3max": 0.5, "parthenon/mesh/ix3_bc": "periodic",
        "parthenon/mesh/ox3_bc": "periodic", "parthenon/output0/dt": -1,
        "parthenon/output1/dt": -1, "parthenon/time/perf_cycle_offset": 2}
# RK4's four stages read 1, 2, 2 and 4 copies of two doubles, and each writes one.
BYTES_OF_A_CELL_IN_A_STEP = 13 * 2 * 8


def wave(build: Build) -> None:
    cells, cycles = (256, 200) if build.on_gpu else (128, 10)
    print(f"wave: fourth-order differences and RK4 on {cells}^3 cells")
    packs = execute([build.programs / "bench_packs"], threads=1)
    bandwidth = 1e9 * float(find(r"flat view GB/s = (\S+)", packs))
    show("a triad on a flat view: GB/s", bandwidth / 1e9)
    for block in (16, 32, 64):
        rate = build.simulate("wave", DECK, CUBE, cube(cells, block),
                              {"parthenon/time/nlim": cycles}).rate
        show(f"{block}^3 blocks: zone-cycles/s", rate)
        show(f"{block}^3 blocks: share of that bandwidth",
             rate * BYTES_OF_A_CELL_IN_A_STEP / bandwidth, at_least(0.7 if build.on_gpu else None))
