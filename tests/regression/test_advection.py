"""The advection examples: one blob on an adaptive mesh, and many in sparse fields."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from checks import assert_conserved, assert_same_bits
from runner import mesh, within

COUNT = 6
MATERIALS = [f"material_{n}" for n in range(COUNT)]
RADIUS = 0.06
THRESHOLD = 1e-12
SPARSE = {**mesh([128, 128], [8, 8]),
          **within("materials", count=COUNT, radius=RADIUS, threshold=THRESHOLD)}
DENSE = {**SPARSE, "materials/sparse": False}
ADAPTIVE = {
    **SPARSE, **mesh([64, 64], [8, 8]),
    **within("parthenon/mesh", refinement="adaptive", numlevel=2, derefine_count=3),
    **within("parthenon/refinement0", field="material_0", refine_tol=0.5, derefine_tol=0.1)}


def centroid(snapshot, values):
    return [snapshot.mean(x * values) / snapshot.mean(values) for x in snapshot.centers()[:2]]


def distance_to_blob(snapshot):
    return np.hypot(*((x - snapshot.time + 0.5) % 1 - 0.5 for x in snapshot.centers()[:2]))


def blob_error(snapshot):
    exact = 1 + np.exp(-100 * distance_to_blob(snapshot) ** 2)
    return snapshot.mean(np.abs(snapshot["dye"] - exact))


def test_blob_returns_with_the_fine_mesh_around_it(run):
    result = run("advection")
    assert_conserved(result, "dye")
    for snapshot in result.snapshots():
        assert blob_error(snapshot) < 7e-4
        distance = distance_to_blob(snapshot).min(axis=(1, 2, 3))
        assert (snapshot.levels[distance < 0.1] == 2).all()
        assert (snapshot.levels[distance > 0.5] == 0).all()
    assert result.snapshot().time == 1


def test_adaptive_mesh_is_as_accurate_as_its_finest_level(run):
    uniform = run("advection", {**mesh([256, 256], [32, 32]), "parthenon/mesh/refinement": "none"})
    assert blob_error(run("advection").snapshot()) < 1.1 * blob_error(uniform.snapshot())


def test_sparse_fields_match_dense_ones_to_the_threshold(run):
    sparse, dense = run("sparse_advection", SPARSE), run("sparse_advection", DENSE)
    for ours, theirs in zip(sparse.snapshots(), dense.snapshots(), strict=True):
        for name in MATERIALS:
            assert_allclose(ours[name], theirs[name], rtol=0, atol=THRESHOLD, err_msg=name)


@pytest.mark.parametrize("case", [SPARSE, ADAPTIVE], ids=["uniform", "adaptive"])
def test_each_material_arrives_whole(run, case):
    result = run("sparse_advection", case)
    history, snapshot = result.history(), result.snapshot()
    for n, name in enumerate(MATERIALS):
        place = (0.3 + 1j * snapshot.time) * np.exp(2j * np.pi * n / COUNT)
        assert centroid(snapshot, snapshot[name]) == pytest.approx(
            [place.real, place.imag], abs=0.004)
        # Only what is under the threshold may be dropped, and the domain's volume is 1.
        assert_allclose(history[name], history[name][0], rtol=0, atol=THRESHOLD)


def test_mesh_follows_a_sparse_field(run):
    result = run("sparse_advection", ADAPTIVE)
    for snapshot in result.snapshots():
        assert (snapshot.levels[snapshot["material_0"].max(axis=(1, 2, 3)) > 0.01] == 1).all()
        assert (snapshot.levels[snapshot["material_3"].max(axis=(1, 2, 3)) > 0.5] == 0).all()
    assert len(set(result.history()["nbtotal"])) > 1


@pytest.mark.parametrize("case, ranks", [(SPARSE, 4), (ADAPTIVE, 3)], ids=["uniform", "adaptive"])
def test_sparse_fields_do_not_depend_on_the_ranks(run, case, ranks):
    assert_same_bits(run("sparse_advection", case, ranks=ranks), run("sparse_advection", case))


def test_memory_follows_the_occupied_volume(run):
    """A material has storage where it is above the threshold, and at most a rim around that."""
    dense = run("sparse_advection", DENSE).bytes_per_cell()
    shares = []
    for radius in (RADIUS, 3 * RADIUS):
        result = run("sparse_advection", {**SPARSE, "materials/radius": radius})
        snapshot = result.snapshot()
        occupied = np.mean([np.abs(snapshot[name]).max(axis=(1, 2, 3)) > THRESHOLD
                            for name in MATERIALS])
        shares.append(result.bytes_per_cell() / dense)
        assert 0.999 * occupied <= shares[-1] < 2 * occupied
    assert shares[0] < 0.25
    assert shares[1] > 1.5 * shares[0]
