"""Orders the writes and the reads of an image that is kept on the chip."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import beats_of, lanes_of
from rasterloom.hdl.video.position import frame_ends

BAND_ROWS = 4  # two to read, and two to write meanwhile


class StoreSequencer(StreamBlock):
    """Each of its beats `writes` one of the image on `kept`, or `reads` for one on `i`, or both.

    Images, up to the `largest`, go into two banks in turn, and each is read once it is whole.
    If it is read `in_order`, only `BAND_ROWS` are kept. The first and the third field of a request
    are then its row, and whether it needs the next too. `stored` pulses after an image's last beat.
    """

    latency = Latency(cycles=3)

    kept: stream.Interface
    stored: Signal

    def __init__(self, asked: Any, kept: Any, largest: tuple[int, int], *, in_order: bool) -> None:
        self._in_order, self._height = in_order, largest[0]
        columns = max(beats_of(largest[1], lanes_of(kept)), 2)
        place = {"row": range(max(largest[0], 2)), "column": range(columns), "bank": 1}
        write = data.StructLayout({"pixels": kept["pixels"].shape, **place})
        beat = {"writes": 1, "write": write, "reads": 1, "read": asked, "bank": 1}
        super().__init__(
            asked, data.StructLayout(beat), kept=In(stream.Signature(kept)), stored=Out(1)
        )

    def elaborate(self, platform: Any) -> Module:
        m, beat, kept = Module(), self.o.payload, self.kept
        request: Any = Signal.like(self.i.payload, reset_less=True)
        asking = Signal()
        row = Signal(range(self._height + 1))
        column = Signal.like(beat.write.column)
        may_write = Signal()
        may_read = Signal()
        m.d.comb += [
            beat.writes.eq(kept.valid & may_write),
            beat.reads.eq(asking & may_read),
            beat.read.eq(request),
            beat.write.pixels.eq(kept.p.pixels),
            beat.write.row.eq(row),
            beat.write.column.eq(column),
            self.o.valid.eq(beat.writes | beat.reads),
            kept.ready.eq(self.o.ready & may_write),
            self.i.ready.eq(~asking | self.o.ready & may_read),
        ]
        with m.If(self.i.ready):
            m.d.sync += asking.eq(self.i.valid)
        with m.If(self.i.ready & self.i.valid):
            m.d.sync += request.eq(self.i.payload)
        line_ends = kept.valid & kept.ready & kept.p.edges.right
        with m.If(kept.valid & kept.ready):
            m.d.sync += column.eq(Mux(kept.p.edges.right, 0, column + 1))
        with m.If(line_ends):
            m.d.sync += row.eq(Mux(kept.p.edges.bottom, 0, row + 1))
        m.d.sync += self.stored.eq(frame_ends(kept))
        answered = beat.reads & self.o.ready & request.edges.right & request.edges.bottom
        if self._in_order:
            self._band(m, may_write, may_read, request, asking, row, line_ends, answered)
        else:
            self._banks(m, may_write, may_read, answered)
        return m

    def _banks(self, m: Module, may_write: Signal, may_read: Signal, answered: Value) -> None:
        full = Signal(2)
        filling = Signal()
        oldest = Signal()
        m.d.comb += [self.o.p.write.bank.eq(filling), self.o.p.bank.eq(oldest)]
        m.d.comb += [may_write.eq(~full.bit_select(filling, 1))]
        m.d.comb += [may_read.eq(full.bit_select(oldest, 1))]
        with m.If(frame_ends(self.kept)):
            m.d.sync += [full.bit_select(filling, 1).eq(1), filling.eq(~filling)]
        with m.If(answered):
            m.d.sync += [full.bit_select(oldest, 1).eq(0), oldest.eq(~oldest)]

    def _band(
        self,
        m: Module,
        may_write: Signal,
        may_read: Signal,
        request: Any,
        asking: Signal,
        row: Signal,
        line_ends: Value,
        answered: Value,
    ) -> None:
        """Each side works from what the other had done a cycle or two before, which is safe."""
        whole = Signal()  # The image has come, and `done` that its requests have.
        done = Signal()
        limit = Signal(range(self._height + BAND_ROWS), init=BAND_ROWS - 1)  # the last row to write
        may_go_on = Signal()

        def rows(beat: Any) -> tuple[Value, Value]:
            first, _, down, *_ = (beat.pixels[0][name] for name, _ in beat.pixels[0].shape())
            return first, down

        def is_there(beat: Any) -> Value:
            first, down = rows(beat)
            return first + down < row

        ready = Mux(self.i.ready, is_there(self.i.payload), is_there(request))
        m.d.sync += may_read.eq((ready | whole) & ~done & ~answered)
        m.d.sync += may_go_on.eq((row < limit) & ~line_ends)
        m.d.sync += may_write.eq(Mux(line_ends, may_go_on, row <= limit) | done)
        with m.If(frame_ends(self.kept) | whole):
            m.d.sync += [whole.eq(1), may_write.eq(0)]
        with m.If(answered | done):
            m.d.sync += [done.eq(1), limit.eq(BAND_ROWS - 1)]
        with m.Elif(asking):
            m.d.sync += limit.eq(rows(request)[0] + BAND_ROWS - 1)
        with m.If(whole & done):
            m.d.sync += [whole.eq(0), done.eq(0)]
