"""The language's functions of other positions: windows, resampling, and whole-frame results."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from rasterloom.gen.ir import DatapathError, Expr, Range, frames, where
from rasterloom.gen.ir.expr import align, narrow
from rasterloom.gen.ir.frames import (
    AXES,
    BORDERS,
    COLUMNS,
    ROWS,
    WHOLE,
    Anchor,
    Border,
    Margins,
    frame_op,
    is_item,
    is_list,
)
from rasterloom.gen.ir.limits import require_budget
from rasterloom.gen.lang.anchoring import anchored
from rasterloom.gen.lang.axes import require_unnamed, unstack
from rasterloom.gen.lang.context import current, trace
from rasterloom.gen.lang.elements import elementwise, lift, stack
from rasterloom.gen.lang.pixels import OneValueError, Pixels
from rasterloom.gen.lang.types import whole_number
from rasterloom.gen.passes.geometry import Extent, Pair

LARGEST_REACH = (64, 512)  # of a window: in rows, and in columns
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
    return window_taps(
        lift(image), _centred(sides[0]), _centred(sides[1]), *checked_border(border, value)
    )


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
    pixels = Pixels(0, 0) if like is None else lift(like)
    level, size = level_of(pixels), largest_size(pixels)
    y, x = (frame_op(frames.Coordinate(axis, level), [], Range(0, size[axis] - 1)) for axis in AXES)
    return Pixels(y, level, grid=pixels.grid), Pixels(x, level, grid=pixels.grid)


def frame_size(like: Any = None) -> tuple[Pixels, Pixels]:
    """The height and width, which may change from frame to frame: the inputs', or an image's."""
    pixels = Pixels(0, 0) if like is None else lift(like)
    if is_list(pixels.grid):
        raise DatapathError("a list's length is known only at its end; count with frame_sum()")
    anchor = Anchor(level_of(pixels), pixels.margins, pixels.grid)
    frozen = like is not None and current().control == "none"
    height, width = frames.sides(anchor, current().frame, frozen=frozen)
    return Pixels(height, None), Pixels(width, None)


def largest_size(pixels: Pixels) -> Pair:
    """The most that its height and width can be, with any margins."""
    level = pixels.level if isinstance(pixels.level, int) else 0
    return Extent((level, level)).size(*(pixels.grid.largest if pixels.grid else current().frame))


def downsample(image: Any) -> Pixels:
    """Every second row and column, from the first. Blur beforehand, or it aliases."""
    return _resampled(lift(image), [frames.Sample()], 1)


def upsample(image: Any) -> Pixels:
    """Each pixel as four. Undoing a `downsample` gives back the size from before it."""
    return _resampled(lift(image), [frames.Repeat(ROWS), frames.Repeat(COLUMNS)], -1)


def frame_sum(image: Any) -> Pixels:
    """The sum over the frame."""
    pixels = unstack(image)
    level_of(pixels)
    count = int(np.prod(largest_size(pixels)))

    def reduced(value: Expr) -> Expr:
        value = where(is_item(pixels.grid), value, 0)
        bounds = Range(min(value.range.lo * count, 0), max(value.range.hi * count, 0))
        return frame_op(frames.FrameSum(), [anchored_to(value, pixels)], bounds).scaled(
            value.fraction
        )

    return Pixels(np.frompyfunc(reduced, 1, 1)(pixels.values), "frame", grid=pixels.grid)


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


def level_of(pixels: Pixels) -> int:
    if not isinstance(pixels.level, int):
        raise OneValueError("this needs an image, and the value is the same at every pixel")
    return pixels.level


def anchored_to(value: Expr, image: Pixels) -> Expr:
    return anchored(value, Anchor(level_of(image), image.margins))


def checked_border(border: Border | None, value: int | None) -> tuple[Border, int]:
    """Each is the core's unless given."""
    border, value = border or current().border, current().border_value if value is None else value
    if border not in BORDERS:
        raise DatapathError(f"the border {border!r} is unknown; use one of {', '.join(BORDERS)}")
    if not isinstance(value, int | np.integer):
        raise DatapathError("offsets and border values are whole Python numbers, never pixels")
    return border, int(value)


def window_taps(
    pixels: Pixels, rows: Sequence[int], columns: Sequence[int], border: Border, constant: int
) -> Pixels:
    require_reach(max(map(abs, rows)), max(map(abs, columns)))
    require_budget(len(rows) * len(columns) * pixels.values.size)
    lost = Margins(max(-rows[0], 0), max(-columns[0], 0), max(rows[-1], 0), max(columns[-1], 0))

    anchor = Anchor(level_of(pixels), pixels.margins)
    block = np.empty((len(rows), len(columns), *pixels.shape), object)
    for channel, each in np.ndenumerate(pixels.values):
        source = anchored(each, anchor)
        taps = frames.window(source, rows, columns, border, constant)
        for y, x in np.ndindex(block.shape[:2]):
            tap = taps[y][x]
            block[y, x, *channel] = each if tap.node is source.node else tap
    return bordered(pixels.beside(block), pixels.bits, lost, border, constant)


def bordered(
    taps: Pixels, bits: int | None, lost: Margins, border: Border, constant: int
) -> Pixels:
    """The `taps` of an image of so many `bits`, which lose `lost` if the border is `valid`."""
    before = taps.margins
    if is_list(taps.grid) and (lost.bottom or (lost.top and border == "mirror")):
        raise DatapathError("an item of a list can reach only earlier items, and with no mirror")
    if lost != WHOLE and border == "valid":
        top, left, bottom, right = map(operator.add, before[:4], lost[:4])
        taps.margins = Margins(top, left, bottom, right, mixed=before.mixed or taps.level != 0)
    elif lost != WHOLE:
        taps.margins = before._replace(mixed=before != WHOLE)
    taps.bits = None if border == "constant" and bits and constant >> bits else bits
    return taps


def _matrix(weights: Any) -> Pixels:
    matrix = lift(weights)
    if trace().endless:
        raise DatapathError("this is centred on a pixel; on a stream, use history(x, n) @ weights")
    if matrix.ndim != 2 or not matrix.size:
        raise DatapathError(f"weights have rows and columns, not the shape {matrix.shape}")
    return matrix


def _is_separable(weights: Pixels) -> bool:
    """Whether they are constants, and the product of a column and a row."""
    known = np.reshape([each.constant for each in align(*weights.values.flat)[0]], weights.shape)
    return None not in known and np.linalg.matrix_rank(known.astype(float)) == 1


def _weighted(
    image: Any,
    weights: Pixels,
    rows: Sequence[int],
    columns: Sequence[int],
    *,
    border: Border | None,
) -> Pixels:
    pixels = lift(image)
    border, constant = checked_border(border, None)
    taps = window_taps(pixels, rows, columns, border, constant)
    spread = weights.reshape(*weights.shape, *[1] * pixels.ndim)
    sums: Pixels = (taps * spread).sum((0, 1))
    if border == "constant" and current().fold == 1 and _is_separable(weights):
        # The first release saw that a whole column is beyond the border, and a port keeps its type.
        inner = (taps[:, [columns.index(0)]] * spread).sum(0)
        outer = stack(
            [inner[n] if not x else spread[:, n].sum(0) * constant for n, x in enumerate(columns)]
        )
        ends = (f(inner, outer).sum(0) for f in (np.minimum, np.maximum))
        sums = elementwise(
            lambda s, lo, hi: narrow(s, Range(lo.range.lo, hi.range.hi)), sums, *ends
        )
    if weights.level is None and all(each.constant == 0 for each in weights.values.flat):
        # The first release gave this zero the type of a difference, and a port keeps its type.
        sums += elementwise(operator.sub, taps[0, 0], taps[0, 0])
    return sums


def _resampled(pixels: Pixels, steps: Sequence[object], change: int) -> Pixels:
    level = level_of(pixels) + change
    if not -2 <= level <= _DEEPEST_LEVEL:
        raise DatapathError(f"an image can be doubled twice, or halved {_DEEPEST_LEVEL} times")

    def resample(value: Expr) -> Expr:
        value = anchored_to(value, pixels)
        for step in steps:
            value = frame_op(step, [value], value.range).scaled(value.fraction)
        return value

    values = np.frompyfunc(resample, 1, 1)(pixels.values)
    found = pixels.beside(values, declared=pixels.declared, bits=pixels.bits)
    found.level, found.margins = level, Margins(mixed=pixels.margins != WHOLE)
    return found


def _ranked(pixels: Pixels, count: int, *, largest: bool) -> Pixels:
    level_of(require_unnamed(pixels, "a ranking"))
    if is_list(pixels.grid):
        raise DatapathError("a ranking takes an image or a table; rank the image before emit()")
    count = whole_number(count, "the number of places")
    if pixels.shape or not 1 <= count <= LARGEST_RANKING:
        raise DatapathError(f"a ranking takes one channel, and has 1 to {LARGEST_RANKING} places")
    value = anchored_to(pixels.values.item(), pixels)
    height, width = largest_size(pixels)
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
    return Pixels(stack(rows).values, "frame", fields=dict.fromkeys(names), grid=pixels.grid)
