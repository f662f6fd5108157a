"""The whole of AD-census in float64, to show what the integers of the kernels cost.

Census codes and arms are whole numbers by nature, so they come from `kernels`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterloom.sim.golden.ad_census import kernels
from rasterloom.sim.golden.ad_census.kernels import CENSUS_BITS, COLUMNS, ROWS, turn
from rasterloom.sim.golden.ad_census.refinement import refine

Array = NDArray[Any]


def disparities(left: Array, right: Array, p: Any) -> Array:
    """In sixteenths, for two RGB images. `p` has the parameters of `ad-census`."""
    costs, arms = view(left, right, p)
    mirrored, _ = view(right[:, ::-1], left[:, ::-1], p)
    costs *= 4 * kernels.ONE  # the unit of `scan_average`
    return refine(costs.argmin(0), mirrored.argmin(0)[:, ::-1], costs, left, arms)[0]


def view(own: Array, other: Array, p: Any) -> tuple[Array, tuple[Array, Array]]:
    """The final costs, and the horizontal and the vertical arms."""
    image, partner = kernels.packed(own), kernels.packed(other)
    horizontal = turn(kernels.arms_of(turn(image), p, across=True))
    vertical = kernels.arms_of(image, p, across=False)
    codes, partner_codes = (
        kernels.census(each, edge_threshold=p.edge_threshold)[0] for each in (image, partner)
    )
    columns = np.maximum(np.arange(own.shape[1]) - np.arange(p.disparities)[:, None], 0)
    matched = partner_codes[:, columns].swapaxes(0, 1)
    colour = np.array([abs(own.astype(float) - other[:, each]).mean(axis=2) for each in columns])
    hamming = np.bitwise_count((codes ^ matched) % (1 << CENSUS_BITS)).astype(float)
    costs = 2 - np.exp(-colour / p.lambda_ad) - np.exp(-hamming / p.lambda_census)

    cross = [(horizontal, COLUMNS), (vertical, ROWS)]
    for order in (cross, cross[::-1]) * 2:
        sizes = np.ones(image.shape)
        for arms, axis in order:
            costs, sizes = (_arm_sums(each, arms, axis) for each in (costs, sizes))
        costs /= sizes

    above, beside = ((codes >> b & 1) + (matched >> b & 1) for b in (CENSUS_BITS, CENSUS_BITS + 1))
    paths = _both_ways(costs, above, p) + turn(_both_ways(turn(costs), turn(beside), p))
    return paths / 4, (horizontal, vertical)


def _arm_sums(values: Array, arms: Array, axis: int) -> Array:
    integrals = np.insert(values.cumsum(axis), 0, 0, axis)
    position = np.indices(arms.shape)[axis]
    low, high = position - (arms & 255), position + (arms >> 8) + 1
    sums: Array = np.take_along_axis(integrals, high, axis)
    sums -= np.take_along_axis(integrals, low, axis)
    return sums


def _both_ways(costs: Array, edges: Array, p: Any) -> Array:
    """The sum of the paths down and up. `edges` counts those between a row and the one above."""
    weights, total = np.array([1, 1 / 4, 1 / 10])[edges], np.zeros_like(costs)
    for step in (1, -1):
        path = None
        for row in range(costs.shape[ROWS])[::step]:
            if path is None:
                path = costs[:, row]
            else:
                weight, least = weights[:, row + (step < 0)], path.min(axis=0)
                padded = np.pad(path, ((1, 1), (0, 0)), constant_values=np.inf)
                near = np.minimum(padded[:-2], padded[2:]) + p.p1 * weight
                path = costs[:, row] + np.minimum(np.minimum(path, near), least + p.p2 * weight)
                path -= least
            total[:, row] += path
    return total
