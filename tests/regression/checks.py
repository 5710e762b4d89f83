"""Assertions that several test files share."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal


def assert_conserved(result, *columns):
    history = result.history()
    assert len(history["time"]) > 1
    for name in columns:
        assert_allclose(history[name], history[name][0], rtol=1e-12, atol=0, err_msg=name)


def assert_same_bits(result, reference):
    """The same files, and in them the same history, meshes and values."""
    assert result.files() == reference.files()
    assert result.history_text() == reference.history_text()
    for ours, theirs in zip(result.snapshots(), reference.snapshots(), strict=True):
        assert ours.time == theirs.time
        assert_array_equal(ours.levels, theirs.levels)
        assert_array_equal(np.hstack(ours.faces), np.hstack(theirs.faces))
        for name, values in theirs.components.items():
            where = f"{name} in {ours.path.name}"
            assert_array_equal(ours[name], values, err_msg=where)
            assert ours[name].tobytes() == values.tobytes(), f"the signs of zeros in {where}"


def assert_positive(snapshot):
    assert snapshot["prim_density"].min() > 0
    assert snapshot["prim_pressure"].min() > 0
