"""Runs of `hydro` and `mhd` on states that a test makes, with no example deck behind them."""

import hashlib

import h5py
import numpy as np

from runner import mesh, within

HYDROGEN_MASS = 1.6737e-24
BOLTZMANN = 1.380649e-16
UNITS = {**within("units", code_length_cgs=3e18, code_mass_cgs=2e31, code_time_cgs=3e11),
         "hydro/He_mass_fraction": 0.25}
DENSITY_UNIT = 2e31 / 3e18**3
KELVINS = HYDROGEN_MASS * 1e14 / BOLTZMANN / (2 * 0.75 + 0.75 * 0.25)  # where p = rho
ISOTHERMAL = {"hydro/eos": "isothermal", "hydro/iso_sound_speed": 1}

DECK = ("<job>\nproblem_id = from_file\n<hydro>\ngamma = 1.6666666666666667\n"
        "<output0>\nfile_type = hdf5\ndt = 1e9\nvariables = prim, cons\n"
        "<output1>\nfile_type = hst\ndn = 1\n")


class Grid:
    """The root cells of a box, as arrays [k, j, i]. It is refined in its middle if `levels` > 1."""

    def __init__(self, cells, block=None, lower=0, upper=1, boundary="periodic", levels=1):
        self.dimensions = len(cells)
        self.keys = mesh(cells, block or [min(n, 8) for n in cells])
        for axis in range(1, self.dimensions + 1):
            self.keys |= within("mesh", **{f"x{axis}min": lower, f"x{axis}max": upper,
                                           f"ix{axis}_bc": boundary, f"ox{axis}_bc": boundary})
        if levels > 1:
            self.keys |= {"mesh/refinement": "static", "static_refinement0/level": levels - 1}
            for axis in range(1, self.dimensions + 1):
                self.keys |= within("static_refinement0", **{
                    f"x{axis}min": lower + 0.3 * (upper - lower),
                    f"x{axis}max": lower + 0.45 * (upper - lower)})
        # The file has the finest level's cells.
        self.nodes = [np.linspace(lower, upper, (n << levels - 1) + 1) for n in cells]
        self.nodes += [np.zeros(1)] * (3 - self.dimensions)
        self.x, self.y, self.z = self.places()

    def places(self, *on_nodes):
        """The x, y and z of the cells, or of what lies on the nodes along some axes."""
        lines = [nodes if axis in on_nodes or nodes.size == 1 else (nodes[1:] + nodes[:-1]) / 2
                 for axis, nodes in enumerate(self.nodes)]
        return np.meshgrid(*lines[::-1], indexing="ij")[::-1]

    def curl(self, potential, uniform=(0, 0, 0)):
        """The datasets of a field, from `potential(x, y, z)`, which gives three components."""
        def slope(component, along):
            edges = self.places((component + 1) % 3, (component + 2) % 3)
            values = potential(*edges)[component] + 0 * edges[0]
            if along >= self.dimensions:
                return 0 * values
            return np.diff(values, axis=2 - along) / np.diff(self.nodes[along][:2])

        return {f"magnetic_field_{n + 1}": uniform[n] + slope((n + 2) % 3, (n + 1) % 3)
                - slope((n + 1) % 3, (n + 2) % 3) for n in range(3)}


class Gases:
    def __init__(self, run, folder):
        self._run = run
        self._folder = folder
        (folder / "gas.in").write_text(DECK)

    def __call__(self, grid, state, keys, flags=(), **options):
        """The density and the pressure are 1 unless `state` has them."""
        arrays = {name: values + np.zeros(np.shape(values) if "magnetic" in name else grid.x.shape)
                  for name, values in {"density": 1, "pressure": 1, **state}.items()}
        digest = hashlib.sha1(repr([(name, values.shape, values.tobytes())
                                    for name, values in arrays.items()]).encode())
        path = self._folder / f"{digest.hexdigest()}.h5"
        if not path.exists():
            with h5py.File(path, "w") as file:
                file.update(arrays)
        settings = {"problem/from_file/file": path, **grid.keys, **keys}
        return self._run.command(
            "mhd" if "magnetic_field_1" in state else "hydro", "-i", self._folder / "gas.in",
            *flags, *(f"{key}={value}" for key, value in settings.items()), **options)


def order(errors):
    """Between two meshes, of which the second is twice as fine."""
    coarse, fine = errors
    return np.log2(coarse / fine)


def assert_steady(values, share=1e-13):
    np.testing.assert_allclose(values, values[0], rtol=share)
