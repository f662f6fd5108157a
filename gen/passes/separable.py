"""Reduces a window's columns first, and then its row, where that gives the same bits.

Whatever is done to every tap alike is first done once, before the window. `narrowest` undoes that
for the rows if it makes the line buffer too wide.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from math import gcd

from rasterloom.gen.ir import Expr
from rasterloom.gen.ir.expr import narrow
from rasterloom.gen.ir.frames import (
    COLUMNS,
    ROWS,
    Inside,
    Shift,
    Sum,
    is_moved,
    is_pointwise,
    shifted,
)
from rasterloom.gen.ir.graph import Node, Op, cone, substitute
from rasterloom.gen.ir.operators import compute
from rasterloom.gen.ir.reductions import Kind, Term, combined, reductions
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.passes.geometry import Geometry
from rasterloom.gen.passes.runs import Build, reduced_run
from rasterloom.gen.passes.sharing import share

Tap = tuple[Shift | None, Node]  # With no shift, it is the node itself.
_FARTHEST_TAP = 64  # Farther out, a border is smaller as a comparison of columns.


def separate_windows(roots: list[Node], build: Build | None) -> list[Node]:
    """The graph, changed in place. With no `build`, it gets no running sums."""
    geometry, better = Geometry(roots), {}
    taps = _Taps(geometry)
    if geometry.input_stride > 1:  # A running sum takes the largest image.
        build = None
    for node, (kind, terms) in reductions(roots, geometry.nodes).items():
        used = {each: weight for each, weight in terms.items() if weight}
        varying = {each: weight for each, weight in used.items() if each in geometry.extents}
        # A term of no weight may still be the one that sets the size.
        if len(varying) < 3 or geometry.extent_of(varying) != geometry.extents.get(node):
            continue
        with attributed_to(node.source):
            if separated := _separated(kind, varying, taps, build):
                still = (term for term in used.items() if term[0] not in varying)
                value = combined(kind, [*separated, *still])
                better[node] = narrow(~value if kind == "any" else value, node.range).node
    return share(substitute(roots, better)) if better else roots


class _Taps:
    """Sees a function of taps that share a shift as one tap of that function."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self._still = set(geometry.nodes) - geometry.extents.keys()
        self._found: tuple[dict[Node, Tap], ...] = ({}, {})

    def of(self, nodes: Collection[Node], axis: int) -> dict[Node, Tap]:
        found = self._found[axis]

        def is_new(node: Node) -> bool:
            varies = node not in found and node not in self._still
            return varies and is_pointwise(node) and not self.outer(node)[0]

        for node in cone(nodes, is_new):
            found[node] = self._hoisted(node, axis)
        plain = {node: self._tap(node, axis) for node in nodes}
        taps = _centred({node: found.get(node, plain[node]) for node in nodes})
        shifts, sources = (len(set(each)) for each in zip(*taps.values(), strict=True))
        # Each source needs registers of its own, so most of its taps must be of use.
        return taps if 2 * len(taps) > max(shifts, 5) * sources else _centred(plain)

    @cached_property
    def _known(self) -> dict[object, Node]:
        return {_identity(node): node for node in self._geometry.extents}

    def _hoisted(self, node: Node, axis: int) -> Tap:
        varying = (each for each in node.operands if each not in self._still)
        taps = {each: self._found[axis].get(each) or self._tap(each, axis) for each in varying}
        shifts = {each: shift for each, (shift, _) in taps.items() if shift}
        places = {(each.offset, each.border, each.margins) for each in shifts.values()}
        if len(shifts) < len(taps) or len(places) != 1:
            return None, node
        shift = next(iter(shifts.values()))
        if shift.border == "constant":
            known = all(n in taps or n.op is Op.CONSTANT for n in node.operands)
            if not known or (node.op in (Op.FRAME, Op.LOADED) and not isinstance(node.detail, Sum)):
                return None, node
            beyond = [shifts[n].constant if n in taps else n.range.lo for n in node.operands]
            constant = sum(beyond) if isinstance(node.detail, Sum) else compute(node, beyond)
            shift = replace(shift, constant=int(constant))
        once = replace(node, operands=tuple(taps[n][1] if n in taps else n for n in node.operands))
        return shift, self._shared(once)

    def _shared(self, node: Node) -> Node:
        return self._known.setdefault(_identity(node), node)

    def _tap(self, node: Node, axis: int) -> Tap:
        """However it was spelled, a tap is of rows first and then of columns."""
        shift, source = self.outer(node)
        if shift and (shift.axis, axis) == (ROWS, COLUMNS):
            inner, image = self.outer(source)
            alike = inner and (inner.border, inner.constant) == (shift.border, shift.constant)
            if inner and alike and inner.axis == COLUMNS:
                return inner, self._shared(_moved(image, shift))
            return None, self._shared(_moved(source, shift))
        return (shift, source) if shift and shift.axis == axis else (None, node)

    def outer(self, node: Node) -> Tap:
        """The node's last shift. `offset` writes a constant border as a `where` on its flags."""
        if isinstance(node.detail, Shift):
            return node.detail, node.operands[0]
        if node.op is not Op.SELECT or node.operands[2].op is not Op.CONSTANT:
            return None, node
        (flag, source, beyond), shifts = node.operands, []
        for each in flag.operands[::-1] if flag.op is Op.AND else [flag]:
            by, level = source.detail, getattr(each.detail, "level", 0)
            near = is_moved(source) and abs(by.offset) <= _FARTHEST_TAP
            if not near or each.detail != Inside(by.axis, by.offset, level):
                return None, node
            shifts.append(replace(by, border="constant", constant=beyond.range.lo))
            [source] = source.operands
        return shifts[0], self._shared(_moved(source, shifts[1])) if shifts[1:] else source


def _identity(node: Node) -> object:
    return node.op, node.operands, node.range, node.detail, node.axes


def _centred(taps: Mapping[Node, Tap]) -> dict[Node, Tap]:
    """A window's centre is its own source, even if it is a tap of another image."""
    sources = {source for _, source in taps.values()}
    return {node: (None, node) if node in sources else tap for node, tap in taps.items()}


def _separated(
    kind: Kind, terms: Mapping[Node, int], taps: _Taps, build: Build | None
) -> list[Term] | None:
    """Other terms for the same result, if there are better."""
    across = taps.of(terms, COLUMNS)
    down = taps.of(dict.fromkeys(source for _, source in across.values()), ROWS)
    sources = {node: _moved(source, shift) for node, (shift, source) in down.items()}
    order = {node: place for place, node in enumerate(down)}
    columns: dict[Shift | None, list[Term]] = defaultdict(list)
    for node in sorted(terms, key=lambda each: order[across[each][1]]):
        columns[across[node][0]].append((across[node][1], terms[node]))

    # Columns that are multiples of one another, with the factor of each.
    alike: dict[tuple[Term, ...], dict[Shift | None, int]] = defaultdict(dict)
    for shift, own in columns.items():
        factor = gcd(*(weight for _, weight in own)) * (1 if own[0][1] > 0 else -1)
        alike[tuple((node, weight // factor) for node, weight in own)][shift] = factor
    column, row = max(alike.items(), key=lambda each: len(each[1]))
    if max(row.values()) < 0:  # The column may take the sign for nothing.
        column, row = tuple((n, -w) for n, w in column), {s: -w for s, w in row.items()}
    # A column takes registers of its own, which pays only if few of the taps' own are left.
    shared = len(row) > 1 and 2 * len(row.keys() - {None}) > len(columns.keys() - {None})
    parts = [(sources[node], weight) for node, weight in column]
    image, *others = {down[node][1]: None for node, _ in column}
    vertical = {down[node][0]: weight for node, weight in column}
    alone = not others and len(vertical) == len(column) and (shared or len(columns) == 1)
    if alone and (whole := reduced_run(kind, image, vertical, build)):
        parts, shared = [(whole, column[0][1])], True
    reduced = combined(kind, parts).node
    gain = sum(weight for _, weight in column) if kind == "sum" else 1
    scaled = {s and replace(s, constant=s.constant * gain): weight for s, weight in row.items()}
    run = reduced_run(kind, reduced, scaled, build) if shared else None
    hoisted = any(
        shift and not taps.outer(node)[0] for node, (shift, _) in [*across.items(), *down.items()]
    )
    if not (hoisted or run or (shared and len(column) > 1)):
        return None

    separated = [
        (_moved(sources[node], shift), weight)
        for shift, own in columns.items()
        if not (shared and shift in row)
        for node, weight in own
    ]
    if run:
        return [*separated, (run, max(row.values()))]
    return separated + [(_moved(reduced, shift), w) for shift, w in scaled.items() if shared]


def _moved(node: Node, shift: Shift | None) -> Node:
    return shifted(Expr(node), shift).node if shift else node
