"""Serial bytes: a start bit, eight from the lowest, and a stop bit, each of `divisor` cycles."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

_BITS = 10


class Receiver(wiring.Component):
    """`valid` pulses with each `byte` that has its stop bit."""

    rx: Signal
    byte: Signal
    valid: Signal

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"rx": In(1, init=1), "byte": Out(8), "valid": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        line = Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.rx, line, init=1)
        wait = Signal(range(self._divisor))
        left = Signal(range(_BITS + 1))
        m.d.sync += [self.valid.eq(0), wait.eq(wait - 1)]
        with m.If(left == 0):
            m.d.sync += wait.eq(self._divisor // 2 - 1)
            with m.If(~line):
                m.d.sync += left.eq(_BITS)
        with m.Elif(wait == 0):
            m.d.sync += [wait.eq(self._divisor - 1), left.eq(left - 1)]
            with m.If(left == 1):
                m.d.sync += self.valid.eq(line)
            with m.Elif((left == _BITS) & line):  # It was a glitch.
                m.d.sync += left.eq(0)
            with m.Else():
                m.d.sync += self.byte.eq(Cat(self.byte[1:], line))
        return m


class Transmitter(wiring.Component):
    i: stream.Interface
    tx: Signal

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"i": In(stream.Signature(8)), "tx": Out(1, init=1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        rest = Signal(8)
        wait = Signal(range(self._divisor))
        left = Signal(range(_BITS))
        m.d.sync += wait.eq(wait - 1)
        with m.If(self.i.ready):
            m.d.sync += [wait.eq(self._divisor - 1), left.eq(_BITS - 1), rest.eq(self.i.payload)]
            m.d.sync += [self.i.ready.eq(~self.i.valid), self.tx.eq(~self.i.valid)]
        with m.Elif(wait == 0):
            m.d.sync += [wait.eq(self._divisor - 1), left.eq(left - 1)]
            m.d.sync += [Cat(self.tx, rest).eq(Cat(rest, 1)), self.i.ready.eq(left == 0)]
            with m.If(left == 0):
                m.d.sync += self.tx.eq(1)
        return m
