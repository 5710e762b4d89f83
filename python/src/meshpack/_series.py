"""The files of one output, in the order of time."""

import glob
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, overload

from ._arrays import PathLike
from ._errors import Error
from ._reduced import Reduced, reduced
from ._snapshot import Snapshot, load

Output = TypeVar("Output", Snapshot, Reduced)

NUMBER = re.compile(r"\.(\d+|final)(?=\.\w+$)")


@overload
def series(where: PathLike) -> list[Snapshot]: ...


@overload
def series(where: PathLike, reader: Callable[[Path], Output]) -> list[Output]: ...


def series(where: PathLike, reader: Callable[[Path], Any] = load) -> list[Any]:
    """The files of one output in the order of time, from a folder or a glob pattern.

    `reader` is `meshpack.load` or `meshpack.reduced`, and other kinds of file are passed over.
    Checkpoints are taken only if there are no snapshots. Of files with the same time, the last
    is kept, which may be `final`. Files of several outputs are refused.
    """
    paths = _find(Path(where), [".h5"] if reader in (reduced, Reduced) else [".phdf", ".rhdf"])
    outputs = sorted({NUMBER.sub(".*", path.name) for path in paths if NUMBER.search(path.name)})
    if len(outputs) > 1:
        raise Error(f"{where}: it has several outputs; choose one of {', '.join(outputs)}")
    by_time: dict[float, Any] = {}
    for output in map(reader, paths):
        twin = by_time.get(output.time, output)
        if twin.path.parent != output.path.parent:
            raise Error(f"{where}: {twin.path} and {output.path} have the same time, and may be "
                        "of different runs")
        by_time[output.time] = output
    return [by_time[time] for time in sorted(by_time)]


def _find(where: Path, suffixes: list[str]) -> list[Path]:
    # The name of a folder that exists is no pattern, whatever brackets it has.
    if where.is_dir():
        found = [path for path in _matches(where, "*") if NUMBER.search(path.name)]
    elif where.parent.is_dir():
        found = _matches(where.parent, where.name)
    else:
        found = _matches(Path(), str(where))
    for suffix in suffixes:
        if paths := sorted(path for path in found if path.suffix == suffix):
            return paths
    has_reduced = any(path.suffix == ".h5" for path in found)
    raise Error(f"{where}: there is no {' or '.join(suffixes)} file"
                + ("; for .h5 files, call series(where, meshpack.reduced)" if has_reduced else ""))


def _matches(folder: Path, pattern: str) -> list[Path]:
    return [folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True)]
