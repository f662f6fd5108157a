"""Corners: a score at each pixel, and lists of the best."""

from typing import Any

import numpy as np

from rasterloom.gen.lang import (
    Pixels,
    coordinates,
    emit,
    inside,
    maximum,
    minimum,
    record,
    roll,
    saturate,
    type_of,
    where,
    window,
)
from rasterloom.gen.vision.arithmetic import factor
from rasterloom.gen.vision.checks import require_grey, require_levels
from rasterloom.gen.vision.filters import sobel

# The circle of 16 pixels in a 7x7 window, clockwise from the top.
_RING_COLUMNS = np.array([3, 4, 5, 6, 6, 6, 5, 4, 3, 2, 1, 0, 0, 0, 1, 2])
_RING_ROWS = np.roll(_RING_COLUMNS, 4)


def non_max_suppression(score: Pixels, size: int = 3, *, ties: bool = False) -> Pixels:
    """Whether a pixel is above all others in a square. With `ties`, the last of equals is too."""
    taps, middle = (
        window(score, size, border="constant", value=type_of(score).range.lo).ravel(),
        size**2 // 2,
    )
    earlier, later = taps[:middle].max(), taps[middle + 1 :].max()
    is_peak: Pixels = (score >= earlier if ties else score > earlier) & (score > later)
    return is_peak


def fast_score(image: Pixels, threshold: Any) -> Pixels:
    """The highest threshold at which a pixel is a FAST corner, or 0 if that is below this one.

    A corner has nine neighbours in a row on its circle that are all brighter, or all darker.
    """
    require_levels(image)
    ring = window(image, 7, border="replicate")[_RING_ROWS, _RING_COLUMNS]
    # Only one of the two can have nine, so a dark arc is looked for as a bright one's negative.
    is_bright = (ring > image).sum() > 8
    ring, centre = where(is_bright, ring, ~ring), where(is_bright, image, ~image)
    inner = minimum(ring[1::2], roll(ring[::2], -1))
    for reach in (1, 2):
        inner = minimum(inner, roll(inner, -reach))
    # Eight in a row make two arcs: with the pixel before them, and with the one after.
    lead = minimum(inner, maximum(ring[::2], roll(ring[1::2], -4))).max() - centre
    is_corner = (lead > threshold) & inside(-3, -3, image) & inside(3, 3, image)
    return saturate(where(is_corner, lead - 1, 0), type_of(image))


def fast(image: Pixels, threshold: Any = 10, *, limit: int = 4096) -> Pixels:
    """A list of x, y and score, of the FAST corners that outdo their neighbours."""
    score, (y, x) = fast_score(image, threshold), coordinates(image)
    return emit(record(x=x, y=y, score=score), when=non_max_suppression(score), limit=limit)


def corner_harris(image: Pixels, block: int = 3, k: Any = 0.04) -> Pixels:
    """Harris's response. It is OpenCV's times (4 * `block` * 255) ** 4, over 2 ** 20."""
    require_grey(image)
    gx, gy = sobel(image, 1, 0), sobel(image, 0, 1)
    products = (each >> 4 for each in (gx * gx, gx * gy, gy * gy))
    xx, xy, yy = (window(each, block, border="mirror").sum() >> 2 for each in products)
    response: Pixels = xx * yy - xy * xy - ((xx + yy) ** 2 * factor(k, 12)).round() >> 8
    return response


def harris(
    image: Pixels, threshold: Any, *, block: int = 3, k: Any = 0.04, limit: int = 4096
) -> Pixels:
    """A list of x, y and score, of the peaks of `corner_harris` that are above `threshold`."""
    score, (y, x) = maximum(corner_harris(image, block, k), 0), coordinates(image)
    is_corner = non_max_suppression(score, ties=True) & (score > threshold)
    return emit(record(x=x, y=y, score=score), when=is_corner, limit=limit)
