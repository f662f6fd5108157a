"""The language's way to read an image at positions that vary by pixel."""

from functools import partial
from typing import Any

from rasterloom.gen.ir import (
    DatapathError,
    Expr,
    Range,
    frames,
    maximum,
    minimum,
    pack,
    unpack,
    where,
)
from rasterloom.gen.ir.expr import FLAG, confine
from rasterloom.gen.ir.frames import frame_op
from rasterloom.gen.lang.anchoring import anchored
from rasterloom.gen.lang.axes import require_unnamed
from rasterloom.gen.lang.elements import elementwise, lift
from rasterloom.gen.lang.offsets import inside
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.scalars import truth
from rasterloom.gen.lang.spatial import coordinates, frame_size

LARGEST_WARP = 256  # rows, up or down


def warp(image: Any, dy: Any, dx: Any, *, columns: range | None = None) -> Pixels:
    """`image` at `dy` rows down and `dx` columns to the right, interpolated bilinearly and exactly.

    Beyond the frame is its nearest pixel. As many rows are kept as `dy` can span. With `columns`,
    only those of each row are kept, and beyond them is the nearest. Frames must reach the first.
    """
    if (pixels := lift(image)).level != 0:
        raise DatapathError("warp() takes an image of the inputs' size")
    for each in (pixels, dy, dx):
        require_unnamed(lift(each), "warp()")
    if columns is not None and not (isinstance(columns, range) and columns and columns.step == 1):
        raise DatapathError(f"warp() cannot keep the columns {columns!r}; give range(first, stop)")
    sampled = partial(_sampled, frames.Anchor(0, pixels.margins), columns)
    whole = Pixels(0, 0, grid=pixels.grid)
    size = frame_size(whole if pixels.grid else None)
    return elementwise(sampled, pixels, dy, dx, *coordinates(whole), *size, folds=False)


def scatter(image: Any, dx: Any, *, later_wins: Any = False) -> tuple[Pixels, Pixels]:
    """`image` with each pixel moved `dx` whole columns to the right, and where one has landed.

    Elsewhere it is 0. Of those that meet, the leftmost stays, or the rightmost if the `later_wins`.
    """
    pixels, dx, wins = (
        require_unnamed(lift(each), "scatter()") for each in (image, dx, later_wins)
    )
    pixels.require_numbers()
    if dx.shape or wins.shape or dx.values.item().fraction:
        raise DatapathError("scatter() takes one whole dx and one later_wins; index or round them")
    sent = inside(0, dx)
    if any(each.anchor != frames.Anchor(0, frames.WHOLE) for each in (pixels, dx, wins)):
        raise DatapathError("scatter() takes images of the inputs' size, not resampled or cropped")
    fields, by = [*pixels.values.flat], dx.values.item()
    bounds = [Range(min(each.range.lo, 0), max(each.range.hi, 0)) for each in fields]
    word = anchored(pack(fields, bounds), frames.Anchor(0, frames.WHOLE))
    moved = frame_op(
        frames.Scatter(max(-by.range.lo, by.range.hi) + 1),
        [word, by, sent.values.item(), truth(wins.values.item())],
        Range.of_bits(word.range.width + 1),
    )
    landed, *raw = unpack(moved, [FLAG, *bounds])
    values = [each.scaled(own.fraction) for each, own in zip(raw, fields, strict=True)]
    return Pixels(values, 0, bits=pixels.bits).reshape(pixels.shape), Pixels(landed, 0, bits=1)


def _sampled(
    anchor: frames.Anchor,
    columns: range | None,
    value: Expr,
    dy: Expr,
    dx: Expr,
    y: Expr,
    x: Expr,
    height: Expr,
    width: Expr,
) -> Expr:
    lo, hi = (end >> dy.fraction for end in dy.range)
    if max(-lo, hi) > LARGEST_WARP:
        raise DatapathError(
            f"a warp reaches at most {LARGEST_WARP} rows, not {lo} to {hi}; clip() its offset"
        )
    rows, down = _split(minimum(maximum(dy, -y), height - 1 - y), Range(min(lo, 0), max(hi, 0)))
    first, last, rightmost = 0, x.range.hi, width - 1
    if columns:
        first, last = max(columns[0], first), min(columns[-1], last)
        if first > last:
            raise DatapathError(f"warp() cannot keep {columns}, which is outside the frame")
        rightmost = minimum(rightmost, last)
    column, across = _split(minimum(maximum(x + dx, first), rightmost), Range(first, last))
    bounds = Range.of_bits(4 * value.range.width)
    operands = [anchored(value, anchor), rows, column]
    square = frame_op(frames.Square(*rows.range, value.range), operands, bounds)
    a, b, c, d = (each.scaled(value.fraction) for each in unpack(square, [value.range] * 4))
    return _between(_between(a, b, across), _between(c, d, across), down)


def _split(position: Expr, bounds: Range) -> tuple[Expr, Expr]:
    """The whole part, known to be within `bounds`, and the rest."""
    whole = confine(position.round(mode="floor"), bounds)
    return whole, position.wrap(position.fraction) if position.fraction else position * 0


def _between(first: Expr, second: Expr, share: Expr) -> Expr:
    """Beyond the frame `second` is undefined, and then its share is zero."""
    mixed = first + share * where(share == 0, 0, second - first)
    ends = [end << mixed.fraction - each.fraction for each in (first, second) for end in each.range]
    return confine(mixed, Range(min(ends), max(ends)))
