"""A node's operation on whole numbers, as text that means the same in Python and in C."""

from collections.abc import Sequence
from itertools import accumulate

from rasterloom.gen.ir.graph import Node, Op

_SIGNS = {Op.ADD: "+", Op.SUBTRACT: "-", Op.MULTIPLY: "*", Op.LESS: "<", Op.EQUAL: "=="}
_SIGNS |= {Op.AND: "&", Op.OR: "|", Op.XOR: "^", Op.PARITY: "^"}
_FORMS = {
    Op.SELECT: "{2} + ({0} != 0) * ({1} - {2})",
    Op.MAJORITY: "({0} & {1}) | ({2} & ({0} | {1}))",
}


def formula(node: Node, operands: Sequence[str]) -> str:
    """Of a node that keeps no state and has no table, given its operands' names."""
    match node.op:
        case Op.CONSTANT:
            return str(node.range.lo)
        case Op.SHIFT if node.detail > 0:  # C may not shift a negative number left.
            return f"{operands[0]} * {1 << node.detail}"
        case Op.SHIFT:
            return f"{operands[0]} >> {-node.detail}"
        case Op.WRAP:
            lo, hi = node.detail
            return f"(({operands[0]} - {lo}) & {hi - lo}) + {lo}"
        case Op.CONCAT:
            places = zip(operands, accumulate(node.detail, initial=0), strict=False)
            return " + ".join(f"{each} * {1 << place}" for each, place in places)
        case op if op in _SIGNS:
            return f" {_SIGNS[op]} ".join(operands)
    return _FORMS.get(node.op, "{}").format(*operands)  # The others pass their operand on.
