"""Video from several lanes to one, and back."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import lanes_of, pixel_of, video


class Serialiser(StreamBlock):
    """A pixel a cycle."""

    latency = Latency(beats=1, cycles=1)

    def __init__(self, layout: Any) -> None:
        self._lanes = lanes_of(layout)
        super().__init__(layout, video(pixel_of(layout)))

    def elaborate(self, platform: Any) -> Module:
        m, beat = Module(), self.i.payload
        lane = Signal(range(self._lanes))
        last = lane == Mux(beat.edges.right, beat.last_lane, self._lanes - 1)
        free = self.o.ready | ~self.o.valid
        m.d.comb += self.i.ready.eq(free & last)
        with m.If(free):
            m.d.sync += self.o.valid.eq(self.i.valid)
        with m.If(free & self.i.valid):
            m.d.sync += [
                self.o.p.pixels[0].eq(beat.pixels[lane]),
                self.o.p.edges.eq(beat.edges),
                self.o.p.edges.left.eq(beat.edges.left & (lane == 0)),
                self.o.p.edges.right.eq(beat.edges.right & last),
                lane.eq(Mux(last, 0, lane + 1)),
            ]
        return m


class Deserialiser(StreamBlock):
    """Gathers single pixels into beats of so many `lanes`. Those beyond a line's end are zero."""

    latency = Latency(cycles=1)

    def __init__(self, layout: Any, lanes: int) -> None:
        self._lanes = lanes
        super().__init__(layout, video(pixel_of(layout), lanes))

    def elaborate(self, platform: Any) -> Module:
        m, beat, out = Module(), self.i.payload, self.o.payload
        lane = Signal(range(self._lanes))
        last = beat.edges.right | (lane == self._lanes - 1)
        m.d.comb += self.i.ready.eq(self.o.ready | ~self.o.valid)
        with m.If(self.i.ready):
            m.d.sync += self.o.valid.eq(self.i.valid & last)
        with m.If(self.i.ready & self.i.valid):
            m.d.sync += [out.edges.eq(beat.edges), out.last_lane.eq(lane)]
            m.d.sync += lane.eq(Mux(last, 0, lane + 1))
            with m.If(lane == 0):
                m.d.sync += out.pixels.eq(0)
            with m.Else():
                m.d.sync += out.edges.left.eq(out.edges.left)
            for number, pixel in enumerate(out.pixels):
                with m.If(lane == number):
                    m.d.sync += pixel.eq(beat.pixels[0])
        return m
