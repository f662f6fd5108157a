"""Live video through off-chip memory: from cameras, and to a monitor.

The writers' and the readers' `port`s join a `Master`.
"""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.fifo import AsyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.live.slots import Slots
from rasterloom.hdl.memory import FrameReader, FrameWriter, Plane
from rasterloom.hdl.video.position import frame_ends

_CROSSING = 16


def whole(port: FrameReader | FrameWriter, plane: Plane, address: Value | int) -> list[Any]:
    """The statements that give `port` all of a frame at `address`."""
    area = port.area
    return [
        area.address.eq(address),
        area.right.eq(plane.width - 1),
        area.bottom.eq(plane.height - 1),
    ]


class Recorder(wiring.Component):
    """Keeps the latest of the whole frames that go to its `writer`, in `slots` from `first` on.

    The writer is joined by the caller. A frame is `recent` for so many `cycles` after it is stored.
    """

    recent: Signal

    def __init__(self, plane: Plane, first: int, *, cycles: int = 0) -> None:
        self._plane, self._cycles = plane, cycles
        self.writer, self.slots = FrameWriter(plane), Slots(plane, first)
        super().__init__({"recent": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m, writer, slots = Module(), self.writer, self.slots
        m.submodules.writer, m.submodules.slots = writer, slots
        m.d.comb += whole(writer, self._plane, slots.writing)
        with m.FSM():
            with m.State("start"):
                m.d.comb += writer.start.eq(1)
                m.next = "write"
            with m.State("write"), m.If(~writer.busy):
                m.next = "turn"
            with m.State("turn"):
                m.d.comb += slots.written.eq(1)
                m.next = "start"
        left = Signal(range(self._cycles + 1))
        m.d.sync += left.eq(Mux(slots.written, self._cycles, left - self.recent))
        m.d.sync += self.recent.eq(slots.written | self.recent & (left > 1))
        return m


class Replay(wiring.Component):
    """Reads the latest frame of `slots` again and again, for a scan in the domain `pixel`.

    There, `word` is the pixel for a cycle that is `inside` the picture, if it is `showing`. A scan
    shows a frame from its first pixel or not at all. If a pixel comes too late, the rest of that
    scan shows nothing and `underrun`, which is in `sync`, stays set.
    """

    inside: Signal
    scan_ends: Signal
    word: Signal
    showing: Signal
    underrun: Signal

    def __init__(self, plane: Plane, slots: Slots) -> None:
        self._plane, self._slots, self.reader = plane, slots, FrameReader(plane)
        given = {"word": Out(plane.element.bits), "showing": Out(1), "underrun": Out(1)}
        super().__init__({"inside": In(1), "scan_ends": In(1), **given})

    def elaborate(self, platform: Any) -> Module:
        m, reader, slots = Module(), self.reader, self._slots
        m.submodules.reader = reader
        m.d.comb += whole(reader, self._plane, slots.reading)
        with m.FSM():
            with m.State("first"), m.If(slots.fresh):
                m.next = "take"
            with m.State("take"):
                m.d.comb += slots.take.eq(1)
                m.next = "start"
            with m.State("start"):
                m.d.comb += reader.start.eq(1)
                m.next = "read"
            with m.State("read"), m.If(frame_ends(reader.o)):
                m.next = "take"
        self._cross(m, reader.o)
        return m

    def _cross(self, m: Module, beats: stream.Interface) -> None:
        m.submodules.queue = queue = AsyncFIFOBuffered(
            width=len(self.word) + 1, depth=_CROSSING, w_domain="sync", r_domain="pixel"
        )
        first = beats.p.edges.left & beats.p.edges.top
        m.d.comb += [queue.w_data.eq(Cat(beats.p.pixels, first)), queue.w_en.eq(beats.valid)]
        m.d.comb += beats.ready.eq(queue.w_rdy)

        in_step = Signal()
        late = Signal()
        at_first = queue.r_rdy & queue.r_data[-1]
        m.d.comb += [self.word.eq(queue.r_data), self.showing.eq(in_step & queue.r_rdy)]
        m.d.comb += queue.r_en.eq(Mux(in_step, self.inside, ~at_first))
        with m.If(self.scan_ends):
            m.d.pixel += in_step.eq(at_first)
        with m.Elif(in_step & self.inside & ~queue.r_rdy):
            m.d.pixel += [in_step.eq(0), late.eq(1)]
        m.submodules.late = FFSynchronizer(late, self.underrun)
