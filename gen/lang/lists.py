"""Lists of any length: one for each frame, of the pixels that a condition picks."""

from typing import Any

from rasterloom.gen.ir import DatapathError, Expr, as_expr
from rasterloom.gen.ir.expr import FLAG
from rasterloom.gen.ir.frames import Grid, is_item
from rasterloom.gen.ir.links import Listing
from rasterloom.gen.lang.context import trace
from rasterloom.gen.lang.linking import linked, numbers, remade, sent, single, with_zero
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.scalars import truth
from rasterloom.gen.lang.types import whole_number
from rasterloom.gen.parameters import LARGEST_SIDE

USUAL_LIMIT, MOST_ITEMS = 4096, 1 << 24


def emit(value: Any, *, when: Any, limit: int = USUAL_LIMIT, repeat: int = 1) -> Pixels:
    """The list of `value` at the first `limit` pixels of a frame where `when` is set.

    A list is an image with a row for each item, in raster order. With `repeat`, a row has that many
    copies of its item, for work that takes so many steps.
    """
    values, flag = numbers(value, "emit()"), single(when, "when=")
    if not 1 <= whole_number(limit, "limit=") <= MOST_ITEMS:
        raise DatapathError(f"a list's limit is 1 to {MOST_ITEMS:,}, not {limit}")
    if not 1 <= whole_number(repeat, "repeat=") <= LARGEST_SIDE:
        raise DatapathError(f"an item can be repeated 1 to {LARGEST_SIDE:,} times, not {repeat}")
    frame = sent(values.values.flat, [values, flag])
    if frame.anchor is None or values.level is flag.level is None:
        raise DatapathError("emit() takes an image's pixels, and these are the same in all")

    picked = truth(flag.values.item()) & is_item(frame.grid)
    frame.values = [picked, overflow(frame.grid), *frame.values]
    link = linked(Listing, "emit()", grid=None, sent=frame, limit=int(limit))
    link.grid = Grid("list", link.name, (as_expr(limit + 1), as_expr(repeat)))
    _, *items = link.gives([FLAG, *(with_zero(each.range) for each in values.values.flat)])
    return remade(values, items, link.grid)


def overflow(grid: Grid | None) -> Expr:
    """Set in a list's last row, if the list has lost items."""
    lists = (each for each in trace().links if isinstance(each, Listing) and each.grid == grid)
    return next((each.results[0] for each in lists), as_expr(0))
