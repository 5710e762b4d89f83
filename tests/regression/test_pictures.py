"""Pictures are PNG files that zlib can unpack, and show the snapshot's values the right way up."""

import struct
import zlib

import numpy as np
from numpy.testing import assert_array_equal

from runner import mesh, within

SIDE = 768
CELLS = 32
CASE = {**mesh([CELLS, CELLS], [8, 8]), "parthenon/mesh/refinement": "none",
        **within("problem/blast", x1_0=0.2, x2_0=-0.1), "parthenon/time/nlim": 20,
        **within("parthenon/output5", dt=1)}


def read_png(path):
    """The pixels, as [row, column, channel]."""
    data = path.read_bytes()
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    chunks, at = {}, 8
    while at < len(data):
        end = at + 8 + struct.unpack_from(">I", data, at)[0]
        assert struct.unpack_from(">I", data, end)[0] == zlib.crc32(data[at + 4:end])
        chunks[data[at + 4:at + 8]] = data[at + 8:end]
        at = end + 4
    assert list(chunks) == [b"IHDR", b"IDAT", b"IEND"]
    width, height, *encoding = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    assert encoding == [8, 2, 0, 0, 0]
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), "u1").reshape(height, 1 + 3 * width)
    assert not rows[:, 0].any()
    return rows[:, 1:].reshape(height, width, 3)


def test_each_cell_has_the_colour_that_the_bar_gives_its_value(run):
    result = run("blast", CASE)
    pixels = read_png(result.folder / "blast.density.final.png").astype(int)
    frame = (pixels == (38, 38, 46)).all(axis=2)
    top = np.flatnonzero(frame.sum(axis=1) > SIDE)[0] + 1
    left, _, bar, _ = np.flatnonzero(frame.sum(axis=0) > SIDE) + 1
    upwards = pixels[top:top + SIDE][::-1]
    step = SIDE // CELLS
    cells = upwards[step // 2::step, left + step // 2:left + SIDE:step]

    density = result.snapshot().grid("prim_density")[0]
    heights = (density - density.min()) / np.ptp(density) * (SIDE - 1)
    assert np.abs(cells - upwards[heights.round().astype(int), bar]).max() <= 8

    differs_from_next = (upwards[step // 2, left:left + SIDE:step] != cells[0]).any(axis=1)
    assert_array_equal(np.flatnonzero(differs_from_next), [8, 16, 24], "the blocks' outlines")


def test_the_frames_of_a_film_have_one_size(run):
    paths = list(run("blast", CASE).folder.glob("*.png"))
    assert len(paths) == 2
    assert len({read_png(path).shape for path in paths}) == 1
