"""What a datapath may remember from one beat to another. Time is counted in beats, not cycles."""

from collections.abc import Sequence

from rasterloom.hdl.datapath.expr import Expr, Operand, as_expr, pack, require_fit, unpack
from rasterloom.hdl.datapath.graph import DatapathError, Delay, Node, Op, Range, Words


class Loop:
    """A recurrence: `previous` is what `close` was given `interval` beats ago.

    Only beats on which `when` is set count. Until that many have passed since reset, `previous`
    is `initial`, or undefined if there is none, which spares the reset wiring. The logic from
    `previous` to `close` is placed in one stage, so it must be short enough for one cycle.
    """

    def __init__(
        self, bounds: Range, *, interval: int = 1, when: Operand = 1, initial: int | None = None
    ) -> None:
        if interval < 1:
            raise DatapathError(f"a loop's interval must be at least 1, not {interval}")
        if initial is not None:
            require_fit(as_expr(initial), bounds)
        self._when = as_expr(when)
        self.previous = Expr(Node(Op.PREVIOUS, (), bounds, Delay(interval, initial)))

    def close(self, value: Expr) -> Expr:
        """Feed `value` back, and return it."""
        require_fit(value, self.previous.range)
        if value.fraction:
            raise DatapathError("a loop carries an integer; close it with the value's .raw")
        self.previous.node.operands = (value.node, self._when.node)
        return value


def previous(value: Expr, beats: int = 1, *, when: Operand = 1, initial: int | None = None) -> Expr:
    """`value` as it was `beats` beats ago. See `Loop` for `when` and `initial`."""
    lo, hi = value.range
    bounds = value.range if initial is None else Range(min(lo, initial), max(hi, initial))
    if beats == 0 or bounds.lo == bounds.hi:
        return value
    loop = Loop(bounds, interval=beats, when=when, initial=initial)
    loop.close(value.raw)
    return loop.previous.scaled(value.fraction)


class Store:
    """A memory of `depth` words, each holding one field for each of `fields`.

    It is read in one place and written in one. A read gives what earlier beats wrote; reading
    an address that the same beat writes, or that none has, is undefined unless the read comes
    first and feeds the write. Such a loop may span many stages: `Pipeline.turnaround` then says
    how many cycles must part a beat that writes from a beat that reads the same address.
    """

    def __init__(self, fields: Sequence[Range], *, depth: int) -> None:
        self._fields = fields
        self._words = Words(depth)

    def read(self, address: Expr) -> list[Expr]:
        require_fit(address, Range(0, self._words.depth - 1))
        written = () if self._words.write is None else (self._words.write,)
        bounds = Range.of_bits(sum(field.width for field in self._fields))
        word = Node(Op.READ, (address.node, *written), bounds, self._words)
        return unpack(Expr(word), self._fields)

    def write(self, address: Expr, values: Sequence[Expr], *, when: Operand = 1) -> None:
        require_fit(address, Range(0, self._words.depth - 1))
        if self._words.write is not None:
            raise DatapathError("a store has one write port; choose what to write with where()")
        operands = (address.node, pack(values, self._fields).node, as_expr(when).node)
        self._words.write = Node(Op.WRITE, operands, Range(0, 0), self._words)


def recall(value: Expr, beats: Expr, *, when: Operand = 1) -> Expr:
    """Like `previous`, for a number of `beats`, at least 1, that varies."""
    require_fit(beats, Range(1, beats.range.hi))
    width = beats.range.width
    count = Loop(Range.of_bits(width), when=when, initial=0)
    count.close((count.previous + 1).wrap(width))
    ring = Store([value.range], depth=1 << width)
    ring.write(count.previous, [value], when=when)
    return ring.read((count.previous - beats).wrap(width))[0].scaled(value.fraction)
