"""Power spectra in shells of the wavenumber."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Floats
from ._errors import Error


class Spectrum(NamedTuple):
    """Each shell's central wavenumber `k`, the `power` in it, and its count of Fourier `modes`."""

    k: Floats
    power: Floats
    modes: Array


def spectrum(values: ArrayLike, lengths: Sequence[float]) -> Spectrum:
    """The power spectrum of real values on a periodic box whose sides are `lengths`, x1 first.

    `values` has an axis for each length, x1 last; a vector has one more in front. Shells are
    centred on the multiples of 2 pi over the longest side that has more than one cell, and reach
    the grid's corners. So the first holds only the mean, and `power` sums to the mean square.
    """
    field, sides = np.asarray(values), np.asarray(lengths, dtype=np.float64)
    if sides.ndim != 1 or sides.size == 0 or not (np.isfinite(sides) & (sides > 0)).all():
        raise Error(f"a spectrum needs a positive length for each axis, not {lengths!r}")
    if field.ndim - len(sides) not in (0, 1) or field.size == 0:
        raise Error(f"values of shape {field.shape} are neither a scalar nor a vector on a box "
                    f"with {len(sides)} lengths")
    if field.dtype.kind not in "biuf":
        raise Error(f"a spectrum needs real values, not {field.dtype}")
    shape, sides = field.shape[-len(sides):], sides[::-1]
    longest = max((side for side, cells in zip(sides, shape) if cells > 1), default=sides.max())

    # The transform of real values keeps half of the last axis; most modes there stand for two.
    half = np.arange(shape[-1] // 2 + 1)
    copies = np.where((half == 0) | (2 * half == shape[-1]), 1.0, 2.0)
    waves = [np.minimum(np.arange(cells), cells - np.arange(cells)) for cells in shape[:-1]]
    squares = sum((along * (longest / side))**2 for along, side in zip(np.ix_(*waves, half), sides))
    # A mode midway between two shells goes to the upper one, however it was rounded.
    shells = (np.sqrt(squares) + (0.5 + 1e-9)).astype(np.intp)

    power = np.zeros(shells.shape)
    for component in field.reshape(-1, *shape):
        power += abs(np.fft.rfftn(component.astype(np.float64, copy=False), norm="forward"))**2
    modes = np.bincount(shells.ravel(), np.broadcast_to(copies, shells.shape).ravel())
    return Spectrum(np.arange(len(modes)) * (2 * math.pi / longest),
                    np.bincount(shells.ravel(), (power * copies).ravel()).astype(np.float64),
                    modes.astype(np.int64))
