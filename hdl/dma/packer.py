"""Puts the pixels of frames end to end in words."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data

from rasterloom.hdl.dma.edge import Packing
from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import VideoPort


def packets(port: VideoPort) -> data.StructLayout:
    """A word of a packed port. `user` starts a frame, `last` ends a packet, and `ends` a frame."""
    marks = dict.fromkeys(("user", "last", "ends"), 1)
    return data.StructLayout({"data": port.word_bits, "keep": port.word_bits // 8, **marks})


class Packer(StreamBlock):
    """Takes `beats` of `lanes`, and gives the words of a packed `port`, from registers.

    A packet is a line, or on a `plain` port a frame. Only its last word may be short, and then has
    zeros in the bytes that it does not keep. A beat takes a cycle for each word that it finishes,
    and at least one. The unused lanes of a line's last beat must be zeros.
    """

    latency = Latency(cycles=2)

    def __init__(self, beats: Any, port: VideoPort, *, lanes: int) -> None:
        self._port, self._lanes, self.packing = port, lanes, Packing.of(port, lanes)
        super().__init__(beats, packets(port))

    def elaborate(self, platform: Any) -> Module:
        m, (bits, word, beat, pixel) = Module(), self.packing
        size, edges = word * bits, self.i.p.edges
        # A beat waits in `placed`, above the gap that the `carried` units of earlier ones fill.
        placed = Signal(max((beat + word - 1) * bits, size), reset_less=True)
        carried = Signal(size)
        units = Signal(range(beat + word), reset_less=True)  # those of both
        offset = Signal(range(word))
        waiting, closes, ends, gives, final = (
            Signal(name=name) for name in ("waiting", "closes", "ends", "gives", "final")
        )
        first = Signal(init=1)

        def hold(count: Value, closing: Value) -> None:
            """`gives` says that there is a word to give, and `final` that there is no other."""
            m.d.sync += [units.eq(count), gives.eq(closing | (count >= word))]
            m.d.sync += final.eq(Mux(closing, count <= word, count < 2 * word))

        free = self.o.ready | ~self.o.valid
        merged = placed[:size] | carried
        kept = Cat((units > n).replicate(bits // 8) for n in range(word))
        with m.If(free):
            m.d.sync += [self.o.valid.eq(waiting & gives), self.o.p.data.eq(merged)]
            m.d.sync += [self.o.p.keep.eq(kept), self.o.p.user.eq(first)]
            m.d.sync += [self.o.p.last.eq(closes & final), self.o.p.ends.eq(ends & final)]
        with m.If(free & waiting):
            m.d.sync += carried.eq(Mux(gives, Mux(final, placed[size:], 0), merged))
            m.d.sync += [placed.eq(placed[size:]), first.eq(Mux(gives, ends & final, first))]
            hold((units - word).as_unsigned()[: len(units)], closes)

        m.d.comb += self.i.ready.eq(~waiting | free & final)
        frame_ends = edges.right & edges.bottom
        closing = frame_ends if self._port.plain else edges.right
        lanes: Any = Mux(edges.right, self.i.p.last_lane + 1, self._lanes) if beat > pixel else 1
        total = offset + lanes * pixel
        with m.If(self.i.ready):
            m.d.sync += [waiting.eq(self.i.valid), closes.eq(closing), ends.eq(frame_ends)]
            m.d.sync += placed.eq(self._shifted(offset)[: len(placed)])
            hold(total, closing)
            with m.If(self.i.valid):
                m.d.sync += offset.eq(Mux(closing, 0, total))
        return m

    def _shifted(self, offset: Value) -> Value:
        """The beat, above so many units of zeros."""
        size, channels = (
            self._port.element_bits,
            sorted(self._port.channels, key=lambda c: c.offset),
        )
        values = (pixel[c.name] for pixel in self.i.p.pixels for c in channels)
        units: Value = Cat((each + Const(0, size))[:size] for each in values)
        for level, flag in enumerate(offset):
            units = Mux(flag, units << (self.packing.bits << level), units)
        return units
