"""Tables that a frame's pixels fill, each in the cell that its own value chooses."""

from math import prod
from typing import Any, get_args

from rasterloom.gen import ir
from rasterloom.gen.ir import DatapathError, Expr, Range
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.frames import is_item
from rasterloom.gen.ir.links import Accumulation, Combine
from rasterloom.gen.lang.linking import grid_of, linked, numbers, remade, sent, single, with_zero
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.scalars import truth
from rasterloom.gen.lang.spatial import largest_size
from rasterloom.gen.lang.types import Type, checked_type, whole_number

MOST_CELLS = 1 << 20


def accumulate(
    index: Any,
    value: Any,
    size: int | tuple[int, int],
    *,
    when: Any = True,
    combine: Combine = "sum",
    to: Type | None = None,
) -> Pixels:
    """A table of `size` cells. Each combines the values of the pixels whose `index` it is.

    A table of (rows, columns) takes an index of (row, column). A pixel counts `when` that is set,
    and if its index is in the table. Sums are wide enough for any frame, or wrap round in `to`.
    """
    sides = [whole_number(n, "a table's size") for n in (size if type(size) is tuple else [size])]
    place = [single(n, "a table's index") for n in (index if type(index) is tuple else [index])]
    if len(sides) > 2 or min(sides, default=0) < 1 or prod(sides) > MOST_CELLS:
        raise DatapathError(f"a table has one or two sides and 1 to {MOST_CELLS:,} cells: {size}")
    if len(place) != len(sides):
        raise DatapathError(f"a table of size {size} takes {len(sides)} indices, not {len(place)}")
    if combine not in (known := get_args(Combine)):
        raise DatapathError(f"combine={combine!r} is unknown; use one of {', '.join(known)}")
    values, flag = numbers(value, "accumulate()"), single(when, "when=")
    parts = [values, flag, *place]
    if (frame := sent([], parts)).anchor is None or all(each.level is None for each in parts):
        raise DatapathError("accumulate() takes an image's pixels, and these are the same in all")

    counts, cell = truth(flag.values.item()) & is_item(frame.grid), ir.as_expr(0)
    for at, side in zip((each.values.item() for each in place), sides, strict=True):
        counts &= (at >= 0) & (at < side)
        cell = cell * side + confine(at, Range(0, side - 1))
    frame.values = [counts, cell, *(each.raw for each in values.values.flat)]
    grid = grid_of([1, *sides][-2:], "table")
    link = linked(Accumulation, "accumulate()", grid=grid, sent=frame, combine=combine)
    pixels = prod(largest_size(next(each for each in parts if each.level is not None)))
    cells = link.gives(_range(each, combine, pixels, to) for each in values.values.flat)
    table = remade(values, cells, grid)
    fields = table.fields and dict.fromkeys(table.fields)
    return table.beside(table.values, fields=fields) if combine == "sum" else table


def _range(value: Expr, combine: Combine, pixels: int, to: Type | None) -> Range:
    if to is None:
        lo, hi = with_zero(value.range)
        return Range(lo * pixels, hi * pixels) if combine == "sum" else value.range
    if checked_type(to).fraction != value.fraction or not to.range.covers(value.range):
        raise DatapathError(f"to={to} must hold each value, with as many bits behind the point")
    return to.range


def histogram(image: Any, bins: int, *, when: Any = True) -> Pixels:
    """A table of how many pixels have each value from 0 to `bins` - 1."""
    return accumulate(image, 1, bins, when=when)
