"""The language's operations on single numbers, where `Expr` has none or means something else."""

from decimal import Decimal
from typing import Any, Literal, get_args

from rasterloom.gen.ir import (
    DatapathError,
    Expr,
    Range,
    as_expr,
    barrel_shift,
    divide,
    divide_by,
    minimum,
    where,
)
from rasterloom.gen.ir.expr import FLAG, Rounding, align, narrow
from rasterloom.gen.lang.context import trace
from rasterloom.gen.lang.types import Type

Overflow = Literal["saturate", "wrap"]

_LONGEST_SHIFT = 64


def floor_divide(numerator: Expr, denominator: Expr, *, width: int | None = None) -> Expr:
    """As NumPy's `//` on integers, for which dividing by zero gives zero.

    Only `width` bits, beside the sign, are worked out. A larger quotient stays at least that large.
    """
    (n, d), _ = align(numerator, denominator)
    n, d = where(d < 0, -n, n), abs(d)
    if d.constant is not None and d.constant.bit_count() <= 1:
        return n >> d.constant.bit_length() - 1 if d.constant else as_expr(0)
    # For a negative n, floor(n / d) is -1 - (-1 - n) // d.
    negative = n < 0
    magnitude = narrow(where(negative, -1 - n, n), Range(0, max(~n.range.lo, n.range.hi)))
    if d.constant is None:
        kept = None if width is None else max(min(width, magnitude.range.width), 1)
        quotient = divide(magnitude, d, width=kept)
    else:
        quotient = divide_by(magnitude, d.constant)
    return where(d == 0, 0, where(negative, -1 - quotient, quotient))


def remainder(numerator: Expr, denominator: Expr) -> Expr:
    (n, d), fraction = align(numerator, denominator)
    if d.constant is not None and d.constant > 1 and d.constant.bit_count() == 1:
        return n.wrap(d.constant.bit_length() - 1).scaled(fraction)
    bounds = Range(min(d.range.lo + 1, 0), max(d.range.hi - 1, 0))
    return narrow(where(d == 0, 0, n - floor_divide(n, d) * d), bounds).scaled(fraction)


def true_divide(numerator: Expr, denominator: Expr) -> Expr:
    """Only a power of two divides exactly."""
    by = denominator.constant
    if by is None or by.bit_count() != 1:
        raise DatapathError(
            "`/` is exact only by a power of two; use `//`, or divide(a, b, fraction=N) "
            "to say how many bits to keep"
        )
    places = by.bit_length() - 1 - denominator.fraction
    numerator = -numerator if by < 0 else numerator
    return numerator.scaled(numerator.fraction + places) if places > 0 else numerator << -places


def shift(value: Expr, places: Expr, *, left: bool) -> Expr:
    if places.fraction:
        raise DatapathError("a shift is by whole places; .round() them first")
    if not left and places.range.hi > _LONGEST_SHIFT:  # By then only the sign is left.
        places = minimum(places, value.range.width)
    elif places.range.hi > _LONGEST_SHIFT:
        raise DatapathError(f"a shift by {places.range} may exceed {_LONGEST_SHIFT}; clip() it")
    if places.range.lo < 0:
        raise DatapathError(f"a shift by {places.range} may be negative; clip() it first")
    return barrel_shift(value, places, left=left)


def power(base: Expr, exponent: Expr) -> Expr:
    count = exponent.constant
    if count is None or exponent.fraction or not 0 <= count <= 8:
        raise DatapathError("`**` takes a whole constant from 0 to 8; use sqrt() or table()")
    if count < 2:
        return base if count else as_expr(1)
    half = power(base, as_expr(count // 2))
    return half * half * (base if count % 2 else 1)


def truth(value: Expr) -> Expr:
    """1 where `value` is not zero."""
    return value.raw if FLAG.covers(value.range) else value != 0


def bitwise_and(first: Expr, second: Expr) -> Expr:
    """Masking a signed value gives no more than the mask."""
    (a, b), fraction = align(first, second)
    masks = [each.range.hi for each in (a, b) if not each.range.signed]
    trace().masked |= len(masks) == 1
    narrows = len(masks) == 1 and trace().masks_narrow
    return (narrow(a & b, Range(0, masks[0])) if narrows else a & b).scaled(fraction)


def invert(value: Expr, bits: int | None) -> Expr:
    """The `bits` of an unsigned type flipped or, with none, all those of a signed integer."""
    if value.fraction:
        raise DatapathError("`~` takes whole numbers; .round() this first, or compare it")
    ones = (1 << bits) - 1 if bits else -1
    return narrow(value ^ ones, Range(ones - value.range.hi, ones - value.range.lo))


def checked_rounding(mode: Any) -> Rounding:
    modes: tuple[Rounding, ...] = get_args(Rounding)
    if not isinstance(mode, str) or mode not in modes:
        raise DatapathError(f"the rounding {mode!r} is unknown; use one of {', '.join(modes)}")
    return modes[modes.index(mode)]


def rounded(value: Expr, fraction: int, mode: Rounding) -> Expr:
    """A negative `fraction` gives a whole number with that many low bits clear."""
    return _whole(value.round(fraction, checked_rounding(mode)))


def _whole(value: Expr) -> Expr:
    return value.round(max(value.fraction, 0))


def convert(value: Expr, to: Type, rounding: Rounding | None, overflow: Overflow | None) -> Expr:
    """`value` as a `to`. Nothing is lost unless `rounding` or `overflow` says how."""
    if overflow not in (None, *get_args(Overflow)):
        raise DatapathError(f"the overflow {overflow!r} is unknown; use saturate or wrap")
    if value.fraction > to.fraction and rounding is None:
        raise DatapathError(
            f"a value with {value.fraction} bits behind the point does not fit {to}; "
            "use saturate(), or .round()"
        )
    value = value.round(to.fraction, "floor" if rounding is None else checked_rounding(rounding))
    if overflow is None and not to.range.covers(value.range):
        lo, hi = (_shown(end, to.fraction) for end in value.range)
        raise DatapathError(
            f"a value from {lo} to {hi} may not fit {to}; use saturate() or wrap(), or a wider type"
        )
    return _whole(value.saturate(*to.range) if overflow == "saturate" else value.wrap_to(to.range))


def _shown(raw: int, fraction: int) -> str:
    return f"{Decimal(raw) / Decimal(2) ** fraction:.20g}"
