"""Draws with Matplotlib, which is imported only when a plot is asked for."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._arrays import Array, Floats
from ._errors import Error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SPACE = {"x1", "x2", "x3", "x", "y", "z", "R", "r cos φ", "r sin φ"}
# The planes that are bent on the page, and what then runs to the right and upwards.
WEDGES = {("R", "φ"): ("x", "y"), ("r", "φ"): ("r cos φ", "r sin φ"), ("r", "θ"): ("R", "z")}
GLOBE = ("θ", "φ")
WIDEST_CHORD = np.pi / 90
MOST_OBLONG_TO_SCALE = 8


class Axis(NamedTuple):
    name: str
    edges: Floats
    log: bool = False


def cells(path: Path, ax: Axes | None, values: Array, axes: list[Axis], *, name: str, title: str,
          log: bool, style: dict[str, Any]) -> Axes:
    """Steps over one axis, or an image of [second, first] over two."""
    values = _drawable(path, name, values, log)
    ax = _given_or_new(path, ax)
    first = axes[0]
    ax.set(title=title, xlabel=first.name, xscale=_scale(first.log))
    if len(axes) == 1:
        ax.set(ylabel=name, yscale=_scale(log))
        ax.stairs(values, first.edges, **{"baseline": None, "label": name, **style})
        ax.set_xlim(first.edges[0], first.edges[-1])
        return ax

    second = axes[1]
    plane = labels = first.name, second.name
    x, y = first.edges, second.edges
    if plane in WEDGES:
        chords = _chords(np.diff(y))
        y = np.interp(np.arange(len(values) * chords + 1) / chords, np.arange(len(y)), y)
        x, y = _on_page(plane, x[None, :], y[:, None])
        values, labels = values.repeat(chords, axis=0), WEDGES[plane]
    elif plane == GLOBE:
        x, y, values, labels = y, x, values.T, (second.name, first.name)
    ax.set(xlabel=labels[0], ylabel=labels[1], yscale=_scale(second.log))
    image = ax.pcolormesh(x, y, values, **{"norm": _scale(log), "rasterized": True, **style})
    if plane == GLOBE:
        ax.set_ylim(y[-1], y[0])  # north is up
    short, long = sorted(float(np.ptp(places)) for places in (x, y))
    if set(labels) <= SPACE and long <= MOST_OBLONG_TO_SCALE * short:
        ax.set_aspect("equal")
    ax.figure.colorbar(image, ax=ax, label=name)
    return ax


def outlines(ax: Axes, names: list[str], first: Floats, second: Floats) -> None:
    """Outlines boxes, whose ends are [boxes, 2] on each axis, and leaves the view as it is."""
    from matplotlib.collections import PolyCollection

    plane = names[0], names[1]
    chords = _chords(np.diff(second)) if plane in WEDGES else 1
    rising = np.linspace(second[:, 0], second[:, 1], chords + 1, axis=1)
    corners = np.stack(_on_page(plane, first[:, [0, *[1] * (chords + 1), *[0] * chords]],
                                np.hstack([rising[:, :1], rising, rising[:, :0:-1]])), axis=-1)
    ax.add_collection(PolyCollection(list(corners), facecolors="none", edgecolors="0.7",
                                     linewidths=0.5), autolim=False)


def curves(path: Path, ax: Axes | None, along: str, x: Array, columns: dict[str, Array], *,
           log: bool, style: dict[str, Any]) -> Axes:
    columns = {name: _drawable(path, name, values, log) for name, values in columns.items()}
    ax = _given_or_new(path, ax)
    for name, values in columns.items():
        ax.plot(x, values, **{"label": name, **({"marker": "o"} if len(x) == 1 else {}), **style})
    ax.set(xlabel=along, ylabel=", ".join(columns), yscale=_scale(log))
    if len(ax.lines) > 1:
        ax.legend()
    return ax


def _chords(angles: Floats) -> int:
    """How many straight pieces make each of these arcs look round."""
    return int(np.ceil(angles.max() / WIDEST_CHORD))


def _on_page(plane: tuple[str, str], first: Floats, second: Floats) -> tuple[Floats, Floats]:
    if plane not in WEDGES:
        return (second, first) if plane == GLOBE else (first, second)
    along, across = first * np.cos(second), first * np.sin(second)
    return (across, along) if plane[1] == "θ" else (along, across)


def _scale(log: bool) -> str:
    return "log" if log else "linear"


def _drawable(path: Path, name: str, values: Array, log: bool) -> Array:
    """With NaN, which leaves a gap, for what has no place on the scale."""
    good = np.isfinite(values) & (values > 0) if log else np.isfinite(values)
    if log and not good.any():
        raise Error(f"{path}: {name!r} has no positive value to draw on a logarithmic scale")
    return np.where(good, values, np.nan)


def _given_or_new(path: Path, ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    try:
        import matplotlib.pyplot as pyplot
    except ImportError as failure:
        raise Error(f"{path}: a plot needs Matplotlib, which cannot be imported "
                    f"({failure})") from failure
    return pyplot.subplots(layout="compressed")[1]
