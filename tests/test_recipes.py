"""Every recipe compiles, and the first page's program is the example."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def snippets(page):
    return re.findall(r"```cpp\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def test_the_first_program_is_the_example():
    assert snippets("fluid.md")[0] in (ROOT / "example/wind/wind.cpp").read_text()


def test_the_recipes_compile_as_the_example_does(tmp_path):
    names, *recipes, own_eos = snippets("recipes.md")
    assert len(recipes) > 5
    bodies = "".join(f"void recipe_{n}(mp::Simulation& sim) {{\nconst mp::fluid::Gas gas(sim);\n"
                     f"{recipe}}}\n" for n, recipe in enumerate(recipes))
    source = tmp_path / "recipes.cpp"
    source.write_text("#include <meshpack/fluid_laws.hpp>\nnamespace mp = meshpack;\n"
                      + names + bodies + own_eos)
    commands = Path(os.environ["MESHPACK_PROGRAMS"]).parent / "compile_commands.json"
    (entry,) = (one for one in json.loads(commands.read_text()) if "/wind.dir/" in one["command"])
    words = shlex.split(entry["command"])
    subprocess.run([*words[:words.index("-o")], "-fsyntax-only", source], check=True)
