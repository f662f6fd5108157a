"""Feeds a video stream to a datapath that looks ahead, or that has fewer lanes than work.

A datapath that must see past a pixel still holds its last results when the input ends. If another
frame is waiting, that pushes them out, and no cycle is lost. If not, blank lines do.

          line 0      line 1      blank line
    in    a b c d     e f g h     . . . .
    out       a b     c d e f     g h
"""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.stream.layouts import largest
from rasterloom.hdl.video import at_most, beats_of, lanes_of


def sequenced(
    layout: Any, *, max_width: int, phases: int, grid: int = 1, padded: int = 0
) -> data.StructLayout:
    """The payload that `RasterSequencer` makes of a video stream."""
    columns = max(beats_of(max_width, lanes_of(layout)), padded)
    position = {"column": range(columns), "row": range(grid), "phase": range(phases), "real": 1}
    return data.StructLayout({**layout.members, **position, "repeats": int(padded > 0)})


class RasterSequencer(wiring.Component):
    """Offers each beat once for each `phase`, with its `column`, and flushes by `lag`.

    Blank lines are not `real`, and touch neither top nor bottom. They also pad each frame to a
    multiple of `grid` rows, so that `row`, which counts modulo that, is 0 at every top.

    A datapath that feeds one line into the next needs a line to outlast its loop. So in frames of
    fewer than `full_rate_width` columns, each beat is followed by `bubbles` idle cycles. And the
    last beat of a line of under `padded` beats `repeats` in further columns, until it has so many.

    Blank lines begin only when no frame has come for `flush_timeout` cycles. With a `gap`, those of
    at least so many beats come after every frame, and after reset.
    """

    i: stream.Interface
    o: stream.Interface
    settings: Any

    def __init__(
        self,
        layout: data.StructLayout,
        output: data.StructLayout,
        *,
        lag: Latency,
        full_rate_width: int,
        bubbles: int,
        widths: range,
        flush_timeout: int = 0,
        padded: int = 0,
        gap: int = 0,
    ) -> None:
        self.gap = gap
        self._phases, self._grid = (largest(output[n].shape) + 1 for n in ("phase", "row"))
        self._lag, self._widths, self._flush_timeout = lag, widths, flush_timeout
        self._bubbles = bubbles if full_rate_width > widths[0] else 0
        self._padded, slowdown = padded, -(-padded // beats_of(widths[0], lanes_of(layout))) or 1
        self.rate = Rate(
            pixels_per_beat=lanes_of(layout),
            cycles_per_beat=self._phases,
            full_rate_width=full_rate_width if self._bubbles or padded else 1,
            narrow_cycles_per_beat=(self._phases + self._bubbles) * slowdown,
        )
        # A frame may find that blank lines have just begun.
        begun = self._grid if lag.rows or lag.beats else 0
        # Each blank line starts with an idle cycle, and the narrowest frame needs the most of them.
        turns = lag.rows - (-lag.beats // beats_of(widths[0], lanes_of(layout)))
        self.latency = lag + Latency(rows=begun, beats=1, cycles=flush_timeout + turns)
        super().__init__(
            {
                "i": In(stream.Signature(layout)),
                "o": Out(stream.Signature(output)),
                "settings": In(data.StructLayout({"width": widths})),
            }
        )

    def period(self, height: int, width: int, *, pause: int) -> int:
        """The cycles from frame to frame, if a source leaves it a `pause` between them."""
        line, grid = self.rate.cycles(Latency(rows=1), width), self._grid
        padding = -height % grid
        if (
            pause > self._flush_timeout
            and not padding
            and (self._lag.rows or self._lag.beats or grid > 1)
        ):
            return (height + grid) * line + 1  # It takes a cycle to turn to blank lines.
        return height * line + max(padding * line, pause)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        blank = Signal(init=self.gap > 0)
        last_phase = Signal(init=self._phases == 1)
        moving = self.o.valid & self.o.ready
        bubble = self._bubble(m, moving & last_phase)
        done = last_phase & ~self.o.p.repeats if self._padded else last_phase
        m.d.comb += [
            self.o.p.pixels.eq(self.i.p.pixels),
            self.o.p.real.eq(~blank),
            self.o.valid.eq((self.i.valid | blank) & ~bubble),
            self.i.ready.eq(self.o.ready & done & ~blank & ~bubble),
        ]
        if self._phases > 1:
            phase = Signal(range(self._phases))
            m.d.comb += self.o.p.phase.eq(phase)
            with m.If(moving):
                m.d.sync += phase.eq(Mux(last_phase, 0, phase + 1))
                m.d.sync += last_phase.eq(phase == self._phases - 2)
        self._position(m, blank, step=moving & done, repeat=moving & last_phase & ~done)
        if self._lag.rows or self._lag.beats or self._grid > 1 or self.gap:
            self._flush(m, blank, step=moving & done)
        return m

    def _bubble(self, m: Module, step: Value) -> Value:
        bubble = Signal()
        narrow = Signal()
        left = Signal(range(self._bubbles + 1))
        if self._bubbles:
            m.d.sync += narrow.eq(at_most(self.settings.width, self.rate.full_rate_width - 1))
            with m.If(bubble):
                m.d.sync += [left.eq(left - 1), bubble.eq(left != 1)]
            with m.Else():
                m.d.sync += [left.eq(self._bubbles), bubble.eq(step & narrow)]
        return bubble

    def _position(self, m: Module, blank: Value, *, step: Value, repeat: Value) -> None:
        """Count columns and rows. A blank line takes its length from the last real one."""
        i, o = self.i.payload, self.o.payload
        column = Signal.like(o.column)
        row = Signal.like(o.row)
        left = Signal(init=1)
        right = Signal()
        before_last = Signal.like(column, reset_less=True)
        last_lane = Signal.like(o.last_lane, reset_less=True)
        m.d.comb += [o.column.eq(column), o.row.eq(row)]
        m.d.comb += [o.edges.eq(i.edges), o.last_lane.eq(i.last_lane)]
        with m.If(blank):
            m.d.comb += [o.edges.eq(0), o.edges.left.eq(left), o.edges.right.eq(right)]
            m.d.comb += o.last_lane.eq(last_lane)
        with m.If(step):
            m.d.sync += [column.eq(column + 1), left.eq(o.edges.right)]
            m.d.sync += right.eq(column == before_last)
            with m.If(o.edges.right):
                m.d.sync += [column.eq(0), row.eq(row + 1), right.eq(left)]
                m.d.sync += last_lane.eq(o.last_lane)
            with m.Elif(~blank):
                m.d.sync += before_last.eq(column)
        if self._padded:
            m.d.comb += o.repeats.eq(o.edges.right & at_most(column, self._padded - 2))
            with m.If(repeat):
                m.d.sync += column.eq(column + 1)

    def _leave_gap(self, m: Module, blank: Signal) -> None:
        """With each beat."""
        left, owed = Signal(range(self.gap + 1), init=self.gap), Signal(init=1)
        with m.If(~blank):
            m.d.sync += [left.eq(self.gap), owed.eq(1)]
        with m.Elif(owed):
            m.d.sync += [left.eq(left - 1), owed.eq(left != 1)]
        with m.If(self.o.p.edges.right & (blank & owed | self.o.p.edges.bottom)):
            m.d.sync += blank.eq(1)

    def _flush(self, m: Module, blank: Signal, *, step: Value) -> None:
        edges = self.o.p.edges
        # What must still go in for the last real beat to come out: first rows, and then beats.
        rows = Signal(range(self._lag.rows + 2))
        beats = Signal(range(self._lag.beats + 2))
        between_frames = Signal(init=1)
        with m.If(step):
            with m.If(~blank):
                m.d.sync += [rows.eq(self._lag.rows), beats.eq(self._lag.beats)]
                m.d.sync += between_frames.eq(edges.right & edges.bottom)
            with m.Elif(rows.any()):
                m.d.sync += rows.eq(rows - edges.right)
            with m.Elif(beats.any()):
                m.d.sync += beats.eq(beats - 1)
            with m.If(edges.right):
                m.d.sync += blank.eq((blank | edges.bottom) & (self.o.p.row != self._grid - 1))
            if self.gap:
                self._leave_gap(m, blank)
        wanting = ~blank & ~self.i.valid & between_frames & (rows.any() | beats.any())
        if self._flush_timeout:
            idle = Signal(self._flush_timeout)
            m.d.sync += idle.eq(Mux(self.i.valid, 0, idle << 1 | 1))
            wanting &= idle[-1]
        with m.If(wanting):
            m.d.sync += blank.eq(1)
