"""Wiring between the lanes of values that have axes. It costs no logic and no time."""

from collections.abc import Sequence
from math import prod

from rasterloom.gen.ir.axes import constant_lanes, constant_node, gather_node
from rasterloom.gen.ir.expr import Expr, Operand, align, require_fit
from rasterloom.gen.ir.graph import Axis, Node, Op, Range
from rasterloom.gen.ir.source import DatapathError


def gather(picks: Sequence[tuple[Operand, int]], *, along: Axis | None, onto: Axis | None) -> Expr:
    """Each pick is a value and one of its lanes `along` an axis. They become the lanes `onto`.

    Like any value, the result may lack an axis along which it does not change.
    """
    # A value that is picked many times is scaled once.
    distinct = {id(value): value for value, _ in picks}
    values, fraction = align(*distinct.values())
    nodes = {key: value.node for key, value in zip(distinct, values, strict=True)}
    node = gather_node([(nodes[id(value)], lane) for value, lane in picks], along, onto)
    known = constant_lanes(node)
    return Expr(constant_node(known, node.axes) if known else node, fraction)


def lane_of(value: Expr, axis: Axis, lane: int) -> Expr:
    """One lane of `value`, which loses that axis."""
    node = value.node
    if node.op is Op.GATHER and node.detail.onto == axis:
        operand, place = node.detail.picks[lane]
        value = Expr(node.operands[operand], value.fraction)
        if node.detail.along:
            value = lane_of(value, node.detail.along, place)
        return lane_of(value, axis, lane)
    return gather([(value, lane)], along=axis, onto=None)


def as_lanes(values: Sequence[Operand], axis: Axis) -> Expr:
    """One value that has `values` along a new `axis`."""
    return gather([(each, 0) for each in values], along=None, onto=axis)


def pack_lanes(
    value: Expr, bounds: Range | None = None, axes: tuple[Axis, ...] | None = None
) -> Expr:
    """The lanes of `value` as one word, as if it had `bounds` and `axes`. One lane is its own."""
    bounds, axes = bounds or value.range, value.axes if axes is None else (*sorted(axes),)
    require_fit(value, bounds)
    if extra := {*value.axes} - {*axes}:
        raise DatapathError(f"this value has the axis {min(extra).name}; reduce along it first")
    if not axes:
        return value.raw
    return Expr(Node(Op.PACK, (value.node,), packed_range(bounds, axes), axes, axes=()))


def packed_range(bounds: Range, axes: Sequence[Axis]) -> Range:
    """That of `pack_lanes`."""
    return Range.of_bits(bounds.width * prod(axis.size for axis in axes)) if axes else bounds


def unpack_lanes(word: Expr, bounds: Range, axes: tuple[Axis, ...]) -> Expr:
    """The value, in `bounds`, that `pack_lanes` made `word` of."""
    axes = (*sorted(axes),)
    return Expr(Node(Op.UNPACK, (word.node,), bounds, axes, axes=axes)) if axes else word
