"""Times other codes on the problems of the uniform decks: a linear wave, PLM, RK2, HLLC or HLLD."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from programs import execute, find

GAMMA = 5 / 3

Deck = Mapping[str, Mapping[str, object]]


def athena_keys(program: str) -> Deck:
    """The fluid and the Riemann solver are chosen when Athena++ is configured."""
    return {"job": {"problem_id": "wave"}, "time": {"xorder": 2}, "hydro": {"gamma": GAMMA},
            "problem": {"vflow": 0}}


def athenak_keys(program: str) -> Deck:
    solver = {"hydro": "hllc", "mhd": "hlld"}[program]
    field = {"bx0": 1, "by0": 2 ** 0.5, "bz0": 0.5} if program == "mhd" else {}
    return {"job": {"basename": "wave"}, "mesh": {"nghost": 2}, "time": {"evolution": "dynamic"},
            program: {"eos": "ideal", "gamma": GAMMA, "reconstruct": "plm", "rsolver": solver},
            "problem": {"pgen_name": "linear_wave", "dens": 1, "pgas": 1 / GAMMA, **field}}


@dataclass(frozen=True)
class Peer:
    name: str
    binary: Path
    own_keys: Callable[[str], Deck]

    def deck(self, program: str, cells: int, block: int, cycles: int, more: Deck) -> str:
        axis_keys = {"nx{}": cells, "x{}min": 0, "x{}max": 1, "ix{}_bc": "periodic",
                     "ox{}_bc": "periodic"}
        blocks: dict[str, dict[str, object]] = {
            "mesh": {key.format(axis): value for axis in "123" for key, value in axis_keys.items()},
            "meshblock": {f"nx{axis}": block for axis in "123"},
            "time": {"integrator": "rk2", "cfl_number": 0.3, "tlim": 5, "nlim": cycles},
            "problem": {"wave_flag": 0, "amp": 1e-6}}
        for name, keys in (*self.own_keys(program).items(), *more.items()):
            blocks.setdefault(name, {}).update(keys)
        return "".join(f"<{name}>\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())
                       for name, keys in blocks.items())

    def output(self, program: str, cells: int, block: int, cycles: int, more: Deck) -> str:
        """Of a run on one thread."""
        with tempfile.TemporaryDirectory() as folder:
            deck = Path(folder) / "wave.in"
            deck.write_text(self.deck(program, cells, block, cycles, more))
            return execute([self.binary, "-i", deck], threads=1)

    def rate(self, program: str, cells: int, block: int, cycles: int,
             more: Deck | None = None) -> float:
        """In zone-cycles a second."""
        output = self.output(program, cells, block, cycles, more or {})
        return float(find(r"^zone-cycles/cpu_second = (\S+)", output))
