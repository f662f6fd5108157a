"""The frame before: its images, its tables and its results."""

from collections.abc import Callable, Sequence
from functools import cache
from math import prod
from typing import Any

import numpy as np

from rasterloom.gen.ir import DatapathError, Expr, Range, unpack
from rasterloom.gen.ir.expr import FLAG, apply
from rasterloom.gen.ir.frames import is_list
from rasterloom.gen.ir.graph import Op, Part
from rasterloom.gen.ir.links import FrameDelay, Hold, Link, Sent
from rasterloom.gen.lang.elements import lift
from rasterloom.gen.lang.library import where
from rasterloom.gen.lang.linking import is_whole, linked, numbers, remade, sent, single, with_zero
from rasterloom.gen.lang.offsets import offset
from rasterloom.gen.lang.pixels import METHODS, Pixels
from rasterloom.gen.lang.sampling import sample
from rasterloom.gen.lang.spatial import coordinates


class Earlier:
    """What a frame sends of a value `like` this one, as the next frame sees it.

    Its integers have these `ranges`, and are `given` later, so that they may follow from it.
    """

    def __init__(self, like: Pixels, ranges: Sequence[Range], initial: Any) -> None:
        is_image = isinstance(like.level, int)
        if is_image and (not is_whole(like) or is_list(like.grid)):
            raise DatapathError(
                "only a whole image, a table or a result can be kept for the next frame, and no "
                "list; for a halved or `valid` image, use resize() or crop()"
            )
        self._like, self._initial, self._ranges = like, initial, [*map(with_zero, ranges)]
        self._sent = sent([], [like]) if is_image else Sent([], None, like.grid)
        link: Link = linked(
            FrameDelay if is_image else Hold, "previous_frame()", grid=like.grid, sent=self._sent
        )
        known, *values = link.gives([FLAG, *self._ranges])
        stored = remade(like, values, like.grid if is_image else None)
        stored.level = 0 if is_image else None
        start = self._start(*coordinates(stored)) if is_image else lift(initial)
        self.pixels = self._or_initial(stored.beside(known, bits=1), stored, start)
        self._held = cache(self._hold)
        if like.grid and like.grid.kind == "table" and is_image:
            self.pixels.looked_up = self._looked_up

    def given(self, values: Sequence[Expr], like: Pixels) -> None:
        self._sent.values, self._sent.grid = [each.raw for each in values], like.grid

    def _start(self, y: Pixels, x: Pixels) -> Pixels:
        """A table may start as an array of its own size, or as a function of the place."""
        initial, grid = self._initial, self._like.grid
        if not grid or grid.kind != "table":
            return lift(initial)
        rows, columns = grid.largest
        if callable(initial):
            return lift(initial(y, x) if rows > 1 else initial(x))
        start, cell = lift(initial), self._like.shape
        if start.level is not None or start.ndim <= len(cell):
            return start
        size = (rows, columns, *cell)
        if start.shape not in (size, size[rows == 1 :]):
            raise DatapathError(f"initial= has the shape {start.shape}; give {size[rows == 1 :]}")
        return start.reshape(rows * columns, *cell)[y * columns + x]

    def _or_initial(self, known: Pixels, stored: Pixels, start: Pixels) -> Pixels:
        like = self._like
        if np.broadcast_shapes(start.shape, like.shape) != like.shape:
            raise DatapathError(f"initial= has the shape {start.shape}; give that of {like.shape}")
        chosen = where(known, stored, start)
        fits = (kind := like.declared) and all(
            kind.fraction == each.fraction and kind.range.covers(each.range)
            for each in chosen.values.flat
        )
        return chosen.beside(chosen.values, declared=kind) if fits else chosen

    def _hold(self) -> Hold:
        assert self._like.grid
        cells = prod(self._like.grid.largest)
        facts = {"sent": self._sent, "cells": cells, "fields": self._ranges}
        link = linked(Hold, "previous_frame()", grid=None, **facts)
        link.gives([FLAG])
        return link

    def _looked_up(self, y: Pixels, x: Pixels) -> Pixels:
        """From a RAM inside the reader's datapath, which is loaded between frames."""
        assert self._like.grid
        link, place = self._held(), y * self._like.grid.largest[1] + x
        word = Range.of_bits(sum(each.width for each in self._ranges))
        cell = apply(Op.LOADED, [place.values.item()], word, Part(link.table, 0, 1, link.cells))
        stored = remade(self._like, unpack(cell, self._ranges), place.grid)
        stored.level, stored.margins = place.level, place.margins
        if (start := self._start(y, x)).grid == self._like.grid != place.grid:
            raise DatapathError("a table that is indexed starts as an array, or as a function")
        return self._or_initial(Pixels(link.results[0], None, bits=1), stored, start)


def previous_frame(value: Any, *, initial: Any = 0) -> Pixels:
    """`value` as it was in the frame before: an image, a table or a result of the whole frame.

    It is `initial` in the first frame after reset, and in the first of a new size.
    """
    pixels = numbers(value, "previous_frame()")
    earlier = Earlier(pixels, [each.range for each in pixels.values.flat], initial)
    earlier.given([*pixels.values.flat], pixels)
    return earlier.pixels


def _cell(table: Pixels, index: Any) -> Pixels:
    """`table[index]`. A constant gives that cell of each row, at every cell of the row."""
    assert table.grid
    rows, columns = table.grid.largest
    if isinstance(index, int | np.integer):
        if not -columns <= index < columns:
            raise DatapathError(f"this table has the cells 0 to {columns - 1}, and no {index}")
        return offset(table, 0, int(index) % columns - coordinates(table)[1], border="replicate")
    parts = index if type(index) is tuple else (0, index)
    if not any(isinstance(each, Pixels) and each.level is not None for each in parts):
        raise DatapathError(
            "a table's index is an image, or one constant column; for any other cell, "
            "take frame_sum() of the table where its coordinates() are that cell's"
        )
    place = [single(each, "a table's index") for each in parts]
    if len(place) != 2 or (rows > 1 and type(index) is not tuple):
        raise DatapathError(f"a table of {rows} rows takes the index [row, column]")
    for at, side in zip(place, (rows, columns), strict=True):
        if not Range(0, side - 1).covers(at.values.item().range):
            raise DatapathError(f"an index must be in 0..{side - 1}; clip() it first")
    looked_up: Callable[..., Pixels] | None = table.looked_up
    return looked_up(*place) if looked_up else sample(table, *place)


METHODS["cell"] = _cell
