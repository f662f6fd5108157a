"""Lists: frames of one column, with a row for each item and a last one that marks the end."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import lanes_of, pixel_of, video


class Lister(StreamBlock):
    """Lists the pixels whose first field is set, one a cycle, up to a `limit` for each frame.

    Their second field says that items were lost earlier. An item has the fields from that one on.
    In the end marker all are zero, but for that one if any item was lost. So many beats that have
    items can wait in a `backlog`.
    """

    latency = Latency(cycles=Queue.LATENCY + 3)

    def __init__(self, layout: Any, *, limit: int, backlog: int) -> None:
        _, *fields = pixel_of(layout).members.items()
        self._limit, self._item, self._lanes = (
            limit,
            data.StructLayout(dict(fields)),
            lanes_of(layout),
        )
        items = data.ArrayLayout(self._item, self._lanes)
        waiting = data.StructLayout({"items": items, "picked": self._lanes, "ends": 1})
        self._queue = Queue(waiting, depth=backlog)
        super().__init__(layout, video(self._item))

    def elaborate(self, platform: Any) -> Module:
        m, o = Module(), self.o
        m.submodules.queue = queue = self._queue
        self._filter(m)
        beat: Any = Signal.like(queue.o.payload)
        room = Signal(range(self._limit + 1), init=self._limit)
        full = Signal()
        lost = Signal()
        begun = Signal()

        first = beat.picked & ~(beat.picked - 1)
        rest, has_item = beat.picked & ~first, beat.picked.any()
        item = Mux(first[0], Value.cast(beat.items[0]), 0)
        for lane in range(1, self._lanes):
            item |= Mux(first[lane], Value.cast(beat.items[lane]), 0)
        free, marks = o.ready | ~o.valid, beat.ends & ~has_item
        m.d.comb += queue.o.ready.eq(free & (marks | ~beat.ends & (full | ~rest.any())))
        with m.If(free):
            m.d.sync += o.valid.eq(has_item & ~full | marks)
            m.d.sync += [o.p.pixels[0].eq(Mux(marks, lost | self._lost(beat), item))]
            m.d.sync += [o.p.edges.eq(Cat(1, 1, ~begun, marks)), beat.picked.eq(Mux(full, 0, rest))]
            with m.If(marks):
                m.d.sync += [room.eq(self._limit), full.eq(0), lost.eq(0), begun.eq(0)]
            with m.Elif(has_item & full):
                m.d.sync += lost.eq(1)
            with m.Elif(has_item):
                m.d.sync += [room.eq(room - 1), full.eq(room == 1), begun.eq(1)]
        with m.If(queue.o.ready):
            m.d.sync += beat.eq(queue.o.payload)
            with m.If(~queue.o.valid):
                m.d.sync += [beat.picked.eq(0), beat.ends.eq(0)]
        return m

    @staticmethod
    def _lost(beat: Any) -> Value:
        return Value.cast(beat.items[0])[0]

    def _filter(self, m: Module) -> None:
        """Only a beat that has an item or ends its frame goes into the queue."""
        beat, entry = self.i.payload, self._queue.i
        pixels = [Value.cast(each) for each in beat.pixels]
        m.d.comb += [
            entry.p.items.eq(Cat(each[1:] for each in pixels)),
            entry.p.picked.eq(Cat(each[0] for each in pixels)),
            entry.p.ends.eq(beat.edges.right & beat.edges.bottom),
            entry.valid.eq(self.i.valid & (entry.p.picked.any() | entry.p.ends)),
            self.i.ready.eq(entry.ready),
        ]


class Repeater(StreamBlock):
    """Makes each item a row of so many `columns`."""

    latency = Latency()

    def __init__(self, layout: Any, columns: int) -> None:
        self._columns = columns
        super().__init__(layout, layout)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        column = Signal(range(self._columns))
        first = Signal(init=1)
        last = Signal()
        m.d.comb += [self.o.payload.eq(self.i.payload), self.o.valid.eq(self.i.valid)]
        m.d.comb += [self.o.p.edges.left.eq(first), self.o.p.edges.right.eq(last)]
        m.d.comb += self.i.ready.eq(self.o.ready & last)
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += [column.eq(Mux(last, 0, column + 1)), first.eq(last)]
            m.d.sync += last.eq(column == self._columns - 2)
        return m


class ListEnd(StreamBlock):
    """Gives a list as one line of `pixel`s, for a port. A last field says that items were lost.

    The end marker has that in its lowest bit, and no other set.
    """

    latency = Latency(cycles=1)

    def __init__(self, pixel: Any) -> None:
        super().__init__(video(data.StructLayout({"item": pixel, "lost": 1})), video(pixel))

    def elaborate(self, platform: Any) -> Module:
        m, [pixel], edges = Module(), self.i.p.pixels, self.i.p.edges
        m.d.comb += self.i.ready.eq(self.o.ready | ~self.o.valid)
        with m.If(self.i.ready):
            m.d.sync += self.o.valid.eq(self.i.valid)
        with m.If(self.i.ready & self.i.valid):
            m.d.sync += self.o.p.pixels[0].eq(Mux(edges.bottom, pixel.lost, pixel.item.as_value()))
            m.d.sync += self.o.p.edges.eq(Cat(edges.top, edges.bottom, 1, 1))
        return m
