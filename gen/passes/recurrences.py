"""Finds the recurrences of a graph of frames, and turns round those that run from right to left."""

from collections.abc import Sequence
from dataclasses import replace

from rasterloom.gen.ir import DatapathError, Expr
from rasterloom.gen.ir.along import Below, Reduce, Slide, Stack, Take
from rasterloom.gen.ir.frames import Anchor, Feedback, Reversed, Sum, frame_op
from rasterloom.gen.ir.graph import Node, Op, reachable
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.passes.geometry import Geometry
from rasterloom.gen.passes.schedule import components

_AT_ONE_PIXEL = (Anchor, Below, Reduce, Slide, Stack, Sum, Take)


def units(nodes: Sequence[Node]) -> list[list[Node]]:
    """Single nodes and whole loops, each after all that feeds it. A loop keeps the order given."""
    reads = [node for node in nodes if node.op is Op.READ]
    looped = reads or any(node.op is Op.PREVIOUS for node in nodes)
    return components([*nodes], reads) if looped else [[node] for node in nodes]


def loops(nodes: Sequence[Node]) -> list[list[Node]]:
    return [unit for unit in units(nodes) if len(unit) > 1]


def taps(loop: Sequence[Node]) -> list[Feedback]:
    return [node.detail for node in loop if node.op is Op.PREVIOUS]


def direction(loop: Sequence[Node]) -> int:
    """1 if it runs along a row from left to right, -1 if from right to left, and else 0."""
    return next((1 if each.columns < 0 else -1 for each in taps(loop) if not each.rows), 0)


def require_order(loop: Sequence[Node]) -> None:
    """Refuse a loop whose pixels cannot be worked out one after another."""
    if stray := [n for n in loop if n.op is Op.FRAME and not isinstance(n.detail, _AT_ONE_PIXEL)]:
        message = "a recurrence sees its own results only through its taps; add one with taps="
        raise DatapathError(message, stray[0].source)
    if direction(loop) < 0 and any(node.op is Op.READ for node in loop):
        message = "a memory is read and written from left to right; flip() the image"
        raise DatapathError(message, loop[0].source)
    if len({each.columns < 0 for each in taps(loop) if not each.rows}) > 1:
        message = "a recurrence cannot depend on both its left and its right; write one for each"
        raise DatapathError(message, loop[0].source)


def reverse_rows(roots: list[Node]) -> list[Node]:
    """The graph in which such a loop reads reversed rows, and its results are reversed again."""
    nodes = reachable(roots)
    if not any(each.columns > 0 and not each.rows for each in taps(nodes)):
        return roots
    images = {*Geometry(roots).extents}
    for loop in (each for each in loops(nodes) if direction(each) < 0):
        inside, turned = {*loop}, dict[Node, Node]()

        def across(node: Node, turned: dict[Node, Node] = turned) -> Node:
            if node not in turned:
                with attributed_to(node.source):
                    turned[node] = frame_op(Reversed(), [Expr(node)], node.range).node
                images.add(turned[node])
            return turned[node]

        for node in reachable(roots):
            node.operands = tuple(
                across(each) if (each in inside) != (node in inside) and each in images else each
                for each in node.operands
            )
            if node in inside and node.op is Op.PREVIOUS:
                node.detail = replace(node.detail, columns=-node.detail.columns)
        roots = [across(each) if each in inside else each for each in roots]
    return roots
