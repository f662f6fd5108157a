"""Runs one engine over the levels of a pyramid in memory: down to make it, and up to solve it.

i --> writer --> pairs --> reader --> engine --> smaller --> writer --> pairs
                 flows --> reader ----^   +----> flow -----> writer --> flows, or at last o
"""

from typing import Any, NamedTuple

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring

from rasterloom.gen.cores.flow.layout import Layout
from rasterloom.hdl.memory import FrameReader, FrameStore, FrameWriter
from rasterloom.hdl.stream.chain import Chain, output_of
from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import beats_of, pixel_of, video

# The engine's settings beside its size. Each is a field of `Step`.
SWITCHES = {
    "resumes": "there is a flow to start from",
    "enlarges": "that flow is of the level above",
    "final": "the flow goes out",
}
_LEAST_ROW = 8  # cycles, for the commands of a row of each port


class Step(NamedTuple):
    """One pass of the engine over a level. If it `reduces`, only its smaller pair is kept."""

    level: int
    reduces: bool = False
    resumes: bool = False
    enlarges: bool = False
    final: bool = False


def steps(levels: int, warps: int) -> list[Step]:
    down = [Step(level, reduces=True) for level in range(levels - 1)]
    up = [
        Step(level, resumes=True, enlarges=warp == 0, final=(level, warp) == (0, warps - 1))
        for level in reversed(range(levels))
        for warp in range(warps)
    ]
    return [*down, up[0]._replace(resumes=False, enlarges=False), *up[1:]]


class Pyramid(FrameStore):
    """Takes pairs, and gives the engine's `flow` after all of `program`.

    A pair is stored at a beat a cycle, while the one before it is worked on.
    """

    latency = Latency(cycles=2 * FrameStore.USUAL_WAIT)

    def __init__(
        self, engine: Chain, program: list[Step], layout: Layout, *, settings: data.StructLayout
    ) -> None:
        self._engine, self._program, self._layout = engine, program, layout
        self.readers = self._pairs, self._flows = FrameReader(layout.pair), FrameReader(layout.flow)
        self.writers = [FrameWriter(each) for each in (layout.pair, layout.pair, layout.flow)]
        self._arriving, self._smaller, self._refined = self.writers
        lanes = layout.pair.lanes
        self.rate = Rate(pixels_per_beat=lanes)
        super().__init__(
            engine.i.payload.shape(),
            video(pixel_of(output_of(engine)["flow"].shape), lanes),
            settings=settings,
            bus=layout.pair.bus,
            offset=layout.pyramid_at,
        )

    @property
    def peak_bytes(self) -> int:
        """A step that reduces moves less than one that refines, and none does both."""
        return super().peak_bytes - self._smaller.beat_bytes

    def cycles(self, height: int, width: int) -> int:
        """The most that the program takes on one pair, if memory keeps up."""
        engine, total = self._engine, 0
        for step in self._program:
            rows, columns = (beats_of(side, 1 << step.level) for side in (height, width))
            line = max(engine.rate.cycles(Latency(rows=self._cycles_a_beat()), columns), _LEAST_ROW)
            total += rows * line + engine.rate.cycles(engine.latency, columns) + 3 * self.USUAL_WAIT
        return total

    def elaborate(self, platform: Any) -> Module:
        m, whole = self._module(self._layout.pair.area)
        m.submodules.engine = self._engine
        full = Signal(2)  # the pairs of level 0 that wait
        bank = Signal()  # the one in work
        self._receive(m, whole, full)
        number = Signal(range(len(self._program)))
        step = self._decode(m, whole, number, bank)
        ended = self._route(m, step)

        with m.FSM():
            with m.State("wait"):
                stored = ~self._smaller.busy & ~self._refined.busy
                with m.If(full.bit_select(bank, 1) & stored):
                    m.next = "decode"
            with m.State("decode"):
                m.next = "start"
            with m.State("start"):
                m.d.comb += [self._pairs.start.eq(1), self._flows.start.eq(step.resumes)]
                m.d.comb += self._smaller.start.eq(step.reduces)
                m.d.comb += self._refined.start.eq(~step.reduces & ~step.final)
                m.next = "run"
            with m.State("run"):
                with m.If(ended):
                    m.d.sync += number.eq(Mux(step.final, 0, number + 1))
                    with m.If(step.final):
                        m.d.sync += [full.bit_select(bank, 1).eq(0), bank.eq(~bank)]
                    m.next = "wait"
        return m

    def _receive(self, m: Module, whole: Any, full: Signal) -> None:
        """Store each pair in the bank whose turn it is."""
        writer, edges = self._arriving, self.i.p.edges
        bank = Signal()
        taking = Signal()
        m.d.comb += [writer.i.payload.eq(self.i.payload), writer.i.valid.eq(self.i.valid & taking)]
        m.d.comb += [self.i.ready.eq(writer.i.ready & taking), writer.area.eq(whole)]
        m.d.comb += writer.area.address.eq(whole.address + self._bank(bank))
        moving = self.i.valid & self.i.ready
        m.d.sync += writer.start.eq(moving & edges.left & edges.top)
        with m.FSM():
            with m.State("wait"):
                with m.If(~full.bit_select(bank, 1)):
                    m.d.sync += taking.eq(1)
                    m.next = "take"
            with m.State("take"):
                with m.If(moving & edges.right & edges.bottom):
                    m.d.sync += taking.eq(0)
                    m.next = "store"
            with m.State("store"):
                with m.If(~writer.start & ~writer.busy):
                    m.d.sync += [full.bit_select(bank, 1).eq(1), bank.eq(~bank)]
                    m.next = "wait"

    def _bank(self, bank: Signal) -> Any:
        return Mux(bank, 0, self._layout.pairs_at[0])

    def _decode(self, m: Module, whole: Any, number: Signal, bank: Signal) -> Any:
        """Set the ports and the engine for the step of this `number`, which takes two cycles."""
        layout, places = self._layout, self._bus.beat_addresses
        ports: dict[str, Any] = {"pairs": self._pairs, "flows": self._flows}
        ports |= {"smaller": self._smaller, "refined": self._refined}
        fields = {**dict.fromkeys(Step._fields, 1), "level": range(len(layout.pairs_at))}
        step: Any = Signal(data.StructLayout({**fields, **dict.fromkeys(ports, places)}))
        with m.Switch(number):
            for index, each in enumerate(self._program):
                at = {
                    "pairs": layout.pairs_at[each.level] if each.level else self._bank(bank),
                    "flows": layout.flows_at[each.level + each.enlarges],
                    "smaller": layout.pairs_at[each.level + each.reduces],
                    "refined": layout.flows_at[each.level],
                }
                with m.Case(index):
                    m.d.sync += [step[name].eq(n) for name, n in (each._asdict() | at).items()]

        right, bottom = whole.right >> step.level, whole.bottom >> step.level
        for name, port in ports.items():
            halvings = int(port is self._smaller)
            m.d.sync += port.area.address.eq(whole.address + step[name])
            m.d.sync += [
                port.area.right.eq(right >> halvings),
                port.area.bottom.eq(bottom >> halvings),
            ]
        settings = self._engine.settings
        m.d.sync += settings.width.eq(self._pairs.area.right + 1)
        m.d.sync += settings.height.eq(self._pairs.area.bottom + 1)
        m.d.sync += [settings[name].eq(step[name]) for name in SWITCHES]
        m.d.comb += self._flows.halved.eq(step.enlarges)
        return step

    def _route(self, m: Module, step: Any) -> Signal:
        """Join the engine to the ports. Returns a pulse when a step's last flow has left it."""
        engine, late, flows = self._engine, self._engine.stages["late"].late, self._flows.o
        m.submodules.leaving = leaving = Queue(self.o.payload.shape())
        wiring.connect(m, leaving.o, wiring.flipped(self.o))
        pairs = self._pairs.o
        m.d.comb += [engine.i.payload.eq(pairs.payload), engine.i.valid.eq(pairs.valid)]
        m.d.comb += [late.payload.eq(flows.p.pixels), late.valid.eq(flows.valid | ~step.resumes)]
        m.d.comb += [pairs.ready.eq(engine.i.ready), flows.ready.eq(late.ready)]

        flow = engine.o.p.flow
        branches = (
            (self._smaller.i, engine.o.p.smaller, step.reduces),
            (self._refined.i, flow, ~step.reduces & ~step.final),
            (leaving.i, flow, step.final),
        )
        m.d.comb += engine.o.ready.eq(Cat(sink.ready for sink, _, _ in branches).all())
        moving = engine.o.valid & engine.o.ready
        for sink, beat, wanted in branches:
            m.d.comb += [sink.valid.eq(moving & beat.keep & wanted), sink.p.edges.eq(beat.edges)]
            m.d.comb += sink.p.last_lane.eq(beat.last_lane)
            for to, pixel in zip(sink.p.pixels, beat.pixels, strict=True):
                m.d.comb += [to[channel].eq(pixel[channel]) for channel, _ in to.shape()]
        ended = Signal()
        m.d.sync += ended.eq(moving & flow.keep & flow.edges.right & flow.edges.bottom)
        return ended
