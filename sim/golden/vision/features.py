"""Edges, corners, regions, lines and distances."""

from typing import Any, TypeAlias

import numpy as np
from scipy import ndimage

Array: TypeAlias = Any

_EIGHT = np.ones((3, 3), bool)
_CIRCLE = [(-3, 0), (-3, 1), (-2, 2), (-1, 3)]


def _moved(image: Array, dy: int, dx: int) -> Array:
    """The pixel so far from each, and zero beyond the frame."""
    padded = np.pad(image, 3)
    return padded[3 + dy :, 3 + dx :][: image.shape[0], : image.shape[1]]


def crests(image: Array) -> Array:
    """|gx| + |gy| where that is greatest along the gradient, and else 0."""
    gy, gx = (ndimage.sobel(image.astype(np.int64), axis, mode="nearest") for axis in (0, 1))
    length, x, y = abs(gx) + abs(gy), abs(gx), abs(gy) << 15

    def beats(dy: int, dx: int) -> Array:
        before, after = _moved(length, -dy, -dx), _moved(length, dy, dx)
        return (length > before) & (length > after if dy and dx else length >= after)

    ways = [y < 13573 * x, y > (13573 + (1 << 16)) * x, (gx ^ gy) < 0]
    return length * np.select(ways, [beats(0, 1), beats(1, 0), beats(1, -1)], beats(1, 1))


def hysteresis(weak: Array, strong: Array) -> Array:
    labels, _ = ndimage.label(weak, _EIGHT)
    return np.isin(labels, labels[strong])


def fast(image: Array, threshold: int) -> Array:
    """Rows of x, y and score."""
    image, circle = image.astype(int), [*_CIRCLE]
    while len(circle) < 16:
        circle.append((circle[-4][1], -circle[-4][0]))
    ring = np.array([_moved(image, *each) - image for each in circle * 2])
    arcs = [ring[first : first + 9] for first in range(16)]
    lead = np.max([np.maximum(each.min(0), -each.max(0)) for each in arcs], axis=0)
    score = np.zeros_like(image)
    score[3:-3, 3:-3] = np.where(lead > threshold, lead - 1, 0)[3:-3, 3:-3]
    others = [_moved(score, dy - 1, dx - 1) for dy, dx in np.ndindex(3, 3) if (dy, dx) != (1, 1)]
    y, x = np.nonzero(score > np.max(others, axis=0))
    return np.column_stack([x, y, score[y, x]])


def components(mask: Array) -> Array:
    """Rows of x, y, width, height and area, in the order of each region's last pixel."""
    labels, count = ndimage.label(mask, _EIGHT)
    areas, last = np.bincount(labels.ravel()), np.zeros(count + 1, int)
    np.maximum.at(last, labels.ravel(), np.arange(labels.size))
    rows = [
        (x.start, y.start, x.stop - x.start, y.stop - y.start, areas[label])
        for label, (y, x) in enumerate(ndimage.find_objects(labels), 1)
    ]
    return np.array(rows, int).reshape(-1, 5)[last[1:].argsort()]


def hough(edges: Array, threshold: int, rho: float, angles: int) -> Array:
    """Rows of distance and angle, each in steps, and votes. Sines have 20 bits behind the point."""
    y, x = np.nonzero(edges)
    reach = int(sum(edges.shape) / rho) + 2
    votes = np.zeros((angles, 2 * reach), int)
    for number, theta in enumerate(np.arange(angles) * np.pi / angles):
        cos, sin = (np.rint(each(theta) / rho * 2**20) for each in (np.cos, np.sin))
        distances = np.rint((x * cos + y * sin) / 2**20).astype(int)
        votes[number] = np.bincount(distances + reach, minlength=2 * reach)
    is_peak = (votes > threshold) & (votes > _moved(votes, 0, -1)) & (votes > _moved(votes, -1, 0))
    angle, cell = np.nonzero(
        is_peak & (votes >= _moved(votes, 0, 1)) & (votes >= _moved(votes, 1, 0))
    )
    return np.column_stack([cell - reach, angle, votes[angle, cell]])


def distance(mask: Array, straight: int, diagonal: int, limit: int) -> Array:
    found = np.where(mask, limit, 0)
    along = straight * np.arange(mask.shape[1])
    for _ in range(2):
        above = np.full(mask.shape[1], limit)
        for row in found:
            beside = np.pad(above, 1, constant_values=limit)
            nearest = np.minimum(above + straight, np.minimum(beside[:-2], beside[2:]) + diagonal)
            above = row[:] = np.minimum.accumulate(np.minimum(row, nearest) - along) + along
        found = found[::-1, ::-1]
    return found
