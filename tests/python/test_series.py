"""Series of snapshots, checkpoints and reduced outputs."""

import h5py
import meshpack

from made_up import Mesh, refused, write_reduced


def names(series):
    return [each.path.name for each in series]


def test_a_run_that_ends_on_an_output_has_that_time_once_and_no_file_stays_open(blast):
    assert (blast / "blast.out0.00000.phdf.xdmf").exists()
    before = h5py.h5f.get_obj_count()
    series = meshpack.series(blast / "blast.out0.*")
    assert [each.cycle for each in series] == [0, 1, 2]
    assert names(series)[-1] == "blast.out0.final.phdf"
    for each in series:
        assert each.uniform("prim_density").min() > 0 < len(each.particles("tracers")["id"])
    assert h5py.h5f.get_obj_count() == before
    assert [each.cycle for each in meshpack.series(f"{blast}/*.rhdf")][-1] == 2
    with refused(blast, "several outputs", "blast.out0.*.phdf, blast.out3.*.phdf"):
        meshpack.series(blast)


def test_a_folder_is_in_the_order_of_time_and_not_of_names(tmp_path, monkeypatch):
    folder = tmp_path / "run[1]"
    folder.mkdir()
    for name, time in {"a.o.99999.phdf": 1, "a.o.100000.phdf": 2, "a.o.100001.phdf": 3,
                       "a.o.final.phdf": 3, "a.r.final.rhdf": 4, "start.phdf": 0,
                       "a.o.100002.phdf.partial": 5}.items():
        Mesh().write(folder / name, Time=time)
    monkeypatch.chdir(folder)
    for where in (folder, folder / "a.*", ".", "a.*", tmp_path / "r*/a.o.*"):
        assert names(meshpack.series(where)) == ["a.o.99999.phdf", "a.o.100000.phdf",
                                                 "a.o.final.phdf"]


def test_several_folders_join_unless_their_times_meet(tmp_path):
    for folder, time in {"b1": 1, "b2": 0, "c": 1}.items():
        (tmp_path / folder).mkdir()
        Mesh().write(tmp_path / folder / "a.o.final.phdf", Time=time)
    assert [each.time for each in meshpack.series(tmp_path / "b*/*")] == [0, 1]
    with refused(tmp_path, "same time"):
        meshpack.series(tmp_path / "*/*")


def test_reduced_outputs_and_none(tmp_path):
    with refused(tmp_path, "no .phdf or .rhdf file"):
        meshpack.series(tmp_path)
    (tmp_path / "state.h5").touch()
    for number, time in {"00000": 0, "00001": 1, "final": 1.5}.items():
        write_reduced(tmp_path / f"a.p.{number}.h5", "histogram", {"u": [0, 1]}, {"weight": [time]},
                      time=time)
    assert [each["weight"] for each in meshpack.series(tmp_path, meshpack.reduced)] == [0, 1, 1.5]
    with refused(tmp_path, "meshpack.reduced"):
        meshpack.series(tmp_path)
