"""The names and formats of snapshots and histories."""

import re

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from checks import assert_same_bits
from gases import UNITS
from phdf import datasets
from runner import box, mesh, within

END = 0.0123
# Two levels of blocks whose sides all differ: 3 x 2 x 2 roots, of which the first is refined.
TWO_LEVELS = {
    **mesh([24, 12, 8], [8, 6, 4]), **box(-0.5, 0.5, "periodic", 3),
    **within("parthenon/mesh", refinement="static", ix3_bc="reflecting", ox3_bc="outflow"),
    **within("parthenon/static_refinement0", x1max=-0.3, x2max=-0.3, x3max=-0.3, level=1),
    **within("parthenon/output0", dt=0.005, variables="prim,cons"),
    **within("parthenon/output1", dt=-1, dn=2),
    "problem/blast/radius_outer": 0.4, "parthenon/time/tlim": END}
BLOCKS = 19
PACKED = {**TWO_LEVELS,
          **within("parthenon/output0", single_precision_output=True, hdf5_compression_level=5)}
COMPONENTS = [
    "prim_density", "prim_velocity_1", "prim_velocity_2", "prim_velocity_3", "prim_pressure",
    "cons_density", "cons_momentum_density_1", "cons_momentum_density_2",
    "cons_momentum_density_3", "cons_total_energy_density"]


@pytest.fixture
def result(run):
    return run("blast", TWO_LEVELS)


def test_file_names(result):
    snapshots = [f"blast.out0.{number}.phdf" for number in ("00000", "00001", "00002", "final")]
    assert result.files() == sorted(
        [*snapshots, *(name + ".xdmf" for name in snapshots), "blast.out1.hst"])


def test_snapshots_come_when_due_and_the_last_lands_on_tlim(result):
    first, *middle, last = (snapshot.time for snapshot in result.snapshots())
    assert (first, last) == (0, END)
    for n, time in enumerate(middle, 1):
        assert 0 <= time - 0.005 * n < result.history()["dt"].max()


def test_datasets(result):
    expected = {"prim": ("f8", (BLOCKS, 5, 4, 6, 8)), "cons": ("f8", (BLOCKS, 5, 4, 6, 8)),
                "Levels": ("i8", (BLOCKS,)), "Locations/x": ("f8", (BLOCKS, 9)),
                "Locations/y": ("f8", (BLOCKS, 7)), "Locations/z": ("f8", (BLOCKS, 5))}
    with h5py.File(result.snapshot().path) as file:
        assert {name: (file[name].dtype, file[name].shape) for name in expected} == expected
        assert file["Params"].attrs["Hydro/AdiabaticIndex"] == 5 / 3
        assert re.search(r"radius_outer *= *0\.4", file["Input"].attrs["File"])


def test_info_attributes(result):
    history = result.history()
    expected = {
        "OutputFormatVersion": ("i4", 4), "MeshpackFormat": ("i4", 1), "NumDims": ("i4", 3),
        "NumMeshBlocks": ("i4", BLOCKS), "MaxLevel": ("i4", 1),
        "NCycle": ("i4", history["cycle"][-1]), "Time": ("f8", END),
        "dt": ("f8", history["dt"][-1]), "MeshBlockSize": ("i4", [8, 6, 4]),
        "RootGridSize": ("i4", [24, 12, 8]), "RootGridDomain": ("f8", [-0.5, 0.5, 1] * 3),
        "NumComponents": ("u8", [5, 5]), "Coordinates": ("O", "UniformCartesian"),
        "BoundaryConditions": ("O", ["periodic"] * 4 + ["reflecting", "outflow"]),
        "OutputDatasetNames": ("O", ["prim", "cons"]), "ComponentNames": ("O", COMPONENTS)}
    with h5py.File(result.snapshot().path) as file:
        attributes = file["Info"].attrs
        assert {name: (attributes.get_id(name).dtype, np.asarray(attributes[name]).tolist())
                for name in expected} == expected


@pytest.mark.parametrize("ranks, ghosts, coarse_ghosts", [(1, 2, 2), (3, 2, 2), (1, 3, 3)])
def test_what_parthenons_reader_needs_is_as_for_one_rank(run, ranks, ghosts, coarse_ghosts):
    snapshot = run("blast", {**TWO_LEVELS, **mesh([24, 12, 12], [8, 6, 6]), "mesh/nghost": ghosts,
                             "time/nlim": 0}, ranks=ranks).snapshot()
    info, found = snapshot.info, datasets(snapshot.path)
    assert {name: (info[name].dtype, info[name].tolist())
            for name in ("NGhost", "IncludesGhost", "BlocksPerPE")} == {
        "NGhost": ("i4", ghosts), "IncludesGhost": ("i4", 0), "BlocksPerPE": ("i4", [BLOCKS])}
    positions, numbers = found["LogicalLocations"], found["Blocks/loc.level-gid-lid-cnghost-gflag"]
    assert (positions.dtype, numbers.dtype) == ("i8", "i4")
    assert_array_equal(positions.T, [np.rint((faces[:, 0] + 0.5) / (faces[:, -1] - faces[:, 0]))
                                     for faces in snapshot.faces])
    assert numbers.tolist() == [[level, block, block, coarse_ghosts, 0]
                                for block, level in enumerate(snapshot.levels)]


def test_parameters_hold_the_units_that_the_deck_gives(run):
    def parameters(overrides):
        snapshot = run("blast", {**TWO_LEVELS, "time/nlim": 0, **overrides}).snapshot()
        with h5py.File(snapshot.path) as file:
            return dict(file["Params"].attrs)

    plain = parameters({})
    assert plain == {"Hydro/AdiabaticIndex": 5 / 3}
    assert parameters({"units/code_time_cgs": 7}) == {**plain, "Hydro/code_time_cgs": 7}
    assert parameters(UNITS) == {**plain, **{"Hydro/" + key.split("/")[1]: value
                                             for key, value in UNITS.items()}}


def test_scalars_keep_their_component_axis_and_lists_stay_arrays(run):
    with h5py.File(run("advection", {"parthenon/time/nlim": 0}).snapshot().path) as file:
        assert file["dye"].shape[1:] == (1, 1, 8, 8)
        for name in ("NumComponents", "OutputDatasetNames", "ComponentNames"):
            assert file["Info"].attrs[name].shape == (1,)


def test_leaves_tile_the_domain_and_hold_the_values_of_their_places(result):
    snapshot = result.snapshot("00000")
    assert snapshot.levels.tolist() == [1] * 8 + [0] * 11
    assert snapshot.volumes().sum() == pytest.approx(1)
    assert not np.isnan(snapshot.level_grid()).any()
    inside = np.linalg.norm(snapshot.centers(), axis=0) < 0.4
    assert snapshot["prim_pressure"] == pytest.approx(np.where(inside, 10, 0.1))


def test_single_precision_and_compression(run, result):
    packed, plain = run("blast", PACKED).snapshot(), result.snapshot()
    with h5py.File(packed.path) as file:
        assert file["prim"].id.get_storage_size() < file["prim"].nbytes
        assert (file["prim"].compression, file["prim"].compression_opts) == ("gzip", 5)
        assert (file["prim"].dtype, file["Locations/x"].dtype) == ("f4", "f8")
    for name in COMPONENTS:
        assert_array_equal(packed[name], plain[name].astype("f4"))


def test_several_ranks_write_the_same_compressed_files(run):
    assert_same_bits(run("blast", PACKED, ranks=3), run("blast", PACKED))


@pytest.mark.parametrize("collective", [True, False])
def test_several_ranks_write_the_same_datasets_with_sound_checksums(run, collective):
    single = {**TWO_LEVELS, "parthenon/output0/single_precision_output": True}
    spread = run("blast", {**single, "meshpack/exec/collective_output": collective}, ranks=3)
    np.testing.assert_equal(datasets(spread.snapshot().path),
                            datasets(run("blast", PACKED).snapshot().path))


def test_pictures_come_when_due_and_follow_their_keys(run):
    def pictures(ranks=1, **keys):
        output = within("parthenon/output2", file_type="png", dt=0.01, **keys)
        folder = run("blast", {**TWO_LEVELS, **output}, ranks=ranks).folder
        return {path.name: path.read_bytes() for path in sorted(folder.glob("*.png"))}

    plain = pictures()
    assert list(plain) == [f"blast.out2.{number}.png" for number in ("00000", "00001", "final")]
    assert all(image.startswith(b"\x89PNG\r\n") for image in plain.values())
    assert pictures(ranks=2, variables="Cons_Density", slice_axis="x3") == plain
    changes = [{"variables": "prim_pressure"}, {"slice_axis": "x1"}, {"slice_position": -0.4},
               {"minimum": 0}, {"maximum": 9}, {"log_scale": "yes"}, {"outlines": "no"}]
    images = [each["blast.out2.final.png"] for each in [plain, *(pictures(**c) for c in changes)]]
    assert len(set(images)) == len(images)


@pytest.mark.parametrize("key, value", [
    ("variables", "entropy"), ("slice_position", 7), ("minimum", "0,5"), ("maximum", -1)])
def test_a_picture_that_cannot_be_drawn_is_refused_by_its_key(run, key, value):
    output = within("parthenon/output2", file_type="png", dt=1, log_scale=True, **{key: value})
    assert f"output2/{key} = {value}:" in run("blast", output, status=2).stderr


def test_history_format(result):
    comments = [line for line in result.history_text().splitlines() if line.startswith("#")]
    assert result.history_text().startswith("\n".join(comments))
    assert comments[:-1] == ["# Athena++ history data"]  # by which athena_read finds the names
    assert comments[-1] == ("# [1]=time [2]=dt [3]=cycle [4]=nbtotal [5]=mass [6]=1-mom [7]=2-mom "
                            "[8]=3-mom [9]=KE [10]=tot-E")
    history = result.history()
    last = result.snapshot().info["NCycle"]
    assert history["cycle"].tolist() == [*range(0, last, 2), last]
    assert history["time"][-1] == END
    assert set(history["nbtotal"]) == {BLOCKS}


def test_history_holds_volume_integrals_at_full_precision(result):
    snapshot = result.snapshot()
    momenta = [snapshot[f"cons_momentum_density_{axis}"] for axis in (1, 2, 3)]
    densities = {"mass": snapshot["cons_density"], "tot-E": snapshot["cons_total_energy_density"],
                 "KE": sum(m**2 for m in momenta) / (2 * snapshot["cons_density"]),
                 **{f"{axis}-mom": m for axis, m in enumerate(momenta, 1)}}
    for name, density in densities.items():
        integral = (density * snapshot.volumes()).sum()
        assert result.history()[name][-1] == pytest.approx(integral, rel=1e-14, abs=1e-15)
