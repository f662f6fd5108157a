"""Resizing and warping, in the fixed point that the cores use."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any


def _bilinear(image: Array, y: Array, x: Array, bits: int, beyond: int | None) -> Array:
    """At positions with so many `bits` behind the point. The result has twice as many."""
    total = 0
    for down, across in np.ndindex(2, 2):
        rows, columns = (y >> bits) + down, (x >> bits) + across
        near = rows.clip(0, image.shape[0] - 1), columns.clip(0, image.shape[1] - 1)
        value = image[near]
        if beyond is not None:
            value = np.where((near[0] == rows) & (near[1] == columns), value, beyond)
        shares = (
            at % 2**bits if far else 2**bits - at % 2**bits for at, far in ((y, down), (x, across))
        )
        total = total + value * next(shares) * next(shares)
    return total


def _rounded(values: Array, bits: int) -> Array:
    return values + (1 << bits >> 1) >> bits


def resize(image: Array, size: tuple[int, int], interpolation: str, depth: int) -> Array:
    image, sides = image.astype(np.int64), [*zip(image.shape, size, strict=True)]
    if interpolation == "nearest":
        return image[np.ix_(*(np.arange(new) * old // new for old, new in sides))]
    bits = max(depth, 8) + (2 if interpolation == "linear" else 6)
    steps = [-(-(old << bits + 13) // new) for old, new in sides]
    if interpolation == "linear":
        y, x = (
            (2 * np.arange(n) + 1) * step - (1 << bits + 13) >> 14
            for n, step in zip(size, steps, strict=True)
        )
        return _rounded(_bilinear(image, y[:, None], x, bits, None), 2 * bits)
    shares = []
    for (old, new), step in zip(sides, steps, strict=True):
        edges = np.minimum(np.arange(new + 1) * step >> 13, old << bits)
        covered = (edges[:, None] - (np.arange(old) << bits)).clip(0, 1 << bits)
        shares.append(np.diff(covered, axis=0))
    kind = object if depth > 8 else np.int64
    sums, areas = (
        shares[0].astype(kind) @ image @ shares[1].T,
        np.outer(*(e.sum(1) for e in shares)),
    )
    return np.where(areas, (2 * sums + areas) // (2 * areas.clip(1)), 0).astype(np.int64)


def warp(
    image: Array,
    matrix: Array,
    size: tuple[int, int],
    *,
    linear: bool,
    beyond: int | None,
    depth: int,
) -> Array:
    """`matrix` is the inverse map, as whole numbers over 2 ** 32. It has two rows or three."""
    y, x = np.indices(size)
    bits = max(depth, 8) + 3
    *places, weight = (a * x + b * y + c for a, b, c in [*matrix, (0, 0, 1 << 32)][:3])
    own = 32
    if len(matrix) == 3:
        divisor = _rounded(weight, 32 - bits - 15) if bits < 17 else weight << bits - 17
        scaled = (_rounded(each, 32 - bits - 6).astype(object) << bits + 9 for each in places)
        places = [np.where(divisor, each // np.where(divisor, divisor, 1), 0) for each in scaled]
        places, own = [each.clip(-(1 << 14 + bits), (1 << 14 + bits) - 1) for each in places], bits
    bits *= linear
    x, y = (_rounded(e, own - bits).clip(-(1 << 14 + bits), (1 << 14 + bits) - 1) for e in places)
    mixed = _bilinear(image.astype(np.int64), y.astype(np.int64), x.astype(np.int64), bits, beyond)
    return _rounded(mixed, 2 * bits)
