"""Three places for frames, so that a writer and a reader never wait for each other."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.memory import Plane


class Slots(wiring.Component):
    """They lie from the beat `first` on. One is being written, one read, and one is spare.

    A pulse on `written` makes the writer's frame the `fresh` one, which drops any that was. A pulse
    on `take` gives the reader that frame, if there is one. The addresses change in the next cycle.
    """

    COUNT = 3

    written: Signal
    take: Signal
    fresh: Signal
    writing: Signal
    reading: Signal

    def __init__(self, plane: Plane, first: int) -> None:
        self._places = [first + n * plane.beats() for n in range(self.COUNT)]
        addresses = plane.bus.beat_addresses
        places = {"writing": Out(addresses, init=self._places[0])}
        places["reading"] = Out(addresses, init=self._places[1])
        super().__init__({"written": In(1), "take": In(1), "fresh": Out(1), **places})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        spare = Signal.like(self.writing, init=self._places[2])
        taking = self.take & self.fresh
        free = Mux(taking, self.reading, spare)
        m.d.sync += self.fresh.eq(self.written | self.fresh & ~self.take)
        m.d.sync += spare.eq(Mux(self.written, self.writing, free))
        with m.If(taking):
            m.d.sync += self.reading.eq(spare)
        with m.If(self.written):
            m.d.sync += self.writing.eq(free)
        return m
