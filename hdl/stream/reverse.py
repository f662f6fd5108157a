"""Turns lines back to front."""

from typing import Any

from amaranth.hdl import Module, Mux, Shape, Signal
from amaranth.lib import data, wiring

from rasterloom.hdl.ram import Ram
from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.queue import Queue

_READING = 3  # cycles from an address to the queue


class Reverse(StreamBlock):
    """Takes beats of a `word`, a flag `last` that ends a line, and a `note` that comes with that.

    Gives each whole line's words from last to first, with its `note`, and `first` and `last` set at
    the new ends. The next line comes in meanwhile. Lines take turns at two stacks that grow towards
    each other, so the memory is no larger than the `longest` line.
    """

    def __init__(self, layout: data.StructLayout, *, longest: int) -> None:
        self._bits = (longest + 1).bit_length()
        output = data.StructLayout({**layout.members, "first": 1})
        self._queue = Queue(output, reserve=_READING + 1)
        self.latency = Latency(cycles=_READING + Queue.LATENCY + 3)  # from a line's last word
        super().__init__(layout, output)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.queue = queue = self._queue
        m.submodules.ram = ram = Ram(Shape.cast(self.i.p.word.shape()).width, 1 << self._bits)
        wiring.connect(m, queue.o, wiring.flipped(self.o))
        # One line's top waits here for the line before it to leave. Stack 1 is upside down.
        top = Signal(self._bits)
        note = Signal.like(self.i.p.note)
        whole = Signal()
        height = Signal(self._bits)
        stack = Signal()
        held = Signal(self._bits)
        pushing = self.i.valid & self.i.ready
        m.d.sync += [ram.write.eq(pushing), ram.write_data.eq(self.i.p.word)]
        m.d.sync += ram.write_address.eq(Mux(stack, ~height, height))
        with m.If(pushing):
            m.d.sync += height.eq(height + 1)
            with m.If(self.i.p.last):
                m.d.sync += [top.eq(height), note.eq(self.i.p.note), whole.eq(1)]
                m.d.sync += [height.eq(0), stack.eq(~stack)]

        beat: Any = Signal(queue.i.payload.shape())
        place = Signal(self._bits)
        side = Signal()
        busy = Signal()
        popping = busy & ~queue.almost_full
        with m.If(~busy):
            m.d.sync += [place.eq(top), side.eq(~stack), busy.eq(whole)]
            m.d.sync += [beat.note.eq(note), beat.first.eq(1), beat.last.eq(top == 0)]
            with m.If(whole):
                m.d.sync += whole.eq(0)
        with m.Elif(~queue.almost_full):
            m.d.sync += [place.eq(place - 1), busy.eq(~beat.last)]
            m.d.sync += [beat.first.eq(0), beat.last.eq(place == 1)]
        m.d.sync += [ram.read.eq(1), ram.read_address.eq(Mux(side, ~place, place))]

        m.d.sync += held.eq(held + pushing - popping)
        ending = whole | (pushing & self.i.p.last)
        m.d.sync += self.i.ready.eq(~ending & (held < (1 << self._bits) - 2))

        valid: Any = popping
        for _ in range(_READING - 1):
            later = Signal.like(beat, reset_less=True)
            still = Signal()
            m.d.sync += [later.eq(beat), still.eq(valid)]
            beat, valid = later, still
        m.d.sync += [queue.i.payload.eq(beat), queue.i.p.word.eq(ram.read_data)]
        m.d.sync += queue.i.valid.eq(valid)
        return m
