"""Folds the sums of a graph of beats, and cuts it into islands that each keep their own pace.

No later beat can be counted on to push a result out of a stream. So a folded sum is whole in the
last cycle of its own beat, and only then. Another that needs it in every cycle goes into the next
island, as does all that runs at a lower rate. Everything else is as late as its readers allow, so
that a value crosses before its delays, and not as all of their taps.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rasterloom.gen.ir import Expr, Range
from rasterloom.gen.ir.along import Reduce
from rasterloom.gen.ir.frames import Coefficient, Sum, frame_op
from rasterloom.gen.ir.graph import Node, Op, reachable
from rasterloom.gen.ir.reductions import multiples
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.ir.streams import Delayed, Gathered, levels
from rasterloom.gen.passes.rates import Pace
from rasterloom.gen.passes.recurrences import units
from rasterloom.gen.passes.sums import choose_sums


class Island(NamedTuple):
    """It builds `nodes`, in that order, and hands on the values that are `leaving`."""

    level: int
    nodes: list[Node]
    leaving: list[Node]


def fold_sums(roots: list[Node], pace: Pace) -> list[Node]:
    """Each may take all the cycles that a beat of its rate has, and takes no more than help."""
    nodes = reachable(roots)
    rates, term, cycles = levels(nodes), multiples(nodes), {}
    for node in (each for each in rates if isinstance(each.detail, Sum)):
        terms = [term(each) for each in node.operands if each.range != Range(0, 0)]
        share = -(-len(terms) // (pace.fold * pace.beats(rates[node])))
        if share == len(terms):
            continue
        cycles[node], weights = -(-len(terms) // share), [weight for _, weight in terms]
        with attributed_to(node.source):  # Hidden weights make the terms alike.
            bounds = Range(min(weights), max(weights))
            products = (Expr(value) * frame_op(Coefficient(by), [], bounds) for value, by in terms)
            node.operands = tuple(each.node for each in products)
    return choose_sums(roots, 1, own=cycles)


def islands(roots: Sequence[Node], rates: Sequence[int]) -> list[Island]:
    """In order. Each of the `rates` has at least one, and the `roots` leave the last."""
    nodes = reachable(roots)
    level, ordered = levels(nodes), units(nodes)
    # Twice the number of a value's earliest island at its rate, and 1 if only a last cycle has it.
    time: dict[Node, int] = {}
    for unit in ordered:
        latest = max((time.get(each, 0) for node in unit for each in node.operands), default=0)
        if isinstance(unit[0].detail, Reduce):
            latest = latest + 1 | 1
        time |= dict.fromkeys(unit, 0 if isinstance(unit[0].detail, Gathered) else latest)
    places = sorted({(rate, 0) for rate in rates} | {(level[n], time[n] // 2) for n in level})

    wanted = defaultdict[Node, set[int]](set, {each: {len(places) - 1} for each in roots})
    homes: dict[Node, set[int]] = {}
    for unit in reversed(ordered):
        first, readers = unit[0], set[int]().union(*(wanted[each] for each in unit))
        if first.op is Op.INPUT:
            own = {0}
        elif isinstance(first.detail, Gathered):
            own = {places.index((level[first], 0)) - 1}
        elif isinstance(first.detail, Reduce):
            own = {places.index((level[first], time[first] // 2))}
        elif first not in level or first.axes or isinstance(first.detail, Delayed):
            own = readers  # Each island that reads it builds its own.
        else:
            own = {min(readers)}
        for node in unit:
            homes[node] = own
            for each in node.operands:
                wanted[each] |= own

    found = []
    for number, (rate, _) in enumerate(places):
        leaving = [each for each in nodes if max(homes[each]) <= number < max(wanted[each])]
        built = [node for unit in ordered for node in unit if number in homes[node]]
        found.append(Island(rate, built, [*roots] if number == len(places) - 1 else leaving))
    return found
