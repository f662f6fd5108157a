"""Puts routing registers around the memories whose block RAMs lie all over the chip."""

from rasterloom.gen.ir.expr import Expr, routing_register
from rasterloom.gen.ir.graph import Node, Op, reachable, rewrite
from rasterloom.gen.ir.state import DEEPEST_BANK


def route(roots: list[Node]) -> list[Node]:
    """The graph with a stage of nothing but wire to and from each far memory."""

    def routed(node: Node) -> Node:
        if not _is_far(node):
            return node
        if node.op is not Op.LOADED:
            node.operands = (routing_register(Expr(node.operands[0])).node, *node.operands[1:])
        return node if node.op is Op.WRITE else routing_register(Expr(node)).node

    return rewrite(roots, routed) if any(map(_is_far, reachable(roots))) else roots


def _is_far(node: Node) -> bool:
    """A store too deep for a block RAM has several for each bit. Tables get those that are left."""
    if node.op in (Op.READ, Op.WRITE):
        return bool(node.detail.whole > DEEPEST_BANK)
    return node.op is Op.LOADED
