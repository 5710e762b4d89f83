"""The forcing of turbulence: its strength, spectrum, solenoidal share, memory and bits."""

import numpy as np
import pytest

from checks import assert_same_bits
from runner import DECKS, checkpoints, mesh, within

SMALL = {**mesh([16, 16, 16], [8, 8, 8]), "output0/variables": "prim, cons, acc"}


def forcing(**keys):
    return within("problem/turbulence", **keys)


def acceleration(snapshot):
    return np.array([snapshot.grid(f"acc_{axis}") for axis in range(3)])


def spectrum(snapshot):
    """The amplitudes and the waves, each [axis, k, j, i]."""
    field = acceleration(snapshot)
    lines = [np.fft.fftfreq(n, 1 / n) for n in field.shape[1:]]
    return (np.fft.fftn(field, axes=(1, 2, 3)),
            np.array(np.meshgrid(*lines, indexing="ij")[::-1]))


@pytest.mark.parametrize("weight", [1, 0.5, 0.2, 0])
def test_the_strength_and_the_solenoidal_share_are_as_asked(run, weight):
    result = run("turbulence", {**SMALL, **forcing(sol_weight=weight, kpeak=4, corr_time=1e-9),
                                **within("output0", dt=-1, dn=1), "time/nlim": 5})
    powers = np.zeros(2)
    for snapshot in result.snapshots():
        squares = (acceleration(snapshot)**2).sum(axis=0)
        assert np.sqrt(squares.mean()) == pytest.approx(10, rel=1e-12)
        amplitudes, waves = spectrum(snapshot)
        size = (waves**2).sum(axis=0)
        power = (np.abs(amplitudes)**2).sum(axis=0)
        assert power[size >= 32].sum() < 1e-25 * power.sum()
        along = np.abs((amplitudes * waves).sum(axis=0)[size > 0])**2 / size[size > 0]
        powers += along.sum(), power[size > 0].sum()
    compressive = (1 - weight)**2 / (1 - 2 * weight + 3 * weight**2)
    assert powers[0] / powers[1] == pytest.approx(compressive, abs=0.03 * (0 < weight < 1) + 1e-12)


def test_the_forcing_forgets_in_its_correlation_time(run):
    result = run("turbulence", {**SMALL, **forcing(kpeak=5, corr_time=0.05, accel_rms=1e-3),
                                "time/tlim": 0.1, "output0/dt": 0.05})
    first, *later = result.snapshots()
    for snapshot in later:
        overlap = (acceleration(first) * acceleration(snapshot)).sum(axis=0).mean() / 1e-6
        assert overlap == pytest.approx(np.exp(-snapshot.time / 0.05), abs=0.06)


def test_listed_modes_alone_are_driven_and_the_gas_follows_them(run):
    modes = within("modes", k_1_0=-1, k_1_1=2, k_1_2=0, k_2_0=0, k_2_1=1, k_2_2=-1)
    end = run("turbulence", {**SMALL, **modes, "time/tlim": 1e-4, "hydro/eos": "adiabatic",
                             "hydro/gamma": 1.4, **forcing(num_modes=2, corr_time=1e9)}).snapshot()
    amplitudes, waves = spectrum(end)
    driven = waves[:, np.abs(amplitudes).sum(axis=0) > 1].T
    assert sorted(map(tuple, driven)) == [(-1, 2, 0), (0, -1, 1), (0, 1, -1), (1, -2, 0)]
    np.testing.assert_allclose(end["prim_velocity_2"], 1e-4 * end["acc_1"], atol=1e-6)
    np.testing.assert_allclose(end["prim_pressure"], 1, atol=1e-6)


def test_it_adds_no_momentum_and_has_the_same_bits_on_any_ranks_and_after_a_restart(run):
    keys = {**mesh([32, 32], [8, 8]), "time/nlim": 40, **checkpoints(dn=20), "output0/dt": 9,
            "output1/dt": -1, "output1/dn": 1, "mesh/refinement": "adaptive", "mesh/numlevel": 2,
            **within("refinement", type="maxdensity", maxdensity_refine_above=1.1,
                     maxdensity_deref_below=1.05), **forcing(sol_weight=0.3)}
    result = run("turbulence", keys)
    history = result.history()
    assert history["nbtotal"][-1] > 16 and history["Ms"][-1] > 0.3
    assert np.abs(history["1-mom"]).max() < 1e-14
    assert_same_bits(run("turbulence", keys, ranks=3), result)
    again = run.restart("hydro", result.checkpoint("00001"), ranks=2).snapshot()
    for name, values in result.snapshot().components.items():
        np.testing.assert_array_equal(again[name], values)
    other = run("turbulence", {**keys, **forcing(rseed=2), "time/nlim": 1})
    assert other.history()["KE"][1] != history["KE"][1]


@pytest.mark.parametrize("form", [0, 1, 2, 4])
def test_each_first_field_has_the_energy_of_the_uniform_one(run, form):
    result = run.command("mhd", "-i", DECKS["turbulence"], "hydro/eos=adiabatic",
                         "hydro/gamma=1.4", "problem/turbulence/b0=2", "time/nlim=0",
                         f"problem/turbulence/b_config={form}")
    assert result.history()["ME"][0] == pytest.approx(2, rel=0.1 if form == 4 else 1e-12)


@pytest.mark.parametrize("keys, named", [
    (forcing(kpeak=0.5), "kpeak"), (forcing(kpeak=1e9), "kpeak"), (forcing(kpeak=7), "kpeak"),
    (forcing(sol_weight=2), "sol_weight"), ({"modes/k_1_0": 1}, "num_modes"),
    ({**forcing(num_modes=1), **within("modes", k_1_0=1, k_1_1=8, k_1_2=0)}, "k_1_1")])
def test_a_forcing_that_cannot_be_is_refused(run, keys, named):
    assert named in run("turbulence", {**SMALL, **keys}, status=2).stderr
