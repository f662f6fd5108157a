"""A planned kernel as an `Engine` takes it: its ports, their walkers, and its datapath."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import gcd, lcm, prod
from typing import Any, NamedTuple

from rasterloom.gen.ir import Expr, Range, Record, as_expr, maximum, minimum, where
from rasterloom.gen.ir.buffers import Array, Program
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.graph import Axis, Node, reachable
from rasterloom.gen.job.circuit import Buffer, Demand, Nest, Run, Step, Transfers, Trip, pieces
from rasterloom.gen.job.circuit.loops import ONLY_STEP
from rasterloom.gen.job.compiler.counters import Counters, all_of, positional
from rasterloom.gen.job.compiler.datapath import Datapath
from rasterloom.gen.job.compiler.graph import TRIP, Graph
from rasterloom.gen.job.compiler.loops import Lag, later
from rasterloom.gen.job.compiler.routes import Route
from rasterloom.gen.job.compiler.search import Plan
from rasterloom.hdl.memory import Format, MemoryBus

# Rows are padded to a multiple of this at least, so that most kernels lay a buffer out alike.
_USUAL_PITCH = 64
_TWINS = ("even", "odd")


@dataclass(frozen=True, eq=False)
class Port:
    """One stream to or from memory. It moves at `lag`."""

    name: str
    route: Route
    lag: Lag
    element: Format
    lanes: int


class Compiled(NamedTuple):
    """A kernel, and the plan that was chosen for it.

    Attributes:
        defaults: the settings after reset.
        strip: the multiple to which the last two axes of each buffer are padded, if one was given.
    """

    program: Program
    graph: Graph
    plan: Plan
    bus: MemoryBus
    defaults: Record
    switches: Mapping[str, str]
    strip: int | None


class CompiledNest(Nest):
    """The `sizes` are the settings that give the lengths of the inputs' axes."""

    def __init__(self, name: str, compiled: Compiled) -> None:
        program, graph, plan, bus, self._defaults, self.switches, self._strip = compiled
        self.name, self._graph, self._plan, self._bus = name, graph, plan, bus
        self._loops = plan.timing.loops
        self.lanes, self.strip = self._loops.lanes, self._strip or lcm(_USUAL_PITCH, bus.beat_bytes)
        self.sizes = (*dict.fromkeys(axis.name for each in program.inputs for axis in each.axes),)
        self.trip = {TRIP: graph.sequencing.word.shape} if graph.sequencing else {}
        now = self._loops.now
        self.reads = (*(self._port(n, r, later(now, 0, p)) for n, (r, p) in enumerate(plan.reads)),)
        self.writes = (*(self._port(n, *each) for n, each in enumerate(plan.writes)),)

        self._arrays = {each.name: each for each in (*program.inputs, *program.outputs)}
        self.operands, self.results = (
            (*map(self._buffer, e),) for e in (program.inputs, program.outputs)
        )
        twins = {f"{each.name}_{twin}": each for each in graph.scratch for twin in _TWINS}
        self._arrays |= twins
        self.scratch = (*(self._buffer(each._replace(name=name)) for name, each in twins.items()),)
        self._multiples = defaultdict[tuple[Array, int], int](lambda: 1)
        for port in (*self.reads, *self.writes):
            for at, index in enumerate((access := port.route.access).indices):
                if isinstance(index, Axis):
                    grain = self._loops.levels[self._loops.of([index])[0]].grain
                    self._multiples[access.array, at] = lcm(
                        self._multiples[access.array, at], grain
                    )

    def _port(self, number: int, route: Route, lag: Lag) -> Port:
        array = route.access.array
        lanes = (
            route.lanes // route.parts
            if array.axes
            else self._bus.data_bits // route.access.storage
        )
        return Port(f"{array.name}_{number}", route, lag, _format(array), lanes)

    def _buffer(self, array: Array) -> Buffer:
        switch, *others = {
            e.route.need.switch for e in self.reads if e.route.access.array == array
        } or {None}
        switch = switch if switch in self.switches and not others else None
        return Buffer(
            array.name, _format(array), switch=switch, axes=(*(a.name for a in array.axes),)
        )

    def _padding(self, array: Array) -> list[int]:
        """What each side is a multiple of. A matrix's further rows only lengthen its end."""
        count = len(array.axes)
        padded = 2 if self._strip or count == 2 else 1
        usual = [self.strip if at >= count - padded else 1 for at in range(count)]
        return [lcm(each, self._multiples[array, at]) for at, each in enumerate(usual)]

    def _fixed(self, settings: Mapping[str, int]) -> Record:
        return Record(**{**vars(self._defaults), **settings})

    def lengths(self, settings: Mapping[str, int]) -> dict[Axis, int]:
        fixed = self._fixed(settings)
        return {
            axis: positional(node, fixed).range.lo for axis, node in self._graph.lengths.items()
        }

    def suits(self, settings: Mapping[str, int]) -> bool:
        return min(self.lengths(settings).values()) >= 1

    def sides(self, buffer: Buffer, settings: Record) -> Sequence[Any]:
        axes = self._arrays[buffer.name].axes
        return [positional(self._graph.lengths[each], settings) for each in axes] or [1]

    def multiples(self, buffer: Buffer) -> Sequence[int]:
        array = self._arrays[buffer.name]
        return self._padding(array) if array.axes else [self._bus.beat_bytes]

    def extent(self, buffer: Buffer, settings: Mapping[str, int]) -> tuple[Any, Any]:
        sides = self.sides(buffer, self._fixed(settings))
        return (*(as_expr(each).range.lo for each in sides),), (*self.multiples(buffer),)

    def shape_for(self, operands: Sequence[Sequence[int]], planes: int | None) -> tuple[int, ...]:
        found = {
            axis: length
            for buffer, shape in zip(self.operands, operands, strict=True)
            for axis, length in zip(buffer.axes or (), shape, strict=True)
        }
        return (*(found[each] for each in self.sizes),)

    @property
    def usual(self) -> tuple[int, ...]:
        """A little over a tile, or a beat, along each axis."""
        grains = {a.name: e.grain for e in self._loops.levels for a in e.axes if not e.within}
        return (*(grains.get(each, 1) + 3 for each in self.sizes),)

    @property
    def repeating(self) -> set[str]:
        nodes = reachable([self._graph.sequencing.times]) if self._graph.sequencing else []
        return {each.detail.split(".")[1] for each in nodes if isinstance(each.detail, str)}

    def _flag(self, name: str, settings: Record) -> Expr:
        assert self._graph.sequencing
        own = positional(self._graph.sequencing.flags[name.removeprefix("not ")], settings)
        return ~own if name.startswith("not ") else own

    def _trips(self, port: Port) -> str | None:
        access = port.route.access
        is_state = access.array in self._graph.scratch and not access.writes
        return "not first" if is_state else self._graph.trips.get(access.array)

    def _moves(self, port: Port, settings: Record) -> Expr:
        trips, switch = self._trips(port), port.route.need.switch
        in_trip = self._flag(trips, settings) if trips else as_expr(1)
        return in_trip & (getattr(settings, switch) if switch else 1)

    def _counters(self, settings: Record, steps: Sequence[Step] = ()) -> Counters:
        return Counters(self._loops, self._graph.lengths, settings, steps)

    def _due(self, port: Port, counters: Counters, settings: Record) -> Expr:
        """Whether the port takes part in this beat, if that is one of its pass."""
        at, route = counters.at(port.lag), port.route
        shared = (n for n in route.used if not self._loops.levels[n].is_exact)
        own = (at.steps[n].index < counters.own_count(n, route.access.axes) for n in shared)
        once = at.last(route.once) if route.access.writes else at.first(route.once)
        if route.parts > 1:
            level = self._loops.innermost
            once = at.last(route.once - {level}) & (at.steps[level].index < route.parts)
        return all_of([once, self._moves(port, settings), *own])

    def counts(self, settings: Record) -> Sequence[Expr]:
        return self._counters(settings).counts

    def walk(self, port: Port, settings: Record) -> list[Expr]:
        route, counters = port.route, self._counters(settings)
        counts = [counters.own_count(each, route.access.axes) for each in route.walked]
        return counts + [as_expr(route.lanes)] * route.turned

    def run(self, port: Port, steps: Sequence[Step], settings: Record) -> Run:
        route, access, counters = port.route, port.route.access, self._counters(settings)
        at = defaultdict(lambda: ONLY_STEP, zip(route.walked, steps, strict=False))

        def index(axis: Axis) -> Expr:
            lane = steps[-1].index if route.turned and self._loops.is_wide([axis]) else 0
            return counters.first_index(axis, at) + lane

        def inside(node: Node, length: Expr) -> Expr:
            """It is so already, but for steps beyond an axis's end and jobs that are not valid."""
            place = positional(node, settings, index)
            is_sure = all(each.range.lo > 0 for each in self._graph.lengths.values())
            if is_sure and not any(map(self._loops.overruns, node.axes)):
                return confine(place, Range(0, length.range.hi - 1))
            return minimum(maximum(place, 0), length - 1)

        places, each_beat = [], self._bus.data_bits // access.storage
        sides = zip(access.array.axes, access.indices, self._padding(access.array), strict=True)
        for number, (axis, own, multiple) in enumerate(sides, 1):
            length, unit = counters.lengths[axis], each_beat if number == len(access.indices) else 1
            place = inside(own, length) if isinstance(own, Node) else index(own)
            places.append(
                (place >> unit.bit_length() - 1, pieces(length, multiple) * (multiple // unit))
            )
        elements = counters.own_count(route.run, access.axes) * self._loops.levels[route.run].stride
        length = maximum((elements >> each_beat.bit_length() - 1) - 1, 0)
        return Run(self._page(port, settings), places, length, self._moves(port, settings))

    def _page(self, port: Port, settings: Record) -> Expr:
        array, _, writes = port.route.access
        if array not in self._graph.scratch:
            return as_expr(getattr(settings, f"{array.name}_page"))
        even, odd = (getattr(settings, f"{array.name}_{each}_page") for each in _TWINS)
        return where(self._flag("odd", settings) ^ writes, odd, even)

    def demand(self, steps: Sequence[Step], bubbles: int, settings: Record) -> Demand:
        counters = self._counters(settings, steps)
        pauses = (
            where(counters.at(lag).ends[level], self._pause(counters, distance, bubbles), 0)
            for lag, level, distance in self._plan.pauses
        )
        ports = {
            p: counters.at(p.lag).active & self._due(p, counters, settings) for p in self.reads
        }
        ports |= {each: self._moves(each, settings) for each in self.writes}
        return Demand(ports, maximum(0, *pauses))

    @staticmethod
    def _pause(counters: Counters, distance: Lag, most: int) -> Expr:
        return (most + 1 - counters.beats(distance)).saturate(0, most)

    @property
    def _ends_with_its_writes(self) -> bool:
        """Whether all writers take the last beat, so that none need be told when to stop."""
        is_plain = not self.trip and all(len(each.axes) <= 1 for each in self._loops.levels)
        return is_plain and all(each.lag == self._plan.lag for each in self.writes)

    def datapath(self, beat: Record, settings: Record) -> Record:
        ports = {(each.route.access, each.lag[0]): each.name for each in self.reads}

        def operand(route: Route, number: int) -> Any:
            return getattr(beat, ports[route.access, number])

        counters, results = self._counters(settings), Record()
        built = Datapath(self._plan.timing, counters, settings, operand)
        for port, (lanes, _) in zip(self.writes, built.results.values(), strict=True):
            at, values = counters.at(port.lag), [*lanes, *[0] * (port.lanes - len(lanes))]
            keep = at.begun if self._ends_with_its_writes else at.active
            setattr(
                results,
                port.name,
                Record(values=values, keep=keep & self._due(port, counters, settings)),
            )
        if not self._ends_with_its_writes:
            end = counters.at(built.lag)
            word = confine(built.report, Range.of_bits(self._graph.report.range.width))
            results.report = Record(word=word, keep=end.active & end.ends[0])
        return results

    def trips(self, settings: Mapping[str, int], bus: MemoryBus, bubbles: int) -> Iterator[Trip]:
        """An iteration is taken to go on to its limit."""
        fixed, sequencing = self._fixed(settings), self._graph.sequencing
        counters = self._counters(fixed)
        counts = [each.range.lo for each in counters.counts]
        beats = prod(counts) * (1 + self._plan.lag[0])
        waits = defaultdict[tuple[int, int], int](int)
        for lag, level, distance in self._plan.pauses:
            each = self._pause(counters, distance, bubbles).range.lo * prod(counts[: level + 1])
            waits[level, sum(lag[level + 1 :])] = max(waits[level, sum(lag[level + 1 :])], each)
        idle = sum(waits.values()) * (1 + self._plan.lag[0])
        behind = counters.beats((0, *self._plan.lag[1:])).range.lo

        def transfers(ports: Sequence[Port], kinds: set[str | None]) -> list[Transfers]:
            on = (e for e in ports if not (name := e.route.need.switch) or getattr(fixed, name))
            return [self._transfers(e, counters, bus) for e in on if self._trips(e) in kinds]

        count = (
            -(-positional(sequencing.times, fixed).range.lo // sequencing.chain)
            if sequencing
            else 1
        )
        ends = [
            (1, "first", "not last"),
            (count - 2, "not first", "not last"),
            (1, "not first", "last"),
        ]
        for times, *kinds in ends if count > 1 else [(1, "first", "last")]:
            sides = (transfers(each, {None, *kinds}) for each in (self.reads, self.writes))
            yield Trip(times, beats, idle, behind, *sides)

    def _transfers(self, port: Port, counters: Counters, bus: MemoryBus) -> Transfers:
        route = port.route
        counts = [
            counters.own_count(n, route.access.axes).range.lo for n in range(len(counters.counts))
        ]
        beats, stalls = (f(counts, bus.data_bits) for f in (route.run_beats, route.stalls))
        pitch = gcd(
            self.strip * route.access.storage // bus.data_bits,
            beats * self._loops.levels[route.run].within,
        )
        pauses = 0 if route.access.writes else route.pauses(counts, bus.data_bits, bus.queue_beats)
        return Transfers(route.runs(counts), beats, pauses, stalls, pitch, steady=not route.once)

    def described(self) -> dict[str, Any]:
        loops = self._loops
        tiles = {each.axes[0].name: each.grain for each in loops.levels if each.within}
        order = [*dict.fromkeys(each.axes[0].name for each in loops.levels[:0:-1])][::-1]
        chain = {"chain": self._graph.sequencing.chain} if self._graph.sequencing else {}
        return {
            "values_per_cycle": self.lanes,
            "order": order,
            "tiles": tiles,
            "passes": 1 + self._plan.lag[0],
            **chain,
        }


def _format(array: Array) -> Format:
    return Format(array.storage, array.bounds.width, array.bounds.signed)
