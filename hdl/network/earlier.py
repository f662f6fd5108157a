"""Carries what one frame has made over to the next: as pixels, or as settings.

gate    [ frame 1 ]. . . . . . .[ frame 2 ]
island      [ frame 1 ]             [ frame 2 ]
hold    ---- old --------[ load ]---- new -----
"""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, ResetInserter, Shape, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import lanes_of, pixel_of, video
from rasterloom.hdl.video.position import frame_ends


class Remember(StreamBlock):
    """Puts beside each pixel whether a frame came before, and the pixel that `kept` then took.

    They wait in `store`: a `Queue` of whole beats' pixels, or a `FrameDelay`. `forget` empties it.
    `stored` pulses when it has all of a frame.
    """

    latency = Latency()

    kept: stream.Interface
    forget: Signal
    stored: Signal

    def __init__(self, layout: Any, kept: Any, store: Any) -> None:
        self.store = store
        pixel = data.StructLayout({"now": pixel_of(layout), "known": 1, "before": pixel_of(kept)})
        more = {"kept": In(stream.Signature(kept)), "forget": In(1), "stored": Out(1)}
        super().__init__(layout, video(pixel, lanes_of(layout)), **more)

    def elaborate(self, platform: Any) -> Module:
        m, store, known = Module(), self.store, Signal()
        m.submodules.store = ResetInserter(self.forget)(store)
        m.d.comb += [store.i.valid.eq(self.kept.valid), self.kept.ready.eq(store.i.ready)]
        if isinstance(store, Queue):
            before = self.kept.p.pixels.shape()(store.o.payload)
            m.d.comb += store.i.payload.eq(self.kept.p.pixels)
            m.d.sync += self.stored.eq(frame_ends(self.kept))
        else:
            before = store.o.p.pixels
            m.d.comb += [store.i.payload.eq(self.kept.payload), self.stored.eq(store.stored)]
            m.d.comb += store.wanted.eq(self.i.valid & known)

        present = store.o.valid | ~known
        m.d.comb += [
            self.o.valid.eq(self.i.valid & present),
            self.i.ready.eq(self.o.ready & present),
            store.o.ready.eq(self.i.valid & self.o.ready & known),
            self.o.p.edges.eq(self.i.p.edges),
            self.o.p.last_lane.eq(self.i.p.last_lane),
        ]
        for pixel, now, old in zip(self.o.p.pixels, self.i.p.pixels, before, strict=True):
            m.d.comb += pixel.eq(Cat(now, known, Mux(known, old.as_value(), 0)))
        m.d.sync += known.eq(~self.forget & (known | frame_ends(self.o)))
        return m


class Gate(StreamBlock):
    """Lets a frame through only if it `may_open` when that arrives, and then pulses `opened`."""

    latency = Latency(cycles=1)

    may_open: Signal
    opened: Signal

    def __init__(self, layout: Any) -> None:
        super().__init__(layout, layout, may_open=In(1), opened=Out(1))

    def elaborate(self, platform: Any) -> Module:
        m, is_open = Module(), Signal()
        opens = ~is_open & self.may_open & self.i.valid
        m.d.comb += [self.o.payload.eq(self.i.payload), self.o.valid.eq(self.i.valid & is_open)]
        m.d.comb += self.i.ready.eq(self.o.ready & is_open)
        m.d.sync += [self.opened.eq(opens), is_open.eq(opens | is_open & ~frame_ends(self.o))]
        return m


class Hold(wiring.Component):
    """Takes a frame of up to so many `cells` once its readers have done with the one before.

    Each pixel then passes through `value`, with a pulse on `write` and its `index`. The last stays.

    Attributes:
        ready: for each reader's `Gate`, and `opened` comes from that.
        left: a pulse from each of the readers' `outputs`, as its frame ends.
        known: a frame has been taken since reset or `forget`. `stored` pulses after each.
    """

    latency = Latency(cycles=4)

    i: stream.Interface
    ready: Signal
    opened: Signal
    left: Signal
    forget: Signal
    known: Signal
    stored: Signal
    write: Signal
    index: Signal
    value: Any

    def __init__(self, layout: Any, *, cells: int, readers: int, outputs: int) -> None:
        super().__init__(
            {
                "i": In(stream.Signature(layout)),
                "ready": Out(readers, init=(1 << readers) - 1),
                "opened": In(readers),
                "left": In(outputs),
                "forget": In(1),
                **dict.fromkeys(("known", "stored", "write"), Out(1)),
                "index": Out(range(max(cells, 2))),
                "value": Out(pixel_of(layout)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, left = Module(), Signal.like(self.left)
        taken, ends = self.i.valid & self.i.ready, frame_ends(self.i)
        ended = Signal()
        m.d.sync += left.eq(Mux(ends, 0, left | self.left))
        m.d.sync += [self.i.ready.eq(left.all() & ~ends), self.write.eq(taken)]
        m.d.sync += self.index.eq(Mux(ended, 0, self.index + self.write))
        with m.If(taken):
            m.d.sync += self.value.eq(self.i.p.pixels[0])
        m.d.sync += [ended.eq(ends), self.stored.eq(ended)]
        m.d.sync += self.known.eq(~self.forget & (self.known | ended))
        m.d.sync += self.ready.eq(
            self.ready & ~self.opened | self.stored.replicate(len(self.ready))
        )
        return m


def queue_for(kept: Any, beats: int) -> Queue:
    """A `Remember`'s store on the chip."""
    return Queue(Shape.cast(kept["pixels"].shape).width, depth=beats)
