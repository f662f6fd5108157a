"""What a datapath may remember from one beat to another. Time is counted in beats, not cycles."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from rasterloom.gen.ir.expr import (
    Expr,
    Operand,
    apply,
    as_expr,
    pack,
    require_fit,
    unpack,
    where,
)
from rasterloom.gen.ir.graph import Axis, Delay, Node, Op, Range, Words
from rasterloom.gen.ir.source import DatapathError, Source

_LEAST_BANK, _LEAST_BANK_BITS = 1024, 1 << 16
DEEPEST_BANK = 1 << 14  # A block RAM has this many words at its narrowest.


class Loop:
    """A recurrence: `previous` is what `close` was given `interval` beats ago.

    Only beats on which `when` is set count. Until that many have passed since reset, `previous`
    is `initial`, or undefined if there is none, which spares the reset wiring. The logic from
    `previous` to `close` has `interval` cycles, or one if there is a `when`. If that is too few
    for the clock, a `strict` loop is refused and any other gets a warning.
    """

    def __init__(
        self,
        bounds: Range,
        *,
        interval: int = 1,
        when: Operand = 1,
        initial: int | None = None,
        axes: tuple[Axis, ...] = (),
        strict: bool = False,
    ) -> None:
        if interval < 1:
            raise DatapathError(f"a loop's interval must be at least 1, not {interval}")
        if initial is not None:
            require_fit(as_expr(initial), bounds)
        self._when = as_expr(when)
        delay = Delay(interval, initial, strict)
        self.previous = Expr(Node(Op.PREVIOUS, (), bounds, delay, axes=axes))

    def close(self, value: Expr) -> Expr:
        """Feed `value` back, and return it."""
        require_fit(value, self.previous.range)
        if value.fraction:
            raise DatapathError("a loop carries an integer; close it with the value's .raw")
        self.previous.node.operands = (value.node, self._when.node)
        return value


class Register:
    """A recurrence that may span many stages: `previous` is what `close` was last given.

    It is undefined before that. Its `distance` is as a `Store`'s.
    """

    def __init__(self, bounds: Range, *, distance: int | None = None) -> None:
        self._store = Store([bounds], depth=1, distance=distance)
        [self.previous] = self._store.read(as_expr(0))

    def close(self, value: Operand, *, when: Operand) -> None:
        self._store.write(as_expr(0), [as_expr(value)], when=when)


def previous(value: Expr, beats: int = 1, *, when: Operand = 1, initial: int | None = None) -> Expr:
    """`value` as it was `beats` beats ago. See `Loop` for `when` and `initial`."""
    lo, hi = value.range
    bounds = value.range if initial is None else Range(min(lo, initial), max(hi, initial))
    if beats == 0 or bounds.lo == bounds.hi:
        return value
    loop = Loop(bounds, interval=beats, when=when, initial=initial, axes=value.axes)
    loop.close(value.raw)
    return loop.previous.scaled(value.fraction)


def following(value: Expr, beats: int = 1) -> Expr:
    """`value` as it will be `beats` beats later. It is undefined unless those are of one burst."""
    return apply(Op.NEXT, [value], value.range, beats).scaled(value.fraction) if beats else value


class Store:
    """A memory of `depth` words, each holding one field for each of `fields`.

    It is read in one place and written in one. A read gives what earlier beats wrote. It is
    undefined at an address that none has written, and at one that the same beat writes unless
    `read` is called before `write`.

    `distance` is the fewest beats from a write to a read that needs it. With None, the two may lie
    any number of stages apart, and the producer must pace the beats: `Pipeline.bubbles` says how.
    """

    def __init__(self, fields: Sequence[Range], *, depth: int, distance: int | None = 1) -> None:
        if distance is not None and distance < 1:
            raise DatapathError(f"a store's distance must be at least 1, not {distance}")
        self._fields, self._addresses = fields, Range(0, depth - 1)
        self._word = Range.of_bits(sum(field.width for field in fields))
        self._banks = [
            Words(each, distance, whole=depth) for each in _banked(depth, self._word.width)
        ]

    def charge_to(self, cause: Source) -> None:
        for bank in self._banks:
            bank.cause = cause

    def _places(self, address: Expr) -> list[tuple[Words, Expr, Expr]]:
        """Each bank, the address in it, and whether it is the one."""
        require_fit(address, self._addresses)
        reached = [address >= start for start in accumulate(b.depth for b in self._banks[:-1])]
        spans = pairwise([as_expr(1), *reached, as_expr(0)])
        return [
            (bank, address.wrap_to(Range(0, bank.depth - 1)), own & ~following)
            for bank, (own, following) in zip(self._banks, spans, strict=True)
        ]

    def read(self, address: Expr) -> list[Expr]:
        word = None
        for bank, at, chosen in self._places(address):
            written = () if bank.write is None else (bank.write,)
            own = Expr(Node(Op.READ, (at.node, *written), self._word, bank))
            word = own if word is None else where(chosen, own, word)
        assert word is not None
        return unpack(word, self._fields)

    def write(self, address: Expr, values: Sequence[Expr], *, when: Operand = 1) -> None:
        word = pack(values, self._fields)
        for bank, at, chosen in self._places(address):
            if bank.write is not None:
                raise DatapathError("a store has one write port; choose what to write with where()")
            bank.write = Node(
                Op.WRITE, (at.node, word.node, (chosen & when).node), Range(0, 0), bank
            )


def _banked(depth: int, width: int) -> list[int]:
    """A large memory that is well short of a power of two is several that are powers of two.

    Synthesis would make it of many shallow banks, and choose among them straight after their slow
    outputs. These take as few block RAMs, and the one choice is pipelined like any other.
    """
    if depth > DEEPEST_BANK:
        full, rest = divmod(depth - 1, DEEPEST_BANK)
        return [DEEPEST_BANK] * full + [1 << max(rest, 1).bit_length()]
    first = 1 << depth.bit_length() - 1
    if (
        first < _LEAST_BANK
        or first * width < _LEAST_BANK_BITS
        or not 0 < depth - first <= first // 2
    ):
        return [depth]
    return [first, 1 << max(depth - first - 1, 1).bit_length()]


def recall(value: Expr, beats: Expr, *, when: Operand = 1) -> Expr:
    """Like `previous`, for a number of `beats`, at least 1, that varies."""
    require_fit(beats, Range(1, beats.range.hi))
    width = beats.range.width
    count = Loop(Range.of_bits(width), when=when, initial=0)
    count.close((count.previous + 1).wrap(width))
    ring = Store([value.range], depth=1 << width)
    ring.write(count.previous, [value], when=when)
    return ring.read((count.previous - beats).wrap(width))[0].scaled(value.fraction)
