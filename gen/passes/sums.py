"""Turns each `Sum` into adders: a tree, or a smaller tree that is used in several phases."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import ceil

from rasterloom.gen.ir import Expr, pack, popcount, total, where
from rasterloom.gen.ir.along import Reduce, Stack, along_op, hull, stacked
from rasterloom.gen.ir.expr import FLAG, narrow
from rasterloom.gen.ir.frames import COLUMNS, Coefficient, Shift, Sum
from rasterloom.gen.ir.graph import INHERITED, Axis, Node, Op, cone, rewrite, substitute
from rasterloom.gen.ir.reductions import Term, multiples
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.model.logic import REGISTER, cells, is_constant
from rasterloom.gen.passes.folding import axis_of_sum
from rasterloom.gen.passes.geometry import Geometry
from rasterloom.gen.passes.recurrences import units

# Whole rows to a phase spare the window a multiplexer on every tap, which is worth idle terms.
_IDLE_TERMS = 1.25
_FEWEST_COUNTED = 5


def expand_sums(roots: list[Node]) -> list[Node]:
    """The graph with a plain tree for each `Sum`."""

    def expand(node: Node, _: Node) -> Node:
        if not isinstance(node.detail, Sum):
            return node
        return narrow(total(map(Expr, node.operands)), node.range).node

    return rewrite(roots, expand)


def choose_sums(roots: list[Node], phases: int, own: Mapping[Node, int] = {}) -> list[Node]:
    """The graph with the smallest circuit for each `Sum`, which may take so many `phases`.

    Some may have their `own` number of those.
    """
    folds = phases > 1 or bool(own)
    geometry = Geometry(roots)
    term, better = multiples(geometry.nodes), dict[Node, Node]()
    uses = Counter([*roots, *(each for node in geometry.nodes for each in node.operands)])
    # A sum of registers has no beats in whose phases to be added up, and a loop none to spare.
    foldable = {unit[0] for unit in units(geometry.nodes) if len(unit) == 1} if folds else set()
    foldable &= geometry.extents.keys()
    for node in (each for each in geometry.nodes if isinstance(each.detail, Sum)):
        with attributed_to(node.source):
            forms = [_tree([*map(Expr, node.operands)])]
            terms = [each for each in map(term, node.operands) if each[1]]
            # A term of no weight may still be the one that sets the size.
            sized = geometry.extent_of(value for value, _ in terms) == geometry.extents.get(node)
            if sized and [weight for _, weight in terms] != [1] * len(node.operands):
                forms.insert(0, _grouped(terms))
            axis = axis_of_sum(len(better), own.get(node, phases))
            if node in foldable and 1 < axis.size <= len(node.operands):
                part = _tree(_folded(node.operands, node.detail.columns, axis))
                forms.append(along_op(Reduce(axis, "sum"), [part], node.range))
            best = min(forms, key=_cost(node, uses, axis)) if forms[1:] else forms[0]
            better[node] = narrow(best, node.range).node
    roots = substitute(roots, better)
    return rewrite(roots, _revealed) if folds else roots


def _cost(node: Node, uses: Counter[Node], axis: Axis) -> Callable[[Expr], float]:
    """The cells of a form of the sum `node`, without those that other nodes need anyway."""
    seen: Counter[Node] = Counter()
    own = [node]
    for reader in own:
        for each in reader.operands:
            seen[each] += 1
            if seen[each] == uses[each] and not isinstance(each.detail, Sum):
                own.append(each)
    alone = set(own)

    def own_cells(each: Node) -> float:
        if each.detail == Reduce(axis, "sum"):
            return 3 * each.bits  # an adder, its clearing, and the result
        if axis not in each.axes:
            return cells(each)
        if isinstance(each.detail, Stack):
            inputs = sum(n.bits for n in {*each.operands} if not is_constant(n))
            return max(inputs * 2 / 3, each.bits / 16)
        # Logic serves every phase, but a tap has a register for each.
        delay = each.bits * REGISTER * isinstance(each.detail, Shift)
        return (cells(each) + delay * (axis.size - 1)) / axis.size

    return lambda form: sum(
        map(own_cells, cone([form.node], lambda n: n in alone or n not in uses))
    )


def _revealed(node: Node, _: Node) -> Node:
    """A product with a `Coefficient` that was not folded needs no multiplier."""
    for value, other in (node.operands, node.operands[::-1]) if node.op is Op.MULTIPLY else ():
        if isinstance(other.detail, Coefficient):
            product = (Expr(value) * other.detail.value).node
            return (
                product
                if product.operands or product is value
                else replace(node, range=product.range)
            )
    return node


def _grouped(terms: Sequence[Term]) -> Expr:
    """Terms whose weights differ at most in sign are added first, and multiplied once."""
    alike: dict[int, tuple[list[Expr], list[Expr]]] = defaultdict(lambda: ([], []))
    for value, weight in terms:
        alike[abs(weight)][weight < 0].append(Expr(value))
    added = ((_tree(up) - _tree(down)) * size for size, (up, down) in alike.items() if up)
    return total(added) - total(_tree(down) * size for size, (up, down) in alike.items() if not up)


def _tree(terms: Sequence[Expr]) -> Expr:
    """Terms that end in adding a flag, as magnitudes do, have their flags counted together."""
    parts, flags = [], []
    for term in terms:
        node = term.node.operands[0] if term.node.op is Op.NARROW else term.node
        if node.op is Op.ADD and node.operands[1].range == FLAG:
            parts.append(Expr(node.operands[0]))
            flags.append(Expr(node.operands[1]))
        else:
            (flags if term.range == FLAG else parts).append(term)
    if len(flags) < _FEWEST_COUNTED:
        return total(terms)
    return total([total(parts), popcount(pack(flags))])


def _folded(terms: Sequence[Node], columns: int, axis: Axis) -> list[Expr]:
    """Terms that are one of `terms` in each phase, and cover them all."""
    phases = axis.size
    share = ceil(len(terms) / phases)
    in_rows = ceil(share / columns) * columns
    share = in_rows if in_rows <= share * _IDLE_TERMS else share

    @cache
    def merged(nodes: tuple[Node, ...], spare: int) -> Node:
        """One circuit for nodes that do the same, with multiplexers where they first differ."""
        first = nodes[0]
        if all(each is first for each in nodes):
            return first
        values = [*map(Expr, nodes)]
        across = isinstance(first.detail, Shift) and first.detail.axis == COLUMNS
        alike = all((each.op, each.detail) == (first.op, first.detail) for each in nodes)
        if alike and first.operands and (across or first.op is not Op.FRAME):
            groups = zip(*(each.operands for each in nodes), strict=True)
            operands = tuple(merged(each, spare) for each in groups)
            return replace(first, operands=operands, range=hull(values), axes=INHERITED)
        return stacked(values, [axis], spare).node

    folded = []
    for first in range(share):
        mine = tuple(terms[first::share])
        spare = phases - len(mine)
        term = Expr(merged(mine + mine[-1:] * spare, spare))
        if spare:
            busy = stacked([n < len(mine) for n in range(phases)], [axis])
            term = where(busy, term, 0)
        folded.append(term)
    return folded
