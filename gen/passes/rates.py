"""Turns a graph of samples into one of beats, which has only the values that are kept.

With `--unroll 2`, a stream that is decimated by 4 has one lane, and a beat for every two beats:

    input samples    0 1 | 2 3 | 4 5 | 6 7
    decimated        0         | 4

Arithmetic whose result is only ever decimated moves behind the decimation, as far back as the
delays and loops that feed it. Each of those delays is then a short one, a choice of beat and lane,
and a long one at the lower rate. That is a filter's polyphase form.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product
from math import gcd
from typing import NamedTuple

from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import DatapathError, Range, as_expr
from rasterloom.gen.ir.frames import WHOLE, Anchor, Feedback, Inside
from rasterloom.gen.ir.graph import Node, Op, reachable
from rasterloom.gen.ir.limits import MOST_OPERATIONS
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.ir.streams import Decimated, Delayed, Gathered, levels
from rasterloom.gen.passes.recurrences import units
from rasterloom.gen.passes.sharing import share


class Pace(NamedTuple):
    """The inputs' samples in a beat, and the cycles that such a beat may take."""

    unroll: int
    fold: int = 1

    def lanes(self, level: int) -> int:
        return self.unroll // gcd(self.unroll, level + 1)

    def beats(self, level: int) -> int:
        """Those of the inputs, for each of a stream of this level."""
        return (level + 1) // gcd(self.unroll, level + 1)


class InBeats:
    """In the new graph, each lane has nodes of its own, and delays and taps count beats.

    The `outputs` are streams of one `level`.

    Attributes:
        traced: all of their channels, as they were given.
        roots: for each output, the channels of each of its lanes in turn.
        levels: the rates that it has, the highest first. Each divides the one before.
    """

    def __init__(self, outputs: Sequence[Sequence[Node]], level: int, pace: Pace) -> None:
        self.traced = [each for channels in outputs for each in channels]
        roots = share(self.traced)
        self.pace, self._level, nodes = pace, level, reachable(roots)
        if (operations := len(nodes) * pace.lanes(level)) > MOST_OPERATIONS:
            raise InputError(
                f"the circuit would have {operations:,} operations, and {MOST_OPERATIONS:,} is the "
                "limit; use less --unroll, or a shorter history"
            )
        self._own, self._made = levels(nodes), dict[tuple[Node, int, int], Node]()
        varying = [unit for unit in units(nodes) if unit[0] in self._own]
        self._built = self._rates(varying, roots)
        self.levels = sorted({0, level}.union(*self._built.values()))
        for faster, slower in pairwise(self.levels):
            if (slower + 1) % (faster + 1):
                raise DatapathError(
                    f"this has streams that are decimated by {faster + 1} and by {slower + 1}; "
                    "let each decimation be a multiple of the one before",
                    next(node for node, own in self._built.items() if slower in own).source,
                )
        self._open: list[tuple[Node, Node, int]] = []
        for unit in varying:
            for rate in self._built[unit[0]]:
                for lane, node in product(range(pace.lanes(rate)), unit):
                    with attributed_to(node.source):
                        self._made[node, rate, lane] = self._lane(node, rate, lane)
        for tap, source, lane in self._open:
            tap.operands = (self._made[source, tap.detail.level, lane],)
        shared = dict(zip(self.traced, roots, strict=True))
        places = (e for own in outputs for e in product(range(pace.lanes(level)), own))
        self.roots = share([self._value(shared[each], level, lane) for lane, each in places])

    def _rates(self, varying: Sequence[list[Node]], roots: Sequence[Node]) -> dict[Node, set[int]]:
        """The levels at which each node is built."""
        wanted = defaultdict[Node, set[int]](set, {each: {self._level} for each in roots})
        built = {}
        for unit in reversed(varying):
            first, own = unit[0], self._own[unit[0]]
            whole = len(unit) > 1 or first.op is Op.INPUT or own in wanted[first]
            whole |= isinstance(first.detail, Feedback | Inside)
            rates = {own} if whole and not isinstance(first.detail, Delayed) else wanted[first]
            for node in unit:
                built[node] = rates
                for each in node.operands:
                    wanted[each] |= {own} if isinstance(node.detail, Delayed) else rates
        return built

    def _lane(self, node: Node, level: int, lane: int) -> Node:
        lanes = self.pace.lanes(level)
        if node.op is Op.INPUT:
            return replace(node, detail=f"beat.pixels.{lane}.{node.detail.partition('.')[2]}")
        match node.detail:
            case Delayed(by):
                return self._tap(node.operands[0], by, level, lane)
            case Inside(offset=int(offset)):
                always = _anchored(as_expr(1).node, level)
                return _delayed(always, -((lane + offset) // lanes), level)
            case Feedback(columns=columns):
                ahead, lane = divmod(lane + columns, lanes)
                if not ahead:
                    return self._made[node.operands[0], level, lane]
                tap = replace(node, operands=(), detail=replace(node.detail, columns=ahead))
                self._open.append((tap, node.operands[0], lane))
                return tap
            case Decimated() | Anchor():
                return _anchored(self._value(node.operands[0], level, lane), level)
        return replace(node, operands=(*(self._value(n, level, lane) for n in node.operands),))

    def _value(self, node: Node, level: int, lane: int) -> Node:
        if node not in self._own:
            return node
        return self._made.get((node, level, lane)) or self._tap(node, 0, level, lane)

    def _tap(self, source: Node, by: int, level: int, lane: int) -> Node:
        """`source`, `by` of its own samples before the one that is in this lane at this level."""
        own, pace = self._own[source], self.pace
        beat, lane = divmod(lane * (level + 1) // (own + 1) - by, pace.lanes(own))
        behind = pace.beats(level) // pace.beats(own) - 1 - beat
        value = self._made[source, own, lane]
        for faster, slower in pairwise(each for each in self.levels if own <= each <= level):
            behind, before = divmod(behind, pace.beats(slower) // pace.beats(faster))
            value = Node(Op.FRAME, (value,), value.range, Gathered(before, slower))
        return _delayed(value, behind, level)


def _anchored(node: Node, level: int) -> Node:
    return Node(Op.FRAME, (node,), node.range, Anchor(level, WHOLE))


def _delayed(node: Node, beats: int, level: int) -> Node:
    bounds = Range(min(node.range.lo, 0), max(node.range.hi, 0))
    return Node(Op.FRAME, (node,), bounds, Delayed(beats, level)) if beats else node
