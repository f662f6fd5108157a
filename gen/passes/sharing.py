"""Computes each distinct subexpression once, and lets delays share their flip-flops."""

from collections import Counter, defaultdict
from itertools import pairwise
from operator import itemgetter

from rasterloom.gen.ir.graph import Node, Op, reachable, rewrite
from rasterloom.hdl.delay import is_tapped

COMMUTATIVE = (Op.ADD, Op.MULTIPLY, Op.EQUAL, Op.AND, Op.OR, Op.XOR)
_STATEFUL = (Op.PREVIOUS, Op.READ, Op.WRITE)
# So many flip-flops cost less than the least RAM with its two counters. It is an estimate.
_CHEAPER_THAN_RAM = 128


def share(roots: list[Node]) -> list[Node]:
    """The graph with one node for each set of nodes that do the same to the same operands."""
    known: dict[object, Node] = {}

    def first_of_its_kind(node: Node, _: Node) -> Node:
        if node.op in _STATEFUL:
            return node
        operands = frozenset(node.operands) if node.op in COMMUTATIVE else node.operands
        return known.setdefault((node.op, operands, node.range, node.detail, node.axes), node)

    return rewrite(roots, first_of_its_kind)


def chain_delays(roots: list[Node]) -> list[Node]:
    """The graph, changed in place, with no RAM for a delay that ends just after another one.

    The later one then follows the earlier, as the taps of a folded window do.
    """
    after = defaultdict[tuple[Node, object], list[Node]](list)
    for node in (each for each in reachable(roots) if each.op is Op.PREVIOUS):
        after[node.operands[0], _kind(node)].append(node)
    for (source, kind), first in after.items():
        if source.op is Op.PREVIOUS and _kind(source) == kind:
            continue
        taps = [(each.detail.beats, each) for each in first]
        for beats, node in taps:  # The list grows as we go.
            taps += [(beats + each.detail.beats, each) for each in after.get((node, kind), ())]
        for (near, before), (far, node) in pairwise(sorted(taps, key=itemgetter(0))):
            is_small = is_tapped(far - near) and 0 < (far - near) * node.bits <= _CHEAPER_THAN_RAM
            if is_small and not is_tapped(node.detail.beats):
                node.operands = (before, *node.operands[1:])
                node.detail = node.detail._replace(beats=far - near)
    return roots


def join_delays(roots: list[Node], *, most_bits: int) -> list[Node]:
    """The graph, changed in place, with a run of delays that nothing taps as one shift register.

    The flip-flops are the same, but they take less time to build and fewer lines to write.
    """
    nodes = reachable(roots)
    uses = Counter([*roots, *(each for node in nodes for each in node.operands)])
    for node in (each for each in nodes if each.op is Op.PREVIOUS):
        while (first := node.operands[0]).op is Op.PREVIOUS and uses[first] == 1:
            beats = node.detail.beats + first.detail.beats
            if (
                _kind(first) != _kind(node)
                or not is_tapped(beats)
                or beats * node.range.width > most_bits
            ):
                break
            node.operands, node.detail = first.operands, node.detail._replace(beats=beats)
    return roots


def _kind(delay: Node) -> object:
    """Delays of one kind differ only in their source and their length."""
    return delay.operands[1], delay.range, delay.axes, delay.detail[1:]
