"""The language's functions of the values at one position."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from math import floor, isfinite
from numbers import Real
from typing import Any

import numpy as np

from rasterloom.gen import ir
from rasterloom.gen.ir import DatapathError, Expr
from rasterloom.gen.ir.along import hull
from rasterloom.gen.ir.arithmetic import arctangent, running_sums
from rasterloom.gen.ir.expr import LARGEST_TABLE, Rounding, align
from rasterloom.gen.ir.limits import require_budget
from rasterloom.gen.ir.source import Source
from rasterloom.gen.lang import scalars
from rasterloom.gen.lang.axes import require_unnamed
from rasterloom.gen.lang.elements import elementwise, joined, lift, within_type
from rasterloom.gen.lang.pixels import Axes, OneValueError, Pixels
from rasterloom.gen.lang.promotion import common_bits
from rasterloom.gen.lang.scalars import truth
from rasterloom.gen.lang.types import (
    LARGEST_BITS,
    Type,
    checked_type,
    exact_numbers,
    output_type,
    whole_number,
)
from rasterloom.gen.progress import warn_once

_FINEST_ANGLE = 24  # bits behind the point; its tables have the square root of that many steps
_ENTRIES_PER_NODE = 16  # A table's function is called so often in the time that a node takes.


def fixed(value: Any, fraction: int) -> Pixels:
    """The constant, or array of them, nearest to `value` with `fraction` bits behind the point."""
    if isinstance(value, Pixels):
        raise DatapathError("fixed() makes constants; for a pixel use .round() or .astype()")
    numbers = exact_numbers(value)
    nearest = np.frompyfunc(lambda each: ir.fixed(each, _checked(fraction)), 1, 1)
    constants = Pixels(nearest(numbers), None)
    if numbers.any() and not any(each.constant for each in constants.values.flat):
        raise DatapathError(f"with {fraction} bits behind the point this is all zero; keep more")
    return constants


def _checked(fraction: int) -> int:
    if not 0 <= whole_number(fraction, "the number of bits to keep") <= LARGEST_BITS:
        raise DatapathError(f"keep 0 to {LARGEST_BITS} bits behind the point, not {fraction}")
    return int(fraction)


def where(condition: Any, then: Any, otherwise: Any) -> Pixels:
    """`then` where `condition` is not zero, else `otherwise`."""
    condition, choices = lift(condition), [lift(then), lift(otherwise)]
    if condition.flipped:
        warn_once(
            f"{Source.of_caller()}: `~` flips every bit of a number, so this condition holds for "
            "both 0 and 1; write `x == 0`, or declare a mask as UInt(1)"
        )
    return elementwise(
        lambda flag, a, b: ir.where(truth(flag), a, b),
        condition,
        *choices,
        bits=common_bits(choices),
    )


def require(condition: object, message: str) -> None:
    """Refuses the kernel with this `message`, unless a Python `condition` holds while tracing."""
    if not condition:
        raise DatapathError(message)


def bounds(value: Any) -> tuple[Any, Any]:
    """The least and the most that any of a value's numbers can be, as Python's numbers."""
    (pixels := lift(value)).require_numbers()
    raw, fraction = align(*pixels.values.flat)
    lo, hi = hull(raw)
    return (lo / (1 << fraction), hi / (1 << fraction)) if fraction else (lo, hi)


def type_of(value: Any) -> Type:
    """That of each of a value's numbers: the declared one, or else the narrowest."""
    (pixels := lift(value)).require_numbers()
    if pixels.bits and not pixels.declared:
        return Type(pixels.bits)
    kind = output_type([*pixels.values.flat], pixels.declared)
    return Type(kind.bits, kind.signed, kind.fraction)


def minimum(first: Any, *others: Any) -> Pixels:
    return within_type(ir.minimum, first, *others)


def maximum(first: Any, *others: Any) -> Pixels:
    return within_type(ir.maximum, first, *others)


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
    places = _checked(fraction if to is None else checked_type(to).fraction)
    width = to.bits - to.signed if to else None

    def quotient(n: Expr, d: Expr) -> Expr:
        return scalars.floor_divide(n << places, d, width=width).scaled(places)

    quotients = elementwise(quotient, numerator, denominator)
    return saturate(quotients, to) if to else quotients


def normalise(values: Any, bits: int) -> tuple[Pixels, Pixels]:
    """Block floating point: `values` as integers of `bits` signed bits, and their one exponent.

    Low bits are dropped, rounding down, only as far as the largest of them needs.
    """
    if not 2 <= whole_number(bits, "the number of bits to keep") <= LARGEST_BITS:
        raise DatapathError(f"normalise() keeps 2 to {LARGEST_BITS} bits, not {bits}")
    pixels = lift(values)
    pixels.require_numbers()
    mantissas, exponent = ir.normalise([*pixels.values.flat], int(bits))
    return pixels.beside(np.array(mantissas, object).reshape(pixels.shape)), pixels.beside(exponent)


def sqrt(value: Any, *, fraction: int = 0) -> Pixels:
    """The square root, rounded down to `fraction` bits behind the point."""
    return elementwise(lambda each: ir.square_root(each, fraction=_checked(fraction)), value)


def hypot(x: Any, y: Any, *, fraction: int = 0) -> Pixels:
    """The length of (x, y), rounded down to `fraction` bits behind the point."""
    return sqrt(elementwise(lambda a, b: a * a + b * b, x, y, folds=False), fraction=fraction)


def arctan2(y: Any, x: Any, *, fraction: int = 8) -> Pixels:
    """The angle of (x, y) in radians, from -pi to pi, wrong by less than 2 ** -`fraction`."""
    if (places := _checked(fraction)) > _FINEST_ANGLE:
        raise DatapathError(f"an angle keeps 0 to {_FINEST_ANGLE} bits, not {fraction}")
    return elementwise(lambda a, b: arctangent(a, b, fraction=places), y, x)


def popcount(value: Any) -> Pixels:
    """The number of ones in an unsigned value."""
    return elementwise(ir.popcount, value)


def packbits(flags: Any) -> Pixels:
    """An array of truth values as the bits of one number, the first lowest."""
    pixels = _own_axes(flags, "packbits()")
    pixels.require_numbers()
    word = ir.pack([*map(truth, pixels.values.flat)], [ir.Range(0, 1)] * pixels.size)
    return pixels.beside(word, bits=pixels.size)


def table(value: Any, function: Callable[[Any], Any], *, fraction: int | None = None) -> Pixels:
    """`function(value)`, from a table of every value that it can have, up to 16 bits.

    Results that are not whole are rounded to `fraction` bits behind the point.
    """

    if not callable(function):
        raise DatapathError(
            "table() takes a function; for a list or an array, give lut.__getitem__"
        )
    places = None if fraction is None else _checked(fraction)
    kinds: set[type] = set()

    @cache
    def entry(raw: int, scale: int) -> int:
        result = _result_of(function, raw / (1 << scale) if scale else raw, whole=places is None)
        kinds.add(type(result))
        if isinstance(result, int):
            return result << (places or 0)
        return floor(Fraction(result) * (1 << (places or 0)) + Fraction(1, 2))

    def look_up(index: Expr) -> Expr:
        return ir.lookup(index, lambda raw: entry(raw, index.fraction)).scaled(places or 0)

    value = lift(value)
    entries = (min(each.range.hi - each.range.lo, LARGEST_TABLE) for each in value.values.flat)
    require_budget(sum(entries) // _ENTRIES_PER_NODE, spend=True)
    found = elementwise(look_up, value, folds=False)
    return found.beside(found.values, bits=1 if kinds == {bool} and not places else None)


def _result_of(function: Callable[[Any], Any], argument: float, *, whole: bool) -> Any:
    """A table's entry, as one of Python's finite numbers."""
    try:
        result = np.asarray(function(argument)).item()
    except (ArithmeticError, LookupError, ValueError) as error:
        message = f"the table's function fails for {argument} ({error}); clip the input"
        raise DatapathError(message) from error
    if not isinstance(result, Real):
        cure = "return a real number, or clip the input"
    elif isinstance(result, float) and not isfinite(result):
        cure = "clip the input"
    elif whole and result != floor(result):
        cure = "give table() a fraction=, or round"
    else:
        return result
    raise DatapathError(f"the table's function gives {result!r} for {argument}; {cure}")


def concatenate(arrays: Sequence[Any], axis: int | None = 0) -> Pixels:
    """Join arrays along an axis that they have."""
    return join_by(lambda parts: np.concatenate(parts, axis), arrays)


def join_by(join: Callable[[list[Any]], Any], arrays: Sequence[Any]) -> Pixels:
    parts = [lift(each) for each in arrays]
    try:
        values = join([each.values for each in parts])
    except ValueError:
        shapes = " and ".join(str(each.shape) for each in parts) or "of no arrays"
        raise DatapathError(
            f"the shapes {shapes} do not join along that axis; reshape one, or use stack()"
        ) from None
    return joined(values, parts)


def roll(a: Any, shift: int | tuple[int, ...], axis: Axes = None) -> Pixels:
    """An array moved round by a fixed `shift`."""
    pixels = _array(a, "use offset() to move the image, or .shift() along a named axis")
    axes = None if axis is None else pixels.axes(axis)
    for each in shift if isinstance(shift, tuple | list) else [shift]:
        whole_number(each, "the shift of roll()")
    return pixels.rearranged(np.roll(pixels.values, shift, axes))


def matmul(a: Any, b: Any) -> Pixels:
    """`a @ b`, of the arrays at each position."""
    a, b = (_array(each, "use `*`") for each in (a, b))
    _require_inner(a, b)
    if b.ndim == 1:
        return _products(a, b).sum(-1)
    return _products(a[..., None], b if a.ndim == 1 else b[..., None, :, :]).sum(-2)


def dot(a: Any, b: Any) -> Pixels:
    """As `np.dot`, which differs from `@` for single numbers and beyond two axes."""
    a, b = _own_axes(a, "dot()"), _own_axes(b, "dot()")
    if not a.ndim or not b.ndim:
        return _products(a, b)
    _require_inner(a, b)
    if b.ndim == 1:
        return matmul(a, b)
    return _products(a.reshape(*a.shape[:-1], *[1] * (b.ndim - 2), a.shape[-1], 1), b).sum(-2)


def _products(a: Pixels, b: Pixels) -> Pixels:
    products: Pixels = a * b
    return products


def _require_inner(a: Pixels, b: Pixels) -> None:
    if a.shape[-1] != b.shape[max(b.ndim - 2, 0)]:
        raise DatapathError(
            f"the shapes {a.shape} and {b.shape} make no matrix product; transpose or reshape one"
        )


def _own_axes(value: Any, what: str) -> Pixels:
    """A value with named axes alone looks like an array, but `what` would not run along them."""
    return pixels if (pixels := lift(value)).shape else require_unnamed(pixels, what)


def _array(value: Any, cure: str) -> Pixels:
    (pixels := lift(value)).require_channels()
    if not pixels.shape:
        raise OneValueError(f"this is one pixel, and no array; {cure}")
    return pixels


def cumsum(a: Any, axis: int | None = None) -> Pixels:
    """The sum up to each index along `axis`, or of all values in a row if that is None."""
    pixels = _array(a, "use window() for its neighbours")
    return pixels.beside(_along(running_sums, pixels, axis))


def sort(values: Any, axis: int | None = -1) -> Pixels:
    """Least first along `axis`, or all together if that is None."""
    pixels = lift(values)
    return pixels.rearranged(_along(_sorted, pixels, axis))


def _along(change: Callable[[list[Expr]], list[Expr]], pixels: Pixels, axis: int | None) -> Any:
    pixels = pixels if axis is not None else pixels.ravel()
    pixels.require_numbers()
    along = pixels.axes(0 if axis is None else axis)
    lines = np.moveaxis(pixels.values, along, -1).copy()
    for index in np.ndindex(lines.shape[:-1]):
        lines[index] = change([*lines[index]])
    return np.moveaxis(lines, -1, along)


def _sorted(values: list[Expr]) -> list[Expr]:
    # The network has over n * log2(n) ** 2 / 6 exchanges, each of three nodes or more.
    require_budget(len(values) * (len(values).bit_length() - 1) ** 2 // 2)
    return ir.sort(values)


def median(values: Any, axis: Axes = None, *, keepdims: bool = False) -> Pixels:
    """The middle value or, of an even number, the exact mean of the middle two."""

    def middle(line: Any) -> Expr:
        ordered, half = _sorted([*line.flat]), int(line.size) // 2
        if line.size % 2:
            return ordered[half]
        return scalars.true_divide(ordered[half - 1] + ordered[half], ir.as_expr(2))

    pixels = lift(values)
    pixels.require_numbers()
    odd = all(pixels.shape[each] % 2 for each in pixels.axes(axis))
    return pixels.reduce(middle, axis, keepdims=keepdims, bits=pixels.bits if odd else None)
