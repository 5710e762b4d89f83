"""What a run does about the files of other runs in its folder."""

import os
import shutil

import pytest

from checks import assert_same_bits
from phdf import Snapshot
from runner import (HISTORY_EVERY_CYCLE, arguments_for, checkpoints, finish, mesh, running,
                    wait_until, within)

SHORT = {**mesh([64], [16]), **HISTORY_EVERY_CYCLE, **checkpoints(dn=4),
         **within("parthenon/output0", dt=-1, dn=5), "parthenon/time/nlim": 14}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def earlier(run, tmp_path):
    """What an earlier run has left in tmp_path."""
    shutil.copytree(run("sod", SHORT).folder, tmp_path, dirs_exist_ok=True)
    return contents(tmp_path)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_new_run_moves_the_earlier_ones_files_and_no_others(run, tmp_path, earlier, ranks):
    others = ["sod.in", "sod.v2.out7.00009.rhdf", "sod2.out1.hst", "sod.out0.notes.txt"]
    for name in others:
        (tmp_path / name).write_text("not that run's")
    result = run("sod", {**SHORT, "time/nlim": 5}, ranks=ranks, folder=tmp_path)
    assert "sod.earlier.1" in result.stdout
    assert contents(tmp_path / "sod.earlier.1") == earlier
    second = contents(tmp_path)
    assert sorted(second) == sorted(run("sod", {**SHORT, "time/nlim": 5}).files() + others)

    run("sod", {**SHORT, "time/nlim": 1}, folder=tmp_path)
    assert contents(tmp_path / "sod.earlier.1") == earlier
    assert contents(tmp_path / "sod.earlier.2").items() < second.items()


def test_a_run_that_is_refused_or_only_checked_moves_nothing(run, tmp_path, earlier):
    run("sod", SHORT, flags=["-n"], folder=tmp_path)
    run("sod", {**SHORT, "problem/sod/u_r": 1e200}, status=1, folder=tmp_path)
    assert contents(tmp_path) == earlier and not list(tmp_path.glob("*earlier*"))


def test_going_back_moves_what_came_later_so_that_the_new_branch_is_resumed(run, tmp_path, earlier):
    run.restart("hydro", "sod.out7.00001.rhdf", {"time/nlim": 6, "time/cfl": 0.2}, folder=tmp_path)
    moved = contents(tmp_path / "sod.earlier.1")
    assert moved.items() <= earlier.items()
    assert {"sod.out7.00002.rhdf", "sod.out7.final.rhdf", "sod.out0.00001.phdf.xdmf"} < moved.keys()
    assert not any("00000" in name for name in moved)
    assert run.restart("hydro", ".", folder=tmp_path).history()["cycle"][-1] == 6


def test_a_checkpoint_from_elsewhere_outranks_those_of_the_folders_run(run, tmp_path, earlier):
    other = run("sod", {**SHORT, **checkpoints(dn=1), "time/nlim": 3}).checkpoint()
    run.restart("hydro", other, {"time/nlim": 5}, folder=tmp_path)
    assert contents(tmp_path / "sod.earlier.1") == earlier
    assert max(Snapshot(path).info["NCycle"] for path in tmp_path.glob("*.rhdf")) == 5


def test_a_copy_of_a_checkpoint_goes_on_with_its_run_and_spares_other_files(run, tmp_path, earlier):
    (tmp_path / "archive").mkdir()
    copy = shutil.copy(tmp_path / "sod.out7.00002.rhdf", tmp_path / "archive")
    (tmp_path / "sod.own.00009.png").write_text("a program's own")
    assert run.restart("hydro", copy, folder=tmp_path).history()["cycle"][0] == 0
    assert {"sod.out0.00001.phdf", "sod.own.00009.png"} < contents(tmp_path).keys()


def test_going_back_to_a_final_checkpoint_moves_the_later_final_ones(run, tmp_path):
    run("sod", mesh([64], [16]), flags=["-t", "00:00:00"], folder=tmp_path)
    run.restart("hydro", ".", {**checkpoints(dn=99), "time/nlim": 9}, folder=tmp_path)
    run.restart("hydro", "sod.restart.final.rhdf", {"time/nlim": 4, "output8/file_type": "rst",
                                                    "output8/dn": 99}, folder=tmp_path)
    assert "sod.out8.final.rhdf" in run.restart("hydro", ".", flags=["-n"], folder=tmp_path).stdout


def test_a_second_run_of_the_stem_is_refused_until_the_first_has_gone(run, tmp_path):
    endless = {**SHORT, **checkpoints(dn=10**9), "output0/dn": 10**9, "time/nlim": -1,
               "time/tlim": 1e9, "time/ncycle_out": 0}
    with running(run.words(*arguments_for("sod", endless)), tmp_path) as first:
        wait_until((tmp_path / "sod.out7.00000.rhdf").exists, first)
        for ranks in (1, 2):
            assert "another run" in run("sod", SHORT, ranks=ranks, status=2, folder=tmp_path).stderr
        run.restart("hydro", ".", status=2, folder=tmp_path)
        run("sod", {**SHORT, "parthenon/job/problem_id": "other"}, folder=tmp_path)
        silent = {**endless, "output0/dn": -1, "output1/dn": -1, "output7/dn": -1}
        run("sod", {**silent, "time/nlim": 1}, folder=tmp_path)
        run("sod", silent, flags=["-t", "1:00:00"], status=2, folder=tmp_path)
        with running(run.words(*arguments_for("sod", silent)), tmp_path) as beside:
            beside.stdout.readline()
            beside.terminate()
            assert f"-r sod.stopped.{beside.pid}/sod.restart" in finish(beside, tmp_path).stdout
        assert not list(tmp_path.glob("*earlier*"))
        first.kill()
        finish(first, tmp_path, -9)
    run("sod", SHORT, folder=tmp_path)
    assert not list(tmp_path.glob(".*"))


def test_runs_with_no_outputs_share_a_folder_and_lose_no_checkpoint(run, tmp_path):
    words = run.words(*arguments_for("sod", {"output0/dt": -1, "output1/dt": -1, "time/tlim": 1e9,
                                             "time/ncycle_out": 0}))
    with running(words, tmp_path) as first, running(words, tmp_path) as second:
        for process in (first, second):
            process.stdout.readline()
        for process in (first, second):
            process.terminate()
            finish(process, tmp_path)
    assert len(list(tmp_path.rglob("*.rhdf"))) == 2


@pytest.mark.parametrize("arguments", [["time/nlim=4"], ["-t", "0-00:00:00"]])
def test_a_restart_that_takes_no_step_changes_no_file(run, tmp_path, earlier, arguments):
    result = run.command("hydro", "-r", "sod.out7.00001.rhdf", *arguments, folder=tmp_path)
    assert contents(tmp_path) == earlier and not list(tmp_path.glob("*earlier*"))
    assert "-r sod.out7.00001.rhdf" in result.stdout


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_folder_resumes_in_place_from_its_newest_whole_checkpoint(run, tmp_path, earlier, ranks):
    os.truncate(tmp_path / "sod.out7.final.rhdf", 1000)
    damaged = bytearray(earlier["sod.out7.00003.rhdf"])
    densities = Snapshot(tmp_path / "sod.out7.00003.rhdf")["cons_density"][1]
    damaged[damaged.index(densities.tobytes())] ^= 1
    (tmp_path / "sod.out7.00003.rhdf").write_bytes(damaged)
    (tmp_path / "elsewhere").mkdir()
    result = run.restart("hydro", tmp_path, ranks=ranks, folder=tmp_path / "elsewhere")
    assert "sod.out7.00002.rhdf" in result.stdout
    assert result.stderr.count("warning: passing over") == 2
    (tmp_path / "elsewhere").rmdir()
    shutil.rmtree(tmp_path / "sod.earlier.1")
    (tmp_path / "sod.out1.hst.1").unlink()
    result.folder = tmp_path
    assert_same_bits(result, run("sod", SHORT))


def test_a_folder_with_no_checkpoint_or_several_runs_is_refused(run, tmp_path, earlier):
    assert "no whole checkpoint" in run.restart("hydro", ".", status=2).stderr
    shutil.copy(tmp_path / "sod.out7.final.rhdf", tmp_path / "tube.out7.final.rhdf")
    assert "'sod' and 'tube'" in run.restart("hydro", tmp_path, status=2).stderr
