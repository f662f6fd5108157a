"""Times the stages of a schedule, as the scheduler's model has them."""

from collections.abc import Mapping

from rasterloom.gen.ir.graph import Node, Op
from rasterloom.gen.model.technology import is_memory_read
from rasterloom.gen.passes.schedule import Schedule


class Chains:
    """The slowest chain of operations that ends at each node, within the node's stage.

    Attributes:
        arrival: its nanoseconds, given each node's `delay`.
    """

    def __init__(self, schedule: Schedule, delay: Mapping[Node, float]) -> None:
        self.arrival: dict[Node, float] = {}
        self._before: dict[Node, Node] = {}
        for node in schedule.nodes:
            chained = () if node.op is Op.PREVIOUS or is_memory_read(node) else node.operands
            stage, start = schedule.stage[node], 0.0
            for each in chained:
                if self.arrival.get(each, 0) > start and schedule.ready(each) == stage:
                    start, self._before[node] = self.arrival[each], each
            self.arrival[node] = start + delay[node]

    def to(self, node: Node) -> list[Node]:
        """From `node` backward."""
        chain = [node]
        while chain[-1] in self._before:
            chain.append(self._before[chain[-1]])
        return chain
