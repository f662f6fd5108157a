"""The language's functions of the values at one position."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rasterloom.gen.kernel import scalars
from rasterloom.gen.kernel.pixels import FUNCTIONS, Axes, Pixels, elementwise, lift, stack
from rasterloom.gen.kernel.scalars import Rounding, truth
from rasterloom.gen.kernel.types import LARGEST_BITS, Type
from rasterloom.hdl import datapath
from rasterloom.hdl.datapath import DatapathError, Expr


def fixed(value: Any, fraction: int) -> Pixels:
    """The constant, or array of them, nearest to `value` with `fraction` bits behind the point."""
    if isinstance(value, Pixels):
        raise DatapathError("fixed() makes constants; for a pixel use .round() or .astype()")
    constants = Pixels(np.frompyfunc(datapath.fixed, 2, 1)(value, _checked(fraction)), None)
    if np.any(value) and not any(each.constant for each in constants.values.flat):
        raise DatapathError(f"with {fraction} bits behind the point this is all zero; keep more")
    return constants


def _checked(fraction: int) -> int:
    if not 0 <= fraction <= LARGEST_BITS:
        raise DatapathError(f"keep 0 to {LARGEST_BITS} bits behind the point, not {fraction}")
    return fraction


def where(condition: Any, then: Any, otherwise: Any) -> Pixels:
    """`then` where `condition` is not zero, else `otherwise`."""
    return elementwise(
        lambda flag, a, b: datapath.where(truth(flag), a, b), condition, then, otherwise
    )


def minimum(*values: Any) -> Pixels:
    return elementwise(datapath.minimum, *values)


def maximum(*values: Any) -> Pixels:
    return elementwise(datapath.maximum, *values)


def saturate(value: Any, to: Type, *, rounding: Rounding = "nearest") -> Pixels:
    """Round to the type, and clamp to its range."""
    return lift(value).astype(to, rounding=rounding, overflow="saturate")


def wrap(value: Any, to: Type, *, rounding: Rounding = "nearest") -> Pixels:
    """Round to the type, and keep the low bits."""
    return lift(value).astype(to, rounding=rounding, overflow="wrap")


def divide(
    numerator: Any, denominator: Any, *, fraction: int = 0, to: Type | None = None
) -> Pixels:
    """The quotient, rounded down to `fraction` bits behind the point. Dividing by 0 gives 0.

    Given a type `to`, it has that type's fraction, saturates, and costs only that type's bits.
    """
    places, width = (to.fraction, to.bits - to.signed) if to else (_checked(fraction), None)

    def quotient(n: Expr, d: Expr) -> Expr:
        return scalars.floor_divide(n << places, d, width=width).scaled(places)

    quotients = elementwise(quotient, numerator, denominator)
    return saturate(quotients, to) if to else quotients


def normalise(values: Any, bits: int) -> tuple[Pixels, Pixels]:
    """Block floating point: `values` as integers of `bits` signed bits, and their one exponent.

    Low bits are dropped, rounding down, only as far as the largest of them needs.
    """
    if not 2 <= bits <= LARGEST_BITS:
        raise DatapathError(f"normalise() keeps 2 to {LARGEST_BITS} bits, not {bits}")
    pixels = lift(values)
    mantissas, exponent = datapath.normalise([*pixels.values.flat], bits)
    block = np.array(mantissas, object).reshape(pixels.shape)
    return Pixels(block, pixels.level), Pixels(exponent, pixels.level)


def sqrt(value: Any, *, fraction: int = 0) -> Pixels:
    """The square root, rounded down to `fraction` bits behind the point."""
    return elementwise(lambda each: datapath.square_root(each, fraction=_checked(fraction)), value)


def popcount(value: Any) -> Pixels:
    """The number of ones in an unsigned value."""
    return elementwise(datapath.popcount, value)


def table(value: Any, function: Callable[[Any], Any], *, fraction: int | None = None) -> Pixels:
    """`function(value)`, from a table of every value that it can have, up to 16 bits.

    Results that are not whole are rounded to `fraction` bits behind the point.
    """

    def look_up(index: Expr) -> Expr:
        def entry(raw: int) -> int:
            argument = raw / (1 << index.fraction) if index.fraction else raw
            try:
                result = np.asarray(function(argument)).item()
            except (ArithmeticError, LookupError, ValueError) as error:
                message = f"the table's function fails for {argument} ({error}); clip the input"
                raise DatapathError(message) from error
            if not np.isfinite(result) or (fraction is None and result != int(result)):
                raise DatapathError(
                    f"the table's function gives {result} for {argument}; "
                    + (
                        "give table() a fraction=, or round"
                        if np.isfinite(result)
                        else "clip the input"
                    )
                )
            return int(np.floor(result * (1 << (fraction or 0)) + 0.5))

        return datapath.lookup(index, entry).scaled(fraction or 0)

    return elementwise(look_up, value)


def sort(values: Any, axis: int | None = -1) -> Pixels:
    """Least first along `axis`, or all together if that is None."""
    pixels = lift(values) if axis is not None else lift(values).ravel()
    lines = np.moveaxis(pixels.values, axis or 0, -1).copy()
    for index in np.ndindex(lines.shape[:-1]):
        lines[index] = datapath.sort([*lines[index]])
    return Pixels(np.moveaxis(lines, -1, axis or 0), pixels.level)


def median(values: Any, axis: Axes = None) -> Pixels:
    """The middle value or, of an even number, the exact mean of the middle two."""

    def middle(line: Any) -> Expr:
        ordered, half = datapath.sort([*line.flat]), int(line.size) // 2
        if line.size % 2:
            return ordered[half]
        return scalars.true_divide(ordered[half - 1] + ordered[half], datapath.as_expr(2))

    return lift(values).reduce(middle, axis)


def _method(name: str) -> Callable[..., Any]:
    return lambda pixels, *arguments, **options: getattr(lift(pixels), name)(*arguments, **options)


def _clip(values: Any, a_min: Any = None, a_max: Any = None, **bounds: Any) -> Pixels:
    return lift(values).clip(**{"min": a_min, "max": a_max, **bounds})


_METHODS = ("sum", "mean", "min", "max", "argmin", "argmax", "any", "all", "reshape", "ravel")
FUNCTIONS |= {getattr(np, name): _method(name) for name in _METHODS}
FUNCTIONS |= {np.where: where, np.sort: sort, np.median: median, np.stack: stack, np.clip: _clip}
FUNCTIONS |= {np.amin: _method("min"), np.amax: _method("max")}
