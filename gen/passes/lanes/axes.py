"""Builds the operations along an axis from its lanes and cycles."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from rasterloom.gen.ir import (
    Expr,
    Loop,
    Range,
    as_expr,
    lookup,
    maximum,
    minimum,
    pack,
    pick,
    previous,
    where,
)
from rasterloom.gen.ir.along import Below, Index, Reduce, Slide, Stack, Take
from rasterloom.gen.ir.expr import FLAG, confine, narrow
from rasterloom.gen.ir.graph import Axis, Node, cone
from rasterloom.gen.ir.lanes import as_lanes, gather, lane_of, unpack_lanes
from rasterloom.gen.ir.source import named
from rasterloom.gen.ir.state import following
from rasterloom.gen.passes.lanes.phases import Phases

Values = Sequence[Expr]


class AlongAxes:
    """A reduction over a folded axis gives the result of the beat before.

    If it is `looped` and the beat has more cycles than the axis, the loop gets the rest.
    `serial` numbers the recurrences along a row, for each of their nodes.
    """

    def __init__(
        self, phases: Phases, looped: Collection[Node], serial: Mapping[Node, int]
    ) -> None:
        self._phases, self._folding, self._looped = phases, phases.folding, looped
        self._serial, self._results = serial, dict[Node, tuple[int | None, Axis]]()
        # The least value and its position come from one circuit.
        self._argmin = cache(self._least_and_position)

    def value(self, node: Node, *operands: Expr) -> Expr:
        match node.detail:
            case Index(axis):
                return confine(self._position(axis), node.range)
            case Below(axis):
                return self.below(axis, operands[0])
            case Stack(axes):
                return self._stack(operands, axes)
            case Slide(axis, offset):
                return self._slide(operands[0], axis, offset, operands[1], self._serial.get(node))
            case Take(axis):
                whole = self._take(operands[0], axis, operands[1], node)
            case Reduce(axis, "sum"):
                whole = self._sum(operands[0], axis, node)
            case Reduce(axis, "max"):
                whole = self._greatest(operands[0], axis, node)
            case Reduce(axis, kind):
                least = self._argmin(operands[0].node, axis, self._folding.lane_axes(node.axes))
                whole = least[kind == "argmin"]
        held = self._held(confine(whole, node.range), axis, node)
        if node in self._serial:
            self._results[held.node] = self._serial[node], axis
        return held

    @named("in_range")
    def below(self, axis: Axis, limit: Expr) -> Expr:
        """One small table for all lanes, in place of a comparator each."""
        if not (lanes := self._folding.lane_axis(axis)) or limit.axes:
            return self._position(axis) < limit
        passed = (limit - self._cycle(axis) * lanes.size).saturate(0, lanes.size)
        return unpack_lanes(lookup(passed, lambda count: (1 << count) - 1), FLAG, (lanes,))

    def _cycle(self, axis: Axis) -> Expr:
        digit = self._folding.digit.get(axis)
        return as_expr(0) if digit is None else self._phases.digits[digit]

    @named("at_cycle")
    def _at(self, axis: Axis, cycle: int) -> Expr:
        return self._cycle(axis) == cycle

    @named("position")
    def _position(self, axis: Axis) -> Expr:
        lanes = self._folding.lane_axis(axis)
        return self._joined(as_lanes(range(lanes.size), lanes) if lanes else as_expr(0), axis)

    def _joined(self, lane: Expr, axis: Axis) -> Expr:
        """The position of `lane` in this cycle."""
        count, cycle = self._folding.lanes(axis), self._cycle(axis)
        if count > 1 and count.bit_count() == 1 and cycle.constant is None:
            return pack([lane, cycle], [Range(0, count - 1), cycle.range])
        return cycle * count + lane

    def _stack(self, values: Values, axes: Sequence[Axis]) -> Expr:
        block = np.array(values, object).reshape([each.size for each in axes])
        if self._folding.digits(axes) and all(each.constant is not None for each in values):
            return self._table(block, axes)

        def laid(part: np.ndarray, axes: Sequence[Axis]) -> Expr:
            axis, count = axes[0], self._folding.lanes(axes[0])
            rows = [laid(each, axes[1:]) for each in part] if axes[1:] else [*part]
            chosen = [pick(self._cycle(axis), rows[lane::count]) for lane in range(count)]
            lanes = self._folding.lane_axis(axis)
            return as_lanes(chosen, lanes) if lanes else chosen[0]

        return laid(block, axes)

    def _table(self, block: np.ndarray, axes: Sequence[Axis]) -> Expr:
        """One word for each phase, which has every lane's constant."""
        numbers = np.frompyfunc(lambda each: each.constant, 1, 1)(block)
        bounds, ordered = Range(numbers.min(), numbers.max()), sorted(axes)
        numbers = numbers.transpose([axes.index(each) for each in ordered])
        cycles, lanes = (
            [self._cycle(each) for each in ordered],
            [*map(self._folding.lanes, ordered)],
        )
        row = as_expr(0)
        for cycle in cycles:
            row = row * (cycle.range.hi + 1) + cycle

        def word(row: int) -> int:
            at = np.unravel_index(row, [each.range.hi + 1 for each in cycles])
            places = (range(c * n, c * n + n) for c, n in zip(at, lanes, strict=True))
            own = (
                numbers[*np.minimum(each, np.subtract(numbers.shape, 1))]
                for each in product(*places)
            )
            return sum(each % (1 << bounds.width) << n * bounds.width for n, each in enumerate(own))

        words, left = lookup(row, word), self._folding.lane_axes(ordered)
        return unpack_lanes(words, bounds, left) if left else confine(words, bounds)

    def _slide(self, value: Expr, axis: Axis, offset: int, fill: Expr, loop: int | None) -> Expr:
        lanes, count = self._folding.lane_axis(axis), self._folding.lanes(axis)
        cycle, stride = self._cycle(axis), self._folding.stride(self._folding.digit.get(axis, 0))

        def own(vector: Expr, lane: int) -> Expr:
            return lane_of(vector, lanes, lane) if lanes else vector

        @cache
        @named("in_range")
        def exists(first: int, stop: int) -> Expr:
            # Beyond the axis nothing counts, so no lane needs to stop there.
            return (cycle >= first) & (cycle < stop if offset > 0 else 1)

        picks = []
        for lane in range(count):
            ahead, source = divmod(lane + offset, count)
            found = exists(-ahead, -(-(axis.size - lane - offset) // count))
            if found.constant is not None and not (found.constant and ahead):
                picks.append((value, source) if found.constant else (fill, lane))
                continue
            there = own(value, source)
            if ahead < 0:
                there = previous(there, -ahead * stride)
            else:
                there = self._following(there, ahead * stride, (loop, axis))
            picks.append((where(found, there, own(fill, lane)), 0))
        return gather(picks, along=lanes, onto=lanes) if lanes else picks[0][0]

    def _following(self, value: Expr, cycles: int, reductions: tuple[int | None, Axis]) -> Expr:
        """`value` later in the same beat. What it makes of its loop's `reductions` is built again.

        Those are ready only as the beat starts, which is too late for a look-ahead. But they hold
        still, so it is enough to look ahead at the other operands.
        """
        later: dict[Node, Node] = {}

        def ahead(node: Node) -> Node:
            if node not in later and not node.timeless:
                return following(Expr(node), cycles).node
            return later.get(node, node)

        for node in cone([value.node], lambda _: cycles > 0 and reductions[0] is not None):
            if self._results.get(node) == reductions:
                later[node] = node
            elif not later.keys().isdisjoint(node.inputs()):
                later[node] = replace(node, operands=(*map(ahead, node.operands),))
        return Expr(ahead(value.node))

    def _padded(self, value: Expr, axis: Axis, neutral: int) -> Expr:
        """`value`, with `neutral` in the lanes and cycles that lie beyond the axis."""
        if (self._cycle(axis).range.hi + 1) * self._folding.lanes(axis) == axis.size:
            return value
        return where(self.below(axis, as_expr(axis.size)), value, neutral)

    def _tree(
        self,
        values: Values,
        axis: Axis,
        combine: Callable[[Values, Values, int], Values],
        *,
        pad: int | None = None,
    ) -> Values:
        """Combine neighbouring lanes level by level. An odd one meets `pad`, or else itself."""
        lanes, level = self._folding.lane_axis(axis), 0
        while lanes:
            count = lanes.size
            half = Axis(f"{axis.name} pairs", -(-count // 2)) if count > 2 else None
            even, odd = (
                [
                    gather(
                        [
                            (each, min(n, count - 1)) if n < count or pad is None else (pad, 0)
                            for n in range(side, count + count % 2, 2)
                        ],
                        along=lanes,
                        onto=half,
                    )
                    for each in values
                ]
                for side in (0, 1)
            )
            values, lanes, level = combine(even, odd, level), half, level + 1
        return values

    def _accumulators(
        self, axis: Axis, ranges: Sequence[Range], axes: tuple[Axis, ...]
    ) -> list[Loop]:
        interval = self._folding.stride(self._folding.digit[axis])
        return [Loop(each, interval=interval, axes=axes) for each in ranges]

    def _over_cycles(
        self, part: Expr, axis: Axis, node: Node, combine: Callable[[Expr], Expr]
    ) -> Expr:
        """`combine` gets what it gave in the axis's cycle before."""
        if axis not in self._folding.digit:
            return part
        bounds = Range.of_bits(node.range.width, signed=node.range.signed)
        [so_far] = self._accumulators(axis, [bounds], self._folding.lane_axes(node.axes))
        return so_far.close(combine(so_far.previous).wrap_to(bounds))

    def _sum(self, value: Expr, axis: Axis, node: Node) -> Expr:
        """Sums on the way may wrap round; the last is in range all the same."""
        [part] = self._tree(
            [self._padded(value, axis, 0)], axis, lambda a, b, _: [a[0] + b[0]], pad=0
        )
        first = self._at(axis, 0)
        return self._over_cycles(part, axis, node, lambda held: where(first, 0, held) + part)

    def _greatest(self, value: Expr, axis: Axis, node: Node) -> Expr:
        def greater(a: Expr, b: Expr) -> Expr:
            return a | b if node.range == FLAG else maximum(a, b)

        value, first = self._padded(value, axis, node.range.lo), self._at(axis, 0)
        [part] = self._tree([value], axis, lambda a, b, _: [greater(a[0], b[0])])
        return self._over_cycles(
            part, axis, node, lambda held: where(first, part, greater(held, part))
        )

    def _least_and_position(self, value: Node, axis: Axis, axes: tuple[Axis, ...]) -> Values:
        def match(a: Values, b: Values, level: int) -> Values:
            second = b[0] < a[0]
            low = where(second, b[1], a[1])
            return minimum(a[0], b[0]), pack(
                [low, second], [Range.of_bits(level), FLAG]
            ) if level else second

        padded = self._padded(Expr(value), axis, value.range.hi)
        least, lane = self._tree([padded, as_expr(0)], axis, match)
        found = least, self._joined(narrow(lane, Range(0, self._folding.lanes(axis) - 1)), axis)
        if axis not in self._folding.digit:
            return found
        loops = self._accumulators(axis, [each.range for each in found], axes)
        better = self._at(axis, 0) | (least < loops[0].previous)
        pairs = zip(loops, found, strict=True)
        return [loop.close(where(better, each, loop.previous)) for loop, each in pairs]

    def _take(self, value: Expr, axis: Axis, position: Expr, node: Node) -> Expr:
        """Cycles before the position's own give some other value, and later ones keep its."""
        lanes, count = self._folding.lane_axis(axis), self._folding.lanes(axis)
        base = self._cycle(axis) * count
        if position.constant is not None:
            part = lane_of(value, lanes, position.constant % count) if lanes else value
            if position.constant >= base.range.hi:
                return part
        else:
            lane = position if count.bit_count() == 1 else position - base
            [part] = self._tree([value], axis, lambda a, b, n: [where(lane.bits(n), b[0], a[0])])
        return self._over_cycles(part, axis, node, lambda held: where(position < base, held, part))

    def _held(self, whole: Expr, axis: Axis, node: Node) -> Expr:
        """A result of the axis's last cycle, for every cycle of the next beat."""
        if (digit := self._folding.digit.get(axis)) is None:
            return whole
        own = self._folding.digits(node.axes)
        cycles = self._folding.cycles(axis)
        if node in self._looped and len(self._folding.radices) == 1 and cycles < self._phases.count:
            ready = previous(whole, when=self._at(axis, cycles - 1))
            return previous(ready, self._phases.count - cycles)
        if digit < min(own, default=digit + 1):
            return self._phases.earlier(whole, own)
        # It changes with a faster digit, so its values go round while this one counts.
        [round_] = self._accumulators(axis, [node.range], self._folding.lane_axes(node.axes))
        round_.close(where(self._phases.last([digit]), whole, round_.previous))
        return previous(round_.previous, self._phases.count - self._folding.stride(digit + 1))
