"""What the pipeliner knows of a chip: how long operations and wires take, and its multipliers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import log2, sqrt
from typing import Any, TypeAlias

from rasterloom.gen.ir.graph import Node, Op
from rasterloom.gen.model.factors import statement
from rasterloom.gen.model.logic import cells

# A larger table goes into a block of memory.
LARGEST_LOGIC_TABLE = 256
_BLOCK_BITS = 1 << 14
# A wire with no more loads than this is as short as those that were measured.
_NEAR_LOADS = 8
# The widths of adders that are worth chaining. A narrower one has no carry chain to overlap, and
# synthesis merges wider ones into full adders, which made `conv2d` a fifth larger.
_OVERLAPPING = range(6, 17)
# Logic outside loops aims at so many times the clock. That covers the model's error and the seed's.
MARGIN = 1.5

# A delay at each of several operand widths, narrowest first.
Curve: TypeAlias = Sequence[tuple[int, float]]


@dataclass(frozen=True, kw_only=True)
class Delays:
    """Nanoseconds, each with the wire that leads to it."""

    register: float  # from one register straight to the next
    logic: float  # one look-up table
    add: Curve
    compare: Curve
    multiply: float
    memory: float  # how much later than a register's a block RAM's output settles

    def scaled(self, factor: float) -> "Delays":
        def times(each: Any) -> Any:
            return (
                each * factor if isinstance(each, float) else [(n, ns * factor) for n, ns in each]
            )

        return Delays(**{name: times(each) for name, each in vars(self).items()})


@dataclass(frozen=True, kw_only=True)
class Multipliers:
    """Hard multipliers: how many a core may use, and the bits of a signed operand."""

    count: int
    width: int


@dataclass(frozen=True, kw_only=True)
class Wires:
    """How a whole core differs from the small circuits that give `Delays`.

    benchmarks/wires.py fits these for each family. Lengths are in look-up tables. A design's side
    is the square root of its thousands of cells.
    """

    add: float = 1.0  # Factors on `Delays`: the carries of chained adders overlap,
    compare: float = 1.0  # a narrow comparison is a tree with many wires,
    gate: float = 1.0  # and gates and multiplexers share tables with their neighbours.
    growth: float = 0.0  # All logic is slower by this share for each unit of side,
    span: float = 0.0  # and a stage's longest wire is so long.
    fan_out: float = 0.25  # A wire gains this each time that its loads double.
    memory: float = 0.0  # to or from a block RAM, for each square root of their number


@dataclass(frozen=True, kw_only=True)
class Technology:
    """A chip and a clock to build for, and about how large the design is.

    `factors` are on the delays of some statements' operations, which routes have shown to be slow.
    Multipliers are `far` if the logic that uses them cannot lie beside them.
    """

    clock_mhz: float
    delays: Delays
    multipliers: Multipliers
    wires: Wires
    cells: float = 0
    block_rams: float = 0
    factors: Mapping[str, float] = field(default_factory=dict, hash=False)
    far_multipliers: bool = False

    def holding(self, nodes: Sequence[Node]) -> "Technology":
        """For a design of these `nodes`."""
        bits = sum(node.bits * node.detail.depth for node in nodes if node.op is Op.READ)
        return replace(self, cells=sum(map(cells, nodes)), block_rams=bits / _BLOCK_BITS)

    def around(self, loop: Sequence[Node]) -> "Technology":
        """The placer keeps a slow loop as tight as a small circuit, but for one wire across it.

        Lanes that exchange nothing are each a loop of their own.
        """
        tight = replace(self, wires=Wires(growth=self.wires.growth)).holding(loop)
        apart = len({node.axes for node in loop}) == 1 and all(n.op is not Op.GATHER for n in loop)
        across = tight.fan_out(max(n.bits if n.axes and not apart else 1 for n in loop))
        return replace(tight, delays=replace(self.delays, register=self.delays.register + across))

    @property
    def side(self) -> float:
        return sqrt(self.cells / 1000)

    @property
    def overhead(self) -> float:
        """The nanoseconds that a stage takes with no logic."""
        return self.delays.register + self.delays.logic * self.wires.span * self.side

    @property
    def _to_memory(self) -> float:
        return self.delays.logic * self.wires.memory * sqrt(self.block_rams)

    @property
    def budget(self) -> float:
        """The nanoseconds of logic that fit between two registers."""
        return 1000 / self.clock_mhz / MARGIN - self.overhead

    def mhz(self, logic: float) -> float:
        """The clock that so many nanoseconds of `logic` allow."""
        return 1000 / (round(logic, 6) + self.overhead)

    def fan_out(self, loads: int) -> float:
        """How much longer a wire is for having so many `loads`."""
        return self.delays.logic * self.wires.fan_out * log2(max(loads / _NEAR_LOADS, 1))

    def multiplexer(self, inputs: int, bits: int) -> float:
        """From the number that chooses to all `bits` of the choice."""
        return self.fan_out(bits) + self.delays.logic * (inputs - 1).bit_length()

    @property
    def setup(self) -> float:
        """How long before the clock a memory needs its address. A small one is read meanwhile."""
        return 2 * self.delays.logic + self._to_memory

    def delay(self, node: Node) -> float:
        """From a node's operands to its value; for a memory, from the clock edge between them."""
        factor = self.factors.get(statement(node), 1) if self.factors else 1
        return factor * self._modelled(node)

    def _modelled(self, node: Node) -> float:
        if is_memory_read(node):
            return self.delays.memory + self._to_memory
        if node.op is Op.WRITE:
            return 0.0 if node.detail.in_flip_flops else self.setup
        if not (delay := self._operator(node)):
            return 0.0
        loads = [node.lanes // each.lanes for each in node.operands if not each.timeless]
        if node.op is Op.SELECT and not node.operands[0].timeless:
            loads[0] *= node.range.width
        return delay * (1 + self.wires.growth * self.side) + self.fan_out(max(loads, default=1))

    def _operator(self, node: Node) -> float:
        delays, wires = self.delays, self.wires
        width = max((each.range.width for each in node.operands), default=0)
        match node.op:
            case Op.ADD | Op.SUBTRACT:
                return _at(delays.add, width) * (wires.add if width in _OVERLAPPING else 1)
            case Op.LESS:
                return _at(delays.compare, width) * wires.compare
            case Op.ROUTE:
                return 2 * delays.logic
            case Op.MULTIPLY:
                return delays.multiply
            case Op.EQUAL:
                inputs = sum(e.range.width for e in node.operands if e.op is not Op.CONSTANT)
                return delays.logic * max(((inputs - 1).bit_length() + 1) // 2, 1)
            case Op.TABLE:
                return delays.logic * max((width - 1) // 2, 1)
            case Op.AND | Op.OR | Op.XOR:
                return delays.logic * wires.gate / 2
            case Op.SELECT:
                return delays.logic * wires.gate
            case Op.PARITY | Op.MAJORITY:
                return delays.logic
        return 0.0


def _at(curve: Curve, width: int) -> float:
    """Straight between the measured widths, and straight on past the widest."""
    spans = list(pairwise(curve))
    (w0, ns0), (w1, ns1) = next((span for span in spans if width <= span[1][0]), spans[-1])
    return ns0 + (ns1 - ns0) * max(width - w0, 0) / (w1 - w0)


def latency(node: Node) -> int:
    """The stages from a node's operands to its value."""
    return int(node.detail if node.op is Op.NEXT else is_memory_read(node))


def is_memory_read(node: Node) -> bool:
    """Whether a clock edge lies between the node's operands and its value."""
    large = node.op is Op.TABLE and len(node.detail) > LARGEST_LOGIC_TABLE
    return large or node.op is Op.LOADED or (node.op is Op.READ and not node.detail.in_flip_flops)
