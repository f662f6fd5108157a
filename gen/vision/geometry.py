"""Maps that reach anywhere in the frame. Beyond it is `value`, or the nearest pixel."""

from typing import Any, Literal, get_args

import numpy as np

from rasterloom.gen.lang import Fixed, Pixels, canvas, divide, frame_size, sample, saturate, type_of
from rasterloom.gen.vision.arithmetic import factor
from rasterloom.gen.vision.checks import require_one_of

Interpolation = Literal["nearest", "linear"]
Border = Literal["constant", "replicate"]
_WHOLE_BITS = 15  # of a position, with its sign; more is outside any frame
_GUARD_BITS = 3
_MATRIX_BITS = 36


def remap(
    image: Pixels,
    x: Pixels,
    y: Pixels,
    interpolation: Interpolation = "linear",
    *,
    border: Border = "constant",
    value: int = 0,
) -> Pixels:
    """`image` at the places in two other images, rounded to its own type."""
    require_one_of(get_args(Interpolation), interpolation, "interpolation")
    kind = _position(image) if interpolation == "linear" else Fixed(_WHOLE_BITS, 0)
    found = sample(image, saturate(y, kind), saturate(x, kind), border=border, value=value)
    return saturate(found, type_of(image))


def _position(image: Pixels) -> Any:
    fraction = max(type_of(image).bits, 8) + _GUARD_BITS
    return Fixed(_WHOLE_BITS + fraction, fraction)


def warp_affine(
    image: Pixels, matrix: Any, size: Any = None, *, inverse: bool = False, **how: Any
) -> Pixels:
    """By a 2x3 `matrix` from the image's (x, y, 1) to the result's, of this (height, width).

    With `inverse` it maps the other way, and may be registers. See `remap` for `how`.
    """
    rows = matrix if inverse else np.linalg.inv([*matrix, (0, 0, 1)])[:2]
    x, y = _mapped(rows, size or frame_size(image))
    return remap(image, x, y, **how)


def warp_perspective(
    image: Pixels, matrix: Any, size: Any = None, *, inverse: bool = False, **how: Any
) -> Pixels:
    """The same for a 3x3 `matrix`."""
    rows = matrix if inverse else np.linalg.inv(matrix) / np.abs(np.linalg.inv(matrix)[2]).max()
    *place, weight = _mapped(rows, size or frame_size(image))
    kind = _position(image)
    # A divider is as wide as its operands, so they keep only the bits that can tell.
    kept = kind.fraction + _WHOLE_BITS
    x, y = (divide(each.round(kind.fraction + 6), weight.round(kept), to=kind) for each in place)
    return remap(image, x, y, **how)


def _mapped(rows: Any, size: Any) -> list[Pixels]:
    y, x = canvas(size)
    exact = ([factor(each, _MATRIX_BITS) for each in row] for row in rows)
    return [a * x + b * y + c for a, b, c in exact]
