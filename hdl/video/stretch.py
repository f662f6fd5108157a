"""Makes room in a video stream for a result of twice its width and height."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import beats_of, lanes_of


class Stretch(StreamBlock):
    """Pixel (x, y) moves to (2x, 2y). The pixels between are arbitrary.

    A beat takes four cycles on average. A line of queue evens that out for the source.
    """

    latency = Latency(rows=1, cycles=Queue.LATENCY + 1)

    def __init__(self, layout: data.StructLayout, *, max_width: int) -> None:
        self._lanes = lanes_of(layout)
        self._columns = beats_of(2 * max_width, self._lanes)
        self._queue = Queue(layout, depth=beats_of(max_width, self._lanes))
        super().__init__(layout, layout)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.queue = self._queue
        wiring.connect(m, wiring.flipped(self.i), self._queue.i)
        head, lanes, out = self._queue.o, self._lanes, self.o.payload
        second = Signal()
        between = Signal()
        bottom = Signal()
        length = Signal(range(self._columns + 1))  # up along a real line, down along the next
        last_lane = 2 * head.p.last_lane + 1
        ends = head.p.edges.right & (second | (last_lane < lanes))
        free = self.o.ready | ~self.o.valid

        m.d.comb += head.ready.eq(free & ~between & (second | ends))
        with m.If(free):
            m.d.sync += self.o.valid.eq(between | head.valid)
        with m.If(free & between):
            m.d.sync += [length.eq(length - 1), between.eq(length != 1)]
            m.d.sync += [out.edges.left.eq(out.edges.right), out.edges.right.eq(length == 1)]
            m.d.sync += [out.edges.top.eq(0), out.edges.bottom.eq(bottom)]
        with m.Elif(free & head.valid):
            for lane, pixel in enumerate(out.pixels):
                halves = (head.p.pixels[at // 2].as_value() for at in (lanes + lane, lane))
                m.d.sync += pixel.eq(Mux(second, *halves))
            m.d.sync += [
                out.edges.eq(0),
                out.edges.left.eq(head.p.edges.left & ~second),
                out.edges.right.eq(ends),
                out.edges.top.eq(head.p.edges.top),
                out.last_lane.eq(last_lane - Mux(second, lanes, 0)),
                second.eq(~second & ~ends),
                between.eq(ends),
                bottom.eq(head.p.edges.bottom),
                length.eq(length + 1),
            ]
        return m
