"""Viscosity, conduction and resistivity on curved and stretched meshes, against exact solutions."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from checks import assert_same_bits
from curved import Cells
from gases import assert_steady, order
from runner import checkpoints, mesh, within
from test_from_file_curved import Domain, areas

SPHERICAL, CYLINDRICAL = "spherical_polar", "cylindrical"
VISCOUS = within("diffusion", viscosity="isotropic", mom_diff_coeff_code=1)
CONDUCTIVE = within("diffusion", conduction="isotropic", thermal_diff_coeff_code=1.5)
RESISTIVE = within("diffusion", resistivity="ohmic", ohm_diff_coeff_code=1)
PROCESSES = {"viscosity": VISCOUS, "conduction": CONDUCTIVE, "resistivity": RESISTIVE}
FROZEN = {"hydro/riemann": "none", "diffusion/rkl2_max_dt_ratio": 20, "time/cfl": 0.8}
ROUND = (1, 0, 2 * np.pi, 1, "periodic")
VELOCITY = [f"velocity_{n}" for n in "123"]
FIELD = [f"magnetic_field_{n}" for n in "123"]


def frame(system, x):
    """The x, y and z of some positions, and their three unit vectors."""
    zero = 0 * x[0]
    if system == "cartesian":
        return np.array(x), np.eye(3).reshape(3, 3, *[1] * zero.ndim)
    phi = x[2] if system == SPHERICAL else x[1]
    out, up = np.array([np.cos(phi), np.sin(phi), zero]), np.array([zero, zero, zero + 1])
    around = np.cross(up, out, axis=0)
    if system == CYLINDRICAL:
        return x[0] * out + x[2] * up, np.array([out, around, up])
    radial = np.sin(x[1]) * out + np.cos(x[1]) * up
    return x[0] * radial, np.array([radial, np.cross(around, radial, axis=0), around])


def places(domain, *on_faces):
    lines = [faces if axis in on_faces and faces.size > 2 else (faces[1:] + faces[:-1]) / 2
             for axis, faces in enumerate(domain.faces())]
    return np.meshgrid(*lines[::-1], indexing="ij")[::-1]


def face_field(domain, potential):
    """The curl of `potential(x)`, by Stokes's theorem."""
    faces = domain.faces()

    def circulation(axis):
        x = places(domain, (axis + 1) % 3, (axis + 2) % 3)
        scales = {"cartesian": (1, 1, 1), CYLINDRICAL: (1, x[0], 1),
                  SPHERICAL: (1, x[0], x[0] * np.sin(x[1]))}[domain.system]
        return potential(x)[axis] * scales[axis] * np.diff(faces[axis]).reshape(-1, *[1] * axis)

    field = {}
    for axis, name in enumerate(FIELD):
        a, b, area = (axis + 1) % 3, (axis + 2) % 3, areas(domain.system, faces, axis)
        flux = sum(sign * np.diff(circulation(edge), axis=2 - along)
                   for edge, along, sign in ((b, a, 1), (a, b, -1)) if domain.cells[along] > 1)
        field[name] = np.divide(flux, area, out=np.zeros_like(area), where=area > 0)
    return field


def evolve(gas, domain, state, keys, levels=0, cell=0, **options):
    grid = SimpleNamespace(keys=domain.keys(levels, cell), x=places(domain)[0])
    return gas(grid, state, {**FROZEN, **keys}, **options)


class Puff:
    """A Gaussian G that spreads in space, and vectors from it that obey the same equation."""

    def __init__(self, system, center, direction, x, time):
        points, self.units = frame(system, x)
        self.offset, self.direction = points, 0 * points
        for axis in range(3):
            self.offset[axis] -= center[axis]
            self.direction[axis] = direction[axis]
        self.spread = 0.06 + 4 * time
        self.squared = (self.offset**2).sum(axis=0) / self.spread
        self.height = 1e-6 * (0.06 / self.spread)**1.5 * np.exp(-self.squared)

    def local(self, vector):
        return (self.units * self.height * vector).sum(axis=1)

    def gradient(self):
        return self.local(-2 / self.spread * self.offset)

    def curl(self):
        """Of G times the direction."""
        return self.local(2 / self.spread * np.cross(self.direction, self.offset, axis=0))

    def potential(self):
        return self.local(self.direction) + self.curl() / 4

    def swirl(self):
        """The curl of that."""
        along = (self.direction * self.offset).sum(axis=0) / self.spread
        return self.curl() + self.local(
            (along * self.offset + (1 - self.squared) * self.direction) / self.spread)


UP, ASKEW = (0, 0, 1), (0.6, 0.48, 0.64)
# Each is a domain, and the centre and direction of a puff that fades before its ends.
PUFFS = {
    "R-z": (Domain(CYLINDRICAL, ((16, 0, 1, 1.03, "polar", "outflow"), ROUND,
                                 (24, -1, 1, 1, "outflow"))), (0, 0, 0), UP),
    "r-theta": (Domain(SPHERICAL, ((24, 0.4, 2.4, 1.02, "outflow"),
                                   (16, 0, 0.9, 1, "polar", "outflow"), ROUND)), (0, 0, 1.4), UP),
    "R-phi-z": (Domain(CYLINDRICAL, ((12, 0.5, 2.3, 1.02, "outflow"), (12, -0.7, 0.7, 1, "outflow"),
                                     (12, -0.9, 0.9, 1, "outflow"))), (1.4, 0, 0), ASKEW),
    "r-theta-phi": (Domain(SPHERICAL, ((12, 0.7, 2.5, 1.02, "outflow"),
                                       (12, 0.3, 1.5, 1.02, "outflow"),
                                       (12, -0.8, 0.8, 1, "outflow"))), (1.25, 0, 1), ASKEW),
    "pole": (Domain(SPHERICAL, ((12, 0.7, 2.5, 1.02, "outflow"), (8, 0, 0.7, 1, "polar", "outflow"),
                                (8, 0, 2 * np.pi, 1, "periodic"))), (0.08, 0.04, 1.6), ASKEW)}


def puff_error(gas, name, process, level, keys):
    root, center, direction = PUFFS[name]
    domain = root.on_level(level)

    def puff(x, time=0):
        return Puff(domain.system, center, direction, x, time)

    def exact(x, time):
        if process == "viscosity":
            return dict(zip(VELOCITY, puff(x, time).swirl() + puff(x, 4 * time / 3).gradient()))
        if process == "conduction":
            return {"pressure": 1 + puff(x, time).height}
        return dict(zip(FIELD, puff(x, time).swirl()))

    state = (face_field(domain, lambda x: puff(x).potential()) if process == "resistivity"
             else exact(places(domain), 0))
    blocks = mesh(domain.cells, [max(n // 2, 1) for n in domain.cells])
    end = evolve(gas, domain, state, {**PROCESSES[process], **blocks, "time/tlim": 0.003,
                                      **keys}).snapshot()
    now, before = (np.array(list(exact(end.centers(), time).values())) for time in (end.time, 0))
    found = np.array([end["prim_" + name] for name in state])
    cells = Cells(end, domain.system)
    error, change = (cells.mean(np.abs(each - now).sum(axis=0)) for each in (found, before))
    return error / change


@pytest.mark.parametrize("process", PROCESSES)
@pytest.mark.parametrize("name, integrator", [("R-z", "unsplit"), ("r-theta", "unsplit"),
                                              ("R-phi-z", "rkl2"), ("r-theta-phi", "rkl2"),
                                              ("pole", "rkl2")])
def test_a_puff_spreads_to_second_order(gas, name, integrator, process):
    ratio = 200 if name == "pole" else 20
    keys = within("diffusion", integrator=integrator, rkl2_max_dt_ratio=ratio)
    coarse, fine = (puff_error(gas, name, process, level, keys) for level in (0, 1))
    # The cells around a pole are of first order, and on these meshes they are many.
    assert order((coarse, fine)) > (1.6 if name == "pole" else 1.8) and fine < 0.1


BALL = Domain(SPHERICAL, ((8, 0, 1, 1.1, "reflecting"), (8, 0, np.pi, 1, "polar"), ROUND))
CAN = Domain(CYLINDRICAL, ((8, 0, 1, 1.1, "polar", "reflecting"), ROUND,
                           (8, 0, 1, 0.9, "reflecting")))
TUBE = Domain(CYLINDRICAL, ((8, 0, 1, 1.1, "polar", "reflecting"), (8, 0, 2 * np.pi, 1, "periodic"),
                            (4, 0, 1, 0.9, "periodic")))
SHELL = Domain(SPHERICAL, ((8, 0.5, 1, 1.1, "reflecting"), (8, 0.4, 2, 0.9, "reflecting"),
                           (4, 0, 1, 1, "periodic")))


def spin(snapshot, system):
    cells = Cells(snapshot, system)
    momentum = snapshot["prim_density"] * snapshot["prim_velocity_" + cells.around]
    return (cells.volumes * cells.arms * momentum).sum()


def noise(domain, seed):
    return np.random.default_rng(seed).uniform(-1, 1, domain.cells[::-1])


@pytest.mark.parametrize("domain", [BALL, CAN, TUBE, SHELL])
def test_a_rigid_rotation_is_free_of_stress(gas, domain):
    whole = {**VISCOUS, **mesh(domain.cells, domain.cells), "time/tlim": 1}
    cells = Cells(evolve(gas, domain, {}, {**whole, "time/nlim": 0}).snapshot(), domain.system)
    around = "velocity_" + cells.around
    end = evolve(gas, domain, {around: cells.arms[0], "density": 2 + noise(domain, 1)},
                 {**whole, "time/nlim": 10}).snapshot()
    for name in VELOCITY:
        assert_allclose(end["prim_" + name], cells.arms * (name == around), atol=1e-13)
    assert_allclose(end["prim_pressure"], 1, rtol=1e-13)


@pytest.mark.parametrize("domain, integrator", [(BALL, "rkl2"), (CAN, "unsplit"), (TUBE, "rkl2"),
                                                (SHELL, "unsplit")])
def test_energy_and_angular_momentum_are_conserved_across_levels(gas, domain, integrator):
    state = {"density": 2 + noise(domain, 1), "pressure": 3 + noise(domain, 2),
             **{name: 0.5 + noise(domain, 3 + n) / 2 for n, name in enumerate(VELOCITY)}}
    result = evolve(gas, domain, state, {**VISCOUS, **CONDUCTIVE, "time/tlim": 1, "time/nlim": 3,
                                         "diffusion/integrator": integrator}, levels=1)
    assert set(result.snapshot().levels) == {0, 1} and np.ptp(result.history()["KE"]) > 1e-4
    assert_steady([spin(snapshot, domain.system) for snapshot in result.snapshots()], 1e-12)
    assert_steady(result.history()["tot-E"])


@pytest.mark.parametrize("domain", [BALL, CAN, TUBE])
@pytest.mark.parametrize("process", PROCESSES)
def test_noise_fades_at_the_longest_step(gas, domain, process):
    def rough_potential(x):
        """It is periodic, and zero on the walls and the axis."""
        periodic = [axis[4] == "periodic" for axis in domain.axes]
        return 1e-3 * np.prod([np.cos(6 * np.pi * y / upper) if wraps
                               else np.sin(6 * np.pi * y / upper) for y, wraps, (_, _, upper, *_)
                               in zip(x, periodic, domain.axes)], axis=0) * np.ones((3, 1, 1, 1))

    state = {"viscosity": {name: noise(domain, n) for n, name in enumerate(VELOCITY)},
             "conduction": {"pressure": 2 + noise(domain, 0)},
             "resistivity": face_field(domain, rough_potential)}[process]
    result = evolve(gas, domain, {"pressure": 10, **state}, {
        **PROCESSES[process], **within("time", cfl=1, integrator="rk1", nlim=300, tlim=9)})
    start, end = (max(np.ptp(snapshot["prim_" + name]) for name in state)
                  for snapshot in result.snapshots())
    assert end < start / 2


def test_an_even_current_along_the_axis_stays_and_heats_evenly(gas):
    domain = Domain(CYLINDRICAL, ((8, 0, 1, 1, "polar", "extrapolate_1"), ROUND,
                                  (1, 0, 1, 1, "outflow")))
    radius = places(domain)[0]
    state = {**face_field(domain, lambda x: 0 * np.array(x)), FIELD[1]: radius}
    end = evolve(gas, domain, state, {**RESISTIVE, "time/tlim": 1e-3, "time/nlim": 1,
                                      "time/integrator": "rk1"}).snapshot()
    assert_allclose(end.grid("prim_" + FIELD[1]), radius, rtol=1e-12)
    assert_allclose(1.5 * (end["prim_pressure"] - 1) / end.time, 4, rtol=1e-9)


def test_heat_follows_a_field_that_crosses_the_cells(gas):
    def error(level):
        domain = PUFFS["r-theta"][0].on_level(level)

        def exact(x, time):
            points = frame(SPHERICAL, x)[0]
            spread = 0.06 + 4 * time
            return 1e-6 * np.sqrt(0.06 / spread) * np.exp(
                -(points[0]**2 + points[1]**2) / 0.06 - (points[2] - 1.4)**2 / spread)

        upright = face_field(domain, lambda x: (0 * x[0], 0 * x[0], x[0] * np.sin(x[1]) / 2))
        end = evolve(gas, domain, {**upright, "pressure": 1 + exact(places(domain), 0)},
                     {**CONDUCTIVE, "diffusion/conduction": "anisotropic", "time/tlim": 0.003})
        end = end.snapshot()
        return np.abs(end["prim_pressure"] - 1 - exact(end.centers(), end.time)).mean()

    assert order(map(error, (0, 1))) > 1.6


def test_viscosity_conserves_through_a_remesh(run):
    case = {**SHELL.keys(), "job/problem_id": "torus", "gravity/GM": 1, "time/nlim": 2, **VISCOUS,
            "problem/torus/density_ambient": 0.05, "mesh/refinement": "adaptive",
            "mesh/numlevel": 2, "mesh/derefine_count": 1, **checkpoints(dn=99),
            **within("refinement", type="maxdensity", maxdensity_refine_above=9,
                     maxdensity_deref_below=1e-4)}
    first = run("blast_spherical", case)
    later = run.restart("hydro", first.checkpoint(),
                        {"time/nlim": 5, "refinement/maxdensity_refine_above": 1e-3})
    assert set(later.snapshot().levels) == {1}
    assert_steady([spin(each.snapshot(), SPHERICAL) for each in (first, later)], 1e-12)


def test_all_three_have_the_same_bits_on_any_ranks_and_across_a_restart(run, tmp_path):
    case = {**mesh([24, 16], [8, 8]), "mesh/x1rat": 1.1, "time/nlim": 6, **checkpoints(dn=3),
            **VISCOUS, **CONDUCTIVE, **RESISTIVE, "hydro/riemann": "hlle",
            "diffusion/integrator": "rkl2",
            "diffusion/rkl2_max_dt_ratio": 10,
            "mesh/refinement": "static",
            **within("static_refinement0", level=1, x1min=0.9, x1max=1, x2min=1.4, x2max=1.5)}
    whole = run("torus", case)
    assert set(whole.snapshot().levels) == {0, 1} and whole.history()["relDivB"].max() < 1e-13
    assert_same_bits(run("torus", case, ranks=3), whole)
    again = run.restart("mhd", whole.checkpoint("00001"), ranks=2, folder=tmp_path).snapshot()
    for name, values in whole.snapshot().components.items():
        assert np.array_equal(again[name], values), name
