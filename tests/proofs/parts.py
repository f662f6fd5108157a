"""Properties and stand-ins that several proofs use."""

from amaranth.hdl import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.video import Channel, VideoPort, video
from rasterloom.hdl.video.shell import joined

SOURCE, SINK = (VideoPort("image", n, (Channel("tag", 0, 2),)) for n in ("s_axis", "m_axis"))


def holds(h, kind, name, valid, ready, payload):
    """What is offered stays, unchanged, until it is taken."""
    waiting = h.past(valid & ~ready)
    h.state(kind, f"{name}_holds", ~waiting | valid & (payload == h.past(payload)))
    if kind == "assert":
        h.state("cover", f"{name}_stalls", waiting & ready)


class Register(wiring.Component):
    """The least circuit that a shell can hold: one beat at a time."""

    def __init__(self, settings):
        beats = stream.Signature(joined([SOURCE])), stream.Signature(video(SINK.pixel))
        super().__init__({"i": In(beats[0]), "o": Out(beats[1]), "settings": In(settings)})

    def elaborate(self, platform):
        m = Module()
        m.d.comb += self.i.ready.eq(self.o.ready | ~self.o.valid)
        with m.If(self.i.ready):
            m.d.sync += [
                self.o.valid.eq(self.i.valid),
                self.o.payload.eq(self.i.payload.as_value()),
            ]
        return m


class ShortQueue(wiring.Component):
    """Keeps the promises that `queue` proves, and dawdles as the prover likes."""

    def __init__(self, h, layout):
        self._slow_in, self._slow_out, beats = h.any(), h.any(), stream.Signature(layout)
        super().__init__({"i": In(beats), "o": Out(beats), "almost_full": Out(1)})

    def elaborate(self, platform):
        m, behind, held = Module(), Signal.like(self.i.payload), Signal()
        m.d.comb += self.almost_full.eq(held | self.o.valid | self._slow_in)
        with m.If(self.o.ready):
            m.d.sync += self.o.valid.eq(0)
        with m.If(held & (~self.o.valid | self.o.ready) & (self.i.valid | ~self._slow_out)):
            m.d.sync += [self.o.valid.eq(1), self.o.payload.eq(behind), held.eq(0)]
        with m.If(self.i.valid):
            m.d.sync += [behind.eq(self.i.payload), held.eq(1)]
        return m
