"""`job/problem_id = from_file`, against NumPy."""

import shutil

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from checks import assert_same_bits
from runner import checkpoints, mesh, within

GAMMA = 1.4
LENGTHS = (1.0, 1.5, 0.75)
DECK = f"""
<job>
problem_id = From_File
<problem/from_file>
file = state.h5
<parthenon/mesh>
x1min = 0
x2min = 0
x3min = 0
x1max = {LENGTHS[0]}
x2max = {LENGTHS[1]}
x3max = {LENGTHS[2]}
<parthenon/time>
tlim = 1
nlim = 0
cfl = 0.3
<hydro>
gamma = {GAMMA}
nscalars = 1
<parthenon/output0>
file_type = hdf5
dt = 1
variables = prim, cons
<parthenon/output1>
file_type = hst
dt = 1
"""
PERIODIC = {f"parthenon/mesh/{end}x{axis}_bc": "periodic" for end in "io" for axis in (1, 2, 3)}
WITH_FACES = within("parthenon/output0", variables="prim,cons,face_field")
FIELD = [f"magnetic_field_{n}" for n in (1, 2, 3)]
TOTALS = ["density", *(f"momentum_density_{n}" for n in (1, 2, 3)), "total_energy_density",
          "scalar_density_0"]


def corner(level, lower=0.0, upper=0.1):
    """The overrides for static refinement around a small cube."""
    bounds = {f"x{axis}{end}": value
              for axis in (1, 2, 3) for end, value in (("min", lower), ("max", upper))}
    return {"parthenon/mesh/refinement": "static",
            **within("parthenon/static_refinement0", level=level, **bounds)}


def random_gas(cells, magnetized=False, periodic=True):
    """The datasets for a grid of `cells`, which starts with nx."""
    shape = (*cells, 1, 1)[2::-1]
    random = np.random.default_rng(cells)
    state = {"density": random.uniform(0.1, 2, shape), "pressure": random.uniform(1, 2, shape),
             **{f"velocity_{n}": random.uniform(-1, 1, shape) for n in (1, 2, 3)},
             "scalar_0": random.integers(0, 2, shape).astype(float)}
    if not magnetized:
        return state

    def potential(axis):
        extra = [(0, int(n > 1 and along != axis)) for along, n in zip((2, 1, 0), shape)]
        values = random.uniform(-0.1, 0.1, shape) / max(cells)
        return np.pad(values, extra, "wrap" if periodic else "reflect")

    def derivative(values, axis):
        count = shape[2 - axis]
        return np.diff(values, axis=2 - axis) * count / LENGTHS[axis] if count > 1 else 0

    edges = [potential(axis) for axis in range(3)]
    for axis, name in enumerate(FIELD):
        a, b = (axis + 1) % 3, (axis + 2) % 3
        faces = [n + (n > 1 and along == axis) for along, n in zip((2, 1, 0), shape)]
        state[name] = np.full(faces, 0.1) + derivative(edges[b], a) - derivative(edges[a], b)
    return state


def conserved(state):
    density = state["density"]
    velocity = [state[f"velocity_{n}"] for n in (1, 2, 3)]
    energy = state["pressure"] / (GAMMA - 1) + density * sum(v * v for v in velocity) / 2
    for axis, name in enumerate(FIELD):
        if name in state:
            faces = np.moveaxis(state[name], 2 - axis, 0)
            centers = (faces[1:] + faces[:-1]) / 2 if len(faces) > 1 else faces
            energy = energy + np.moveaxis(centers, 0, 2 - axis) ** 2 / 2
    return dict(zip(TOTALS, [density, *(density * v for v in velocity), energy,
                             density * state["scalar_0"]]))


def averaged(values, shape):
    split = [n for coarse, fine in zip(shape, values.shape) for n in (coarse, fine // coarse)]
    return values.reshape(split).mean(axis=(1, 3, 5))


def assert_same_means(snapshot, reference, cells):
    """Over each cell of a grid that is no finer than either."""
    shape = (*cells, 1, 1)[2::-1]
    for name in TOTALS:
        assert_allclose(averaged(snapshot.grid("cons_" + name), shape),
                        averaged(reference[name], shape), rtol=0, atol=1e-13, err_msg=name)


def assert_sound(result):
    """Also after a step, whose first fill would show faces on which blocks disagree."""
    snapshot = result.snapshot("00000")
    assert snapshot["prim_density"].min() > 0 and snapshot["prim_pressure"].min() > 0
    assert -1e-15 <= snapshot["prim_scalar_0"].min() <= snapshot["prim_scalar_0"].max() <= 1 + 1e-15
    assert np.max(result.history().get("relDivB", 0)) < 2e-14


ONE_STEP = within("parthenon/time", nlim=1)


@pytest.fixture
def start(run, tmp_path):
    """Runs from a dict of datasets, or from a file, in a new folder."""
    def start_from(program, state, overrides, flags=(), **options):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        (folder / "out").mkdir(parents=True)
        (folder / "deck.in").write_text(DECK)
        if isinstance(state, dict):
            with h5py.File(folder / "state.h5", "w", libver="v110") as file:
                for name, values in state.items():
                    file.create_dataset(name, data=values,
                                        compression="gzip" if name == "pressure" else None)
        elif state:
            shutil.copy(state, folder / "state.h5")
        return run.command(program, "-i", "../deck.in", *flags,
                           *(f"{key}={value}" for key, value in overrides.items()),
                           folder=folder / "out", **options)
    return start_from


@pytest.mark.parametrize("program, cells, block", [
    ("hydro", (6, 10, 4), (3, 5, 2)), ("mhd", (8, 4, 6), (4, 4, 3)), ("mhd", (8, 12), (4, 4)),
    ("mhd", (8, 1, 4), (4, 1, 4)), ("mhd", (12,), (4,))])
def test_the_same_resolution_is_taken_as_it_is(start, program, cells, block):
    state = random_gas(cells, program == "mhd", periodic=False)
    squeezed = {name: np.squeeze(values) for name, values in state.items()}
    snapshot = start(program, squeezed, mesh(cells, block)).snapshot("00000")
    assert_array_equal(snapshot.grid("prim_density"), state["density"])
    for name in ("pressure", "velocity_1", "velocity_2", "velocity_3", "scalar_0"):
        assert_allclose(snapshot.grid("prim_" + name), state[name], rtol=1e-14, err_msg=name)
    assert_same_means(snapshot, conserved(state), cells)


def test_other_types_and_absent_datasets(start):
    state = {"density": np.arange(1, 9, dtype=">i2"), "scalar_0": np.arange(8) < 3,
             "velocity_2": np.linspace(0, 1, 8, dtype=np.longdouble), "x": np.zeros(3),
             "notes": "the user's own"}
    gas = within("hydro", eos="isothermal", iso_sound_speed=1, riemann="hlle", nscalars=2)
    snapshot = start("hydro", state, {**mesh((8,)), **gas}).snapshot("00000")
    for name in ("density", "velocity_1", "velocity_2", "scalar_0", "scalar_1"):
        given = np.float64(state.get(name, 0))
        assert_allclose(snapshot["prim_" + name].ravel(), given, rtol=1e-15, err_msg=name)


@pytest.mark.parametrize("program, cells, finer, overrides", [
    ("hydro", (6, 3), 8, mesh((6, 3), (3, 3))),
    ("hydro", (8, 8), 1, {**mesh((8, 8), (4, 4)), **corner(3)}),
    ("mhd", (8,), 2, {**mesh((8,), (4,)), **corner(3)}),
    ("mhd", (8, 8), 2, {**mesh((8, 8), (4, 4)), **corner(3), **PERIODIC}),
    ("mhd", (8, 4, 4), 1, {**mesh((8, 4, 4), (4, 4, 4)), **corner(1), **PERIODIC})])
def test_other_resolutions_conserve(start, program, cells, finer, overrides):
    state = random_gas([n * finer for n in cells], program == "mhd")
    result = start(program, state, {**overrides, **ONE_STEP})
    assert_same_means(result.snapshot("00000"), conserved(state), cells)
    assert_sound(result)


def test_a_cold_fast_gas_in_a_strong_field_stays_positive(start):
    state = random_gas((16, 16), True)
    state["pressure"] *= 1e-8
    result = start("mhd", state, {**mesh((8, 8), (4, 4)), **corner(3), **PERIODIC})
    assert_sound(result)
    assert result.snapshot("00000")["prim_pressure"].min() > 1e-14


def test_prolongation_is_of_second_order(start):
    def waves(n):
        x, y = np.meshgrid(*[np.linspace(0, 2 * np.pi, n + 1)] * 2)
        potential = np.sin(x + 1) * np.sin(y + 2) * n / 20
        density = 2 + np.sin(x + y + 2 * np.pi / n)[:-1, :-1]
        return {"density": density, "pressure": 2 * density,
                FIELD[0]: np.diff(potential, axis=0) / LENGTHS[1],
                FIELD[1]: -np.diff(potential, axis=1) / LENGTHS[0]}

    def errors(n):
        overrides = {**mesh((n, n)), **corner(1), **PERIODIC}
        snapshot = start("mhd", waves(n), overrides).snapshot("00000")
        exact = waves(2 * n)
        exact[FIELD[0]] = (exact[FIELD[0]][:, 1:] + exact[FIELD[0]][:, :-1]) / 2
        return np.array([np.abs(snapshot.grid("prim_" + name) - exact[name]).mean()
                         for name in ("density", "pressure", FIELD[0])])

    assert (errors(16) / errors(32) > 3.4).all()


@pytest.mark.parametrize("dtype, cells, overrides", [
    ("f4", (16, 16), {**mesh((8, 8), (4, 4)), **corner(2), **PERIODIC}),
    ("f2", (8, 4, 4), {**mesh((8, 4, 4), (4, 4, 4)), **corner(1)}),
    ("f4", (6, 9, 4), mesh((6, 9, 4), (3, 3, 2)))])
def test_a_rounded_field_loses_its_divergence(start, dtype, cells, overrides):
    state = {name: values.astype(dtype) for name, values in random_gas(cells, True).items()}
    result = start("mhd", state, {**overrides, **ONE_STEP})
    assert_sound(result)
    snapshot = result.snapshot("00000")
    if snapshot.levels.max() == 0:
        assert_allclose(snapshot.grid("prim_pressure"), state["pressure"], rtol=1e-14)
        given = state[FIELD[0]]
        assert_allclose(snapshot.grid("prim_" + FIELD[0]), (given[..., 1:] + given[..., :-1]) / 2,
                        rtol=0, atol=1e-6)


def test_an_adaptive_mesh_has_the_same_bits_on_any_ranks(start):
    state = random_gas((16, 8), True)
    state["density"] = np.ones_like(state["density"])
    state["density"][0, 2:4, 2:4] = 5
    state[FIELD[0]] = state[FIELD[0]].astype("f4")
    overrides = {**mesh((8, 4), (4, 4)), **PERIODIC, **ONE_STEP,
                 **within("parthenon/mesh", refinement="adaptive", numlevel=3),
                 **within("parthenon/refinement0", field="prim_density", refine_tol=0.1)}
    result = start("mhd", state, overrides)
    assert len(set(result.snapshot("00000").levels)) > 1
    assert_sound(result)
    assert_same_bits(start("mhd", state, overrides, ranks=3), result)


REFINED = {**mesh((16, 16), (4, 4)), **corner(2), **PERIODIC, **WITH_FACES}


@pytest.fixture
def earlier(start):
    """A snapshot with three levels, after a step."""
    def write(**output):
        overrides = {**REFINED, **ONE_STEP, **within("parthenon/output0", **output)}
        return start("mhd", random_gas((64, 64), True), overrides).snapshot()
    return write


def test_a_snapshot_of_the_same_mesh_gives_the_same_state(start, earlier):
    saved = earlier()
    again = start("mhd", saved.path, REFINED).snapshot("00000")
    for name, values in saved.components.items():
        assert_array_equal(again[name], values, err_msg=name)
    hotter = start("mhd", saved.path, {**REFINED, "hydro/gamma": 2}).snapshot("00000")
    assert_allclose(hotter["prim_pressure"], saved["prim_pressure"], rtol=1e-14)


@pytest.mark.parametrize("variables", ["prim", "cons"])
def test_a_snapshot_in_single_precision(start, earlier, variables):
    saved = earlier(variables=variables + ",face_field", single_precision_output="true")
    result = start("mhd", saved.path, {**REFINED, **ONE_STEP})
    assert_sound(result)
    for name, values in saved.components.items():
        assert_allclose(result.snapshot("00000")[name], values, rtol=0, atol=1e-6, err_msg=name)


def test_a_snapshot_on_other_meshes(start, earlier):
    saved = earlier(variables="prim,cons,face_field")
    reference = {name: saved.grid("cons_" + name) for name in TOTALS}
    for cells, overrides in [((2, 2), mesh((2, 2))),
                             ((8, 8), {**mesh((8, 8)), **corner(2, 0.2, 0.3)}),
                             ((16, 16), {**mesh((32, 32), (8, 16)), **corner(2, 0.24, 0.26)})]:
        result = start("mhd", saved.path, {**overrides, **PERIODIC, **ONE_STEP})
        assert_same_means(result.snapshot("00000"), reference, cells)
        assert_sound(result)


def test_a_snapshot_without_faces(start, earlier):
    refusal = start("mhd", earlier(variables="prim").path, REFINED, status=2)
    assert "add 'face_field'" in refusal.stderr
    saved = start("mhd", random_gas((8,), True), mesh((8,))).snapshot("00000")
    again = start("mhd", saved.path, mesh((8,))).snapshot("00000")
    for name, values in saved.components.items():
        assert_array_equal(again[name], values, err_msg=name)


def test_a_snapshot_that_does_not_suit_is_refused(start):
    path = start("mhd", random_gas((8,), True), mesh((8,))).snapshot("00000").path
    for program, overrides, cause in [
            ("hydro", {}, "'cons_magnetic_field_1', but this gas has no magnetic field"),
            ("mhd", {"hydro/nscalars": 0}, "'cons_scalar_density_0', but hydro/nscalars is 0"),
            ("mhd", {"parthenon/mesh/x1max": 2}, "its domain is from 0 to 1"),
            ("mhd", mesh((12,)), "its root grid has 8 x 1 x 1 cells")]:
        assert cause in start(program, path, {**mesh((8,)), **overrides}, status=2).stderr


def spoilt(name, index, value):
    values = random_gas((8, 4), True)[name]
    values[index] = value
    return {name: values}


@pytest.mark.parametrize("changes, cause", [
    ({"pressure": None}, "it has no dataset 'pressure'"),
    ({"density": np.ones((8, 4))}, "'density' has the shape [8, 4], not [4, 8]; it seems to be tr"),
    ({"density": np.ones((12, 24))}, "'density' has the shape [12, 24], not [4, 8]"),
    ({"density": 1.0}, "'density' has the shape [], not [1, 4, 8]"),
    ({"pressure": np.ones((8, 16))}, "'pressure' has the shape [8, 16], not [4, 8]; all datasets"),
    ({FIELD[0]: np.ones((4, 8))}, "'magnetic_field_1' has the shape [4, 8], not [4, 9]; it lies"),
    ({"density": np.ones((4, 8), complex)}, "'density': does not hold real numbers"),
    ({"scalar_1": np.ones((4, 8))}, "'scalar_1', but hydro/nscalars is 1"),
    ({"velocity_2": None, "vy": np.ones((4, 8))}, "'vy' means nothing here; is it 'velocity_2'?"),
    ({"pressure": None, "Presure": np.ones((4, 8))}, "is it 'pressure'?"),
    (spoilt("density", (0, 2, 5), -1), "'density' is -1 at [0, 2, 5]"),
    (spoilt("pressure", (0, 3, 7), 0), "'pressure' is 0 at [0, 3, 7]"),
    (spoilt("velocity_3", (0, 1, 0), np.nan), "'velocity_3' is nan at [0, 1, 0]"),
    (spoilt(FIELD[1], (0, 4, 1), np.inf), "'magnetic_field_2' is inf at [0, 4, 1]"),
    (spoilt(FIELD[0], (0, 1, 8), 1), "'magnetic_field_1', 'magnetic_field_2' has a divergence"),
    ({FIELD[0]: np.tile(np.arange(9) / 8, (4, 1)),
      FIELD[1]: np.tile(np.arange(5) * -0.375, (8, 1)).T},
     "x2 is periodic, but 'magnetic_field_2' differs between its two ends")])
def test_bad_arrays_are_refused(start, changes, cause):
    state = {name: values for name, values in {**random_gas((8, 4), True), **changes}.items()
             if values is not None}
    result = start("mhd", state, {**mesh((8, 4), (4, 4)), **PERIODIC}, status=2)
    assert cause in result.stderr and "state.h5" in result.stderr
    assert [name for name in result.files() if name[0] != "."] == []


def test_every_rank_refuses(start):
    state = {**random_gas((8, 4), True), **spoilt("density", (0, 2, 5), -1)}
    assert "'density' is -1" in start("mhd", state, mesh((8, 4)), ranks=2, status=2).stderr


def test_a_check_finds_the_wrong_file(start):
    for state, cause in [(None, "No such file"), (__file__, "not an HDF5 file"),
                         (random_gas((8,), True), "'magnetic_field_1', but this gas has no")]:
        assert cause in start("hydro", state, mesh((8,)), ["-n"], status=2).stderr


def test_a_restart_needs_no_file_and_a_checkpoint_can_be_one(run, start):
    first = start("mhd", random_gas((8, 4), True), {**mesh((8, 4)), **checkpoints(dt=1)})
    (first.folder.parent / "state.h5").unlink()
    second = run.restart("mhd", first.checkpoint("00000"), ONE_STEP, ["--strict"])
    assert "warning" not in second.stderr
    again = start("mhd", first.checkpoint("00000"), mesh((8, 4))).snapshot("00000")
    assert_array_equal(again["prim_pressure"], first.snapshot("00000")["prim_pressure"])


def test_help_lists_the_key(run):
    assert "problem/from_file/file (required)" in run.command("hydro", "-h").stdout
