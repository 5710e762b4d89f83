"""Self-gravity: potentials, Jeans's waves, free fall, a star, and what is conserved."""

from typing import Any, Callable

import numpy as np
import pytest
from numpy.typing import NDArray

from gases import DENSITY_UNIT, ISOTHERMAL, UNITS, Gases, Grid, order
from phdf import Snapshot, datasets
from runner import Result, Runner, checkpoints, mesh, within

Array = NDArray[np.float64]
Keys = dict[str, Any]
Body = Callable[[Array, Array, Array], tuple[Array, Array]]  # gives the density and the potential

ON: Keys = within("gravity", self_gravity="true", four_pi_G=1)
ONLY_SOLVE: Keys = {**ON, "time/tlim": 1, "time/nlim": 0, "output0/variables": "prim, potential"}
VACUUM = 1e-12


def ball(radius: float, *center: float) -> Body:
    def body(x: Array, y: Array, z: Array) -> tuple[Array, Array]:
        s = ((x - center[0])**2 + (y - center[1])**2 + (z - center[2])**2) / radius**2
        inside = -1 / 6 + s / 6 - s**2 / 10 + s**3 / 42
        return (np.maximum(1 - s, 0)**2,
                radius**2 * np.where(s < 1, inside, -8 / 105 / np.sqrt(np.maximum(s, 1))))
    return body


def together(*bodies: Body) -> Body:
    def body(x: Array, y: Array, z: Array) -> tuple[Array, Array]:
        density, potential = np.sum([one(x, y, z) for one in bodies], axis=0)
        return density, potential
    return body


def plummer(x: Array, y: Array, z: Array) -> tuple[Array, Array]:
    """Less its density at an edge, where it ends."""
    core, edge = 0.3, 0.9
    r = np.sqrt((x + 0.05)**2 + y**2 + z**2)
    soft, soft_edge = np.hypot(r, core), np.hypot(edge, core)
    floor = 3 * core**2 / soft_edge**5
    mass = edge**3 * (1 / soft_edge**3 - floor / 3)
    inside = 1 / soft_edge - 1 / soft + floor * (edge**2 - r**2) / 6 - mass / edge
    return np.maximum(3 * core**2 / soft**5 - floor, 0), np.where(r < edge, inside, -mass / r)


TWO_SPHERES = together(ball(0.4, -0.35, -0.2, -0.25), ball(0.3, 0.45, 0.3, 0.1))


def cube(cells: int, levels: int = 1, boundary: str = "outflow") -> Grid:
    return Grid([cells] * 3, [cells // 4] * 3, -1, 1, boundary, levels)


def error_of(end: Snapshot, exact: Array) -> float:
    return float(np.abs(end["potential"] - exact).max() / np.abs(exact).max())


@pytest.mark.parametrize("body", [plummer, TWO_SPHERES], ids=["plummer", "two spheres"])
@pytest.mark.parametrize("levels", [1, 2])
def test_an_isolated_potential_is_of_second_order(gas: Gases, body: Body, levels: int) -> None:
    def error(cells: int) -> float:
        grid = cube(cells, levels)
        end = gas(grid, {"density": body(grid.x, grid.y, grid.z)[0] + VACUUM},
                  ONLY_SOLVE).snapshot()
        exact = body(*end.centers())[1]
        assert error_of(end, exact) < 10 / cells**2
        return float(end.mean(np.abs(end["potential"] / exact - 1)))

    coarse, fine = map(error, (32, 64))
    assert order((coarse, fine)) > 1.8 and fine < 5e-4


def test_a_tolerance_is_met(gas: Gases) -> None:
    grid = Grid([32, 32])
    density = np.random.default_rng(1).uniform(1, 2, grid.x.shape)
    end = gas(grid, {"density": density}, {**ONLY_SOLVE, "gravity/tolerance": 1e-11}).snapshot()
    potential = end.grid("potential")
    laplacian = 32**2 * sum(np.roll(potential, step, axis) - potential
                            for step in (-1, 1) for axis in (1, 2))
    source = density - density.mean()
    assert np.linalg.norm(laplacian - source) < 1e-11 * np.linalg.norm(source)


def shaped(coordinates: str, *axes: tuple[int, float, float, str, str]) -> Grid:
    """Each axis has its cells, its two ends and their boundaries."""
    grid = Grid([axis[0] for axis in axes])
    grid.keys["mesh/coordinates"] = coordinates
    for n, (cells, lower, upper, inner, outer) in enumerate(axes, 1):
        grid.keys |= within("mesh", **{f"x{n}min": lower, f"x{n}max": upper,
                                       f"ix{n}_bc": inner, f"ox{n}_bc": outer})
        grid.nodes[n - 1] = np.linspace(lower, upper, cells + 1)
    grid.x, grid.y, grid.z = grid.places()
    return grid


def in_space(coordinates: str, a: Array, b: Array, c: Array) -> tuple[Array, Array, Array]:
    if coordinates == "spherical_polar":
        return a * np.sin(b) * np.cos(c), a * np.sin(b) * np.sin(c), a * np.cos(b)
    return (a * np.cos(b), a * np.sin(b), c) if coordinates == "cylindrical" else (a, b, c)


OPEN, WALL, ROUND = "outflow", "reflecting", ("periodic", "periodic")
ON_THE_AXIS = together(ball(0.3, 0, 0, 0.5), ball(0.3, 0, 0, -0.5))
SHAPES: dict[str, tuple[str, Body, list[tuple[int, float, float, str, str]]]] = {
    "octant": ("cartesian", together(*(ball(0.4, x, y, z) for x in (-0.3, 0.3) for y in (-0.2, 0.2)
                                       for z in (-0.1, 0.1))),
               [(16, 0, 1, WALL, OPEN), (16, -1, 0, OPEN, WALL), (16, 0, 1, WALL, OPEN)]),
    "closed box": ("cartesian", TWO_SPHERES, [(24, -1, 1, WALL, WALL)] * 3),
    "sphere": ("spherical_polar", ball(0.7, 0, 0, 0), [(32, 0, 1, WALL, OPEN)]),
    "hemisphere with a hole": ("spherical_polar", ON_THE_AXIS,
                               [(32, 0.05, 1.3, OPEN, OPEN), (32, 0, np.pi / 2, "polar", WALL)]),
    "axisymmetric": ("cylindrical", together(ball(0.3, 0, 0, 0.4), ball(0.4, 0, 0, -0.2)),
                     [(32, 0, 1, "polar", OPEN), (1, 0, 2 * np.pi, *ROUND),
                      (64, -1, 1, OPEN, OPEN)]),
    "half a cylinder": ("cylindrical", together(ball(0.35, 0.4, 0.3, 0), ball(0.35, -0.4, -0.3, 0)),
                        [(16, 0.05, 1.4, OPEN, OPEN), (24, 0, np.pi, *ROUND),
                         (16, 0, 1.4, WALL, OPEN)])}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_mesh_stands_for_its_images_too(gas: Gases, shape: str) -> None:
    coordinates, body, axes = SHAPES[shape]
    grid = shaped(coordinates, *axes)
    density = body(*in_space(coordinates, grid.x, grid.y, grid.z))[0]
    end = gas(grid, {"density": density + VACUUM}, ONLY_SOLVE).snapshot()
    assert error_of(end, body(*in_space(coordinates, *end.centers()))[1]) < 0.02


def test_the_pull_is_right_across_an_axis(gas: Gases) -> None:
    grid = shaped("cylindrical", (24, 0, 1.2, "polar", OPEN), (24, 0, 2 * np.pi, *ROUND),
                  (24, 0, 1.2, WALL, OPEN))
    x, y, z = in_space("cylindrical", grid.x, grid.y, grid.z)
    dt = 1e-9
    end = gas(grid, {"density": ball(0.35, 0.5, 0, 0)(x, y, z)[0] + 1e-6, "pressure": 1e-9},
              {**ON, "time/tlim": dt}).snapshot()
    pull = 8 / 105 * 0.35**3 / ((x - 0.5)**2 + y**2 + z**2)**1.5
    outward = pull * (0.5 * np.cos(grid.y) - grid.x)
    np.testing.assert_allclose(end.grid("prim_velocity_1")[..., 0] / dt, outward[..., 0],
                               atol=0.05 * outward[..., 0].max())


def test_mass_may_lie_farther_from_the_centre_than_the_boundary(gas: Gases) -> None:
    grid = shaped("cartesian", (64, -2, 2, OPEN, OPEN), *[(32, -1, 1, OPEN, OPEN)] * 2)
    body = together(ball(0.4, -1.3, 0, 0), ball(0.4, 1.3, 0.1, 0))
    end = gas(grid, {"density": body(grid.x, grid.y, grid.z)[0] + VACUUM}, ONLY_SOLVE).snapshot()
    assert error_of(end, body(*end.centers())[1]) < 0.015


def jeans_error(run: Runner, cells: list[int], keys: Keys) -> float:
    result = run("jeans", {**mesh(cells, [n // 2 for n in cells]), **keys})
    return float(np.loadtxt(result.folder / "jeans-errors.dat")[4])


@pytest.mark.parametrize("keys", [
    {}, {"time/integrator": "vl2"}, {**ISOTHERMAL, "time/integrator": "rk3"},
    {"gravity/four_pi_G": 60, "time/tlim": 0.3}], ids=str)
def test_a_jeans_wave_swings_or_grows_at_second_order(run: Runner, keys: Keys) -> None:
    coarse, fine = (jeans_error(run, [n, n // 2], keys) for n in (32, 64))
    assert order((coarse, fine)) > 1.7 and fine < 2e-7


def test_a_cold_cloud_falls_in_its_free_fall_time(run: Runner) -> None:
    keys = {**mesh([256]), **within("problem/collapse", omega=0, amp=0, density_ambient=1e-3),
            **within("mesh", coordinates="spherical_polar", x1min=0, ix1_bc=WALL, x2min=0,
                     x2max=np.pi, x3min=0, x3max=2 * np.pi, refinement="none"),
            "hydro/iso_sound_speed": 0.01, "time/tlim": 0.5 + 1 / np.pi}  # to half its radius
    density = run("collapse", keys).snapshot().grid("prim_density")[0, 0]
    np.testing.assert_allclose(density[8:48], 8, rtol=0.01)


def test_the_mesh_follows_the_jeans_length(run: Runner) -> None:
    keys = {**mesh([16, 1, 16], [8, 1, 8]), "problem/collapse/amp": 0,
            **within("mesh", coordinates="cylindrical", x1min=0, ix1_bc="polar", x2min=0,
                     x2max=2 * np.pi, x3min=0, ix3_bc=WALL)}
    end = run("collapse", keys).snapshot()
    cells = 2 * np.pi * 0.2 / np.sqrt(end["prim_density"].max(axis=(1, 2, 3))) * 8 * 2**end.levels
    assert end.levels.max() == 6 and cells[end.levels < 6].min() > 7.5


def polytrope(gas: Gases, cells: int) -> tuple[float, float]:
    """An octant of one of index 1, for a crossing of sound. Its drift, and that of its energy."""
    def density(x: Array, y: Array, z: Array) -> Array:
        return np.maximum(np.sinc(np.minimum(np.sqrt(x**2 + y**2 + z**2), 1)), 1e-4)

    grid = shaped("cartesian", *[(cells, 0, 1.25, WALL, "diode")] * 3)
    start = density(grid.x, grid.y, grid.z)
    result = gas(grid, {"density": start, "pressure": start**2 / 2},
                 {**ON, "gravity/four_pi_G": np.pi**2, "hydro/gamma": 2, "time/tlim": 1,
                  "hydro/first_order_flux_correct": "true"})
    end, history = result.snapshot(), result.history()
    return (end.mean(np.abs(end["prim_density"] - density(*end.centers()))) / start.mean(),
            np.ptp(history["tot-E"] + history["pot-E"]) / -history["pot-E"][0])


def test_a_polytrope_stays_put_and_keeps_its_energy(gas: Gases) -> None:
    drifts, energies = zip(*(polytrope(gas, cells) for cells in (16, 32)))
    assert order(drifts) > 1.5 and drifts[1] < 0.01
    assert order(energies) > 1.5 and energies[1] < 1.5e-3


def lumps(gas: Gases, boundary: str, levels: int, keys: Keys, **options: Any) -> Result:
    grid = cube(16, levels, boundary)
    state = {"density": TWO_SPHERES(grid.x, grid.y, grid.z)[0] + 0.01, "pressure": 0.01}
    if keys.get("hydro/fluid") == "mhd":
        state |= grid.curl(lambda x, y, z: (0, 0, 0), (0.03, 0, 0.03))
    return gas(grid, state, {**ON, "gravity/four_pi_G": 5, "time/tlim": 9, "time/nlim": 6, **keys},
               **options)


@pytest.mark.parametrize("levels, keys", [(1, {}), (1, {"gravity/tolerance": 1e-3}), (2, {})])
def test_momentum_is_conserved(gas: Gases, levels: int, keys: Keys) -> None:
    history = lumps(gas, "periodic", levels, keys).history()
    scale = np.sqrt(history["mass"][-1] * history["KE"][-1])
    assert scale > 1e-3
    assert max(np.abs(history[f"{axis}-mom"]).max() for axis in "123") < 1e-14 * scale


def test_the_potential_includes_the_others(gas: Gases) -> None:
    keys = {"time/nlim": 0, "output0/variables": "prim, potential"}
    alone, both = (lumps(gas, OPEN, 1, {**keys, **more}) for more in ({}, {"hydro/grav_acc2": 3}))
    end = both.snapshot()
    external = -3 * end.centers()[1]
    np.testing.assert_allclose(end["potential"] - alone.snapshot()["potential"], external)
    assert both.history()["pot-E"] - alone.history()["pot-E"] == pytest.approx(
        8 * end.mean(end["prim_density"] * external))


def test_units_give_the_constant(gas: Gases) -> None:
    grid = Grid([32])
    keys = {**ONLY_SOLVE, **UNITS}
    del keys["gravity/four_pi_G"]
    state = {"density": 2 + np.sin(2 * np.pi * grid.x)}
    ratio = (gas(grid, state, keys).snapshot()["potential"]
             / gas(grid, state, ONLY_SOLVE).snapshot()["potential"])
    np.testing.assert_allclose(ratio, 4 * np.pi * 6.6743e-8 * DENSITY_UNIT * 3e11**2)


@pytest.mark.parametrize("boundary, keys", [
    ("periodic", {"hydro/fluid": "mhd", "hydro/nscalars": 1, "gravity/tolerance": 1e-4}),
    ("diode", {**within("gravity", GM=0.01, softening=0.3), "mesh/refinement": "adaptive",
               "mesh/numlevel": 2,
               **within("refinement", type="jeans", cells_per_jeans_length=3)})])
def test_bits_depend_on_no_ranks_restart_or_output(
        gas: Gases, run: Runner, boundary: str, keys: Keys) -> None:
    quiet = lumps(gas, boundary, 1, {**keys, **checkpoints(dn=100), "output1/dn": -1,
                                     "output1/dt": -1})
    watched = lumps(gas, boundary, 1, {**keys, **checkpoints(dn=3), "output0/dt": 1e-9,
                                       "output0/variables": "potential"}, ranks=3)
    resumed = run.restart("mhd" if "hydro/fluid" in keys else "hydro",
                          watched.checkpoint("00001"), ranks=2)
    for other in (watched, resumed):
        np.testing.assert_array_equal(datasets(other.checkpoint())["cons"],
                                      datasets(quiet.checkpoint())["cons"])
    np.testing.assert_array_equal(resumed.snapshot()["potential"], watched.snapshot()["potential"])


@pytest.mark.parametrize("deck, keys, words", [
    ("sod", ON, "endless sheet"),
    ("sod", {"gravity/self_gravity": "true"}, "gravity/four_pi_G"),
    ("collapse", within("mesh", ix1_bc="periodic", ox1_bc="periodic"), "periodic along x1"),
    ("collapse", within("mesh", coordinates="cylindrical", x1min=1, x2min=0), "whole number"),
    ("collapse", {"gravity/self_gravity": "false"}, "refinement/type"),
    ("collapse", {"gravity/tolerance": 0}, "gravity/tolerance"),
    ("collapse", {"refinement0/field": "potential"}, "static region")])
def test_what_has_no_meaning_is_refused(run: Runner, deck: str, keys: Keys, words: str) -> None:
    assert words in run(deck, {**keys, "time/nlim": 0}, status=2).stderr
