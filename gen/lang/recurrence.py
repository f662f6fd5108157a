"""Images that are defined by their own earlier pixels."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rasterloom.gen.ir import DatapathError, Expr, Range, as_expr
from rasterloom.gen.ir.buffers import Carried
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.frames import COLUMNS, ROWS, WHOLE, Anchor, Feedback, Inside, Margins, inside
from rasterloom.gen.ir.graph import Axis, Node, Op
from rasterloom.gen.lang import library
from rasterloom.gen.lang.anchoring import anchored
from rasterloom.gen.lang.axes import NamedAxis, require_unnamed
from rasterloom.gen.lang.buffers import BufferAxis, has_tap, taps_along
from rasterloom.gen.lang.context import current, trace
from rasterloom.gen.lang.earlier import Earlier
from rasterloom.gen.lang.elements import elementwise, lift
from rasterloom.gen.lang.library import where
from rasterloom.gen.lang.pixels import OneValueError, Pixels, by_name
from rasterloom.gen.lang.promotion import common_grid, common_level, common_margins
from rasterloom.gen.lang.spatial import largest_size, require_reach
from rasterloom.gen.lang.streams import earlier_samples
from rasterloom.gen.lang.types import LARGEST_BITS, whole_number

Tap = tuple[int, int]
_EXACT_ROUNDS = 3  # After these, a range that still grows takes whole bits at a time.


class Number(NamedTuple):
    """What one number of the state may be."""

    bounds: Range
    fraction: int
    axes: tuple[Axis, ...]

    @classmethod
    def of(cls, value: Expr) -> "Number":
        return cls(value.range, value.fraction, value.axes)

    def joined(self, other: "Number", *, widen: bool = False) -> "Number":
        fraction = max(self.fraction, other.fraction)
        ends = [end << fraction - each.fraction for each in (self, other) for end in each.bounds]
        bounds = Range(min(ends), max(ends))
        if widen and bounds != self.bounds:
            bounds = Range.of_bits(bounds.width, signed=bounds.signed)
        return Number(bounds, fraction, (*sorted({*self.axes, *other.axes}),))


def recur(
    step: Callable[..., Any],
    *,
    dy: int = 0,
    dx: int = 0,
    frames: int = 0,
    taps: Sequence[Any] | None = None,
    along: Any = None,
    delay: int | Sequence[int] | None = None,
    initial: Any = 0,
) -> Any:
    """The image in which each pixel is `step` of the one `dy` rows down and `dx` to the right.

    With `taps`, a list of (dy, dx), `step` gets an argument for each. A tap beyond the frame is
    `initial`. If that is a tuple, so are the taps and the result. On a stream, the taps are the
    results one or several `delay`s ago. On buffers, the tap is the result one position back
    `along` an axis, or each of the `taps` maps axes' names to offsets. With `frames=-1`, it is the
    whole result of the frame before, as from `previous_frame`.
    """
    current()  # Outside a kernel, an image would pass for one pixel's array.
    offsets: Sequence[Tap | Carried]
    if frames:
        if frames != -1 or dy or dx or any(each is not None for each in (taps, along, delay)):
            raise DatapathError("a recurrence over frames takes frames=-1, and no other tap")
        offsets = [(0, 0)]
    elif trace().on_buffers:
        offsets = taps_along(along, taps, in_image=bool(dy or dx or delay))
    elif along is not None:
        raise DatapathError("along= is for buffers; in an image give dy= and dx=")
    elif trace().endless or delay is not None:
        offsets = earlier_samples(delay, in_image=bool(dy or dx or taps is not None))
    else:
        offsets = _checked(
            [(dy, dx)] if taps is None else taps, mixed=taps is not None and bool(dy or dx)
        )
    if isinstance(initial, tuple) and not initial:
        raise DatapathError("initial= is an empty tuple; give it a value for each of the step's")
    traced = (_OverFrames if frames else _Trace)(step, offsets, initial)
    numbers = traced.numbers()
    for attempt in range(4 * LARGEST_BITS):
        if traced.fits(numbers):
            # Widening may have overshot, and then the results' own ranges will do.
            if (tighter := traced.numbers()) != numbers and not traced.fits(tighter):
                traced.fits(numbers)
            return traced.closed()
        pairs = zip(numbers, traced.numbers(), strict=False)
        grown = [old.joined(new, widen=attempt >= _EXACT_ROUNDS) for old, new in pairs]
        numbers = grown if len(traced.numbers()) == len(numbers) else traced.numbers()
        if max(each.bounds.width for each in numbers) > LARGEST_BITS:
            break
    raise DatapathError(
        f"this recurrence grows past {LARGEST_BITS} bits; bound its result with saturate(), "
        "wrap() or .within(), and .round() any bits behind the point"
    )


def _checked(taps: Any, *, mixed: bool) -> list[Tap]:
    if mixed or np.ndim(np.array(taps, object)) != 2 or len(taps[0]) != 2:
        raise DatapathError("give either dy= and dx=, or taps= as a list of (dy, dx)")
    offsets = [(whole_number(dy, "dy"), whole_number(dx, "dx")) for dy, dx in taps]
    for dy, dx in offsets:
        if dy > 0 or dy == dx == 0:
            raise DatapathError(
                f"the tap ({dy}, {dx}) is not known yet; use one in a row above, or to one side"
            )
        require_reach(dy, dx)
    return offsets


class _Trace:
    """`step`, traced anew for each guess at what its results may be."""

    def __init__(
        self, step: Callable[..., Any], taps: Sequence[Tap | Carried], initial: Any
    ) -> None:
        self._step, self._taps, self._several = step, taps, isinstance(initial, tuple)
        self._initial = [*map(lift, initial if self._several else [initial])]
        self._loops: list[list[Expr]] = []
        self._probes_before = len(trace().probes)
        # A shape spreads to one more of the state's values in each round.
        self._reshapings = len(self._initial) + 2
        self._first_run()

    def _first_run(self) -> None:
        try:
            self._run([self._initial] * len(self._taps))
        except OneValueError as error:
            error.args = (f"{error}. If it is a tap, give initial= its shape, or add taps=",)
            raise

    def _run(self, taps: Sequence[Sequence[Pixels]]) -> None:
        del trace().probes[self._probes_before :]  # Only the last guess becomes the circuit.
        result = self._step(*((*each,) if self._several else each[0] for each in taps))
        if (
            result is None
            or isinstance(result, tuple) != self._several
            or (self._several and len(result) != len(self._initial))
        ):
            kind = f"a tuple of {len(self._initial)}" if self._several else "one value"
            raise DatapathError(f"the step must return {kind}, as initial= is")
        self._results = [*map(lift, result if self._several else [result])]
        for each in self._results:
            each.require_numbers()
        self._anchor = self._size()

    def _size(self) -> Any:
        parts = [*self._results, *self._initial]
        if (level := common_level(parts)) == "frame":
            raise DatapathError("a recurrence is over pixels, and this is a result of the frame")
        return Anchor(level or 0, common_margins(parts), common_grid(parts))

    def numbers(self) -> list[Number]:
        return [Number.of(value) for each in self._results for value in each.values.flat]

    def fits(self, numbers: Sequence[Number]) -> bool:
        """Trace with taps of these `numbers`, and say whether the results keep to them."""
        before, anchor = self._results, self._anchor
        self._run(self._taps_of(numbers))
        shapes = [[each.shape for each in results] for results in (before, self._results)]
        pairs = zip(numbers, self.numbers(), strict=True)
        same = shapes[0] == shapes[1] and anchor == self._anchor
        self._reshapings -= not same
        if self._reshapings < 0:
            raise DatapathError("the step must return the shape and the size that it is given")
        return same and all(old.joined(new) == old for old, new in pairs)

    def _taps_of(self, numbers: Sequence[Number]) -> list[list[Pixels]]:
        anchor = self._anchor
        self._loops = [
            [
                Expr(Node(Op.PREVIOUS, (), bounds, detail, axes=axes), point)
                for bounds, point, axes in numbers
            ]
            for detail in (
                tap if isinstance(tap, Carried) else Feedback(*tap, anchor.level, strict=True)
                for tap in self._taps
            )
        ]
        return [self._tap(*each) for each in zip(self._taps, self._loops, strict=True)]

    def _tap(self, tap: Tap | Carried, values: Sequence[Expr]) -> list[Pixels]:
        level, margins, grid = self._anchor.level, self._anchor.margins, self._anchor.grid
        remaining, state = iter(values), []
        has_one = (
            has_tap(tap)
            if isinstance(tap, Carried)
            else Pixels(_inside(tap, level, margins), level, grid=grid)
        )
        for like, initial in zip(self._results, self._initial, strict=True):
            own = np.array([next(remaining) for _ in like.values.flat], object).reshape(like.shape)
            known = Pixels(own, level, bits=like.bits, margins=margins, spans=like.spans, grid=grid)
            state.append(where(has_one, known, initial))
        return state

    def closed(self) -> Any:
        anchor = self._anchor
        values = [value for each in self._results for value in each.values.flat]
        for tap in self._loops:
            for loop, value in zip(tap, values, strict=True):
                fed = anchored(value.round(loop.fraction), Anchor(anchor.level, WHOLE))
                fed.node.range, fed.node.axes = loop.range, loop.axes
                loop.node.operands = (fed.node,)
        results = [e.beside(e.values, declared=e.declared, bits=e.bits) for e in self._results]
        for each in results:
            each.level, each.margins, each.grid = anchor.level, anchor.margins, anchor.grid
        return (*results,) if self._several else results[0]


class _OverFrames(_Trace):
    """Each of the step's results may be of another size, or be a result of the frame."""

    def _first_run(self) -> None:
        """If the step needs an image and `initial` is none, it is of the inputs' size."""
        try:
            self._run([self._initial])
        except OneValueError:
            self._run([[each + Pixels(0, 0) for each in self._initial]])

    def _size(self) -> Any:
        return [(each.level, each.grid) for each in self._results]

    def _taps_of(self, numbers: Sequence[Number]) -> list[list[Pixels]]:
        remaining, self._earlier, self._numbers = iter(numbers), [], numbers
        for result, initial in zip(self._results, self._initial, strict=True):
            own = [next(remaining) for _ in require_unnamed(result, "frames=-1").values.flat]
            values = [as_expr(0).scaled(each.fraction) for each in own]
            like = result.rearranged(np.array(values, object).reshape(result.shape))
            self._earlier.append(Earlier(like, [each.bounds for each in own], initial))
        return [[each.pixels for each in self._earlier]]

    def closed(self) -> Any:
        remaining = iter(self._numbers)
        for earlier, result in zip(self._earlier, self._results, strict=True):
            earlier.given([v.round(next(remaining).fraction) for v in result.values.flat], result)
        return (*self._results,) if self._several else self._results[0]


def _inside(tap: Tap, level: int, margins: Margins) -> Expr:
    """Whether the tap is in an image that has lost these `margins`."""
    (dy, dx), (top, left, _, right, _) = tap, margins
    rows, columns = dy and dy - top, dx and (dx - left if dx < 0 else dx + right)
    return inside(Inside(ROWS, rows, level)) & inside(Inside(COLUMNS, columns, level))


def cumsum(a: Any, axis: int | str | NamedAxis | None = None) -> Pixels:
    """The sum up to each place along the image's "x" or "y", a named axis, or an array's axis."""
    pixels = lift(a)
    if axis is None and pixels.is_table and not pixels.shape:
        axis = "x"
    if isinstance(axis := by_name(axis), BufferAxis):
        return axis.summed(pixels)
    if isinstance(axis, NamedAxis):
        sums = pixels
        for bit in range((len(axis) - 1).bit_length()):
            sums = sums + sums.shift(axis, -(1 << bit), fill=0)
        return _as_sums(sums, pixels, len(axis))
    if not isinstance(axis, str):
        return library.cumsum(pixels, axis)
    if axis not in ("x", "y"):
        raise DatapathError(f'cumsum() runs along "x", "y" or a named axis, not {axis!r}')
    height, width = largest_size(pixels)
    tap, most = ((0, -1), width) if axis == "x" else ((-1, 0), height)
    result: Pixels = recur(lambda before: _as_sums(before + pixels, pixels, most), taps=[tap])
    return result


def _as_sums(sums: Pixels, terms: Pixels, most: int) -> Pixels:
    """`sums`, in the range of one to `most` of `terms`."""

    def bounded(whole: Expr, term: Expr) -> Expr:
        ends = [end * count for end in term.range for count in (1, most)]
        return confine(whole, Range(min(ends), max(ends)))

    return elementwise(bounded, sums, terms, folds=False)
