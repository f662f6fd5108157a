"""Divides, multiplies and takes roots a bit a cycle, with one adder, where a beat has the cycles.

The operands hold still through a beat. The loop is loaded so late that its last step falls in the
beat's last cycle, and its result is then kept for the next beat.
"""

from collections.abc import Callable, Sequence

from rasterloom.gen.ir import Expr, Loop, Range, as_expr, pack, where
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.graph import Node
from rasterloom.gen.passes.lanes.phases import Phases

_Run = Callable[[Callable[..., Sequence[Expr]], Sequence[Range], Sequence[Expr]], list[Expr]]


def serial(node: Node, operands: Sequence[Expr], phases: Phases) -> Expr:
    """The value that a `Serial` node had in the beat before."""
    steps = node.detail.steps
    loading = phases.number == phases.count - 1 - steps

    def run(
        step: Callable[..., Sequence[Expr]], fields: Sequence[Range], first: Sequence[Expr]
    ) -> list[Expr]:
        loops = [Loop(each) for each in fields]
        stepped = step(*(each.previous for each in loops))
        return [
            loop.close(where(loading, start.wrap_to(field), new.wrap_to(field)))
            for loop, field, start, new in zip(loops, fields, first, stepped, strict=True)
        ]

    kinds: dict[str, Callable[..., Expr]]
    kinds = {"quotient": _quotient, "product": _product, "root": _root}
    return phases.earlier(confine(kinds[node.detail.kind](run, steps, *operands), node.range), ())


def _quotient(run: _Run, steps: int, dividend: Expr, divisor: Expr) -> Expr:
    """The dividend's bits leave `word` at the top, as the quotient's enter at the bottom."""

    def step(remainder: Expr, word: Expr) -> list[Expr]:
        partial = pack([word.bits(steps - 1), remainder])
        trial = partial - divisor
        return [where(trial < 0, partial, trial), pack([trial >= 0, word])]

    fields = [Range.of_bits(divisor.range.width), Range.of_bits(steps)]
    return run(step, fields, [dividend >> steps, dividend])[1]


def _product(run: _Run, steps: int, wide: Expr, narrow: Expr) -> Expr:
    """The `narrow` factor's bits leave `low` at the bottom, as the product's enter at the top."""
    factor = where(narrow < 0, -wide, wide)

    def step(high: Expr, low: Expr) -> list[Expr]:
        added = high + where(low.bits(0), factor, 0)
        return [added >> 1, pack([low >> 1, added.bits(0)])]

    fields = [Range.of_bits(factor.range.width, signed=factor.range.signed), Range.of_bits(steps)]
    high, low = run(step, fields, [as_expr(0), abs(narrow)])
    return (high << steps) + low


def _root(run: _Run, steps: int, square: Expr) -> Expr:
    def step(remainder: Expr, root: Expr, word: Expr) -> list[Expr]:
        partial = pack([word >> 2 * steps - 2, remainder])
        trial = partial - pack([1, 0, root])
        return [where(trial < 0, partial, trial), pack([trial >= 0, root]), word << 2]

    fields = [Range.of_bits(each) for each in (steps + 1, steps, 2 * steps)]
    return run(step, fields, [as_expr(0), as_expr(0), square])[1]
