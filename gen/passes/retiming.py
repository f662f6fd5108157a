"""Spreads a loop over the cycles that it has.

A delay of n beats may give its value up to n - 1 stages before it takes its operand: its latency
is negative. That, the order of operands and the clock are all difference constraints on stages.
Such an elastic delay costs a multiplexer, so a loop is spread only as far as the clock needs.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from math import floor
from typing import TypeAlias

from rasterloom.gen.ir.graph import Delay, Node, Op
from rasterloom.gen.ir.source import DatapathError
from rasterloom.gen.model.technology import Technology, is_memory_read, latency
from rasterloom.gen.passes.constraints import minimise
from rasterloom.gen.progress import warn_once
from rasterloom.hdl.delay import LONGEST_SHIFT_REGISTER, greatest_spread, is_tapped

# A multiplexer's input takes logic, while flip-flops lie idle beside most look-up tables.
_MULTIPLEXER_OVER_REGISTER = 4
_MOST_LINES = 12

# When a node takes its operands, when its value is ready, or when that is last needed.
_Time: TypeAlias = tuple[str, Node]


class SlowLoopError(DatapathError):
    """A recurrence that takes longer than its distance and the clock allow."""


@dataclass(frozen=True)
class Retimed:
    """A loop's stages, counted from its first. `mhz` is 0 if it is too long at any clock."""

    stage: dict[Node, int]
    latency: dict[Node, int]
    delay: dict[Node, float]
    mhz: float


def retime(nodes: list[Node], technology: Technology, close: Collection[Node]) -> Retimed:
    """Place a strongly connected component. The reads in `close` keep their stores' distances."""
    # At this clock, a stage of comparisons is no longer than those outside the loop.
    aim = 1000 / (max(technology.budget, 0) / technology.wires.compare + technology.delays.register)
    return _Retimer(nodes, technology.around(nodes), close).run(aim)


def require_clock(loops: Collection[Retimed], technology: Technology) -> None:
    """Refuse the slowest strict loop that misses the clock, or else warn of the slowest of all."""
    slow = sorted((e for e in loops if e.mhz < technology.clock_mhz), key=lambda each: each.mhz)
    refused = [each for each in slow if not each.mhz or _strict(each)]
    if not slow:
        return
    loop = (refused or slow)[0]
    source = [*_strict(loop), *loop.stage][0].source
    if not loop.mhz:
        problem = "reads memories or looks ahead for more cycles than its distance gives it"
        cure = "give it a longer distance"
    else:
        problem = (
            f"takes {1000 / loop.mhz:.1f} ns a cycle, "
            f"and --clock {technology.clock_mhz:g} allows {1000 / technology.clock_mhz:.1f}"
        )
        cure = f"use --clock {floor(loop.mhz)}"
    message = f"the loop through {_lines(loop)} {problem}; {cure}"
    if refused:
        raise SlowLoopError(message, source)
    warn_once(f"{source}: {message}")


def _strict(loop: Retimed) -> list[Node]:
    return [node for node in loop.stage if isinstance(node.detail, Delay) and node.detail.strict]


def _lines(loop: Retimed) -> str:
    lines = sorted({(node.source.file, node.source.line) for node in loop.stage})
    files = groupby(lines[:_MOST_LINES], key=lambda each: each[0].rpartition("/")[2])
    named = " and ".join(f"{file}:{','.join(str(n) for _, n in own)}" for file, own in files)
    return named + ",..." * (len(lines) > _MOST_LINES)


class _Retimer:
    def __init__(self, nodes: list[Node], technology: Technology, close: Collection[Node]) -> None:
        self.nodes, self.technology = nodes, technology
        self.close = [node for node in nodes if node in close]
        self.delay = {node: technology.delay(node) for node in nodes}
        self.edges = [(each, n) for n in nodes for each in n.operands if each in self.delay]
        # The users that a node's value reaches through logic alone.
        self.chained: dict[Node, list[Node]] = defaultdict(list)
        for operand, user in self.edges:
            if user.op is not Op.PREVIOUS and not is_memory_read(user):
                self.chained[operand].append(user)
        self.slack = {
            node: greatest_spread(node.detail.beats) if node.operands[1].range.lo else 0
            for node in nodes
            if node.op is Op.PREVIOUS
        }

    def run(self, aim: float) -> Retimed:
        clock = self.technology.clock_mhz
        zeros = dict.fromkeys(self.nodes, 0)
        mhz = 0 if any(map(latency, self.nodes)) else self.technology.mhz(self.longest_path())
        in_one_stage = Retimed(zeros, zeros, self.delay, mhz)
        if mhz >= clock or not (self.close or any(self.slack.values())):
            return in_one_stage
        tries = []
        for most in range(LONGEST_SHIFT_REGISTER):
            if (spreads := self.limited(dict.fromkeys(self.slack, most))) not in tries:
                tries.append(spreads)
        for spreads in tries:
            if found := self.solve(spreads, clock):
                # With the same multiplexers, stages of equal length leave the most room for wires.
                used = self.limited({node: -found.latency[node] for node in self.slack})
                faster = range(floor(clock) + 1, floor(aim) + 1)
                return self.fastest(used, faster) or found
        slower = range(1, floor(clock) + 1)
        best = filter(None, (self.fastest(spreads, slower) for spreads in tries))
        return max([in_one_stage, *best], key=lambda each: each.mhz)

    def limited(self, most: dict[Node, int]) -> dict[Node, int]:
        """The stages that each delay may span. One in RAM needs no multiplexer, and so no limit."""
        return {
            node: min(slack, most[node]) if is_tapped(node.detail.beats) else slack
            for node, slack in self.slack.items()
        }

    def longest_path(self) -> float:
        remaining: dict[Node, float] = {}
        for node in reversed(self.nodes):
            after = max((remaining[user] for user in self.chained[node]), default=0.0)
            remaining[node] = self.delay[node] + after
        return max(remaining.values())

    def fastest(self, spreads: dict[Node, int], clocks: range) -> Retimed | None:
        passing = bisect_left(clocks, True, key=lambda mhz: not self.solve(spreads, mhz))
        return self.solve(spreads, clocks[passing - 1]) if passing else None

    def solve(self, spreads: dict[Node, int], mhz: float) -> Retimed | None:
        """The placement that holds the fewest bits, if there is any at this clock."""
        tapped = {node for node in spreads if is_tapped(node.detail.beats)}
        chip, delay = self.technology, dict(self.delay)
        if any(
            spreads[n] and chip.mhz(chip.multiplexer(spreads[n] + 1, n.bits)) < mhz for n in tapped
        ):
            return None
        # At its greatest spread, a delay's operand is the last input of its multiplexer.
        for operand in {n.operands[0] for n in tapped if 0 < spreads[n] == n.detail.beats - 1}:
            if operand in delay:
                delay[operand] += chip.delays.logic
        cost: Counter[_Time] = Counter()
        limits: list[tuple[_Time, _Time, int]] = []
        for node in self.nodes:
            stage, ready, needed = ("stage", node), ("ready", node), ("needed", node)
            taps = node.bits * _MULTIPLEXER_OVER_REGISTER if node in tapped else 1
            cost.update({stage: taps, ready: -taps - node.bits, needed: node.bits})
            cycles = latency(node)
            limits += [(ready, stage, cycles), (stage, ready, spreads.get(node, -cycles))]
            limits.append((ready, needed, 0))
        for operand, user in self.edges:
            stage = ("stage", user)
            limits += [(("ready", operand), stage, 0), (stage, ("needed", operand), 0)]
        for read in self.close:
            write = ("stage", read.detail.write)
            limits += [(write, ("stage", read), read.detail.distance - 1)]
            limits += [(("stage" if read.operands[1:] else "ready", read), write, 0)]
        for first, last, cycles in self.slow_paths(delay, mhz):
            limits.append((("ready", first), ("ready", last), -cycles - 1))
        if not (times := minimise(cost, limits)):
            return None
        start = min(times.values())
        stages = {node: times["stage", node] - start for node in self.nodes}
        latencies = {node: times["ready", node] - times["stage", node] for node in self.nodes}
        return Retimed(stages, latencies, delay, mhz)

    def slow_paths(self, delay: dict[Node, float], mhz: float) -> Iterator[tuple[Node, Node, int]]:
        """The ends of each path that needs a register, and the cycles that it looks ahead."""
        arriving: dict[Node, dict[tuple[Node, int], float]] = defaultdict(dict)
        for node in self.nodes:
            ahead = node.detail if node.op is Op.NEXT else 0
            paths = {(node, -ahead): 0.0} if delay[node] else {}
            for (first, cycles), start in (paths | arriving.pop(node, {})).items():
                path, end = (first, cycles + ahead), start + delay[node]
                # What is too slow by itself need not stop the rest from being made faster.
                spared = first is node and self.technology.mhz(end) >= self.technology.clock_mhz
                if self.technology.mhz(end) < mhz and not spared:
                    yield first, node, cycles + ahead
                    continue
                for user in self.chained[node]:
                    arriving[user][path] = max(arriving[user].get(path, 0.0), end)
