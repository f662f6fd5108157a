"""Sets a camera up over SCCB, OmniVision's form of I2C."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from amaranth.hdl import Array, Const, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

_BIT_MHZ = 0.1
_SLOT_BITS = 128
_STOP = 28  # after the start, and three bytes of nine bits


class Sccb(wiring.Component):
    """Sends a `script` once, in slots of 1.28 ms or a little more. Then it is `done`.

    Each entry is a register and its value, for the `device`, or None for a pause. `sda` is high
    where the line is to be released. A byte's ninth bit is undefined, so it is not read.
    """

    scl: Signal
    sda: Signal
    done: Signal

    def __init__(
        self, device: int, script: Sequence[tuple[int, int] | None], *, clock_mhz: float
    ) -> None:
        self._quarter = ceil(clock_mhz / _BIT_MHZ / 4)
        # Each is the levels of `sda`, from its low bit on, up to the rise that stops it.
        self._messages = [
            int("".join(["0", *(f"{byte:08b}1" for byte in (device, *each)), "0"])[::-1], 2)
            if each
            else 0
            for each in script
        ]
        super().__init__({"scl": Out(1, init=1), "sda": Out(1, init=1), "done": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        timer = Signal(range(self._quarter))
        time = Signal(range(4 * _SLOT_BITS * len(self._messages)))
        quarter, bit, slot = time[:2], time[2:9], time[9:]
        m.d.sync += timer.eq(timer - 1)
        with m.If((timer == 0) & ~self.done):
            m.d.sync += [timer.eq(self._quarter - 1), time.eq(time + 1)]
            m.d.sync += self.done.eq(time == 4 * _SLOT_BITS * len(self._messages) - 1)

        # A new slot's first bit is left idle, while its message is fetched.
        message = Signal(_STOP + 1)
        at = Signal(5)
        sending = Signal()
        m.d.sync += message.eq(Array(Const(each, _STOP + 1) for each in self._messages)[slot])
        phase = Signal.like(quarter)
        m.d.sync += [at.eq(bit - 1), phase.eq(quarter)]
        m.d.sync += sending.eq((bit != 0) & (bit <= _STOP + 1) & message.any())
        low = ((phase == 0) & (at != 0)) | ((phase == 3) & (at != _STOP))
        m.d.sync += [self.scl.eq(~(sending & low)), self.sda.eq(~sending | (message >> at)[0])]
        return m
