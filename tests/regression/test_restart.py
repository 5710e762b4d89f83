"""A run that goes on from a checkpoint is the same as one that was never stopped."""

import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from checks import assert_same_bits
from phdf import Snapshot, datasets
from runner import DATA, HISTORY_EVERY_CYCLE, Result, arguments_for, checkpoints, mesh, within

OUTPUTS = {**HISTORY_EVERY_CYCLE, **checkpoints(dn=13), "parthenon/time/nlim": 60}
BLAST = {**mesh([32, 32], [8, 8]), **within("parthenon/mesh", numlevel=3, derefine_count=5),
         **OUTPUTS, "parthenon/output0/dt": 0.003}
SPARSE = {**mesh([32, 32], [4, 4]), **within("materials", count=3, radius=0.08, threshold=1e-3),
          **within("parthenon/mesh", refinement="adaptive", numlevel=2, derefine_count=5),
          **within("parthenon/refinement0", field="material_0"), **OUTPUTS,
          **within("parthenon/time", tlim=9), "parthenon/output0/dt": 0.05}
VORTEX = {**BLAST, "parthenon/mesh/numlevel": 2, "parthenon/output0/dt": 0.03}


def copy_of(result, folder):
    shutil.copytree(result.folder, folder, dirs_exist_ok=True)
    return Result(folder, "", "")


def stamps(folder, pattern):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns)
            for path in folder.glob(pattern)}


@pytest.mark.parametrize("deck, overrides", [
    pytest.param("blast", BLAST, id="hydro"), pytest.param("orszag_tang", VORTEX, id="mhd"),
    pytest.param("sparse_advection", SPARSE, id="sparse")])
def test_a_chain_of_restarts_on_changing_ranks_ends_on_the_same_bits(run, tmp_path, deck,
                                                                     overrides):
    program = arguments_for(deck)[0]
    unbroken = run(deck, overrides)
    result = run(deck, {**overrides, "time/nlim": 17}, ranks=2, folder=tmp_path)
    for last, ranks, keys in [(39, 3, {"mesh/pack_size": 3}),
                              (50, 2, {"meshpack/exec/collective_output": False}),
                              (60, 1, {"mesh/pack_size": 1})]:
        earlier = stamps(tmp_path, "*.0*")
        result = run.restart(program, result.checkpoint(), {"time/nlim": last, **keys},
                             ranks=ranks, folder=tmp_path)
        assert earlier.items() <= stamps(tmp_path, "*.0*").items()
        assert "warning:" not in result.stderr
    assert_same_bits(result, unbroken)
    ours, theirs = datasets(result.checkpoint()), datasets(unbroken.checkpoint())
    assert_equal({**ours, "Restart/Deck": None}, {**theirs, "Restart/Deck": None})


def test_counters_that_are_running_go_on(run):
    unbroken = run("sparse_advection", SPARSE)
    saved = datasets(unbroken.checkpoint("00003"))  # cycle 39
    assert (saved["Restart/State/meshpack:refinement counters"].view("i4") % 5).any()
    idle = np.concatenate([saved[f"Restart/Idle/material_{n}"] for n in range(3)])
    assert (idle > 0).any() and (idle == -1).mean() > 0.5
    stored = sum(len(saved[f"Restart/Sparse/material_{n}"]) for n in range(3))
    assert stored == (idle >= 0).sum()
    assert (np.diff(unbroken.history()["nbtotal"])[39:43] < 0).any()
    resumed = run.restart("sparse_advection", unbroken.checkpoint("00003"))
    assert_equal(resumed.history(), {name: rows[40:] for name, rows in unbroken.history().items()})


def test_going_back_repeats_no_history_row_and_loses_none(run, tmp_path):
    unbroken = run("blast", BLAST)
    earlier = copy_of(unbroken, tmp_path)
    result = run.restart("hydro", earlier.checkpoint("00002"), folder=tmp_path)
    assert (tmp_path / "blast.out1.hst.1").read_text() == unbroken.history_text()
    (tmp_path / "blast.out1.hst.1").unlink()
    shutil.rmtree(tmp_path / "blast.earlier.1")
    assert_same_bits(result, unbroken)


def test_a_finished_run_restarts_to_the_same_files(run, tmp_path):
    unbroken = run("blast", BLAST)
    result = run.restart("hydro", copy_of(unbroken, tmp_path).checkpoint(), folder=tmp_path)
    assert "already reached" in result.stdout
    assert_same_bits(result, unbroken)


def test_a_new_cadence_applies_at_once_and_the_numbers_go_on(run):
    rare = run("blast", {**BLAST, "output0/dt": 100, "time/nlim": 26})
    start = rare.snapshot().time
    result = run.restart("hydro", rare.checkpoint(), {"output0/dt": 0.002, "time/nlim": 60})
    first = result.snapshot("00001")
    assert result.snapshots()[0].path == first.path
    assert 0 <= first.time - 0.002 * np.ceil(start / 0.002) < result.history()["dt"].max()
    assert result.history()["cycle"].tolist() == list(range(27, 61))
    assert Snapshot(result.checkpoint("00003")).info["NCycle"] == 39


def test_a_deck_changes_the_checkpoints_and_an_override_changes_both(run, tmp_path):
    (tmp_path / "changes.in").write_text("<time>\nnlim = 20\ncfl = 0.15\n")
    unbroken = run("blast", BLAST)
    result = run.restart("hydro", unbroken.checkpoint("00001"), {"time/nlim": 14},
                         flags=["-i", "changes.in"], folder=tmp_path)
    before = unbroken.history()
    assert result.history()["cycle"].tolist() == [14]
    assert result.history()["time"][0] - before["time"][13] == pytest.approx(before["dt"][13] / 2)


def test_periods_and_error_norms_survive_a_restart(run, tmp_path):
    wave = {**mesh([32], [8]), **checkpoints(dn=40)}
    unbroken = run("linear_wave", wave)
    stopped = run("linear_wave", wave, flags=["-t", "00:00:00"], folder=tmp_path)
    assert "linearwave-errors.dat" not in stopped.files()
    result = run.restart("hydro", unbroken.checkpoint("00001"), ranks=2, folder=tmp_path)
    assert result.snapshot().time == unbroken.snapshot().time
    assert ((tmp_path / "linearwave-errors.dat").read_text()
            == (unbroken.folder / "linearwave-errors.dat").read_text())


def test_refinement_can_be_frozen_deepened_or_given_a_region(run):
    checkpoint = run("blast", BLAST).checkpoint("00001")
    saved = Snapshot(checkpoint).levels

    def levels(**keys):
        return run.restart("hydro", checkpoint, {"time/nlim": 20, **keys}).snapshot().levels

    assert_array_equal(levels(**{"mesh/refinement": "none"}), saved)
    assert levels(**{"mesh/numlevel": 4}).max() == saved.max() + 1
    assert levels(**{"mesh/refinement": "static", "static_refinement0/level": 2}).min() == 2
    assert levels(**{"static_refinement0/level": 2, "time/nlim": 13}).min() == 2


@pytest.mark.parametrize("key, value", [
    ("mesh/nx1", 64), ("meshblock/nx2", 16), ("mesh/x1max", 2), ("mesh/numlevel", 2)])
def test_a_mesh_that_contradicts_the_checkpoint_is_refused(run, key, value):
    result = run.restart("hydro", run("blast", BLAST).checkpoint(), {key: value}, status=2)
    assert f"{key} = {value}: " in result.stderr and "the checkpoint has" in result.stderr
    assert result.files() == []


def test_check_and_plan_take_a_checkpoint(run):
    checkpoint = run("blast", BLAST).checkpoint()
    assert "is fine" in run.restart("hydro", checkpoint, flags=["-n"]).stdout
    plan = run.restart("hydro", checkpoint, flags=["-m", 2]).stdout
    assert f"in {len(Snapshot(checkpoint).levels)} blocks" in plan


# Version 1.0 wrote the first five, the last two of them on a GPU; and 1.1 the others. They are
# never to be made anew.
@pytest.mark.parametrize("case, version", [
    ("hydro", 1), ("sparse_advection", 1), ("mhd.3d", 1), ("hydro.tracers", 1), ("mhd", 1),
    ("hydro.driven", 1), ("mhd.poles", 2)])
def test_each_format_opens_exactly_and_goes_on_like_a_fresh_run(run, tmp_path, case, version):
    path, program = DATA / f"{case}.format{version}.rhdf", case.split(".")[0]
    with h5py.File(path, "r") as file:
        assert file["Info"].attrs["MeshpackFormat"] == version and 1 < len(set(file["Levels"]))
        (tmp_path / "saved.in").write_text(file["Input"].attrs["File"])
    saved, copied = datasets(path), datasets(run.restart(program, path).checkpoint())
    for name in saved.keys() - {"Restart/Deck", "Restart/State/meshpack:stable step"}:
        assert_allclose(copied[name], saved[name], rtol=1e-15 * ("Locations" in name), err_msg=name)

    further = ["time/nlim=20", "output0/dt=100"]
    ours = run.command(program, "-r", path, *further, ranks=2).snapshot()
    theirs = run.command(program, "-i", "saved.in", *further, folder=tmp_path).snapshot()
    assert_array_equal(ours.levels, theirs.levels)
    for name, values in theirs.components.items():
        # That one file's cycles upwinded even the slowest flows, a difference of truncation error.
        tolerance = 1e-3 if case == "mhd" and name != "divb" else 1e-10
        assert_allclose(ours[name], values, rtol=0, atol=tolerance, err_msg=name)


def test_goes_on_from_a_single_precision_build_whose_bounds_were_rounded(run, tmp_path):
    path = DATA / "hydro.single.format1.rhdf"
    assert_array_equal(datasets(run.restart("hydro", path).checkpoint())["cons"],
                       datasets(path)["cons"])
    with h5py.File(path, "r") as file:
        assert file["Info"].attrs["RootGridDomain"][0] == np.float32(0.1)
        (tmp_path / "saved.in").write_text(file["Input"].attrs["File"])
    ours = run.command("hydro", "-r", path, "time/nlim=10").snapshot()
    theirs = run.command("hydro", "-i", "saved.in", "time/nlim=10", folder=tmp_path).snapshot()
    assert_allclose(ours["prim_density"], theirs["prim_density"], rtol=1e-5)


def test_a_history_with_the_heading_of_version_1_0_goes_on_in_place(run, tmp_path):
    def as_in_1_0(text):
        return "# meshpack history\n" + text.split("\n", 1)[1]

    short = {**mesh([16, 16], [8, 8]), "mesh/numlevel": 1, **OUTPUTS}
    result = copy_of(run("blast", {**short, "parthenon/time/nlim": 2}), tmp_path)
    (tmp_path / "blast.out1.hst").write_text(as_in_1_0(result.history_text()))
    run.restart("hydro", result.checkpoint(), {"time/nlim": 4}, folder=tmp_path)
    assert [path.name for path in tmp_path.rglob("*.hst*")] == ["blast.out1.hst"]
    assert result.history_text() == as_in_1_0(
        run("blast", {**short, "parthenon/time/nlim": 4}).history_text())
