"""Signals, kills, full disks and damaged files cost no more than the work since a checkpoint."""

import contextlib
import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from numpy.testing import assert_array_equal

from checks import assert_same_bits
from phdf import Snapshot, datasets
from runner import (HISTORY_EVERY_CYCLE, SECONDS_TO_A_HANG, Result, arguments_for, checkpoints,
                    finish, mesh, running, wait_until, within)

ENDLESS = {"parthenon/time/tlim": 1e9, "parthenon/output0/dt": 1e9, **HISTORY_EVERY_CYCLE}
SMALL = {**mesh([32, 32], [8, 8]), "parthenon/mesh/numlevel": 2, **checkpoints(dn=1)}


def assert_resumes_like_an_unbroken_run(run, stopped):
    checkpoint = stopped.checkpoint()
    assert f"-r {checkpoint.name}" in stopped.stdout
    cycle = Snapshot(checkpoint).info["NCycle"]
    assert cycle == stopped.snapshot().info["NCycle"] == stopped.history()["cycle"][-1]
    result = run.restart("hydro", checkpoint, {"time/nlim": cycle + 5}, folder=stopped.folder)
    checkpoint.unlink()
    assert_same_bits(result, run("sod", {**ENDLESS, "time/nlim": cycle + 5}))


def last_rank_running_in(folder):
    """Its process id. Not every launcher passes a signal on."""
    ids = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").samefile(folder) and (process / "comm").read_text() == "hydro\n":
                ids.append(int(process.name))
    return max(ids)


@pytest.mark.parametrize("name, ranks", [
    ("SIGTERM", 1), ("SIGUSR1", 1), ("SIGHUP", 1), ("SIGTERM", 2)])
def test_a_signal_ends_in_a_checkpoint(run, tmp_path, name, ranks):
    with running(run.words(*arguments_for("sod", ENDLESS), ranks=ranks), tmp_path) as process:
        wait_until((tmp_path / "sod.out1.hst").exists, process)
        os.kill(last_rank_running_in(tmp_path), getattr(signal, name))
        stopped = finish(process, tmp_path)
    assert f"stopping on {name}" in stopped.stdout
    assert_resumes_like_an_unbroken_run(run, stopped)


def test_the_wall_limit_ends_in_a_checkpoint(run, tmp_path):
    stopped = run("sod", ENDLESS, flags=["-t", "00:00:01"], ranks=2, folder=tmp_path)
    assert "wall-time limit" in stopped.stdout
    assert_resumes_like_an_unbroken_run(run, stopped)


def test_a_closed_standard_output_ends_in_a_checkpoint(run, tmp_path):
    with running(run.words(*arguments_for("sod", ENDLESS)), tmp_path) as process:
        process.stdout.close()
        assert process.wait(SECONDS_TO_A_HANG) == 1
        errors = process.stderr.read()
    assert "standard output was closed" in errors
    assert_resumes_like_an_unbroken_run(run, Result(tmp_path, errors, ""))


def test_a_run_with_no_standard_streams_writes_sound_files(run, tmp_path):
    wrapper = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh"]
    assert_same_bits(run("sod", wrapper=wrapper, folder=tmp_path), run("sod"))


def test_a_refinement_that_would_never_end_can_be_stopped(run, tmp_path):
    words = run.words(*arguments_for("blast", {"mesh/numlevel": 26, **mesh([16, 16], [4, 4])}))
    with running(words, tmp_path) as process:
        assert "running on" in process.stdout.readline()
        process.terminate()
        result = finish(process, tmp_path, status=1)
    assert "stopped on SIGTERM" in result.stderr and "numlevel" in result.stderr
    assert result.files() == []


def test_kills_while_writing_leave_only_whole_files(run, tmp_path):
    busy = {**SMALL, **ENDLESS, **within("parthenon/output0", dt=-1, dn=1)}
    words = run.words(*arguments_for("blast", busy))
    pauses = random.Random(1)
    for kill, victim in enumerate(["*.rhdf.partial", "*.phdf.partial", "*.rhdf.partial", "*"]):
        with running(words, tmp_path) as process:
            wait_until(lambda: len(list(tmp_path.glob("*.rhdf"))) > 2 * kill + 1, process)
            wait_until(lambda: any(tmp_path.glob(victim)), process)
            time.sleep(pauses.uniform(0, 0.001 * kill))
            process.kill()
            assert process.wait() == -signal.SIGKILL
        for path in tmp_path.glob("*hdf"):
            assert len(datasets(path)["Levels"]) >= 16
        latest = max(tmp_path.glob("*.rhdf"))
        words = run.words("hydro", "-r", latest)

    end = {"time/nlim": Snapshot(latest).info["NCycle"] + 3}
    result = run.restart("hydro", latest, end, folder=tmp_path)
    for spare in tmp_path.glob("*.hst.*"):
        spare.unlink()
    for moved in tmp_path.glob("*.earlier.*"):
        shutil.rmtree(moved)
    assert_same_bits(result, run("blast", {**busy, **end}))


def on_a_small_disk(kibibytes):
    """Mounts one at out/ for this command alone, and saves what it holds at the end as kept/."""
    mount = f"mkdir -p out && mount -t tmpfs -o size={kibibytes}k none out"
    return ["unshare", "--map-root-user", "--mount", "sh", "-c",
            mount + ' || exit 99; "$@"; status=$?; cp -r out kept; exit $status', "sh"]


@pytest.mark.parametrize("ranks, overrides", [
    (1, {}), (3, {}), (2, {"meshpack/exec/collective_output": False}),
    (2, checkpoints(hdf5_compression_level=1))], ids=["alone", "collective", "serial", "deflate"])
def test_a_full_disk_is_one_clear_error_and_the_last_checkpoint_holds(run, tmp_path, ranks,
                                                                      overrides):
    wrapper = on_a_small_disk(700)
    if not shutil.which("unshare") or subprocess.run([*wrapper, "true"], cwd=tmp_path).returncode:
        pytest.skip("cannot mount a small file system here")
    (tmp_path / "kept").rmdir()
    result = run("blast", {**SMALL, "output0/dt": -1, **overrides}, flags=["-d", "out"],
                 ranks=ranks, status=1, folder=tmp_path, wrapper=wrapper)
    assert result.stderr.count("hydro: error") == 1
    assert "cannot write out/blast.out" in result.stderr and "No space left" in result.stderr
    kept = sorted((tmp_path / "kept").glob("*hdf*"))
    assert len(kept) > 1 and all(path.suffix == ".rhdf" and datasets(path) for path in kept)
    assert "is fine" in run.restart("hydro", kept[-1], flags=["-n"]).stdout


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_size_limit_is_a_clear_error_and_spares_the_earlier_file(run, tmp_path, ranks):
    """The limit leaves room for MPI's own files."""
    (tmp_path / "linear_wave.out0.00000.phdf").write_text("earlier")
    result = run("linear_wave", mesh([128, 64, 64], [32] * 3), ranks=ranks, status=1,
                 folder=tmp_path, wrapper=["prlimit", f"--fsize={16 << 20}"])
    assert "linear_wave.out0.00000.phdf: File too large" in result.stderr
    assert [path.read_text() for path in tmp_path.rglob("*.phdf*")] == ["earlier"]


@pytest.fixture
def sound(run):
    return run("blast", {**SMALL, "time/nlim": 3})


def flip_a_bit_in(dataset):
    def damage(path):
        with h5py.File(path, "r") as file:
            offset = file[dataset].id.get_offset() + file[dataset].nbytes - 3
        flip_a_bit(path, offset)
    return damage


def flip_a_bit(path, offset):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1
    path.write_bytes(content)


def raise_the_format(path):
    with h5py.File(path, "r+") as file:
        file["Info"].attrs["MeshpackFormat"] = 3


def write_foreign_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_group("Info").attrs["Time"] = 1.0
        file["names"] = [b"a", b"b"]


DAMAGE = {
    "No such file": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "not an HDF5 file": lambda path: path.write_text("<job>\nproblem_id = sod\n"),
    "truncated": lambda path: os.truncate(path, path.stat().st_size - 1),
    "/cons does not match its checksum": flip_a_bit_in("cons"),
    "/Restart/Deck does not match": flip_a_bit_in("Restart/Deck"),
    "corrupted": lambda path: flip_a_bit(path, path.read_bytes().index(b"Time\0") + 30),
    "newer format 3": raise_the_format,
    "not a checkpoint that meshpack wrote": write_foreign_hdf5,
    "a snapshot": lambda path: shutil.copy(path.with_name("blast.out0.final.phdf"), path)}


@pytest.mark.parametrize("cause", DAMAGE)
def test_an_unsound_checkpoint_is_refused_by_name_and_cause(run, sound, tmp_path, cause):
    shutil.copytree(sound.folder, tmp_path, dirs_exist_ok=True)
    path = Result(tmp_path, "", "").checkpoint("00001")
    DAMAGE[cause](path)
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    ranks = 2 if "cons" in cause or "truncated" in cause else 1
    result = run.restart("hydro", path.name, ranks=ranks, status=2, folder=tmp_path)
    (message,) = re.findall(r"^(?:hydro: error|HDF5).*", result.stderr, re.M)
    assert path.name in message and cause in message
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_the_check_flag_reads_every_checksum(run, sound, tmp_path):
    path = tmp_path / "copy.rhdf"
    shutil.copy(sound.checkpoint(), path)
    flip_a_bit_in("Locations/y")(path)
    assert "/Locations/y" in run.restart("hydro", path, flags=["-n"], status=2).stderr


def test_a_checkpoint_is_a_snapshot_too(sound):
    assert_array_equal(Snapshot(sound.checkpoint())["cons_density"],
                       sound.snapshot()["prim_density"])
