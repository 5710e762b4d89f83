"""The XDMF description beside a snapshot, as a standard XML parser sees it."""

from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from runner import mesh, within
from test_output import BLOCKS, COMPONENTS, END, PACKED, TWO_LEVELS

FIRST_ONLY = {"parthenon/time/nlim": 0, "parthenon/mesh/refinement": "none"}


def selection_of(item):
    """The dataset's file and name, and the slices; both notations of an item must agree."""
    selection, source = item.findall("DataItem")
    assert (item.get("ItemType"), selection.get("NumberType")) == ("HyperSlab", "Int")
    assert selection.get("ItemType") == source.get("ItemType") == "Uniform"
    assert all(item.get(name) == source.get(name) for name in ("Format", "NumberType", "Precision"))
    rows = np.reshape(selection.text.split(), list(map(int, selection.get("Dimensions").split())))
    notation = ":".join([*map(" ".join, rows), source.get("Dimensions")])
    assert item.text == f"{source.text}|{notation}"
    start, stride, count = rows.astype(int)
    return *source.text.split(":"), tuple(map(slice, start, start + stride * count, stride))


def read_hyperslab(item, folder):
    file_name, dataset, slices = selection_of(item)
    with h5py.File(folder / file_name) as file:
        assert item[1].get("Dimensions").split() == [str(n) for n in file[dataset].shape]
        assert int(item.get("Precision")) == file[dataset].dtype.itemsize
        values = file[dataset][slices]
    return values.reshape([int(n) for n in item.get("Dimensions").split()])


def grids_of(snapshot):
    return ElementTree.parse(f"{snapshot.path}.xdmf").findall("Domain/Grid/Grid")


def assert_points_at_every_block(snapshot):
    grids, folder = grids_of(snapshot), snapshot.path.parent
    assert len(grids) == len(snapshot.levels)
    for block, grid in enumerate(grids):
        for item, faces in zip(grid.find("Geometry"), snapshot.faces, strict=True):
            assert_array_equal(read_hyperslab(item, folder), faces[block])
        for attribute, name in zip(grid.findall("Attribute"), snapshot.components, strict=True):
            assert (attribute.get("Name"), attribute.get("Center")) == (name, "Cell")
            assert_array_equal(read_hyperslab(attribute[0], folder), snapshot[name][block])


@pytest.mark.parametrize("case", [TWO_LEVELS, PACKED], ids=["double", "single"])
def test_it_points_at_every_block(run, case):
    snapshot = run("blast", case).snapshot()
    root = ElementTree.parse(f"{snapshot.path}.xdmf").getroot()
    assert (root.tag, root.get("Version")[0]) == ("Xdmf", "3")
    assert float(root.find("Domain/Grid[@CollectionType='Spatial']/Time").get("Value")) == END
    shapes = [grid.find("Topology").get("Dimensions") for grid in grids_of(snapshot)]
    assert shapes == ["5 7 9"] * BLOCKS
    assert list(snapshot.components) == COMPONENTS
    assert_points_at_every_block(snapshot)


def test_a_lone_scalar_in_a_file_whose_name_has_markup(run):
    result = run("advection", {**mesh([16, 16], [8, 8]), **FIRST_ONLY,
                               "parthenon/output0/id": "a%b&c'd\"e<f>"})
    assert "a%b&c'd\"e<f>" in result.snapshot().path.name
    assert_points_at_every_block(result.snapshot())


def test_many_blocks_take_little_each_and_all_have_their_faces(run):
    """They have more sets of faces than can be shared, and more text than is written at once."""
    snapshot = run("blast", {**mesh([4 * 4500], [4]), **FIRST_ONLY}).snapshot()
    grids = grids_of(snapshot)
    assert [grid.get("Name") for grid in grids] == [str(block) for block in range(4500)]
    for block, grid in enumerate(grids):
        assert_array_equal(snapshot.faces[0][selection_of(grid.find("Geometry")[0])[2]][0],
                           snapshot.faces[0][block])
    assert snapshot.path.with_suffix(".phdf.xdmf").stat().st_size < 1800 * len(grids)


def test_the_switch_leaves_it_out_and_changes_nothing_else(run):
    described = run("blast", TWO_LEVELS)
    bare = run("blast", {**TWO_LEVELS, **within("parthenon/output0", xdmf=False)})
    assert bare.files() == [name for name in described.files() if not name.endswith(".xdmf")]
    assert len(bare.files()) < len(described.files())
    np.testing.assert_equal(bare.snapshot().components, described.snapshot().components)
