"""Images of any size, and reading a stored image anywhere."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from rasterloom.gen import ir
from rasterloom.gen.ir import DatapathError, Expr, Range, as_expr
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.frames import AXES, Coordinate, frame_op
from rasterloom.gen.ir.graph import described, reachable
from rasterloom.gen.ir.links import OWN_RESULTS, Gather, Hold, Sent, read_by
from rasterloom.gen.lang.context import current, trace
from rasterloom.gen.lang.linking import grid_of, linked, numbers, remade, sent
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.spatial import frame_size, level_of
from rasterloom.gen.lang.types import whole_number

Outside: TypeAlias = Literal["replicate", "constant"]


def canvas(size: tuple[Any, Any]) -> tuple[Pixels, Pixels]:
    """The row and the column in a new image of this (height, width), made once for each frame.

    A side may follow from registers and from `frame_size()`. It then counts as 1 at least.
    """
    grid = grid_of(size)
    largest = grid.largest if grid else current().frame
    y, x = (frame_op(Coordinate(axis, 0), [], Range(0, largest[axis] - 1)) for axis in AXES)
    return Pixels(y, 0, grid=grid), Pixels(x, 0, grid=grid)


def sample(
    image: Any,
    y: Any,
    x: Any,
    *,
    border: Outside = "replicate",
    value: int = 0,
    in_order: bool = False,
) -> Pixels:
    """`image` at row `y` and column `x`, as an image of their size. Fractions interpolate, exactly.

    The whole frame is stored first. `in_order` says that `y` is the same all along a row and never
    falls from row to row, and then four rows are enough.
    """
    stored, place = numbers(image, "sample()"), [numbers(each, "sample()") for each in (y, x)]
    level_of(stored)
    if border not in ("replicate", "constant"):
        raise DatapathError(f"sample() has no border {border!r}; use replicate or constant")
    if any(each.shape for each in place):
        raise DatapathError("sample() takes one y and one x; call it for each, or index them")
    asked = sent([], place)
    if all(each.level is None for each in place) or asked.anchor is None:
        raise DatapathError("sample() takes a y and an x of each pixel; make them with canvas()")
    if asked.anchor.level or any(asked.anchor.margins):
        raise DatapathError("sample() takes a y and an x that are neither halved nor `valid`")

    axes = [
        _Axis(at.values.item(), side.values.item(), guarded=border == "constant")
        for at, side in zip(place, frame_size(stored), strict=True)
    ]
    carried = [each for axis in axes for each in (axis.share, *axis.inside)]
    asked.values = [*(each.first for each in axes), *(each.step for each in axes)]
    asked.values += [each.raw for each in carried if each.constant is None]
    square = any(each.step.constant != 0 for each in axes)
    passed, taps = _gathered(sent(stored.values.flat, [stored]), asked, square, in_order)

    later = iter(passed)
    down, top, bottom, across, left, right = (
        each if each.constant is not None else next(later).scaled(each.fraction) for each in carried
    )
    beyond, values = whole_number(value, "a border's value"), []
    for own, like in zip(taps, stored.values.flat, strict=True):
        inside = (row & column for row in (top, bottom) for column in (left, right))
        a, b, c, d = (
            ir.where(flag, tap.scaled(like.fraction), beyond)
            for flag, tap in zip(inside, own if square else [*own] * 4, strict=True)
        )
        values.append(_between(_between(a, b, across), _between(c, d, across), down))
    found = remade(stored, values, asked.grid)
    if not square and not (beyond and border == "constant"):
        return found
    fields = stored.fields and dict.fromkeys(stored.fields)
    return found.beside(np.array(values, object).reshape(stored.shape), fields=fields)


class _Axis:
    """Where a `position` falls along a `side`.

    Attributes:
        first: the nearest pixel at or before it, and `step` the distance from that to the second.
        share: how far it is from the one to the other.
        inside: whether each of the two is in the frame, if they are `guarded`.
    """

    def __init__(self, position: Expr, side: Expr, *, guarded: bool) -> None:
        whole, last = position.round(mode="floor"), side - 1
        self.first = confine(ir.minimum(ir.maximum(whole, 0), last), Range(0, last.range.hi))
        self.share = position.wrap(position.fraction) if position.fraction else as_expr(0)
        self.step = (whole >= 0) & (whole < last) if position.fraction else as_expr(0)
        first, second = (whole >= 0) & (whole < side), (whole >= -1) & (whole < last)
        self.inside = [as_expr(1)] * 2
        if guarded:
            self.inside = [first, second if position.fraction else as_expr(1)]


def _gathered(
    stored: Sent, asked: Sent, square: bool, in_order: bool
) -> tuple[Sequence[Expr], list[Sequence[Expr]]]:
    """What passes through, and the taps of each stored value."""
    try:
        reachable(stored.nodes + asked.nodes)
    except DatapathError:  # A loop is still open.
        raise DatapathError(OWN_RESULTS) from None
    held = {each.name for each in trace().links if isinstance(each, Hold)}
    if in_order and read_by(asked.nodes) - held:
        raise DatapathError("with in_order, y and x must follow from a canvas() and no image")

    def key(stored: Sent, asked: Sent, *ways: bool) -> object:
        places = asked.grid, described(asked.nodes)
        return stored.anchor, read_by(stored.nodes), places, ways

    # Images that are read at the same places share one store, and so stay in lockstep.
    wanted, gathers = key(stored, asked, square, in_order), trace().links
    for link in (each for each in gathers if isinstance(each, Gather)):
        if key(link.sent, link.asked, link.square, link.in_order) == wanted:
            link.sent.values += stored.values
            break
    else:
        ways = {"square": square, "in_order": in_order}
        link = linked(Gather, "sample()", grid=asked.grid, sent=stored, asked=asked, **ways)
        link.gives(each.range for each in asked.values[Gather.PLACE :])
    taps: list[Sequence[Expr]] = [
        link.gives([each.range] * (4 if square else 1)) for each in [*stored.values]
    ]
    return link.results[: len(asked.values) - Gather.PLACE], taps


def _between(first: Expr, second: Expr, share: Expr) -> Expr:
    if share.constant == 0:
        return first
    mixed = first + share * (second - first)
    ends = [end << mixed.fraction - each.fraction for each in (first, second) for end in each.range]
    return confine(mixed, Range(min(ends), max(ends)))
