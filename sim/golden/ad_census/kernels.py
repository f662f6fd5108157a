"""What each kernel makes of its operands, in the integers of the hardware.

Every array is [plane][row][column]. A pixel is one number, with red in its low byte, then green,
then blue. So is a pair of arms: the one that points up or left, then the other.
"""

from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ROWS, COLUMNS = 1, 2
CENSUS_ROWS, CENSUS_COLUMNS = 7, 9
CENSUS_BITS = CENSUS_ROWS * CENSUS_COLUMNS - 1
ONE = 128  # a cost of 1.0; each of its two terms stays below that
LARGEST_COST = 2 * ONE - 1


def packed(image: Array) -> Array:
    """The pixels of an 8-bit image of three channels."""
    pixels: Array = image.astype(np.uint32) @ np.array([1, 1 << 8, 1 << 16], np.uint32)
    return pixels[None]


def channels(pixels: Array) -> Array:
    """[channel][row][column]"""
    return (pixels >> np.array([0, 8, 16], np.uint32)[:, None, None] & 255).astype(np.int16)


def census(pixels: Array, *, edge_threshold: int) -> Array:
    """A bit for each darker neighbour; then one for a colour edge above, and one to the left."""
    colour = channels(pixels)
    grey = (colour[0] + 2 * colour[1] + colour[2]) // 4
    height, width = grey.shape
    centre = CENSUS_ROWS // 2, CENSUS_COLUMNS // 2
    padded = np.pad(grey, [(each, each) for each in centre], mode="edge")
    around = (at for at in np.ndindex(CENSUS_ROWS, CENSUS_COLUMNS) if at != centre)
    flags = [padded[y : y + height, x : x + width] < grey for y, x in around]
    for axis in (ROWS, COLUMNS):
        steps = np.diff(colour, axis=axis, prepend=colour.take([0], axis))
        flags.append(abs(steps).max(axis=0) > edge_threshold)
    codes = np.zeros(pixels.shape, np.uint64)
    for bit, flag in enumerate(flags):
        codes |= flag.astype(np.uint64) << np.uint64(bit)
    return codes


def arms_of(pixels: Array, p: Any, *, across: bool) -> Array:
    """`arms` with the limits in the parameters `p`: those for rows if the image is turned."""
    longest = p.longest_arm if across else min(p.longest_arm, p.vertical_arm)
    short = p.short_arm if across else p.short_vertical_arm
    limits = {"threshold": p.arm_threshold, "far_threshold": p.far_threshold}
    return arms(pixels, longest=longest, short=short, **limits)


def arms(pixels: Array, *, longest: int, short: int, threshold: int, far_threshold: int) -> Array:
    """How far each pixel's colour reaches up and down."""
    colour = channels(pixels)
    rows = np.arange(colour.shape[ROWS])
    lengths = np.zeros((2, *pixels.shape), np.uint16)
    for length, sign in zip(lengths, (-1, 1), strict=True):
        growing, before = np.ones(pixels.shape, bool), colour
        for distance in range(1, longest + 1):
            ends = rows + sign * distance
            end = colour.take(ends, ROWS, mode="clip")
            off_centre, step = (abs(end - each).max(axis=0) for each in (colour, before))
            growing &= ((ends >= 0) & (ends < len(rows)))[:, None]
            growing &= off_centre <= (threshold if distance <= short else far_threshold)
            growing &= step <= threshold
            length += growing
            before = end
    both: Array = lengths[0] | lengths[1] << 8
    return both


def cost(
    left: Array,
    left_codes: Array,
    right: Array,
    right_codes: Array,
    *,
    disparities: int,
    lambda_ad: float,
    lambda_census: float,
) -> tuple[Array, Array]:
    """AD-census costs, and how many of the two pixels have an edge above (bits 1:0) and left (3:2).

    Beyond its left side, the right image repeats its first column.
    """
    by_colour, by_census = (
        np.rint((ONE - 1) * (1 - np.exp(-np.arange(largest + 1) / scale))).astype(np.uint8)
        for largest, scale in ((3 * 255, 3 * lambda_ad), (CENSUS_BITS, lambda_census))
    )
    left, right = channels(left), channels(right)
    left_edges, right_edges = (
        np.array([0, 1, 4, 5], np.uint8)[each >> CENSUS_BITS] for each in (left_codes, right_codes)
    )
    costs, edges = np.empty((2, disparities, *left.shape[1:]), np.uint8)
    for disparity in range(disparities):
        partner = np.maximum(np.arange(left.shape[COLUMNS]) - disparity, 0)
        hamming = np.bitwise_count((left_codes ^ right_codes[..., partner]) % (1 << CENSUS_BITS))
        difference = abs(left - right[..., partner]).sum(axis=0, dtype=np.int16)
        costs[disparity] = by_colour[difference] + by_census[hamming]
        edges[disparity] = left_edges + right_edges[..., partner]
    return costs, edges


def _unsigned(bits: int) -> np.dtype:
    return np.min_scalar_type((1 << bits) - 1)


def sums(values: Array, axis: int, *, bits: int) -> Array:
    """Integral sums, modulo 2 ** `bits`."""
    integrals = values.astype(_unsigned(bits))
    np.cumsum(integrals, axis, integrals.dtype, out=integrals)
    integrals &= (1 << bits) - 1
    return integrals


def differences(integrals: Array, arms: Array, axis: int, *, bits: int, longest: int) -> Array:
    """The sum from one arm's end to the other's. An arm stops at `longest`, and at the border."""
    planes, height, width = integrals.shape
    place = np.arange(height * width).reshape(1, height, width)
    position, stride = np.indices(place.shape)[axis], width if axis == ROWS else 1
    before = np.minimum(arms & 255, np.minimum(position, longest))
    after = np.minimum(arms >> 8, np.minimum(place.shape[axis] - 1 - position, longest))
    flat = integrals.astype(_unsigned(bits), copy=False).reshape(planes, -1)
    between: Array = flat.take(place[0] + after[0] * stride, axis=1)
    between -= flat.take(place[0] - (before[0] + 1) * stride, 1, mode="clip") * (before < position)
    between &= (1 << bits) - 1
    return between


def arm_sums(values: Array, arms: Array, axis: int, *, bits: int, longest: int = 255) -> Array:
    return differences(sums(values, axis, bits=bits), arms, axis, bits=bits, longest=longest)


def scale(totals: Array, sizes: Array) -> Array:
    """`totals / sizes` by the reciprocal of a size's first ten bits. Size 0 counts as 1."""
    sizes = np.maximum(sizes[0], 1).astype(np.int64)
    places = np.frexp(sizes)[1].astype(np.int64)
    reciprocal = ((1 << 26) - 1) // (sizes << 10 >> places)
    means = np.empty(totals.shape, np.uint8)
    for mean, total in zip(means, totals, strict=True):
        product = np.minimum(total.astype(np.int64) << 9 >> places, (1 << 17) - 1) * reciprocal
        mean[:] = np.minimum(product + (1 << 24) >> 25, LARGEST_COST)
    return means


def turn(values: Array) -> Array:
    return np.ascontiguousarray(values.swapaxes(ROWS, COLUMNS))


def scan(costs: Array, edges: Array, *, p1: int, p2: int, reverse: bool, across: bool) -> Array:
    """The costs of paths that run down, or up in `reverse`. `across` takes the left edges."""
    edges = edges >> 2 * across & 3
    small, large = (np.array([p, p // 4, p // 10, p // 10], np.int16) for p in (p1, p2))
    paths = costs.astype(np.int16)
    rows = range(paths.shape[ROWS])[:: -1 if reverse else 1]
    for before, row in pairwise(rows):
        crossed = edges[:, max(before, row)]
        excess = paths[:, before] - paths[:, before].min(axis=0)
        best, step = np.minimum(excess, large[crossed]), small[crossed]
        best[1:] = np.minimum(best[1:], excess[:-1] + step[1:])
        best[:-1] = np.minimum(best[:-1], excess[1:] + step[:-1])
        paths[:, row] += best
    return paths.view(np.uint16)


def scan_average(*paths: Array) -> tuple[Array, Array]:
    """The mean of four volumes in quarters, and the first plane where it is least."""
    quarters = reduce(np.add, (each.astype(np.uint16, copy=False) for each in paths))
    return quarters, quarters.argmin(axis=0)[None].astype(np.uint16)
