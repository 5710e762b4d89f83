"""`job/problem_id = from_file` on cylindrical, spherical and stretched meshes, against NumPy."""

from dataclasses import dataclass, replace

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import test_from_file
from checks import assert_same_bits
from curved import Cells, bounds
from runner import mesh, within
from test_from_file import FIELD, ONE_STEP, TOTALS, WITH_FACES, conserved, random_gas

start_any = test_from_file.start


@pytest.fixture
def start(start_any):
    """With the faces in the snapshots of a gas that has them."""
    return lambda program, state, keys, *flags, **options: start_any(
        program, state, {**keys, **(WITH_FACES if program == "mhd" else {})}, *flags, **options)


def outer(x1, x2, x3):
    return np.einsum("i,j,k->kji", x1, x2, x3)


@dataclass(frozen=True)
class Domain:
    """Each axis is its root cells, its bounds, its ratio, and its boundary or one for each end."""
    system: str
    axes: tuple

    @property
    def cells(self):
        return [axis[0] for axis in self.axes]

    def on_level(self, level):
        """The same faces, from another root."""
        return replace(self, axes=tuple(
            (int(n * 2 ** level) if n > 1 else 1, lower, upper, ratio ** 2 ** -level, *ends)
            for n, lower, upper, ratio, *ends in self.axes))

    def faces(self):
        widths = [np.cumsum([0, *ratio ** np.arange(n)]) for n, _, _, ratio, *_ in self.axes]
        return [lower + (upper - lower) * sums / sums[-1]
                for (_, lower, upper, *_), sums in zip(self.axes, widths)]

    def keys(self, levels=0, cell=0):
        """In blocks of four cells, with refinement around one root cell on the diagonal."""
        keys = {**mesh(self.cells, [min(n, 4) for n in self.cells]),
                "parthenon/mesh/coordinates": self.system}
        for n, ((_, lower, upper, ratio, *ends), x) in enumerate(zip(self.axes, self.faces()), 1):
            keys |= within("parthenon/mesh", **{
                f"x{n}min": lower, f"x{n}max": upper, f"x{n}rat": ratio, f"ix{n}_bc": ends[0],
                f"ox{n}_bc": ends[-1]})
            if levels:
                first = min(cell, len(x) - 2)
                region = np.interp([first + 0.1, first + 0.2], np.arange(len(x)), x)
                keys |= {"parthenon/mesh/refinement": "static", **within(
                    "parthenon/static_refinement0", level=levels,
                    **{f"x{n}min": region[0], f"x{n}max": region[1]})}
        return keys

    def volumes(self):
        return volumes(self.system, self.faces())

    def gas(self, magnetized=True):
        """Random, with the field of random circulations on the edges that have a length."""
        state = random_gas(self.cells)
        if not magnetized:
            return state
        faces = self.faces()
        sizes = [areas(self.system, faces, axis) for axis in range(3)]
        random = np.random.default_rng(self.cells)
        edges = []
        for axis in range(3):
            values = random.uniform(-1, 1, state["density"].shape)
            for along, (n, *_, end) in enumerate(self.axes):
                extra = [(0, int(n > 1 and along == other != axis)) for other in (2, 1, 0)]
                values = np.pad(values, extra, "wrap" if end == "periodic" else "reflect")
            # Nothing may pass through a face that has no area, nor through a mirror.
            for along, (n, _, _, _, *ends) in enumerate(self.axes):
                for side in (0, -1):
                    if n > 1 and along != axis and ends[side] in ("reflecting", "polar"):
                        np.moveaxis(values, 2 - along, 0)[side] = 0
            edges.append(values * 0.2 * min(size[size > 0].min() for size in sizes))
        for axis, (name, area) in enumerate(zip(FIELD, sizes)):
            a, b = (axis + 1) % 3, (axis + 2) % 3
            flux = np.zeros_like(area)
            for edge, along, sign in ((b, a, 1), (a, b, -1)):
                if self.cells[along] > 1:
                    flux += sign * np.diff(edges[edge], axis=2 - along)
            state[name] = np.divide(flux, area, out=np.zeros_like(area), where=area > 0)
        return state


def volumes(system, faces):
    x1, x2, x3 = faces
    power = {"cartesian": 1, "cylindrical": 2, "spherical_polar": 3}[system]
    return outer(np.diff(x1 ** power) / power, np.diff(-np.cos(x2) if power == 3 else x2),
                 np.diff(x3))


def areas(system, faces, axis):
    """An inactive axis has one face, of which only the shape matters."""
    x1, x2, _ = faces
    factors = [np.diff(x) for x in faces]
    factors[axis] = np.ones_like(faces[axis])
    if system == "cylindrical" and axis != 1:
        factors[0] = x1 if axis == 0 else np.diff(x1 ** 2) / 2
    if system == "spherical_polar":
        factors[0] = x1 ** 2 if axis == 0 else np.diff(x1 ** 2) / 2
        factors[1] = [np.diff(-np.cos(x2)), np.sin(x2) * (x2 < np.pi - 1e-9), factors[1]][axis]
        if axis == 2 and len(x2) == 2:  # a sheet at the centroid
            size = np.diff(-np.cos(x2))
            factors[1] = size / np.sin(np.diff(np.sin(x2) - x2 * np.cos(x2)) / size)
    if len(faces[axis]) == 2:
        factors[axis] = np.ones(1)
    return outer(*factors)


def face_field(snapshot):
    """For each block, its faces and the three components on them."""
    with h5py.File(snapshot.path) as file:
        for values, *faces in zip(file["face_field"][...], *snapshot.faces):
            yield faces, [values[axis][tuple(
                slice(None if along == axis else len(faces[along]) - 1) for along in (2, 1, 0))]
                for axis in range(3)]


def assert_sound(result, domain):
    """Also after a step, whose first fill would show faces on which blocks disagree."""
    snapshot = result.snapshot("00000")
    assert snapshot["prim_density"].min() > 0 and snapshot["prim_pressure"].min() > 0
    assert -1e-15 <= snapshot["prim_scalar_0"].min() <= snapshot["prim_scalar_0"].max() <= 1 + 1e-15
    if "prim_" + FIELD[0] not in snapshot.components:
        return
    assert result.history()["relDivB"].max() < 1e-13
    for faces, field in face_field(snapshot):
        fluxes = {axis: areas(domain.system, faces, axis) * field[axis]
                  for axis in range(3) if domain.cells[axis] > 1}
        outflow = sum(np.diff(flux, axis=2 - axis) for axis, flux in fluxes.items())
        assert np.abs(outflow).max() <= 1e-12 * max(np.abs(f).max() for f in fluxes.values())


def totals(snapshot, domain):
    """Over each root cell of a domain that is nowhere finer than the snapshot."""
    index = tuple(np.searchsorted(faces, x) - 1
                  for faces, x in zip(domain.faces(), snapshot.centers()))[::-1]
    sums = {name: np.zeros(domain.cells[::-1]) for name in TOTALS}
    for name, total in sums.items():
        np.add.at(total, index, Cells(snapshot, domain.system).volumes * snapshot["cons_" + name])
    return sums


def assert_same_totals(snapshot, expected, domain):
    for name, total in totals(snapshot, domain).items():
        assert_allclose(total / domain.volumes(), expected[name] / domain.volumes(), rtol=0,
                        atol=1e-12, err_msg=name)


def totals_of_file(state, domain, level):
    split = [n for coarse, fine in zip(domain.cells[::-1], state["density"].shape)
             for n in (coarse, fine // coarse)]
    return {name: (values * domain.on_level(level).volumes()).reshape(split).sum(axis=(1, 3, 5))
            for name, values in conserved(state).items()}


ROUND = (1, 0, 2 * np.pi, 1, "periodic")
BALL = Domain("spherical_polar", ((8, 0, 2, 1.1, "reflecting", "outflow"),
                                  (8, 0, np.pi, 1, "polar"), ROUND))
SHELL = Domain("spherical_polar", ((8, 1, 3, 1.2, "outflow"), (4, 0, 1, 0.9, "reflecting"),
                                   (4, 0, 1, 1, "periodic")))
EQUATOR = Domain("spherical_polar", ((8, 1, 3, 1.1, "outflow"), (1, 1, 2, 1, "outflow"),
                                     (8, 0, 2 * np.pi, 1, "periodic")))
JET = Domain("cylindrical", ((8, 0, 1, 1.1, "polar", "outflow"), ROUND,
                             (8, -1, 1, 0.9, "periodic")))
DRUM = Domain("cylindrical", ((4, 0, 1, 1, "reflecting"), (8, 0, 2 * np.pi, 1, "periodic"),
                              (4, 0, 1, 1.2, "reflecting")))
SHEET = Domain("cartesian", ((8, 0, 1, 1.3, "periodic"), (8, -1, 1, 0.8, "outflow"),
                             (1, 0, 1, 1, "outflow")))
STEEP = Domain("spherical_polar", ((8, 0, 1, 3, "reflecting"), (8, 0, 1, 0.4, "polar", "outflow"),
                                   ROUND))


@pytest.mark.parametrize("domain", [BALL, DRUM, SHEET])
def test_the_same_resolution_is_taken_as_it_is(start, domain):
    state = domain.gas()
    snapshot = start("mhd", state, domain.keys()).snapshot("00000")
    index = tuple(np.searchsorted(faces, x) - 1
                  for faces, x in zip(domain.faces(), snapshot.centers()))[::-1]
    assert_array_equal(snapshot["prim_density"], state["density"][index])
    for name, values in conserved(state).items():
        assert_allclose(snapshot["cons_" + name], values[index], rtol=1e-14, err_msg=name)


@pytest.mark.parametrize("program, domain, finer, levels", [
    ("hydro", BALL, 2, 0), ("hydro", STEEP, 0, 2), ("mhd", BALL, 1, 3), ("mhd", JET, 1, 2),
    ("mhd", SHEET, 1, 2), ("mhd", EQUATOR, 1, 2), ("mhd", SHELL, 1, 2), ("mhd", DRUM, 0, 1)])
def test_other_resolutions_conserve(start, program, domain, finer, levels):
    state = domain.on_level(finer).gas(program == "mhd")
    result = start(program, state, {**domain.keys(levels), **ONE_STEP})
    assert set(result.snapshot("00000").levels) >= {levels}
    assert_same_totals(result.snapshot("00000"), totals_of_file(state, domain, finer), domain)
    assert_sound(result, domain)


def test_a_gas_that_is_linear_in_the_radius_is_prolonged_exactly(start):
    def centroids(lower, upper):
        return 0.75 * (upper ** 4 - lower ** 4) / (upper ** 3 - lower ** 3)

    domain = replace(BALL, axes=(BALL.axes[0], (1, 0, np.pi, 1, "outflow"), ROUND))
    r = domain.faces()[0]
    state = {"density": 1 + centroids(r[:-1], r[1:]), "pressure": np.ones(8)}
    snapshot = start("hydro", state, domain.keys(1)).snapshot("00000")
    lower, upper = (corner[0] for corner in bounds(snapshot))
    sloped = lower > 0.99 * r[1]
    assert set(snapshot.levels) == {0, 1}
    assert_allclose(snapshot["prim_density"][sloped], 1 + centroids(lower, upper)[sloped],
                    rtol=1e-13)


def test_a_uniform_field_along_the_pole_is_prolonged_to_second_order(start):
    def field(r, theta):
        """The exact means over the faces."""
        radial = (np.cos(theta[1:]) + np.cos(theta[:-1])) / 2
        return outer(np.ones_like(r), radial, [1]), outer(np.ones_like(r[1:]), -np.sin(theta), [1])

    def error(level):
        domain = BALL.on_level(level)
        state = {**domain.gas(False), **dict(zip(FIELD, field(*domain.faces()[:2])))}
        finer = {**domain.keys(1), **within("parthenon/static_refinement0", x1max=2, x2max=3.1),
                 **mesh(domain.cells)}
        snapshot = start("mhd", state, finer).snapshot("00000")
        assert set(snapshot.levels) == {1}
        return np.mean([np.abs(found - exact).mean() for faces, values in face_field(snapshot)
                        for found, exact in zip(values, field(*faces[:2]))])

    coarse, fine = error(1), error(2)
    assert fine < 2e-3 and coarse / fine > 3.4


@pytest.mark.parametrize("domain, levels", [(BALL, 2), (JET, 0), (SHELL, 1), (DRUM, 0), (SHEET, 2)])
def test_a_rounded_field_loses_its_divergence(start, domain, levels):
    state = domain.on_level(1).gas()
    keys = {**domain.keys(levels, cell=7), **ONE_STEP}
    exact = start("mhd", state, keys).snapshot("00000")
    result = start("mhd", {**state, **{name: state[name].astype("f4") for name in FIELD}}, keys)
    assert_sound(result, domain)
    strength = max(np.abs(state[name]).max() for name in FIELD)
    for name in FIELD:
        assert_allclose(result.snapshot("00000")["prim_" + name], exact["prim_" + name], rtol=0,
                        atol=1e-6 * strength)


def test_an_adaptive_mesh_has_the_same_bits_on_any_ranks(start):
    state = BALL.on_level(1).gas()
    state["density"] = np.ones_like(state["density"])
    state["density"][0, :2, 2:4] = 5
    state[FIELD[0]] = state[FIELD[0]].astype("f4")
    keys = {**BALL.keys(), **ONE_STEP,
            **within("parthenon/mesh", refinement="adaptive", numlevel=3),
            **within("parthenon/refinement0", field="prim_density", refine_tol=0.1)}
    result = start("mhd", state, keys)
    assert result.snapshot("00000").levels.max() == 2
    assert_allclose(result.history()["mass"][0],
                    (state["density"] * BALL.on_level(1).volumes()).sum(), rtol=1e-13)
    assert_sound(result, BALL)
    assert_same_bits(start("mhd", state, keys, ranks=3), result)


def test_the_divergence_is_that_of_the_true_areas(start):
    domain = replace(JET, axes=((8, 1, 3, 1, "outflow"), *JET.axes[1:]))
    state = {**domain.gas(False), FIELD[0]: np.ones((8, 1, 9))}
    refusal = start("mhd", state, domain.keys(), status=2).stderr
    assert "'magnetic_field_1' has a divergence of" in refusal
    state[FIELD[0]] /= domain.faces()[0]
    assert_sound(start("mhd", state, domain.keys()), domain)


def test_a_refusal_gives_the_true_position(start):
    state = SHEET.gas(False)
    state["density"][0, 2, 5] = -1
    x, y, _ = SHEET.on_level(1).faces()
    assert (f"at [0, 2, 5], near position ({x[11]:.6g}, {y[5]:.6g}, 0.5)"
            in start("hydro", state, SHEET.keys(), status=2).stderr)


@pytest.mark.parametrize("domain", [BALL, JET, SHEET])
def test_a_snapshot_on_its_own_mesh_and_on_others(start, domain):
    first = start("mhd", domain.on_level(2).gas(), {**domain.keys(2), **ONE_STEP})
    saved = first.snapshot()
    again = start("mhd", saved.path, domain.keys(2)).snapshot("00000")
    for name, values in saved.components.items():
        assert_array_equal(again[name], values, err_msg=name)
    for root, levels, common in [(-1, 0, domain.on_level(-1)), (1, 1, domain)]:
        result = start("mhd", saved.path, {**domain.on_level(root).keys(levels, 9), **ONE_STEP})
        assert_same_totals(result.snapshot("00000"), totals(saved, common), common)
        assert_sound(result, domain)


def square(system, ratio=1):
    return Domain(system, ((8, 1, 2, 1, "outflow"), (8, 1, 2, ratio, "outflow"),
                           (1, 0, 1, 1, "outflow")))


@pytest.mark.parametrize("saved, domain, cause", [
    (square("cartesian"), square("cylindrical"), "are Cartesian, and the mesh's are cylindrical"),
    (square("cylindrical"), square("cartesian"), "are cylindrical, and the mesh's are Cartesian"),
    (square("cylindrical"), square("spherical_polar"), "and the mesh's are spherical"),
    (square("cartesian", 1.1), square("cylindrical", 1.1), "its coordinates are Cartesian"),
    (square("cartesian", 1.01), square("cartesian"), "along x2 its cells are spaced otherwise"),
    (square("cylindrical"), square("cylindrical", 1.01), "along x2 its cells are spaced")])
def test_a_snapshot_of_another_geometry_is_refused(start, saved, domain, cause):
    path = start("hydro", saved.gas(False), saved.keys()).snapshot("00000").path
    assert cause in start("hydro", path, domain.keys(), ["-n"], status=2).stderr
