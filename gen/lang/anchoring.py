"""Keeps an image's size when simplification removes the operands that gave it that size.

`Geometry` works sizes out from the graph, but in the graph `downsample(a) * 0` is only a 0. So the
language tracks sizes apart from it: each `Pixels` has its level and its `valid` margins.
Wherever a size matters, an `Anchor` node states it. Needless ones are removed after tracing.
"""

from collections.abc import Sequence
from operator import lt

from rasterloom.gen.ir import DatapathError, Expr, as_expr
from rasterloom.gen.ir.frames import Anchor, FrameSum
from rasterloom.gen.ir.graph import Node, Op
from rasterloom.gen.ir.links import Sent
from rasterloom.gen.passes.geometry import Extent, Geometry
from rasterloom.gen.passes.recurrences import loops, require_order


def anchored(value: Expr, anchor: Anchor) -> Expr:
    """`value`, as the operand of an operation on whole images."""
    return Expr(Node(Op.FRAME, (value.node,), value.range, anchor), value.fraction)


def anchored_outputs(
    outputs: Sequence[tuple[Sequence[Expr], Anchor | None]],
) -> tuple[list[list[Expr]], Geometry]:
    """Each output's channels as integers, with the size that they should have, and their geometry.

    An output comes with its size, or with None if it is a result of the whole frame.
    """
    anchors = []
    for channels, anchor in outputs:
        first = channels[0].node
        if anchor is None:  # Adding the frame's sum of zeros makes any value wait for the frame.
            zero = as_expr(0).node
            frame = Node(Op.FRAME, (zero,), zero.range, FrameSum(), first.source)
            anchors.append(Node(Op.ADD, (first, frame), first.range, None, first.source))
        else:
            anchors.append(Node(Op.FRAME, (first,), first.range, anchor, first.source))
    geometry = Geometry([*(each.node for channels, _ in outputs for each in channels), *anchors])
    _drop_needless_anchors(geometry)
    for loop in loops(geometry.nodes):
        require_order(loop)

    results = []
    for (channels, anchor), anchor_node in zip(outputs, anchors, strict=True):
        nodes = [each.node for each in channels]
        if anchor is None:
            needed = geometry.per_frame.isdisjoint(nodes)
        else:
            needed = (geometry.extent_of(nodes) or Extent()) != geometry.extents[anchor_node]
        results.append([Expr(each) for each in (anchor_node if needed else nodes[0], *nodes[1:])])
    return results, geometry


def anchor_all(sinks: Sequence[Sent]) -> Geometry:
    """Give each of them its size. Returns the geometry of those on the inputs' grid."""
    found = Geometry([])
    for grid in dict.fromkeys(each.grid for each in sinks):
        own = [each for each in dict.fromkeys(sinks) if each.grid == grid]
        values, geometry = anchored_outputs([(each.values, each.anchor) for each in own])
        for sink, anchored_values in zip(own, values, strict=True):
            sink.values = anchored_values
        if not grid:
            found = geometry
            continue
        least = 1 if grid.kind == "list" else grid.sides[0].range.lo, grid.sides[1].range.lo
        if any(map(lt, least, geometry.least_size)):
            rows, columns = geometry.least_size
            raise DatapathError(
                f"this needs an image of at least {columns}x{rows}, and its size may be "
                f"{least[1]}x{least[0]}; make that larger, or clip() it, or use another border",
                own[0].nodes[0].source,
            )
    return found


def _drop_needless_anchors(geometry: Geometry) -> None:
    bare: dict[Node, Node] = {}
    for node in geometry.nodes:
        if node.op is Op.PREVIOUS:  # What a recurrence feeds back must be an image of its own.
            continue
        node.operands = tuple(bare.get(each, each) for each in node.operands)
        if isinstance(node.detail, Anchor):
            [operand] = node.operands
            if geometry.extents.get(operand) == geometry.extents[node]:
                bare[node] = operand
