"""One stream's way to or from memory."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.memory.bursts import Bursts
from rasterloom.hdl.memory.bus import MemoryBus
from rasterloom.hdl.memory.gearbox import Gearbox
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.stream.skid import SkidBuffer


class Format(NamedTuple):
    """A number in the low `bits` of an element of `storage` bits.

    The bits above are ignored in reading, and written as its sign. They take no room on the chip.
    """

    storage: int
    bits: int
    signed: bool = False


class _Port(wiring.Component):
    """`runs` says where the elements of `values` lie, and `bursts` goes to the `Master`.

    With `lines`, each run is a line that may end within a beat, at a word with `line_ends`. Its
    queue may lie `far` from the `Master`.
    """

    FLOW: ClassVar[wiring.Flow]  # of `values`

    runs: stream.Interface
    bursts: stream.Interface
    values: stream.Interface
    beats: stream.Interface
    finished: Signal
    line_ends: Signal

    def __init__(
        self,
        bus: MemoryBus,
        run: Any,
        element: Format,
        lanes: int,
        *,
        lines: bool = False,
        far: bool = False,
    ) -> None:
        self._lines, self.far, flow = lines, far, self.FLOW
        self._element, self._count = element, bus.data_bits // element.storage
        self._bursts = Bursts(run, bus, credit=bus.queue_beats if flow == Out else 0, far=far)
        self._queue = Queue(self._count * element.bits, depth=bus.queue_beats)
        super().__init__(
            {
                "runs": In(stream.Signature(run)),
                "bursts": Out(stream.Signature(bus.burst)),
                "values": flow(stream.Signature(data.ArrayLayout(element.bits, lanes))),
                "beats": flow.flip()(stream.Signature(bus.data_bits)),
                "finished": Out(1),
                **({"line_ends": In(1)} if lines else {}),
            }
        )

    def _module(self, gearbox: Gearbox, path: list[Any], *, refund: Any) -> Module:
        """With the streams of `path` joined in pairs. A beat on `refund` earns a credit."""
        m = Module()
        m.submodules.splitter, m.submodules.queue = self._bursts, self._queue
        m.submodules.gearbox = gearbox
        if self._lines:
            m.d.comb += gearbox.line_ends.eq(self.line_ends)
        wiring.connect(m, wiring.flipped(self.runs), self._bursts.i)
        wiring.connect(m, self._bursts.o, wiring.flipped(self.bursts))
        m.d.comb += self._bursts.refund.eq(refund.valid & refund.ready)
        m.d.comb += self.finished.eq(self._bursts.finished)
        for source, sink in zip(path[::2], path[1::2], strict=True):
            m.d.comb += [sink.payload.eq(source.payload), sink.valid.eq(source.valid)]
            m.d.comb += source.ready.eq(sink.ready)
        return m


class Reader(_Port):
    """Fetches ahead for as long as its queue has room, so it takes any of `beats` at once."""

    FLOW = Out

    def elaborate(self, platform: Any) -> Module:
        queue, (storage, bits, _) = self._queue, self._element
        gearbox = Gearbox(
            len(queue.o.payload), len(self.values.payload.as_value()), lines=self._lines
        )
        m = self._module(gearbox, [queue.o, gearbox.i, gearbox.o, self.values], refund=queue.o)
        elements = (self.beats.payload[at * storage :][:bits] for at in range(self._count))
        m.d.comb += [queue.i.payload.eq(Cat(elements)), queue.i.valid.eq(self.beats.valid)]
        return m


class Writer(_Port):
    """Asks for a burst only when all of it is in the queue.

    If it is `far`, a skid buffer keeps the `Master`'s `ready` from the queue.
    """

    FLOW = In

    def elaborate(self, platform: Any) -> Module:
        queue, bits = self._queue, self._element.bits
        gearbox = Gearbox(
            len(self.values.payload.as_value()), len(queue.i.payload), lines=self._lines
        )
        m = self._module(gearbox, [self.values, gearbox.i, gearbox.o, queue.i], refund=queue.i)
        source = queue.o
        if self.far:
            m.submodules.skid = skid = SkidBuffer(len(source.payload))
            wiring.connect(m, source, skid.i)
            source = skid.o
        self._store(m, [source.payload.word_select(at, bits) for at in range(self._count)])
        m.d.comb += [self.beats.valid.eq(source.valid), source.ready.eq(self.beats.ready)]
        return m

    def _store(self, m: Module, words: Sequence[Value]) -> None:
        storage, bits, signed = self._element
        zeros = Const(0, storage - bits)
        elements = (Cat(w, w[-1].replicate(storage - bits) if signed else zeros) for w in words)
        m.d.comb += self.beats.payload.eq(Cat(elements))


class StrobedWriter(Writer):
    """Its values are whole beats of bytes, each below a bit that says whether to store it."""

    def __init__(self, bus: MemoryBus, run: Any) -> None:
        super().__init__(bus, run, Format(8, 9), bus.beat_bytes)
        self.strobes = Signal(bus.beat_bytes)

    def _store(self, m: Module, words: Sequence[Value]) -> None:
        m.d.comb += self.beats.payload.eq(Cat(each[:8] for each in words))
        m.d.comb += self.strobes.eq(Cat(each[8] for each in words))
