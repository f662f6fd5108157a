"""Stages that store a whole frame before they use it. The next one arrives meanwhile."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import data, wiring

from rasterloom.hdl.memory.frames import FrameReader, FrameWriter, Plane
from rasterloom.hdl.memory.store import FrameStore
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import video


class Banked(FrameStore):
    """Its first writer stores frames at a beat a cycle, in turn in two banks at its `offset`.

    `stored` pulses when memory has all of one.
    """

    latency = Latency(cycles=2 * FrameStore.USUAL_WAIT)

    def __init__(
        self, plane: Plane, output: Any, *, settings: data.StructLayout, offset: int
    ) -> None:
        self._plane, self.writers, self.stored = plane, [FrameWriter(plane)], Signal(name="stored")
        layout = video(plane.pixel, plane.lanes)
        super().__init__(layout, output, settings=settings, bus=plane.bus, offset=offset)

    def _receive(self, m: Module, whole: Any) -> tuple[Value, Value, Signal]:
        """Returns: a frame is there, its place, and a signal to pulse when it is done with."""
        writer, edges, size = self.writers[0], self.i.p.edges, self._plane.beats()
        full = Signal(2)
        filling = Signal()
        oldest = Signal()
        taking = Signal()
        release = Signal()
        m.d.comb += [writer.i.payload.eq(self.i.payload), writer.i.valid.eq(self.i.valid & taking)]
        m.d.comb += [self.i.ready.eq(writer.i.ready & taking), writer.area.eq(whole)]
        m.d.comb += writer.area.address.eq(whole.address + Mux(filling, size, 0))
        moving = self.i.valid & self.i.ready
        m.d.sync += writer.start.eq(moving & edges.left & edges.top)
        with m.If(release):
            m.d.sync += [full.bit_select(oldest, 1).eq(0), oldest.eq(~oldest)]
        with m.FSM():
            with m.State("wait"):
                with m.If(~full.bit_select(filling, 1)):
                    m.d.sync += taking.eq(1)
                    m.next = "take"
            with m.State("take"):
                with m.If(moving & edges.right & edges.bottom):
                    m.d.sync += taking.eq(0)
                    m.next = "store"
            with m.State("store"):
                with m.If(~writer.start & ~writer.busy):
                    m.d.sync += [full.bit_select(filling, 1).eq(1), filling.eq(~filling)]
                    m.d.comb += self.stored.eq(1)
                    m.next = "wait"
        return full.bit_select(oldest, 1), Mux(oldest, size, 0), release


class FrameQueue(Banked):
    """First in, first out, for two whole frames."""

    def __init__(self, plane: Plane, *, settings: data.StructLayout, offset: int) -> None:
        self.readers = [FrameReader(plane)]
        super().__init__(plane, video(plane.pixel, plane.lanes), settings=settings, offset=offset)

    def elaborate(self, platform: Any) -> Module:
        m, whole = self._module(self._plane.area)
        arrived, bank, release = self._receive(m, whole)
        [reader], edges = self.readers, self.o.p.edges
        wiring.connect(m, reader.o, wiring.flipped(self.o))
        m.d.sync += [reader.area.eq(whole), reader.area.address.eq(whole.address + bank)]
        with m.FSM():
            with m.State("wait"):
                with m.If(self._may_read(arrived)):
                    m.next = "start"
            with m.State("start"):
                m.d.comb += reader.start.eq(1)
                m.next = "run"
            with m.State("run"):
                with m.If(self.o.valid & self.o.ready & edges.right & edges.bottom):
                    m.next = "release"
            with m.State("release"):
                m.d.comb += release.eq(1)
                m.next = "wait"
        return m

    def _may_read(self, arrived: Value) -> Value:
        return arrived


class FrameDelay(FrameQueue):
    """Keeps a frame until it is `wanted`, and leaves memory alone meanwhile."""

    def __init__(self, plane: Plane, *, settings: data.StructLayout, offset: int) -> None:
        self.wanted = Signal(name="wanted")
        super().__init__(plane, settings=settings, offset=offset)

    def _may_read(self, arrived: Value) -> Value:
        return arrived & self.wanted
