"""Learns from the paths that a route left too slow which statements the model underrates."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rasterloom.boards.report import LatePath
from rasterloom.gen.ir.graph import Node
from rasterloom.gen.model.chains import Chains
from rasterloom.gen.model.factors import statement
from rasterloom.gen.passes.schedule import Schedule

_SPREAD = 1.05  # The next placement may be so much worse.
# One route says too little for a larger step, and a smaller one seldom moves a register.
_LEAST_STEP, _GREATEST_STEP = 1.1, 2.0


class Chain(NamedTuple):
    """The operations of one stage that a routed path is taken to have passed."""

    nodes: list[Node]
    ns: float  # as modelled
    schedule: Schedule


class Feedback:
    """Matches routed paths to the `schedules` of the design that was routed.

    Synthesis keeps few names inside a stage. So a path is known by the line that it ends at, and
    stands for the slowest modelled chain that ends there.
    """

    def __init__(self, schedules: Iterable[Schedule]) -> None:
        self._statements: dict[str, set[str]] = defaultdict(set)
        self._ends: dict[str, tuple[float, Node, Chains, Schedule]] = {}
        for schedule in schedules:
            chains = Chains(schedule, schedule.delay)
            for node, ns in chains.arrival.items():
                line = str(node.source)
                if schedule.delay[node]:
                    self._statements[line].add(statement(node))
                if ns > (self._ends[line][0] if line in self._ends else 0):
                    self._ends[line] = ns, node, chains, schedule

    def chain(self, path: LatePath) -> Chain | None:
        """None if the path has no operation of any pipeline."""
        for line in reversed(path.sources):
            if line in self._ends:
                ns, end, chains, schedule = self._ends[line]
                return Chain([n for n in chains.to(end) if schedule.delay[n]], ns, schedule)
        return None

    def steps(self, paths: Sequence[LatePath]) -> dict[str, float]:
        """By statement, how many times slower it was than the scheduler took it to be."""
        found: dict[str, float] = {}
        for path in paths:
            if not (chain := self.chain(path)):
                continue
            slower = _SPREAD * (path.ns - chain.schedule.technology.overhead) / chain.ns
            step = min(max(slower, _LEAST_STEP), _GREATEST_STEP)
            passed = (name for line in path.sources for name in self._statements[line])
            for name in {*map(statement, chain.nodes), *passed}:
                found[name] = max(found.get(name, 1), step)
        return found
