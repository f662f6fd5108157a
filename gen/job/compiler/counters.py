"""Where the loops are, as a pipeline counts them at each lag, and what follows from that alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from math import prod
from operator import and_
from typing import Any, NamedTuple

from rasterloom.gen.ir import Expr, Range, Record, as_expr, lookup, maximum, pick, total, where
from rasterloom.gen.ir.along import Index, Stack
from rasterloom.gen.ir.expr import apply, confine
from rasterloom.gen.ir.frames import Anchor, Sum
from rasterloom.gen.ir.graph import Axis, Node, Op, reachable
from rasterloom.gen.ir.lanes import as_lanes
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.job.circuit.loops import Step, odometer, since
from rasterloom.gen.job.compiler.loops import DependenceError, Lag, Loops, later


def all_of(flags: Iterable[Expr]) -> Expr:
    return reduce(and_, flags, as_expr(1))


def pointwise(
    node: Node, operands: Sequence[Expr], settings: Record, index: Callable[[Axis], Expr]
) -> Expr:
    """The node as a datapath's, given its `operands` and the position along each axis."""
    match node.detail:
        case Index(axis):
            return confine(index(axis), node.range)
        case Stack(axes):
            at = address([confine(index(each), _positions(each)) for each in axes])
            if None in (constants := [each.constant for each in operands]):
                return pick(at, operands)
            return lookup(at, lambda n: constants[n] or 0)
        case Sum() | Anchor():
            return total(operands)
    match node.op:
        case Op.CONSTANT:
            return Expr(node)
        case Op.SETTING:
            return _setting(settings, node.detail)
        case Op.LOADED:
            return pick(operands[0], [_setting(settings, each) for each in node.detail.names])
        case Op.SELECT:
            return where(*operands)
        case Op.WITHIN:  # Beyond an axis's end, it need not hold.
            return confine(operands[0], node.range)
    return apply(node.op, operands, node.range, node.detail)


def positional(root: Node, settings: Record, index: Any = None) -> Expr:
    """The same for a whole graph of such nodes."""
    made: dict[Node, Expr] = {}
    for node in reachable([root]):
        with attributed_to(node.source):
            made[node] = pointwise(node, [made[each] for each in node.operands], settings, index)
    return made[root]


def address(digits: Iterable[Expr]) -> Expr:
    """The place of these indices in an array that is as large as their ranges."""
    return reduce(lambda at, each: at * (each.range.hi + 1) + each, digits, as_expr(0))


def _positions(axis: Axis) -> Range:
    return Range(0, axis.size - 1)


def _setting(settings: Record, path: str) -> Expr:
    _, name, *entry = path.split(".")
    value = getattr(settings, name)
    return as_expr(value[int(entry[0])] if entry else value)


class Position(NamedTuple):
    """Where each loop is, for a value that has some lag.

    Attributes:
        ends: for each loop, whether this beat is the last of one of its steps.
        active: whether this beat is one of the pass, and not before it or after it.
    """

    steps: Sequence[Step]
    begun: Expr
    ends: Sequence[Expr]
    active: Expr

    @classmethod
    def of(cls, steps: Sequence[Step], begun: Expr) -> "Position":
        ends = [begun]
        for step in steps[:0:-1]:
            ends.insert(0, ends[0] & step.last)
        return cls(steps, begun, ends, begun & ~since(ends[0]))

    def first(self, levels: Iterable[int]) -> Expr:
        return all_of(self.steps[each].first for each in sorted(levels))

    def last(self, levels: Iterable[int]) -> Expr:
        return all_of(self.steps[each].last for each in sorted(levels))

    def address(self, levels: Iterable[int]) -> Expr:
        return address(self.steps[each].index for each in levels)


class Counters:
    """For one pipeline, which takes a beat for each step of the innermost loop.

    It may have counted the `steps` that have no lag already.
    """

    def __init__(
        self,
        loops: Loops,
        lengths: Mapping[Axis, Node],
        settings: Record,
        steps: Sequence[Step] = (),
    ) -> None:
        self.loops, self.lane = loops, Axis("lane", loops.lanes)
        # A job whose lengths leave an axis no position is not valid, but must not run wild.
        self.lengths = {a: maximum(positional(n, settings), 1) for a, n in lengths.items()}
        self.counts = [
            maximum(each.steps(maximum(*(self.lengths[a] for a in each.axes), 1)), each.least)
            for each in loops.levels
        ]
        self._positions = {loops.now: Position.of(steps, as_expr(1))} if steps else {}

    def at(self, lag: Lag) -> Position:
        if min(lag) < 0:
            raise DependenceError("a recurrence needs a result before it is known")
        if lag not in self._positions:
            begun = as_expr(1)
            if any(lag):
                level = max(n for n, steps in enumerate(lag) if steps)
                sooner = self.at(later(lag, level, -lag[level]))
                begun = since(odometer([lag[level]], when=sooner.ends[level])[1])
            self._positions[lag] = Position.of(odometer(self.counts, when=begun)[0], begun)
        return self._positions[lag]

    def first_index(self, axis: Axis, steps: Mapping[int, Step] | Sequence[Step]) -> Expr:
        """The position along `axis` of the first lane, which may be beyond its end."""
        return total(steps[n].index * self.loops.levels[n].stride for n in self.loops.of([axis]))

    def index(self, axis: Axis, lag: Lag) -> Expr:
        """That of each lane."""
        lanes = as_lanes(range(self.lane.size), self.lane) if self.loops.is_wide([axis]) else 0
        return self.first_index(axis, self.at(lag).steps) + lanes

    def has(self, axis: Axis, lag: Lag, offset: int = 0) -> Expr:
        """Whether the position so much farther is on the axis."""
        at, levels = self.at(lag), self.loops.of([axis])
        lanes, overruns = self.loops.levels[levels[-1]].stride, self.loops.overruns(axis)
        first, own = self.first_index(axis, at.steps), range(lanes)
        if abs(offset) <= lanes and (offset < 0 or not overruns):
            edge = at.first(levels) if offset < 0 else at.last(levels)
            flags = [as_expr(1) if n + offset in own else ~edge for n in own]
        elif offset < 0:
            flags = [first >= -offset - n for n in own]
        else:  # Each lane compares a small number with a constant, in place of two long ones.
            left = (self.lengths[axis] - offset - first).saturate(0, lanes)
            flags = [left > n for n in own]
        return as_lanes(flags, self.lane) if lanes > 1 else flags[0]

    def own_count(self, level: int, axes: Iterable[Axis]) -> Expr:
        """The steps in which a value along these `axes` takes part, if that loop has more."""
        own = [each for each in self.loops.levels[level].axes if each in axes]
        return (
            as_expr(self.loops.levels[level].steps(self.lengths[own[0]]))
            if own
            else self.counts[level]
        )

    def beats(self, lag: Lag) -> Expr:
        spans = (prod(self.counts[level + 1 :], start=as_expr(1)) for level in range(len(lag)))
        return total(span * steps for span, steps in zip(spans, lag, strict=True))
