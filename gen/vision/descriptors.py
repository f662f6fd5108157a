"""What a patch of an image looks like, in a few numbers."""

from typing import Any

import numpy as np

from rasterloom.gen.lang import (
    Fixed,
    Pixels,
    UInt,
    accumulate,
    arctan2,
    bounds,
    canvas,
    coordinates,
    correlate,
    cumsum,
    divide,
    downsample,
    emit,
    fixed,
    frame_size,
    largest,
    minimum,
    normalise,
    offset,
    packbits,
    previous_frame,
    record,
    recur,
    sample,
    saturate,
    sqrt,
    stack,
    table,
    type_of,
    u8,
    where,
    window,
    wrap,
)
from rasterloom.gen.vision.arithmetic import factor, magnitude, phase
from rasterloom.gen.vision.checks import require_grey, require_levels
from rasterloom.gen.vision.corners import fast_score, non_max_suppression
from rasterloom.gen.vision.filters import gaussian_blur

_RADIUS, _BORDER = 15, 17  # of an ORB patch; and what it keeps from the edge of its level
_DISC = np.argwhere(np.hypot(*np.indices((31, 31)) - _RADIUS) < _RADIUS + 0.5) - _RADIUS
_WORD, _BITS = UInt(32), 256


def lbp(image: Pixels) -> Pixels:
    """A bit for each neighbour that is no darker, clockwise from the top left, which is lowest."""
    require_grey(image)
    ring = window(image, 3, border="replicate")[[0, 0, 0, 1, 2, 2, 2, 1], [0, 1, 2, 2, 2, 1, 0, 0]]
    return packbits(ring >= image).astype(u8)


def hog_cells(image: Pixels, cell: int = 8, bins: int = 9) -> Pixels:
    """The sum of the gradient's length in each of so many directions, over 180 degrees.

    The result has a pixel for each `cell`, whose side is a power of two.
    """
    require_grey(image)
    gx, gy = (correlate(image, e, border="replicate") for e in ([[-1, 0, 1]], [[-1], [0], [1]]))
    direction = (phase(gx, gy) * bins // 180) % bins
    sums = where(direction == np.arange(bins), magnitude(gx, gy), 0)
    for _ in range(cell.bit_length() - 1):
        sums = downsample(window(sums, 3, border="constant", value=0)[1:, 1:].sum((0, 1)))
    return sums


def hog_features(cells: Pixels, clip: float = 0.2) -> Pixels:
    """Each cell's block of two by two, brought to unit length, clipped, and so again (L2-Hys)."""

    def unit(vector: Pixels) -> Pixels:
        length = sqrt((vector * vector).sum(), fraction=4 + type_of(vector).fraction)
        return divide(vector, length, to=Fixed(11, 10, signed=False))

    block = window(cells, 3, border="constant", value=0)[1:, 1:].ravel()
    return unit(minimum(unit(block), fixed(clip, 10)))


def orb(
    image: Pixels,
    features: Any = 500,
    threshold: Any = 20,
    *,
    levels: int = 4,
    scale: float = 1.3,
    limit: int = 2048,
) -> Pixels:
    """A list of x, y, level, score, angle in degrees, and a descriptor in d0 to d7, lowest first.

    They are FAST corners on a pyramid: those whose score would have put them among so many
    `features` in the frame before. Each takes about 1,300 cycles once the frame has come.
    """
    require_levels(image, 8)
    pyramid, level, own_y, is_inner = _stacked_levels(image, levels, scale)
    score = fast_score(pyramid, threshold)
    is_corner = non_max_suppression(score) & is_inner
    is_corner &= score >= previous_frame(_cut_off(score, is_corner, features))
    y, x = coordinates(pyramid)
    smooth = gaussian_blur(pyramid, 7, 2, border="replicate")
    corner = record(x=x, y=y, own_y=own_y, level=level, score=score)

    corner = emit(corner, when=is_corner, limit=limit, repeat=len(_DISC))
    dy, dx = (fixed(each, 0)[coordinates(corner)[1]] for each in _DISC.T)
    patch = sample(smooth, corner[1] + dy, corner[0] + dx)
    moments, _ = normalise(stack([cumsum(patch * dx, "x"), cumsum(patch * dy, "x")]), 12)
    angle = arctan2(moments[1], moments[0], fraction=7)
    corner = emit(stack([*corner, angle]), when=_is_last(patch), limit=limit, repeat=2 * _BITS)

    x, y, own_y, level, score, angle = corner
    words = _steered_brief(smooth, y, x, angle)
    size = fixed(scale ** np.arange(levels), 12)[level.clip(0, levels - 1)]
    x, y = (((each + factor(0.5)) * size - factor(0.5)).round(2) for each in (x, own_y))
    degrees = (angle * fixed(180 / np.pi, 8)).round(2)
    facts = {"level": level, "score": score, "angle": where(degrees < 0, degrees + 360, degrees)}
    found = record(x=x, y=y, **facts, **{f"d{n}": each for n, each in enumerate(words)})
    return emit(found, when=_is_last(x), limit=limit)


def _is_last(like: Pixels) -> Pixels:
    column = coordinates(like)[1]
    is_last: Pixels = column == bounds(column)[1]
    return is_last


def _stacked_levels(image: Pixels, levels: int, scale: float) -> tuple[Pixels, ...]:
    """The levels one below another, so that one detector serves them all.

    Also gives each pixel's level, its row in that, and whether a whole patch lies round it.
    """
    height, width = frame_size(image)
    shrinking = fixed(scale ** -np.arange(levels, dtype=float), 12)
    heights, widths = ((side * shrinking).round(mode="ceil") for side in (height, width))
    ends = cumsum(heights)
    y, x = canvas((ends[-1], width))
    level = (y >= ends).sum().clip(0, levels - 1)
    own_y = (y - (ends - heights)[level]).within(0, height)
    size = fixed(scale ** np.arange(levels), 12)[level]
    places = (((each + factor(0.5)) * size - factor(0.5)).round(5) for each in (own_y, x))
    margin = minimum(own_y, x, heights[level] - 1 - own_y, widths[level] - 1 - x)
    return saturate(sample(image, *places), u8), level, own_y, margin >= _BORDER


def _cut_off(score: Pixels, is_corner: Pixels, features: Any) -> Pixels:
    """The highest score that so many corners reach, or else 0."""
    reached = cumsum(accumulate(~score, 1, 256, when=is_corner))
    is_enough, place, _ = largest(reached >= features)[0]
    return where(is_enough, 255 - place, 0)


def _pattern() -> Any:
    """Pairs of (dy, dx).

    A patch is turned to get brighter along x. A pair lies across that, so its bit is hard to guess.
    """
    rng, pairs = np.random.RandomState(1), list[Any]()
    while len(pairs) < _BITS:
        middle, half = rng.uniform(-14, 14, 2), rng.normal(0, (4, 1))
        pair = np.rint([middle - half, middle + half])
        if np.hypot(*pair.T).max() <= _BORDER - 1 and np.hypot(*half) > 2:
            pairs.append(pair)
    return np.reshape(pairs, (-1, 2))


def _steered_brief(smooth: Pixels, y: Pixels, x: Pixels, angle: Pixels) -> tuple[Pixels, ...]:
    """At the end of a list's row: a bit for each pair of the pattern, turned by `angle`."""
    step = coordinates(x)[1]
    dy, dx = (fixed(each, 0)[step] for each in _pattern().T)
    cos, sin = (table(angle.round(5), each, fraction=7) for each in (np.cos, np.sin))
    value = sample(smooth, y + (dx * sin + dy * cos).round(), x + (dx * cos - dy * sin).round())
    bit = offset(value, 0, -1, border="replicate") < value

    def shifted(words: tuple[Pixels, ...]) -> tuple[Pixels, ...]:
        pairs = zip(words, (*words[1:], bit), strict=True)
        return (
            *(
                where(step & 1, wrap(low >> 1 | (high & 1) << 31, _WORD), low)
                for low, high in pairs
            ),
        )

    words: tuple[Pixels, ...] = recur(shifted, dx=-1, initial=(0,) * (_BITS // _WORD.bits))
    return words
