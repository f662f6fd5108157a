"""Moves a frame to or from a buffer whose address and stride software has chosen."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.dma.packer import packets
from rasterloom.hdl.memory import Format, MemoryBus, Reader
from rasterloom.hdl.memory.ports import StrobedWriter
from rasterloom.hdl.video import VideoPort


def _run(bus: MemoryBus, longest: int) -> data.StructLayout:
    return data.StructLayout({"address": bus.beat_addresses, "length": range(longest), "last": 1})


def _place(bus: MemoryBus) -> dict[str, wiring.Member]:
    """In beats. They must hold from `start` until the frame is through."""
    return {"start": In(1), "address": In(bus.beat_addresses), "stride": In(bus.beat_addresses)}


class RowReader(wiring.Component):
    """Gives `rows` of `length` words, less one each, for each `start`. `port` joins a `Master`."""

    start: Signal
    address: Signal
    stride: Signal
    rows: Signal
    length: Signal
    o: stream.Interface

    def __init__(self, bus: MemoryBus, *, max_words: int, max_rows: int) -> None:
        self.port = Reader(bus, _run(bus, max_words), Format(bus.data_bits, bus.data_bits), 1)
        sizes = {"rows": In(range(max_rows)), "length": In(range(max_words))}
        super().__init__({**_place(bus), **sizes, "o": Out(stream.Signature(bus.data_bits))})

    def elaborate(self, platform: Any) -> Module:
        m, runs, words = Module(), self.port.runs, self.port.values
        m.submodules.port = self.port
        left = Signal(max(len(self.rows), 1), reset_less=True)
        with m.If(self.start):
            m.d.sync += [runs.p.address.eq(self.address), runs.p.length.eq(self.length)]
            m.d.sync += [left.eq(self.rows), runs.p.last.eq(self.rows == 0), runs.valid.eq(1)]
        with m.Elif(runs.valid & runs.ready):
            m.d.sync += [left.eq(left - 1), runs.p.last.eq(left == 1), runs.valid.eq(~runs.p.last)]
            m.d.sync += runs.p.address.eq(runs.p.address + self.stride)
        m.d.comb += [self.o.payload.eq(words.payload), self.o.valid.eq(words.valid)]
        m.d.comb += words.ready.eq(self.o.ready)
        return m


class RowWriter(wiring.Component):
    """Stores each packet of `i` as a row, and leaves the bytes after it alone.

    It learns the rows' lengths and their number from the packets, so a list needs nothing more.
    `busy` is high from the cycle after `start` until memory has answered the last burst, of which
    the `Master` tells through `settled`.
    """

    start: Signal
    address: Signal
    stride: Signal
    i: stream.Interface
    busy: Signal
    settled: Signal

    def __init__(self, bus: MemoryBus, port: VideoPort) -> None:
        self._bus, self.port = bus, StrobedWriter(bus, _run(bus, bus.longest_burst))
        words = In(stream.Signature(packets(port)))
        super().__init__({**_place(bus), "i": words, "busy": Out(1), "settled": In(1)})

    def elaborate(self, platform: Any) -> Module:
        m, port, longest = Module(), self.port, self._bus.longest_burst
        m.submodules.port = port
        runs, word = port.runs, self.i.payload
        # A run ends with its row, or where a burst must. Its words are in the queue by then.
        next_row = Signal.like(self.address, reset_less=True)
        first = Signal.like(self.address, reset_less=True)
        count = Signal(range(longest))
        room = Signal(range(longest), reset_less=True)  # less one
        run_ends = word.last | (room == 0)
        may_pass = ~(run_ends & runs.valid)
        m.d.comb += [
            port.values.payload.eq(
                Cat(Cat(word.data.word_select(n, 8), keep) for n, keep in enumerate(word.keep))
            ),
            port.values.valid.eq(self.i.valid & may_pass),
            self.i.ready.eq(port.values.ready & may_pass),
        ]

        with m.If(runs.ready):
            m.d.sync += runs.valid.eq(0)
        with m.If(~runs.valid):
            m.d.sync += [
                runs.p.address.eq(first),
                runs.p.length.eq(count),
                runs.p.last.eq(word.ends),
            ]
        with m.If(self.start):
            m.d.sync += [first.eq(self.address), room.eq(~self.address)]
            m.d.sync += next_row.eq(self.address + self.stride)
        with m.Elif(self.i.valid & self.i.ready):
            m.d.sync += [count.eq(Mux(run_ends, 0, count + 1)), room.eq(room - 1)]
            with m.If(run_ends):
                m.d.sync += [runs.valid.eq(1), first.eq((first | longest - 1) + 1)]
            with m.If(word.last):
                m.d.sync += [first.eq(next_row), room.eq(~next_row)]
                m.d.sync += next_row.eq(next_row + self.stride)

        issued = Signal()
        asking = Signal()
        m.d.sync += issued.eq(port.bursts.valid & port.bursts.ready)
        m.d.sync += asking.eq(self.start | asking & ~(issued & port.finished))
        m.d.comb += self.busy.eq(asking | ~self.settled)
        return m
