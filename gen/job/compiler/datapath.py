"""Builds a graph's values, each at its lag, as the datapath of a loop nest."""

from collections.abc import Callable
from functools import cache, partial
from itertools import cycle
from operator import add, sub
from typing import NamedTuple

from rasterloom.gen.ir import (
    Expr,
    Range,
    Record,
    as_expr,
    divide_by,
    maximum,
    minimum,
    pack,
    pick,
    previous,
    total,
    unpack,
    where,
)
from rasterloom.gen.ir.along import Reduce, Slide
from rasterloom.gen.ir.arithmetic import running_sums
from rasterloom.gen.ir.buffers import Load, Prefix
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.graph import Axis, Node, Op
from rasterloom.gen.ir.lanes import as_lanes, gather
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.job.circuit.loops import odometer
from rasterloom.gen.job.circuit.transpose import exchanged, transposed
from rasterloom.gen.job.compiler.counters import Counters, Position, address, all_of, pointwise
from rasterloom.gen.job.compiler.indexing import Near
from rasterloom.gen.job.compiler.loops import DependenceError, Lag, difference, later, latest
from rasterloom.gen.job.compiler.memories import Delay, Ram, Word, by_lanes, counter
from rasterloom.gen.job.compiler.routes import Access, Route
from rasterloom.gen.job.compiler.timing import Spread, Timing, offsets_of

_PACED = 64  # beats, beyond which a recurrence has time enough with no pause
_COMBINE: dict[str, Callable[..., Expr]] = {
    "sum": lambda *terms: total(terms),
    "min": minimum,
    "max": maximum,
}


class Pause(NamedTuple):
    """At `lag`, the steps of the loop at `level` write what is read a `distance` later."""

    lag: Lag
    level: int
    distance: Lag


class Datapath:
    """`operand` gives the lanes that a route reads, in the pass of that number.

    Attributes:
        results: for each access that writes, its lanes in the order of memory, and their lag.
        pauses: where the loops must leave time for paced memories.
        bits: those in all its memories and delays.
    """

    def __init__(
        self,
        timing: Timing,
        counters: Counters,
        settings: Record,
        operand: Callable[[Route, int], list[Expr]],
    ) -> None:
        self._timing, self._counters, self._loops = timing, counters, timing.loops
        self._settings, self._operand = settings, operand
        self._values: dict[tuple[Node, Lag], Expr | None] = {}
        self._delays: dict[tuple[Node, Lag, Lag, bool], Expr] = {}
        self._closings: list[tuple[Node, Callable[[], object]]] = []
        self.pauses: set[Pause] = set()
        self.bits = 0
        self._counter = cache(counter)
        # Beyond the ends of these axes, a value may come from a word that has never been written.
        self._unsafe = {a for n in timing.nodes if n.op is Op.PREVIOUS for a in offsets_of(n)}
        self._unsafe |= {n.detail.host for n in timing.nodes if isinstance(n.detail, Near)}

        self.results = {access: self._result(access, n) for access, n in timing.outputs.items()}
        self.lag = latest([timing.ready[timing.report], *(lag for _, lag in self.results.values())])
        self.report = self._value(timing.report, self.lag)
        while self._closings:
            node, close = self._closings.pop()
            with attributed_to(node.source):
                close()

    def _word(self, node: Node) -> Word:
        return Word(node.range, (self._counters.lane,) * self._loops.is_wide(node.axes))

    def _ram(self, word: Word, depth: int, distance: int | None = 1) -> Ram:
        self.bits += word.bits * depth
        return Ram(word, depth, distance)

    def _value(self, node: Node, lag: Lag, user: Node | None = None) -> Expr:
        """The node at that `lag`. A later pass makes it anew, and does not wait for it."""
        timing = self._timing
        looped = user in timing.cycle and timing.cycle[user] == timing.cycle.get(node)
        if node in timing.positional or (looped and node not in timing.fed):
            return self._made(node, lag)
        own = (lag[0], *timing.ready[node][1:])
        wait = difference(lag, own)
        if wait < self._loops.now or lag[0] < timing.ready[node][0]:
            raise DependenceError("a recurrence needs a result before it is known")
        return self._delayed(node, own, wait, looped=looped)

    def _made(self, node: Node, lag: Lag) -> Expr:
        if (node, lag) not in self._values:
            self._values[node, lag] = None
            with attributed_to(node.source):
                self._values[node, lag] = self._built(node, lag)
        if (value := self._values[node, lag]) is None:
            raise DependenceError("a recurrence needs a result before it is known")
        return value

    def _built(self, node: Node, lag: Lag) -> Expr:
        match node.detail:
            case Load():
                return self._loaded(node, lag)
            case Slide() if len(node.operands) == 1:
                return self._moved(node, lag)
            case Slide(axis, offset):
                there, beyond = self._moved(node, lag), self._value(node.operands[1], lag, node)
                return where(self._counters.has(axis, lag, offset), there, beyond)
            case Reduce(axis, kind):
                return self._reduced(node, axis, kind, lag)
            case Prefix(axis):
                return self._prefix(node, axis, lag)
            case Spread(levels):
                return self._spread(node, levels, lag)
            case Near() as near:
                return self._near(node, near, lag)
        if node.op is Op.PREVIOUS:
            return self._moved(node, lag)
        operands = [self._value(each, lag, node) for each in node.operands]
        return pointwise(node, operands, self._settings, partial(self._counters.index, lag=lag))

    def _delayed(self, node: Node, lag: Lag, wait: Lag, *, looped: bool) -> Expr:
        """Within a recurrence, a delay is read before what goes into it has been built."""
        if not any(wait):
            return self._made(node, lag)
        if (key := (node, lag, wait, looped)) not in self._delays:
            with attributed_to(node.source):
                self._delays[key] = (self._fed_back if looped else self._new_delay)(node, lag, wait)
        return self._delays[key]

    def _new_delay(self, node: Node, lag: Lag, wait: Lag) -> Expr:
        """Taps on one line of delays share it."""
        shorter = (
            each for each in self._timing.waits[node] if latest([each, wait]) == wait != each
        )
        sooner = max(shorter, default=self._loops.now)
        earlier = self._delayed(node, lag, sooner, looped=False)
        return self._wait(self._word(node), earlier, difference(wait, sooner))

    def _varying(self, wait: Lag) -> Lag:
        """The part whose beats depend on the lengths."""
        return (*(n * (self._loops.fixed_beats(level) is None) for level, n in enumerate(wait)),)

    def _fixed_beats(self, wait: Lag) -> int:
        """The beats of the part that does not depend on the lengths."""
        return sum(n * (self._loops.fixed_beats(level) or 0) for level, n in enumerate(wait))

    def _fed_back(self, node: Node, lag: Lag, wait: Lag) -> Expr:
        """A result of a recurrence, for one of its taps. Those that lie close share a memory."""
        word, loops = self._word(node), self._loops
        outermost = next(n for n, steps in enumerate(wait) if steps)
        for sooner in sorted(self._timing.fed.get(node, ()), reverse=True):
            rest = difference(wait, sooner)
            if sooner[outermost] < 1 or any(self._varying(rest)) or self._fixed_beats(rest) < 1:
                continue
            looks_ahead = sum(map(abs, wait)) == 1 and rest[1:] == wait[:-1]
            if min(sooner) >= 0 or looks_ahead:
                value = self._wait(word, self._delayed(node, lag, sooner, looped=True), rest)
                return value if min(sooner) >= 0 else self._head(node, lag, outermost, value)

        beats = self._fixed_beats(wait)
        if not any(self._varying(wait)) and (beats > _PACED or outermost == len(wait) - 1):
            delay = Delay(word, max(beats, 1), strict=True)
            self.bits += word.bits * beats
            self._closings.append((node, lambda: delay.close(self._made(node, lag))))
            return delay.previous
        self.pauses.add(Pause(lag, outermost, wait))
        if sum(map(abs, wait)) == 1:
            at = back = self._counters.at(lag).address(loops.inside(outermost))
            ram = self._ram(word, at.range.hi + 1, None)
        else:
            ram, at, back = self._ring(word, wait, None)
        self._closings.append((node, lambda: ram.write(at, self._made(node, lag))))
        return ram.read(back)

    def _head(self, node: Node, lag: Lag, level: int, others: Expr) -> Expr:
        """The node's value one step of `level` ago. `others` is that, from a tap that looks ahead.

        That tap fetches the next loop's first step too soon, perhaps before it has been made. So
        the first step has a small memory of its own.
        """
        at = self._counters.at(lag)
        first, place = at.steps[level + 1].first, at.address(self._loops.inside(level + 1))
        ram = self._ram(self._word(node), place.range.hi + 1, None)
        self._closings.append((node, lambda: ram.write(place, self._made(node, lag), when=first)))
        self.pauses.add(Pause(lag, level, later(self._loops.now, level, 1)))
        return where(first, ram.read(place), others)

    def _wait(self, word: Word, value: Expr, wait: Lag) -> Expr:
        beats = self._counters.beats(wait)
        if beats.constant is not None:
            self.bits += word.bits * beats.constant
            (delay := Delay(word, max(beats.constant, 1))).close(value)
            return delay.previous
        # The longest wait can just fill the ring, if each word is read before it is replaced.
        is_full = beats.range.hi.bit_count() == 1 and beats.range.lo > 1
        ring, at, back = self._ring(word, wait, beats.range.lo if is_full else 1)
        old = ring.read(back) if is_full else None
        ring.write(at, value)
        return ring.read(back) if old is None else old

    def _ring(self, word: Word, wait: Lag, distance: int | None) -> tuple[Ram, Expr, Expr]:
        """A memory, where to write in it, and where to read what was written `wait` ago."""
        beats = self._counters.beats(wait)
        bits = max(beats.range.hi - (distance != 1), 1).bit_length()
        at = self._counter(bits)
        return self._ram(word, 1 << bits, distance), at, (at - beats).wrap(bits)

    def _moved(self, node: Node, lag: Lag) -> Expr:
        """The node's first operand, from its offsets."""
        offsets, source, lane = offsets_of(node), node.operands[0], self._counters.lane
        beats = [self._value(source, at, node) for at in self._timing.moved(lag, offsets, sign=-1)]
        if len(beats) == 1:
            return beats[0]
        [by] = (each % lane.size for axis, each in offsets.items() if self._loops.is_wide([axis]))
        picks = [divmod(n + by, lane.size) for n in range(lane.size)]
        return gather([(beats[beat], own) for beat, own in picks], along=lane, onto=lane)

    def _reduced(self, node: Node, axis: Axis, kind: str, lag: Lag) -> Expr:
        """Across the lanes, and then over each of the axis's loops from the inside."""
        [source], combine = node.operands, _COMBINE[kind]
        neutral = {"sum": 0, "min": source.range.hi, "max": source.range.lo}[kind]
        value = where(self._counters.has(axis, lag), self._value(source, lag, node), neutral)
        if self._loops.is_wide([axis]):
            value = combine(*self._word(source).lanes(value))
        bounds = Range(min(node.range.lo, neutral), max(node.range.hi, neutral))
        word = self._word(node)._replace(bounds=bounds)
        for level in reversed(self._loops.of([axis])):
            first, before, keep = self._running(word, node, [level], lag)
            if kind == "sum":
                value = where(first, 0, before) + value
            else:
                wins = value < before if kind == "min" else before < value
                value = where(first | wins, value, before)
            keep(value := confine(value, bounds))
        return confine(value, node.range)

    def _prefix(self, node: Node, axis: Axis, lag: Lag) -> Expr:
        sums, lane = self._value(node.operands[0], lag, node), self._counters.lane
        word = Word(Range(min(node.range.lo, 0), max(node.range.hi, 0)), self._word(node).axes)
        across = self._loops.is_wide([axis])
        if across:
            lanes = running_sums(word.lanes(sums), lambda a, b: confine(a + b, word.bounds))
            sums = as_lanes(lanes, lane)
        carried = word._replace(axes=()) if across else word
        levels = [*range(self._loops.of([axis])[0], self._loops.only(axis) + 1)]
        first, kept, keep = self._running(carried, node, levels, lag)
        before = where(first, 0, kept)
        keep(before + (word.lanes(sums)[-1] if across else sums))
        return confine(before + sums, node.range)

    def _running(
        self, word: Word, node: Node, levels: list[int], lag: Lag
    ) -> tuple[Expr, Expr, Callable[[Expr], object]]:
        """Whether the loops start; what their last step kept for this place; and how to keep."""
        loops, at, level = self._loops, self._counters.at(lag), levels[-1]
        if loops.most(levels) == 1:
            return as_expr(1), as_expr(0), lambda _: None
        used = [n for n in loops.of(node.axes) if n > level and loops.counts[n].hi > 1]
        due, beats = at.last({*loops.inside(level)} - {*used}), loops.fixed_beats(level)
        keep: Callable[[Expr], object]
        if not used or (beats and due.constant):
            delay = Delay(word, beats if used and beats else 1, when=due)
            before, keep = delay.previous, delay.close
            self.bits += word.bits * loops.most(used)
        else:
            place = at.address(used)
            ram = self._ram(word, place.range.hi + 1, None)
            before, keep = ram.read(place), partial(ram.write, place, when=due)
            self.pauses.add(Pause(lag, level, later(loops.now, level, 1)))
        return at.first(levels), before, keep

    def _spread(self, node: Node, levels: frozenset[int], lag: Lag) -> Expr:
        [source], word, outermost = node.operands, self._word(node), min(levels)
        sooner = later(lag, outermost - 1, -1)
        at, looped = self._counters.at(sooner), node in self._timing.cycle
        place = at.address(n for n in self._loops.of(node.axes) if n > outermost)
        due, value = at.last(levels), partial(self._value, source, sooner, node)
        if not place.range.hi and not looped:
            (delay := Delay(word, when=due)).close(value())
            return delay.previous
        ram = self._ram(word, place.range.hi + 1, None if looped else 1)
        self._closings.append((node, lambda: ram.write(place, value(), when=due)))
        if looped:
            self.pauses.add(Pause(sooner, outermost - 1, later(self._loops.now, max(levels), 1)))
        return ram.read(place)

    def _near(self, node: Node, near: Near, lag: Lag) -> Expr:
        """From a ring of the last steps along the axis. Lanes that differ each read a copy."""
        (source, distance), loops = node.operands, self._loops
        level, ahead = loops.only(near.host), self._timing.ahead(near)
        stride, at = (
            loops.levels[level].stride,
            self._counters.at(sooner := later(lag, level, -ahead)),
        )
        behind = max(-(near.reach.lo // stride), 0)
        step = counter((ahead + behind).bit_length(), when=at.ends[level])
        inner = [at.steps[n].index for n in loops.of(source.axes) if n > level]
        word, value = self._word(source), self._value(source, sooner, node)
        far, move = self._value(distance, lag, node), sub if near.backward else add

        def fetched(kind: Word, written: Expr, read: Expr) -> Expr:
            place = address([step, *inner])
            ram = self._ram(kind, place.range.hi + 1)
            ram.write(place, written)
            return ram.read(address([confine(read, step.range), *inner]))

        own, parts = self._word(node), word.lanes(value)
        if stride == 1:
            read = move(confine(step - ahead, step.range), far)
            if not far.axes:
                return fetched(word, value, read)
            pairs = zip(own.lanes(read), cycle(parts))
            return own.of_lanes([fetched(word._replace(axes=()), b, a) for a, b in pairs])
        earliest, lanes = confine(step - (ahead + behind), step.range), []
        for lane, each in enumerate(own.lanes(far)):
            each = confine(
                move(behind * stride + lane, each), Range(0, (ahead + behind) * stride - 1)
            )
            steps = divide_by(each, stride)
            choice = confine(each - steps * stride, Range(0, stride - 1))
            lanes.append(pick(choice, word.lanes(fetched(word, value, earliest + steps))))
        return own.of_lanes(lanes)

    def _fetched(self, node: Node, number: int) -> Expr:
        """A load as its port gives it, in the pass of that `number`."""
        route = self._timing.route(Access.of(node))
        lanes = self._operand(route, number)[: route.lanes]
        return self._word(node).of_lanes([confine(each, node.range) for each in lanes])

    def _loaded(self, node: Node, lag: Lag) -> Expr:
        route, word = self._timing.route(Access.of(node)), self._word(node)
        at = self._counters.at(later(self._loops.now, 0, lag[0]))
        fresh = at.first(route.once)
        if route.turned:
            group = self._turned_with(node)
            fields = [each.range for each in group]
            packed = pack([self._fetched(each, lag[0]) for each in group], fields)
            both = self._turned(
                route, word._replace(bounds=packed.range), packed, at, at.begun & fresh
            )
            self._values |= zip(((e, lag) for e in group), unpack(both, fields), strict=True)
            return self._made(node, lag)
        value = self._fetched(node, lag[0])
        if fresh.constant or not route.is_reused:
            return value
        place = at.address(route.held)
        if not place.range.hi:
            (delay := Delay(word, when=fresh)).close(value)
            return where(fresh, value, delay.previous)
        ram = self._ram(word, place.range.hi + 1)
        ram.write(place, value, when=fresh)
        return where(fresh, value, ram.read(place))

    def _turned_with(self, load: Node) -> list[Node]:
        """The loads whose tiles are like this one's, and so can share its memory."""

        def tile(node: Node) -> object:
            route = self._timing.route(Access.of(node))
            return route.turned, route.run, route.held, route.once, route.lanes

        if any(lag[0] for lag in self._timing.ready.values()):  # Each pass needs only some.
            return [load]
        return [
            n for n in self._timing.nodes if isinstance(n.detail, Load) and tile(n) == tile(load)
        ]

    def _turned(self, route: Route, word: Word, value: Expr, at: Position, due: Expr) -> Expr:
        """One tile fills a memory while the one before leaves it. Unless square, each has half."""
        self.bits += self._loops.most(route.held) * word.bits * (2 - route.is_square)
        counts, lanes = self._counters.counts, route.lanes
        rows, blocks = route.held[1:], self._loops.counts[route.run].hi // lanes
        half = counter(1, when=at.ends[route.run - 1])
        (block, column), _ = odometer([blocks, lanes], when=at.ends[route.run])
        in_loops = [*(at.steps[n].index for n in rows), block.index]
        if route.is_square:
            place = where(half, address(in_loops), address(in_loops[::-1]))
            change = partial(exchanged, block=place, line=column.index, turned=half, gap=blocks)
            return by_lanes(word, value, change)
        (*outer, row, part), _ = odometer([*(counts[n] for n in rows), lanes, blocks], when=due)
        in_memory = [*(each.index for each in outer), part.index]
        sides = [(in_loops, column.index), (in_memory, row.index)][
            :: 1 if route.access.writes else -1
        ]
        write, read = (
            (address([*digits, own]), line)
            for (digits, line), own in zip(sides, (half, ~half), strict=True)
        )
        return by_lanes(word, value, partial(transposed, write=write, read=read, when=due))

    def _result(self, access: Access, node: Node) -> tuple[list[Expr], Lag]:
        route, lag, array = self._timing.route(access), self._timing.ready[node], access.array
        word = Word(array.bounds, (self._counters.lane,) * (route.lanes > 1))
        value = self._value(node, lag)
        with attributed_to(node.source):
            masked = (each for each in array.axes if each in self._unsafe)
            value = where(all_of(self._counters.has(each, lag) for each in masked), value, 0)
            if route.turned:
                at = self._counters.at(lag)
                due = at.begun & at.last(n for n in route.once if n > route.run)
                value, lag = self._turned(route, word, value, at, due), later(lag, route.run - 1, 1)
            lanes = [each.wrap(array.bounds.width) for each in word.lanes(value)]
            return self._dealt(route, lanes, lag) if route.parts > 1 else (lanes, lag)

    def _dealt(self, route: Route, lanes: list[Expr], lag: Lag) -> tuple[list[Expr], Lag]:
        """A word leaves in parts, during the next run of the innermost loop."""
        level, each = self._loops.innermost, len(lanes) // route.parts
        step = self._counters.at(lag).steps[level]
        held = [previous(lane, when=step.last) for lane in lanes]
        part = confine(step.index, Range(0, route.parts - 1))
        return [pick(part, held[n::each]) for n in range(each)], later(lag, level - 1, 1)
