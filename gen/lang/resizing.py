"""Images of another size or the other way round, each a `sample` on a `canvas`."""

from typing import Any, Literal, TypeAlias, get_args

from rasterloom.gen.ir import DatapathError
from rasterloom.gen.ir.frames import AXES, ROWS
from rasterloom.gen.lang.elements import lift
from rasterloom.gen.lang.library import bounds, divide, maximum, minimum, saturate, type_of, wrap
from rasterloom.gen.lang.offsets import offset
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.recurrence import cumsum, recur
from rasterloom.gen.lang.sampling import Outside, canvas, sample
from rasterloom.gen.lang.spatial import coordinates, frame_size
from rasterloom.gen.lang.types import Fixed

Interpolation: TypeAlias = Literal["nearest", "linear", "area"]

_GUARD_BITS = 2  # of a position, beyond those of a pixel: it then errs by a quarter of a level
_NARROW_BITS = 4  # more for an area's edges, since an enlarged pixel covers so little
_SIDE_BITS = 13  # more for a step, which is added up along a whole side


def resize(image: Any, size: tuple[Any, Any], interpolation: Interpolation = "linear") -> Pixels:
    """`image` at this (height, width), with pixels placed as by `cv2.resize`.

    `area` is the mean of all that a pixel covers. The result is rounded to the image's own step.
    """
    if interpolation not in (known := get_args(Interpolation)):
        raise DatapathError(f"the interpolation {interpolation!r} is unknown; use one of {known}")
    pixels, (y, _) = lift(image), canvas(size)
    pairs = [*zip(frame_size(pixels), frame_size(y), strict=True)]
    bits = max(type_of(pixels).bits, 8) + _GUARD_BITS
    if interpolation == "area":
        return _by_area(pixels, y, pairs, bits)
    places = []
    for axis, (old, new) in enumerate(pairs):
        if interpolation == "nearest":
            step = _ratio(old, new, 2 * bounds(new)[1].bit_length())
            places.append(_progression(y, axis, 0, step, old).round(mode="floor"))
        else:
            step = _ratio(old, new, bits + _SIDE_BITS)
            places.append(_progression(y, axis, (step - 1) / 2, step, old).round(bits, "floor"))
    mixed = sample(pixels, *places, in_order=True)
    return mixed if interpolation == "nearest" else saturate(mixed, type_of(pixels))


def _ratio(old: Pixels, new: Pixels, fraction: int) -> Pixels:
    """Rounded up, so that a multiple that should be whole is not just under."""
    ratio: Pixels = divide((old << fraction) + new - 1, new) / (1 << fraction)
    return ratio


def _progression(like: Pixels, axis: int, first: Any, step: Pixels, side: Pixels) -> Pixels:
    """`first`, and a `step` more at each pixel along an axis. It stays within a `side`, or near."""
    fraction = type_of(first + step).fraction
    kind = Fixed((2 * bounds(side)[1]).bit_length() + 1 + fraction, fraction)
    if axis == ROWS:  # A recurrence would take a line buffer.
        return wrap(first + coordinates(like)[ROWS] * step, kind)
    start = like * 0 + first - step
    found: Pixels = recur(lambda before: wrap(before + step, kind), dx=-1, initial=start)
    return found


def _by_area(pixels: Pixels, like: Pixels, pairs: list[Any], bits: int) -> Pixels:
    """An integral image, interpolated, is the exact sum up to any point between pixels."""
    edges, lengths, fine = [], [], bits + _NARROW_BITS
    for axis, (old, new) in enumerate(pairs):
        step = _ratio(old, new, fine + _SIDE_BITS)
        edge = minimum(_progression(like, axis, step, step, old).round(fine, "floor"), old)
        edges.append(edge)
        lengths.append(maximum(edge - _before(edge, axis), 0))
    integral = cumsum(cumsum(pixels, "x"), "y")
    sums = sample(integral, edges[0] - 1, edges[1] - 1, border="constant", in_order=True)
    for axis in AXES:
        sums -= _before(sums, axis)
    area, kind = lengths[0] * lengths[1], type_of(pixels)
    return divide(sums + area / (2 << kind.fraction), area, to=kind)


def _before(image: Pixels, axis: int) -> Pixels:
    return offset(image, axis - 1, -axis, border="constant", value=0)


def crop(image: Any, top: Any, left: Any, size: tuple[Any, Any]) -> Pixels:
    """The part of this (height, width) from a corner. Beyond the frame is its nearest pixel."""
    y, x = canvas(size)
    return sample(image, y + top, x + left, in_order=True)


def pad(image: Any, widths: Any, *, border: Outside = "constant", value: int = 0) -> Pixels:
    """`image` with more rows and columns: so many on each side, or (top, bottom, left, right)."""
    sides = widths if isinstance(widths, tuple | list) else [widths] * 4
    if len(sides) != 4:
        raise DatapathError("pad() takes one number, or (top, bottom, left, right)")
    (top, bottom, left, right), (height, width) = sides, frame_size(image)
    y, x = canvas((height + (top + bottom), width + (left + right)))
    return sample(image, y - top, x - left, border=border, value=value, in_order=True)


def flip(image: Any, axis: Literal["x", "y"]) -> Pixels:
    """`image` with "x" reversed, which takes a row's memory, or "y", which takes a frame's."""
    if axis not in ("x", "y"):
        raise DatapathError(f'flip() reverses "x" or "y", not {axis!r}; np.flip does an array\'s')
    height, width = frame_size(image)
    if axis == "x":
        return offset(image, 0, width - 1 - 2 * coordinates(image)[1], border="replicate")
    y, x = coordinates(image) if lift(image).is_table else canvas((height, width))
    return sample(image, height - 1 - y, x)
