"""Larger operations, built from the graph's few small ones so that registers can fall inside."""

import operator
from collections.abc import Callable, Iterable, Sequence
from math import atan, isqrt, pi
from typing import TypeVar

from rasterloom.gen.ir.expr import (
    Expr,
    Operand,
    align,
    apply,
    as_expr,
    lookup,
    narrow,
    pack,
    total,
    where,
)
from rasterloom.gen.ir.graph import Node, Op, Range
from rasterloom.gen.ir.source import DatapathError

T = TypeVar("T")

_FEWEST_STEPS = 4  # for which a loop is smaller than a chain
_PLAIN_TABLE_BITS = 8  # With a wider index, a smooth function is smaller as chords.


def _tree(combine: Callable[[T, T, int], T], leaves: Iterable[T]) -> T:
    """Combine neighbours level by level. `combine` also gets the level, from 0."""
    items, level = list(leaves), 0
    if not items:
        raise DatapathError("there is nothing to choose from; give at least one value")
    while len(items) > 1:
        pairs = zip(items[::2], items[1::2], strict=False)
        items = [combine(a, b, level) for a, b in pairs] + items[len(items) & ~1 :]
        level += 1
    return items[0]


def _lesser(a: Expr, b: Expr, b_wins: Expr) -> Expr:
    bounds = Range(min(a.range.lo, b.range.lo), min(a.range.hi, b.range.hi))
    # The loser's upper bits are never chosen, so they need no multiplexer.
    return narrow(where(b_wins, b.wrap_to(bounds), a.wrap_to(bounds)), bounds)


def _greater(a: Expr, b: Expr, b_wins: Expr) -> Expr:
    bounds = Range(max(a.range.lo, b.range.lo), max(a.range.hi, b.range.hi))
    return narrow(where(b_wins, b, a), bounds)


def minimum(*operands: Operand) -> Expr:
    """The least operand, by a balanced tree."""
    values, fraction = align(*operands)
    return _tree(lambda a, b, _: _lesser(a, b, b < a), values).scaled(fraction)


def maximum(*operands: Operand) -> Expr:
    """The greatest operand, by a balanced tree."""
    values, fraction = align(*operands)
    return _tree(lambda a, b, _: _greater(a, b, a < b), values).scaled(fraction)


def extreme(node: Node) -> tuple[Callable[..., Expr], Node, Node] | None:
    """`minimum` or `maximum`, and its two operands, if the node is one."""
    if node.op is not Op.SELECT:
        return None
    flag, *choices = node.operands
    if flag.op is Op.XOR and flag.operands[1].range == Range(1, 1):  # as `>=` and `<=` give
        flag, choices = flag.operands[0], choices[::-1]
    if flag.op is not Op.LESS:
        return None
    low, high = flag.operands
    for combine, end, winners in ((minimum, min, (low, high)), (maximum, max, (high, low))):
        bounds = Range(*map(end, low.range, high.range))
        chosen = (
            each.operands[0]
            if each is not winner and each.op is Op.WRAP and each.range.covers(bounds)
            else each
            for each, winner in zip(choices, winners, strict=True)
        )
        if (*chosen,) == winners:
            return combine, low, high
    return None


def argmin(operands: Sequence[Operand]) -> tuple[Expr, Expr]:
    """The least operand and its position. The first of equals wins."""

    def match(a: tuple[Expr, Expr], b: tuple[Expr, Expr], level: int) -> tuple[Expr, Expr]:
        b_wins = b[0] < a[0]
        low_bits = where(b_wins, b[1], a[1])
        return _lesser(a[0], b[0], b_wins), b_wins << level | low_bits

    values, fraction = align(*operands)
    least, position = _tree(match, ((value, as_expr(0)) for value in values))
    return least.scaled(fraction), narrow(position, Range(0, len(values) - 1))


def pick(position: Expr, operands: Sequence[Operand]) -> Expr:
    """The operand at `position`. Any other position gives one of the operands."""
    return _tree(lambda a, b, level: where(position.bits(level), b, a), map(as_expr, operands))


def barrel_shift(value: Expr, places: Expr, *, left: bool) -> Expr:
    """`value` moved by a number of `places` that need not be a constant."""

    def moved(by: int) -> Expr:
        return value << by if left else value >> by

    if places.constant is not None:
        return moved(places.constant)
    for bit in range(places.range.width):
        value = where(places.bits(bit), moved(1 << bit), value)
    return value


def bit_length(value: Expr) -> Expr:
    """As Python's, of an unsigned integer."""
    width = value.range.width
    if width <= 4:
        return lookup(value, int.bit_length)
    half = 1 << (width - 1).bit_length() - 1
    upper = value.raw >> half
    return where(upper == 0, bit_length(value.raw.wrap(half)), bit_length(upper) + half)


def normalise(operands: Sequence[Operand], bits: int) -> tuple[list[Expr], Expr]:
    """Integers of `bits` signed bits, and the power of two that each must be multiplied by.

    They are the operands' bits, all moved right by the fewest places that make them fit.
    """
    values, fraction = align(*operands)
    tops = (where(v < 0, -1 ^ v, v).wrap(v.range.width - v.range.signed) for v in values)
    places = bit_length(_tree(lambda a, b, _: a | b, (top >> bits - 1 for top in tops)))

    def moved(value: Expr) -> Expr:
        signed = value.range.signed
        # Long moves first leave fewer bits to move.
        for bit in reversed(range(places.range.width)):
            value = where(places.bits(bit), value >> (1 << bit), value)
            value = value.wrap(bits - 2 + signed + (1 << bit), signed=signed)
        return value

    return [*map(moved, values)], places - fraction


def any_of(flags: Sequence[Operand]) -> Expr:
    """Whether any flag is set."""
    if len(flags) < 2:
        return as_expr(flags[0] if flags else 0)
    return pack(flags) != 0


def popcount(word: Expr) -> Expr:
    """The number of ones in an unsigned word, by layers of full adders."""
    if word.range.signed:
        raise DatapathError(f"cannot count the ones of a value in {word.range}; wrap() it first")
    # columns[k] is a list of words, each of whose bits is worth 2 ** k.
    columns = [[word.raw]]
    while any(sum(each.range.width for each in column) > 2 for column in columns):
        layer: list[list[Expr]] = [[] for _ in range(len(columns) + 1)]
        for weight, column in enumerate(columns):
            bits = pack(column)
            third, spare = divmod(bits.range.width, 3)
            if third:
                thirds = [bits.bits(part * third, third) for part in range(3)]
                layer[weight].append(apply(Op.PARITY, thirds, Range.of_bits(third)))
                layer[weight + 1].append(apply(Op.MAJORITY, thirds, Range.of_bits(third)))
            if spare:
                layer[weight].append(bits >> 3 * third)
        columns = [column for column in layer if column]
    words = [pack(column) for column in columns]
    count = total(pack([each.bits(row) for each in words]) for row in range(2))
    count = narrow(count, Range(0, word.range.width))
    if count.constant is None and word.range.width > 3:
        count.node.ones_of = word.node
    return count


def divide(
    numerator: Operand, denominator: Operand, *, fraction: int = 0, width: int | None = None
) -> Expr:
    """The quotient with `fraction` bits behind the point, rounded toward zero.

    Its magnitude saturates at `width` bits, by default enough for any quotient. Dividing by zero
    gives that largest magnitude with the numerator's sign. Each bit costs one subtractor.
    """
    (n, d), _ = align(numerator, denominator)
    dividend, divisor = abs(n) << fraction, abs(d)
    if width is None:
        width = max((dividend.range.hi // max(divisor.range.lo, 1)).bit_length(), 1)
    remainder = dividend >> width
    overflow = remainder >= divisor
    digits: list[Expr] = []
    for place in reversed(range(width)):
        partial = pack([dividend.bits(place), remainder.wrap(divisor.range.width)])
        trial = partial - divisor
        digits.insert(0, trial >= 0)
        remainder = where(digits[0], trial, partial)
    word = _in_steps(pack(digits), "quotient", width, dividend, divisor)
    quotient = where(overflow, (1 << width) - 1, word)
    return where((n < 0) ^ (d < 0), -quotient, quotient).scaled(fraction)


def _in_steps(value: Expr, kind: str, steps: int, *operands: Expr) -> Expr:
    if steps >= _FEWEST_STEPS and value.constant is None and not value.axes:
        value.node.in_steps = kind, steps, *(each.node for each in operands)
    return value


def divide_by(value: Expr, divisor: int) -> Expr:
    """`value // divisor` for an unsigned integer, by a reciprocal that is exact over its range."""
    if divisor.bit_count() == 1:
        return value >> divisor.bit_length() - 1
    places = (value.range.hi * (divisor - 1)).bit_length()
    return value * -(-(1 << places) // divisor) >> places


def square_root(value: Expr, *, fraction: int = 0) -> Expr:
    """The root with `fraction` bits behind the point, rounded down. A bit costs a subtractor."""
    if value.range.signed:
        raise DatapathError(
            f"a value in {value.range} may have no square root; use abs() or maximum()"
        )
    square = value.raw << 2 * fraction - value.fraction
    root = remainder = as_expr(0)
    for place in reversed(range(0, square.range.width, 2)):
        partial = remainder << 2 | square.bits(place, 2)
        trial = partial - (root << 2 | 1)
        digit = trial >= 0
        root = root << 1 | digit
        remainder = where(digit, trial, partial).wrap(root.range.width + 1)
    root = _in_steps(root, "root", (square.range.width + 1) // 2, square)
    return narrow(root, Range(isqrt(square.range.lo), isqrt(square.range.hi))).scaled(fraction)


def arctangent(y: Expr, x: Expr, *, fraction: int) -> Expr:
    """The angle of (x, y) in radians, wrong by less than its last bit. That of (0, 0) is 0.

    A divider gives the tangent in the first octant, and a table with slopes its angle. Of the last
    bit, rounding takes 1/2, the tangent 1/8, the chords under 1/10, and five guarded values 5/32.
    """
    (y, x), _ = align(y, x)
    steep = abs(x) < abs(y)
    near, far = _lesser(abs(y), abs(x), steep), _greater(abs(x), abs(y), steep)
    places, guarded = fraction + 2, fraction + 4
    tangent = divide(near, far, fraction=places, width=places).raw
    low = 0 if places <= _PLAIN_TABLE_BITS else places - (fraction + 1) // 2

    def exact(row: int) -> float:  # at the middle of a step of the tangent, which was rounded down
        return atan(((row << low) + 0.5) / (1 << places)) * (1 << guarded)

    angle = lookup(tangent >> low, lambda row: round(exact(row)))
    if low:
        slope = lookup(tangent >> low, lambda row: round(exact(row + 1) - exact(row)))
        angle += (slope * tangent.wrap(low)).scaled(low).round()
    angle = where(steep, round(pi / 2 * (1 << guarded)) - angle, where(far == 0, 0, angle))
    angle = where(x < 0, round(pi * (1 << guarded)) - angle, angle)
    angle = angle.scaled(guarded).round(fraction)
    return where(y < 0, -angle, angle)


def running_sums(
    values: Sequence[Expr], add: Callable[[Expr, Expr], Expr] = operator.add
) -> list[Expr]:
    """The sum up to each value, by Brent and Kung's network: 2n adders, 2 log n deep."""
    pairs = [add(a, b) for a, b in zip(values[::2], values[1::2], strict=False)]
    odd = running_sums(pairs, add) if pairs else []
    return [
        odd[at // 2] if at % 2 else add(odd[at // 2 - 1], value) if at else value
        for at, value in enumerate(values)
    ]


def sort(operands: Sequence[Operand]) -> list[Expr]:
    """Least first, by Batcher's merge exchange. Results that are not used cost nothing."""
    values, fraction = align(*operands)
    top = 1 << max(len(values) - 1, 1).bit_length() - 1
    for bit in (top >> shift for shift in range(top.bit_length())):
        gaps = [(bit, 0)] + [
            (q - bit, bit) for q in (top >> s for s in range((top // bit).bit_length() - 1))
        ]
        for gap, wanted in gaps:
            for at in (i for i in range(len(values) - gap) if i & bit == wanted):
                a, b = values[at], values[at + gap]
                swap = b < a
                values[at], values[at + gap] = _lesser(a, b, swap), _greater(b, a, swap)
    return [each.scaled(fraction) for each in values]
