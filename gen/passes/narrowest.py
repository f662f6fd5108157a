"""Holds the rows of a window where its stream is narrowest.

A window of f(a) is f of each tap of a window of a. That repeats f for each row, and pays where the
block RAM that it saves is worth more. Which nodes to repeat is a minimum cut, for all the streams
that have the same window together, since they may share their sources.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from rasterloom.gen.ir import Expr, where
from rasterloom.gen.ir.frames import (
    COLUMNS,
    ROWS,
    Anchor,
    Coordinate,
    Fetch,
    Inside,
    Shift,
    Square,
    inside,
    is_pointwise,
    shifted,
)
from rasterloom.gen.ir.graph import Node, Op, cone, substitute
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.model.logic import cells
from rasterloom.gen.model.technology import is_memory_read
from rasterloom.gen.passes.constraints import minimise
from rasterloom.gen.passes.geometry import Geometry
from rasterloom.gen.passes.lanes.borders import reach
from rasterloom.gen.passes.sharing import share

# Parts have more cells than this for each block, so logic is repeated only where it clearly pays.
CELLS_A_BLOCK = 128
_BLOCK_BITS, _SHALLOWEST = 18 << 10, 512


def hold_narrowest(roots: list[Node], beats: int) -> list[Node]:
    """For lines of so many `beats`."""
    geometry = Geometry(roots)
    taps: dict[Node, list[Node]] = defaultdict(list)
    for node in geometry.extents:
        if isinstance(node.detail, Shift) and node.detail.axis == ROWS:
            taps[node.operands[0]].append(node)
    windows = {s: frozenset(replace(n.detail, constant=0) for n in own) for s, own in taps.items()}
    groups: dict[tuple[frozenset[Shift], int], list[Node]] = defaultdict(list)
    for stream, window in windows.items():
        groups[window, geometry.strides(geometry.extents[stream])[COLUMNS]].append(stream)

    better, lags, moving = {}, _least_lags(geometry), _changing_by_row(geometry)
    for (window, stride), streams in groups.items():
        bit = CELLS_A_BLOCK * blocks_a_bit(beats) / stride
        holding = partial(_holding, streams=streams, windows=windows, lags=lags, bit=bit)
        repeated = _repeated(streams, moving, holding, sum(bool(n.offset) for n in window))
        copies = {shift: _copies(repeated, shift, moving) for shift in window}
        for tap in (each for node in repeated if node in streams for each in taps[node]):
            with attributed_to(tap.source):
                copy = copies[replace(tap.detail, constant=0)][tap.operands[0]]
                better[tap] = _bordered(copy, tap.detail, geometry.extents[tap].levels[ROWS]).node
    return share(substitute(roots, better)) if better else roots


def blocks_a_bit(beats: int) -> float:
    """The block RAMs for each bit of a line buffer's word."""
    return max(1 << (beats - 1).bit_length(), _SHALLOWEST) / _BLOCK_BITS


def _changing_by_row(geometry: Geometry) -> set[Node]:
    found: set[Node] = set()
    for node in geometry.extents:
        same = isinstance(node.detail, Coordinate | Inside) and node.detail.axis == COLUMNS
        if not same and not (_is_within_row(node) and found.isdisjoint(node.operands)):
            found.add(node)
    return found


def _is_within_row(node: Node) -> bool:
    across = isinstance(node.detail, Shift) and node.detail.axis == COLUMNS
    return across or isinstance(node.detail, Fetch | Anchor) or is_pointwise(node)


def _commutes(node: Node) -> bool:
    """With a shift of rows, and at the cost of logic alone."""
    scarce = node.op is Op.MULTIPLY or is_memory_read(node)
    looped = any(each.op is Op.PREVIOUS for each in node.operands)
    return _is_within_row(node) and not scarce and not looped


def _rows(window: Collection[Shift]) -> int:
    ends = [0, *(end for each in window for end in reach(each.offset, each.border))]
    return max(ends) - min(ends)


def _least_lags(geometry: Geometry) -> dict[Node, int]:
    lags: dict[Node, int] = {}
    for node in geometry.nodes:
        lags[node] = max((lags[each] for each in node.inputs()), default=0)
        match node.detail:
            case Shift(axis, offset) if axis == ROWS:
                lags[node] += max(offset, 0)
            case Square() as square:
                lags[node] += square.ahead
    return lags


def _holding(
    node: Node,
    *,
    streams: Sequence[Node],
    windows: Mapping[Node, frozenset[Shift]],
    lags: Mapping[Node, int],
    bit: float,
) -> int:
    """The cells that it costs to give `node` the `streams`' window, at so many for a `bit`."""
    window = windows[streams[0]]
    had = frozenset[Shift]() if node in streams else windows.get(node, frozenset())
    # A tap that an earlier reader has too is made once, and then waits.
    waiting = len(window & had) * max(lags[streams[0]] - lags[node], 0)
    borders = sum(each.border in ("replicate", "mirror") for each in window - had)
    return round(node.bits * (bit * (_rows(window | had) - _rows(had) + waiting) + borders))


def _repeated(
    streams: Sequence[Node], moving: set[Node], holding: Callable[[Node], int], repeats: int
) -> list[Node]:
    """The nodes to build again for each further row."""
    movable = cone(streams, lambda node: node in moving and _commutes(node))
    reads = [(node, each) for node in movable for each in node.operands if each in moving]
    if not reads:
        return []
    # A node's taps are needed, or not. Those that are, and are not repeated, are held.
    held = {node: holding(node) for node in [*streams, *(source for _, source in reads)]}
    cost: dict[object, int] = {("needed", node): each for node, each in held.items()}
    cost |= {node: round(cells(node) * repeats) + 1 - held[node] for node in movable}
    limits: list[tuple[object, object, int]] = [(n, ("needed", n), 0) for n in movable]
    limits += [(reader, ("needed", source), 0) for reader, source in reads]
    limits += [(("needed", node), "zero", 1) for node in held]
    limits += [("zero", ("needed", node), -1) for node in streams]
    found = minimise(cost | {"zero": sum(map(abs, cost.values()))}, limits)
    assert found is not None
    saved = sum(held[node] for node in streams) - sum(found[key] * cost[key] for key in cost)
    return [node for node in movable if found[node]] if saved >= CELLS_A_BLOCK else []


def _copies(repeated: Sequence[Node], shift: Shift, moving: set[Node]) -> dict[Node, Node]:
    """The nodes of another row. A border that is not made of pixels is left to `_bordered`."""
    copies: dict[Node, Node] = {}
    bare = Shift(ROWS, shift.offset, "undefined", 0, (0, 0))
    shift = bare if shift.border in ("constant", "valid") else shift

    def moved(node: Node) -> Node:
        if node in copies or node not in moving:
            return copies.get(node, node)
        return shifted(Expr(node), shift).node

    for node in repeated:
        with attributed_to(node.source):
            copies[node] = replace(node, operands=tuple(map(moved, node.operands)))
    return copies


def _bordered(copy: Node, shift: Shift, level: int) -> Expr:
    if shift.border != "constant":
        return shifted(Expr(copy), replace(shift, offset=0))
    return where(inside(Inside(ROWS, shift.offset, level)), Expr(copy), shift.constant)
