"""The size, shape and type of what is made from several `Pixels`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rasterloom.gen.ir import DatapathError, Range
from rasterloom.gen.ir.frames import WHOLE, Grid, Margins
from rasterloom.gen.lang.context import trace

if TYPE_CHECKING:
    from rasterloom.gen.lang.pixels import Level, Pixels

LITERAL = 0  # the `bits` of a Python integer, which takes the type of what it meets


def common_level(operands: Sequence[Pixels]) -> Level:
    levels = {each.level for each in operands} - {None}
    if len(levels) > 1 and "frame" in levels:
        raise DatapathError(
            "a result of the whole frame is known only when all pixels have passed; "
            "use previous_frame(), or return it as an output of its own"
        )
    if len(levels) > 1 and trace().endless:
        raise DatapathError("these streams differ in rate; decimate() the faster one first")
    if len(levels) > 1:
        raise DatapathError("these images differ in size; upsample() or downsample() one first")
    return levels.pop() if levels else None


def common_grid(operands: Sequence[Pixels]) -> Grid | None:
    grids = {each.grid for each in operands if each.level is not None}
    if len(grids) > 1:
        sizes = " and ".join(sorted(map(_described, grids)))
        raise DatapathError(
            f"these are {sizes}; resize() one to the other's frame_size(), index a table by pixels "
            "and not by a constant, or take a result from previous_frame()"
        )
    return grids.pop() if grids else None


def _described(grid: Grid | None) -> str:
    if grid is None or grid.kind == "list":
        return "a list" if grid else "an image of the inputs' size"
    return f"a {grid.largest[1]}x{grid.largest[0]} {grid.kind}"


def common_margins(operands: Sequence[Pixels]) -> Margins:
    """Those of the part where all of the operands have pixels."""
    return Margins._make(map(max, WHOLE, *(each.margins for each in operands)))


def common_shape(operands: Sequence[Pixels]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*(each.shape for each in operands))
    except ValueError:
        shapes = " and ".join(str(each.shape) for each in operands)
        raise DatapathError(f"the shapes {shapes} do not broadcast; index or reshape one") from None


def common_bits(operands: Sequence[Pixels]) -> int | None:
    """Those of the unsigned type that NumPy would promote the operands to, if there is one."""
    widths = [each.bits for each in operands if each.bits is not None]
    if len(widths) < len(operands):
        return None
    widest = max(widths)
    literals = [value for each in operands if each.bits == LITERAL for value in each.values.flat]
    held = all(widest > 1 and Range.of_bits(widest).covers(each.range) for each in literals)
    return widest if held else None
