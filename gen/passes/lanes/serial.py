"""Divides, multiplies and takes roots a bit at a time, with one adder, where a beat has the cycles.

The operands hold still through a beat. The loop is loaded so late that its last step falls in the
beat's last cycle, and its result is then kept for the next beat.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from rasterloom.gen.ir import Expr, Loop, Range, pack, where
from rasterloom.gen.ir.expr import FLAG, confine
from rasterloom.gen.ir.graph import Node
from rasterloom.gen.passes.lanes.phases import Phases, SlowLoop

_Loop: TypeAlias = Loop | SlowLoop
_New: TypeAlias = Callable[[Range], _Loop]


def serial(node: Node, operands: Sequence[Expr], phases: Phases) -> Expr:
    """The value that a `Serial` node had in the beat before."""
    kind, steps, cycles = node.detail.kind, node.detail.steps, node.detail.cycles
    loading, loop = (
        phases.number < phases.count - steps * cycles,
        partial(phases.loop, cycles=cycles),
    )
    kinds: dict[str, Callable[..., Expr]]
    kinds = {"quotient": _quotient, "product": _product, "root": _root}
    return phases.earlier(confine(kinds[kind](loop, loading, steps, *operands), node.range), ())


def _closed(loop: _Loop, value: Expr) -> Expr:
    return loop.close(value.wrap_to(loop.previous.range))


def _fits(loading: Expr, remainder: _Loop, raised: Expr, taken: Expr, first: Expr | int) -> Expr:
    """Takes `taken` off `raised` if it can. `loading` rides the carry chain, to save a gate."""
    bits = max(raised.range.width, taken.range.width)
    trial = raised - pack([taken, loading], [Range.of_bits(bits), FLAG])
    kept = (where(loading, first, raised), trial)
    _closed(remainder, where(trial < 0, *(each.wrap_to(remainder.previous.range) for each in kept)))
    return trial >= 0


def _quotient(loop: _New, loading: Expr, steps: int, dividend: Expr, divisor: Expr) -> Expr:
    """The dividend's bits leave `word` at the top, as the quotient's enter at the bottom."""
    remainder, word = (loop(Range.of_bits(n)) for n in (divisor.range.width, steps))
    raised = pack([word.previous.bits(steps - 1), remainder.previous])
    digit = _fits(loading, remainder, raised, divisor, dividend >> steps)
    return _closed(word, where(loading, dividend.wrap(steps), pack([digit, word.previous])))


def _product(loop: _New, loading: Expr, steps: int, wide: Expr, narrow: Expr) -> Expr:
    """The `narrow` factor's bits leave `low` at the bottom, as the product's enter at the top."""
    factor = where(narrow < 0, -wide, wide)
    high = loop(Range.of_bits(factor.range.width, signed=factor.range.signed))
    low = loop(Range.of_bits(steps))
    adds = low.previous.bits(0) & ~loading
    added = where(adds, high.previous + factor, where(loading, 0, high.previous))
    shifted = where(loading, abs(narrow), pack([low.previous >> 1, added.bits(0)]))
    return (_closed(high, added >> 1) << steps) + _closed(low, shifted)


def _root(loop: _New, loading: Expr, steps: int, square: Expr) -> Expr:
    remainder, root, word = (loop(Range.of_bits(n)) for n in (steps + 1, steps, 2 * steps))
    raised = pack([word.previous >> 2 * steps - 2, remainder.previous])
    digit = _fits(loading, remainder, raised, pack([1, 0, root.previous]), 0)
    _closed(word, where(loading, square, word.previous << 2))
    return _closed(root, where(loading, 0, pack([digit, root.previous])))
