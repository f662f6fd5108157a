"""Tells the datapath what to load, rotate and compare in each cycle. The three overlap.

    load      | frame 1 ..........| frame 2, as the patches of frame 1 make room
    rotate      | patch 0 |       | patch 1 |          | patch 2 |
    compare                       | patch 0 with all   | patch 1 with all   | ...

The `first` patches wait in a ring. The `second` have two banks: one loads while one is compared.
"""

from typing import Any

from amaranth.hdl import EnableInserter, Module, Mux, Signal
from amaranth.lib import data

from rasterloom.gen.cores.patch_match.geometry import Geometry
from rasterloom.gen.cores.patch_match.parameters import PatchParameters
from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import EDGES, at_most, beats_of, pixel_of


class Sequencer(StreamBlock):
    """Takes rows of patches, and gives a beat in every cycle, with these fields:

    load: a row of either patch, if it is `busy`. With a `whole` patch, where those go.
    rotate: the `slot` of the ring that is being rotated, if it is `busy`, and which `step` it is.
    hold: the rotated patch is compared from the next beat on.
    compare: which word of the second patches, if it is `busy`; how many are `left` from there on.
    """

    def __init__(self, p: PatchParameters, layout: Any, *, settings: data.StructLayout) -> None:
        self._p, self._geometry = p, Geometry(p)
        self.latency = Latency(cycles=self._geometry.steps + 4)
        columns = beats_of(p.patches, p.unroll)
        slot = range(1 << max(p.patches - 1, 1).bit_length())
        word = {"busy": 1, "bank": 1, "column": range(1 << max(columns - 1, 1).bit_length())}
        load = {"row": pixel_of(layout), "whole": 1, "slot": slot, "lane": range(p.unroll)}
        compare = {"phase": range(p.fold), "left": range(p.patches + 1), "edges": EDGES}
        step = {
            "load": data.StructLayout({**word, **load}),
            "rotate": data.StructLayout(
                {"busy": 1, "slot": slot, "step": range(self._geometry.steps)}
            ),
            "hold": 1,
            "compare": data.StructLayout({**word, **compare}),
        }
        super().__init__(layout, data.StructLayout(step), settings)

    def cycles(self, patches: int, side: int) -> int:
        """From one frame to the next."""
        return patches * max(
            self._geometry.pass_cycles(patches) + 1, self._geometry.steps + 2, side
        )

    def elaborate(self, platform: Any) -> Any:
        m = Module()
        load, rotate, compare = self.o.p.load, self.o.p.rotate, self.o.p.compare
        # With one bit more than a slot, these tell a full ring from an empty one.
        head, tail = (Signal(len(load.slot) + 1, name=name) for name in ("head", "tail"))
        full = Signal(2)
        rotated = Signal()
        m.d.comb += [self.o.valid.eq(1), load.slot.eq(tail), rotate.slot.eq(head)]
        m.d.comb += self.o.p.hold.eq(rotated & ~compare.busy & full.bit_select(compare.bank, 1))

        self._load(m, tail, full, room=(head ^ tail) != 1 << len(load.slot))
        with m.If(rotate.busy):
            m.d.sync += rotate.step.eq(rotate.step + 1)
            with m.If(rotate.step == self._geometry.steps - 1):
                m.d.sync += [rotate.busy.eq(0), rotate.step.eq(0), rotated.eq(1), head.eq(head + 1)]
        with m.Else():
            m.d.sync += rotate.busy.eq(~rotated & (head != tail))
        with m.If(self.o.p.hold):
            m.d.sync += [rotated.eq(0), compare.busy.eq(1)]
        self._compare(m, full)
        return EnableInserter(self.o.ready)(m)

    def _load(self, m: Module, tail: Signal, full: Signal, *, room: Any) -> None:
        """`taking` is a cycle late, which is safe: nothing is stored before a patch's last row."""
        load, edges = self.o.p.load, self.i.p.edges
        taking = Signal()
        m.d.sync += taking.eq(room & ~full.bit_select(load.bank, 1))
        m.d.comb += [self.i.ready.eq(taking & self.o.ready), load.busy.eq(taking & self.i.valid)]
        m.d.comb += [load.row.eq(self.i.p.pixels[0]), load.whole.eq(load.busy & edges.right)]
        with m.If(load.whole):
            wraps = load.lane == self._p.unroll - 1
            m.d.sync += [tail.eq(tail + 1), load.lane.eq(Mux(wraps, 0, load.lane + 1))]
            m.d.sync += load.column.eq(load.column + wraps)
            with m.If(edges.bottom):
                m.d.sync += [load.lane.eq(0), load.column.eq(0)]
                m.d.sync += [full.bit_select(load.bank, 1).eq(1), load.bank.eq(~load.bank)]

    def _compare(self, m: Module, full: Signal) -> None:
        compare, lanes, patches = self.o.p.compare, self._p.unroll, self.settings.patches
        edges = compare.edges
        passes = Signal.like(compare.left)  # begun, in this frame
        with m.If(~compare.busy):
            m.d.sync += [
                compare.column.eq(0),
                compare.left.eq(patches),
                passes.eq(passes + self.o.p.hold),
            ]
            m.d.sync += [edges.left.eq(1), edges.right.eq(at_most(patches, lanes))]
            m.d.sync += [edges.top.eq(passes == 0), edges.bottom.eq(passes + 1 == patches)]
        with m.Elif(compare.phase != self._p.fold - 1):
            m.d.sync += compare.phase.eq(compare.phase + 1)
        with m.Else():
            m.d.sync += [compare.phase.eq(0), compare.column.eq(compare.column + 1)]
            m.d.sync += [compare.left.eq(compare.left - lanes), compare.busy.eq(~edges.right)]
            m.d.sync += [edges.left.eq(0), edges.right.eq(at_most(compare.left, 2 * lanes))]
            with m.If(edges.right & edges.bottom):
                m.d.sync += [full.bit_select(compare.bank, 1).eq(0), compare.bank.eq(~compare.bank)]
                m.d.sync += passes.eq(0)
