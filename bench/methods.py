"""What scalars, a higher order and flux correction cost, beside AthenaK."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from peers import Peer
from programs import DECKS, BenchmarkError, Build, Overrides, cube
from report import at_least, show

PEER_CYCLES = 5
GPU_BLOCKS = (8, 16, 64, 128)


@dataclass(frozen=True)
class Method:
    name: str
    program: str
    keys: Overrides  # of the deck's `hydro` block
    peer_keys: Overrides | None  # of AthenaK's block for the fluid
    peer_ghosts: int = 2
    gpu_rates: Mapping[int, float] = field(default_factory=dict)  # by the size of the blocks
    cpu_share: float | None = None
    gpu_share: float | None = None


def scalars(count: int, rate: float, cpu_share: float | None = None) -> Method:
    keys = {"nscalars": count}
    return Method(f"scalars: {count}", "hydro", keys, keys, 2, {16: rate}, cpu_share)


METHODS = (
    scalars(1, 3.9e9), scalars(4, 3.2e9, 0.6), scalars(13, 1.9e9, 0.35),
    Method("scalars: 100", "hydro", {"nscalars": 100}, None),
    Method("PPM", "hydro", {"reconstruction": "ppm"}, {"reconstruct": "ppmx"}, 3, {16: 2.5e9}, 0.5),
    Method("WENO-Z", "hydro", {"reconstruction": "wenoz"}, {"reconstruct": "wenoz"}, 3,
           {16: 2.5e9}, 0.4),
    Method("flux correction", "hydro", {"first_order_flux_correct": "true"}, {"fofc": "true"}, 3,
           cpu_share=0.85, gpu_share=0.9),
    Method("MHD, PPM", "mhd", {"reconstruction": "ppm"}, {"reconstruct": "ppmx"}, 3,
           {16: 9e8, 64: 9e8}))


def compare(method: Method, peer: Peer, rate: float, cells: int, block: int) -> None:
    if method.peer_keys is None:
        return
    keys: dict[str, Overrides] = {method.program: method.peer_keys,
                                  "mesh": {"nghost": method.peer_ghosts}}
    try:
        theirs = peer.rate(method.program, cells, block, PEER_CYCLES, keys)
    except BenchmarkError as error:  # such as a lack of memory
        print(f"    {peer.name} failed: {str(error).splitlines()[0]}")
        return
    show(f"  {peer.name}: zone-cycles/s", theirs)
    show(f"  meshpack over {peer.name}", rate / theirs, at_least(2))


def methods(peer: Peer | None, build: Build) -> None:
    cells = 256 if build.on_gpu else 64
    print(f"methods: {cells}³ cells on one {'GPU' if build.on_gpu else 'CPU core'}")

    def rate_of(program: str, keys: Overrides, block: int) -> float:
        return build.simulate(program, DECKS / f"uniform_{program}.in", cube(cells, block),
                              {"parthenon/time/nlim": 20},
                              {f"hydro/{key}": value for key, value in keys.items()}).rate

    plain = rate_of("hydro", {}, 16)
    show("plain hydro, 16^3 blocks: zone-cycles/s", plain)
    for method in METHODS:
        for block in GPU_BLOCKS if build.on_gpu and method.peer_keys else (16,):
            rate = rate_of(method.program, method.keys, block)
            show(f"{method.name}, {block}^3 blocks: zone-cycles/s", rate,
                 at_least(method.gpu_rates.get(block) if build.on_gpu else None))
            if block == 16:
                show("  over plain hydro", rate / plain,
                     at_least(method.gpu_share if build.on_gpu else method.cpu_share))
            if peer:
                compare(method, peer, rate, cells, block)
