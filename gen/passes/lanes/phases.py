"""The cycles of a beat, as a datapath sees them."""

from collections.abc import Sequence
from math import prod

from rasterloom.gen.ir import Expr, Loop, Range, Register, any_of, divide_by, previous
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.source import named
from rasterloom.gen.passes.folding import Folding

Digits = tuple[int, ...]  # of the phase: those with which a value changes


class SlowLoop:
    """As a `Loop`, in a `register` that is written `when` a flag is set."""

    def __init__(self, register: Register, when: Expr) -> None:
        self._register, self._when, self.previous = register, when, register.previous

    def close(self, value: Expr) -> Expr:
        self._register.close(value, when=self._when)
        return value


class Phases:
    """`step` is set in a beat's last cycle."""

    @named("phase")
    def __init__(self, phase: Expr, folding: Folding) -> None:
        self.folding, self.count, self.number = folding, folding.phases, phase
        with named("beat_ends"):
            self.step = phase == self.count - 1
        self.digits: list[Expr] = []
        for radix in folding.radices[:-1]:
            above = confine(divide_by(phase, radix), Range(0, phase.range.hi // radix))
            self.digits.append(confine(phase - above * radix, Range(0, radix - 1)))
            phase = above
        self.digits.append(phase)

    @named("last_cycle")
    def last(self, digits: Sequence[int]) -> Expr:
        """Whether all of `digits` are at their last."""
        if len(digits) == len(self.digits):
            return self.step
        return ~any_of([self.digits[n] != self.folding.radices[n] - 1 for n in digits])

    def settled(self, own: Digits) -> Expr:
        """Whether a value that changes with these digits is here for the last time in its beat."""
        return self.last([each for each in range(len(self.digits)) if each not in own])

    def address(self, beat: Expr, own: Digits) -> Expr:
        """A word for each of the values that such a value has in each `beat`."""
        for each in reversed(own):
            beat = beat * self.folding.radices[each] + self.digits[each]
        return beat

    def period(self, own: Digits) -> tuple[int, Expr]:
        """How many times a delay line must move for such a value to wait a beat, and when."""
        first = min(own, default=len(self.digits))
        return prod(self.folding.radices[first:]), self.last(range(first))

    def loop(self, bounds: Range, cycles: int) -> "Loop | SlowLoop":
        """One that moves once in so many `cycles`, and so has them all. The last ends a beat."""
        if cycles == 1:
            return Loop(bounds)
        is_due = self.number.bits(0) == (self.count - 1) % 2
        assert cycles in (2, self.count)
        return SlowLoop(Register(bounds, distance=cycles), self.step if cycles > 2 else is_due)

    def earlier(self, value: Expr, own: Digits, beats: int = 1) -> Expr:
        moves, when = self.period(own)
        return previous(value, beats * moves, when=when)
