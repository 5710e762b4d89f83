"""Power spectra, against single waves and a sum over every mode."""

import meshpack
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from made_up import Mesh


def test_a_wave_in_an_oblong_box():
    y, x = np.ix_(np.arange(16) / 16, np.arange(32) / 16)
    k, power, _ = meshpack.spectrum(3 + 4 * np.sin(np.pi * (3 * x + 4 * y)), lengths=(2, 1))
    assert_allclose(k, np.pi * np.arange(len(k)))
    assert_allclose(power, np.bincount([0, 5], [9, 8], len(k)), atol=1e-13)


@pytest.mark.parametrize("components", [(), (3,)])
@pytest.mark.parametrize("shape", [(8,), (7,), (6, 5), (4, 1, 6), (5, 4, 1), (3, 4, 8), (1, 1, 1)])
def test_every_mode_is_counted_once(shape, components):
    random = np.random.default_rng(shape)
    values, sides = random.normal(size=components + shape), random.uniform(1, 3, len(shape))
    k, power, modes = meshpack.spectrum(values, sides[::-1])
    assert_allclose(power.sum(), (values**2).sum() / np.prod(shape), rtol=1e-13)

    longest = max([side for side, cells in zip(sides, shape) if cells > 1] or sides)
    amplitudes = np.fft.fftn(values, axes=range(-len(shape), 0)) / np.prod(shape)
    expected = np.zeros((2, len(k)))
    for mode in np.ndindex(shape):
        waves = [np.fft.fftfreq(n, side / n)[at] for at, n, side in zip(mode, shape, sides)]
        shell = round(np.linalg.norm(waves) * longest)
        expected[:, shell] += (abs(amplitudes[(..., *mode)])**2).sum(), 1
    assert_allclose(k, 2 * np.pi / longest * np.arange(len(k)))
    assert_allclose([power, modes], expected, atol=1e-14)


def test_of_a_snapshot(tmp_path):
    mesh = Mesh()
    snapshot = meshpack.load(mesh.write(tmp_path / "a.phdf"))
    expected = meshpack.spectrum(mesh.uniform(1)[1:, 0], (1.2, 0.7))
    found = snapshot.spectrum("u_velocity", level=1)
    assert_allclose(found, expected, rtol=1e-12)
    assert_array_equal(found.modes, expected.modes)


@pytest.mark.parametrize("values, lengths, cause", [
    ([1, 2], (1, 1), "neither"), ([[[1]]], (1,), "neither"), ([], (1,), "neither"),
    ([1, 2], (0,), "positive length"), ([1, 2], 1, "positive length"), ([1j], (1,), "real")])
def test_bad_arguments_are_refused(values, lengths, cause):
    with pytest.raises(meshpack.Error, match=cause):
        meshpack.spectrum(values, lengths)
