"""Changes the width of a stream."""

from math import lcm
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream
from amaranth.lib.wiring import In

from rasterloom.hdl.stream.block import StreamBlock


class Gearbox(StreamBlock):
    """The same bits in words of another width, low bits first, at the narrower side's full rate.

    It gathers words up to a common multiple of the widths, and deals that out. Where one width
    divides the other only one of those is left, and between equal widths only wires.

    With `lines`, one width must divide the other. A narrow word that comes with `line_ends` is then
    the last of its wide one, whose other bits mean nothing.
    """

    line_ends: Signal

    def __init__(self, from_bits: int, to_bits: int, *, lines: bool = False) -> None:
        self._bits, self._lines = lcm(from_bits, to_bits), lines
        super().__init__(from_bits, to_bits, **({"line_ends": In(1)} if lines else {}))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        gathers, deals = (len(side.payload) < self._bits for side in (self.i, self.o))
        source = self._gathered(m, self.i) if gathers else self.i
        if deals:  # from a register, so that `ready` need not wait for `valid`
            source = self._gathered(m, source)
        parts = self._bits // len(self.o.payload)
        part, last = self._counter(m, parts, self.o.valid & self.o.ready)
        m.d.comb += [
            self.o.payload.eq(source.payload.word_select(part, len(self.o.payload))),
            self.o.valid.eq(source.valid),
            source.ready.eq(self.o.ready & last),
        ]
        return m

    def _gathered(self, m: Module, source: Any) -> Any:
        whole = stream.Signature(self._bits).create(path=("whole",))
        word = Signal(self._bits, reset_less=True)
        moving = source.valid & source.ready
        part, last = self._counter(m, self._bits // len(source.payload), moving)
        m.d.comb += [source.ready.eq(whole.ready | ~whole.valid), whole.payload.eq(word)]
        with m.If(source.ready):
            m.d.sync += whole.valid.eq(source.valid & last)
        with m.If(moving):
            if self._lines:
                m.d.sync += word.word_select(part, len(source.payload)).eq(source.payload)
            else:
                m.d.sync += word.eq(Cat(word[len(source.payload) :], source.payload))
        return whole

    def _counter(self, m: Module, parts: int, step: Value) -> tuple[Value, Value]:
        """Counts round `parts`. Returns the count, and whether it is at the last."""
        part = Signal(range(parts))
        last = Signal(init=parts == 1)
        ends = last | self.line_ends if self._lines else last
        if parts > 1:
            next_is_last = part == parts - 2
            if self._lines:
                next_is_last &= ~self.line_ends
            with m.If(step):
                m.d.sync += [part.eq(Mux(ends, 0, part + 1)), last.eq(next_is_last)]
        return part, ends
