"""The mhd example: its waves against exact solutions, and its field through refinement."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from checks import assert_conserved, assert_positive, assert_same_bits
from phdf import datasets
from runner import HISTORY_EVERY_CYCLE, box, checkpoints, mesh, within

GAMMA = 5 / 3
WAVEVECTOR = 2 * np.pi / np.array([3, 1.5, 1.5])


def vector(snapshot, name):
    return np.array([snapshot[f"prim_{name}_{axis}"] for axis in (1, 2, 3)])


def in_the_frame_of_the_wave(snapshot):
    """The phase k.x, and density, velocity, pressure and field along and across k."""
    wavevector = WAVEVECTOR * (snapshot.info["RootGridSize"] > 1)
    normal = wavevector / np.linalg.norm(wavevector)
    level = np.cross([0, 0, 1], normal) / np.hypot(*normal[:2])
    frame = np.array([normal, level, np.cross(normal, level)])
    velocity, field = (np.tensordot(frame, vector(snapshot, name), 1)
                       for name in ("velocity", "magnetic_field"))
    return (np.tensordot(wavevector, snapshot.centers(), 1),
            np.array([snapshot["prim_density"], *velocity, snapshot["prim_pressure"], *field]))


def linear_modes(flow):
    """The background, and the eigenvectors of the linearised equations from slowest to fastest."""
    bx, by, bz = 1, np.sqrt(2), 0.5
    # Density, the velocities, pressure, by and bz; density and sound speed are 1.
    matrix = np.array([[0, 1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 1, by, bz], [0, 0, 0, 0, 0, -bx, 0],
                       [0, 0, 0, 0, 0, 0, -bx], [0, 1, 0, 0, 0, 0, 0], [0, by, -bx, 0, 0, 0, 0],
                       [0, bz, 0, -bx, 0, 0, 0]])
    speeds, vectors = np.linalg.eig(matrix)
    order = np.argsort(speeds.real)
    return (np.array([1, flow, 0, 0, 1 / GAMMA, bx, by, bz]), speeds.real[order] + flow,
            np.insert(vectors.real.T[order], 5, 0, axis=1))


def run_wave(run, deck, cells, dimensions, overrides):
    """Stops after 3/4 of a period, since after a whole one a wave at rest would look right."""
    shape = [2 * cells, cells, cells][:dimensions]
    return run(deck, {**mesh(shape, [16] * dimensions), "parthenon/time/tlim": 0.75,
                      "parthenon/output0/variables": "prim", **overrides})


def linear_wave_error(run, cells, dimensions, flag, flow, overrides):
    """Relative to the amplitude, which is taken from the initial state."""
    result = run_wave(run, "linear_wave_mhd", cells, dimensions, {
        **within("problem/linear_wave_mhd", wave_flag=flag, vflow=flow), **overrides})
    background, speeds, vectors = linear_modes(flow)
    phase, start = in_the_frame_of_the_wave(result.snapshot("00000"))
    _, end = in_the_frame_of_the_wave(result.snapshot())
    start, end = (state.T - background for state in (start, end))
    amplitude = 2 * np.mean((start @ vectors[flag]) * np.sin(phase.T))
    assert 0.9e-6 < abs(amplitude) < 5e-6
    exact = amplitude * np.sin(phase.T - 1.5 * np.pi * np.sign(speeds[flag]))[..., None]
    return np.linalg.norm(end - exact * vectors[flag], axis=-1).mean() / abs(amplitude)


@pytest.mark.parametrize("flag, flow, overrides", [
    (0, 0, {}), (1, 0, {}), (2, -1, {}), (3, 1, {}), (4, 0.5, {"hydro/riemann": "hlle"}),
    (5, 0, {"parthenon/time/integrator": "vl2"}),
    (6, 0, {"parthenon/time/integrator": "rk3", "hydro/reconstruction": "ppm"})])
def test_linear_waves_converge_at_second_order(run, flag, flow, overrides):
    coarse, fine = (linear_wave_error(run, cells, 2, flag, flow, overrides) for cells in (32, 64))
    assert np.log2(coarse / fine) > 1.8
    assert fine < 0.02


def test_an_alfven_wave_converges_in_three_dimensions(run):
    """Grids this coarse give the sound wave of Athena++ the order 1.5 too."""
    vl2 = {"parthenon/time/integrator": "vl2"}
    coarse, fine = (linear_wave_error(run, cells, 3, 1, 0, vl2) for cells in (16, 32))
    assert np.log2(coarse / fine) > 1.5
    assert fine < 0.04


def test_an_alfven_wave_is_as_accurate_as_in_athena(run):
    """The norm of Athena++'s mean errors after one period on 32 by 16 by 16 cells is 1.80e-7."""
    result = run("linear_wave_mhd", {"problem/linear_wave_mhd/wave_flag": 1,
                                     "parthenon/time/integrator": "vl2"})
    assert np.loadtxt(result.folder / "linearwave-errors.dat")[4] == pytest.approx(1.8e-7, rel=0.05)


@pytest.mark.parametrize("polarisation", [1, 2])
def test_a_circularly_polarised_wave_converges_at_second_order(run, polarisation):
    errors = []
    for cells in (32, 64):
        result = run_wave(run, "cpaw", cells, 2, {"problem/cpaw/dir": polarisation})
        phase, state = in_the_frame_of_the_wave(result.snapshot())
        phase = phase - 1.5 * np.pi
        exact = 0.1 * np.array([(3 - 2 * polarisation) * np.sin(phase), np.cos(phase)])
        errors.append(np.abs(state[6:] - exact).mean() + np.abs(state[2:4] + exact).mean())
    assert np.log2(errors[0] / errors[1]) > 1.8
    assert errors[1] < 2e-3


@pytest.mark.parametrize("cells, block", [([64, 32], [16, 16]), ([32, 16, 16], [8, 8, 8])], ids=str)
def test_a_field_loop_grows_no_field_along_its_axis(run, cells, block):
    result = run("field_loop", {**mesh(cells, block), "parthenon/time/tlim": 0.25,
                                **within("parthenon/mesh", x3min=-0.5, x3max=0.5,
                                         ix3_bc="periodic", ox3_bc="periodic")})
    snapshot, energy = result.snapshot(), result.history()["ME"]
    assert snapshot["prim_velocity_3"].min() > 0.9
    assert np.abs(snapshot["prim_magnetic_field_3"]).max() < 1e-12 * 1e-3
    assert np.all(np.diff(energy) < 0) and energy[-1] > 0.5 * energy[0]
    weights = (vector(snapshot, "magnetic_field") ** 2).sum(axis=0)
    assert np.average(snapshot.centers()[0], weights=weights) == pytest.approx(0.5, abs=0.01)


def test_the_brio_wu_tube_is_the_same_with_either_solver_and_in_a_plane(run):
    """Until a wave leaves, the ends' stresses give the momentum exactly."""
    result = run("brio_wu")
    history, density = result.history(), result.snapshot().grid("prim_density")
    assert_conserved(result, "mass", "tot-E")
    assert_allclose(history["1-mom"], 0.9 * history["time"], atol=1e-13)
    assert_allclose(history["2-mom"], -1.5 * history["time"], atol=1e-13)
    hlle = run("brio_wu", {"hydro/riemann": "hlle"}).snapshot().grid("prim_density")
    assert 0 < np.abs(hlle - density).mean() < 2e-3
    plane = run("brio_wu", {**mesh([512, 4], [128, 4]), **within(
        "parthenon/mesh", x2min=0, x2max=1, ix2_bc="periodic", ox2_bc="periodic")})
    assert_allclose(plane.snapshot().grid("prim_density")[0, 1], density[0, 0], atol=1e-9)


def test_floors_and_the_time_step_use_the_field_of_the_new_faces(run):
    case = {**mesh([38, 38], [19, 19]), **HISTORY_EVERY_CYCLE, "parthenon/mesh/numlevel": 1,
            **within("hydro", dfloor=0.9, pfloor=0.12)}
    result = run("magnetized_blast", {**case, "parthenon/time/nlim": 12})
    snapshot = result.snapshot()
    density, pressure = snapshot["prim_density"], snapshot["prim_pressure"]
    assert density.min() == 0.9
    assert pressure.min() == pytest.approx(0.12, rel=1e-9)
    sound, alfven = GAMMA * pressure / density, vector(snapshot, "magnetic_field") ** 2 / density
    both = sound + alfven.sum(axis=0)
    fast = np.sqrt((both + np.sqrt(both ** 2 - 4 * sound * alfven)) / 2)
    fastest = (np.abs(vector(snapshot, "velocity")) + fast)[:2].max()
    time = run("magnetized_blast", {**case, "parthenon/time/nlim": 13}).history()["time"]
    assert time[13] - time[12] == pytest.approx(0.3 / 38 / fastest, rel=1e-9)


def moving_refinement(dimensions):
    """A blast whose blocks refine and coarsen within few cycles."""
    shape = {2: mesh([32, 32], [8, 8]), 3: mesh([24, 24, 8], [4, 4, 4])}[dimensions]
    return {**shape, **box(-0.5, 0.5, "periodic", dimensions), **HISTORY_EVERY_CYCLE,
            **within("parthenon/mesh", x3min=-0.17, x3max=0.17, numlevel=5 - dimensions,
                     derefine_count=1),
            **within("problem/blast", x1_0=0.1, x2_0=-0.03, radius_outer=0.12, pressure_ratio=20),
            **within("parthenon/refinement0", field="prim_pressure", method="derivative_order_1",
                     refine_tol=0.45, derefine_tol=0.4),
            "refinement/type": "none", "parthenon/time/nlim": {2: 80, 3: 30}[dimensions],
            "hydro/first_order_flux_correct": dimensions == 2, **checkpoints(dn=1000)}


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_field_stays_free_of_divergence_through_remeshing(run, dimensions):
    result = run("magnetized_blast", moving_refinement(dimensions))
    history, snapshot = result.history(), result.snapshot()
    changes = np.diff(history["nbtotal"])
    assert (changes > 0).sum() >= 2 and (changes < 0).sum() >= 2
    assert 0 < history["relDivB"].max() < 1e-12
    assert_conserved(result, "mass", "tot-E")
    assert_positive(snapshot)
    widths = np.diff(snapshot.faces[0])[:, :1, None, None]
    strength = np.linalg.norm(vector(snapshot, "magnetic_field"), axis=0)
    assert (widths * np.abs(snapshot["divb"]) / strength).max() < 1e-12


@pytest.mark.parametrize("dimensions, ranks, threads", [(2, 2, 2), (2, 4, 1), (3, 3, 1)])
def test_same_bits_on_any_count_of_ranks(run, dimensions, ranks, threads):
    case = moving_refinement(dimensions)
    assert_same_bits(run("magnetized_blast", case, ranks=ranks, threads=threads),
                     run("magnetized_blast", case))


@pytest.mark.parametrize("dimensions", [2, 3])
def test_same_bits_across_a_restart(run, tmp_path, dimensions):
    case = moving_refinement(dimensions)
    stopped = run("magnetized_blast", {**case, "parthenon/time/nlim": 17}, folder=tmp_path)
    last = {"parthenon/time/nlim": case["parthenon/time/nlim"]}
    result = run.restart("mhd", stopped.checkpoint(), last, ranks=2, folder=tmp_path)
    assert_same_bits(result, run("magnetized_blast", case))


def test_a_snapshot_holds_the_faces_whose_means_the_cells_have(run):
    result = run("magnetized_blast", {**moving_refinement(2),
                                      "parthenon/output0/variables": "prim, face_field"})
    snapshot = result.snapshot()
    faces = datasets(snapshot.path)["face_field"]
    assert faces.shape[1:] == (3, 1, 9, 9)
    means = [(faces[:, 0, :, :-1, 1:] + faces[:, 0, :, :-1, :-1]) / 2,
             (faces[:, 1, :, 1:, :-1] + faces[:, 1, :, :-1, :-1]) / 2, faces[:, 2, :, :-1, :-1]]
    assert_array_equal(means, vector(snapshot, "magnetic_field"))


def test_the_orszag_tang_vortex_keeps_its_symmetry(run):
    result = run("orszag_tang", {**mesh([32, 32], [8, 8]), "parthenon/mesh/numlevel": 2,
                                 "refinement/threshold_pressure_gradient": 0.5,
                                 "parthenon/time/tlim": 0.19})
    snapshot = result.snapshot()
    density, levels = snapshot.grid("prim_density")[0], snapshot.level_grid()[0]
    assert np.ptp(density) > 0.1 and np.ptp(levels) == 1
    assert_array_equal(levels, levels[::-1, ::-1])
    assert_allclose(density, density[::-1, ::-1], atol=1e-10)
    assert result.history()["relDivB"].max() < 1e-12
    assert_conserved(result, "mass", "tot-E")


def test_rounding_errors_break_no_symmetry_of_a_blast_in_a_fluid_at_rest(run):
    """The field is along x2 but for the rounding of the angle's cosine."""
    result = run("magnetized_blast", {**mesh([32, 32], [16, 16]), "parthenon/mesh/numlevel": 1,
                                      "parthenon/time/tlim": 0.04, "problem/blast/angle": 90})
    density = result.snapshot().grid("prim_density")[0]
    assert np.ptp(density) > 1
    assert_allclose(density, density[::-1], atol=1e-11)
    assert_allclose(density, density[:, ::-1], atol=1e-11)


def test_a_restart_cannot_join_two_ends_that_have_faces_of_their_own(run, tmp_path):
    stopped = run("brio_wu", {"parthenon/time/nlim": 1, **checkpoints(dn=9)}, folder=tmp_path)
    periodic = within("parthenon/mesh", ix1_bc="periodic", ox1_bc="periodic")
    result = run.restart("mhd", stopped.checkpoint(), periodic, folder=tmp_path, status=2)
    assert "cannot become periodic" in result.stderr


def test_glmmhd_decks_run_with_constrained_transport_and_say_so(run):
    result = run("brio_wu", {"hydro/fluid": "glmmhd"})
    assert "constrained transport" in result.stdout
    assert result.history_text() == run("brio_wu").history_text()
