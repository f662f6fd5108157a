"""The language's functions of other positions: windows, resampling, and whole-frame results."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rasterloom.gen.ir import (
    DatapathError,
    Expr,
    Range,
    as_expr,
    frames,
    maximum,
    minimum,
    pack,
    unpack,
    where,
)
from rasterloom.gen.ir.along import Skew, hull
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.frames import (
    AXES,
    BORDERS,
    COLUMNS,
    ROWS,
    WHOLE,
    Anchor,
    Border,
    Inside,
    Margins,
    frame_op,
)
from rasterloom.gen.ir.graph import require_budget
from rasterloom.gen.lang.anchoring import anchored
from rasterloom.gen.lang.axes import NamedAxis, named_axes, require_unnamed, unstack
from rasterloom.gen.lang.context import current
from rasterloom.gen.lang.pixels import OneValueError, Pixels, elementwise, lift, stack
from rasterloom.gen.lang.promotion import common_level, common_margins
from rasterloom.gen.lang.types import LARGEST_BITS, whole_number
from rasterloom.gen.passes.geometry import Extent

LARGEST_REACH = (64, 512)  # of a window: in rows, and in columns
FARTHEST_OFFSET = 4096  # along a row
_NEAR = 64  # Up to here one neighbour is a tap of a window, and beyond, a fetch from RAM.
LARGEST_RANKING = 16
_DEEPEST_LEVEL = 6


def window(
    image: Any,
    size: int | tuple[int, int],
    *,
    border: Border | None = None,
    value: int | None = None,
) -> Pixels:
    """The neighbourhood of `size` (rows, columns), with any channels as further axes.

    Its centre is at index `size // 2`. `border` and its `value` are the core's unless given.
    """
    sides = size if isinstance(size, tuple | list) else (size, size)
    if len(sides) != 2:
        raise DatapathError(f"a window's size is one number, or (rows, columns), not {size!r}")
    return _taps(image, _centred(sides[0]), _centred(sides[1]), border, value)


def offset(
    image: Any, dy: Any, dx: Any, *, border: Border | None = None, value: int | None = None
) -> Pixels:
    """The pixel `dy` rows down and `dx` columns to the right.

    Either may change along a named axis, and `dx` from pixel to pixel.
    """
    if isinstance(dy, Pixels):
        return _by_position(dy, lambda rows: offset(image, rows, dx, border=border, value=value))
    pixels, border = lift(image), border or current().border
    if isinstance(dx, Pixels) or abs(whole_number(dx, "an offset")) > _NEAR:
        return _fetched(offset(pixels, dy, 0, border=border, value=value), lift(dx), border, value)
    tap = _taps(pixels, [dy], [dx], border, value)[0, 0]
    if border != "constant" or not (dy or dx):
        return tap
    flag, constant = inside(dy, dx, pixels), current().border_value if value is None else value

    def bordered(own: Expr, flag: Expr) -> Expr:
        return where(
            flag, frames.moved(frames.moved(_anchored(own, pixels), dy, ROWS), dx), constant
        )

    return tap.rearranged(elementwise(bordered, pixels, flag, folds=False).values)


def inside(dy: Any, dx: Any, like: Any = None) -> Pixels:
    """Whether the pixel at that `offset` is in the frame: the inputs', or that of `like`."""
    if isinstance(dy, Pixels):
        return _by_position(dy, lambda rows: inside(rows, dx, like))
    level, dx = 0 if like is None else _level_of(like := lift(like)), lift(dx)
    require_reach(dy := whole_number(dy, "an offset"), 0)
    if like is not None and (lost := like.margins) != WHOLE:
        both = inside(dy - lost.top, dx - lost.left) & inside(dy + lost.bottom, dx + lost.right)
        return Pixels(both.values, level, bits=1, margins=common_margins([both, like]))
    rows = Pixels(frames.inside(Inside(ROWS, dy, level)), level)
    return elementwise(lambda row, by: row & _in_row(by, level), rows, dx, bits=1, folds=False)


def _by_position(dy: Pixels, at: Callable[[int], Pixels]) -> Pixels:
    """An offset in rows is a constant for each position along its axes."""
    axes = [*map(NamedAxis, named_axes(dy))]
    rows = unstack(dy) if dy.level is None and not dy.shape else dy
    if dy.shape or any(each.constant is None or each.fraction for each in rows.values.flat):
        raise DatapathError("dy is a whole number, or made of a named axis; for more, use warp()")
    taps = stack([at(each.constant) for each in rows.values.flat])
    position: Any = 0
    for each in axes:
        position = position * len(each) + each
    return taps[position]


def _in_row(dx: Expr, level: int) -> Expr:
    if dx.fraction:
        raise DatapathError("an offset is whole; .round() it, or use warp() to interpolate")
    require_reach(0, max(-dx.range.lo, dx.range.hi), farthest=FARTHEST_OFFSET)
    if (by := Skew.of(dx.node) or dx.constant) is not None:
        return frames.inside(Inside(COLUMNS, by, level))
    x, width = _column_and_width(level)
    return (x + dx >= 0) & (x + dx < width if dx.range.hi > 0 else 1)


def _column_and_width(level: int) -> tuple[Expr, Expr]:
    most = Extent((level, level)).size(1, current().width)[COLUMNS]
    width = frame_op(frames.Size(COLUMNS), [], Range(1, current().width))
    x = frame_op(frames.Coordinate(COLUMNS, level), [], Range(0, most - 1))
    return x, frames.halved(width, level)


def _fetched(pixels: Pixels, dx: Pixels, border: Border, value: int | None) -> Pixels:
    level, constant = _level_of(pixels), current().border_value if value is None else value
    x, width = _column_and_width(level)

    def fetch(own: Expr, by: Expr, beyond: Expr) -> Expr:
        own, flag, (lo, hi) = _anchored(own, pixels), _in_row(by, level), by.range
        span, reach = Range(min(lo, 0), max(hi, 0)), max(-lo, hi)
        if border == "mirror":
            folded = abs(x + by)
            column = minimum(folded, 2 * (width - 1) - folded)
            return frames.fetched(own, confine(column - x, Range(-reach, reach)), mirrored=reach)
        if border != "replicate":
            found = frames.fetched(own, by)
            return where(flag, found, beyond) if border == "constant" else found
        if not by.axes:
            return frames.fetched(own, confine(minimum(maximum(by, -x), width - 1 - x), span))
        first = frames.fetched(own, maximum(-x, span.lo))
        last = frames.fetched(own, confine(minimum(width - 1 - x, span.hi), Range(0, span.hi)))
        return where(flag, frames.fetched(own, by), where(by < 0 if hi > 0 else 1, first, last))

    numbers = [*pixels.values.flat]
    outside = [as_expr(constant if border == "constant" else 0).round(n.fraction) for n in numbers]
    fields = [hull(pair) for pair in zip(numbers, outside, strict=True)]
    alike = len({each.axes for each in numbers}) == 1 and not dx.shape
    if alike and len(numbers) > 1 and sum(each.width for each in fields) <= LARGEST_BITS:
        # In one word, an array's numbers share a memory.
        word = fetch(pack(numbers, fields), dx.values.item(), pack(outside, fields))
        parts = (
            new.scaled(old.fraction) for new, old in zip(unpack(word, fields), numbers, strict=True)
        )
        found = pixels.beside(np.array([*parts], object).reshape(pixels.shape))
        found.margins = common_margins([pixels, dx])
    else:
        found = elementwise(fetch, pixels, dx, constant, folds=False)
    common_level([pixels, dx])
    lo, hi = hull([*dx.values.flat])
    lost = Margins(0, max(-lo, 0), 0, max(hi, 0))
    margins = _margins_after(found.margins, lost, border, level)
    return Pixels(found.values, level, bits=_bits_after(pixels, border, constant), margins=margins)


def _bits_after(pixels: Pixels, border: Border, constant: int) -> int | None:
    return None if border == "constant" and pixels.bits and constant >> pixels.bits else pixels.bits


def correlate(image: Any, weights: Any, *, border: Border | None = None) -> Pixels:
    """The sum of each channel's window times `weights`, as `scipy.ndimage.correlate` has it."""
    weights = _matrix(weights)
    return _weighted(image, weights, *map(_centred, weights.shape), border=border)


def convolve(image: Any, weights: Any, *, border: Border | None = None) -> Pixels:
    """The same with `weights` reversed, as `scipy.ndimage.convolve` has it."""
    weights = _matrix(weights)[::-1, ::-1]
    rows, columns = ([-each for each in reversed(_centred(side))] for side in weights.shape)
    return _weighted(image, weights, rows, columns, border=border)


def coordinates(like: Any = None) -> tuple[Pixels, Pixels]:
    """The row and the column, in the inputs or in an image that has been resampled."""
    level = 0 if like is None else _level_of(lift(like))
    size = Extent((level, level)).size(current().height, current().width)
    y, x = (frame_op(frames.Coordinate(axis, level), [], Range(0, size[axis] - 1)) for axis in AXES)
    return Pixels(y, level), Pixels(x, level)


def downsample(image: Any) -> Pixels:
    """Every second row and column, from the first. Blur beforehand, or it aliases."""
    return _resampled(lift(image), [frames.Sample()], 1)


def upsample(image: Any) -> Pixels:
    """Each pixel as four. Undoing a `downsample` gives back the size from before it."""
    return _resampled(lift(image), [frames.Repeat(ROWS), frames.Repeat(COLUMNS)], -1)


def frame_sum(image: Any) -> Pixels:
    """The sum over the frame."""
    pixels = unstack(image)
    level = _level_of(pixels)
    count = int(np.prod(Extent((level, level)).size(current().height, current().width)))

    def reduced(value: Expr) -> Expr:
        bounds = Range(min(value.range.lo * count, 0), max(value.range.hi * count, 0))
        return frame_op(frames.FrameSum(), [_anchored(value, pixels)], bounds).scaled(
            value.fraction
        )

    return Pixels(np.frompyfunc(reduced, 1, 1)(pixels.values), "frame")


def smallest(image: Any, k: int = 1) -> Pixels:
    """The frame's `k` least pixels, as rows of (value, x, y). Of equals, the first wins."""
    return _ranked(lift(image), k, largest=False)


def largest(image: Any, k: int = 1) -> Pixels:
    """The frame's `k` greatest pixels. See `smallest`."""
    return _ranked(lift(image), k, largest=True)


def _centred(side: int) -> range:
    if not isinstance(side, int | np.integer) or side < 1:
        raise DatapathError(f"a window's side is a whole number from 1 up, not {side!r}")
    require_reach(0, side // 2)
    return range(-(int(side) // 2), int(side) - int(side) // 2)


def require_reach(dy: int, dx: int, *, farthest: int = LARGEST_REACH[COLUMNS]) -> None:
    if abs(dy) > LARGEST_REACH[ROWS] or abs(dx) > farthest:
        raise DatapathError(
            f"this reaches at most {LARGEST_REACH[ROWS]} rows and {farthest:,} columns; "
            "downsample() first"
        )


def _level_of(pixels: Pixels) -> int:
    if not isinstance(pixels.level, int):
        raise OneValueError("this needs an image, and the value is the same at every pixel")
    return pixels.level


def _anchored(value: Expr, image: Pixels) -> Expr:
    return anchored(value, Anchor(_level_of(image), image.margins))


def _taps(
    image: Any,
    rows: Sequence[int],
    columns: Sequence[int],
    border: Border | None,
    value: int | None,
) -> Pixels:
    pixels, border = lift(image), border or current().border
    level, constant = _level_of(pixels), current().border_value if value is None else value
    if border not in BORDERS:
        raise DatapathError(f"the border {border!r} is unknown; use one of {', '.join(BORDERS)}")
    if not all(isinstance(each, int | np.integer) for each in (*rows, *columns, constant)):
        raise DatapathError("offsets and border values are whole Python numbers, never pixels")
    rows, columns, constant = [*map(int, rows)], [*map(int, columns)], int(constant)
    require_reach(max(map(abs, rows)), max(map(abs, columns)))
    require_budget(len(rows) * len(columns) * pixels.size)
    lost = Margins(max(-rows[0], 0), max(-columns[0], 0), max(rows[-1], 0), max(columns[-1], 0))

    block = np.empty((len(rows), len(columns), *pixels.shape), object)
    for channel, each in np.ndenumerate(pixels.values):
        source = _anchored(each, pixels)
        taps = frames.window(source, rows, columns, border, constant)
        for y, x in np.ndindex(block.shape[:2]):
            tap = taps[y][x]
            block[y, x, *channel] = each if tap.node is source.node else tap
    margins = _margins_after(pixels.margins, lost, border, level)
    return Pixels(block, level, bits=_bits_after(pixels, border, constant), margins=margins)


def _margins_after(before: Margins, lost: Margins, border: Border, level: int) -> Margins:
    """Those of a window's taps, which would lose `lost` more if its border were `valid`."""
    if lost == WHOLE:
        return before
    if border != "valid":
        return before._replace(mixed=before != WHOLE)
    top, left, bottom, right = (old + new for old, new in zip(before[:4], lost[:4], strict=True))
    return Margins(top, left, bottom, right, mixed=before.mixed or level != 0)


def _matrix(weights: Any) -> Pixels:
    matrix = lift(weights)
    if matrix.ndim != 2 or not matrix.size:
        raise DatapathError(f"weights have rows and columns, not the shape {matrix.shape}")
    return matrix


def _weighted(
    image: Any,
    weights: Pixels,
    rows: Sequence[int],
    columns: Sequence[int],
    *,
    border: Border | None,
) -> Pixels:
    pixels = lift(image)
    taps = _taps(pixels, rows, columns, border, None)
    products: Pixels = taps * weights.reshape(*weights.shape, *[1] * pixels.ndim)
    sums = products.sum((0, 1))
    if weights.level is None and all(each.constant == 0 for each in weights.values.flat):
        # The first release gave this zero the type of a difference, and a port keeps its type.
        sums += elementwise(operator.sub, taps[0, 0], taps[0, 0])
    return sums


def _resampled(pixels: Pixels, steps: Sequence[object], change: int) -> Pixels:
    level = _level_of(pixels) + change
    if not -2 <= level <= _DEEPEST_LEVEL:
        raise DatapathError(f"an image can be doubled twice, or halved {_DEEPEST_LEVEL} times")

    def resample(value: Expr) -> Expr:
        value = _anchored(value, pixels)
        for step in steps:
            value = frame_op(step, [value], value.range).scaled(value.fraction)
        return value

    values = np.frompyfunc(resample, 1, 1)(pixels.values)
    margins = Margins(mixed=pixels.margins != WHOLE)
    return Pixels(values, level, declared=pixels.declared, bits=pixels.bits, margins=margins)


def _ranked(pixels: Pixels, count: int, *, largest: bool) -> Pixels:
    level = _level_of(require_unnamed(pixels, "a ranking"))
    count = whole_number(count, "the number of places")
    if pixels.shape or not 1 <= count <= LARGEST_RANKING:
        raise DatapathError(f"a ranking takes one channel, and has 1 to {LARGEST_RANKING} places")
    value = _anchored(pixels.values.item(), pixels)
    height, width = Extent((level, level)).size(current().height, current().width)
    # Places beyond the frame's pixels hold (0, -1, -1). The first is never one of them.
    either = Range(min(value.range.lo, 0), max(value.range.hi, 0))
    rows = []
    for place in range(count):
        least = -1 if place else 0
        ranges = (either, Range(least, width - 1), Range(least, height - 1))
        ranked = (frames.Ranked(count, largest, place, field) for field in range(3))
        score, x, y = (frame_op(*each) for each in zip(ranked, [[value]] * 3, ranges, strict=True))
        rows.append([Pixels(each, "frame") for each in (score.scaled(value.fraction), x, y)])
    names = [f"{field}{place}" for place in range(count) for field in ("value", "x", "y")]
    return Pixels(stack(rows).values, "frame", fields=dict.fromkeys(names))
