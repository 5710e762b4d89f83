"""What pip makes of a copy of python/, and the manual's examples on it."""

import importlib.metadata
import re
import shutil
import subprocess
import sys
from pathlib import Path

import meshpack
import pytest

ROOT = Path(__file__).resolve().parents[2]
SITE = Path(meshpack.__file__).parents[1]


def test_it_is_typed_and_licensed_and_lies_outside_the_checkout():
    assert ROOT not in SITE.parents
    assert (SITE / "meshpack/py.typed").exists()
    assert importlib.metadata.version("meshpack") == meshpack.__version__
    (licence,) = SITE.glob("meshpack-*.dist-info/**/LICENSE")
    assert licence.read_text() == (ROOT / "LICENSE").read_text()


def test_the_public_names_are_these():
    assert sorted(name for name in vars(meshpack) if name[0] != "_") == meshpack.__all__ == [
        "Error", "History", "Particles", "Reduced", "Snapshot", "Spectrum", "history", "load",
        "reduced", "series", "spectrum", "write_state"]


def test_only_plots_need_matplotlib(blast):
    script = ("import sys; sys.modules['matplotlib'] = None; import meshpack; "
              "snapshot = meshpack.load(sys.argv[1]); print(snapshot.uniform('prim').shape); "
              "snapshot.plot('prim_density')")
    result = subprocess.run([sys.executable, "-c", script, blast / "blast.out0.final.phdf"],
                            cwd=SITE, capture_output=True, text=True)
    assert result.stdout == "(5, 1, 32, 32)\n"
    assert "final.phdf: a plot needs Matplotlib" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize("page", ["docs/python.md", "python/README.md"])
def test_the_examples_run(blast, tmp_path, monkeypatch, page):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(shutil.copytree(blast, tmp_path / "run"))
    exec("".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)), {})
    assert Path("density.png").read_bytes().startswith(b"\x89PNG")
