"""Results of a whole frame, and the contrast that follows from them.

Whatever changes a pixel by its frame's statistics uses those of the frame before.
"""

from math import prod
from typing import Any

from rasterloom.gen.lang import (
    Fixed,
    Pixels,
    UInt,
    accumulate,
    bounds,
    canvas,
    coordinates,
    cumsum,
    divide,
    frame_size,
    frame_sum,
    histogram,
    largest,
    maximum,
    minimum,
    previous_frame,
    recur,
    sample,
    saturate,
    smallest,
    sqrt,
    table,
    type_of,
    u8,
    where,
)
from rasterloom.gen.vision.arithmetic import factor
from rasterloom.gen.vision.checks import require_levels

_FLOAT_BITS = 24  # of a float32's significand
_SCORE_BITS = 56
_RECIPROCAL_BITS, _WEIGHT_BITS = 26, 10


def integral(image: Pixels) -> Pixels:
    """The sum of all pixels up to each one's row and column. OpenCV's has zeros before those."""
    return cumsum(cumsum(image, "x"), "y")


def calc_hist(image: Pixels, bins: int = 256, *, mask: Any = True) -> Pixels:
    """A table of so many equal `bins` over the range of an unsigned type."""
    require_levels(image)
    return histogram(image * bins >> type_of(image).bits, bins, when=mask)


def mean_std_dev(image: Pixels, *, fraction: int = 8) -> tuple[Pixels, Pixels]:
    """Each rounded down to so many bits behind the point."""
    count, total = prod(frame_size(image)), frame_sum(image)
    kind = Fixed(type_of(image).bits + 1 + fraction, fraction)
    spread = maximum(count * frame_sum(image * image) - total * total, 0)
    return divide(total, count, to=kind), divide(sqrt(spread, fraction=fraction), count, to=kind)


def min_max_loc(image: Pixels) -> tuple[Pixels, Pixels]:
    """The value, x and y of the first least pixel, and of the first greatest."""
    return smallest(image)[0], largest(image)[0]


def equalize_hist(image: Pixels) -> Pixels:
    """Spreads the levels so that each is equally common, with OpenCV's very roundings."""
    require_levels(image, 8)
    below = cumsum(histogram(image, 256))
    darkest = recur(lambda first: where(first == 0, below, first), dx=-1)
    others = maximum(prod(frame_size(image)) - darkest, 0)
    fraction = bounds(others)[1].bit_length() + _FLOAT_BITS - 5
    # No quotient is a tie, and a last bit that is always set keeps it from looking like one.
    scale = _as_float(divide(255 << fraction, others) | 1)
    level = _as_float(maximum(below - darkest, 0) * scale) / (1 << fraction)
    curve = previous_frame(saturate(level, u8, rounding="even"))
    was_flat = previous_frame(frame_sum(others == 0) != 0, initial=1)
    return where(was_flat, image, curve[image]).astype(u8)


def _as_float(value: Pixels) -> Pixels:
    """A whole number, rounded to a float32's bits."""
    dropped = value >> _FLOAT_BITS
    for bit in range(type_of(dropped).bits.bit_length()):
        dropped |= dropped >> (1 << bit)
    is_odd = (value >> 1 & (dropped ^ dropped >> 1)) != 0
    rounded: Pixels = value + (dropped >> 1) + is_odd & -1 - dropped
    return rounded.within(0, 2 * bounds(value)[1])


def otsu(image: Pixels) -> Pixels:
    """The threshold that sets the darker pixels farthest from the others, as a frame's result."""
    require_levels(image, 8)
    counts, pixels = histogram(image, 256), prod(frame_size(image))
    most = bounds(pixels)[1]
    dark = cumsum(counts).within(0, most)
    weight = cumsum(counts * coordinates(counts)[1]).within(0, 255 * most)
    # The variance between the two classes, times the square of the pixels.
    gap = (weight[-1] * dark - weight * pixels).within(0, 64 * most**2)
    pairs = (dark * (pixels - dark)).within(0, most**2 // 4)
    spare = _SCORE_BITS - (255**2 * most**2 // 4).bit_length()
    squared = gap * gap << spare if spare > 0 else gap * gap >> -spare
    return largest(divide(squared, pairs, to=UInt(_SCORE_BITS)))[0, 1].astype(u8)


def clahe(image: Pixels, clip: Any = 40, grid: tuple[int, int] = (8, 8)) -> Pixels:
    """Equalises each tile of a `grid` of (rows, columns), and blends between neighbours.

    No level counts for over `clip` times the mean of a tile's. With 0 there is no such limit.
    """
    require_levels(image, 8)
    counted, places, tile = _in_whole_tiles(image, grid)
    row, column = (_tiles(*each).round(mode="floor") for each in zip(places, tile, strict=True))
    area = tile[0] * tile[1]
    index, kind = (row * grid[1] + column, counted), UInt(bounds(area)[1].bit_length())
    counts = accumulate(index, 1, (prod(grid), 256), to=kind)
    curves = previous_frame(_limited_curves(counts, area, clip), initial=lambda *cell: cell[-1])

    (top, bottom, down), (left, right, across) = map(_nearest, coordinates(image), tile, grid)
    a, b, c, d = (curves[y * grid[1] + x, image] for y in (top, bottom) for x in (left, right))
    above, below = a + (b - a) * across, c + (d - c) * across
    return saturate(above + (below - above).round(4) * down, u8)


def _in_whole_tiles(image: Pixels, grid: tuple[int, int]) -> tuple[Pixels, Any, Any]:
    """The image as OpenCV mirrors it out to whole tiles, its pixels' places, and a tile's size.

    A mirrored row or column comes straight after its original, so that no frame is stored.
    """
    sides = frame_size(image)
    left_over = [side % count for side, count in zip(sides, grid, strict=True)]
    is_ragged = left_over[0] + left_over[1] != 0
    more = [where(is_ragged, n - rest, 0) for n, rest in zip(grid, left_over, strict=True)]
    tile = [(side + extra) // n for side, extra, n in zip(sides, more, grid, strict=True)]
    if not bounds(is_ragged)[1]:
        return image, coordinates(image), tile
    sources, places = [], []
    for at, side, extra in zip(
        canvas((sides[0] + more[0], sides[1] + more[1])), sides, more, strict=True
    ):
        twice = maximum(at - (side - 1 - extra), 0)
        sources.append(source := at - minimum(twice + 1 >> 1, extra))
        places.append(where(twice & 1, 2 * (side - 1) - source, source).clip(0, bounds(at)[1]))
    return sample(image, *sources, in_order=True), places, tile


def _tiles(place: Pixels, side: Pixels) -> Pixels:
    """How many tiles of this `side` lie before a place."""
    per_pixel = divide((1 << _RECIPROCAL_BITS) + side - 1, side) / (1 << _RECIPROCAL_BITS)
    tiles: Pixels = place * per_pixel
    return tiles.round(_WEIGHT_BITS, "floor")


def _nearest(place: Pixels, side: Pixels, count: int) -> tuple[Pixels, Pixels, Pixels]:
    """The two tiles between whose middles a place lies, and how far it is towards the second."""
    position = _tiles(place, side).within(0, count) - factor(0.5, 1)
    first = position.round(mode="floor")
    return first.clip(0, count - 1), (first + 1).clip(0, count - 1), position % 1


def _limited_curves(counts: Pixels, area: Pixels, clip: Any) -> Pixels:
    """A row for each tile. What is cut off is spread evenly, and its remainder from level 0 on."""
    limit = where(
        factor(clip, 8), maximum((factor(clip, 8) * area / 256).round(mode="floor"), 1), area
    )
    kept = cumsum(minimum(counts, limit)).within(0, area)
    excess, level = (area - kept[-1]).within(0, area), coordinates(counts)[1]
    spacing = table(excess & 255, lambda rest: 256 // max(rest, 1))
    below = kept + (excess >> 8) * (level + 1) + minimum(excess & 255, level // spacing + 1)
    return divide(255 * below.within(0, area) + (area >> 1), area, to=u8)
