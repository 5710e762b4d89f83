"""The radiative blast: stiff sources between the steps of a fluid."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from checks import assert_conserved, assert_positive, assert_same_bits
from runner import mesh, within

SPECIES = ["molecules", "atoms", "ions"]
SMALL = {**mesh([32, 32], [8, 8]), "parthenon/mesh/numlevel": 2, "parthenon/time/tlim": 0.05}
NO_REACTIONS = within("cooling", dissociation_rate=0, ionization_rate=0)


def at_rest(temperature, end, **cooling):
    return {**mesh([8]), "parthenon/mesh/refinement": "none", "parthenon/time/tlim": end,
            **within("problem/blast", density_ambient=2, pressure_ambient=2 * temperature,
                     pressure_ratio=1),
            **within("cooling", relative_tolerance=1e-8, absolute_tolerance=1e-14, **cooling)}


@pytest.mark.parametrize("exponent, rate", [(0.5, 2), (2, 1e5)])
def test_gas_at_rest_cools_as_the_power_law_says(run, exponent, rate):
    case = at_rest(3, 0.5, cooling_rate=rate, cooling_exponent=exponent, floor_temperature=0)
    snapshot = run("cooling", {**case, **NO_REACTIONS}).snapshot()
    power = 1 - exponent
    exact = (3**power - power * (2 / 3) * rate * 2 * 0.5)**(1 / power)
    assert_allclose(snapshot["prim_pressure"] / 2, exact, rtol=1e-7)


def test_species_reach_the_balance_of_their_rates(run):
    case = at_rest(1, 0.1, cooling_rate=0, dissociation_temperature=0, ionization_temperature=0,
                   dissociation_rate=3e6, formation_rate=1e6, ionization_rate=2e3,
                   recombination_rate=5e3)
    snapshot = run("cooling", case).snapshot()
    molecules, atoms, ions = (snapshot[f"fraction_{name}"] for name in SPECIES)
    assert_allclose(3 * molecules, atoms, rtol=1e-7)
    assert_allclose(2 * atoms, 5 * ions**2, rtol=1e-7)


def test_the_blast_ionises_and_radiates_and_keeps_its_mass(run):
    result = run("cooling", SMALL)
    history, snapshot = result.history(), result.snapshot()
    assert_conserved(result, "mass")
    assert_positive(snapshot)
    assert (np.diff(history["tot-E"]) < 0).all()
    assert len(set(history["nbtotal"])) > 1
    fractions = np.array([snapshot[f"fraction_{name}"] for name in SPECIES])
    assert_allclose(fractions.sum(axis=0), 1, rtol=1e-14)
    assert fractions.min() >= 0
    assert (fractions.max(axis=(1, 2, 3, 4)) > 0.5).all()


def test_without_sources_the_energy_stays(run):
    assert_conserved(run("cooling", {**SMALL, **NO_REACTIONS, "cooling/cooling_rate": 0}), "tot-E")


@pytest.mark.parametrize("ranks, threads", [(3, 1), (1, 2)])
def test_the_bits_do_not_depend_on_ranks_or_threads(run, ranks, threads):
    assert_same_bits(run("cooling", SMALL, ranks=ranks, threads=threads), run("cooling", SMALL))


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_cell_that_does_not_converge_ends_the_run_with_its_position(run, ranks):
    errors = run("cooling", {**SMALL, "cooling/most_substeps": 3}, ranks=ranks, status=1).stderr
    (position,) = re.findall(r"cycle 1,.* did not converge .* position \((\S+), (\S+),", errors)
    assert np.hypot(*map(float, position)) < 0.1
