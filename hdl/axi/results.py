"""Keeps what a frame has sent to a port, for the register bus to read."""

from dataclasses import dataclass
from typing import Any

from amaranth.hdl import Array, Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.ram import Ram
from rasterloom.hdl.video import VideoPort

WORD_BITS = 32


@dataclass(frozen=True)
class Readable:
    """The read-only register `name`, which has the `cells` that a `port` gives for a frame.

    Each channel takes whole words, lowest first, and a table's cell a power of two of them.
    """

    name: str
    port: VideoPort
    cells: int

    @property
    def channel_words(self) -> list[int]:
        return [-(-each.bits // WORD_BITS) for each in self.port.channels]

    @property
    def cell_words(self) -> int:
        used = sum(self.channel_words)
        return used if self.cells == 1 else 1 << (used - 1).bit_length()


class Result(wiring.Component):
    """Takes a `pixel` with each pulse on `write`. After the `last`, all are read at their `index`.

    Two banks take turns, so a read never meets a write. Before the first frame all words are zero.
    """

    latency = 2

    write: Signal
    last: Signal
    pixel: Any
    index: Signal
    read_data: Signal

    def __init__(self, readable: Readable) -> None:
        self._readable = readable
        index = range(max(readable.cells * readable.cell_words, 2))
        ports = {"write": In(1), "last": In(1), "pixel": In(readable.port.pixel)}
        super().__init__({**ports, "index": In(index), "read_data": Out(WORD_BITS)})

    def elaborate(self, platform: Any) -> Module:
        m, readable = Module(), self._readable
        cell: Any = Signal.like(self.pixel)
        within = readable.cell_words.bit_length() - 1
        part = Signal.like(self.index if readable.cells == 1 else self.index[:within])
        m.d.sync += part.eq(self.index)
        if readable.cells == 1:
            with m.If(self.write):
                m.d.sync += cell.eq(self.pixel)
        else:
            self._table(m, cell, self.index[within:])
        words: list[Any] = []
        for channel, count in zip(readable.port.channels, readable.channel_words, strict=True):
            extended = Signal(count * WORD_BITS)
            m.d.comb += extended.eq(cell[channel.name])
            words += [extended.word_select(n, WORD_BITS) for n in range(count)]
        words += [Const(0)] * ((1 << len(part)) - len(words))
        m.d.sync += self.read_data.eq(Array(words)[part] if len(part) else words[0])
        return m

    def _table(self, m: Module, cell: Any, index: Any) -> None:
        m.submodules.ram = ram = Ram(len(cell.as_value()), 2 << len(index))
        filling = Signal()
        known = Signal(2)
        position = Signal.like(index)
        m.d.comb += [
            ram.write.eq(self.write),
            ram.write_address.eq(Cat(position, filling)),
            ram.write_data.eq(self.pixel),
            ram.read.eq(1),
            ram.read_address.eq(Cat(index, ~filling)),
            cell.eq(Mux(known[1], ram.read_data, 0)),
        ]
        m.d.sync += known[1].eq(known[0])
        with m.If(self.write):
            m.d.sync += position.eq(Mux(self.last, 0, position + 1))
            with m.If(self.last):
                m.d.sync += [filling.eq(~filling), known[0].eq(1)]
