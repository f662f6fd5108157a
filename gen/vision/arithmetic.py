"""Functions of single pixels. Each saturates to its first operand's type, unless given one `to`.

They work on buffers too.
"""

from typing import Any, Literal

import numpy as np

from rasterloom.gen.lang import (
    Buffer,
    Pixels,
    Type,
    arctan2,
    fixed,
    hypot,
    maximum,
    minimum,
    saturate,
    type_of,
    u8,
    where,
)
from rasterloom.gen.vision.checks import require_one_of

_FACTOR_BITS = 14  # behind the point, of a factor that is given as a float
_DEGREES = 180 / np.pi


def factor(value: Any, fraction: int = _FACTOR_BITS) -> Pixels:
    """A pixel or a register as it is, and Python's or NumPy's numbers in fixed point."""
    if isinstance(value, Pixels):
        return value
    nearest = np.round(np.multiply(value, 2.0**fraction)) / 2.0**fraction
    return fixed(nearest, fraction if np.any(nearest % 1) else 0)


def convert_to(image: Any, to: Type, alpha: Any = 1, beta: Any = 0) -> Pixels:
    """`alpha * image + beta` as a `to`, with a tie going to the even neighbour."""
    return saturate(image * factor(alpha) + factor(beta), to, rounding="even")


def add(a: Any, b: Any, *, to: Type | None = None) -> Pixels:
    return saturate(a + b, to or type_of(a))


def subtract(a: Any, b: Any, *, to: Type | None = None) -> Pixels:
    return saturate(a - b, to or type_of(a))


def absdiff(a: Any, b: Any) -> Pixels:
    return saturate(abs(a - b), type_of(a))


def multiply(a: Any, b: Any, scale: Any = 1, *, to: Type | None = None) -> Pixels:
    return convert_to(a * b, to or type_of(a), factor(scale, 2 * _FACTOR_BITS))


def add_weighted(a: Any, alpha: Any, b: Any, beta: Any, gamma: Any = 0) -> Pixels:
    return convert_to(a * factor(alpha) + b * factor(beta), type_of(a), 1, gamma)


def bitwise_and(a: Any, b: Any) -> Pixels:
    return saturate(a & b, type_of(a))


def bitwise_or(a: Any, b: Any) -> Pixels:
    return saturate(a | b, type_of(a))


def bitwise_xor(a: Any, b: Any) -> Pixels:
    return saturate(a ^ b, type_of(a))


def bitwise_not(a: Any) -> Pixels:
    return saturate(~a, type_of(a))


def copy_to(image: Any, mask: Any, otherwise: Any = 0) -> Pixels:
    """`image` where `mask` is not zero."""
    return where(mask, image, otherwise)


def lut(image: Any, entries: Any) -> Pixels:
    """The entry at each pixel's value, of constants or of an array of registers."""
    looked_up: Pixels = (entries if isinstance(entries, Pixels) else fixed(entries, 0))[image]
    return looked_up


def threshold(
    image: Any,
    level: Any,
    most: Any = 255,
    kind: Literal["binary", "binary_inv", "trunc", "tozero", "tozero_inv"] = "binary",
) -> Pixels:
    """What a pixel becomes depends on whether it is above `level`."""
    kinds = {
        "binary": (most, 0),
        "binary_inv": (0, most),
        "trunc": (level, image),
        "tozero": (image, 0),
        "tozero_inv": (0, image),
    }
    require_one_of(kinds, kind, "kind")
    above, otherwise = kinds[kind]
    return saturate(where(image > level, above, otherwise), type_of(image))


def in_range(image: Any, least: Any, most: Any) -> Pixels:
    """255 where every channel is from `least` to `most`, and else 0."""
    within = minimum(maximum(image, least), most) == image
    return where(within.all() if within.shape else within, 255, 0).astype(u8)


def magnitude(x: Any, y: Any) -> Pixels:
    """The length of (x, y), to the nearest whole number."""
    return hypot(x, y, fraction=1).round()


def phase(x: Any, y: Any, *, fraction: int = 2) -> Pixels:
    """The angle of (x, y) in degrees, from 0 up to 360, wrong by less than its last bit."""
    degrees = (arctan2(y, x, fraction=fraction + 8) * fixed(_DEGREES, fraction + 6)).round(fraction)
    return where(degrees < 0, degrees + 360, degrees).within(0, 360)


def transpose(tensor: Any, *axes: str) -> Pixels:
    """A buffer, to be stored with its axes in this order."""
    buffer: Any = Buffer
    stored: Pixels = tensor.astype(buffer[type_of(tensor), *axes])
    return stored


def gemm(a: Any, b: Any, c: Any = 0, *, over: str) -> Pixels:
    """The exact product of two buffers `over` the axis that they share, plus `c`."""
    product: Pixels = (a * b).sum(over) + c
    return product
