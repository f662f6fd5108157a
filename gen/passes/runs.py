"""Reduces a run of taps of one weight by a tree, by doubling, or by a running sum."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from math import ceil, prod
from typing import NamedTuple

from rasterloom.gen.ir import Expr, Operand, Range, frames, where
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.frames import COLUMNS, Feedback, Shift, moved, shifted
from rasterloom.gen.ir.graph import Node, reachable
from rasterloom.gen.ir.reductions import Kind, combined
from rasterloom.gen.model.logic import cells
from rasterloom.gen.model.technology import Technology
from rasterloom.gen.passes.geometry import Geometry, Pair
from rasterloom.gen.passes.narrowest import CELLS_A_BLOCK, blocks_a_bit
from rasterloom.gen.passes.recurrences import loops

_SHORTEST = 9  # taps; a shorter run saves fewer adders than it adds registers
_SHORTEST_LINE = 16  # beats; a loop through the line buffer would slow a shorter line down


class Build(NamedTuple):
    """The `lanes` of axes by name, the `beats` of the longest line, and the `least` frame."""

    lanes: Mapping[str, int]
    beats: int
    least: Pair
    technology: Technology


def reduced_run(
    kind: Kind, value: Node, taps: Mapping[Shift | None, int], build: Build | None
) -> Node | None:
    """The `taps` of `value` without their one weight, if some form is smaller than their tree."""
    shifts = [each for each in taps if each]
    offsets = sorted(each.offset if each else 0 for each in taps)
    span = range(min(offsets[0], 0), max(offsets[-1], 0) + 1)
    alike = len({(each.border, each.constant) for each in shifts}) == len({*taps.values()}) == 1
    if not alike or offsets != [*span] or len(span) < _SHORTEST or kind == "any":
        return None
    before, after = (max(each.margins[end] for each in shifts) for end in (0, 1))
    image, like = Expr(value), replace(shifts[0], offset=0, margins=(before, after))
    # What a mirror shows is already in a centred window, but a sum counts it twice.
    mirrored = like.border == "mirror" and (kind == "sum" or span[0] != -span[-1])
    plain = _doubled if like.axis == COLUMNS and not mirrored else _tree
    best = whole = plain(kind, image, like, span)
    if build and kind == "sum" and span[-1] < build.least[like.axis]:
        forms = [whole, *(confine(f, whole.range) for f in _running(image, like, span, build))]
        best = min(forms, key=lambda form: _cost(_own(form, image), build))
    return None if best is whole and plain is _tree else best.node


def _tree(kind: Kind, value: Expr, like: Shift, offsets: range) -> Expr:
    return combined(kind, [(shifted(value, replace(like, offset=n)).node, 1) for n in offsets])


def _doubled(kind: Kind, value: Expr, like: Shift, offsets: range) -> Expr:
    """A run from two of half its length. Each side is apart, so that the border stays exact."""
    border = "replicate" if like.border == "mirror" else like.border

    def beside(length: int, side: int, by: int) -> Node:
        constant = like.constant * (length if kind == "sum" else 1)
        return shifted(run(length, side), Shift(COLUMNS, side * by, border, constant, (0, 0))).node

    @cache
    def run(length: int, side: int) -> Expr:
        """From a pixel toward one `side`."""
        if length == 1:
            return value
        near = 1 if length % 2 else length // 2
        return combined(kind, [(run(near, side).node, 1), (beside(length - near, side, near), 1)])

    left, right = 1 - offsets[0], offsets[-1]
    parts = [run(left, -1).node, *([beside(right, 1, 1)] if right else [])]
    return shifted(combined(kind, [(each, 1) for each in parts]), like)


def _running(value: Expr, like: Shift, offsets: range, build: Build) -> list[Expr]:
    """Forms of s(x) = s(x - 1) + new - old that keep the clock, and the rate of every frame.

    The loop holds the sum of all taps but the newest. At a frame's edge it starts from the border
    and a second sum that has run ahead, so the frame must be larger than the reach.
    """
    axis, lo, hi, geometry = like.axis, offsets[0], offsets[-1], Geometry([value.node])
    extent, either = geometry.extents[value.node], shifted(value, replace(like, offset=1)).range
    narrow = axis != COLUMNS and build.least[COLUMNS] < _SHORTEST_LINE * build.lanes.get("x", 1)
    if narrow or any(extent.levels) or like.border == "undefined":
        return []

    def has(offset: int) -> Expr:
        return frames.inside(frames.Inside(axis, offset - extent.before[axis], 0))

    def carried(keep: Expr, start: Operand, term: Operand, count: int) -> Expr:
        """`start`, and each `term` since `keep` was last clear. That is at most `count` taps."""
        bounds = Range(min(either.lo, 0) * count, max(either.hi, 0) * count)
        loop = frames.feedback(Feedback(axis - 1, -axis, 0), bounds, value.axes)
        before = where(keep, Expr(loop), start)
        loop.operands = (confine(before + term, bounds).node,)
        return before

    def summed(start: Operand, new: Expr, old: Expr) -> Expr:
        return carried(has(-1), start, new - old, hi - lo) + new

    if like.border == "valid":
        old = where(has(lo - hi), moved(value, lo - hi, axis), 0)
        forms = [shifted(moved(summed(0, value, old), hi, axis), like)]
    else:
        so_far = carried(has(-1), 0, value, max(-lo, hi))
        border: Operand = (like.constant if like.border == "constant" else value) * -lo
        if like.border == "mirror":
            border = moved(so_far + value, -lo, axis) - value
        start = border + (moved(so_far, hi, axis) if hi else 0)
        forms = [summed(start, *(shifted(value, replace(like, offset=n)) for n in (hi, lo)))]
    if like.border == "replicate":  # To hold the edge's pixel spares a multiplexer for each tap.
        new = where(has(hi), moved(value, hi, axis), 0)
        old = where(has(lo), moved(value, lo, axis), carried(has(-1), value, 0, 1))
        forms.append(summed(start, confine(carried(~has(hi), 0, new, 1) + new, either), old))
    return [f for f in forms if axis != COLUMNS or _meets_clock(_own(f, value), build.technology)]


def _meets_clock(nodes: list[Node], chip: Technology) -> bool:
    """With a look-up table to spare, since x lanes regroup a loop."""
    chips = ((loop, chip.around(loop)) for loop in loops(nodes))
    return all(c.mhz(sum(map(c.delay, e)) + c.delays.logic) >= c.clock_mhz for e, c in chips)


def _own(form: Expr, value: Expr) -> list[Node]:
    given = {*reachable([value.node])}
    return [node for node in reachable([form.node]) if node not in given]


def _cost(nodes: list[Node], build: Build) -> float:
    """In cells for each pixel of a beat, with whole block RAMs."""
    lanes, total = build.lanes.get("x", 1), 0.0
    taps = {(n.operands, n.detail.offset) for n in nodes if isinstance(n.detail, Shift)}
    for node in nodes:
        logic = cells(node)
        match node.detail:
            case Feedback(rows=-1):
                total += ceil(node.bits * lanes * blocks_a_bit(build.beats)) * CELLS_A_BLOCK / lanes
            case Feedback():
                logic = 3 * node.bits * (lanes > 1)  # Each lane adds up those before it.
            case Shift(_, offset, border) if border in ("constant", "replicate", "mirror"):
                # A lone tap needs a multiplexer for each place at which the frame may end.
                lone = (node.operands, offset - (1 if offset > 0 else -1)) not in taps
                far = border == "mirror" or (border == "replicate" and lone)
                logic += node.bits * (abs(offset) - 1 if far else 1)
        total += logic / prod(ceil(a.size / build.lanes.get(a.name, a.size)) for a in node.axes)
    return total
