"""What follows from histograms. A curve or a threshold is made apart from its use."""

from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any


def equalizing_curve(image: Array) -> Array:
    counts = np.bincount(image.ravel(), minlength=256)
    darkest = counts[image.min()]
    if darkest == image.size:
        return np.arange(256)
    scale = np.float32(255) / np.float32(image.size - darkest)
    above = (counts.cumsum() - darkest).clip(0).astype(np.float32)
    return np.rint(above * scale).clip(0, 255).astype(int)


def otsu(image: Array) -> int:
    counts = np.bincount(image.ravel(), minlength=256).tolist()

    def between(level: int) -> Fraction:
        parts = range(level + 1), range(level + 1, 256)
        dark, light = (sum(counts[n] for n in each) for each in parts)
        if not dark * light:
            return Fraction(0)
        low, high = (sum(n * counts[n] for n in each) for each in parts)
        return dark * light * (Fraction(low, dark) - Fraction(high, light)) ** 2

    return max(range(256), key=between)


def _tile(shape: tuple[int, ...], grid: tuple[int, int]) -> Array:
    return np.floor_divide(shape, grid) + np.mod(shape, grid).any()


def clahe_curves(image: Array, grid: tuple[int, int], clip: float) -> Array:
    """Shaped (rows, columns, levels)."""
    height, width = tile = _tile(image.shape, grid)
    padded = np.pad(image, [(0, more) for more in tile * grid - image.shape], "reflect")
    area, curves = height * width, np.empty((*grid, 256), int)
    for row, column in np.ndindex(grid):
        own = padded[row * height :, column * width :][:height, :width]
        counts = np.bincount(own.ravel(), minlength=256)
        counts = counts.clip(0, max(int(clip * area / 256), 1) if clip else area)
        each, rest = divmod(area - counts.sum(), 256)
        counts[:: 256 // max(rest, 1)][:rest] += 1
        curves[row, column] = (255 * (counts + each).cumsum() + area // 2) // area
    return curves


def clahe(image: Array, curves: Array) -> Array:
    """A pixel's place among the tiles has ten bits behind the point."""
    grid, near, shares = curves.shape[:2], [], []
    for at, side, count in zip(
        np.indices(image.shape), _tile(image.shape, grid), grid, strict=True
    ):
        place = (at * -(-(1 << 26) // side) >> 16) - 512
        near.append([((place >> 10) + n).clip(0, count - 1) for n in (0, 1)])
        shares.append(place % 1024)
    (a, b), (c, d) = ([curves[y, x, image] for x in near[1]] for y in near[0])
    above, below = (1024 * left + (right - left) * shares[1] for left, right in ((a, b), (c, d)))
    return ((16 * above + (below - above + 32 >> 6) * shares[0] + 8192) >> 14).clip(0, 255)
