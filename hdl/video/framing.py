"""Turns whatever arrives on an AXI4-Stream Video port into whole frames."""

from typing import Any

from amaranth.hdl import Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import VideoPort, beats_of, video
from rasterloom.hdl.video.admission import INPUT
from rasterloom.hdl.video.position import position

# Sticky status bits, from bit 0 upward.
FAULTS = {
    "short_line": "a line ended early, and was padded with zeros",
    "long_line": "a line ran past the width, and was cut",
    "short_frame": "a frame began before the last one ended, which was padded with zeros",
    "long_frame": "pixels came after a frame's last line, and were dropped",
    "overrun": "a source moved on while tready was low; the frame was padded with zeros",
    "dropped_frame": "an overrun came before a frame could start, so it was dropped",
}
FAULT_LAYOUT = data.StructLayout(dict.fromkeys(FAULTS, 1))

# Beats that may arrive while the inputs agree to start a frame.
_STARTING = 16


def raw_video(port: VideoPort) -> data.StructLayout:
    """A beat as AXI4-Stream Video has it: `user` starts a frame and `last` ends a line."""
    return data.StructLayout(
        {"pixels": data.ArrayLayout(port.pixel, port.lanes), "user": 1, "last": 1}
    )


class Framer(StreamBlock):
    """Passes on frames of exactly `width` by `height`, padding and cutting as needed.

    It drops input until a frame begins, raises `waiting`, and holds the frame until `start`.
    Until every input has begun the frame, it queues `skew` lines and then stalls its source.

    A source that stalls loses nothing. A camera cannot stall, and shows that by moving on: an
    overrun. All inputs must then `abandon` what they have, and meet again at a later frame's start.
    Working through the backlog instead would make the next frame overrun too, and so on for ever.

    `faults` pulses the bits of `FAULTS`, and `dropped` pulses for each beat that is dropped while
    it waits for a frame to begin. The size may change only between frames, as `admission` ensures.
    """

    latency = Latency(cycles=Queue.LATENCY + 6)
    # From the making of a frame's last beat until the next frame's first is on offer.
    RESTART_CYCLES = 6

    width: Signal
    height: Signal
    waiting: Signal
    start: Signal
    abandon: Signal
    faults: Any
    dropped: Signal
    admission: Any

    def __init__(self, port: VideoPort, *, max_width: int, max_height: int, skew: int) -> None:
        self._skew, self._lanes = skew, port.lanes
        depth = skew * beats_of(max_width, port.lanes) + _STARTING
        self._queue = Queue(raw_video(port), depth=depth, reserve=1)
        super().__init__(
            raw_video(port),
            video(port.pixel, port.lanes),
            width=In(range(max_width + 1)),
            height=In(range(max_height + 1)),
            waiting=Out(1),
            start=In(1),
            abandon=In(1),
            faults=Out(FAULT_LAYOUT),
            dropped=Out(1),
            admission=In(INPUT),
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.queue = ResetInserter(self.abandon)(self._queue)
        m.d.sync += [self.faults.eq(0), self.waiting.eq(0)]
        self._accept(m)

        head, faults = self._queue.o, self.faults
        restart = Signal()
        emit = Signal()
        padding = Signal()
        edges, last_lane = position(
            m, self.height, self.width, self._lanes, restart=restart, step=emit
        )
        frame_ends = edges.right & edges.bottom
        free = self.o.ready | ~self.o.valid
        with m.If(free):
            m.d.sync += self.o.valid.eq(emit)
            m.d.sync += [self.o.p.edges.eq(edges), self.o.p.last_lane.eq(last_lane)]
            m.d.sync += self.o.p.pixels.eq(Mux(padding, 0, Value.cast(head.p.pixels)))

        in_step = Signal()  # The last frame ended properly, so a new one should come next.

        def pad_if_abandoned() -> None:
            with m.If(self.abandon & ~(emit & frame_ends)):
                m.next = "pad_frame"

        with m.FSM() as fsm:
            with m.State("hunt"):
                m.d.comb += [restart.eq(1), head.ready.eq(~head.p.user)]
                with m.If(head.valid & ~head.p.user):
                    m.d.sync += faults.long_frame.eq(in_step)
                with m.Elif(head.valid & ~self.abandon):
                    m.next = "wait"
            with m.State("wait"):
                m.d.comb += restart.eq(1)
                with m.If(self.start):
                    m.next = "pass"
                    pad_if_abandoned()
                with m.Elif(self.abandon):
                    m.next = "hunt"
                with m.Else():
                    m.d.sync += self.waiting.eq(1)
            with m.State("pass"):
                early_start = head.p.user & ~(edges.left & edges.top)
                m.d.comb += [head.ready.eq(free & ~early_start), emit.eq(head.valid & head.ready)]
                with m.If(head.valid & early_start):
                    m.d.sync += faults.short_frame.eq(1)
                    m.next = "pad_frame"
                with m.If(emit):
                    m.d.sync += [
                        faults.short_line.eq(head.p.last & ~edges.right),
                        faults.long_line.eq(edges.right & ~head.p.last),
                        in_step.eq(head.p.last),
                    ]
                    with m.If(frame_ends):
                        m.next = "hunt"
                    with m.Elif(head.p.last != edges.right):
                        with m.If(edges.right):
                            m.next = "cut_line"
                        with m.Else():
                            m.next = "pad_line"
                pad_if_abandoned()
            with m.State("cut_line"):
                m.d.comb += head.ready.eq(~head.p.user)
                with m.If(head.valid & (head.p.last | head.p.user)):
                    m.next = "pass"
                pad_if_abandoned()
            with m.State("pad_line"):
                m.d.comb += [padding.eq(1), emit.eq(free)]
                with m.If(free & frame_ends):
                    m.next = "hunt"
                with m.Elif(free & edges.right):
                    m.next = "pass"
                pad_if_abandoned()
            with m.State("pad_frame"):
                m.d.comb += [padding.eq(1), emit.eq(free), head.ready.eq(~head.p.user)]
                with m.If(free & frame_ends):
                    m.next = "hunt"
        hunting = fsm.ongoing("hunt") | fsm.ongoing("pad_frame")
        m.d.sync += self.dropped.eq(hunting & head.valid & ~head.p.user)
        with m.If(self.abandon):
            m.d.sync += [in_step.eq(0), faults.dropped_frame.eq(head.valid & head.p.user)]
        return m

    def _accept(self, m: Module) -> None:
        """Fill the queue, and notice a source that does not wait for `ready`."""
        queue, beat = self._queue, self.i.payload
        taken = self.i.valid & self.i.ready
        m.d.comb += [queue.i.payload.eq(beat), queue.i.valid.eq(taken)]
        m.d.comb += self.admission.first_beat.eq(taken & beat.user)
        m.d.comb += self.admission.line_ends.eq(taken & beat.last)

        # Counting lines, not words, keeps the limit right for frames narrower than the largest.
        lines = Signal(range(self._skew + 2))
        begun = Signal()
        overdue = lines == self._skew + 1
        with m.If(taken & beat.user):
            m.d.sync += [lines.eq(0), begun.eq(1)]
        with m.Elif(taken & beat.last & ~overdue):
            m.d.sync += lines.eq(lines + 1)
        stop = self.admission.stop | self.abandon | overdue & self.admission.ahead
        m.d.sync += self.i.ready.eq(~queue.almost_full & ~stop)

        refused = Signal()
        offered = Signal(len(beat.as_value()), reset_less=True)
        with m.If(self.i.valid):
            wanted = begun & (beat.user | ~self.admission.past_end)  # The rest is dropped anyway.
            m.d.sync += [refused.eq(~self.i.ready & wanted), offered.eq(beat)]
            m.d.sync += self.faults.overrun.eq(refused & (offered != beat.as_value()))
        with m.If(self.abandon):
            m.d.sync += [begun.eq(0), refused.eq(0)]
