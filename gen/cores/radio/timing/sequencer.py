"""Passes on a frame's samples, and then counts out the search."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data

from rasterloom.gen.cores.radio.timing.parameters import TimingParameters
from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import pixel_of


def stepped(p: TimingParameters, layout: Any) -> data.StructLayout:
    """A beat of the `Sequencer`.

    While `loading`, it has the `sample` for a `lane` of a `word`. Then for each point it names
    every `word` for either `pilot`, and has one beat more for each that is `fitting`. The second of
    those `ends` the point, and may be the `final` one.
    """
    flags = dict.fromkeys(("loading", "pilot", "fitting", "ends", "final"), 1)
    return data.StructLayout(
        {"sample": pixel_of(layout), "lane": range(p.unroll), "word": range(p.words), **flags}
    )


class Sequencer(StreamBlock):
    """It leaves so many `bubbles` before each point, for the search to choose it.

    Attributes:
        cycles: from a frame's last sample to its last beat.
    """

    latency = Latency()

    def __init__(self, p: TimingParameters, layout: Any, *, bubbles: int) -> None:
        self._p, self._bubbles = p, max(bubbles, 1)
        self.cycles = p.evaluations * (self._bubbles + 2 * p.words + 2)
        super().__init__(layout, stepped(p, layout))

    def elaborate(self, platform: Any) -> Module:
        m, p, out = Module(), self._p, self.o.payload
        word = Signal.like(out.word)
        lane = Signal.like(out.lane)
        pilot = Signal()
        idle = Signal(range(self._bubbles))
        point = Signal(range(p.evaluations))
        final = Signal()
        m.d.comb += [out.sample.eq(self.i.p.pixels[0]), out.final.eq(final)]
        m.d.comb += [out.word.eq(word), out.lane.eq(lane), out.pilot.eq(pilot)]
        m.d.sync += final.eq(point == p.evaluations - 1)
        with m.FSM():
            with m.State("load"):
                m.d.comb += [out.loading.eq(1), self.o.valid.eq(self.i.valid)]
                m.d.comb += self.i.ready.eq(self.o.ready)
                with m.If(self.i.valid & self.o.ready):
                    wraps = lane == p.unroll - 1
                    m.d.sync += [lane.eq(Mux(wraps, 0, lane + 1)), word.eq(word + wraps)]
                    with m.If(self.i.p.edges.right):
                        m.d.sync += [lane.eq(0), word.eq(0), point.eq(0)]
                        m.next = "wait"
            with m.State("wait"):
                m.d.sync += idle.eq(idle + 1)
                with m.If(idle == self._bubbles - 1):
                    m.d.sync += idle.eq(0)
                    m.next = "correlate"
            with m.State("correlate"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    m.d.sync += word.eq(word + 1)
                    with m.If(word == p.words - 1):
                        m.d.sync += [word.eq(0), pilot.eq(~pilot)]
                        with m.If(pilot):
                            m.next = "fit"
            with m.State("fit"):
                m.d.comb += [self.o.valid.eq(1), out.fitting.eq(1), out.ends.eq(pilot)]
                with m.If(self.o.ready):
                    m.d.sync += [pilot.eq(~pilot), point.eq(point + pilot)]
                    with m.If(pilot & final):
                        m.next = "load"
                    with m.Elif(pilot):
                        m.next = "wait"
        return m
