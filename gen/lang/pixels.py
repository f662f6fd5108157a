"""`Pixels`: what a kernel computes with. It behaves like a small NumPy array at each position."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from inspect import signature
from math import prod
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeAlias, TypeVar, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.lib.mixins import NDArrayOperatorsMixin

from rasterloom.gen import ir
from rasterloom.gen.ir import DatapathError, Expr, Range, as_expr
from rasterloom.gen.ir.along import hull
from rasterloom.gen.ir.expr import Rounding, align
from rasterloom.gen.ir.frames import WHOLE, Anchor, Coefficient, Margins, frame_op
from rasterloom.gen.ir.graph import Axis, require_budget, require_width
from rasterloom.gen.lang import display, scalars
from rasterloom.gen.lang.context import current, is_tracing, trace
from rasterloom.gen.lang.promotion import (
    LITERAL,
    common_bits,
    common_level,
    common_margins,
    common_shape,
)
from rasterloom.gen.lang.scalars import Overflow
from rasterloom.gen.lang.tables import indexed
from rasterloom.gen.lang.types import Type, checked_type, exact_numbers, whole_number

# How often the image has been halved; None if the value is the same everywhere.
Level: TypeAlias = int | Literal["frame"] | None
Axes: TypeAlias = "int | str | Pixels | tuple[int | str | Pixels, ...] | None"
_Method = TypeVar("_Method", bound=Callable[..., Any])

# NumPy's functions and ufuncs that work on `Pixels`, which `dispatch` fills in.
FUNCTIONS: dict[Any, Callable[..., Any]] = {}

_ARRAY_NODES = 6  # Tracing any step takes as long as making so many nodes.


class _NoAttributeError(DatapathError, AttributeError):
    pass


def _like_numpy(method: _Method) -> _Method:
    """A method that NumPy's arrays have too, with further arguments such as `dtype` and `out`."""
    takes = signature(method)

    @wraps(method)
    def checked(*arguments: Any, **options: Any) -> Any:
        try:
            takes.bind(*arguments, **options)
        except TypeError:
            own = ", ".join([*takes.parameters][1:])
            raise DatapathError(f"on pixels this is .{method.__name__}({own}); use that") from None
        return method(*arguments, **options)

    return cast(_Method, checked)


def _reduction(function: Any) -> Callable[..., Pixels]:
    """NumPy's `function` as a method. Its `axis` may be, or include, named ones."""

    def reduced(self: Pixels, axis: Axes = None, *, keepdims: bool = False) -> Any:
        return FUNCTIONS[function](self, axis, keepdims=keepdims)

    reduced.__name__ = function.__name__
    return _like_numpy(reduced)


def by_name(axis: Any) -> Any:
    """The named axis, if this is the name of one."""
    return trace().axes.get(axis, axis) if isinstance(axis, str) else axis


def checked_axis(axis: Any) -> Any:
    if not hasattr(axis := by_name(axis), "named"):
        raise DatapathError(f"{axis!r} is no named axis; make one with axis()")
    return axis


class OneValueError(DatapathError):
    """A single number where an array or an image is needed."""


class Pixels(NDArrayOperatorsMixin):
    """An image's value at the position being computed: one number, or an array of them.

    The array's axes are channels, or the rows and columns of a window. Arithmetic is exact.

    Attributes:
        margins: what `valid` windows have left out of the image.
        spans: its named axes, with those that the graph drops because nothing changes along them.
        declared: the type that it has on a port, if it is returned as it is.
        bits: those of its unsigned type, which `~` flips; 1 for a truth value. It is None for the
            result of arithmetic, which is a signed integer whatever its range.
        flipped: it is `~` of a number, which may have been meant as a logical not.
    """

    flipped = False

    def __init__(
        self,
        values: Any,
        level: Level,
        *,
        declared: Type | None = None,
        fields: Mapping[str, Type | None] | None = None,
        bits: int | None = None,
        margins: Margins = WHOLE,
        spans: Iterable[Axis] = (),
    ) -> None:
        self.values, self.spans = np.asarray(values, dtype=object), frozenset(spans)
        require_budget(_ARRAY_NODES, spend=True)
        require_budget(self.values.size)
        self.bits = declared.unsigned_bits if declared else bits
        self.level, self.margins, self.declared, self.fields = level, margins, declared, fields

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
    def anchor(self) -> Anchor | None:
        """Its size as an image, or None if it is a result of the whole frame."""
        return None if self.level == "frame" else Anchor(self.level or 0, self.margins)

    def beside(self, values: Any, **facts: Any) -> Pixels:
        """Other numbers, in an image of the same size. The `facts` are those of the constructor."""
        return Pixels(values, self.level, margins=self.margins, spans=self.spans, **facts)

    def rearranged(self, values: Any) -> Pixels:
        """Some of its own numbers, or others of their type, in another shape."""
        return self.beside(values, bits=self.bits)

    @property
    def T(self) -> Pixels:  # noqa: N802
        return self.rearranged(self.values.T)

    @_like_numpy
    def reshape(self, *shape: Any) -> Pixels:
        return self.rearranged(self.values.reshape(*shape))

    @_like_numpy
    def transpose(self, *axes: Any) -> Pixels:
        return self.rearranged(self.values.transpose(*axes))

    @_like_numpy
    def ravel(self) -> Pixels:
        return self.reshape(-1)

    flatten = ravel

    @_like_numpy
    def copy(self) -> Pixels:
        return self

    @_like_numpy
    def dot(self, other: Any) -> Any:
        return FUNCTIONS[np.dot](self, other)

    @_like_numpy
    def cumsum(self, axis: Any = None) -> Any:
        return FUNCTIONS[np.cumsum](self, axis)

    def __len__(self) -> int:
        if not self.shape:
            raise OneValueError("one pixel has no length or items; use window() for its neighbours")
        return len(self.values)

    def __iter__(self) -> Iterator[Pixels]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Pixels:
        if isinstance(index, Pixels):
            return self._picked(index)
        parts = index if isinstance(index, tuple) else (index,)
        if any(isinstance(each, Pixels) for each in parts):
            raise DatapathError("a pixel can index only the first axis; write a[row][column]")
        if not self.shape and any(each is not None and each is not ... for each in parts):
            raise OneValueError("a pixel has no index; use offset() or window() for its neighbours")
        try:
            return self.rearranged(self.values[index])
        except IndexError:
            raise DatapathError(
                f"the index {index!r} does not suit a pixel of shape {self.shape}; "
                "its axes are channels, or a window's rows and columns"
            ) from None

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
        choose = indexed if isinstance(index.level, int) else lambda at, *rows: ir.pick(at, rows)
        if self.ndim == 1 and self.level is None:  # A long table is too slow to take apart.
            return elementwise(lambda at: choose(at, *self.values), index, bits=self.bits)
        return elementwise(choose, index, *self, bits=self.bits)

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise DatapathError("pixels cannot be changed in place; make a new value with where()")

    def reduce(
        self,
        combine: Callable[[Any], Any],
        axis: Axes,
        *,
        keepdims: bool = False,
        bits: int | None = None,
    ) -> Pixels:
        """`combine` gets the values along `axis`, as an array of those axes."""
        if not self.shape and isinstance(self.level, int):
            raise OneValueError(
                "this is one pixel, with nothing to reduce; use window() for its neighbours, "
                "or frame_sum(), smallest() or largest() for the frame, or give a named axis"
            )
        axes = self.axes(axis)
        moved = np.moveaxis(self.values, axes, range(self.ndim - len(axes), self.ndim))
        result = np.empty(moved.shape[: self.ndim - len(axes)], object)
        for index in np.ndindex(result.shape):
            result[index] = combine(moved[(*index, ...)])
        return self.beside(np.expand_dims(result, axes) if keepdims else result, bits=bits)

    def axes(self, axis: Any) -> tuple[int, ...]:
        """Those that `axis` names, counted from 0."""
        if isinstance(axis, str) or hasattr(axis, "named"):
            axis = checked_axis(axis)
            raise DatapathError(f"this does not run along {axis!r}; unstack() that first")
        try:
            return normalize_axis_tuple(
                tuple(range(self.ndim)) if axis is None else axis, self.ndim
            )
        except (TypeError, ValueError):
            raise DatapathError(
                f"axis={axis!r} does not suit a pixel of shape {self.shape}; "
                "its axes are channels, or a window's rows and columns"
            ) from None

    sum, mean = _reduction(np.sum), _reduction(np.mean)
    min, max = _reduction(np.min), _reduction(np.max)
    argmin, argmax = _reduction(np.argmin), _reduction(np.argmax)
    any, all = _reduction(np.any), _reduction(np.all)

    def require_numbers(self) -> None:
        if not self.size:
            raise DatapathError(f"an array of shape {self.shape} is empty; check its slices")

    @_like_numpy
    def round(self, fraction: int = 0, mode: Rounding = "nearest") -> Pixels:
        """Keep `fraction` bits behind the point. `nearest` takes a tie upward."""
        places = whole_number(fraction, "the number of bits to keep")
        require_width(abs(places))
        bits = self.bits if places == 0 else None
        return elementwise(lambda value: scalars.rounded(value, places, mode), self, bits=bits)

    def shift(self, axis: Pixels | str, by: int, *, fill: Any = None) -> Pixels:
        """The value `by` positions farther along a named axis. Beyond it is `fill`, or its own."""
        return cast(Pixels, checked_axis(axis).shifted(self, by, fill))

    def at(self, axis: Pixels | str, position: Any) -> Pixels:
        """The value at one `position` along a named axis, which may differ from pixel to pixel."""
        return cast(Pixels, checked_axis(axis).taken(self, position))

    def within(self, least: Any, most: Any) -> Pixels:
        """The same value, with bounds that its range cannot show. Running on arrays checks them.

        A bound that is no constant counts as the farthest that it may be.
        """

        def declared(value: Expr, lo: Expr, hi: Expr) -> Expr:
            lo, hi = lo.round(value.fraction, "ceil"), hi.round(value.fraction, "floor")
            return value.within(lo.range.lo, hi.range.hi)

        bounded = elementwise(declared, self, least, most, folds=False)
        return self.rearranged(bounded.values)

    @_like_numpy
    def clip(self, min: Any = None, max: Any = None) -> Pixels:
        above = self if min is None else within_type(ir.maximum, self, min)
        return above if max is None else within_type(ir.minimum, above, max)

    @_like_numpy
    def astype(
        self, to: Type, *, rounding: Rounding | None = None, overflow: Overflow | None = None
    ) -> Pixels:
        """The same value as a `to`. If it might lose bits, say how."""
        checked_type(to)
        self.require_numbers()
        converted = elementwise(lambda value: scalars.convert(value, to, rounding, overflow), self)
        return self.beside(converted.values, declared=to[self.shape])

    def __round__(self, decimals: int | None = None) -> Pixels:
        if decimals:
            raise DatapathError("round() counts decimals; use .round(N) to keep N bits")
        return self.round()

    def __floor__(self) -> Pixels:
        return self.round(mode="floor")

    def __ceil__(self) -> Pixels:
        return self.round(mode="ceil")

    def __trunc__(self) -> Pixels:
        return self.round(mode="trunc")

    # `a += b` makes a new value, as it does for Python's numbers.
    def _no_update(self, other: Any) -> Any:
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ifloordiv__ = __imod__ = _no_update
    __ipow__ = __ilshift__ = __irshift__ = __iand__ = __ior__ = __ixor__ = __imatmul__ = _no_update

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if isinstance(inputs[0], np.ndarray):  # as in `total = np.zeros(3); total += pixels`
            options.pop("out", None)
        if ufunc not in FUNCTIONS or method != "__call__" or options:
            raise _unsupported(f"np.{ufunc.__name__}")
        return FUNCTIONS[ufunc](*inputs)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        try:
            signature(FUNCTIONS[function]).bind(*arguments, **options)
        except (KeyError, TypeError):
            raise _unsupported(f"np.{function.__name__}") from None
        return FUNCTIONS[function](*arguments, **options)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            raise _NoAttributeError(f"pixels have no .{name}; docs/kernels.md lists what they have")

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

    def __hash__(self) -> NoReturn:
        raise DatapathError("a pixel is no key of a dict or set; use table() to look it up")

    def __repr__(self) -> str:
        return display.value_text(self)

    def _repr_html_(self) -> str:
        return display.value_html(self)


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
    return Pixels(values, level, bits=bits, margins=common_margins(parts), spans=spans)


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


def _unsupported(name: str) -> DatapathError:
    return DatapathError(
        f"{name} does not work on pixels in this form; docs/kernels.md lists what does, "
        "and table() makes any function of one value"
    )
