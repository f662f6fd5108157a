"""Reads a stored frame in any order, through a cache that fetches ahead.

    asked --> tags --+--> queue ------------------------+--> lines --> o
                     +--> a run for each miss --> Reader +

The tags are checked as a request comes in, and say what the cache will hold once the requests
before it are through. So memory's latency is hidden for as many requests as the queue holds.
"""

from typing import Any

from amaranth.hdl import Elaboratable, Module, Signal
from amaranth.lib import data, wiring

from rasterloom.hdl.memory.banks import Banked
from rasterloom.hdl.memory.frames import Plane
from rasterloom.hdl.memory.ports import Reader
from rasterloom.hdl.stream.chain import output_of
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video.position import frame_ends

_AHEAD = 250  # requests


class _LineReader(Elaboratable):
    """Stands among a store's readers, with a port that gives so many `pixels` at once."""

    def __init__(self, plane: Plane, pixels: int) -> None:
        self.port = Reader(plane.bus, plane.run, plane.element, pixels)
        self.beat_bytes = plane.element.storage // 8

    def elaborate(self, platform: Any) -> Reader:
        return self.port


class Cache(Banked):
    """Stores the frames on `i`, and answers the requests on `asked` once a frame is whole.

    `tags` takes the requests, and adds whether each `misses` and its `line`, which is so many
    `pixels` of memory. `lines` takes those as `request`, with the `fresh` pixels of a miss.
    """

    def __init__(
        self, plane: Plane, tags: Any, lines: Any, *, pixels: int, settings: Any, offset: int
    ) -> None:
        self.tags, self.lines, self.asked = tags, lines, tags.i
        self._line_beats, self.readers = pixels // plane.pixels_a_beat, [_LineReader(plane, pixels)]
        self._queue = Queue(output_of(tags), depth=_AHEAD)
        super().__init__(plane, output_of(lines), settings=settings, offset=offset)
        self.latency += tags.latency + lines.latency + Latency(cycles=2 * Queue.LATENCY)

    def elaborate(self, platform: Any) -> Module:
        m, whole = self._module(self._plane.area)
        arrived, bank, release = self._receive(m, whole)
        m.submodules.tags, m.submodules.lines = tags, lines = self.tags, self.lines
        m.submodules.queue = queue = self._queue
        reader = self.readers[0].port
        wiring.connect(m, lines.o, wiring.flipped(self.o))

        start = Signal.like(whole.address, reset_less=True)
        is_open = Signal()
        draining = Signal()
        m.d.sync += [start.eq(whole.address + bank), release.eq(frame_ends(self.o))]
        m.d.sync += is_open.eq(arrived & ~draining & ~frame_ends(tags.o))
        m.d.sync += draining.eq(frame_ends(tags.o) | draining & ~release)

        runs = reader.runs
        m.d.comb += tags.o.ready.eq(is_open & queue.i.ready & ~(runs.valid & tags.o.p.misses))
        moving = tags.o.valid & tags.o.ready
        m.d.comb += [queue.i.payload.eq(tags.o.payload), queue.i.valid.eq(moving)]
        m.d.comb += runs.p.length.eq(self._line_beats - 1)
        m.d.sync += runs.valid.eq(runs.valid & ~runs.ready | moving & tags.o.p.misses)
        with m.If(~runs.valid):
            m.d.sync += runs.p.address.eq(start + tags.o.p.line * self._line_beats)

        fetched = reader.values.valid | ~queue.o.p.misses
        m.d.comb += [
            lines.i.p.request.eq(queue.o.payload),
            lines.i.p.fresh.eq(reader.values.payload),
            lines.i.valid.eq(queue.o.valid & fetched),
            queue.o.ready.eq(lines.i.ready & fetched),
            reader.values.ready.eq(queue.o.valid & queue.o.p.misses & lines.i.ready),
        ]
        return m


def with_line(request: Any, pixel: Any, pixels: int) -> data.StructLayout:
    """What a cache's `lines` take."""
    return data.StructLayout({"request": request, "fresh": data.ArrayLayout(pixel, pixels)})
