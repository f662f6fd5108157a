"""`Pixels`: what a kernel computes with. It behaves like a small NumPy array at each position."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from math import prod
from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.lib.mixins import NDArrayOperatorsMixin

from rasterloom.gen.kernel import scalars
from rasterloom.gen.kernel.context import current, is_tracing
from rasterloom.gen.kernel.frames import Coefficient, frame_op, summed
from rasterloom.gen.kernel.scalars import Overflow, Rounding, truth
from rasterloom.gen.kernel.types import Type
from rasterloom.hdl import datapath
from rasterloom.hdl.datapath import DatapathError, Expr, Range, as_expr
from rasterloom.hdl.datapath.expr import align

# How often the image has been halved; None if the value is the same everywhere.
Level: TypeAlias = int | Literal["frame"] | None
Axes: TypeAlias = int | tuple[int, ...] | None

# NumPy's functions that work on `Pixels`. `library` adds to them.
FUNCTIONS: dict[Any, Callable[..., Any]] = {}


class Pixels(NDArrayOperatorsMixin):
    """An image's value at the position being computed: one number, or an array of them.

    The array's axes are channels, or the rows and columns of a window. Arithmetic is exact.
    """

    def __init__(
        self,
        values: Any,
        level: Level,
        *,
        declared: Type | None = None,
        fields: Mapping[str, Type | None] | None = None,
    ) -> None:
        self.values = np.asarray(values, dtype=object)
        self.level, self.declared, self.fields = level, declared, fields

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def ndim(self) -> int:
        return self.values.ndim

    @property
    def size(self) -> int:
        return self.values.size

    @property
    def T(self) -> Pixels:  # noqa: N802
        return Pixels(self.values.T, self.level)

    def reshape(self, *shape: Any) -> Pixels:
        return Pixels(self.values.reshape(*shape), self.level)

    def ravel(self) -> Pixels:
        return self.reshape(-1)

    flatten = ravel

    def mean(self, axis: Axes = None) -> Pixels:
        """Exact, and so only of a power of two of values."""
        sums = self.sum(axis)
        mean: Pixels = sums / (self.size // sums.size)
        return mean

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Pixels]:
        return (Pixels(each, self.level) for each in self.values)

    def __getitem__(self, index: Any) -> Pixels:
        if isinstance(index, Pixels):
            return self._picked(index)
        if isinstance(index, tuple) and any(isinstance(each, Pixels) for each in index):
            raise DatapathError("a pixel can index only the first axis; write a[row][column]")
        if not self.shape and index is not None and index is not ...:
            raise DatapathError("a pixel has no index; use offset() or window() for its neighbours")
        return Pixels(self.values[index], self.level)

    def _picked(self, index: Pixels) -> Pixels:
        if index.shape:
            raise DatapathError(
                "an array of pixels is no index or mask; use where(mask, values, 0)"
            )
        at: Expr = index.values.item()
        if at.fraction or not Range(0, len(self) - 1).covers(at.range):
            raise DatapathError(
                f"an index must be whole and in 0..{len(self) - 1}; clip() it first"
            )
        return elementwise(lambda at, *rows: datapath.pick(at, rows), index, *self)

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise DatapathError("pixels cannot be changed in place; make a new value with where()")

    def reduce(self, combine: Callable[[Any], Any], axis: Axes) -> Pixels:
        """`combine` gets the values along `axis`, as an array of those axes."""
        if not self.shape and isinstance(self.level, int):
            raise DatapathError(
                "this is one pixel, with nothing to reduce; use window() for its neighbours, "
                "or frame_sum(), smallest() or largest() for the frame"
            )
        axes = normalize_axis_tuple(tuple(range(self.ndim)) if axis is None else axis, self.ndim)
        moved = np.moveaxis(self.values, axes, range(self.ndim - len(axes), self.ndim))
        result = np.empty(moved.shape[: self.ndim - len(axes)], object)
        for index in np.ndindex(result.shape):
            result[index] = combine(moved[(*index, ...)])
        return Pixels(result, self.level)

    def sum(self, axis: Axes = None) -> Pixels:
        """A balanced tree of adders. These are the sums that `--fold` spreads over cycles."""
        if self.level in (None, "frame"):
            return self.reduce(lambda terms: datapath.total(terms.flat), axis)
        return self.reduce(lambda terms: summed([*terms.flat], columns=prod(terms.shape[1:])), axis)

    def min(self, axis: Axes = None) -> Pixels:
        return self.reduce(lambda values: datapath.minimum(*values.flat), axis)

    def max(self, axis: Axes = None) -> Pixels:
        return self.reduce(lambda values: datapath.maximum(*values.flat), axis)

    def argmin(self, axis: int | None = None) -> Pixels:
        return self.reduce(lambda values: datapath.argmin([*values.flat])[1], axis)

    def argmax(self, axis: int | None = None) -> Pixels:
        return self.reduce(lambda values: datapath.argmin([-v for v in values.flat])[1], axis)

    def any(self, axis: Axes = None) -> Pixels:
        return self.reduce(lambda values: datapath.any_of([*map(truth, values.flat)]), axis)

    def all(self, axis: Axes = None) -> Pixels:
        return self.reduce(lambda values: ~datapath.any_of([~truth(v) for v in values.flat]), axis)

    def round(self, fraction: int = 0, mode: Rounding = "nearest") -> Pixels:
        """Keep `fraction` bits behind the point. `nearest` takes a tie upward."""
        return elementwise(lambda value: value.round(fraction, mode), self)

    def clip(self, min: Any = None, max: Any = None) -> Pixels:
        above = self if min is None else elementwise(datapath.maximum, self, min)
        return above if max is None else elementwise(datapath.minimum, above, max)

    def astype(
        self, to: Type, *, rounding: Rounding | None = None, overflow: Overflow | None = None
    ) -> Pixels:
        """The same value as a `to`. If it might lose bits, say how."""
        if not isinstance(to, Type):
            raise DatapathError(
                f"{to!r} is not a pixel type; use u8, UInt(12), Fixed(16, 8) or such"
            )
        converted = elementwise(lambda value: scalars.convert(value, to, rounding, overflow), self)
        return Pixels(converted.values, self.level, declared=to[self.shape])

    def __round__(self) -> Pixels:
        return self.round()

    # `a += b` makes a new value, as it does for Python's numbers.
    def _no_update(self, other: Any) -> Any:
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ifloordiv__ = __imod__ = _no_update
    __ipow__ = __ilshift__ = __irshift__ = __iand__ = __ior__ = __ixor__ = _no_update

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if isinstance(inputs[0], np.ndarray):  # as in `total = np.zeros(3); total += pixels`
            options.pop("out", None)
        if ufunc not in _UFUNCS or method != "__call__" or options:
            _unsupported(ufunc.__name__)
        return elementwise(_UFUNCS[ufunc], *inputs)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        if function not in FUNCTIONS:
            _unsupported(function.__name__)
        return FUNCTIONS[function](*arguments, **options)

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise DatapathError(
            "pixels cannot go into NumPy's arrays or types; use stack() to join them, "
            "table() to look one up, or .astype() to convert"
        )

    def __bool__(self) -> NoReturn:
        raise DatapathError(
            "Python cannot branch on a pixel; for `if` use where(), for `and`, `or` and `not` use "
            "`&`, `|` and `~`, and for min() and max() use minimum() and maximum()"
        )

    def __index__(self) -> NoReturn:
        raise DatapathError("a pixel is no Python number; for a function of it use table()")

    __float__ = __index__

    def __repr__(self) -> str:
        return f"<Pixels of shape {self.shape}>"


def lift(value: Any) -> Pixels:
    """`value` as `Pixels`: itself, a constant, or a list of either."""
    if isinstance(value, Pixels):
        return value
    if isinstance(value, list | tuple) and not all(np.isscalar(each) for each in value):
        return stack(value)
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "biufO" or (
        numbers.dtype == object and not isinstance(value, int)
    ):
        raise DatapathError(f"{value!r} is not a number or a pixel")
    if numbers.dtype.kind == "f" and (inexact := numbers[numbers != np.trunc(numbers)]).size:
        raise DatapathError(
            f"the float {inexact[0]:g} has no format; write fixed({inexact[0]:g}, 8) to keep "
            "8 bits behind the point, or likewise for a whole array"
        )
    return Pixels(np.frompyfunc(lambda each: as_expr(int(each)), 1, 1)(numbers), None)


def stack(parts: Sequence[Any], axis: int = 0) -> Pixels:
    """Join values along a new axis, such as three into a colour."""
    lifted = [lift(each) for each in parts]
    arrays = np.broadcast_arrays(*(each.values for each in lifted))
    return Pixels(np.stack(arrays, axis), common_level(lifted))


def record(**fields: Any) -> Pixels:
    """Single numbers as the named channels of one output, first lowest, each with its own type."""
    lifted = {name: lift(each) for name, each in fields.items()}
    if not lifted or any(each.shape for each in lifted.values()):
        raise DatapathError("record() takes single numbers by name; use stack() for arrays")
    whole = stack([*lifted.values()])
    return Pixels(whole.values, whole.level, fields={n: f.declared for n, f in lifted.items()})


def common_level(operands: Sequence[Pixels]) -> Level:
    levels = {each.level for each in operands} - {None}
    if len(levels) > 1 and "frame" in levels:
        raise DatapathError(
            "a result of the whole frame is known only when all pixels have passed; "
            "return it as an output of its own"
        )
    if len(levels) > 1:
        raise DatapathError("these images differ in size; upsample() or downsample() one first")
    return levels.pop() if levels else None


def elementwise(function: Callable[..., Any], *operands: Any) -> Pixels:
    """`function` of the operands' numbers, which broadcast as in NumPy."""
    lifted = [lift(each) for each in operands]
    level = common_level(lifted)
    try:
        shape = np.broadcast_shapes(*(each.shape for each in lifted))
    except ValueError:
        shapes = " and ".join(str(each.shape) for each in lifted)
        raise DatapathError(f"the shapes {shapes} do not broadcast; index or reshape one") from None
    arrays = [each.values if level is None else _foldable(each.values) for each in lifted]
    rows = zip(*(np.broadcast_to(each, shape).flat for each in arrays), strict=True)
    return Pixels(np.array([as_expr(function(*row)) for row in rows], object).reshape(shape), level)


def _foldable(values: Any) -> Any:
    """An array of constants as `Coefficient`s, if sums are to be folded."""
    if not is_tracing() or not 1 < current().fold <= values.size:
        return values
    raw, fraction = align(*values.flat)
    if any(each.constant is None for each in raw):
        return values
    bounds = Range(min(each.range.lo for each in raw), max(each.range.hi for each in raw))
    hidden = [frame_op(Coefficient(each.range.lo), [], bounds).scaled(fraction) for each in raw]
    return np.array(hidden, object).reshape(values.shape)


def _unsupported(name: str) -> NoReturn:
    raise DatapathError(
        f"np.{name} does not work on pixels in this form; docs/kernels.md lists what does, "
        "and table() makes any function of one value"
    )


def _of_truths(combine: Callable[[Any, Any], Any], *values: Expr) -> Expr:
    result: Expr = reduce(combine, map(truth, values))
    return result


_UFUNCS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.negative: operator.neg,
    np.positive: lambda value: value,
    np.absolute: abs,
    np.sign: lambda value: (value > 0) - (value < 0),
    np.square: lambda value: value * value,
    np.power: scalars.power,
    np.sqrt: datapath.square_root,
    np.floor_divide: scalars.floor_divide,
    np.remainder: scalars.remainder,
    np.true_divide: scalars.true_divide,
    np.floor: lambda value: value.round(mode="floor"),
    np.left_shift: partial(scalars.shift, left=True),
    np.right_shift: partial(scalars.shift, left=False),
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.bitwise_xor: operator.xor,
    np.bitwise_count: lambda value: datapath.popcount(abs(value)),
    np.invert: scalars.invert,
    np.logical_and: partial(_of_truths, operator.and_),
    np.logical_or: partial(_of_truths, operator.or_),
    np.logical_not: lambda value: ~truth(value),
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
    np.minimum: datapath.minimum,
    np.maximum: datapath.maximum,
}
