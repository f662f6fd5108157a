"""`Pixels`: what a kernel computes with. It behaves like a small NumPy array at each position."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeAlias, TypeVar, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.lib.mixins import NDArrayOperatorsMixin

from rasterloom.gen.ir import DatapathError
from rasterloom.gen.ir.expr import Rounding
from rasterloom.gen.ir.frames import WHOLE, Anchor, Grid, Margins
from rasterloom.gen.ir.graph import Axis
from rasterloom.gen.ir.limits import require_budget
from rasterloom.gen.lang import display
from rasterloom.gen.lang.context import is_tracing, trace
from rasterloom.gen.lang.scalars import Overflow
from rasterloom.gen.lang.types import Type

# How often the image has been halved; None if the value is the same everywhere.
Level: TypeAlias = int | Literal["frame"] | None
Axes: TypeAlias = "int | str | Pixels | tuple[int | str | Pixels, ...] | None"
_Method = TypeVar("_Method", bound=Callable[..., Any])

# NumPy's functions and ufuncs that work on `Pixels`, which `dispatch` fills in.
FUNCTIONS: dict[Any, Callable[..., Any]] = {}
# The methods that combine `Pixels` with other values, which `elements` fills in.
METHODS: dict[str, Callable[..., Pixels]] = {}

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
        grid: the frames that it lies on, unless those are the inputs'.
        margins: what `valid` windows have left out of the image.
        spans: its named axes, with those that the graph drops because nothing changes along them.
        declared: the type that it has on a port, if it is returned as it is.
        bits: those of its unsigned type, which `~` flips; 1 for a truth value. It is None for the
            result of arithmetic, which is a signed integer whatever its range.
        flipped: it is `~` of a number, which may have been meant as a logical not.
        looked_up: reads a cell of a table of the frame before, given its row and column.
    """

    flipped = False
    looked_up: Callable[..., Pixels] | None = None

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
        grid: Grid | None = None,
    ) -> None:
        self.values, self.spans, self.grid = np.asarray(values, object), frozenset(spans), grid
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
        self.require_channels()
        return self.values.size

    @property
    def anchor(self) -> Anchor | None:
        """Its size as an image, or None if it is a result of the whole frame."""
        return None if self.level == "frame" else Anchor(self.level or 0, self.margins, self.grid)

    def beside(self, values: Any, **facts: Any) -> Pixels:
        """Other numbers, in an image of the same size. The `facts` are those of the constructor."""
        facts |= {"margins": self.margins, "spans": self.spans, "grid": self.grid}
        return Pixels(values, self.level, **facts)

    @property
    def is_table(self) -> bool:
        return self.grid is not None and self.grid.kind == "table" and self.level == 0

    def rearranged(self, values: Any) -> Pixels:
        """Some of its own numbers, or others of their type, in another shape."""
        return self.beside(values, bits=self.bits)

    def require_channels(self) -> None:
        """NumPy's words work on the array at one position, which must not pass for a buffer."""
        if self.spans and not self.shape and is_tracing() and trace().on_buffers:
            raise OneValueError(
                "this works on channels, and a buffer's axes go by name; write as in "
                'a.sum(("i", "j")), (a * b).sum("k"), axis("i").length or a.at(i, 0), and '
                'transpose by declaring the result a Buffer[..., "j", "i"]'
            )

    @property
    def T(self) -> Pixels:  # noqa: N802
        return self.transpose()

    @_like_numpy
    def reshape(self, *shape: Any) -> Pixels:
        self.require_channels()
        return self.rearranged(self.values.reshape(*shape))

    @_like_numpy
    def transpose(self, *axes: Any) -> Pixels:
        self.require_channels()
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
        if hasattr(self.declared, "axes"):
            return METHODS["buffer_index"](self, index)
        parts = index if isinstance(index, tuple) else (index,)
        by_pixel = any(isinstance(each, Pixels) for each in parts)
        too_many = not self.shape and any(each is not None and each is not ... for each in parts)
        if self.is_table and (by_pixel or too_many):
            return METHODS["cell"](self, index)
        if isinstance(index, Pixels):
            return METHODS["index"](self, index)
        if by_pixel:
            raise DatapathError("a pixel can index only the first axis; write a[row][column]")
        if too_many:
            raise OneValueError("a pixel has no index; use offset() or window() for its neighbours")
        try:
            return self.rearranged(self.values[index])
        except IndexError:
            raise DatapathError(
                f"the index {index!r} does not suit a pixel of shape {self.shape}; "
                "its axes are channels, or a window's rows and columns"
            ) from None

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
        self.require_channels()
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
        if not self.values.size:
            raise DatapathError(f"an array of shape {self.shape} is empty; check its slices")

    @_like_numpy
    def round(self, fraction: int = 0, mode: Rounding = "nearest") -> Pixels:
        """Keep `fraction` bits behind the point. `nearest` takes a tie upward."""
        return METHODS["round"](self, fraction, mode)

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
        return METHODS["within"](self, least, most)

    @_like_numpy
    def clip(self, min: Any = None, max: Any = None) -> Pixels:
        return METHODS["clip"](self, min, max)

    @_like_numpy
    def astype(
        self, to: Type, *, rounding: Rounding | None = None, overflow: Overflow | None = None
    ) -> Pixels:
        """The same value as a `to`. If it might lose bits, say how."""
        return METHODS["astype"](self, to, rounding, overflow)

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


def _unsupported(name: str) -> DatapathError:
    return DatapathError(
        f"{name} does not work on pixels in this form; docs/kernels.md lists what does, "
        "and table() makes any function of one value"
    )
