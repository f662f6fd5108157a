"""Cuts a stream of words into frames of a known size."""

from functools import reduce
from operator import or_
from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.dma.edge import Packing
from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import EDGES, VideoPort, video
from rasterloom.hdl.video.position import position


class Unpacker(StreamBlock):
    """Gives beats of `lanes` from the words of `port`, at the narrower side's full rate.

    Each frame starts in a word of its own, and so does each line unless the port is `dense`. If a
    line has several `views`, each comes out as a line. A frame begins when a word is on offer, and
    its size must hold until `finished` pulses. `short` pulses if a pixel was missing.

    What each cycle must do follows from the size alone, so it is planned a cycle ahead:

        position --> plan --> the latest words --> a beat from among them
    """

    latency = Latency(cycles=5)
    # From taking a frame's last word until it can take the next one's first.
    RESTART_CYCLES = 4

    width: Signal
    height: Signal
    short: Signal
    finished: Signal

    def __init__(
        self, port: VideoPort, *, lanes: int, views: int, max_width: int, max_height: int
    ) -> None:
        self._port, self._lanes, self._views = port, lanes, views
        self.packing = Packing.of(port, lanes, views)
        self._scale = self.packing.pixel or 1  # of the width, as `position` counts it
        self._largest = max_height * views, max_width * self._scale
        super().__init__(
            self.packing.words,
            video(port.pixel, lanes),
            width=In(range(max_width + 1)),
            height=In(range(max_height + 1)),
            short=Out(1),
            finished=Out(1),
        )

    def elaborate(self, platform: Any) -> Module:
        m, (bits, word, beat, _) = Module(), self.packing
        # After any fetch, `spare` more units are there than a beat needs at the least. The beat
        # leaves `left` of the latest word. At a line's end, `last` is the number of its last unit.
        counts = {"spare": range(beat + word - self._scale), "left": range(word)}
        fields = {"fetch": 1, "emit": 1, "edges": EDGES, "last": range(self._lanes * self._scale)}
        plan: Any = Signal(data.StructLayout({**fields, **counts}), reset_less=True)
        planned = Signal()
        advance = self.o.ready | ~self.o.valid
        obeyed = planned & advance & (self.i.valid | ~plan.fetch)
        self._plan(m, plan, planned, obeyed)

        window = Signal((beat + word - 1) * bits, reset_less=True)
        missing = Signal(word, reset_less=True)
        m.d.comb += self.i.ready.eq(planned & advance & plan.fetch)
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += window.eq(Cat(window[word * bits :], self.i.p.data))
            m.d.sync += missing.eq(self.i.p.missing)

        due: Any = Signal.like(plan, reset_less=True)
        loaded = Signal()
        with m.If(advance):
            m.d.sync += [loaded.eq(obeyed & plan.emit), due.eq(plan), self.o.valid.eq(loaded)]
            self._give(m, window, due)
        m.d.sync += self.short.eq(loaded & missing[::-1].bit_select(due.left, 1))
        return m

    def _give(self, m: Module, window: Value, due: Any) -> None:
        """The beat starts `spare` units below the place of a pixel that ends with the window."""
        bits, _, beat, _ = self.packing
        units: Value = Cat(window, Const(0, (beat - self._scale) * bits))
        for level, flag in reversed([*enumerate(due.spare)]):
            units = Mux(flag, (units << (bits << level))[: len(units)], units)
        whole = units[-beat * bits :]
        for lane, own in enumerate(self.o.p.pixels):
            pixel = whole.word_select(lane, self._port.pixel_bits)
            m.d.sync += [own[c.name].eq(pixel[c.offset :][: c.bits]) for c in self._port.channels]
        ends = (Mux(due.last == (n + 1) * self._scale - 1, n, 0) for n in range(self._lanes))
        m.d.sync += self.o.p.last_lane.eq(reduce(or_, ends) if self._scale > 1 else due.last)
        m.d.sync += self.o.p.edges.eq(due.edges)

    def _plan(self, m: Module, plan: Any, planned: Signal, obeyed: Value) -> None:
        _, word, beat, pixel = self.packing
        rows = Signal(range(self._largest[0] + 1), reset_less=True)
        length = Signal(range(self._largest[1] + 1), reset_less=True)
        m.d.sync += [rows.eq(self.height * self._views), length.eq(self.width * self._scale)]
        busy = Signal()
        counting = Signal()
        step = Signal()
        edges, last = position(m, rows, length, self._lanes * self._scale, restart=~busy, step=step)
        last = last[: len(plan.last)]

        held = Signal(range(beat + word - 1 if beat > word else word))
        take: Any = Mux(edges.right, last + 1, beat) if pixel and self._lanes > 1 else beat
        fetch = held < take if beat > 1 or word > 1 else Const(1)
        emit = held + word >= take if beat > word else Const(1)
        have = Mux(fetch, held + word, held)
        left = Mux(fetch, held + word - take, held - take)
        view = Signal(range(self._views))
        line_ends = edges.right & (view == self._views - 1)
        frame_ends = edges.right & edges.bottom

        free = obeyed | ~planned
        m.d.comb += step.eq(counting & free & emit)
        with m.If(free):
            m.d.sync += [planned.eq(counting), plan.fetch.eq(fetch), plan.emit.eq(emit)]
            m.d.sync += [plan.edges.eq(edges), plan.last.eq(last)]
            m.d.sync += [plan.spare.eq(have - self._scale), plan.left.eq(left)]
        with m.If(step):
            m.d.sync += held.eq(Mux(frame_ends if self._port.dense else line_ends, 0, left))
            m.d.sync += counting.eq(~frame_ends)
            with m.If(edges.right):
                m.d.sync += view.eq(Mux(line_ends, 0, view + 1))
        with m.Elif(counting & free):
            m.d.sync += held.eq(have)

        m.d.sync += self.finished.eq(obeyed & plan.emit & plan.edges.right & plan.edges.bottom)
        with m.If(self.finished):
            m.d.sync += busy.eq(0)
        with m.Elif(self.i.valid & ~busy):
            m.d.sync += [busy.eq(1), counting.eq(1)]
