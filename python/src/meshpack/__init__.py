"""Reads the files of meshpack's simulations, and writes their initial states.

Arrays are indexed [x3, x2, x1], as in the files. Tuples with an entry for each axis start with x1.
No object holds a file open.
"""

from ._errors import Error
from ._history import History, history
from ._particles import Particles
from ._reduced import Reduced, reduced
from ._series import series
from ._snapshot import Snapshot, load
from ._spectrum import Spectrum, spectrum
from ._state import write_state

__version__ = "1.1.0"
__all__ = ["Error", "History", "Particles", "Reduced", "Snapshot", "Spectrum", "history", "load",
           "reduced", "series", "spectrum", "write_state"]
