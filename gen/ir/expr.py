"""`Expr`: Python's operators, recorded as graph nodes with exact value ranges."""

from __future__ import annotations

import heapq
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, Literal, TypeAlias

from rasterloom.gen.ir.axes import broadcast, constant_lanes, constant_node, gather_node
from rasterloom.gen.ir.graph import Axis, Node, Op, Range
from rasterloom.gen.ir.operators import compute
from rasterloom.gen.ir.source import DatapathError

Operand: TypeAlias = "Expr | int"
Rounding: TypeAlias = Literal["nearest", "even", "floor", "ceil", "trunc"]

FLAG = Range(0, 1)
LARGEST_TABLE = 1 << 16
# Up to this width, a comparison with a constant is smaller as a truth table than on a carry chain.
_TRUTH_TABLE_BITS = 6


class Expr:
    """A number that flows through a datapath: the integer `node`, over 2 ** `fraction`.

    Arithmetic is exact, so nothing overflows. Bits are dropped only by `>>`, `round`, `wrap` and
    `saturate`. Comparisons give 0 or 1, and `~` turns one into the other.
    """

    __slots__ = ("fraction", "node")

    def __init__(self, node: Node, fraction: int = 0) -> None:
        self.node = node
        self.fraction = fraction

    @property
    def range(self) -> Range:
        """The bounds of the underlying integer."""
        return self.node.range

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.node.axes

    @property
    def raw(self) -> Expr:
        """The underlying integer."""
        return Expr(self.node)

    @property
    def constant(self) -> int | None:
        """The underlying integer, if it has only one possible value."""
        return self.range.lo if self.range.lo == self.range.hi else None

    def scaled(self, fraction: int) -> Expr:
        """The same bits, with `fraction` of them behind the binary point."""
        return Expr(self.node, fraction)

    def round(self, fraction: int = 0, mode: Rounding = "nearest") -> Expr:
        """Keep `fraction` bits behind the point.

        A tie goes upward with `nearest`, and to the even neighbour with `even`.
        """
        raw, dropped = self.raw, self.fraction - fraction
        if dropped <= 0 or mode == "floor":
            return raw._shift(-dropped).scaled(fraction)
        if mode == "nearest":
            return (((raw >> dropped - 1) + 1) >> 1).scaled(fraction)

        def rounded(value: Any) -> Any:
            """Of an `Expr` or an integer."""
            ones = (1 << dropped) - 1
            if mode == "even":
                return value + (ones >> 1) + (value >> dropped & 1) >> dropped
            return value + (ones if mode == "ceil" else (value < 0) * ones) >> dropped

        return narrow(rounded(raw), Range(*map(rounded, self.range))).scaled(fraction)

    def saturate(self, lo: int, hi: int) -> Expr:
        """Clamp the underlying integer to `lo`..`hi`."""
        raw = self.raw
        clamped = where(raw < lo, lo, where(raw > hi, hi, raw.wrap_to(Range(lo, hi))))
        bounds = Range(*(min(max(end, lo), hi) for end in self.range))
        return narrow(clamped, bounds).scaled(self.fraction)

    def wrap(self, width: int, *, signed: bool = False) -> Expr:
        """Keep the low `width` bits: arithmetic modulo 2 ** `width`."""
        bounds = Range.of_bits(width, signed=signed)
        if bounds.covers(self.range):
            return self
        return apply(Op.WRAP, [self], bounds, bounds).scaled(self.fraction)

    def wrap_to(self, bounds: Range) -> Expr:
        """Keep as many low bits as `bounds` needs."""
        return self.wrap(bounds.width, signed=bounds.signed)

    def within(self, lo: int, hi: int) -> Expr:
        """Declare bounds that ranges alone cannot show. Simulation checks them."""
        bounds = Range(max(lo, self.range.lo), min(hi, self.range.hi))
        if bounds.lo > bounds.hi:
            raise DatapathError(f"a value in {self.range} is never within {lo}..{hi}")
        if bounds == self.range:
            return self
        return Expr(Node(Op.WITHIN, (self.node,), bounds), self.fraction)

    def bits(self, start: int, width: int = 1) -> Expr:
        """`width` bits of the underlying integer, from bit `start` upward."""
        return (self.raw >> start).wrap(width)

    def __add__(self, other: Operand) -> Expr:
        (a, b), fraction = align(self, other)
        if a.constant == 0 or b.constant == 0:
            return (b if a.constant == 0 else a).scaled(fraction)
        bounds = Range(a.range.lo + b.range.lo, a.range.hi + b.range.hi)
        return apply(Op.ADD, [a, b], bounds).scaled(fraction)

    def __sub__(self, other: Operand) -> Expr:
        (a, b), fraction = align(self, other)
        if b.constant == 0:
            return a.scaled(fraction)
        bounds = Range(a.range.lo - b.range.hi, a.range.hi - b.range.lo)
        return apply(Op.SUBTRACT, [a, b], bounds).scaled(fraction)

    def __rsub__(self, other: int) -> Expr:
        return as_expr(other) - self

    def __neg__(self) -> Expr:
        return 0 - self

    def __abs__(self) -> Expr:
        lo, hi = self.range
        if lo >= 0 or hi <= 0:
            return self if lo >= 0 else -self
        # Flipping the bits and adding one negates. A sum of magnitudes can count the ones apart.
        negative, width = self < 0, max(self.range.width - 1, 1)
        low = self.raw.wrap(width)
        flipped = narrow(where(negative, low ^ (1 << width) - 1, low), Range(0, max(~lo, hi)))
        return narrow(flipped + negative, Range(0, max(-lo, hi))).scaled(self.fraction)

    def __mul__(self, other: Operand) -> Expr:
        a, b = self, as_expr(other)
        corners = [x * y for x in a.range for y in b.range]
        bounds = Range(min(corners), max(corners))
        if a.constant is not None or (a.range == FLAG and b.constant is None):
            a, b = b, a
        if b.constant is not None:
            product = narrow(_shift_and_add(a.raw, b.constant), bounds)
        elif b.range == FLAG:
            product = where(b.raw, a.raw, 0)
        elif a.node is b.node and a.range.signed:
            product = narrow(apply(Op.MULTIPLY, [a, b], bounds), Range(0, bounds.hi))
        else:
            product = apply(Op.MULTIPLY, [a, b], bounds)
        return product.scaled(a.fraction + b.fraction)

    def _shift(self, places: int) -> Expr:
        if places == 0:
            return self
        lo, hi = (end << places if places > 0 else end >> -places for end in self.range)
        return apply(Op.SHIFT, [self], Range(lo, hi), places).scaled(self.fraction)

    def __lshift__(self, places: int) -> Expr:
        return self._shift(places)

    def __rshift__(self, places: int) -> Expr:
        return self._shift(-places)

    def __lt__(self, other: Operand) -> Expr:
        return _less(*align(self, other)[0])

    def __gt__(self, other: Operand) -> Expr:
        return _less(*align(other, self)[0])

    def __le__(self, other: Operand) -> Expr:
        return ~(self > other)

    def __ge__(self, other: Operand) -> Expr:
        return ~(self < other)

    def __eq__(self, other: Operand) -> Expr:  # type: ignore[override]
        (a, b), _ = align(self, other)
        if a.range.hi < b.range.lo or b.range.hi < a.range.lo:
            return as_expr(0)
        if a.range == FLAG and b.constant is not None:
            return a if b.constant else ~a
        return apply(Op.EQUAL, [a, b], FLAG)

    def __ne__(self, other: Operand) -> Expr:  # type: ignore[override]
        return ~(self == other)

    def __and__(self, other: Operand) -> Expr:
        return _bitwise(Op.AND, self, other)

    def __or__(self, other: Operand) -> Expr:
        return _bitwise(Op.OR, self, other)

    def __xor__(self, other: Operand) -> Expr:
        return _bitwise(Op.XOR, self, other)

    def __invert__(self) -> Expr:
        return _flag(self) ^ 1

    def __bool__(self) -> bool:
        raise DatapathError("a datapath value is neither true nor false yet; use where()")

    __radd__ = __add__
    __rmul__ = __mul__
    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__

    def __repr__(self) -> str:
        return f"<Expr {self.node.op.name.lower()} in {self.range} / {1 << self.fraction}>"


def as_expr(value: Operand) -> Expr:
    """`value` itself, or the constant that it names."""
    if isinstance(value, Expr):
        return value
    try:
        integer = int(operator.index(value))
    except TypeError:
        raise DatapathError(f"{value!r} is not an integer; write fixed(value, bits)") from None
    return Expr(Node(Op.CONSTANT, (), Range(integer, integer)))


def fixed(value: float, fraction: int) -> Expr:
    """The constant nearest to `value` that has `fraction` bits behind the point."""
    return as_expr(round(value * (1 << fraction))).scaled(fraction)


def variable(name: str, bounds: Range, *, steady: bool = False) -> Expr:
    """An input of the graph. A `steady` one is a setting, which needs no pipeline registers."""
    if bounds.lo == bounds.hi:
        return as_expr(bounds.lo)
    return Expr(Node(Op.SETTING if steady else Op.INPUT, (), bounds, name))


def apply(op: Op, operands: Sequence[Expr], bounds: Range, detail: Any = None) -> Expr:
    """A new node, or a constant if its value is already known."""
    if bounds.lo == bounds.hi:
        return as_expr(bounds.lo)
    node = Node(op, tuple(each.node for each in operands), bounds, detail)
    if node.axes and op not in (Op.LOADED, Op.FRAME):
        known = []
        for each in node.operands:
            if (lanes := constant_lanes(each)) is None:
                return Expr(node)
            known.append((lanes, each.axes))
        columns = [broadcast(*each, node.axes) for each in known]
        rows = zip(*columns, strict=True)
        return Expr(constant_node([int(compute(node, row)) for row in rows], node.axes))
    constants = [each.constant for each in operands]
    is_known = None not in constants and op is not Op.LOADED
    return as_expr(compute(node, constants)) if is_known else Expr(node)


def narrow(value: Expr, bounds: Range) -> Expr:
    """`value`, whose construction proves tighter `bounds` than interval arithmetic found."""
    bounds = Range(max(bounds.lo, value.range.lo), min(bounds.hi, value.range.hi))
    if bounds == value.range:
        return value
    return apply(Op.NARROW, [value], bounds).scaled(value.fraction)


def routing_register(value: Expr) -> Expr:
    """`value`, after a stage of nothing but wire."""
    return apply(Op.ROUTE, [value], value.range).scaled(value.fraction)


def confine(value: Expr, bounds: Range) -> Expr:
    """`value` in only the bits of `bounds`, which it keeps to wherever it is used."""
    return narrow(value.wrap_to(bounds), bounds)


def align(*operands: Operand) -> tuple[list[Expr], int]:
    """The operands as integers on one scale, and the fraction bits of that scale."""
    values = [as_expr(each) for each in operands]
    fraction = max(each.fraction for each in values)
    return [each.raw << fraction - each.fraction for each in values], fraction


def where(condition: Operand, then: Operand, otherwise: Operand) -> Expr:
    """`then` if `condition` is 1, else `otherwise`. The value not chosen may be undefined."""
    flag = _flag(condition)
    (a, b), fraction = align(then, otherwise)
    if flag.constant is not None:
        return (a if flag.constant else b).scaled(fraction)
    if len(flag.axes) == 1 and (flags := constant_lanes(flag.node)):
        picks = [((a if each else b).node, lane) for lane, each in enumerate(flags)]
        return Expr(gather_node(picks, flag.axes[0], flag.axes[0]), fraction)
    bounds = Range(min(a.range.lo, b.range.lo), max(a.range.hi, b.range.hi))
    return apply(Op.SELECT, [flag, a, b], bounds).scaled(fraction)


def total(terms: Iterable[Operand]) -> Expr:
    """The sum, as a balanced tree that adds its narrowest terms first."""
    heap = [(0, term.range.width, order, term) for order, term in enumerate(map(as_expr, terms))]
    heapq.heapify(heap)
    while len(heap) > 1:
        (_, _, order, a), (depth, _, _, b) = heapq.heappop(heap), heapq.heappop(heap)
        both = a + b
        heapq.heappush(heap, (depth + 1, both.range.width, order, both))
    return heap[0][-1] if heap else as_expr(0)


def lookup(index: Expr, function: Callable[[int], int]) -> Expr:
    """A table of `function`, for every value that the underlying integer of `index` can take."""
    lo, hi = index.range
    row = index.raw.wrap(index.range.width)
    if row.range.hi >= LARGEST_TABLE:
        raise DatapathError(f"an index in {index.range} needs over {LARGEST_TABLE} table entries")
    values = {value % (1 << index.range.width): int(function(value)) for value in range(lo, hi + 1)}
    bounds = Range(min(values.values()), max(values.values()))
    entries = tuple(values.get(each, bounds.lo) for each in range(row.range.hi + 1))
    return apply(Op.TABLE, [row], bounds, entries)


def pack(fields: Sequence[Operand], like: Sequence[Range] | None = None) -> Expr:
    """One unsigned word, first field lowest, each as wide as its range in `like` or its own."""
    values = [as_expr(each).raw for each in fields]
    ranges = like or [each.range for each in values]
    for value, bounds in zip(values, ranges, strict=True):
        require_fit(value, bounds)
    widths = tuple(bounds.width for bounds in ranges)
    values = [value.wrap(width) for value, width in zip(values, widths, strict=True)]
    if len(values) == 1:
        return values[0]
    offsets = list(accumulate(widths[:-1], initial=0))
    lo, hi = (
        sum(value.range[end] << offset for value, offset in zip(values, offsets, strict=True))
        for end in (0, 1)
    )
    return apply(Op.CONCAT, values, Range(lo, hi), widths)


def unpack(word: Expr, like: Sequence[Range]) -> list[Expr]:
    """The fields of a word that `pack` made with the same ranges."""
    offsets = accumulate((bounds.width for bounds in like), initial=0)
    return [
        narrow((word >> offset).wrap_to(bounds), bounds)
        for bounds, offset in zip(like, offsets, strict=False)
    ]


def require_fit(value: Expr, bounds: Range) -> None:
    """Refuse a value that might leave `bounds`."""
    if not bounds.covers(value.range):
        raise DatapathError(
            f"a value in {value.range} may not fit {bounds}; use saturate(), wrap() or within()"
        )


def _flag(value: Operand) -> Expr:
    flag = as_expr(value)
    if flag.fraction or not FLAG.covers(flag.range):
        raise DatapathError(f"a condition must be 0 or 1, not {flag.range}; compare it first")
    return flag


def _less(a: Expr, b: Expr) -> Expr:
    if a.range.hi < b.range.lo or a.range.lo >= b.range.hi:
        return as_expr(a.range.hi < b.range.lo)
    if a.constant is not None:
        return ~_less(b, as_expr(a.constant + 1))
    if b.constant is None:
        return apply(Op.LESS, [a, b], FLAG)
    if b.constant == 0:
        return a.bits(a.range.width - 1)
    # Bits below the constant's lowest one cannot change the answer.
    idle = (b.constant & -b.constant).bit_length() - 1
    a, limit = a >> idle, b.constant >> idle
    if a.range.width <= _TRUTH_TABLE_BITS:
        return lookup(a, lambda value: value < limit)
    return apply(Op.LESS, [a, as_expr(limit)], FLAG)


def _bitwise(op: Op, first: Operand, second: Operand) -> Expr:
    (a, b), fraction = align(first, second)
    if a.constant is not None:
        a, b = b, a
    if a.range.signed or b.range.signed:
        width = max(each.range.width + (not each.range.signed) for each in (a, b))
        return apply(op, [a, b], Range.of_bits(width, signed=True)).scaled(fraction)
    ones = Range.of_bits(max(a.range.width, b.range.width)).hi
    if b.constant == (ones if op is Op.AND else 0):
        return a.scaled(fraction)
    if op is Op.OR and b.constant == ones:
        return b.scaled(fraction)
    hi = min(a.range.hi, b.range.hi) if op is Op.AND else ones
    return apply(op, [a, b], Range(0, hi)).scaled(fraction)


def _shift_and_add(value: Expr, factor: int) -> Expr:
    digits = list(_signed_digits(factor))
    added = total(value << place for place, sign in digits if sign > 0)
    return added - total(value << place for place, sign in digits if sign < 0)


def _signed_digits(number: int) -> Iterator[tuple[int, int]]:
    """The places and signs of the fewest powers of two that sum to `number`."""
    place = 0
    while number:
        if number & 1:
            sign = 1 if number == 3 else 2 - (number & 3)
            yield place, sign
            number -= sign
        number >>= 1
        place += 1
