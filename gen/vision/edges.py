"""Edges, and the lines among them."""

from math import ceil
from typing import Any

import numpy as np

from rasterloom.gen.lang import (
    Fixed,
    Pixels,
    UInt,
    accumulate,
    bounds,
    coordinates,
    emit,
    fixed,
    frame_size,
    maximum,
    minimum,
    offset,
    record,
    saturate,
    u8,
    where,
    window,
)
from rasterloom.gen.vision.arithmetic import factor
from rasterloom.gen.vision.checks import require_grey
from rasterloom.gen.vision.filters import sobel
from rasterloom.gen.vision.regions import hysteresis

_TAN_22_5 = 13573  # over 2 ** 15
HOUGH_BITS = 20  # behind the point, of a sine or a cosine


def canny_candidates(image: Pixels, low: Any, high: Any) -> tuple[Pixels, Pixels]:
    """The crests of |gx| + |gy| that are above the lower threshold, and those above the higher."""
    require_grey(image)
    gx, gy = (sobel(image, dx, 1 - dx, border="replicate") for dx in (1, 0))
    length, slope = abs(gx) + abs(gy), _TAN_22_5 * abs(gx) >> 15
    around = window(length, 3, border="constant", value=0)
    is_across = abs(gy) << 15 < _TAN_22_5 * abs(gx)
    is_down = abs(gy) > slope + 2 * abs(gx)
    rises = (gx < 0) != (gy < 0)
    before = where(is_down, around[0, 1], where(rises, around[0, 2], around[0, 0]))
    after = where(is_down, around[2, 1], where(rises, around[2, 0], around[2, 2]))
    before, after = where(is_across, around[1, 0], before), where(is_across, around[1, 2], after)
    # Of two equal pixels in a row or a column, the first is the crest.
    is_crest = (length > before) & (length + (is_across | is_down) > after)
    return is_crest & (length > minimum(low, high)), is_crest & (length > maximum(low, high))


def canny(image: Pixels, low: Any, high: Any) -> Pixels:
    """255 on each chain of crests that has a strong one, however long. It stores two frames."""
    return where(hysteresis(*canny_candidates(image, low, high)), 255, 0).astype(u8)


def hough_lines(
    edges: Pixels, threshold: Any, *, rho: float = 1, angles: int = 180, limit: int = 4096
) -> Pixels:
    """A list of `rho`, `theta` in degrees, and `votes`, of lines through over `threshold` pixels.

    A line is x cos(theta) + y sin(theta) = rho. Each pixel that is not zero takes a cycle an angle.
    """
    require_grey(edges)
    height, width = (bounds(side)[1] for side in frame_size(edges))
    thetas = np.arange(angles) * np.pi / angles
    cos, sin = np.cos(thetas) / rho, np.sin(thetas) / rho
    # Each angle's row of the table starts at the least distance that it can have.
    least = np.floor(np.minimum(cos, 0) * width).astype(int) - 1
    columns = ceil((np.abs(cos) * width + sin * height).max()) + 3

    y, x = coordinates(edges)
    x, y = emit(record(x=x, y=y), when=edges, limit=height * width, repeat=angles)
    angle = coordinates(x)[1]
    distance = x * fixed(cos, HOUGH_BITS)[angle] + y * fixed(sin, HOUGH_BITS)[angle]
    cell = angle, distance.round(mode="even") - fixed(least, 0)[angle]
    kind = UInt(ceil(2 * max(height, width) * max(rho, 1)).bit_length())
    votes = accumulate(cell, 1, (angles, columns), to=kind)

    angle, column = coordinates(votes)
    steps = np.diff(least, prepend=least[0], append=least[-1])
    around = [(0, -1), (-1, fixed(steps[:-1], 0)[angle]), (0, 1), (1, -fixed(steps[1:], 0)[angle])]
    before, above, after, below = (offset(votes, *e, border="constant", value=0) for e in around)
    is_peak = (votes > maximum(threshold, before, above)) & (votes >= maximum(after, below))
    distance = (column + fixed(least, 0)[angle]) * factor(rho, HOUGH_BITS)
    line = record(
        rho=distance.round(4) if rho % 1 else distance,
        theta=saturate(angle * factor(180 / angles), Fixed(16, 8, signed=False)),
        votes=votes,
    )
    return emit(line, when=is_peak, limit=limit)
