"""Draws rates against the edge of a block as SVG, on logarithmic axes."""

import itertools
import math
from collections.abc import Mapping
from html import escape

Curves = Mapping[str, Mapping[int, float]]

LEFT, RIGHT, TOP, BOTTOM = 70, 440, 40, 270
COLOURS = ("#0072b2", "#d55e00", "#009e73")


def text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def log_plot(title: str, curves: Curves) -> str:
    """Needs two sizes of block or more."""
    blocks = sorted({block for curve in curves.values() for block in curve})
    decades = [math.log10(rate) for curve in curves.values() for rate in curve.values()]
    lowest, highest = math.floor(min(decades)), math.floor(max(decades)) + 1

    def x(block: int) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(block / blocks[0], blocks[-1] / blocks[0])

    def y(rate: float) -> float:
        return BOTTOM + (TOP - BOTTOM) * (math.log10(rate) - lowest) / (highest - lowest)

    middle = (LEFT + RIGHT) / 2
    parts = ['<rect width="100%" height="100%" fill="white"/>', text(middle, TOP - 18, title),
             text(middle, BOTTOM + 40, "cells in a block"),
             text(-(TOP + BOTTOM) / 2, 20, "zone-cycles a second", more='transform="rotate(-90)"')]
    parts += [text(x(block), BOTTOM + 20, f"{block}³") for block in blocks]
    ticks = [(digit, decade) for decade in range(lowest, highest) for digit in (1, 2, 5)]
    for digit, decade in [*ticks, (1, highest)]:
        height = y(digit * 10.0 ** decade)
        parts += [f'<path d="M{LEFT} {height:.1f}H{RIGHT}" stroke="#ddd"/>',
                  text(LEFT - 10, height + 4, f"{digit}e{decade}", "end")]
    for (name, curve), colour in zip(curves.items(), itertools.cycle(COLOURS)):
        points = [(x(block), y(rate)) for block, rate in sorted(curve.items())]
        path = " ".join(f"{across:.1f},{up:.1f}" for across, up in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{across:.1f}" cy="{up:.1f}" r="4" fill="{colour}"/>'
                  for across, up in points]
        parts.append(text(RIGHT + 10, points[-1][1] + 4, name, "start", f'fill="{colour}"'))
    return ('<svg xmlns="http://www.w3.org/2000/svg" width="530" height="320" '
            'font-family="sans-serif" font-size="13">\n' + "\n".join(parts) + "\n</svg>\n")
