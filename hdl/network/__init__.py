"""The blocks between the islands of a core that has several, and the `Network` that holds them."""

from collections.abc import Mapping, Sequence
from typing import Any

from amaranth.hdl import Cat, Module, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out


class Network(wiring.Component):
    """A circuit for a `Shell`, with a stream of its own for each output. Its builder fills it.

    Attributes:
        start: pulses as a frame is let in, and `loading` is set while settings change.
        settling: what follows from the settings is not ready for a frame yet.
        forget: pulses after the start of a frame for which any of the `places` has changed.
        blocks: by name, and `wires` the statements that join them.
        outputs: a stream for each port.
        finished: a pulse for each frame, from each block in which one ends without leaving.
    """

    i: stream.Interface
    settings: Any
    start: Signal
    loading: Signal
    settling: Signal

    def __init__(self, layout: Any, settings: data.StructLayout) -> None:
        self.blocks: dict[str, Any] = {}
        self.wires: list[Any] = []
        self.outputs: list[Any] = []
        self.finished: list[Value] = []
        self.places: Sequence[Value] = []
        self.settling_cycles, self.forget = 0, Signal(name="forget")
        members: Mapping[str, Any] = {"start": In(1), "loading": In(1), "settling": Out(1)}
        super().__init__({"i": In(stream.Signature(layout)), "settings": In(settings), **members})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for name, block in self.blocks.items():
            m.submodules[name] = block
        m.d.comb += self.wires
        if self.places:
            before = Signal.like(Cat(self.places), name="before", reset_less=True)
            moved = Signal()
            m.d.sync += [moved.eq(before != Cat(self.places)), self.forget.eq(self.start & moved)]
            with m.If(self.start):
                m.d.sync += before.eq(Cat(self.places))
        if self.settling_cycles:
            left = Signal(range(self.settling_cycles + 1), init=self.settling_cycles)
            waiting = Signal(init=1)
            m.d.comb += self.settling.eq(waiting)
            with m.If(self.loading):
                m.d.sync += [left.eq(self.settling_cycles), waiting.eq(1)]
            with m.Elif(waiting):
                m.d.sync += [left.eq(left - 1), waiting.eq(left != 1)]
        return m
