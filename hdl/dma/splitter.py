"""Parts images that come side by side."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.queue import Queue

_SPARE = 8  # beats, for the time that the first takes through the last queue


class Splitter(wiring.Component):
    """Deals lines of up to `beats` to `views` outputs in turn, which must be read in lockstep.

    Each has a queue of a line, so a slow reader is kept busy while the next lines come.
    """

    latency = Latency(rows=1, cycles=Queue.LATENCY)

    i: stream.Interface
    o: Any

    def __init__(self, layout: Any, *, views: int, beats: int) -> None:
        self._queues = [Queue(layout, depth=beats + _SPARE) for _ in range(views)]
        own = stream.Signature(layout)
        super().__init__({"i": In(own), "o": Out(own).array(views)})

    def elaborate(self, platform: Any) -> Module:
        m, queues = Module(), self._queues
        turn = Signal(len(queues), init=1)
        m.d.comb += self.i.ready.eq((turn & Cat(each.i.ready for each in queues)).any())
        moving = self.i.valid & self.i.ready
        m.d.sync += turn.eq(Mux(moving & self.i.p.edges.right, turn.rotate_left(1), turn))
        for number, (queue, output) in enumerate(zip(queues, self.o, strict=True)):
            m.submodules[f"queue_{number}"] = queue
            m.d.comb += [
                queue.i.payload.eq(self.i.payload),
                queue.i.valid.eq(self.i.valid & turn[number]),
            ]
            wiring.connect(m, queue.o, wiring.flipped(output))
            m.d.comb += output.p.edges.top.eq(queues[0].o.p.edges.top)
            m.d.comb += output.p.edges.bottom.eq(queues[-1].o.p.edges.bottom)
        return m
