"""A parallel camera's pins, as a video stream on the core's clock."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.fifo import AsyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.live.rgb565 import from_rgb565, widened
from rasterloom.hdl.live.ruler import Ruler, Span
from rasterloom.hdl.video import VideoPort
from rasterloom.hdl.video.framing import raw_video


class Camera(wiring.Component):
    """Takes a pixel from each cell of `rows` and `columns`, and queues up to `depth` of them.

    The pins are in the domain `camera`, and bring two bytes a pixel: RGB565, high byte first, for
    a `port` of three channels; else a grey byte and one that is ignored. `enable` is in `sync`.

    Frames always come out whole. If a pixel finds the queue full, or the camera's frame ends early,
    the rest is black and `overflow` or `short` stays set. Were that left to the core, it would pad
    only when the next frame began, and so make that one overflow too.
    """

    BYTES = 2

    data: Signal
    line_valid: Signal
    frame_valid: Signal
    enable: Signal
    o: stream.Interface
    overflow: Signal
    short: Signal

    def __init__(self, port: VideoPort, *, rows: Span, columns: Span, depth: int) -> None:
        self._port, self._rows, self._columns, self._depth = port, rows, columns, depth
        super().__init__(
            {
                "data": In(8),
                "line_valid": In(1),
                "frame_valid": In(1),
                "enable": In(1),
                "o": Out(stream.Signature(raw_video(port))),
                "overflow": Out(1),
                "short": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        beat: Any = Signal.like(self.o.payload)
        m.submodules.queue = queue = AsyncFIFOBuffered(
            width=len(beat.as_value()), depth=self._depth, w_domain="camera", r_domain="sync"
        )
        m.d.comb += [
            queue.w_data.eq(beat),
            self.o.payload.eq(queue.r_data),
            self.o.valid.eq(queue.r_rdy),
            queue.r_en.eq(self.o.ready),
        ]
        enabled = Signal()
        overflow = Signal()
        short = Signal()
        m.submodules.enable = FFSynchronizer(self.enable, enabled, o_domain="camera")
        m.submodules.faults = FFSynchronizer(Cat(overflow, short), Cat(self.overflow, self.short))

        pixel = Signal.like(beat.pixels[0])
        taken, in_frame = self._sample(m, pixel)
        x = Signal(range(self._columns.cells))
        y = Signal(range(self._rows.cells))
        m.d.comb += [beat.user.eq((x == 0) & (y == 0)), beat.last.eq(x == self._columns.cells - 1)]
        written, last_row = queue.w_en & queue.w_rdy, y == self._rows.cells - 1
        with m.If(written):
            m.d.camera += x.eq(Mux(beat.last, 0, x + 1))
            with m.If(beat.last):
                m.d.camera += y.eq(Mux(last_row, 0, y + 1))

        with m.FSM(domain="camera"):
            with m.State("skip"), m.If(enabled & ~in_frame):
                m.next = "wait"
            with m.State("wait"), m.If(in_frame):
                m.next = "pass"
            with m.State("pass"):
                m.d.comb += [queue.w_en.eq(taken), beat.pixels[0].eq(pixel)]
                with m.If(written & beat.last & last_row):
                    m.next = "skip"
                with m.Elif(taken & ~queue.w_rdy):
                    m.d.camera += overflow.eq(1)
                    m.next = "pad"
                with m.Elif(~in_frame):
                    m.d.camera += short.eq(1)
                    m.next = "pad"
            with m.State("pad"):
                m.d.comb += queue.w_en.eq(1)
                with m.If(written & beat.last & last_row):
                    m.next = "skip"
        return m

    def _sample(self, m: Module, pixel: Any) -> tuple[Any, Signal]:
        """Drive `pixel`. Returns whether it is one to take, and whether a frame is under way."""
        word = Signal(16)
        second = Signal()
        in_line = Signal()
        was_in_line = Signal()
        in_frame = Signal()
        m.d.camera += [
            word.eq(Cat(self.data, word)),
            in_line.eq(self.line_valid),
            was_in_line.eq(in_line),
            in_frame.eq(self.frame_valid),
            second.eq(in_line & ~second),
        ]
        whole, line_ends = in_line & second, was_in_line & ~in_line
        across = Ruler(m, "camera", self._columns, restart=~in_line, advance=whole)
        down = Ruler(m, "camera", self._rows, restart=~in_frame, advance=line_ends)

        fields = [word[8:]] if len(self._port.channels) == 1 else from_rgb565(word)
        for channel, field in zip(self._port.channels, fields, strict=True):
            m.d.comb += pixel[channel.name].eq(widened(field, channel.bits))
        return whole & across.mark & down.mark, in_frame
