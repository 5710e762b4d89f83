#!/usr/bin/env python3
"""Records this tree as a release that later ones must keep working with."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import conftest  # noqa: F401 (it extends the search path)
import behaviour
import surface
from runner import Runner


def freeze(folder: Path, programs: Path) -> None:
    shutil.copytree(surface.ROOT / "example", folder / "example",
                    ignore=shutil.ignore_patterns("CMakeLists.txt", "*.md"))
    (folder / ".clang-format").write_text("DisableFormat: true\nSortIncludes: Never\n")
    with tempfile.TemporaryDirectory() as scratch:
        run = Runner(programs, [], lambda: Path(tempfile.mkdtemp(dir=scratch)))
        cases = behaviour.cases(folder / "example", programs)
        with_decks = sorted({words[0] for words in cases.values() if "-i" in words})
        records = {
            "declarations": surface.declarations(),
            "names": surface.names(),
            "keys": {program: behaviour.keys(run, program) for program in with_decks},
            "results": {name: behaviour.figures(run.command(*words))
                        for name, words in cases.items()}}
    for name, record in records.items():
        (folder / f"{name}.json").write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", help="such as 1.0")
    parser.add_argument("programs", type=Path, help="this tree's, such as build/serial/bin")
    arguments = parser.parse_args()
    freeze(Path(__file__).resolve().parent / arguments.version, arguments.programs.resolve())
