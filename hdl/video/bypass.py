"""Carries part of each pixel round a block whose timing is its own."""

from typing import Any

from amaranth.hdl import Cat, Module
from amaranth.lib import data

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.chain import output_of
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.layouts import places
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import pixel_of, video


class Bypass(StreamBlock):
    """Sends each pixel's `through` part through `block`, and queues its `aside` part to match.

    The block gives one pixel for each that it takes. Of its latency, it holds none for `idle_rows`.
    """

    def __init__(self, layout: Any, block: Any, *, max_width: int, idle_rows: int = 0) -> None:
        self._block = block
        aside, wait = pixel_of(layout)["aside"].shape, block.latency
        depth = (wait.rows - idle_rows) * max_width + wait.beats + wait.cycles
        self.queue = Queue(aside, depth=depth) if aside.size else None
        self.latency, self.rate = wait + Latency(cycles=1), block.rate
        output = video(data.StructLayout({"through": pixel_of(output_of(block)), "aside": aside}))
        super().__init__(layout, output, block.settings.shape())

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.block = block = self._block
        m.d.comb += block.settings.eq(self.settings)

        [entering], [leaving] = self.i.p.pixels, self.o.p.pixels
        pairs = zip(places(block.i.p.pixels), places(entering.through), strict=True)
        m.d.comb += [block.i.p.edges.eq(self.i.p.edges), *(a.eq(b) for a, b in pairs)]
        branches = [block]
        free = self.o.ready | ~self.o.valid
        if queue := self.queue:
            m.submodules.queue = queue
            branches.append(queue)
            m.d.comb += queue.i.payload.eq(entering.aside)
            with m.If(free):
                m.d.sync += leaving.aside.eq(queue.o.payload)

        m.d.comb += self.i.ready.eq(Cat(each.i.ready for each in branches).all())
        all_valid = Cat(each.o.valid for each in branches).all()
        for each in branches:
            m.d.comb += [
                each.i.valid.eq(self.i.valid & self.i.ready),
                each.o.ready.eq(free & all_valid),
            ]
        with m.If(free):
            m.d.sync += [self.o.valid.eq(all_valid), self.o.p.edges.eq(block.o.p.edges)]
            m.d.sync += leaving.through.eq(block.o.p.pixels[0])
        return m
