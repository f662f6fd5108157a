"""The expression graph: plain data about integers, with no registers and no clock."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

from amaranth.hdl import Shape

from rasterloom.gen.ir.limits import charge_node
from rasterloom.gen.ir.source import DatapathError, Source, attributed_to


class Range(NamedTuple):
    """The integers from `lo` to `hi`, both included."""

    lo: int
    hi: int

    @classmethod
    def of_bits(cls, width: int, *, signed: bool = False) -> Range:
        lo = -(1 << width - 1) if signed else 0
        return cls(lo, lo + (1 << width) - 1)

    @property
    def signed(self) -> bool:
        return self.lo < 0

    @property
    @lru_cache(maxsize=4096)  # noqa: B019
    def width(self) -> int:
        """The fewest bits that hold every value; two's complement if any is negative."""
        if self.signed:
            return max((~self.lo).bit_length(), max(self.hi, 0).bit_length()) + 1
        return max(self.hi.bit_length(), 1)

    @property
    @lru_cache(maxsize=4096)  # noqa: B019
    def shape(self) -> Shape:
        return Shape(self.width, self.signed)

    def covers(self, other: Range) -> bool:
        return self.lo <= other.lo and other.hi <= self.hi

    def __str__(self) -> str:
        return f"{self.lo}..{self.hi}"


class Axis(NamedTuple):
    """A node that has this axis is `size` numbers of one range, made by the same operation."""

    name: str
    size: int


INHERITED = (Axis("", 0),)


def axes_of(nodes: Iterable[Node]) -> tuple[Axis, ...]:
    """Every axis that any of `nodes` has, in the one order that all nodes keep."""
    axes: tuple[Axis, ...] = ()
    for node in nodes:
        if node.axes and node.axes != axes:
            axes = tuple(sorted({*axes, *node.axes}))
    return axes


class Op(enum.Enum):
    """What a node does. Comments give (operands), then the node's `detail`."""

    __hash__ = object.__hash__  # An enum's own is written in Python, and every pass calls it.

    CONSTANT = enum.auto()  # (); the value is the node's range
    INPUT = enum.auto()  # () name; a new value with each beat
    SETTING = enum.auto()  # () name; steady while any beat is in flight

    SHIFT = enum.auto()  # (value) places to the left, or to the right if negative
    WRAP = enum.auto()  # (value) Range; the value modulo the size of that range
    NARROW = enum.auto()  # (value); the same value, which the builder knows to be in range
    WITHIN = enum.auto()  # (value); the same value, which the user declares to be in range
    ROUTE = enum.auto()  # (value); a routing register: a whole stage of wire, to cross the chip
    CONCAT = enum.auto()  # (unsigned fields, low first) their widths

    ADD = enum.auto()
    SUBTRACT = enum.auto()
    MULTIPLY = enum.auto()
    LESS = enum.auto()
    EQUAL = enum.auto()
    AND = enum.auto()
    OR = enum.auto()
    XOR = enum.auto()
    PARITY = enum.auto()  # (a, b, c); a full adder's sum, for every bit position at once
    MAJORITY = enum.auto()  # (a, b, c); its carry
    SELECT = enum.auto()  # (condition, then, otherwise)
    TABLE = enum.auto()  # (unsigned index) entries
    LOADED = enum.auto()  # (address) Part; a memory that is written while no beat is in flight

    GATHER = enum.auto()  # (values) Gather; wiring between lanes
    PACK = enum.auto()  # (value) axes; its lanes along those as one unsigned word, the last fastest
    UNPACK = enum.auto()  # (word) the axes; the lanes of a word that PACK made
    NEXT = enum.auto()  # (value) cycles; its value so much later, in the same burst of beats

    FRAME = enum.auto()  # (any) a front end's own operation, which it replaces before scheduling

    PREVIOUS = enum.auto()  # (value, when) Delay; the only way for the graph to have a cycle
    READ = enum.auto()  # (address, and the WRITE if that came first) Words
    WRITE = enum.auto()  # (address, value, when) Words


# These choose and move their operands' bits, with no logic.
WIRING = frozenset({Op.SHIFT, Op.WRAP, Op.NARROW, Op.WITHIN, Op.ROUTE, Op.CONCAT, Op.PACK})


class Delay(NamedTuple):
    """How far back a PREVIOUS node looks, and what it gives before that many beats have passed."""

    beats: int
    initial: int | None
    strict: bool = False  # see `Loop`. A plain wire that closes a loop has a delay of no beats.


class Gather(NamedTuple):
    """Lane n along `onto` is the operand numbered `picks[n][0]`, at lane `picks[n][1]` of `along`.

    With no `onto` there is one pick. An operand without the axis `along` is the same in all its
    lanes. The operands' other axes pass through.
    """

    along: Axis | None
    onto: Axis | None
    picks: tuple[tuple[int, int], ...]


class Part(NamedTuple):
    """The `depth` entries of the setting `name` from the `first`, a power of two apart."""

    name: str
    first: int
    step: int
    depth: int

    @property
    def names(self) -> list[str]:
        return [f"{self.name}.{self.first + n * self.step}" for n in range(self.depth)]


@dataclass(eq=False)
class Words:
    """The memory that one READ and one WRITE share. See `Store` for its `distance`."""

    depth: int
    distance: int | None = None
    forwarded: int = 0  # how much of that is owed to forwarding
    whole: int = 0  # the depth of the store of which it is a bank
    shared: bool = False  # It lies outside the pipeline, in block RAMs that others use in turn.
    cleared: bool = False  # In a graph of frames, each frame finds zeros in it.
    write: Node | None = field(default=None, repr=False)
    cause: Source | None = None  # the line to charge for it, if not those that read it

    @property
    def in_flip_flops(self) -> bool:
        """A single word needs no address, and takes no cycle to read."""
        return self.depth == 1


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """One operation. Operands are filled in late only to close a loop.

    It has the `axes` of its operands, which broadcast by name, unless it is given others.
    """

    op: Op
    operands: tuple[Node, ...]
    range: Range
    detail: Any = None
    source: Source = field(default_factory=Source.of_caller)
    axes: tuple[Axis, ...] = INHERITED
    ones_of: Node | None = None  # It counts that word's ones, which a CPU does in another way.
    in_steps: tuple[Any, ...] = ()  # its kind, steps and operands, if it can be built a bit a cycle

    def __post_init__(self) -> None:
        if self.axes is INHERITED:
            self.axes = axes_of(self.operands)
        charge_node(max(-self.range.lo, self.range.hi))

    @property
    def lanes(self) -> int:
        """How many numbers it is."""
        return prod(axis.size for axis in self.axes) if self.axes else 1

    @property
    def bits(self) -> int:
        """In all its lanes."""
        return self.range.width * self.lanes

    @property
    def timeless(self) -> bool:
        """Whether it is there in every stage, without registers."""
        if self.op in (Op.GATHER, Op.PACK, Op.UNPACK, Op.NEXT):
            return all(each.timeless for each in self.operands)
        return self.op in (Op.CONSTANT, Op.SETTING)

    def inputs(self) -> tuple[Node, ...]:
        """The nodes whose values of the same beat this one needs in order to give its own."""
        return () if self.op is Op.PREVIOUS else self.operands


def reachable(roots: Iterable[Node]) -> list[Node]:
    """Every node that `roots` depend on, each after its `inputs`."""
    order: list[Node] = []
    seen: set[Node] = set()
    # The list grows as we go: what feeds a delay or a memory is a root of its own.
    pending = list(roots)
    for root in pending:
        stack: list[tuple[Node | None, Iterator[Node]]] = [(None, iter([root]))]
        while stack:
            node, inputs = stack[-1]
            for each in inputs:
                if each not in seen:
                    seen.add(each)
                    stack.append((each, iter(each.inputs())))
                    break
            else:
                stack.pop()
                if node is not None:
                    order.append(node)
                    pending += _feeders(node)
    return order


def _feeders(node: Node) -> tuple[Node, ...]:
    if node.op is Op.PREVIOUS:
        if not node.operands:
            raise DatapathError("this loop is never closed; call its close()", node.source)
        return node.operands
    if node.op is Op.READ:
        if node.detail.write is None:
            raise DatapathError(
                "this memory is read but never written; call its write()", node.source
            )
        return (node.detail.write,)
    return ()


def described(roots: list[Node]) -> str:
    """Text that is the same for equal graphs."""
    number = {node: n for n, node in enumerate(reachable(roots))}
    graph = [(n.op, n.range, n.detail, [number[each] for each in n.operands]) for n in number]
    return repr((graph, [number[each] for each in roots]))


def rewrite(roots: list[Node], rule: Callable[[Node, Node], Node]) -> list[Node]:
    """A copy of the graph, with `rule(copy, original)` in place of each node's copy."""
    nodes = reachable(roots)
    copies: dict[Node, Node] = {}
    memories = {node.detail: replace(node.detail) for node in nodes if node.op is Op.WRITE}
    for node in nodes:
        operands = tuple([copies[each] for each in node.inputs()])
        copy = Node(node.op, operands, node.range, node.detail, node.source, node.axes)
        if node.in_steps:
            copy.in_steps = *node.in_steps[:2], *(copies.get(n, n) for n in node.in_steps[2:])
        if node.op in (Op.READ, Op.WRITE):
            copy.detail = memories[node.detail]
        if node.op is Op.WRITE:
            copy.detail.write = copy
        with attributed_to(node.source):
            copies[node] = rule(copy, node)
    for node in nodes:
        if node.op is Op.PREVIOUS:
            copies[node].operands = tuple(copies[each] for each in node.operands)
    return [copies[root] for root in roots]


def cone(roots: Iterable[Node], within: Callable[[Node], bool]) -> list[Node]:
    """As `reachable`, but only the nodes that are `within`, and only by way of those."""
    order: list[Node] = []
    seen: set[Node] = set()
    stack = [(root, False) for root in roots]
    while stack:
        node, finished = stack.pop()
        if finished:
            order.append(node)
        elif node not in seen and within(node):
            seen.add(node)
            stack += [(node, True), *((each, False) for each in node.inputs())]
    return order


def substitute(roots: list[Node], better: dict[Node, Node]) -> list[Node]:
    """The same graph, changed in place so that whatever read a key of `better` reads its value."""

    def final(node: Node) -> Node:
        while node in better:
            node = better[node]
        return node

    for node in reachable([*roots, *better.values()]) if better else ():
        node.operands = tuple(map(final, node.operands))
    return [*map(final, roots)]
