"""Snapshots and checkpoints: of format 1, of today's programs, and bad ones."""

import pickle

import h5py
import meshpack
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import phdf
from made_up import COMPONENTS, Mesh, refused
from runner import DATA, checkpoints, mesh, within


def assert_reads_like_the_plain_reader(path):
    ours, plain = meshpack.load(path), phdf.Snapshot(path)
    assert ours.time == plain.time and ours.cycle == plain.info["NCycle"]
    assert_array_equal(ours.levels, plain.levels)
    assert_allclose(ours.volumes(), plain.volumes(), rtol=1e-15)
    assert_array_equal(ours.centers(), plain.centers())
    assert list(ours)[:len(plain.components)] == list(plain.components)
    for name, values in plain.components.items():
        assert ours[name].dtype == values.dtype
        assert_array_equal(ours[name], values)
        assert_array_equal(ours.uniform(name), plain.grid(name))
    return ours


@pytest.mark.parametrize("case", ["hydro", "hydro.single", "hydro.tracers", "mhd", "mhd.3d"])
def test_format_1(case):
    ours = assert_reads_like_the_plain_reader(DATA / f"{case}.format1.rhdf")
    assert "cons_density" in ours and "<parthenon/mesh>" in ours.deck
    assert ours.parameters["Hydro/AdiabaticIndex"] > 1
    assert ("face_field" in list(ours)) == case.startswith("mhd")
    assert ours.species == (("tracers",) if "tracers" in case else ())


@pytest.mark.parametrize("name", ["out0.00000.phdf", "out0.final.phdf", "out3.final.phdf",
                                  "out7.final.rhdf"])
def test_todays_files(blast, name):
    ours = assert_reads_like_the_plain_reader(blast / f"blast.{name}")
    assert ours.max_level == 1 and all(each.startswith(("prim_", "cons_")) for each in ours)
    density = ours.uniform("cons_density" if "cons" in ours else "prim_density", level=0)
    assert_allclose(density.mean() * np.prod(np.subtract(ours.upper, ours.lower)),
                    meshpack.history(blast / "blast.out1.hst")["mass"][ours.cycle],
                    rtol=1e-7 if "out3" in name else 1e-14)


def test_face_fields_come_as_they_are_stored():
    snapshot = meshpack.load(DATA / "mhd.format1.rhdf")
    faces = snapshot["face_field"][:, 0, :, :-1]
    assert_allclose((faces[..., 1:] + faces[..., :-1]) / 2, snapshot["cons_magnetic_field_1"],
                    atol=1e-15)
    with refused(snapshot.path, "'face_field' does not lie on cells"):
        snapshot.uniform("face_field")


def test_sparse_fields_of_format_1():
    path = DATA / "sparse_advection.format1.rhdf"
    snapshot, saved = meshpack.load(path), phdf.datasets(path)
    assert list(snapshot) == ["material_0", "material_1"]
    for name, values in snapshot.items():
        stored = saved[f"Restart/Idle/{name}"] >= 0
        assert not stored.all() and not values[~stored].any()
        assert_array_equal(values[stored], saved[f"Restart/Sparse/{name}"][:, 0])
        assert_array_equal(snapshot.uniform(name), phdf.Snapshot(path).on_finest_grid(values))


def test_a_checkpoints_sparse_fields_equal_the_snapshots(run):
    result = run("sparse_advection", {**mesh((32, 32), (4, 4)), **checkpoints(dt=1),
                                      **within("materials", count=2, radius=0.1),
                                      "parthenon/time/nlim": 1})
    saved, shown = meshpack.load(result.checkpoint()), meshpack.load(result.snapshot().path)
    assert list(saved) == list(shown) == ["material_0", "material_1"]
    for name in saved:
        assert 0 < saved[name].any(axis=(1, 2, 3)).sum() < len(saved.levels)
        assert_array_equal(saved[name], shown[name])
        for region in ({}, {"x1": (-0.3, 0.1)}, {"x1": -0.5, "x2": -0.5}):
            assert_array_equal(saved.uniform(name, **region), shown.uniform(name, **region))


def test_every_kind_of_field_is_listed_and_nothing_else(tmp_path):
    made = Mesh()
    blocks, path = len(made.levels), made.write(tmp_path / "a.rhdf")
    costs, flux = np.arange(2.0 * blocks).reshape(-1, 2), np.ones((1, 3, 1, 3, 5))
    with h5py.File(path, "r+") as file:
        file["cost"], file["LogicalLocations"], file["Blocks/xmin"] = costs, made.places, costs
        file.create_group("Restart").attrs["Cycle"] = 2**40
        for name, values in {"dust": made.values[:1], "flux": flux, "no": flux[:0]}.items():
            file[f"Restart/Sparse/{name}"] = values
            file[f"Restart/Idle/{name}"] = np.where(np.arange(blocks) < len(values), 3, -1)
    snapshot = meshpack.load(path)
    assert list(snapshot) == [*COMPONENTS, *(f"dust_{n}" for n in range(4)), "flux", "no", "cost"]
    assert snapshot.cycle == 2**40
    assert_array_equal(snapshot["cost"], costs)
    assert_array_equal(snapshot["flux"], np.pad(flux, [(0, blocks - 1)] + [(0, 0)] * 4))
    assert_array_equal(snapshot["no"], np.zeros((blocks, 3, 1, 3, 5)))
    made.values[1:] = 0
    assert_allclose(snapshot.uniform("dust", 0), made.uniform(0))
    with refused(path, "'cost' does not lie on cells"):
        snapshot.uniform("cost")


def test_numbered_scalars_are_no_vector(tmp_path):
    names = [f"u_scalar_{n}" for n in range(4)]
    assert "u_scalar" not in meshpack.load(Mesh().write(tmp_path / "a.phdf", ComponentNames=names))


def test_particles_are_in_the_order_of_their_ids(blast):
    for path in (DATA / "hydro.tracers.format1.rhdf", blast / "blast.out3.final.phdf"):
        tracers, saved = meshpack.load(path).particles("tracers"), phdf.datasets(path)
        assert sorted(tracers) == ["density", "id", "position", "pressure", "velocity"]
        ids = saved["Particles/tracers/id"]
        assert (np.diff(ids) < 0).any()
        assert_array_equal(tracers["id"], np.arange(len(ids)))
        for name, values in tracers.items():
            assert_array_equal(values[ids], saved[f"Particles/tracers/{name}"])


def test_an_unknown_name_gets_the_choices():
    snapshot = meshpack.load(DATA / "hydro.tracers.format1.rhdf")
    with refused(snapshot.path, "no variable 'rho'", "cons_density, cons_momentum_density_1"):
        snapshot.uniform("rho")
    with refused(snapshot.path, "no particles 'dust'; it has tracers"):
        snapshot.particles("dust")
    with refused(snapshot.path, "'mass'", "id, position"):
        snapshot.particles("tracers")["mass"]
    assert snapshot.get("rho") is None


def test_a_snapshot_can_go_to_another_process_or_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Mesh()
    sent = pickle.dumps(meshpack.load(made.write("a.phdf")))
    monkeypatch.chdir(DATA)
    assert_array_equal(pickle.loads(sent)["u"], made.values)


def test_bad_files_are_refused(tmp_path):
    whole = (DATA / "hydro.format1.rhdf").read_bytes()
    (tmp_path / "half").write_bytes(whole[:len(whole) // 2])
    (tmp_path / "text").write_text("<job>\n")
    (tmp_path / "empty").touch()
    with h5py.File(tmp_path / "foreign", "w") as file:
        file.create_group("Info").attrs["OutputFormatVersion"] = 4
    Mesh().write(tmp_path / "newer", MeshpackFormat=3)
    Mesh().write(tmp_path / "misshapen", NumMeshBlocks=1)
    with h5py.File(Mesh().write(tmp_path / "gutted"), "r+") as file:
        del file["u"]
    for name, cause in {"half": "truncated", "text": "not an HDF5", "empty": "not an HDF5",
                        "foreign": "not an output of meshpack", "newer": "MeshpackFormat is 3",
                        "misshapen": "/u has the shape", "gutted": "damaged",
                        "absent": "No such file", ".": "directory"}.items():
        with refused(tmp_path / name, cause):
            meshpack.load(tmp_path / name)
