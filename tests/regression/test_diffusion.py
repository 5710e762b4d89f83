"""Viscosity, conduction and resistivity, unsplit and by RKL2, against exact solutions."""

import numpy as np
import pytest

from gases import DENSITY_UNIT, ISOTHERMAL, KELVINS, UNITS, Grid, assert_steady, order
from runner import mesh, within

INTEGRATORS = ["unsplit", "rkl2"]
K = 2 * np.pi
VISCOUS = within("diffusion", viscosity="isotropic", mom_diff_coeff_code=0.02)
CONDUCTIVE = within("diffusion", conduction="isotropic", thermal_diff_coeff_code=0.03)
RESISTIVE = within("diffusion", resistivity="ohmic", ohm_diff_coeff_code=0.02)
ALONG_FIELD = {**CONDUCTIVE, "diffusion/conduction": "anisotropic"}
FROZEN = {"hydro/riemann": "none", "diffusion/rkl2_max_dt_ratio": 20}


def no_potential(x, y, z):
    return 0, 0, 0


def phase(x, y):
    return np.sin(K * (x + y))


# The state, the keys, the component that decays, and the diffusivity along (1, 1).
DECAYS = {
    "shear": (lambda g: {"velocity_1": 1e-5 * phase(g.x, g.y),
                         "velocity_2": -1e-5 * phase(g.x, g.y)},
              VISCOUS, "prim_velocity_1", 0.02),
    "isothermal shear": (lambda g: {"velocity_3": 1e-5 * phase(g.x, g.y)},
                         {**VISCOUS, **ISOTHERMAL}, "prim_velocity_3", 0.02),
    "compression": (lambda g: {f"velocity_{n}": 1e-5 * phase(g.x, g.y) for n in (1, 2)},
                    {**VISCOUS, **FROZEN}, "prim_velocity_1", 0.02 * 4 / 3),
    "heat": (lambda g: {"density": 2, "pressure": 1 + 1e-5 * phase(g.x, g.y)},
             {**CONDUCTIVE, **FROZEN}, "prim_pressure", 0.02),
    "heat along a field": (lambda g: {"pressure": 1 + 1e-5 * phase(g.x, g.y),
                                      **g.curl(no_potential, (2, 1, 2))},
                           {**ALONG_FIELD, **FROZEN}, "prim_pressure", 0.01),
    "field": (lambda g: g.curl(lambda x, y, z: (0, 0, -1e-5 / K * np.cos(K * (x + y)))),
              RESISTIVE, "prim_magnetic_field_1", 0.02)}


@pytest.mark.parametrize("integrator, levels", [("unsplit", 1), ("rkl2", 1), ("unsplit", 2),
                                                ("rkl2", 2)])
@pytest.mark.parametrize("name", DECAYS)
def test_a_sine_decays_at_its_rate_to_second_order(gas, name, integrator, levels):
    state, keys, component, diffusivity = DECAYS[name]

    def error(cells):
        grid = Grid([cells, cells], [cells // 4] * 2, levels=levels)
        end = gas(grid, state(grid), {**keys, "diffusion/integrator": integrator,
                                      "time/tlim": 0.1, "time/cfl": 0.4}).snapshot()
        exact = 1e-5 * np.exp(-2 * K**2 * diffusivity * end.time) * phase(*end.centers()[:2])
        return end.mean(np.abs(end[component] - ("pressure" in component) - exact)) / 1e-5

    coarse, fine = map(error, (24, 48))
    assert order((coarse, fine)) > 1.7 and fine < 3e-3


@pytest.mark.parametrize("method, least", [("rk1", 0.9), ("rk2", 1.9), ("vl2", 1.9), ("rk3", 2.8)])
def test_unsplit_terms_have_the_order_of_the_laws_method(gas, method, least):
    grid = Grid([8])
    rate = 0.02 * (16 * np.sin(K / 16))**2  # of the three-point difference

    def error(dt):
        end = gas(grid, {"velocity_2": np.sin(K * grid.x)},
                  {**VISCOUS, **FROZEN, **within("time", tlim=1, dt_ceil=dt, integrator=method,
                                                 cfl=1)}).snapshot()
        return np.abs(end.grid("prim_velocity_2") - np.exp(-rate) * np.sin(K * grid.x)).max()

    assert order(map(error, (0.1, 0.05))) > least


def test_super_steps_are_as_long_as_the_flow_allows(run):
    sticky = {"diffusion/mom_diff_coeff_code": 2, "time/tlim": 0.2}
    cycles = []
    for integrator in INTEGRATORS:
        end = run("diffusion", {**sticky, "diffusion/integrator": integrator}).snapshot()
        spread = 4 * 2 * 0.7
        x = end.centers()[0]
        exact = 1e-6 / np.sqrt(np.pi * spread) * np.exp(-x**2 / spread)
        assert np.abs(end["prim_velocity_2"] - exact)[np.abs(x) < 2].max() < 2e-4 * exact.max()
        cycles.append(end.info["NCycle"])
    assert cycles[0] > 50 * cycles[1]


@pytest.mark.parametrize("keys", [{}, {"diffusion/integrator": "unsplit"}], ids=str)
def test_heat_follows_a_ring_and_makes_no_new_extremum(run, keys):
    result = run("ring", {**mesh([48, 48], [16, 16]), **keys})
    end = result.snapshot()
    heat = end["prim_pressure"] - 10
    assert -1e-10 < heat.min() and heat.max() < 2
    x, y, _ = end.centers()
    in_ring = np.abs(np.hypot(x, y) - 0.6) < 0.2
    assert heat[in_ring].sum() > 0.97 * heat.sum()
    # Along the ring it spreads as in one dimension, where the patch is pi / 6 wide.
    variance = np.average(np.arctan2(y, x)**2, weights=heat)
    assert variance == pytest.approx((np.pi / 6)**2 / 12 + 2 * 0.01 * 10 / 0.6**2, rel=0.1)
    assert_steady(result.history()["tot-E"])


@pytest.mark.parametrize("jump, phi", [(1e-6, 0.3), (1, 0.3), (1, 0.1)])
def test_spitzers_flux_is_classical_and_then_saturates(gas, jump, phi):
    grid = Grid([16], boundary="reflecting")
    density, heat, dt = 0.01, 4, 1e-9
    result = gas(grid, {"density": density, "pressure": density * heat * (1 + jump * grid.x)},
                 {**UNITS, **FROZEN, **within("diffusion", conduction="isotropic",
                                              conduction_coeff="spitzer", conduction_sat_phi=phi),
                  "time/tlim": dt})
    start, end = (snapshot.grid("cons_total_energy_density") for snapshot in result.snapshots())
    found = (end - start)[0, 0, :8].sum() / 16 / dt

    middle = heat * (1 + jump / 2)
    classical = (4.6e-7 * (KELVINS * middle)**2.5 * KELVINS * heat * jump / 3e18
                 / (DENSITY_UNIT * 1e21))
    saturated = 5 * phi * density * middle**1.5
    assert (classical > saturated) == (jump == 1)
    assert found == pytest.approx(1 / (1 / classical + 1 / saturated), rel=2e-3)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_all_three_conserve_across_levels_and_keep_div_b(gas, integrator):
    grid = Grid([16, 16, 16], [4, 4, 4], levels=2)
    x, y, z = (K * values for values in grid.places())
    state = {"density": np.exp(2 * np.sin(x + y)), "pressure": 2 + np.cos(y - z),
             "velocity_1": 1 + np.sin(z), "velocity_3": np.cos(x),
             **grid.curl(lambda x, y, z: (np.sin(K * y) / K, 0, np.cos(K * (x + z)) / K))}
    history = gas(grid, state, {**VISCOUS, **ALONG_FIELD, **RESISTIVE, "time/nlim": 3,
                                "time/tlim": 1, "diffusion/integrator": integrator}).history()
    for name in ("mass", "1-mom", "tot-E"):
        assert_steady(history[name])
    assert history["relDivB"].max() < 1e-13


@pytest.mark.parametrize("keys, state, heat", [
    (VISCOUS, lambda g: {"velocity_2": np.sin(K * g.x)}, 0.02 * K**2),
    (RESISTIVE, lambda g: g.curl(lambda x, y, z: (0, 0, np.cos(K * x) / K)), 0.02 * K**2)],
    ids=["viscous", "ohmic"])
def test_the_heat_appears_where_the_gradient_is(gas, keys, state, heat):
    grid = Grid([128])
    end = gas(grid, state(grid), {**keys, **FROZEN, "time/tlim": 1e-4}).snapshot()
    np.testing.assert_allclose(1.5 * (end.grid("prim_pressure") - 1) / 1e-4,
                               heat * np.cos(K * grid.x)**2, atol=3e-3 * heat)


@pytest.mark.parametrize("keys, named", [
    (ALONG_FIELD, "diffusion/conduction"), (RESISTIVE, "diffusion/resistivity"),
    ({"diffusion/viscosity": "isotropic"}, "diffusion/mom_diff_coeff_code"),
    ({**VISCOUS, "diffusion/mom_diff_coeff_code": -1}, "diffusion/mom_diff_coeff_code"),
    ({**CONDUCTIVE, "diffusion/conduction_coeff": "spitzer"}, "units/code_length_cgs")])
def test_what_cannot_diffuse_is_refused_by_name(run, keys, named):
    assert named in run("sod", keys, status=2).stderr


def test_a_coefficient_without_its_switch_gets_a_warning(run):
    keys = {"diffusion/mom_diff_coeff_code": 1}
    assert "mom_diff_coeff_code" in run("sod", keys, flags=["-n"]).stderr
    assert run("sod", {**keys, "diffusion/viscosity": "none"}, flags=["-n"]).stderr == ""


def test_unsplit_steps_are_stable_where_flow_and_diffusion_limit_them_alike(gas):
    grid = Grid([32])
    noise = 1e-6 * np.random.default_rng(2).normal(size=grid.x.shape)
    keys = {**VISCOUS, "diffusion/mom_diff_coeff_code": 0.015, "time/cfl": 0.9, "time/tlim": 2}
    assert np.ptp(gas(grid, {"velocity_1": noise}, keys).snapshot()["prim_velocity_1"]) < 1e-6


def test_floors_follow_a_super_step(gas):
    grid = Grid([32])
    keys = {**CONDUCTIVE, **FROZEN, "diffusion/integrator": "rkl2", "hydro/pfloor": 0.9,
            "time/tlim": 0.1}
    dense = np.abs(grid.x - 0.5) < 0.2  # the thin gas is hot, and loses its pressure to it
    result = gas(grid, {"density": np.where(dense, 10, 1)}, keys)
    assert result.snapshot()["prim_pressure"].min() == pytest.approx(0.9)
