"""One neighbour, at a distance that may change along a named axis or from pixel to pixel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rasterloom.gen import ir
from rasterloom.gen.ir import DatapathError, Expr, Range, frames, maximum, minimum, pack, where
from rasterloom.gen.ir.along import Skew, hull
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.frames import COLUMNS, ROWS, WHOLE, Border, Inside, Margins
from rasterloom.gen.lang import spatial
from rasterloom.gen.lang.axes import NamedAxis, named_axes, unstack
from rasterloom.gen.lang.context import current
from rasterloom.gen.lang.elements import elementwise, joined, lift, stack
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.promotion import common_margins
from rasterloom.gen.lang.spatial import anchored_to, bordered, level_of, require_reach
from rasterloom.gen.lang.types import LARGEST_BITS, whole_number

FARTHEST_OFFSET = 4096  # along a row
_NEAR = 64  # Up to here one neighbour is a tap of a window, and beyond, a fetch from RAM.


def offset(
    image: Any, dy: Any, dx: Any, *, border: Border | None = None, value: int | None = None
) -> Pixels:
    """The pixel `dy` rows down and `dx` columns to the right.

    Either may change along a named axis, and `dx` from pixel to pixel.
    """
    if isinstance(dy, Pixels):
        return _by_position(dy, lambda rows: offset(image, rows, dx, border=border, value=value))
    pixels, dy = lift(image), whole_number(dy, "an offset")
    border, value = spatial.checked_border(border, value)
    if isinstance(dx, Pixels) or abs(dx := whole_number(dx, "an offset")) > _NEAR:
        return _fetched(offset(pixels, dy, 0, border=border, value=value), lift(dx), border, value)
    if border != "constant" or not (dy or dx):
        return spatial.window_taps(pixels, [dy], [dx], border, value)[0, 0]

    def tap(own: Expr, flag: Expr) -> Expr:
        """Its border is an ordinary `where`, which the kernel's own may hide."""
        return where(
            flag, frames.moved(frames.moved(anchored_to(own, pixels), dy, ROWS), dx), value
        )

    taps = pixels.beside(elementwise(tap, pixels, inside(dy, dx, pixels), folds=False).values)
    return bordered(
        taps, pixels.bits, Margins(max(-dy, 0), max(-dx, 0), max(dy, 0), max(dx, 0)), border, value
    )


def inside(dy: Any, dx: Any, like: Any = None) -> Pixels:
    """Whether the pixel at that `offset` is in the frame: the inputs', or that of `like`."""
    if isinstance(dy, Pixels):
        return _by_position(dy, lambda rows: inside(rows, dx, like))
    level, dx = 0 if like is None else level_of(like := lift(like)), lift(dx)
    require_reach(dy := whole_number(dy, "an offset"), 0)
    if like is not None and (lost := like.margins) != WHOLE:
        whole = Pixels(0, 0, grid=like.grid)
        both: Pixels = inside(dy - lost.top, dx - lost.left, whole) & inside(
            dy + lost.bottom, dx + lost.right, whole
        )
        both.level, both.margins = level, common_margins([both, like])
        return both
    grid = None if like is None else like.grid
    dy += dy > 0 and frames.is_list(grid)  # Its last row is the end marker.
    rows = Pixels(frames.inside(Inside(ROWS, dy, level)), level, grid=grid)
    return elementwise(lambda row, by: row & _in_row(by, rows), rows, dx, bits=1, folds=False)


def _by_position(dy: Pixels, at: Callable[[int], Pixels]) -> Pixels:
    """An offset in rows is a constant for each position along its axes."""
    rows = unstack(dy) if dy.level is None and not dy.shape else dy
    if dy.shape or any(each.constant is None or each.fraction for each in rows.values.flat):
        raise DatapathError("dy is a whole number, or made of a named axis; for more, use warp()")
    position: Any = 0
    for each in map(NamedAxis, named_axes(dy)):
        position = position * len(each) + each
    return stack([at(each.constant) for each in rows.values.flat])[position]


def _in_row(dx: Expr, like: Pixels) -> Expr:
    if dx.fraction:
        raise DatapathError("an offset is whole; .round() it, or use warp() to interpolate")
    require_reach(0, max(-dx.range.lo, dx.range.hi), farthest=FARTHEST_OFFSET)
    if (by := Skew.of(dx.node) or dx.constant) is not None:
        return frames.inside(Inside(COLUMNS, by, level_of(like)))
    x, width = _column_and_width(like)
    return (x + dx >= 0) & (x + dx < width if dx.range.hi > 0 else 1)


def _column_and_width(like: Pixels) -> tuple[Expr, Expr]:
    x, whole = spatial.coordinates(like)[COLUMNS], frames.Anchor(level_of(like), WHOLE, like.grid)
    return x.values.item(), frames.sides(whole, current().frame)[COLUMNS]


def _fetched(pixels: Pixels, dx: Pixels, border: Border, constant: int) -> Pixels:
    x, width = _column_and_width(pixels)

    def fetch(own: Expr, by: Expr, beyond: Expr) -> Expr:
        own, flag, (lo, hi) = anchored_to(own, pixels), _in_row(by, pixels), by.range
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
    outside = [ir.as_expr(constant * (border == "constant")).round(n.fraction) for n in numbers]
    fields = [hull(pair) for pair in zip(numbers, outside, strict=True)]
    alike = len({each.axes for each in numbers}) == 1 and not dx.shape
    if alike and len(numbers) > 1 and sum(each.width for each in fields) <= LARGEST_BITS:
        # In one word, an array's numbers share a memory.
        word = fetch(pack(numbers, fields), dx.values.item(), pack(outside, fields))
        parts = map(Expr.scaled, ir.unpack(word, fields), (each.fraction for each in numbers))
        found = joined(np.array([*parts], object).reshape(pixels.shape), [pixels, dx])
    else:
        found = elementwise(fetch, pixels, dx, constant, folds=False)
    lo, hi = hull([*dx.values.flat])
    return bordered(found, pixels.bits, Margins(0, max(-lo, 0), 0, max(hi, 0)), border, constant)
