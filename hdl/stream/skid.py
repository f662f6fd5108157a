"""Cuts the `ready` of a wide stream whose two ends lie far apart."""

from typing import Any

from amaranth.hdl import Module, Mux, Shape, Signal

from rasterloom.hdl.stream.block import StreamBlock


class SkidBuffer(StreamBlock):
    """Two words, used in turn, at one beat a cycle and one cycle late.

    `i.ready` and `o.valid` are registers. Unlike a `Queue`'s, `o.ready` steers no data.
    """

    def __init__(self, layout: Any) -> None:
        self._width = Shape.cast(layout).width
        super().__init__(layout, layout)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        words = [Signal(self._width, name="word", reset_less=True) for _ in range(2)]
        head = Signal()
        tail = Signal()
        full = Signal()
        push, pop = self.i.valid & ~full, self.o.valid & self.o.ready
        m.d.comb += [self.i.ready.eq(~full), self.o.payload.eq(Mux(head, words[1], words[0]))]
        for number, word in enumerate(words):
            with m.If(push & (tail == number)):
                m.d.sync += word.eq(self.i.payload)
        m.d.sync += [
            tail.eq(tail ^ push),
            head.eq(head ^ pop),
            self.o.valid.eq(push | full | self.o.valid & ~pop),
            full.eq(self.o.valid & ~pop & (full | push)),
        ]
        return m
