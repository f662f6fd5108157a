"""Rewrites a program so that one pass of nested loops can do it.

An iteration becomes a chain of copies of its step, between scratch buffers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from rasterloom.gen.ir import Expr, Range, as_expr, pack, unpack, variable, where
from rasterloom.gen.ir.buffers import (
    Array,
    Iterated,
    Iteration,
    Load,
    Program,
    frame_node,
)
from rasterloom.gen.ir.expr import FLAG, confine
from rasterloom.gen.ir.graph import Axis, Node, reachable, rewrite
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.job.compiler.indexing import Indexing, position
from rasterloom.gen.job.compiler.routes import Access
from rasterloom.gen.job.compiler.savings import cheaper
from rasterloom.gen.passes.sharing import share

# The setting that the core itself changes between trips. No argument can have a capital letter.
TRIP = "Trip"
# The trips through memory in which a buffer moves, if not in all.
Trips: TypeAlias = Literal["first", "not first", "last", "not last"]


class Sequencing(NamedTuple):
    """How a job goes from trip to trip. Each does `chain` steps, of so many `times` in all.

    Attributes:
        flags: whether this is the `first` trip, the `last`, and an `odd` one.
        word: the range of the setting `TRIP`, which is 0 in a job's first trip.
    """

    chain: int
    times: Node
    flags: Mapping[str, Node]
    word: Range


@dataclass(frozen=True)
class Graph:
    """A `Program` with no `Take` and no `Iterated`, whose loads' indices are positional.

    Attributes:
        scratch: arrays of which there are two. A trip reads the one that the trip before wrote.
        hosts: for an axis that must share the loop of another, that other.
        report: a bit that asks for another trip, and above it that trip's setting `TRIP`.
    """

    outputs: Mapping[Access, Node]
    report: Node
    lengths: Mapping[Axis, Node]
    hosts: Mapping[Axis, Axis]
    scratch: Sequence[Array]
    trips: Mapping[Array, Trips]
    sequencing: Sequencing | None

    @property
    def roots(self) -> list[Node]:
        return [*self.outputs.values(), self.report]


def graph_of(program: Program, *, chain: int, unrolled: Axis | None) -> Graph:
    """With lanes along the axis `unrolled`, and so many steps of any iteration in a `chain`."""
    outputs, report, lengths = dict(program.outputs), as_expr(0).node, dict(program.lengths)
    ends = [each for each in reachable(outputs.values()) if isinstance(each.detail, Iterated)]
    scratch, trips, sequencing = [], dict[Array, Trips](), None
    if ends:
        with attributed_to(ends[0].source):
            chained = _Chain(ends[0], program, chain)
        scratch, sequencing, report = [*chained.scratch], chained.sequencing, chained.report.node
        step = [*chained.iteration.results, *filter(None, [chained.iteration.stop])]
        elsewhere = _arrays([*step, *_replaced([*outputs.values()], dict.fromkeys(ends, report))])
        trips |= dict.fromkeys(_arrays(ends[0].operands) - elsewhere, "first")
        trips |= dict.fromkeys(outputs, "last")
        trips |= dict.fromkeys(scratch, "not last")
        final = {each: chained.states[each.detail.number].node for each in ends}
        outputs = dict(zip(outputs, _replaced([*outputs.values()], final), strict=True))
        outputs |= zip(scratch, (each.node for each in chained.states), strict=True)
    indexing = Indexing(lengths, unrolled)
    written = dict(indexing.written(*each) for each in outputs.items())
    *roots, report = share(rewrite(rewrite([*written.values(), report], indexing.rule), cheaper))
    written = dict(zip(written, roots, strict=True))
    return Graph(written, report, lengths, indexing.hosts, scratch, trips, sequencing)


def _arrays(roots: Sequence[Node]) -> set[Array]:
    return {each.detail.array for each in reachable(roots) if isinstance(each.detail, Load)}


def _replaced(roots: list[Node], better: Mapping[Node, Node]) -> list[Node]:
    return rewrite(roots, lambda copy, node: better.get(node, copy))


class _Chain:
    """A trip takes the state through `length` copies of the step. Spare copies pass it on.

    Only at a trip's end is it known that one of its steps was to be the last. That trip is then
    made again, from the same state, as far as that step: so no result depends on the `length`.
    """

    def __init__(self, end: Node, program: Program, length: int) -> None:
        self.iteration: Iteration = end.detail.iteration
        times = Expr(self.iteration.times)
        fields = [
            Range(0, times.range.hi + length),
            FLAG,
            Range(0, length * bool(self.iteration.stop)),
        ]
        word = Range.of_bits(sum(each.width for each in fields))
        done, odd, replayed = unpack(variable(f"settings.{TRIP}", word, steady=True), fields)
        first, ends = done == 0, done + length >= times
        flags = {"first": first.node, "last": (ends | (replayed != 0)).node, "odd": odd.node}
        self.sequencing = Sequencing(length, times.node, flags, word)

        self.scratch = [
            Array(f"state{n}", _in_memory_order(each.axes, program), each.range)
            for n, each in enumerate(self.iteration.states)
        ]
        kept = (
            frame_node(Load(a), [*map(position, a.axes)], a.bounds, a.axes) for a in self.scratch
        )
        self.states = [where(first, Expr(a), b) for a, b in zip(end.operands, kept, strict=True)]
        stopped = as_expr(0)  # after so many steps, if it has
        for copy in range(length):
            active = (done + copy < times) & ((replayed == 0) | (replayed > copy))
            stop = self._step(active)
            stopped = where((stopped == 0) & active & stop, copy + 1, stopped)
        goes_on = stopped == 0
        following = [
            confine(where(goes_on, done + length, done), fields[0]),
            odd ^ goes_on,
            stopped,
        ]
        self.report = pack([(replayed == 0) & ~(goes_on & ends), *following], [FLAG, *fields])

    def _step(self, active: Expr) -> Expr:
        iteration = self.iteration
        given = dict(zip(iteration.states, (each.node for each in self.states), strict=True))
        *results, stop = _replaced([*iteration.results, iteration.stop or as_expr(0).node], given)
        self.states = [where(active, Expr(a), b) for a, b in zip(results, self.states, strict=True)]
        return Expr(stop)


def _in_memory_order(axes: Sequence[Axis], program: Program) -> tuple[Axis, ...]:
    """As a buffer of the program has them, if one does."""
    alike = (each.axes for each in (*program.inputs, *program.outputs) if {*each.axes} == {*axes})
    return next(alike, (*(each for each in program.lengths if each in axes),))
