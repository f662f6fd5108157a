"""Follows a stream through frames of a known size."""

from typing import Any

from amaranth.hdl import Module, Signal, Value

from rasterloom.hdl.video import EDGES, at_most


def position(
    m: Module, height: Value, width: Value, lanes: int, *, restart: Value, step: Value
) -> tuple[Any, Value]:
    """The edges that the next beat will touch, and its last lane if it ends a line."""
    edges: Any = Signal(EDGES)
    columns = Signal.like(width)  # still to come
    rows = Signal.like(height)  # still to come
    with m.If(restart | step):
        m.d.sync += [columns.eq(columns - lanes), edges.left.eq(0)]
        m.d.sync += edges.right.eq(columns == 2 if lanes == 1 else at_most(columns, 2 * lanes))
        with m.If(restart | edges.right):
            m.d.sync += [columns.eq(width), edges.left.eq(1)]
            m.d.sync += edges.right.eq(at_most(width, lanes))
            m.d.sync += [rows.eq(rows - 1), edges.top.eq(0), edges.bottom.eq(rows == 2)]
        with m.If(restart):
            m.d.sync += [rows.eq(height), edges.top.eq(1)]
            m.d.sync += edges.bottom.eq(height == 1)
    return edges, columns - 1


def frame_ends(stream: Any) -> Value:
    """Whether a frame's last beat passes in this cycle."""
    ends: Value = stream.valid & stream.ready & stream.p.edges.right & stream.p.edges.bottom
    return ends
