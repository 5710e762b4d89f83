"""Conservation, symmetry, instability, floors and failures, on uniform meshes."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from checks import assert_conserved, assert_positive
from runner import box, mesh, within


def test_periodic_blast_conserves_mass_momentum_and_energy(run):
    result = run("blast", {
        **mesh([24, 24, 24], [12, 8, 8]), **box(-0.5, 0.5, "periodic", 3),
        **within("problem/blast", radius_outer=0.25, density_ratio=3, x1_0=0.2, x2_0=-0.1),
        "parthenon/mesh/refinement": "none", "parthenon/time/integrator": "rk3"})
    assert_conserved(result, "mass", "tot-E")
    history = result.history()
    assert history["KE"][-1] > 0.1 * history["tot-E"][-1]
    assert max(np.abs(history[f"{axis}-mom"]).max() for axis in (1, 2, 3)) < 1e-12


@pytest.mark.parametrize("riemann, reconstruction", [("hllc", "plm"), ("hlle", "ppm")])
def test_implosion_stays_exactly_symmetric_about_the_diagonal(run, riemann, reconstruction):
    result = run("lw_implode", {**mesh([48, 48], [16, 24]), "parthenon/time/tlim": 1,
                                **within("hydro", riemann=riemann, reconstruction=reconstruction)})
    assert_conserved(result, "mass", "tot-E")
    snapshot = result.snapshot()
    assert np.abs(snapshot["prim_velocity_1"]).max() > 0.05
    for name, mirrored in [("density", "density"), ("pressure", "pressure"),
                           ("velocity_1", "velocity_2")]:
        assert_array_equal(snapshot.grid("prim_" + name)[0], snapshot.grid("prim_" + mirrored)[0].T)


def test_shear_layers_are_unstable(run):
    """The rate is under k * vflow = 2 pi, which is that of a sharp and incompressible layer."""
    result = run("kh", {**mesh([32, 64], [16, 16]), "problem/kh/amp": 1e-3,
                        "parthenon/time/tlim": 1.5, "parthenon/output0/dt": 0.5})
    earlier, later = (np.sqrt(snapshot.mean(snapshot["prim_velocity_2"] ** 2))
                      for snapshot in (result.snapshot("00001"), result.snapshot()))
    assert 2 < np.log(later / earlier) < 2 * np.pi
    assert_conserved(result, "mass", "1-mom", "tot-E")


def test_floors_hold_where_a_vacuum_opens(run):
    snapshot = run("sod", {
        **within("problem/sod", u_l=-20, u_r=20, rho_r=1, pres_r=1),
        **within("hydro", dfloor=0.01, pfloor=0.02), "parthenon/time/tlim": 0.02}).snapshot()
    assert_positive(snapshot)
    assert snapshot["prim_density"].min() == 0.01
    assert snapshot["prim_pressure"].min() == pytest.approx(0.02, rel=1e-9)


@pytest.mark.parametrize("overrides, ranks, complaint", [
    pytest.param({"parthenon/time/cfl": 5}, 1, "is negative", id="overstep"),
    pytest.param({"parthenon/time/cfl": 5}, 3, "is negative", id="overstep, 3 ranks"),
    pytest.param({"problem/sod/u_r": 1e200}, 2, "cons_total_energy_density is infinite",
                 id="overflow at the start, 2 ranks"),
    pytest.param({**within("parthenon/time", cfl=1.6, integrator="rk1"),
                  "hydro/reconstruction": "dc"}, 1, "the pressure is negative",
                 id="negative pressure")])
def test_unphysical_state_stops_the_run_and_is_located(run, overrides, ranks, complaint):
    result = run("sod", {**overrides, "problem/sod/x_discont": 0.8}, ranks=ranks, status=1)
    (message,) = re.findall(r"^hydro: error.*", result.stderr, re.M)
    assert complaint in message
    assert "cons_density = " in message
    assert "cycle 0," in message or "hydro/first_order_flux_correct = true" in message
    assert int(re.search(r"cycle (\d+)", message)[1]) < 20
    assert float(re.search(r"position \(([^,]+),", message)[1]) == pytest.approx(0.8, abs=0.05)
    assert "zone-cycles" not in result.stdout
    assert not any("final" in name for name in result.files())


def test_negative_density_is_a_fault_even_with_a_negative_pressure(run):
    apart = {f"problem/sod/{key}": value
             for key, value in dict(u_l=-0.5, u_r=0.5, rho_r=1, pres_r=1).items()}
    overstep = {"time/cfl": 10, "time/nlim": 1, "time/integrator": "rk1"}
    assert "cons_density = -" in run("sod", apart | overstep, status=1).stderr
