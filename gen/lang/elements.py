"""Makes `Pixels`: of constants, by joining others, and element by element."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from rasterloom.gen import ir
from rasterloom.gen.ir import DatapathError, Expr, Range, as_expr
from rasterloom.gen.ir.along import hull
from rasterloom.gen.ir.expr import Rounding, align
from rasterloom.gen.ir.frames import Coefficient, frame_op
from rasterloom.gen.ir.limits import require_budget, require_width
from rasterloom.gen.lang import scalars
from rasterloom.gen.lang.context import current, is_tracing
from rasterloom.gen.lang.pixels import METHODS, Pixels
from rasterloom.gen.lang.promotion import (
    LITERAL,
    common_bits,
    common_grid,
    common_level,
    common_margins,
    common_shape,
)
from rasterloom.gen.lang.scalars import Overflow
from rasterloom.gen.lang.tables import indexed
from rasterloom.gen.lang.types import Type, checked_type, exact_numbers, whole_number


def lift(value: Any) -> Pixels:
    """`value` as `Pixels`: itself, a constant, or a list of either."""
    if isinstance(value, Pixels):
        return value
    if isinstance(value, list | tuple) and not all(np.isscalar(each) for each in value):
        return stack(value)
    numbers = exact_numbers(value)
    if inexact := [each for each in numbers.flat if each != int(each)]:
        shown = f"{float(inexact[0]):g}"
        raise DatapathError(
            f"the float {shown} has no format; write fixed({shown}, 8) to keep "
            "8 bits behind the point, or likewise for a whole array"
        )
    kind = np.asarray(value).dtype
    bits = LITERAL if type(value) is int else {"b": 1, "u": 8 * kind.itemsize}.get(kind.kind)
    return Pixels(np.frompyfunc(lambda each: as_expr(int(each)), 1, 1)(numbers), None, bits=bits)


def stack(parts: Sequence[Any], axis: int = 0) -> Pixels:
    """Join values along a new axis, such as three into a colour."""
    if not (lifted := [lift(each) for each in parts]):
        raise DatapathError("there is nothing to stack; give at least one value")
    shape = common_shape(lifted)
    require_budget(len(lifted) * prod(shape))
    arrays = [np.broadcast_to(each.values, shape) for each in lifted]
    whole = joined(np.stack(arrays), lifted)
    return whole.rearranged(np.moveaxis(whole.values, 0, whole.axes(axis)))


def joined(values: Any, parts: Sequence[Pixels]) -> Pixels:
    """An array that has been made of the numbers of `parts`."""
    return _made_of(parts, values, common_bits(parts))


def _made_of(parts: Sequence[Pixels], values: Any, bits: int | None) -> Pixels:
    level, spans = common_level(parts), (axis for each in parts for axis in each.spans)
    margins, grid = common_margins(parts), common_grid(parts)
    return Pixels(values, level, bits=bits, margins=margins, spans=spans, grid=grid)


def record(**fields: Any) -> Pixels:
    """Single numbers as the named channels of one output, first lowest, each with its own type."""
    lifted = {name: lift(each) for name, each in fields.items()}
    if not lifted or any(each.shape for each in lifted.values()):
        raise DatapathError("record() takes single numbers by name; use stack() for arrays")
    whole = stack([*lifted.values()])
    kinds = {name: each.declared for name, each in lifted.items()}
    return whole.beside(whole.values, fields=kinds, bits=whole.bits)


def elementwise(
    function: Callable[..., Any], *operands: Any, bits: int | None = None, folds: bool = True
) -> Pixels:
    """`function` of the operands' numbers, which broadcast as in NumPy.

    The result has an unsigned type of `bits`, if given. Unless `function` `folds`, it needs to
    see the value of each constant.
    """
    lifted = [lift(each) for each in operands]
    level, shape = common_level(lifted), common_shape(lifted)
    require_budget(prod(shape))
    arrays = [
        _foldable(each.values) if folds and level is not None else each.values for each in lifted
    ]
    rows = zip(*(np.broadcast_to(each, shape).flat for each in arrays), strict=True)
    results = [as_expr(function(*row)) for row in rows]
    require_width(max((each.fraction for each in results), default=0))
    return _made_of(lifted, np.array(results, object).reshape(shape), bits)


def within_type(function: Callable[..., Any], *operands: Any) -> Pixels:
    """The same for a `function` that cannot overflow, and so keeps its operands' unsigned type."""
    lifted = [lift(each) for each in operands]
    return elementwise(function, *lifted, bits=common_bits(lifted))


def _foldable(values: Any) -> Any:
    """An array of constants as `Coefficient`s, if sums are to be folded."""
    if not is_tracing() or not 1 < current().fold <= values.size:
        return values
    raw, fraction = align(*values.flat)
    if any(each.constant is None for each in raw):
        return values
    bounds = hull(raw)
    hidden = [frame_op(Coefficient(each.range.lo), [], bounds).scaled(fraction) for each in raw]
    return np.array(hidden, object).reshape(values.shape)


def _picked(array: Pixels, index: Pixels) -> Pixels:
    if index.shape:
        raise DatapathError("an array of pixels is no index or mask; use where(mask, values, 0)")
    at: Expr = index.values.item()
    if at.fraction or not Range(0, len(array) - 1).covers(at.range):
        raise DatapathError(f"an index must be whole and in 0..{len(array) - 1}; clip() it first")
    choose = indexed if isinstance(index.level, int) else lambda at, *rows: ir.pick(at, rows)
    if array.ndim == 1 and array.level is None:  # A long table is too slow to take apart.
        return elementwise(lambda at: choose(at, *array.values), index, bits=array.bits)
    return elementwise(choose, index, *array, bits=array.bits)


def _rounded(pixels: Pixels, fraction: int, mode: Rounding) -> Pixels:
    places = whole_number(fraction, "the number of bits to keep")
    require_width(abs(places))
    bits = pixels.bits if places == 0 else None
    return elementwise(lambda value: scalars.rounded(value, places, mode), pixels, bits=bits)


def _within(pixels: Pixels, least: Any, most: Any) -> Pixels:
    def declared(value: Expr, lo: Expr, hi: Expr) -> Expr:
        lo, hi = lo.round(value.fraction, "ceil"), hi.round(value.fraction, "floor")
        return value.within(lo.range.lo, hi.range.hi)

    bounded = elementwise(declared, pixels, least, most, folds=False)
    return pixels.rearranged(bounded.values)


def _clipped(pixels: Pixels, min: Any, max: Any) -> Pixels:
    above = pixels if min is None else within_type(ir.maximum, pixels, min)
    return above if max is None else within_type(ir.minimum, above, max)


def _converted(
    pixels: Pixels, to: Type, rounding: Rounding | None, overflow: Overflow | None
) -> Pixels:
    checked_type(to)
    pixels.require_numbers()
    converted = elementwise(lambda value: scalars.convert(value, to, rounding, overflow), pixels)
    typed = pixels.beside(converted.values, declared=to[pixels.shape])
    return METHODS["buffer_type"](typed, to) if hasattr(to, "axes") else typed


METHODS |= {
    "index": _picked,
    "round": _rounded,
    "within": _within,
    "clip": _clipped,
    "astype": _converted,
}
