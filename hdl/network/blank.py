"""Frames that no pixel comes into, for an island that makes an image from its coordinates."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import MOST_FRAMES_INSIDE, lanes_of
from rasterloom.hdl.video.position import frame_ends, position


class Blank(wiring.Component):
    """Gives a frame of `height` by `width`, up to the `largest`, for each pulse on `start`."""

    latency = Latency(cycles=2)

    o: stream.Interface
    start: Signal
    height: Signal
    width: Signal

    def __init__(self, layout: Any, largest: tuple[int, int]) -> None:
        self._lanes = lanes_of(layout)
        height, width = (In(range(each + 1)) for each in largest)
        super().__init__(
            {"o": Out(stream.Signature(layout)), "start": In(1), "height": height, "width": width}
        )

    def elaborate(self, platform: Any) -> Module:
        m, o = Module(), self.o
        owed = Signal(range(MOST_FRAMES_INSIDE + 1))
        begins = ~o.valid & owed.any()
        edges, last_lane = position(
            m, self.height, self.width, self._lanes, restart=~o.valid, step=o.ready
        )
        m.d.comb += [o.p.edges.eq(edges), o.p.last_lane.eq(last_lane)]
        m.d.sync += [owed.eq(owed + self.start - begins), o.valid.eq(begins | o.valid)]
        with m.If(frame_ends(o)):
            m.d.sync += o.valid.eq(0)
        return m
