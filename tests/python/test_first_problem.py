"""The page that leads from the demo to a figure works as it stands."""

import re
import runpy
from pathlib import Path

import meshpack
import pytest

PAGE = Path(__file__).resolve().parents[2] / "docs" / "first-problem.md"


def test_the_page_leads_to_a_figure(run, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```\w*\n(.*?)```", PAGE.read_text(), re.S)
    for name, text in zip(("state.py", "bubble.in", "figure.py"), blocks, strict=True):
        Path(name).write_text(text)
    runpy.run_path("state.py")
    run.command("hydro", "-i", "bubble.in", "-d", "out", "--strict", folder=tmp_path)
    runpy.run_path("figure.py")
    assert Path("bubble.png").read_bytes().startswith(b"\x89PNG")
    density = meshpack.reduced("out/from_file.out0.final.h5")["prim_density"]
    assert density.shape == (128, 256)
    assert density.min(axis=0).argmin() > 128, "the shock has carried the bubble along"
