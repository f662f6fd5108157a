"""One stream to several, and several to one."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Cat, Const, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import lanes_of, pixel_of, video


def forked(m: Module, source: Any, beats: Sequence[Any], branches: Sequence[Any]) -> None:
    """Drive each of the `branches` from a register, with its part of the beats of `source`.

    A part is passed on only if it is to `keep`, and a beat waits until all of those have room.
    """
    keeps = [beat.keep if "keep" in beat.shape().members else Const(1) for beat in beats]
    parts = [*zip(keeps, beats, branches, strict=True)]
    m.d.comb += source.ready.eq(Cat(~keep | s.ready | ~s.valid for keep, _, s in parts).all())
    for keep, beat, branch in parts:
        with m.If(source.valid & source.ready & keep):
            m.d.sync += [branch.valid.eq(1), branch.payload.eq(beat)]
        with m.Elif(branch.ready):
            m.d.sync += branch.valid.eq(0)


class Fork(wiring.Component):
    """Gives each of its `branches` one of these `parts` of a beat, or for None all of it."""

    latency = Latency(cycles=1)

    i: stream.Interface

    def __init__(self, layout: Any, parts: Sequence[str | None]) -> None:
        self._parts = parts
        shapes = [layout if each is None else layout[each].shape for each in parts]
        outputs = {f"o{n}": Out(stream.Signature(each)) for n, each in enumerate(shapes)}
        super().__init__({"i": In(stream.Signature(layout)), **outputs})
        self.branches = [getattr(self, name) for name in outputs]

    def elaborate(self, platform: Any) -> Module:
        m, beat = Module(), self.i.payload
        forked(m, self.i, [beat if n is None else beat[n] for n in self._parts], self.branches)
        return m


class Join(wiring.Component):
    """Puts the pixels of its `sources`, whose frames are of one size, side by side."""

    latency = Latency()

    o: stream.Interface

    def __init__(self, layouts: Sequence[Any]) -> None:
        inputs = {f"i{n}": In(stream.Signature(each)) for n, each in enumerate(layouts)}
        pixel = data.StructLayout({n: pixel_of(e) for n, e in zip(inputs, layouts, strict=True)})
        super().__init__({**inputs, "o": Out(stream.Signature(video(pixel, lanes_of(layouts[0]))))})
        self.sources = [getattr(self, name) for name in inputs]

    def elaborate(self, platform: Any) -> Module:
        m, first, moving = Module(), self.sources[0].payload, Signal()
        m.d.comb += [self.o.p.edges.eq(first.edges), self.o.p.last_lane.eq(first.last_lane)]
        for lane, pixel in enumerate(self.o.p.pixels):
            m.d.comb += pixel.eq(Cat(each.p.pixels[lane] for each in self.sources))
        m.d.comb += self.o.valid.eq(Cat(each.valid for each in self.sources).all())
        m.d.comb += moving.eq(self.o.valid & self.o.ready)
        m.d.comb += [each.ready.eq(moving) for each in self.sources]
        return m
