"""Folds the arithmetic that happens once a frame, or once for each change of the registers.

A divider or a root is built with an adder for each bit. Where there are cycles to spare, it becomes
a `Serial` node, which has one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Any

from rasterloom.gen.ir import Expr, as_expr, variable
from rasterloom.gen.ir.frames import (
    WHOLE,
    Anchor,
    FrameSum,
    Grid,
    Ranked,
    Serial,
    Size,
    frame_op,
)
from rasterloom.gen.ir.graph import Node, Op, described, reachable, rewrite
from rasterloom.gen.ir.links import Hold, Link, Sent, Summary, read_by
from rasterloom.gen.ir.operators import compute
from rasterloom.gen.passes.geometry import Geometry
from rasterloom.gen.passes.network import INPUT_SIDES
from rasterloom.gen.passes.recurrences import loops

_ONE = Grid("table", "the results of a frame", (as_expr(1), as_expr(1)))
_SHARE = 8  # A table may take a part in so many of a frame's time,
_MOST_CYCLES = 1 << 15  # and no more than a camera's blanking is likely to have.
_MULTIPLIER_BITS = 18


def is_foldable(roots: list[Node]) -> bool:
    """Whether the graph has a divider or a root that no pixel needs afresh."""
    stepped = [node for node in reachable(roots) if node.in_steps]
    return bool(stepped) and not Geometry(roots).extents.keys() >= {*stepped}


def with_results_apart(
    outputs: Mapping[str, Sent], links: Sequence[Link]
) -> tuple[dict[str, Sent], list[Link]]:
    """The same, with a `Summary` before each result of the frame that has such arithmetic."""
    summaries: dict[object, Link] = {}
    passed: dict[tuple[Link, Node], Node] = {}
    held = {each.name for each in links if isinstance(each, Hold)}

    def apart(sent: Sent) -> Sent:
        if sent.anchor or not any(each.in_steps for each in Geometry(sent.nodes).per_frame):
            return sent
        fresh = Summary(name=f"SUMMARY{len(summaries)}", grid=_ONE, sent=Sent([], None, sent.grid))
        link = summaries.setdefault((sent.grid, frozenset(read_by(sent.nodes) - held)), fresh)

        def rule(copy: Node, node: Node) -> Node:
            if isinstance(node.detail, FrameSum | Ranked) and (link, node) not in passed:
                link.sent.values.append(Expr(node))
                passed[link, node] = link.gives([node.range])[0].node
            return passed.get((link, node), copy)

        return Sent([*map(Expr, rewrite(sent.nodes, rule))], Anchor(0, WHOLE, _ONE), _ONE)

    ports = {name: apart(each) for name, each in outputs.items()}
    own = [replace(each, sent=apart(each.sent)) for each in links]
    return ports, [*own, *summaries.values()]


def spare_cycles(frame: int, cells: int) -> float:
    """Those that each of a table's `cells` may take, after a `frame` of so many beats."""
    return min(frame / _SHARE, _MOST_CYCLES) / cells if cells > 1 else inf


def folded(roots: list[Node], cycles: float) -> tuple[list[Node], int]:
    """The graph of a table that may take so many `cycles` a cell, and those that it takes."""
    geometry = Geometry(roots)
    free = geometry.extents.keys() - {node for loop in loops(geometry.nodes) for node in loop}
    steps = max((node.in_steps[1] for node in free if node.in_steps), default=0)
    # With two cycles a step, no loop is too slow for the clock.
    each = int(min(cycles / (steps + 1), 2))
    if not steps or not each:
        return roots, 1

    def rule(copy: Node, node: Node) -> Node:
        operands = sorted(copy.operands, key=lambda operand: -operand.range.width)
        if node not in free or node.axes:
            return copy
        if copy.in_steps:
            kind, count, *operands = copy.in_steps
        elif node.op is Op.MULTIPLY and _MULTIPLIER_BITS < operands[1].range.width <= steps:
            kind, count = "product", operands[1].range.width
        else:
            return copy
        return frame_op(Serial(kind, count, each), [*map(Expr, operands)], node.range).node

    return rewrite(roots, rule), each * (steps + 1)


class Derived:
    """Settings that follow from the registers, whose `shapes` are known by name.

    Attributes:
        nodes: how each is worked out.
    """

    def __init__(self, shapes: Mapping[str, Any]) -> None:
        self._sides = [shapes[name.split(".")[1]] for name in INPUT_SIDES]
        self._names: dict[str, str] = {}
        self.nodes: dict[str, Node] = {}

    def _sized(self, roots: list[Node]) -> list[Node]:
        """With the inputs' sides as settings, and what is constant worked out."""

        def rule(node: Node, _: Node) -> Node:
            if isinstance(node.detail, Size):
                known, name = self._sides[node.detail.axis], INPUT_SIDES[node.detail.axis]
                return (
                    variable(name, node.range, steady=True) if known[1:] else as_expr(known[0])
                ).node
            constants = [each.range.lo for each in node.operands if each.op is Op.CONSTANT]
            is_plain = node.op not in (Op.FRAME, Op.LOADED, Op.READ, Op.WRITE) and not node.axes
            if constants and len(constants) == len(node.operands) and is_plain:
                return as_expr(int(compute(node, constants))).node
            return node

        return rewrite(roots, rule)

    def _setting(self, node: Node) -> Node:
        name = self._names.setdefault(described([node]), f"settings.DERIVED_{len(self._names)}")
        self.nodes[name] = node
        return variable(name, node.range, steady=True).node

    def side(self, side: Expr) -> Expr:
        """It as a constant or a setting."""
        [node] = self._sized([side.node])
        is_single = node.op is Op.SETTING and node.detail.count(".") == 1
        return Expr(node if node.op is Op.CONSTANT or is_single else self._setting(node))

    def taken_from(self, roots: list[Node]) -> list[Node]:
        """The graph with a setting for all that follows from a divider or a root of registers."""
        geometry = Geometry(roots := self._sized(roots))
        steady, slow = set[Node](), set[Node]()
        for node in geometry.nodes:
            is_held = node.op in (Op.SETTING, Op.LOADED) and read_by([node])
            if node in geometry.extents or node in geometry.per_frame or node.axes or is_held:
                continue
            if steady.issuperset(node.operands):
                steady.add(node)
                slow |= {node} if node.in_steps or slow.intersection(node.operands) else set()
        used = (each for node in geometry.nodes if node not in slow for each in node.operands)
        last = slow.intersection([*roots, *used])
        return rewrite(roots, lambda copy, node: self._setting(node) if node in last else copy)

    def graph(self) -> tuple[list[Node], int]:
        """Theirs, as of an image of one pixel, and the cycles that it takes."""

        def pixel(node: Node, _: Node) -> Node:
            is_register = node.op is Op.SETTING
            return (
                frame_op(Anchor(0, WHOLE), [Expr(node)], node.range).node if is_register else node
            )

        return folded(rewrite([*self.nodes.values()], pixel), inf)
