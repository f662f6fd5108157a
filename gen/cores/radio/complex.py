"""Complex numbers in a datapath, and at a port."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rasterloom.gen.ir import Expr, Operand, Range, lookup, pack, unpack, where
from rasterloom.gen.ir.along import hull
from rasterloom.hdl.video import Channel

_ONE_MULTIPLIER = 18  # bits


@dataclass(frozen=True)
class Complex:
    re: Expr
    im: Expr

    @classmethod
    def of(cls, pixel: Any) -> Complex:
        """The sample that came through `channels`."""
        return cls(pixel.i, pixel.q)

    @classmethod
    def table(cls, index: Expr, values: Any, fraction: int = 0) -> Complex:
        """`values[index]`, to the nearest with `fraction` bits behind the point."""

        def part(numbers: Any) -> Expr:
            return lookup(index, lambda at: round(numbers[at] * (1 << fraction))).scaled(fraction)

        return cls(part(values.real), part(values.imag))

    def map(self, function: Callable[..., Expr], *others: Complex) -> Complex:
        """`function` of all the real parts, and of all the imaginary ones."""
        every = (self, *others)
        return Complex(function(*(z.re for z in every)), function(*(z.im for z in every)))

    def __add__(self, other: Complex) -> Complex:
        return self.map(Expr.__add__, other)

    def __sub__(self, other: Complex) -> Complex:
        return self.map(Expr.__sub__, other)

    def __mul__(self, other: Complex) -> Complex:
        """Where a product takes several multipliers anyway, three products do for four."""
        (a, b), (c, d) = (self.re, self.im), (other.re, other.im)
        if self.bounds.width > _ONE_MULTIPLIER >= (abs(c) + abs(d)).range.width:
            shared = (a + b) * c
            return Complex(shared - b * (c + d), shared + a * (d - c))
        return Complex(a * c - b * d, a * d + b * c)

    def times_conjugate(self, other: Complex) -> Complex:
        (a, b), (c, d) = (self.re, self.im), (other.re, other.im)
        return Complex(a * c + b * d, b * c - a * d)

    def dot(self, other: Complex) -> Expr:
        """The real part of `times_conjugate`."""
        return self.re * other.re + self.im * other.im

    def swapped(self) -> Complex:
        """With its parts exchanged. Doing so before and after a transform inverts it."""
        return Complex(self.im, self.re)

    def round(self, fraction: int = 0) -> Complex:
        return self.map(lambda part: part.round(fraction))

    def unless(self, condition: Operand, other: Complex) -> Complex:
        return self.map(lambda own, theirs: where(condition, theirs, own), other)

    @property
    def bounds(self) -> Range:
        """Of either part's underlying integer."""
        return hull([self.re, self.im])

    def word(self, bounds: Range) -> Expr:
        """Both parts side by side, so that they share a memory."""
        return pack([self.re, self.im], [bounds] * 2)

    @classmethod
    def from_word(cls, word: Expr, bounds: Range, fraction: int = 0) -> Complex:
        return cls(*(part.scaled(fraction) for part in unpack(word, [bounds] * 2)))


def whole_bytes(bits: int) -> int:
    return -(-bits // 8) * 8


def channels(bits: int, *, suffix: str = "", at: int = 0, fraction: int = 0) -> tuple[Channel, ...]:
    """I, and from the next whole byte Q."""
    places = {"i": at, "q": at + whole_bytes(bits)}
    return tuple(Channel(n + suffix, place, bits, True, fraction) for n, place in places.items())
