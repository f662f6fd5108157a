"""From the winners of both views to a dense sub-pixel disparity map."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage

from rasterloom.sim.golden.ad_census.kernels import COLUMNS, ROWS, arm_sums
from rasterloom.sim.golden.stereo import fill_holes

Array = NDArray[Any]

VOTING_ROUNDS = 5
LEAST_VOTERS = 20
LEAST_SHARE = 0.4
DIRECTIONS = 16
SLOPE_COLUMNS = 40
MEDIAN_RADIUS = 7
MEDIAN_COLOUR = 30.0
_BATCH = 1 << 14  # pixels whose neighbourhoods are in memory at once


def refine(
    winners: Array, right_winners: Array, costs: Array, image: Array, arms: tuple[Array, Array]
) -> tuple[Array, Array]:
    """Disparities in sixteenths of a pixel, and which of them both views agreed on.

    `costs` is the left view's final volume, and `arms` its horizontal and its vertical arms.
    """
    winners, colour = winners.astype(np.int16), image.astype(np.int16)
    agreed, occluded = cross_check(winners, right_winners)
    disparity, known = winners, agreed
    for _ in range(VOTING_ROUNDS):
        disparity, known = vote(disparity, known, arms, len(costs))
    disparity = np.where(occluded, background(disparity, known), alike(disparity, known, colour))
    disparity = extend_left(disparity, known).clip(0, len(costs) - 1)
    disparity = adjust_edges(weighted_median(disparity, ~agreed, colour), costs)
    sixteenths = ndimage.median_filter(sub_pixel(disparity, costs), 3, mode="nearest")
    return sixteenths, agreed & (abs(sixteenths - 16 * winners) <= 16)


def cross_check(left: Array, right: Array) -> tuple[Array, Array]:
    """Where the right view points back, and where no right pixel points at all."""
    y, x = np.indices(left.shape)
    agreed = (x >= left) & (right[y, np.maximum(x - left, 0)] == left)
    seen = np.zeros((len(left), left.shape[1] + int(right.max())), bool)
    seen[y, x + right] = True
    return agreed, ~seen[y, x]


def vote(
    disparity: Array, known: Array, arms: tuple[Array, Array], levels: int
) -> tuple[Array, Array]:
    """An outlier takes the commonest disparity of its region, if enough of that agree."""
    ballots = known & (disparity == np.arange(levels)[:, None, None])
    along_rows = arm_sums(ballots, arms[0], COLUMNS, bits=16)
    tally = arm_sums(along_rows, arms[1], ROWS, bits=16)[:, ~known]
    voters = tally.sum(axis=0)
    elected = (voters > LEAST_VOTERS) & (tally.max(axis=0) > LEAST_SHARE * voters)
    disparity, now_known = disparity.copy(), known.copy()
    disparity[~known] = np.where(elected, tally.argmax(axis=0), disparity[~known])
    now_known[~known] = elected
    return disparity, now_known


def background(disparity: Array, known: Array) -> Array:
    """Each outlier takes the farther of the nearest known pixels in its row, if there is one."""
    return np.where(known.any(axis=1, keepdims=True), fill_holes(disparity, known), disparity)


def alike(disparity: Array, known: Array, colour: Array) -> Array:
    """Each outlier takes the one that is most like it of the nearest known pixels all round."""
    result, unlikeness = disparity.copy(), np.full(known.shape, np.inf)
    inside = np.pad(np.ones_like(known), 1)
    for angle in np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS:
        y, x = np.nonzero(~known)
        heading = np.array([np.sin(angle), np.cos(angle)])
        for steps in range(1, 2 * SLOPE_COLUMNS):
            dy, dx = np.rint(steps * heading).astype(int)
            within = inside[y + dy + 1, x + dx + 1]
            y, x = y[within], x[within]
            found = known[y + dy, x + dx]
            (fy, fx), (y, x) = (y[found], x[found]), (y[~found], x[~found])
            distance = abs(colour[fy, fx] - colour[fy + dy, fx + dx]).sum(axis=1)
            better = distance < unlikeness[fy, fx]
            fy, fx = fy[better], fx[better]
            result[fy, fx], unlikeness[fy, fx] = disparity[fy + dy, fx + dx], distance[better]
    return result


def extend_left(disparity: Array, known: Array) -> Array:
    """The right camera misses the left margin, so there a row's first surface keeps its slope."""
    result = disparity.copy()
    for row, values, start in zip(result, disparity, known.argmax(axis=1), strict=True):
        surface = values[start : start + SLOPE_COLUMNS]
        if start and len(surface) == SLOPE_COLUMNS and abs(np.diff(surface)).max() <= 1:
            line = np.polyfit(np.arange(SLOPE_COLUMNS), surface, 1)
            row[:start] = np.rint(np.polyval(line, np.arange(-start, 0)))
    return result


def weighted_median(disparity: Array, doubtful: Array, colour: Array) -> Array:
    """Each doubtful pixel takes the median of its neighbours, of which the like count more."""
    radius, result = MEDIAN_RADIUS, disparity.copy()
    side, levels = 2 * radius + 1, int(disparity.max()) + 1
    around = sliding_window_view(np.pad(disparity, radius, mode="edge"), (side, side))
    padded = np.pad(colour, ((radius, radius), (radius, radius), (0, 0)), mode="edge")
    colours = sliding_window_view(padded, (side, side), axis=(0, 1))
    weight = np.exp(-np.arange(3 * 255 + 1) / MEDIAN_COLOUR)
    pixels = np.argwhere(doubtful)
    for first in range(0, len(pixels), _BATCH):
        y, x = pixels[first : first + _BATCH].T
        weights = weight[abs(colours[y, x] - colour[y, x, :, None, None]).sum(axis=1)]
        bins = around[y, x] + levels * np.arange(len(y))[:, None, None]
        below = np.bincount(bins.ravel(), weights.ravel(), levels * len(y)).reshape(-1, levels)
        below = below.cumsum(axis=1)
        result[y, x] = (2 * below >= below[:, -1:]).argmax(axis=1)
    return result


def _cost_of(disparity: Array, costs: Array) -> Array:
    planes = disparity.clip(0, len(costs) - 1)[None]
    chosen: Array = np.take_along_axis(costs, planes, axis=0)[0].astype(float)
    return chosen


def adjust_edges(disparity: Array, costs: Array) -> Array:
    """A pixel on a jump in depth goes to the other side if that costs it less."""
    padded, result = np.pad(disparity, ((0, 0), (1, 1)), mode="edge"), disparity
    for neighbour in (padded[:, :-2], padded[:, 2:]):
        cheaper = _cost_of(neighbour, costs) < _cost_of(result, costs)
        result = np.where(cheaper & (abs(neighbour - disparity) > 1), neighbour, result)
    return result


def sub_pixel(disparity: Array, costs: Array) -> Array:
    """The lowest point of a parabola through three costs, in sixteenths, under half a pixel off."""
    below, here, above = (_cost_of(disparity + side, costs) for side in (-1, 0, 1))
    curvature = below + above - 2 * here
    inner = (disparity > 0) & (disparity < len(costs) - 1)
    fits = inner & (curvature > 0) & (here <= np.minimum(below, above))
    steps = np.rint(8 * (below - above) / np.maximum(curvature, 1)).clip(-7, 7)
    sixteenths: Array = (16 * disparity + np.where(fits, steps, 0)).astype(np.int16)
    return sixteenths
