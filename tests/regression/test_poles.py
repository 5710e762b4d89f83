"""Gas and fields that cross the axis of a mesh with cells along φ."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import test_from_file
from checks import assert_conserved, assert_positive
from curved import Cells
from runner import HISTORY_EVERY_CYCLE, checkpoints, mesh, within
from test_curved import CYLINDRICAL, SPHERICAL, UNREFINED, domain, with_mhd
from test_from_file import FIELD
from test_from_file_curved import Domain, areas, outer

start = test_from_file.start

TURN = (0, 2 * np.pi, "periodic")
BALL = domain(SPHERICAL, (0.5, 1.5, "reflecting"), (0, np.pi, "polar"), TURN)
DRUM = domain(CYLINDRICAL, (0, 1, "polar", "reflecting"), TURN, (-0.5, 0.5, "reflecting"))


def local(system, x, vector):
    """The mesh's components of a vector that is given along x and y."""
    phi = x[2] if system == SPHERICAL else x[1]
    outward = vector[0] * np.cos(phi) + vector[1] * np.sin(phi)
    around = vector[1] * np.cos(phi) - vector[0] * np.sin(phi)
    if system == SPHERICAL:
        return np.array([outward * np.sin(x[1]), outward * np.cos(x[1]), around])
    return np.array([outward, around, 0 * phi])


def field_along_x(grid):
    """Its exact means over the faces, and its limit on those in the axis."""
    x1, x2, x3 = faces = grid.faces()
    if grid.system == CYLINDRICAL:
        return [outer(np.ones_like(x1), np.diff(np.sin(x2)) / np.diff(x2), [1]),
                outer(np.ones_like(x1[1:]), -np.sin(x2), [1])]
    radial = outer(x1 ** 2, np.diff(x2 / 2 - np.sin(2 * x2) / 4), np.diff(np.sin(x3)))
    return [radial / areas(SPHERICAL, faces, 0),
            outer(np.ones_like(x1[1:]), np.cos(x2), np.diff(np.sin(x3)) / np.diff(x3)),
            outer(np.ones_like(x1[1:]), np.ones_like(x2[1:]), -np.sin(x3))]


@pytest.mark.parametrize("system", [CYLINDRICAL, SPHERICAL])
@pytest.mark.parametrize("program", ["hydro", "mhd"])
def test_a_uniform_wind_and_field_pass_through_the_axis(start, system, program):
    wind = (0.3, 0.4)

    def errors(n):
        """The largest and the mean within a quarter of the way from the axis."""
        outward, turn = (n, 0, 1, 1, "polar", "extrapolate_2"), (2 * n, 0, 2 * np.pi, 1, "periodic")
        grid = Domain(system, (outward, turn, (1, 0, 1, 1, "outflow")) if system == CYLINDRICAL
                      else ((4, 0.8, 1.2, 1, "extrapolate_2"), outward, turn))
        centers = np.meshgrid(*[(x[1:] + x[:-1]) / 2 for x in grid.faces()[::-1]], indexing="ij")
        ones = np.ones_like(centers[0])
        state = {"density": ones, "pressure": ones, "scalar_0": ones, **{
            f"velocity_{axis}": v for axis, v in enumerate(local(system, centers[::-1], wind), 1)}}
        if program == "mhd":
            state |= dict(zip(FIELD, field_along_x(grid)))
        result = start(program, state, {**grid.keys(), "time/nlim": -1, "time/tlim": 0.05})
        end = result.snapshot()
        x = end.centers()
        near = x[int(system == SPHERICAL)] < 0.25
        found = [end["prim_density"] - 1,
                 np.array([end[f"prim_velocity_{n}"] for n in "123"]) - local(system, x, wind)]
        if program == "mhd":
            assert result.history()["relDivB"].max() < 1e-13
            found.append(np.array([end["prim_" + n] for n in FIELD]) - local(system, x, (1, 0)))
        return np.array([[size(np.abs(error[..., near])) for error in found]
                         for size in (np.max, np.mean)])

    coarse, fine = errors(8), errors(16)
    assert fine[0].max() < 0.016
    assert np.log2(coarse[1] / fine[1]).min() > 1.5


def test_a_blast_that_crosses_the_axis_stays_round(run):
    result = run("blast_cylindrical", {
        **DRUM, **mesh([32, 64], [16, 32]), **UNREFINED, "time/tlim": 0.1,
        **within("problem/blast", x1_0=0.2, x2_0=0, radius_outer=0.12)})
    snapshot = result.snapshot()
    cells = Cells(snapshot, CYLINDRICAL)
    x, y = cells.places[0] - 0.2, cells.places[1]
    sector = np.floor(np.arctan2(y, x) / (np.pi / 8))
    shocked = snapshot["prim_pressure"] > 0.3
    radii = [np.hypot(x, y)[shocked & (sector == n)].max() for n in range(-8, 8)]
    assert min(radii) > 0.28 and np.ptp(radii) < cells.widths.max()
    assert_conserved(result, "mass", "tot-E")


@pytest.mark.parametrize("keys", [
    {**BALL, **mesh([8, 8, 12], [4, 4, 4]), **within("problem/blast", x1_0=0.7, x2_0=0.2, x3_0=1)},
    {**DRUM, **mesh([8, 8, 8], [4, 4, 4]), **within("problem/blast", x1_0=0.1, x2_0=1, x3_0=-0.3)}])
def test_remeshes_keep_the_mass_no_divergence_and_the_bits_of_any_ranks(run, keys):
    def refining(above):
        return within("refinement", type="maxdensity", maxdensity_refine_above=above,
                      maxdensity_deref_below=0.95 * above)

    case = {**keys, **refining(2), "mesh/x1rat": 1.05, "mesh/numlevel": 2, "time/nlim": 6,
            **within("problem/blast", radius_outer=0.2, b0=1, angle=30, pressure_ambient=1e-3,
                     pressure_ratio=1e4, density_ratio=3),
            **within("hydro", nscalars=1, first_order_flux_correct="true"),
            **checkpoints(dn=3), **HISTORY_EVERY_CYCLE}
    finer = {"time/nlim": 9, "mesh/numlevel": 3}
    coarser = {"time/nlim": 12, "mesh/derefine_count": 1, **refining(99)}
    first = with_mhd(run, "blast_spherical", case)
    split = run.restart("mhd", first.checkpoint(), finer)
    merged = run.restart("mhd", split.checkpoint(), coarser)
    assert first.history()["first_order_cells"][-1] > 0

    for result, levels, again in (
            (first, {0, 1}, run.restart("mhd", first.checkpoint("00001"), ranks=2, threads=2)),
            (split, {2}, run.restart("mhd", first.checkpoint(), finer, ranks=3)),
            (merged, {0}, run.restart("mhd", split.checkpoint(), coarser, ranks=2))):
        snapshot, other = result.snapshot(), again.snapshot()
        assert levels <= set(snapshot.levels) and snapshot.levels.max() == max(levels)
        assert_positive(snapshot)
        assert_allclose(result.history()["mass"], first.history()["mass"][0], rtol=1e-13)
        assert 0 < result.history()["relDivB"].max() < 1e-13
        for name, values in snapshot.components.items():
            assert_array_equal(other[name], values, name)


@pytest.mark.parametrize("keys, message", [
    ({"mesh/x3max": 3}, "x3max = 3: along x3, φ must span 2π"),
    (mesh([4, 4, 7]), "nx3 = 7: along x3, φ must have an even count"),
    ({"mesh/x3rat": 1.1}, "x3rat = 1.1: along x3, φ must have equal cells")])
def test_an_azimuth_with_no_cell_across_the_axis_is_refused_by_its_key(run, keys, message):
    case = {**BALL, **mesh([4, 4, 8]), **UNREFINED, **keys}
    assert message in run("blast_spherical", case, status=2).stderr
