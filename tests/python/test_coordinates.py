"""Curved and stretched meshes."""

import h5py
import meshpack
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

from curved_cases import CASES, curved_run
from made_up import Mesh, refused
from runner import within

SLICE = within("parthenon/output5", file_type="slice", dt=1, variables="prim_pressure")


def volumes_between(system, first, second, third):
    power = {"cartesian": 1, "cylindrical": 2, "spherical_polar": 3}[system]
    return np.einsum("k,j,i->kji", np.diff(third),
                     np.diff(-np.cos(second) if power == 3 else second),
                     np.diff(first ** power) / power)


def new_axes():
    return Figure().subplots()


@pytest.mark.parametrize("case", CASES)
def test_volumes_and_uniform_arrays_hold_the_mass_of_the_history(run, case):
    result = curved_run(run, case)
    snapshot, mass = meshpack.load(result.snapshot().path), result.history()["mass"][-1]
    system, _, ratio = CASES[case]
    assert (snapshot.coordinates, snapshot.stretched) == (system, ratio != 1)
    assert "periodicity" not in snapshot.parameters
    assert (snapshot["prim_density"] * snapshot.volumes()).sum() == pytest.approx(mass, 1e-13)
    energy = (snapshot["prim_pressure"] * snapshot.volumes()).sum()
    for level in (-1, 0, 1, 2):
        volumes = volumes_between(system, *snapshot.edges(level))
        assert (snapshot.uniform("prim_pressure", level) * volumes).sum() == pytest.approx(energy,
                                                                                           1e-13)
    with refused(snapshot.path, "uniform Cartesian", system):
        snapshot.spectrum("prim_density")


def test_a_position_picks_the_stretched_cell_that_holds_it(run):
    snapshot = meshpack.load(curved_run(run, "r-theta").snapshot().path)
    edges, whole = snapshot.edges()[0], snapshot.uniform("prim_pressure")
    for n in range(len(edges) - 1):
        for place in (edges[n], 0.01 * edges[n] + 0.99 * edges[n + 1]):
            assert_array_equal(snapshot.uniform("prim_pressure", x1=place), whole[..., n:n + 1])
    with refused(snapshot.path, "outside the domain"):
        snapshot.uniform("prim_pressure", x1=0.49)


def test_a_spacing_function_is_known_from_the_faces(tmp_path):
    mesh = Mesh()
    path = mesh.write(tmp_path / "a.phdf", Coordinates="StretchedCartesian")

    def bent(x):
        return x + 0.5 * (x - mesh.lower[0]) * (x - mesh.upper[0])

    with h5py.File(path, "r+") as file:
        file["Locations/x"][...] = bent(mesh.faces(0))
        file["LogicalLocations"] = mesh.places
    snapshot = meshpack.load(path)
    assert_allclose(snapshot.edges(0)[0], bent(np.linspace(-0.3, 0.9, 9)), atol=1e-15)
    assert_array_equal(snapshot.uniform("u"), mesh.uniform(2))
    mass = (snapshot["u_density"] * snapshot.volumes()).sum()
    for level in range(4):
        volumes = volumes_between("cartesian", *snapshot.edges(level))
        assert (snapshot.uniform("u_density", level) * volumes).sum() == pytest.approx(mass, 1e-13)


@pytest.mark.parametrize("case, labels", [
    ("R-phi", ("x", "y")), ("r-phi", ("r cos φ", "r sin φ")), ("r-theta", ("R", "z"))])
def test_a_radius_and_an_angle_are_drawn_as_a_wedge(run, case, labels):
    result = curved_run(run, case, SLICE)
    snapshot = meshpack.load(result.snapshot().path)
    reduced = meshpack.reduced(next(result.folder.glob("*.final.h5")))
    assert reduced.coordinates == CASES[case].system
    radii, angles = reduced.edges
    outlined = snapshot.plot("prim_pressure", outlines=True, ax=new_axes())
    for ax in (outlined, reduced.plot(ax=new_axes())):
        assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_aspect()) == (*labels, 1)
        corners = np.asarray(ax.collections[0].get_coordinates())
        chords = (len(corners) - 1) // (len(angles) - 1)
        points = radii * np.exp(1j * angles[:, None])
        expected = np.stack([points.real, points.imag][::-1 if case == "r-theta" else 1], axis=-1)
        assert_allclose(corners[::chords], expected, atol=1e-14)
        values = ax.collections[0].get_array().reshape(-1, len(radii) - 1)
        assert_allclose(values[::chords], reduced["prim_pressure"], rtol=1e-13)
    for path, faces in zip(outlined.collections[1].get_paths(), snapshot.faces[0], strict=True):
        assert_allclose(np.unique(np.hypot(*path.vertices.T).round(9)), faces[[0, -1]], atol=1e-9)


def test_a_shell_has_north_up(run):
    snapshot = meshpack.load(curved_run(run, "r-theta-phi").snapshot().path)
    ax = snapshot.plot("prim_pressure", x1=1, ax=new_axes())
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_ylim()) == ("φ", "θ", (np.pi, 0))
    assert ax.get_title().endswith("r = 1")
    assert_array_equal(ax.collections[0].get_array().ravel(),
                       snapshot.uniform("prim_pressure", x1=1).T.ravel())
