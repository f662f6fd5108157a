"""A small frame buffer between a core's output and a monitor."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In

from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.ir import Expr, Range, Record, pack
from rasterloom.gen.model.technology import Technology
from rasterloom.hdl.live.dvi import COLUMNS, ROWS, Transmitter
from rasterloom.hdl.live.frame_buffer import FrameBuffer
from rasterloom.hdl.live.rgb565 import BITS, from_rgb565, widened
from rasterloom.hdl.live.ruler import Ruler, Span
from rasterloom.hdl.video import VideoPort
from rasterloom.hdl.video.framing import raw_video


def to_rgb565(colour: Sequence[Expr]) -> Expr:
    """From a byte each of red, green and blue."""
    fields = [each >> 8 - bits for each, bits in zip(colour, BITS, strict=True)]
    return pack(fields[::-1], [Range.of_bits(bits) for bits in BITS[::-1]])


def level(value: Expr, black: int, white: int) -> Expr:
    """From 0 at `black` to 255 at `white`, in equal steps to within one level."""
    coarse = max((white - black).bit_length() - 10, 0)
    above = (value.saturate(black, white) - black) >> coarse
    gain = -(-(255 << 10) // ((white - black) >> coarse))
    return (above * gain >> 10).saturate(0, 255)


def shade_bits(port: VideoPort) -> int:
    """Three channels are kept as RGB565, and of any other pixel the first one's level."""
    return sum(BITS) if len(port.channels) == len(BITS) else 8


def shading(port: VideoPort, shown: tuple[int, int], technology: Technology) -> Pipeline:
    """Gives each pixel's `word` of `shade_bits`. `shown` is the darkest and the brightest value."""

    def shade(beat: Record, settings: Record) -> Record:
        levels = [level(each, *shown) for each in vars(beat.pixels[0]).values()]
        word = to_rgb565(levels) if len(levels) == len(BITS) else levels[0]
        return Record(word=word, user=beat.user, last=beat.last)

    return Pipeline(shade, raw_video(port), technology=technology)


def coloured(m: Module, word: Value, palette: Sequence[Sequence[int]] | None) -> Value:
    """A cycle of `pixel` later. The `palette` has 256 colours, each red, green and blue."""
    if palette:
        colours = [int.from_bytes(bytes(each), "big") for each in palette]
        table: Memory = Memory(shape=24, depth=len(colours), init=colours)
        m.submodules.palette = table
        port = table.read_port(domain="pixel")
        m.d.comb += port.addr.eq(word)
        return Value.cast(port.data)
    colour = Signal(24)
    m.d.pixel += colour.eq(Cat(widened(f, 8) for f in from_rgb565(word)[::-1]))
    return colour


class Screen(wiring.Component):
    """Shows frames of `size` as large as whole multiples allow, in the middle of the monitor.

    A frame larger than `BUFFER` is decimated to fit it. See `shading` and `coloured` for the rest.

    It stalls `i` only in a long burst that is faster than the monitor's pixel clock. With one
    buffer, a moving picture may tear. `bits` is `Transmitter`'s.
    """

    BUFFER = (240, 320)

    i: stream.Interface
    bits: Any

    def __init__(
        self,
        port: VideoPort,
        *,
        size: tuple[int, int],
        shown: tuple[int, int],
        palette: Sequence[Sequence[int]] | None,
        technology: Technology,
    ) -> None:
        step = max(-(-pixels // most) for pixels, most in zip(size, self.BUFFER, strict=True))
        self._rows, self._columns = (Span(0, step, -(-pixels // step)) for pixels in size)
        self._palette, self._bits = palette, shade_bits(port)
        self._shade = shading(port, shown, technology)
        self._transmitter = Transmitter(latency=3)
        super().__init__(
            {
                "i": In(stream.Signature(raw_video(port))),
                "bits": self._transmitter.signature.members["bits"],
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.shade, m.submodules.transmitter = self._shade, self._transmitter
        m.submodules.buffer = buffer = FrameBuffer(
            self._bits, self._rows.cells * self._columns.cells
        )
        wiring.connect(m, wiring.flipped(self.i), self._shade.i)
        self._store(m, buffer)
        self._show(m, buffer)
        m.d.comb += self.bits.eq(self._transmitter.bits)
        return m

    def _store(self, m: Module, buffer: FrameBuffer) -> None:
        """The rulers work a cycle behind, so that they can start with a frame's first beat."""
        source = self._shade.o
        valid = Signal()
        beat: Any = Signal.like(source.payload, reset_less=True)
        m.d.comb += source.ready.eq(~buffer.almost_full)
        taken = source.valid & source.ready
        m.d.sync += [beat.eq(source.payload), valid.eq(taken)]
        starts, line_ends = taken & source.p.user, valid & beat.last
        across = Ruler(m, "sync", self._columns, restart=starts | line_ends, advance=valid)
        down = Ruler(
            m, "sync", self._rows, restart=starts, advance=line_ends, stride=self._columns.cells
        )
        m.d.sync += [
            buffer.write.eq(valid & across.mark & down.mark),
            buffer.write_address.eq(down.cell + across.cell),
            buffer.write_data.eq(beat.word),
        ]

    def _show(self, m: Module, buffer: FrameBuffer) -> None:
        """Three cycles: for the address, the buffer, and the palette."""
        scan, width = self._transmitter, self._columns.cells
        rows, columns = Span.centred((self._rows.cells, width), (ROWS.active, COLUMNS.active))
        across = Ruler(m, "pixel", columns, restart=scan.line_ends, advance=Const(1))
        down = Ruler(
            m, "pixel", rows, restart=scan.frame_ends, advance=scan.line_ends, stride=width
        )
        inside = Signal(3)
        m.d.pixel += inside.eq(Cat(across.inside & down.inside, inside))
        m.d.pixel += buffer.read_address.eq(down.cell + across.cell)

        colour = coloured(m, buffer.read_data, self._palette)
        m.d.comb += scan.colour.eq(Mux(inside[-1], colour, 0))
