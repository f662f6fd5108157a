"""An issue throttle, for a datapath whose `Register`s take several cycles from write to read."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Const, Module, Mux, Signal
from amaranth.lib import data

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency


def slotted(layout: Any, slots: int) -> data.StructLayout:
    """The payload that `Throttle` makes of a stream."""
    return data.StructLayout({"beat": layout, "slot": range(slots)})


class Throttle(StreamBlock):
    """Numbers beats by their `slot` in a round, and leaves so many `bubbles` after some.

    `waits` has a flag for each slot. With `repeat`, one beat fills a whole round.

    Attributes:
        cycles: of a round.
    """

    latency = Latency()

    def __init__(self, layout: Any, waits: Sequence[bool], *, bubbles: int, repeat: bool) -> None:
        self._waits, self._bubbles, self._repeat = waits, bubbles, repeat
        self.cycles = len(waits) + bubbles * sum(waits)
        super().__init__(layout, slotted(layout, len(waits)))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count = len(self._waits)
        slot = Signal.like(self.o.p.slot)
        last = Signal(init=count == 1)
        waiting = Signal(self._bubbles + 1)
        waits = Const(sum(flag << at for at, flag in enumerate(self._waits)), count)
        m.d.comb += [self.o.p.beat.eq(self.i.payload), self.o.p.slot.eq(slot)]
        m.d.comb += self.o.valid.eq(self.i.valid & ~waiting[0])
        m.d.comb += self.i.ready.eq(self.o.ready & ~waiting[0] & (last if self._repeat else 1))
        m.d.sync += waiting.eq(waiting >> 1)
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += waiting.eq(Mux((waits >> slot)[0], (1 << self._bubbles) - 1, 0))
            if count > 1:
                m.d.sync += [slot.eq(Mux(last, 0, slot + 1)), last.eq(slot == count - 2)]
        return m
