"""The sizes and places of a curved mesh's cells, from a snapshot's faces."""

import numpy as np


def bounds(snapshot):
    """The cells' lower and upper faces, each as x1, x2 and x3 in arrays [block, k, j, i]."""
    return [snapshot.per_cell([faces[:, ends] for faces in snapshot.faces])
            for ends in (slice(None, -1), slice(1, None))]


class Cells:
    def __init__(self, snapshot, system):
        (r0, a0, b0), (r1, a1, b1) = bounds(snapshot)
        spherical = system == "spherical_polar"
        power = {"cartesian": 1, "cylindrical": 2, "spherical_polar": 3}[system]
        radial = (r1 ** power - r0 ** power) / power
        polar = np.cos(a0) - np.cos(a1) if spherical else a1 - a0
        self.volumes = radial * polar * (b1 - b0)
        self.widths = r1 - r0
        r, a, b = snapshot.centers()
        centroid = (r1 ** (power + 1) - r0 ** (power + 1)) / (power + 1) / radial
        if spherical:
            angle = (np.sin(a1) - a1 * np.cos(a1) - np.sin(a0) + a0 * np.cos(a0)) / polar
            self.arms = centroid * np.sin(angle)
            self.places = r * np.sin(a) * np.cos(b), r * np.sin(a) * np.sin(b), r * np.cos(a)
        else:
            self.arms = centroid
            self.places = (r * np.cos(a), r * np.sin(a), b) if power == 2 else (r, a, b)
        self.around = "3" if spherical else "2"

    def mean(self, values):
        return np.average(values, weights=self.volumes)
