"""What example programs show of themselves: the keys that they read, and brief runs' results."""

import re
from pathlib import Path

from help_text import listed_keys
from phdf import datasets
from runner import Result, Runner

CYCLES = 12  # enough for blocks to coarsen


def keys(run: Runner, program: str) -> dict[str, str]:
    """Each with its default, and its choices in brackets."""
    return {f"{block}/{key}": f"{default or required} [{choices}]"
            for block, key, default, required, _, choices
            in listed_keys(run.command(program, "-h").stdout)}


def keeps(new: str, old: str) -> bool:
    """A key may gain choices, and a default if it had none."""
    (new_default, new_choices), (default, choices) = (text[:-1].split(" [") for text in (new, old))
    return (default in (new_default, "required") and
            (not new_choices or bool(choices) and
             set(choices.split(", ")) <= set(new_choices.split(", "))))


def cases(examples: Path, programs: Path) -> dict[str, list[str]]:
    """The command line of each brief run that these programs can make."""
    brief = [f"time/nlim={CYCLES}", "output1/dt=-1", "output1/dn=1"]
    found = {deck.stem: [deck.relative_to(examples).parts[0], "-i", str(deck), *brief]
             for deck in sorted(examples.rglob("*.in"))}
    found |= {"tracers": [*found["blast"], "tracers/count=500"],
              "heat": ["heat", str(CYCLES)], "streams": ["streams"]}
    return {name: words for name, words in found.items() if (programs / words[0]).exists()}


def figures(result: Result) -> dict[str, float]:
    """The history's last row and each component's norms; with no history, the numbers printed."""
    if not any(result.folder.glob("*.hst")):
        printed = re.findall(r"(?:(\w+) =|(velocity) is|(energy)) ([-+.\de]+)", result.stdout)
        return {f"{''.join(name)} {n}": float(value) for n, (*name, value) in enumerate(printed)}
    found = {name: float(column[-1]) for name, column in result.history().items()}
    snapshot = result.snapshot()
    x, y, z = snapshot.centers()
    weight = (x + 2 * y + 3 * z + 9)**2  # so that a shift or a reflection shows
    for name, values in snapshot.components.items():
        found[f"|{name}|"] = float(snapshot.mean(abs(values)))
        found[f"moment of |{name}|"] = float(snapshot.mean(abs(values) * weight))
    for name, values in datasets(snapshot.path).items():
        if name.startswith("Particles/") and values.dtype.kind == "f":
            found[f"|{name}|"] = float(abs(values).mean())
    return found
