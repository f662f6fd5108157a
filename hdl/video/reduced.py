"""Runs a block on frames of a fraction of the size, and gives its result at full size."""

from math import ceil
from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.chain import Chain, output_of
from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.stream.layouts import largest
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import beats_of

_SIDES = ("width", "height")


class Reduced(StreamBlock):
    """Takes frames that are a `factor`, a power of two, smaller each way than `settings` say.

    Each pixel that `block` makes of them becomes a square, which is cut at the frame's edge. A row
    goes round a queue until it has been repeated enough. `latency` and `rate` are of full size.
    """

    def __init__(self, block: Chain, factor: int, *, settings: data.StructLayout) -> None:
        self._block, self._factor = block, factor
        columns = beats_of(largest(settings["width"].shape), factor)
        self.again = Queue(output_of(block), depth=columns + 1)
        rows, beats, cycles = block.latency.rows, block.latency.beats, block.latency.cycles
        self.latency = Latency(rows=factor * rows, beats=factor * beats, cycles=cycles + 1)
        self.rate = Rate(
            cycles_per_beat=ceil(block.rate.cycles_per_beat / factor),
            full_rate_width=(block.rate.full_rate_width - 1) * factor + 1,
            narrow_cycles_per_beat=ceil(block.rate.narrow_cycles_per_beat / factor),
        )
        super().__init__(block.i.payload.shape(), output_of(block), settings)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.block = block = self._block
        m.submodules.again = again = self.again
        wiring.connect(m, wiring.flipped(self.i), block.i)
        bits, most = self._factor.bit_length() - 1, self._factor - 1
        for name, _ in block.settings.shape():
            value = self.settings[name]
            m.d.sync += block.settings[name].eq(value + most >> bits if name in _SIDES else value)
        x, y, last_x, last_y = (Signal(bits, name=n) for n in ("x", "y", "last_x", "last_y"))
        m.d.sync += [last_x.eq(self.settings.width - 1), last_y.eq(self.settings.height - 1)]

        fresh, beat = y == 0, again.i.payload
        edges, free = beat.edges, self.o.ready | ~self.o.valid
        across, down = x == Mux(edges.right, last_x, most), y == Mux(edges.bottom, last_y, most)
        valid = Mux(fresh, block.o.valid, again.o.valid)
        m.d.comb += [
            beat.eq(Mux(fresh, block.o.payload, again.o.payload)),
            block.o.ready.eq(free & across & fresh),
            again.o.ready.eq(free & across & ~fresh),
            again.i.valid.eq(free & across & valid & ~down),
        ]
        with m.If(free):
            m.d.sync += self.o.valid.eq(valid)
        with m.If(free & valid):
            m.d.sync += [
                self.o.payload.eq(beat),
                self.o.p.edges.left.eq(edges.left & (x == 0)),
                self.o.p.edges.right.eq(edges.right & across),
                self.o.p.edges.top.eq(edges.top & fresh),
                self.o.p.edges.bottom.eq(edges.bottom & down),
                x.eq(Mux(across, 0, x + 1)),
            ]
            with m.If(edges.right & across):
                m.d.sync += y.eq(Mux(down, 0, y + 1))
        return m
