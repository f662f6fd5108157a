"""Spreads each pixel over several beats, for a datapath that has fewer lanes than work."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.latency import Latency


def folded(layout: data.StructLayout, phases: int) -> data.StructLayout:
    """The payload that `Fold` makes of a video stream."""
    return data.StructLayout({**layout.members, "phase": range(phases), "real": 1})


class Fold(wiring.Component):
    """Offers each pixel `phases` times, numbered by `phase`.

    After each frame come `tail` blank pixels, with `real` and all edges clear, which push the last
    results out of a datapath that looks ahead.

    A datapath that feeds one line into the next needs a line to outlast its loop. So in frames of
    fewer than `full_rate_width` columns, each pixel is followed by `rest` idle cycles.
    """

    i: stream.Interface
    o: stream.Interface
    settings: Any

    def __init__(
        self,
        layout: data.StructLayout,
        *,
        phases: int,
        tail: int,
        max_width: int,
        full_rate_width: int,
        rest: int,
    ) -> None:
        self._phases, self._tail = phases, tail
        self._full_rate_width, self._rest = full_rate_width, rest
        self.latency = Latency(pixels=tail + 1)
        super().__init__(
            {
                "i": In(stream.Signature(layout)),
                "o": Out(stream.Signature(folded(layout, phases))),
                "settings": In(data.StructLayout({"width": range(max_width + 1)})),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        phase = Signal(range(self._phases + 1))
        last_phase = Signal(init=self._phases == 1)
        blank, blanks_left = Signal(), Signal(range(self._tail + 2))
        resting, rest_left = Signal(), Signal(range(self._rest + 2))
        narrow = Signal()
        m.d.sync += narrow.eq(self.settings.width < self._full_rate_width)

        m.d.comb += [
            self.o.p.pixel.eq(self.i.p.pixel),
            self.o.p.edges.eq(Mux(blank, 0, self.i.p.edges.as_value())),
            self.o.p.phase.eq(phase),
            self.o.p.real.eq(~blank),
            self.o.valid.eq((self.i.valid | blank) & ~resting),
            self.i.ready.eq(self.o.ready & last_phase & ~blank & ~resting),
        ]
        with m.If(resting):
            m.d.sync += [rest_left.eq(rest_left - 1), resting.eq(rest_left > 1)]
        with m.Elif(self.o.valid & self.o.ready):
            m.d.sync += [phase.eq(phase + 1), last_phase.eq(phase == self._phases - 2)]
            with m.If(last_phase):
                m.d.sync += [phase.eq(0), last_phase.eq(self._phases == 1)]
                m.d.sync += [resting.eq(narrow), rest_left.eq(self._rest)]
                with m.If(blank):
                    m.d.sync += [blanks_left.eq(blanks_left - 1), blank.eq(blanks_left != 1)]
                with m.Else():
                    frame_ends = self.i.p.edges.right & self.i.p.edges.bottom
                    m.d.sync += [
                        blanks_left.eq(self._tail),
                        blank.eq(frame_ends & bool(self._tail)),
                    ]
        return m
