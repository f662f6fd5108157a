"""Compiles a graph of endless streams into a chain, with a sequencer and a datapath an island."""

from collections.abc import Sequence
from math import prod
from typing import Any

from amaranth.lib import data

from rasterloom.gen.backends.amaranth.pipeline import Kept, Pipeline
from rasterloom.gen.ir import Expr, Loop, Range, Record, as_expr, leaves, previous, where
from rasterloom.gen.ir.along import Index, Reduce, Stack
from rasterloom.gen.ir.expr import FLAG, confine
from rasterloom.gen.ir.frames import Anchor, Coefficient, Feedback
from rasterloom.gen.ir.graph import Axis, Node, Op
from rasterloom.gen.ir.source import attributed_to, named
from rasterloom.gen.ir.streams import Delayed, Gathered
from rasterloom.gen.model.technology import Technology
from rasterloom.gen.passes.folding import Folding
from rasterloom.gen.passes.islands import Island, islands
from rasterloom.gen.passes.lanes.axes import AlongAxes
from rasterloom.gen.passes.lanes.delay_lines import DelayLines
from rasterloom.gen.passes.lanes.phases import Phases
from rasterloom.gen.passes.lanes.unrolling import rebuilt
from rasterloom.gen.passes.rates import InBeats
from rasterloom.gen.passes.registers import multiplex_registers
from rasterloom.gen.passes.sharing import share
from rasterloom.hdl.delay import LONGEST_SHIFT_REGISTER
from rasterloom.hdl.stream.chain import Chain, output_of
from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.video.sequencer import RasterSequencer, sequenced


def streaming(
    graph: InBeats, layout: Any, *, settings: data.StructLayout, technology: Technology
) -> Chain:
    """A block that takes beats of `layout`, and gives the graph's outputs as `StreamShell` says."""
    pace, traced = graph.pace, graph.traced
    parts = islands(share(multiplex_registers(graph.roots, settings)), graph.levels)
    stages: dict[str, Any] = {}
    waits, slowest, arriving = 0, 1, list[Node]()
    for number, island in enumerate(parts):
        beats = pace.beats(island.level)
        # A loop gains nothing from more cycles than it has operations, unless --fold says so.
        for_loops = min(pace.fold * beats, max(pace.fold, LONGEST_SHIFT_REGISTER))
        looped = any(node.op is Op.PREVIOUS for node in island.nodes)
        folding = Folding(island.nodes, {}, least=for_loops if looped else 1)
        group = prod(pace.beats(each.level) // beats for each in parts[number + 1 : number + 2])
        repeated, suffix = sequenced(layout, max_width=1, phases=folding.phases), f"_{number}"
        stages["sequencer" + suffix * bool(number)] = RasterSequencer(
            layout, repeated, lag=Latency(), full_rate_width=1, bubbles=0, widths=range(1, 2)
        )
        with attributed_to(traced[0].source._replace(variable="output")):
            datapath = _Datapath(island, arriving, folding, group)
            pipeline = Pipeline(datapath, repeated, technology=technology, settings=settings)
        pipeline.traced = [] if number else traced
        stages["datapath" + suffix * bool(number)] = pipeline
        layout, arriving = output_of(pipeline), island.leaving
        waits += folding.phases + pipeline.latency.cycles
        slowest = max(slowest, -(-folding.phases // beats))
    chain = Chain(stages, settings=settings)
    chain.latency = Latency(cycles=waits)
    chain.rate = Rate(
        pixels_per_beat=pace.unroll, cycles_per_beat=slowest, narrow_cycles_per_beat=slowest
    )
    return chain


class _InLastCycle(AlongAxes):
    def _held(self, whole: Expr, axis: Axis, node: Node) -> Expr:
        return whole


class _Datapath:
    """An island's function of a beat. It hands on one beat for each `group` that it takes."""

    def __init__(
        self, island: Island, arriving: Sequence[Node], folding: Folding, group: int
    ) -> None:
        self._island, self._arriving, self._folding, self._group = island, arriving, folding, group

    def __call__(self, beat: Record, settings: Record) -> Kept:
        phases = Phases(beat.phase, self._folding)
        self._step, self._axes = phases.step, _InLastCycle(phases, (), {})
        self._values = dict(zip(self._arriving, leaves(beat.pixels), strict=False))
        self._wires: list[tuple[Node, Node]] = []
        self._lines = DelayLines(self._island.nodes, self._island.leaving, self._values, phases)
        self._place, ends = self._counted()
        for node in self._island.nodes:
            if not isinstance(node.detail, Delayed) or self._lines.is_read(node):
                with attributed_to(node.source):
                    self._values[node] = self._built(node)
        for wire, source in self._wires:
            wire.operands = (self._values[source].node,)

        last = beat.edges.right
        if self._group > 1:
            seen = Loop(FLAG, when=self._step, initial=0)
            seen.close(~ends & (last := last | seen.previous))
        values = Record(**{f"v{n}": self._values[e] for n, e in enumerate(self._island.leaving)})
        edges = Record(left=0, right=last, top=0, bottom=0)
        return Kept(Record(pixels=[values], edges=edges, last_lane=0), when=self._step & ends)

    @named("place")
    def _counted(self) -> tuple[Expr, Expr]:
        """The beat's place in its group, and whether that is the last."""
        if self._group == 1:
            return as_expr(0), as_expr(1)
        loop = Loop(Range(0, self._group - 1), when=self._step, initial=0)
        ends = loop.previous == self._group - 1
        loop.close(where(ends, 0, confine(loop.previous + 1, loop.previous.range)))
        return loop.previous, ends

    def _built(self, node: Node) -> Expr:
        if isinstance(node.detail, Feedback):
            return self._feedback(node)
        if node in self._lines.rounds:
            return self._lines.in_turn(node)
        operands = [self._values[each] for each in node.operands]
        match node.detail:
            case Anchor() | Gathered(before=0):
                return operands[0]
            case Gathered(before):
                due = self._place == self._group - 1 - before
                return previous(operands[0], when=self._step & due)
            case Delayed(by):
                return self._lines.tap(node.operands[0], by)
            case Coefficient(value):
                return as_expr(value)
            case Index() | Stack() | Reduce():
                return self._axes.value(node, *operands)
        return rebuilt(node, *operands)

    def _feedback(self, node: Node) -> Expr:
        """The scheduler may spread the loop over a delay of cycles, but not over one of beats."""
        wire, beats, cycles = (
            Node(Op.NARROW, (), node.range),
            -node.detail.columns,
            self._folding.phases,
        )
        self._wires.append((wire, node.operands[0]))
        spread = beats if cycles == 1 else min(beats, -(-2 * LONGEST_SHIFT_REGISTER // cycles))
        loop = Loop(node.range, interval=spread * cycles, strict=True)
        loop.close(previous(Expr(wire), beats - spread, when=self._step))
        return loop.previous
