"""Says where the programs are, and how to start them on several ranks."""

import os
import shlex
from pathlib import Path

import pytest

from gases import Gases
from runner import Runner


def pytest_addoption(parser):
    parser.addoption("--programs", default=os.environ.get("MESHPACK_PROGRAMS"),
                     help="the folder of built programs (default: $MESHPACK_PROGRAMS)")
    parser.addoption("--launcher", default=os.environ.get("MESHPACK_LAUNCHER", ""),
                     help="such as 'mpiexec -n {ranks}' (default: $MESHPACK_LAUNCHER); "
                          "without one, tests on several ranks are skipped")


@pytest.fixture(scope="session")
def run(request, tmp_path_factory):
    programs = request.config.getoption("--programs")
    if not programs:
        pytest.exit("give --programs=build/PRESET/bin, or set MESHPACK_PROGRAMS", returncode=4)
    return Runner(Path(programs).resolve(), shlex.split(request.config.getoption("--launcher")),
                  lambda: tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="session")
def gas(run, tmp_path_factory):
    return Gases(run, tmp_path_factory.mktemp("states"))
