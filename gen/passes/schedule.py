"""Decides in which pipeline stage each node is computed.

Each loop is retimed first, and then moves as one unit. Three sweeps follow, each linear in the
graph. The first packs every unit as early as the clock allows, which fixes the depth. The second
slides units as late as that depth allows, so that memories are read just in time. The third brings
back those that shrink their operands, to save registers.

A store whose write falls too long after its read is then made a loop, which keeps the two close.
If that loop is too slow, the word is forwarded.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import scipy

from rasterloom.gen.ir.graph import Node, Op, reachable
from rasterloom.gen.model.technology import Technology, is_memory_read, latency
from rasterloom.gen.passes.forwarding import can_forward, forward
from rasterloom.gen.passes.retiming import require_clock, retime


@dataclass(frozen=True)
class Schedule:
    """`stage[node]` is when a node takes its operands. `outputs` are registered after `depth`.

    Its value follows after its `latency`, which for an elastic delay is negative. `needed[node]` is
    the last stage that uses the value, and `delay[node]` the nanoseconds that it was allowed.
    """

    outputs: list[Node]
    nodes: list[Node]
    stage: dict[Node, int]
    latency: dict[Node, int]
    needed: dict[Node, int]
    depth: int
    delay: dict[Node, float]
    technology: Technology

    def ready(self, node: Node) -> int:
        """The first stage that has the node's value."""
        return self.stage[node] + self.latency[node]

    @property
    def read_after_write(self) -> int:
        """The most cycles that a paced store needs from a write to a read of the same word."""
        return max((n for read, n in self._stores() if not read.detail.distance), default=0)

    def hazards(self) -> set[Node]:
        """The reads that could miss a write."""
        return {
            read for read, cycles in self._stores() if cycles > (read.detail.distance or cycles)
        }

    def _stores(self) -> list[tuple[Node, int]]:
        reads = (node for node in self.nodes if node.op is Op.READ)
        return [(read, self.stage[read.detail.write] - self.stage[read] + 1) for read in reads]


def schedule(outputs: list[Node], technology: Technology) -> Schedule:
    """Place the graph of `outputs`, or an equal one, in as few stages as the clock allows."""
    close: set[Node] = set()
    while True:
        scheduler = _Scheduler(outputs, technology, close)
        slow = [each for each in scheduler.loops if each.mhz < technology.clock_mhz]
        if stuck := [n for loop in slow for n in loop.stage if n in close and can_forward(n)]:
            outputs, close = forward(outputs, stuck), set()
            continue
        placed = scheduler.run()
        if not (hazards := placed.hazards() - close):
            require_clock(slow, technology)
            return placed
        close |= hazards


def components(nodes: list[Node], close: Collection[Node] = ()) -> list[list[Node]]:
    """Single nodes and whole loops, each after everything that feeds it.

    Each of the reads that are `close` is in a loop with its write.
    """
    number = {node: index for index, node in enumerate(nodes)}
    edges = [(number[e], number[node]) for node in nodes for e in node.operands if e in number]
    for read in close:
        ends = number[read], number[read.detail.write]
        edges += [ends, ends[::-1]]
    pairs = np.array(edges, int).reshape(-1, 2).T
    graph = scipy.sparse.csr_array((np.ones(len(edges)), (*pairs,)), (len(nodes), len(nodes)))
    _, labels = scipy.sparse.csgraph.connected_components(graph, connection="strong")
    # A unit goes by its first node. Of those that are ready, the earliest comes next.
    unit = np.unique(labels, return_index=True)[1][labels].tolist()
    members, after, waiting = defaultdict(list), defaultdict(list), [0] * len(nodes)
    for node, own in zip(nodes, unit, strict=True):
        members[own].append(node)
    for first, second in edges:
        if unit[first] != unit[second]:
            after[unit[first]].append(unit[second])
            waiting[unit[second]] += 1
    ready, order = [each for each in members if not waiting[each]], []
    while ready:
        order.append(members[own := heapq.heappop(ready)])
        for later in after[own]:
            waiting[later] -= 1
            if not waiting[later]:
                heapq.heappush(ready, later)
    return order


class _Scheduler:
    def __init__(self, outputs: list[Node], technology: Technology, close: set[Node]) -> None:
        self.roots = outputs
        self.nodes = [node for node in reachable(outputs) if not node.timeless]
        self.outputs = {node for node in outputs if not node.timeless}
        self.units = components(self.nodes, close)
        self.technology = technology = technology.holding(self.nodes)
        self.budget, self.setup = technology.budget, technology.setup
        self.delay = {node: technology.delay(node) for node in self.nodes}
        self.delay |= {n: max(self.budget, self.delay[n]) for n in self.nodes if n.op is Op.ROUTE}
        self.latency = {node: latency(node) for node in self.nodes}
        self.offset = dict.fromkeys(self.nodes, 0)  # from the first stage of the node's unit
        self.loops = [retime(unit, technology, close) for unit in self.units if len(unit) > 1]
        for loop in self.loops:
            self.offset |= loop.stage
            self.latency |= loop.latency
            self.delay |= loop.delay
        self.operands = {
            node: [each for each in dict.fromkeys(node.operands) if each in self.delay]
            for node in self.nodes
        }
        self.users: dict[Node, list[Node]] = defaultdict(list)
        for node in self.nodes:
            for each in self.operands[node]:
                self.users[each].append(node)
        self.depth = 0
        self.stage: dict[Node, int] = {}
        # Nanoseconds from the start of a stage to a node's value, and from there to the end.
        self.arrival: dict[Node, float] = {}
        self.remaining: dict[Node, float] = {}

    def run(self) -> Schedule:
        for unit in self.units:
            self.place_early(unit)
        self.depth = max(map(self.ready, self.outputs), default=0)
        for unit in reversed(self.units):
            self.place_late(unit)
        # An enable that is known a stage ahead can reach its flip-flops straight from a register.
        enables = {node.operands[-1] for node in self.nodes if node.op in (Op.PREVIOUS, Op.WRITE)}
        for unit in self.units:
            late = self.start(unit)
            if unit[0] in enables or self.shrinks(unit):
                self.place_early(unit)
            self.time_forward(unit, min(self.start(unit), late))
        for node in self.nodes:
            if node.op is Op.READ:
                # A write that ran ahead would destroy what is still to be read. A read that comes
                # first must get the old word, which a RAM gives only in a cycle before the write.
                write = node.detail.write
                earliest = self.stage[node] if write in node.operands else self.ready(node)
                self.stage[write] = max(self.stage[write], earliest)
        needed = {
            node: max([self.ready(node), *(self.stage[user] for user in self.users[node])])
            for node in self.nodes
        }
        needed |= {node: max(needed[node], self.depth + 1) for node in self.outputs}
        placed = self.roots, self.nodes, self.stage, self.latency, needed, self.depth
        return Schedule(*placed, self.delay, self.technology)

    def ready(self, node: Node) -> int:
        return self.stage[node] + self.latency[node]

    def start(self, unit: list[Node]) -> int:
        return self.stage[unit[0]] - self.offset[unit[0]]

    def move(self, unit: list[Node], start: int) -> None:
        self.stage.update({node: start + self.offset[node] for node in unit})

    def feeders(self, unit: list[Node]) -> list[tuple[Node, Node]]:
        """Each value that enters the unit, with the node that takes it."""
        inside = set(unit)
        return [(each, node) for node in unit for each in self.operands[node] if each not in inside]

    def is_wiring(self, unit: list[Node]) -> bool:
        return not any(self.delay[node] for node in unit)

    def is_absorbed(self, unit: list[Node]) -> bool:
        """Whether it inverts a word for multiplexers, whose look-up tables do that at no cost."""
        node = unit[0]
        inverts = node.op is Op.XOR and any(each.op is Op.CONSTANT for each in node.operands)
        chosen = all(u.op is Op.SELECT and u.operands[0] is not node for u in self.users[node])
        return len(unit) == 1 and inverts and chosen and node not in self.outputs

    def time_forward(self, unit: list[Node], start: int) -> float:
        """Move `unit` to `start`, and return when its last node settles."""
        self.move(unit, start)
        for node in unit:
            chained = () if _is_register(node) else self.operands[node]
            fresh = (self.arrival[each] for each in chained if self.ready(each) == self.stage[node])
            self.arrival[node] = max(fresh, default=0.0) + self.delay[node]
        return max(self.arrival[node] for node in unit)

    def place_early(self, unit: list[Node]) -> None:
        start = max([0, *(self.ready(each) - self.offset[n] for each, n in self.feeders(unit))])
        # What is too slow even in a stage of its own gets one, and shares it with nothing.
        alone = self.time_forward(unit, start + 1)
        too_slow = self.time_forward(unit, start) > max(self.budget, alone)
        if (too_slow and not self.is_wiring(unit)) or self.misses_setup(unit):
            self.time_forward(unit, start + 1)

    def misses_setup(self, unit: list[Node]) -> bool:
        """Whether logic gives a memory its address too late in the stage."""
        return any(
            self.arrival[each] > max(self.budget - self.setup, 0)
            for each, node in self.feeders(unit)
            if self.ready(each) == self.stage[node] and is_memory_read(node)
        )

    def place_late(self, unit: list[Node]) -> None:
        inside, earliest = set(unit), self.start(unit)
        if len(unit) == 1 and unit[0].op in (Op.INPUT, Op.WRITE):
            self.remaining[unit[0]] = self.delay[unit[0]]  # A write has its setup time.
            return
        spare = [
            self.stage[user] - self.ready(node)
            for node in unit
            for user in self.users[node]
            if user not in inside
        ]
        spare += [self.depth - self.ready(node) for node in unit if node in self.outputs]
        start = earliest + min(spare)
        alone = self.time_backward(unit, start - 1)
        too_slow = self.time_backward(unit, start) > max(self.budget, alone)
        if too_slow and self.is_absorbed(unit):
            # A register after it would cost a flip-flop and a look-up table for each bit.
            self.delay[unit[0]] = 0.0
            self.time_backward(unit, start)
        elif too_slow and not self.is_wiring(unit) and start > earliest:
            self.time_backward(unit, start - 1)

    def time_backward(self, unit: list[Node], start: int) -> float:
        """Move `unit` to `start`, and return the longest path from it to a register."""
        self.move(unit, start)
        longest = 0.0
        for node in reversed(unit):
            chained = (
                self.setup if is_memory_read(user) else self.remaining[user]
                for user in self.users[node]
                if user.op is not Op.PREVIOUS and self.stage[user] == self.ready(node)
            )
            self.remaining[node] = self.delay[node] + max(chained, default=0.0)
            longest = max(longest, self.remaining[node])
        return longest

    def shrinks(self, unit: list[Node]) -> bool:
        """Whether the unit's values take fewer bits than the operands held only for its sake."""
        inside = set(unit)
        freed = sum(
            each.bits
            for each, node in dict(self.feeders(unit)).items()
            if each not in self.outputs
            and all(u in inside or self.stage[u] < self.stage[node] for u in self.users[each])
        )
        kept = sum(
            node.bits
            for node in unit
            if node in self.outputs or not inside.issuperset(self.users[node])
        )
        return kept < freed


def _is_register(node: Node) -> bool:
    return node.op is Op.PREVIOUS or is_memory_read(node)
