"""The layers include only what is below them, and the examples use only public names."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
LIBRARY = ROOT / "src" / "meshpack"

# A layer may include these, and whatever they may include.
BUILDS_ON = {
    "core": [],
    "exec": ["core"],
    "blas": ["exec"],  # blas.hpp
    "comm": ["exec"],
    "algorithm": ["exec"],
    "task": ["comm"],
    "mesh": ["comm"],
    "field": ["mesh", "algorithm"],
    "exchange": ["field", "task"],
    "particle": ["field"],
    "adapt": ["exchange", "particle"],
    "solver": ["exchange"],
    "elliptic": ["exchange"],
    "stiff": ["field"],
    "deck": ["core"],
    "file": ["particle"],
    "analysis": ["file"],
    "picture": ["analysis"],
    "io": ["deck", "picture"],  # io.hpp
    "driver": ["adapt", "solver", "io"],
    "fluid": ["driver", "elliptic"],
    "fluid_laws": ["fluid"],  # fluid_laws.hpp
    "meshpack": ["driver", "elliptic"],  # meshpack.hpp
}


def allowed_in(layer):
    return {layer}.union(*map(allowed_in, BUILDS_ON[layer]))


def sources(folder):
    return sorted(path for pattern in ("*.hpp", "*.cpp", "*.hpp.in")
                  for path in folder.rglob(pattern))


def layer_of(path):
    """Both mesh/mesh.hpp and the header mesh.hpp beside that folder belong to mesh."""
    return path.resolve().relative_to(LIBRARY).parts[0].removesuffix(".hpp")


def included_layers(path, text):
    for opener, name in re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', text, re.M):
        if name.startswith("meshpack/"):
            yield layer_of(LIBRARY.parent / name)
        elif opener == '"':
            yield layer_of(path.parent / name)


def forbidden_layers(path, text):
    return set(included_layers(path, text)) - allowed_in(layer_of(path))


def test_includes_obey_the_table():
    found = {str(path.relative_to(LIBRARY)): forbidden_layers(path, path.read_text())
             for path in sources(LIBRARY)}
    assert found
    assert {name: layers for name, layers in found.items() if layers} == {}


@pytest.mark.parametrize("file, include, forbidden", [
    ("mesh/a.cpp", "<meshpack/core/box.hpp>", set()),
    ("mesh/a.cpp", "<meshpack/field/pack.hpp>", {"field"}),
    ("algorithm.hpp", "<meshpack/comm.hpp>", {"comm"}),
    ("file/a.hpp", '"../solver/law.hpp"', {"solver"}),
    ("driver/a.cpp", "<meshpack/meshpack.hpp>", {"meshpack"})])
def test_an_include_against_the_table_is_noticed(file, include, forbidden):
    assert forbidden_layers(LIBRARY / file, f"#include {include}\n") == forbidden


def test_examples_use_no_detail_name():
    examples = sources(ROOT / "example")
    assert examples
    assert [path for path in examples
            if re.search(r"\bdetail\s*(::|/)|::\s*detail\b", path.read_text())] == []


def test_the_fluid_library_includes_only_public_headers_of_the_layers_below():
    included = {name for path in sources(LIBRARY / "fluid")
                for name in re.findall(r"^#include <meshpack/(\w+)/", path.read_text(), re.M)}
    assert included == {"fluid"}
    assert [path for path in sources(LIBRARY / "fluid")
            if "meshpack::detail" in path.read_text()] == []


def test_no_header_has_a_device_lambda():
    """With nvcc, one that two files compile can call a null pointer; see docs/building.md."""
    headers = [path for folder in ("src", "example", "bench", "tests")
               for path in (ROOT / folder).rglob("*.hpp")]
    assert headers
    assert [path for path in headers if re.search(r"KOKKOS_\w*LAMBDA", path.read_text())] == []


def test_advection_example_is_short():
    lines = sum(len(path.read_text().splitlines()) for path in sources(ROOT / "example/advection"))
    assert 0 < lines <= 80
