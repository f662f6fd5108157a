"""Drops the border of a tap whose value is only used where the tap was inside the frame."""

from rasterloom.gen.ir.frames import Anchor, Feedback, Fetch, Sum, is_moved
from rasterloom.gen.ir.graph import Node, Op, reachable


def _is_tap(node: Node) -> bool:
    return is_moved(node) or isinstance(node.detail, Feedback | Fetch)


def _implied(condition: Node) -> set[Node]:
    """Flags that are set wherever it is. A tap with a border of 0 is set only inside the frame."""
    is_masked = condition.op is Op.SELECT and condition.operands[2].range == (0, 0)
    return {condition, *condition.operands[:is_masked]}


def drop_hidden_borders(roots: list[Node]) -> list[Node]:
    """The same graph, changed in place. Equal conditions must already be one node."""
    nodes = reachable(roots)
    borders = [n for n in nodes if n.op is Op.SELECT and _is_tap(n.operands[1])]
    if not (flags := frozenset(each.operands[0] for each in borders)):
        return roots
    # The flags that hold wherever a node's value is used.
    fed_back = (node.operands[0] for node in nodes if node.op is Op.PREVIOUS)
    written = (node for node in nodes if node.op is Op.WRITE)
    known = dict.fromkeys([*roots, *fed_back, *written], frozenset[Node]())
    for node in reversed(nodes):
        pointwise = node.op is not Op.FRAME or isinstance(node.detail, Anchor | Sum)
        for place, each in enumerate(node.inputs()):
            holding = known[node] if pointwise else frozenset()
            if node.op is Op.SELECT and place == 1:
                holding |= flags & _implied(node.operands[0])
            known[each] = known.get(each, flags) & holding
    for node in (each for each in borders if each.operands[0] in known[each]):
        node.op, node.operands = Op.NARROW, node.operands[1:2]
    return roots
