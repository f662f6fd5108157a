"""Takes the transfers of a DMA engine, which marks at most the end of each."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.queue import Queue

_DEPTH = 8


class Transfers(StreamBlock):
    """Passes `words` on from each `start` until the frame is `finished`. `i.ready` is a register.

    If a transfer ends before its frame, missing words follow. After a word that is `last`, no other
    is taken until the next `start`. `waiting` says that there is one to start with.
    """

    latency = Latency(cycles=Queue.LATENCY)
    # From `finished` until the next frame's first word is passed on.
    RESTART_CYCLES = 4 + Queue.LATENCY

    waiting: Signal
    start: Signal
    finished: Signal

    def __init__(self, words: data.StructLayout) -> None:
        marked = data.StructLayout({"word": words, "last": 1})
        self._queue = Queue(marked, depth=_DEPTH, reserve=1)
        super().__init__(marked, words, waiting=Out(1), start=In(1), finished=In(1))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.queue = queue = self._queue
        head, taken = queue.o, self.i.valid & self.i.ready
        m.d.comb += [queue.i.payload.eq(self.i.payload), queue.i.valid.eq(taken)]
        taking = Signal()
        goes_on = (taking | self.start) & ~(taken & self.i.p.last)
        m.d.sync += [taking.eq(goes_on), self.i.ready.eq(goes_on & ~queue.almost_full)]

        running = Signal()
        ended = Signal()
        m.d.sync += running.eq(self.start | running & ~self.finished)
        m.d.sync += ended.eq(running & (ended | head.valid & head.ready & head.p.last))
        m.d.sync += self.waiting.eq(~running & ~self.start & (head.valid | self.i.valid))
        m.d.comb += [
            self.o.valid.eq(running & (head.valid | ended)),
            self.o.p.data.eq(Mux(ended, 0, head.p.word.data)),
            self.o.p.missing.eq(Mux(ended, -1, head.p.word.missing)),
            head.ready.eq(self.o.ready & running & ~ended),
        ]
        return m
