"""Refuses an array that would not fit, before the system ends the process for it."""

import math
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ._source import Source


@contextmanager
def room_for(source: Source, shape: Sequence[int]) -> Iterator[None]:
    """For a block that makes a float64 array of this shape."""
    size = 8 * math.prod(shape)
    refusal = source.error(f"an array of shape {tuple(shape)} takes {size / 2**30:.3g} GiB, too "
                           "much for the memory; choose a lower level or a smaller region")
    # Linux may grant more than it has. Windows does not, and has no sysconf.
    if sys.platform != "win32" and size > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
        raise refusal
    try:
        yield
    except MemoryError as failure:
        raise refusal from failure
