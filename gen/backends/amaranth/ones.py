"""Finds the bits of a value that are always 1, so that its registers can start that way.

Synthesis removes a flip-flop whose input is constant only if it starts with the same value.
Otherwise it merges them all into one, whose wires then cross the whole chip.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from math import prod
from operator import and_
from typing import NamedTuple

from rasterloom.gen.ir.graph import WIRING, Node, Op
from rasterloom.gen.ir.limits import WIDEST_VALUE
from rasterloom.gen.ir.operators import compute

_MOST_CASES = 512
_FOLLOWED = WIRING - {Op.PACK} | {Op.ADD, Op.SUBTRACT}


def constant_ones(nodes: Sequence[Node]) -> dict[Node, int]:
    """The mask of those bits, for each node that has any. Operands must come first."""
    ones = {node: each.value for node, each in _low_bits(nodes).items()}
    ones |= {node: reduce(and_, each) for node, each in _few_values(nodes).items()}
    return {node: each for node, each in ones.items() if each and node.range.width > 1}


class _LowBits(NamedTuple):
    """So many of the lowest bits are always this `value`."""

    bits: int = 0
    value: int = 0


def _low_bits(nodes: Sequence[Node]) -> dict[Node, _LowBits]:
    """As in `(x << 3) - 1`."""
    found: dict[Node, _LowBits] = {}
    for node in nodes:
        known = [
            _LowBits(WIDEST_VALUE, each.range.lo)
            if each.op is Op.CONSTANT
            else found.get(each, _LowBits())
            for each in node.inputs()
        ]
        if node.op is Op.SELECT:
            differing = known[1].value ^ known[2].value | 1 << node.range.width
            alike = (differing & -differing).bit_length() - 1
            bits, value = min(known[1].bits, known[2].bits, alike), known[1].value
        elif node.op in _FOLLOWED - {Op.CONCAT}:
            bits = min(each.bits for each in known) + (node.detail if node.op is Op.SHIFT else 0)
            value = int(compute(node, [each.value for each in known]))
        else:
            continue
        bits = max(min(bits, node.range.width), 0)
        found[node] = _LowBits(bits, value % (1 << bits))
    return found


def _few_values(nodes: Sequence[Node]) -> dict[Node, set[int]]:
    """All that tables, and choices among constants, can give."""
    values: dict[Node, set[int]] = {}
    for node in nodes:
        known = [{*e.range} if e.op is Op.CONSTANT else values.get(e, set()) for e in node.inputs()]
        if node.op is Op.TABLE:
            values[node] = {*node.detail}
        elif node.op is Op.SELECT and all(known[1:]):
            values[node] = known[1] | known[2]
        elif node.op in _FOLLOWED and known and 0 < prod(map(len, known)) <= _MOST_CASES:
            values[node] = {int(compute(node, each)) for each in product(*known)}
    return values
