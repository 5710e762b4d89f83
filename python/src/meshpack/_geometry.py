"""Systems of coordinates, and where the cells lie along one axis."""

import math
from dataclasses import dataclass

import numpy as np

from ._arrays import Floats

AXIS_NAMES = {"cartesian": ("x1", "x2", "x3"), "cylindrical": ("R", "φ", "z"),
              "spherical_polar": ("r", "θ", "φ")}

# From a snapshot's name for its coordinates, to a deck's and to whether an axis is stretched.
SYSTEMS = {spacing + name: (system, spacing == "Stretched")
           for spacing in ("Uniform", "Stretched")
           for name, system in zip(("Cartesian", "CylindricalPolar", "Spherical"), AXIS_NAMES)}


def volume_factors(name: str, faces: Floats) -> Floats:
    """What the axis of this name gives to the volumes of the cells between `faces`."""
    lower, upper = faces[..., :-1], faces[..., 1:]
    if name == "R":
        return (upper - lower) * (upper + lower) / 2
    if name == "r":
        return (upper - lower) * (upper * upper + upper * lower + lower * lower) / 3
    if name == "θ":
        return np.asarray(2 * np.sin((upper + lower) / 2) * np.sin((upper - lower) / 2))
    return upper - lower


@dataclass(frozen=True, eq=False)
class Line:
    """An axis of a mesh. A share is the part of its cells that lies below a position."""

    name: str
    lower: float
    upper: float
    root_cells: int
    ratio: float = 1.0
    # For a spacing that only the faces tell: their shares and their positions, both rising.
    known: tuple[Floats, Floats] | None = None

    @property
    def stretched(self) -> bool:
        return self.ratio != 1 or self.known is not None

    @property
    def has_equal_volumes(self) -> bool:
        return not self.stretched and self.name not in ("R", "r", "θ")

    def positions(self, shares: Floats) -> Floats:
        if self.known is not None:
            return np.asarray(np.interp(shares, *self.known))
        if self.ratio != 1:
            shares = np.expm1(shares * self._growth) / np.expm1(self._growth)
        return self.lower * (1 - shares) + self.upper * shares

    def shares(self, positions: Floats) -> Floats:
        """The inverse, which goes on evenly beyond the ends."""
        parts = (positions - self.lower) / (self.upper - self.lower)
        inside = np.clip(parts, 0, 1)
        if self.known is not None:
            shares = np.interp(positions, self.known[1], self.known[0])
        elif self.ratio != 1:
            with np.errstate(divide="ignore"):
                shares = np.log1p(inside * np.expm1(self._growth)) / self._growth
        else:
            return parts
        return np.asarray(np.where(parts == inside, np.clip(shares, 0, 1), parts))

    @property
    def _growth(self) -> float:
        return self.root_cells * math.log(self.ratio)
