"""Finds the sums, minima and maxima in a graph, however they were spelled."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from rasterloom.gen.ir.arithmetic import any_of, maximum, minimum
from rasterloom.gen.ir.expr import FLAG, Expr
from rasterloom.gen.ir.frames import Coefficient, Shift, Sum, summed
from rasterloom.gen.ir.graph import Node, Op, Range

Kind: TypeAlias = Literal["sum", "min", "max", "any"]
Term: TypeAlias = tuple[Node, int]  # a value and its weight, which only counts in a sum


class Reduction(NamedTuple):
    """The node that is of the kind `any` says whether none of the `terms` is set."""

    kind: Kind
    terms: dict[Node, int]


def combined(kind: Kind, terms: Sequence[Term]) -> Expr:
    values = [Expr(node) * weight if kind == "sum" else Expr(node) for node, weight in terms]
    if len(values) == 1:
        return values[0]
    if kind == "sum":
        return summed(values, columns=1)
    return any_of(values) if kind == "any" else (minimum if kind == "min" else maximum)(*values)


def multiples(nodes: Sequence[Node]) -> Callable[[Node], Term]:
    """Gives each of `nodes` as a multiple of another, or else of itself. A windowed one is kept."""
    windowed = {node.operands[0] for node in nodes if isinstance(node.detail, Shift)}
    found: dict[Node, Term] = {}

    def term(node: Node) -> Term:
        return found.get(node, (node, 1))

    for node in (each for each in nodes if each not in windowed):
        sign = -1 if node.op is Op.SUBTRACT else 1
        match node.op, [*map(term, node.operands)]:
            case Op.SHIFT, [(value, weight)] if node.detail > 0:
                found[node] = value, weight << node.detail
            case Op.NARROW, [only] if node.operands[0] in found:
                found[node] = only
            case Op.ADD | Op.SUBTRACT, [(a, m), (b, n)] if a is b or a.range == Range(0, 0):
                found[node] = b, m * (a is b) + sign * n
            case Op.MULTIPLY, [(a, m), (b, n)]:
                for value, other in ((a, b), (b, a)):
                    if isinstance(other.detail, Coefficient):
                        found[node] = value, m * n * other.detail.value
    return term


def reductions(roots: Sequence[Node], nodes: Sequence[Node]) -> dict[Node, Reduction]:
    """Each with its terms, which take in those of the parts that nothing else reads."""
    term, found = multiples(nodes), dict[Node, Reduction]()
    readers: dict[Node, set[Node | None]] = defaultdict(set)  # None is any other kind of reader.
    for node in [*roots, *(each for n in nodes if n.op is Op.PREVIOUS for each in n.operands)]:
        readers[node].add(None)

    for node in (each for each in reversed(nodes) if each in readers):
        kind, parts = parts_of(node)
        if kind is None:
            for each in parts:
                readers[each].add(None)
            continue
        root, *others = readers[node]
        # A sum of rows and columns may be separable only by itself.
        apart = kind == "any" or (isinstance(node.detail, Sum) and node.detail.columns > 1)
        if root and not others and not apart and found[root].kind == kind:
            scale = found[root].terms.pop(node)
        else:
            root, scale, found[node] = node, 1, Reduction(kind, {})
        terms = found[root].terms
        for part, times in parts.items():
            value, weight = term(part) if kind == "sum" else (part, 1)
            terms[value] = terms.get(value, 0) + scale * times * weight if kind == "sum" else 1
            readers[value].add(root)
    return found


def _clear(node: Node) -> list[Node]:
    """The flags of which the node says that none is set, with those of an `any` among them."""
    if node.op is not Op.EQUAL or node.operands[1].range != Range(0, 0):
        return []
    word, flags = node.operands[0], []
    for each in word.operands if word.op is Op.CONCAT and max(word.detail) == 1 else ():
        bare, negated = each, False
        while bare.op is Op.XOR and bare.operands[1].range == Range(1, 1):
            bare, negated = bare.operands[0], not negated
        flags += (_clear(bare) if negated else []) or [each]
    return flags


def parts_of(node: Node) -> tuple[Kind | None, Mapping[Node, int]]:
    """What a node combines, and how many times each counts."""
    parts: dict[Node, int] = defaultdict(int)
    for place, each in enumerate(node.operands):
        parts[each] += -1 if node.op is Op.SUBTRACT and place else 1
    if node.op in (Op.ADD, Op.SUBTRACT) or isinstance(node.detail, Sum):
        return "sum", parts
    if node.op in (Op.AND, Op.OR) and all(each.range == FLAG for each in parts):
        return "min" if node.op is Op.AND else "max", parts
    if flags := _clear(node):
        return "any", dict.fromkeys(flags, 1)
    choice = node.operands[0] if node.op is Op.NARROW else node
    if choice.op is Op.SELECT and choice.operands[0].op is Op.LESS:
        (less, more), chosen = choice.operands[0].operands, choice.operands[1:]
        if chosen == (more, less):
            return "max", {less: 1, more: 1}
        least = Range(*map(min, less.range, more.range))
        bare = (n.operands[0] if n.op is Op.WRAP and n.detail.covers(least) else n for n in chosen)
        if (less, more) in (chosen, tuple(bare)):
            return "min", {less: 1, more: 1}
    return None, parts
