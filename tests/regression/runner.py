"""Starts the example programs, and reads what they leave behind."""

import os
import re
import shlex
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from phdf import Snapshot

EXAMPLES = Path(__file__).resolve().parents[2] / "example"
DATA = Path(__file__).resolve().parent / "data"
DECKS = {path.stem: path for path in sorted(EXAMPLES.rglob("*.in"))}
SECONDS_TO_A_HANG = 120


def mesh(cells, block=None):
    """The overrides for a mesh of `cells`, in blocks of `block` or else in one."""
    shapes = {"mesh": cells, "meshblock": block or cells}
    return {f"parthenon/{part}/nx{axis}": n
            for part, shape in shapes.items() for axis, n in enumerate((*shape, 1, 1)[:3], 1)}


def box(lower, upper, boundary, dimensions):
    """The overrides for a cubic domain with one kind of boundary."""
    keys = {"x{}min": lower, "x{}max": upper, "ix{}_bc": boundary, "ox{}_bc": boundary}
    return {"parthenon/mesh/" + key.format(axis + 1): value
            for axis in range(dimensions) for key, value in keys.items()}


def within(block, **values):
    """The overrides for several keys of one block."""
    return {f"{block}/{key}": value for key, value in values.items()}


# Every example deck has snapshots as output0 and a history as output1.
HISTORY_EVERY_CYCLE = within("parthenon/output1", dt=-1, dn=1)


def checkpoints(**keys):
    return within("parthenon/output7", file_type="rst", **keys)


@dataclass
class Result:
    folder: Path
    stdout: str
    stderr: str

    def subfolder(self, name):
        return replace(self, folder=self.folder / name)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def snapshot(self, number="final"):
        (path,) = self.folder.glob(f"*.{number}.phdf")
        return Snapshot(path)

    def snapshots(self):
        return [Snapshot(path) for path in sorted(self.folder.glob("*.phdf"))]

    def checkpoint(self, number="final"):
        (path,) = self.folder.glob(f"*.{number}.rhdf")
        return path

    def history_text(self):
        (path,) = self.folder.glob("*.hst")
        return path.read_text()

    def history(self):
        """The columns, by name."""
        lines = self.history_text().splitlines()
        names = re.findall(r"\[\d+\]=(\S+)", [line for line in lines if line[0] == "#"][-1])
        return dict(zip(names, np.loadtxt(lines, ndmin=2).T, strict=True))

    def bytes_per_cell(self):
        return float(re.search(r"^field bytes/cell = (\S+) in use", self.stdout, re.M)[1])


class Runner:
    def __init__(self, programs, launcher, new_folder):
        self._programs = programs
        self._launcher = launcher
        self._new_folder = new_folder
        self._results = {}

    def __call__(self, deck, overrides=None, flags=(), **options):
        """Runs the example deck named `deck`, with the program that it belongs to."""
        return self.command(*arguments_for(deck, overrides, flags), **options)

    def restart(self, program, checkpoint, overrides=None, flags=(), **options):
        return self.command(program, "-r", checkpoint, *flags, *_settings(overrides), **options)

    def command(self, program, *arguments, ranks=1, threads=1, status=0, folder=None, wrapper=()):
        """Runs a program in `folder`, by way of the command `wrapper`, and checks its status.

        Without a folder it gets an empty one, and tests that ask for the same run share it.
        """
        words = [*map(str, wrapper), *self.words(program, *arguments, ranks=ranks)]
        if folder:
            return _execute(words, threads, status, folder)
        key = (*words, threads, status)
        if key not in self._results:
            self._results[key] = _execute(words, threads, status, self._new_folder())
        return self._results[key]

    def words(self, program, *arguments, ranks=1):
        """The whole command line."""
        words = [str(word) for word in (self._programs / program, *arguments)]
        if ranks == 1:
            return words
        if not self._launcher:
            pytest.skip("needs an MPI launcher")
        return [word.replace("{ranks}", str(ranks)) for word in self._launcher] + words


def arguments_for(deck, overrides=None, flags=()):
    """The program that an example deck belongs to, and its arguments."""
    path = DECKS[deck]
    return [path.relative_to(EXAMPLES).parts[0], "-i", path, *flags, *_settings(overrides)]


def _settings(overrides):
    return [f"{key}={value}" for key, value in (overrides or {}).items()]


@contextmanager
def running(words, folder, threads=1, **streams):
    """A process that does not outlive the block."""
    environment = {"OMP_PROC_BIND": "false", **os.environ, "OMP_NUM_THREADS": str(threads),
                   "TERM": "xterm"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    with subprocess.Popen(words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, text=True,
                          errors="replace", **streams) as process:
        try:
            yield process
        finally:
            process.terminate()  # unlike a kill, this lets a launcher stop its ranks
            try:
                process.wait(timeout=10)
            except subprocess.TimeoutExpired:
                process.kill()


def wait_until(condition, process):
    deadline = time.monotonic() + SECONDS_TO_A_HANG
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline


def finish(process, folder, status=0):
    """Waits for the end of a process, and checks its status."""
    try:
        stdout, stderr = process.communicate(timeout=SECONDS_TO_A_HANG)
    except subprocess.TimeoutExpired:
        pytest.fail(f"{shlex.join(process.args)} hangs")
    if "MESHPACK_FLUID_LAWS" in stderr:
        pytest.skip("this build has only some of the fluid's laws")
    if process.returncode != status:
        pytest.fail(f"{shlex.join(process.args)}\nended with status {process.returncode}, "
                    f"not {status}:\n{stdout}{stderr}", pytrace=False)
    return Result(folder, stdout, stderr)


def _execute(words, threads, status, folder):
    with running(words, folder, threads) as process:
        return finish(process, folder, status)
