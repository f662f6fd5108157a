"""How long a network takes over a frame, from its blocks' latencies and its streams' sizes."""

from collections.abc import Mapping, Sequence
from math import ceil, prod
from typing import Any

import numpy as np

from rasterloom.gen.backends.numpy.frames import evaluate_frames
from rasterloom.gen.backends.numpy.network import size_of
from rasterloom.gen.ir import Expr
from rasterloom.gen.ir.frames import WHOLE, Anchor, frame_op
from rasterloom.gen.ir.graph import Op, reachable
from rasterloom.gen.ir.links import Gather
from rasterloom.gen.passes.dataflow import Dataflow, Flow, Step
from rasterloom.gen.passes.geometry import Pair
from rasterloom.gen.passes.network import INPUT_SIDES, with_input_sides
from rasterloom.hdl.memory import FrameStore
from rasterloom.hdl.network.store import BAND_ROWS
from rasterloom.hdl.stream.chain import Chain
from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.video import beats_of

_SHORTEST_LINE = 4  # cycles, for a band to hand a row over
_SWEEP_CYCLES = 16  # beyond a cycle for each cell
_MISS_CYCLES = 16  # of a cache, if each request needs a line of its own


class Timing:
    """For inputs of this `size`, and the registers that are `given` by name.

    Attributes:
        pace: the most cycles that it may need for a beat of the inputs, inside a frame.
        period: from one frame to the next, if the source can wait. Lists count as full.
        drain: the most from a frame's last beat until all that follows from it is done.
        clearing: the most that a table or a memory takes to be cleared after reset.
    """

    def __init__(
        self,
        plan: Dataflow,
        blocks: Mapping[Step, Sequence[Any]],
        given: Mapping[str, Any],
        size: Pair,
    ) -> None:
        self._blocks, self._given = blocks, {**given, **dict(zip(INPUT_SIDES, size, strict=True))}
        self._sizes = {plan.source: size}
        for step in plan.steps:
            self._sizes |= {flow: self._size(step, flow, size) for flow in step.outs}
        # What a stream's takers need: at worst for a beat, and for a frame.
        self._pace = dict.fromkeys(self._sizes, 1.0)
        self._cycles = {flow: float(self._beats(flow)) for flow in self._sizes}
        for step in reversed(plan.steps):
            self._demand(step)
        self.pace = ceil(self._pace[plan.source])

        # When a stream's frame has passed, after the inputs' has.
        self._end, self._frame = {plan.source: 0.0}, self._cycles[plan.source]
        for step in plan.steps:
            self._end |= dict.fromkeys(step.outs, self._ended(step))
        ends = (self._ended(each) for each in plan.steps if not each.outs)
        self.drain = ceil(max(*ends, *self._end.values())) + 2 * FrameStore.USUAL_WAIT
        tables = (self._beats(each.outs[0]) for each in plan.steps if each.kind == "accumulate")
        self.clearing = max([0, *tables, *map(self._gap, plan.steps)]) + _SWEEP_CYCLES
        self.period = ceil(max([*self._cycles.values(), *self._loops(plan)]))

    def _size(self, step: Step, flow: Flow, inputs: Pair) -> Pair:
        rows, columns = size_of(flow.sides, self._given, inputs)
        if flow.is_list:
            before = self._sizes[step.ins[0]]
            rows = min(rows, prod(before) + 1 if step.kind == "list" else before[0])
        return rows, columns

    def _columns(self, flow: Flow) -> int:
        return beats_of(self._sizes[flow][1], flow.lanes)

    def _beats(self, flow: Flow) -> int:
        return self._sizes[flow][0] * self._columns(flow)

    def _rate(self, step: Step) -> int:
        rates = (getattr(each, "rate", Rate()) for each in self._blocks[step])
        return max((each.at(self._sizes[step.ins[0]][1]) for each in rates), default=1)

    def _gap(self, step: Step) -> int:
        """The cycles between frames in which an island clears its memories."""
        chains = (each for each in self._blocks[step] if isinstance(each, Chain))
        beats = max((getattr(e, "gap", 0) for chain in chains for e in chain.leaves()), default=0)
        return beats and (beats + self._columns(step.ins[0])) * self._rate(step)

    def _demand(self, step: Step) -> None:
        if not step.outs or not step.ins:
            return
        first, beats = step.ins[0], self._beats(step.ins[0])
        pace = max(self._pace[e] * max(self._beats(e) / beats, 1) for e in step.outs)
        cycles = max(self._cycles[each] for each in step.outs)
        match step.kind:
            case "island":
                pace, cycles = (
                    max(pace, self._rate(step)),
                    max(cycles, beats * self._rate(step) + self._gap(step)),
                )
            case "relane":
                pace = self._pace[step.outs[0]] * first.lanes / step.outs[0].lanes
            case "accumulate":
                pace, cycles = 1, beats + cycles + _SWEEP_CYCLES
            case "buffer":
                pace = 1
            case "list":
                pace = 1 if step.frames else self._pace[step.outs[0]] * self._columns(step.outs[0])
            case "gather" if step.off_chip:
                pace = max(pace, _MISS_CYCLES)
            case "gather" if step.subject.in_order:
                self._band(step)
        for flow in step.ins if step.kind == "join" else [first]:
            self._pace[flow], self._cycles[flow] = max(pace, 1), max(cycles, beats)

    def _rows_read(self, step: Step) -> Any:
        """How many rows of requests each row of the image is the last that they need."""
        link: Gather = step.subject
        y, _, down, *_ = link.asked.values
        last = frame_op(Anchor(0, WHOLE), [y + down], (y + down).range)
        [root] = with_input_sides([last.node])
        given = {n.detail: n.range.lo for n in reachable([root]) if n.op is Op.SETTING}
        held = (n.detail.names for n in reachable([root]) if n.op is Op.LOADED)
        given |= {name: 0 for names in held for name in names} | self._given
        [rows] = evaluate_frames([[Expr(root)]], given, (self._sizes[step.ins[0]][0], 1))
        return np.bincount(rows.ravel().astype(int), minlength=self._sizes[step.ins[1]][0])

    def _band(self, step: Step) -> None:
        [out], stored, counts = step.outs, step.ins[1], self._rows_read(step)
        columns, row = self._columns(stored), self._cycles[out] / self._sizes[out][0]
        slowest = max(counts[:-1], default=0) * self._columns(out) * self._pace[out]
        self._pace[stored] = max(slowest, columns, _SHORTEST_LINE) / columns
        self._cycles[stored] = np.maximum(counts * row, columns).sum() + row * (counts[-1] > 0)

    def _ended(self, step: Step) -> float:
        if not step.ins:
            [out] = step.outs
            return max(self._cycles[out] - self._frame, 0)
        first, inputs = step.ins[0], step.ins[: 1 if step.kind == "remember" else None]
        end, pace = max(self._end[each] for each in inputs), self._pace[first]
        wait = sum(
            (getattr(e, "latency", Latency(cycles=1)) for e in self._blocks[step]), Latency()
        )
        end += (wait.rows * self._columns(first) + wait.beats) * pace + wait.cycles
        end += self._gap(step)
        whole = max((self._beats(each) * self._pace[each] for each in step.outs), default=0)
        if step.kind == "gather" and step.subject.in_order:
            rows = int(self._rows_read(step)[-BAND_ROWS:].sum()) + 1
            return end + whole * min(rows / self._sizes[first][0], 1)
        if step.kind == "gather":
            return end + max(whole, self._beats(first) * pace)
        if step.kind in ("accumulate", "buffer", "list"):
            return end + whole + _SWEEP_CYCLES
        return end

    def _loops(self, plan: Dataflow) -> list[float]:
        """An island that reads a hold begins a frame only once the one before has filled that."""
        holds = {each.subject: self._ended(each) for each in plan.steps if each.kind == "hold"}
        return [
            self._cycles[gate.ins[0]] + max(holds[link] - self._end[gate.ins[0]], 0)
            for gate in plan.steps
            if gate.kind == "gate"
            for link in plan.network.earlier(gate.subject)
            if link in holds
        ]
