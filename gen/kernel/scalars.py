"""The language's operations on single numbers, where `Expr` has none or means something else."""

from typing import Literal

from rasterloom.gen.kernel.types import Type
from rasterloom.hdl.datapath import (
    DatapathError,
    Expr,
    Range,
    as_expr,
    barrel_shift,
    divide,
    divide_by,
    where,
)
from rasterloom.hdl.datapath.expr import FLAG, align, narrow

Rounding = Literal["nearest", "floor"]
Overflow = Literal["saturate", "wrap"]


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
        quotient = divide(magnitude, d, width=width and min(width, magnitude.range.width))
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
    if by is None or by <= 0 or by.bit_count() != 1:
        raise DatapathError(
            "`/` is exact only by a power of two; use `//`, or divide(a, b, fraction=N) "
            "to say how many bits to keep"
        )
    places = by.bit_length() - 1 - denominator.fraction
    return numerator.scaled(numerator.fraction + places) if places > 0 else numerator << -places


def shift(value: Expr, places: Expr, *, left: bool) -> Expr:
    if places.fraction or places.range.lo < 0 or places.range.hi > 64:
        raise DatapathError(f"a shift by {places.range} is not within 0..64; clip() it first")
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


def invert(value: Expr) -> Expr:
    if value.fraction or not FLAG.covers(value.range):
        raise DatapathError("`~` negates only a condition; for a negative image write 255 - x")
    return ~value


def convert(value: Expr, to: Type, rounding: Rounding | None, overflow: Overflow | None) -> Expr:
    """`value` as a `to`. Nothing is lost unless `rounding` or `overflow` says how."""
    if rounding not in (None, "nearest", "floor") or overflow not in (None, "saturate", "wrap"):
        raise DatapathError("rounding is 'nearest' or 'floor', and overflow 'saturate' or 'wrap'")
    if value.fraction > to.fraction and rounding is None:
        raise DatapathError(
            f"a value with {value.fraction} bits behind the point does not fit {to}; "
            "use saturate(), or .round()"
        )
    value = value.round(to.fraction, rounding or "floor")
    if overflow is None and not to.range.covers(value.range):
        lo, hi = (end / (1 << to.fraction) if to.fraction else end for end in value.range)
        raise DatapathError(
            f"a value from {lo} to {hi} may not fit {to}; use saturate() or wrap(), or a wider type"
        )
    return value.saturate(*to.range) if overflow == "saturate" else value.wrap_to(to.range)
