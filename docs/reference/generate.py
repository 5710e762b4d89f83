#!/usr/bin/env python3
"""Writes the pages of this folder from the library's headers."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from declarations import Declaration, public_declarations

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1] / "src"
PUBLIC_HEADERS = ("core", "exec", "blas", "comm", "algorithm", "task", "mesh", "field",
                  "exchange", "particle", "adapt", "solver", "elliptic", "stiff", "analysis",
                  "deck", "file", "picture", "io", "driver", "fluid", "fluid_laws")
NOTICE = "<!-- Written by ./dev docs from the headers. -->"

INTRODUCTION = """# API reference

These pages list every public name, and what they list keeps working in later versions. Include a
header of the table, or `<meshpack/meshpack.hpp>` for all but `blas`, `stiff` and the two of
`meshpack::fluid`. The headers in folders may change, and so may all that is in a namespace
`detail`: where a declaration shows such a name, you need not spell it.

| Macro | |
|---|---|
| `MESHPACK_INLINE` | marks a function for host and device that is always inlined |
| `MESHPACK_UNROLL` | precedes a loop of constant length, so that its arrays stay in registers |
| `MESHPACK_VERSION` | a string |
| `MESHPACK_HAS_MPI`, `MESHPACK_HAS_HDF5`, `MESHPACK_SINGLE_PRECISION` | 0 or 1 |

| Header | Declares |
|---|---|
"""


def reached_from(header: Path, seen: set[Path]) -> Iterator[Path]:
    """A header after all that it includes, except those that have been seen."""
    if header in seen or not header.exists():  # CMake writes config.hpp
        return
    seen.add(header)
    for name in re.findall(r"^#include <(meshpack/.*)>", header.read_text(), re.MULTILINE):
        yield from reached_from(SOURCE / name, seen)
    yield header


def linked(text: str) -> str:
    return re.sub(r"\bdocs/([\w-]+\.md)", r"[\1](../\1)", text)


def prose(comment: str) -> str:
    """Outside code, Markdown would take `Vec<N>` for a tag."""
    parts = re.split(r"(`[^`]*`|^    .*$)", comment, flags=re.MULTILINE)
    parts[::2] = (linked(part).replace("<", "\\<") for part in parts[::2])
    return "".join(parts)


def section(name: str, overloads: list[Declaration]) -> str:
    text = f"## {name}\n\n"
    for each in overloads:
        text += (prose(each.comment) + "\n\n" if each.comment else "")
        text += f"```cpp\n{each.code}\n```\n\n"
    return text.replace("```\n\n```cpp\n", "")


def pages() -> dict[str, str]:
    """The text of each page, by its file's name."""
    texts = {"README.md": f"{NOTICE}\n{INTRODUCTION}"}
    seen: set[Path] = set()
    for layer in PUBLIC_HEADERS:
        header = SOURCE / "meshpack" / f"{layer}.hpp"
        summary = "\n".join(re.findall(r"^// (.*)", header.read_text(), re.MULTILINE))
        declared = (declaration for part in reached_from(header, seen)
                    for declaration in public_declarations(part.read_text()))
        groups = [(name, list(group))
                  for name, group in itertools.groupby(declared, lambda each: each.name)]
        page = f"{NOTICE}\n# `<meshpack/{layer}.hpp>`\n\n{prose(summary)}\n\n"
        texts[f"{layer}.md"] = (page + "".join(section(*group) for group in groups)).rstrip() + "\n"
        links = ", ".join(f"[{name}]({layer}.md#{name.lower()})" for name, _ in groups
                          if not name.startswith("operator"))
        texts["README.md"] += f"| [`<meshpack/{layer}.hpp>`]({layer}.md) | {links or summary} |\n"
    return texts


if __name__ == "__main__":
    for file_name, page_text in pages().items():
        (HERE / file_name).write_text(page_text)
