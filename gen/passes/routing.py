"""Puts routing registers on long wires: to far block RAMs and multipliers, and to many lanes."""

from functools import cache

from rasterloom.gen.ir.expr import Expr, routing_register
from rasterloom.gen.ir.graph import Node, Op, reachable, rewrite
from rasterloom.gen.ir.state import DEEPEST_BANK
from rasterloom.gen.model.factors import statement
from rasterloom.gen.model.technology import Technology, is_memory_read
from rasterloom.gen.passes.schedule import components

_STORAGE = (Op.PREVIOUS, Op.READ, Op.WRITE, Op.LOADED)
_WIDEST_NEAR = 4 * 36  # bits; a wider word comes from more block RAMs than lie together
NEAR_LANES = 32  # So many lie close enough together to share one register,
NEAR_MULTIPLIERS = 4  # and so many of these, which lie in rows across the chip.
_MANY_MULTIPLIERS = 64  # With more, some lie too far from the logic that feeds them.


def route(roots: list[Node], technology: Technology) -> list[Node]:
    """The graph with a stage of nothing but wire to and from each far memory."""
    nodes = reachable(roots)
    chip = technology.holding(nodes) if any(map(_is_wide, nodes)) else technology

    def is_late(node: Node) -> bool:
        """Its first register must sit by its block RAM, and so cannot sit by its logic too."""
        return _is_wide(node) and chip.delay(node) > chip.budget

    def routed(node: Node, _: Node) -> Node:
        if not _is_far(node):
            return routing_register(Expr(node)).node if is_late(node) else node
        if node.op is not Op.LOADED:
            count = len(node.operands) if node.op is Op.WRITE and node.detail.shared else 1
            sent = (routing_register(Expr(each)).node for each in node.operands[:count])
            node.operands = (*sent, *node.operands[count:])
        return node if node.op is Op.WRITE else routing_register(Expr(node)).node

    return rewrite(roots, routed) if any(_is_far(n) or is_late(n) for n in nodes) else roots


def route_broadcasts(roots: list[Node], technology: Technology) -> list[Node]:
    """The same for each value that goes to so many lanes that its register must be copied.

    A loop has no cycle to spare for one of its own values.
    """
    nodes = reachable(roots)
    users = {n for n in nodes if any(is_broadcast(each, n) for each in n.operands)}
    users = {n for n in users if n.op not in _STORAGE and technology.delay(n)}
    if not users:
        return roots
    unit = {node: number for number, own in enumerate(components(nodes)) for node in own}
    sent = cache(lambda node: routing_register(Expr(node)).node)

    def routed(node: Node, original: Node) -> Node:
        if original in users:
            node.operands = tuple(
                sent(new) if is_broadcast(old, original) and unit[old] != unit[original] else new
                for new, old in zip(node.operands, original.operands, strict=True)
            )
        return node

    return rewrite(roots, routed)


def is_broadcast(operand: Node, user: Node) -> bool:
    return not operand.timeless and user.lanes >= 2 * NEAR_LANES * operand.lanes


def route_slow_blocks(roots: list[Node], technology: Technology) -> list[Node]:
    """The same for each block that its delay factor makes too slow even in a stage of its own.

    Multipliers are such blocks if they are far, or if the graph has many. A register that serves
    nothing else can be placed right beside its block. A loop has no cycle to spare.
    """
    nodes = reachable(roots)
    multipliers = sum(node.lanes for node in nodes if node.op is Op.MULTIPLY)
    are_far = technology.far_multipliers or multipliers > _MANY_MULTIPLIERS
    if not technology.factors and not are_far:
        return roots
    chip = technology.holding(nodes)

    def is_slow(node: Node) -> bool:
        if node.op is Op.MULTIPLY and are_far:
            return True
        return (
            (node.op is Op.MULTIPLY or (is_memory_read(node) and not _is_far(node)))
            and statement(node) in chip.factors
            and chip.mhz(chip.delay(node)) < chip.clock_mhz
        )

    slow = {node for node, *loop in components(nodes) if not loop and is_slow(node)}

    def routed(node: Node, original: Node) -> Node:
        if original not in slow:
            return node
        if node.op is Op.MULTIPLY:
            node.operands = tuple(
                each if each.timeless else routing_register(Expr(each)).node
                for each in node.operands
            )
        return routing_register(Expr(node)).node

    return rewrite(roots, routed) if slow else roots


def _is_far(node: Node) -> bool:
    """A store too deep for a block RAM has several for each bit. Tables get those that are left.

    One that is shared cannot lie beside all its users.
    """
    if node.op in (Op.READ, Op.WRITE):
        return bool(node.detail.whole > DEEPEST_BANK or node.detail.shared)
    return node.op is Op.LOADED


def _is_wide(node: Node) -> bool:
    return is_memory_read(node) and node.bits > _WIDEST_NEAR
