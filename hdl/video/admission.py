"""Ties each frame to the settings that were current when its first beat was accepted.

A core has two copies of its settings: the active ones, and the shadows that the bus writes. So all
the frames that it has accepted share one copy. While new settings wait for such frames to leave,
the next frame is held at the port, where its source feels back-pressure. The bus never waits.

    bus     ---- write ----------------------------------
    input   [ frame 1 ][ frame 2 ]. . . . . . [ frame 3 ]
    output        [ frame 1 ][ frame 2 ]            [ frame 3 ]
    active  ---- old ---------------------- new ---------
"""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

# An input port tells which beats it accepts. It learns whether it is past its frame's last line,
# whether it has begun a frame that another input has not, and whether it must refuse the next beat.
INPUT = wiring.Signature(
    {"first_beat": In(1), "line_ends": In(1), "past_end": Out(1), "ahead": Out(1), "stop": Out(1)}
)

_MOST_QUEUED, _COUNT_BITS = 4, 3  # frames; one more may enter before `ready` can fall


class Admission(wiring.Component):
    """Counts the frames from their first beat on any input until they `start`.

    `ready` is a register, so it must fall before the next first beat is seen: after `height` lines.
    A frame that stops short lets the next one in regardless. That one waits for the new settings,
    and so may also take any that are written while it waits.

    Attributes:
        changing, pending, applies, enabled: see `RegisterFile`. Unless enabled, it takes no frame.
        empty: no frame that has started is still inside.
        flush: the input queues are being emptied.
        may_start: the next frame in the queues belongs with the active settings.
        may_apply: no frame needs the active settings.
    """

    inputs: Any
    height: Signal
    start: Signal
    flush: Signal
    empty: Signal
    enabled: Signal
    changing: Signal
    pending: Signal
    applies: Signal
    may_start: Signal
    may_apply: Signal

    def __init__(self, inputs: int, *, heights: range) -> None:
        self._heights = heights
        flags = ("start", "flush", "empty", "enabled", "changing", "pending", "applies")
        super().__init__(
            {
                "inputs": Out(INPUT).array(inputs),
                "height": In(range(heights.stop)),
                **dict.fromkeys(flags, In(1)),
                "may_start": Out(1),
                "may_apply": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        # Of the queued frames, the last `late` wait for the pending settings, or to be enabled.
        queued = Signal(_COUNT_BITS)
        late = Signal(_COUNT_BITS)
        arrives = Signal()
        ports = [(port, self._behind(m, port, arrives)) for port in self.inputs]
        m.d.comb += arrives.eq(Cat(port.first_beat & (behind == 0) for port, behind in ports).any())
        m.d.sync += queued.eq(Mux(self.flush, 0, queued + arrives - self.start))
        deferring = self.pending & ~self.applies | ~self.enabled
        m.d.sync += late.eq(Mux(deferring & ~self.flush, late + arrives, 0))
        m.d.comb += self.may_start.eq(queued != late)
        m.d.comb += self.may_apply.eq(self.empty & ~self.may_start)

        # An empty core applies settings at once, and need not refuse a camera's first beat.
        closed = Signal()
        idle = self.empty & (queued == 0)
        m.d.sync += closed.eq(self.changing & (~idle | arrives))
        for port, behind in ports:
            m.d.comb += port.ahead.eq((behind == 0) & Cat(each for _, each in ports).any())
            ending = self._frame_end(m, port, idle=idle)
            between_frames = port.past_end & ~port.first_beat
            # An input that is behind the others must take its part of the frames already accepted.
            caught_up = (behind == 0) | (behind == 1) & port.first_beat
            hold_next = (closed | ~self.enabled) & between_frames | (queued >= _MOST_QUEUED)
            pause = (self.changing | ~self.enabled) & ending  # until `closed` can tell
            m.d.comb += port.stop.eq(pause | hold_next & caught_up)
        return m

    def _behind(self, m: Module, port: Any, arrives: Value) -> Value:
        """How many frames have begun on another input, and not yet on this one."""
        if len(self.inputs) == 1:
            return Const(0)
        behind = Signal(_COUNT_BITS)
        m.d.sync += behind.eq(Mux(self.flush, 0, behind + arrives - port.first_beat))
        return behind

    def _frame_end(self, m: Module, port: Any, *, idle: Value) -> Value:
        """Drive `past_end`. Returns whether this beat is a frame's last."""
        most = self._heights[-1]
        line = Signal(range(most + 2))  # counted from 1
        outside = Signal(init=1)  # of a frame of any height, so that `line` means nothing
        m.d.comb += port.past_end.eq(outside | (line > self.height if self._heights[1:] else 0))
        with m.If(port.first_beat):
            m.d.sync += [line.eq(1 + port.line_ends), outside.eq(port.line_ends & (most == 1))]
        with m.Else():
            m.d.sync += outside.eq(outside | idle | port.line_ends & (line == most))
            with m.If(port.line_ends):
                m.d.sync += line.eq(line + 1)
        last_line = Mux(port.first_beat, self.height == 1, ~outside & (line == self.height))
        ending: Value = last_line & port.line_ends
        return ending
