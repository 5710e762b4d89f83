"""Installs a copy of python/ outside the checkout; that is the package which these tests import."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/regression"))


def pytest_configure(config):
    folder = Path(tempfile.mkdtemp(prefix="meshpack-python-"))
    config.add_cleanup(lambda: shutil.rmtree(folder))
    shutil.copytree(ROOT / "python", folder / "copy",
                    ignore=shutil.ignore_patterns("build", "*.egg-info", "__pycache__"))
    pip = subprocess.run([sys.executable, "-m", "pip", "install", "--no-build-isolation",
                          "--no-deps", "--no-index", "--no-cache-dir", "--target", "site",
                          "./copy"], cwd=folder, capture_output=True, text=True)
    if pip.returncode != 0:
        raise pytest.UsageError("python/ cannot be installed; that needs pip, setuptools and "
                                f"wheel:\n{pip.stdout}{pip.stderr}")
    shutil.rmtree(folder / "copy")
    sys.path.insert(0, str(folder / "site"))
    os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    from runner import Runner

    return Runner(Path(os.environ["MESHPACK_PROGRAMS"]).resolve(),
                  shlex.split(os.environ.get("MESHPACK_LAUNCHER", "")),
                  lambda: tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="session")
def blast(run):
    """The folder of a short adaptive run, with compressed snapshots, checkpoints and tracers."""
    from made_up import SMALL_BLAST
    from runner import checkpoints, within

    return run("blast", {
        **SMALL_BLAST, **checkpoints(dn=2), "tracers/count": 20,
        **within("parthenon/output0", variables="prim,cons", hdf5_compression_level=3),
        **within("parthenon/output3", file_type="hdf5", dt=1, variables="prim",
                 single_precision_output="true")}).folder
