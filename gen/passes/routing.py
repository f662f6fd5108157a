"""Puts routing registers around the block RAMs and multipliers that lie far from their logic."""

from rasterloom.gen.ir.expr import Expr, routing_register
from rasterloom.gen.ir.graph import Node, Op, reachable, rewrite
from rasterloom.gen.ir.state import DEEPEST_BANK
from rasterloom.gen.model.factors import statement
from rasterloom.gen.model.technology import Technology, is_memory_read
from rasterloom.gen.passes.schedule import components


def route(roots: list[Node]) -> list[Node]:
    """The graph with a stage of nothing but wire to and from each far memory."""

    def routed(node: Node) -> Node:
        if not _is_far(node):
            return node
        if node.op is not Op.LOADED:
            node.operands = (routing_register(Expr(node.operands[0])).node, *node.operands[1:])
        return node if node.op is Op.WRITE else routing_register(Expr(node)).node

    return rewrite(roots, routed) if any(map(_is_far, reachable(roots))) else roots


def route_slow_blocks(roots: list[Node], technology: Technology) -> list[Node]:
    """The same for each block that its delay factor makes too slow even in a stage of its own.

    A register that serves nothing else can be placed right beside it. A loop has no cycle to spare.
    """
    if not technology.factors:
        return roots
    nodes = reachable(roots)
    chip = technology.holding(nodes)
    slow = {
        node
        for node, *loop in components(nodes)
        if not loop
        and (node.op is Op.MULTIPLY or (is_memory_read(node) and not _is_far(node)))
        and statement(node) in chip.factors
        and chip.mhz(chip.delay(node)) < chip.clock_mhz
    }
    originals = iter(nodes)  # in the order in which `rewrite` offers their copies

    def routed(node: Node) -> Node:
        if next(originals) not in slow:
            return node
        if node.op is Op.MULTIPLY:
            node.operands = tuple(
                each if each.timeless else routing_register(Expr(each)).node
                for each in node.operands
            )
        return routing_register(Expr(node)).node

    return rewrite(roots, routed) if slow else roots


def _is_far(node: Node) -> bool:
    """A store too deep for a block RAM has several for each bit. Tables get those that are left."""
    if node.op in (Op.READ, Op.WRITE):
        return bool(node.detail.whole > DEEPEST_BANK)
    return node.op is Op.LOADED
