"""Lengthens lines with zeros."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency


class Pad(StreamBlock):
    """Follows each line with so many `zeros`, at one pixel a beat. Its outputs are registers."""

    def __init__(self, layout: data.StructLayout, *, zeros: int) -> None:
        self._zeros, self.latency = zeros, Latency(cycles=zeros + 1)
        super().__init__(layout, layout)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        padding = Signal()
        left = Signal(range(self._zeros + 1))
        out = self.o.payload
        free = self.o.ready | ~self.o.valid
        m.d.comb += self.i.ready.eq(free & ~padding)
        with m.If(free):
            m.d.sync += self.o.valid.eq(padding | self.i.valid)
            m.d.sync += out.pixels.eq(Mux(padding, 0, self.i.p.pixels.as_value()))
            with m.If(padding):
                m.d.sync += [left.eq(left - 1), padding.eq(left != 1)]
                m.d.sync += [out.edges.left.eq(0), out.edges.right.eq(left == 1)]
            with m.Else():
                m.d.sync += [left.eq(self._zeros), padding.eq(self.i.valid & self.i.p.edges.right)]
                m.d.sync += [out.edges.eq(self.i.p.edges), out.edges.right.eq(0)]
        return m
