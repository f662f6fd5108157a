"""Moves work out of loops, where the operation is associative.

    s1 = s0 + a                  s1 = s0 + a
    s2 = s1 + b      becomes     s2 = s0 + (a + b)
    s3 = s2 + c                  s3 = s0 + (a + b + c)

The sums in brackets do not depend on the loop, so they may take any number of stages.
"""

import operator
from collections.abc import Callable
from math import inf
from typing import NamedTuple, TypeAlias

from rasterloom.gen.ir.arithmetic import extreme, maximum, minimum
from rasterloom.gen.ir.expr import Expr, as_expr, confine, where
from rasterloom.gen.ir.graph import Node, Op, Range, reachable
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.passes.schedule import components
from rasterloom.gen.passes.sharing import share

_Combine: TypeAlias = Callable[[Expr, Expr], Expr]
_COMBINES: dict[Op, _Combine] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.add,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
}


class _Form(NamedTuple):
    """A value whose low `bits` are those of `root` combined with `rest`, or else of `rest` alone.

    Only `root` depends on the loop. `steps` counts the operations that the form stands for.
    """

    root: Node | None
    rest: Expr | None
    alone: Expr
    bits: float = inf
    steps: int = 0


def associate(roots: list[Node]) -> list[Node]:
    """The graph, changed in place, with one operation for each run of them in a loop."""
    shorter: dict[Node, Expr] = {}
    for loop in (each for each in components(reachable(roots)) if len(each) > 2):
        operations = {node: found for node in loop if (found := _operation(node))}
        for combine in dict.fromkeys(each[0] for each in operations.values()):
            own = {node: each[1:] for node, each in operations.items() if each[0] is combine}
            if len(own) > 1:
                shorter |= _Runs(loop, combine, own).shortened()
    for node, value in shorter.items():
        node.op, node.operands, node.detail = Op.NARROW, (value.node,), None
    return share(roots) if shorter else roots


def _operation(node: Node) -> tuple[_Combine, Node, Node] | None:
    """What the node does to two values, if that is associative."""
    if node.op in _COMBINES:
        return _COMBINES[node.op], node.operands[0], node.operands[1]
    return extreme(node)


class _Runs:
    """The runs of one operation in a loop."""

    def __init__(
        self, loop: list[Node], combine: _Combine, operands: dict[Node, tuple[Node, Node]]
    ) -> None:
        self.loop, self.combine, self.operands = loop, combine, operands
        self.modular = combine in _COMBINES.values()
        ends = [end for pair in operands.values() for each in pair for end in each.range]
        identities: dict[object, int] = {minimum: max(ends), maximum: min(ends), operator.and_: -1}
        self.identity = as_expr(identities.get(combine, 0))
        self.forms: dict[Node, _Form] = {}

    def shortened(self) -> dict[Node, Expr]:
        found = {}
        for node in self.loop:
            with attributed_to(node.source):
                form = self.forms[node] = self.extended(node) or _Form(node, None, as_expr(0))
                # A declared bound stays, for simulation to check.
                if form.steps > 1 and node.range.width <= form.bits and node.op is not Op.WITHIN:
                    found[node] = self.value(form, node.range)
        return found

    def value(self, form: _Form, bounds: Range) -> Expr:
        assert form.root is not None
        rest = self.rest(form)
        if self.modular and rest.range.width > bounds.width:
            rest = rest.wrap(bounds.width)
        start = where(form.alone, self.identity, Expr(form.root))
        return confine(self.combine(start, rest), bounds)

    def rest(self, form: _Form) -> Expr:
        return self.identity if form.rest is None else form.rest

    def of(self, node: Node) -> _Form:
        return self.forms.get(node) or _Form(None, Expr(node), as_expr(1))

    def extended(self, node: Node) -> _Form | None:
        """The node's form, if it continues that of an operand."""
        if node in self.operands:
            first, second = self.operands[node]
            if first not in self.forms and node.op is not Op.SUBTRACT:
                first, second = second, first
            if second in self.forms:
                return None
            form, term = self.forms[first], Expr(second)
            if node.op is Op.SUBTRACT:
                term = self.rest(form) - term
            elif form.rest is not None:
                term = self.combine(form.rest, term)
            return form._replace(rest=term, steps=form.steps + 1)
        if node.op in (Op.NARROW, Op.WITHIN):
            return self.of(node.operands[0])
        if node.op is Op.WRAP and self.modular and (form := self.of(node.operands[0])).steps:
            return form._replace(bits=min(form.bits, node.range.width))
        if node.op is Op.SELECT and node.operands[0] not in self.forms:
            return self.chosen(Expr(node.operands[0]), *map(self.of, node.operands[1:]))
        return None

    def chosen(self, flag: Expr, a: _Form, b: _Form) -> _Form | None:
        if a.root and b.root and a.root is not b.root:
            return None
        if (a.alone.constant, b.alone.constant) in ((1, 0), (0, 1)):
            alone = flag if a.alone.constant else ~flag
        else:
            alone = where(flag, a.alone, b.alone)
        rest = where(flag, self.rest(a), self.rest(b))
        return _Form(a.root or b.root, rest, alone, min(a.bits, b.bits), max(a.steps, b.steps))
