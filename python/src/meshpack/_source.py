"""An HDF5 file that is open only while it is read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ._arrays import PathLike
from ._errors import Error

NEWEST_FORMAT = 2


class Source:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        self._stamp: tuple[int, int] | None = None

    def error(self, cause: str) -> Error:
        return Error(f"{self.path}: {cause}")

    @contextmanager
    def open(self) -> Iterator[h5py.File]:
        """Whatever h5py raises in the block becomes an Error."""
        try:
            self._check_unchanged()
            with h5py.File(self.path, "r") as file:
                yield file
        except Error:
            raise
        except (OSError, KeyError, RuntimeError, ValueError) as failure:
            if isinstance(failure, OSError) and failure.errno:
                raise self.error(os.strerror(failure.errno)) from failure
            if not h5py.is_hdf5(self.path):
                raise self.error("it is not an HDF5 file") from failure
            raise self.error(f"it is truncated or damaged ({failure})") from failure

    def check_format(self, file: h5py.File, *, is_reduced: bool) -> None:
        found_reduced = "MeshpackFormat" in file.attrs
        holder = file if found_reduced else file.get("Info", file)
        if "MeshpackFormat" not in holder.attrs:
            raise self.error("it is not an output of meshpack, since it has no MeshpackFormat")
        number = int(holder.attrs["MeshpackFormat"])
        if number > NEWEST_FORMAT:
            raise self.error(f"its MeshpackFormat is {number}, and this package reads up to "
                             f"{NEWEST_FORMAT}; install a newer one")
        if found_reduced != is_reduced:
            raise self.error("it is a reduced output, which meshpack.reduced reads" if found_reduced
                             else "it is a snapshot or a checkpoint, which meshpack.load reads")

    # A later run replaces files under the same names, and its values would not fit this mesh.
    def _check_unchanged(self) -> None:
        status = self.path.stat()
        stamp = (status.st_size, status.st_mtime_ns)
        if self._stamp not in (None, stamp):
            raise self.error("it has changed since it was loaded; load it again")
        self._stamp = stamp


def text(attribute: Any) -> str:
    return attribute.decode(errors="replace") if isinstance(attribute, bytes) else str(attribute)


def texts(attribute: Any) -> list[str]:
    return [text(entry) for entry in np.atleast_1d(attribute)]
