"""Snapshots, checkpoints and pictures of curved and stretched meshes."""

import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from curved import Cells
from curved_cases import CASES, curved_run
from runner import within
from test_pictures import SIDE, read_png
from test_xdmf import assert_points_at_every_block, grids_of, read_hyperslab

INK = (38, 38, 46)
PICTURE = within("parthenon/output5", file_type="png", dt=1, variables="prim_pressure")


@pytest.mark.parametrize("case, name", [
    ("R-phi", "StretchedCylindricalPolar"), ("R-phi-z", "UniformCylindricalPolar"),
    ("r-theta", "StretchedSpherical"), ("r-theta-phi", "UniformSpherical"),
    ("x-y", "StretchedCartesian")])
def test_a_snapshot_names_its_coordinates_and_has_the_true_faces(run, case, name):
    result = curved_run(run, case)
    snapshot = result.snapshot()
    assert (snapshot.info["Coordinates"], snapshot.info["MeshpackFormat"]) == (name, 2)
    lower, upper, ratio = snapshot.info["RootGridDomain"][:3]
    assert ratio == CASES[case].ratio
    widths = ratio ** (np.arange(2 * snapshot.info["RootGridSize"][0]) / 2)
    faces = lower + (upper - lower) * np.cumsum([0, *widths]) / widths.sum()
    assert np.abs(snapshot.faces[0][..., None] - faces).min(axis=-1).max() < 1e-14
    masses = snapshot["prim_density"] * Cells(snapshot, CASES[case].system).volumes
    assert masses.sum() == pytest.approx(result.history()["mass"][-1], rel=1e-13)


@pytest.mark.parametrize("case", ["R-phi", "r-theta", "x-y"])
def test_a_restart_ends_on_the_same_bits(run, case):
    whole = curved_run(run, case)
    rest = run.restart("hydro", whole.checkpoint("00001"), ranks=2)
    np.testing.assert_equal(rest.snapshot().components, whole.snapshot().components)


@pytest.mark.parametrize("key, value, saved", [("coordinates", "cylindrical", "spherical_polar"),
                                               ("x1rat", 1.11, 1.1)])
def test_a_restart_cannot_change_the_geometry(run, key, value, saved):
    changes = within("parthenon/mesh", **{key: value}, ix2_bc="outflow")
    result = run.restart("hydro", curved_run(run, "r-theta").checkpoint(), changes, status=2)
    assert key in result.stderr and f"the checkpoint has {saved}" in result.stderr


def test_a_domain_that_was_rounded_to_single_precision_is_the_same(run, tmp_path):
    path = shutil.copy(curved_run(run, "r-theta").checkpoint("00001"), tmp_path)
    with h5py.File(path, "r+") as file:
        rounded = file["Info"].attrs["RootGridDomain"].astype("f4").astype("f8")
        file["Info"].attrs["RootGridDomain"] = rounded
    domain = run.restart("hydro", path).snapshot().info["RootGridDomain"]
    assert_array_equal(domain, [*rounded[:3], 0, np.pi, 1, 0, 2 * np.pi, 1])


@pytest.mark.parametrize("case", [name for name in CASES if name != "x-y"])
def test_xdmf_has_the_corners_in_space(run, case):
    snapshot = curved_run(run, case).snapshot()
    spherical = CASES[case].system == "spherical_polar"
    for block, grid in enumerate(grids_of(snapshot)):
        along = [faces[block] if faces.shape[1] > 2 else
                 [0 if axis == 1 + spherical else faces[block].mean()]
                 for axis, faces in enumerate(snapshot.faces)]
        b, a, r = np.meshgrid(*along[::-1], indexing="ij")
        expected = ((r * np.sin(a) * np.cos(b), r * np.sin(a) * np.sin(b), r * np.cos(a))
                    if spherical else (r * np.cos(a), r * np.sin(a), b))
        shape, topology = r.squeeze().shape, grid.find("Topology")
        if len(shape) == 1:
            assert topology.get("TopologyType") == "Polyline"
            assert topology[0].text == "0 1 1 2 2 3 3 4"
        else:
            assert topology.attrib == {"TopologyType": f"{len(shape)}DSMesh",
                                       "Dimensions": " ".join(map(str, shape))}
        nodes = read_hyperslab(grid.find("Geometry[@GeometryType='XYZ']")[0], snapshot.path.parent)
        assert nodes.dtype == "f4"
        assert_allclose(nodes, np.stack(expected, axis=-1).squeeze(), atol=2e-7)
        assert_array_equal(read_hyperslab(grid.find("Attribute")[0], snapshot.path.parent),
                           snapshot["prim_density"][block].squeeze())


def test_a_stretched_mesh_is_rectilinear_in_xdmf(run):
    assert_points_at_every_block(curved_run(run, "x-y").snapshot())


def test_only_xdmf_costs_the_corners(run):
    result = curved_run(run, "r-theta", {"parthenon/output0/xdmf": False})
    for path in (result.snapshot().path, result.checkpoint()):
        with h5py.File(path) as file:
            assert list(file["Locations"]) == ["x", "y", "z"]


def test_corners_are_in_double_precision_where_single_would_merge_them(run):
    thin = {**within("parthenon/mesh", x1min=0.6, x1max=0.600001), "parthenon/time/nlim": 0}
    snapshot = curved_run(run, "r", thin).snapshot()
    with h5py.File(snapshot.path) as file:
        assert_allclose(file["Locations/nodes"][:, 0, 0, :, 0], snapshot.faces[0], rtol=1e-15)


def framed(result):
    """The pixels inside the plot's frame, upwards; and the colour bar, if there is one."""
    (path,) = result.folder.glob("*.final.png")
    pixels = read_png(path).astype(int)
    frame = (pixels == INK).all(axis=2)
    left, right, *bar = np.flatnonzero(frame.sum(axis=0) > 190)
    top, bottom = np.flatnonzero(frame[:, left:right].all(axis=1))
    rows = pixels[top + 1:bottom][::-1]
    return rows[:, left + 1:right], rows[:, bar[0] + 1] if bar else None


def disc(x, y):
    return np.hypot(x, y), np.arctan2(y, x) % (2 * np.pi)


@pytest.mark.parametrize("case, extra, page, to_mesh", [
    ("R-phi", {}, (-2, 2, -2, 2), disc),
    ("R-phi", {"parthenon/mesh/x2min": -0.5, "parthenon/mesh/x2max": 2},
     (2 * np.cos(2), 2, 2 * np.sin(-0.5), 2), lambda x, y: (np.hypot(x, y), np.arctan2(y, x))),
    ("r-phi", {}, (-2, 2, -2, 2), disc),
    ("r-theta", {}, (0, 2, -2, 2), lambda x, y: (np.hypot(x, y), np.arctan2(x, y))),
    ("r-theta", {"parthenon/output5/projection": True, "parthenon/output5/weight": "prim_density"},
     (0, 2, -2, 2), lambda x, y: (np.hypot(x, y), np.arctan2(x, y))),
    ("x-y", {}, (0.5, 2, 0, 2), lambda x, y: (x, y))],
    ids=["disc", "wedge", "equator", "meridional", "projection", "stretched"])
def test_each_pixel_shows_the_cell_at_its_place(run, case, extra, page, to_mesh):
    result = curved_run(run, case, {**PICTURE, "parthenon/output5/outlines": False, **extra})
    pixels, bar = framed(result)
    height, width, _ = pixels.shape
    sizes = np.diff(page)[::2]
    assert_array_equal((width, height), np.rint(SIDE * sizes / sizes.max()))
    first, second = to_mesh(page[0] + sizes[0] * (np.arange(0, width, 5) + 0.5) / width,
                            page[2] + sizes[1] * (np.arange(1, height, 5)[:, None] + 0.5) / height)
    first, second = np.broadcast_arrays(first, second)

    snapshot = result.snapshot()
    pressure = snapshot["prim_pressure"]
    heights = np.rint((pressure - pressure.min()) / np.ptp(pressure) * (height - 1)).astype(int)
    expected = np.full((*first.shape, 3), 255)
    for block, faces in enumerate(zip(*(each for each in snapshot.faces if each.shape[1] > 2))):
        i, j = (np.searchsorted(*pair) - 1 for pair in zip(faces, (first, second)))
        inside = (i >= 0) & (i < 4) & (j >= 0) & (j < 4)
        expected[inside] = bar[heights[block].squeeze()[j[inside], i[inside]]]
    assert np.abs(pixels[1::5, ::5] - expected).max() <= 8  # none lies on a diagonal face


def test_outlines_follow_the_blocks_of_a_disc(run):
    plain, _ = framed(curved_run(run, "R-phi", {**PICTURE, "parthenon/output5/outlines": False}))
    result = curved_run(run, "R-phi", PICTURE)
    y, x = (np.array(np.nonzero((framed(result)[0] != plain).any(axis=2))) + 0.5) * 4 / SIDE - 2
    radius, angle = disc(x, y)
    radii, angles = (np.unique(faces[:, [0, -1]]) for faces in result.snapshot().faces[:2])
    from_arcs = np.abs(radius[:, None] - radii[1:-1])
    from_spokes = radius[:, None] * np.abs(angle[:, None] - angles)
    distances = np.hstack([from_arcs, from_spokes]) * SIDE / 4
    assert distances.min(axis=1).max() <= 1
    assert (distances < 1).sum(axis=0)[:-1].min() > 20


def test_a_curve_has_its_blocks_at_their_places(run):
    result = curved_run(run, "r", PICTURE)
    outlines = np.flatnonzero((framed(result)[0][0] != 255).any(axis=1))
    assert_array_equal(outlines, ((result.snapshot().faces[0][:, 0] - 0.5) / 1.5 * SIDE) // 1)
