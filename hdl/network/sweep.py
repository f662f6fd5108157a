"""Visits every cell of a table between frames, to read it out or to clear it."""

from math import prod
from typing import Any

from amaranth.hdl import Const, Module, Mux, Signal
from amaranth.lib import data

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import EDGES
from rasterloom.hdl.video.position import frame_ends, position


def swept(layout: Any, size: tuple[int, int]) -> data.StructLayout:
    """The payload that `Sweep` makes of a video stream."""
    cells = range(max(prod(size), 2))
    own = {"real": 1, "visits": 1, "follows": 1, "cell": cells, "cell_edges": EDGES}
    return data.StructLayout({**layout.members, **own})


class Sweep(StreamBlock):
    """After each frame's `real` beats come so many `idle` ones, and one that `visits` each `cell`.

    The cells have the edges of a frame of `size`. One more sweep comes after reset, and it alone
    `follows` no frame.
    """

    latency = Latency()

    def __init__(self, layout: Any, size: tuple[int, int], *, idle: int) -> None:
        self._size, self._idle = size, idle
        super().__init__(layout, swept(layout, size))

    def elaborate(self, platform: Any) -> Module:
        m, o = Module(), self.o
        real = Signal()
        visits = Signal()
        follows = Signal()
        idle = Signal(self._idle, init=1)
        cell = Signal.like(o.p.cell)
        rows, columns = map(Const, self._size)
        edges, _ = position(m, rows, columns, 1, restart=~visits, step=o.ready)
        m.d.comb += [o.p[name].eq(self.i.p[name]) for name, _ in self.i.payload.shape()]
        m.d.comb += [o.p.real.eq(real), o.p.visits.eq(visits), o.p.follows.eq(follows)]
        m.d.comb += [o.p.cell.eq(cell), o.p.cell_edges.eq(edges)]
        m.d.comb += [o.valid.eq(self.i.valid | ~real), self.i.ready.eq(o.ready & real)]
        with m.If(o.ready):
            swept = visits & edges.right & edges.bottom
            m.d.sync += [idle.eq(idle << 1), visits.eq(idle[-1] | visits & ~swept)]
            m.d.sync += [cell.eq(Mux(visits & ~swept, cell + 1, 0)), real.eq(real | swept)]
        with m.If(frame_ends(self.i)):
            m.d.sync += [real.eq(0), follows.eq(1), idle.eq(1)]
        return m
