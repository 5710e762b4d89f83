"""The rate of uniform hydro or MHD against the size of the blocks, in turn with peers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from peers import Peer
from plot import Curves, log_plot
from programs import DECKS, Build, cube
from report import at_least, at_most, show

CYCLES = 20  # of a peer, and of meshpack on a CPU

GPU_RATES = {"hydro": {8: 4e9, 16: 4.9e9, 128: 5.3e9}, "mhd": {8: 1.2e9, 16: 1.6e9}}
BYTES_A_CELL = {"hydro": 157, "mhd": 400}
CPU_LEADS = {("hydro", "Athena++", 16): 2.5, ("mhd", "Athena++", 16): 1.5}


def table(curves: Curves) -> str:
    """In Markdown, with the first curve's lead over each of the others."""
    (own_name, own), *others = curves.items()
    rows = [["Block", own_name, *(cell for name, _ in others for cell in (name, "Ratio"))]]
    rows.append(["---"] * len(rows[0]))
    for block, rate in own.items():
        rows.append([f"{block}³", f"{rate:.2e}"])
        for _, peer in others:
            rows[-1] += [f"{peer[block]:.2e}", f"{rate / peer[block]:.1f}"]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def sweep(program: str, peers: Sequence[Peer], folder: Path, build: Build) -> None:
    cells, blocks = (256, (8, 16, 32, 128)) if build.on_gpu else (64, (8, 16, 32))
    title = f"{program}: {cells}³ cells on one {'GPU' if build.on_gpu else 'CPU core'}"
    print(title)
    length = {} if build.on_gpu else {"parthenon/time/nlim": CYCLES}
    targets: Mapping[int, float] = GPU_RATES[program] if build.on_gpu else {}
    curves: dict[str, dict[int, float]] = {"meshpack": {}, **{peer.name: {} for peer in peers}}
    for block in blocks:
        run = build.simulate(program, DECKS / f"uniform_{program}.in", cube(cells, block), length)
        curves["meshpack"][block] = run.rate
        show(f"{block}^3 blocks: zone-cycles/s", run.rate, at_least(targets.get(block)))
        if block == 16:
            show("  field bytes a cell", run.bytes_reserved, at_most(BYTES_A_CELL[program]))
        for peer in peers:
            rate = curves[peer.name][block] = peer.rate(program, cells, block, CYCLES)
            show(f"  {peer.name}: zone-cycles/s", rate)
            show(f"  meshpack over {peer.name}", run.rate / rate,
                 at_least(2 if build.on_gpu else CPU_LEADS.get((program, peer.name, block))))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{program}.md").write_text(f"{title}\n\n{table(curves)}", encoding="utf-8")
    (folder / f"{program}.svg").write_text(log_plot(title, curves), encoding="utf-8")
    print(f"  a table and a plot are in {folder / program}.md and .svg")
