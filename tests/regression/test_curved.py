"""Gas on cylindrical, spherical and stretched meshes, against exact solutions and conservation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from curved import Cells
from runner import DECKS, HISTORY_EVERY_CYCLE, checkpoints, mesh, within

SPHERICAL, CYLINDRICAL = "spherical_polar", "cylindrical"
ROUND = (0, 2 * np.pi, "periodic")
UNREFINED = {"mesh/refinement": "none"}


def domain(system, *axes):
    """Each axis is its two bounds and its boundary, or one boundary for each end."""
    keys = {"mesh/coordinates": system}
    for n, (lower, upper, *ends) in enumerate(axes, 1):
        keys |= within("mesh", **{f"x{n}min": lower, f"x{n}max": upper, f"ix{n}_bc": ends[0],
                                  f"ox{n}_bc": ends[-1]})
    return keys


def region(*axes):
    return {"mesh/refinement": "static", "static_refinement0/level": 1,
            **{f"static_refinement0/x{n}{end}": bound for n, axis in enumerate(axes, 1)
               for end, bound in zip(("min", "max"), axis)}}


def with_mhd(run, deck, overrides, **options):
    settings = (f"{key}={value}" for key, value in overrides.items())
    return run.command("mhd", "-i", DECKS[deck], *settings, **options)


WHOLE = {
    SPHERICAL: domain(SPHERICAL, (0, 2, "reflecting"), (0, np.pi, "reflecting"),
                      (0, 2 * np.pi, "periodic")),
    CYLINDRICAL: domain(CYLINDRICAL, (0, 2, "reflecting"), (0, 2 * np.pi, "periodic"),
                        (-1, 1, "reflecting"))}
SHELLS = {
    SPHERICAL: domain(SPHERICAL, (0.5, 2, "reflecting"), (1.1, 2, "reflecting"),
                      (0, 1, "periodic")),
    CYLINDRICAL: domain(CYLINDRICAL, (0.5, 2, "reflecting"), (0, 1, "periodic"),
                        (-0.3, 0.4, "reflecting"))}


@pytest.mark.parametrize("system", WHOLE)
@pytest.mark.parametrize("method, side", [("plm", 4), ("ppm", 6)])
def test_a_uniform_gas_stays_at_rest_across_levels(run, system, method, side):
    snapshot = run("blast_spherical", {
        **WHOLE[system], **mesh([2 * side] * 3, [side] * 3), "mesh/x1rat": 1.1, "mesh/x2rat": 0.9,
        **region((0, 0.1), (0, 0.1), (0.1, 0.2)), "problem/blast/pressure_ratio": 1,
        "hydro/reconstruction": method, "time/nlim": 5}).snapshot()
    assert set(snapshot.levels) == {0, 1}
    assert max(np.abs(snapshot[f"prim_velocity_{n}"]).max() for n in "123") < 1e-14
    assert_allclose(snapshot["prim_density"], 1, rtol=1e-13)


@pytest.mark.parametrize("system", SHELLS)
@pytest.mark.parametrize("magnetized", [False, True])
def test_a_closed_torus_keeps_its_mass_dye_and_angular_momentum_through_remeshes(
        run, system, magnetized):
    case = {**SHELLS[system], **mesh([12, 8, 8], [4, 4, 4]), "mesh/x1rat": 1.1, "time/nlim": 4,
            "job/problem_id": "torus", "gravity/GM": 1, "problem/torus/density_ambient": 0.05,
            "hydro/nscalars": 1, "mesh/numlevel": 2, "mesh/derefine_count": 1, **checkpoints(dn=99),
            **within("refinement", type="maxdensity", maxdensity_refine_above=0.9,
                     maxdensity_deref_below=0.89)}
    result = (with_mhd(run, "blast_spherical", {**case, "problem/torus/b0": 0.02}) if magnetized
              else run("blast_spherical", case))

    def totals(snapshot):
        cells = Cells(snapshot, system)
        mass = cells.volumes * snapshot["prim_density"]
        spin = cells.arms * snapshot[f"prim_velocity_{cells.around}"]
        return [(mass * each).sum() for each in (1, snapshot["prim_scalar_0"], spin)]

    start = result.snapshot("00000")
    assert set(start.levels) == {0, 1}
    assert_allclose(result.history()["mass"], totals(start)[0], rtol=1e-12)
    assert_allclose(totals(result.snapshot()), totals(start), rtol=1e-12)
    for cycles, threshold, levels in ((6, 1e-3, {1}), (9, 9, {0})):
        result = run.restart("mhd" if magnetized else "hydro", result.checkpoint(), {
            "time/nlim": cycles, **within("refinement", maxdensity_refine_above=threshold,
                                          maxdensity_deref_below=threshold / 2)})
        assert set(result.snapshot().levels) == levels
        assert_allclose(totals(result.snapshot()), totals(start), rtol=1e-12)
        assert not magnetized or 0 < result.history()["relDivB"].max() < 1e-13


@pytest.mark.parametrize("system", SHELLS)
def test_energy_is_conserved_in_a_potential_across_levels(run, system):
    history = run("blast_spherical", {
        **SHELLS[system], **mesh([8, 8, 8], [4, 4, 4]), "mesh/x1rat": 1.1, "gravity/GM": 1,
        **region((0.5, 0.6), (0, 1.2), (0.1, 0.2)), "problem/blast/pressure_ambient": 1,
        "time/nlim": 8, **HISTORY_EVERY_CYCLE}).history()
    energy = history["tot-E"] + history["pot-E"]
    assert np.ptp(history["pot-E"]) > 1e-5
    assert_allclose(energy, energy[0], rtol=0, atol=1e-14 * history["tot-E"][0])


def test_a_uniform_pull_is_exact_beside_finer_blocks_on_stretched_axes(run):
    end = run("blast_spherical", {
        **domain("cartesian", (0, 1, "outflow"), (0, 1, "outflow"), (0, 1, "outflow")),
        **mesh([12, 12], [4, 4]), **within("mesh", x1rat=1.1, x2rat=0.9),
        **region((0.4, 0.41), (0.6, 0.61)), **within("hydro", grav_acc1=1, grav_acc2=-2),
        "problem/blast/pressure_ratio": 1, "time/nlim": 1}).snapshot()
    assert set(end.levels) == {0, 1}
    assert_allclose(end["prim_velocity_1"], end.time, rtol=1e-11)
    assert_allclose(end["prim_velocity_2"], -2 * end.time, rtol=1e-11)


@pytest.mark.parametrize("deck, system, center", [("blast_cylindrical", CYLINDRICAL, (1, 0, 0)),
                                                  ("blast_spherical", SPHERICAL, (0, 0, 1))])
def test_a_blast_off_the_origin_stays_round(run, deck, system, center):
    snapshot = run(deck, {**UNREFINED, "time/tlim": 0.1}).snapshot()
    cells = Cells(snapshot, system)
    offset = [place - at for place, at in zip(cells.places, center)]
    distance = np.sqrt(sum(part ** 2 for part in offset))
    sector = np.floor(np.arctan2(offset[0], offset[1] + offset[2]) / (np.pi / 8))
    shocked = snapshot["prim_pressure"] > 0.3
    radii = [distance[shocked & (sector == n)].max() for n in np.unique(sector[shocked])]
    assert len(radii) >= 8 and min(radii) > 0.25
    assert np.ptp(radii) < cells.widths[shocked].max()


@pytest.mark.parametrize("system, cells, axes, dimensions, factor", [
    (SPHERICAL, [96], [(0, 0.6, "reflecting"), (0, np.pi, "outflow")], 3, 1.1517),
    (CYLINDRICAL, [96], [(0, 0.6, "polar", "outflow"), (0, 2 * np.pi, "outflow")], 2, 1.1537),
    (CYLINDRICAL, [32, 1, 64], [(0, 0.6, "polar", "outflow"), (0, 2 * np.pi, "outflow"),
                                (-0.6, 0.6, "outflow")], 3, 1.1517)])
def test_the_shock_of_a_point_explosion_is_at_sedovs_radius(run, system, cells, axes, dimensions,
                                                            factor):
    result = run("blast_spherical", {
        **domain(system, *axes), **mesh(cells), **UNREFINED, "mesh/x1rat": 1, "time/cfl": 0.25,
        **within("problem/blast", x1_0=0, radius_outer=0.04, pressure_ambient=1e-6,
                 pressure_ratio=1e6),
        "time/tlim": 5 if dimensions == 3 else 2, "output0/dt": 9})
    energy = result.history()["tot-E"][0]
    snapshot = result.snapshot()
    places = Cells(snapshot, system).places
    peak = np.sqrt(sum(x ** 2 for x in places)).ravel()[snapshot["prim_density"].argmax()]
    expected = factor * (energy * snapshot.time ** 2) ** (1 / (dimensions + 2))
    assert 0.3 < expected < 0.58
    assert abs(peak - expected) < 2 * 0.6 / cells[0]


@pytest.mark.parametrize("gas", [{}, {"hydro/eos": "isothermal", "hydro/iso_sound_speed": 1}])
def test_bondis_flow_is_kept_to_second_order_on_a_stretched_mesh(run, gas):
    def error(cells):
        result = run("bondi", {**mesh([cells], [32]), "mesh/x1rat": 100 ** (1 / cells), **gas,
                               "time/tlim": 0.3})
        start, end = result.snapshot("00000"), result.snapshot()
        rate = -start["prim_density"] * start["prim_velocity_1"] * start.centers()[0] ** 2
        assert_allclose(rate, np.exp(1.5) / 4 if gas else 0.625, rtol=1e-12)
        return np.abs(end["prim_density"] / start["prim_density"] - 1).mean()

    assert error(128) < 2e-3
    assert np.log2(error(64) / error(128)) > 1.8


def test_a_disc_holds_for_ten_orbits(run):
    result = run("disk", {**mesh([32, 24], [16, 12]), "mesh/x1rat": 4 ** (1 / 32)})
    start, end = result.snapshot("00000"), result.snapshot()
    assert end.time == pytest.approx(20 * np.pi)
    cells = Cells(end, SPHERICAL)
    change = cells.mean(np.abs(end["prim_density"] - start["prim_density"]))
    assert change < 0.05 * cells.mean(start["prim_density"])
    assert_allclose(end["prim_velocity_3"], start["prim_velocity_3"], rtol=0.02)


def test_a_uniform_field_along_the_pole_holds_to_second_order(run):
    def speed(cells):
        result = with_mhd(run, "blast_spherical", {
            **mesh([cells, cells], [8, 8]), "mesh/x1rat": 1, "mesh/x2max": np.pi, **UNREFINED,
            "mesh/ox2_bc": "polar", "mesh/ix1_bc": "extrapolate_2", "mesh/ox1_bc": "extrapolate_2",
            **within("problem/blast", pressure_ratio=1, pressure_ambient=1, b0=1),
            "time/tlim": 0.05})
        assert result.history()["relDivB"].max() < 1e-13
        end = result.snapshot()
        theta = end.centers()[1]
        assert_allclose(end["prim_magnetic_field_1"], np.cos(theta), atol=0.03)
        assert_allclose(end["prim_magnetic_field_2"], -np.sin(theta), atol=0.03)
        return np.hypot(end["prim_velocity_1"], end["prim_velocity_2"]).mean()

    assert np.log2(speed(16) / speed(32)) > 1.7


@pytest.mark.parametrize("system, cells, second, third", [
    (CYLINDRICAL, [16, 16], (0, 1, "periodic"), (0, 1, "outflow")),
    (SPHERICAL, [8, 8, 8], (0, 1, "reflecting"), (0, 1, "periodic")),
    (SPHERICAL, [8, 8, 32], (np.pi / 2 - 0.3, np.pi / 2 + 0.3, "periodic"), ROUND),
    (SPHERICAL, [16, 1, 32], (0, np.pi, "outflow"), ROUND)])
def test_the_field_of_a_blast_is_uniform_on_a_wedge_or_a_sheet(run, system, cells, second, third):
    start = with_mhd(run, "blast_spherical", {
        **domain(system, (1, 2, "outflow"), second, third), **mesh(cells, cells), **UNREFINED,
        **within("problem/blast", b0=1, angle=30), "time/nlim": 0}).snapshot()
    assert_allclose(sum(start[f"prim_magnetic_field_{n}"] ** 2 for n in (1, 2, 3)), 1, rtol=0.02)


@pytest.mark.parametrize("system", WHOLE)
def test_a_field_has_no_divergence_at_a_reflecting_axis(run, system):
    history = with_mhd(run, "blast_spherical", {
        **WHOLE[system], **mesh([8, 8, 8], [4, 4, 4]), **region((0, 0.1), (0, 0.1), (0.1, 0.2)),
        **within("problem/blast", x1_0=0.3, x2_0=0.5, radius_outer=0.5, b0=0.2, angle=30),
        "time/nlim": 5, **HISTORY_EVERY_CYCLE}).history()
    assert history["ME"][-1] != history["ME"][0]
    assert history["relDivB"].max() < 1e-13


def test_the_bits_are_the_same_on_any_ranks_and_across_a_restart(run, tmp_path):
    case = {**mesh([24, 16], [8, 8]), "mesh/x1rat": 1.1, "time/nlim": 6, **checkpoints(dn=3),
            "hydro/nscalars": 1}
    whole = run("torus", case)
    others = [run("torus", case, ranks=3, threads=2),
              run.restart("mhd", whole.checkpoint("00001"), ranks=2, folder=tmp_path)]
    for other in others:
        for name, values in whole.snapshot().components.items():
            assert_array_equal(other.snapshot()[name], values, name)


@pytest.mark.parametrize("deck, overrides, message", [
    ("bondi", {"mesh/x1min": -1}, "x1min = -1: along x1, a radius cannot be negative"),
    ("disk", {"mesh/x2max": 3.2}, "x2max = 3.2"),
    ("disk", {"mesh/ix2_bc": "polar"}, "ix2_bc = polar"),
    ("disk", {"mesh/x1rat": -1}, "x1rat = -1"),
    ("disk", {"hydro/reconstruction": "wenoz"}, "wenoz"),
    ("disk", {"hydro/grav_acc2": 1}, "along an angle"),
    ("disk", {"job/problem_id": "kh"}, "needs Cartesian coordinates"),
    ("blast", {"mesh/ix1_bc": "polar", "mesh/ox1_bc": "outflow"}, "no pole"),
    ("sparse_advection", {"mesh/x1rat": 1.01}, "accept_any_mesh")])
def test_what_cannot_be_is_refused_by_its_key(run, deck, overrides, message):
    assert message in run(deck, overrides, status=2).stderr
