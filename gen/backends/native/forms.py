"""Rewrites a graph of frames into an equal one that suits a CPU's vector instructions."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import add

from rasterloom.gen.ir.along import Reduce, Skew, Slide, Stack, Take, hull, index
from rasterloom.gen.ir.expr import Expr, as_expr, narrow, pack, total
from rasterloom.gen.ir.frames import Coordinate, Fetch, Inside, Repeat, Sample, Shift, Sum
from rasterloom.gen.ir.graph import Axis, Node, Op, reachable, rewrite, substitute
from rasterloom.gen.ir.operators import compute
from rasterloom.gen.ir.reductions import parts_of
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.passes.geometry import Extent, Geometry
from rasterloom.gen.passes.separable import separate_windows
from rasterloom.gen.passes.sharing import share


@dataclass(frozen=True)
class Extreme:
    """The lesser or the greater of two operands."""

    kind: str


@dataclass(frozen=True)
class Beside:
    """The operand `offset` farther along `axis`. Beyond the axis it is undefined."""

    axis: Axis
    offset: int


@dataclass(frozen=True)
class Skewed:
    """The operand's pixel `by` so many columns to the right. Beyond the row it is undefined."""

    by: Skew


@dataclass(frozen=True)
class Copy:
    """The operand, in memory of its own: a whole image if it is an `output`."""

    output: bool = False
    backward: bool = False  # Each row lies from right to left.


@dataclass(frozen=True)
class Summary:
    """What each thread gathers from the pixels of its operand that lie within `extent`.

    That is their sum, or else the value, column and row of each of the best so many `places`.
    """

    extent: Extent
    places: int = 0
    largest: bool = False


def is_tap(node: Node) -> bool:
    """Whether it is only its operand at another place, and so takes no memory."""
    taps = Shift | Sample | Repeat | Beside | Skewed
    return node.op is Op.PREVIOUS or isinstance(node.detail, taps)


def is_free(node: Node) -> bool:
    """Whether it follows from the place alone, and is worked out wherever it is used."""
    return isinstance(node.detail, Coordinate | Inside) and not node.axes


def for_vectors(roots: list[Node]) -> list[Node]:
    """A copy of the graph, with a `Copy` for each of `roots` that is no `Summary`."""
    known = {*(nodes := reachable(roots))}
    counts = {node: node.ones_of for node in nodes if node.ones_of in known}
    # One copy of both, so that the words are still those of their counts.
    copies = rewrite([*roots, *counts, *counts.values()], lambda node, _: node)
    roots, rest, better = copies[: len(roots)], copies[len(roots) :], {}
    for count, word in zip(rest, rest[len(counts) :], strict=False):
        with attributed_to(count.source):
            better[count] = _ones(Expr(word)).node
    roots = separate_windows(share(substitute(roots, better)), None)

    images: set[Node] = set()
    varying = Geometry(roots).extents

    def rule(node: Node, original: Node) -> Node:
        if original in varying:
            images.add(node := _vector_form(node, images))
        return node

    outputs = share(rewrite(rewrite(roots, rule), _read_forward))
    return [
        each
        if isinstance(each.detail, Summary)
        else Node(Op.FRAME, (each,), each.range, Copy(output=True), each.source)
        for each in outputs
    ]


def _ones(word: Expr) -> Expr:
    """Neighbouring fields are added, 16 bits at a time."""
    counts = []
    for low in range(0, word.range.width, 16):
        bits = word.bits(low, 16)
        pairs = (bits - (bits >> 1 & 0x5555)).wrap(16)
        nibbles = (pairs & 0x3333) + (pairs >> 2 & 0x3333)
        halves = nibbles + (nibbles >> 4) & 0x0F0F
        counts.append((halves + (halves >> 8)).wrap(5))
    return narrow(total(counts), word.range._replace(lo=0, hi=word.range.width))


def _vector_form(node: Node, images: set[Node]) -> Node:
    def frame(detail: object, *operands: Node) -> Node:
        return replace(node, op=Op.FRAME, operands=operands, detail=detail)

    def held(value: Node) -> Node:
        """What is read beyond its ends needs memory with room around it."""
        computed = not (value.op is Op.INPUT or is_tap(value) or is_free(value))
        return value if computed else Node(Op.FRAME, (value,), value.range, Copy())

    match node.detail, node.operands:
        case Summary(), [value]:
            return frame(node.detail, Node(Op.FRAME, (value,), value.range, Copy()))
        case Sum(), terms:  # In a chain, few partial sums are alive at once.
            return _as(node, reduce(add, map(Expr, terms)))
        case Reduce(axis, "argmin"), [value]:
            key = pack([index(axis), Expr(value) - value.range.lo])
            least = replace(node, operands=(key.node,), range=key.range, detail=Reduce(axis, "min"))
            return _as(node, Expr(least).wrap_to(node.range))
        case Slide(axis, offset), [value, fill]:
            there = (index(axis) >= -offset) & (index(axis) < axis.size - offset)
            beside = replace(frame(Beside(axis, offset), held(value)), range=value.range)
            return replace(node, op=Op.SELECT, operands=(there.node, beside, fill), detail=None)
        case Take(), [Node(Op.SELECT, [_, Node(detail=Beside()), _]) as slid, position]:
            picked = (replace(node, operands=(n, position), range=n.range) for n in slid.operands)
            return replace(node, op=Op.SELECT, operands=(*picked,), detail=None)
        case Fetch(0), [value, by] if (skew := Skew.of(by)) and value in images:
            return frame(Skewed(skew), held(value))
        case Inside(offset=Skew(axis)), _:
            return frame(node.detail, index(axis).node)
    if node.op is Op.LOADED:
        rows = Axis(f"{node.detail.name} {node.detail.first}", node.detail.depth)
        entries = (*(Node(Op.SETTING, (), node.range, name) for name in node.detail.names),)
        table = Node(Op.FRAME, entries, node.range, Stack((rows,)), axes=(rows,))
        return frame(Take(rows), table, *node.operands)
    if node.op in (Op.SELECT, Op.NARROW):
        kind, parts = parts_of(node)
        if kind in ("min", "max") and len(parts) == 2:
            return frame(Extreme(kind), *parts)
    return _magnitude(node) or _field_before_skew(node) or node


def _read_forward(node: Node, _: Node) -> Node:
    """Vectors are loaded in rising order of address."""
    match node.detail, node.operands:
        case Skewed(by), [value] if by.step < 0 and not value.axes:
            node.operands = (Node(Op.FRAME, (value,), value.range, Copy(backward=True)),)
    return node


def _as(node: Node, value: Expr) -> Node:
    return replace(node, op=Op.NARROW, operands=(value.node,), detail=None)


def _magnitude(node: Node) -> Node | None:
    """`abs` flips bits and adds one in a circuit. Here it is a greater less a lesser."""
    total = _bare(node)
    if total.op is not Op.ADD or (flipped := _bare(total.operands[0])).op is not Op.SELECT:
        return None
    if (low := flipped.operands[2]).op is not Op.WRAP:
        return None
    [value] = low.operands
    if not _is_same(abs(Expr(value)).node, node):
        return None
    pair = value.operands if value.op is Op.SUBTRACT else (value, as_expr(0).node)
    bounds = hull([*map(Expr, pair)])
    ends = (Node(Op.FRAME, pair, bounds, Extreme(kind)) for kind in ("max", "min"))
    return replace(node, op=Op.SUBTRACT, operands=(*ends,), detail=None)


def _bare(node: Node) -> Node:
    return node.operands[0] if node.op is Op.NARROW else node


def _is_same(a: Node, b: Node) -> bool:
    if a is b or a.op is Op.PREVIOUS:  # A loop is still open while its graph is rewritten.
        return a is b
    alike = (a.op, a.range, a.detail, len(a.operands)) == (b.op, b.range, b.detail, len(b.operands))
    return alike and all(map(_is_same, a.operands, b.operands))


def _field_before_skew(node: Node) -> Node | None:
    """Some bits of a wide word are picked once for each pixel, and not at each of its offsets."""
    if node.op not in (Op.SHIFT, Op.WRAP):
        return None

    def field(word: Node) -> Node:
        return Node(node.op, (word,), node.range, node.detail)

    match node.operands:
        case [Node(Op.SELECT, [inside, Node(_, [word], _, Skewed()) as tap, border]) as choice] if (
            border.op is Op.CONSTANT and tap.range == choice.range
        ):
            picked = replace(tap, operands=(field(word),), range=node.range)
            constant = as_expr(compute(node, [border.range.lo])).node
            return replace(choice, operands=(inside, picked, constant), range=node.range)
    return None
